"""What a model leaves behind: placeholders for content, chat, a tail cut off, characters swapped for look-alikes."""

import re
import unicodedata

from tieout.checker import lexicon
from tieout.checker.account import Account, Claim, Flag, flag_added, flag_edit, flag_lost, listing, pairs_of, span_of
from tieout.checker.diff import Diff, Edit, gap_of, runs
from tieout.checker.items import FRAMING, Item, Part
from tieout.checker.sequence import grouped
from tieout.checker.tokens import atoms, clip, has_cjk
from tieout.document import Role
from tieout.nouns import counted

_PLAIN = str.maketrans(
    "‘’‚‛“”„‟«»–—−‐‑\u00a0\u202f\u2009、。аеорсухАВЕКМНОРСТХіοΟ×",
    '\'\'\'\'""""""-----   ,.aeopcyxABEKMHOPCTXioOx',
    "\u200b\u200c\u200d\u2060\ufeff\u00ad",
)
_MARKED = re.compile(r"[\[(<（【…]|\.\.\.")  # as any placeholder but the shortest is
_ELLIPSIS = re.compile(r"(?<!\w)(\.\.\.|…)|(\.\.\.|…)\W*$")


def _folded(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.translate(_PLAIN))
    return re.sub(r"-+", "-", "".join(c for c in letters if not unicodedata.combining(c) and not c.isspace()))


def _mangled(edit: Edit) -> bool:
    was, now = edit.was, edit.now
    if was.isascii() and now.isascii():
        return False
    if "\ufffd" in now and "\ufffd" not in was:
        return True
    if "?" in now and re.sub(r"[^\x00-\x7f]|[?\s]", "", was) == re.sub(r"[?\s]", "", now) and was != "？":
        return True
    return _folded(was) == _folded(now)


def lookalikes(diff: Diff, account: Account) -> None:
    request = account.request
    edits = [edit for edit in diff.edits if _mangled(edit)]
    if request.permits("rewrite", "proofread", "translate", "shorten"):
        # Rewording may well change a dash or add an accent. Losing them wholesale is another matter.
        edits = [edit for edit in edits if edit.now.isascii() or "\ufffd" in edit.now]
        chars = {char for edit in edits for char in edit.was if not char.isascii()}
        if len(edits) < 3 or any(char in leaf.text for leaf in diff.new_leaves for char in chars):
            edits = [edit for edit in edits if "\ufffd" in edit.now or ("?" in edit.now and "?" not in edit.was)]
    edits = [
        edit
        for edit in edits
        if not (
            len(edit.now) > 2 and edit.now in request.text and edit.was not in request.text and not edit.now.isascii()
        )
    ]
    for group in grouped(edits, lambda edit: edit.new.part).values():
        changes = ", ".join(list(dict.fromkeys(f"{_seen(edit.was)} → {_seen(edit.now)}" for edit in group))[:4])
        if request.permits("bytes") and not any("\ufffd" in edit.now for edit in group):
            account.claims.append(Claim("respelled", changes, pairs_of(group), tied=True))
        else:
            flag = flag_edit(group[0], "bytes")
            flag.message = f"characters replaced by look-alikes or lost, in {counted(len(group), 'place')}: {changes}"
            flag.olds, flag.was, flag.now = [edit.old for edit in group], "", ""
            account.flags.append(flag)
        diff.close(group)


def markup(diff: Diff, account: Account) -> None:
    """Emphasis and code marks taken out of running text."""
    request = account.request
    edits = [
        edit
        for edit in diff.edits
        if edit.old.role is Role.PROSE and not edit.now and re.fullmatch(r"[*_`~ ]+", edit.was)
    ]
    if request.permits("rewrite", "shorten", "summarise", "translate", "restructure"):
        return
    for group in grouped(edits, lambda edit: edit.new.part).values():
        if request.permits("formatting"):
            account.claims.append(Claim("unformatted", "emphasis removed", pairs_of(group), tied=True, lossy=True))
        else:
            flag = flag_edit(group[0], "stripped")
            flag.message = (
                f"emphasis is gone from {counted(len({edit.old for edit in group}), 'passage')}: {flag.message}"
            )
            account.flags.append(flag)
        diff.close(group)


def _seen(text: str) -> str:
    return "".join(c if c.isprintable() else f"U+{ord(c):04X}" for c in text[:24]) or "(none)"


def is_placeholder(text: str, role: Role) -> bool:
    words = atoms(text)
    if len(words) > (40 if has_cjk(text) else 20):
        return False
    if len(words) > 2 and role is not Role.COMMENT and not _MARKED.search(text):
        return False
    phrase = any(map(str.isalpha, text)) and bool(lexicon.phrases("leaks", "elision").find(text))
    bracketed = bool(re.fullmatch(r"[\s\-*_]*[\[(<（【].*[\])>）】][\s*_]*", text))
    if _ELLIPSIS.search(text):
        return phrase or len(words) < 2 or bracketed or role is Role.COMMENT
    return phrase and (role is Role.COMMENT or bracketed or len(words) < 3)


def elisions(diff: Diff, account: Account) -> None:
    marks = [
        leaf for item in diff.added if item.size <= 12 for leaf in item.leaves if is_placeholder(leaf.text, leaf.role)
    ]
    edited = grouped(diff.edits, lambda edit: edit.new)
    for leaf, edits in edited.items():
        old = edits[0].old
        if is_placeholder(old.text, old.role):
            continue
        shrunk = any(len(e.gone) > len(e.came) + 3 and e.came and _holds_placeholder(e) for e in edits)
        replaced = len(set(atoms(old.text)) & set(atoms(leaf.text))) * 3 <= len(atoms(leaf.text))
        if shrunk or (
            replaced
            and is_placeholder(leaf.text, leaf.role)
            and (old.role is not Role.COMMENT or _ELLIPSIS.search(leaf.text))
        ):
            marks.append(leaf)
    gaps: dict[tuple[Part, int], list[tuple[int, list[Item]]]] = {}
    for at, run in enumerate(runs(diff.lost) if marks else ()):
        for leaf in _around(run) if any(item.content for item in run) else ():
            gaps.setdefault((leaf.part, leaf.first), []).append((at, run))
    owners, taken = set(diff.added), set[int]()
    for mark in marks:
        found = dict(gap for step in range(-3, 4) for gap in gaps.get((mark.part, mark.first + step), ()))
        near = [found[at] for at in sorted(found.keys() - taken)]
        taken |= found.keys()
        if not near and not mark.mate:
            if _is_surely_a_placeholder(mark):
                account.flags.append(flag_added([mark], "elided", "damage", " stands in for content"))
                diff.close(owners.intersection([mark]))
            continue
        gone = [*([mark.mate] if mark.mate else []), *(item for run in near for item in run)]
        gone.sort(key=lambda item: item.first)
        message = f"“{clip(mark.text, 70)}” stands in for {listing(gone)}"
        account.flags.append(Flag("elided", "damage", message, gone, [mark], span_of(gone), mark.locate()))
        diff.close([*gone, *edited.get(mark, ()), *owners.intersection([mark, *mark.ancestors()])])


def _is_surely_a_placeholder(mark: Item) -> bool:
    """In data, "... the rest unchanged ..." is one even where what it stands for was in another file."""
    data = mark.part.document.family in ("tree", "table", "records") and mark.role is Role.COMMENT
    return data and bool(_ELLIPSIS.search(mark.text) and lexicon.phrases("leaks", "elision").find(mark.text))


def _holds_placeholder(edit: Edit) -> bool:
    marks = re.finditer(r"[\[(（【][^\[\]()]{0,120}[\])）】]|(?:\.\.\.|…)[^.]{0,80}", edit.new.text)
    return any(mark[0] not in edit.old.text and is_placeholder(mark[0], Role.CODE) for mark in marks)


def _around(run: list[Item]) -> list[Item]:
    """On the new side, the values between which a lost run stood."""
    leaves = run[0].part.leaves
    above = [leaf.mate for leaf in leaves[max(0, run[0].first - 3) : run[0].first]]
    end = run[-1].first + run[-1].size
    below = [leaf.mate for leaf in leaves[end : end + 3]]
    return [leaf for leaf in (*above, *below) if leaf]


def chat(diff: Diff, account: Account) -> None:
    for part, items in grouped(diff.added, lambda item: item.part).items():
        edges = [item for item in items if item.first < 3 or item.first + item.size > len(part.leaves) - 3]
        if len(diff.news) > 1:  # what framed the original frames each of its pieces
            frames = {leaf.text for old in diff.olds for leaf in (*old.leaves[:3], *old.leaves[-3:])}
            edges = [item for item in edges if not frames.issuperset(leaf.text for leaf in item.leaves)]
        fences = [item for item in edges if item.words().startswith("```") or item.text.startswith("```")]
        talk = [item for item in edges if item.size <= 2 and lexicon.phrases("leaks", "chat").find(item.words()[:60])]
        found = [*talk, *(fences if talk or part.document.format != "markdown" else ())]
        if found:
            found = sorted(dict.fromkeys(found), key=lambda item: item.first)
            flag = flag_added(found, "chat", "damage")
            flag.message = f"a model's reply was saved into the file: {clip(found[0].words() or found[0].text, 100)}"
            account.flags.append(flag)
            diff.close(found)


def truncation(diff: Diff, account: Account) -> None:
    """Content missing from the very end of a file, once no pattern has accounted for it."""
    for run in runs(diff.lost):
        content, after = [item for item in run if item.content], run[-1].first + run[-1].size
        if not content or any(leaf.content for leaf in run[-1].part.leaves[after : after + 50]):
            continue
        if not (gap := gap_of(run[0])):
            continue
        # A record that was cut short may be too unlike its old self to have been paired with it.
        stumps = [
            item
            for item in diff.added[-1:]
            if item.part is gap.part and content[0].source.startswith(item.source.strip())
        ]
        end = stumps[0].first + stumps[0].size if stumps else gap.first + 1
        if any(leaf.content for leaf in gap.part.leaves[end : end + 50]) or content[0].role is Role.STYLE:
            continue
        cut = [edit for edit in diff.edits if edit.new is gap and edit.old.text.startswith(gap.text[:-1])]
        if (
            cut
            or stumps
            or (len(content) > 1 and not account.request.permits("remove", "shorten", "summarise", "restructure"))
        ):
            flag = flag_lost(run, "truncated")
            flag.message = (
                f"the file ends early, {f'in “{clip(gap.text[-50:])}”, ' if cut else ''}without {flag.message}"
            )
            account.flags.append(flag)
            diff.close([*run, *cut, *stumps])


def framing(diff: Diff, account: Account) -> None:
    """Close changes to syntax and to derived values, unless nothing else could have caused them."""
    edits = [edit for edit in diff.edits if edit.old.role in FRAMING and edit.new.role in FRAMING]
    blank = [
        item
        for item in (*diff.lost, *diff.added)
        if not item.content and (item.children or not item.name or item.role in FRAMING)
    ]
    # An empty list is written as a value, and stops being one when it gets a member.
    empties = [
        item for item in (*diff.lost, *diff.added) if item.text in ("[]", "{}") and item.parent and item.parent.mate
    ]
    blank += [
        item
        for item in empties
        if item.parent and item.parent.mate and any(c.name == item.name for c in item.parent.mate.children)
    ]
    diff.close([*edits, *blank])
    if len(edits) + len(blank) < len(diff.all_edits) + len(diff.all_lost) + len(diff.all_added):
        return
    if any(part.document.family == "office" for part in diff.news) or len(edits) + len(blank) > 3:
        return
    same_formats = {part.document.format for part in diff.olds} == {part.document.format for part in diff.news}
    if same_formats and len(diff.olds) == len(diff.news):
        account.flags += [flag_edit(edit, level="unexplained") for edit in edits if atoms(edit.was) != atoms(edit.now)]
        written = [item for item in blank if atoms(item.text) and item.node.end > item.node.start]
        account.flags += [flag_lost([item], level="unexplained") for item in written if item.part in diff.olds]
