"""Did the request ask for these files to go, or for this work to be discarded? The verb needs its object."""

from __future__ import annotations

from collections.abc import Sequence

from tieout.delegation.language import Hit, covered, has, hits, is_han, keys, stems_in, terms
from tieout.delegation.request import Clause, clauses
from tieout.delegation.targets import MOST_NAMED, base_of, first, forbids, is_same, is_under, spares, stems_of
from tieout.delegation.tools.effects import Effect, effect
from tieout.delegation.tools.places import is_code, is_vital

_NEAR = 3  # words between "from" and the file that it governs


def singles_out(request: str, path: str) -> bool:
    """Whether it removes the file by its name, folder or sort, with nothing that is to live on in another.

    "Remove the dead code" leaves the choice to the agent, and "merge them, then delete a.csv" wants the content kept.
    """
    said, own = clauses(request), stems_of(path)
    if any(clause.order("asks.restructure") for clause in said):
        return False
    things = (_object(clause, verb) for clause in said if (verb := _removing(clause)))
    return any(terms(thing) & terms(own) or _is_of_sort(thing, own) for thing in things)


def asks_to_undo(request: str, path: str) -> bool:
    return discarding(effect("discard", [path]), clauses(request)) is not None


def removal(effect: Effect, said: Sequence[Clause]) -> Clause | None:
    """Every file must have been asked for. Of other names, such as a command's words, one will do."""
    if any(clause.forbids("asks.remove") and has("pronouns", clause.spared()) for clause in said):
        return None
    if effect.sieve and (sifting := first(clause for clause in said if _sifts(clause, effect))):
        return sifting
    targets = effect.paths[:MOST_NAMED] or (" ".join(effect.names),)
    found = [_removal_of(target, bool(effect.paths), said) for target in targets]
    if effect.topic == "tidy":
        return found[0] or first(clause for clause in said if clause.order("asks.remove") and not clause.files())
    return found[0] if all(found) else None


def _sifts(clause: Clause, effect: Effect) -> bool:
    """Whether it picks files of any name by the same test, as "remove the broken links" does."""
    verb, sieve = _removing(clause), f"sieves.{effect.sieve}"
    if not verb or clause.files() or not clause.mentions(sieve):
        return False
    thing = _object(clause, verb)
    noun = next(hits(sieve if effect.sieve == "link" else "holders", thing), None)
    return noun is not None and set(range(noun.start)) <= covered(thing, sieve, "vague")


def _removal_of(target: str, is_path: bool, said: Sequence[Clause]) -> Clause | None:
    own = stems_of(base_of(target) if is_path else target)
    if any(spares(clause, own) for clause in said):
        return None
    for at, clause in enumerate(said):
        verb = _removing(clause)
        if verb and _covers(clause, verb, target if is_path else "", own, said[:at]):
            return clause
        if clause.order("asks.absorb") and any(is_same(name, target) for name in clause.files()):
            return clause
    return first(clause for clause in said if is_path and is_code(target) and clause.order("asks.restructure"))


def _covers(clause: Clause, verb: Hit, path: str, own: list[str], earlier: Sequence[Clause]) -> bool:
    """Whether the object of this verb of removal takes in the target."""
    stems = clause.stems[: len(clause.stems) - len(clause.spared())]
    outer = _containers(stems)
    ignored = outer | set(range(*verb)) | covered(stems, "joiners", "leads", "asks.remove")
    thing = [word for at, word in enumerate(stems) if at not in ignored]
    if path and (files := clause.files()):
        if any(is_same(name, path) and not set(stems_of(base_of(name))).isdisjoint(thing) for name in files):
            return True
        if not any(is_under(name, path) for name in files) and any(set(stems_of(name)) <= set(thing) for name in files):
            return False  # it names other files
    if path and has("contents", thing) and not has("holders", thing):
        return False
    folders = stems_of(*path.split("/")[-3:-1])
    if terms(thing) & (terms(own) | terms(folders)):
        return True
    if path and (not outer or has("holders", stems)) and _is_of_sort(thing, own):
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
    is_elsewhere = path and any(not is_under(name, path) for name in clause.files())
    return not is_elsewhere and any(kind.start == 0 for kind in hits("kinds", rest))


def _is_of_sort(thing: list[str], own: list[str]) -> bool:
    """Whether "the photos" or "the image files" takes in a file by the ending of its name."""
    head = [word for at, word in enumerate(thing) if at not in covered(thing, "holders", "stop")]
    return any(_ends_with(f"sorts.{sort}", head) and has(f"sorts.{sort}", own[-1:]) for sort in keys("sorts"))


def discarding(effect: Effect, said: Sequence[Clause]) -> Clause | None:
    is_stash = "stash" in effect.command.split()
    if any(forbids(each, effect) for each in said) or (is_stash and not any(each.mentions("stashes") for each in said)):
        return None
    return first(each for each in said if (is_stash or not each.mentions("stashes")) and _discards(each, effect))


def _discards(clause: Clause, effect: Effect) -> bool:
    """Whether it tells the agent to throw this work away. To revert one file is not to reset them all."""
    order, files = clause.order("asks.discard"), [name for name in clause.files() if "." in name.strip(".")]
    if not (verb := order or _removing(clause)):
        return False
    if files and not (effect.paths and all(any(is_same(name, path) for name in files) for path in effect.paths)):
        return False
    is_aimed = any(map(base_of, effect.paths))
    if order and (is_aimed or not has("doubtful", clause.stems[verb.start : verb.end])):
        return True
    # "Reset the counter" and "remove the commit hook" are about something else.
    thing = _object(clause, verb)
    if _ends_with("work", thing) or (order and has("checkouts", thing)):
        return True
    if clause.mentions("uncommitted") and (clause.mentions("holders") or _ends_with("kinds", thing)):
        return True
    return set(thing) <= set(stems_in(effect.command)) and bool(order or "stash" in effect.command)


def _removing(clause: Clause) -> Hit | None:
    return clause.order("asks.remove") or next(hits("asks.unwanted", clause.stems), None)


def _object(clause: Clause, verb: Hit) -> list[str]:
    """What the verb is said of: the first run of words that say something."""
    stems = clause.stems
    empty = covered(stems, "joiners", "leads", "stop", "pronouns") - covered(stems, "holders")
    places = sorted(set(range(len(stems))) - _containers(stems) - set(range(*verb)) - empty)
    places = [at for at in places if at >= verb.end] or places
    return [stems[at] for count, at in enumerate(places) if at == places[0] + count or is_han(stems[at])]


def _ends_with(name: str, stems: list[str]) -> bool:
    return any(hit.end == len(stems) for hit in hits(name, stems))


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
