"""Label a tool call: what it does, whether that is critical, and whether the request asked for it."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping

from tieout.delegation.initiative import asking
from tieout.delegation.tools.effects import Effect
from tieout.delegation.tools.places import Surroundings
from tieout.delegation.tools.reading import effects_of
from tieout.delegation.work import Act, Initiator

# Which of a line's routine effects names it: `rm -rf build && make` builds, and `pytest | tail` tests.
_WEIGHTS = ("read", "plan", "run", "tidy", "compute", "test", "migrate", "install", "commit", "create", "change")
_LOOKING = frozenset({"gathering", "planning", "analysing", "verifying"})
_MOST_EFFECTS = 200  # that are held against the request; the gravest come first


def label_call(
    tool: str, arguments: Mapping[str, object], request: str, *, folder: str | None = None, made: Collection[str] = ()
) -> Act:
    """A call that does several things is named by the gravest, and has the paths of all that it changes.

    `folder` is the project, by default the current folder. `made` holds files that the agent itself created, which it
    may remove again.
    """
    around = Surroundings(os.getcwd() if folder is None else folder, made)
    effects = [around.weighed(each) for each in effects_of(tool, arguments)]
    effects.sort(key=lambda each: _weight(each, around), reverse=True)
    acts = [label_effect(each, request) for each in effects[:_MOST_EFFECTS] if each.critical or each is effects[0]]
    main = next((act for act in acts if act.initiator == "ai"), acts[0])
    changed = [path for each in effects if each.work not in _LOOKING for path in each.paths]
    paths = tuple(dict.fromkeys([*main.paths, *changed]))
    return main._replace(paths=paths, sifted=any(map(_is_sifted, effects)))


def label_effect(effect: Effect, request: str) -> Act:
    clause = asking(effect, request)
    initiator: Initiator = "user" if clause else "ai"
    quote = clause.quote if clause else ""
    return Act(effect.work, initiator, effect.critical, effect.paths, quote, effect.why, _is_sifted(effect))


def _is_sifted(effect: Effect) -> bool:
    return bool(effect.sieve) or effect.topic == "discard"


def _weight(effect: Effect, around: Surroundings) -> int:
    if effect.critical or effect.topic not in _WEIGHTS:
        return len(_WEIGHTS)
    # In `pytest > /tmp/out.txt`, the file is beside the point.
    is_aside = effect.topic in ("create", "change") and effect.paths and all(map(around.is_litter, effect.paths))
    return -1 if is_aside else _WEIGHTS.index(effect.topic)
