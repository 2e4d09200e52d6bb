"""Text as tokens, and what a token means apart from its spelling."""

import re
import unicodedata
from collections.abc import Callable
from datetime import date
from functools import cache, lru_cache
from typing import Literal, NamedTuple

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
DAY = 86400

_MONTH = (
    r"(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_CLOCK = r"\d{1,3}:\d\d(?::\d\d(?:[.,]\d{1,6})?|\.\d{3})?(?: ?(?i:[ap]m\b|[ap]\.m\.))?|\d{1,2} ?(?i:[ap]m\b)"
_DATE = (
    r"\d{4}(?:-\d\d?-|/\d\d?/|\.\d\d\.)\d\d?|\d\d?(?:-\d\d?-|/\d\d?/|\.\d\d?\.)\d{4}|\d\d?/\d\d?/\d\d"
    rf"|\d{{4}}年\d\d?月\d\d?日|\d\d?(?:st|nd|rd|th)?[ -]{_MONTH}[ -]\d{{4}}"
    rf"|{_MONTH}\.? \d\d?(?:st|nd|rd|th)?,? \d{{4}}"
)
_NUMBER = (
    r"(?<!\d,)\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d|,\d)|\d{1,3}(?:\.\d{3})+,\d+|(?<![\d,])\d+,\d\d?(?=\s?[€%]|$| EUR)"
    r"|\d+(?:\.\d+)?(?:[eE][-+]?\d{1,3}\b)?|(?<![\w.)])\.\d+"
)
# No-break spaces are tokens, so that losing one is seen.
_TOKEN = re.compile(
    rf"\d{{8}}T\d{{6}}|(?:{_DATE})(?:[T ](?=\d\d:)(?:{_CLOCK}))?(?!\d)|(?:{_CLOCK})(?![\d:])|\d+(?:\.\d+){{2,}}"
    rf"|(?:(?<![\w)\]%.-])[-−](?=\.?\d))?(?:{_NUMBER})"
    rf"|[{CJK}]|[^\W\d{CJK}][^\W{CJK}]*(?:['’][a-z]{{1,2}}\b)?|[^ \t\n\r]"
)
_IS_NUMBER = re.compile(r"[-−]?(?:\d[\d.,]*|\.\d+)(?:[eE][-+]?\d{1,3})?")
_PART = re.compile(rf"[{CJK}]+|\d+(?:\.\d+)*|[A-Z]+(?![^\W\dA-Z_{CJK}])|[^\W\d_{CJK}][^\W\dA-Z_{CJK}]*")
_HAS_CJK = re.compile(f"[{CJK}]")
_CACHE = 1 << 16


class Quantity(NamedTuple):
    """A number, or a moment or time of day in seconds."""

    unit: Literal["number", "date", "time"]
    value: float
    places: int = 0  # digits written after the point
    other: float | None = None  # the month-first reading of a date that has two


@lru_cache(_CACHE)
def tokens(text: str) -> tuple[str, ...]:
    return tuple(_TOKEN.findall(text))


@lru_cache(4096)
def spans(text: str) -> tuple[tuple[int, int], ...]:
    return tuple(match.span() for match in _TOKEN.finditer(text))


@lru_cache(_CACHE)
def quantity(token: str) -> Quantity | None:
    """What one token measures, if anything."""
    if not token or not (token[-1].isdigit() or token[0].isdigit()) or len(token) > 40:
        return None
    if _IS_NUMBER.fullmatch(token) and (number := _number(token)):
        return number
    if re.fullmatch(_CLOCK, token):
        return _time(token)
    return _moment(token)


def _number(token: str) -> Quantity | None:
    text = token.replace("−", "-")
    if "," in text:
        grouped = re.fullmatch(r"-?\d{1,3}(,\d{3})+(\.\d+)?", text)
        text = text.replace(",", "") if grouped else text.replace(".", "").replace(",", ".")
    mantissa, _, exponent = text.lower().partition("e")
    try:
        value = float(text)
    except ValueError:
        return None
    # Longer runs of digits are identifiers, and a float would blur them.
    if len(mantissa.partition(".")[0]) > 15 or abs(value) > 1e100 or abs(int(exponent or 0)) > 100:
        return None
    return Quantity("number", value, max(0, len(mantissa.partition(".")[2]) - int(exponent or 0)))


def _time(token: str) -> Quantity:
    clock, _, fraction = re.sub(r"[^\d:.]", "", token.replace(",", ".")).partition(".")
    parts, fraction = [int(part) for part in clock.split(":")], fraction.strip(".")
    hours, minutes, seconds = [0, *parts] if fraction and len(parts) == 2 else [*parts, 0, 0][:3]
    if half := re.search("[ap]", token.lower()):
        hours = hours % 12 + (12 if half[0] == "p" else 0)
    return Quantity("time", hours * 3600 + minutes * 60 + seconds + float(f"0.{fraction}0"), len(fraction))


def _moment(token: str) -> Quantity | None:
    token = re.sub(r"^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)$", r"\1-\2-\3T\4:\5:\6", token)
    match = re.fullmatch(rf"({_DATE})(?:[T ]({_CLOCK}))?", token)
    if not match:
        return None
    digits = re.findall(r"\d+", match[1])
    numbers = [int(part) for part in digits]
    if name := re.search(_MONTH, match[1]):
        readings = [(numbers[1], MONTHS.index(name[0][:3].casefold()) + 1, numbers[0])]
    elif len(digits[0]) == 4:
        readings = [(numbers[0], numbers[1], numbers[2])]
    else:
        year = numbers[2] + (2000 if len(digits[2]) == 2 else 0)
        readings = [(year, numbers[1], numbers[0]), (year, numbers[0], numbers[1])]
    clock = _time(match[2]) if match[2] else Quantity("time", 0)
    days = [day * DAY + clock.value for reading in readings if (day := _ordinal(*reading))]
    return Quantity("date", days[0], clock.places, days[1] if len(set(days)) > 1 else None) if days else None


def _ordinal(year: int, month: int, day: int) -> int:
    try:
        return date(year, month, day).toordinal()
    except ValueError:
        return 0


def day_of(moment: float) -> date:
    return date.fromordinal(min(max(int(moment // DAY), 1), date.max.toordinal()))


def shown(value: Quantity) -> str:
    """A quantity in its plainest spelling."""
    if value.unit == "number":
        return f"{value.value:.{value.places}f}"
    seconds = value.value % DAY if value.unit == "date" else value.value
    whole, thousandths = divmod(round(seconds * 1000), 1000)
    clock = f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}" + (f".{thousandths:03}" if thousandths else "")
    if value.unit == "time":
        return clock
    return day_of(value.value).isoformat() + (f" {clock}" if seconds else "")


def plain(number: float) -> str:
    return f"{number + 0.0:.15g}"


@lru_cache(_CACHE)
def atom(token: str) -> str:
    """One spelling for all tokens that mean the same."""
    if value := quantity(token):
        return plain(value.value) if value.unit == "number" else shown(value)
    return token.casefold().replace("’", "'")


def is_word(token: str) -> bool:
    """Whether a token is content, as against punctuation."""
    return token[-1].isalnum() or token[0].isalnum()


@lru_cache(_CACHE)
def atoms(text: str) -> tuple[str, ...]:
    return tuple(atom(token) for token in tokens(text) if is_word(token))


@lru_cache(_CACHE)
def sole_quantity(text: str) -> Quantity | None:
    """The quantity that a short value such as "$1,200.50" or "12 kg" holds."""
    parts = tokens(text)
    found = [value for token in parts if (value := quantity(token))] if len(parts) <= 5 else []
    if len(found) != 1 or sum(map(is_word, parts)) > 2:
        return None
    negative = found[0].unit == "number" and (parts[0] == "-" or (parts[0], parts[-1]) == ("(", ")"))
    return found[0]._replace(value=-found[0].value) if negative else found[0]


def has_cjk(text: str) -> bool:
    return not text.isascii() and bool(_HAS_CJK.search(text))


@cache
def _converter() -> Callable[[str], str]:
    import opencc

    convert: Callable[[str], str] = opencc.OpenCC("t2s").convert
    return convert


def simplified(text: str) -> str:
    """Traditional Chinese characters as simplified ones, and full-width letters and digits as plain ones."""
    if not has_cjk(text):
        return text
    text = re.sub("[０-９Ａ-Ｚａ-ｚ]+", lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return re.sub(f"[{CJK}]+", lambda match: _converter()(match[0]), text)


@lru_cache(_CACHE)
def stem(word: str, whole: bool = False) -> str:
    """A word without its English ending. Unless `whole`, it is cut short too, which stems other languages roughly."""
    if not word.isalpha():
        return word
    for ending, least in (
        ("ies", 3),
        ("ied", 3),
        ("ing", 3),
        ("ed", 3),
        ("es", 3),
        ("s", 3),
        ("ly", 99 if whole else 4),
    ):
        if word.endswith(ending) and len(word) - len(ending) >= least and not word.endswith("ss"):
            word = word[: -len(ending)]
            if ending in ("ing", "ed") and word[-1] == word[-2] and word[-1] not in "lsfd":
                word = word[:-1]
            break
    if len(word) > 3 and word[-1] in "ey":
        word = word[:-1]
    return word if whole else word[:7]


@lru_cache(_CACHE)
def parts(text: str) -> tuple[str, ...]:
    """Words in lower case, with identifiers taken apart and Chinese as overlapping pairs of characters."""
    found: list[str] = []
    for part in _PART.findall(simplified(text)):
        if has_cjk(part):
            found += [part[at : at + 2] for at in range(max(1, len(part) - 1))]
        else:
            found.append(atom(part))
    return tuple(found)


@lru_cache(_CACHE)
def shape(token: str) -> str:
    """A token with its letters and digits blanked out: "Aa", "9.9", "9-9-9"."""
    classes = "".join("9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in token[:60])
    return re.sub(r"(.)\1+", r"\1", classes)


def clip(text: str, width: int = 60) -> str:
    text = " ".join(text[: width * 8].split())
    return text if len(text) <= width else text[: width - 1].rstrip() + "…"
