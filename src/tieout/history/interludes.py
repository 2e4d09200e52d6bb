"""The steps that commands recorded since a hook last looked, which may have swept up the work of a turn under way."""

from __future__ import annotations

import contextlib
from typing import NamedTuple

from tieout.history.disk import Content, Version
from tieout.history.store import Changes, Store


class Interlude(NamedTuple):
    bases: Changes  # the files that those steps changed, as they would be with only tieout's own mends and undos
    undone: dict[int, int]  # for each earlier step that they undid, the step that did it


def since(history: Store, seen: int) -> Interlude:
    entries = history.entries()
    seen = max(seen, entries[0].id)  # the older ones may have been pruned
    state: dict[str, Version | None] = dict(history.state(seen))
    bases, undone = dict(state), {}
    for entry in (entry for entry in entries if entry.id > seen):
        changes = history.changes(entry.id)
        if entry.undoes is not None and entry.undoes <= seen:
            undone[entry.undoes] = entry.id
        for name, version in changes.items() if entry.actor == "tieout" else ():
            if bases.get(name) == state.get(name):
                bases[name] = version
            elif entry.undoes in undone and version and (old := state.get(name)) and (base := bases.get(name)):
                bases[name] = _merged(history, name, old, version, base)
        state.update(changes)
    return Interlude({name: bases.get(name) for name in state if bases.get(name) != state[name]}, undone)


def _merged(history: Store, name: str, old: Version, new: Version, base: Version) -> Version:
    """`base` with the change from `old` to `new`, where they do not clash."""
    from tieout.history.merge import Conflict, merge  # late: it loads the formats

    with contextlib.suppress(Conflict), history.transaction():
        content = Content(merge(name, *(history.get(each.hash) for each in (old, new, base))), base.mode)
        history.put(content.version.hash, content.data)
        return content.version
    return base
