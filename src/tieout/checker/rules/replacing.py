"""The same words replaced, put in or taken out, in several places."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import islice

from tieout.checker import budget, lexicon
from tieout.checker.account import Account, Claim, Flag, flag_edit, pairs_of
from tieout.checker.diff import Diff, Edit, offset_of, stretch
from tieout.checker.items import FRAMING
from tieout.checker.request import Request
from tieout.checker.sequence import few, grouped
from tieout.checker.sites import (
    Reach,
    Site,
    flag_skipped,
    has_own_label,
    is_quoted,
    protected,
    reach,
    reach_among,
    site_of,
    still_standing,
)
from tieout.checker.tokens import clip, has_cjk, is_word, quantity, simplified, stem, tokens
from tieout.document import Role

_LONGEST_CORE = 400  # characters; a longer change is no renaming
_PIECE = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\dA-Z_]*|\d+|['’]s|.", re.DOTALL)
_WEIGHED_IN_ANY_FILE = 10_000


def core(edit: Edit) -> tuple[str, str]:
    """What an edit replaces, without the parts of a word that stay: "tri_succ" → "triangular_succ" replaces "tri"."""
    return _core(edit.was, edit.now)


@lru_cache(1 << 16, typed=True)
def _core(was: str, now: str) -> tuple[str, str]:
    if (
        not (was and now)
        or len(was) + len(now) > _LONGEST_CORE
        or has_cjk(was + now)
        or quantity(was)
        or not re.search(r"[^\W\d]", was)
    ):
        return was.casefold(), now.casefold()
    old, new = ([piece.casefold() for piece in _PIECE.findall(text)] for text in (was, now))
    while min(len(old), len(new)) > 1 and old[-1] == new[-1]:
        old, new = old[:-1], new[:-1]
    while min(len(old), len(new)) > 1 and old[0] == new[0] and any(piece.isalnum() for piece in old[1:]):
        old, new = old[1:], new[1:]
    left, right = "".join(old), "".join(new)
    return (left, right) if left != right else (was, now)


class _Changes:
    """The edits by what they replace, so that no pattern has to look through them all."""

    def __init__(self, diff: Diff) -> None:
        self.diff = diff
        self.closed: set[Edit] = set()
        self.weighed = 0  # places where a word that was replaced elsewhere still stands
        self._open = grouped(diff.edits, lambda edit: core(edit)[0])

    @cached_property
    def sources(self) -> dict[str, set[str]]:
        """What each new word took the place of."""
        pairs = grouped(set(map(core, self.diff.all_edits)), lambda pair: pair[1])
        return {now: {was for was, _ in group} for now, group in pairs.items()}

    def replacing(self, was: str) -> list[Edit]:
        return [edit for edit in self._open.get(was, ()) if edit not in self.closed]

    def holding(self, was: str) -> list[Edit]:
        """The edits to longer words that hold these letters."""
        return [edit for word in islice(self._open, 2000) if was in word != was for edit in self.replacing(word)]

    def close(self, edits: Sequence[Edit]) -> None:
        self.closed.update(edits)
        self.diff.close(edits)

    def may_go_on(self) -> bool:
        """Between unrelated files, any word seems to be replaced by another somewhere, and stands everywhere else."""
        limit = _WEIGHED_IN_ANY_FILE + len(self.diff.old_leaves)
        return budget.allows(self.weighed, limit, "places", "which other words were replaced", hides=False)


def find(diff: Diff, account: Account) -> None:
    request = account.request
    groups = grouped((edit for edit in diff.edits if edit.old.role not in FRAMING), core)
    changes = _Changes(diff)
    for (was, now), edits in sorted(groups.items(), key=lambda entry: -len(entry[1])):
        plural = groups.get((f"{was}s", f"{now}s"), [])
        edits = [edit for edit in (*edits, *plural) if edit not in changes.closed]
        if _is_pattern(was, now, edits, request):
            if not changes.may_go_on():
                return
            claim = _claim(was, now, edits, changes, request)
            if account.open_work and len(edits) < 6 and not (request.permits("everywhere") and was and claim.tied):
                claim.flags = [flag for flag in claim.flags if flag.kind != "skipped"]
            account.claims.append(claim)


def _is_pattern(was: str, now: str, edits: Sequence[Edit], request: Request) -> bool:
    if len(edits) < 2:
        return False
    if not request:
        return len(edits) >= 3
    figure = bool(quantity(was) or quantity(now) or now in lexicon.numerals())
    everywhere = request.permits("everywhere") and not (figure and request.limits)
    if request.mentions(now) == 1 and not everywhere and len(edits) < 4:
        return not figure and request.mentions(was) == 1  # otherwise each place must earn its own tie to the request
    return len(edits) >= 3 or (request.mentions(now) == 1 and (request.mentions(was) == 1 or not figure))


def _claim(was: str, now: str, edits: list[Edit], changes: _Changes, request: Request) -> Claim:
    diff = changes.diff
    done = [site_of(edit) for edit in edits if not edit.in_name]
    tied = max(request.mentions(was), request.mentions(now)) > 0.6
    changes.close(edits)
    flags: list[Flag] = []
    if not was:
        changes.weighed += len(diff.old_leaves) // 10  # a quick look at every value
        flags = _not_inserted(edits, diff, request) if tied or not request or len(edits) > 5 else []
        return Claim("inserted", f"“{clip(edits[0].now)}”", pairs_of(edits), flags, tied)
    model = min(edits, key=lambda edit: len(edit.was))
    left = [site for site in _occurrences(was, edits, diff, request) if not has_own_label(site, done, request)]
    # The same word in a use that none of the changes had, such as a name in code and in a message, is another word.
    for use in (is_quoted, _names_an_argument, *[_runs_on] * was[-1].isdigit()):
        if not any(map(use, done[:300])):
            left = [site for site in left if not use(site)]
    left = _within_the_stated(left, done, was, request)
    changes.weighed += len(left)
    judged = reach(done, left, request)
    missed = judged.skipped
    is_named = not quantity(was) and (not was[0].isdigit() or request.mentions(was) == 1)
    if not missed and tied and now and is_named and request.permits("everywhere") and len(left) <= 1:
        missed = [site for site in left if not protected(site.leaf, done, request)]
    elif (
        not missed
        and (tied or not request)
        and now
        and (is_named or (len(was) > 2 and request.mentions(was) == 1))
        and few(len(left), len(done))
    ):
        # A word that changed in every kind of place was meant to change everywhere.
        fields = {site.leaf.field for site in done}
        unbounded = len(fields) > 1 or fields == {""} or request.permits("everywhere")
        missed = [site for site in left if unbounded and not protected(site.leaf, done, request)]
    changed_fields = {site.leaf.field for site in done}
    same_field = [site for site in left if site.leaf.field in changed_fields]
    if (
        not missed
        and now
        and len(same_field) == 1
        and request.mentions(was) == request.mentions(now) == 1
        and not quantity(was)
    ):
        missed = [site for site in same_field if not protected(site.leaf, done, request)]
    if any(map(is_word, model.gone)) or len(edits) > 5:
        flags = [
            flag_skipped(site, now and model.now, len(model.gone))
            for site in missed
            if not _excepted(site, was, request)
        ]
    flags += Reach([], judged.overreached).flags()
    if not now:
        return Claim(
            "removed", f"“{clip(model.was)}”", pairs_of(edits), flags, tied, lossy=any(map(is_word, model.gone))
        )
    wrong = [
        edit
        for edit in changes.replacing(was)
        if request.mentions(edit.now) < 1 or changes.sources.get(edit.now.casefold(), set()) - {was}
    ]
    if wrong and len(edits) >= (2 if len(wrong) == 1 and tied and not quantity(was) else 4 * len(wrong)):
        flags += [flag_edit(edit, expected=model.now) for edit in wrong]
        changes.close(wrong)
    inside = [edit for edit in changes.holding(was) if _is_mangled(edit, was, now)] if tied else []
    flags += [flag_edit(edit, expected=edit.was) for edit in inside]
    changes.close(inside)
    names = (model.was, model.now) if len(model.was) <= len(was) else (was, now)
    kind = "replaced" if quantity(was) or not any(map(is_word, model.gone)) else "renamed"
    return Claim(kind, f"{clip(names[0], 40)} → {clip(names[1], 40)}", pairs_of(edits), flags, tied)


def _is_mangled(edit: Edit, was: str, now: str) -> bool:
    """Whether a replacement of a word ran on inside another word, and made none."""
    from rapidfuzz.distance import Indel

    old = edit.was.casefold()
    if edit.old.role is Role.CODE or not (old.isascii() and old.isalpha() and edit.was[1:].islower()):
        return False
    start, _, ending = old.partition(was)
    inflected = (
        not start and ending in ("s", "es", "ed", "ing", "er", "ers") and now[-1] + ending[0] not in ("ee", "ei")
    )
    respelt = Indel.normalized_similarity(was, now) > 0.7
    return edit.now.casefold() == start + now + ending and not inflected and not respelt


def _occurrences(was: str, edits: Sequence[Edit], diff: Diff, request: Request) -> list[Site]:
    """Where the old words still stand, spelled as they were in some place that changed."""
    forms = list(dict.fromkeys(edit.gone for edit in edits))
    inside = any(len(edit.was) > len(was) + 2 and len(edit.gone) == 1 for edit in edits)
    spellings = {piece for edit in edits for piece in _PIECE.findall(edit.was) if piece.casefold() == was}
    starts = {form[0] for form in forms}
    words = {start + ending for start in starts for ending in ("", "'s", "’s")}
    # Headings and signature blocks have the same word in capitals.
    prose = len(was) > 3 and all(edit.old.role is Role.PROSE and len(edit.gone) == 1 for edit in edits)
    words.update(start.upper() for start in starts if prose)
    # Where one whole identifier changed, and the request gives it, a longer one that holds it is another.
    if inside and not (len(starts) == 1 and starts <= set(tokens(request.text))):
        holders = (token for token in diff.standing if was in token.casefold())
        words.update(token for token in holders if not spellings.isdisjoint(_PIECE.findall(token)))
    found = [
        site
        for site in still_standing(diff, words)
        if site.token not in starts
        or any(tokens(site.leaf.text)[site.at : site.at + len(form)] == form for form in forms)
    ]
    # A neighbour that every change had, as 甲 in 甲方 or "v1" in "api/v1", is part of what was replaced.
    for step in (-1, 1):
        beside = {_neighbour(site_of(edit), step if step < 0 else len(edit.gone)) for edit in edits if not edit.in_name}
        if len(beside) == 1 and (has_cjk(was) or len(was) < 3 or len(edits) > 2) and is_word(min(beside) or " "):
            found = [site for site in found if _neighbour(site, step if step < 0 else len(forms[0])) in beside]
    return found


def _within_the_stated(left: list[Site], done: Sequence[Site], was: str, request: Request) -> list[Site]:
    """Where the request gives a longer name, such as a host, and only that changed, its words elsewhere are others."""

    def inside(site: Site, name: str) -> bool:
        text, at = site.leaf.text, offset_of(site.leaf.text, site.at)
        return name in text[max(0, at - len(name) + 1) : at + len(name)]

    names = (word.strip("\"'`“”(),.;:") for word in request.text.split())
    for name in (name for name in names if was in name.casefold() and len(tokens(name)) > len(tokens(was)) + 1):
        if done and all(inside(site, name) for site in done[:300]):
            return [site for site in left if inside(site, name)]
    return left


def _runs_on(site: Site) -> bool:
    """Whether letters follow a figure at once, which makes it another code, or an amount in some unit."""
    end = offset_of(site.leaf.text, site.at) + len(site.token)
    return bool(re.match("[A-Za-z]", site.leaf.text[end:]))


def _names_an_argument(site: Site) -> bool:
    """Whether a word of code is the name in `call(name=value)`, which belongs to what is called."""
    assigned = _neighbour(site, 1) == "=" != _neighbour(site, 2)
    return site.leaf.role is Role.CODE and assigned and _neighbour(site, -1) == "," and "(" in site.leaf.text


def _neighbour(site: Site, step: int) -> str:
    return "".join(tokens(site.leaf.text)[site.at + step : site.at + step + 1]) if site.at + step >= 0 else ""


def _excepted(site: Site, was: str, request: Request) -> bool:
    """Whether the request names the longer phrase that this occurrence is part of: it then says to leave it."""
    width = len(tokens(was))
    text = request.text.casefold()
    for start, end in ((site.at - 1, site.at + width), (site.at, site.at + width + 1)):
        phrase = simplified(stretch(site.leaf.text, max(0, start), end)).casefold()
        words = [stem(token) for token in tokens(phrase) if is_word(token)]
        if len(words) > width and any(phrase in clause.text.casefold() for clause in request.limits) and phrase in text:
            return True
    return False


def _not_inserted(edits: Sequence[Edit], diff: Diff, request: Request) -> list[Flag]:
    first = edits[0]
    neighbours = {_neighbour(site_of(edit), -1) for edit in edits}
    changed = {edit.old for edit in edits}
    places = {(leaf.field, leaf.role, leaf.kind) for leaf in changed}
    peers = [
        Site(leaf, 0)
        for leaf in diff.old_leaves
        if leaf.mate
        and leaf not in changed
        and leaf.content
        and (leaf.field, leaf.role, leaf.kind) in places
        and first.now not in leaf.mate.text
        and (len(neighbours) > 1 or neighbours <= {"", *tokens(leaf.text)})
    ]
    done = [Site(leaf, 0) for leaf in dict.fromkeys(edit.old for edit in edits)]
    return reach_among(done, peers, request).flags(lambda _: f"“{clip(first.now, 30)}” in it", 6)
