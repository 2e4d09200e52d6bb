"""Cut reasoning into steps: a sentence, a line that stands alone, or a displayed formula."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_FENCE = re.compile(r"\s*(```|~~~)\s*([\w+#-]*)")
_NOT_CODE = ("", "text", "txt", "plain", "plaintext", "math", "latex", "tex", "markdown", "md")
_DISPLAY = re.compile(r"\$\$|\\\[|\\begin\{(?:align|equation|gather|multline|eqnarray)\*?\}")
_LONGEST_DISPLAY = 5000  # characters; past this the opening mark was something else
_FRAME = re.compile(r"</?\w+>|[-=*_|:+\s]*")  # a tag such as <think>, a rule, or nothing
_HEADING = re.compile(r"#{1,6} +\D.*|\*\*[^*=\d]*(?:\d+[.:][^*=\d]*)?\*\*:?|[^=\d]*[:：](?:\*\*)?")
_ITEM = re.compile(r"\s*(?:[-*•]|\d+[.)])\s")
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b[MD]r)(?<!\bM[rs]s)(?<!\bMs)(?<!\b\w\.\w)(?<!\bNo)(?<!\bvs)(?<!\.\.)(?<!approx)"
    r"[.!?][\"”’)*]*\s+(?=[^a-z\s=+×*/÷-]|\*\*\w)|[。！？][”」』）]?\s*"
)
_NUMBERING = re.compile(r"(?i)[\W_]*(?:step )?[\d.]*[\W_]*")
_WRAPPED = 50  # a shorter line was not broken for want of room


class Span(NamedTuple):
    start: int
    end: int
    kind: str = "claim"  # or "heading", which claims nothing, or "code"


def split(text: str) -> list[Span]:
    spans = []
    for block in _blocks(text):
        is_whole = block.kind != "claim" or _DISPLAY.search(text, block.start, block.end)
        for start, end, kind in [block] if is_whole else _sentences(text, block):
            piece = text[start:end]
            spans.append(Span(end - len(piece.lstrip()), start + len(piece.rstrip()), kind))
    return spans


def _blocks(text: str) -> Iterator[Span]:
    """Lines, with those that run on joined."""
    held: Span | None = None
    for line in _lines(text):
        if held and held.kind == line.kind == "claim" and _runs_on(text, held, line):
            held = held._replace(end=line.end)
            continue
        if held:
            yield held
        held = line
    if held:
        yield held


def _lines(text: str) -> Iterator[Span]:
    """Each line with something on it. A block of code, or a displayed formula, counts as one."""
    start = 0
    while start < len(text):
        end = _line_end(text, start)
        line = text[start:end]
        if fence := _FENCE.match(line):
            if fence[2].lower() not in _NOT_CODE:
                closer = text.find(f"{fence[1]}", end)
                end = len(text) if closer < 0 else _line_end(text, closer)
                yield Span(start, end, "code")
        elif (closed := _display_end(text, start, end)) > end:
            yield Span(start, end := _line_end(text, closed))
        elif not _FRAME.fullmatch(line.strip()):
            yield Span(start, end, "heading" if "=" not in line and _HEADING.fullmatch(line.strip()) else "claim")
        start = end + 1


def _line_end(text: str, start: int) -> int:
    return end if (end := text.find("\n", start)) >= 0 else len(text)


def _display_end(text: str, start: int, end: int) -> int:
    """Where the formula that opens on this line closes, or -1."""
    opener = _DISPLAY.search(text, start, end)
    if not opener:
        return -1
    closer = opener[0].replace("[", "]").replace("begin", "end")
    return text.find(closer, opener.end(), opener.end() + _LONGEST_DISPLAY)


def _runs_on(text: str, held: Span, line: Span) -> bool:
    above = text[max(held.start, text.rfind("\n", held.start, held.end) + 1) : held.end].strip()
    below = text[line.start : line.end].strip()
    if re.match(r"(?:\$+|\\[\[(])?\s*(?:[=≈＝×÷](?!=)|\\approx)", below):
        return True
    if text.count("\n", held.end, line.start) > 1:
        return False
    if re.search(r"(?:[\d)] ?[+×÷]|\s[-*/x]|[=≈(]|\b(?:plus|minus|times|by|of))$", above[-12:]):
        return not _ITEM.match(below)
    if _ITEM.match(below):
        # What looks like a bullet may be the next term of a sum.
        return bool(re.search(r"[-+×*] [\d,.$]+$", above[-30:]) and re.match(r"[-*] \$?\d", below)) and "=" not in above
    is_open = len(above) >= _WRAPPED and above[-1] not in ".!?:。！？|"
    return is_open and bool(re.match(r"[a-z]{2,}\b(?! ?=)", below))


def _sentences(text: str, block: Span) -> Iterator[Span]:
    start = block.start
    for match in _SENTENCE_END.finditer(text, block.start, block.end):
        if match.end() < block.end and not _NUMBERING.fullmatch(text[start : match.end()][:40]):
            yield Span(start, match.end())
            start = match.end()
    yield Span(start, block.end)
