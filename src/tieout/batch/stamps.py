"""Tell, without reading a pair's files, whether an earlier result still holds."""

from __future__ import annotations

import hashlib
import os
import stat
from collections.abc import Iterable, Iterator
from functools import cache

from tieout.sources.files import is_litter

_KEY_LENGTH = 32  # 128 bits, so no two lines of a corpus collide


@cache
def installed_version() -> str:
    from importlib.metadata import PackageNotFoundError, version  # late: it is slow to import

    try:
        return version("tieout")
    except PackageNotFoundError:  # run from a source tree
        return "unknown"


def key_of(request: object, paths: Iterable[str]) -> str:
    """A digest of what was asked, the version that answers, and the state of every file at or under `paths`."""
    digest = hashlib.sha256(ascii((installed_version(), request)).encode())
    for path in paths:
        try:
            stamps = sorted(_stamps(path, "", os.stat(path)))
        except (OSError, RecursionError):
            stamps = []  # the check itself will say what is wrong
        digest.update(ascii(stamps).encode())
    return digest.hexdigest()[:_KEY_LENGTH]


def _stamps(path: str, name: str, status: os.stat_result) -> Iterator[tuple[str, int, int, int]]:
    if not stat.S_ISDIR(status.st_mode):
        # Copies and archives can set the time of modification back, but not the time of change.
        yield name, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        return
    for child in os.listdir(path):
        if not is_litter(child):
            below = os.path.join(path, child)
            yield from _stamps(below, f"{name}/{child}", os.lstat(below))
