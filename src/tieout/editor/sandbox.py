"""Run a model's script. It sees the files as values, and has no file system, network, environment or processes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from tieout.checker.tokens import clip
from tieout.editor.source import Refused, Source, fields_of, shown
from tieout.errors import missing_extra

SECONDS = 10.0
MEMORY = 512 * 2**20  # bytes

_PRELUDE = """
_puts = []
_read = {}
def put(name, index, field, value):
    _puts.append((name, index, field, str(value)))
def records(name):
    if name not in _read:
        _read[name] = _records(name)
    return _read[name]
"""


class Put(NamedTuple):
    name: str
    record: int
    field: str
    value: str


def run(code: str, sources: Mapping[str, Source]) -> tuple[dict[str, str], list[Put]]:
    """The text files as the script left them, and the fields that it set."""
    try:
        import pydantic_monty as monty
    except ImportError as error:
        raise missing_extra("running the model's script", "models") from error

    def records(name: str) -> list[dict[str, Any]]:
        if name not in sources:
            raise KeyError(f"there is no file {name!r}; the files are {', '.join(sources)}")
        return _records(sources[name])

    texts = {name: source.document.text for name, source in sources.items() if not source.is_package}
    limits = monty.ResourceLimits(max_feed_duration_secs=SECONDS, max_memory=MEMORY, max_total_sleep_secs=0.0)
    try:
        with monty.Monty(request_timeout=3 * SECONDS) as pool, pool.checkout(limits=limits) as session:
            session.feed_run(_PRELUDE, inputs={"files": texts})
            session.feed_run(code, external_lookup={"_records": records}, print_callback=monty.CollectString())
            files, puts = session.feed_run("(files, _puts)")
    except (monty.MontySyntaxError, monty.MontyRuntimeError) as error:
        raise Refused(f"The script failed:\n{error.display()[-1500:]}") from error
    except monty.MontyError as error:
        raise Refused(f"The script was stopped: {clip(str(error), 300)}") from error
    if not isinstance(files, dict) or not all(type(k) is str and type(v) is str for k, v in files.items()):
        raise Refused("After the script, `files` must be a dict from names to strings.")
    if not isinstance(puts, list) or not all(map(_is_put, puts)):
        raise Refused("put() takes a file's name, a record's index, a field's name and a value.")
    return files, [Put(*entry) for entry in puts]


def _is_put(entry: object) -> bool:
    return isinstance(entry, tuple) and tuple(map(type, entry)) == (str, int, str, str)


def _records(source: Source) -> list[dict[str, Any]]:
    return [
        {
            "fields": {name: shown(leaf) for name, leaf in fields_of(record).items()},
            "text": record.words() if source.is_package else record.source,
            "start": record.node.start,
            "end": record.node.end,
            **({"address": record.node.address} if source.is_package else {}),
        }
        for record in source.records
    ]
