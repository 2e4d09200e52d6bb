"""The rows of the policy, as the settings spell them: `"unasked removing in data/" = "consult"`."""

from __future__ import annotations

from typing import Literal, NamedTuple

from tieout.delegation.work import PROTOCOLS, WORKS, Act, Initiator, Protocol, Work
from tieout.errors import TieoutError

Amount = Literal["less", "more", ""]

CHANGING: tuple[Work, ...] = ("generating", "revising", "removing")
_KINDS: dict[str, tuple[Work, ...]] = {**{work: (work,) for work in WORKS}, "changing": CHANGING, "anything": WORKS}
_INITIATORS: dict[str, Initiator] = {"asked": "user", "unasked": "ai"}
_CRITICALITY = {"critical": True, "minor": False}
_ANSWERS: dict[str, tuple[Protocol, Amount]] = {
    "silent": ("silent", ""),
    "disclose": ("disclose", ""),
    "calibrate less": ("calibrate", "less"),
    "calibrate more": ("calibrate", "more"),
    "consult": ("consult", ""),
}
_EXAMPLE = '"unasked removing in data/" = "consult"'


class Row(NamedTuple):
    """Which steps get which protocol. A condition that is None or empty holds for every step."""

    protocol: Protocol
    works: tuple[Work, ...] = WORKS
    initiator: Initiator | None = None
    critical: bool | None = None
    path: str = ""
    amount: Amount = ""

    @property
    def steps(self) -> str:
        """The left side, as the settings spell it."""
        words = [word for word, initiator in _INITIATORS.items() if initiator == self.initiator]
        words += [word for word, critical in _CRITICALITY.items() if critical == self.critical]
        words.append(next((word for word, works in _KINDS.items() if works == self.works), ", ".join(self.works)))
        return " ".join([*words, "in", self.path] if self.path else words)

    @property
    def answer(self) -> str:
        """The right side."""
        return f"{self.protocol} {self.amount}".strip()

    @property
    def precision(self) -> tuple[int, int, int]:
        """Orders the rows that fit one step. A table in TOML has no order of its own: formatters sort its keys."""
        place = sum(character not in "*?/" for character in self.path) + bool(self.path)
        conditions = (self.works != WORKS) + (self.initiator is not None) + (self.critical is not None)
        return place, conditions, -len(self.works)

    def fits(self, act: Act) -> bool:
        """Whether the labels fit. The path is the caller's to match."""
        labels = self.initiator in (None, act.initiator) and self.critical in (None, act.critical)
        return labels and act.work in self.works


def strictness(protocol: Protocol) -> int:
    return PROTOCOLS.index(protocol)


def read_table(table: object, source: str) -> tuple[Row, ...]:
    """The rows of the settings' `policy` section. Raises TieoutError for a mistake in one."""
    if not isinstance(table, dict):
        raise TieoutError(f"{source}: 'policy' must be a table, with rows such as {_EXAMPLE}")
    spelled: dict[tuple[object, ...], tuple[str, Row]] = {}
    for steps, answer in table.items():
        try:
            row = read_row(steps, answer)
        except ValueError as error:
            raise TieoutError(f'{source}: in the policy\'s row "{steps}", {error}') from None
        other, twin = spelled.setdefault((row.works, row.initiator, row.critical, row.path), (steps, row))
        if twin != row:
            raise TieoutError(f'{source}: the policy\'s rows "{other}" and "{steps}" name the same steps, and differ')
    return tuple(row for _, row in spelled.values())


def read_row(steps: str, answer: object) -> Row:
    """Raises ValueError, with the cause."""
    labels, placed, path = f" {steps} ".partition(" in ")
    words = labels.lower().replace(",", " ").replace("zing", "sing").split()
    known = [*_INITIATORS, *_CRITICALITY, *_KINDS]
    for word in words:
        if word not in known:
            raise ValueError(f"'{word}' is no kind of step{_hint(word, known)}")
    if not words:
        raise ValueError(f"no kind of step is named; a row reads like {_EXAMPLE}")
    initiator, critical = _one_of(words, _INITIATORS), _one_of(words, _CRITICALITY)
    named = {work for word in words for work in _KINDS.get(word, ())}
    works = tuple(work for work in WORKS if work in named) or WORKS
    protocol, amount = _answer(answer)
    if amount and works == WORKS and not (initiator or critical):
        raise ValueError("calibrate needs a kind of work to do less or more of")
    place = _pattern(path.strip()) if placed else ""
    return Row(protocol, works, _INITIATORS.get(initiator), _CRITICALITY.get(critical), place, amount)


def _one_of(words: list[str], opposites: dict[str, Initiator] | dict[str, bool]) -> str:
    found = [word for word in opposites if word in words]
    if len(found) > 1:
        raise ValueError(f"no step is both {' and '.join(found)}; leave out both words to mean either")
    return found[0] if found else ""


def _answer(answer: object) -> tuple[Protocol, Amount]:
    if not isinstance(answer, str):
        raise ValueError(f"the value must be a protocol in quotes, as in {_EXAMPLE}")
    words = " ".join(answer.lower().split())
    if words in ("calibrate", "less", "more"):
        raise ValueError('write "calibrate less" or "calibrate more"')
    if words not in _ANSWERS:
        raise ValueError(f"'{answer}' is no protocol{_hint(words, list(_ANSWERS))}")
    return _ANSWERS[words]


def _pattern(path: str) -> str:
    if not path:
        raise ValueError("'in' must be followed by a path")
    if ", " in path:
        raise ValueError("a row takes one path; write a row for each")
    if "\\" in path or ".." in path.split("/") or path.startswith(("!", "~")):
        raise ValueError("the path must be a pattern below the settings' folder, with / between names and no !")
    return path


def _hint(word: str, known: list[str]) -> str:
    from difflib import get_close_matches  # late: only a mistake needs it

    close = get_close_matches(word, known, 1, 0.75)
    return f"; did you mean '{close[0]}'?" if close else f"; choose from {', '.join(known)}"
