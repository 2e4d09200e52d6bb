"""Whole fields that were exchanged, added or given new values."""

from collections import Counter
from collections.abc import Sequence

from tieout.checker.account import Account, Claim, Flag, flag_edit, flag_value, pairs_of, subject
from tieout.checker.diff import Diff, Edit
from tieout.checker.facts import Facts, facts, inherited
from tieout.checker.items import FRAMING, Item
from tieout.checker.request import Request
from tieout.checker.rules.arithmetic import step_of
from tieout.checker.sequence import commonest, few, grouped, rising
from tieout.checker.sites import Site, flag_skipped, reach, reach_among, site_of, untouched
from tieout.checker.tokens import clip, quantity, shape, tokens
from tieout.document import Role


def _changed(diff: Diff) -> dict[str, list[Item]]:
    leaves = dict.fromkeys(edit.old for edit in diff.edits if not edit.in_name and edit.old.role not in FRAMING)
    return grouped((leaf for leaf in leaves if leaf.field), lambda leaf: leaf.field)


def _close_leaves(diff: Diff, leaves: Sequence[Item]) -> None:
    done = set(leaves)
    diff.close(edit for edit in diff.edits if edit.old in done and not edit.in_name)


def _now(leaf: Item) -> str:
    return leaf.mate.text if leaf.mate else ""


def exchanged(diff: Diff, account: Account) -> None:
    """Two fields that changed places in every record."""
    changed = _changed(diff)
    votes = Counter(
        (name, other.field)
        for name, leaves in changed.items()
        for leaf in leaves
        for other in (leaf.parent.children[:60] if leaf.parent else [])
        if other.field > name and not other.children and other.text == _now(leaf) and _now(other) == leaf.text
    )
    for (first, second), count in votes.items():
        if count < 3 or 2 * count < len(changed[first]):
            continue
        pairs = [
            (leaf, other)
            for leaf in diff.old_leaves
            if leaf.field == first and leaf.mate and leaf.parent
            for other in leaf.parent.children[:60]
            if other.field == second and other.mate
        ]
        wrong = dict.fromkeys((a, b) for a, b in pairs if (a.text, b.text) != (_now(b), _now(a)))
        flags = []
        for a, b in wrong if few(len(wrong), count) else ():
            leaf, other = (a, b) if _now(a) != b.text else (b, a)
            kind = "skipped" if _now(leaf) == leaf.text else "changed"
            flags.append(
                flag_value(kind, f"{subject(leaf)}is {_now(leaf)}, expected {other.text}", leaf, leaf.mate, other.text)
            )
        done = [leaf for pair in pairs if flags or pair not in wrong for leaf in pair]
        instances = [(a, a.mate) for a, b in pairs if (a, b) not in wrong]
        tied = account.request.permits("reorder") or account.request.names(f"{first} {second}")
        account.claims.append(Claim("exchanged", f"{first} ↔ {second}", instances, flags, tied))
        _close_leaves(diff, done)


def follow_headings(diff: Diff) -> None:
    """Cells take their names from their column's heading, so a new heading is one change."""
    edited = [edit.old for edit in diff.edits if not edit.in_name]
    names = {leaf.text for leaf in edited}
    reheaded = any(item.role is Role.HEADER for item in (*diff.lost, *diff.added, *edited))
    cells = (edit for edit in diff.edits if edit.in_name and edit.old.parent and edit.old.parent.kind == "row")
    diff.close(edit for edit in cells if reheaded or edit.old.name in names)


def renamed(diff: Diff, account: Account) -> None:
    request = account.request
    changed = {old.field for claim in account.claims for old, _ in claim.instances[:2000] if old and not old.children}
    for leaf, edits in grouped((e for e in diff.edits if e.old.role is Role.HEADER), lambda edit: edit.old).items():
        tied = (
            leaf.text in changed
            or request.mentions(_now(leaf)) > 0.6
            or (request.permits("restructure") and request.names(leaf.text))
        )
        if tied and _now(leaf):
            account.claims.append(
                Claim(
                    "renamed", f"column {clip(leaf.text, 40)} → {clip(_now(leaf), 40)}", [(leaf, leaf.mate)], tied=tied
                )
            )
            diff.close(edits)


def named_values(items: Sequence[Item]) -> dict[tuple[str, Role], list[Item]]:
    """Named values that were added to or taken from records that are still there."""
    inside = (item for item in items if item.name and item.parent and item.parent.mate and not item.listed)
    return grouped(inside, lambda item: (item.name, item.role))


def headings_of(items: Sequence[Item], name: str) -> list[Item]:
    """A column's heading, or the declaration that stands for one."""
    return [
        item
        for item in items
        if (item.role is Role.HEADER and not item.children and item.text == name)
        or (item.children and name in (item.node.key, *(leaf.text for leaf in item.leaves[:2])))
    ]


def peers_of(holders: Sequence[Item], leaves: Sequence[Item]) -> list[Item]:
    """The other surviving records of the same kind."""
    kinds, known = {(holder.kind, holder.name if holder.listed else "") for holder in holders}, set(holders)
    parents, keys = {holder.parent for holder in holders}, {holder.node.key for holder in holders}
    # Records of one name under several keys of a map, as the operations of an API are.
    cousins = {
        (holder.name, len([*holder.ancestors()])) for holder in holders[:200] if holder.name and len(parents) > 1
    }
    return [
        item
        for item in dict.fromkeys(leaf.parent for leaf in leaves if leaf.parent)
        if item.mate and item not in known and (item.kind, item.name if item.listed else "") in kinds
        if item.parent in parents or item.listed or (item.name, len([*item.ancestors()])) in cousins
        if (len(keys) > 1 or item.node.key in keys)
    ]


def added(diff: Diff, account: Account, tables: Sequence[Facts]) -> None:
    request = account.request
    for (name, role), items in named_values(diff.added).items():
        holders = list(dict.fromkeys(item.parent for item in items if item.parent))
        heading = headings_of(diff.added, name)
        if len(holders) < 3 and not heading:
            continue
        diff.close([*items, *heading])
        if role in FRAMING or role is Role.STYLE:
            kind = "formatted" if role is Role.STYLE and not heading else ""
            if kind and not any((name, other) in named_values(diff.all_added) for other in (Role.DATA, Role.FORMULA)):
                tied = request.permits("formatting", "add")
                account.claims.append(Claim(kind, f"{name} added", [(None, item) for item in items], tied=tied))
            continue
        claim = Claim(
            "added",
            f"field {name}",
            [(None, item) for item in items],
            tied=request.names(name) or request.permits("add"),
        )
        if role is Role.FORMULA:
            claim.summary += ", as a formula"
            claim.flags = odd_formulas(items)
        else:
            rows = [_known(item) for item in items]
            _verify(claim, items, rows, [item.words() for item in items], tables, request)
        lacking = [peer for peer in peers_of(holders, diff.new_leaves) if all(c.name != name for c in peer.children)]
        done = [Site(item, 0) for item in items]
        for site in reach_among(done, [Site(peer.leaves[0], 0) for peer in lacking], request).skipped:
            record = site.leaf.record
            if _complete(record, holders):
                claim.flags.append(flag_value("skipped", f"{record.label()} has no {name}", record.mate, record))
        account.claims.append(claim)


def notes(diff: Diff, account: Account, tables: Sequence[Facts]) -> None:
    """Lines of one wording added to many records, each with a figure of its own."""

    def wording(item: Item) -> tuple[str, ...]:
        return tuple("9" if quantity(token) else token for token in tokens(item.text))

    lines = (
        item
        for item in diff.added
        if not item.children and not item.name and item.parent and item.parent.listed and item.parent.mate
    )
    for words, items in grouped(lines, wording).items():
        holders = list(dict.fromkeys(item.parent for item in items if item.parent))
        if len(holders) < 5 or len(holders) < len(items):
            continue
        claim = Claim(
            "added",
            f"“{clip(items[0].text, 40)}” and the like",
            [(None, item) for item in items],
            tied=account.request.permits("add"),
        )
        varying = [
            at for at, word in enumerate(words) if word == "9" and len({tokens(item.text)[at] for item in items}) > 2
        ]
        if len(varying) == 1:
            rows = [facts(holder.mate) for holder in holders if holder.mate]
            _verify(claim, items, rows, [tokens(item.text)[varying[0]] for item in items], tables, account.request)
        lacking = [peer for peer in peers_of(holders, diff.new_leaves) if all(child.mate for child in peer.children)]
        done = [Site(holder, 0) for holder in holders]
        for site in reach_among(done, [Site(peer, 0) for peer in lacking], account.request).skipped:
            claim.flags.append(flag_value("skipped", f"{site.leaf.label()} did not get one", site.leaf.mate, site.leaf))
        account.claims.append(claim)
        diff.close(items)
    remarks = [
        item
        for item in diff.added
        if item.role is Role.COMMENT and not item.children and item.parent and item.parent.mate
    ]
    for items in grouped(remarks, lambda item: item.parent and item.parent.kind).values():
        holders = list(dict.fromkeys(item.parent for item in items if item.parent and item.parent.node.key))
        if len(holders) >= 4 - account.request.permits("everywhere"):
            inside = _is_inside(items[0])
            peers = peers_of(holders, diff.new_leaves)
            bare = [
                peer
                for peer in peers
                if not any(c.role is Role.COMMENT and _is_inside(c) == inside for c in peer.children[:8])
            ]
            bare = [
                peer
                for peer in bare
                if peer.node.key[:1].isalpha() and peer.parent in {holder.parent for holder in holders}
            ]
            for site in reach_among(
                [Site(holder, 0) for holder in holders], [Site(peer, 0) for peer in bare], account.request
            ).skipped:
                message = f"{site.leaf.kind} {site.leaf.node.key} got no comment, though the others did"
                account.flags.append(flag_value("skipped", message, site.leaf.leaves[0].mate, site.leaf))


def _is_inside(comment: Item) -> bool:
    """Whether a comment follows its record's head, as a docstring does, or else stands above it."""
    above = comment.parent.children[: comment.index] if comment.parent else []
    return any(other.role is not Role.COMMENT for other in above)


def _complete(record: Item, holders: Sequence[Item]) -> bool:
    """Whether a record is one of the ordinary kind, and not a title or a total with half the fields."""
    if record.kind != "row":
        return True
    filled = sorted(sum(child.content for child in holder.children) for holder in holders[:50])
    return sum(child.content for child in record.children) >= filled[0] - 1


def odd_formulas(cells: Sequence[Item]) -> list[Flag]:
    """Formulas that differ from those above and below them, which agree."""
    return [
        flag_value("changed", f"{subject(cell)}has a formula unlike its neighbours'", None, cell)
        for above, cell, below in zip(cells, cells[1:], cells[2:], strict=False)
        if above.text == below.text != cell.text and sum(other.text == cell.text for other in cells[:500]) == 1
    ]


def _known(item: Item) -> Facts:
    """What was there to make a new value from: its record as it was, and as it is."""
    record = item.record if item.record is not item or not item.parent else item.parent
    mine = {name: text for name, text in facts(record).items() if name.partition(",")[0] != item.name}
    return inherited(record) | mine | (facts(record.mate) if record.mate else {})


def _verify(
    claim: Claim,
    items: Sequence[Item],
    rows: Sequence[Facts],
    values: Sequence[str],
    tables: Sequence[Facts],
    request: Request,
) -> None:
    from tieout.checker.derivation import derive  # late: most edits add no field

    found = derive(rows, values, tables, request)
    if not found or not found.proven:
        claim.doubt = f"whether the new values of {items[0].field or items[0].kind} are right"
    if found:
        claim.summary += f" {found.text}"
        claim.total = len(items)
        for at, expected in found.wrong.items():
            item = items[at]
            message = f"{subject(item)}is {clip(values[at]) or 'empty'}, "
            message += f"expected {clip(expected)}" if expected else f"which does not fit “{found.text}”"
            claim.flags.append(flag_value("changed", message, item.mate, item, expected or None))
        claim.instances = [pair for at, pair in enumerate(claim.instances) if at not in found.wrong]


def mapped(diff: Diff, account: Account, tables: Sequence[Facts]) -> None:
    """A field in which most values changed, by no simpler rule."""
    request = account.request
    everyone = grouped((leaf for leaf in diff.old_leaves if leaf.mate and leaf.field), lambda leaf: leaf.field)
    for name, leaves in _changed(diff).items():
        peers = [leaf for leaf in everyone[name] if leaf.role is leaves[0].role]
        filling = not any(leaf.text for leaf in leaves)
        changed = [leaf for leaf in peers if _now(leaf) != leaf.text]
        if len(leaves) < 4 - filling or (2 * len(changed) < len(peers) and not (filling or request.names(name))):
            continue
        if leaves[0].role is Role.FORMULA or leaves[0].role is Role.STYLE:
            continue
        news = [leaf.mate for leaf in changed if leaf.mate]
        tied = request.names(name) or any(request.mentions(new.text) == 1 for new in news[:50])
        erased = not any(new.text for new in news)
        summary = f"{name}" + (
            " emptied" if erased else f", as in {clip(changed[0].text, 24) or '(empty)'} → {clip(news[0].text, 24)},"
        )
        claim = Claim("mapped", summary, list(zip(changed, news, strict=True)), tied=tied, lossy=erased)
        rows = [{f"old {name}": leaf.text} | _known(new) for leaf, new in zip(changed, news, strict=True)]
        if not erased:
            _verify(claim, news, rows, [new.text for new in news], tables, request)
        claim.summary = claim.summary.removesuffix(",")
        table = {leaf.text: _now(leaf) for leaf in changed}
        left = [leaf for leaf in peers if _now(leaf) == leaf.text]
        suspects = [leaf for leaf in left if leaf.text in table or (len(table) > 0.8 * len(changed) and leaf.text)]
        done = [Site(leaf, 0) for leaf in changed]
        shapes = {shape(new.text) for new in news}
        for site in reach_among(done, [Site(leaf, 0) for leaf in suspects], request).skipped:
            if site.leaf.text in table or shape(site.leaf.text) not in shapes:
                claim.flags.append(flag_skipped(site, table.get(site.leaf.text)))
                claim.total = None
        account.claims.append(claim)
        _close_leaves(diff, changed)


def mapped_figures(diff: Diff, account: Account) -> None:
    """Figures in the same spot of many lines that changed by no arithmetic: each old one must map to one new one."""

    def spot(edit: Edit) -> tuple[str, str, int]:
        words = tokens(edit.old.text)
        return edit.old.field, shape(words[0]) if quantity(words[0]) else words[0], len(words) - edit.hunk[1]

    for edits in grouped((edit for edit in diff.edits if step_of(edit) and not edit.old.field), spot).values():
        if len(edits) < 5 or len({edit.was for edit in edits}) < 3:
            continue
        table = {
            was: commonest(e.now for e in group)[0] for was, group in grouped(edits, lambda edit: edit.was).items()
        }
        wrong = [edit for edit in edits if edit.now != table[edit.was]]
        usual = (edit for edit in edits if edit.now == table[edit.was])
        steps = sorted((step for edit in usual if (step := step_of(edit))), key=lambda step: step.old.value)
        in_order = set(rising([step.new.value for step in steps]))
        if len(steps) - len(in_order) == 1:
            wrong += [step.edit for at, step in enumerate(steps) if at not in in_order]
        wrong = wrong if few(len(wrong), len(edits)) else []
        faulty = set(wrong)
        right = [edit for edit in edits if edit not in faulty]
        flags = [flag_edit(edit, expected=table[edit.was] if table[edit.was] != edit.now else None) for edit in wrong]
        if len(table) < len(edits):
            shapes = {shape(was) for was in table} - {shape(now) for now in table.values()}
            left = untouched(diff, lambda token: token in table or shape(token) in shapes, [""])
            flags += reach([*map(site_of, right)], left, account.request).flags(lambda site: table.get(site.token))
        tied = any(account.request.mentions(f"{edit.old.text}") > 0.2 for edit in edits[:20])
        claim = Claim("mapped", f"figures, as in {right[0].was} → {right[0].now}", pairs_of(right), flags, tied)
        claim.doubt = "whether the new figures are right; no arithmetic gives them"
        account.claims.append(claim)
        diff.close(edits)
