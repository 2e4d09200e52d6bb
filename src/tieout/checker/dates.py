"""A date in any of its spellings: what day it may be, and how another day is spelled the same way."""

import re
from collections.abc import Sequence
from datetime import date
from functools import cache
from typing import NamedTuple

from tieout.checker.notation import narrow, notation_of

CLOCK = r"\d{1,3}:\d\d(?::\d\d(?:[.,]\d{1,6})?|\.\d{3})?(?: ?(?i:[ap]m\b|[ap]\.m\.))?|\d{1,2} ?(?i:[ap]m\b)"
LONGEST = 50  # characters, with a weekday and a time

_PIVOT = 69  # as in POSIX, '68 is 2068 and '69 is 1969
# English comes first. The rest are German, French, Spanish, Italian, Portuguese and Dutch.
_MONTH_NAMES = (
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NAME = r"[^\W\d_]{3,10}"
_DAY = r"(?P<d>\d\d?)(?P<th>st|nd|rd|th|er|º)?"
_JOINT = r"(?:[-/.,]? ?| de | of )"
_SPELLINGS = (
    r"(?P<y>\d{4})(?P<mark>[-/.]) ?(?P<m>\d\d?)(?P=mark) ?(?P<d>\d\d?)\.?",
    r"(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)(?P=mark) ?(?P<third>\d{4}|\d\d)",
    r"(?P<y>(?:19|20)\d\d)(?P<m>\d\d)(?P<d>\d\d)",
    r"(?P<y>\d{4}) ?[年년] ?(?P<m>\d\d?) ?[月월] ?(?P<d>\d\d?) ?[日号號일]",
    rf"{_DAY}{_JOINT}(?P<m>{_NAME})\.?{_JOINT}(?P<y>\d{{4}}|\d\d)",
    rf"(?P<m>{_NAME})\.?[-/ ]{_DAY}(?:, ?|[-/ ])(?P<y>\d{{4}}|\d\d)",
    rf"(?P<y>\d{{4}})[-/ ](?P<m>{_NAME})[-/ ]{_DAY}",
)
_PLACES = {
    "dmy": ("third", "second", "first"),
    "mdy": ("third", "first", "second"),
    "ymd": ("first", "second", "third"),
}


class Dated(NamedTuple):
    """A text that is a date and nothing else."""

    days: dict[str, date]  # by the order that gives each; under "" where the spelling leaves no doubt
    clock: str
    match: re.Match[str]

    def day(self, order: str) -> date:
        """The day in that order, or failing that in the first order that gives one."""
        return self.days.get(order) or next(iter(self.days.values()))


@cache
def _pattern(spelling: str) -> re.Pattern[str]:
    weekday = r"(?:(?P<weekday>(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*)\.?,? )?"
    return re.compile(rf"{weekday}{spelling}(?:(?:T|,? | at )(?P<clock>{CLOCK}))?", re.IGNORECASE)


@cache
def _months() -> dict[str, int]:
    """Each name, and each shortening of one that fits only one month."""
    found: dict[str, set[int]] = {}
    for month, names in enumerate(_MONTH_NAMES, 1):
        for name in names.split():
            for length in range(3, len(name) + 1):
                found.setdefault(name[:length], set()).add(month)
    return {name: min(months) for name, months in found.items() if len(months) == 1}


def parse(text: str) -> Dated | None:
    if not 6 <= len(text) <= LONGEST or len(re.findall(r"\d+", text)) < 2 - text.isdigit():
        return None
    text = re.sub(r"\s", " ", narrow(text))
    match = next((found for spelling in _SPELLINGS if (found := _pattern(spelling).fullmatch(text))), None)
    if not match:
        return None
    days = {order: day for order, fields in _orders(match).items() if (day := _day(*map(match.group, fields)))}
    if weekday := match["weekday"]:
        # A wrong weekday must not vanish into the date that it stands before.
        days = {order: day for order, day in days.items() if _WEEKDAYS[day.weekday()].startswith(weekday.lower())}
    return Dated(days, match["clock"] or "", match) if days else None


def _orders(match: re.Match[str]) -> dict[str, tuple[str, str, str]]:
    """The groups that hold the year, month and day, in each order that the spelling allows."""
    if "first" not in match.re.groupindex:
        return {"": ("y", "m", "d")}
    short = len(match["first"]) == len(match["third"]) == 2
    return {order: fields for order, fields in _PLACES.items() if short or order != "ymd"}


def _day(year: str, month: str, day: str) -> date | None:
    century = 0 if len(year) > 2 else 2000 if int(year) < _PIVOT else 1900
    try:
        return date(century + int(year), int(month) if month.isdigit() else _months()[month.casefold()], int(day))
    except (ValueError, KeyError):
        return None


def spelled_like(day: date, clock: str, examples: Sequence[str]) -> str | None:
    """A day spelled as the examples are, with `clock` as HH:MM:SS. None where they do not show how."""
    known = [(dated, notation_of(text)) for text in examples if (dated := parse(text))]
    if not known:
        return None
    # An example from the same month has its name in the right language.
    like, order = min(known, key=lambda entry: entry[0].day(entry[1]).month != day.month)
    match, orders = like.match, _orders(like.match)
    year, month, number = orders[order if order in like.days else next(iter(like.days))]

    def digits(value: int, group: str) -> str:
        seen = [other.match.groupdict().get(group) or "" for other, _ in known]
        padded = any(text.startswith("0") for text in seen) or (match[month].isdigit() and min(map(len, seen)) > 1)
        return f"{value:02}" if padded else str(value)

    new = {year: f"{day.year:04}"[-len(match[year]) :], number: digits(day.day, number)}
    if match[month].isdigit():
        new[month] = digits(day.month, month)
    elif (was := like.day(order).month) != day.month:
        if not _english(was).startswith(match[month].lower()):
            return None
        new[month] = _named_like(_english(day.month), match[month])
    if match["weekday"]:
        new["weekday"] = _named_like(_WEEKDAYS[day.weekday()], match["weekday"])
    if match.groupdict().get("th"):
        new["th"] = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}.get(day.day, "th")
    if like.clock:
        new["clock"] = _clock_like(clock, like.clock)
    text = match.string
    for group in sorted(new, key=match.start, reverse=True):
        text = text[: match.start(group)] + new[group] + text[match.end(group) :]
    return text


def _english(month: int) -> str:
    return _MONTH_NAMES[month - 1].partition(" ")[0]


def _named_like(name: str, example: str) -> str:
    name = name[:3] if len(example) == 3 else name
    return name.upper() if example.isupper() else name if example.islower() else name.title()


def _clock_like(clock: str, example: str) -> str:
    clock = clock[:5] if example.count(":") < 2 and clock.endswith(":00") else clock
    half = re.search(r"(?i)( ?)([ap])(.*)", example)
    if not half:
        return clock
    hours = int(clock[:2])
    letter = "ap"[hours // 12]
    return f"{hours % 12 or 12}{clock[2:]}{half[1]}{letter.upper() if half[2].isupper() else letter}{half[3]}"
