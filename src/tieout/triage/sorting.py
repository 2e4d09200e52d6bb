"""Tell generated files, source code and documents apart."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from tieout import formats
from tieout.checker.reading import stem_of
from tieout.contract import Contract
from tieout.errors import TieoutError
from tieout.triage.scope import Scope

Files = Mapping[str, bytes]

_GENERATED_ENDINGS = (
    *(".lock", ".lockb", ".lockfile", "-lock.json", "-lock.yaml", ".lock.json", ".lock.hcl", "shrinkwrap.json"),
    *("/go.sum", "/go.work.sum", "/package.resolved", "/pylock.toml"),
    *(".min.js", ".min.css", ".js.map", ".css.map", ".ts.map", ".tsbuildinfo", ".snap", ".ambr"),
    *("_pb2.py", "_pb2.pyi", "_pb2_grpc.py", ".pb.go", ".pb.cc", ".pb.h", ".g.dart", ".designer.cs"),
    *(".pyc", ".o", ".a", ".so", ".dylib", ".dll", ".class", ".wasm", ".log", ".pid", "/.coverage"),
)
_GENERATED_FOLDERS = re.compile(
    r"/(?:dist|vendor|htmlcov|site-packages|__snapshots__|__generated__|\.next|\.yarn|\.gradle|[^/]+\.egg-info)/"
)
# A remark at the head of the file, in the words that generators use. A sentence of a document is not one.
_GENERATED_REMARK = re.compile(
    rb"(?im)^[ \t]*(?:#|//|/?\*|<!--|--|;|%|\"\"\").{0,120}?"
    rb"(?:@generated|auto-?generated|automatically generated|generated\b.{0,160}\bdo not (?:edit|modify))"
)
_HEAD_BYTES = 600
_PAGES = (".md", ".mdx", ".rst", ".html", ".txt", ".toml", ".yml", ".yaml", ".ini", ".cfg")
_FIXTURES = frozenset({"test", "tests", "__tests__", "testdata", "fixtures", "__fixtures__"})
_SOURCE_FOLDERS = frozenset({"src", "lib", "app", "pkg", "internal", "templates", "views"})
_WRITINGS = (".md", ".mdx", ".rst", ".txt", ".tex", ".adoc")
# Those of build tools and linters. A file of secrets or of one site's addresses is not among them.
_TOOL_SETTINGS = re.compile(
    r"(?:^|/)(?:\.(?!env)[^/]+(?:/.+)?|(?:pyproject|cargo|ruff)\.toml|(?:package|composer|deno|biome)\.jsonc?"
    r"|[tj]sconfig[^/]*\.json|setup\.cfg|(?:tox|mypy|pytest)\.ini|pom\.xml|pubspec\.yaml|[^/]+\.[cf]sproj"
    r"|requirements[^/]*\.(?:txt|in))$"
)
_DISTINCT_LINE = 20  # bytes
# The other formats of the code family are notations, such as scores and circuits, and count as documents.
_PROGRAMS = (
    "python",
    "makefile",
    "dockerfile",
    "terraform",
    "lean",
    "sql",
    "shell",
    "c",
    "go",
    "rust",
    "javascript",
    "css",
    "code",
)


class Sides(NamedTuple):
    before: dict[str, bytes]
    after: dict[str, bytes]


class Sorted(NamedTuple):
    documents: Sides  # with the unchanged ones, which an edit may have drawn on
    fresh: dict[str, bytes]  # new documents that were not drawn from any
    code: Sides


def sort(before: Files, after: Files, contract: Contract, scope: Scope) -> Sorted:
    found = Sorted(Sides({}, {}), {}, Sides({}, {}))
    skipped = _matcher(scope.skip)
    for name in sorted(before.keys() | after.keys()):
        # The old content decides, so that no edit can exempt itself from the check.
        data = before[name] if name in before else after[name]
        if skipped(name) or is_generated(name, data):
            continue
        guarded = scope.code == "guards" and is_program(name, data) and not _is_held(name, data, contract)
        if guarded and before.get(name) == after.get(name):
            continue
        for files, side in zip(found.code if guarded else found.documents, (before, after), strict=True):
            if name in side:
                files[name] = side[name]
    olds, news = found.documents
    if olds.keys() <= news.keys():  # a document that is gone may have become any of the new ones
        for name in [name for name in news if name not in olds]:
            if not _has_source(name, news[name], olds, contract, with_code=any(found.code)):
                found.fresh[name] = news.pop(name)
    if any(found.code) and news.keys() <= olds.keys():
        # A request about a program shares words with the names of its manual's pages, and means none as its brief.
        for name in [name for name in news if news[name] == olds[name] and name.lower().endswith(_WRITINGS)]:
            if name.rpartition("/")[2].casefold() not in contract.asked.casefold():
                del olds[name], news[name]
    return found


def _has_source(name: str, data: bytes, olds: Files, contract: Contract, *, with_code: bool) -> bool:
    """Whether a new document may be a conversion, a copy or a piece of another.

    All the pages of a manual have words in common, so that is too little to go by. So has the data of one program.
    """
    if not _FIXTURES.isdisjoint(name.split("/")[:-1]):
        return False  # a test's input may well be a copy with faults in it
    if is_tool_settings(name):
        return False  # those of two tools are alike, and may share a name
    if not name.lower().endswith(_PAGES) and not with_code:
        return True
    asked = contract.asked.casefold()
    if any(stem_of(old) == stem_of(name) or old.rpartition("/")[2].casefold() in asked for old in olds):
        return True
    lines = {line for line in data.splitlines() if len(line) >= _DISTINCT_LINE}
    carried = lines.intersection(line for old in olds.values() for line in old.splitlines())
    return 3 * len(carried) > len(lines)


def serves_a_program(name: str) -> bool:
    """Whether it is a notebook, a tool's settings, or a resource or template among source code."""
    *folders, last = name.lower().split("/")
    is_resource = not _SOURCE_FOLDERS.isdisjoint(folders) and not last.endswith(_WRITINGS)
    return is_resource or last.endswith(".ipynb") or is_tool_settings(name)


def is_tool_settings(name: str) -> bool:
    return bool(_TOOL_SETTINGS.search(name.lower())) and not name.lower().endswith(".md")


def is_generated(name: str, data: bytes) -> bool:
    path = f"/{name.lower()}"
    if path.endswith(_GENERATED_ENDINGS) or _GENERATED_FOLDERS.search(path):
        return True
    # In Markdown, a number sign or a star opens a heading or an item.
    marks = (b"<!--",) if path.endswith((".md", ".txt")) else (b"",)
    return any(remark.lstrip().startswith(marks) for remark in _GENERATED_REMARK.findall(data[:_HEAD_BYTES]))


def is_program(name: str, data: bytes) -> bool:
    """The name and the first line settle it, and spare reading the rest."""
    opening = formats.read(
        name, data[:_HEAD_BYTES].partition(b"\n")[0].decode("ascii", "ignore").replace("\0", "").encode()
    )
    return (opening.expected or opening.format) in _PROGRAMS


def _is_held(name: str, data: bytes, contract: Contract) -> bool:
    """Whether a stated limit bears on the file. Only the full check can hold it to that."""
    spellings = (name, name.rpartition("/")[2])
    return contract.exact or any(
        entry.encode() in data or any(fnmatchcase(spelling, entry) for spelling in spellings) for entry in contract.keep
    )


def _matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    if not patterns:
        return lambda name: False
    from pathspec import GitIgnoreSpec  # late: it is slow to import

    try:
        return GitIgnoreSpec.from_lines(patterns).match_file
    except (ValueError, re.error) as error:
        raise TieoutError(f"[hooks]: a pattern of 'skip' cannot be read: {error}") from error
