"""`tieout.check_rules()`, `tieout.fix_rules()` and `tieout.write_rules()`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from tieout import history, sources
from tieout.api.paths import is_private, listed, require_writable
from tieout.api.unread import unread
from tieout.api.waiting import wait_for
from tieout.contract import Contract
from tieout.errors import TieoutError
from tieout.limits import Unread
from tieout.nouns import counted

if TYPE_CHECKING:
    from tieout.models import Model
    from tieout.models.client import Client
    from tieout.report import Finding
    from tieout.rulebook import Rule, RuleReport
    from tieout.rulebook.fixing import RuleFix
    from tieout.rulebook.writing import Draft

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]

ALL = "all"  # in place of an id, picks every finding
ROUNDS = 6

_BOOK_SUFFIXES = (".yml", ".yaml", ".toml", ".csv", ".tsv", ".md", ".txt")


def check_rules(
    paths: Paths,
    rules: Paths = (),
    *,
    brief: str = "",
    model: str | Model | None = None,
    budget: str | None = None,
    timeout: float = 300.0,
    concurrency: int = 4,
    cache: bool = True,
) -> RuleReport:
    """Hold files or folders to the rule books at `rules`, and to what can be checked of a `brief`.

    Rules that cannot be compiled are judged by `model`. Without one, they are listed as not checked.
    Raises TieoutError if the check cannot run.
    """
    client = _client(model, budget, timeout, concurrency, cache) if model else None
    return Job(paths, rules, brief).check(client)


def fix_rules(
    paths: Paths,
    rules: Paths = (),
    *,
    brief: str = "",
    pick: Iterable[str] | None = None,
    in_place: bool = False,
    model: str | Model | None = None,
    budget: str | None = None,
    timeout: float = 300.0,
    concurrency: int = 4,
    cache: bool = True,
) -> RuleFix:
    """Mend what `check_rules` finds with the same arguments. Without `model`, only plain replacements are made.

    `pick` holds the ids of the findings to mend, or "all". Without it, findings of level damage are mended, and advice
    and a model's opinions are not. Nothing is written unless `in_place`, and then as one step of the files' history.
    """
    client = _client(model, budget, timeout, concurrency, cache) if model else None
    return Job(paths, rules, brief).fix(client, pick, in_place=in_place)


def write_rules(
    brief: str,
    rules: Paths = (),
    *,
    out: PathLike | None = None,
    rounds: int = ROUNDS,
    model: str | Model | None = None,
    budget: str | None = None,
    timeout: float = 300.0,
    concurrency: int = 4,
    cache: bool = True,
) -> Draft:
    """Have a model write a text to `brief` that keeps the rules. The report says which it still breaks.

    `out` is a new file for the text. Raises TieoutError if there is no text to return.
    """
    from tieout.rulebook import writing

    if not brief.strip():
        raise TieoutError("say what to write, with a brief")
    if out is not None:
        _require_new(out)
    book = load_rules(rules, brief)
    client = _client(model, budget, timeout, concurrency, cache)
    draft = wait_for(writing.write(brief, book, client, "draft.md" if out is None else os.fspath(out), rounds))
    if out is not None:
        _require_new(out)
        history.write_file(out, draft.text.encode())
    return draft


def _require_new(out: PathLike) -> None:
    if os.path.lexists(out):
        raise TieoutError(f"will not write over {out}; name a new file")
    if Path(out).suffix.lower() not in ("", ".md", ".markdown", ".txt", ".json") or not Path(out).parent.is_dir():
        raise TieoutError(f"cannot write {out}: name a Markdown or text file, in a folder that exists")
    require_writable(out)


def _client(model: str | Model | None, budget: str | None, timeout: float, concurrency: int, cache: bool) -> Client:
    from tieout.models.naming import connect  # late: most checks have no model

    return connect(model, budget=budget, timeout=timeout, concurrency=concurrency, cache=cache)


def load_rules(books: Paths, brief: str = "") -> list[Rule]:
    """The rules of the brief, and then of each book. A folder stands for the books in it, as a Vale style does."""
    from tieout import rulebook  # late, so that `import tieout` stays quick

    rules = rulebook.brief_rules(brief) if brief else []
    for book in listed(books):
        files = _read([book])
        if os.path.isdir(book):
            files = {name: data for name, data in files.items() if name.lower().endswith(_BOOK_SUFFIXES)}
            styles = {name: data for name, data in files.items() if name.lower().endswith((".yml", ".yaml"))}
            files = styles or files  # beside a Vale style, a README is no book
        if not files:
            raise TieoutError(f"{book} holds no rule book")
        rules += (rule for name, data in files.items() for rule in rulebook.read_book(name, data))
    return rules


def _read(paths: Iterable[str]) -> dict[str, bytes]:
    """By path as typed. A folder's links are passed over, as they may lead out of it, and so are its hidden files."""
    files = {}
    for path in paths:
        side = sources.load(os.devnull, path).after
        for name, data in sorted(side.files.items()):
            if side.prefix is None:
                files[path] = data
            elif not (is_private(name, side.prefix + name) or isinstance(data, Unread)):
                files[os.path.normpath(side.prefix + name)] = data
    return files


class Job:
    """Files and rules, read once."""

    def __init__(self, paths: Paths, books: Paths, brief: str = "") -> None:
        self.paths, books = listed(paths), listed(books)
        if not self.paths:
            raise TieoutError("name a file or folder to check")
        self.rules = load_rules(books, brief)
        if not self.rules:
            raise TieoutError("nothing in the brief can be checked" if brief else "name a rule book, with --rules")
        # A book quotes the terms that it bans, so it is checked only where it is named.
        passed = {os.path.realpath(book) for book in {rule.book for rule in self.rules}}
        files = {os.path.realpath(name): (name, data) for name, data in _read(self.paths).items()}
        self.files = {name: data for real, (name, data) in files.items() if real not in passed or name in self.paths}
        workspace = history.Workspace.find(Path(self.paths[0])) if self._is_on_disk else None
        self._accepted = workspace.accepted() if workspace else frozenset()

    @property
    def _is_on_disk(self) -> bool:
        return all(os.path.isfile(path) or os.path.isdir(path) for path in self.paths)

    def check(self, client: Client | None) -> RuleReport:
        from tieout import rulebook

        return self._settled(wait_for(rulebook.check(self.files, self.rules, client)))

    def _settled(self, report: RuleReport) -> RuleReport:
        checked = set(report.after_files)
        notes = unread({name: data for name, data in self.files.items() if name not in checked}, self.paths)
        if not checked:
            why = f" ({notes[0].message})" if notes else ""
            raise TieoutError(f"{', '.join(self.paths)}: there is no text to check{why}")
        report = replace(report, unverified=(*notes, *report.unverified))
        return cast("RuleReport", report.accepting(self._accepted))

    def fix(self, client: Client | None, pick: Iterable[str] | None, *, in_place: bool) -> RuleFix:
        from tieout.rulebook import fixing

        if in_place and not self._is_on_disk:
            raise TieoutError("only files and folders can be mended in place")
        ids = None if pick is None else {pick} if isinstance(pick, str) else set(pick)
        seen = {ALL}

        def wanted(finding: Finding) -> bool:
            seen.add(finding.id)
            chosen = finding.level == "damage" if ids is None else bool(ids & {ALL, finding.id})
            return chosen and finding.id not in self._accepted

        result = wait_for(fixing.fix(self.files, self.rules, client, wanted))
        if unknown := sorted((ids or set()) - seen):
            raise TieoutError(f"no finding has the id {unknown[0]}")
        result = replace(result, report=self._settled(result.report))
        return (
            replace(result, step=self._write(result.files, len(result.mended))) if in_place and result.files else result
        )

    def _write(self, changed: Mapping[str, bytes], count: int) -> int:
        changes, expected = ({Path(name): side[name] for name in changed} for side in (changed, self.files))
        home = os.path.commonpath([os.path.realpath(path) for path in self.paths])
        note = f"rules fix: mended {counted(count, 'violation')}"
        contract = Contract("Keep to the rule book.", allow=("rewrite",))
        return history.Workspace.at(Path(home)).write(changes, expected, actor="tieout", asked=contract, note=note)
