"""SubRip and WebVTT subtitles, which read into the same tree."""

import re
from collections.abc import Iterator

from tieout.document import Node, Problem, Role
from tieout.formats.records.spans import Span, by_groups, joined, paragraphs, unwrap, whole
from tieout.formats.records.trees import every, record, root, value

_TIME = r"-?(?:\d{1,4}:){1,2}\d{1,4}(?:[.,]\d{1,9})?"
_TIMING = re.compile(rf"\s*+(?P<start>{_TIME})\s*+-->\s*+(?P<end>{_TIME})(?P<settings>\s.*)?")
_NOTE = re.compile(r"NOTE(?!\S)")
_STYLE = re.compile(r"(?:STYLE|REGION)\s*")


def read(text: str) -> Node:
    return root(text, (node for block in paragraphs(whole(text)) for node in _block(block)))


def _block(block: list[Span]) -> list[Node]:
    timings = [index for index, line in enumerate(block) if line.fullmatch(_TIMING)]
    # A lost blank line runs cues together; the line above a timing is then its number only if it is one.
    starts = [index - 1 if index and _labels(block[index - 1], index == 1) else index for index in timings]
    nodes = _other(block[: starts[0]] if starts else block)
    for start, timing, end in zip(starts, timings, [*starts[1:], len(block)], strict=False):
        nodes.append(_cue(block[start:timing], block[timing], block[timing + 1 : end]))
    return nodes


def _labels(line: Span, first: bool) -> bool:
    if line.fullmatch(_TIMING) or line.text.startswith("WEBVTT"):
        return False
    return first or line.text.strip().isdecimal()


def _cue(labels: list[Span], timing: Span, words: list[Span]) -> Node:
    fields = [
        line.leaf("number", Role.DERIVED) if line.text.strip().isdecimal() else line.leaf("id") for line in labels
    ]
    if match := timing.fullmatch(_TIMING):
        fields += by_groups(match)
    if words:
        fields.append(joined(words).leaf("text", Role.PROSE, unwrap))
    return record("cue", fields)


def _other(block: list[Span]) -> list[Node]:
    if not block:
        return []
    first = block[0]
    if first.match(_NOTE):
        return [joined(block).leaf(role=Role.COMMENT, read=unwrap, kind="comment")]
    if first.fullmatch(_STYLE):
        return [joined(block).leaf(role=Role.STYLE, read=unwrap, kind="style")]
    if first.text.startswith("WEBVTT"):
        end = first.start + len("WEBVTT")
        rest = [first.at(end), *block[1:]]
        return [first.at(first.start, end).syntax(), *(line.loose() for line in rest if not line.blank)]
    return [line.loose() for line in block]


def _seconds(time: str) -> float:
    total = 0.0
    for part in time.lstrip("-").replace(",", ".").split(":"):
        total = total * 60 + float(part)
    return -total if time.startswith("-") else total


def validate(text: str, tree: Node) -> Iterator[Problem]:
    previous = 0.0
    for cue in every(tree, "cue"):
        # Named by its words, which stay the same when cues are renumbered or retimed.
        label = f'cue "{value(cue.children, "text")[:40]}"'
        start, end = value(cue.children, "start"), value(cue.children, "end")
        if any(time.startswith("-") or re.search(r":(?:[6-9]\d|\d{3})", time) for time in (start, end)):
            yield Problem(f"{label} has an impossible time", cue.start)
        elif _seconds(end) < _seconds(start):
            yield Problem(f"{label} ends before it starts", cue.start)
        elif _seconds(start) < previous:
            yield Problem(f"{label} starts before the cue above it", cue.start)
        previous = _seconds(start)
