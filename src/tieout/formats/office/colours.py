"""Colours by their everyday names. Programs round a theme's tints differently, so exact values do not last."""

import colorsys
import re

from tieout.formats.office.package import Element

_HUES = ((14.5, "red"), (42.5, "orange"), (70.5, "yellow"), (165.5, "green"), (255.5, "blue"), (335.5, "purple"))
_PRESETS = {"black": "000000", "white": "FFFFFF", "red": "FF0000", "green": "008000", "blue": "0000FF"}


def colour_name(rgb: str, scale: float = 1.0, offset: float = 0.0) -> str:
    """The name of RRGGBB with its lightness scaled and shifted, or "" if that is no colour."""
    if not re.fullmatch(r"[0-9A-Fa-f]{6}", rgb):
        return ""
    hue, lightness, saturation = colorsys.rgb_to_hls(*(byte / 255 for byte in bytes.fromhex(rgb)))
    lightness = lightness * scale + offset
    if lightness < 0.11:
        return "black"
    if lightness > 0.985:
        return "white"
    if saturation < 0.13:
        return "grey"
    return next((name for limit, name in _HUES if hue * 360 < limit), "red")


def theme_colours(theme: Element) -> dict[str, str]:
    """RRGGBB by slot: dk1, lt1, accent1 and so on."""
    return {slot.tag: _rgb(slot[0]) for slot in theme.iterfind("themeElements/clrScheme/*") if len(slot)}


def drawing_colour(colour: Element, theme: dict[str, str]) -> str:
    """The name of a DrawingML colour."""
    rgb = theme.get(colour.get("val", ""), "") if colour.tag == "schemeClr" else _rgb(colour)
    changes = {
        change.tag: int(change.get("val", "0")) / 100_000 for change in colour if change.get("val", "").isdigit()
    }
    tint = changes.get("tint", 1.0)
    return colour_name(rgb, changes.get("lumMod", 1.0) * tint, changes.get("lumOff", 0.0) * tint + 1 - tint)


def _rgb(colour: Element) -> str:
    value = colour.get("lastClr") or colour.get("val", "")
    return _PRESETS.get(value, value)
