"""Ask git about a repository. Only plumbing commands are used: `git diff` and `git status` may rewrite the index."""

from __future__ import annotations

import os
import subprocess
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property, partial
from typing import NamedTuple

from tieout.errors import TieoutError
from tieout.sources.contents import CHUNK_BYTES

_ABSENT, _SUBMODULE, _SYMLINK = "000000", "160000", "120000"
_FAR_BACK = "1.year"  # bounds the search for a file that seldom changes
_UNDER_WAY = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "SQUASH_MSG", "rebase-merge", "rebase-apply")
_FILTER_ATTRIBUTES = ("filter", "ident", "working-tree-encoding")


class Entry(NamedTuple):
    """One version of a file."""

    name: str
    blob: str | None  # None where only the work tree has this content
    is_link: bool = False


class Conversion(NamedTuple):
    """What git does to a file between the repository and the work tree."""

    filtered: bool
    normalises_line_ends: bool


class Move(NamedTuple):
    """An entry of a reflog."""

    commit: str
    when: str
    action: str


class Repository:
    def __init__(self, folder: str) -> None:
        done = _git(folder, "rev-parse", "--show-toplevel")
        if done.returncode:
            if b"not a git repository" in done.stderr:
                raise TieoutError(f"{folder} is not in a git repository; give two paths: tieout check BEFORE AFTER")
            raise _failure(done)
        self.root = os.path.realpath(os.fsdecode(done.stdout.removesuffix(b"\n")))

    def tree(self, revision: str) -> str | None:
        """The tree that a revision names, if it names one."""
        if not revision or revision.startswith("-") or "\0" in revision:  # git would take a leading dash as an option
            return None
        # Two steps, because a suffix would become part of the pattern in a revision such as ":/fix typo".
        found = self._answer("rev-parse", "--verify", "--quiet", revision)
        if found is None or not found.isalnum():
            return None
        return self._answer("rev-parse", "--verify", "--quiet", f"{found}^{{tree}}")

    def empty_tree(self) -> str:
        return self._run("hash-object", "-t", "tree", "--stdin").decode().strip()

    def merge_base(self, first: str, second: str) -> str | None:
        return self._answer("merge-base", "--", first, second)

    def differences(self, tree: str, other: str | None, staged: bool, within: str) -> tuple[list[Entry], list[Entry]]:
        """The old and new versions of what may differ between `tree` and `other`, the index or the work tree."""
        if other:
            command = ["diff-tree", "-r", tree, other]
        else:
            command = ["diff-index", *(["--cached", "--ita-invisible-in-index"] if staged else []), tree]
        fields = self._list(command[0], "--raw", "-z", "--no-renames", "--no-abbrev", *command[1:], "--", within)
        old: list[Entry] = []
        new: list[Entry] = []
        for summary, name in zip(fields[::2], fields[1::2], strict=True):
            old_mode, new_mode, old_blob, new_blob, status = summary.lstrip(":").split()
            if status == "U":
                raise TieoutError(f"{name} has an unresolved merge conflict")
            for side, mode, blob in ((old, old_mode, old_blob), (new, new_mode, new_blob)):
                if mode not in (_ABSENT, _SUBMODULE):
                    side.append(Entry(name, blob if blob.strip("0") else None, mode == _SYMLINK))
        return old, new

    def untracked(self, within: str) -> list[str]:
        names = self._list("ls-files", "-z", "--others", "--exclude-standard", "--", within)
        return [name for name in names if not name.endswith("/")]  # a slash marks another repository

    def tracks(self, path: str) -> bool:
        return bool(self._list("ls-files", "-z", "--", path))

    def files_in(self, tree: str, folders: Iterable[str]) -> Iterator[tuple[Entry, int]]:
        """The ordinary files directly inside each folder, with their sizes."""
        for line in self._list("ls-tree", "-z", "--long", tree, "--", *(f"{folder or '.'}/" for folder in folders)):
            summary, name = line.split("\t", 1)
            mode, kind, blob, size = summary.split()
            if kind == "blob" and mode != _SYMLINK:
                yield Entry(name, blob), int(size)

    def conversions(self, names: Iterable[str]) -> dict[str, Conversion]:
        request = b"".join(os.fsencode(name) + b"\0" for name in names)
        fields = self._list("check-attr", "-z", "--stdin", "text", "eol", *_FILTER_ATTRIBUTES, stdin=request)
        attributes: dict[str, dict[str, str]] = {}
        for name, attribute, value in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
            attributes.setdefault(name, {})[attribute] = value
        # Git refuses to read "input" as a boolean, so that spelling is asked for apart.
        autocrlf = (self._answer("config", "core.autocrlf") or "").lower() == "input" or (
            self._answer("config", "--bool", "core.autocrlf") == "true"
        )
        return {name: _conversion(values, autocrlf) for name, values in attributes.items()}

    def sizes(self, wanted: Iterable[str]) -> dict[str, int]:
        request = "".join(f"{blob}\n" for blob in dict.fromkeys(wanted)).encode()
        found = {}
        for line in self._run("cat-file", "--batch-check", stdin=request).decode().splitlines():
            blob, *_, size = line.split()
            if not size.isdigit():
                raise TieoutError(f"git: object {blob} is missing from the repository")
            found[blob] = int(size)
        return found

    def blobs(self, sizes: Mapping[str, int]) -> dict[str, bytes]:
        """Many blobs at the cost of one command."""
        output = self._run("cat-file", "--batch", stdin="".join(f"{blob}\n" for blob in sizes).encode())
        found, position = {}, 0
        for blob, size in sizes.items():
            start = output.index(b"\n", position) + 1
            found[blob] = output[start : start + size]
            position = start + size + 1
        return found

    def stream(self, blob: str, *, checked_out_as: str = "") -> Iterator[bytes]:
        """One blob in pieces: as it is stored, or as a checkout would write it under a name."""
        import tempfile  # late: most checks stream nothing

        how = ["--filters", f"--path={checked_out_as}"] if checked_out_as else ["blob"]
        command = ["git", "-C", self.root, "cat-file", *how, blob]
        # A filter may say more than a pipe holds, and would then wait for ever.
        with (
            tempfile.TemporaryFile() as complaints,
            subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=complaints, env=_environment()
            ) as process,
        ):
            assert process.stdout
            yield from iter(partial(process.stdout.read, CHUNK_BYTES), b"")
            if process.wait():
                complaints.seek(0)
                raise _failure(subprocess.CompletedProcess(command, process.returncode, b"", complaints.read()))

    def moves(self, reference: str, most: int) -> list[Move]:
        """The latest first."""
        layout = ("--no-show-signature", "--date=raw", "--format=%H%x00%gd%x00%gs")
        lines = self._answer("log", "--walk-reflogs", f"-{most}", *layout, reference, "--") or ""
        return [Move(*line.split("\0", 2)) for line in lines.split("\n") if line]

    def merging(self) -> list[str]:
        """The files that a merge, rebase or the like has changed, if one has stopped half way."""
        if not any(os.path.exists(os.path.join(self._git_folder, sign)) for sign in _UNDER_WAY):
            return []
        return self._list("diff-index", "--cached", "--name-only", "-z", "--no-renames", "HEAD", "--")

    def changed(self, first: str, second: str) -> set[str]:
        if first == second:
            return set()
        done = _git(self.root, "diff-tree", "-r", "--name-only", "-z", "--no-renames", first, second, "--")
        return set(os.fsdecode(done.stdout).split("\0")[:-1])  # none, where the first is the parent of a root commit

    def stale(self, names: Iterable[str]) -> set[str]:
        """Those that something has written since git did, or since it last looked at them."""
        listed = set(self._list("diff-files", "--name-only", "-z"))
        # Git may compare whole seconds only.
        indexed = _written_at(os.path.join(self._git_folder, "index"))
        return {name for name in names if name in listed or _written_at(os.path.join(self.root, name)) > indexed}

    @cached_property
    def _git_folder(self) -> str:
        return os.fsdecode(self._run("rev-parse", "--absolute-git-dir")).removesuffix("\n")

    def committed_at(self) -> str:
        """When HEAD was made, in ISO 8601 and UTC. Empty before the first commit."""
        seconds = self._answer("log", "-1", "--no-show-signature", "--format=%ct", "HEAD", "--")
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(int(seconds))) if seconds else ""

    def tips(self, most: int) -> list[str]:
        """The latest commits of branches and tags."""
        options = (f"--count={most}", "--sort=-creatordate", "--format=%(objectname)")
        return (self._answer("for-each-ref", *options, "refs/heads", "refs/remotes", "refs/tags") or "").split()

    def past(self, commit: str, names: Iterable[str], most: int) -> list[str]:
        """The latest commits that changed any of these files."""
        return (self._answer("rev-list", f"-{most}", f"--since={_FAR_BACK}", commit, "--", *names) or "").split()

    def blobs_in(self, commits: Iterable[str], names: Collection[str]) -> dict[tuple[str, str], str]:
        """By commit and name, wherever that commit has that file."""
        asked = [(commit, name) for commit in commits for name in names if name.isprintable()]
        request = b"".join(os.fsencode(f"{commit}:{name}\n") for commit, name in asked)
        lines = self._run("cat-file", "--batch-check=%(objectname)", stdin=request).splitlines() if asked else []
        return {key: line.decode() for key, line in zip(asked, lines, strict=True) if line.isalnum()}

    def blobs_on_disk(self, names: Iterable[str]) -> dict[str, str]:
        """The blob that each ordinary file of the work tree would be stored as."""
        paths = {name: os.path.join(self.root, name) for name in names if name.isprintable()}
        paths = {name: path for name, path in paths.items() if os.path.isfile(path) and not os.path.islink(path)}
        request = b"".join(os.fsencode(f"./{name}\n") for name in paths)
        blobs = self._run("hash-object", "--stdin-paths", stdin=request).decode().split()
        return dict(zip(paths, blobs, strict=True))

    def setting(self, name: str, *, anywhere: bool = False) -> str | None:
        """As this repository's own configuration has it, unless the user's will do too."""
        return self._answer("config", *(() if anywhere else ("--local",)), "--get", name)

    def configure(self, name: str, value: str | None) -> None:
        self._run("config", "--local", *(("--unset-all", name) if value is None else (name, value)))

    def hooks_folder(self) -> str:
        return os.path.join(self.root, os.fsdecode(self._run("rev-parse", "--git-path", "hooks")).removesuffix("\n"))

    def _run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        done = _git(self.root, *arguments, stdin=stdin)
        if done.returncode:
            raise _failure(done)
        return done.stdout

    def _list(self, *arguments: str, stdin: bytes = b"") -> list[str]:
        return os.fsdecode(self._run(*arguments, stdin=stdin)).split("\0")[:-1]

    def _answer(self, *arguments: str) -> str | None:
        done = _git(self.root, *arguments)
        return None if done.returncode else os.fsdecode(done.stdout).strip()


def _conversion(attributes: dict[str, str], autocrlf: bool) -> Conversion:
    filtered = any(attributes[name] not in ("unspecified", "unset") for name in _FILTER_ATTRIBUTES)
    if attributes["text"] == "unspecified":
        return Conversion(filtered, autocrlf or attributes["eol"] in ("lf", "crlf"))
    return Conversion(filtered, attributes["text"] != "unset")


def _written_at(path: str) -> int:
    return os.lstat(path).st_mtime_ns if os.path.lexists(path) else 0


def _environment() -> dict[str, str]:
    return {**os.environ, "GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1", "LC_ALL": "C"}


def _git(folder: str, *arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(["git", "-C", folder, *arguments], input=stdin, capture_output=True, env=_environment())
    except OSError as error:
        raise TieoutError(f"cannot run git: {error.strerror}; give two paths: tieout check BEFORE AFTER") from error


def _failure(done: subprocess.CompletedProcess[bytes]) -> TieoutError:
    lines = done.stderr.decode(errors="replace").splitlines() or [f"exit status {done.returncode}"]
    cause = next((line for line in lines if line.startswith("fatal: ")), lines[0])
    return TieoutError(f"git: {cause.removeprefix('fatal: ')}")
