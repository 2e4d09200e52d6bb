"""Units of measure, and the words that multiply a figure."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple


class Unit(NamedTuple):
    measure: str
    size: Fraction  # in the base unit of its measure
    system: str  # between two systems, people convert by rounded factors


# Units whose size depends on who is counting: a working day, a ton, a fluid ounce, a gigabyte.
LOOSE = "loose"

_TABLE = {
    ("time", "clock"): "1 second sec s 秒 秒钟; 1/1000 millisecond ms; 60 minute min 分钟; 3600 hour hr h 小时 个小时",
    ("time", LOOSE): "86400 day 天; 604800 week 周; 2628000 month 个月; 31536000 year yr 年",
    ("length", "metric"): "1 meter metre m 米; 1000 kilometer kilometre km 千米 公里; 1/10 分米;"
    "1/100 centimeter centimetre cm 厘米; 1/1000 millimeter millimetre mm 毫米",
    ("length", "imperial"): "0.0254 inch inches; 0.3048 foot feet ft; 0.9144 yard yd; 1609.344 mile mi",
    (
        "mass",
        "metric",
    ): "1 gram g 克; 1000 kilogram kilo kg 千克 公斤; 1/1000 milligram mg 毫克; 500 斤; 1000000 tonne 吨",
    ("mass", "imperial"): "453.59237 pound lb",
    ("mass", LOOSE): "28.349523125 ounce oz; 907184.74 ton",
    ("volume", "metric"): "1/1000 liter litre l 升; 1/1000000 milliliter millilitre ml 毫升",
    ("volume", "imperial"): "0.00384 gallon gal; 0.00096 quart qt; 0.00048 pint; 0.00024 cup;"
    "0.000015 tablespoon tbsp; 0.000005 teaspoon tsp",
    ("money", "money"): "1 $ dollar usd euro eur € yuan 元 块; 1/100 cent ¢ penny pennies pence 分",
    ("money", "coins"): "1/20 nickel; 1/10 dime 角; 1/4 quarter",
    ("speed", "imperial"): "0.44704 mph",
    ("speed", "metric"): "5/18 kph",
    ("data", LOOSE): "1 byte; 1000 kilobyte kb; 1000000 megabyte mb; 1000000000 gigabyte gb; 1000000000000 terabyte tb",
    ("count", "count"): "12 dozen",
}
UNITS = {
    name: Unit(measure, Fraction(entry.split()[0]), system)
    for (measure, system), entries in _TABLE.items()
    for entry in entries.split(";")
    for name in entry.split()[1:]
}
MONEY = UNITS["$"]

SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12, "bn": 10**9}
SCALES |= {"万亿": 10**12, "千万": 10**7, "百万": 10**6, "万": 10**4, "亿": 10**8}
MONEY_SCALES = {"k": 10**3, "m": 10**6, "b": 10**9}  # letters, which mean other things after a bare number

_ROUGHLY = Fraction(2, 100)

PER = ("/", "per", "每")
_POWERS = {"square": 2, "sq": 2, "cubic": 3, "平方": 2, "立方": 3}
_EXPONENTS = {"^2": 2, "^3": 3}


def unit_named(word: str) -> Unit | None:
    word = word.lower().lstrip("-")
    if word[:2] in _POWERS and (side := UNITS.get(word[2:])):
        return _raised(side, _POWERS[word[:2]])
    return UNITS.get(word) or (UNITS.get(word[:-1]) if len(word) > 2 and word.endswith("s") else None)


def is_factor(number: Fraction, unit: Unit) -> bool:
    """Whether multiplying or dividing by the number, roughly, turns the unit into another of its measure."""
    ratios = {other.size / unit.size for other in UNITS.values() if other.measure == unit.measure} - {1}
    return any(abs(near - 1) <= _ROUGHLY for ratio in ratios for near in (number * ratio, number / ratio))


def units_in(label: Sequence[str]) -> tuple[Unit | None, Unit | None]:
    """What the words after a figure measure it in, and what that is per."""
    cut = next((at for at, word in enumerate(label) if word in PER), len(label))
    return _leading(label[:cut]), _leading(label[cut + 1 :])


def _leading(words: Sequence[str]) -> Unit | None:
    first, second, *_ = (*words, "", "")
    if first in _POWERS and (side := unit_named(second)):
        return _raised(side, _POWERS[first])
    unit = unit_named("inch" if first == "in" and second in ("", *_EXPONENTS) else first)
    return _raised(unit, _EXPONENTS[second]) if unit and second in _EXPONENTS else unit


def _raised(side: Unit, power: int) -> Unit:
    return Unit("area" if power == 2 else "volume", side.size**power, side.system)
