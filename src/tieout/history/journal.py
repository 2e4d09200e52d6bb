"""Write several files, all or none.

The journal is written first, and names every file. Each new version is staged beside its file, and each old version is
kept there under another name while the new one takes its place. The write counts once its step is in the database.
Until then it can be taken back by renames alone, which need no room on the disk.
"""

from __future__ import annotations

import contextlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from tieout.errors import TieoutError
from tieout.history import FOLDER, disk
from tieout.history.disk import Content, Version

_FORMAT = 1
_TOKEN_BYTES = 8


def path_in(root: Path) -> Path:
    return root / FOLDER / "journal.json"


def is_open(root: Path) -> bool:
    return os.path.lexists(path_in(root))


@dataclass(frozen=True, slots=True)
class Journal:
    step: int  # the step that will record the write
    token: str  # makes the names of the spare files unique
    files: dict[str, tuple[str | None, str | None]]  # the hash of each before and after; None where there is no file
    folders: list[str]  # those that the write makes, the outermost first

    def places(self, root: Path) -> Iterator[tuple[str, Path, Path, Path]]:
        """Each file's name and path, then the paths of its old and new versions."""
        for number, name in enumerate(self.files):
            path = disk.inside(root, name)
            old, new = (path.with_name(f"{FOLDER}-{self.token}-{number}.{kind}") for kind in ("old", "new"))
            yield name, path, old, new

    def sync(self, root: Path) -> None:
        for folder in {(root / name).parent for name in (*self.files, *self.folders)}:
            disk.sync_folder(folder)


def swap_in(root: Path, step: int, contents: Mapping[str, Content | None], olds: Mapping[str, Version]) -> None:
    """Put the new files in place of `olds`. Whatever comes of it, `settle` must follow."""
    hashes = {
        name: (olds[name].hash if name in olds else None, disk.digest(content.data) if content else None)
        for name, content in contents.items()
    }
    journal = Journal(step, os.urandom(_TOKEN_BYTES).hex(), hashes, _missing_folders(root, contents))
    places = list(journal.places(root))
    for name, path, _, _ in places:
        if name not in olds and os.path.lexists(path):
            raise TieoutError(f"cannot write {path}: something else has that name; no file was changed")
    path = path_in(root)
    try:
        disk.replace(path, Content(json.dumps({"format": _FORMAT, **asdict(journal)}).encode()))
        for folder in journal.folders:
            path = disk.inside(root, folder)
            path.mkdir()
        for name, path, _, new in places:
            if content := contents[name]:
                disk.stage(new, content, like=path)
        for name, path, old, new in places:
            if _hash_of(path) != hashes[name][0]:
                raise changed_since_read(path)
            if name in olds:
                _keep(path, old, in_place=contents[name] is not None)
            if contents[name]:
                os.replace(new, path)
        journal.sync(root)
    except OSError as error:
        raise TieoutError(f"cannot write {path}: {error.strerror}; no file was changed") from error


def changed_since_read(path: Path) -> TieoutError:
    return TieoutError(f"{path} has changed since it was read; no file was written")


def settle(root: Path, last_step: int, *, lenient: bool = False) -> None:
    """Tidy up after a write whose step was recorded, or take back one whose step was not. Safe to repeat.

    Under `lenient`, tidying that fails is left for next time, so that a write which is done is not reported as failed.
    """
    if not is_open(root):
        return
    journal = _load(path_in(root))
    recorded = journal.step <= last_step
    try:
        for name, path, old, new in list(journal.places(root)):
            if not recorded:
                _put_back(path, old, *journal.files[name])
            disk.remove(old)
            disk.remove(new)
        for folder in [] if recorded else reversed(journal.folders):
            with contextlib.suppress(OSError):  # it was never made, or someone has put a file in it
                disk.inside(root, folder).rmdir()
        journal.sync(root)
        path_in(root).unlink()
    except OSError as error:
        if recorded and lenient:
            return
        raise TieoutError(
            f"a write in {root} is unfinished: {error.filename}: {error.strerror}. `tieout log` will try to settle it"
        ) from error
    except TieoutError as error:
        raise TieoutError(
            f"a write in {root} is unfinished: {error}. Put that right, or check your files and delete {path_in(root)}"
        ) from error
    disk.sync_folder(root / FOLDER)


def _put_back(path: Path, old: Path, was: str | None, written: str | None) -> None:
    present = _hash_of(path)
    if present not in (written, None):
        return  # not reached yet, or changed since by a person, whose work must not be lost
    if os.path.lexists(old):
        os.replace(old, path)
    elif was is None:
        disk.remove(path)


def _keep(path: Path, old: Path, *, in_place: bool) -> None:
    """A second link spares other programs a moment with no file, on file systems that have links."""
    if in_place and os.name != "nt" and not path.is_symlink():
        with contextlib.suppress(OSError):
            os.link(path, old)
            return
    os.replace(path, old)


def _hash_of(path: Path) -> str | None:
    content = disk.read(path)
    return disk.digest(content.data) if content else None


def _missing_folders(root: Path, contents: Mapping[str, Content | None]) -> list[str]:
    folders = {name[: slash.start()] for name in contents for slash in re.finditer("/", name)}
    if clashes := folders & contents.keys():
        raise TieoutError(f"cannot write {min(clashes)} as both a file and a folder; no file was changed")
    return sorted(folder for folder in folders if not os.path.lexists(root / folder))


def _load(path: Path) -> Journal:
    try:
        data = json.loads(path.read_bytes())
        if data["format"] != _FORMAT:
            raise TieoutError(f"{path} was left by a newer tieout: upgrade tieout")
        files = {name: (was, written) for name, (was, written) in dict(data["files"]).items()}
        return Journal(int(data["step"]), bytes.fromhex(data["token"]).hex(), files, list(map(str, data["folders"])))
    except (ValueError, TypeError, LookupError) as error:
        raise TieoutError(f"{path} is damaged. Look over your files, then delete it") from error
