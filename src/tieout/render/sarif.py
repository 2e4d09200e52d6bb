"""SARIF 2.1.0, for code scanning."""

from __future__ import annotations

import os
import re
from pathlib import Path
from urllib.parse import quote

from tieout.render import wording
from tieout.render.screen import Screen
from tieout.render.wording import Origin
from tieout.report import Finding, Location, Report, Unverified

Object = dict[str, object]

MAX_RESULTS = 25_000  # GitHub refuses a run with more
_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"damage": "error", "unexplained": "warning"}


def to_sarif(report: Report, before: Origin, after: Origin, version: str) -> Object:
    """Each origin must give its files the paths by which a viewer finds them. `version` is tieout's own."""
    findings = wording.most_serious(report.findings, MAX_RESULTS)
    kinds = sorted({finding.kind for finding in findings})
    rules = [_rule(kind, wording.voice(report).remedy) for kind in kinds]
    notes = [_notification(item) for item in report.unverified]
    if left_out := len(report.findings) - len(findings):
        notes.append({"level": "warning", "message": {"text": f"{left_out:,} more findings are not listed."}})
    run = {
        "tool": {"driver": {"name": "tieout", "version": version, "rules": rules}},
        "invocations": [{"executionSuccessful": not wording.is_cut_short(report), "toolExecutionNotifications": notes}],
        "results": [_result(finding, kinds.index(finding.kind), before, after) for finding in findings],
        "properties": {"verdict": report.verdict},
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(kind: str, remedy: str) -> Object:
    title, meaning = wording.explained(kind)
    return {
        "id": kind,
        "shortDescription": {"text": title},
        "fullDescription": {"text": meaning},
        "help": {"text": f"{meaning} {remedy}"},
    }


def _result(finding: Finding, rule: int, before: Origin, after: Origin) -> Object:
    # The edited file comes first: it is the one that a viewer has open.
    sides = ((finding.after, after), (finding.before, before))
    places = [_location(location, origin) for location, origin in sides if location]
    address = next((location.address for location, _ in sides if location and location.address), None)
    said = f"{wording.explained(finding.kind)[0]}{f' at {address}' if address else ''}: {finding.message}"
    return {
        "ruleId": finding.kind,
        "ruleIndex": rule,
        "level": _LEVELS[finding.level],
        "message": _message(said),
        "locations": places[:1],
        "relatedLocations": [{**place, "message": {"text": "In the original"}} for place in places[1:]],
        "partialFingerprints": {"tieoutFinding/v1": finding.id},
    }


def _location(location: Location, origin: Origin) -> Object:
    # GitHub shows no result without a line, so a whole file or an Office address is put on the first.
    region: Object = {"startLine": location.line or 1, "endLine": location.end_line or location.line or 1}
    place: Object = {"physicalLocation": {"artifactLocation": {"uri": _uri(origin.path(location))}, "region": region}}
    if location.address:
        place["logicalLocations"] = [{"name": Screen().escape(location.address)}]
    return place


def _uri(path: str) -> str:
    return Path(path).as_uri() if os.path.isabs(path) else quote(os.fsencode(Path(path).as_posix()))


def _notification(item: Unverified) -> Object:
    place = f" ({Origin('', '').place(item.where)})" if item.where else ""
    return {"level": "error" if item.cut_short else "note", "message": _message(f"Not verified: {item.message}{place}")}


def _message(text: str) -> Object:
    """In SARIF, brackets make a link and braces a placeholder."""
    text = re.sub(r"[\\\[\]]", r"\\\g<0>", Screen().escape(text))
    return {"text": text.replace("{", "{{").replace("}", "}}")}
