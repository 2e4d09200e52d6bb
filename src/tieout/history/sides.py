"""The two sides of a check, read so that no write of tieout's is half done."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import ExitStack

from tieout import history, sources

PathName = str | os.PathLike[str]


def load_with_accepted(
    before: PathName | None,
    after: PathName | None,
    *,
    staged: bool = False,
    revision: str | None = None,
    skip_merge: bool = False,
    warn: Callable[[str], None] = lambda message: None,
) -> tuple[sources.Pair, frozenset[str]]:
    """As `sources.load`, with the findings accepted at or above the edited files. Never reads a half-done write."""
    edited = after if after is not None else before if before and os.path.lexists(before) else "."
    roots = [history.root_above(side) for side in (edited, before if before and after else edited)]
    with ExitStack() as stack:
        accepted = {}
        for root in sorted(set(filter(None, roots))):
            from tieout.history.reading import held_still

            accepted[root] = stack.enter_context(held_still(root, warn))
        pair = sources.load(before, after, staged=staged, revision=revision, skip_merge=skip_merge)
    return pair, accepted.get(roots[0] or "", frozenset())
