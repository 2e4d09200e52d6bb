"""Email: one message, several run together, or an mbox."""

import re
from collections.abc import Iterator

from tieout.document import Node, Role
from tieout.formats.records.spans import Span, folded, follows, group, joined, lines, runs, unwrap, whole
from tieout.formats.records.trees import record, root, value

_ENVELOPE = re.compile(r"(From) (\S(?=.*\d\d:\d\d).*+)")
_HEADER = re.compile(r"([A-Za-z][\w.-]*+):(.*)", re.S)
_BOUNDARY = re.compile(r'boundary\s*=\s*(?:"([^"\n]+)"|([^\s;"]+))', re.I)
_ENCODED = re.compile(r"(?:[A-Za-z\d+/]{60,}+\n)++[A-Za-z\d+/]*+=*")
_PATCH = re.compile(r"^(?:@@ |diff -)", re.M)


def read(text: str) -> Node:
    boundaries = {f"--{quoted or bare}" for quoted, bare in _BOUNDARY.findall(text)}
    frames = boundaries | {boundary + "--" for boundary in boundaries}
    mbox = bool(_ENVELOPE.match(text.lstrip()))

    def continues(block: list[Span], line: Span) -> bool:
        return follows(block, line) and frames.isdisjoint((line.text.strip(), block[-1].text.strip()))

    messages: list[list[Span]] = []
    inside_part = False
    for block in map(joined, runs(lines(whole(text)), continues)):
        # Without envelopes, only a full set of headers outside any attachment shows where a message starts.
        if not messages or (block.match(_ENVELOPE) if mbox else not inside_part and _is_heading(block)):
            messages.append([])
        messages[-1].append(block)
        if block.text.strip() in frames:
            inside_part = block.text.strip() in boundaries
    return root(text, (_message(blocks, frames) for blocks in messages))


def _is_heading(block: Span) -> bool:
    return {"from", "date", "subject"} <= {node.name.lower() for node in _headers(block)}


def _headers(block: Span) -> Iterator[Node]:
    for line in map(joined, folded(block)):
        if match := line.fullmatch(_ENVELOPE):
            yield group(match, 1).syntax()
            yield group(match, 2).leaf("envelope", read=unwrap)
        elif match := line.fullmatch(_HEADER):
            yield group(match, 2).leaf(match[1], read=unwrap, kind="header field")
        else:
            yield line.loose()


def _message(blocks: list[Span], frames: set[str]) -> Node:
    children = list(_headers(blocks[0]))
    body: list[Node] = []
    for part in runs(blocks[1:], lambda _, block: block.text.strip() not in frames):
        body += [_part(part)] if part[0].text.strip() in frames else map(_paragraph, part)
    if body:
        children.append(record("body", body, name="body"))
    return record("message", children, joined(blocks), key=value(children, "Message-ID"), ordered=False)


def _part(blocks: list[Span]) -> Node:
    boundary, *rest = blocks
    if not rest:
        return boundary.syntax()
    headed = follows([boundary], rest[0]) and rest[0].match(_HEADER)
    headers = list(_headers(rest.pop(0))) if headed else []
    return record("part", [boundary.syntax(), *headers, *map(_paragraph, rest)])


def _paragraph(block: Span) -> Node:
    if block.fullmatch(_ENCODED):
        return block.leaf("attachment", read=lambda text: text.replace("\n", ""))
    if _PATCH.search(block.text):
        return block.leaf("body", kind="patch")
    return block.leaf("body", Role.PROSE, unwrap, "paragraph")
