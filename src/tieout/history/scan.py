"""Which files belong to a workspace."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Collection, Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

from tieout.errors import TieoutError
from tieout.history import FOLDER, disk, stamps
from tieout.sources.files import is_litter

MAX_FILE_BYTES = 100_000_000  # a larger file is seldom a document, and every version of it would be kept

_IGNORE_FILES = (".gitignore", ".tieoutignore")  # the later has the last word
_EXCLUDED_BY_GIT = ".git/info/exclude"
_ENVIRONMENT = "pyvenv.cfg"  # marks a Python environment, whatever its name

_Rules = tuple[tuple[str, GitIgnoreSpec], ...]  # each with the prefix of the names that it governs


class Scan:
    """The files that a snapshot records. As in git, one that is `known` stays in whatever the rules say."""

    def __init__(self, root: Path, known: Collection[str], *, whole: bool) -> None:
        self._root, self._known = root, set(known)
        folders = {name[: name.rfind("/") + 1] for name in known}
        self._known.update(folder[: slash.end()] for folder in folders for slash in re.finditer("/", folder))
        self.modes: dict[str, int] = {}  # by the name of each file
        self.stamps: dict[str, int] = {}  # those of the folders and the rules too, since they tell of new files
        self.too_large: list[str] = []
        try:
            self._began = stamps.now(root)
            self._walk(whole)
        except OSError as error:
            raise TieoutError(f"cannot read {error.filename}: {error.strerror}") from error

    def _walk(self, whole: bool) -> None:
        self._stamp("", self._root.lstat())
        pending: list[tuple[str, _Rules, bool]] = [("", tuple(self._rules("", _EXCLUDED_BY_GIT)), whole)]
        while pending:
            prefix, rules, open_to_new = pending.pop()
            listing = dict(_listing(self._root / prefix))
            open_to_new = open_to_new and (not prefix or _ENVIRONMENT not in listing)
            if open_to_new:
                rules = (
                    *rules,
                    *(rule for part in _IGNORE_FILES if part in listing for rule in self._rules(prefix, part)),
                )
            for part, status in listing.items():
                folder = stat.S_ISDIR(status.st_mode) and not disk.is_link(status)
                name = prefix + part + "/" * folder
                known = name in self._known
                if known and not folder:
                    wanted = True  # matching the rules takes longer than all else
                else:
                    wanted = open_to_new and not _is_left_by_a_tool(part) and not _is_ignored(name, rules)
                if not wanted and not known:
                    continue
                self._stamp(name, status)
                if folder:
                    pending.append((name, rules, wanted))
                elif status.st_size > MAX_FILE_BYTES and not known:
                    self.too_large.append(name)
                elif stat.S_ISREG(status.st_mode) or disk.is_link(status):
                    self.modes[name] = disk.LINK if disk.is_link(status) else status.st_mode & disk.PERMISSIONS

    def _stamp(self, name: str, status: os.stat_result) -> None:
        settled = status.st_mtime_ns != self._began and status.st_ctime_ns < self._began
        self.stamps[name] = stamps.stamp_of(status) if settled else stamps.UNSURE

    def _rules(self, prefix: str, part: str) -> Iterator[tuple[str, GitIgnoreSpec]]:
        path = self._root / prefix / part
        if path.is_file() and not path.is_symlink():
            self._stamp(prefix + part, path.lstat())
            lines = path.read_text("utf-8-sig", "surrogateescape").splitlines()
            yield prefix, GitIgnoreSpec.from_lines(filter(_is_valid, lines))


def _listing(folder: Path) -> Iterator[tuple[str, os.stat_result]]:
    for part in filter(disk.is_safe, os.listdir(folder)):
        try:
            yield part, os.lstat(os.path.join(folder, part))
        except FileNotFoundError:  # deleted just now
            continue


def _is_left_by_a_tool(part: str) -> bool:
    return is_litter(part) or part.startswith(f"{FOLDER}-")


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
