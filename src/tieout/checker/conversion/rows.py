"""Any document as flat rows of cells, each row with what it inherits from the records and headings above it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from tieout.checker.items import Item, Part
from tieout.checker.tokens import DAY, MONTHS, TRUTHS, atom, atoms, day_of, is_word, quantity, simplified, tokens
from tieout.document import Role

_SKIPPED = (Role.SYNTAX, Role.STYLE, Role.FORMULA, Role.HEADER)
_LABEL = re.compile(r"[\s\-*#;]*([^\W\d][\w -]{0,24}?)\**(?:\s*[:=：]\**\s+|(?<=[A-Z\d]{2}) *- )(?=\S)")


@dataclass(eq=False, slots=True)
class Cell:
    leaf: Item
    slot: str  # the part that it plays in its row, the same in every row
    text: str
    words: tuple[str, ...]
    carried: int = 0  # how often the other side was seen to hold it


@dataclass(eq=False, slots=True)
class Row:
    item: Item
    kind: str
    own: list[Cell]
    inherited: list[Cell] = field(default_factory=list)
    links: list["Row"] = field(default_factory=list)

    @property
    def cells(self) -> list[Cell]:
        return [*self.own, *self.inherited]


def words_of(text: str) -> tuple[str, ...]:
    """A value's words and quantities, in forms that outlast a change of format."""
    found: list[str] = []
    for token in tokens(simplified(text).replace("_", " ")):
        if not is_word(token):
            continue
        value = quantity(token)
        if value and value.unit == "number" and re.fullmatch(r"(19|20)\d{6}", token):
            value = quantity(f"{token[:4]}-{token[4:6]}-{token[6:]}") or value
        if value and value.unit == "date":
            found.append(day_of(value.value).isoformat())
            if value.value % DAY:
                minutes, second = divmod(int(value.value % DAY), 60)
                found.append(atom(f"{minutes // 60}:{minutes % 60:02}:{second:02}"))
        else:
            found.append(atom(token))
    return tuple(found)


def variants(cell: Cell) -> set[str]:
    """Other words that a cell's value may fairly be written with."""
    found = {*cell.words, *(TRUTHS[word] for word in cell.words if word in TRUTHS and len(cell.words) == 1)}
    for token in tokens(cell.text[:300]):
        value = quantity(token)
        if value and value.unit == "number":
            found |= {atom(token).lstrip("-"), f"-{atom(token)}"}
            if token.isdigit() and len(token) >= 4:
                found.add(atom(f"0.{token}"))
                if len(token) in (4, 6):
                    found.add(atom(":".join(re.findall("..", token))))
        elif value and value.unit == "date":
            for day in {day_of(value.value), day_of(value.other or value.value)}:
                found |= {day.isoformat(), str(day.year), str(day.month), str(day.day), MONTHS[day.month - 1]}
                found |= {f"{day:%B}".lower(), f"{day:%A}".lower(), f"{day:%a}".lower()}
            found.add("00:00:00")
    return found


def _cell(leaf: Item, path: str, seen: dict[str, int]) -> Cell:
    name, text = leaf.field, leaf.text
    if not name and (label := _LABEL.match(text[:200])):
        name, text = label[1], text[label.end() :]
    slot = f"{path}{name or leaf.kind}"
    seen[slot] = seen.get(slot, 0) + 1
    return Cell(leaf, slot if seen[slot] == 1 or not name else f"{slot} ({min(seen[slot], 4)})", text, words_of(text))


def _members(holder: Item) -> list[Item]:
    """The children that are rows of their own."""
    if holder.kind == "row" or any(above.kind == "row" for above in holder.ancestors()):
        return []
    nested = [child for child in holder.children if child.children and child.kind != "header"]
    shapes = [frozenset(inner.name for inner in child.children) for child in nested]
    keyed = [
        child
        for child, names in zip(nested, shapes, strict=True)
        if sum(2 * len(names & other) > len(names) for other in shapes[:12]) > 2
        and names != {""}
        and holder.part.names[child.name] < 3
    ]
    return [
        child
        for child in nested
        if child.listed
        or child in keyed
        or child.kind in ("row", "section", "table")
        or (child.kind == "list" and not (holder.listed and child.name and child.size == len(child.children)))
        or (not child.name and child.kind == "record")
    ]


def rows_of(part: Part) -> list[Row]:
    title = part.sheet or part.document.name.rpartition("/")[2].rpartition(".")[0]
    named = [Cell(part.root, "file name", title, words_of(title))]
    return list(_rows(part.root, named))


def _gather(holder: Item, path: str, seen: dict[str, int], own: list[Cell], members: list[Item]) -> None:
    inner = set(_members(holder))
    for child in holder.children:
        lone_line = not child.children and not child.field and child.role in (Role.PROSE, Role.CODE, Role.DATA)
        sentence = holder.kind == "block" and child.role is Role.PROSE and child.text.endswith((".", "。"))
        loose = holder.parent is None or holder.kind in ("section", "list") or sentence
        if child in inner or (lone_line and loose and child.kind != "heading"):
            members.append(child)
        elif child.children:
            if child.kind != "header":
                _gather(child, f"{child.name}." if child.name else path, seen, own, members)
        elif child.role not in _SKIPPED:
            own.append(_cell(child, path, seen))


def _rows(item: Item, inherited: list[Cell]) -> Iterator[Row]:
    own: list[Cell] = []
    members: list[Item] = []
    if item.children:
        _gather(item, "", {}, own, members)
    elif item.parent:
        own.append(_cell(item, "", {}))
    if item.name and item.children and not item.listed:
        own.insert(0, Cell(item, "key", item.name, words_of(item.name)))
    if any(cell.words for cell in own):
        yield Row(item, f"{item.kind} {item.name if item.listed else ''}".strip(), own, inherited)
    passed = [*(cell for cell in own[:30] if cell.words), *inherited]
    for member in members:
        yield from _rows(member, passed)


def headings(parts: Sequence[Part]) -> set[str]:
    """The words that name fields."""
    names = {item.name for part in parts for item in part.root.walk()}
    names |= {leaf.text for part in parts for leaf in part.leaves if leaf.role in (Role.HEADER, Role.SYNTAX)}
    return {word for name in names for word in (*words_of(name), *atoms(name))}


def transposed(old: Sequence[Row], new: Sequence[Row]) -> bool:
    """Whether each side's column names are the first values of the other side's rows."""
    names = [{words_of(cell.leaf.name) for row in rows[:3] for cell in row.own} for rows in (old, new)]
    firsts = [{row.own[0].words for row in rows} for rows in (old, new)]
    return all(2 * len(names[side] & firsts[1 - side]) > len(names[side]) for side in (0, 1))


def melted(rows: Sequence[Row], values: set[tuple[str, ...]], whole: bool = False) -> list[Row]:
    """Rows whose column names are the other side's values, as one row for each such cell.

    With `whole`, each owns its keys, so that they are checked as its value is.
    """
    names = {cell.leaf.name for row in rows[:200] for cell in row.own if cell.leaf.name and not cell.leaf.children}
    wide = {name for name in names if words_of(name) in values}
    if len(wide) < 2 or 3 * len(wide) < len(names):
        return list(rows)
    found = []
    for row in rows:
        keys = [cell for cell in row.own if cell.leaf.name not in wide]
        cells = [cell for cell in row.own if cell.leaf.name in wide]
        if not cells:
            found.append(row)
        for cell in (cell for cell in cells if cell.words):
            label = Cell(cell.leaf, "column name", cell.leaf.name, words_of(cell.leaf.name))
            value, names_it = (
                Cell(cell.leaf, "value", cell.text, cell.words),
                [label, *(replace(key) if whole else key for key in keys)],
            )
            own, above = ([*names_it, value], []) if whole else ([value], names_it)
            found.append(Row(cell.leaf, "cell", own, [*above, *row.inherited]))
    return found
