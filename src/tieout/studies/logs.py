"""Read Inspect's logs back into plain rows. A run that was resumed may be spread over several logs."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from inspect_ai.log import EvalLog, EvalSample, list_eval_logs, read_eval_log

from tieout.errors import TieoutError
from tieout.models.secrets import masked
from tieout.models.usage import Usage
from tieout.studies.results import Identity, Run
from tieout.studies.study import Row
from tieout.studies.task import KEY, NO_MODEL, SCHEMA

_UNREAD = {"events", "attachments", "messages"}  # most of a log's bytes


def read(paths: Iterable[str], wanted: Callable[[Identity], bool] = lambda identity: True) -> list[Run]:
    """The runs in these logs and folders, the oldest first. Logs of other tasks are passed over."""
    runs: dict[Identity, Run] = {}
    headers = [_header(file) for path in paths for file in _files(path)]
    for header in sorted(headers, key=lambda header: header.eval.created):
        identity = _identity(header)
        if identity and wanted(identity):
            runs[identity] = run = runs.pop(identity, None) or Run(identity)
            run.started = header.eval.created
            run.planned |= set(map(str, header.eval.dataset.sample_ids or ()))
            with _reading(header.location):
                for sample in read_eval_log(header.location, exclude_fields=_UNREAD).samples or ():
                    _add(run, sample)
    return list(runs.values())


def _files(path: str) -> list[str]:
    if not os.path.exists(path):
        raise TieoutError(f"cannot read {path}: no such file or folder")
    return [log.name for log in list_eval_logs(path)] if os.path.isdir(path) else [path]


def _header(file: str) -> EvalLog:
    with _reading(file):
        return read_eval_log(file, header_only=True)


@contextmanager
def _reading(file: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # of the zip, the JSON or the schema
        cause = f"it is damaged, or is not one of Inspect's logs ({error})"
        raise TieoutError(f"cannot read the log {file.removeprefix('file://')}: {cause}") from error


def _identity(header: EvalLog) -> Identity | None:
    about = (header.eval.metadata or {}).get(KEY)
    if not isinstance(about, dict):
        return None
    if about["schema"] > SCHEMA:
        raise TieoutError(f"the log {header.location} has format {about['schema']}: upgrade tieout")
    model = about["model"] or ("" if header.eval.model == NO_MODEL else masked(header.eval.model))
    return Identity(about["study"], json.dumps(about["options"], sort_keys=True), about["cases"], model, about["arm"])


def _add(run: Run, sample: EvalSample) -> None:
    case, record = str(sample.id), sample.store.get(KEY)
    if sample.epoch > 1:
        return  # a repeat of the same case is no independent sample, and would narrow the intervals
    run.planned.add(case)
    if record and not sample.error:
        usage = Usage(**record["usage"])
        run.rows[case] = Row(run.identity.model, run.identity.arm, case, record["data"], record["seconds"], usage)
        run.records[case] = record
        run.errors.pop(case, None)
    elif case not in run.rows and sample.error and not sample.error.message.startswith("CancelledError"):
        run.errors[case] = masked(sample.error.message).removeprefix(f"{run.identity.model}: ").rstrip(".")
