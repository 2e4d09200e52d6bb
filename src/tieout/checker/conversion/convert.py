"""Choose how to follow a conversion, and follow it."""

from collections.abc import Sequence

from tieout.checker.account import Account, names_of
from tieout.checker.conversion import coverage, paths
from tieout.checker.conversion.stream import Streams, likeness, words_in
from tieout.checker.conversion.trace import Tracer
from tieout.checker.items import Item, Part
from tieout.checker.request import Request
from tieout.document import Role


def _is_running_text(parts: Sequence[Part]) -> bool:
    leaves = [leaf for part in parts for leaf in part.leaves if leaf.content]
    loose = sum(len(leaf.text) for leaf in leaves if not leaf.field or leaf.role in (Role.PROSE, Role.CODE))
    return 2 * loose > sum(len(leaf.text) for leaf in leaves)


def summary_of(sources: Sequence[Part], targets: Sequence[Part]) -> str:
    was, now = (names_of(list(dict.fromkeys(part.document.format for part in side))) for side in (sources, targets))
    return f"{was} → {now}" if was != now else "into another layout"


def follow_settings(
    sources: Sequence[Part], targets: Sequence[Part], request: Request
) -> tuple[Account, set[Item]] | None:
    """As `follow`, where both sides are trees of settings."""
    trees = all(part.document.family == "tree" for part in (*sources, *targets))
    claim = paths.follow(sources, targets, request) if trees else None
    if not claim:
        return None
    account = Account(request)
    claim.summary = summary_of(sources, targets)
    account.claims.append(claim)
    return account, {old for old, _ in claim.instances if old}


def follow(
    sources: Sequence[Part], targets: Sequence[Part], kept: set[Part], request: Request
) -> tuple[Account, set[Item]] | None:
    """The account of `targets` as made from `sources`, and the source values that they carry. None if they were not."""
    if settings := follow_settings(sources, targets, request):
        return settings
    options: list[tuple[Account, set[Item]]] = []
    running = _is_running_text(targets) and _is_running_text(sources)
    for streamed in (running, not running):
        account = Account(request)
        if streamed:
            if likeness(words_in(sources), words_in(targets)) < (0.5 if running else 0.7):
                continue
            streams = Streams(sources, targets, account)
            streams.run(kept.issuperset(sources))
            claim, carried = streams.claim, {old for old, _ in streams.claim.instances if old}
        else:
            tracer = Tracer(sources, targets, account)
            if (
                not tracer.sources
                or (2 * tracer.run() < len(tracer.targets) and not tracer.summarised)
                or not tracer.targets
            ):
                continue
            coverage.check(tracer, kept)
            claim, carried = tracer.claim, {cell.leaf for row in tracer.sources for cell in row.own if cell.carried}
        claim.summary = summary_of(sources, targets)
        if claim.instances or claim.flags:
            account.claims.insert(0, claim)
        options.append((account, carried))
        if account.trouble() <= 3:
            break
    return min(options, key=lambda option: option[0].trouble(), default=None)
