"""Programs and notations: a value per line, in records for statements and blocks."""

from collections.abc import Iterable
from functools import partial

from tieout.document import Node, Problem
from tieout.formats.base import Format

# The modules in which Pygments keeps its lexers for things that are not programs.
_NOT_PROGRAMS = frozenset({"console", "data", "diff", "email", "markup", "special", "textfmts"})


def _read(name: str, text: str) -> Node:
    from tieout.formats.code import engine

    return engine.read(name, text)


def _validate(name: str, text: str, root: Node) -> Iterable[Problem]:
    from tieout.formats.code import engine

    return engine.validate(name, text, root)


def _starts_with_interpreter(names: tuple[str, ...], text: str) -> bool:
    words = text.partition("\n")[0].replace("/", " ").split()
    return text.startswith("#!") and any(word.rstrip("0123456789.") in names for word in words)


def _format(name: str, record: str, suffixes: str, filenames: str = "", interpreters: str = "") -> Format:
    return Format(
        name,
        "code",
        record,
        key="its name",
        suffixes=tuple(suffixes.split()),
        filenames=tuple(filenames.split()),
        sniff=partial(_starts_with_interpreter, tuple(interpreters.split())) if interpreters else None,
        read=partial(_read, name),
        validate=partial(_validate, name),
    )


FORMATS: tuple[Format, ...] = (
    _format("python", "function", ".py .pyi .pyw", interpreters="python"),
    _format("makefile", "target", ".mk .mak .make .makefile", "makefile gnumakefile makefile.am makefile.in"),
    _format("dockerfile", "stage", ".dockerfile", "dockerfile dockerfile.???* containerfile"),
    _format("terraform", "resource", ".tf .tfvars .hcl"),
    _format("lean", "theorem", ".lean"),
    _format("sql", "statement", ".sql .ddl"),
    _format("dot", "statement", ".dot .gv"),
    _format("mermaid", "statement", ".mmd .mermaid"),
    _format("d2", "statement", ".d2"),
    _format("spice", "subcircuit", ".cir .sp .spice .ckt .lib"),
    _format("csound", "instrument", ".csd .orc .sco .udo"),
    _format("yara", "rule", ".yar .yara"),
    _format("fea", "feature", ".fea"),
    _format("qasm", "statement", ".qasm"),
    _format("lilypond", "block", ".ly .ily"),
    _format("shell", "function", ".sh .bash .zsh .ksh", ".bashrc .zshrc .profile", "sh bash zsh ksh dash"),
    _format("c", "function", ".c .h .cc .cpp .cxx .hpp .hh .cu .java .cs .kt .kts .scala .swift .proto .glsl"),
    _format("go", "function", ".go"),
    _format("rust", "function", ".rs"),
    _format("javascript", "function", ".js .mjs .cjs .jsx .ts .mts .tsx", interpreters="node"),
    _format("css", "rule", ".css .scss .less"),
    _format("code", "block", ".svelte .astro .prisma", "cmakelists.txt justfile"),
)


def claims(name: str) -> bool:
    """Whether the file name is that of a programming language, which the format "code" can then read."""
    from pathlib import PurePath

    from pygments.lexers import find_lexer_class, get_all_lexers

    path = PurePath(name)
    for language, _, patterns, _ in get_all_lexers(plugins=False):
        # Plain suffixes and names only: compiling all the other patterns would take longer than the check.
        if f"*{path.suffix}" in patterns or path.name in patterns:
            return find_lexer_class(language).__module__.rpartition(".")[2] not in _NOT_PROGRAMS
    return False
