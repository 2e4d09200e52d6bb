"""Lines of `key = value`: INI, Java properties and .env files. They have no types, so every value is just a value."""

import re

from tieout.document import Node
from tieout.formats.base import ParseError
from tieout.formats.trees import nodes

_INI_LINE = re.compile(
    r"^(?P<indent>[ \t]*)(?:(?P<comment>[#;].*)"
    r"|(?P<section>\[(?P<title>.+?)\])[ \t]*(?P<remark>[#;].*)?$"
    r"|(?P<key>[^\s=:][^=\n]*?(?==|: )|[^\s=:][^:\n]*(?=:))[=:]"
    # Lines indented beyond a key carry on its value, unless they are settings themselves.
    r"(?P<value>.*(?:\n(?P=indent)[ \t]+(?![#;\[]|[\w.-]+[ \t]*=(?!=))\S.*)*)"
    r"|(?P<bare>[^ \t\n].*))",
    re.MULTILINE,
)
_PROPERTY = re.compile(
    r"^[ \t\f]*(?:(?P<comment>[#!].*)"
    r"|(?P<setting>(?=[^ \t\f\n])(?P<key>(?:\\[\s\S]|[^ \t\f\n=:\\])*)[ \t\f]*[=:]?[ \t\f]*"
    r"(?P<value>(?:\\\n|\\.|.)*)))",
    re.MULTILINE,
)
_PROPERTY_ESCAPE = re.compile(r"\\(?:\n[ \t\f]*|u([0-9a-fA-F]{4})|(.))")
_VARIABLE = re.compile(
    r"^[ \t]*(?:(?P<comment>#.*)"
    r"|(?:(?P<export>export)[ \t]+)?(?P<key>[\w.-]+)[ \t]*="
    r"""(?:[ \t]*(?P<quoted>"[^"\\]*(?:\\[\s\S][^"\\]*)*"|'[^']*')[ \t]*|(?P<plain>.*?))"""
    r"""(?P<remark>(?<=[ \t])#.*)?$|(?P<bare>[^ \t\n].*))""",
    re.MULTILINE,
)


def _line(match: re.Match[str]) -> Node:
    """A line that sets nothing, such as a flag in my.cnf."""
    return Node("line", *match.span("bare"), text=match["bare"].rstrip())


def _root(text: str, children: list[Node]) -> Node:
    return Node("document", 0, len(text), children=tuple(children), ordered=False)


def _section(header: re.Match[str], children: list[Node]) -> list[Node]:
    """A section, then the comments at its end, which mostly speak of the next one."""
    count = len(children)
    while count and children[count - 1].kind == "comment":
        count -= 1
    end = children[count - 1].end if count else header.end("section")
    section = nodes.mapping(header.start("section"), end, children[:count], header["title"].strip())
    return [section._replace(kind="section"), *children[count:]]


def read(text: str) -> Node:
    top: list[Node] = []
    children = top
    header: re.Match[str] | None = None
    for match in _INI_LINE.finditer(text):
        if match["comment"]:
            children.append(nodes.comment(text, *match.span("comment")))
        elif match["section"]:
            if header:
                top += _section(header, children)
            header = match
            children = [nodes.comment(text, *match.span("remark"))] if match["remark"] else []
        elif match["key"]:
            value = "\n".join(line.strip() for line in match["value"].strip().split("\n"))
            children.append(Node("setting", match.start("key"), match.end(), match["key"].strip(), value))
        elif match["bare"].startswith("[") and "]" not in match["bare"]:
            raise ParseError("a section's name is never closed", match.start("bare"))
        else:
            children.append(_line(match))
    if header:
        top += _section(header, children)
    return _root(text, top)


def _unescape_property(source: str) -> str:
    def replace(escape: re.Match[str]) -> str:
        if escape[1]:
            return chr(int(escape[1], 16))
        return {"n": "\n", "t": "\t", "r": "\r", "f": "\f"}.get(escape[2], escape[2] or "")

    # Java writes a character beyond U+FFFF as two escapes, which the trip through UTF-16 joins.
    return _PROPERTY_ESCAPE.sub(replace, source).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def read_properties(text: str) -> Node:
    children = []
    for match in _PROPERTY.finditer(text):
        if match["comment"]:
            children.append(nodes.comment(text, *match.span("comment")))
        else:
            name, value = _unescape_property(match["key"]), _unescape_property(match["value"])
            children.append(Node("setting", *match.span("setting"), name, value))
    return _root(text, children)


def _unquote_variable(source: str) -> str:
    if source.startswith("'"):
        return source[1:-1]
    return re.sub(r'\\([n"\\])', lambda escape: "\n" if escape[1] == "n" else escape[1], source[1:-1])


def read_env(text: str) -> Node:
    children = []
    for match in _VARIABLE.finditer(text):
        if match["export"]:
            children.append(nodes.syntax("keyword", text, *match.span("export")))
        if match["key"]:
            if match["quoted"]:
                value, end = _unquote_variable(match["quoted"]), match.end("quoted")
            else:
                value, end = match["plain"].strip(), match.start("plain") + len(match["plain"].rstrip())
                if value.startswith(("'", '"')) and value.count(value[0]) == 1:
                    raise ParseError("a quoted value is never closed", match.start("plain"))
            children.append(Node("setting", match.start("key"), end, match["key"], value))
        elif match["bare"]:
            children.append(_line(match))
        if group := "comment" if match["comment"] else "remark" if match["remark"] else None:
            children.append(nodes.comment(text, *match.span(group)))
    return _root(text, children)
