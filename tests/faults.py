"""A sample of every format, and seeded ways to damage one value in it or to shuffle its records."""

import io
import random
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from lxml import etree
from office_samples import docx_bytes, png_bytes, pptx_bytes, xlsx_bytes

from tieout.formats import Document, Node, Role, read

SAMPLES = Path(__file__).parent / "samples"
VALUES_TRIED = 15

_CONTENT_PARTS = re.compile(
    r"word/(document|footnotes|comments|header\d|footer\d)\.xml|xl/(sharedStrings|worksheets/\w+|comments/\w+)\.xml"
    r"|ppt/(slides|notesSlides|charts)/\w+\.xml"
)


def _light_docx() -> bytes:
    """The contract without the template's unused table styles, which take most of the time to read it."""
    parts = _parts(docx_bytes())
    unused = rb'(?s)<w:style w:type="table" w:styleId="(?!LightGrid-Accent1").*?</w:style>'
    return _packed(parts | {"word/styles.xml": re.sub(unused, b"", parts["word/styles.xml"])})


BUILT = {"docx": _light_docx, "xlsx": xlsx_bytes, "pptx": pptx_bytes, "binary": png_bytes}


class Fault(NamedTuple):
    """A damaged file, and the value of the original that it hit."""

    value: Node
    data: bytes


@cache
def sample(format: str) -> tuple[Document, bytes]:
    if format in BUILT:
        name, data = f"sample.{'png' if format == 'binary' else format}", BUILT[format]()
    else:
        (path,) = (SAMPLES / format).iterdir()
        name, data = path.name, path.read_bytes()
    return read(name, data), data


def values(node: Node) -> list[Node]:
    return [leaf for leaf in node.walk() if not leaf.children and leaf.role not in (Role.DERIVED, Role.SYNTAX)]


def content(node: Node) -> list[tuple[str, str]]:
    return [(leaf.name, leaf.text) for leaf in values(node)]


@cache
def faults(format: str, how: str) -> list[Fault]:
    """One file for each of a seeded sample of the values, with that value `altered` or `deleted`."""
    document, data = sample(format)
    chance = random.Random(f"{format} {how}")
    if format == "binary":
        middle = len(data) // 2
        return [Fault(document.root, data[:middle] + (b"\xfe" if how == "altered" else b"") + data[middle + 1 :])]
    found = (_in_package if document.family == "office" else _in_text)(document, data, how, chance)
    return list(islice(found, VALUES_TRIED))


def shuffled(format: str, data: bytes) -> bytes | None:
    """The same records in another order, or None where moving them would change what they say."""
    original, _ = sample(format)
    document = read(original.name, data, format=format)
    if document.unreadable or format == "binary":
        return None
    moved = _package_shuffled(data) if document.family == "office" else _text_shuffled(document)
    if moved is None:
        return None
    after = read(original.name, moved, format=format)
    same = _unordered(after.root) == _unordered(document.root) and len(after.problems) == len(document.problems)
    return moved if same and moved != data and not after.unreadable else None


def _unordered(node: Node) -> str:
    if not node.children:
        return "" if node.role in (Role.DERIVED, Role.SYNTAX) else f"{node.name}={node.text}"
    return f"{node.name}{sorted(filter(None, map(_unordered, node.children)))}".replace("\\", "")


def _misspelt(text: str, start: int, end: int, chance: random.Random) -> Iterator[str]:
    """The text with one digit or letter of that span replaced, in every way."""
    spots = [at for at in range(start, end) if text[at].isalnum()]
    chance.shuffle(spots)
    for at in spots:
        old = text[at]
        new = ("7" if old == "3" else "3") if old.isdigit() else "k" if old in "zZ" else "z"
        yield text[:at] + (new.upper() if old.isupper() else new) + text[at + 1 :]


def _without(text: str, value: Node) -> Iterator[str]:
    """The text less a value: with its line, its separator, alone, or blanked where its place must stay."""
    head, tail = text[: value.start], text[value.end :]
    if not head.rpartition("\n")[2].strip() and not tail.partition("\n")[0].strip():
        yield head[: head.rfind("\n") + 1] + tail.partition("\n")[2]
    yield head + tail
    yield head + re.sub(r"\A\s*,", "", tail)
    yield re.sub(r",\s*\Z", "", head) + tail
    yield head + "".join(text[value.start : value.end].rsplit(value.text, 1)) + tail
    yield head + " " * (value.end - value.start) + tail


def _in_text(document: Document, data: bytes, how: str, chance: random.Random) -> Iterator[Fault]:
    """Prefers a fault that touches nothing but its value, and leaves the file readable."""
    text, whole = document.text, Counter(content(document.root))
    written = [v for v in values(document.root) if v.text.strip() and re.search(r"\w", text[v.start : v.end])]
    for value in chance.sample(written, len(written)):
        tries = _misspelt(text, value.start, value.end, chance) if how == "altered" else _without(text, value)
        fallback = None
        for damaged in tries:
            after = read(document.name, damaged.encode(), format=document.format)
            left = Counter(content(after.root))
            fault = Fault(value, damaged.encode())
            if after.unreadable or not (whole - left)[value.name, value.text]:
                continue
            new = [name for name, words in left - whole if words]
            if (whole - left).total() == 1 and new == ([value.name] if how == "altered" else []):
                fallback = fault
                break
            fallback = fallback or fault
        if fallback:
            yield fallback


def _parts(data: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        return {name: package.read(name) for name in package.namelist()}


def _packed(parts: dict[str, bytes]) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as package:
        for name, part in parts.items():
            package.writestr(name, part)
    return stream.getvalue()


def _in_package(document: Document, data: bytes, how: str, chance: random.Random) -> Iterator[Fault]:
    parts, old = _parts(data), values(document.root)
    trees = {name: etree.fromstring(part) for name, part in parts.items() if _CONTENT_PARTS.fullmatch(name)}
    spots = [(name, each) for name, tree in trees.items() for each in tree.iter("{*}t", "{*}v", "{*}f") if each.text]
    for name, element in chance.sample(spots, len(spots)):
        was = element.text or ""
        element.text = next(_misspelt(was, 0, len(was), chance), was) if how == "altered" else ""
        damaged = _packed(parts | {name: etree.tostring(trees[name])})
        element.text = was
        after = read(document.name, damaged)
        new = [(leaf.address, leaf.name, leaf.text) for leaf in values(after.root)]
        hit = [leaf for leaf in old if (leaf.address, leaf.name, leaf.text) not in new]
        if hit and not after.unreadable:
            yield Fault(next((leaf for leaf in hit if was.strip() in leaf.text), hit[0]), damaged)


def _text_shuffled(document: Document) -> bytes | None:
    groups = [
        [child for child in node.children if child.kind == kind and child.end > child.start]
        for node in document.root.walk()
        for kind in dict.fromkeys(child.kind for child in node.children if child.children)
    ]
    records = max((group for group in groups if len(group) > 1), key=lambda g: sum(map(_size, g)), default=None)
    if not records:
        return None
    text, pieces, at = document.text, [], 0
    for slot, record in zip(records, _reordered(records), strict=True):
        pieces += [text[at : slot.start], text[record.start : record.end]]
        at = slot.end
    return "".join([*pieces, text[at:]]).encode()


def _size(node: Node) -> int:
    return node.end - node.start


def _reordered(items: list[Any]) -> list[Any]:
    order = random.Random(len(items)).sample(range(len(items)), len(items))
    return [items[at] for at in (order[::-1] if order == sorted(order) else order)]


def _package_shuffled(data: bytes) -> bytes:
    """Moves the rows of the table of orders, which each Office sample has."""
    parts = _parts(data)
    name = next(n for n in ("word/document.xml", "xl/worksheets/sheet1.xml", "ppt/slides/slide3.xml") if n in parts)
    tree = etree.fromstring(parts[name])
    # In the workbook, only the rows to which no note or link is anchored.
    rows = list(tree.iter("{*}tr"))[1:] or [row for row in tree.iter("{*}row") if 7 <= int(row.attrib["r"]) <= 11]
    for slot, row in zip(rows, _reordered(list(map(deepcopy, rows))), strict=True):
        if number := slot.get("r"):
            markup = etree.tostring(row, encoding="unicode")
            row = etree.fromstring(re.sub(rf"(?<=[A-E]){row.get('r')}\b", number, markup))
        slot[:] = list(row)
    return _packed(parts | {name: etree.tostring(tree)})
