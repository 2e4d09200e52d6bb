"""Read files and folders."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from functools import partial

from tieout import limits
from tieout.errors import TieoutError
from tieout.sources.contents import CHUNK_BYTES, File, held, read_sides
from tieout.sources.pair import Pair, Side

_LITTER = frozenset(
    {
        *(".git", ".hg", ".svn", ".jj", ".tieout"),
        *("__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".ipynb_checkpoints"),
        *(".venv", ".tox", "node_modules"),
        *(".DS_Store", "__MACOSX", "Thumbs.db", "desktop.ini"),
    }
)
# Lock files of Microsoft Office and LibreOffice, and the resource forks of macOS.
_LITTER_PREFIXES = ("~$", ".~lock.", "._")
# Opening a pipe waits for a writer unless told not to. Windows has no such pipes, and needs telling not to alter bytes.
_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


def is_litter(name: str) -> bool:
    """Whether a tool, and not an author, leaves a file or folder of this name."""
    vim_swap = name.startswith(".") and name.endswith(".swp")
    return name in _LITTER or name.startswith(_LITTER_PREFIXES) or vim_swap


def read_paths(before: str, after: str) -> Pair:
    """Read two paths, each a file, a folder or a pipe."""
    try:
        (olds, old_prefix), (news, new_prefix) = _list_side(before, after), _list_side(after, before)
        old_files, new_files = read_sides(olds, news)
    except OSError as error:
        raise unreadable(error) from error
    return Pair(Side(old_files, before, old_prefix), Side(new_files, after, new_prefix))


def entry_at(path: str) -> File | None:
    """A file, or a symbolic link's target as one. None for anything else, since reading a pipe or device can block."""
    status = os.lstat(path)
    if stat.S_ISLNK(status.st_mode):
        return held(path, os.fsencode(os.readlink(path)))
    return File(path, status.st_size, partial(_chunks, path)) if stat.S_ISREG(status.st_mode) else None


def read_entry(path: str) -> bytes | None:
    """The bytes of `entry_at`, for a file within the limit on size."""
    file = entry_at(path)
    if file and file.size > limits.MAX_FILE_BYTES:
        raise limits.over_size("it is", limits.MAX_FILE_BYTES).about(path)
    return b"".join(file.chunks()) if file else None


def unreadable(error: OSError) -> TieoutError:
    return TieoutError(f"cannot read {error.filename}: {error.strerror}")


def _list_side(path: str, other: str) -> tuple[dict[str, File], str | None]:
    """A side's files, and its `Side.prefix`."""
    if path == os.devnull:  # how git's diff drivers name the missing side of an added or deleted file
        return {}, None
    status = os.stat(path)
    if stat.S_ISDIR(status.st_mode):
        return _list_folder(path, os.stat(other)), os.path.join(path, "")
    if stat.S_ISREG(status.st_mode):
        file = File(path, status.st_size, partial(_chunks, path))
    elif stat.S_ISFIFO(status.st_mode):
        file = File(path, 0, partial(_chunks, path, is_pipe=True))
    else:
        raise TieoutError(f"cannot read {path}: not a file, a folder or a pipe")
    # A pipe's name says nothing of its format, so it borrows the name of the file that it is compared with.
    named = next((candidate for candidate in (path, other) if _is_named_file(candidate)), "input")
    return {os.path.basename(named): file}, None


def _is_named_file(path: str) -> bool:
    return os.path.isfile(path) and path != "/dev/stdin" and not path.startswith("/dev/fd/")


def _list_folder(root: str, other_side: os.stat_result) -> dict[str, File]:
    files = {}
    pending = [(root, "")]
    while pending:
        folder, prefix = pending.pop()
        with os.scandir(folder) as entries:
            for entry in entries:
                if is_litter(entry.name):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    # In `check . out/`, out/ is no part of the original.
                    if not os.path.samestat(os.stat(entry.path), other_side):
                        pending.append((entry.path, f"{prefix}{entry.name}/"))
                elif file := entry_at(entry.path):
                    files[prefix + entry.name] = file
                    limits.check_file_count(len(files), root)
    return files


def _chunks(path: str, *, is_pipe: bool = False) -> Iterator[bytes]:
    try:
        descriptor = os.open(path, _OPEN_FLAGS)
        try:
            if is_pipe:
                yield from _from_pipe(descriptor, path)
            else:
                yield from iter(partial(os.read, descriptor, CHUNK_BYTES), b"")
        finally:
            os.close(descriptor)
    except OSError as error:
        error.filename = path  # a failed read, unlike a failed open, names no file
        raise


def _from_pipe(descriptor: int, path: str) -> Iterator[bytes]:
    """A slow writer is waited for. A pipe that nothing has opened for writing is not."""
    import select

    waiting = select.poll()
    waiting.register(descriptor, select.POLLIN)
    begun = bool(waiting.poll(limits.PIPE_WAIT_SECONDS * 1000))
    while True:
        try:
            chunk = os.read(descriptor, CHUNK_BYTES)
        except BlockingIOError:
            waiting.poll()
        else:
            if not chunk:
                break
            yield chunk
        begun = True
    if not begun:
        seconds = limits.PIPE_WAIT_SECONDS
        raise limits.LimitError(f"{path}: nothing wrote to this pipe within the limit of {seconds} seconds")
