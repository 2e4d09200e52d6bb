"""Where a reader finds a paragraph: by its clause number, or else by its heading."""

import re

from tieout.formats.office.docx_numbering import Item
from tieout.formats.office.paragraphs import Paragraph

_HAN = "[一二三四五六七八九十百千零〇]+"
_TYPED = re.compile(
    rf"""(?: (?:Article|ARTICLE|Section|SECTION|Clause|CLAUSE|§)\ ?(?:\d+(?:\.\d+)*|[IVXL]+)[.:]?
           | \d{{1,3}}(?:\.\d{{1,3}})+
         ) (?=\s+[^\sa-z]|$|[\u4e00-\u9fff])
       | (?: \d{{1,3}}(?:\.\d{{1,3}})*\. | \(?(?:\d{{1,2}}|[a-zA-Z]|[ivx]{{2,5}})\) ) (?=\s)
       | 第(?:{_HAN}|\d+)[条條章节節] | (?:{_HAN}|\d{{1,3}})、 | [（(](?:{_HAN}|\d{{1,2}})[）)]""",
    re.VERBOSE,
)
_PREFIX = re.compile(r"^(?:article|section|clause|§)\s*", re.IGNORECASE)
_SUBCLAUSE = re.compile(r"[（(]?(\w{1,5})[）)]|([a-z]{1,5})\.?")
_LONGEST_HEADING = 60


class Addresses:
    def __init__(self) -> None:
        self._heading = ""
        self._count = 0
        self._clause = ""
        self._subclauses: dict[str, str] = {}  # the label of each open level, by its form, outermost first

    def advance(self, paragraph: Paragraph, item: Item | None) -> str:
        text = " ".join(paragraph.text.split())
        if paragraph.is_heading and text:
            self._heading = text if len(text) <= _LONGEST_HEADING else text[: _LONGEST_HEADING - 1] + "…"
            self._count = 0
            if item is None and not _TYPED.match(text):
                self._clause, self._subclauses = "", {}
                return f"heading “{self._heading}”"
        else:
            self._count += 1
        if item and item.number:
            return self._enter(item.number, item)
        if typed := _TYPED.match(text):
            return self._enter(typed[0], None)
        return f"paragraph {self._count}" + (f" under “{self._heading}”" if self._heading else "")

    def _enter(self, number: str, item: Item | None) -> str:
        """The full number of a clause that may show only its last part."""
        label = _PREFIX.sub("", number).rstrip(".:、 ")
        part = _SUBCLAUSE.fullmatch(label)
        is_nested = item is not None and item.level > 0 and label.isascii() and label.isalnum()
        if not part and not is_nested:
            self._clause, self._subclauses = label, {}
        else:
            label = (part[1] or part[2]) if part else label
            form = f"{item.form} {item.level}" if item else self._form(label)
            while form in self._subclauses:
                self._subclauses.popitem()
            self._subclauses[form] = label
        return "clause " + self._clause + "".join(f"({each})" for each in self._subclauses.values())

    def _form(self, label: str) -> str:
        if not label.isascii() or label.isdigit():
            return "digits" if label.isdigit() else "ideographs"
        follows_letter = len(label) == 1 and self._subclauses.get("letters") == chr(ord(label) - 1)
        if set(label) <= set("ivx") and not follows_letter:
            return "roman"
        return "letters" if label.islower() else "capitals"
