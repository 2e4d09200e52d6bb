"""The lines that an edit changed, for a person who is asked to approve it."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Mapping
from itertools import islice, takewhile

from tieout import formats
from tieout.render.screen import BOLD, DIM, GREEN, RED, Screen

_STYLES = {"-": RED, "+": GREEN, "@": DIM}
_LONGEST_COMPARED = 5000  # lines; difflib is quadratic, and nobody reads a longer diff


def to_diff(before: Mapping[str, bytes], after: Mapping[str, bytes], screen: Screen, most: int | None) -> str:
    """`most` lines at most, shared among the files."""
    names = [name for name in {**before, **after} if before.get(name) != after.get(name)]
    room = most and max(4, most // max(1, len(names)))
    lines = []
    for name in names[:most]:
        state = " (new)" if name not in before else " (deleted)" if name not in after else ""
        lines.append(screen.paint(screen.escape(name + state), BOLD))
        changed = _changed(_lines(name, before), _lines(name, after), most) if name in after else iter(())
        lines += [screen.paint(screen.escape(line), _STYLES.get(line[0], "")) for line in islice(changed, room)]
        if next(changed, None):
            lines.append(screen.paint(screen.escape("… --all shows the rest"), DIM))
    return "".join(f"{line}\n" for line in lines)


def _lines(name: str, files: Mapping[str, bytes]) -> list[str]:
    return formats.read(name, files[name]).text.expandtabs(4).splitlines() if name in files else []


def _changed(old: list[str], new: list[str], most: int | None) -> Iterator[str]:
    same = sum(takewhile(bool, map(str.__eq__, old, new)))
    end = same + _LONGEST_COMPARED if most else None
    for tag, i1, i2, j1, j2 in difflib.SequenceMatcher(None, old[same:end], new[same:end]).get_opcodes():
        if tag != "equal":
            gone, came = old[same + i1 : same + i2], new[same + j1 : same + j2]
            if len(gone) == len(came):
                yield from (line for pair in zip(gone, came, strict=True) for line in (f"- {pair[0]}", f"+ {pair[1]}"))
            else:
                yield from (*(f"- {line}" for line in gone), *(f"+ {line}" for line in came))
