"""A Word package that can be changed. Parts that are not touched keep their bytes."""

from __future__ import annotations

import io
import posixpath
import zipfile
from copy import deepcopy
from itertools import count
from urllib.parse import quote, unquote

from lxml import etree

from tieout.formats.office.package import Package
from tieout.render.redline.wordml import Element

_TYPES = "[Content_Types].xml"
_CONTENT = "{http://schemas.openxmlformats.org/package/2006/content-types}"
_RELATIONS = "http://schemas.openxmlformats.org/package/2006/relationships"


class Parts:
    def __init__(self, data: bytes) -> None:
        self.package = Package(data)
        self.main = self.package.main("document", "Word document")
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            self._entries = {unquote(entry.filename).lower(): entry for entry in archive.infolist()}
        self._trees: dict[str, Element] = {}
        self._as_read: dict[str, bytes] = {}
        self._added: dict[str, bytes] = {}

    def xml(self, part: str) -> Element:
        """The part, with its namespaces. Changes to it are saved."""
        if part.lower() not in self._trees:
            parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
            self._trees[part.lower()] = root = etree.fromstring(self._read(part), parser)
            self._as_read[part.lower()] = _written(root)
        return self._trees[part.lower()]

    @property
    def trees(self) -> list[Element]:
        """Those that have been asked for."""
        return list(self._trees.values())

    def relation(self, part: str, identifier: str) -> Element | None:
        return next((entry for entry in self._relations(part) if entry.get("Id") == identifier), None)

    def related(self, part: str, kind: str) -> Element | None:
        """The first relation of a kind, such as "footnotes"."""
        return next((entry for entry in self._relations(part) if entry.get("Type", "").endswith(f"/{kind}")), None)

    def target(self, part: str, relation: Element | None) -> str:
        """The part that a relation of `part` leads to, if it leads to one."""
        if relation is None or relation.get("TargetMode") == "External":
            return ""
        path = posixpath.join("/", posixpath.dirname(part), unquote(relation.get("Target", "")))
        name = posixpath.normpath(path).lstrip("/")
        return name if name.lower() in self._entries else ""

    def adopt(self, part: str, source: Parts, source_part: str, relation: Element) -> Element:
        """Give `part` a relation of another package, with a copy of all that it leads to."""
        adopted = deepcopy(relation)
        if target := source.target(source_part, relation):
            name = self._copy(source, target, {})
            adopted.set("Target", quote(posixpath.relpath(name, posixpath.dirname(part) or ".")))
        listing = _listing(part)
        if listing.lower() not in self._entries:
            self._add(listing, f'<Relationships xmlns="{_RELATIONS}"/>'.encode())
        taken = {entry.get("Id") for entry in self.xml(listing)}
        adopted.set("Id", next(f"rId{number}" for number in count(1) if f"rId{number}" not in taken))
        self.xml(listing).append(adopted)
        return adopted

    def save(self) -> bytes:
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w") as archive:
            for part, entry in self._entries.items():
                data = _written(self._trees[part]) if part in self._trees else None
                if data is None or data == self._as_read[part]:
                    data = self._read(part)
                archive.writestr(zipfile.ZipInfo(entry.filename, entry.date_time), data, zipfile.ZIP_DEFLATED)
        return stream.getvalue()

    def _read(self, part: str) -> bytes:
        return self._added[part.lower()] if part.lower() in self._added else self.package.read(part)

    def _relations(self, part: str) -> list[Element]:
        return list(self.xml(_listing(part))) if _listing(part).lower() in self._entries else []

    def _add(self, part: str, data: bytes) -> None:
        self._entries[part.lower()], self._added[part.lower()] = zipfile.ZipInfo(quote(part)), data

    def _copy(self, source: Parts, part: str, copies: dict[str, str]) -> str:
        if part in copies:
            return copies[part]
        stem, suffix = posixpath.splitext(part)
        names = (f"{stem}{f'_{number}' if number else ''}{suffix}" for number in count())
        copies[part] = name = next(name for name in names if name.lower() not in self._entries)
        self._add(name, source._read(part))
        kind = source._content_type(part)
        etree.SubElement(self.xml(_TYPES), _CONTENT + "Override", PartName=f"/{quote(name)}", ContentType=kind)
        if source._relations(part):
            self._add(_listing(name), source._read(_listing(part)))
            for relation in self.xml(_listing(name)):
                if target := source.target(part, relation):
                    copy = self._copy(source, target, copies)
                    relation.set("Target", quote(posixpath.relpath(copy, posixpath.dirname(name) or ".")))
        return name

    def _content_type(self, part: str) -> str:
        types = {
            unquote(entry.get("PartName") or entry.get("Extension") or "").lower(): entry.get("ContentType", "")
            for entry in self.xml(_TYPES)
        }
        return types.get(f"/{part}".lower()) or types.get(part.rpartition(".")[2].lower()) or "application/octet-stream"


def _listing(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", name + ".rels")


def _written(root: Element) -> bytes:
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)
