"""Give back their own bytes to the records that an edit wrote out anew and did not change."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from tieout.checker import Examination
from tieout.checker.items import Item
from tieout.formats import writing


def unrespelled(before: Mapping[str, bytes], after: Mapping[str, bytes], found: Examination) -> dict[str, bytes]:
    """A script that reads a table and writes it back may quote every cell its own way. Nobody asked for that."""
    files = dict(after)
    report = found.report
    if found.account.request.permits("formatting", "bytes", "restructure") or not (report.patterns or report.findings):
        return files
    for part in found.news:
        name, old = part.document.name, part.root.mate
        if not old or not part.document.encoding or old.part.document.name != name:
            continue
        if any(finding.kind == "bytes" for finding in report.findings):
            continue  # the text that was compared may not be the file's own
        try:
            files[name] = writing.spliced(after[name], _respelled(part.root))
        except writing.Unwritable:
            continue
    return files


def _respelled(holder: Item) -> Iterator[writing.Splice]:
    for item in holder.children:
        old = item.mate
        same_place = old is not None and old.part.root.mate is item.part.root and _depth(old) == _depth(item)
        if old and same_place and old.digest == item.digest:
            if old.source != item.source:
                yield writing.Splice(item.node.start, item.node.end, old.source)
        else:
            yield from _respelled(item)


def _depth(item: Item) -> int:
    return sum(1 for _ in item.ancestors())
