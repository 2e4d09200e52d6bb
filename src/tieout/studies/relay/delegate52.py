"""Read the published data set. Its samples hold code for scoring, which is text here like any other, and never run."""

from __future__ import annotations

import base64
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from pydantic import BaseModel, ValidationError

from tieout import sources
from tieout.checker.tokens import clip
from tieout.errors import TieoutError, missing_extra
from tieout.formats.decode import decode
from tieout.history.disk import is_safe
from tieout.models.secrets import masked
from tieout.sources.files import unreadable
from tieout.studies.relay.environments import Environment, Files, Pair
from tieout.studies.relay.fences import fits
from tieout.studies.relay.options import HUB

_REPOSITORY = "microsoft/delegate52"
_FILE = "delegate52.jsonl"
_CAUSE = 200  # characters that are shown
_DESCRIPTION = "sample.json"
_DISTRACTORS = "distractor_context"
_BINARY = "base64:"


class _Prompt(BaseModel):
    target_state: str
    prompt: str


class _State(BaseModel):
    state_id: str
    context: list[str]
    solution_folder: str | None = None
    prompts: list[_Prompt] = []


class _Metadata(BaseModel):
    start_state: str = ""


class _Sample(_Metadata):
    """Either form: a line of JSON has `metadata` and `files`, and a folder's description has `start_state`."""

    sample_id: str
    sample_type: str
    states: list[_State]
    metadata: _Metadata = _Metadata()
    files: dict[str, str] = {}


def load(source: str) -> list[Environment]:
    """From the hub, a JSON Lines file, a folder of samples, or one sample's folder."""
    path = _from_hub() if source == HUB else Path(source)
    try:
        found = list(_in_folder(path) if path.is_dir() else _in_lines(path))
    except OSError as error:
        raise unreadable(error) from error
    environments: dict[str, Environment] = {}
    for environment in filter(None, found):
        if environments.setdefault(environment.id, environment) is not environment:
            raise TieoutError(f"{path} has the sample {environment.id} twice")
    if not environments:
        raise TieoutError(f"{path} has no sample with a text document; a folder needs NAME/{_DESCRIPTION} for each")
    return list(environments.values())


def _from_hub() -> Path:
    """The hub's own client keeps the copy, and knows the user's token and mirror."""
    try:
        from huggingface_hub import hf_hub_download
    except ImportError as error:
        raise missing_extra(f"--data {HUB}", "bench") from error
    try:
        return Path(hf_hub_download(_REPOSITORY, _FILE, repo_type="dataset"))
    except Exception as error:  # its errors and those of its HTTP library share no base
        cause = clip(masked(" ".join(str(error).split())), _CAUSE)
        advice = "Save it some other way, and give its path with --data"
        raise TieoutError(f"cannot download {_FILE} of {_REPOSITORY}: {cause.rstrip('.')}. {advice}") from None


def _in_lines(path: Path) -> Iterator[Environment | None]:
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if line.strip():
                where = f"{path}:{number}"
                sample = _parsed(line, where)
                yield _environment(sample, {name: _bytes(text) for name, text in sample.files.items()}, where)


def _in_folder(folder: Path) -> Iterator[Environment | None]:
    for path in [*folder.glob(_DESCRIPTION), *sorted(folder.glob(f"*/{_DESCRIPTION}"))]:
        files = sources.load(str(path.parent), os.devnull).before.files
        yield _environment(_parsed(path.read_bytes(), str(path)), files, str(path))


def _parsed(data: bytes, where: str) -> _Sample:
    try:
        return _Sample.model_validate_json(data.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise TieoutError(f"{where} is not a DELEGATE-52 sample: {place}{': ' * bool(place)}{fault['msg']}") from None


def _bytes(text: str) -> bytes:
    try:
        return (
            base64.b64decode(text.removeprefix(_BINARY), validate=True) if text.startswith(_BINARY) else text.encode()
        )
    except ValueError:
        return text.encode()


def _environment(sample: _Sample, files: Mapping[str, bytes], where: str) -> Environment | None:
    """None for a picture or a sound."""
    states = {state.state_id: state for state in sample.states}

    def state_named(name: str) -> _State:
        if name not in states:
            raise TieoutError(f"{where}: there is no state {name!r}")
        return states[name]

    def pair_for(forward: _Prompt) -> Pair:
        target = state_named(forward.target_state)
        backward = next((back.prompt for back in target.prompts if back.target_state == start.state_id), None)
        if backward is None:
            raise TieoutError(f"{where}: the state {target.state_id!r} has no way back")
        return Pair(name=target.state_id, forward=forward.prompt, backward=backward, files=tuple(target.context))

    start = state_named(sample.start_state or sample.metadata.start_state)
    beside = _inside(start.solution_folder or start.state_id, files, where)
    named = {name: data for name, data in beside.items() if any(fits(name, wanted) for wanted in start.context)}
    named = named or beside  # the study's own code starts from the whole folder, whatever the state lists
    if not named or not start.prompts:
        raise TieoutError(f"{where}: the state {start.state_id!r} has no {'edits' if named else 'files'}")
    document = _texts(named)
    if len(document) < len(named) or not any(map(str.strip, document.values())):
        return None
    others = {**_inside(_DISTRACTORS, files, where), **beside}
    return Environment(
        id=sample.sample_id,
        domain=sample.sample_type,
        document=document,
        distractors=_texts({name: data for name, data in others.items() if name not in named}),
        edits=tuple(map(pair_for, start.prompts)),
    )


def _inside(folder: str, files: Mapping[str, bytes], where: str) -> dict[str, bytes]:
    prefix = f"{folder.strip('/')}/"
    found = {name.removeprefix(prefix): data for name, data in sorted(files.items()) if name.startswith(prefix)}
    if unsafe := [name for name in found if not all(map(is_safe, name.split("/")))]:
        raise TieoutError(f"{where}: {prefix}{unsafe[0]} is not a plain name inside the sample")
    return found


def _texts(files: Mapping[str, bytes]) -> Files:
    return {name: found.text for name, data in files.items() if (found := decode(data))}
