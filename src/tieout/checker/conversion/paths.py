"""Settings in a new syntax or nesting: each value is known by the words of its path, however they are joined."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from tieout.checker.account import Claim, Flag, flag_added, flag_lost, flag_value
from tieout.checker.conversion.rows import words_of
from tieout.checker.diff import runs
from tieout.checker.items import Item, Part
from tieout.checker.request import Request
from tieout.checker.sequence import grouped
from tieout.checker.tokens import TRUTHS, clip, parts, sole_quantity
from tieout.document import Role

_TRUTHS = TRUTHS | {"none": "null", "~": "null", "": "null"}
_MOST_LEFTOVERS = 200


def path_of(leaf: Item) -> tuple[str, ...]:
    return tuple(word for item in reversed([leaf, *leaf.ancestors()]) for word in parts(item.name))


def _settings(side: Sequence[Part]) -> dict[tuple[str, ...], list[Item]]:
    leaves = [leaf for part in side for leaf in part.leaves if leaf.role is Role.DATA and leaf.field]
    found = grouped(leaves, path_of)
    if len(side) > 1 and all(len({leaf.part for leaf in group}) > 1 for group in list(found.values())[:5]):
        # Files with the same keys, such as one for each language, are told apart by their names.
        found = grouped(leaves, lambda leaf: (*path_of(leaf), *parts(PurePosixPath(leaf.part.name).stem)))
    # A root element or a prefix that every path shares says nothing.
    while len(found) > 1 and len({path[:1] for path in found}) == 1 and all(len(path) > 1 for path in found):
        found = {path[1:]: leaves for path, leaves in found.items()}
    return found


def _value(leaves: Sequence[Item]) -> tuple[str, ...]:
    texts = [_TRUTHS.get(leaf.text.casefold(), leaf.text) for leaf in leaves]
    if len(texts) == 1 and texts[0].isdigit() and texts[0].startswith("0"):
        return (texts[0],)
    return tuple(word for text in texts for word in words_of(text))


def same_value(olds: Sequence[Item], news: Sequence[Item]) -> bool:
    if {_value(olds), _value(news)} in ({("1",), ("true",)}, {("0",), ("false",)}):
        return True
    if len(olds) == len(news) == 1 and olds[0].text != news[0].text and _value(olds) == _value(news):
        # Equal words may still hide a changed path or pattern.
        bare = [leaf.text.strip("\"'").replace("\\\\", "\\").casefold() for leaf in (olds[0], news[0])]
        return bare[0] == bare[1] or len(_value(olds)) < 2 or bool(sole_quantity(olds[0].text))
    return _value(olds) == _value(news)


def follow(sources: Sequence[Part], targets: Sequence[Part], request: Request) -> Claim | None:
    """None unless most paths are unique and are found on both sides."""
    old, new = _settings(sources), _settings(targets)
    if len(old) < 5 or 2 * len(old) < sum(map(len, old.values())) or not new:
        return None
    pairs = {path: path for path in old if path in new}
    rest = [path for path in new if path not in pairs][:_MOST_LEFTOVERS]
    scored = [
        (len(set(a) & set(b)) / len({*a, *b}) + 0.4 * same_value(old[a], new[b]), a, b)
        for a in [path for path in old if path not in pairs][:_MOST_LEFTOVERS]
        for b in rest
    ]
    for score, a, b in sorted(scored, key=lambda entry: -entry[0]):
        if score >= 0.6 and a not in pairs and b in rest:
            pairs[a] = b
            rest.remove(b)
    if len(pairs) < 0.8 * max(len(old), len(new)):
        return None
    claim = Claim("converted", "", [], tied=True)
    moved = [path for path, other in pairs.items() if not set(path) <= set(other) and not set(other) <= set(path)]
    for path, other in pairs.items():
        olds, news = old[path], new[other]
        was, now = (clip(", ".join(leaf.text for leaf in side), 90) for side in (olds, news))
        name = ".".join(other)
        if not same_value(olds, news) and request.mentions(now) < 1:
            claim.flags.append(
                flag_value("changed", f"{name} is {now}, but the source has {was}", olds[0], news[0], was)
            )
        elif moved == [path]:
            claim.flags.append(flag_value("misfiled", f"{'.'.join(path)} is now {name}", olds[0], news[0]))
        else:
            claim.instances = [*claim.instances, (olds[0], news[0])]
    missing = {leaf: path for path, leaves in old.items() if path not in pairs for leaf in leaves}
    claim.flags += [
        flag_lost(run, note=f", at {'.'.join(missing[run[0]])}, was not carried over") for run in runs(missing)
    ]
    fresh = (leaf for path in rest for leaf in new[path] if not request.names(leaf.field))
    claim.flags += [flag_added(run, note=" has no source") for run in runs(fresh)]
    claim.flags += stripped_comments(sources, targets, request)
    return claim


def stripped_comments(sources: Sequence[Part], targets: Sequence[Part], request: Request) -> list[Flag]:
    """Under a request, a target with no comments at all may be in a syntax that has none."""
    said = {
        word for part in targets for leaf in part.leaves if leaf.role is Role.COMMENT for word in words_of(leaf.text)
    }
    remarks = [leaf for part in sources for leaf in part.leaves if leaf.role is Role.COMMENT]
    gone = [leaf for leaf in remarks if not said.issuperset(words_of(leaf.text))]
    same_syntax = sources[0].document.format == targets[0].document.format
    return [flag_lost(gone, "stripped")] if gone and (said or same_syntax or not request) else []
