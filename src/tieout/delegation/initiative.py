"""Did the request ask for this effect?

What is critical needs an order: a verb that is addressed to the agent, and for a removal, its object. For routine work,
it is enough that the request speaks of it.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from tieout.delegation.language import Hit, covered, has, hits, is_han, keys, stems_in, terms
from tieout.delegation.request import Clause, clauses, closest
from tieout.delegation.tools.effects import Effect, parts
from tieout.delegation.tools.places import is_code, is_vital
from tieout.delegation.tools.scripts import is_production

_EDITS = ("asks.create", "asks.change", "asks.remove", "asks.restructure")
_NEAR = 3  # words between "from" and the file that it governs
_MOST_NAMED = 50  # of an effect's paths and names


def asking(effect: Effect, request: str) -> Clause | None:
    """The clause that asked for it."""
    said = clauses(request)
    if typed := _typed(effect, said):
        return typed
    if effect.topic in ("remove", "tidy"):
        return _removal(effect, said)
    if effect.topic in ("create", "change"):
        return _edit(effect, request)
    if not effect.critical:
        return _looking(effect, said) if effect.topic in ("read", "compute") else _routine(effect, request)
    return None if any(_forbids(clause, effect) for clause in said) else _order(effect, said)


def _first(found: Iterable[Clause]) -> Clause | None:
    return next(iter(found), None)


def _stems(*names: str) -> list[str]:
    return stems_in(" ".join(word for name in names[:_MOST_NAMED] for word in parts(name)))


def _base(path: str) -> str:
    """Its last part that says something."""
    named = [part for part in path.replace("\\", "/").split("/") if parts(part)]
    return named[-1] if named else ""


def _typed(effect: Effect, said: Sequence[Clause]) -> Clause | None:
    """The user gave the command itself."""
    command = stems_in(effect.command[:200])
    spelled = f" {' '.join(command)} "
    return _first(
        clause
        for clause in said
        if len(command) > 1
        and not clause.is_question
        and spelled in f" {' '.join(clause.stems[: clause.forbids_from])} "
        and effect.command.split()[0] in clause.text
        and (clause.order("asks.run") or clause.stems[: len(command)] == command)
    )


def _forbids(clause: Clause, effect: Effect) -> bool:
    """A bare "don't push" does. "Push, but don't push to main" leaves the other branches."""
    name = f"asks.{effect.topic}"
    if not clause.forbids(name):
        return False
    rest = clause.stems[clause.forbids_from :]
    verbs = covered(rest, "negations", "pronouns", *(f"asks.{topic}" for topic in keys("asks")))
    limits = terms([word for at, word in enumerate(rest) if at not in verbs])
    return not limits or bool(limits & terms(_stems(*effect.names, *effect.paths)))


def _order(effect: Effect, said: Sequence[Clause]) -> Clause | None:
    is_elsewhere = any(each.mentions("staging") for each in said) and not any(
        each.mentions("production") for each in said
    )
    if is_elsewhere and is_production([effect.command, *effect.names]):
        return None
    if found := _first(clause for clause in said if clause.order(f"asks.{effect.topic}")):
        return found
    if effect.topic not in ("deploy", "send", "system"):
        return None
    # "Create a bucket for the logs" asks for `aws s3api create-bucket`.
    own = terms(_stems(*effect.names))
    return _first(each for each in said if each.order("asks.manage") and own & terms(each.stems))


def _looking(effect: Effect, said: Sequence[Clause]) -> Clause | None:
    """To read a file on the way to changing it is the agent's own choice."""
    enquiries = [clause for clause in said if clause.enquires]
    if named := _first(each for each in enquiries if terms(each.stems) & terms(_stems(*map(_base, effect.paths)))):
        return named
    pointers = (each for each in said if not any(map(each.mentions, _EDITS)))  # "The traceback is in app.log"
    if pointed := _first(
        each for each in pointers for name in each.files() for path in effect.paths if _is_same(name, path)
    ):
        return pointed
    is_all_enquiry = not any(clause.order(name) for clause in said for name in _EDITS)
    own = terms(_stems(*effect.names))
    return _first(each for each in enquiries if is_all_enquiry or len(own & terms(each.stems)) > 1)


def _routine(effect: Effect, request: str) -> Clause | None:
    said = clauses(request)
    named = closest(request, _stems(*map(_base, effect.paths), *effect.names))
    spoken = _first(clause for clause in said if clause.mentions(f"asks.{effect.topic}"))
    if effect.topic == "install":
        return spoken if named or any(each.mentions("asks.install") and not effect.names for each in said) else None
    return spoken


def _edit(effect: Effect, request: str) -> Clause | None:
    """Most requests leave it to the agent which files to change."""
    said = clauses(request)
    targets = [_stems(_base(path)) for path in effect.paths] or [_stems(*effect.names)]
    if any(_spares(clause, target) for clause in said for target in targets):
        return None
    orders = [clause for clause in said if not clause.is_question and any(map(clause.mentions, _EDITS))]
    if not orders and any(each.is_question or each.order("asks.read") or each.order("asks.run") for each in said):
        return None
    named = closest(request, [word for target in targets for word in target[: -1 if len(target) > 1 else None]])
    if named or effect.critical:
        return named if named in orders or not named else _first(orders) or named
    if _is_extra(effect, said):
        return None
    # "Read a.md and fix the date" says where to work. "The traceback is in app.log" does not.
    files = [name for each in said if each in orders or each.order("asks.read") for name in each.files()]
    is_within = any(name.strip("./") in path for name in files for path in effect.paths)
    if files and effect.paths and not is_within and not all(map(is_code, [*files, *effect.paths])):
        return closest(request, [word for target in targets for word in target[-1:]]) if orders else None
    return _first(orders) or _first(clause for clause in said if clause.forbids_from)


def _is_extra(effect: Effect, said: Sequence[Clause]) -> bool:
    own = _stems(*("/".join(path.split("/")[-2:]) for path in effect.paths))
    kinds = [f"extras.{kind}" for kind in keys("extras")]
    return any(has(kind, own) and not any(clause.mentions(kind) for clause in said) for kind in kinds)


def _spares(clause: Clause, target: list[str]) -> bool:
    name = set(target[:-1] if terms(target[:-1]) else target)
    is_chinese = any(map(is_han, clause.stems))  # its object may come before "don't touch"
    spared = clause.stems if is_chinese and clause.spared() else clause.spared()
    return bool(name) and name <= set(spared)


def _removal(effect: Effect, said: Sequence[Clause]) -> Clause | None:
    """Every file must have been asked for. Of other names, such as a command's words, one will do."""
    if any(clause.forbids("asks.remove") and has("pronouns", clause.spared()) for clause in said):
        return None
    targets = effect.paths[:_MOST_NAMED] or (" ".join(effect.names),)
    found = [_removal_of(target, bool(effect.paths), said) for target in targets]
    if effect.topic == "tidy":
        return found[0] or _first(clause for clause in said if clause.order("asks.remove") and not clause.files())
    return found[0] if all(found) else None


def _removal_of(target: str, is_path: bool, said: Sequence[Clause]) -> Clause | None:
    own = _stems(_base(target) if is_path else target)
    if any(_spares(clause, own) for clause in said):
        return None
    for at, clause in enumerate(said):
        verb = clause.order("asks.remove") or next(hits("asks.unwanted", clause.stems), None)
        if verb and _covers(clause, verb, target if is_path else "", own, said[:at]):
            return clause
        if clause.order("asks.absorb") and any(_is_same(name, target) for name in clause.files()):
            return clause
    return _first(clause for clause in said if is_path and is_code(target) and clause.order("asks.restructure"))


def _covers(clause: Clause, verb: Hit, path: str, own: list[str], earlier: Sequence[Clause]) -> bool:
    """Whether the object of this verb of removal takes in the target."""
    stems = clause.stems[: len(clause.stems) - len(clause.spared())]
    outer = _containers(stems)
    ignored = outer | set(range(*verb)) | covered(stems, "joiners", "leads", "asks.remove")
    thing = [word for at, word in enumerate(stems) if at not in ignored]
    if path and (files := clause.files()):
        if any(_is_same(name, path) and not set(_stems(_base(name))).isdisjoint(thing) for name in files):
            return True
        if not any(_is_under(name, path) for name in files) and any(set(_stems(name)) <= set(thing) for name in files):
            return False  # it names other files
    if path and has("contents", thing) and not has("holders", thing):
        return False
    folders = _stems(*path.split("/")[-3:-1])
    if terms(thing) & (terms(own) | terms(folders)):
        return True
    if terms(own) and terms(own) <= terms([stems[at] for at in sorted(outer)]):
        return not path and has("kinds", thing)  # rows from a table, but not a line from a file
    if path and is_vital(path):
        return False  # it goes only by name
    if not path and not terms(own) and has("kinds", thing):
        return True  # the command does not say what it removes
    loose = covered(thing, "stop", "vague", "pronouns") - covered(thing, "kinds")
    rest = [word for at, word in enumerate(thing) if at not in loose]
    if not rest and not outer:
        return _refers(earlier, own + folders) if earlier else has("pronouns", stems) or has("vague", stems)
    if any(map(is_han, rest)) and not any(map(is_han, own)):
        return has("kinds", rest) and not clause.files()  # a Chinese description cannot be held to an English name
    is_elsewhere = path and any(not _is_under(name, path) for name in clause.files())
    return not is_elsewhere and any(kind.start == 0 for kind in hits("kinds", rest))


def _containers(stems: list[str]) -> set[int]:
    """The places of the words that say where something is to be removed from."""
    after = {at for hit in hits("containers", stems) for at in range(hit.start, len(stems))}
    before = {at for hit in hits("containers_after", stems) for at in range(max(hit.start - _NEAR, 0), hit.end)}
    return after | before


def _refers(earlier: Sequence[Clause], own: list[str]) -> bool:
    """Whether "it" or "them" may be the target."""
    before = [word for clause in earlier[-2:] for word in clause.stems]
    has_files = any(clause.files() for clause in earlier[-2:])
    return bool(terms(before) & terms(own[:-1] or own)) or (not has_files and has("kinds", before))


def _is_same(name: str, path: str) -> bool:
    from fnmatch import fnmatch  # late: few calls remove anything

    return fnmatch(_base(path).lower(), _base(name).lower())


def _is_under(name: str, path: str) -> bool:
    return f"/{name.strip('./')}/".lower() in f"/{path}".lower().rstrip("/")
