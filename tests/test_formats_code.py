"""How programs and notations are cut into lines, comments and blocks."""

import pytest

from tieout.document import Node, Role
from tieout.formats import read
from tieout.formats.code import claims


def tree(name: str, text: str) -> Node:
    return read(name, text.encode()).root


def texts(node: Node, role: Role = Role.CODE) -> list[str]:
    return [leaf.text for leaf in node.walk() if not leaf.children and leaf.role is role]


def keys(node: Node) -> list[tuple[str, str]]:
    return [(part.kind, part.key) for part in node.walk() if part.key]


def problems(name: str, text: str) -> list[str]:
    return [problem.message for problem in read(name, text.encode()).problems]


def test_a_function_holds_its_comment_decorator_head_and_body() -> None:
    source = "# Far above\n\n# Just above\n@cache\ndef area(\n    r,\n):\n    return r * r  # squared\nx = 1\n"
    far, function, after = tree("a.py", source).children
    assert (far.text, function.kind, function.key, after.text) == ("# Far above", "function", "area", "x = 1")
    assert texts(function) == ["@cache", "def area(", "r,", "):", "return r * r"]
    assert texts(function, Role.COMMENT) == ["# Just above", "# squared"]


def test_moving_a_line_out_of_a_python_block_changes_the_tree() -> None:
    assert len(tree("a.py", "if a:\n    b()\n    c()\n").children) == 1
    assert len(tree("a.py", "if a:\n    b()\nc()\n").children) == 2


def test_a_comment_in_the_margin_does_not_end_a_block() -> None:
    (function,) = tree("a.py", "def f():\n    a()\n# b()\n    c()\n").children
    assert texts(function) == ["def f():", "a()", "c()"]


def test_docstrings_are_comments_and_other_long_strings_are_code() -> None:
    root = tree("a.py", '"""One\ntwo."""\nQUERY = """\n# not a comment (\n"""\nf(\n    """argument"""\n)\n')
    assert texts(root, Role.COMMENT) == ['"""One two."""']
    assert {"# not a comment (", '"""argument"""'} <= set(texts(root))


def test_a_wrapped_comment_is_one_value_however_it_is_wrapped() -> None:
    narrow = "// The carrier rounds every weight up to\n// the next whole kilogram.\n"
    wide = "// The carrier rounds every weight up to the next whole kilogram.\n"
    assert texts(tree("a.c", narrow), Role.COMMENT) == texts(tree("a.c", wide), Role.COMMENT) == [wide.strip()]


def test_disabled_code_and_listed_points_stay_separate_comments() -> None:
    source = "# These settings were tried and made no difference\n# retries = 3\n# - first point\n# - second point\n"
    assert texts(tree("a.py", source), Role.COMMENT) == source.splitlines()


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("a.sh", "#!/bin/sh"),
        ("a.sh", 'echo "a # b" ${#list} $#'),
        ("a.py", "# %%"),
        ("Dockerfile", "# syntax=docker/dockerfile:1"),
        ("a.js", "const slashes = /[/*]/;"),
        ("a.sql", "SELECT '-- no';"),
        ("a.mmd", "%%{init: {'theme': 'dark'}}%%"),
    ],
)
def test_what_only_looks_like_a_comment_is_code(name: str, line: str) -> None:
    assert texts(tree(name, line + "\n")) == [line]


def test_braces_nest_wherever_the_opening_one_stands() -> None:
    source = "int f(void)\n{\n  if (a) {\n    b();\n  } else {\n    c();\n  }\n}\n"
    (function,) = tree("a.c", source).children
    assert [child.text or child.kind for child in function.children] == ["int f(void)", "{", "block", "}"]
    assert (function.key, texts(function, Role.SYNTAX)) == ("f", ["{", "}", "}"])


def test_make_targets_may_move_but_their_recipes_may_not() -> None:
    root = tree("Makefile", "A := x:y\nall: b\n\techo '#1' \\\n\t  done\n\ttouch all\n")
    assignment, target = root.children
    assert (root.ordered, target.ordered, target.key, assignment.text) == (False, True, "all", "A := x:y")
    assert texts(target) == ["all: b", "\techo '#1' \\", "\tdone", "\ttouch all"]


def test_terraform_attributes_are_unordered_and_lists_are_not() -> None:
    (resource,) = tree("a.tf", 'resource "t" "n" {\n  ports = [\n    80,\n    443,\n  ]\n}\n').children
    assert (resource.key, resource.ordered, resource.children[1].ordered) == ("t.n", False, True)


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("Dockerfile", "FROM a:1 AS build\nRUN x\nFROM b\n", [("stage", "build"), ("stage", "b")]),
        ("a.sql", "CREATE TABLE IF NOT EXISTS `Album`\n(\n  id INT\n);\n", [("table", "Album")]),
        ("a.lean", "@[simp] theorem t (n : Nat) :\n    n = n := rfl\n", [("theorem", "t")]),
        ("a.cir", ".SUBCKT inv a y\nM1 y a\n+ W=2\n.ENDS\n", [("subcircuit", "inv")]),
        ("a.mmd", "graph TD\nsubgraph Office\na --> b\nend\n", [("graph", "Office")]),
        ("a.go", "func (p P) Delay() {\n}\n", [("function", "Delay")]),
        ("a.lua", "-- greet\nlocal function hello()\n  print(1)\nend\n", [("function", "hello")]),
    ],
)
def test_definitions_are_named(name: str, source: str, expected: list[tuple[str, str]]) -> None:
    assert keys(tree(name, source)) == expected


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("a.c", "void f() {\n  g(1;\n}\n", ["'(' is never closed"]),
        ("a.c", 'char *s = "}";\n}\n', ["'}' closes nothing"]),
        ("a.tf", 'name = "open\n', ["a string is never closed"]),
        ("a.orc", "instr 1\n  out a1\n", ["'instr' is never closed"]),
        ("a.sh", "while :\ndo   case $1 in\n  a) b ;;\n  esac\ndone\n", []),
        ("Makefile", "all:\n    cc a.c\n", ["a recipe line of 'all' is indented with spaces, not a tab"]),
        ("Makefile", "all: a \\\n    b\n\tcc a.c \\\n    b.c\n", []),
    ],
)
def test_validation(name: str, source: str, expected: list[str]) -> None:
    assert problems(name, source) == expected


def test_a_python_error_reads_the_same_after_it_moves() -> None:
    broken = "def f():\nreturn 1\n"
    assert problems("a.py", broken) == problems("a.py", "x = 1\n" + broken) != []


def test_deep_nesting_is_kept_flat_and_loses_nothing() -> None:
    assert len(texts(tree("a.c", "if (a) {\n" * 3000))) == 3000
    assert len(texts(tree("a.py", "".join(" " * depth + "if a:\n" for depth in range(1200))))) == 1200


def test_only_programs_are_claimed() -> None:
    assert all(map(claims, ["a.rb", "src/a.lua", "Rakefile"]))
    assert not any(map(claims, ["a.txt", "a.log", "a.org", "NOTES"]))


def test_a_closing_word_is_syntax_only_where_it_closes_something() -> None:
    assert texts(tree("a.sh", "for a in b; do\n  c\ndone\n"), Role.SYNTAX) == ["done"]
    assert texts(tree("a.py", 'f(\n    end,\n    """\n    }\n    """,\n)\n'), Role.SYNTAX) == [")"]
