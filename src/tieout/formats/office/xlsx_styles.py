"""How cells look, as far as people notice it and programs keep it."""

import re
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from tieout.formats.office.colours import colour_name, theme_colours
from tieout.formats.office.objects import canonical_number
from tieout.formats.office.package import Element, attribute, is_on
from tieout.nouns import counted

_BUILT_IN = {
    **{1: "0", 2: "0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "?/?", 13: "?/?", 48: "0.0E+0", 49: "@"},
    **{15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 14: "m/d/yy", 22: "m/d/yy h:mm", 46: "[h]:mm:ss"},
    **dict.fromkeys((3, 37, 38, 41), "#,##0"),
    **dict.fromkeys((4, 39, 40, 43), "#,##0.00"),
    **dict.fromkeys((5, 6, 42), "$#,##0"),
    **dict.fromkeys((7, 8, 44), "$#,##0.00"),
    **dict.fromkeys((18, 19, 20, 21, 32, 33, 45, 47), "h:mm:ss"),
    **dict.fromkeys((27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 57, 58), "yy/m/d"),  # East Asian dates
}
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*+)[^\]]*+\]|[_*].|\[(?![hms]+\])[^\]]*\]', re.IGNORECASE)
_THEME_SLOTS = ("lt1", "dk1", "lt2", "dk2", *(f"accent{number}" for number in range(1, 7)), "hlink", "folHlink")
_PALETTE = (
    "000000 FFFFFF FF0000 00FF00 0000FF FFFF00 FF00FF 00FFFF 000000 FFFFFF FF0000 00FF00 0000FF FFFF00 FF00FF 00FFFF "
    "800000 008000 000080 808000 800080 008080 C0C0C0 808080 9999FF 993366 FFFFCC CCFFFF 660066 FF8080 0066CC CCCCFF "
    "000080 FF00FF FFFF00 00FFFF 800080 800000 008080 0000FF 00CCFF CCFFFF CCFFCC FFFF99 99CCFF FF99CC CC99FF FFCC99 "
    "3366FF 33CCCC 99CC00 FFCC00 FF9900 FF6600 666699 969696 003366 339966 003300 333300 993300 993366 333399 333333"
)
_LONGEST_CODE = 255  # as in Excel
_FONT_SWITCHES = {"b": "bold", "i": "italic", "strike": "strike"}


class CellStyle(NamedTuple):
    number: str = ""  # the number format, in words
    look: str = ""


_PLAIN = CellStyle()


class CellStyles:
    def __init__(self, root: Element, theme: Element, from_1904: bool) -> None:
        self._from_1904 = from_1904
        self._theme = theme_colours(theme)
        self._palette = [each.get("rgb", "") for each in root.iterfind("colors/indexedColors/*")] or _PALETTE.split()
        codes = _BUILT_IN | {
            int(each.get("numFmtId", "0")): each.get("formatCode", "")[:_LONGEST_CODE]
            for each in root.iterfind("numFmts/*")
        }
        fonts = dict(enumerate(map(self._font, root.iterfind("fonts/font"))))
        fills = dict(enumerate(map(self._fill, root.iterfind("fills/fill"))))
        self._styles = {
            str(index): CellStyle(
                number_format(codes.get(int(each.get("numFmtId", "0")), "")),
                ", ".join(fonts.get(int(each.get("fontId", "0")), []) + fills.get(int(each.get("fillId", "0")), [])),
            )
            for index, each in enumerate(root.iterfind("cellXfs/xf"))
        }

    def __getitem__(self, index: str) -> CellStyle:
        return self._styles.get(index, _PLAIN)

    def number(self, stored: str, style: CellStyle) -> str:
        """A stored number as it reads: a date or a time if it is shown as one."""
        if not style.number.startswith(("date", "time", "duration")) or not 0 <= (days := float(stored)) < 2_900_000:
            return canonical_number(stored)
        seconds = round(days * 86_400)
        if style.number == "duration" or (days < 1 and not style.number.startswith("date (")):
            return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        # Excel counts a 29 February 1900 that never was.
        epoch = datetime(1904, 1, 1) if self._from_1904 else datetime(1899, 12, 31 if days < 60 else 30)
        return (epoch + timedelta(seconds=seconds)).isoformat(" ").removesuffix(" 00:00:00")

    def _font(self, font: Element) -> list[str]:
        return [name for tag, name in _FONT_SWITCHES.items() if any(is_on(on.get("val", "1")) for on in font.iter(tag))]

    def _fill(self, fill: Element) -> list[str]:
        colour = fill.find("patternFill/fgColor")
        if colour is None or attribute(fill, "patternFill", "patternType") != "solid":
            return []
        rgb = colour.get("rgb", "")
        if slot := colour.get("theme"):
            rgb = self._theme.get(dict(enumerate(_THEME_SLOTS)).get(int(slot), ""), "")
        elif index := colour.get("indexed"):
            rgb = dict(enumerate(self._palette)).get(int(index), "")
        tint = float(colour.get("tint", "0"))
        name = colour_name(rgb[-6:], 1 - abs(tint), max(tint, 0))
        return [] if name in ("", "white") else [f"{name} fill"]


@lru_cache(1024)
def number_format(code: str) -> str:
    """What a format code does to a positive number, in words. Empty for the general format."""
    first = re.split(r';(?=(?:[^"]*"[^"]*")*[^"]*$)', code)[0]
    literals = "".join("".join(found) for found in _LITERAL.findall(first))
    bare = _LITERAL.sub("", first).lower()
    if "general" in bare or not bare.strip():
        return ""
    if bare == "@":
        return "text"
    if re.search(r"\[[hms]", bare):
        return "duration"
    if re.search("[ymdhs]", bare):
        date = re.sub(r"h+\W*m+|m+\W*s+|am/pm", "", bare)
        order = "".join(dict.fromkeys(re.findall("[ymd]", date)))
        return "time" if not order else f"date and time ({order})" if re.search("[hs]", bare) else f"date ({order})"
    if "?/" in bare:
        return "fraction"
    unit = re.sub(r"[\s\d#?.,()%+\-@]", "", literals + bare.replace("e+", "").replace("e-", ""))
    kind = "percent" if "%" in bare else "scientific" if re.search("e[+-]", bare) else "number"
    places = len(found[1]) if (found := re.search(r"\.([0#?]*)", bare)) else 0
    words = [f"{kind} in {unit}" if unit else kind, counted(places, "decimal")]
    return ", ".join(words + ["thousands"] * ("," in bare))
