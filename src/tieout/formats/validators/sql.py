"""The tables and columns that keys, indexes and inserts name. Read by pattern, so that any dialect will do."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tieout.document import Document
from tieout.formats.validators.links import Link, Side, blanked

_WORD = r'(?:"[^"\n]{1,200}"|`[^`\n]{1,200}`|\[[^\]\n]{1,200}\]|[\w$#]++)'
_TABLE = rf"(?P<schema>(?:{_WORD}\.){{0,3}})(?P<table>{_WORD})"
_COLUMNS = r"\((?P<columns>[^();]*+)\)"
_INERT = re.compile(r"--.*|/\*(?s:.*?)(?:\*/|\Z)|'[^']*+'")
_CREATE = re.compile(
    rf"(?i)\bCREATE\s+(?:\w+\s+){{0,4}}?(?:TABLE|VIEW)\s+(?:IF\s+NOT\s+EXISTS\s+)?{_TABLE}\s*(?P<body>\()?"
)
_ALTER = re.compile(rf"(?i)\bALTER\s+TABLE\s+(?:IF\s+EXISTS\s+)?(?:ONLY\s+)?{_TABLE}")
_GAINED = re.compile(
    rf"(?i)\b(?:ADD\s+(?:COLUMN\s+)?(?:IF\s+NOT\s+EXISTS\s+)?|TO\s+|CHANGE\s+(?:COLUMN\s+)?{_WORD}\s+)({_WORD})"
)
_RENAMED = re.compile(rf"(?i)\bRENAME\s+(?:TABLE\s+\S+\s+)?TO\s+{_TABLE}")
_OWN_KEY = re.compile(rf"(?i)\b(?:(?:PRIMARY|FOREIGN)\s+KEY|UNIQUE)\s*+(?:\w++\s*+)?{_COLUMNS}")
_USE = re.compile(
    rf"(?i)\b(?:REFERENCES|INSERT\s+INTO|INDEX\s+(?:\S++\s+){{0,5}}?ON(?:\s+ONLY)?)\s+{_TABLE}"
    rf"(?:\s+USING\s+\w+)?\s*(?:{_COLUMNS})?"
)
_BORROWS = re.compile(r"(?i)[(,]\s*LIKE\b|\bINHERITS\b|\bSELECT\b|\bUSING\b")
_PLAIN_COLUMN = re.compile(rf"(?i)\s*({_WORD})(?:\s+(?:ASC|DESC))?\s*")
_FEWEST_TABLES = 3


class _Table(NamedTuple):
    home: str
    columns: set[str]  # empty where they cannot all be known


class _Use(NamedTuple):
    offset: int
    table: str
    columns: str
    qualified: bool = False  # by a schema, which may be another script's


def links(side: Side) -> Iterator[Link]:
    scripts = [(script, list(_statements(script))) for script in (*side.edited("sql"), *side.unchanged(".sql", ".ddl"))]
    tables = _tables(scripts)
    for script, statements in scripts:
        uses = [use for offset, statement in statements for use in _uses(statement, offset)]
        # A script that makes all but one of the tables that it uses is a whole schema, and not one step of many.
        named = {use.table for use in uses}
        whole = side.is_revised(script) and len(named - tables.keys()) == 1 and len(named) > _FEWEST_TABLES
        for use in uses:
            table = tables.get(use.table)
            if not table:
                yield Link(script, use.offset, "table", use.table, False, whole and not use.qualified)
                continue
            yield Link(script, use.offset, "table", use.table, True, home=table.home)
            for column in _names(use.columns) if table.columns else ():
                name, found = f"{use.table}.{column}", column in table.columns
                yield Link(script, use.offset, "column", name, found, table.home == script.name, table.home)


def _statements(script: Document) -> Iterator[tuple[int, str]]:
    text = _INERT.sub(lambda found: blanked(found[0]), script.text)
    offset = 0
    # Some dialects need no semicolon.
    for statement in re.split(r"(?im)(?<=;)|^(?=CREATE\s|ALTER\s+TABLE\s|INSERT\s)", text):
        yield offset, statement
        offset += len(statement)


def _plain(word: str) -> str:
    return word.strip('"`[]').lower()


def _names(columns: str) -> list[str]:
    return [_plain(found[1]) for column in columns.split(",") if (found := _PLAIN_COLUMN.fullmatch(column))]


def _tables(scripts: list[tuple[Document, list[tuple[int, str]]]]) -> dict[str, _Table]:
    """Every table and column that any statement makes, whatever a later one drops."""
    tables: dict[str, _Table] = {}
    statements = [(script.name, statement) for script, each in scripts for _, statement in each]
    for home, statement in statements:
        if made := _CREATE.search(statement):
            table = tables.setdefault(_plain(made["table"]), _Table(home, set()))
            if made["body"] and not _BORROWS.search(statement):
                table.columns.update(_defined(statement[made.end() :]))
        elif renamed := _RENAMED.search(statement):
            tables[_plain(renamed["table"])] = _Table(home, set())
    for _, statement in statements:
        altered = _ALTER.search(statement)
        if altered and (known := tables.get(_plain(altered["table"]))) and known.columns:
            known.columns.update(map(_plain, _GAINED.findall(statement)), _defined(statement))
    return tables


def _defined(body: str) -> Iterator[str]:
    """The first word of each item of a list."""
    depth, opens_item = 0, True
    for token in re.findall(rf"{_WORD}|[(),]", body):
        if opens_item:
            yield _plain(token)
        depth += (token == "(") - (token == ")")
        opens_item = token == "," and depth == 0


def _uses(statement: str, offset: int) -> Iterator[_Use]:
    if owner := _CREATE.search(statement) or _ALTER.search(statement):
        for key in _OWN_KEY.finditer(statement):
            yield _Use(offset + key.start(), _plain(owner["table"]), key["columns"])
    if not re.match(r"(?i)\s*(?:GRANT|REVOKE)\b", statement):
        for use in _USE.finditer(statement):
            yield _Use(offset + use.start(), _plain(use["table"]), use["columns"] or "", bool(use["schema"]))
