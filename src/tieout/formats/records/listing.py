"""Directory listings, as `ls -l` and `tree` print them."""

import re

from tieout.document import Node, Role
from tieout.formats.records.spans import Span, by_groups, group, joined, lines, sections, unwrap, whole
from tieout.formats.records.trees import Branch, outline, record, root, value

_NAME = r"(?P<name>\S.*?)(?: -> (?P<target>.*))?"
_ENTRY = re.compile(
    r"\s*+(?:(?P<inode>\d++)\s++)?(?P<mode>[-bcdlps][-rwxsStT]{9}[.+@]?)\s++(?P<links>\d++)\s++(?P<owner>\S++)\s++"
    r"(?:(?P<group>\S++)\s++)?(?P<size>\d++,\s++\d++|\d[\d.,]*+[A-Za-z]{0,3})\s++"
    r"(?P<date>(?:[^\W\d]\S*+\s++\d\d?|\d\d?\.?\s++[^\W\d]\S*+)\s++(?:\d\d?:\d\d(?::\d\d \d{4})?|\d{4})"
    rf"|\d{{4}}-\d\d-\d\d(?:[ T]\d\d:[\d:.]++(?: [-+]\d{{4}})?)?)\s++{_NAME}"
)
# The path is copied into the key of each entry, and none is longer than this.
_DIRECTORY = re.compile(r"(?![-bcdlps][-rwxsStT]{9})(?P<path>\S.{0,4095}):\s*$")
_TOTAL = re.compile(r"total \S+\s*")
_TWIG = re.compile(r"(?P<indent>[\s│|]*?)(?:[├└]─++|[|`+\\]--++)\s*+(?=\S)")
_TREE_ENTRY = re.compile(rf"(?:\[(?P<attributes>[^\]]*+)\]\s++)?{_NAME}(?P<comment>\s#\s.*)?")
_TREE_TOTAL = re.compile(r".*\d director(?:y|ies)(?:, \d+ files?)?\s*")


def read_ls(text: str) -> Node:
    nodes: list[Node] = []
    for block in sections(lines(whole(text)), _DIRECTORY):
        if heading := block[0].match(_DIRECTORY):
            path = heading["path"]
            entries = [_ls_line(line, path.rstrip("/") + "/") for line in block[1:]]
            nodes.append(record("directory", by_groups(heading) + entries, joined(block), key=path))
        else:
            nodes += [_ls_line(line, "") for line in block]
    return root(text, nodes)


def _ls_line(line: Span, folder: str) -> Node:
    if match := line.fullmatch(_ENTRY):
        fields = [
            field._replace(text=unwrap(field.text)) if field.name == "date" else field for field in by_groups(match)
        ]
        return record("entry", fields, line, key=folder + value(fields, "name"))
    return line.leaf("total", Role.DERIVED) if line.fullmatch(_TOTAL) else line.loose()


def read_tree(text: str) -> Node:
    """The top folder's name is a plain line, so that the entries in it are the root's children."""
    levels = ((len(twig["indent"]) if (twig := line.match(_TWIG)) else 0, line) for line in lines(whole(text)))
    return root(text, (node for branch in outline(levels) for node in _tree_entry(branch)))


def _tree_entry(branch: Branch[Span]) -> list[Node]:
    line = branch.item
    below = [node for child in branch.below for node in _tree_entry(child)]
    twig = line.match(_TWIG)
    if twig and (match := line.at(group(twig).end).fullmatch(_TREE_ENTRY)):
        return [record("directory" if below else "entry", by_groups(match) + below, line)]
    return [line.leaf("total", Role.DERIVED) if line.fullmatch(_TREE_TOTAL) else line.loose(), *below]
