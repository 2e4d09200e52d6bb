"""WordprocessingML's names, and small operations on its elements."""

from collections.abc import Iterator

from lxml import etree

Element = etree._Element

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"

PARAGRAPH, TABLE, ROW, CELL, RUN, TEXT = (W + name for name in ("p", "tbl", "tr", "tc", "r", "t"))
ID = W + "id"
INSERTED = (W + "ins", W + "moveTo")
DELETED = (W + "del", W + "moveFrom")
# An equation stands in a paragraph as a run does, and is tracked whole.
RUNS = (RUN, M + "oMath", M + "oMathPara")


def within(parent: Element, *tags: str) -> Iterator[Element]:
    """The outermost elements with these tags, through links, content controls and other wrappers, if not deleted."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif not child.tag.endswith("Pr") and child.tag not in DELETED:
            yield from within(child, *tags)


def parent_of(element: Element) -> Element:
    parent = element.getparent()
    assert parent is not None
    return parent


def shell_of(element: Element) -> Element:
    """A new element with the same tag and attributes."""
    shell = etree.Element(element.tag)
    for name, value in element.items():
        shell.set(name, value)
    return shell


def remove(element: Element) -> None:
    parent_of(element).remove(element)


def unwrap(element: Element) -> None:
    for child in list(element):
        element.addprevious(child)
    remove(element)


def ensure(parent: Element, name: str, *, before: tuple[str, ...] | None = None) -> Element:
    """The child of this name. A new one comes first, or else just `before` those that the schema puts after it."""
    found = parent.find(W + name)
    if found is None:
        found = etree.Element(W + name)
        later = (at for at, child in enumerate(parent) if before is None or child.tag.removeprefix(W) in before)
        parent.insert(next(later, len(parent)), found)
    return found


def text_of(element: Element) -> str:
    return "".join(found.text or "" for found in element.iter(TEXT, M + "t"))
