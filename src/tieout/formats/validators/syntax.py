"""Whether code parses: SQL by sqlglot, and programs by their tree-sitter grammars."""

import os
import re
import subprocess
import sys
from bisect import bisect_right
from collections.abc import Iterator
from importlib.util import find_spec

from tieout.document import Document, Problem

_GRAMMARS = {"go": "go", "rust": "rust", "javascript": "javascript", "terraform": "hcl", "c": "java"}
_TYPED = {"ts": "language_typescript", "mts": "language_typescript", "tsx": "language_tsx"}
_SECONDS = 10  # for a file, and as many again for each megabyte: over ten times what sound code takes

_DIALECTS = ("postgres", "mysql", "sqlite", "tsql", "oracle", "snowflake", "bigquery", "duckdb", "spark", "clickhouse")
_LITERAL = r"'(?:\\.|[^'\\])*+'|\$(?P<tag>\w*+)\$(?s:.*?)(?:\$(?P=tag)\$|\Z)"
_COMMENT = r"--.*|/\*(?s:.*?)(?:\*/|\Z)"
_STATEMENT = re.compile(rf"(?:\s++|{_COMMENT})*+(?P<body>(?:{_LITERAL}|{_COMMENT}|[^;])++)")
# Procedures and administration are where dialects differ most, and where the library is least complete.
_PORTABLE = re.compile(r"(?i)(?:SELECT|WITH|INSERT|UPDATE|DELETE|CREATE\s+(?:UNIQUE\s+)?(?:TABLE|VIEW|INDEX))\b")
_LONGEST_STATEMENT = 100_000  # characters. Longer ones are rows of data, and would take seconds each


def program(document: Document) -> Iterator[Problem]:
    """Raises TimeoutError if the parser runs out of time or memory."""
    typed = _TYPED.get(document.name.rpartition(".")[2].lower())
    package = f"tree_sitter_{'typescript' if typed else _GRAMMARS[document.format]}"
    if not (find_spec("tree_sitter") and find_spec(package)):
        raise ImportError(package)
    source = document.text.encode(errors="replace") + b"\n"
    # -P keeps the script's folder off the module path, where its neighbours would hide libraries.
    command = [
        sys.executable,
        "-P",
        os.path.join(os.path.dirname(__file__), "grammar.py"),
        package,
        typed or "language",
    ]
    try:
        seconds = _SECONDS * (1 + len(source) / 1e6)
        said = subprocess.run(command, input=source, capture_output=True, check=True, timeout=seconds).stdout
    except (subprocess.SubprocessError, OSError) as error:
        raise TimeoutError from error
    if said:
        start, _, missing = said.decode(errors="replace").partition(" ")
        offset = len(source[: int(start)].decode(errors="ignore"))
        fault = f": {missing} is missing" if missing else f" at {_opening(document.text, offset)}"
        yield Problem(f"the code does not parse{fault}", offset)


def _opening(text: str, offset: int) -> str:
    return "“" + text[offset : offset + 40].strip().partition("\n")[0] + "”"


def statements(document: Document) -> Iterator[Problem]:
    import logging

    import sqlglot

    def parses(statement: str, dialect: str) -> bool:
        try:
            sqlglot.parse(statement, dialect)
        except sqlglot.errors.SqlglotError:
            return False
        except Exception:  # the library's own failure says nothing about the statement
            return True
        return True

    logging.getLogger("sqlglot").setLevel(logging.ERROR)  # it warns of each statement that it only skims
    seen: set[str] = set()
    spans = [edge for record in document.root.children for edge in (record.start, record.end)]
    for found in _STATEMENT.finditer(document.text):
        first, last = (bisect_right(spans, edge) for edge in (found.start("body"), found.end() - 1))
        in_a_record = first % 2 or first != last
        if not in_a_record or len(found["body"]) > _LONGEST_STATEMENT:
            continue
        # A dump holds a great many statements that differ only in their values.
        shape = re.sub(rf"{_LITERAL}|\b\d+\b", "0", found["body"])
        if _PORTABLE.match(shape) and shape not in seen:
            seen.add(shape)
            if not any(parses(found["body"], dialect) for dialect in _DIALECTS):
                offset = found.start("body")
                yield Problem(f"the statement {_opening(document.text, offset)} does not parse", offset)
                return
