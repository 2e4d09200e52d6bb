"""Carry out addressed operations and scripts."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from tieout.checker.items import Item
from tieout.editor import addresses, packages, sandbox
from tieout.editor.actions import Delete, Insert, Replace, Set
from tieout.editor.changes import Changes
from tieout.editor.source import Refused, Source, fields_of, shown
from tieout.formats import writing

_NUMBERING = re.compile(r"(?m)^\d+\|")


def perform(action: Replace | Set | Insert | Delete, changes: Changes) -> None:
    source = changes.source
    if isinstance(action, Replace):
        _replace(action, changes)
    elif isinstance(action, Set):
        if source.document.format == "xlsx" and packages.CELL.fullmatch(action.record):
            changes.cells[action.record] = action.text
        else:
            changes.set(addresses.value_at(source, action.record, action.field), action.text)
    elif source.document.format == "xlsx":
        raise Refused(f'The rows of {source.name} cannot move. "set" fills or clears any cell, as in Sheet1!B7.')
    elif isinstance(action, Insert):
        _insert(action, changes)
    elif not action.lines.strip():
        raise Refused('"delete" needs its lines.')
    else:
        for number in addresses.lines_in(source, action.lines):
            if source.is_package:
                changes.removed.append(source.rows[number - 1][0])
            else:
                changes.splice(source.starts[number - 1], source.starts[number], "")


def _replace(action: Replace, changes: Changes) -> None:
    source, find, text = changes.source, action.find, action.text
    if not find:
        raise Refused('"find" is empty. To add text, use "insert".')
    lines = set(addresses.lines_in(source, action.lines))
    found = list(_occurrences(source, find))
    if not found and _NUMBERING.match(find):  # the line numbers were copied along with the text
        find, text = _NUMBERING.sub("", find), _NUMBERING.sub("", text)
        found = list(_occurrences(source, find)) if find else []
    chosen = [spot for spot in found if spot[0] in lines]
    if found and not chosen:
        raise addresses.not_one(source, find, [spot[0] for spot in found], f"None is on line {action.lines}.")
    if not chosen or (len(chosen) > 1 and not action.all):
        advice = 'To replace them all, send "all": true. For one of them, make "find" longer or add "lines".'
        raise addresses.not_one(source, find, [spot[0] for spot in chosen], advice)
    for _, start, within in chosen:
        changes.splice(start, start + len(find), _unnumbered(text, source), within)


def _unnumbered(text: str, source: Source) -> str:
    """New lines without the numbers that a model copied from the way that lines are shown."""
    is_shown_form = _NUMBERING.match(text) and not _NUMBERING.search(source.document.text)
    return _NUMBERING.sub("", text) if is_shown_form else text


def _occurrences(source: Source, find: str) -> Iterator[tuple[int, int, Item | None]]:
    """Each as its line, its offset, and in a package the value that it is in."""
    pattern = re.compile(re.escape(find))
    if source.is_package:
        for leaf in source.values:
            yield from ((source.line_of(leaf), match.start(), leaf) for match in pattern.finditer(shown(leaf)))
    else:
        yield from ((source.line_at(m.start()), m.start(), None) for m in pattern.finditer(source.document.text))


def _insert(action: Insert, changes: Changes) -> None:
    source, after = changes.source, action.after.strip()
    ends = {"0": 0, "start": 0, "end": len(source.lines)}
    line = ends[after] if after in ends else addresses.lines_in(source, after)[-1]
    if source.is_package:
        changes.inserted.append((source.rows[max(0, line - 1)][0], line > 0, action.text))
        return
    offset = source.starts[line]
    text = _unnumbered(action.text, source).removesuffix("\n")
    unended = offset and source.document.text[offset - 1] != "\n"
    changes.splice(offset, offset, f"\n{text}" if unended else f"{text}\n")


def scripted(code: str, files: Mapping[str, bytes], read_only: Sequence[Source], formulas: bool) -> dict[str, bytes]:
    """The files after a script."""
    sources = {name: Source(name, data) for name, data in files.items()} | {source.name: source for source in read_only}
    texts, puts = sandbox.run(code, sources)
    changes = {name: Changes(source, formulas) for name, source in sources.items()}
    for put in puts:
        source = sources.get(put.name)
        if not source or not 0 <= put.record < len(source.records):
            raise Refused(f"put({put.name!r}, {put.record}, ...) names no record.")
        if not source.is_package and texts.get(put.name) != source.document.text:
            raise Refused(f"The script changes {put.name} both through `files` and through put(). Use one of them.")
        fields = fields_of(source.records[put.record])
        if put.field not in fields and source.document.format == "xlsx" and re.fullmatch("[A-Z]{1,3}", put.field):
            address = source.records[put.record].leaves[0].node.address
            changes[put.name].cells[re.sub(r"[A-Z]+(?=\d+$)", put.field, address)] = put.value
            continue
        if put.field not in fields:
            raise Refused(f"Record {put.record} of {put.name} has no field {put.field!r}, only {', '.join(fields)}.")
        changes[put.name].set(fields[put.field], put.value)
    result = {name: changes[name].made() for name, source in sources.items() if source.is_package}
    for name, text in texts.items():
        if name not in sources:
            result[name] = created(name, text, list(sources.values()))
            continue
        if sources[name].is_package:
            raise Refused(f"{name} is not a text file. Change it with put().")
        if text != sources[name].document.text:
            changes[name].retype(text.replace("\r\n", "\n"))
        result[name] = changes[name].made()
    for source in read_only:
        if result.pop(source.name, None) != source.data:
            raise Refused(f"{source.name} is read-only.")
    return result


def created(name: str, text: str, others: Sequence[Source]) -> bytes:
    """A new file, stored the way its kin are."""
    suffix = name.rpartition(".")[2].lower()
    if suffix in ("docx", "xlsx", "pptx"):
        raise Refused(f"{name} cannot be made: only text files can.")
    kin = next((s.document for s in others if s.name.lower().endswith(f".{suffix}") and s.document.encoding), None)
    text = text.replace("\r\n", "\n").replace("\n", kin.line_ends[0][1] if kin and kin.line_ends else "\n")
    try:
        return writing.encoded(text, kin.encoding if kin else "utf-8", bom=bool(kin and kin.bom))
    except writing.Unwritable as error:
        raise Refused(f"{name}: {error}.") from error
