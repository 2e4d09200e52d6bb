"""Which format a file is in, and what becomes of it when it will not parse."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache

from tieout import limits
from tieout.document import Document, Node, Problem
from tieout.errors import TieoutError
from tieout.formats import code, office, prose, records, tables, trees
from tieout.formats.base import Format, ParseError, Unpacked
from tieout.formats.collector import collector_paused
from tieout.formats.decode import Decoded, decode

_GROUP = "tieout.formats"
_SNIFFED_CHARACTERS = 8000
_SAMPLED_BYTES = 65536
_MESSAGE_END = 200  # characters kept at each end of a long message
# So many unrelated formats use these that they are no evidence on their own.
_GENERIC_SUFFIXES = frozenset({".txt", ".dat", ".data", ".out", ".inc", ".lib"})


def _digest(data: bytes, reject: frozenset[str]) -> Unpacked:
    import hashlib

    text = data.sha256 if isinstance(data, limits.Unread) else hashlib.sha256(data).hexdigest()
    return Unpacked(text, Node("file", 0, len(text), children=(Node("checksum", 0, len(text), text=text),)))


_BINARY = Format("binary", "binary", "file", unpack=_digest)


@cache
def known() -> tuple[Format, ...]:
    """Every format, in the order in which they are tried. A plugin's format replaces a built-in one of its name."""
    # Trees and tables come last because other formats are written in them: a notebook is also JSON.
    built_in = (*office.FORMATS, *records.FORMATS, *code.FORMATS, *prose.FORMATS, *trees.FORMATS, *tables.FORMATS)
    by_name: dict[str, Format] = {}
    for entry in (*_plugins(), *built_in, _BINARY):
        by_name.setdefault(entry.name, entry)
    return tuple(by_name.values())


def read(name: str, data: bytes, *, format: str | None = None, reject: frozenset[str] = frozenset()) -> Document:
    """Read a file of any kind. One that will not parse is read as text or as binary, and says so in `unreadable`.

    `format` names the format to use in place of recognising one. `reject` names tracked changes to read as rejected.
    Raises LimitError for a file that is past one of `tieout.limits`.
    """
    if isinstance(data, limits.Unread):
        return _read_binary(name, data)
    try:
        with collector_paused():
            return _read(name, data, format, reject)
    except limits.LimitError as error:
        raise error.about(name) from None
    except RecursionError:
        raise limits.too_deep().about(name) from None


def is_opaque(name: str, head: bytes) -> bool:
    """Whether a file that begins this way is compared only by its hash."""
    return not any(entry.unpack for entry in _claimants(name)) and decode(head[:_SAMPLED_BYTES]) is None


def _read(name: str, data: bytes, format: str | None, reject: frozenset[str]) -> Document:
    if len(data) > limits.MAX_FILE_BYTES and not is_opaque(name, data):
        raise limits.over_size("it is", limits.MAX_FILE_BYTES)
    claimants = [_named(format)] if format else _claimants(name)
    if claimants and claimants[0].unpack:
        return _read_package(name, data, claimants[0], reject)
    decoded = decode(data)
    if decoded is None:
        if claimants and claimants[0].name != "text" and (format or _suffix(name) not in _GENERIC_SUFFIXES):
            return _read_binary(name, data, Problem("the file is not text"), claimants[0].name)
        return _read_binary(name, data)
    limits.check_lines(decoded.text)
    chosen = claimants[0] if format else _recognise(name, decoded.text[:_SNIFFED_CHARACTERS], claimants)
    return _read_text(name, decoded, chosen)


def _named(name: str) -> Format:
    for entry in known():
        if entry.name == name:
            return entry
    names = ", ".join(sorted(entry.name for entry in known()))
    raise TieoutError(f"there is no format called {name!r}; the formats are {names}")


def _base_name(name: str) -> str:
    return name.replace("\\", "/").rpartition("/")[2].lower()


def _suffix(name: str) -> str:
    _, dot, suffix = _base_name(name).rpartition(".")
    return dot + suffix if dot else ""


def _claimants(name: str) -> list[Format]:
    """The formats that a file's name points to."""
    base = _base_name(name)
    by_pattern = [entry for entry in known() if any(fnmatchcase(base, pattern) for pattern in entry.filenames)]
    if by_pattern:
        return by_pattern
    suffixes = [suffix for entry in known() for suffix in entry.suffixes if base.endswith(suffix)]
    longest = max(suffixes, key=len, default=None)
    return [entry for entry in known() if longest in entry.suffixes]


def _recognise(name: str, head: str, claimants: list[Format]) -> Format:
    suffix = _suffix(name)
    claimants = [entry for entry in claimants if entry.read]
    generic = suffix in _GENERIC_SUFFIXES
    if claimants and (not generic or any(fnmatchcase(_base_name(name), p) for p in claimants[0].filenames)):
        if len(claimants) == 1:
            return claimants[0]
        # Where nothing sniffs, the suffix goes to the format that lists it first: .xml to XML rather than to GPX.
        owner = min(claimants, key=lambda entry: (entry.suffixes[:1] != (suffix,), entry.sniff is not None))
        return _sniff(head, claimants) or owner
    if sniffed := _sniff(head, (*claimants, *known())):
        return sniffed
    if generic:
        return next((entry for entry in claimants if not entry.sniff), None) or _named("text")
    return _named("code" if code.claims(name) else "text")


def _sniff(head: str, formats: Iterable[Format]) -> Format | None:
    return next((entry for entry in formats if entry.read and entry.sniff and entry.sniff(head)), None)


def _read_text(
    name: str, decoded: Decoded, entry: Format, unreadable: Problem | None = None, expected: str = ""
) -> Document:
    assert entry.read
    try:
        root = entry.read(decoded.text)
    except ParseError as error:
        if entry.name == "text":
            raise TieoutError(f"{name}: cannot be read even as plain text: {error}") from error
        return _read_text(name, decoded, _named("text"), _problem(error), entry.name)
    return Document(
        name,
        entry.name,
        entry.family,
        decoded.text,
        root,
        encoding=decoded.encoding,
        bom=decoded.bom,
        line_ends=decoded.line_ends,
        unreadable=unreadable,
        expected=expected,
        problems=_validate(entry, decoded.text, root),
    )


def _read_package(name: str, data: bytes, entry: Format, reject: frozenset[str]) -> Document:
    assert entry.unpack
    try:
        text, root, revisions = entry.unpack(data, reject)
    except ParseError as error:
        return _read_binary(name, data, _problem(error), entry.name)
    problems = _validate(entry, text, root)
    return Document(name, entry.name, entry.family, text, root, problems=problems, revisions=revisions)


def _read_binary(name: str, data: bytes, unreadable: Problem | None = None, expected: str = "") -> Document:
    text, root, _ = _digest(data, frozenset())
    return Document(name, _BINARY.name, _BINARY.family, text, root, unreadable=unreadable, expected=expected)


def _validate(entry: Format, text: str, root: Node) -> tuple[Problem, ...]:
    try:
        return tuple(map(_brief, entry.validate(text, root))) if entry.validate else ()
    except (ParseError, RecursionError) as error:
        return (_problem(error),)


def _brief(problem: Problem) -> Problem:
    """Any number of problems may each quote one very long name."""
    if len(problem.message) <= 2 * _MESSAGE_END:
        return problem
    return replace(problem, message=f"{problem.message[:_MESSAGE_END]}…{problem.message[-_MESSAGE_END:]}")


def _problem(error: ParseError | RecursionError) -> Problem:
    return Problem(str(error), error.offset) if isinstance(error, ParseError) else Problem("nested too deeply")


def _plugins() -> Iterator[Format]:
    if not _may_have_plugins():
        return
    from importlib.metadata import entry_points

    for point in entry_points(group=_GROUP):
        label = f"the format plugin {point.name!r} ({point.value})"
        try:
            loaded = point.load()
            entries = list(loaded) if isinstance(loaded, Iterable) else [loaded]
        except Exception as error:
            raise TieoutError(f"{label} could not be loaded: {type(error).__name__}: {error}") from error
        for entry in entries:
            if not isinstance(entry, Format):
                raise TieoutError(f"{label} must be a Format or a list of them, not {type(entry).__name__}")
            if not (entry.read or entry.unpack):
                raise TieoutError(f"{label} gives the format {entry.name!r} neither `read` nor `unpack`")
            yield entry


def _may_have_plugins() -> bool:
    """A quick look that spares most runs the import of importlib.metadata, which takes longer than a small check."""
    for folder in sys.path:
        try:
            names = os.listdir(folder or ".")
        except OSError:
            if os.path.isfile(folder):  # an archive, which only importlib can search
                return True
            continue
        for name in names:
            if name.lower().endswith((".dist-info", "egg-info")):
                with suppress(OSError), open(os.path.join(folder, name, "entry_points.txt"), "rb") as file:
                    if _GROUP.encode() in file.read():
                        return True
    return False
