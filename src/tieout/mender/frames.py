"""Proposals for a header that the other pieces of a split file have, and one lacks."""

from collections.abc import Iterator

from tieout.checker.items import Item
from tieout.mender import layout
from tieout.mender.draft import Draft
from tieout.mender.patch import Cannot, Patch
from tieout.report import Location

_MOST_DEPTH = 3


def put_back(place: Location, file: str, draft: Draft) -> Iterator[Patch]:
    """`place` is the header in another piece. It goes after those of its earlier siblings that the piece has."""
    others = (item for part in draft.news if part.document.name == place.file for item in _outer(part.root))
    model = next((item for item in others if item.locate() == place), None)
    roots = [part.root for part in draft.news if part.document.name == file]
    if model and model.parent and roots:
        depth = len(list(model.ancestors()))
        hosts = [roots[0]] if not depth else [i for i in _outer(roots[0]) if i.name == model.parent.name and i.children]
        earlier = {item.digest for item in model.parent.children[: model.index]}
        for children in (host.children for host in hosts[:1] if host.children):
            at = next((at for at, item in enumerate(children) if item.digest not in earlier), len(children))
            slot = layout.Slot(children[at - 1] if at else None, children[at] if at < len(children) else None)
            yield Patch((next(layout.inserted(layout.block_of(model, model), slot, model, model)),))
    raise Cannot("its place in that file cannot be derived")


def _outer(holder: Item, depth: int = _MOST_DEPTH) -> Iterator[Item]:
    for child in holder.children:
        yield child
        if depth and not child.listed:
            yield from _outer(child, depth - 1)
