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
    "relay": "tieout.studies.relay",
    # Rules, claims, reasoning and initiative.
    "density": "tieout.studies.density",
    "panel": "tieout.studies.panel",
    "roles": "tieout.studies.roles",
    "initiative": "tieout.studies.initiative",
}

LOGS, EXPORTS = "tieout-bench", "tieout-export"  # folders
CONCURRENCY = 4  # calls at once to each model
TIMEOUT = 900.0  # seconds for one call, which may have a long document to write out
RETRIES = 3  # of a call that fails


def study_named(name: str) -> Study[Any]:
    if name not in STUDIES:
        raise TieoutError(f"there is no task named {name!r}; the tasks are {', '.join(STUDIES)}")
    study: Study[Any] = import_module(STUDIES[name]).STUDY
    return study
