"""Inspect's entry point: the tasks `tieout/NAME`, and two providers.

Inspect imports this whenever it starts, for any work, so everything else is imported on use.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

from inspect_ai import Task, task
from inspect_ai.model import ModelAPI, modelapi

from tieout.studies import STUDIES


@cache
def registered(name: str) -> Callable[..., Task]:
    def create(arm: str = "bare", **options: Any) -> Task:
        from tieout.studies.task import task_of

        return task_of(name, arm, options)

    return task(name=name)(create)


for _name in STUDIES:
    registered(_name)


@modelapi(name="cmd")
def _command() -> type[ModelAPI]:
    from tieout.studies.providers import CommandProvider

    return CommandProvider


@modelapi(name="tieout-object")
def _object() -> type[ModelAPI]:
    from tieout.studies.providers import ObjectProvider

    return ObjectProvider
