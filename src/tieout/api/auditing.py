"""`tieout.audit()`, sync and async."""

from __future__ import annotations

import os
from dataclasses import replace
from typing import TYPE_CHECKING, TypedDict, Unpack, get_args

from tieout.api.history import less_accepted
from tieout.api.paths import content_of
from tieout.api.waiting import wait_for
from tieout.auditor.result import Audit, Role
from tieout.errors import TieoutError
from tieout.models.base import Model

if TYPE_CHECKING:
    from tieout.auditor.review import Auditor

Path = str | os.PathLike[str]

ROLES: tuple[Role, ...] = get_args(Role)
UNNAMED = "input"
ROUNDS = 2


class Options(TypedDict, total=False):
    text: str | bytes  # to audit in place of a file's content
    question: str  # what the reasoning answers
    model: str | Model | None  # with none, only arithmetic is checked
    role: Role  # "user"; "memory" puts each step in the system role
    fix: bool
    rounds: int  # attempts at a fix; 2
    budget: str | None  # "0.50usd", or tokens, as "50k"
    timeout: float  # seconds for one call; 300
    concurrency: int  # calls at once; 4
    cache: bool  # True


def audit(path: Path | None = None, **options: Unpack[Options]) -> Audit:
    """Find the first wrong step in a file, or in `text`. Nothing is written: a new answer is in `Audit.fix`.

    Raises TieoutError if the audit cannot run.
    """
    return wait_for(audit_async(path, **options))


async def audit_async(path: Path | None = None, **options: Unpack[Options]) -> Audit:
    """As `audit`."""
    from tieout.auditor import passages, reporting, resume, review

    _validate(options)
    name = UNNAMED if path is None else os.path.basename(path)
    document = passages.read(name, content_of(path, options.get("text")))
    if options.get("fix") and not passages.is_plain(document):
        raise TieoutError(f"cannot resume {name}: only plain text, Markdown and LaTeX can be continued")
    auditor = _auditor(options)
    steps = review.recomputed(passages.steps_of(document), options.get("question", ""))
    if auditor is None:
        return less_accepted(reporting.report(name, steps), path or ".")
    await review.consult(auditor, steps)
    result = less_accepted(reporting.report(name, steps, auditor.client.name), path or ".")
    if options.get("fix") and result.findings:
        result = replace(result, fix=await resume.resume(auditor, document.text, steps, options.get("rounds", ROUNDS)))
        if result.fix and result.fix.text is None:
            auditor.client.forget()
    return replace(result, usage=auditor.client.meter.usage)


def _validate(options: Options) -> None:
    if unknown := sorted(set(options).difference(Options.__annotations__)):
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
    if options.get("role", "user") not in ROLES:
        raise TieoutError(f"the role must be one of {', '.join(ROLES)}")
    if options.get("rounds", ROUNDS) < 1:
        raise TieoutError("rounds must be 1 or more")


def _auditor(options: Options) -> Auditor | None:
    """TIEOUT_MODEL alone sends nothing anywhere: it counts only where a fix is asked for."""
    if not options.get("model") and not options.get("fix"):
        return None
    from tieout.auditor.review import Auditor
    from tieout.models.naming import connect

    concurrency = options.get("concurrency", 4)
    client = connect(
        options.get("model"),
        budget=options.get("budget"),
        timeout=options.get("timeout", 300.0),
        concurrency=concurrency,
        cache=options.get("cache", True),
    )
    return Auditor(client, options.get("role", "user"), options.get("question", "").strip(), concurrency)
