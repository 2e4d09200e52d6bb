"""Decide that text was reworded or translated, and hold each passage to what must survive."""

from collections import Counter
from collections.abc import Sequence

from tieout.checker import lexicon
from tieout.checker.account import Account, Claim, Flag, flag_edit, flag_value
from tieout.checker.diff import Diff, Edit
from tieout.checker.items import Item
from tieout.checker.request import Request
from tieout.checker.sequence import few, grouped
from tieout.checker.terms import terms
from tieout.checker.tokens import atoms, clip, has_cjk, is_word, quantity
from tieout.document import Role
from tieout.nouns import counted

_VERBS = ("rewrite", "proofread", "translate", "shorten", "summarise")


def is_text(leaf: Item) -> bool:
    if leaf.role in (Role.PROSE, Role.COMMENT):
        return True
    words = [word for word in atoms(leaf.text) if word.isalpha()]
    return leaf.role in (Role.DATA, Role.HEADER) and len(words) >= 3 and (" " in leaf.text or not leaf.text.isascii())


def _wordy(edits: Sequence[Edit]) -> int:
    return sum(is_word(token) and not quantity(token) for edit in edits for token in (*edit.gone, *edit.came))


def find(diff: Diff, account: Account) -> None:
    request = account.request
    edited = grouped((edit for edit in diff.edits if not edit.in_name), lambda edit: edit.old)
    # "Shorten the notice period to 30 days" asks for a figure, not for new wording.
    verbs = (clause for clause in request.asks if not clause.permits.isdisjoint(_VERBS))
    told = not request.granted.isdisjoint(_VERBS) or any(len(edited) > 3 or not clause.quantities for clause in verbs)
    edited = {
        leaf: edits
        for leaf, edits in edited.items()
        if len(edited) > 4 or not all(e.now and request.mentions(e.now) == 1 and terms(e.now) for e in edits)
    }
    edited = {leaf: edits for leaf, edits in edited.items() if not all(map(_is_new_figure, edits))}
    texts = [leaf for leaf in edited if is_text(leaf)]
    if not told and not _evident(texts, edited, request):
        return
    if len(texts) >= 3:
        # Short values among reworded ones are text too: labels, titles, menu items.
        fields = {leaf.field for leaf in texts if leaf.field} | {
            leaf.field for leaf in edited if request.permits("translate")
        }
        texts = [
            leaf
            for leaf in edited
            if is_text(leaf)
            or (leaf.field in fields and _wordy(edited[leaf]) and _may_be_text(leaf, edited[leaf], request))
        ]
    elif request.permits("translate"):
        worded = (leaf for leaf in edited if _wordy(edited[leaf]))
        texts = [leaf for leaf in worded if is_text(leaf) or _may_be_text(leaf, edited[leaf], request)]
    loose = [[item for item in side if _is_passage(item)] for side in (diff.lost, diff.added)]
    if not any(map(_is_title, loose[1])) and not request.may_reshape:
        loose[0] = [item for item in loose[0] if not _is_title(item)]  # no rewording took its place
    if not texts and not (loose[0] and loose[1]):
        return
    # One changed word in a field that was otherwise left alone is not part of a translation.
    sizes = Counter(leaf.field for leaf in diff.old_leaves if leaf.role is Role.DATA)
    changed = Counter(leaf.field for leaf in texts)
    texts = [
        leaf
        for leaf in texts
        if leaf.role is not Role.DATA or not leaf.field or changed[leaf.field] > 1 or sizes[leaf.field] < 4
    ]
    blanks = [leaf for leaf in texts if not leaf.text]
    if len(blanks) > 1 == len(texts) - len(blanks):
        texts = blanks  # the work was to fill gaps, and one entry that had its text changed too
    texts, loose = _in_scope(texts, loose, request)
    olds = sorted([*texts, *(leaf for item in loose[0] for leaf in item.leaves if is_text(leaf))], key=_place)
    news = [
        *(leaf.mate for leaf in texts if leaf.mate),
        *(leaf for item in loose[1] for leaf in item.leaves if is_text(leaf)),
    ]
    old_terms, new_terms = (
        {term for leaf in side for term in terms(leaf.text) if term.isalpha()} for side in (olds, news)
    )
    translated = len(old_terms & new_terms) < (0.5 if request.permits("translate") else 0.2) * len(old_terms)
    if not (olds or news) or not (
        translated or request.permits(*_VERBS[:2], *_VERBS[3:]) or not told or len(texts) > 2
    ):
        return  # "translate" has other senses, and nothing here changed its language
    from tieout.checker.prose.passages import Licence, compare  # late: most edits reword nothing

    sides = [" ".join(leaf.text for leaf in side) for side in (diff.old_leaves, diff.new_leaves)]
    licence = Licence(request, sides[0], sides[1], translated, _is_foreign(olds))
    claim = Claim("translated" if translated else "reworded", counted(len(olds or news), "passage"), [], tied=True)
    claim.instances = [(leaf, leaf.mate) for leaf in olds] or [(None, leaf) for leaf in news]
    claim.doubt = "the meaning of the translation" if translated else "the meaning of the new wording"
    claim.doubt += (
        ", beyond its figures and links" if translated else ", beyond figures, names, links, negations and obligations"
    )
    filled = [leaf for leaf in texts if not leaf.text]
    for left, right in _passages(
        [leaf for leaf in olds if leaf.text], [leaf for leaf in news if not leaf.mate or leaf.mate.text]
    ):
        claim.flags += compare(left, right, licence)
    edits = [edit for leaf in texts for edit in edited[leaf]]
    if translated:
        claim.flags += _untranslated(texts, filled, diff)
    elif not claim.flags:
        claim.flags += _beyond_spelling(edits, request)
    faulty = {leaf for flag in claim.flags for leaf in flag.olds}
    claim.total, claim.instances = len(claim.instances), [pair for pair in claim.instances if pair[0] not in faulty]
    account.claims.append(claim)
    diff.close([*edits, *loose[0], *loose[1]])
    if not translated:
        return
    diff.close(edit for edit in diff.edits if edit.old.role is Role.STYLE and edit.old.name != "link")


def _is_new_figure(edit: Edit) -> bool:
    """Whether the number that leads a heading or an item became another, which is no matter of wording."""
    old, new = quantity(edit.was), quantity(edit.now)
    return bool(old and new and old.unit == new.unit == "number" and old.value != new.value) and edit.hunk[0] < 4


def _is_title(item: Item) -> bool:
    """A heading, or a few words on a line of their own that are no sentence."""
    words = item.words().strip()
    short = len(words) < 40 and words[-1:] not in ".!?。！？" and item.kind in ("line", "paragraph")
    return item.kind == "heading" or (short and item.role is not Role.COMMENT)


def _is_foreign(leaves: Sequence[Item]) -> bool:
    """Whether sentences in Latin letters lack the small words of any language that the word lists know."""
    sentences = (leaf.text for leaf in leaves[:200] if not has_cjk(leaf.text))
    words = [word for text in sentences for word in atoms(text) if word.isalpha()]
    return len(words) >= 20 and 12 * sum(word in lexicon.stop_words() for word in words) < len(words)


def _place(leaf: Item) -> tuple[str, int]:
    return leaf.part.name, leaf.first


def _may_be_text(leaf: Item, edits: Sequence[Edit], request: Request) -> bool:
    if leaf.role is Role.CODE:
        return request.permits("translate") and all(
            leaf.text[: edit.offsets[0]].count('"') % 2 or leaf.text[: edit.offsets[0]].count("'") % 2 for edit in edits
        )
    return leaf.role in (Role.DATA, Role.HEADER)


def _is_passage(item: Item) -> bool:
    """Whether an unmatched item is running text, and not a record that happens to hold some."""
    content = [leaf for leaf in item.leaves if leaf.content and leaf.role is not Role.STYLE]
    return bool(content) and all(
        (leaf.role is Role.PROSE and not leaf.name) or leaf.role is Role.COMMENT for leaf in content
    )


def _evident(texts: Sequence[Item], edited: dict[Item, list[Edit]], request: Request) -> bool:
    """Whether so much wording changed, in so many ways, that rewording must be what was meant."""
    edits = [edit for leaf in texts for edit in edited[leaf] if (edit.was and edit.now) or _wordy([edit]) < 4]
    edits = [edit for edit in edits if _wordy([edit]) and (not edit.now or request.mentions(edit.now) < 1)]
    kinds = {(edit.was.casefold(), edit.now.casefold()) for edit in edits}
    heavy = _wordy(edits) >= 30 and len({edit.old for edit in edits}) >= 3
    return (
        (len(kinds) >= 6 or heavy) and 2 * len(kinds) > len(edits) and len(edits) > sum(map(len, edited.values())) / 3
    )


def _in_scope(texts: list[Item], loose: list[list[Item]], request: Request) -> tuple[list[Item], list[list[Item]]]:
    """Leave out what the rewording was not for: a comment among paragraphs, or a passage outside the named section."""
    roles = {leaf.role for leaf in texts}
    if roles == {Role.COMMENT}:
        loose = [[item for item in side if item.role is Role.COMMENT] for side in loose]
    elif roles:
        loose = [[item for item in side if item.role is not Role.COMMENT] for side in loose]

    def section(leaf: Item) -> str:
        titles = (holder.node.key for holder in leaf.ancestors() if holder.kind in ("section", "slide"))
        return next((title for title in titles if terms(title) and set(terms(title)) & request.terms), "")

    inside = [leaf for leaf in texts if section(leaf)]
    outside = [leaf for leaf in texts if not section(leaf)]
    whole = inside and len(inside) > 0.5 * sum(bool(section(leaf)) for leaf in inside[0].part.leaves if is_text(leaf))
    untouched = sum(is_text(leaf) and not section(leaf) for leaf in inside[0].part.leaves) if inside else 0
    if whole and len(outside) == 1 and untouched > 5:
        return inside, loose
    return texts, loose


def _passages(olds: Sequence[Item], news: Sequence[Item]) -> list[tuple[list[Item], list[Item]]]:
    """Neighbouring changed paragraphs are one passage, since a rewrite may join or divide them."""
    passage: dict[Item, int] = {}
    for side in (olds, sorted(news, key=_place)):
        for previous, leaf in zip([None, *side], side, strict=False):
            between = leaf.part.leaves[previous.first + 1 : leaf.first][:12] if previous else []
            joined = (
                previous
                and previous.part is leaf.part
                and not leaf.name
                and not any(other.content and other.role is not Role.STYLE for other in between)
            )
            passage[leaf] = passage[previous] if joined and previous else len(passage)
    links = {number: number for number in passage.values()}

    def root(number: int) -> int:
        while links[number] != number:
            number = links[number]
        return number

    def anchor(leaf: Item) -> Item | None:
        above = leaf.part.leaves[max(0, leaf.first - 60) : leaf.first]
        return next((other for other in reversed(above) if other.mate and other not in passage and other.content), None)

    starts = {anchor(leaf) or leaf.part.root: leaf for leaf in reversed(olds) if not leaf.name}
    for leaf in news:
        above = anchor(leaf) or leaf.part.root
        other = leaf.mate if leaf.mate in passage else starts.get(above.mate) if above.mate and not leaf.name else None
        if other:
            links[root(passage[leaf])] = root(passage[other])
    old_groups = grouped(olds, lambda leaf: root(passage[leaf]))
    new_groups = grouped(sorted(news, key=_place), lambda leaf: root(passage[leaf]))
    found = [(old_groups[number], new_groups[number]) for number in old_groups if number in new_groups]
    # Text that only left, and text that only came, may be the same text moved.
    rest = [
        [leaf for number, group in mine.items() if number not in theirs for leaf in group]
        for mine, theirs in ((old_groups, new_groups), (new_groups, old_groups))
    ]
    return [*found, (rest[0], rest[1])] if rest[0] or rest[1] else found


def _untranslated(texts: Sequence[Item], filled: Sequence[Item], diff: Diff) -> list[Flag]:
    places = {(leaf.field, leaf.role) for leaf in texts}
    keyed = len({leaf.field for leaf in texts}) > 0.5 * len(texts)
    left = [
        leaf
        for leaf in diff.old_leaves
        if leaf.mate
        and leaf.mate.text == leaf.text
        and ((leaf.field, leaf.role) in places or (keyed and leaf.role is Role.DATA))
        and (
            sum(word.islower() or not word.isascii() for word in leaf.text.replace("，", " a ").split()) >= 4
            or (filled and not leaf.text)
        )
    ]
    if not few(len(left), len(texts)):
        return []
    return [
        flag_value("skipped", f"not translated: {clip(leaf.text or leaf.record.label(), 120)}", leaf, leaf.mate)
        for leaf in left
    ]


def _beyond_spelling(edits: Sequence[Edit], request: Request) -> list[Flag]:
    """Where every other change mends a spelling, one that swaps or drops real words stands out."""
    from rapidfuzz.distance import Indel

    def drastic(edit: Edit) -> bool:
        gone, came = set(terms(edit.was)), set(terms(edit.now))
        around = terms(edit.new.text)
        if (
            gone == came
            or (not came and gone <= set(around))
            or request.mentions(edit.now) == 1
            or not edit.was.isascii()
        ):
            return False
        return Indel.normalized_similarity(edit.was.casefold(), edit.now.casefold()) < 0.5 and bool(
            gone or len(came) > 2
        )

    found = [edit for edit in edits if drastic(edit)]
    narrow = request.permits("proofread") and not request.permits("rewrite", "shorten")
    if len(found) <= 2 and narrow:
        return [flag_edit(edit, level="unexplained") for edit in found]
    return []
