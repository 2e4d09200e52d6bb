"""What is inside a Word paragraph: runs, fields, links, pictures and anchors."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import unquote

from tieout.formats.office.docx_styles import Settings, Styles
from tieout.formats.office.objects import describe
from tieout.formats.office.package import Element, Package
from tieout.formats.office.paragraphs import Paragraph

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "\u2011"}
_ANCHORS = {"footnoteReference": "footnote", "endnoteReference": "endnote", "commentReference": "comment"}
# These show something else each time the file is opened, so a placeholder stands for the result.
_VOLATILE = frozenset(
    {"PAGE", "NUMPAGES", "SECTIONPAGES", "PAGEREF", "NUMWORDS", "NUMCHARS"}
    | {"DATE", "TIME", "SAVEDATE", "PRINTDATE", "FILENAME"}
)
_WORD = re.compile(r'"[^"]*"|\S+')
_FORMAT_SWITCH = re.compile(r'\\[*@]\s*(?:"[^"]*"|\S+)|\\h\b')


@dataclass(slots=True)
class _Field:
    instruction: str = ""
    name: str = ""  # known once the instruction is complete
    link: str = ""

    @property
    def is_showing(self) -> bool:
        return bool(self.name) and self.name not in _VOLATILE


class RunReader:
    """Reads the paragraphs of one part in order, since a field may span several."""

    def __init__(
        self, package: Package, part: str, styles: Styles, bookmarks: set[str], anchor: Callable[[str, str], str]
    ) -> None:
        self._package, self._part, self._styles = package, part, styles
        self._bookmarks = bookmarks
        self._anchor = anchor
        self._fields: list[_Field] = []
        self._paragraph = Paragraph()
        self._boxes: list[Element] = []
        self._inherited: Settings = {}
        self._tracked: dict[str, list[list[str]]] = {}
        self._open: dict[str, str] = {}

    def read(self, element: Element, from_table: Settings) -> tuple[Paragraph, list[Element]]:
        """A paragraph, and the text boxes that are anchored in it."""
        self._paragraph, self._boxes = Paragraph(), []
        self._tracked, self._open = {"inserted": [], "deleted": []}, {}
        self._inherited = self._styles.inherited(element, from_table)
        self._inline(element, "")
        # A field that is never closed must not hide the rest of the document.
        self._fields = [field for field in self._fields if field.is_showing]
        for flag, name in (("inserted", "tracked insertion"), ("deleted", "tracked deletion")):
            changes = [(author, "".join(texts).strip()) for author, *texts in self._tracked[flag]]
            self._paragraph.marks += [(name, f"{author}: {text}") for author, text in changes if text]
        return self._paragraph, self._boxes

    def _inline(self, parent: Element, link: str) -> None:
        for child in parent:
            if child.tag == "r":
                self._run(child, link)
            elif child.tag == "hyperlink":
                self._inline(child, _link(self._package.target(self._part, child.get("r_id")), child.get("anchor", "")))
            elif child.tag == "fldSimple":
                runs = list(child.iter("r"))
                self._fields.append(_Field(child.get("instr", "")))
                if not runs or any(run.get("deleted") is None for run in runs):
                    self._begin_result()
                self._inline(child, link)
                del self._fields[-1:]
            elif not child.tag.endswith("Pr"):
                self._inline(child, link)

    def _run(self, run: Element, link: str) -> None:
        look = dict(self._styles.look(run, self._inherited))
        if link := link or next((field.link for field in self._fields if field.link), ""):
            look["link"] = link
        is_deleted = run.get("deleted") is not None
        for child in run:
            if text := _text(child):
                if all(field.is_showing for field in self._fields):
                    self._track(run, text)
                    if not is_deleted:
                        self._paragraph.runs.append((text, {} if self._in_contents() else look))
            elif child.tag in _ANCHORS and (not is_deleted or child.tag == "commentReference"):
                name = _ANCHORS[child.tag]
                if opening := self._anchor(name, child.get("id", "")):
                    self._paragraph.marks.append((name, opening))
            elif is_deleted:
                continue
            elif child.tag in ("fldChar", "instrText", "delInstrText"):
                self._field(child)
            elif child.tag in ("drawing", "pict", "object"):
                self._drawing(child)
            elif child.tag == "ruby":
                for base in child.iterfind("rubyBase"):
                    self._inline(base, link)

    def _track(self, run: Element, text: str) -> None:
        for flag, changes in self._tracked.items():
            author = run.get(flag)
            if author is None:
                # An insertion and the deletion that it replaces come in either order, and even interleaved.
                if run.get("inserted") is None and run.get("deleted") is None:
                    self._open.pop(flag, None)
            elif flag == "deleted" or run.get("deleted") is None:
                if self._open.get(flag) != author:
                    self._open[flag] = author
                    changes.append([author])
                changes[-1].append(text)

    def _in_contents(self) -> bool:
        """Programs rebuild the links, fields and look of a table of contents, each in its own way."""
        return any(field.name == "TOC" for field in self._fields)

    def _field(self, element: Element) -> None:
        step = element.get("fldCharType")
        if step == "begin":
            self._fields.append(_Field())
        elif self._fields and step is None:
            self._fields[-1].instruction += element.text or ""
        elif self._fields:
            if not self._fields[-1].name:
                self._begin_result()
            if step == "end":
                self._fields.pop()

    def _begin_result(self) -> None:
        field = self._fields[-1]
        words = [word.strip('"') for word in _WORD.findall(_FORMAT_SWITCH.sub("", field.instruction))] or ["?"]
        name, arguments = words[0].upper(), words[1:]
        if self._in_contents():
            field.name = "TOC"
            return
        field.name = name
        if name == "HYPERLINK":
            place = arguments[arguments.index("\\l") + 1] if "\\l" in arguments[:-1] else ""
            field.link = _link("".join(unquote(word) for word in arguments[:1] if word[:1] != "\\"), place)
            return
        if name in _VOLATILE:
            self._paragraph.runs.append(("{" + name + "}", {}))
        if name == "TOC":
            arguments = []
        elif name in ("REF", "PAGEREF", "NOTEREF") and arguments and arguments[0] not in self._bookmarks:
            arguments.append("(its bookmark is missing)")
        self._paragraph.marks.append(("field", " ".join((name, *arguments))))

    def _drawing(self, element: Element) -> None:
        if element.tag == "txbxContent":
            self._boxes.append(element)
            return
        self._paragraph.marks += describe(self._package, self._part, element)
        for child in element:
            self._drawing(child)


def _link(target: str, place: str) -> str:
    return f"{target}#{place}" if place else target


def _text(element: Element) -> str:
    if element.tag in ("t", "delText"):
        return (element.text or "").replace("\xad", "")
    if element.tag == "sym":
        return chr(int(element.get("char", "20"), 16))
    return _CHARACTERS.get(element.tag, "")
