"""The data that a study runs on: tieout's own, a file of the user's, or a published file that is pinned by its hash."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from tieout.errors import TieoutError
from tieout.formats.decode import decode
from tieout.history.disk import digest, write_file
from tieout.models.cache import default_folder


class Pinned(NamedTuple):
    url: str
    sha256: str


def on_github(repository: str, commit: str, path: str, sha256: str) -> Pinned:
    return Pinned(f"https://raw.githubusercontent.com/{repository}/{commit}/{path}", sha256)


def shipped(package: str, name: str) -> str:
    return files(package).joinpath(name).read_text("utf-8")


def text_of(source: str, published: Mapping[str, Pinned]) -> str:
    """`source` is a name in `published`, or a file's path."""
    if source in published:
        data = _downloaded(published[source])
    elif os.path.isfile(source):
        try:
            data = Path(source).read_bytes()
        except OSError as error:
            raise TieoutError(f"cannot read {source}: {error.strerror}") from None
    else:
        raise TieoutError(f"{source} is neither a file nor a published set ({', '.join(published)})")
    if (decoded := decode(data)) is None:
        raise TieoutError(f"cannot read {source}: it is not text")
    return decoded.text


def records_in(text: str, source: str) -> list[dict[str, Any]]:
    """The objects of a JSON array, or of JSON Lines."""
    is_array = text.lstrip().startswith("[")
    records: list[Any] = []
    for number, piece in enumerate([text] if is_array else text.split("\n"), 1):
        try:
            records += json.loads(piece) if is_array else [json.loads(piece)] if piece.strip() else []
        except (ValueError, RecursionError) as error:
            raise TieoutError(f"{source}{f':{number}' * (not is_array)}: it is not valid JSON: {error}") from None
    if not all(isinstance(record, dict) for record in records):
        raise TieoutError(f"{source}: each item must be a JSON object")
    return records


def _downloaded(pinned: Pinned) -> bytes:
    """Once: the copy is kept beside the cached replies, and is checked each time that it is read."""
    from tieout.panel.fetching import fetch  # late: most runs download nothing

    copy = default_folder() / "downloads" / pinned.sha256
    with suppress(OSError):
        if digest(data := copy.read_bytes()) == pinned.sha256:
            return data
    try:
        data = fetch(pinned.url).data
    except TieoutError as error:
        raise TieoutError(f"{error}. Save the file some other way, and give its path with --data") from None
    if digest(data) != pinned.sha256:
        raise TieoutError(f"{pinned.url} is not the published file: its SHA-256 is {digest(data)}, not {pinned.sha256}")
    with suppress(OSError, TieoutError):  # with nowhere to keep it, it is fetched again next time
        copy.parent.mkdir(parents=True, exist_ok=True)
        write_file(copy, data)
    return data
