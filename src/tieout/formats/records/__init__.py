"""Formats made of line and block records. Each reader is imported when a file first needs it."""

import re
from collections.abc import Callable
from importlib import import_module
from typing import Any

from tieout.formats.base import Format


def _deferred(path: str) -> Callable[..., Any]:
    module, function = path.split(".")
    return lambda *arguments: getattr(import_module(f"{__name__}.{module}"), function)(*arguments)


def _opens(pattern: str) -> Callable[[str], bool]:
    """Recognises a file by how it begins."""
    return lambda head: bool(re.match(pattern, head.lstrip()))


def _mostly(pattern: str, share: float, ignoring: str = "#") -> Callable[[str], bool]:
    """Recognises a file by the share of its lines that begin this way, so that prose quoting a few does not pass."""

    def sniff(head: str) -> bool:
        lines = [line for line in head.split("\n") if line.strip() and not line.lstrip().startswith(ignoring)]
        return bool(lines) and sum(bool(re.match(pattern, line)) for line in lines) >= share * len(lines)

    return sniff


def _both(first: Callable[[str], bool], pattern: str) -> Callable[[str], bool]:
    return lambda head: bool(re.search(pattern, head, re.M)) and first(head)


def _format(
    name: str,
    record: str,
    suffixes: str,
    read: str,
    validate: str = "",
    *,
    key: str = "",
    filenames: tuple[str, ...] = (),
    sniff: Callable[[str], bool] | None = None,
) -> Format:
    check = _deferred(validate) if validate else None
    return Format(name, "records", record, key, tuple(suffixes.split()), filenames, sniff, _deferred(read), None, check)


_LEDGER = _both(
    _mostly(r"\d{4}[-/.]\d\d?[-/.]\d\d?[ =]|\s+[(\[]?\w[\w -]*:\w", 0.7, ";"),
    r"^\d{4}[-/.]\d\d?[-/.]\d\d?[ =].*\n(?:[ \t]+;.*\n)*[ \t]+\w[\w-]*:\w.*(?:  |\t).*\d",
)
_ZONE_TYPES = "A|AAAA|CAA|CNAME|DNSKEY|DS|MX|NS|PTR|SOA|SRV|SSHFP|TLSA|TXT"
_ZONE = _both(
    _mostly(
        rf"\$(?:ORIGIN|TTL|INCLUDE)\s|\S*\s+(?:(?:IN|\d\w*)\s+)*(?:{_ZONE_TYPES})\s+\S|\s*(?:\d\w*\s*(?:[;)]|$)|\))",
        0.7,
        ";",
    ),
    rf"^\$(?:ORIGIN|TTL)\s|\sIN\s+(?:\d\w*\s+)?(?:{_ZONE_TYPES})\s|\s(?:A\s+\d+\.\d+\.\d+\.\d+|(?:MX\s+\d+|CNAME)\s+\S+\.)\s*$",
)
_EMAIL = _both(
    _opens(r"(?i)From \S.*\d\d:\d\d.*\n[\w-]+:|(?=(?:.+\n)*From:.*@)(?=(?:.+\n)*Subject:)[\w-]+:"),
    r"(?i)^(?:Date|Message-ID|Received|Return-Path):",
)
_METAR = _both(
    _mostly(r"\s*(?:(?:METAR|SPECI|TAF|COR|AMD) +)*[A-Z][A-Z\d]{3} \d{6}Z|\s*(?:FM\d{6}|TEMPO|BECMG|PROB\d\d) ", 0.4),
    r"\d\d(?:KT|MPS)\b",
)

FORMATS: tuple[Format, ...] = (
    _format("ledger", "transaction", ".ledger .journal .hledger .ldg", "ledger.read", "ledger.validate", sniff=_LEDGER),
    _format("beancount", "transaction", ".beancount .bean", "ledger.read", "ledger.validate"),
    _format("icalendar", "event", ".ics .ical .ifb", "ical.read", key="UID", sniff=_opens("BEGIN:VCALENDAR")),
    _format("vcard", "contact", ".vcf .vcard", "ical.read", key="UID", sniff=_opens("BEGIN:VCARD")),
    _format("pgn", "game", ".pgn", "pgn.read", sniff=_opens(r'\[Event ".*"\]\s*\[\w+ "')),
    _format(
        "cif",
        "row",
        ".cif .mmcif",
        "cif.read",
        "cif.validate",
        sniff=_opens(r"(?:#.*\s+)*+data_\S+\s+(?:#.*\s+)*+(?:_\w|loop_)"),
    ),
    _format(
        "zone",
        "record",
        ".zone",
        "zone.read",
        sniff=_ZONE,
        filenames=("db.*.org", "db.*.com", "db.*.net", "db.*.edu", "db.*.arpa"),
    ),
    _format(
        "edifact",
        "message",
        ".edi .edifact",
        "edi.read_edifact",
        "edi.validate",
        key="message reference",
        sniff=_opens(r"UNA[^\w\s]{4}[^\w]{2}|UN[BH]\+\w"),
    ),
    _format(
        "x12",
        "message",
        ".x12",
        "edi.read_x12",
        "edi.validate",
        key="control number",
        sniff=_opens(r"ISA([^\w\s])\d\d\1"),
    ),
    _format("email", "message", ".eml .mbox .mbx", "mail.read", key="Message-ID", sniff=_EMAIL),
    _format(
        "ls",
        "entry",
        "",
        "listing.read_ls",
        key="path",
        sniff=_both(
            _mostly(r"\s*(?:\d+ +)?[-bcdlps][-rwxsStT]{9}\S? +\d|total \d|\S+:$", 0.7), r"[-bcdlps][-rwxsStT]{9}\S? +\d"
        ),
    ),
    _format("file-tree", "entry", "", "listing.read_tree", sniff=_mostly(r"[\s│|]*(?:[├└]──|[|`]--) \S", 0.6)),
    _format(
        "gedcom",
        "person",
        ".ged .gedcom",
        "gedcom.read",
        "gedcom.validate",
        key="cross-reference",
        sniff=_opens(r"0 HEAD\s+1 "),
    ),
    _format(
        "adif",
        "QSO",
        ".adi .adif",
        "adif.read",
        "adif.validate",
        sniff=_both(_mostly(r"(?i).*<(?:\w+:\d+|eo[hr])>", 0.5), r"(?i)<call:\d+>"),
    ),
    _format(
        "sdf",
        "molecule",
        ".sdf .sd .mol",
        "sdf.read",
        "sdf.validate",
        sniff=_opens(r"(?:.*\n){0,3}[ \d]{4,6}.*V[23]000\s*\n"),
    ),
    _format("obj", "group", ".obj", "wavefront.read_obj", "wavefront.validate_obj", key="name"),
    _format("mtl", "material", ".mtl", "wavefront.read_mtl", key="name"),
    _format(
        "pdb", "atom", ".pdb", "pdb.read", sniff=_mostly(r"(?:ATOM  |HETATM|ANISOU)[ \d]{4}\d |REMARK [ \d]{2}\d", 0.5)
    ),
    _format(
        "tle",
        "satellite",
        ".tle .3le .2le",
        "tle.read",
        "tle.validate",
        key="catalog number",
        sniff=_mostly(r"[12] [ \dA-Z][ \d]{3}\d[A-Z ] [-+ .\dA-Z]{55}", 0.5),
    ),
    _format(
        "srt", "cue", ".srt", "subtitles.read", "subtitles.validate", sniff=_opens(r"\d+ *\n\d\d:\d\d:\d\d,\d+ --> ")
    ),
    _format("webvtt", "cue", ".vtt", "subtitles.read", "subtitles.validate", sniff=_opens(r"WEBVTT\s")),
    _format("po", "entry", ".po .pot", "po.read", "po.validate", key="msgctxt and msgid"),
    _format(
        "conllu",
        "sentence",
        ".conllu",
        "conllu.read",
        "conllu.validate",
        key="sent_id",
        sniff=_both(_mostly(r"\d[-.\d]*(?:\t[^\t]+){9}$", 0.8), r"^# (?:sent_id|text) = "),
    ),
    _format("metar", "report", ".metar .taf", "metar.read", key="station and time", sniff=_METAR),
    _format(
        "notam",
        "notice",
        ".notam",
        "notam.read",
        key="number",
        sniff=_opens(r"(?:.*\n){0,8}\(?[A-Z]\d{4}/\d\d +NOTAM[NRC].*\s+Q\)"),
    ),
    _format("m3u", "track", ".m3u .m3u8", "m3u.read", sniff=_opens("#EXTM3U")),
    _format(
        "bibtex",
        "entry",
        ".bib",
        "bibtex.read",
        key="citation key",
        sniff=_opens(r"(?:%.*\s+)*+@[A-Za-z]+\{[^\s,]+,\s*\w+\s*="),
    ),
    _format("marc", "record", ".mrk", "marc.read", key="control number", sniff=_opens(r"=LDR  ")),
    _format(
        "fasta",
        "sequence",
        ".fasta .fa .faa .fna .ffn",
        "fasta.read",
        key="identifier",
        sniff=_opens(r">\S.*\n[A-Z*-]{20,}\n"),
    ),
)
