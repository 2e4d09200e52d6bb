"""Write a result as a line of JSON, and read its report back."""

from __future__ import annotations

import json
from dataclasses import is_dataclass
from functools import cache
from typing import Any, get_args, get_origin, get_type_hints

from tieout.batch.result import PairResult
from tieout.render.screen import is_hidden
from tieout.report import Report


def json_line(result: PairResult, *, ascii_only: bool = False) -> str:
    """One line of JSON that is harmless when a terminal shows it, and that no reader can take for two lines."""
    text = json.dumps(result.to_dict(), ensure_ascii=ascii_only)
    if not text.isprintable():
        text = text.translate({ord(char): json.dumps(char)[1:-1] for char in set(text) if is_hidden(char)})
    return text + "\n"


def report_from(data: dict[str, Any]) -> Report:
    """Undo `Report.to_dict`. Raises KeyError or TypeError if `data` has another shape."""
    report: Report = _rebuild(Report, data)
    return report


def _rebuild(kind: Any, data: Any) -> Any:
    if get_origin(kind) is tuple:
        return tuple(_rebuild(get_args(kind)[0], item) for item in data)
    record = next((choice for choice in (kind, *get_args(kind)) if is_dataclass(choice)), None)
    if data is None or not isinstance(record, type):
        return data
    return record(**{name: _rebuild(field, data[name]) for name, field in _fields_of(record).items()})


_fields_of = cache(get_type_hints)
