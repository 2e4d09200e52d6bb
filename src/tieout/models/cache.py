"""Replies that were paid for once. One file each, named by the hash of the model and the query."""

from __future__ import annotations

import hashlib
import json
import os
import tempfile
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from tieout.models.base import Query

_VERSION = 1


def default_folder() -> Path:
    if chosen := os.environ.get("TIEOUT_CACHE"):
        return Path(chosen)
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache"
    return Path(base, "tieout", "replies")


class Cache:
    """A cache that cannot be read or written is merely empty."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, model: str, query: Query) -> str | None:
        try:
            return self._path(model, query).read_bytes().decode()
        except (OSError, ValueError):
            return None

    def put(self, model: str, query: Query, text: str) -> None:
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # replies quote the user's documents
            handle, draft = tempfile.mkstemp(dir=self._folder, suffix=".part")
            try:
                with open(handle, "wb") as file:
                    file.write(text.encode(errors="replace"))
                os.replace(draft, self._path(model, query))
            finally:
                Path(draft).unlink(missing_ok=True)

    def forget(self, model: str, query: Query) -> None:
        with suppress(OSError):
            self._path(model, query).unlink()

    def _path(self, model: str, query: Query) -> Path:
        key = json.dumps([_VERSION, model, asdict(query)], sort_keys=True)
        return self._folder / hashlib.sha256(key.encode()).hexdigest()
