"""Show files to a model: whole where they fit, and otherwise as an outline with samples."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence

from tieout.checker.terms import terms
from tieout.checker.tokens import clip
from tieout.editor.source import Source, fields_of
from tieout.models.sizes import tokens_in
from tieout.nouns import counted

_LONG_LINE = 1200  # characters shown of one line, in a file that does not fit
_HEAD, _TAIL, _SPREAD = 12, 4, 12  # lines sampled
_MOST_HEADINGS = 150
_MOST_FIELDS = 30
_FEW_VALUES = 12  # a field with no more distinct values has them listed


def listing(sources: Iterable[Source]) -> str:
    """Names, formats and sizes, with none of the content."""
    return "\n".join(f"- {s.name} ({s.document.format}, {counted(len(s.lines), 'line')})" for s in sources)


def show(sources: Sequence[Source], read_only: Sequence[Source], request: str, room: int) -> str:
    """`room` is in tokens. Small files are shown whole first, and the rest share what is left."""
    sizes = {source: _size(source) for source in (*sources, *read_only)}
    shown: dict[Source, str] = {}
    for waiting, source in zip(range(len(sizes), 0, -1), sorted(sizes, key=sizes.__getitem__), strict=True):
        share = room // waiting
        whole = sizes[source] <= share
        body = _numbered(source, range(1, len(source.lines) + 1)) if whole else _outline(source, request, share)
        notes = ["read-only"] * (source in read_only) + [_shape(source)] * whole
        shown[source] = framed(source, body, " ".join(filter(None, notes)))
        room -= tokens_in(shown[source])
    return "\n\n".join(shown[source] for source in sizes)


def fits(sources: Iterable[Source], room: int) -> bool:
    """Whether `show` has ample room for all of them whole."""
    return 2 * sum(map(_size, sources)) <= room


def _size(source: Source) -> int:
    return sum(map(tokens_in, source.lines)) + 3 * len(source.lines)


def excerpt(source: Source, numbers: Sequence[int], room: int) -> str:
    """Some lines that the model asked to see."""
    chosen = _within(source, numbers, room)
    more = f"\n({len(numbers) - len(chosen):,} more lines did not fit)" * (len(chosen) < len(numbers))
    return framed(source, _numbered(source, chosen, _LONG_LINE) + more)


def framed(source: Source, body: str, note: str = "") -> str:
    """Between marks that the file cannot hold, since they depend on it. So it cannot pretend to have ended."""
    mark = f"file-{hashlib.sha256(source.data).hexdigest()[:4]}"
    while mark in body:
        mark += "x"
    return f'<{mark} name="{source.name}"{" " * bool(note)}{note}>\n{body}\n</{mark}>'


def _shape(source: Source) -> str:
    """What counts as a record and what its fields are called, where the text alone does not tell."""
    nested = [record for record in source.records if record.children]
    if source.document.family not in ("records", "office") or not nested:
        return ""
    names = dict.fromkeys(name for record in nested[:200] for name in fields_of(record))
    return f'holds="{counted(len(nested), nested[0].kind)}" fields="{clip(", ".join(names), 300)}"'


def _numbered(source: Source, numbers: Iterable[int], width: int | None = None) -> str:
    lines: list[str] = []
    last = 0
    for number in numbers:
        if number > last + 1 and lines:
            lines.append("...")
        line = source.lines[number - 1]
        cut = width is not None and len(line) > width
        lines.append(f"{number}|{line[:width]}" + f" ...({len(line):,} characters in all)" * cut)
        last = number
    return "\n".join(lines)


def _within(source: Source, numbers: Iterable[int], room: int) -> list[int]:
    chosen = []
    for number in dict.fromkeys(numbers):
        room -= tokens_in(source.lines[number - 1][:_LONG_LINE]) + 4
        if room < 0:
            break
        chosen.append(number)
    return sorted(chosen)


def _outline(source: Source, request: str, room: int) -> str:
    size = len(source.lines)
    kind = source.records[0].kind if source.records else "record"
    summary = f"Too long to show whole: {counted(size, 'line')}, {counted(len(source.records), kind)}."
    summary += clip(_fields(source), room)  # in characters, which is a third of the room at most
    titles = [source.line_of(leaf) for leaf in source.values if "heading" in (leaf.kind, leaf.record.kind)]
    ends = [*range(1, min(_HEAD, size) + 1), *range(max(1, size - _TAIL + 1), size + 1)]
    spread = range(1, size + 1, max(1, size // _SPREAD))
    relevant = _relevant(source, request)
    wanted = [*ends[:3], *relevant[:10], *ends, *titles[:_MOST_HEADINGS], *spread, *relevant]
    return f"{summary}\n{_numbered(source, _within(source, wanted, room - tokens_in(summary)), _LONG_LINE)}"


def _fields(source: Source) -> str:
    """Each field of the records, with all its values where they are few."""
    values: dict[str, Counter[str]] = {}
    for record in (record for record in source.records if record.children):
        for name, leaf in fields_of(record).items():
            if leaf.field and (name in values or len(values) < _MOST_FIELDS):
                values.setdefault(name, Counter())[leaf.text] += 1
    described = (
        f"{name} ({', '.join(repr(clip(value, 30)) for value in seen)})"
        if len(seen) <= _FEW_VALUES
        else f"{name} ({len(seen):,} values, {seen['']:,} empty)"
        for name, seen in values.items()
    )
    return f" Fields: {'; '.join(described)}" if values else ""


def _relevant(source: Source, request: str) -> list[int]:
    """The lines that share rare words with the request, the best first."""
    wanted = set(terms(request))
    found = {number: wanted.intersection(terms(line[:_LONG_LINE])) for number, line in enumerate(source.lines, 1)}
    spread = Counter(term for shared in found.values() for term in shared)
    scores = {number: sum(1 / spread[term] for term in sorted(shared)) for number, shared in found.items() if shared}
    return sorted(scores, key=lambda number: -scores[number])[:60]
