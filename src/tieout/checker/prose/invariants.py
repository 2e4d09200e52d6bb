"""What must survive a rewording."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from tieout.checker import lexicon
from tieout.checker.terms import spelled_numbers
from tieout.checker.tokens import CJK, DAY, atom, day_of, has_cjk, plain, quantity, simplified, spans, stem, tokens

_EXACT = re.compile(
    r"(?P<link>(?:https?://|www\.|mailto:)[^\s<>\"'`)\]}）。，]*[\w/]|(?<![\w.+-])[\w.+-]++@[\w-]+\.[\w.]*\w"
    r"|(?<=\]\()[^()\s]+|(?<=href=\")[^\"]+|(?<=src=\")[^\"]+)"
    r"|(?P<citation>\\(?:cite\w*|\w*ref|label)(?:\[[^\]]*\])?\{[^}]*\}|\[\^[^\]]+\]|\[@[^\]]+\]|\[\d+(?:[,–-] ?\d+)*\])"
    r"|(?P<placeholder>%(?:\(\w+\)|\d\$)?[-.\d]*[sdif@](?![a-z])|\{\{[^{}]*\}\}|(?<![\w}\\^_])\$?\{[\w.:]*\})"
    r"|(?P<code>`[^`]+`|(?<=<code>)[^<]+|(?<=\\texttt\{)[^{}]+)"
)
_MARKER = re.compile(r"^[\s#*>-]*\d+[.)]\s")
_COUNTED = re.compile("[个年月日天周次倍元件名位项条岁号人台份]|小时|分钟|公")


class Fact(NamedTuple):
    kind: str
    key: str  # equal for all its spellings
    text: str
    offset: int


@lru_cache(256, typed=True)
def facts_in(text: str) -> list[Fact]:
    found = [Fact(m.lastgroup or "", m[0].strip("`"), m[0], m.start()) for m in _EXACT.finditer(text)]
    rest = _EXACT.sub(lambda match: " " * len(match[0]), text)
    rest = re.sub(r"</?[a-zA-Z][^<>]*>|\\[a-zA-Z]+", lambda match: " " * len(match[0]), rest)
    rest = _MARKER.sub(lambda match: " " * len(match[0]), rest)
    return [*found, *_figures(rest), *_names(rest)]


def _figures(text: str) -> Iterator[Fact]:
    for token, (start, _) in zip(tokens(text), spans(text), strict=True):
        if quantity(token) or (token[0].isdigit() and "." in token):
            yield Fact("figure", atom(token).lstrip("-"), token, start)
    for value, words in spelled_numbers(text):
        at = simplified(text).find(words)
        share = simplified(text)[:at].endswith("分之")
        counted = not has_cjk(words) or len(words) > 1 or share or _COUNTED.match(simplified(text), at + len(words))
        if value > 2 and counted and not re.search(r"\d\W*$", text[: max(0, at)]):
            yield Fact("figure", plain(value), words, max(0, at))


def _names(text: str) -> Iterator[Fact]:
    words = tokens(text)
    letters = [word for word in words if word[0].isalpha() and not has_cjk(word)]
    if not has_cjk(text) and len(letters) > 1 and all(w[0].isupper() or w in lexicon.stop_words() for w in letters):
        return  # a title, or capitals for emphasis
    for at, (word, (start, _)) in enumerate(zip(words, spans(text), strict=True)):
        if word.isalpha() and word.islower():
            continue
        opens = not any(other[0].isalnum() for other in words[max(0, at - 3) : at]) or words[at - 1] in '.:"“(*—-–?!|'
        marked = bool(re.search(r"[a-z][A-Z]|[A-Z]{2}|\w_\w|[A-Za-z]\d\d", word))
        if word.isupper() and word.isalpha() and len(word) > 6:
            continue  # too long for an acronym, so it is emphasis
        word = re.sub(r"['’]\w*$", "", word)
        if (
            len(word) > 1
            and word.casefold() not in lexicon.stop_words()
            and word not in lexicon.listed("", "no_names")
            and (marked or (word[0].isupper() and not opens))
        ):
            yield Fact("name", stem(word.casefold()), word, start)


def keys_in(text: str) -> set[str]:
    """Every key that could be read into a text: what a fact is looked for among."""
    found = {fact.key for fact in facts_in(text)}
    text = _MARKER.sub("", text)
    found |= {plain(value) for value, _ in spelled_numbers(text)}
    found |= {stem(word) for word in re.findall(rf"[^\W{CJK}]+", text.casefold())}
    found |= {value for word, key, value in _amounts() if key in found or (word and word in text)}
    found |= {plain(float(digits)) for digits in re.findall(r"(?<![\d.,:])\d{1,15}(?![\d]|[.,:]\d)", text)}
    found |= {figure for token in tokens(text) for figure in spellings(token)}
    if re.search(r"(?i)\b(an?|each|per)\b|[每单]", text):
        found.add("1")
    return found


@cache
def _amounts() -> list[tuple[str, str, str]]:
    """Each word for an amount, if it is Chinese and so stands among others unspaced; its stem; and the amount."""
    return [(word * has_cjk(word), stem(word), plain(value)) for word, value in lexicon.numerals("amounts").items()]


def spellings(token: str) -> list[str]:
    """The figures that a date, time or number may be written with in other words or another language."""
    value = quantity(token)
    if value is None:
        return []
    if value.unit == "number":
        # A point and a comma change places from one language to the next.
        swapped = quantity(token.translate(str.maketrans(".,", ",.")))
        return [plain(abs(value.value)), *([plain(abs(swapped.value))] if swapped else [])]
    hours, minutes = divmod(int(value.value % DAY) // 60, 60)
    clock = [str(hours), str(hours % 12), str(minutes)] if value.value % DAY or value.unit == "time" else []
    day = day_of(value.value)
    return clock + ([str(day.year), str(day.month), str(day.day)] if value.unit == "date" else [])


def survives(fact: Fact, keys: set[str], text: str) -> bool:
    if fact.key in keys or (fact.kind not in ("figure", "name") and fact.key in text):
        return True
    value = quantity(fact.text)
    if fact.kind != "figure" or value is None:
        return False
    if value.unit == "number":
        comma = fact.text.replace(",", " ").replace(".", ",")
        scaled = (plain(abs(value.value) * 10.0**power) for power in (-6, -4, -3, 3, 4, 6))
        big = bool(re.search(r"(?i)[万萬亿億]|\d ?(k|m|million|thousand)\b", text)) or (
            value.value < 1000 and bool(keys & {"000"})
        )
        return (comma in text.replace("\u00a0", " ").replace("\u202f", " ") and comma != fact.text) or (
            big and not keys.isdisjoint(scaled)
        )
    pieces = spellings(fact.text)
    if value.unit == "time":
        whole = not any(quantity(token) and ":" in token for token in tokens(text))
        return whole and (pieces[0] in keys or pieces[1] in keys) and (pieces[2] == "0" or pieces[2] in keys)
    dated = any((other := quantity(token)) and other.unit == "date" for token in tokens(text))
    return not dated and pieces[-1] in keys
