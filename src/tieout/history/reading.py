"""What a plain check needs of a history, with not a byte written."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tieout.errors import TieoutError
from tieout.history import FOLDER, journal, store


@contextmanager
def held_still(root: str, warn: Callable[[str], None]) -> Iterator[frozenset[str]]:
    """The accepted findings. A write that is under way ends first, and no other starts until the block is left."""
    with ExitStack() as stack:
        accepted: frozenset[str] = frozenset()
        try:
            if history := stack.enter_context(store.read_only(Path(root, FOLDER))):
                accepted = frozenset(history.accepted())
        except TieoutError as error:
            # Without them a check can only say too much, so it goes on.
            if not journal.is_open(Path(root)):
                warn(f"no finding counts as accepted: {error}")
        if journal.is_open(Path(root)):
            raise TieoutError(
                f"a write in {root} was interrupted, so its files may be part old and part new. "
                "Run `tieout log` there to put them in order"
            )
        yield accepted
