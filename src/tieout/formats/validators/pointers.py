"""References by name in GEDCOM, URDF, Wavefront and Beancount files."""

import re
from collections.abc import Iterator

from tieout.document import Document, Node
from tieout.formats.validators.links import Link, Side, beside

_POINTER = re.compile(r"@[^@#\s][^@\s]*@")
# The element and attribute that refer, and the element that they refer to.
_URDF = {("parent", "@link"): "link", ("child", "@link"): "link", ("mimic", "@joint"): "joint"}


def gedcom(side: Side) -> Iterator[Link]:
    for document in side.edited("gedcom"):
        dangling = {problem.offset for problem in document.problems}
        for node in document.root.walk():
            if node.name != "id" and _POINTER.fullmatch(node.text):
                yield Link(document, node.start, "record", node.text, node.start not in dangling)


def urdf(side: Side) -> Iterator[Link]:
    for document in side.edited("urdf"):
        whole = not re.search(r"<xacro:|\$\{", document.text)  # a macro may define anything
        parts = [part for robot in document.root.children for part in robot.children]
        known = {(part.name, _attribute(part, "@name")) for part in parts}
        known |= {("material", _attribute(node, "@name")) for node in document.root.walk() if _gives_look(node)}
        for part in parts:
            for node, kind, name in _urdf_references(part):
                # Simulators bring materials of their own.
                yield Link(document, node.start, kind, name, (kind, name) in known, whole and kind != "material")


def _attribute(element: Node, name: str) -> str:
    return next((child.text for child in element.children if child.name == name), "")


def _gives_look(node: Node) -> bool:
    return node.name == "material" and any(child.name in ("color", "texture") for child in node.children)


def _urdf_references(part: Node) -> Iterator[tuple[Node, str, str]]:
    for element in part.walk():
        for child in element.children:
            kind = _URDF.get((element.name, child.name))
            if not kind and element is not part and child.name == "@name":
                is_driven = element.name == "joint" and part.name in ("transmission", "ros2_control")
                kind = element.name if is_driven or element.name == "material" else None
            if kind:
                yield child, kind, child.text


def materials(side: Side) -> Iterator[Link]:
    for model in (*side.edited("obj"), *side.unchanged(".obj", mentioning=["mtllib"])):
        libraries = _libraries(model, side)
        homes = {node.key: each.name for each in libraries if each for node in each.root.children if node.key}
        certain = bool(libraries) and all(libraries)
        for use in re.finditer(r"(?m)^[ \t]*usemtl[ \t]+(\S.*)", model.text):
            name = use[1].strip()
            yield Link(model, use.start(), "material", name, name in homes, certain, homes.get(name, ""))


def _libraries(model: Document, side: Side) -> list[Document | None]:
    found: list[Document | None] = []
    for line in dict.fromkeys(re.findall(r"(?m)^[ \t]*mtllib[ \t]+(\S.*)", model.text)):
        # Either one name with spaces in it, or several names.
        names = [line.strip()] if beside(model, line.strip()) in side else line.split()
        found += [side.get(beside(model, name)) for name in names]
    return found


def accounts(side: Side) -> Iterator[Link]:
    books = [*side.edited("beancount"), *side.unchanged(".beancount", ".bean")]
    homes = {
        account: book.name for book in books for account in re.findall(r"(?m)^[\d/-]+[ \t]+open[ \t]+(\S+)", book.text)
    }
    if any("auto_accounts" in book.text or "plugins.auto" in book.text for book in books):
        return
    for book in books:
        uses = [node for node in book.root.walk() if node.name == "account"]
        # An included file may be out of sight, and so may the file that includes this one.
        strays = {node.text for node in uses} - homes.keys()
        certain = (
            side.is_revised(book) and len(strays) == 1 < len(homes) and not re.search(r"(?m)^include\b", book.text)
        )
        for node in uses:
            yield Link(book, node.start, "account", node.text, node.text in homes, certain, homes.get(node.text, ""))
