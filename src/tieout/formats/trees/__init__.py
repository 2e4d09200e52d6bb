"""Formats that nest: JSON, YAML, TOML, INI and XML, and those written in them."""

import re
from collections.abc import Callable, Iterable

from tieout.document import Node, Problem
from tieout.formats.base import Format, deferred
from tieout.formats.trees.nodes import repeated_keys

_KEY = "its id or name"
_ENV_NAMES = tuple(f".env.{end}" for end in ("*local", "dev*", "prod*", "stag*", "test*", "*ample", "template", "dist"))
_ENV_NAMES += ("*.env.*ample", "*.env.template")
# The group is atomic so that a prolog with no element after it is given up at once.
_XML_ROOT = r"(?s)(?>\s+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^[>]*(?:\[.*?\]\s*)?>)*<(?:[\w.-]+:)?(?:%s)[\s/>]"


def _begins(pattern: str) -> Callable[[str], bool]:
    return lambda head: re.match(pattern, head) is not None


def _tree(
    name: str,
    record: str,
    suffixes: str,
    read: Callable[[str], Node],
    *,
    key: str = _KEY,
    filenames: tuple[str, ...] = (),
    sniff: Callable[[str], bool] | None = None,
    validate: Callable[[str, Node], Iterable[Problem]] | None = None,
) -> Format:
    return Format(name, "tree", record, key, tuple(suffixes.split()), filenames, sniff, read, validate=validate)


def _xml(name: str, record: str, suffix: str, root: str, reader: str = "read", key: str = _KEY) -> Format:
    """A vocabulary of XML, known by its own suffix or by its root element."""

    def sniff(head: str) -> bool:
        # The first test spares other files the compiling of the pattern.
        return head.lstrip().startswith("<") and re.match(_XML_ROOT % root, head) is not None

    return _tree(name, record, f"{suffix} .xml", deferred(__name__, f"xml.{reader}"), key=key, sniff=sniff)


_read_json = deferred(__name__, "json.read")
_validate_json = deferred(__name__, "json.validate")

FORMATS = (
    _tree(
        "geojson",
        "feature",
        ".geojson .json",
        _read_json,
        sniff=_begins(r'\s*\{\s*"type"\s*:\s*"Feature(?:Collection)?"'),
        validate=_validate_json,
    ),
    _tree(
        "jsonl",
        "record",
        ".jsonl .ndjson .json",
        deferred(__name__, "json.read_lines"),
        sniff=_begins(r'\s*\{ *".*\}[ \t]*\n\s*\{ *"'),
        validate=deferred(__name__, "json.validate_lines"),
    ),
    _tree(
        "json",
        "record",
        ".json .jsonld .webmanifest .har .avsc .topojson",
        _read_json,
        sniff=_begins(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:'),
        validate=_validate_json,
    ),
    _tree(
        "jsonc",
        "record",
        ".jsonc .code-workspace",
        _read_json,
        filenames=("tsconfig*.json", "jsconfig*.json", "devcontainer.json"),
        validate=repeated_keys,
    ),
    _tree(
        "yaml",
        "record",
        ".yaml .yml .cff",
        deferred(__name__, "yaml.read"),
        validate=deferred(__name__, "yaml.validate"),
    ),
    _tree(
        "toml",
        "record",
        ".toml",
        deferred(__name__, "toml.read"),
        filenames=("cargo.lock", "uv.lock", "poetry.lock", "pipfile"),
    ),
    _tree("wif", "section", ".wif", deferred(__name__, "ini.read"), key="its name", sniff=_begins(r"(?i)\s*\[WIF\]")),
    _tree(
        "ini", "section", ".ini .cfg .editorconfig .gitconfig .desktop", deferred(__name__, "ini.read"), key="its name"
    ),
    _tree("properties", "setting", ".properties", deferred(__name__, "ini.read_properties"), key="its name"),
    _tree("env", "setting", ".env", deferred(__name__, "ini.read_env"), key="its name", filenames=_ENV_NAMES),
    _xml("gpx", "track point", ".gpx", "gpx", "read_gpx"),
    _xml("kml", "placemark", ".kml", "kml"),
    _xml("urdf", "link", ".urdf", "robot"),
    _xml("svg", "shape", ".svg", "svg"),
    _xml("xspf", "track", ".xspf", r"playlist(?=[^>]*xspf\.org)"),
    _xml(
        "marcxml",
        "record",
        ".marcxml",
        r"(?:collection|record)(?=[^>]*MARC21|>\s*<(?:record|leader)>\s*(?:<leader>|\d{5}))",
        "read_marc",
        "its control number",
    ),
    _xml("votable", "row", ".vot .votable", "VOTABLE", "read_votable"),
    _tree(
        "xml",
        "element",
        ".xml .xsd .xsl .xslt .rss .atom .plist .xliff .xlf .musicxml .resx .csproj .xacro",
        deferred(__name__, "xml.read"),
        sniff=_begins(r"<\?xml\s"),
    ),
)
