"""The user's words, cut into clauses: what each one permits, names and forbids."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from tieout.checker import lexicon
from tieout.checker.terms import numbers_in, terms
from tieout.checker.tokens import (
    DAY,
    Quantity,
    atom,
    day_of,
    has_cjk,
    is_word,
    parts,
    plain,
    quantity,
    simplified,
    stem,
    tokens,
)

_CLOCK = re.compile(r"(?<!\d)\d+:\d\d")
_VERBS = frozenset(["add", "remove", "change", "protect"])
_DEEDS = frozenset(["add", "remove", "change", "reorder", "rewrite", "restructure", "swap", "shorten", "translate"])
_CHATTY = 5  # clauses
_QUOTED = r"\"[^\"]+\"|“[^”]+”|「[^」]+」|『[^』]+』|`[^`]+`|(?<!\w)'[^']+'(?!\w)"
_IDENTIFIER = r"(?a)\b\w*_\w*"  # the "trim" in trim_names is no verb
_PROVISO = r"\bwithout (?:chang|alter|touch|los|dropp|remov|delet|cutt|add|break)ing\b"
_GIVEN_UP = r"(?i)\bstop \w+ing\b|(?<=\bwe )(?:don['’]?t|do not) \w+(?=.{0,60} any ?(?:more|longer)\b)"
# "Rows that don't have a date" forbids nothing.
_DESCRIBING = r"(?i)\b(?:that|who|which) (?:don['’]?t|do not|never)\b"
_SO_LEAVE_IT = r"(?i)so (?:\S+ ){0,3}(?:it|that|them|those)\b|(?:\S+ ){1,3}(?:it|them)(?: alone)?$"
_NOR = r"(?i)(?:and )?(?:nor|neither)\b"
_NO_CHANGE = r"no [\w-]+ changes?\b"


@dataclass(frozen=True, eq=False)
class Clause:
    text: str
    sentence: int
    permits: frozenset[str]
    protects: bool  # it says what must stay as it is

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.text))

    @cached_property
    def pointers(self) -> frozenset[str]:
        """Its words that could say where: no figures, and no verbs of change."""
        verbs = {term for word in self.text.split() if word.isascii() and _is_verb(word) for term in terms(word)}
        return frozenset(term for term in self.terms - verbs if not term[0].isdigit())

    @cached_property
    def is_bare(self) -> bool:
        """Whether it names nothing of its own, as "so take his row out"."""
        words = (*lexicon.listed("permits", "remove"), *lexicon.listed("manner", "container"))
        return not self.numbers and self.terms <= set(terms(" ".join(words)))

    @cached_property
    def orders(self) -> bool:
        """Whether it tells someone to do something, as against telling of something."""
        if has_cjk(self.text):
            return not self.permits.isdisjoint(_DEEDS)
        words = re.sub(rf"(?i)^(?:(?:{'|'.join(lexicon.listed('', 'openers'))})\b\s*)+", "", self.text).split()
        first = words[0].casefold() if words else ""
        if "-" in first or (first.endswith(("ed", "ing", "s")) and first not in ("need", "bring")):
            return False
        return first in lexicon.listed("", "orders") or not _DEEDS.isdisjoint(lexicon.intents().find(first))

    @cached_property
    def denies(self) -> bool:
        return bool(lexicon.phrases("meaning", "negation").find(re.sub("n['’]t\\b", " not", self.text)))

    @cached_property
    def restricts(self) -> bool:
        """Whether it names what is to stay. The "out" of "take it out" does not."""
        return "restrict" in lexicon.intents().find(re.sub(r"(?i)\bout\b", "", self.text))

    @cached_property
    def quotes(self) -> list[str]:
        return [quoted[1:-1] for quoted in re.findall(_QUOTED, self.text)]

    @cached_property
    def targets(self) -> list[str]:
        """The figures and quoted words that it says something is to become."""
        leads = "|".join(word if has_cjk(word) else rf"\b{word} " for word in lexicon.listed("", "becomes"))
        found = []
        for lead in re.finditer(rf"(?i)(?:{leads})\s*[$€£¥]?", self.text):
            rest = self.text[lead.end() :]
            if quoted := re.match(_QUOTED, rest):
                found.append(quoted[0][1:-1])
            elif rest and quantity(first := tokens(rest)[0]):
                found.append(first)
        return found

    @cached_property
    def numbers(self) -> list[float]:
        return numbers_in(self.text)

    @cached_property
    def quantities(self) -> list[Quantity]:
        return [value for token in tokens(self.text) if (value := quantity(token))]

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """Every spelling under which a value may count as mentioned here."""
        words = [*map(atom, tokens(self.text)), *(stem(part) for part in parts(_CLOCK.sub(" ", self.text)))]
        return frozenset([*words, *map(plain, self.numbers)])

    def mentions(self, text: str) -> float:
        """The share of a value's words that the clause holds."""
        text = simplified(text)
        if has_cjk(text) and text in self.text:
            return 1.0
        pieces = [token for token in tokens(text) if is_word(token)]
        if not pieces:
            return float(bool(text) and text in self.text and not re.fullmatch(r"[\s.,;:()'\"/-]+", text))
        if has_cjk(text):
            pairs = parts(text)
            return sum(stem(pair) in self.vocabulary for pair in pairs) / max(1, len(pairs))
        content = [token for token in pieces if token.casefold() not in lexicon.stop_words()] or pieces
        return sum(map(self._holds, content)) / len(content)

    def _holds(self, token: str) -> float:
        if atom(token).lstrip("-") in self.vocabulary:
            return 1.0
        value = quantity(token)
        if value and value.unit == "number":
            return 0.0
        if value:
            return _moment_named(value, self)
        inner = [stem(part) for part in parts(token)]
        spelled = lexicon.numerals().get(token.casefold())
        if spelled is not None and spelled in self.numbers:
            return 1.0
        if any(part[0].isdigit() and part not in self.vocabulary for part in inner):
            return 0.0
        return sum(part in self.vocabulary for part in inner) / len(inner) if inner else 0.0


def _is_verb(word: str) -> bool:
    return not _VERBS.isdisjoint(lexicon.intents().find(word))


def _moment_named(value: Quantity, clause: Clause) -> float:
    """People name a date or time loosely: "the 14th", "March 3", "half past 9"."""
    clock = value.value % DAY
    if clock and any(other.unit == "time" and (other.value - clock) % (DAY / 2) == 0 for other in clause.quantities):
        return 1.0
    if value.unit == "date":
        days = {day_of(reading) for reading in (value.value, value.other) if reading}
        if any(other.unit == "date" and day_of(other.value) in days for other in clause.quantities):
            return 1.0
        if any(day.day in clause.numbers for day in days):
            return 1.0
    hour = clock // 3600
    return float(bool(clock) and clock % 3600 == 0 and (hour in clause.numbers or hour % 12 in clause.numbers))


class Request:
    """What was asked. `granted` holds permits that flags gave, and `implied` those that a reader found in its words."""

    def __init__(self, text: str = "", granted: frozenset[str] = frozenset(), implied: Iterable[str] = ()) -> None:
        self.text = simplified(text).strip()
        self.granted, self.implied = granted, frozenset(implied)
        self.clauses = _implying(_clauses(self.text), self.implied) if self.text else []
        # A long request with orders in it tells of much besides. A clause's words count there only as they fit.
        self.chatty = len(self.clauses) >= _CHATTY and any(c.orders and not c.protects for c in self.clauses)
        self.clauses = _without_stray_alls(self.clauses) if self.chatty else self.clauses
        self.asks = [clause for clause in self.clauses if not clause.protects]
        self.limits = [clause for clause in self.clauses if clause.protects]
        self.whole = Clause(self.text, -1, frozenset(), False)
        self.terms = frozenset(term for clause in self.asks for term in clause.terms)
        self._permits = granted.union(*(clause.permits for clause in self.clauses))

        acts = bool(self._permits - {"restrict"}) or any(clause.numbers for clause in self.asks)
        self.asks_for_change = bool(self.asks) and (acts or not self.limits or len(self.terms) > 3)

    def __bool__(self) -> bool:
        return bool(self.text)

    def permits(self, *names: str) -> bool:
        return not self._permits.isdisjoint(names)

    @property
    def may_reshape(self) -> bool:
        """Whether the outline of a text may change. A mere rewrite keeps it."""
        asked = any("restructure" in clause.permits and "rewrite" not in clause.permits for clause in self.asks)
        return asked or self.permits("summarise") or not self.granted.isdisjoint({"restructure", "remove"})

    def sides_of(self, *cuts: float) -> set[str]:
        """Whether the clauses that give these thresholds put them "with_above" or "with_below", where they say."""
        stating = (clause.text for clause in self.clauses if any(value.value in cuts for value in clause.quantities))
        return lexicon.phrases("meaning", "with_above", "with_below").find(" ".join(stating))

    def with_its_object(self, clause: Clause) -> Clause:
        """A clause that names next to nothing, as "so delete it", with the one before it, which does."""
        at = self.asks.index(clause) if clause in self.asks else 0
        verbs = (word for word in lexicon.listed("permits", "remove") if word in clause.text.casefold())
        if not at or (len(clause.pointers.difference(*map(terms, verbs))) > 1 and not clause.is_bare):
            return clause
        return replace(clause, text=f"{self.asks[at - 1].text} {clause.text}")

    def mentions(self, text: str) -> float:
        return self.whole.mentions(text) if self.text else 0.0

    def names(self, field: str) -> bool:
        """Whether the request speaks of a field, file or heading, perhaps by a longer or shorter form of its name."""
        return bool(self.text) and any(related(term, self.whole.terms) for term in terms(field))


def related(term: str, others: frozenset[str]) -> bool:
    """Whether a term is among others, or abbreviates one or is abbreviated by one: "ele", "elevation"."""
    if term in others:
        return True
    return (
        len(term) >= 3
        and term.isalpha()
        and any(len(other) >= 3 and (other.startswith(term) or term.startswith(other)) for other in others)
    )


def _without_stray_alls(clauses: list[Clause]) -> list[Clause]:
    """The "all" of "I am out all day" widens nothing."""
    ordering = {clause.sentence for clause in clauses if clause.orders or clause.targets or clause.quotes}
    explicit = lexicon.phrases("manner", "anywhere")
    return [
        clause
        if clause.sentence in ordering or clause.permits & _DEEDS or explicit.find(clause.text)
        else replace(clause, permits=clause.permits - {"everywhere"})
        for clause in clauses
    ]


def _implying(clauses: list[Clause], implied: frozenset[str]) -> list[Clause]:
    """Give the permits that no known verb gave to each clause that asks for something. It must still name a place."""
    unsaid = implied.difference(*(clause.permits for clause in clauses))
    return [clause if clause.protects else replace(clause, permits=clause.permits | unsaid) for clause in clauses]


def _clauses(text: str) -> list[Clause]:
    joiners = "|".join(
        word if has_cjk(word) else rf"\b{word}\b"
        for word in sorted(lexicon.listed("", "joiners"), key=len, reverse=True)
    )
    # Quoted text is a value: it is neither cut nor read for verbs.
    masked = re.sub(_QUOTED, lambda match: "\0" * len(match[0]), text)
    masked = re.sub(_IDENTIFIER, lambda match: "x" * len(match[0]), masked)
    cuts = re.finditer(
        rf"(?i)(?P<end>[.!?](?=\s|$)|[。！？\n])|[;；，（）]|[,:]\s|\s[-–—(]+|\)(?=\W|$)|(?={joiners}|{_PROVISO})",
        masked,
    )
    clauses: list[Clause] = []
    start = sentence = 0
    last: Clause | None = None  # the one before, asides apart
    for end, resume, closes in [*((cut.start(), cut.end(), bool(cut["end"])) for cut in cuts), (len(text), 0, True)]:
        piece = text[start:end].strip()
        if piece:
            # What is to stop is not what is asked for: "stop excluding X" takes something out, and protects nothing.
            words = re.sub(_GIVEN_UP, "remove", masked[start:end])
            found = lexicon.intents().find(re.sub(_DESCRIBING, "that", words), _VERBS)
            found |= {"protect"} if re.match(f"(?i){_PROVISO}|{_NO_CHANGE}", piece) else set()
            # "Don't touch X or Y, and Z": a bare list item goes with the clause before it.
            bare = not found - {"relative"} and len(terms(piece)) <= 2
            leader = last if bare and last and last.sentence == sentence else None
            protects = "protect" in found or bool(leader and leader.protects and not numbers_in(piece))
            protects = protects or bool(last and last.protects and re.match(_NOR, piece))
            permits = frozenset(() if protects else leader.permits if leader else found)
            if protects and re.match(_SO_LEAVE_IT, piece):
                clauses = _protecting_its_reason(clauses, sentence)
            clauses.append(Clause(piece, sentence, permits, protects))
            aside = masked[:start].endswith(("(", "（")) and masked.startswith((")", "）"), end)
            last = last if aside and last else clauses[-1]
        start, sentence = resume, sentence + closes
    if len(clauses) == 1 and clauses[0].protects and _protects_only_beside(text):
        return [Clause(clauses[0].text, 0, frozenset(lexicon.intents().find(masked, _VERBS) - {"protect"}), False)]
    return clauses


def _protecting_its_reason(clauses: list[Clause], sentence: int) -> list[Clause]:
    """In "the price is not settled, so leave it alone", what is to be left is named by the words that come first."""
    at = len(clauses)
    while at and (before := clauses[at - 1]).sentence == sentence and not (before.orders or before.targets):
        at -= 1
    if all(clause.protects for clause in clauses[:at]):
        return clauses  # or nothing would be asked
    return [*clauses[:at], *(replace(clause, permits=frozenset(), protects=True) for clause in clauses[at:])]


def _protects_only_beside(text: str) -> bool:
    """Whether a lone clause has no word of protection but one that has other senses, and says what is to differ."""
    weak = lexicon.phrases("", "protect_beside")
    rest = lexicon.intents().find(" ".join(word for word in text.split() if not weak.find(word)))
    return "protect" not in rest and bool(rest - {"everywhere", "restrict"} or numbers_in(text))
