"""The automatic numbers that Word shows beside paragraphs."""

import re
from typing import NamedTuple

from tieout.formats.office.docx_styles import Styles
from tieout.formats.office.numerals import numeral
from tieout.formats.office.package import Element, attribute

_PLACEHOLDER = re.compile(r"%([1-9])")
_LONGEST_LABEL = 255  # it is spelled out for each paragraph of the list


class Item(NamedTuple):
    """A paragraph's place in a list."""

    level: int  # from 0
    form: str  # "decimal", "lowerRoman", "bullet"
    number: str  # as shown; empty for a bullet


class Numbering:
    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        self._lists = {each.get("numId", ""): each for each in root.iterfind("num")}
        self._definitions = {each.get("abstractNumId", ""): each for each in root.iterfind("abstractNum")}
        self._linked = {attribute(each, "styleLink"): each for each in self._definitions.values()}
        self._counts: dict[Element, dict[int, int]] = {}  # lists with one definition count on from each other
        self._begun: set[tuple[Element, int]] = set()

    def advance(self, paragraph: Element) -> Item | None:
        """Count the next paragraph."""
        instance = self._lists.get(self._styles.setting(paragraph, "numPr/numId"))
        definition = self._definitions.get(attribute(instance, "abstractNumId"))
        if instance is None or definition is None:
            return None
        if link := attribute(definition, "numStyleLink"):
            definition = self._linked.get(link, definition)
        found = (*definition.iterfind("lvl"), *instance.iterfind("lvlOverride/lvl"))
        levels = {int(each.get("ilvl", "0")): each for each in found}
        depth = self._depth(paragraph, levels)
        if depth not in levels:
            return None
        counts = self._counts.setdefault(definition, {})
        self._count(instance, levels, counts, depth)
        form = attribute(levels[depth], "numFmt", default="decimal")
        if form == "bullet":
            return Item(depth, form, "")
        is_legal = levels[depth].find("isLgl") is not None

        def spell(placeholder: re.Match[str]) -> str:
            level = int(placeholder[1]) - 1
            return numeral(counts.get(level, 1), "decimal" if is_legal else attribute(levels.get(level), "numFmt"))

        number = _PLACEHOLDER.sub(spell, attribute(levels[depth], "lvlText")[:_LONGEST_LABEL]).strip()
        return Item(depth, form, number) if number else None

    def _depth(self, paragraph: Element, levels: dict[int, Element]) -> int:
        if level := self._styles.setting(paragraph, "numPr/ilvl"):
            return int(level)
        name = self._styles.style_of(paragraph)
        return next((depth for depth, level in levels.items() if attribute(level, "pStyle") == name), 0)

    def _count(self, instance: Element, levels: dict[int, Element], counts: dict[int, int], depth: int) -> None:
        for level in sorted(each for each in levels if each <= depth):
            override = attribute(instance, f"lvlOverride[@ilvl='{level}']/startOverride")
            restarts = level == depth and bool(override) and (instance, level) not in self._begun
            if restarts or level not in counts:
                counts[level] = int(override or attribute(levels[level], "start", default="0"))
            elif level == depth:
                counts[level] += 1
        self._begun.add((instance, depth))
        for level in [each for each in counts if each > depth]:
            if depth < int(attribute(levels.get(level), "lvlRestart", default=str(level))):
                del counts[level]
