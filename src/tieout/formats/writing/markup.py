"""Find the elements of a package part by their bytes, so that one can change and the rest stay as written."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from urllib.parse import unquote
from xml.parsers import expat

from tieout.formats.writing.base import Unwritable

Change = tuple[int, int, bytes]  # put these bytes in place of a span of a part

_TAG = re.compile(rb"""<(?:[^>"']|"[^"]*"|'[^']*')*>""")
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(eq=False, slots=True)
class Tag:
    """An element. Its content lies from `opened` to `closing`."""

    name: str  # without its prefix
    prefix: str  # with its colon, or empty
    attributes: dict[str, str]
    parent: Tag | None
    start: int
    opened: int
    closing: int = 0
    end: int = 0
    text: str = ""
    children: list[Tag] = field(default_factory=list)

    @property
    def is_empty_tag(self) -> bool:
        return self.opened == self.end

    def child(self, name: str) -> Tag | None:
        return next((tag for tag in self.children if tag.name == name), None)

    def below(self, skipping: Container[str] = ()) -> Iterator[Tag]:
        """All that it holds, in order, without going into elements with some names."""
        stack = self.children[::-1]
        while stack:
            tag = stack.pop()
            yield tag
            if tag.name not in skipping:
                stack += tag.children[::-1]

    def ancestors(self) -> Iterator[Tag]:
        tag = self.parent
        while tag:
            yield tag
            tag = tag.parent


def scan(part: bytes) -> Tag:
    """The root of a part in UTF-8."""
    parser = expat.ParserCreate("utf-8")
    parser.buffer_text = True
    stack = [Tag("", "", {}, None, 0, 0)]

    def past_tag(offset: int) -> int:
        found = _TAG.match(part, offset)
        return found.end() if found else offset

    def begin(name: str, attributes: dict[str, str]) -> None:
        prefix, colon, local = name.rpartition(":")
        at = parser.CurrentByteIndex
        stack.append(Tag(local, prefix + colon, attributes, stack[-1], at, past_tag(at)))
        stack[-2].children.append(stack[-1])

    def finish(_: str) -> None:
        tag = stack.pop()
        if part[tag.opened - 2 : tag.opened] == b"/>":
            tag.closing = tag.end = tag.opened
        else:
            tag.closing, tag.end = parser.CurrentByteIndex, past_tag(parser.CurrentByteIndex)

    def characters(text: str) -> None:
        stack[-1].text += text

    def refuse(*_: object) -> None:
        raise Unwritable("a part declares a document type, which Office does not allow")

    parser.StartElementHandler, parser.EndElementHandler = begin, finish
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = characters, refuse
    if b"\0" in part[:4]:
        raise Unwritable("a part is not in UTF-8")
    try:
        parser.Parse(part, True)
    except expat.ExpatError as error:
        raise Unwritable(f"a part is not well-formed XML in UTF-8: {error}") from error
    return stack[0].children[0]


def escaped(text: str) -> str:
    if found := _FORBIDDEN.search(text):
        raise Unwritable(f"{found[0]!r} cannot be written in an Office file")
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace('"', "&quot;")


def appended(tag: Tag, content: bytes) -> Change:
    """More content at the end of an element."""
    if tag.is_empty_tag:
        return tag.end - 2, tag.end, b">" + content + f"</{tag.prefix}{tag.name}>".encode()
    return tag.closing, tag.closing, content


def changed(part: bytes, changes: Iterable[Change]) -> bytes:
    """Changes at one spot are made in the order given."""
    pieces, done = [], 0
    for start, end, content in sorted(changes, key=lambda change: change[:2]):
        if start < done:
            raise Unwritable("two changes overlap")
        pieces += [part[done:start], content]
        done = end
    return b"".join(pieces) + part[done:]


def repacked(data: bytes, parts: Mapping[str, bytes]) -> bytes:
    """A package with some parts replaced. The others keep their bytes, order and dates."""
    wanted = {name.lower(): content for name, content in parts.items()}
    result = io.BytesIO()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(result, "w") as target:
            target.comment = source.comment
            for entry in source.infolist():
                content = wanted.get(unquote(entry.filename).lower())
                target.writestr(entry, source.read(entry) if content is None else content)
    except (zipfile.BadZipFile, NotImplementedError, RuntimeError) as error:
        raise Unwritable(f"the package cannot be written again: {error}") from error
    return result.getvalue()
