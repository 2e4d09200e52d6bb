"""`tieout.check_pairs()`."""

from __future__ import annotations

import os
from collections.abc import Generator, Iterable

from tieout.api.checking import contract_of
from tieout.batch import DEFAULT_TIMEOUT
from tieout.batch.result import PairResult

__all__ = ["PairResult", "check_pairs"]


def check_pairs(
    manifest: str | os.PathLike[str],
    *,
    asked: str = "",
    allow: Iterable[str] = (),
    keep: Iterable[str] = (),
    exact: bool = False,
    dates: str = "",
    decimal: str = "",
    details: bool = False,
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Generator[PairResult, None, None]:
    """Check each pair of a JSON Lines manifest, and yield one result for each line, in the order in which they finish.

    The options that `check` also has are the defaults for every line. Pairs run in `jobs` processes (one for each
    core if None), or on the Dask cluster at the address `scheduler`. One that cannot be checked, or takes more than
    `timeout` seconds, has an `error` in place of a report.

    Each result is written to `out` before it is yielded. Those that are already there and still hold are yielded
    first, marked `resumed`, and not checked again.

    Nothing happens until the first result is asked for, and closing the generator stops the run. Reads no settings
    file. Raises TieoutError if the run as a whole cannot go on.
    """
    from tieout.batch.audit import audit  # late, so that `import tieout` stays quick

    defaults = contract_of(asked, allow, keep, exact, dates, decimal)
    return audit(manifest, defaults, out=out, jobs=jobs, scheduler=scheduler, timeout=timeout, details=details)
