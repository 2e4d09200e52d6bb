"""A change in the right place that was made badly. Each test gives the fault in a few words, or ""."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tieout.checker import lexicon
from tieout.checker.account import Flag, flag_added, flag_edit
from tieout.checker.diff import Diff, Edit
from tieout.checker.items import Item
from tieout.checker.request import Clause, Request
from tieout.checker.sequence import grouped
from tieout.checker.terms import spelled_numbers, terms
from tieout.checker.ties.durations import unit_of
from tieout.checker.ties.state import Answer, Ties
from tieout.checker.tokens import atoms, clip, is_word, quantity, shape, simplified, tokens
from tieout.document import Role

_TRUTHS = frozenset(["true", "false", "yes", "no", "on", "off", "0", "1", "null", "none", ""])
_MARKER = r"\s*(?:[-*+•]|\d+[.)])"
_ORDINAL = r"\s*(\d+(?:\.\d+)*)[.)]\s"
_SHORTEST_ECHO = 5  # words
_MOST_ROWS = 1000
_FEWEST_PEERS = 3  # values that show what a column is like


def of_edit(answer: Answer, ties: Ties) -> Flag | None:
    request, edit = ties.request, answer.edits[0]
    # What went with the answer, as its grammar, counts as part of it.
    edits = [other for other in ties.diff.all_edits if other.old is edit.old]
    record = [other for other in ties.diff.all_edits if other.old.record is edit.old.record]
    fault = (
        _overwrote(record, request, bool(ties.diff.all_added))
        or _took_a_members_place(edit, request)
        or _took_its_words(edits, request)
        or _took_more_than_was_quoted(edit, answer.clause, request)
        or _of_another_type(edit, request)
        or next(filter(None, (_beside_the_old(each, request) for each in (edit, *edits[:3]))), "")
        or _echoes(edit, request)
        or _spoils_a_list(edit)
    )
    if not fault:
        return None
    flag = flag_edit(edit, level="unexplained")
    flag.message += f", {fault}"
    return flag


def _only_inserts(request: Request) -> bool:
    placed = lexicon.phrases("positions", "after", "before", "between").find(request.text)
    one_more = request.permits("insert") or (
        placed and lexicon.phrases("manner", "container").find(request.text) and request.permits("add")
    )
    if not one_more or request.permits("remove", "rewrite", "restructure", "swap"):
        return False
    # A word such as "now" asks for a change only in a clause that gives a value of its own.
    restated = any(clause.permits & {"change"} and clause.targets for clause in request.asks)
    return not restated and not lexicon.phrases("manner", "instead", "move").find(request.text)


def _overwrote(edits: Sequence[Edit], request: Request, added: bool) -> str:
    """The request was for one more, and it took the place of one that was there."""
    old, new = edits[0].old.record, edits[0].new.record
    if not _only_inserts(request) or edits[0].old.role is Role.CODE or (request.permits("change") and added):
        return ""
    if not added and any(_replaces_a_neighbour(edit, request) for edit in edits):
        return "where the request only adds"
    had = {term for term in terms(old.words()) if not quantity(term)}
    gone = had - set(terms(new.words()))
    most = len(gone) >= 2 and 2 * len(gone) > len(had)
    fields = {edit.old for edit in edits if edit.was and not request.names(edit.old.field)}
    return "where the request only adds" * bool(gone - request.terms and (most or len(fields) > 2))


def _replaces_a_neighbour(edit: Edit, request: Request) -> bool:
    """Whether a line, a key or the first cell of a row was written over, where the request says where one more goes."""
    old = edit.old
    placed = lexicon.phrases("positions").find(request.text) or lexicon.phrases("manner", "container").find(
        request.text
    )
    heads = not old.name or (old.kind == "cell" and old.index == 0)
    whole = edit.in_name or (
        heads
        and not quantity(old.text)
        and bool(atoms(old.text))
        and set(terms(old.text) or atoms(old.text)).isdisjoint([*terms(edit.new.text), *atoms(edit.new.text)])
    )
    return whole and bool(placed or (edit.in_name and not old.children and old.text != edit.new.text))


def _took_a_members_place(edit: Edit, request: Request) -> str:
    """The request was for this one too, and the list lost what it had."""
    old, manner = edit.old, lexicon.phrases("manner").find(request.text)
    if (
        old.role is not Role.DATA
        or request.permits("remove")
        or manner & {"instead", "restates"}
        or len(request.asks) > 1
    ):
        return ""
    if "besides" not in manner and not _only_inserts(request):
        return ""
    in_list = bool(old.parent and old.parent.kind == "list" and not old.name)
    gone = {term for term in terms(old.text) if not quantity(term)} - set(terms(edit.new.text))
    return "where the request only adds" * bool((in_list or "," in old.text) and gone - request.terms)


def _took_its_words(edits: Sequence[Edit], request: Request) -> str:
    """A new figure took along a label, unit or sign that the request itself uses."""
    old, new = (f"{leaf.name} {leaf.text}" for leaf in (edits[0].old, edits[0].new))
    gone, came = ([token for edit in edits for token in getattr(edit, side)] for side in ("gone", "came"))
    figures = [token for token in gone if quantity(token)]
    if not figures or request.permits("remove", "rewrite") or any(map(request.mentions, figures)):
        return ""
    if not any(map(quantity, came)) or not all(quantity(t) or not is_word(t) or spelled_numbers(t) for t in came):
        return ""
    words = [token for token in gone if not quantity(token) and token not in tokens(new) and token in tokens(old)]
    used = [
        word for word in words if (request.mentions(word) and terms(word)) or (word in "$€£¥" and word in request.text)
    ]
    beside = {word for pair in pairwise(tokens(old)) if not set(pair).isdisjoint(figures) for word in pair}
    used = [word for word in used if not spelled_numbers(word) and (word.isascii() or word in beside)]
    return f"which drops “{used[0]}”" if used else ""


def _took_more_than_was_quoted(edit: Edit, clause: Clause, request: Request) -> str:
    if len(clause.quotes) != 2 or clause.quotes[0] not in edit.old.text or clause.quotes[1] not in edit.new.text:
        return ""
    expected = edit.old.text.replace(clause.quotes[0], clause.quotes[1])
    others = (atoms(other.text) for other in request.asks if other is not clause)
    lost = set(atoms(expected)).difference(atoms(edit.new.text), *others)
    return f"expected “{clip(expected, 80)}”" * (len(lost) >= 2)


def _of_another_type(edit: Edit, request: Request) -> str:
    old, new = edit.old, edit.new
    if old.role is not Role.DATA or not old.name or old.record.listed or old.record.kind == "row":
        return ""
    if any(new.text in quote for quote in request.whole.quotes):
        return ""
    if old.text.casefold() in ("true", "false") and new.text.casefold() not in _TRUTHS:
        stated = re.search(rf"(?i)(?<![\w=]){re.escape(new.text)}(?![\w=])", request.text)
        return "which is neither true nor false" * (not stated and not new.text.startswith(("$", "{", "%")))
    if old.kind in ("boolean", "number") and new.kind == "string" and shape(old.text) == shape(new.text):
        return f"which is now text, and was a {old.kind}"
    words = [word for word in new.text.split() if word.isalpha()]
    spare = len(words) >= 2 or bool(words and unit_of(old.name))  # the name gives the unit already
    return "which is no longer a number" * bool(quantity(old.text) and spare)


def _beside_the_old(edit: Edit, request: Request) -> str:
    """The new value was written against the old one, which is still there."""
    if edit.was.isalpha() and edit.now.startswith(edit.was) and len(edit.gone) == 1:
        first, extra = edit.came[0], edit.came[0].removeprefix(edit.was)
        glued = len(extra) > 2 and extra in tokens(request.text) and first.casefold() not in request.text.casefold()
        return "which runs two words together" * (glued and edit.old.role is not Role.CODE)
    if not edit.was and not edit.in_name and edit.new.text == f"{edit.old.text} {edit.now}" and edit.old.field:
        leads = "|".join((*lexicon.listed("", "becomes"), "as"))
        becomes = re.search(rf"(?i)\b(?:{leads}) \W?{re.escape(edit.now)}\b", request.text) and not request.permits(
            "insert"
        )
        figures = quantity(edit.old.text) and quantity(edit.now)
        return "beside the old value" * bool((becomes or figures) and edit.new.text not in request.text)
    if edit.in_name and not edit.new.name and not edit.new.children:
        return "which leaves a value with no name"
    if edit.old.kind == "line" and edit.new.text.endswith(edit.old.text) and edit.old.text[:1].isupper():
        ahead = edit.new.text.removesuffix(edit.old.text)
        return "which runs two lines together" * (ahead in request.whole.quotes and ahead[-1].isalpha())
    if not edit.was and len(edit.came) == 2 and quantity(edit.came[0]) and edit.came[1].isalpha():
        words, at = tokens(edit.old.text), edit.hunk[0]
        around = (words[max(0, at - 2) : at], words[at : at + 2])
        kept = any(len(pair) == 2 and quantity(pair[0]) and pair[1] == edit.came[1] for pair in around)
        return "beside the old figure" * kept
    return ""


def _echoes(edit: Edit, request: Request) -> str:
    """The request's own words about the change were written into the file."""
    old, new = edit.old, edit.new
    asked = " ".join(atoms(request.text))
    if len(atoms(request.text)) >= _SHORTEST_ECHO and asked in " ".join(atoms(simplified(edit.now))):
        return "which repeats the request" * (new.role is not Role.COMMENT)
    if new.role is not Role.DATA or not old.field or request.whole.quotes:
        return ""
    if edit.in_name or old.name != new.name:
        above = {term for holder in old.ancestors() for term in terms(holder.name)}
        grown = new.name.endswith(f" {old.name}") and above.issuperset(terms(new.name.removesuffix(old.name)))
        return "which renames the setting" * (grown and old.text != new.text)
    labelled = re.compile(rf"(?i){re.escape(old.field)}[ =:]+\S+")
    usual = any(labelled.match(leaf.text) for leaf in old.part.leaves if leaf.field == old.field)
    single = len(old.text.split()) == 1
    return "which repeats the field's name" * bool(single and labelled.fullmatch(new.text) and not usual)


def _spoils_a_list(edit: Edit) -> str:
    old, new = edit.old, edit.new
    if new.record.kind == "row" and new.part.document.encoding and not new.record.content:
        return "which leaves an empty row"
    if new.kind != "item" or not new.part.document.encoding or not re.match(_MARKER, new.source):
        return ""
    if re.fullmatch(rf"{_MARKER}\s*", new.text):
        return "which leaves an empty item"
    unindented = [len(re.findall(r"\n\S", item.source)) for item in (old, new)]
    return "on a line with no bullet, which joins the item above" * (unindented[0] == 0 < unindented[1])


def of_addition(answer: Answer, ties: Ties) -> Flag | None:
    for item in answer.items:
        fault = _repeats(item, ties.request) or _misfits_its_table(item) or _borrowed_wrongly(item, ties.request)
        if fault:
            return flag_added([item], "changed", note=f", {fault}")
    return None


def _label(item: Item) -> str:
    """What no two neighbours may share: a setting's name, a constant's, or the number of an item."""
    if item.name and not item.children:
        return item.name
    found = re.match(r"([A-Z][A-Z\d_]*) *=[^=]" if item.role is Role.CODE else _ORDINAL, item.text)
    return found[1] if found else ""


def _repeats(item: Item, request: Request) -> str:
    holder = item.parent
    if not holder or not holder.mate:
        return ""
    if item.kind == "item" and any(
        not other.mate and other.text == item.text for other in holder.children[: item.index]
    ):
        return "which was added twice"
    label, before = _label(item), Counter(filter(None, map(_label, holder.mate.children)))
    if not label or set(before.values()) != {1} or sum(_label(other) == label for other in holder.children) < 2:
        return ""
    if label[0].isdigit():
        return f"and another is numbered {label}"
    # Some formats take a key many times, so a second one is right where one more was asked for.
    meant = not request.permits("add") and (request.permits("change") or item.kind == "setting")
    return f"while the old {label} is still there" * meant


def _peers(record: Item) -> list[Item]:
    siblings = record.parent.children if record.parent else []
    return [other for other in siblings if other.mate and other.kind == record.kind]


def stray_rows(diff: Diff, request: Request) -> Iterator[Flag]:
    """Each added row must fill the table, and they may not stand beside rows they were to replace."""
    rows = [item for item in diff.all_added if item.kind == "row" and item.children]
    rows = [row for row in rows if row.part.document.family == "table"]
    for added in grouped(rows[:_MOST_ROWS], lambda row: row.parent).values():
        peers = _peers(added[0])
        if len(peers) < _FEWEST_PEERS or not added[0].part.root.mate or len(diff.olds) > 1:
            continue
        width = min(len(peer.children) for peer in peers)
        if short := [row for row in added if len(row.children) < width]:
            yield flag_added(short, "changed", note=", with too few cells")
        keys = {peer.children[0].text: peer for peer in peers if peer.children}
        copies = [row for row in added if _differs_in_figures(row, keys.get(row.children[0].text), request)]
        if len(keys) == len(peers) == len(copies):
            yield flag_added(copies, "duplicated", note=", while the old rows are still there")


def _differs_in_figures(row: Item, peer: Item | None, request: Request) -> bool:
    cells = zip(row.children, peer.children, strict=False) if peer else ()
    changed = [cell.text for cell, other in cells if cell.text != other.text]
    return bool(changed) and all(map(quantity, changed)) and not all(map(request.mentions, changed[:1]))


def _misfits_its_table(row: Item) -> str:
    peers = _peers(row) if row.kind == "row" else []
    if len(peers) < _FEWEST_PEERS:
        return ""
    missing = min(len(peer.children) for peer in peers) - len(row.children)
    if row.part.document.family == "table" and missing > 0:
        return f"with {missing} too few cells"
    usual: dict[str, set[str]] = {}
    for cell in (cell for peer in peers for cell in peer.children if cell.text):
        usual.setdefault(cell.name, set()).add(shape(cell.text))
    odd = [cell for cell in row.children if cell.text and len(usual.get(cell.name, ())) == 1]
    odd = [cell for cell in odd if shape(cell.text) not in usual[cell.name]]
    if len(odd) == 2 and all({shape(a.text)} == usual[b.name] for a, b in (odd, odd[::-1])):
        return f"with {odd[0].name} and {odd[1].name} in each other's place"
    labelled = [cell for cell in odd if cell.text.strip().casefold().startswith(f"{cell.name.casefold()} ")]
    return f"whose {labelled[0].name} repeats the column's name" if labelled else ""


def _borrowed_wrongly(record: Item, request: Request) -> str:
    """A field has one of its column's values, and the request names another of them, which is nowhere in the record."""
    if not record.children or not (peers := _peers(record)) or lexicon.phrases("positions").find(request.text):
        return ""
    unspent = request.terms - {term for leaf in record.leaves for term in terms(f"{leaf.name} {leaf.text}")}
    for leaf in (leaf for leaf in record.leaves if leaf.field and leaf.role is Role.DATA and not quantity(leaf.text)):
        column = {other.text for peer in peers for other in peer.leaves if other.field == leaf.field}
        if leaf.text not in column or not request.terms.isdisjoint(terms(leaf.text)):
            continue
        for value in sorted(column):
            if (telling := set(terms(value)) - set(terms(leaf.text))) and telling <= unspent:
                return f"whose {leaf.field} is {leaf.text}, where the request says {value}"
    return ""


def gaps_in_numbering(ties: Ties) -> Iterator[Flag]:
    """Lists that counted without a gap, were to be renumbered, and now do not."""
    holders = dict.fromkeys(item.parent for item in ties.diff.all_lost) if ties.request.permits("renumber") else {}
    for holder in (holder for holder in holders if holder and holder.mate):
        assert holder.mate
        before, after = ([item for item in side.children if _label(item).isdigit()] for side in (holder, holder.mate))
        if before and not _first_gap(before) and (item := _first_gap(after)):
            yield flag_added([item], "skipped", note=" was not renumbered")


def _first_gap(items: Sequence[Item]) -> Item | None:
    return next((item for at, item in enumerate(items) if int(_label(item)) != int(_label(items[0])) + at), None)
