"""`tieout.edit()` and `tieout.delegate()`, each sync and async."""

from __future__ import annotations

import os
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from tieout.api.checking import contract_of
from tieout.api.paths import listed
from tieout.api.waiting import wait_for
from tieout.editor.outcome import Edit, Feedback, Plan, PlannedStep
from tieout.errors import TieoutError
from tieout.models.base import Model

if TYPE_CHECKING:
    from tieout.editor.loop import Terms

Path = str | os.PathLike[str]
Returned = Mapping[str, bytes | str]

CONTEXT_WINDOW = 64_000  # tokens; what is shown of the files shrinks by itself where a model says that it has fewer
_CALLS = {"timeout": 300.0, "concurrency": 4, "cache": True}


class Limits(TypedDict, total=False):
    """What an edit is held to. See `check` for all but the last."""

    allow: Iterable[str]
    keep: Iterable[str]
    exact: bool
    dates: str
    decimal: str
    strict: bool
    rounds: int  # attempts at most; 3


class Options(Limits, total=False):
    model: str | Model | None  # by default, the one that TIEOUT_MODEL names
    context: Iterable[Path]  # files that the model may read and not change
    rules: Iterable[Path]  # rule books that the edit must not newly break
    claims: Sequence[str | Model]  # a panel for the claims that it adds or changes, with `context` as evidence
    audit: bool  # whether to audit the reasoning that it adds or changes
    out: Path | None  # a new folder to write the result to, in place of the files themselves
    dry_run: bool
    track_changes: bool
    round_trip: bool
    budget: str | None  # "0.50usd", or tokens, as "50k"
    timeout: float  # seconds for one call; 300
    concurrency: int  # calls at once; 4
    cache: bool  # True
    context_window: int
    approve: Callable[[Plan, Sequence[str]], bool] | None  # asked about what a plan has beyond the request
    consult: Callable[[Sequence[PlannedStep]], bool] | None  # asked where the policy says so; if None, that refuses
    confirm: Callable[[Edit, Mapping[str, bytes]], bool] | None  # shown the edit and the files before it is written


def edit(paths: Path | Iterable[Path], instruction: str, **options: Unpack[Options]) -> Edit:
    """Have a model edit some files or folders, and write the result only if it ties out.

    Otherwise no file changes, and the `Edit` is `refused`. Raises TieoutError if the edit cannot run.
    """
    return wait_for(edit_async(paths, instruction, **options))


async def edit_async(paths: Path | Iterable[Path], instruction: str, **options: Unpack[Options]) -> Edit:
    """As `edit`."""
    from tieout.api import guarding
    from tieout.api.desk import Desk
    from tieout.delegation.policy import Policy
    from tieout.editor import pipeline, tracking
    from tieout.editor.oversight import Oversight
    from tieout.models.naming import connect

    _refuse_unknown(options, Options.__annotations__)
    terms = _terms(instruction, options)
    if options.get("context_window", CONTEXT_WINDOW) < 1:
        raise TieoutError("the context window must be 1 token or more")
    named = listed(paths)
    desk = Desk(named, listed(options.get("context", ())), options.get("out"))
    oversight = Oversight(Policy.load(desk.root), instruction, named, options.get("consult"))
    if options.get("track_changes"):
        tracking.require_word(desk.files)
    calls: dict[str, Any] = {name: options.get(name, usual) for name, usual in _CALLS.items()}
    client = connect(options.get("model"), budget=options.get("budget"), **calls)
    panel = options.get("claims", ())
    guards = guarding.guards(
        client,
        books=listed(options.get("rules", ())),
        audit=options.get("audit", False),
        panel=[panel] if isinstance(panel, str) else panel,
        evidence=listed(options.get("context", ())),
        strict=terms.strict,
        calls=calls,
    )
    job = pipeline.Job(
        client,
        desk.files,
        replace(terms, read_only=desk.read_only, stages=guarding.stages(desk.files, guards)),
        options.get("context_window", CONTEXT_WINDOW),
        desk.is_taken,
        options.get("approve"),
        options.get("round_trip", False),
        oversight,
    )
    result, contract = await pipeline.run(job)
    result = replace(result, usage=client.meter.usage)
    if not result.ok:
        client.forget()
        return replace(result, kept_at=desk.keep(result, instruction, options.get("dry_run", False)))
    if options.get("track_changes"):
        result = replace(result, files=tracking.tracked(desk.files, result.files))
    confirm = options.get("confirm")
    if confirm and not confirm(result, desk.files):
        client.forget()
        return replace(result, status="declined", files=desk.files)
    if options.get("dry_run"):
        return result
    return replace(result, status="written", step=desk.write(result, contract, client.name))


def delegate(
    editor: Callable[[dict[str, bytes], str, Feedback | None], Returned],
    files: Returned,
    request: str,
    **limits: Unpack[Limits],
) -> Edit:
    """Hold your own editor to a request: check its result, mend it, and call it again with the findings.

    `editor(files, request, feedback)` gets the original files each time, and returns all the files as they should be.
    `feedback` is None at first. Nothing is written: the result is in `Edit.files`.
    """

    async def awaited(files: dict[str, bytes], request: str, feedback: Feedback | None) -> Returned:
        import asyncio

        return await asyncio.to_thread(editor, files, request, feedback)  # it may run an event loop of its own

    return wait_for(delegate_async(awaited, files, request, **limits))


async def delegate_async(
    editor: Callable[[dict[str, bytes], str, Feedback | None], Awaitable[Returned]],
    files: Returned,
    request: str,
    **limits: Unpack[Limits],
) -> Edit:
    """As `delegate`, for an async editor."""
    from tieout.editor import loop
    from tieout.editor.plan import name_fault

    _refuse_unknown(limits, Limits.__annotations__)
    before = _as_bytes(files, "files")

    async def attempt(feedback: Feedback | None) -> dict[str, bytes]:
        return _as_bytes(await editor(dict(before), request, feedback), "the editor's result")

    def breaches(old: Mapping[str, bytes], new: Mapping[str, bytes]) -> Iterable[str]:
        return filter(None, (name_fault(name, request) for name in new if name not in old))

    return await loop.run(before, attempt, replace(_terms(request, limits), breaches=breaches))


def _terms(instruction: str, limits: Limits) -> Terms:
    from tieout.editor.loop import Terms

    if not instruction.strip():
        raise TieoutError("the instruction is empty")
    if limits.get("rounds", 1) < 1:
        raise TieoutError("rounds must be 1 or more")
    lists = limits.get("allow", ()), limits.get("keep", ())
    notations = limits.get("dates", ""), limits.get("decimal", "")
    contract = contract_of(instruction, *lists, limits.get("exact", False), *notations)
    return Terms(contract, limits.get("rounds", 3), limits.get("strict", False))


def _refuse_unknown(given: Iterable[str], known: Iterable[str]) -> None:
    if unknown := sorted(set(given).difference(known)):
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}")


def _as_bytes(files: object, what: str) -> dict[str, bytes]:
    if not isinstance(files, Mapping) or not all(isinstance(data, str | bytes) for data in files.values()):
        raise TieoutError(f"{what} must map each file's name to its bytes or text")
    return {str(name): data.encode() if isinstance(data, str) else data for name, data in files.items()}
