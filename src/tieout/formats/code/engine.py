"""Read and validate a program in a named format."""

import ast
import re
import warnings
from collections.abc import Iterator

from tieout.document import Node, Problem, Role
from tieout.formats.code.languages import BY_FORMAT, infer
from tieout.formats.code.nesting import parse


def read(name: str, text: str) -> Node:
    return parse(text, BY_FORMAT.get(name) or infer(text))[0]


def validate(name: str, text: str, root: Node) -> list[Problem]:
    if name == "python":
        return _python(text)
    problems = parse(text, BY_FORMAT.get(name) or infer(text))[1]
    if name == "makefile":
        problems += _recipes(text, root)
    return problems


def _python(text: str) -> list[Problem]:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except SyntaxError as error:
        offset = sum(len(line) + 1 for line in text.split("\n")[: (error.lineno or 1) - 1])
        # Line numbers would make an old problem look new once an edit has moved it.
        return [Problem(re.sub(r" \(detected at line \d+\)| on line \d+", "", error.msg), min(offset, len(text)))]
    except (ValueError, RecursionError, MemoryError):
        return [Problem("Python cannot compile it")]
    return []


def _recipes(text: str, root: Node) -> Iterator[Problem]:
    for target in root.walk():
        if target.kind == "target":
            steps = [node for node in target.children if node.role is not Role.COMMENT]
            for step in steps:
                if text[text.rfind("\n", 0, step.start) + 1] == " " and step is not steps[0] and _starts(text, step):
                    yield Problem(f"a recipe line of '{target.key}' is indented with spaces, not a tab", step.start)


def _starts(text: str, step: Node) -> bool:
    """Whether a line starts a command, rather than carrying on the line above."""
    return not text.endswith("\\", 0, text.rfind("\n", 0, step.start))
