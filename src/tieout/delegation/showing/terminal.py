"""Steps in a terminal: a line for each, and then the summary."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tieout.delegation import showing
from tieout.delegation.results import AgentStep, Steps, Turn
from tieout.render.screen import BOLD, CYAN, DIM, GREEN, RED, YELLOW, Cell, Screen, width_of, wrap

_MOST_LISTED = 60  # of more steps than this, only those that call for a word are listed
_MOST_LINES = 4  # of a request, or of a step that is being marked


def to_terminal(result: Steps, screen: Screen, *, everything: bool = False) -> str:
    is_whole = everything or len(result.steps) <= _MOST_LISTED
    lines = [f"{screen.paint(screen.escape(result.source), BOLD)}   {showing.extent(result)}", ""]
    listed = 0
    for turn in result.turns:
        steps = [step for step in turn.steps if is_whole or step.protocol != "silent" or step.act.critical]
        listed += len(steps)
        if steps:
            lines += [*request_lines(turn, screen), *_rows(steps, screen), ""]
    if hidden := len(result.steps) - listed:
        lines += [screen.paint(f"--all lists the other {hidden:,} steps, which are routine.", DIM), ""]
    return "\n".join([*lines, to_summary(result, screen)])


def request_lines(turn: Turn, screen: Screen) -> list[str]:
    return _passage(f"> {turn.request or '(the request is not in the log)'}", screen, BOLD)


def step_lines(step: AgentStep, screen: Screen) -> list[str]:
    """One step at more length, for a person who is to judge it."""
    origin = f"you asked: “{step.act.quote}”" if step.act.quote else "the AI's own idea"
    heading = f"{step.number}. {step.act.work}, {origin}" + (f"; it {step.act.why}" if step.act.critical else "")
    return [*_passage(heading, screen, RED if step.deserves_look else CYAN), *_passage(showing.gist(step), screen)]


def to_summary(result: Steps, screen: Screen) -> str:
    lines = _passage(f"{showing.headline(result)}.", screen, BOLD)
    taken = [f"{work} {share.unasked} of {share.total}" for work, share in result.by_work.items() if share.unasked]
    fifths = " → ".join(f"{showing.percent(share)}%" for share in result.by_fifth)
    marks = ", ".join(f"{count} {name}" for name, count in result.enactments.items())
    facts = {"It took on": ", ".join(taken), "By fifth of a turn": fifths if taken else "", "Your marks": marks}
    lines += _table([(Cell(f"  {name}", DIM), Cell(fact)) for name, fact in facts.items() if fact], screen)
    looks = [
        (Cell(f"! {step.number}", RED), Cell(f"{_cut(showing.gist(step), screen.width)}: {showing.concern(step)}"))
        for step in result.to_look_at
    ]
    lines += ["", *_table(looks, screen), *[""] * bool(looks)]
    for note in showing.notes(result):
        lines += _passage(note, screen, DIM)
    advice = " Say which steps you wanted with --mark or --review." if looks and result.initiative.total else ""
    return "\n".join([*lines, *_passage(showing.outlook(result) + advice, screen, RED if looks else GREEN), ""])


def _rows(steps: Sequence[AgentStep], screen: Screen) -> Iterator[str]:
    for step in steps:
        flags = ["critical"] * step.act.critical + [step.protocol] * (step.protocol != "silent")
        tail = f"  [{', '.join(flags)}]" * bool(flags) + f"  {showing.marked(step)}".rstrip()
        style = RED if step.deserves_look else YELLOW if step.is_unasked else DIM
        labels = f"{'!' if step.deserves_look else ' '}{step.number:>4}  {showing.who(step):<3}  {step.act.work:<13}"
        gist = screen.escape(showing.gist(step)[: screen.width])
        text = _cut(gist, max(screen.width - len(labels) - len(tail) - 2, 12), screen.escape("…"))
        yield f"{screen.paint(labels, style)}  {text}{screen.paint(tail, style)}"


def _table(rows: Sequence[Sequence[Cell]], screen: Screen) -> list[str]:
    return [line for lines in screen.table(rows) for line in lines] if rows else []


def _passage(text: str, screen: Screen, style: str = "") -> list[str]:
    lines = wrap(screen.escape(" ".join(text[: screen.width * (_MOST_LINES + 1)].split())), screen.width)
    more = [screen.escape("…")] * (len(lines) > _MOST_LINES)
    return [screen.paint(line, style) for line in [*lines[:_MOST_LINES], *more]]


def _cut(text: str, width: int, ellipsis: str = "…") -> str:
    if len(text) <= width and width_of(text) <= width:
        return text
    kept = text[: width - len(ellipsis)]
    while width_of(kept) > width - len(ellipsis):
        kept = kept[:-1]
    return kept.rstrip() + ellipsis
