"""The folder that the server is confined to. Whatever a client names goes through here."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

from tieout.delegation.policy import Policy
from tieout.delegation.work import Act
from tieout.errors import TieoutError
from tieout.history import FOLDER, Workspace
from tieout.sources import Pair, Side

_PRIVATE = (".git", FOLDER)  # these hold credentials, hooks, and copies of files
_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_REVISION = re.compile(r"[\w@][\w./@^~{}+-]*")  # no colon: REV:FOLDER would name any folder in the repository


class Root:
    """The server's process works in this folder, so that results name files from it."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(os.path.realpath(folder))
        if not self.folder.is_dir():
            raise TieoutError(f"cannot serve {os.fspath(folder)}: it is not a folder")

    def path(self, given: str) -> str:
        """What `given` really is, named from the root. Raises TieoutError if that is out of bounds."""
        if _URL.match(given):
            raise TieoutError(f"{given} is a URL, and this server reads only files in its root")
        if not given or "\0" in given:
            raise TieoutError(f"{given!r} is not a path")
        real = Path(os.path.realpath(self.folder / given))
        # At a loop of links, realpath gives up, and leaves the links after it as they are.
        if not real.is_relative_to(self.folder) or any(map(os.path.islink, (real, *real.parents))):
            raise TieoutError(f"{given} leads out of this server's root, {self.folder}")
        name = real.relative_to(self.folder)
        if any(piece.casefold() in _PRIVATE for piece in name.parts):
            raise TieoutError(f"{given} belongs to git or to tieout's history, and is not a document")
        if real.exists() and not (real.is_file() or real.is_dir()):
            raise TieoutError(f"cannot read {given}: not a file or a folder")
        return str(name)

    def repository(self, name: str, revision: str | None) -> Path:
        """The top of the work tree that holds `name`, if it is the root's own or lies within it."""
        path = self.folder / name
        folder = next(above for above in (path, *path.parents) if above.is_dir())
        store = _git(folder, "--absolute-git-dir")
        if store is None:
            raise TieoutError(f"{name} is not in a git repository; give `before`, or take a snapshot and give `since`")
        # A cloned project can hold a bare repository, whose settings would have git run programs.
        is_nested = Path(store).is_relative_to(self.folder) and ".git" in Path(store).relative_to(self.folder).parts
        top = _git(folder, "--show-toplevel") if is_nested or store == _git(self.folder, "--absolute-git-dir") else None
        if top is None:
            raise TieoutError(f"{name} belongs to a repository that is not this server's")
        if revision is not None:
            ends = filter(None, re.split(r"\.{2,3}", revision, maxsplit=1))
            # A tree's own hash would do what the colon does.
            if not _REVISION.fullmatch(revision) or not all(_git(folder, "--verify", f"{e}^{{commit}}") for e in ends):
                raise TieoutError(f"'{revision}' is not a commit, or a range of commits")
        return Path(os.path.realpath(top))

    def within(self, pair: Pair, top: Path) -> Pair:
        """A pair from git, named from the root. Git's side of a check also draws on the folders above: those go."""

        def side(given: Side) -> Side:
            paths = {top / name: data for name, data in given.files.items()}
            inside = {path: data for path, data in paths.items() if self._holds(path)}
            return given._replace(files={path.relative_to(self.folder).as_posix(): inside[path] for path in inside})

        return Pair(*map(side, pair))

    def _holds(self, path: Path) -> bool:
        return path.is_relative_to(self.folder) and Path(os.path.realpath(path.parent)).is_relative_to(self.folder)

    def history(self, *, start: bool = False) -> Workspace:
        """The root's own history. One in a folder above it would reach other files."""
        home = self.folder / FOLDER
        if not os.path.lexists(home):
            if not start:
                raise TieoutError("there is no history here yet; call snapshot before the edit")
            home.mkdir(0o700)
        return Workspace.at(self.folder)

    def require_consent(self, changes: Mapping[str, bytes | None]) -> None:
        """The policy holds for what the server writes. It cannot ask the user, so consult means stop."""
        policy = Policy.load(self.folder)
        for name, data in changes.items():
            act = Act("removing" if data is None else "revising", "ai", paths=(name,))
            decision = policy.decide(act, {"content": (data or b"").decode("utf-8-sig", "replace")})
            if decision.protocol == "consult":
                raise TieoutError(
                    f"to change {name} needs the user's consent: {decision.why}. "
                    "No file was changed. Ask the user to run the tieout command themselves"
                )


def _git(folder: Path, *question: str) -> str | None:
    command = ["git", "-C", str(folder), "rev-parse", "--quiet", *question]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    except OSError as error:
        raise TieoutError(f"cannot run git: {error.strerror}") from error
    return None if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")
