"""METAR observations and TAF forecasts: a value for each coded group."""

import re

from tieout.document import Node
from tieout.formats.records.spans import Span, follows, group, joined, lines, runs, unwrap, whole
from tieout.formats.records.trees import record, root

_OPENING = re.compile(
    r"\s*+(?:(?P<type>METAR|SPECI|TAF)\s++)?(?:(?P<modifier>COR|AMD)\s++)?(?P<station>[A-Z][A-Z\d]{3})\s++"
    r"(?:(?P<time>\d{6}Z)(?![^\s=])|(?=\d{4}/\d{4}))"
)
_PHENOMENA = "MI|PR|BC|DR|BL|SH|TS|FZ|DZ|RA|SN|SG|IC|PL|GR|GS|UP|BR|FG|FU|VA|DU|SA|HZ|PY|PO|SQ|FC|SS|DS"
_GROUPS = {
    "modifier": r"AUTO|COR|AMD|NIL|CNL|CC[A-Z]",
    "period": r"\d{4}/\d{4}",
    "wind": r"(?:\d{3}|VRB|///)P?[\d/]{2,3}(?:GP?\d{2,3})?(?:KT|MPS|KMH|MPH)",
    "wind_variation": r"\d{3}V\d{3}",
    "visibility": r"CAVOK|\d{4}(?:NDV|[NSEW]{1,2})?|////|[PM]?(?:\d )?[\d/.]++(?:SM|KM)|\d++M",
    "runway": r"R\d\d[LCR]?/[^\s=]++",
    "weather": rf"(?:[-+]|VC|RE)?(?:{_PHENOMENA})++|NSW",
    "cloud": r"(?:FEW|SCT|BKN|OVC|VV|///)[\d/]{3}(?:CB|TCU|///)?|SKC|CLR|NSC|NCD",
    "temperature": r"(?:[M-]?\d{1,3}|//)/(?:[M-]?\d{1,3}|//)?|T[XN]M?\d\d/\d{4}Z",
    "pressure": r"[AQ][\d/]{4}|QNH\d{4}INS",
    "sea": r"WM?[\d/]{2}/[SH][\d/]{1,3}",
    "colour_state": r"(?:BLACK|BLU\+?|WHT|GRN|YLO[12]?|AMB|RED)++",
    "trend": r"NOSIG|BECMG|TEMPO|INTER|PROB\d\d|(?:FM|TL|AT)\d{4,6}",
    "remarks": r"RMK(?:\s[^=]*+)?",
    "group": r"[^\s=]++",
}
_GROUP = re.compile("|".join(rf"(?P<{name}>{pattern})(?![^\s=])" for name, pattern in _GROUPS.items()) + "|=")


def read(text: str) -> Node:
    return root(text, (node for block in runs(lines(whole(text)), _continues) for node in _report(block)))


def _continues(block: list[Span], line: Span) -> bool:
    if not follows(block, line) or block[-1].text.rstrip().endswith("="):
        return False
    if block[-1].text.strip() in ("TAF", "TAF AMD", "TAF COR"):
        return len(block) == 1
    if line.match(_OPENING) or not joined(block).match(_OPENING):
        return False
    first = line.strip().match(_GROUP)
    return line.indented or bool(first and first.lastgroup not in ("group", "visibility"))


def _report(block: list[Span]) -> list[Node]:
    span = joined(block)
    opening = span.match(_OPENING)
    if not opening:
        return [line.comment() if line.text.startswith("#") else line.loose() for line in block]
    fields = [group(opening, name).leaf(name) for name, text in opening.groupdict().items() if text]
    key = " ".join(field.text for field in fields)
    for match in span.at(opening.end()).finditer(_GROUP):
        fields.append(group(match).leaf(match.lastgroup, read=unwrap) if match.lastgroup else group(match).syntax())
    return [record("report", fields, key=key)]
