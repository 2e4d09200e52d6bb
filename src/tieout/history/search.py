"""Follow one value through a history."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from tieout import formats
from tieout.formats.decode import decode
from tieout.history.past import Past
from tieout.timeline import Sighting

_CONTEXT = 60  # characters on each side of the value


def sightings(past: Past, value: str) -> Iterator[Sighting]:
    """Each step after which the value occurs more or less often. A move to another file is not one."""
    pattern = _pattern(value)
    quotes: dict[str, Counter[str]] = {}
    total = 0
    for step, names in past.changed.items():
        olds = {name: quotes.get(name, Counter()) for name in names}
        quotes |= {name: _quotes(pattern, _text(name, past.read(name, step))) for name in names}
        files = tuple(name for name in names if quotes[name].total() != olds[name].total())
        was, now = sum(olds.values(), Counter[str]()), sum((quotes[name] for name in names), Counter[str]())
        if change := now.total() - was.total():
            yield Sighting(step, total, total + change, files, next(iter(now - was if change > 0 else was - now)))
            total += change


def _pattern(value: str) -> re.Pattern[str]:
    """3.75 is not found in 13.75, nor Ann in Anne. A phrase is found however its lines are wrapped."""
    body = r"\s+".join(map(re.escape, value.split()))
    first, last = value.strip()[0], value.strip()[-1]
    start = r"(?<!\d)(?<!\d\.)" if first.isdigit() else r"(?<![^\W\d_])" if first.lower() != first.upper() else ""
    end = r"(?!\.?\d)" if last.isdigit() else r"(?![^\W\d_])" if last.lower() != last.upper() else ""
    return re.compile(start + body + end)


def _text(name: str, data: bytes | None) -> str:
    if data is None:
        return ""
    decoded = decode(data)
    return decoded.text if decoded else formats.read(name, data).text


def _quotes(pattern: re.Pattern[str], text: str) -> Counter[str]:
    def around(match: re.Match[str]) -> str:
        before = text[max(0, match.start() - _CONTEXT) : match.start()].rpartition("\n")[2]
        return " ".join((before + match[0] + text[match.end() : match.end() + _CONTEXT].partition("\n")[0]).split())

    return Counter(map(around, pattern.finditer(text)))
