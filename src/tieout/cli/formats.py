"""`tieout formats`."""

import sys
from collections.abc import Sequence

from tieout.cli.parser import Parser, share
from tieout.cli.streams import TIES_OUT, screen_of, write
from tieout.errors import missing_extra
from tieout.formats import known
from tieout.formats.validators import EXTRA, checks_of
from tieout.render import to_json
from tieout.render.screen import BOLD, DIM, Cell


def run(argv: Sequence[str]) -> int:
    parser = Parser("formats", "", "List the formats that tieout reads, and what it checks in each.")
    share(parser, "--json")
    write(sys.stdout, _listing(parser.parse_args(argv).json))
    return TIES_OUT


def _listing(as_json: bool) -> str:
    formats = sorted(known(), key=lambda entry: (entry.family, entry.name.lower()))
    screen = screen_of(sys.stdout)
    if as_json:
        fields = ("name", "family", "record", "key", "suffixes", "filenames")
        listed = [
            {field: getattr(entry, field) for field in fields}
            | {"checks": [each._asdict() for each in checks_of(entry)]}
            for entry in formats
        ]
        return to_json(listed, screen.encoding)
    rows = [[Cell(title, BOLD) for title in ("format", "family", "record", "files, then checks")]]
    for entry in formats:
        files = " ".join((*entry.suffixes, *entry.filenames)) or "(known by content)"
        rows.append([Cell(text) for text in (entry.name, entry.family, entry.record, files)])
        if checks := "; ".join(each.text + "*" * each.optional for each in checks_of(entry)):
            rows.append([Cell(""), Cell(""), Cell(""), Cell(checks, DIM)])
    lines = [line for row in screen.table(rows) for line in row]
    lines += [
        "",
        str(missing_extra("*", EXTRA)),
        "Any other text is read generically. Any other binary is compared by hash.",
        "",
    ]
    return "\n".join(lines)
