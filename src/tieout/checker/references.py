"""Which references an edit left leading nowhere, and whether it was meant to."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tieout.checker.account import Account, names_of
from tieout.checker.items import place_in
from tieout.checker.sequence import grouped
from tieout.document import Document
from tieout.formats import validators
from tieout.formats.validators.links import Link, Side
from tieout.report import Location, Unverified

_EXCERPT = 0.6  # a file that was asked to shrink, and kept less than this share, is an excerpt of itself
_MOST_SEARCHED = 50  # names that are looked for in the whole of the sources of a new file


class Breakage(NamedTuple):
    message: str
    place: Location


def locate(document: Document, offset: int) -> Location:
    """The line at an offset, or in an Office file its cell or paragraph."""
    place = place_in(document, min(offset, max(0, len(document.text) - 1)))
    node = document.root
    while not document.encoding and (inner := [child for child in node.children if child.start <= offset]):
        node = inner[-1]
    return place if node is document.root else Location(place.file, address=node.address or None, text=place.text)


def broken(before: Side, after: Side, account: Account) -> Iterator[Breakage]:
    """Dangling references that a split or an excerpt was bound to leave are noted in `account` instead."""
    expected: list[Link] = []
    # Any file that went may have been the target of a link in a page that stayed.
    went = any(document.name not in after for document in before.touched)
    for validator in validators.LINKED:
        if not any(map(validator.suits, after.touched)) and not (went and validator.reaches_files):
            continue
        find = validator.load()
        now = _distinct(find(after))
        if all(link.found for link in now):
            continue
        change = _Change(_distinct(find(before)), now, before, after, account)
        for link in change.dangling():
            if change.was_bound_to_leave(link):
                expected.append(link)
            else:
                change.faults.append(link)
        yield from change.breakages()
    if expected:
        names = names_of(list(dict.fromkeys(map(_label, expected))), 3)
        message = f"references to what is now in another file or left out: {names}"
        account.unverified.append(Unverified(message, locate(expected[0].source, expected[0].offset)))


def _distinct(links: Iterable[Link]) -> list[Link]:
    first: dict[tuple[str, str, str], Link] = {}
    for link in links:
        first.setdefault((link.source.name, link.kind, link.name), link)
    return list(first.values())


def _label(link: Link) -> str:
    return f"{link.kind} {link.name}".strip()


class _Change:
    """The references of one sort, before and after."""

    def __init__(self, was: Sequence[Link], now: Sequence[Link], before: Side, after: Side, account: Account) -> None:
        self.faults: list[Link] = []
        self._was, self._now, self._before, self._after = was, now, before, after
        self._request = account.request
        self._in_file = {(link.source.name, _label(link)): link for link in was}
        # Where a name led somewhere from one file and nowhere from another, it has the benefit of the doubt.
        self._anywhere = {_label(link): link for link in sorted(was, key=lambda link: not link.found)}
        self._labels = {_label(link) for link in now}
        self._added = {document.text for document in after.touched if document.name not in before}
        self._searched = 0

    def _earlier(self, link: Link) -> Link | None:
        return self._in_file.get((link.source.name, _label(link))) or self._anywhere.get(_label(link))

    def dangling(self) -> Iterator[Link]:
        """Those that led somewhere before, and new ones that surely lead nowhere."""
        gone = [link for label, link in self._anywhere.items() if not link.found and label not in self._labels]
        respelled = {kind: len(links) for kind, links in grouped(gone, lambda link: link.kind).items()}
        strays = [link for link in self._now if not link.found]
        for same in grouped(strays, _label).values():
            if self._earlier(same[0]):
                yield from (link for link in same if (earlier := self._earlier(link)) and earlier.found)
            elif respelled.get(same[0].kind):
                respelled[same[0].kind] -= 1
            else:
                yield from (link for link in same if link.certain)

    def was_bound_to_leave(self, link: Link) -> bool:
        """Whether it is in a piece or an excerpt, which was copied as it stood."""
        old, earlier = self._before.get(link.source.name), self._earlier(link)
        if not old:
            return bool(earlier) or self._is_quoted(link)
        if not earlier:
            return False
        home = self._before.get(earlier.home) or old
        kept = self._after.get(home.name)
        if not kept:  # it was split or converted, unless it was only deleted or moved
            return bool(self._added) and home.text not in self._added
        asked = self._request.permits("remove", "restrict", "shorten", "summarise")
        return len(kept.text) < _EXCERPT * len(home.text) and (asked or bool(self._added))

    def _is_quoted(self, link: Link) -> bool:
        """Whether a new file took the name from a file that stayed, or from one in another format."""
        self._searched += 1
        sources = (*(self._before.get(each.name) for each in self._before.touched), *self._before.unchanged(""))
        name = link.name.rpartition("#")[2].strip("[]^")
        return self._searched > _MOST_SEARCHED or any(source and name in source.text for source in sources)

    def breakages(self) -> Iterator[Breakage]:
        """Each is placed in the file whose change broke it, so that it is told with the fault that did."""
        was, now = (grouped(links, lambda link: link.source.name) for links in (self._was, self._now))
        for name, links in grouped(self.faults, lambda link: link.source.name).items():
            first, earlier = links[0], self._earlier(links[0])
            place = locate(first.source, first.offset)
            # No line number, since a finding's id must outlast changes elsewhere in the file.
            state = "is no longer there" if earlier else "does not exist"
            message = f"{place.address or name} refers to {_label(first)}, which {state}"
            home = self._after.get(earlier.home) if earlier and earlier.home != name else None
            if home and [*map(_label, was.get(name, ()))] == [*map(_label, now[name])]:
                place = Location(home.name)
            yield from [Breakage(message, place)] * len(links)
