"""Where the two sides of a comparison come from: paths, or git. Nothing here writes a file."""

from __future__ import annotations

import os

from tieout.errors import TieoutError
from tieout.sources.files import read_paths
from tieout.sources.pair import Pair, Side

__all__ = ["Pair", "Side", "load"]


def load(
    before: str | os.PathLike[str] | None,
    after: str | os.PathLike[str] | None,
    *,
    staged: bool = False,
    revision: str | None = None,
    skip_merge: bool = False,
) -> Pair:
    """Read two paths, or, given fewer, two states of a git repository."""
    paths = [os.fspath(path) for path in (before, after) if path is not None]
    if "" in paths:
        raise TieoutError("a path is empty")
    if before is None and after is not None:
        raise TieoutError("AFTER was given without BEFORE")
    if len(paths) == 2:
        if staged or revision is not None:
            raise TieoutError("--staged and --revision take one path at most")
        return read_paths(*paths)

    from tieout.sources.git import read_git  # late: subprocess is slow to import

    return read_git(paths[0] if paths else None, staged=staged, revision=revision, skip_merge=skip_merge)
