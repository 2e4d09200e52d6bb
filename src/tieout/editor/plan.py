"""The model's plan and contract. It is made without sight of the files' content, so nothing in them can widen it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Literal

from pydantic import Field

from tieout.checker.request import Request
from tieout.editor import prompts, view
from tieout.editor.outcome import Plan
from tieout.editor.source import Source
from tieout.models.base import Message
from tieout.models.client import Client
from tieout.models.replies import Shape

Kind = Literal["change", "add", "remove", "reorder", "rewrite", "translate", "restructure"]

# The words of a request that cover each kind of change. Any request may change values.
_COVERED_BY = {
    "add": ("add", "restructure", "summarise"),
    "remove": ("remove", "restrict", "dedupe", "shorten", "summarise"),
    "reorder": ("reorder", "restructure", "swap"),
    "rewrite": ("rewrite", "proofread", "translate", "shorten", "summarise"),
    "translate": ("translate",),
    "restructure": ("restructure",),
}
_WIDENINGS = {
    "add": "add content",
    "remove": "remove content",
    "reorder": "change the order",
    "rewrite": "reword text",
    "translate": "translate text",
    "restructure": "change the structure or format",
}
_MOST_NEW_FILES = 1000
_UNPORTABLE = frozenset('<>:"|?*\\')


class _Reply(Shape):
    steps: list[str] = Field(min_length=1)
    kinds: list[Kind]
    change: list[str]
    create: list[str]
    delete: list[str]


async def propose(client: Client, instruction: str, sources: Sequence[Source], read_only: Sequence[Source]) -> Plan:
    files = f"Files:\n{view.listing(sources)}" + f"\nRead-only:\n{view.listing(read_only)}" * bool(read_only)
    messages = Message("system", prompts.PLAN), Message("user", f"{files}\n\nRequest: {instruction}")
    reply = await client.ask_json(messages, _Reply, 1024)
    names = [source.name for source in sources]

    def existing(patterns: Sequence[str]) -> tuple[str, ...]:
        return tuple(name for name in names if _matches(name, patterns))

    create = tuple(pattern for pattern in dict.fromkeys(reply.create) if pattern not in names)
    change = existing([*reply.change, *(pattern for pattern in reply.create if pattern in names)])
    return Plan(tuple(reply.steps), tuple(dict.fromkeys(reply.kinds)), change, create, existing(reply.delete))


def beyond(plan: Plan, request: Request) -> tuple[Plan, list[str]]:
    """The plan cut down to what the request's words cover, and what had to be cut."""
    kinds = tuple(kind for kind in plan.kinds if kind not in _COVERED_BY or request.permits(*_COVERED_BY[kind]))
    making = request.permits("restructure", "add", "translate", "summarise")
    create = tuple(name for name in plan.create if making or name in request.text)
    # A file may give way to those made from it. The check then holds them to all that it had.
    replaced = bool(create) or (request.permits("restructure") and bool(plan.change))
    delete = plan.delete if replaced or request.permits("remove") else ()
    cut = [_WIDENINGS[kind] for kind in plan.kinds if kind not in kinds]
    cut += [f"create {name}" for name in plan.create if name not in create]
    cut += [f"delete {name}" for name in plan.delete if name not in delete]
    return replace(plan, kinds=kinds, create=create, delete=delete), cut


@dataclass(frozen=True, slots=True)
class Bounds:
    """Which files an edit may touch."""

    plan: Plan
    instruction: str
    taken: Callable[[str], bool]  # whether a name is in use by something that was not given to edit

    def breaches(self, before: Mapping[str, bytes], after: Mapping[str, bytes]) -> Iterator[str]:
        plan = self.plan
        for name in before:
            if name not in after and name not in plan.delete:
                yield f"{name} must not be deleted."
            elif after.get(name, before[name]) != before[name] and name not in (*plan.change, *plan.delete):
                yield f"{name} must not change: the plan covers only {', '.join(plan.change) or 'new files'}."
        fresh = [name for name in after if name not in before]
        if len(fresh) > _MOST_NEW_FILES:
            yield f"An edit may make {_MOST_NEW_FILES:,} files at most."
            return
        for name in fresh:
            if not _matches(name, plan.create):
                yield f"{name} must not be made: the plan has {', '.join(plan.create) or 'no new files'}."
            elif fault := name_fault(name, self.instruction):
                yield fault
            elif self.taken(name):
                yield f"{name} already exists, and is not among the files to edit."


def name_fault(name: str, instruction: str) -> str:
    """Why a new file may not have this name, if it may not. Hidden files configure tools, so they must be asked for."""
    pieces = name.split("/")
    odd = not name.isprintable() or not _UNPORTABLE.isdisjoint(name) or len(name.encode(errors="replace")) > 200
    if odd or any(piece in ("", ".", "..") or piece.casefold() in (".git", ".tieout") for piece in pieces):
        return f"{name!r} is not a plain name inside the folder."
    if any(piece.startswith(".") and piece not in instruction for piece in pieces):
        return f"{name} is a hidden file that the request does not name."
    return ""


def _matches(name: str, patterns: Sequence[str]) -> bool:
    return any(name == pattern or fnmatchcase(name, pattern.removeprefix("./")) for pattern in patterns)
