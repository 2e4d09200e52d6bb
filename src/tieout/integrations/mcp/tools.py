"""The tools. Their docstrings and descriptions are what a client's model reads.

No argument names a model, a URL or a place to write: those are for whoever starts the server.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from tieout import settings
from tieout.api import auditing, history
from tieout.api.checking import check_pair, contract_of
from tieout.api.claims import claims_in, read_subject
from tieout.api.repairing import Repair
from tieout.api.rules import check_rules
from tieout.contract import Contract
from tieout.errors import TieoutError
from tieout.history.past import Past
from tieout.history.sides import load_with_accepted
from tieout.integrations.mcp import results
from tieout.integrations.mcp.root import Root
from tieout.models.naming import connect
from tieout.nouns import counted
from tieout.render import Origin
from tieout.render.timeline import names
from tieout.render.wording import Origins
from tieout.sources import Pair
from tieout.triage import scope, sorting

Edited = Annotated[str, Field(description="The edited file or folder, from the server's root.")]
Before = Annotated[str, Field(description="The original file or folder. Leave it out to compare with git.")]
Revision = Annotated[str, Field(description="The git commit to compare with, or a range A..B. By default HEAD.")]
Asked = Annotated[str, Field(description="The user's request, word for word. It says which changes were wanted.")]
Allow = Annotated[Sequence[str], Field(description="Fields, files or kinds of change that the user said may change.")]
Keep = Annotated[Sequence[str], Field(description="Fields, files or text that must not change.")]
Text = Annotated[str, Field(description="The text itself, in place of `path`.")]


class Models(NamedTuple):
    """What the person who started the server chose."""

    model: str | None
    panel: Sequence[str]
    calls: dict[str, Any]  # the budget, timeout, concurrency and cache, for each call of a tool


class _Repair(Repair):
    """Mends only what is in the root, and records that in the root's history."""

    def __init__(self, root: Root, path: str, before: str, revision: str, contract: Contract) -> None:
        if before:
            super().__init__(*_two_paths(root, before, path, revision), contract)
        else:
            target, top = _in_git(root, path, revision)
            super().__init__(target, None, contract, revision or None)
            self.pair, self._home = root.within(self.pair, top), root.folder
            if project := _project(root, target):
                documents = sorting.sort(self.pair.before.files, self.pair.after.files, contract, project).documents
                self.pair = Pair(
                    *(side._replace(files=files) for side, files in zip(self.pair, documents, strict=True))
                )

    def changes(self, files: dict[str, bytes]) -> dict[str, bytes | None]:
        old = self.pair.after.files
        return {str(self._path(name)): files.get(name) for name in {*old, *files} if old.get(name) != files.get(name)}


class Tools:
    def __init__(self, root: Root, models: Models) -> None:
        self._root, self._models = root, models

    def check(
        self,
        path: Edited = ".",
        asked: Asked = "",
        before: Before = "",
        revision: Revision = "",
        since: Annotated[int | None, Field(description="Compare the whole root with this step from snapshot.")] = None,
        allow: Allow = (),
        keep: Keep = (),
    ) -> str:
        """Check an edit: account for every record and value, and list what was lost, altered, invented or skipped.

        Call it after you edit documents, data or code, before you say that the work is done. It reads Word, Excel,
        tables, settings, code and prose. It compares with git HEAD, unless you give `before`, `revision` or `since`.
        In a folder in git, source code gets only the basic guards; name a file to have it checked in full.
        Always give `asked`, or wanted changes are reported too. Mend each finding of level "damage", by hand or with
        repair. One that is "unexplained" may have been wanted: tell the user.
        """
        contract = self._contract(asked, allow, keep)
        if since is not None:
            if before or revision or self._root.path(path) != ".":
                raise TieoutError("`since` checks the whole root, and takes no path, before or revision")
            found = history.check_since(since, contract, self._root.history().root)
            steps = (
                f"Steps after {since}: {', '.join(str(step.id) for step in found.steps if step.id > since) or 'none'}."
            )
            return results.joined([*results.of_report(found.report, _origins(found.pair)), steps])
        project = None
        if before:
            pair, accepted = load_with_accepted(*_two_paths(self._root, before, path, revision))
        else:
            target, top = _in_git(self._root, path, revision)
            pair, accepted = load_with_accepted(target, None, revision=revision or None)
            pair, project = self._root.within(pair, top), _project(self._root, target)
        model, _, calls = self._models
        client = connect(model, **calls) if model and not project else None
        report = check_pair(pair, contract, client=client, scope=project)
        return results.joined(results.of_report(report.accepting(accepted), _origins(pair)))

    def repair(
        self,
        path: Edited = ".",
        asked: Asked = "",
        before: Before = "",
        revision: Revision = "",
        allow: Allow = (),
        keep: Keep = (),
        pick: Annotated[Sequence[str], Field(description="Ids of the findings to mend. By default, all damage.")] = (),
        write: Annotated[bool, Field(description="Change the files. Otherwise the mends are only listed.")] = False,
    ) -> str:
        """Mend the damage that check finds with the same arguments, and keep the edit.

        Lost records and wrong values are derived from the original, and each mend is checked again. What cannot be
        derived is listed for you to mend. Nothing changes unless `write` is true; undo then takes it back.
        """
        job = _Repair(self._root, path, before, revision, self._contract(asked, allow, keep))
        mending, origins = job.plan(pick or None), _origins(job.pair)
        count = counted(len(mending.mends), "finding")
        lines = [f"Would mend {count}. Call again with write=true." if mending.mends else "Nothing was mended."]
        if write and mending.mends:
            self._root.require_consent(job.changes(dict(mending.files)))
            self._root.history(start=True)
            lines = [f"Mended {count}, as step {job.write_in_place(mending)}."]
        lines += results.section("Mends", [results.of_finding(mend.finding, origins) for mend in mending.mends])
        lines += results.section("Not mended", [f"[{left.finding.id}] {left.reason}" for left in mending.unmended])
        verdict, *rest = results.of_report(mending.report, origins)
        return results.joined([*lines, f"{'With the mends' if mending.mends else 'As it is'}: {verdict}", *rest])

    def rules(
        self,
        paths: Annotated[Sequence[str], Field(description="The files or folders to check.")],
        books: Annotated[Sequence[str], Field(description="Rule books: Markdown, CSV, Vale or TOML files.")] = (),
        brief: Annotated[str, Field(description="The request that the text answers, as further rules.")] = "",
    ) -> str:
        """Hold text to a style guide, glossary or brief of any length, and list each violation with its place.

        Use it where there are more rules than you can keep in mind. Rules that could not be checked are listed as
        not verified, and are yours to judge. Changes no file.
        """
        if not (books or brief):
            raise TieoutError("give `books` or a `brief`")
        model, _, calls = self._models
        inside = [[self._root.path(each) for each in given] for given in (paths, books)]
        report = check_rules(*inside, brief=brief, model=model, **calls)
        return results.joined([*results.of_report(report), *results.section("Conflicts", report.conflicts)])

    def claims(
        self,
        path: Annotated[str, Field(description="The file or folder whose claims are to be checked.")] = "",
        text: Text = "",
        evidence: Annotated[Sequence[str], Field(description="Files or folders with the sources. No URLs.")] = (),
    ) -> str:
        """Put each factual claim in a text to a panel of other models, which must quote the evidence and may abstain.

        Lists the claims that are refuted, disputed or unsupported. It needs a server that was started with --panel.
        """
        subject = read_subject(self._root.path(path) if path else None, text or None)
        sources = [self._root.path(each) for each in evidence]
        model, panel, calls = self._models
        if not panel:
            raise TieoutError("this server has no panel; the user can start it with `tieout mcp --panel MODEL...`")
        report = claims_in(subject, panel, sources, model, **calls)
        if report.claims and all(vote.answer == "abstained" for ruling in report.claims for vote in ruling.votes):
            raise TieoutError(f"no member of the panel answered: {report.claims[0].votes[0].reason}")
        origin = Origin(subject.label, subject.prefix)
        return results.joined(results.of_report(report, Origins(origin, origin)))

    def audit(
        self,
        path: Annotated[str, Field(description="The file that holds the reasoning.")] = "",
        text: Text = "",
        question: Annotated[str, Field(description="What the reasoning answers.")] = "",
    ) -> str:
        """Find the first wrong step in a piece of reasoning or a worked calculation, such as your own.

        All arithmetic is worked out again exactly. If the server was started with a model, that judges each step too.
        """
        if bool(path) == bool(text):
            raise TieoutError("give either a path or text")
        model, _, calls = self._models
        options = {**calls, **({"text": text} if text else {})}
        found = auditing.audit(self._root.path(path) if path else None, question=question, model=model, **options)
        origin = Origin(self._root.path(path) if path else "text")
        return results.joined(results.of_report(found, Origins(origin, origin)))

    def snapshot(
        self,
        asked: Annotated[str, Field(description="If you made the changes since the last step: the request.")] = "",
        note: Annotated[str, Field(description="A few words for the history.")] = "",
    ) -> str:
        """Record every file as it is now, as a numbered step of a history outside git.

        Call it before you edit files that git does not hold. Then check with `since`, or undo. Changes no document.
        """
        done = history.snapshot(self._root.history(start=True).root, asked=asked, note=note)
        step = done.step.id
        lines = [f"Recorded step {step}: {names(done.step.files) or 'no files'}." if done.new else "Nothing changed."]
        lines.append(f"After your edit, check with since={step}. The edit will be step {step + 1}, which undo takes.")
        return results.joined([*lines, *results.section("Too large to record", done.too_large)])

    def undo(self, step: Annotated[int, Field(description="Its number, from snapshot, check or repair.")]) -> str:
        """Take back one step of the history, and keep all that came after it.

        The changes since the last snapshot count as the next step. If a later change conflicts, no file is touched.
        An undo is a step too, so it can be undone.
        """
        workspace = self._root.history()
        with Past.with_present(workspace) as past:
            changed = past.changed.get(step, ()) if step != past.first else ()
            self._root.require_consent({name: past.read(name, step - 1) for name in changed})
        done = history.undo(step, workspace.root)
        return results.joined([f"Undid step {step}: {names(done.step.files)}. This is step {done.step.id}."])

    def _contract(self, asked: str, allow: Sequence[str], keep: Sequence[str]) -> Contract:
        # What the project keeps, a client cannot allow.
        project = settings.load(self._root.folder)
        chosen = project.under_flags([entry for entry in allow if entry not in project.keep], keep, None, None)
        return contract_of(asked, chosen.allow, chosen.keep, chosen.exact, chosen.dates, chosen.decimal)


def _two_paths(root: Root, before: str, after: str, revision: str) -> tuple[str, str]:
    if revision:
        raise TieoutError("give `before` or `revision`, not both")
    old, new = root.path(before), root.path(after)
    if new == "." and os.path.isfile(old):
        raise TieoutError("give the edited file as `path`")
    return old, new


def _in_git(root: Root, path: str, revision: str) -> tuple[Path, Path]:
    """The path to compare, and the top of its work tree. It is absolute, so that it cannot be taken for a revision."""
    name = root.path(path)
    return root.folder / name, root.repository(name, revision or None)


def _project(root: Root, target: Path) -> scope.Scope | None:
    """A folder in git is checked as the hooks check it, so that ordinary programming stays quiet."""
    return scope.load(root.folder).scope if target.is_dir() else None


def _origins(pair: Pair) -> Origins:
    return Origins(*(Origin(side.label, side.prefix) for side in pair))
