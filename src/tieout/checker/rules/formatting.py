"""Formulas that followed their cells, and formatting that followed its text."""

import re
from collections import Counter

from tieout.checker.account import Account, Claim, flag_edit, pairs_of, subject
from tieout.checker.diff import Diff
from tieout.checker.items import Item
from tieout.checker.rules.fields import odd_formulas
from tieout.checker.sequence import grouped
from tieout.checker.tokens import TRUTHS, atoms
from tieout.document import Role

_REFERENCE = re.compile(r"(?:('[^']+'|(?<!\w)\w+)!)?(?<![\w.])R(\[-?\d+\]|\d*)C(\[-?\d+\]|\d*)(?![\w(])")
_CELL = re.compile(r"!\$?([A-Z]+)\$?(\d+)$")
_RANGE = re.compile(r"\$?[A-Z]{1,3}\$?\d+")

Spot = tuple[str, int, int]  # sheet, row, column


def _spot(leaf: Item) -> Spot | None:
    found = _CELL.search(leaf.node.address)
    if not found:
        return None
    column = sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(found[1])))
    return leaf.part.sheet.casefold(), int(found[2]), column


def _targets(leaf: Item) -> list[Spot]:
    sheet, row, column = _spot(leaf) or ("", 0, 0)

    def absolute(text: str, own: int) -> int:
        return own + int(text[1:-1]) if text.startswith("[") else int(text) if text else own

    found, last = [], sheet
    for match in _REFERENCE.finditer(leaf.text):
        ranged = leaf.text[match.start() - 1] == ":"
        last = match[1].strip("'").casefold() if match[1] else last if ranged else sheet
        found.append((last, absolute(match[2], row), absolute(match[3], column)))
    return found


def formulas(diff: Diff, account: Account) -> None:
    """A formula is unchanged if it still points at the same cells, wherever they went."""
    edited = grouped(
        (edit for edit in diff.edits if edit.old.role is Role.FORMULA and not edit.in_name), lambda e: e.old
    )
    if not edited:
        return
    rows: dict[tuple[str, int], int] = {}
    columns: dict[tuple[str, int], int] = {}
    for leaf in diff.old_leaves:
        if leaf.mate and (old := _spot(leaf)) and (new := _spot(leaf.mate)):
            rows[old[0], old[1]], columns[old[0], old[2]] = new[1], new[2]
    sheets = {p.sheet.casefold(): p.root.mate.part.sheet.casefold() for p in diff.olds if p.root.mate}
    resized = Counter(
        item.part.sheet.casefold()
        for item in (*diff.all_lost, *diff.all_added)
        if item.kind in ("row", "header") or item.role is Role.HEADER
    )
    split = len(diff.olds) != len(diff.news)
    followed, wrong = [], []
    for leaf, edits in edited.items():
        new_leaf = edits[0].new
        if _REFERENCE.sub("§", leaf.text) != _REFERENCE.sub("§", new_leaf.text):
            continue
        ranged = [
            ":" in leaf.text[m.start() - 1 : m.start()] + leaf.text[m.end() : m.end() + 1]
            for m in _REFERENCE.finditer(leaf.text)
        ]

        def follows(old: Spot, new: Spot, in_range: bool) -> bool:
            sheet, row, column = old
            slack = (resized[sheet] + 10**6 * split) * in_range
            row_kept = new[1] == rows.get((sheet, row), row) or (in_range and abs(new[1] - row) <= slack)
            column_kept = new[2] == columns.get((sheet, column), column) or abs(new[2] - column) <= slack * in_range - (
                not in_range
            )
            return (split or new[0] == sheets.get(sheet, sheet)) and row_kept and column_kept

        if all(map(follows, _targets(leaf), _targets(new_leaf), ranged)):
            followed.append(leaf)
        else:
            wrong.append(leaf)
    if followed:
        instances = [(leaf, leaf.mate) for leaf in followed]
        account.claims.append(
            Claim("adjusted", "formulas follow the cells that they refer to", instances, incidental=True)
        )
        diff.close(edit for leaf in followed for edit in edited[leaf])
    if len(wrong) <= 2 and not account.request.permits("formulas"):
        for leaf in wrong:
            flag = flag_edit(edited[leaf][0], level="unexplained")
            flag.message = f"{subject(leaf)}refers to other cells: {edited[leaf][0].describe()}"
            account.flags.append(flag)
            diff.close(edited[leaf])


def new_formulas(diff: Diff, account: Account) -> None:
    """Values that became formulas, where the request speaks of formulas."""
    if not account.request.permits("formulas"):
        return
    cells = [item for item in diff.added if item.role is Role.FORMULA]
    for name, group in grouped(cells, lambda item: item.name).items():
        holders = {item.parent.mate for item in group if item.parent}
        diff.close([*group, *(item for item in diff.lost if item.parent in holders and item.name == name)])
        claim = Claim("added", f"formulas in {name}", [(None, item) for item in group], odd_formulas(group), tied=True)
        account.claims.append(claim)


def truths(diff: Diff, account: Account) -> None:
    """One format's yes and no, as another's true and false."""
    edits = [
        edit
        for edit in diff.edits
        if edit.old.part.document.format != edit.new.part.document.format
        and TRUTHS.get(edit.old.text.casefold()) == edit.new.text.casefold()
    ]
    if edits:
        account.claims.append(Claim("retyped", "yes and no, as true and false", pairs_of(edits), incidental=True))
        diff.close(edits)


def styles(diff: Diff) -> None:
    """Close changes to formatting that only mirror changes to the text or cells that it covers."""
    gone = {word for edit in diff.all_edits if edit.old.role is not Role.STYLE for word in atoms(edit.was)}
    came = {word for edit in diff.all_edits if edit.old.role is not Role.STYLE for word in atoms(edit.now)}
    reshaped = any(
        item.kind in ("row", "header", "sheet") or item.role is Role.HEADER
        for item in (*diff.all_lost, *diff.all_added)
    )
    reshaped = reshaped or len(diff.olds) != len(diff.news)
    diff.close(
        edit
        for edit in diff.edits
        if edit.old.role is Role.STYLE
        and (
            (
                edit.old.name not in ("link", "style")
                and edit.old.kind != "format"
                and set(atoms(edit.was)) <= gone
                and set(atoms(edit.now)) <= came
                and bool(gone or came)
                and _mirrors(edit.new)
            )
            or (reshaped and _RANGE.sub("", edit.old.text) == _RANGE.sub("", edit.new.text))
        )
    )

    def text_of(holder: Item | None) -> str:
        return " ".join(leaf.text for leaf in holder.leaves if leaf.role is not Role.STYLE) if holder else ""

    def mirrored(item: Item) -> bool:
        holder = item.parent
        if item.role is not Role.STYLE or item.children or holder is None:
            return False
        if not holder.parent:
            return not holder.mate or item.kind == "freeze panes"  # a view setting, which LibreOffice drops on saving
        if item.name in ("footnote", "endnote", "comment") and any(
            item.text in other.words() for other in diff.lost if other is not item
        ):
            return True  # the note itself is gone too, and that is the finding
        if item.kind == "format":
            return not any(other.name == item.name and other.mate for other in holder.children)
        # Emphasis goes with words that were taken out, and comes with words that were put in.
        inline = item.text in text_of(holder)
        if inline and item.text not in text_of(holder.mate):
            return (
                item.part in diff.news
                or any(c.name == item.name and not c.mate for c in (holder.mate.children if holder.mate else []))
                or not set(atoms(item.text)) & set(atoms(text_of(holder.mate)))
            )
        return not holder.mate

    diff.close([item for item in (*diff.lost, *diff.added) if mirrored(item)])


def _mirrors(style: Item) -> bool:
    return (
        not (style.parent and style.parent.kind in ("paragraph", "heading"))
        or any(
            other.role is not Role.STYLE and other.mate and other.mate.text != other.text
            for other in style.parent.children
        )
        or style.text not in style.parent.words()
    )
