"""Records that were removed by a condition, or as repeats, and what files share when they are split or merged."""

from collections import Counter
from collections.abc import Sequence, Set
from itertools import combinations, islice, pairwise

from tieout.checker import lexicon
from tieout.checker.account import Account, Claim, Flag, flag_added, flag_lost, flag_value, listing
from tieout.checker.diff import Diff, runs
from tieout.checker.facts import facts
from tieout.checker.items import Item, Part
from tieout.checker.request import Request
from tieout.checker.sequence import few, grouped
from tieout.checker.tokens import atoms
from tieout.document import Role
from tieout.nouns import counted, plural

_MOST_PAIRED = 5000  # records among which repeats are also sought by pairs of fields


def shared_frames(diff: Diff, account: Account) -> None:
    """Headers and preambles, which a split repeats in every file and a merge keeps once."""
    for items, own, summary in (
        (diff.added, diff.news, "headers repeated in each file"),
        (diff.lost, diff.olds, "headers that the merged files shared"),
    ):
        if len(own) < 2 or not items:
            continue
        homes: dict[int, set[str]] = {}
        for item in (item for part in own for item in part.root.walk()):
            homes.setdefault(item.digest, set()).add(item.part.name)
        kept = {item.digest for part in own for item in part.root.walk() if item.mate}
        # The kinds of record that were dealt out are content, of which a second copy is a fault.
        spread = grouped(
            (item for part in own for item in part.root.walk() if item.mate and len(homes[item.digest]) == 1), _kind
        )
        dealt = {kind for kind, group in spread.items() if len(group) > 3 and len({item.part for item in group}) > 1}

        firsts = {item.digest for part in diff.olds for item in part.root.walk() if item.index == 0}
        midst = _from_the_midst(diff.olds) if own is diff.news else set()

        def is_frame(item: Item) -> bool:
            everywhere = len(homes[item.digest]) >= max(3, len(own) - 1)
            if len(own) > 2 and not everywhere and item.digest in midst and item.kind != "header":
                return False
            return (
                item.kind == "header"
                or everywhere
                or _kind(item) not in dealt
                or (_leads(item) and item.kind != "row" and (not item.listed or item.digest in firsts))
            )

        shared = [item for item in items if item.digest in kept and len(homes[item.digest]) > 1 and is_frame(item)]
        if own is diff.news:
            fresh = [item for item in items if not item.part.root.mate and item.digest not in kept]
            alike = grouped(
                fresh,
                lambda item: " ".join(
                    leaf.text for leaf in item.leaves if leaf.role in (Role.DATA, Role.PROSE, Role.CODE)
                ),
            )
            shared += [
                item for group in alike.values() if len({i.part for i in group}) == len(group) > 1 for item in group
            ]
        else:
            shared += [
                item
                for item in items
                if not item.part.root.mate and is_frame(item) and _leads(item) and _echoed(item, diff)
            ]
        if shared:
            instances = [(None, item) if own is diff.news else (item, None) for item in dict.fromkeys(shared)]
            claim = Claim("framed", summary, instances, incidental=True)
            claim.flags = _frames_missing(shared, homes) if own is diff.news else []
            account.claims.append(claim)
            diff.close(shared)


def _from_the_midst(parts: Sequence[Part]) -> set[int]:
    """The digests of the records that stood well inside a file, and so framed nothing."""
    inner = (part.records[len(part.records) // 3 + 1 : -1] for part in parts)
    return {
        record.digest
        for records in inner
        for record in records
        if len(record.words()) > 30 and record.kind != "heading"
    }


def _frames_missing(shared: Sequence[Item], homes: dict[int, set[str]]) -> list[Flag]:
    """A piece of the header that every new file has but one."""
    names = set().union(*(homes[item.digest] for item in shared))
    parts = {item.part.name: item.part for item in shared}
    found: dict[str, Flag] = {}
    for item in shared:
        lacking = sorted(names - homes[item.digest])
        if len(lacking) == 1 and lacking[0] in parts and (item.kind == "header" or item.children):
            part = parts[lacking[0]]
            if not any((other.kind, other.name) == (item.kind, item.name) for other in part.root.walk()):
                message = f"{listing([item])} is in every file but {part.name}"
                found.setdefault(
                    part.name, Flag("lost", "damage", message, (), (), item.locate(), part.leaves[0].locate())
                )
    return list(found.values())


def _leads(item: Item) -> bool:
    return (
        not any(leaf.mate and leaf.content for leaf in item.part.leaves[: min(item.first, 300)][-60:]) or item.first < 3
    )


def _echoed(item: Item, diff: Diff) -> bool:
    """Whether another of the merged files had its like, which survives."""
    if item.listed and sum(other.kind == item.kind for other in item.part.records) > 2 and item.kind != "section":
        return False
    heads = (other for part in diff.olds if part is not item.part for other in islice(part.root.walk(), 60))
    return any(
        o.mate and (o.kind, o.name) == (item.kind, item.name) and (item.name or o.first == item.first) for o in heads
    )


def duplicated(diff: Diff, account: Account) -> None:
    """Additions that repeat what is already there."""
    if not diff.added:
        return
    # Of two new neighbours that are the same, the first is what the second repeats.
    firsts = {
        a for a, b in pairwise(diff.added) if a.digest == b.digest and a.parent is b.parent and b.index == a.index + 1
    }
    known = (item for part in diff.news for item in part.root.walk() if item.mate or item in firsts)
    twins = grouped(known, lambda item: item.digest)
    invited = account.request.permits("add", "restructure") and len(diff.added) + len(diff.edits) > 2
    found = []
    for run in runs(item for item in diff.added if item not in firsts):
        copies = [item for item in run if item.content and item.digest in twins and item.role is not Role.STYLE]
        whole = len(copies) == sum(item.content for item in run)
        for block in runs(copies):
            first = block[0]
            words = sum(len(atoms(item.words())) for item in block)
            beside = any(
                t.parent is first.parent and abs(t.index - first.index) == len(block) for t in twins[first.digest]
            )
            unique = len(twins[first.digest]) == 1
            record = first.listed or first.role is Role.PROSE
            if first.name and not first.listed and not any(t.parent is first.parent for t in twins[first.digest]):
                continue
            if (
                (beside and (whole or words > 1))
                or (unique and record and words > 5 and (whole or first.listed))
                or (whole and not invited and words > 2)
            ):
                found.append(block)
    if len(found) > 3 and account.request:
        return  # so many copies are the edit itself, or for the request to judge
    for block in found:
        twin = twins[block[0].digest][0]
        flag = flag_added(block, "duplicated", "damage", " appears again")
        flag.before = twin.mate.locate() if twin.mate else None
        account.flags.append(flag)
        diff.close(block)


def _kind(item: Item) -> tuple[str, str, bool]:
    return item.kind, item.name if item.listed or not item.children else "", bool(item.children)


def find(diff: Diff, account: Account) -> None:
    lost = [item for item in diff.lost if item.content and item.role not in (Role.COMMENT, Role.STYLE, Role.FORMULA)]

    def sort(item: Item) -> tuple[object, ...]:
        """Rows of different tables are filtered by different conditions."""
        return _kind(item), item.kind == "row" and item.parent and item.parent.children[0].words()

    if not lost:
        _repeats_left(diff, account)
    for kind, items in grouped(lost, sort).items():
        if not items[0].children and items[0].role is Role.CODE:
            continue
        parents = {_kind(item.parent) for item in items if item.parent}
        kept = [
            item
            for part in diff.olds
            for item in part.root.walk()
            if item.mate
            and item.parent
            and _kind(item) == kind[0]
            and item.content
            and _kind(item.parent) in parents
            and sort(item) == kind
        ]
        items = _repeats(items, kept, diff, account)
        if len(items) > 1:
            others = [item for item in lost if item.children and sort(item) != kind]
            parts = {item.part for item in items}
            claim = filter_claim(
                items, [item for item in kept if item.part in parts], account.request, _identifiers(others)
            )
            # Where files were split or merged, leave to remove may have meant only the old files.
            if claim and not (claim.doubt and not all(part.root.mate for part in parts)):
                account.claims.append(claim)
                diff.close(items)


def _repeats_left(diff: Diff, account: Account) -> None:
    """Repeats were to go, and the only ones that did, if any, went unseen as the files' shared headers."""
    if not any("dedupe" in clause.permits for clause in account.request.asks) or len(diff.olds) < 2:
        return
    records = (record for part in diff.news for record in part.records if record.mate and record.size > 2)
    for _, *again in grouped(records, lambda record: (record.part, record.digest)).values():
        account.flags += [flag_added([record], "duplicated", "damage", " is still there twice") for record in again]


def _identifiers(removed: Sequence[Item]) -> set[str]:
    """The values that only these records had, among their kind."""
    holders = dict.fromkeys(item.parent for item in removed if item.parent)
    kinds = {_kind(item) for item in removed}
    left = {
        leaf.text
        for holder in holders
        for item in holder.children
        if item.mate and _kind(item) in kinds
        for leaf in item.leaves
    }
    return {leaf.text for item in removed for leaf in item.leaves if len(leaf.text) > 1} - left


def _repeats(items: list[Item], kept: list[Item], diff: Diff, account: Account) -> list[Item]:
    """Close the removal of repeats, where that was asked, and return the other losses."""
    if not account.request.permits("dedupe"):
        return items
    rows = {item: facts(item) | {"": item.words()} for item in (*items, *kept)}
    # A repeat may be one of two fields together, as the same person for the same book.
    fields = [name for name in rows[items[0]] if name and "," not in name][:8] if len(rows) <= _MOST_PAIRED else []
    for a, b in combinations(fields, 2):
        for row in rows.values():
            row[f"{a} and {b}"] = f"{row.get(a, '')} {row.get(b, '')}"
    best: tuple[float, str, list[Item], list[Item]] | None = None
    for name in dict.fromkeys(["", *(name for name in rows[items[0]] if items[0].kind != "item" or "," not in name)]):
        counts = Counter(atoms(rows[item].get(name, "")) for item in kept)
        repeats = [item for item in items if counts[atoms(rows[item].get(name, ""))]]
        alike = grouped(kept, lambda item: atoms(rows[item].get(name, "")))
        left = [item for key, group in alike.items() if key for item in group[1:]]
        errors = len(items) - len(repeats) + len(left) - 1.5 * account.request.names(name)
        errors += 1.6 * (" and " in name and name not in fields)
        if repeats and few(len(left), max(3, len(repeats))) and (best is None or errors < best[0]):
            best = errors, name, repeats, left
    if best is None:
        return items
    _, name, repeats, left = best
    flags = [
        flag_value("skipped", f"{listing([item])} is a repeat, and is still there", item, item.mate) for item in left
    ]
    twins = {atoms(rows[item].get(name, "")): item for item in kept}
    sides = grouped(repeats, lambda item: item.first < twins[atoms(rows[item].get(name, ""))].first)
    odd, usual = sorted([sides.get(False, []), sides.get(True, [])], key=len)
    if name and len(odd) == 1 and len(usual) > 2 and len({item.part for item in kept}) == 1:
        twin = twins[atoms(rows[odd[0]].get(name, ""))]
        way = "first" if odd[0].first < twin.first else "last"
        if odd[0].digest != twin.digest and lexicon.phrases("manner", "by_turn").find(account.request.text):
            flags.append(flag_lost(odd, note=f", though the other repeats kept their {way}"))
    summary = "repeats removed" + (f", by {name}" if name else "")
    account.claims.append(Claim("filtered", summary, [(item, None) for item in repeats], flags, tied=True))
    diff.close(repeats)
    closed = set(repeats)
    return [item for item in items if item not in closed]


def filter_claim(
    items: Sequence[Item], kept: Sequence[Item], request: Request, gone: Set[str] = frozenset()
) -> Claim | None:
    from tieout.checker.conditions import learn  # late: most edits are no filter

    condition = learn(items, kept, request, gone)
    permitted = request.permits("remove", "restrict")
    noun = items[0].kind
    scattered = len(runs(items)) > 2
    if condition and (condition.asked or scattered) and (permitted or scattered) and (items[0].listed or scattered):
        wrong = set(condition.wrongly_chosen)
        flags = [
            flag_lost(run, note=f", though the filter is “{condition.text}”") for run in runs(condition.wrongly_chosen)
        ]
        for item in condition.wrongly_left:
            flags.append(
                flag_value("skipped", f"{listing([item])} is still there, though {condition.text}", item, item.mate)
            )
        instances = [(item, None) for item in items if item not in wrong]
        summary = f"{plural(noun)} removed where {condition.text}"
        return Claim("filtered", summary, instances, flags, tied=permitted or condition.asked, lossy=True)
    if permitted and scattered and items[0].listed and (request.permits("remove") or len(items) > 4):
        doubt = f"whether the {counted(len(items), noun)} removed are the right ones"
        return Claim(
            "filtered",
            f"{counted(len(items), noun)} removed",
            [(item, None) for item in items],
            tied=True,
            lossy=True,
            doubt=doubt,
        )
    return None
