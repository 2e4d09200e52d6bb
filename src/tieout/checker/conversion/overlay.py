"""Settings files laid over each other: every path survives, and where they disagree the same file wins each time."""

from collections import Counter
from collections.abc import Sequence

from tieout.checker.account import Claim, Flag, flag_added, flag_lost, flag_value, names_of
from tieout.checker.conversion.paths import path_of, same_value, stripped_comments
from tieout.checker.diff import runs
from tieout.checker.items import Item, Part
from tieout.checker.request import Request
from tieout.checker.sequence import grouped
from tieout.checker.tokens import clip
from tieout.document import Role

Settings = dict[tuple[str, ...], list[Item]]


def follow(sources: Sequence[Part], target: Part, request: Request) -> Claim | None:
    """None unless the sources set some of the same paths differently, and the target holds nearly all of them."""
    layers, merged = {part: _settings(part) for part in sources}, _settings(target)
    paths = dict.fromkeys(path for layer in layers.values() for path in layer)
    if any(item.listed for part in sources for item in part.root.children) or not paths:
        return None
    offers = {path: {part: layer[path] for part, layer in layers.items() if path in layer} for path in paths}
    disputed = {path for path, offered in offers.items() if _disagree(list(offered.values()))}
    single = sum(len(leaves) == 1 for leaves in merged.values())
    if not disputed or sum(path in merged for path in paths) < 0.8 * len(paths) or single < 0.7 * len(merged):
        return None
    givers = {
        path: [part for part, leaves in offers[path].items() if same_value(leaves, merged[path])]
        for path in paths
        if path in merged
    }
    wins = Counter(part for path in paths if path in disputed for part in givers.get(path, ()))
    if not wins:
        return None  # the values were gathered side by side, not chosen between
    top = wins.most_common(1)[0][0]
    summary = f"{names_of([part.name for part in sources])} into {target.name}; {top.name} wins where they differ"
    instances: list[tuple[Item, Item]] = []
    flags: list[Flag] = []
    for path, parts in givers.items():
        offered, news = offers[path], merged[path]
        olds = offered.get(top) or offered[parts[0] if parts else next(iter(offered))]
        if same_value(olds, news) or _joined(list(offered.values()), news) or request.mentions(_shown(news)) == 1:
            instances.append((olds[0], news[0]))
        else:
            message = f"{'.'.join(path)} is {_shown(news)}, but {olds[0].part.name} has {_shown(olds)}"
            flags.append(flag_value("changed", message, olds[0], news[0], _shown(olds)))
    missing = (leaf for path in paths if path not in merged for leaf in [*offers[path].values()][-1])
    flags += [flag_lost(run, note=" was not carried over") for run in runs(missing)]
    fresh = (leaf for path, leaves in merged.items() if path not in paths for leaf in leaves)
    flags += [flag_added(run, note=" has no source") for run in runs(fresh)]
    return Claim("merged", summary, instances, flags + stripped_comments(sources, [target], request), tied=True)


def _settings(part: Part) -> Settings:
    return grouped((leaf for leaf in part.leaves if leaf.role is Role.DATA and leaf.field), path_of)


def _disagree(values: Sequence[list[Item]]) -> bool:
    return any(not same_value(values[0], other) for other in values[1:])


def _joined(values: Sequence[list[Item]], news: Sequence[Item]) -> bool:
    """Whether a list is all the sources' lists together."""
    return len(news) > 1 and {leaf.text for leaves in values for leaf in leaves} == {leaf.text for leaf in news}


def _shown(leaves: Sequence[Item]) -> str:
    return clip(", ".join(leaf.text for leaf in leaves), 90)
