"""The zip of XML parts that every Office file is."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from hashlib import sha256
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from tieout.formats.base import ParseError

Element = etree._Element

MAX_SIZE = 1 << 30
# Real sheets shrink some twentyfold. Small parts may shrink far more and do no harm.
MAX_RATIO = 200
HARMLESS_SIZE = 16 << 20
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
        size = sum(entry.file_size for entry in self._entries.values())
        if size > min(MAX_SIZE, max(HARMLESS_SIZE, MAX_RATIO * len(data))):
            raise ParseError(f"it would unpack to {size >> 20} MB, which is too much to read safely")

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._entries

    def read(self, part: str) -> bytes:
        entry = self._entries.get(part.lower())
        if entry is None:
            raise ParseError(f"the part {part} is missing")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ParseError(f"the part {part} is compressed in a way that Office does not use")
        with _unzipping(f"the part {part} is damaged"), self._zip.open(entry) as stream:
            return stream.read(entry.file_size + 1)  # a bounded read, in case the declared size is false

    def digest(self, part: str) -> str:
        return sha256(self.read(part)).hexdigest()[:12]

    def xml(self, part: str) -> Element:
        if part not in self._trees:
            self._trees[part] = self.stream(part, "none", lambda _: None)
        return self._trees[part]

    def stream(self, part: str, tag: str, visit: Callable[[Element], None]) -> Element:
        """Visit and discard each `tag` (with its namespace still on), and return the rest of the part."""
        events = etree.iterparse(
            io.BytesIO(self.read(part)),
            tag="{*}" + tag,
            resolve_entities=False,
            no_network=True,
            remove_comments=True,
            remove_pis=True,
        )
        try:
            for _, element in events:
                visit(element)
                element.clear()
        except etree.XMLSyntaxError as error:
            raise ParseError(f"the part {part} is not well-formed XML: {error.msg}") from error
        root: Element = events.root
        if root.getroottree().docinfo.doctype:  # type: ignore[attr-defined]
            raise ParseError(f"the part {part} declares a document type, which Office does not allow")
        _simplify(root)
        return root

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
