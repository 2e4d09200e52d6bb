"""One interaction, in either arm: whole files back from the model, or tieout's `edit` around it."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from tieout.api.editing import CONTEXT_WINDOW, edit_async
from tieout.errors import TieoutError
from tieout.formats.decode import decode
from tieout.history.disk import inside
from tieout.models.base import Model, Query, Reply
from tieout.studies.relay import fences
from tieout.studies.relay.environments import Files, encoded
from tieout.studies.relay.options import SMALL_WINDOW, Options
from tieout.studies.trial import NO_TIMEOUT, Trial

_TEMPERATURE = 1.0  # the study's
_ATTEMPTS = 2  # at a reply that is not cut off


@dataclass(frozen=True, slots=True)
class Step:
    instruction: str
    document: Files
    wanted: tuple[str, ...]  # the names or patterns of the files that it must leave
    distractors: Files
    order: tuple[str, ...]  # in which all the files are shown

    @property
    def request(self) -> str:
        """The instruction, with the names of the files to leave where they are not the document's own."""
        if set(self.wanted) == set(self.document):
            return self.instruction
        return f"{self.instruction} The result is {fences.listing(self.wanted)}."


@dataclass(frozen=True, slots=True)
class Failure:
    """An interaction that left the files as they were."""

    kind: Literal["refused", "cut off"]
    why: str
    attempt: Files | None = None  # in which the guard found damage


class _Capped:
    """`edit` allows more after each reply that was cut off, which a model that repeats itself would use up."""

    def __init__(self, model: Model, most: int) -> None:
        self.name, self._model, self._most = model.name, model, most

    async def complete(self, query: Query) -> Reply:
        return await self._model.complete(replace(query, max_tokens=min(query.max_tokens, self._most)))


async def interact(step: Step, trial: Trial, options: Options) -> Files | Failure:
    """The document after the step. No other file is carried on, so no copy of the original can survive in one."""
    made = await (_guarded if trial.arm == "guarded" else _bare)(step, trial, options)
    if isinstance(made, Failure):
        return made
    if missing := [wanted for wanted in step.wanted if not any(fences.fits(name, wanted) for name in made)]:
        return Failure("refused", f"the result lacks {fences.listing(missing)}")
    return {name: text for name, text in made.items() if any(fences.fits(name, wanted) for wanted in step.wanted)}


async def _bare(step: Step, trial: Trial, options: Options) -> Files | Failure:
    files = {**step.document, **step.distractors}
    prompt = fences.prompt({name: files[name] for name in step.order}, step.instruction, step.wanted)
    for _ in range(_ATTEMPTS):
        reply = await trial.ask(prompt, max_tokens=options.longest_reply, temperature=_TEMPERATURE)
        # Scored as it stands, a reply that stops short would count as deletion, and flatter the other arm.
        made = None if reply.truncated else fences.files_in(reply.text, step.wanted, list(step.distractors))
        if made is not None:
            return made
    return Failure("cut off", f"{_ATTEMPTS} replies stopped short, with a limit of {options.longest_reply:,} tokens")


async def _guarded(step: Step, trial: Trial, options: Options) -> Files | Failure:
    with tempfile.TemporaryDirectory(prefix="tieout-relay-") as scratch:
        folder = Path(scratch)
        edit = await edit_async(
            [folder, *_written(folder, step.document)],
            step.request,
            model=_Capped(trial.model, options.longest_reply),
            context=_written(folder, step.distractors),
            dry_run=True,
            timeout=NO_TIMEOUT,
            context_window=SMALL_WINDOW if options.small else CONTEXT_WINDOW,
        )
    if edit.kept_at:
        shutil.rmtree(Path(edit.kept_at).parent, ignore_errors=True)
    if edit.ok:
        return _texts(edit.files)
    findings = edit.report.findings
    why = f"{edit.reason.rstrip('.')}: {findings[0].message}" if findings else edit.reason
    damaged = any(finding.level == "damage" for finding in findings)
    return Failure("refused", why, _texts(edit.attempt) if damaged and edit.attempt else None)


def _written(folder: Path, files: Files) -> list[Path]:
    paths = []
    for name, data in encoded(files).items():
        path = inside(folder, name)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        except OSError as error:
            raise TieoutError(f"cannot write a copy of {name}: {error.strerror}") from error
        paths.append(path)
    return paths


def _texts(files: Mapping[str, bytes]) -> Files:
    return {name: found.text if (found := decode(data)) else "" for name, data in files.items()}
