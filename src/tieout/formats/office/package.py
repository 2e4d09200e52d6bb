"""The zip of XML parts that every Office file is."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from hashlib import sha256
from typing import IO, Any, NamedTuple, cast
from urllib.parse import unquote

from lxml import etree

from tieout import limits
from tieout.formats.base import ParseError

Element = etree._Element

_FEED_BYTES = 1 << 16
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


class Relation(NamedTuple):
    kind: str  # the last word of its type: "styles", "image", "hyperlink"
    target: str  # a part's name, or an address outside the package


class Package:
    """Parts come without namespaces, so that the strict and the transitional dialect read alike.

    An attribute that names a relation keeps a prefix: `r:id` becomes `r_id`.
    """

    def __init__(self, data: bytes) -> None:
        if data.startswith(_COMPOUND_FILE):
            raise ParseError("it is protected by a password, or is in the binary format of Office 2003")
        with _unzipping("it is not a zip package, or is cut short"):
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._entries = {unquote(entry.filename).lower(): entry for entry in self._zip.infolist()}
        self._trees: dict[str, Element] = {}
        self._relations: dict[str, dict[str, Relation]] = {}
        self._digests: dict[str, str] = {}
        self._handled = 0
        _check_size(sum(entry.file_size for entry in self._entries.values()), len(data))

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._entries

    def read(self, part: str, size: int | None = None) -> bytes:
        """A part, or its first `size` bytes."""
        with self._open(part) as stream:
            # Never an unbounded read, in case the declared size is false.
            return stream.read(self._entry(part).file_size + 1 if size is None else size)

    def digest(self, part: str) -> str:
        if (key := part.lower()) not in self._digests:
            digest = sha256()
            for chunk in self._chunks(part):
                digest.update(chunk)
            self._digests[key] = digest.hexdigest()[:12]
        return self._digests[key]

    def xml(self, part: str) -> Element:
        if (key := part.lower()) in self._trees:
            self._count_use(part)
        else:
            self._trees[key] = self.stream(part, "none", lambda _: None)
        return self._trees[key]

    def stream(self, part: str, tag: str, visit: Callable[[Element], None]) -> Element:
        """Visit and discard each `tag` (with its namespace still on), and return the rest of the part."""
        self._count_use(part)
        try:
            root = _parse(self._chunks(part), tag, visit)
        except etree.XMLSyntaxError as error:
            if "Excessive depth" in error.msg:
                raise limits.too_deep() from error
            raise ParseError(f"the part {part} is not well-formed XML: {error.msg}") from error
        if root.getroottree().docinfo.doctype:  # type: ignore[attr-defined]
            raise ParseError(f"the part {part} declares a document type, which Office does not allow")
        _simplify(root)
        return root

    def _count_use(self, part: str) -> None:
        """A small package may refer to one large part any number of times."""
        self._handled += self._entry(part).file_size
        if self._handled > limits.MAX_UNZIPPED_BYTES:
            raise limits.over_size("counted at each use, its parts unzip to", limits.MAX_UNZIPPED_BYTES)

    def _entry(self, part: str) -> zipfile.ZipInfo:
        entry = self._entries.get(part.lower())
        if entry is None:
            raise ParseError(f"the part {part} is missing")
        return entry

    @contextmanager
    def _open(self, part: str) -> Iterator[IO[bytes]]:
        """The stream ends at the size that the package declares, whatever the part really holds."""
        entry = self._entry(part)
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ParseError(f"the part {part} is compressed in a way that Office does not use")
        with _unzipping(f"the part {part} is damaged"), self._zip.open(entry) as stream:
            yield stream

    def _chunks(self, part: str) -> Iterator[bytes]:
        with self._open(part) as stream:
            while chunk := stream.read(_FEED_BYTES):
                yield chunk

    def relations(self, part: str) -> dict[str, Relation]:
        if part not in self._relations:
            folder, name = posixpath.split(part)
            listing = posixpath.join(folder, "_rels", name + ".rels")
            found = self._relations[part] = {}
            for entry in self.xml(listing) if listing in self else ():
                target = unquote(entry.get("Target", ""))
                if entry.get("TargetMode") != "External":
                    target = posixpath.normpath(posixpath.join("/", folder, target)).lstrip("/")
                found[entry.get("Id", "")] = Relation(entry.get("Type", "").rpartition("/")[2], target)
        return self._relations[part]

    def target(self, part: str, relation: str | None) -> str:
        found = self.relations(part).get(relation or "")
        return found.target if found else ""

    def related(self, part: str, kind: str) -> list[str]:
        """The parts of one kind that `part` refers to."""
        return [found.target for found in self.relations(part).values() if found.kind == kind and found.target in self]

    def related_xml(self, part: str, kind: str) -> Element:
        """The first such part, or an empty element."""
        parts = self.related(part, kind)
        return self.xml(parts[0]) if parts else etree.Element("absent")

    def main(self, tag: str, what: str) -> str:
        """The main part, whose root must be `tag`."""
        for found in self.relations("").values():
            if found.kind == "officeDocument" and self.xml(found.target).tag == tag:
                return found.target
        raise ParseError(f"the package holds no {what}")


@contextmanager
def opened(data: bytes) -> Iterator[Package]:
    """A package, in which a malformed number or an index that leads nowhere is a ParseError."""
    try:
        yield Package(data)
    except (ValueError, IndexError, OverflowError) as error:
        raise ParseError(f"the package holds an invalid value: {error}") from error


def require_distinct(parts: Sequence[str], what: str) -> None:
    """Office gives each sheet or slide a part of its own. One part listed over and over would be read each time."""
    named = [part.lower() for part in parts if part]
    if len(set(named)) < len(named):
        raise ParseError(f"two {what} are stored in one part")


def _check_size(unzipped: int, zipped: int) -> None:
    if unzipped > limits.MAX_UNZIPPED_BYTES:
        raise limits.over_size("it unzips to", limits.MAX_UNZIPPED_BYTES)
    if unzipped > max(limits.HARMLESS_UNZIPPED_BYTES, limits.MAX_ZIP_RATIO * zipped):
        raise limits.LimitError(
            f"it unzips to {unzipped // limits.MB} MB, more than the limit of {limits.MAX_ZIP_RATIO} times its size"
        )


def _parse(chunks: Iterator[bytes], tag: str, visit: Callable[[Element], None]) -> Element:
    parser: Any = etree.XMLPullParser(
        tag="{*}" + tag, resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    root: Element | None = None  # known once a `tag` has been met

    def visit_new() -> None:
        nonlocal root
        for _, element in parser.read_events():
            visit(element)
            element.clear()
            if root is None:
                root = element.getroottree().getroot()
            elif (previous := element.getprevious()) is not None and previous.tag == element.tag:
                element.getparent().remove(previous)

    held = 0  # an estimate of the nodes in the tree, which says when to count them
    for chunk in chunks:
        parser.feed(chunk)
        visit_new()
        held += chunk.count(b"<") - chunk.count(b"</") + chunk.count(b"=")
        if held > limits.MAX_XML_NODES:
            left = held if root is None else int(cast(float, root.xpath("count(//*) + count(//@*)")))
            if left > limits.MAX_XML_NODES:
                raise limits.LimitError(f"a part has more than the limit of {limits.MAX_XML_NODES:,} XML nodes")
            held = left // 2  # so that a tree just under the limit is not counted again after every chunk
    whole: Element = parser.close()
    visit_new()
    return whole


@contextmanager
def _unzipping(cause: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise ParseError(cause) from error


def _simplify(root: Element) -> None:
    """Drop namespaces, and keep one branch of each piece of alternative content."""
    for element in root.iter("*"):
        element.tag = element.tag.rpartition("}")[2]
        for name, text in element.items():
            if isinstance(name, str) and name[0] == "{":
                space, _, local = name.rpartition("}")
                element.set("r_" + local if space.endswith("/relationships") else local, text)
    for choices in list(root.iter("AlternateContent")):
        parent = choices.getparent()
        if parent is not None and len(choices):
            for child in list(choices[0]):
                choices.addprevious(child)
            parent.remove(choices)


def attribute(element: Element | None, path: str, name: str = "val", default: str = "") -> str:
    """An attribute of the first element at `path`."""
    found = None if element is None else element.find(path)
    return default if found is None else found.get(name, default)


def is_on(flag: str | None) -> bool:
    return flag in ("1", "true", "on")


def text_of(element: Element, *tags: str) -> str:
    """The text of all the elements below with one of these tags."""
    return "".join(found.text or "" for found in element.iter(*tags))
