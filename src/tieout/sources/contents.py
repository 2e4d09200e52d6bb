"""Bring the files of both sides into memory, within the limits."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import NamedTuple

from tieout import limits
from tieout.limits import Unread

CHUNK_BYTES = limits.MB
# Until this much is held, unchanged and binary files are held too, since new content may come from them.
SPARE_BYTES = 512 * limits.MB


class File(NamedTuple):
    """A file that has not been read yet."""

    label: str  # how a message names it
    size: int  # as far as is known beforehand: a pipe has none, and git's filters change it
    chunks: Callable[[], Iterable[bytes]]


class _Content(NamedTuple):
    label: str
    data: bytes
    head: bytes


def held(label: str, data: bytes) -> File:
    return File(label, len(data), lambda: (data,))


def read_sides(before: Mapping[str, File], after: Mapping[str, File]) -> tuple[dict[str, bytes], dict[str, bytes]]:
    """Each file's bytes, by name. A large one that did not change, or is compared only by hash, is `Unread`."""
    _refuse_by_size(before, after)
    sides: tuple[dict[str, bytes], dict[str, bytes]] = {}, {}
    total = 0
    for name in sorted(before.keys() | after.keys()):
        old, new = (_read(side[name]) if name in side else None for side in (before, after))
        unchanged = old is not None and new is not None and old.data == new.data
        for files, content in zip(sides, (old, None if unchanged else new), strict=True):
            if content is not None:
                files[name] = _kept(name, content, total, unchanged=unchanged)
                total += len(files[name])
        if unchanged:
            sides[1][name] = sides[0][name]
    return sides


def _refuse_by_size(before: Mapping[str, File], after: Mapping[str, File]) -> None:
    """Refuse what the sizes alone rule out, before any time goes into reading."""
    for side, other in ((before, after), (after, before)):
        for name, file in sorted(side.items()):
            if file.size > limits.MAX_HASHED_BYTES:
                raise _too_large(file.label, limits.MAX_HASHED_BYTES)
            changed = name not in other or other[name].size != file.size
            if changed and file.size > limits.MAX_FILE_BYTES and not _is_opaque(name, next(iter(file.chunks()), b"")):
                raise _too_large(file.label, limits.MAX_FILE_BYTES)


def _read(file: File) -> _Content:
    chunks = iter(file.chunks())
    taken: list[bytes] = []
    size = 0
    for chunk in chunks:
        taken.append(chunk)
        size += len(chunk)
        if max(size, file.size) > limits.MAX_FILE_BYTES:
            if not file.size:  # a pipe, which may never end
                raise _too_large(file.label, limits.MAX_FILE_BYTES)
            return _Content(file.label, _hashed(file.label, chain(taken, chunks)), taken[0])
    return _Content(file.label, b"".join(taken), taken[0] if taken else b"")


def _kept(name: str, content: _Content, total: int, *, unchanged: bool) -> bytes:
    label, data, head = content
    if not isinstance(data, Unread) and total + len(data) <= SPARE_BYTES:
        return data
    if unchanged or _is_opaque(name, head):
        return data if isinstance(data, Unread) else _hashed(label, iter([data]))
    if isinstance(data, Unread):
        raise _too_large(label, limits.MAX_FILE_BYTES)
    if total + len(data) > limits.MAX_TOTAL_BYTES:
        raise limits.over_size("with it, the files to read come to", limits.MAX_TOTAL_BYTES).about(label)
    return data


def _hashed(label: str, chunks: Iterator[bytes]) -> Unread:
    import hashlib

    digest, size = hashlib.sha256(), 0
    for chunk in chunks:
        digest.update(chunk)
        size += len(chunk)
        if size > limits.MAX_HASHED_BYTES:
            raise _too_large(label, limits.MAX_HASHED_BYTES)
    return Unread.of(digest.digest())


def _is_opaque(name: str, head: bytes) -> bool:
    from tieout.formats.registry import is_opaque  # late, so that `import tieout` stays quick

    return is_opaque(name, head)


def _too_large(label: str, limit: int) -> limits.LimitError:
    return limits.over_size("it is", limit).about(label)
