"""Text as tokens, and what a token means apart from its spelling."""

import re
import unicodedata
from collections.abc import Callable
from datetime import date
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from tieout.checker import dates, figures
from tieout.checker.dates import CLOCK
from tieout.checker.notation import Written, is_negated, narrow, notation_of, written
from tieout.contract import DATE_ORDERS, DECIMAL_MARKS

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
DAY = 86400
TRUTHS = {"yes": "true", "on": "true", "no": "false", "off": "false"}

MONTH = (
    r"(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DATE = (
    r"\d{4}(?:-\d\d?-|/\d\d?/|\.\d\d\.)\d\d?|\d\d?(?:-\d\d?-|/\d\d?/|\.\d\d?\.)\d{4}|\d\d?/\d\d?/\d\d"
    rf"|\d{{4}}年\d\d?月\d\d?日|\d\d?(?:st|nd|rd|th)?[ -]{MONTH}[ -]\d{{4}}"
    rf"|{MONTH}\.? \d\d?(?:st|nd|rd|th)?,? \d{{4}}"
)
_NUMBER = (
    r"(?<!\d,)\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d|[,.]\d)|\d{1,3}(?:\.\d{3})+,\d+|(?<![\d,])\d+,\d\d?(?=\s?[€%]|$| EUR)"
    r"|\d+(?:\.\d+)?(?:[eE][-+]?\d{1,3}\b)?|(?<![\w.)])\.\d+"
)
# No-break spaces are tokens, so that losing one is seen.
_TOKEN = (
    r"(?<![\w+/=])[A-Za-z\d+/=]{1000,}+|"  # an embedded picture or key, which has no words to compare
    r"(?<![\w:])[\dA-Fa-f]{2}(?::[\dA-Fa-f]{2}){5,}+|"  # a hardware address or fingerprint, whose pieces are no times
    rf"\d{{8}}T\d{{6}}|(?:{_DATE})(?:[T ](?=\d\d:)(?:{CLOCK}))?(?!\d)|(?:{CLOCK})(?![\d:])|\d+(?:\.\d+){{2,}}"
    rf"|(?:(?<![\w)\]%.-])[-−](?=\.?\d))?(?:{_NUMBER})"
    rf"|[{CJK}]|[^\W\d{CJK}][^\W{CJK}]*(?:['’][a-z]{{1,2}}\b)?|[^ \t\n\r]"
)
_IS_NUMBER = re.compile(r"[-−]?(?:\d[\d.,]*|\.\d+)(?:[eE][-+]?\d{1,3})?")
_PART = rf"[{CJK}]+|\d+(?:\.\d+)*|[A-Z]+(?![^\W\dA-Z_{CJK}])|[^\W\d_{CJK}][^\W\dA-Z_{CJK}]*"
_PLURAL_ACRONYM = re.compile(r"s(?<=[A-Z][A-Z]s)\b")
# A full-width comma is punctuation, unless it sets off three full-width digits.
_WIDE_FIGURE = "(?<![０-９])－?[０-９]+(?:[．／－：][０-９]+|，[０-９]{3}(?![０-９]))*"
_CACHE = 1 << 16


class Quantity(NamedTuple):
    """A number, or a moment or time of day in seconds."""

    unit: Literal["number", "date", "time"]
    value: float
    places: int = 0  # digits written after the point
    other: float | None = None  # the month-first reading of a date that has two, where nothing settles it


@cache
def _compiled(pattern: str, ascii_only: bool = False) -> re.Pattern[str]:
    """The ranges of Chinese characters are slow to compile, and ASCII text does as well with one of them."""
    return re.compile(pattern.replace(CJK, CJK[0]) if ascii_only else pattern)


@lru_cache(_CACHE, typed=True)
def tokens(text: str) -> tuple[str, ...]:
    if type(text) is str and text.isascii():
        return tuple(_compiled(_TOKEN, True).findall(text))
    if is_negated(text):
        return (text,)
    apart = notation_of(text) in DECIMAL_MARKS and figures.sign_apart(text)
    return tuple(
        written(text[start:end], notation_of(text), negated=apart and text[start].isdigit())
        for start, end in _spans(text)
    )


@lru_cache(4096, typed=True)
def spans(text: str) -> tuple[tuple[int, int], ...]:
    return _spans(text)


def _spans(text: str) -> tuple[tuple[int, int], ...]:
    whole = _lone_value(text) if isinstance(text, Written) else None
    if not whole:
        return _cut(text)
    start, end = whole
    return (*_cut(text[:start]), whole, *((low + end, high + end) for low, high in _cut(text[end:])))


def _cut(text: str) -> tuple[tuple[int, int], ...]:
    if not text.isascii():
        text = _compiled(_WIDE_FIGURE).sub(lambda match: narrow(match[0]), text)
        text = re.sub(r"(?<=\w)[\u0300-\u036f]+", lambda match: "a" * len(match[0]), text)  # an accent set apart
    return tuple(match.span() for match in _compiled(_TOKEN, text.isascii()).finditer(text))


def _lone_value(text: Written) -> tuple[int, int] | None:
    """In a column of dates or numbers, spellings are safe to read that running text would hold by chance."""
    if text.notation in DECIMAL_MARKS:
        return figures.span(text)
    return (len(text) - len(text.lstrip()), len(text.rstrip())) if dates.parse(text.strip()) else None


@lru_cache(_CACHE, typed=True)
def quantity(token: str) -> Quantity | None:
    """What one token measures, if anything."""
    notation = notation_of(token)
    if notation in DATE_ORDERS and (moment := _moment(token, notation)):
        return moment
    if notation in DECIMAL_MARKS and (found := figures.readings(token)):
        return _number("-" * is_negated(token) + (found.get(notation) or found.popitem()[1]))
    token = narrow(token)
    if not token or not (token[-1].isdigit() or token[0].isdigit()) or len(token) > 40:
        return None
    if _IS_NUMBER.fullmatch(token) and (number := _number(token)):
        return number
    if _compiled(CLOCK).fullmatch(token):
        return _time(token)
    token = re.sub(r"^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)$", r"\1-\2-\3T\4:\5:\6", token)
    # On its own, 1.10.12 is more likely a version than a date.
    return None if re.fullmatch(r"\d\d?[-.]\d\d?[-.]\d\d|\d+[^\W\d]+\d+", token) else _moment(token, "")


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


def _moment(token: str, order: str) -> Quantity | None:
    dated = dates.parse(token)
    if not dated:
        return None
    clock = _time(dated.clock) if dated.clock else Quantity("time", 0)
    first, other = (dated.day(way).toordinal() * DAY + clock.value for way in (order, order or "mdy"))
    return Quantity("date", first, clock.places, other if other != first else None)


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


@lru_cache(_CACHE, typed=True)
def atom(token: str) -> str:
    """One spelling for all tokens that mean the same."""
    if value := quantity(token):
        return plain(value.value) if value.unit == "number" else shown(value)
    if token.isascii():
        return token.casefold()
    return unicodedata.normalize("NFC", narrow(token)).casefold().replace("’", "'")


def is_word(token: str) -> bool:
    """Whether a token is content, as against punctuation."""
    return token[-1].isalnum() or token[0].isalnum()


@lru_cache(_CACHE, typed=True)
def atoms(text: str) -> tuple[str, ...]:
    return tuple(atom(token) for token in tokens(text) if is_word(token))


@lru_cache(_CACHE, typed=True)
def sole_quantity(text: str) -> Quantity | None:
    """The quantity that a short value such as "$1,200.50" or "12 kg" holds."""
    parts = tokens(text)
    found = [value for token in parts if (value := quantity(token))] if len(parts) <= 5 else []
    if len(found) != 1 or sum(map(is_word, parts)) > 2:
        return None
    negative = (found[0].unit == "number" and not any(map(is_negated, parts))) and (
        parts[0] in "-−" or (parts[0], parts[-1]) == ("(", ")")
    )
    return found[0]._replace(value=-found[0].value) if negative else found[0]


def has_cjk(text: str) -> bool:
    # The ranges are slow to compile, and a word from the Chinese tables shows itself by its first character.
    return not text.isascii() and ("\u4e00" <= text[0] <= "\u9fff" or bool(_compiled(f"[{CJK}]").search(text)))


@cache
def _converter() -> Callable[[str], str]:
    import opencc

    convert: Callable[[str], str] = opencc.OpenCC("t2s").convert
    return convert


def simplified(text: str) -> str:
    """Traditional Chinese characters as simplified ones, and full-width letters and digits as plain ones."""
    if not has_cjk(text):
        return text
    plainer = re.sub("[０-９Ａ-Ｚａ-ｚ]+", lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return written(re.sub(f"[{CJK}]+", lambda match: _converter()(match[0]), plainer), notation_of(text))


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
    for part in _compiled(_PART, text.isascii()).findall(_PLURAL_ACRONYM.sub("", simplified(text))):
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
