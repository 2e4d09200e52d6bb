"""Which files belong to a workspace."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Collection, Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

from tieout.errors import TieoutError
from tieout.history import FOLDER, disk
from tieout.sources.files import is_litter

MAX_FILE_BYTES = 100_000_000  # a larger file is seldom a document, and every version of it would be kept

_IGNORE_FILES = (".gitignore", ".tieoutignore")  # the later has the last word

_Rules = tuple[tuple[str, GitIgnoreSpec], ...]  # each with the prefix of the names that it governs


class Scan:
    """The files that a snapshot records. As in git, one that is `known` stays in whatever the rules say."""

    def __init__(self, root: Path, known: Collection[str], *, whole: bool) -> None:
        self._root = root
        self._known = {*known, *(name[: slash.end()] for name in known for slash in re.finditer("/", name))}
        self.too_large: list[str] = []
        try:
            self.names = sorted(self._walk(whole))
        except OSError as error:
            raise TieoutError(f"cannot read {error.filename}: {error.strerror}") from error

    def _walk(self, whole: bool) -> Iterator[str]:
        pending: list[tuple[str, _Rules, bool]] = [("", (), whole)]
        while pending:
            prefix, rules, open_to_new = pending.pop()
            if open_to_new:
                rules = (*rules, *((prefix, spec) for spec in _specs(self._root / prefix)))
            for part, status in _listing(self._root / prefix):
                folder = stat.S_ISDIR(status.st_mode) and not disk.is_link(status)
                name = prefix + part + "/" * folder
                wanted = open_to_new and not _is_left_by_a_tool(part) and not _is_ignored(name, rules)
                if not wanted and name not in self._known:
                    continue
                if folder:
                    pending.append((name, rules, wanted))
                elif status.st_size > MAX_FILE_BYTES and name not in self._known:
                    self.too_large.append(name)
                elif stat.S_ISREG(status.st_mode) or disk.is_link(status):
                    yield name


def _listing(folder: Path) -> Iterator[tuple[str, os.stat_result]]:
    for part in filter(disk.is_safe, os.listdir(folder)):
        try:
            yield part, os.lstat(os.path.join(folder, part))
        except FileNotFoundError:  # deleted just now
            continue


def _is_left_by_a_tool(part: str) -> bool:
    return is_litter(part) or part.startswith(f"{FOLDER}-")


def _specs(folder: Path) -> Iterator[GitIgnoreSpec]:
    for path in (folder / name for name in _IGNORE_FILES):
        if path.is_file() and not path.is_symlink():
            lines = path.read_text("utf-8-sig", "surrogateescape").splitlines()
            yield GitIgnoreSpec.from_lines(filter(_is_valid, lines))


def _is_valid(line: str) -> bool:
    """Git passes over a pattern that it cannot read."""
    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True


def _is_ignored(name: str, rules: _Rules) -> bool:
    verdicts = (spec.check_file(name.removeprefix(prefix)).include for prefix, spec in reversed(rules))
    return next((verdict for verdict in verdicts if verdict is not None), False)
