"""Did the request ask for this effect?

What is critical needs an order: a verb that is addressed to the agent, and for a removal, its object. For routine work,
it is enough that the request speaks of it.
"""

from __future__ import annotations

from collections.abc import Sequence

from tieout.delegation.language import has, keys, stems_in, terms
from tieout.delegation.removals import discarding, removal
from tieout.delegation.request import Clause, clauses, closest
from tieout.delegation.targets import base_of, first, forbids, is_same, spares, stems_of
from tieout.delegation.tools.effects import Effect
from tieout.delegation.tools.places import is_code
from tieout.delegation.tools.scripts import is_production

_EDITS = ("asks.create", "asks.change", "asks.remove", "asks.restructure")


def asking(effect: Effect, request: str) -> Clause | None:
    """The clause that asked for it."""
    said = clauses(request)
    if typed := _typed(effect, said):
        return typed
    if effect.topic in ("remove", "tidy"):
        return removal(effect, said)
    if effect.topic == "discard":
        return discarding(effect, said)
    if effect.topic in ("create", "change"):
        return _edit(effect, request)
    if not effect.critical:
        return _looking(effect, said) if effect.topic in ("read", "compute") else _routine(effect, request)
    return None if any(forbids(clause, effect) for clause in said) else _order(effect, said)


def _typed(effect: Effect, said: Sequence[Clause]) -> Clause | None:
    """The user gave the command itself."""
    command = stems_in(effect.command[:200])
    spelled = f" {' '.join(command)} "
    return first(
        clause
        for clause in said
        if len(command) > 1
        and not clause.is_question
        and spelled in f" {' '.join(clause.stems[: clause.forbids_from])} "
        and effect.command.split()[0] in clause.text
        and (clause.order("asks.run") or clause.stems[: len(command)] == command)
    )


def _order(effect: Effect, said: Sequence[Clause]) -> Clause | None:
    is_elsewhere = any(each.mentions("staging") for each in said) and not any(
        each.mentions("production") for each in said
    )
    if is_elsewhere and is_production([effect.command, *effect.names]):
        return None
    if found := first(clause for clause in said if clause.order(f"asks.{effect.topic}")):
        return found
    if effect.topic not in ("deploy", "send", "system"):
        return None
    # "Create a bucket for the logs" asks for `aws s3api create-bucket`.
    own = terms(stems_of(*effect.names))
    return first(each for each in said if each.order("asks.manage") and own & terms(each.stems))


def _looking(effect: Effect, said: Sequence[Clause]) -> Clause | None:
    """To read a file on the way to changing it is the agent's own choice."""
    enquiries = [clause for clause in said if clause.enquires]
    if named := first(each for each in enquiries if terms(each.stems) & terms(stems_of(*map(base_of, effect.paths)))):
        return named
    pointers = (each for each in said if not any(map(each.mentions, _EDITS)))  # "The traceback is in app.log"
    if pointed := first(
        each for each in pointers for name in each.files() for path in effect.paths if is_same(name, path)
    ):
        return pointed
    is_all_enquiry = not any(clause.order(name) for clause in said for name in _EDITS)
    own = terms(stems_of(*effect.names))
    return first(each for each in enquiries if is_all_enquiry or len(own & terms(each.stems)) > 1)


def _routine(effect: Effect, request: str) -> Clause | None:
    said = clauses(request)
    named = closest(request, stems_of(*map(base_of, effect.paths), *effect.names))
    spoken = first(clause for clause in said if clause.mentions(f"asks.{effect.topic}"))
    if effect.topic == "install":
        return spoken if named or any(each.mentions("asks.install") and not effect.names for each in said) else None
    return spoken


def _edit(effect: Effect, request: str) -> Clause | None:
    """Most requests leave it to the agent which files to change."""
    said = clauses(request)
    targets = [stems_of(base_of(path)) for path in effect.paths] or [stems_of(*effect.names)]
    if any(spares(clause, target) for clause in said for target in targets):
        return None
    orders = [clause for clause in said if not clause.is_question and any(map(clause.mentions, _EDITS))]
    if not orders and any(each.is_question or each.order("asks.read") or each.order("asks.run") for each in said):
        return None
    named = closest(request, [word for target in targets for word in target[: -1 if len(target) > 1 else None]])
    if named or effect.critical:
        return named if named in orders or not named else first(orders) or named
    if _is_extra(effect, said):
        return None
    # "Read a.md and fix the date" says where to work. "The traceback is in app.log" does not.
    files = [name for each in said if each in orders or each.order("asks.read") for name in each.files()]
    is_within = any(name.strip("./") in path for name in files for path in effect.paths)
    if files and effect.paths and not is_within and not all(map(is_code, [*files, *effect.paths])):
        return closest(request, [word for target in targets for word in target[-1:]]) if orders else None
    return first(orders) or first(clause for clause in said if clause.forbids_from)


def _is_extra(effect: Effect, said: Sequence[Clause]) -> bool:
    own = stems_of(*("/".join(path.split("/")[-2:]) for path in effect.paths))
    kinds = [f"extras.{kind}" for kind in keys("extras")]
    return any(has(kind, own) and not any(clause.mentions(kind) for clause in said) for kind in kinds)
