"""Turn an account into a report: one finding for each fault, a line for each pattern, and the score."""

from collections.abc import Sequence

from tieout.checker.account import Account, Claim, Flag, Instance, subject
from tieout.checker.items import Item, Part
from tieout.checker.limits import rejection
from tieout.checker.sequence import commonest, grouped
from tieout.checker.tokens import atoms, clip
from tieout.document import Role
from tieout.report import Change, Finding, Location, Pattern, Report, Score, Tally, Unverified

_LOSSES = ("lost", "truncated", "elided", "stripped")
_OPEN = ("restructure", "rewrite", "translate")


def reject_unasked(account: Account) -> None:
    """A pattern is a finding if it loses information unasked, or if the request is plainly about something else."""
    request = account.request
    busy = any(claim.tied for claim in account.claims)
    largest = max(account.claims, key=lambda claim: len(claim.instances) + claim.unseen, default=None)
    open_ended = account.open_work or any(
        claim.kind in ("restructured", "reworded", "translated") for claim in account.claims
    )
    for claim in list(account.claims):
        if claim.tied or claim.incidental:
            continue
        presumed = (
            not request
            or (not busy and claim is largest)
            or open_ended
            or (request.permits(*_OPEN) and len(claim.instances) > (2 if _is_notation(claim) else 5))
        )
        if claim.lossy and not (request and not busy and claim is largest and claim.kind == "rounded"):
            why = ", which loses information that nothing allows to go"
        elif not presumed and (busy or len(claim.instances) < 4):
            why = ", which the request does not ask for"
        else:
            continue
        account.claims.remove(claim)
        account.flags.append(rejection(claim, claim.instances, why, "unexplained"))
        account.flags += [flag for flag in claim.flags if flag.kind != "skipped"]


def _is_notation(claim: Claim) -> bool:
    """Whether a pattern only put one sign of code for another."""
    in_code = all(old and old.role is Role.CODE for old, _ in claim.instances)
    return claim.kind == "replaced" and in_code and not atoms(claim.summary)


def _home(flag: Flag) -> Item | None:
    """The record, on the old side where it has one, that a flag is about."""
    items = [*flag.olds[:1], *flag.news[:1]]
    if not items or flag.kind in ("bytes", "chat", "duplicated", "reordered", "misfiled") or len(flag.olds) > 3:
        return None
    record = items[0].record
    return record if flag.olds or not record.mate else record.mate


def _merged(flags: Sequence[Flag]) -> list[Flag]:
    """One flag for each record, and one for two records that exchanged values."""
    # A record that was misfiled, or whose key was spoiled, is out of order for that reason.
    faulty = {item.record for flag in flags if flag.kind != "reordered" for item in flag.olds}
    flags = [flag for flag in flags if flag.kind != "reordered" or not faulty.issuperset(flag.olds) or not flag.olds]
    groups = list(grouped(flags, lambda flag: _home(flag) or flag).values())
    crossing: dict[tuple[tuple[str, ...], tuple[str, ...]], list[Flag]] = {}
    found: list[list[Flag]] = []
    for group in groups:
        keys = [(atoms(flag.was), atoms(flag.now)) for flag in group if flag.was and flag.now]
        keys += [
            (atoms(f.olds[0].text), atoms(f.news[0].text)) for f in group if f.olds and f.news and f.kind != "skipped"
        ]
        keys = [key for key in dict.fromkeys(keys) if key[0] != key[1] and all(key)]
        other = next((crossing[now, was] for was, now in keys if (now, was) in crossing), None)
        if other is not None and other[0].kind != "swapped":
            other[0].kind, other[0].level = "swapped", "damage"
            other[1:] = group[:1]
            continue
        if any((now, was) in keys for was, now in keys):
            group[0].kind, group[0].level = "swapped", "damage"
        found.append(group)
        crossing.update(dict.fromkeys(keys, group))
    return [_joined(group) for group in found]


def _joined(group: list[Flag]) -> Flag:
    first = group[0]
    if len(group) == 1:
        return first
    lead = subject(first.olds[0]).partition("  ")[0] + "  " if first.olds and not first.olds[0].children else "\0"
    rest = list(dict.fromkeys(flag.message.removeprefix(lead) for flag in group[1:] if flag.message != first.message))
    message = "; ".join([first.message, *rest[:2]]) + (f"; and {len(rest) - 2} more" if rest[2:] else "")
    level = "damage" if any(flag.level == "damage" for flag in group) else first.level
    olds, news = ([item for flag in group for item in getattr(flag, side)] for side in ("olds", "news"))
    return Flag(first.kind, level, message, olds, news, first.before, first.after, first.expected)


def _with_side_effects(flags: list[Flag], effects: Sequence[Flag]) -> list[Flag]:
    """What a fault broke is said with that fault."""
    for effect in effects:
        file, line = (effect.after.file, effect.after.line or 0) if effect.after else ("", 0)
        causes = [flag for flag in flags if not flag.after or flag.after.file == file]
        if not causes:
            flags.append(effect)
            continue
        cause = min(causes, key=lambda flag: abs((flag.after.line or 0) - line) if flag.after else 10**9)
        cause.message += f"; as a result, {effect.message}" if len(causes) == 1 else f"; also, {effect.message}"
        cause.level = "damage"
    return flags


def _change(pair: Instance) -> Change:
    old, new = pair
    if old and new and not old.children and not new.children and old.text != new.text:
        summary = f"{subject(old)}{clip(old.text)} → {clip(new.text)}"
    else:
        summary = item.label() if (item := old or new) else ""
    return Change(summary, old.locate() if old else None, new.locate() if new else None)


def _pattern(claims: Sequence[Claim], details: bool) -> Pattern:
    instances = [pair for claim in claims for pair in claim.instances]
    total = sum(claim.total or len(claim.instances) + len(claim.flags) for claim in claims)
    changes = tuple(map(_change, instances)) if details else ()
    unseen = sum(claim.unseen for claim in claims)
    count, total = len(instances) + unseen, max(total, len(instances)) + unseen
    return Pattern(claims[0].kind, claims[0].summary, count, total, changes)


def _measure(flags: Sequence[Flag], olds: Sequence[Part]) -> tuple[Tally, Score]:
    lost: set[Item] = set()
    spoiled: set[Item] = set()
    invented = 0
    for flag in flags:
        leaves = [leaf for item in flag.olds for leaf in item.leaves if leaf.content]
        (lost if flag.kind in _LOSSES else spoiled).update(leaves)
        invented += 0 if leaves else max(1, sum(item.size for item in flag.news))

    # A paragraph counts for more than a cell, and losing a word of it for less than losing it.
    def weight(leaf: Item) -> float:
        return max(1, len(leaf.text) / 40) if leaf.role in (Role.PROSE, Role.COMMENT) else 1

    seen = sum(weight(leaf) for part in olds for leaf in part.leaves if leaf.content)
    whole = seen + sum(part.unseen.values for part in olds) + invented or 1
    deletion = round(
        sum(1 if leaf.mate else weight(leaf) for leaf in sorted(lost, key=lambda leaf: leaf.first)) / whole, 6
    )
    corruption = min(round((len(spoiled - lost) + invented) / whole, 6), 1 - deletion)
    records = [record for part in olds for record in part.records if record.role is not Role.STYLE]
    missing = {leaf for leaf in lost if not leaf.mate}
    gone = sum(all(leaf in missing for leaf in record.leaves if leaf.content) for record in records) if missing else 0
    kind, count = (
        commonest(record.kind.replace("heading", "paragraph") for record in records) if records else ("record", 0)
    )
    total = len(records) + sum(part.unseen.records for part in olds)
    tally = Tally(kind if 2 * count > len(records) else "record", total, total - gone)
    return tally, Score(round(1 - deletion - corruption, 6), deletion, corruption)


def _position(flag: Flag) -> tuple[str, int]:
    place = flag.after or flag.before or Location("")
    item = next(iter([*flag.news, *flag.olds]), None)
    return place.file, place.line or (item.first if item else 0)


def faults(account: Account) -> list[Flag]:
    """One flag for each fault, in the order of the edited files."""
    flags = _merged([*(flag for claim in account.claims for flag in claim.flags), *account.flags])
    return sorted(_with_side_effects(flags, account.side_effects), key=_position)


def report(
    account: Account,
    flags: Sequence[Flag],
    olds: Sequence[Part],
    names: tuple[Sequence[str], Sequence[str]],
    details: bool,
) -> Report:
    claims = grouped(account.claims, lambda claim: (claim.kind, claim.summary))
    doubts = grouped((claim for claim in account.claims if claim.doubt), lambda claim: claim.doubt)
    unverified = [Unverified(doubt, _first_place(group[0])) for doubt, group in doubts.items()]
    records, score = _measure(flags, olds)
    return Report(
        tuple(names[0]),
        tuple(names[1]),
        records,
        score,
        tuple(_pattern(group, details) for group in claims.values()),
        tuple(Finding(flag.kind, flag.level, flag.message, flag.before, flag.after, flag.expected) for flag in flags),
        (*unverified, *account.unverified),
    )


def _first_place(claim: Claim) -> Location | None:
    item = next((new or old for old, new in claim.instances), None)
    return item.locate() if item else None
