"""Single files: naming them safely, reading them, and writing them so that they outlast a crash."""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
import shutil
import stat
import sys
from pathlib import Path
from typing import NamedTuple

from tieout.errors import TieoutError
from tieout.history import FOLDER

LINK = stat.S_IFLNK  # the mode of a symbolic link, whose content is the text of its target
PERMISSIONS = 0o777  # set-user-id and its kin are never taken from a history

# A write here could run code or forge the history. The last two are how Windows shortens the first two.
_OFF_LIMITS = frozenset({FOLDER, ".git", ".hg", ".svn", ".jj", "tieout~1", "git~1"})
_UNSEEN_BY_MACOS = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")
_SPECIAL_ON_WINDOWS = re.compile(r"[\\:]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)
_JUNCTION = 0xA0000003  # the reparse tag of a Windows link to a folder


class Version(NamedTuple):
    """A file as the history names it."""

    hash: str
    mode: int


class Content(NamedTuple):
    """A file as it is read or written."""

    data: bytes
    mode: int | None = None  # None keeps the permissions of the file that it replaces

    @property
    def version(self) -> Version:
        return Version(digest(self.data), self.mode or 0)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def is_safe(part: str) -> bool:
    """Whether one part of a name stays inside its folder, and clear of version control."""
    if part in ("", ".", "..") or "\0" in part or (os.name == "nt" and _SPECIAL_ON_WINDOWS.search(part)):
        return False
    return _UNSEEN_BY_MACOS.sub("", part).casefold().rstrip(". ") not in _OFF_LIMITS


def is_link(status: os.stat_result) -> bool:
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == _JUNCTION


def inside(root: Path, name: str) -> Path:
    """The path of a stored name. Refuses one that leads out of `root`, by its spelling or through a link."""
    parts = name.split("/")
    if not all(map(is_safe, parts)):
        raise TieoutError(f"will not write {name}: it is not a document inside {root}")
    for depth in range(1, len(parts)):
        folder = root.joinpath(*parts[:depth])
        if os.path.lexists(folder) and (is_link(folder.lstat()) or not folder.is_dir()):
            raise TieoutError(f"will not write {name}: {folder} is a link or a file, not a folder")
    return root.joinpath(*parts)


def read(path: Path) -> Content | None:
    """None where there is no file. A link is not followed."""
    try:
        status = path.lstat()
        if is_link(status):
            return Content(os.fsencode(os.readlink(path)), LINK)
        if not stat.S_ISREG(status.st_mode):
            raise TieoutError(f"{path} is a folder or a device, not a file")
        return Content(path.read_bytes(), status.st_mode & PERMISSIONS)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise TieoutError(f"cannot read {path}: {error.strerror}") from error


def write_file(path: str | os.PathLike[str], data: bytes) -> None:
    """Replace or create one file atomically, outside any history. It keeps its permissions."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device must not be replaced
            Path(path).write_bytes(data)
        else:
            replace(Path(os.path.realpath(path)), Content(data))
    except OSError as error:
        raise TieoutError(f"cannot write {os.fspath(path)}: {error.strerror}") from error


def replace(path: Path, content: Content) -> None:
    draft = path.with_name(f"{FOLDER}-{os.urandom(8).hex()}.tmp")
    try:
        stage(draft, content, like=path)
        os.replace(draft, path)
    finally:
        remove(draft)
    sync_folder(path.parent)


def stage(draft: Path, content: Content, like: Path) -> None:
    """Write a new file through to the disk, with the owner and permissions of `like` if that exists."""
    if content.mode == LINK:
        os.symlink(os.fsdecode(content.data), draft)
        return
    inherits = like.is_file() and not like.is_symlink()
    # A private document must not be readable even while its draft is written.
    permissions = 0o600 if inherits or content.mode is not None else 0o666
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0), permissions)
    try:
        rest = memoryview(content.data)
        while rest:
            rest = rest[os.write(descriptor, rest) :]
        if inherits:
            _inherit(draft, like)
        if content.mode is not None:
            os.chmod(draft, content.mode & PERMISSIONS)
        _sync(descriptor)
    finally:
        os.close(descriptor)


def _inherit(draft: Path, like: Path) -> None:
    if sys.platform != "win32":
        status = like.stat()
        for owner in ((-1, status.st_gid), (status.st_uid, -1)):
            with contextlib.suppress(OSError):  # only root may give a file away
                os.chown(draft, *owner)
    shutil.copystat(like, draft)  # with the access lists, on Linux
    os.utime(draft)


def remove(path: Path) -> None:
    if not os.path.lexists(path):
        return
    if os.name == "nt" and not path.is_symlink() and not os.access(path, os.W_OK):
        os.chmod(path, stat.S_IWRITE)  # Windows will not delete a read-only file
    os.unlink(path)


def sync_folder(folder: Path) -> None:
    """Make renames durable, where the system has a way: Windows and some network drives have none."""
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _sync(descriptor)
        finally:
            os.close(descriptor)


def _sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":  # where fsync stops at the drive's cache
        import fcntl

        with contextlib.suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
