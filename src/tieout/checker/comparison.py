"""Decide which files continue which, and have each relation accounted for."""

import re
from collections import Counter
from collections.abc import Sequence

from tieout.checker import conversion, inkind, lexicon
from tieout.checker.account import Account, Claim, Flag, flag_lost
from tieout.checker.align import align
from tieout.checker.diff import Diff
from tieout.checker.facts import Facts, facts
from tieout.checker.items import Item, Part, unlink
from tieout.checker.limits import rejection
from tieout.checker.realign import align_with_renames
from tieout.checker.request import Request
from tieout.checker.sequence import grouped
from tieout.checker.tokens import atoms, clip, quantity
from tieout.document import Role
from tieout.nouns import counted
from tieout.report import Location

_MANY = 4  # more faults than this call the whole reading into question


def account_for(olds: Sequence[Part], news: Sequence[Part], unchanged: Sequence[Part], request: Request) -> Account:
    """`unchanged` are files on both sides, which new content may have been drawn from."""
    pairs = _pairs(olds, news)
    if _formats(olds).isdisjoint(_formats(news)) and (settings := conversion.follow_settings(olds, news, request)):
        return settings[0]
    if len(olds) + len(unchanged) > 1 and (layered := conversion.follow_overlay(olds, news, unchanged, request)):
        return layered
    align_with_renames(pairs, olds, news)
    foreign = [part for part in news if not part.root.mate and part.leaves and _matched(part) < 0.5]
    if request.permits("restructure"):
        # Code that was drawn out of an edited file is part of that edit, however little of it stands as it stood.
        edited = _formats([part for part in olds if part.root.mate and part.document.family == "code"])
        foreign = [part for part in foreign if part.document.format not in edited]
    vanished = [part for part in olds if not part.root.mate and _matched(part) < 0.5 and part.leaves]
    for part in (*foreign, *vanished):
        unlink(part.root)
    account = Account(request)
    carried: set[Item] = set()
    sources = [*olds, *unchanged]
    kept = {part for part in sources if part not in vanished}
    converted = bool(foreign) and _exports(foreign, sources, kept, account, carried)
    diff = Diff([part for part in olds if part not in vanished], [part for part in news if part not in foreign])
    own = Account(request)
    own.elsewhere = list(account.claims)
    own.files = sorted({part.document.name for part in olds} ^ {part.document.name for part in news})
    if diff.olds and diff.news and _formats(diff.olds).isdisjoint(_formats(diff.news)):
        records = [(record, record.mate) for part in diff.olds for record in part.records if record.mate]
        own.claims.append(Claim("converted", conversion.summary_of(diff.olds, diff.news), records, tied=True))
    _moved_out(diff, foreign, own)
    _recast_inside(diff, own)
    inkind.account_for(diff, own, _tables([*unchanged, *vanished, *foreign, *(olds if len(olds) > 1 else ())]))
    structured = all(part.document.family in ("table", "tree", "records", "office") for part in diff.news)
    code = any(part.document.family == "code" for part in diff.news)
    recast = structured and bool(diff.olds) and max(_share(diff.olds), _share(diff.news)) < 0.5
    # Data in a new format is traced value by value, which open-ended work is not.
    recast = recast or (structured and own.open_work and _formats(diff.olds).isdisjoint(_formats(diff.news)))
    replaced = {part.name for part in diff.olds}.isdisjoint(part.name for part in diff.news)
    invited = not code and (replaced or request.permits("restructure"))
    if recast or (own.trouble() > _MANY and (invited or _formats(diff.olds) != _formats(diff.news))):
        other = conversion.follow([*diff.olds, *vanished, *unchanged], diff.news, {*unchanged, *vanished}, request)
        if other and (
            3 * other[0].trouble() < own.trouble()
            or (recast and other[0].trouble() <= max(_MANY, len(diff.new_leaves) // 20))
        ):
            own = other[0]
            if [part.name for part in diff.olds] == [part.name for part in diff.news] and _is_about_values(request):
                for claim in (claim for claim in own.claims if claim.kind == "converted"):
                    claim.flags.append(rejection(claim, claim.instances, ", which was not asked for", "unexplained"))
    account.absorb(own)
    copied = any(claim.kind == "copied" for claim in account.claims)
    if copied and not olds and (asked := _asks_to_move(request)):
        message = f"a copy was made and nothing was taken out, though the request says “{clip(asked, 60)}”"
        account.flags.append(Flag("duplicated", "unexplained", message, (), (), None, foreign[0].root.locate()))
    for part in vanished:
        if not any(leaf in carried for leaf in part.leaves) or not converted:
            _deleted(part, diff, account)
    return account


def _asks_to_move(request: Request) -> str:
    """A clause that opens with "move", where no other opens with keeping or copying."""
    manner = lexicon.phrases("manner", "move", "copy", "spare")
    orders = {way: clause.text for clause in request.asks for way in manner.find(clause.text.split()[0])}
    return orders["move"] if orders.keys() == {"move"} else ""


def _is_about_values(request: Request) -> bool:
    """Whether a request gives a figure or a sum to do, and says nothing of the file's layout."""
    sums = lexicon.phrases("manner", "halve", "double").find(request.text) or any(c.targets for c in request.asks)
    return bool(sums) and len(request.asks) == 1 and not request.permits("restructure", "reorder", "formatting")


def _share(parts: Sequence[Part]) -> float:
    """The share of values that have a mate in the same field."""
    leaves = [leaf for part in parts for leaf in part.leaves if leaf.content]
    return (
        sum(
            leaf.mate is not None and (leaf.mate.name == leaf.name or leaf.mate.record.size == leaf.record.size)
            for leaf in leaves
        )
        / len(leaves)
        if leaves
        else 1.0
    )


def _formats(parts: Sequence[Part]) -> set[str]:
    return {part.document.format for part in parts}


def _pairs(olds: Sequence[Part], news: Sequence[Part]) -> list[tuple[Part, Part]]:
    """Parts with the same name, then those that were renamed."""
    named = {part.name: part for part in news}
    pairs = [(part, named[part.name]) for part in olds if part.name in named]
    rest = [
        [part for part in side if all(part is not pair[at] for pair in pairs)] for at, side in enumerate((olds, news))
    ]
    if len(rest[0]) * len(rest[1]) > 400:
        return pairs
    contents = {part: {leaf.digest for leaf in part.leaves} for part in (*rest[0], *rest[1])}
    for old in rest[0]:
        for new in list(rest[1]):
            shared = len(contents[old] & contents[new]) / max(1, len(contents[old]), len(contents[new]))
            alone = all(sum(bool(part.sheet) == bool(old.sheet) for part in side) == 1 for side in rest) and bool(
                old.sheet
            ) == bool(new.sheet)
            same = old.document.format == new.document.format
            if (
                (alone and same)
                or (same and old.sheet and old.sheet == new.sheet and len(rest[0]) == len(rest[1]))
                or (
                    shared > (0.5 if alone else 0.85)
                    and bool(old.sheet) == bool(new.sheet)
                    and (same or old.document.family == new.document.family != "prose")
                )
            ):
                pairs.append((old, new))
                rest[1].remove(new)
                break
    return pairs


def _matched(part: Part) -> float:
    """The share of a part's content whose mate has the same form."""
    leaves = [leaf for leaf in part.leaves if leaf.content and leaf.role not in (Role.HEADER, Role.STYLE)]

    def same_form(leaf: Item) -> bool:
        if not leaf.mate:
            return False
        mine, theirs = part.document, leaf.mate.part.document
        return mine.format == theirs.format or (
            leaf.name == leaf.mate.name and leaf.text == leaf.mate.text and mine.family == theirs.family != "prose"
        )

    return sum(map(same_form, leaves)) / len(leaves) if leaves else 1.0


def _tables(parts: Sequence[Part]) -> list[Facts]:
    return [facts(record) for part in parts for record in part.records if record.children]


def _words(part: Part) -> set[str]:
    return {word for leaf in part.leaves for word in atoms(leaf.text)}


def _exports(
    targets: Sequence[Part], sources: Sequence[Part], kept: set[Part], account: Account, carried: set[Item]
) -> bool:
    """Account for new files that are not a continuation of any old one."""
    request = account.request
    made = False
    for group in _alike(targets):
        wanted = set().union(*map(_words, group))
        shares = {part: len(wanted & _words(part)) for part in sources}
        related = [
            part for part in sources if shares[part] and (part not in kept or 5 * shares[part] >= max(shares.values()))
        ]
        named = [part for part in related if part.sheet and part.sheet.casefold() in request.text.casefold()]
        related = [part for part in related if not part.sheet or not named or part in named]
        found = _copy(group, related, request) if kept.issuperset(related) else None
        if related and (not found or found[0].trouble()):
            traced = conversion.follow(related, group, kept, request)
            if not found or (traced and any(claim.kind == "summarised" for claim in traced[0].claims)):
                found = traced
        if found:
            account.absorb(found[0])
            carried |= found[1]
            made = True
        else:
            _created(group, account)
    return made


def _alike(parts: Sequence[Part]) -> list[list[Part]]:
    groups: dict[str, list[Part]] = {}
    for part in parts:
        groups.setdefault(part.document.format, []).append(part)
    return list(groups.values())


def _copy(targets: Sequence[Part], sources: Sequence[Part], request: Request) -> tuple[Account, set[Item]] | None:
    """Compare an edited copy with the original that stayed, as if it had replaced it."""
    same = [
        part
        for part in sources
        if part.document.format == targets[0].document.format and bool(part.sheet) == bool(targets[0].sheet)
    ]
    values = {leaf.digest for part in targets for leaf in part.leaves}
    names = {leaf.name for part in targets for leaf in part.leaves}

    def fit(part: Part) -> tuple[float, int]:
        return len(names.intersection(leaf.name for leaf in part.leaves)), sum(
            leaf.digest in values for leaf in part.leaves
        )

    if not same:
        return None
    same = [part for part in same if fit(part)[0] == max(map(fit, same))[0]]
    olds = [Part(part.document, part.root.node, part.sheet) for part in same]
    align([(olds[0], targets[0])] if len(olds) == len(targets) == 1 else [], olds, targets)
    account = Account(Request(request.text, request.granted, request.implied))
    if min(map(_matched, targets)) >= 0.5:
        diff = Diff(olds, targets)
        diff.close([item for item in diff.lost if item.role is Role.STYLE or (item.part.sheet and not item.children)])
        if sum(item.size for item in diff.lost) > 0.3 * len(diff.old_leaves):
            account.request = Request(request.text, request.granted | {"excerpt", "restrict"}, request.implied)
        inkind.account_for(diff, account, _tables([part for part in sources if part not in same]))
        if account.trouble() <= _MANY:
            for claim in account.claims:
                claim.lossy, claim.tied = False, claim.tied or claim.lossy
            summary = f"{', '.join(part.name for part in same)} → {', '.join(part.name for part in targets[:4])}"
            copied = [(record.mate, record) for part in targets for record in part.records if record.mate]
            account.claims.insert(0, Claim("copied", summary, copied, tied=True))
            return account, set()
    for part in targets:
        unlink(part.root)
    return None


def _created(parts: Sequence[Part], account: Account) -> None:
    request = account.request
    for part in parts:
        claim = Claim("added", f"new file {part.name}", [(None, record) for record in part.records])
        claim.tied = request.names(part.sheet or part.name.rpartition(".")[0] or part.name) or request.permits(
            "add", "restructure", "translate", "summarise"
        )
        claim.doubt = f"the content of {part.name}, which has no source in the other files"
        if claim.tied:
            account.claims.append(claim)
        else:
            message = f"new file with {_counted_records(part)}"
            account.flags.append(
                Flag("invented", "unexplained", message, (), [part.root], None, part.root.leaves[0].locate())
            )


def _counted_records(part: Part) -> str:
    kinds = {record.kind for record in part.records}
    return counted(len(part.records), kinds.pop() if len(kinds) == 1 else "record")


def _deleted(part: Part, diff: Diff, account: Account) -> None:
    request = account.request
    words = _words(part)
    absorbed = len(words & set().union(*map(_words, diff.news))) >= 0.6 * len(words) and bool(
        diff.all_added or diff.all_edits
    )
    name = part.sheet or part.name.rpartition("/")[2].partition(".")[0]
    folders = part.document.name.split("/")[:-1] if not part.sheet else []
    spoken_of = (
        re.search(rf"(?i)\b{re.escape(folder)}(?:/(?!\w)|\W+(?:folder|directory|dir)\b)", request.text)
        for folder in folders
    )
    named = request.names(name) or any(spoken_of)
    if (request.permits("remove") and named) or absorbed or "remove" in request.granted:
        instances = [(record, None) for record in part.records]
        account.claims.append(Claim("merged" if absorbed else "removed", part.name, instances, tied=True))
    else:
        first = part.leaves[0].locate()
        place = Location(first.file, address=part.sheet or None, text=first.text)
        message = f"the whole {'sheet' if part.sheet else 'file'}, with {_counted_records(part)}"
        account.flags.append(Flag("lost", "damage", message, [part.root], (), place, None))


def _recast_inside(diff: Diff, account: Account) -> None:
    """Follow a conversion within a file, such as a list that became a table."""
    sides = [
        [item for item in side if item.content and item.role is not Role.STYLE] for side in (diff.lost, diff.added)
    ]
    tabular = [any(inner.kind == "row" for item in side for inner in item.walk()) for side in sides]
    if min(sum(item.size for item in side) for side in sides) < 4 or tabular[0] == tabular[1]:
        return
    olds, news = (
        [
            Part(part.document, part.root.node._replace(children=tuple(item.node for item in items)), part.sheet)
            for part, items in grouped(side, lambda item: item.part).items()
        ]
        for side in sides
    )
    found = conversion.follow(olds, news, set(), account.request)
    if found and found[0].trouble() <= _MANY:
        account.absorb(found[0])
        diff.close([*sides[0], *sides[1]])


def _moved_out(diff: Diff, tables: Sequence[Part], account: Account) -> None:
    """Close what left the edited files for a new side file, and the references put in its place."""
    if not tables:
        return
    rows = [set(atoms(f"{record.name} {record.words()}")) for part in tables for record in part.records]
    index: dict[str, list[set[str]]] = {}
    for row in rows:
        for word in row:
            index.setdefault(word, []).append(row)
    names = {word for part in tables for item in part.root.walk() for word in atoms(item.name)}

    def hosts(text: str) -> list[set[str]]:
        words = set(atoms(text)) - names
        rarest = min((index.get(word, []) for word in sorted(words)), key=len, default=[])
        return [row for row in rarest if len(words - row) <= len(words) // 4]

    held = Counter(word for part in tables for leaf in part.leaves for word in atoms(leaf.text))
    homes = {item.part for item in diff.lost}
    stayed = [leaf for leaf in diff.old_leaves if leaf.mate and leaf.content and leaf.part in homes]
    copied = sum(held.keys() >= set(atoms(leaf.text)) for leaf in stayed)
    if not diff.added and 10 * copied > 7 * len(stayed) and sum(item.size for item in diff.lost) * 4 < copied:
        return  # the new file is a copy of what stayed too, so the little that left did not move
    moved, flags = [], []
    for item in (item for item in diff.lost if item.content and item.role is not Role.STYLE):
        words = [
            (leaf, word)
            for leaf in item.leaves
            if leaf.content
            for word in atoms(leaf.text)
            if word not in names or word in held
        ]
        missing = [(leaf, word) for leaf, word in words if word not in held]
        if words and 4 * len(missing) <= len(words):
            moved.append(item)
            if len(missing) > 1 or (missing and len(words) > 8 and quantity(missing[0][1])):
                leaf = missing[0][0]
                flag = flag_lost([leaf])
                absent = clip(" ".join(word for _, word in missing), 80)
                flag.message = f"{absent} is in neither {leaf.part.name} nor {tables[0].name}"
                flag.before, flag.after = (
                    leaf.locate(max(0, leaf.text.casefold().find(missing[0][1]))),
                    tables[0].leaves[-1].locate(len(tables[0].leaves[-1].text) - 1),
                )
                flags.append(flag)
    edits = [edit for edit in diff.edits if atoms(edit.was) and hosts(edit.was)]
    edits = edits if len(edits) > 2 else [edit for edit in edits if len(edit.was) > 20]
    if sum(item.size for item in moved) + len(edits) < 2 and not any(len(item.text) > 80 for item in moved):
        return
    claim = Claim(
        "moved", f"to {', '.join(part.name for part in tables[:3])}", [(item, None) for item in moved], tied=True
    )
    claim.flags = flags if len(flags) <= 2 else []
    keyed = [
        edit
        for edit in edits
        if any(not row.isdisjoint(set(atoms(edit.now)) - set(atoms(edit.was))) for row in hosts(edit.was))
    ]
    if 5 * len(keyed) >= 4 * len(edits):
        edits = keyed  # a reference that leads to another row is left for a finding
    claim.instances = [*claim.instances, *((edit.old, edit.new) for edit in edits)]
    account.claims.append(claim)
    diff.close([*moved, *edits])
