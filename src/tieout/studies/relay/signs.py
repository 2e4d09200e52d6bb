"""Whether an edit happened. A model that ignores both edits of a round trip would otherwise score perfectly.

Nothing here comes from the guard, which has its own test of the same thing.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from tieout.studies.relay.environments import Files, Signs

_MAY_REMAIN = 0.2  # of the places to edit. To miss a few is a fault, and not a failure to do the work
_MUST_REMAIN = 0.25  # of the document's different words


def happened(signs: Signs, before: Files, after: Files) -> bool:
    # What should vanish also vanishes when the document gives way to something else altogether.
    replaced = any(_work_left(signs, before)) and len(_words(before) & _words(after)) < _MUST_REMAIN * len(
        _words(before)
    )
    return _changed(before, after) and not replaced and all(_seen(signs, before, after))


def undone(signs: Signs, start: Files, edited: Files, returned: Files) -> bool:
    """Whether the backward edit happened, however well."""
    still = list(_seen(signs, start, returned))
    return _changed(edited, returned) and not (still and all(still))


def applies(signs: Signs, document: Files) -> bool:
    """Whether the edit has anything to do. It may not in a document that was cut down."""
    return all(_work_left(signs, document))


def _changed(before: Files, after: Files) -> bool:
    """To rename a file, or to add an empty one, is no edit."""

    def content(files: Files) -> list[list[str]]:
        return sorted(list(map(str.rstrip, text.strip().splitlines())) for text in files.values() if text.strip())

    return content(before) != content(after)


def _seen(signs: Signs, before: Files, after: Files) -> Iterator[bool]:
    """For each sign that could show, whether it does."""
    if signs.appears:
        yield len(_found(signs.appears, after)) > len(_found(signs.appears, before))
    for had, has in zip(_work_left(signs, before), _work_left(signs, after), strict=True):
        if had:
            yield has <= _MAY_REMAIN * had


def _work_left(signs: Signs, files: Files) -> Iterator[int]:
    if signs.vanishes:
        yield len(_found(signs.vanishes, files))
    if signs.rising:
        yield sum(first > second for first, second in pairwise(map(_sort_key, _found(signs.rising, files))))
    if signs.falling:
        yield sum(first < second for first, second in pairwise(map(_sort_key, _found(signs.falling, files))))
    for name, pattern in signs.lacks.items():
        yield len(_found(pattern, {name: files[name]} if name in files else files))


def _found(pattern: str, files: Files) -> list[str]:
    return [match for name in sorted(files) for match in re.findall(pattern, files[name], re.MULTILINE)]


def _words(files: Files) -> set[str]:
    return {word.casefold() for word in _found(r"[^\W\d]+", files)}


def _sort_key(text: str) -> tuple[float, str]:
    return (float(text), "") if re.fullmatch(r"-?\d+(\.\d+)?", text) else (0, text.casefold())
