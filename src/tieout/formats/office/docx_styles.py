"""The formatting that a reader sees, resolved through a document's styles."""

import re
from collections.abc import Iterable, Sequence

from tieout.formats.office.colours import colour_name
from tieout.formats.office.package import Element, attribute, is_on
from tieout.formats.office.paragraphs import Look

# Run properties by tag.
Settings = dict[str, str]

_SWITCHES = {"b": "bold", "i": "italic", "u": "underline", "strike": "strike", "dstrike": "strike", "vanish": "hidden"}
_OFF = ("0", "false", "off", "none")
_LONGEST_LINEAGE = 32  # it is followed for each paragraph
_LOOK_BITS = {"firstRow": 0x20, "lastRow": 0x40, "firstColumn": 0x80, "lastColumn": 0x100}


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {each.get("styleId", ""): each for each in root.iterfind("style")}
        defaults = (
            name
            for name, each in self._styles.items()
            if each.get("type") == "paragraph" and is_on(each.get("default"))
        )
        self._default = next(defaults, "Normal")
        self._base = _settings(root.iterfind("docDefaults/rPrDefault/rPr"))
        self._settings: dict[str, Settings] = {}

    def lineage(self, name: str) -> list[Element]:
        """A style and those that it is based on, nearest first."""
        found: list[Element] = []
        while name in self._styles and self._styles[name] not in found and len(found) < _LONGEST_LINEAGE:
            found.append(self._styles[name])
            name = attribute(found[-1], "basedOn")
        return found

    def style_of(self, paragraph: Element) -> str:
        name = attribute(paragraph, "pPr/pStyle")
        return name if name in self._styles else self._default

    def setting(self, paragraph: Element, path: str) -> str:
        """A paragraph property, its own or its style's."""
        owners = (paragraph, *self.lineage(self.style_of(paragraph)))
        return next(filter(None, (attribute(owner, "pPr/" + path) for owner in owners)), "")

    def heading(self, paragraph: Element) -> str:
        """Its rank, such as "title" or "heading 2", if it has one."""
        for each in self.lineage(self.style_of(paragraph))[:1]:
            if re.fullmatch(r"title|heading \d", name := attribute(each, "name").lower()):
                return name
        level = self.setting(paragraph, "outlineLvl")
        return f"heading {int(level) + 1}" if level not in ("", "9") else ""

    def inherited(self, paragraph: Element, from_table: Settings) -> Settings:
        return self._base | from_table | self._of(self.style_of(paragraph))

    def look(self, run: Element, inherited: Settings) -> Look:
        settings = inherited | self._of(attribute(run, "rPr/rStyle")) | _settings(run.iterfind("rPr"))
        look = {name: "" for tag, name in _SWITCHES.items() if settings.get(tag, "0") not in _OFF}
        if settings.get("vertAlign") in ("superscript", "subscript"):
            look[settings["vertAlign"]] = ""
        if (colour := colour_name(settings.get("color", ""))) not in ("", "black"):
            look["colour"] = colour
        if settings.get("highlight", "none") != "none":
            look["highlight"] = settings["highlight"]
        elif (shade := colour_name(settings.get("shd", ""))) not in ("", "white"):
            look["highlight"] = shade
        return look

    def in_cell(self, table: Element, edges: Sequence[str]) -> Settings:
        """What a table's style gives a cell on these edges ("firstRow", "lastColumn"), the last of them winning."""
        lineage = self.lineage(attribute(table, "tblPr/tblStyle"))[::-1]
        regions = [edge.replace("Column", "Col") for edge in edges if _is_styled(table, edge)]
        paths = ["rPr", *(f"tblStylePr[@type='{region}']/rPr" for region in regions)]
        return _settings(found for path in paths for each in lineage for found in each.iterfind(path))

    def _of(self, name: str) -> Settings:
        if name not in self._settings:
            lineage = reversed(self.lineage(name))
            self._settings[name] = _settings(found for each in lineage for found in each.iterfind("rPr"))
        return self._settings[name]


def _is_styled(table: Element, edge: str) -> bool:
    if flag := attribute(table, "tblPr/tblLook", edge):
        return is_on(flag)
    return bool(int(attribute(table, "tblPr/tblLook", default="04A0"), 16) & _LOOK_BITS[edge])


def _settings(layers: Iterable[Element]) -> Settings:
    return {each.tag: each.get("fill" if each.tag == "shd" else "val", "1") for layer in layers for each in layer}
