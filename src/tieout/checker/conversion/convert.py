"""Choose how to follow a conversion, and follow it."""

from collections.abc import Sequence

from tieout.checker.account import Account, names_of
from tieout.checker.conversion import coverage, overlay, paths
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


def follow_overlay(
    olds: Sequence[Part], news: Sequence[Part], unchanged: Sequence[Part], request: Request
) -> Account | None:
    """The account of one settings file as made by laying several over each other, if it was."""
    sources = [*olds, *(part for part in unchanged if request.names(part.name.rpartition(".")[0]))]
    if len(news) != 1 or len(sources) < 2 or any(part.document.family != "tree" for part in (*sources, *news)):
        return None
    copy = not olds and any(part.root.size == news[0].root.size for part in sources)
    claim = (
        None if copy or (len(olds) == 1 and olds[0].name == news[0].name) else overlay.follow(sources, news[0], request)
    )
    if not claim:
        return None
    if not olds:  # the sources stay, and their comments with them
        claim.flags = [flag for flag in claim.flags if flag.kind != "stripped"]
    account = Account(request)
    account.claims.append(claim)
    return account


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
