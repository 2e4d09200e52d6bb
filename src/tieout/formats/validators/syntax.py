"""Whether code parses: SQL by sqlglot, and programs by their tree-sitter grammars."""

import re
from collections.abc import Iterator
from importlib import import_module

from tieout.document import Document, Problem

_GRAMMARS = {"go": "go", "rust": "rust", "javascript": "javascript", "terraform": "hcl", "shell": "bash", "c": "java"}
_TYPED = {"ts": "language_typescript", "mts": "language_typescript", "tsx": "language_tsx"}

_DIALECTS = ("postgres", "mysql", "sqlite", "tsql", "oracle", "snowflake", "bigquery", "duckdb", "spark", "clickhouse")
_LITERAL = r"'(?:\\.|[^'\\])*+'|\$(?P<tag>\w*+)\$(?s:.*?)(?:\$(?P=tag)\$|\Z)"
_COMMENT = r"--.*|/\*(?s:.*?)(?:\*/|\Z)"
_STATEMENT = re.compile(rf"(?:\s++|{_COMMENT})*+(?P<body>(?:{_LITERAL}|{_COMMENT}|[^;])++)")
# Procedures and administration are where dialects differ most, and where the library is least complete.
_PORTABLE = re.compile(r"(?i)(?:SELECT|WITH|INSERT|UPDATE|DELETE|CREATE\s+(?:UNIQUE\s+)?(?:TABLE|VIEW|INDEX))\b")


def program(document: Document) -> Iterator[Problem]:
    from tree_sitter import Language, Parser

    typed = _TYPED.get(document.name.rpartition(".")[2].lower())
    grammar = import_module(f"tree_sitter_{'typescript' if typed else _GRAMMARS[document.format]}")
    source = document.text.encode(errors="replace") + b"\n"
    node = Parser(Language(getattr(grammar, typed or "language")())).parse(source).root_node
    if not node.has_error:
        return
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    offset = len(source[: node.start_byte].decode(errors="ignore"))
    fault = f"{node.type} is missing" if node.is_missing else f"at {_opening(document.text, offset)}"
    yield Problem(f"the code does not parse: {fault}", offset)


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
    for found in _STATEMENT.finditer(document.text):
        # A dump holds a great many statements that differ only in their values.
        shape = re.sub(rf"{_LITERAL}|\b\d+\b", "0", found["body"])
        if _PORTABLE.match(shape) and shape not in seen:
            seen.add(shape)
            if not any(parses(found["body"], dialect) for dialect in _DIALECTS):
                offset = found.start("body")
                yield Problem(f"the statement {_opening(document.text, offset)} does not parse", offset)
                return
