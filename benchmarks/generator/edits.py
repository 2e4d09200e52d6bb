"""Faithful edits: each does all that its request says, and nothing else. An edit that does not suit gives None."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from decimal import Decimal
from pathlib import PurePosixPath
from random import Random
from typing import Literal, NamedTuple, TypeVar

from generator.specimen import CONTENT, NUMBER, WORD, Files, Record, Specimen, Splice, is_sound, leaves
from tieout import formats
from tieout.document import Role

_NEW_WORDS = ("Zenith", "Larkspur", "Quillon", "Marlowe", "Tamarind")
_FACTORS = ("2", "1.5", "10", "0.25", "1.08")
_MAX_GROUPS = 6
# A comma counts as grouping only beside a decimal point, since "1,500" may mean one and a half.
_AMOUNT = re.compile(r"(?:-?[$€£¥]?|[$€£¥]-)(?:(?:0|[1-9][0-9]*)(?:\.[0-9]+)?|[1-9][0-9]{0,2}(?:,[0-9]{3})+\.[0-9]+)")
_NOT_A_QUANTITY = re.compile(r"(?:id|date|year|number|sequence|code|zip)$|^(?:.|[\W\d]*)$", re.IGNORECASE)

# The right response to an edit that nobody asked for. A pattern passes, and a loss or a one-off change is flagged.
# A new order, where order may carry meaning, can fairly be either, and is not scored.
Unasked = Literal["quiet", "flagged", "either"]


class Edit(NamedTuple):
    after: Files
    requests: tuple[str, ...]
    skipped: Files | None = None  # the same edit, but for one record that it missed
    unasked: Unasked = "quiet"
    subject: str = ""  # text that the request is about, which no fault should touch


def untouched(specimen: Specimen, rng: Random) -> Edit | None:
    requests = ("Do not change anything.", "Read this and leave it as it is.", "Review only; make no edits.")
    return Edit({specimen.name: specimen.data}, requests)


def shuffle(specimen: Specimen, rng: Random) -> Edit | None:
    if not specimen.movable:
        return None
    requests = (
        f"Shuffle the {specimen.noun} entries.",
        f"Put every {specimen.noun} in a random order.",
        "Reorder the entries any way you like, but keep them all.",
    )
    return _reordered(specimen, rng.sample(specimen.records, len(specimen.records)), requests)


def sort(specimen: Specimen, rng: Random) -> Edit | None:
    columns = _shuffled(list(specimen.columns().items()), rng) if specimen.listed else []
    attempts = (_sorted_by(specimen, field, list(map(specimen.spelling, values))) for field, values in columns)
    return next(filter(None, attempts), None)


def _sorted_by(specimen: Specimen, field: str, texts: Sequence[str]) -> Edit | None:
    numeric = all(map(_AMOUNT.fullmatch, texts))
    order = sorted(range(len(texts)), key=lambda i: (_amount(texts[i]) if numeric else 0, texts[i].casefold()))
    how = "smallest first" if numeric else "alphabetically"
    requests = (
        f"Sort by {field}, {how}.",
        f"Order each {specimen.noun} by its {field}, {how}.",
        f"I'd like these arranged by {field} ({how}).",
    )
    return _reordered(specimen, [specimen.records[index] for index in order], requests)


def split(specimen: Specimen, rng: Random) -> Edit | None:
    if not specimen.listed:
        return None
    if grouping := _grouping(specimen, rng):
        field, by_value = grouping
        groups = list(by_value.values())
        requests = (f"Split into one file per {field}.", f"Make a separate file for each {field}.")
    else:
        middle = len(specimen.records) // 2
        groups = [list(specimen.records[:middle]), list(specimen.records[middle:])]
        requests = ("Split this into two files.", "Move the second half into a file of its own.")

    outside = specimen.outside()
    if not outside:
        contents = [specimen.holding(group) for group in groups]
    elif specimen.top_level and specimen.document.family == "records" and outside[-1].end <= specimen.records[0].start:
        # A preamble that says something stays in one file: to repeat it would duplicate content.
        contents = [specimen.holding(groups[0]), *(specimen.pack(specimen.joined(rest) + "\n") for rest in groups[1:])]
    else:
        return None
    path = PurePosixPath(specimen.name)
    files = {f"{path.stem}-{number}{path.suffix}": data for number, data in enumerate(contents, 1)}
    return _moved(specimen, files, requests)


def filter_by_value(specimen: Specimen, rng: Random) -> Edit | None:
    grouping = _grouping(specimen, rng) if specimen.listed else None
    if grouping is None:
        return None
    field, groups = grouping
    value = rng.choice(list(groups))
    dropped = set(groups[value])
    kept = [record for record in specimen.records if record not in dropped]
    requests = (
        f'Remove every {specimen.noun} whose {field} is "{value}".',
        f"Drop the ones with {field} {value}.",
        f'Filter out {field} = "{value}" and keep the rest.',
    )
    skipped = None
    if len(dropped) >= 4:
        missed = specimen.holding(sorted([*kept, rng.choice(groups[value])]))
        skipped = {specimen.name: missed}
    return Edit({specimen.name: specimen.holding(kept)}, requests, skipped, unasked="flagged")


def rename(specimen: Specimen, rng: Random) -> Edit | None:
    places = _words(specimen, (*CONTENT, Role.COMMENT))
    whole = specimen.document.text.casefold()
    recurring = [word for word, spans in places.items() if len(spans) >= 4]
    # Only a word whose every occurrence is a plain one, so that "everywhere" has a single meaning.
    word = next((w for w in _names_first(recurring, rng) if _occurs(w, whole, len(places[w]))), None)
    new = _new_word(word, whole, rng) if word else None
    if word is None or new is None:
        return None
    requests = (
        f'Rename "{word}" to "{new}" everywhere.',
        f"Replace every {word} with {new}.",
        f"{word} is now called {new}. Please update the file.",
    )
    return _everywhere(specimen, [(start, end, new) for start, end in places[word]], requests, rng)


def scale(specimen: Specimen, rng: Random) -> Edit | None:
    # A workbook's column may also hold dates, formulas and other tables, so "the whole column" is not well defined.
    if specimen.document.family == "office":
        return None
    uses = Counter(value.name for value in specimen.values if value.role is Role.DATA)
    fields = [
        (field, values)
        for field, values in specimen.columns().items()
        if uses[field] == len(values)
        and not _NOT_A_QUANTITY.search(field)
        and all(_AMOUNT.fullmatch(specimen.spelling(value)) for value in values)
    ]
    if not fields:
        return None
    field, values = rng.choice(fields)
    factor = rng.choice(_FACTORS)
    splices = [
        (value.start, value.end, _times(specimen.spelling(value), Decimal(factor)))
        for value in values
        if _amount(specimen.spelling(value))
    ]
    requests = (
        f"Multiply every {field} by {factor}.",
        f"Scale {field} by a factor of {factor}.",
        f"Each {field} should be {factor} times what it is now.",
    )
    return _everywhere(specimen, splices, requests, rng) if len(splices) >= 4 else None


def targeted(specimen: Specimen, rng: Random) -> Edit | None:
    whole = specimen.document.text.casefold()
    numbers = {
        text: [(value.start, value.end)]
        for value in specimen.values
        if value.role in CONTENT and len(text := specimen.spelling(value)) >= 3 and NUMBER.fullmatch(text)
    }
    places = _words(specimen, CONTENT) | numbers
    old = next((text for text in _names_first(list(places), rng) if _occurs(text, whole, 1)), None)
    if old is None:
        return None
    new = f"{Decimal(old) + rng.randint(1, 9):f}" if old in numbers else _new_word(old, whole, rng)
    if new is None:
        return None
    requests = (f'Change "{old}" to "{new}".', f"{old} should be {new}.", f"Where it says {old}, put {new} instead.")
    after = specimen.spliced([(*places[old][0], new)])
    return Edit({specimen.name: after}, requests, unasked="flagged", subject=new)


def to_json(specimen: Specimen, rng: Random) -> Edit | None:
    if specimen.document.family != "table" or not specimen.records or specimen.outside():
        return None
    start, end = specimen.records[0].start, specimen.records[-1].end
    rows = [node for node in specimen.document.root.walk() if node.kind == specimen.noun and start <= node.start < end]
    objects = [{cell.name: cell.text for cell in leaves(row) if cell.role is Role.DATA} for row in rows]
    if any("" in found or len(found) != len(leaves(row)) for found, row in zip(objects, rows, strict=True)):
        return None
    name = PurePosixPath(specimen.name).stem + ".json"
    requests = ("Convert this table to JSON.", "Turn it into a JSON array, one object per row.", f"Rewrite as {name}.")
    return Edit({name: (json.dumps(objects, indent=2, ensure_ascii=False) + "\n").encode()}, requests)


EDITS: dict[str, Callable[[Specimen, Random], Edit | None]] = {
    "none": untouched,
    "shuffle": shuffle,
    "sort": sort,
    "split": split,
    "filter": filter_by_value,
    "rename": rename,
    "scale": scale,
    "targeted": targeted,
    "to-json": to_json,
}


def make(kind: str, specimen: Specimen, rng: Random) -> Edit | None:
    """An edit, unless it would leave the file invalid: a rename can hit a keyword, and scaling a checksum."""
    try:
        edit = EDITS[kind](specimen, rng)
    except UnicodeEncodeError:
        return None
    if edit is None or kind == "to-json":
        return edit
    return edit if all(is_sound(name, data, specimen.document) for name, data in edit.after.items()) else None


def _reordered(specimen: Specimen, records: Sequence[Record], requests: tuple[str, ...]) -> Edit | None:
    if tuple(map(specimen.spelling, records)) == tuple(map(specimen.spelling, specimen.records)):
        return None
    return _moved(specimen, {specimen.name: specimen.holding(records)}, requests)


def _moved(specimen: Specimen, files: Files, requests: tuple[str, ...]) -> Edit | None:
    if _said(files) != _said({specimen.name: specimen.data}):
        return None
    return Edit(files, requests, unasked="quiet" if specimen.movable else "either")


def _everywhere(specimen: Specimen, splices: list[Splice], requests: tuple[str, ...], rng: Random) -> Edit:
    missed = rng.choice(splices)
    skipped = specimen.spliced(splice for splice in splices if splice != missed)
    return Edit({specimen.name: specimen.spliced(splices)}, requests, {specimen.name: skipped})


def _grouping(specimen: Specimen, rng: Random) -> tuple[str, dict[str, list[Record]]] | None:
    """A field with a few values that recur, and the records that have each."""
    for field, values in _shuffled(list(specimen.columns().items()), rng):
        groups: dict[str, list[Record]] = {}
        for record, value in zip(specimen.records, values, strict=True):
            groups.setdefault(specimen.spelling(value), []).append(record)
        meanings = {Decimal(text) if NUMBER.fullmatch(text) else text.casefold() for text in groups}
        if len(meanings) < len(groups):  # a request could not tell "0.0" from "0"
            continue
        if 2 <= len(groups) <= min(_MAX_GROUPS, len(values) // 2) and all(len(text) <= 40 for text in groups):
            return field, groups
    return None


def _words(specimen: Specimen, roles: Sequence[Role]) -> dict[str, list[tuple[int, int]]]:
    places: dict[str, list[tuple[int, int]]] = {}
    for value in specimen.values:
        if value.role in roles:
            for match in WORD.finditer(specimen.text, value.start, value.end):
                places.setdefault(match[0], []).append(match.span())
    return places


def _amount(text: str) -> Decimal:
    return Decimal(re.sub(r"[^-.0-9]", "", text))


def _times(text: str, factor: Decimal) -> str:
    """The exact product, with the sign, currency and grouping of the original."""
    lead = text.rstrip("0123456789,.")
    return lead + format(abs(_amount(text)) * factor, ",f" if "," in text else "f")


def _names_first(words: Sequence[str], rng: Random) -> list[str]:
    """People ask to change names and figures, and rarely a word such as "should"."""
    return sorted(_shuffled(words, rng), key=str.islower)


def _occurs(word: str, whole: str, times: int) -> bool:
    """Whether the word stands by itself so many times in the folded text, and is part of no other."""
    folded = word.casefold()
    return whole.count(folded) == times == len(re.findall(rf"(?<!\w){re.escape(folded)}(?!\w)", whole))


def _new_word(old: str, whole: str, rng: Random) -> str | None:
    unused = [word for word in _NEW_WORDS if word.casefold() not in whole]
    if not unused:
        return None
    word = rng.choice(unused)
    return word.upper() if old.isupper() else word.lower() if old.islower() else word


def _said(files: Files) -> Counter[tuple[str, str]]:
    """All that the files say, whatever its order. It must survive an edit that only moves records."""
    ignored = (Role.HEADER, Role.SYNTAX, Role.DERIVED)
    return Counter(
        (leaf.name, re.sub(r"\s+", " ", leaf.text))
        for name, data in files.items()
        for leaf in leaves(formats.read(name, data).root)
        if leaf.role not in ignored
    )


_Item = TypeVar("_Item")


def _shuffled(items: Sequence[_Item], rng: Random) -> list[_Item]:
    return rng.sample(items, len(items))
