"""Faults of the kinds that language models make. Each gives the damaged file, or None where it does not suit."""

from __future__ import annotations

import re
from collections.abc import Callable
from random import Random

from generator.specimen import CONTENT, WORD, Record, Specimen, Value
from tieout.document import Role

_WRONG_WORDS = ("harbour", "velvet", "juniper", "lantern", "copper", "meadow")
_WRONG_IDEOGRAPHS = "山河春秋"
_PLACEHOLDERS = ("... (remaining entries unchanged) ...", "[... rest omitted for brevity ...]", "... and so on ...")
_DIGIT = re.compile(r"[0-9](?!\w*;)")  # not inside a character reference
_IDEOGRAPH = re.compile(r"[\u4e00-\u9fff]")


def lost_record(specimen: Specimen, rng: Random) -> bytes | None:
    if len(specimen.records) < 3:
        return None
    index = rng.randrange(len(specimen.records))
    return specimen.without(index, index)


def changed_value(specimen: Specimen, rng: Random) -> bytes | None:
    values = [value for value in specimen.values if value.role in CONTENT]
    if not values:
        return None
    value = rng.choice(values)
    return specimen.spliced([(value.start, value.end, _altered(specimen.spelling(value), rng))])


def swapped_values(specimen: Specimen, rng: Random) -> bytes | None:
    if len(specimen.records) < 2 or specimen.document.family in ("prose", "code") or specimen.noun == "paragraph":
        return None
    first, second = (_fields(specimen, record) for record in rng.sample(specimen.records, 2))
    differing = [name for name in first if name in second and first[name][1] != second[name][1]]
    # Records that differ in one field only would merely change places.
    if len(differing) < 2:
        return None
    name = rng.choice(differing)
    (one, one_text), (other, other_text) = first[name], second[name]
    return specimen.spliced([(one.start, one.end, other_text), (other.start, other.end, one_text)])


def duplicated_record(specimen: Specimen, rng: Random) -> bytes | None:
    if not specimen.records or not specimen.copyable:
        return None
    record = rng.choice(specimen.records)
    return specimen.spliced([(record.end, record.end, specimen.separator + specimen.spelling(record))])


def invented_record(specimen: Specimen, rng: Random) -> bytes | None:
    if not specimen.records or not specimen.copyable:
        return None
    record = rng.choice(specimen.records)
    text = specimen.spelling(record)
    for value in reversed(record.values):
        if value.role in CONTENT:
            wrong = specimen.spelling(value)
            for _ in range(1 + len(wrong) // 20):
                wrong = _altered(wrong, rng)
            text = text[: value.start - record.start] + wrong + text[value.end - record.start :]
    if text == specimen.spelling(record):
        return None
    return specimen.spliced([(record.end, record.end, specimen.separator + text)])


def truncation(specimen: Specimen, rng: Random) -> bytes | None:
    count = len(specimen.records)
    return specimen.without(rng.randint(count // 2, count - 3), count - 1) if count >= 6 else None


def elision(specimen: Specimen, rng: Random) -> bytes | None:
    records = specimen.records
    if len(records) < 8 or specimen.document.family == "office":
        return None
    first = rng.randint(2, len(records) // 2)
    last = rng.randint(first + 2, len(records) - 2)
    return specimen.spliced([(records[first].start, records[last].end, rng.choice(_PLACEHOLDERS))])


def stripped_comment(specimen: Specimen, rng: Random) -> bytes | None:
    text = specimen.text
    comments = [v for v in specimen.values if v.role is Role.COMMENT and re.search(r"\w\w", specimen.spelling(v))]
    if not comments:
        return None
    comment = rng.choice(comments)
    start, end = len(text[: comment.start].rstrip(" \t")), comment.end
    if text[start - 1 : start] in ("", "\n") and text[end : end + 1] == "\n":
        end += 1
    return specimen.spliced([(start, end, "")])


def mojibake(specimen: Specimen, rng: Random) -> bytes | None:
    values = [value for value in specimen.values if not specimen.spelling(value).isascii()]
    if not values:
        return None
    value = rng.choice(values)
    garbled = specimen.spelling(value).encode().decode("cp1252", errors="replace")
    return specimen.spliced([(value.start, value.end, garbled)])


FAULTS: dict[str, Callable[[Specimen, Random], bytes | None]] = {
    "lost-record": lost_record,
    "changed-value": changed_value,
    "swapped-values": swapped_values,
    "duplicated-record": duplicated_record,
    "invented-record": invented_record,
    "truncation": truncation,
    "elision": elision,
    "stripped-comment": stripped_comment,
    "mojibake": mojibake,
}


def _fields(specimen: Specimen, record: Record) -> dict[str, tuple[Value, str]]:
    return {
        value.name: (value, specimen.spelling(value))
        for value in record.values
        if value.name and value.literal and value.role is Role.DATA
    }


def _altered(text: str, rng: Random) -> str:
    """The text with one digit, word or ideograph replaced. It is returned as it is if it has none."""
    # Only leading digits: a workbook stores 17 of them, and the last ones are noise that no reader sees.
    if digits := list(_DIGIT.finditer(text))[:8]:
        match, choices = rng.choice(digits), list("123456789")
    elif words := list(WORD.finditer(text)):
        match, choices = rng.choice(words), list(_WRONG_WORDS)
    elif ideographs := list(_IDEOGRAPH.finditer(text)):
        match, choices = rng.choice(ideographs), list(_WRONG_IDEOGRAPHS)
    else:
        return text
    wrong = rng.choice([choice for choice in choices if choice != match[0].lower()])
    return text[: match.start()] + wrong + text[match.end() :]
