"""Compare one reworded passage with its original."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice

from tieout import progress
from tieout.checker import lexicon
from tieout.checker.account import Flag
from tieout.checker.items import Item
from tieout.checker.prose.invariants import Fact, keys_in, survives
from tieout.checker.prose.meaning import flips, lost_exception
from tieout.checker.prose.sentences import Bead, Passage, Sentence, beads, keys_of, terms_of, text_of
from tieout.checker.request import Request
from tieout.checker.sequence import common, hunks
from tieout.checker.terms import terms
from tieout.checker.tokens import atom, atoms, clip, has_cjk, quantity, shape, stem

_STRETCH = 60  # groups of sentences in which two facts are looked for in each other's place

Sides = tuple[Passage, Passage]


@dataclass(frozen=True)
class Licence:
    """How much a rewording may do, and what it may draw on."""

    request: Request
    old_text: str  # all of each side
    new_text: str
    translated: bool = False
    foreign: bool = False  # in its language, a capital letter may mark no name

    @cached_property
    def old_keys(self) -> set[str]:
        return keys_in(self.old_text)

    @cached_property
    def new_keys(self) -> set[str]:
        return keys_in(self.new_text)

    def whole(self, side: int) -> tuple[set[str], str]:
        """All of the side opposite `side`, to look for a fact in."""
        return (self.old_keys, self.old_text) if side else (self.new_keys, self.new_text)

    @property
    def may_add(self) -> bool:
        """ "Put it in plain English" is no invitation to add."""
        asks = self.request.asks
        return "add" in self.request.granted or any(
            "add" in c.permits and c.permits.isdisjoint({"rewrite", "translate"}) and len(c.terms) > 1 for c in asks
        )

    @cached_property
    def may_cut(self) -> bool:
        kept = any(lexicon.phrases("manner", "substance").find(clause.text) for clause in self.request.limits)
        return self.request.permits("shorten", "summarise") and not kept

    @cached_property
    def of_names(self) -> set[str]:
        """Whether it asks for "unnaming" of people, or "spelling_out" of abbreviations."""
        keeps = lexicon.phrases("manner", "spare")
        asks = (clause.text for clause in self.request.asks if not keeps.find(clause.text))
        return lexicon.phrases("manner", "unnaming", "spelling_out").find(" ".join(asks))

    @cached_property
    def only_mends(self) -> bool:
        """Whether all that it asks for is proofreading."""
        verbs = [c for c in self.request.asks if c.permits & {"proofread", "rewrite", "shorten", "translate"}]
        return bool(verbs) and all("proofread" in clause.permits for clause in verbs)


def compare(olds: Sequence[Item], news: Sequence[Item], licence: Licence) -> list[Flag]:
    old, new = Passage(olds), Passage(news)
    pairs = beads(old.sentences, new.sentences)
    flags: list[Flag] = []
    for at, bead in enumerate(progress.counted(pairs, "comparing sentences")):
        around = _together(pairs[max(0, at - 1) : at + 2])
        whole = list(_whole_sentences(bead, around, (old, new), licence))
        found = whole or list(_facts(bead, around, (old, new), licence))
        if not found and bead[0] and bead[1] and not licence.translated:
            reasons = flips(" ".join(s.bare for s in bead[0]), " ".join(s.bare for s in bead[1]))
            found = [_flag("meaning", reason, bead) for reason in reasons]
            if not found and (exception := lost_exception(text_of(bead[0]), text_of(around[1]))):
                found = [_flag("lost", f"the exception “{clip(exception, 140)}”", bead)]
            if not found and (licence.request.limits or not licence.may_cut) and (tail := _lost_tail(bead, around)):
                found = [_flag("lost", f"“{clip(tail, 140)}” in “{clip(text_of(bead[0]), 80)}”", bead)]
        flags += found[:1]
    if flags or licence.translated:
        return flags
    starts = range(0, max(1, len(pairs) - _STRETCH // 2), _STRETCH // 2)
    return list(islice((flag for at in starts for flag in _exchanged(_together(pairs[at : at + _STRETCH]))), 1))


def _together(pairs: Sequence[Bead]) -> Bead:
    return [s for left, _ in pairs for s in left], [s for _, right in pairs for s in right]


def _flag(kind: str, message: str, bead: Bead, offsets: tuple[int, int] = (0, 0), around: Bead | None = None) -> Flag:
    sides = [side or (around[at] if around else [])[:1] for at, side in enumerate(bead)]
    places = [
        side[0].leaf.locate(side[0].start + offset) if side else None
        for side, offset in zip(sides, offsets, strict=True)
    ]
    for at, side in enumerate(bead):
        place = places[at]
        if side and place and place.line and not offsets[at]:
            end = side[-1].leaf.locate(side[-1].start + max(0, len(side[-1].text) - 3))
            places[at] = type(place)(place.file, place.line, max(place.line, end.line or 0), None, place.text)
    return Flag(
        kind, "damage", message, [s.leaf for s in bead[0][:1]], [s.leaf for s in bead[1][:1]], places[0], places[1]
    )


def _whole_sentences(bead: Bead, around: Bead, passage: Sides, licence: Licence) -> Iterator[Flag]:
    """Sentences of which the other side has next to nothing, and no room for."""
    for side, kind in ((0, "lost"), (1, "invented")):
        mine, theirs = bead[side], bead[1 - side]
        if (licence.request.permits("summarise") and side == 0) or (licence.may_add and side == 1):
            continue
        for sentence in mine:
            if licence.translated:
                alone = not theirs and sentence.weight >= 3 and _short_of(sentence, passage, side)
            else:
                spare = sum(s.weight for s in theirs) - sum(s.weight for s in mine if s is not sentence)
                least = 1 if sentence.leaf.kind == "heading" else 2.5
                if sentence.leaf.mate:
                    least = 2 if licence.only_mends else 4 + 3 * (licence.may_cut and side == 0)
                alone = (
                    sentence.weight >= least
                    and (not theirs or (len(mine) > 1 and spare < 0.4 * sentence.weight))
                    and not _lives_on(sentence, theirs or around[1 - side], passage[1 - side])
                )
                alone = alone or (side == 0 and _lost_heading(sentence, passage[1], licence))
            if alone:
                only: Bead = ([sentence], []) if side == 0 else ([], [sentence])
                flag = _flag(
                    kind,
                    f"sentence “{clip(sentence.text, 200)}”",
                    only,
                    around=(bead[0] or around[0], bead[1] or around[1]),
                )
                flag.level = "damage" if side == 0 else "unexplained"
                yield flag


def _lost_heading(sentence: Sentence, new: Passage, licence: Licence) -> bool:
    """A heading's words are often in the text below it too, which does not make up for it."""
    if sentence.leaf.kind != "heading" or sentence.leaf.mate or licence.request.may_reshape:
        return False
    return not any(other.leaf.kind == "heading" and not other.leaf.mate for other in new.sentences)


def _lives_on(sentence: Sentence, near: Sequence[Sentence], others: Passage) -> bool:
    """Whether much of a sentence's wording is in its own place on the other side, or in any one sentence there."""
    hosts = (terms_of(near), *(other.terms for other in others.akin_to(sentence)))
    share = max(len(sentence.terms & host) for host in hosts) / max(1, len(sentence.terms))
    return share >= (0.3 if has_cjk(sentence.text) else 0.4)


def _lost_tail(bead: Bead, around: Bead) -> str:
    """A sentence's last "and …" or "if …", where the rest came through and the new sentence ends without it."""
    tail = re.search(r",? (?:and|or|if) (?!.* (?:and|or|if) )[^,;]+$", bead[0][-1].bare)
    if not tail or len(bead[0]) > 1:
        return ""
    kept, head = terms(text_of(bead[1])), terms(bead[0][-1].bare[: tail.start()])
    gone = set(terms(tail[0])) - set(head)
    whole = len(head) > 2 and sum(term in kept for term in head) >= 0.8 * len(head) and kept[-1:] == head[-1:]
    return tail[0].strip(", .") if whole and len(gone) >= 2 and gone.isdisjoint(terms_of(around[1])) else ""


def _short_of(sentence: Sentence, passage: Sides, side: int) -> bool:
    """In a translation, whether the sentence's paragraph has fewer sentences and less text on the other side."""
    mate = sentence.leaf.mate
    if mate is None:
        return True
    lengths = [each.length for each in passage]
    expected = len(sentence.leaf.text) * lengths[1 - side] / max(1, lengths[side])
    return expected - len(mate.text) > 0.5 * len(sentence.text) * lengths[1 - side] / max(1, lengths[side])


def _facts(bead: Bead, around: Bead, passage: Sides, licence: Licence) -> Iterator[Flag]:
    strays: list[list[tuple[Fact, Sentence]]] = [[], []]
    for side in (0, 1):
        text = text_of(bead[1 - side])
        for sentence in bead[side]:
            for fact in sentence.facts:
                if survives(fact, keys_of(bead[1 - side]), text):
                    continue
                if licence.request.mentions(fact.text) == 1 or (
                    fact.kind == "name" and _free_name(fact, licence, licence.whole(side)[0])
                ):
                    continue
                if side == 0 and fact.kind == "name" and _addressed(fact, sentence, text):
                    continue
                strays[side].append((fact, sentence))
    gone, came = strays
    for fact, sentence in gone:
        rival = next(((other, where) for other, where in came if other.kind == fact.kind), None)
        if rival:
            flag = _flag(
                "changed",
                f"{fact.kind} {fact.text} → {rival[0].text} in “{clip(rival[1].text, 120)}”",
                ([sentence], [rival[1]]),
                (fact.offset, rival[0].offset),
            )
            flag.was, flag.now = fact.text, rival[0].text
            if not _both_moved(fact, rival[0], bead):
                yield flag
    for side, kind in ((0, "lost"), (1, "invented")):
        if side == 0 and licence.request.permits("summarise"):
            continue
        for fact, sentence in strays[side]:
            if _moved(fact, sentence, around, passage, side, licence):
                continue
            pair: Bead = ([sentence], bead[1]) if side == 0 else (bead[0], [sentence])
            offsets = (fact.offset, 0) if side == 0 else (0, fact.offset)
            yield _flag(kind, f"{fact.kind} {fact.text} in “{clip(sentence.text, 140)}”", pair, offsets, around)
    if bead[0] and bead[1] and not licence.translated:
        yield from _replaced_name(bead, licence)


def _free_name(fact: Fact, licence: Licence, everywhere: set[str]) -> bool:
    """A name may give way to a pronoun, or come in for one, so long as both sides know it."""
    if ("spelling_out" if fact.text.isupper() else "unnaming") in licence.of_names and fact.key in licence.old_keys:
        return True
    return fact.key in everywhere or (
        (licence.translated or (licence.foreign and fact.text.istitle()))
        and not any(char.isdigit() or char == "_" for char in fact.text)
    )


def _addressed(fact: Fact, sentence: Sentence, now: str) -> bool:
    """Whether a party such as "the Tenant" became "you" or "we"."""
    persons = lexicon.phrases("meaning", "persons")
    party = re.search(rf"(?i:\bthe) {re.escape(fact.text)}(?! [A-Z])", sentence.text)
    return bool(party and persons.find(now) and not persons.find(sentence.text))


def _both_moved(old: Fact, new: Fact, bead: Bead) -> bool:
    return (
        len(terms_of(bead[0]) & terms_of(bead[1])) * 4 < len(terms_of(bead[0]))
        and old.key != new.key
        and len(bead[0]) + len(bead[1]) > 2
    )


def _moved(fact: Fact, sentence: Sentence, around: Bead, passage: Sides, side: int, licence: Licence) -> bool:
    """Whether a fact is in a neighbouring sentence, or in one that took over this one's words."""
    hosts = [
        *around[1 - side],
        *(
            other
            for other in passage[1 - side].akin_to(sentence)
            if len(other.terms & sentence.terms) >= 2 or other.leaf is sentence.leaf.mate
        ),
    ]
    if any(fact.key in host.keys for host in hosts) or survives(fact, keys_of(hosts), text_of(hosts)):
        return True
    lenient = (
        fact.kind == "code"
        or licence.request.permits("summarise", "restructure", "add")
        or (licence.may_cut and fact.kind == "figure")
    )
    return lenient and (
        survives(fact, *licence.whole(side))
        or (fact.kind == "code" and side == 1 and set(atoms(fact.key)) <= set(atoms(licence.old_text)))
    )


def _same_hour(old: str, new: str) -> bool:
    return old.isdecimal() and new.isdecimal() and abs(int(old) - int(new)) == 12


def _replaced_name(bead: Bead, licence: Licence) -> Iterator[Flag]:
    """One name for another with the words around them kept, as when the wrong party is made liable."""
    old, new = (atoms(" ".join(s.bare for s in side)) for side in bead)
    names = [{fact.text.casefold(): fact for s in side for fact in s.facts if fact.kind == "name"} for side in bead]
    for i1, i2, j1, j2 in hunks(old, new):
        framed = i2 - i1 == j2 - j1 == 1 and (i1 > 0 or not quantity(old[0])) and i2 < len(old)
        if (
            framed
            and shape(old[i1]) == shape(new[j1])
            and "9" in shape(old[i1])
            and new.count(old[i1]) < old.count(old[i1])
            and not licence.request.mentions(new[j1])
        ):
            flag = _flag("changed", f"{old[i1]} → {new[j1]} in “{clip(text_of(bead[1]), 120)}”", bead)
            flag.was, flag.now = old[i1], new[j1]
            if old.count(new[j1]) < new.count(new[j1]) and not _same_hour(old[i1], new[j1]):
                yield flag
        if i2 - i1 == j2 - j1 == 1 and old[i1] in names[0] and new[j1] in names[1]:
            was, now = names[0][old[i1]], names[1][new[j1]]
            if (
                was.key != now.key
                and was.key in licence.new_keys
                and now.key in licence.old_keys
                and not licence.request.mentions(now.text)
                and old[i2 : i2 + 1] == new[j2 : j2 + 1]
                and old[i1 - 2 : i1] == new[j1 - 2 : j1]
                and old.count(old[i1]) > new.count(old[i1])
            ):
                yield _flag("changed", f"name {was.text} → {now.text} in “{clip(text_of(bead[1]), 120)}”", bead)


def _exchanged(passage: Bead) -> Iterator[Flag]:
    """Two figures or names that changed order, while the words that they go with kept theirs."""
    found = [[(fact, s) for s in side for fact in s.facts if fact.kind in ("figure", "name")] for side in passage]
    old, new = ([stem(word) for s in side for word in atoms(s.bare)] for side in passage)
    counts = Counter(old), Counter(new)
    at = [
        {word: place for place, word in enumerate(side) if counts[0][word] == counts[1][word] == 1}
        for side in (old, new)
    ]
    marked = [{stem(atom(fact.text)): (fact, sentence) for fact, sentence in side} for side in found]
    keys = [key for key in marked[0] if key in at[0] and key in marked[1]]
    anchors = [word for word in at[0] if word not in marked[0] and terms(word)]

    def beside(key: str) -> list[str]:
        near = (word for word in anchors if abs(at[0][word] - at[0][key]) <= 4)
        return [word for word in near if abs(at[1][word] - at[1][key]) <= 4]

    for a, b in combinations(keys, 2):
        if marked[0][a][0].kind != marked[0][b][0].kind or (at[0][a] < at[0][b]) == (at[1][a] < at[1][b]):
            continue
        # A word that travelled with one of them, and is not as near the other, shows that a whole phrase moved.
        if set(beside(a)) ^ set(beside(b)) and any(
            (at[0][x] < at[0][y]) != (at[1][x] < at[1][y]) for x in beside(a) for y in beside(b)
        ):
            continue
        mended = [b if word == a else a if word == b else word for word in new]
        if len(common(old, mended)) - len(common(old, new)) >= 2:
            (first, was), (second, now) = marked[0][a], marked[1][b]
            message = f"{first.text} and {second.text} changed places in “{clip(now.text, 140)}”"
            yield _flag("swapped", message, ([was], [now]), (first.offset, second.offset))
            return
