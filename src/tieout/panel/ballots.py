"""Each claim with its votes, for a terminal."""

from __future__ import annotations

from collections.abc import Iterator

from tieout.panel.reporting import place, standing
from tieout.panel.results import AGAINST, IN_FAVOUR, ClaimReport, Ruling, Vote
from tieout.render import Origin, Screen
from tieout.render.screen import BOLD, DIM, GREEN, RED, YELLOW, Cell, wrap

MAX_CLAIMS = 10  # about two screenfuls

_STYLES = {"refuted": RED, "escalated": YELLOW, "undecided": YELLOW, "supported": GREEN}
_INDENT = Cell(" ")


def to_ballots(report: ClaimReport, origin: Origin, screen: Screen, *, everything: bool = False) -> str:
    """The most urgent first. `everything` lifts the cap, and adds the sentences that were set aside."""
    shown = report.claims if everything else report.claims[:MAX_CLAIMS]
    blocks = ["\n".join(_ruling(number, each, origin, screen)) for number, each in enumerate(shown, 1)]
    if hidden := len(report.claims) - len(shown):
        blocks.append(screen.escape(f"… and {hidden:,} more; --all lists them"))
    if everything and report.set_aside:
        rows = [
            (_INDENT, Cell(each.kind), Cell(origin.place(each.where), DIM), Cell(each.text))
            for each in report.set_aside
        ]
        blocks.append("\n".join(["Set aside:", *(line for row in screen.table(rows) for line in row)]))
    return "".join(f"{block}\n\n" for block in blocks)


def _ruling(number: int, ruling: Ruling, origin: Origin, screen: Screen) -> Iterator[str]:
    for line in wrap(screen.escape(f"{number}. {origin.place(ruling.where)}  {ruling.claim}"), screen.width):
        yield screen.paint(line, BOLD)
    said = f"{ruling.outcome}: {standing(ruling)}" + (f" → {ruling.look_at}" if ruling.look_at else "")
    yield from screen.table([(_INDENT, Cell(said, _STYLES[ruling.outcome]))])[0]
    for row in screen.table([row for vote in ruling.votes for row in _rows(vote)]):
        yield from row


def _rows(vote: Vote) -> Iterator[tuple[Cell, ...]]:
    style = GREEN if vote.answer in IN_FAVOUR else RED if vote.answer in AGAINST else DIM
    yield _INDENT, Cell(vote.member), Cell(vote.answer, style), Cell(vote.reason)
    sources = [f"{place(quote)} “{quote.text}”" for quote in vote.quotes]
    for source in [*sources, f"{vote.url} (not checked)"] if vote.url else sources:
        yield _INDENT, Cell(""), Cell(""), Cell(source, DIM)
