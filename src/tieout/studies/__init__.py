"""The five studies, as benchmarks for any model. `study.py` says what a study gives."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tieout.errors import TieoutError

if TYPE_CHECKING:
    from tieout.studies.study import Study

# Each study's name, and the module that holds its `STUDY`. Inspect reads this whenever it starts, so it imports none.
STUDIES: dict[str, str] = {
    # Documents.
    # Rules, claims, reasoning and initiative.
}


def study_named(name: str) -> Study[Any]:
    if name not in STUDIES:
        raise TieoutError(f"there is no task named {name!r}; the tasks are {', '.join(STUDIES)}")
    study: Study[Any] = import_module(STUDIES[name]).STUDY
    return study
