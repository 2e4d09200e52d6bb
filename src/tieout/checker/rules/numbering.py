"""Records that were numbered afresh, and the references that must follow them."""

import re
from itertools import pairwise

from tieout.checker.account import Account, Claim, flag_edit, pairs_of
from tieout.checker.diff import Diff, Edit
from tieout.checker.items import Item
from tieout.checker.sequence import grouped
from tieout.checker.sites import Site, flag_skipped, untouched
from tieout.checker.tokens import is_word, tokens
from tieout.document import Role

_LABEL = re.compile(r"\d{1,4}(?:\.(?!00)\d{1,3})*|[a-z]|[A-Z]|[一二三四五六七八九十]")
_LETTERS = ("abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "一二三四五六七八九十")


def _label_at(leaf: Item) -> int | None:
    """Where a value's own number stands: first, or after one word such as "Article"."""
    words = [(at, token) for at, token in enumerate(tokens(leaf.text)[:8]) if is_word(token)][:2]
    if leaf.role is Role.CODE or leaf.role is Role.FORMULA:
        return None
    return next((at for at, token in words if _LABEL.fullmatch(token)), None)


def _previous(label: str) -> str | None:
    """The label that must exist for this one to be in sequence, or None if it opens one."""
    for letters in _LETTERS:
        if label in letters:
            return letters[letters.index(label) - 1] if letters.index(label) else None
    head, dot, last = label.rpartition(".")
    return f"{head}{dot}{int(last) - 1}" if int(last) > 1 else None


def _plain(label: str) -> str:
    return label.lstrip("0") or "0" if label.isdigit() else label


def find(diff: Diff, account: Account) -> None:
    heads = [
        edit
        for edit in diff.edits
        if not edit.in_name
        and len(edit.gone) == len(edit.came) == 1
        and edit.hunk[0] == _label_at(edit.old)
        and edit.hunk[2] == _label_at(edit.new)
    ]
    if not heads:
        return
    moved = any(
        a.mate and b.mate and (a.mate.first > b.mate.first or (a.part is b.part) != (a.mate.part is b.mate.part))
        for a, b in pairwise(diff.old_leaves)
        if a.part is b.part or a.mate
    )
    if not (diff.all_lost or diff.all_added or moved or account.request.permits("renumber")):
        return
    renumbered: list[Edit] = []
    for name, group in grouped(heads, lambda edit: edit.new.field).items():
        labels = [
            _plain(tokens(leaf.text)[at])
            for leaf in diff.new_leaves
            if leaf.field == name and (at := _label_at(leaf)) is not None
        ]
        is_key = group[0].old.record.kind == "row" and not {"0", "1"}.intersection(labels)
        if is_key and not account.request.permits("renumber"):
            continue  # rows that do not count from 1 have identifiers, which other files may hold
        present = {None, *labels}
        in_sequence = [edit for edit in group if _previous(edit.now) in present]
        # Small quantities fill a sequence by chance; numbering starts at its start and seldom repeats itself.
        steps = sum(
            _previous(b) in (a, None) or _previous(b) in labels[max(0, at - 30) : at]
            for at, (a, b) in enumerate(pairwise(labels))
        )
        climbs = sum(_previous(b) == a for a, b in pairwise(labels))
        ordered = not name or (steps >= 0.8 * (len(labels) - 1) and 2 * climbs >= len(labels) - 1)
        enough = len(in_sequence) > 1 or any(_sequel(edit, diff) for edit in in_sequence)
        # Two numbers that changed places run backwards, where a renumbering never does.
        ordered = ordered and not (
            len(group) == 2 and group[0].was == group[1].now and group[0].now == group[1].was and not moved
        )
        if ordered and enough and len(in_sequence) >= 0.8 * len(group):
            renumbered += in_sequence
    if renumbered:
        _follow(renumbered, diff, account)


def _sequel(edit: Edit, diff: Diff) -> bool:
    """Whether a lone new number comes of the record before it being added or removed."""
    return any(
        item.part is leaf.part and 0 <= leaf.first - item.first - item.size <= 3
        for items, leaf in ((diff.all_lost, edit.old), (diff.all_added, edit.new))
        for item in items
    )


def _follow(heads: list[Edit], diff: Diff, account: Account) -> None:
    targets = grouped(heads, lambda edit: edit.was)
    table = {was: edits[0].now for was, edits in targets.items() if len({edit.now for edit in edits}) == 1}
    # Renumbering 22.1 as 21.1 implies that 22 is now 21.
    table = {was.partition(".")[0]: now.partition(".")[0] for was, now in table.items() if "." in was} | table
    table = {was: now for was, now in table.items() if was != now}
    done = set(heads)
    rest = [edit for edit in diff.edits if edit not in done and edit.was in table and edit.old.role is not Role.DERIVED]
    followed = [edit for edit in rest if edit.now == table[edit.was]]
    labels = {tokens(leaf.text)[at] for leaf in diff.old_leaves if (at := _label_at(leaf)) is not None}
    cues = _cues(diff, labels, followed)

    def refers(site: Site) -> bool:
        return site.at != _label_at(site.leaf) and not site.token.isalpha() and _cue(site) in cues

    wrong = [edit for edit in rest if edit.now != table[edit.was] and refers(Site(edit.old, edit.hunk[0]))]
    flags = [flag_edit(edit, expected=table[edit.was]) for edit in wrong]
    flags += [flag_skipped(site, table[site.token]) for site in untouched(diff, table.__contains__) if refers(site)]
    summary = f"{heads[0].was} → {heads[0].now} and on" + (", with the references to them" if followed else "")
    account.claims.append(Claim("renumbered", summary, pairs_of([*heads, *followed]), flags, incidental=True))
    diff.close([*heads, *followed, *wrong])


def _cue(site: Site) -> str:
    """What marks a number as a reference: the word before it, a field of its own, or a dot inside it."""
    words = tokens(site.leaf.text)
    if len(words) == 1:
        return f"field {site.leaf.field}"
    before = words[site.at - 1].casefold().removesuffix("s") if site.at else ""
    after = words[site.at + 1] if site.at + 1 < len(words) else ""
    return before if before.isalpha() or before in "§[#" else f"{'.' in site.token} {after}"


def _cues(diff: Diff, labels: set[str], followed: list[Edit]) -> set[str]:
    """Cues that were followed in this edit, or that are hardly ever found before anything but a label."""
    cues = {_cue(Site(edit.old, edit.hunk[0])) for edit in followed}
    numbers = untouched(diff, lambda token: token[0].isdigit())
    for cue, sites in grouped((site for site in numbers if site.at != _label_at(site.leaf)), _cue).items():
        dotted = sum("." in site.token for site in sites)
        if cue.isalpha() and len(sites) >= 2 and dotted and all(site.token in labels for site in sites):
            cues.add(cue)
    return cues
