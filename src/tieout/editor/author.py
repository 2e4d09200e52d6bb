"""Ask a model for its actions, and carry them out: one attempt at an edit."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from tieout import progress
from tieout.checker.request import Request
from tieout.editor import addresses, operations, prompts, retyping, view
from tieout.editor.actions import Action, Actions, Create, Decline, Look, Rewrite, Script, Set, schema_without
from tieout.editor.changes import Changes
from tieout.editor.loop import GaveUp
from tieout.editor.outcome import Feedback, Plan
from tieout.editor.passages import Rewriter
from tieout.editor.source import Refused, Source
from tieout.models.base import Message, Query, TooLong, Unusable
from tieout.models.client import Client
from tieout.models.replies import Shape, json_in

_MOST_LOOKS = 6
_LAST_RESORT = 3  # the attempt in which a short file is retyped
_SMALLEST_VIEW = 400  # tokens


class Author:
    """`window` is the model's context window, in tokens."""

    def __init__(
        self,
        client: Client,
        instruction: str,
        plan: Plan,
        sources: Sequence[Source],
        read_only: Sequence[Source],
        window: int,
    ) -> None:
        self._client, self._instruction, self._plan = client, instruction, plan
        self._sources, self._read_only = {source.name: source for source in sources}, read_only
        self._room = window // 2  # the rest is for the instructions, what it looks up, the findings and its reply
        self._looks: list[Message] = []
        self._last: Actions | None = None
        reference = view.show([], read_only, instruction, window // 4) if read_only else ""
        self._rewriter = Rewriter(client, instruction, reference)
        self._rewrote = False
        self._attempts = 0
        self._formulas = Request(instruction).permits("formulas", "add")

    async def attempt(self, feedback: Feedback | None) -> dict[str, bytes]:
        """The files after one more try. Raises Refused if the actions cannot be carried out."""
        self._attempts += 1
        if feedback and self._attempts == _LAST_RESORT and (files := await self._retyped()):
            return files
        try:
            # Faults in reworded text go to the passages that have them, so the same actions serve again.
            if not (self._rewrote and feedback and feedback.findings):
                self._last = await self._decide(feedback)
            assert self._last
            self._rewrote = False
            files = await self._carry_out(self._last.actions, feedback)
        except ExceptionGroup as group:  # passages are rewritten side by side
            error = group.exceptions[0]
            raise GaveUp(str(error)) if isinstance(error, Unusable) else error from None
        except Unusable as error:
            raise GaveUp(str(error)) from None
        self._rewrote = all(isinstance(action, Rewrite) for action in self._last.actions)
        return files

    async def _retyped(self) -> dict[str, bytes] | None:
        plan = self._plan
        if self._rewrote or self._read_only or plan.create or plan.delete or len(plan.change) != 1:
            return None
        source = self._sources[plan.change[0]]
        if not retyping.suits(source):
            return None
        try:
            with progress.stage(f"waiting for the model to retype {source.name}"):
                data = await retyping.retyped(self._client, self._instruction, source)
        except (TooLong, Unusable):
            return None
        return {name: other.data for name, other in self._sources.items()} | {source.name: data}

    async def _decide(self, feedback: Feedback | None) -> Actions:
        again = []
        if feedback and self._last:
            again = [_said(self._last), Message("user", prompts.AGAIN.format(faults=feedback.text))]
        while True:
            reply = await self._ask([*self._looks, *again])
            looks = [action for action in reply.actions if isinstance(action, Look)]
            if not looks or len(self._looks) >= 2 * _MOST_LOOKS:
                return reply
            room = self._room // (_MOST_LOOKS * len(looks))
            seen = "\n\n".join(self._look(look, room) for look in looks)
            self._looks += [_said(Actions(actions=[*looks])), Message("user", f"{seen}\n\nNothing is changed yet.")]

    async def _ask(self, later: Sequence[Message]) -> Actions:
        while True:
            files = view.show(list(self._sources.values()), self._read_only, self._instruction, self._room)
            office = any(source.is_package for source in self._sources.values())
            task = f"{files}\n\n{prompts.OFFICE * office}{_terms(self._plan, len(self._sources))}"
            task += f"Request: {self._instruction}"
            messages = Message("system", prompts.EDIT), Message("user", task), *later
            query = Query(messages, schema_without([*self._useless()]), min(8192, max(512, self._room // 2)), 0.0)
            try:
                with progress.stage("waiting for the model's edit"):
                    return await self._client.ask(query, partial(json_in, Actions))
            except TooLong:
                self._room //= 2
                if self._room < _SMALLEST_VIEW:
                    raise

    def _useless(self) -> Iterator[type[Shape]]:
        sources = self._sources.values()
        if not self._plan.create:
            yield Create
        if view.fits([*sources, *self._read_only], self._room):
            yield Look
        if not any(source.is_package or any(leaf.field for leaf in source.values) for source in sources):
            yield Set

    def _look(self, look: Look, room: int) -> str:
        try:
            source = self._file(look.file, self._read_only)
            lines = addresses.lines_in(source, look.lines)
        except Refused as error:
            return str(error)
        wanted = look.find.casefold()
        hits = [number for number in lines if wanted in source.lines[number - 1].casefold()]
        return view.excerpt(source, hits, room) if hits else f"{look.find!r} is not in {source.name}."

    def _file(self, name: str, also: Sequence[Source] = ()) -> Source:
        known = {**self._sources, **{source.name: source for source in also}}
        if not name and len(options := self._plan.change or tuple(self._sources)) == 1:
            name = options[0]
        if name in known:
            return known[name]
        if any(source.name == name for source in self._read_only):
            raise Refused(f"{name} is read-only.")
        fault = f"There is no file {name!r}" if name else 'The action needs a "file"'
        raise Refused(f"{fault}. The files are: {', '.join(known)}.")

    async def _carry_out(self, actions: Sequence[Action], feedback: Feedback | None) -> dict[str, bytes]:
        changes = {name: Changes(source, self._formulas) for name, source in self._sources.items()}
        fresh: dict[str, bytes] = {}
        for action in actions:
            if isinstance(action, Decline):
                raise GaveUp(f"the model declined: {action.reason}")
            if isinstance(action, Look):
                raise Refused("There is no room to show more. Make the edit with what you have seen, or use a script.")
            if isinstance(action, Create):
                fresh[action.file] = self._created(action, fresh)
            elif isinstance(action, Rewrite):
                source = self._file(action.file)
                with progress.stage(f"waiting for the model to rewrite {source.name}"):
                    lines = addresses.lines_in(source, action.lines)
                    await self._rewriter.rewrite(changes[source.name], lines, feedback.findings if feedback else ())
            elif not isinstance(action, Script):
                operations.perform(action, changes[self._file(action.file).name])
        files = {name: change.made() for name, change in changes.items()} | fresh
        for script in (action for action in actions if isinstance(action, Script)):
            files = await asyncio.to_thread(operations.scripted, script.code, files, self._read_only, self._formulas)
        return files

    def _created(self, action: Create, fresh: Mapping[str, bytes]) -> bytes:
        if action.file in (*self._sources, *fresh, *(source.name for source in self._read_only)):
            raise Refused(f"{action.file} exists already. Change only the parts that must change.")
        return operations.created(action.file, action.text, list(self._sources.values()))


def _said(actions: Actions) -> Message:
    return Message("assistant", actions.model_dump_json(exclude_defaults=True))


def _terms(plan: Plan, files: int) -> str:
    """The part of the plan that the request alone does not tell."""
    terms = [f"change {', '.join(plan.change)}"] * bool(plan.change and (files > 1 or plan.create))
    terms += [f"create {', '.join(plan.create)}"] * bool(plan.create)
    terms += [f"delete {', '.join(plan.delete)} (pop it in a script)"] * bool(plan.delete)
    return f"Your plan lets you {'; '.join(terms)}.\n" if terms else ""
