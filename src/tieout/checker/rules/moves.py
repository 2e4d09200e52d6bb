"""Records that moved from one record or section to another, and how any move is found and flagged."""

from collections.abc import Sequence
from typing import Any

from tieout.checker.account import Account, Claim, Flag, listing, span_of
from tieout.checker.diff import Diff, runs
from tieout.checker.facts import facts
from tieout.checker.items import Item
from tieout.checker.request import Request
from tieout.checker.rules.splitting import sorter
from tieout.checker.sequence import few, grouped, rising
from tieout.checker.terms import terms
from tieout.checker.tokens import atoms
from tieout.document import Role
from tieout.nouns import counted


def only_moves(diff: Diff) -> bool:
    """Whether the edit did nothing else that could be what the request asks for."""
    return not (diff.edits or diff.lost or diff.added)


def old_of(item: Item) -> Item:
    assert item.mate
    return item.mate


def displaced(items: Sequence[Item]) -> list[Item]:
    """The fewest items whose moving accounts for the new order."""
    found = []
    for group in grouped(items, lambda item: old_of(item).part).values():
        kept = set(rising([old_of(item).first for item in group]))
        found += [item for at, item in enumerate(group) if at not in kept]
    return sorted(found, key=lambda item: item.first)


def flag_moved(block: Sequence[Item], note: str, level: Any = "damage", kind: str = "reordered") -> Flag:
    olds = [old_of(item) for item in block]
    return Flag(kind, level, listing(block) + note, olds, block, span_of(olds), span_of(block))


def moved_between(diff: Diff, account: Account) -> set[Item]:
    """Judge what now has another parent. Returns those that were judged."""
    reparented = [item for part in diff.news for item in part.root.differing() if _reparented(item) and item.content]
    if not reparented:
        return set()
    leaves = [leaf for leaf in diff.new_leaves if leaf.mate and leaf.content]
    out_of_order = {leaf for group in grouped(leaves, lambda leaf: leaf.part).values() for leaf in displaced(group)}
    moved = []
    for item in reparented:
        # In running text a record is only a blank line or a heading away from its neighbour.
        loose = item.part.document.family == "prose" or item.role is Role.COMMENT
        if not loose or any(leaf in out_of_order for leaf in item.leaves):
            moved.append(item)
    blocks = runs(moved)
    request = account.request
    wrapped = [block for block in blocks if _rewrapped(block[0])]
    if len(moved) > 5 and all(item.listed for item in moved):
        wrapped = blocks
    if len(blocks) - len(wrapped) > 3 or (
        wrapped and (request.permits("restructure", "reorder", "add") or len(moved) > 5)
    ):
        group = blocks if len(blocks) - len(wrapped) > 3 else wrapped
        items = [item for block in group for item in block]
        tied = request.permits("restructure", "reorder", "add") or (len(items) > 5 and request.permits("change"))
        summary = f"{counted(len(items), items[0].kind)}, to other places in the structure"
        claim = Claim("regrouped", summary, [(item.mate, item) for item in items], tied=tied, flags=_misgrouped(items))
        claim.doubt = "whether each record that moved is under the right heading or parent"
        account.claims.append(claim)
        taken = {block[0] for block in group}
        blocks = [block for block in blocks if block[0] not in taken]
    wanted = request.terms
    for block in blocks:
        words = set(terms(" ".join(f"{item.name} {item.words()[:600]}" for item in block)))
        settled = any(
            len(claim.instances) > 3 and claim.kind != "renumbered" and not account.open_work
            for claim in account.claims
        )
        left = set(old_of(block[0]).ancestors())
        aimed = any(request.names(holder.name) for holder in block[0].ancestors() if holder.mate not in left)
        lone = (
            len(blocks) == 1 and not account.claims and only_moves(diff) and (request.permits("add", "change") or aimed)
        )
        if (request.permits("reorder", "restructure") or lone) and wanted & words and not settled:
            account.claims.append(Claim("moved", listing(block), [(item.mate, item) for item in block], tied=True))
        else:
            source, target = old_of(block[0]).parent, block[0].parent
            names = [f"“{h.label(30)}”" if h and h.parent else "the top level" for h in (source, target)]
            flag = flag_moved(block, f" moved from {names[0]} to {names[1]}", "unexplained", "misfiled")
            flag.was, flag.now = names
            account.flags.append(flag)
    return set(moved)


def _reparented(item: Item) -> bool:
    old = item.mate
    if not old or not old.parent or not item.parent or old.parent.mate is item.parent:
        return False
    # Moving to the same place in another file is a split or a merge.
    paths = [[(holder.kind, holder.name) for holder in side.ancestors()] for side in (old, item)]
    across = old.part.root.mate is not item.part.root or old.part.name != item.part.name
    return not (
        across
        and (paths[0] == paths[1] or not paths[1])
        and not (item.parent.listed and old.parent.mate and item.parent.mate)
    )


def _rewrapped(item: Item) -> bool:
    """Whether its old parent is gone or its new parent is new."""
    parents = (item.parent, old_of(item).parent)
    return any(parent and parent.parent and not parent.mate for parent in parents)


def _misgrouped(items: Sequence[Item]) -> list[Flag]:
    """Records that were gathered under new headings or keys, and stand under the wrong one."""
    first = items[0].leaves[0] if items[0].kind == "list" else items[0]
    if first.part.document.family == "code" or not (first.listed or first.kind == "item"):
        return []
    members = [item for item in first.part.root.walk() if item.mate and item.kind == first.kind and item.parent]
    homes = [next((name for up in item.ancestors() if (name := up.node.key or up.name)), "") for item in members]
    strays = _off_their_key([(old_of(item), home) for item, home in zip(members, homes, strict=True) if item.listed])
    if strays is None:
        found = sorter([old_of(item) for item in members], [f"{home}." for home in homes], Request())
        strays = [(item, home[:-1]) for item, home in found.strays] if found else []
    return [flag_moved([old_of(item)], f" belongs under “{home}”", kind="misfiled") for item, home in strays if home]


def _off_their_key(placed: Sequence[tuple[Item, str]]) -> list[tuple[Item, str]] | None:
    """Where the new headings are the values of one field, the records under another than their own, with that."""
    rows = [facts(item) for item, _ in placed]
    for name in rows[0] if len({home for _, home in placed}) > 1 else ():
        keyed = [(item, home, row[name]) for (item, home), row in zip(placed, rows, strict=True) if name in row]
        strays = [(item, key) for item, home, key in keyed if atoms(key) != atoms(home)]
        if 2 * len(keyed) > len(placed) and few(len(strays), len(keyed) - len(strays)):
            return strays
    return None
