"""Knowing a record format by its first lines. A wrong guess is worse than none, so each asks for strong evidence."""

import re
from collections.abc import Callable

Sniffer = Callable[[str], bool]


def _opens(pattern: str) -> Sniffer:
    return lambda head: bool(re.match(pattern, head.lstrip()))


def _mostly(line: str, share: float, *, holding: str = "", comment: str = "#") -> Sniffer:
    """By the share of lines that begin this way, so that prose quoting a few does not pass.

    Where such lines are weak evidence, the text must also match `holding` somewhere.
    """

    def sniff(head: str) -> bool:
        if not re.search(holding, head, re.M):
            return False
        lines = [text for text in head.split("\n") if text.strip() and not text.lstrip().startswith(comment)]
        return bool(lines) and sum(bool(re.match(line, text)) for text in lines) >= share * len(lines)

    return sniff


_DATE = r"\d{4}[-/.]\d\d?[-/.]\d\d?[ =]"
_MODE = r"[-bcdlps][-rwxsStT]{9}\S? +\d"
_RR = "(?:A|AAAA|CAA|CNAME|DNSKEY|DS|MX|NS|PTR|SOA|SRV|SSHFP|TLSA|TXT)"

adif = _mostly(r"(?i).*<(?:\w+:\d+|eo[hr])>", 0.5, holding=r"(?i)<call:\d+>")
bibtex = _opens(r"(?:%.*\s+)*+@[A-Za-z]+\{[^\s,]+,\s*\w+\s*=")
cif = _opens(r"(?:#.*\s+)*+data_\S+\s+(?:#.*\s+)*+(?:_\w|loop_)")
conllu = _mostly(r"\d[-.\d]*(?:\t[^\t]+){9}$", 0.8, holding=r"^# (?:sent_id|text) = ")
edifact = _opens(r"UNA[^\w\s]{3}\W{3}|UN[BH]\+\w")
email = _opens(
    r"From \S.*\d\d:\d\d.*+\n[\w-]+:"
    r"|(?i:(?=(?:.+\n)*From:.*@)(?=(?:.+\n)*Subject:)(?=(?:.+\n)*(?:Date|Message-ID):))[\w-]+:"
)
fasta = _opens(r">\S.*\n[A-Z*-]{20,}\n")
file_tree = _mostly(r"[\s│|]*(?:[├└]──|[|`]--)\s\S", 0.6)
gedcom = _opens(r"0 HEAD\s+1 ")
icalendar = _opens("BEGIN:VCALENDAR")
ledger = _mostly(
    rf"{_DATE}|\s++[(\[]?\w[\w -]*+:\w",
    0.7,
    holding=rf"^{_DATE}.*\n(?:[ \t]+;.*\n)*+[ \t]+\w[\w-]*:\w(?>.*?(?:  |\t)).*\d",
    comment=";",
)
ls = _mostly(rf"\s*+(?:\d+ +)?{_MODE}|total \d|\S+:$", 0.7, holding=_MODE)
m3u = _opens("#EXTM3U")
marc = _opens("=LDR  ")
metar = _mostly(
    r"\s*+(?:(?:(?:METAR|SPECI|TAF|COR|AMD) +)*[A-Z][A-Z\d]{3} \d{6}Z|(?:FM\d{6}|TEMPO|BECMG|PROB\d\d) )",
    0.4,
    holding=r"\d\d(?:KT|MPS)\b",
)
notam = _opens(r"(?:.*\n){0,8}\(?[A-Z]\d{4}/\d\d +NOTAM[NRC].*\s+Q\)")
pdb = _mostly(r"(?:ATOM  |HETATM|ANISOU)[ \d]{4}\d |REMARK [ \d]{2}\d", 0.5)
pgn = _opens(r'\[Event ".*"\]\s*\[\w+ "')
sdf = _opens(r"(?:.*\n){0,3}[ \d]{4}.*V[23]000 *\n")
srt = _opens(r"\d+ *\n\d\d:\d\d:\d\d,\d+ --> ")
tle = _mostly(r"[12] [ \dA-Z][ \d]{3}\d[A-Z ] [-+ .\dA-Z]{55}", 0.5)
vcard = _opens("BEGIN:VCARD")
webvtt = _opens(r"WEBVTT\s")
x12 = _opens(r"ISA([^\w\s])\d\d\1")
zone = _mostly(
    rf"\$(?:ORIGIN|TTL|INCLUDE)\s|\S*+\s++(?:(?:IN|\d\w*+)\s++)*+{_RR}\s+\S|\s*+(?:\d\w*+\s*+)*+(?:[;)]|$)",
    0.7,
    holding=rf"^\$(?:ORIGIN|TTL)\s|\sIN\s++(?:\d\w*\s+)?{_RR}\s|\s(?:A\s+(?:\d+\.){{3}}\d+|(?:MX\s+\d+|CNAME)\s+\S+\.)$",
    comment=";",
)
