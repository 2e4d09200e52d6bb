"""Writing a folder of results, outside any history."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from tieout.errors import TieoutError
from tieout.history import FOLDER, disk


def require_empty(folder: Path) -> None:
    try:
        if os.path.lexists(folder) and os.listdir(folder):
            raise TieoutError(f"{folder} is not empty; name a new folder, so that nothing is overwritten")
    except OSError as error:
        raise _cannot_write(folder, error) from error


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """A draft to fill, which then becomes this new or empty folder. If filling it fails, nothing of it is left."""
    require_empty(folder)
    # A folder that exists may be a mount point or someone's working folder, so it is filled and not replaced.
    exists = folder.exists()
    draft = (folder if exists else folder.parent) / f"{FOLDER}-{os.urandom(8).hex()}.tmp"
    try:
        draft.mkdir(parents=True)
        yield draft
        if exists:
            for entry in list(draft.iterdir()):
                entry.rename(folder / entry.name)
        else:
            draft.rename(folder)
    except OSError as error:
        raise _cannot_write(folder, error) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def write_folder(folder: Path, files: Mapping[str, bytes | disk.Content]) -> None:
    with drafting(folder) as draft:
        for name, content in files.items():
            path = disk.inside(draft, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            disk.replace(path, disk.Content(content) if isinstance(content, bytes) else content)


def _cannot_write(folder: Path, error: OSError) -> TieoutError:
    return TieoutError(f"cannot write to {folder}: {error.strerror}")
