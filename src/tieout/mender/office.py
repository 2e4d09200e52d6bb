"""Proposals for cells of a workbook, and for paragraphs and table rows of a Word document."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tieout.checker.account import Flag
from tieout.checker.items import Item
from tieout.document import Role
from tieout.formats.office.xlsx_formulas import column_letters, position, shifted
from tieout.formats.writing import docx
from tieout.formats.writing.xlsx import Entry
from tieout.mender.habits import Habits
from tieout.mender.patch import ONLY_VALUES, Cannot, InSheet, InWord, Patch, Step
from tieout.mender.placing import Placer

_CELLS = ("cell", "text cell", "formula")


def _place(cell: Item) -> tuple[int, int]:
    return position(cell.node.address.rpartition("!")[2])


def set_cell(beside: Item, place: tuple[int, int], entry: Entry) -> InSheet:
    """`beside` is any item in the same sheet."""
    address = f"{beside.part.root.node.address}!{column_letters(place[1])}{place[0]}"
    return InSheet(beside.part.document.name, beside.node.start, beside.node.end, address, entry)


def _entry(old: Item, place: tuple[int, int], text: str) -> Entry:
    if old.role is not Role.FORMULA:
        return Entry(text, is_text=old.kind == "text cell")
    row, column = _place(old)
    return Entry(shifted(old.source.removeprefix("="), place[0] - row, place[1] - column), is_formula=True)


def cell_as_it_was(old: Item, new: Item) -> Patch:
    """For a formula, or for a value of which only the type changed."""
    if old.kind not in _CELLS or new.kind not in _CELLS:
        raise Cannot(ONLY_VALUES)
    return Patch((set_cell(new, _place(new), _entry(old, _place(new), old.text)),))


def put_back(olds: Sequence[Item], placer: Placer) -> Iterator[Patch]:
    if olds[0].part.document.format == "xlsx":
        yield _cells_back([leaf for old in olds for leaf in old.leaves], placer.habits)
    else:
        yield from _paragraphs_back(olds, placer)


def _cells_back(olds: Sequence[Item], habits: Habits) -> Patch:
    steps: list[Step] = []
    stale = []
    for old in (leaf for leaf in olds if leaf.role is not Role.DERIVED):
        row = old.parent.mate if old.parent else None
        if old.kind not in _CELLS or not row or row.kind != "row":
            raise Cannot(ONLY_VALUES)
        # The column may have moved. The cells that kept its name show where to.
        mates = (new for was, new in habits.peers(old) if was.part is old.part and new.part is row.part)
        column = next((_place(new)[1] for new in mates), _place(old)[1])
        place = int(row.node.address.rpartition(" ")[2]), column
        taken = (leaf for leaf in row.leaves if leaf.kind in _CELLS and _place(leaf) == place)
        if any(leaf.mate and leaf.content for leaf in taken):
            raise Cannot("another value is now in its cell")
        text, is_sure = habits.carried(old)
        stale += [(old, text)] * (not is_sure and old.role is not Role.FORMULA)
        steps.append(set_cell(row, place, _entry(old, place, text)))
    return Patch(tuple(steps), tuple(stale))


def _text_in(record: Item) -> Item:
    """A value by which the writer finds a paragraph or a row."""
    found = (leaf for leaf in record.leaves if leaf.role in (Role.PROSE, Role.DATA, Role.HEADER))
    leaf = next(found, None)
    if not leaf or record.kind not in ("paragraph", "heading", "row") or record.part.document.format != "docx":
        raise Cannot(ONLY_VALUES)
    return leaf


def _step(item: Item, start: int, end: int, edit: docx.ParagraphEdit) -> InWord:
    return InWord(item.part.document.name, start, end, edit)


def _paragraphs_back(olds: Sequence[Item], placer: Placer) -> Iterator[Patch]:
    """The old markup. What the edit would have done to it is left for the check to point out."""
    habits, document = placer.habits, olds[0].part.document
    firsts = list(map(_text_in, olds))
    is_row = olds[0].kind == "row"
    if any(not old.children or (old.kind == "row") != is_row for old in olds):
        raise Cannot(ONLY_VALUES)
    stories = docx.Stories(habits.draft.before[document.name], document)
    markup = b"".join(stories.markup_of(leaf.node, whole_row=is_row) for leaf in firsts)
    leaves = (leaf for old in olds for leaf in old.leaves if leaf.content and leaf.role is not Role.STYLE)
    stale = tuple((leaf, leaf.text) for leaf in leaves if habits.carried(leaf) != (leaf.text, True))
    for above, below in placer.slots(olds[0], olds[-1]):
        anchor = next((item for item in (above, below) if item and item.kind not in ("table", "header")), None)
        if anchor and (anchor.kind == "row") == is_row:
            at = anchor.node.end if anchor is above else anchor.node.start
            edit = docx.Insert(_text_in(anchor).node, markup, anchor is above, is_row)
            yield Patch((_step(anchor, at, at, edit),), stale)


def taken_out(flag: Flag) -> Patch:
    steps: list[Step] = []
    for new in flag.news:
        if new.part.document.format == "xlsx" and new.kind in _CELLS:
            steps.append(set_cell(new, _place(new), Entry("")))
        elif new.children:
            edit = docx.Remove(_text_in(new).node, whole_row=new.kind == "row")
            steps.append(_step(new, new.node.start, new.node.end, edit))
        else:
            raise Cannot(ONLY_VALUES)
    return Patch(tuple(steps))
