"""Read what changed between two states of a git repository. Names are relative to its root."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

from tieout import limits
from tieout.errors import TieoutError
from tieout.sources.contents import File, held, read_sides
from tieout.sources.files import entry_at, is_litter, unreadable
from tieout.sources.pair import Pair, Side
from tieout.sources.repository import Entry, Repository

# A new file may be an export of an unchanged one. These bound the search for it, whatever the repository's size.
MAX_SIBLINGS = 20
MAX_SIBLING_BYTES = 1_000_000
MAX_SIBLING_FOLDERS = 50
# Blobs are fetched together up to this total, and past it one at a time.
_BATCH_BYTES = 128 * limits.MB
# Unchanged files beside these may refer into them, so that a change breaks a reference there.
_REFERRED_TO = (".tex", ".bib", ".md", ".sql", ".mtl", ".obj", ".beancount", "stops.txt", "routes.txt", "trips.txt")


class _State(NamedTuple):
    label: str
    tree: str


def read_git(target: str | None, *, staged: bool, revision: str | None, skip_merge: bool = False) -> Pair:
    """Compare a revision with the work tree, the index or another revision. `target` is a path or the revision.

    `skip_merge` leaves out the files of a merge that is under way.
    """
    missing = target is not None and not os.path.lexists(target)
    try:
        repository = Repository(_nearest_folder(target or "."))
    except TieoutError as error:
        if missing:
            raise TieoutError(f"cannot read {target}: No such file or directory ({error})") from error
        raise
    if target and missing and revision is None and all(map(repository.tree, _ends(target))):
        target, revision = None, target

    first, second = _states(repository, revision)
    if second and staged:
        raise TieoutError("--staged compares one revision with the index, and cannot take a range")
    within = _relative(target, repository.root) if target else "."
    old, new = repository.differences(first.tree, second.tree if second else None, staged, within)
    if not second and not staged:
        untracked = repository.untracked(within)
        new += [Entry(name, None) for name in untracked if not any(map(is_litter, name.split("/")))]
    if target and not old and not new and not repository.tracks(within):
        raise TieoutError(f"{target}: no such file or revision" if missing else f"git does not track {target}")

    if skip_merge and revision is None and (merged := set(repository.merging())):
        old, new = ([entry for entry in side if entry.name not in merged] for side in (old, new))
    limits.check_file_count(max(len(old), len(new)), f"the change in {repository.root}")
    before, after = _contents(repository, old, new)
    # Git also lists files of which only the time stamp or the mode changed.
    for name in [name for name, data in before.items() if after.get(name) == data]:
        del before[name], after[name]
    linked = {name for name in before if name.lower().endswith(_REFERRED_TO)}
    if drawing := (after.keys() - before.keys()) | linked:
        sources, _ = _contents(repository, _siblings(repository, first.tree, drawing, before), [])
        before, after = before | sources, after | sources

    label = second.label if second else "index" if staged else "work tree"
    return Pair(
        Side(dict(sorted(before.items())), first.label, f"{first.label}:"),
        Side(dict(sorted(after.items())), label, f"{label}:" if second else ""),
    )


def _nearest_folder(path: str) -> str:
    folder = os.path.abspath(path)
    while not os.path.isdir(folder):
        folder = os.path.dirname(folder)
    return folder


def _relative(path: str, root: str) -> str:
    folder, name = (path, "") if os.path.isdir(path) else os.path.split(os.path.abspath(path))
    return os.path.relpath(os.path.join(os.path.realpath(folder), name), root).replace(os.sep, "/")


def _ends(revision: str) -> list[str]:
    """A revision alone, or both ends of a range. As in git, an end that is left out is HEAD."""
    if ".." not in revision:
        return [revision]
    return [end or "HEAD" for end in revision.split("..." if "..." in revision else "..", 1)]


def _states(repository: Repository, revision: str | None) -> tuple[_State, _State | None]:
    if revision is None:  # before the first commit there is no HEAD, and every file is new
        return _State("HEAD", repository.tree("HEAD") or repository.empty_tree()), None
    first, *rest = (_state(repository, end) for end in _ends(revision))
    if "..." in revision:
        base = repository.merge_base(first.label, rest[0].label)
        if base is None:
            raise TieoutError(f"{first.label} and {rest[0].label} have no common ancestor")
        first = _State(base[:10], _state(repository, base).tree)
    return first, rest[0] if rest else None


def _state(repository: Repository, revision: str) -> _State:
    tree = repository.tree(revision)
    if tree is None:
        raise TieoutError(f"unknown revision '{revision}'")
    return _State(revision, tree)


def _siblings(repository: Repository, tree: str, added: Collection[str], changed: Collection[str]) -> list[Entry]:
    """Small unchanged files beside or above the given ones: namesakes first, then the nearest."""
    distances: dict[str, int] = {}
    for name in added:
        parts = name.split("/")[:-1]
        for distance in range(len(parts) + 1):
            folder = "/".join(parts[: len(parts) - distance])
            distances[folder] = min(distance, distances.get(folder, distance))
    folders = sorted(distances, key=lambda folder: (distances[folder], folder))[:MAX_SIBLING_FOLDERS]
    stems = {_stem(name) for name in added}

    def rank(entry: Entry) -> tuple[bool, int, str]:
        return _stem(entry.name) not in stems, distances[posixpath.dirname(entry.name)], entry.name

    candidates = [
        entry
        for entry, size in repository.files_in(tree, folders)
        if size <= MAX_SIBLING_BYTES and entry.name not in changed and _stem(entry.name)
    ]
    return sorted(candidates, key=rank)[:MAX_SIBLINGS]


def _stem(name: str) -> str:
    """The base name up to its first dot, which is empty for a hidden file."""
    return posixpath.basename(name).partition(".")[0]


def _contents(repository: Repository, old: list[Entry], new: list[Entry]) -> tuple[dict[str, bytes], dict[str, bytes]]:
    """Both sides as their author sees them, less the line ends that git converts by itself."""
    entries = old + new
    if not entries:
        return {}, {}
    conversions = repository.conversions({entry.name for entry in entries})
    sizes = repository.sizes(entry.blob for entry in entries if entry.blob)
    blobs = repository.blobs(_batch(sizes))

    def stored(entry: Entry, blob: str) -> File:
        if blob in blobs:
            return held(entry.name, blobs[blob])
        return File(entry.name, sizes[blob], partial(repository.stream, blob))

    def committed_crlf(entry: Entry) -> bool:
        if not entry.blob or not conversions[entry.name].normalises_line_ends:
            return False
        return any(b"\r\n" in chunk for chunk in stored(entry, entry.blob).chunks())

    # Git leaves the line ends alone in a file that was committed with CRLF.
    left_alone = {entry.name for entry in old if committed_crlf(entry)}

    def find(entry: Entry) -> File | None:
        conversion = conversions[entry.name]
        if entry.blob is None:
            file = entry_at(os.path.join(repository.root, entry.name))
        elif conversion.filtered and not entry.is_link:
            chunks = partial(repository.stream, entry.blob, checked_out_as=entry.name)
            file = File(entry.name, sizes[entry.blob], chunks)
        else:
            return stored(entry, entry.blob)
        if file and conversion.normalises_line_ends and entry.name not in left_alone:
            return file._replace(chunks=partial(_with_unix_line_ends, file))
        return file

    try:
        before, after = ({entry.name: file for entry in side if (file := find(entry))} for side in (old, new))
        return read_sides(before, after)
    except OSError as error:
        raise unreadable(error) from error


def _batch(sizes: dict[str, int]) -> dict[str, int]:
    """The smallest blobs, as many as may be fetched together."""
    chosen, total = {}, 0
    for blob in sorted(sizes, key=sizes.__getitem__):
        total += sizes[blob]
        if total > _BATCH_BYTES:
            break
        chosen[blob] = sizes[blob]
    return chosen


def _with_unix_line_ends(file: File) -> Iterable[bytes]:
    """A text file with LF for CRLF. One that is binary, or too large to be read as text, stays as it is."""
    rest: Iterator[bytes] = iter(file.chunks())
    data = bytearray()
    for chunk in rest:
        data += chunk
        if b"\0" in chunk or len(data) > limits.MAX_FILE_BYTES:
            return chain([bytes(data)], rest)
    return [bytes(data).replace(b"\r\n", b"\n")]
