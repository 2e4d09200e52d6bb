"""Values that mean the same and are written another way: date formats, number formats, case, Chinese script."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby

from tieout.checker import dates, figures
from tieout.checker.account import Account, Claim, Flag, fields_of, flag_edit, flag_value, pairs_of, subject
from tieout.checker.diff import Diff, Edit
from tieout.checker.items import FRAMING, Item
from tieout.checker.misreading import cause_of, flag_misread, lost_zeros, may_lose_zeros
from tieout.checker.notation import is_negated, notation_of
from tieout.checker.sequence import commonest, few, grouped
from tieout.checker.sites import Site, flag_skipped, reach, reach_among, site_of, untouched
from tieout.checker.terms import spelled_numbers
from tieout.checker.tokens import (
    DAY,
    Quantity,
    atoms,
    clip,
    day_of,
    has_cjk,
    is_word,
    parts,
    quantity,
    shape,
    shown,
    simplified,
    sole_quantity,
    tokens,
)
from tieout.contract import DECIMAL_MARKS
from tieout.document import Role

_EXAMPLES = 200  # results whose spelling an expected value follows


def find(diff: Diff, account: Account) -> None:
    _script(diff, account)
    _codes(diff, account)
    _quantities(diff, account)
    _rearranged(diff, account)
    _whole_values(diff, account)
    _identifiers(diff, account)


def _script(diff: Diff, account: Account) -> None:
    edits = [edit for edit in diff.edits if has_cjk(edit.was) and has_cjk(edit.now)]
    converted = [edit for edit in edits if simplified(edit.was) == simplified(edit.now)]
    if len(converted) < 4 or 2 * len(converted) < len(edits):
        return
    to_simplified = sum(edit.now == simplified(edit.now) for edit in converted) * 2 > len(converted)

    def unconverted(char: str) -> bool:
        if not has_cjk(char) or to_simplified:
            return simplified(char) != char
        # Many characters belong to both scripts. Big5 holds only traditional ones, and GB 2312 only simplified.
        return not char.encode("cp950", "ignore") and bool(char.encode("gb2312", "ignore"))

    left = grouped(untouched(diff, unconverted), lambda site: site.leaf)
    flags = [flag_skipped(sites[0], None, 6) for leaf, sites in left.items() if leaf.role is not Role.CODE]
    flags = flags if len(flags) <= max(1, len({edit.old for edit in converted}) // 3) else []
    summary = "traditional Chinese → simplified" if to_simplified else "simplified Chinese → traditional"
    account.claims.append(Claim("respelled", summary, pairs_of(converted), flags, tied=True))
    diff.close(converted)


def _readings(text: str) -> tuple[float | None, float | None]:
    """What a text amounts to, day first and month first."""
    value = sole_quantity(text) if all(quantity(token) or not is_word(token) for token in tokens(text)) else None
    if value and value.unit == "number" and re.fullmatch(r"(19|20)\d{6}", text):
        value = quantity(f"{text[:4]}-{text[4:6]}-{text[6:]}") or value
    unsettled = value and value.unit == "date" and not value.other and not notation_of(text)
    if value and unsettled and (lead := re.match(r"(\d\d?)\D(\d\d?)\D", text)):
        # A date that can be read in only one order shows which order its neighbours are in.
        first, second = int(lead[1]), int(lead[2])
        return value.value if second <= 12 else math.nan, value.value if first <= 12 else math.nan
    if value:
        return value.value, value.other or value.value
    words = spelled_numbers(text)
    return (words[0][0], words[0][0]) if len(words) == 1 and words[0][1] == text else (None, None)


def _quantities(diff: Diff, account: Account) -> None:
    open_edits = [
        edit for edit in diff.edits if not edit.in_name and edit.old.role not in FRAMING and len(edit.gone) < 6
    ]
    readings = {edit: tuple(map(_readings, _sides(edit))) for edit in open_edits}
    edits = [edit for edit, (old, new) in readings.items() if old[0] is not None and new[0] is not None]

    def kind(edit: Edit) -> str:
        value = sole_quantity(edit.was) or sole_quantity(edit.now)
        return value.unit if value else "number"

    for unit, group in grouped(edits, kind).items():
        orders = [(a, b) for a in (0, 1) for b in (0, 1)]
        a, b = max(orders, key=lambda o: sum(readings[e][0][o[0]] == readings[e][1][o[1]] for e in group))
        same = [edit for edit in group if readings[edit][0][a] == readings[edit][1][b]]
        for slips in list(_misread(group, same)):
            account.flags.append(flag_misread([(edit.old, edit.new) for edit in slips]))
            diff.close(slips)
            closed = set(slips)
            group = [edit for edit in group if edit not in closed]
        stripped = {edit: None for edit in same if re.fullmatch(r"0\d+", edit.was) and edit.now == edit.was.lstrip("0")}
        same = [edit for edit in same if edit not in stripped]
        for alike, lossy in ((list(stripped), True), (same, False)):
            if len(alike) < 2 + (2 * len(alike) < len(group)):
                continue
            wrong = _wrongly_respelled(alike, group)
            flags = [flag_edit(edit, expected=_same_as(edit, readings[edit][0][a], alike)) for edit in wrong]
            flags += _not_respelled(alike, unit, diff, account)
            name, first = fields_of((edit.old for edit in alike), f"{unit}s"), alike[0]
            summary = f"{name}{', without leading zeros:' if lossy else ' as in'} {first.was} → {first.now}"
            tied = may_lose_zeros(account.request, name) if lossy else account.request.names(name)
            account.claims.append(
                Claim("respelled", summary, pairs_of(alike), flags, tied, lossy, incidental=not lossy)
            )
            # Brackets that stood for a minus sign go with their number.
            signed = {edit.old for edit in alike if any(map(is_negated, _sides(edit)))}
            diff.close([*alike, *wrong, *(edit for edit in diff.edits if edit.old in signed and _is_sign(edit))])


def _sides(edit: Edit) -> tuple[str, str]:
    """What went and what came. A lone token knows of a sign that stands apart from it."""
    return edit.gone[0] if len(edit.gone) == 1 else edit.was, edit.came[0] if len(edit.came) == 1 else edit.now


def _is_sign(edit: Edit) -> bool:
    return not (edit.was + edit.now).strip("()-−")


def _look(text: str) -> tuple[str, str]:
    """How a value is written. 03/04/2025 looks one way when the day comes first, and another when the month does."""
    return shape(text), notation_of(text)


def _wrongly_respelled(done: Sequence[Edit], group: Sequence[Edit]) -> list[Edit]:
    """The values that were given the new spelling, and another meaning with it."""
    fields, right = {edit.old.field for edit in done}, set(done)
    old_looks = {_look(edit.was) for edit in done} - {_look(edit.now) for edit in done}
    rest = [edit for edit in group if edit not in right and edit.old.field in fields]
    wrong = [edit for edit in rest if _look(edit.was) in old_looks and _look(edit.was) != _look(edit.now)]
    return wrong if few(len(wrong), len(done)) else []


def _misread(group: Sequence[Edit], same: Sequence[Edit]) -> Iterator[list[Edit]]:
    """In each field that was respelled, the values that were read in the wrong notation on the way."""
    right = set(same)
    for edits in grouped(group, lambda edit: edit.old.field).values():
        rest = [edit for edit in edits if edit not in right]
        slips = [edit for edit in rest if _look(edit.was) != _look(edit.now) and cause_of(*_sides(edit))]
        # A whole field of 12,50 → 1250 may be a scaling, which has its own rule.
        scaling = len(rest) == len(edits) and notation_of(edits[0].was) in DECIMAL_MARKS
        if len(slips) > 1 and few(len(rest) - len(slips), len(edits)) and not scaling:
            yield slips


def _not_respelled(done: Sequence[Edit], unit: str, diff: Diff, account: Account) -> list[Flag]:
    """Dates and times that kept the old spelling, and numbers that mean something else in the new one."""
    fields, now = {edit.old.field for edit in done}, notation_of(done[0].now)
    old_shapes = {shape(edit.was) for edit in done} - {shape(edit.now) for edit in done}
    if unit == "number" and now == notation_of(done[0].was):
        return []

    def stale(token: str) -> bool:
        if not quantity(token):
            return False
        if unit != "number" and shape(token) in old_shapes:
            return True
        return notation_of(token) == notation_of(done[0].was) != now and not _reads_alike(token, now)

    def expected(site: Site) -> str | None:
        value = quantity(token := tokens(site.leaf.text)[site.at])
        return _spelled(value, done) if value else token

    return reach([*map(site_of, done)], untouched(diff, stale, fields), account.request).flags(expected)


def _reads_alike(token: str, notation: str) -> bool:
    """Whether a value can be read in another notation, and means the same there."""
    dated = dates.parse(token)
    meanings: Mapping[str, object] = dated.days if dated else figures.readings(token)
    return meanings.get(notation_of(token) or "point") == meanings.get(notation or "point")


def _same_as(edit: Edit, reading: float | None, done: Sequence[Edit]) -> str:
    value = sole_quantity(edit.was)
    return _spelled(value._replace(value=reading), done) if value and reading is not None else edit.was


def _spelled(value: Quantity, done: Sequence[Edit]) -> str:
    """A value in the spelling that the others were given."""
    examples = [edit.now for edit in done[:_EXAMPLES]]
    if value.unit == "date" and not math.isnan(value.value):
        clock = shown(Quantity("time", value.value % DAY))
        return dates.spelled_like(day_of(value.value), clock, examples) or shown(value)
    return figures.spelled_like(shown(value), examples) if value.unit == "number" else shown(value)


def _codes(diff: Diff, account: Account) -> None:
    """Postcodes and account numbers that were taken for numbers. A whole field of them is one fault."""
    spoiled = (edit for edit in diff.edits if edit.old.role is Role.DATA and lost_zeros(edit.old.text, edit.new.text))
    for name, edits in grouped(spoiled, lambda edit: edit.old.field).items():
        if may_lose_zeros(account.request, name):
            summary = f"{name}, without leading zeros: {edits[0].was} → {edits[0].now}"
            account.claims.append(Claim("respelled", summary, pairs_of(edits), tied=True, lossy=True))
        else:
            account.flags.append(flag_misread([(edit.old, edit.new) for edit in edits]))
        diff.close(edits)


def _letters(text: str) -> str:
    return "".join(char for char in simplified(text).casefold() if char.isalnum())


def _restyled(old: str, new: str) -> bool:
    """Whether two values hold the same letters and digits, or the same words in another order."""
    first, second = sole_quantity(old), sole_quantity(new)
    if first and second:
        return first.value == second.value
    if len(atoms(old)) > 1 and sorted(atoms(old)) == sorted(atoms(new)):
        return True
    return bool(_letters(old)) and _letters(old) == _letters(new)


def _rearranged(diff: Diff, account: Account) -> None:
    """Many values whose words only changed places, in the same way."""
    by_leaf = grouped((edit for edit in diff.edits if not edit.in_name), lambda edit: edit.old)

    def moves(leaf: Item) -> tuple[str, ...] | None:
        old, new = atoms(leaf.text), atoms(_mate(leaf).text)
        if old == new or sorted(old) != sorted(new):
            return None
        steps = (new.index(word) - at for at, word in enumerate(old) if old.count(word) == 1)
        return tuple(way for way, _ in groupby("on" if step > 0 else "back" if step < 0 else "stays" for step in steps))

    for way, leaves in grouped(by_leaf, moves).items():
        if way and len(leaves) >= 5:
            first = leaves[0]
            summary = f"{fields_of(leaves, 'words')} as in {clip(first.text, 40)} → {clip(_mate(first).text, 40)}"
            shapes = {shape(leaf.text) for leaf in leaves} - {shape(_mate(leaf).text) for leaf in leaves}
            left = [
                Site(leaf, 0)
                for leaf in diff.old_leaves
                if leaf.mate
                and leaf.mate.text == leaf.text
                and leaf.field == first.field
                and shape(leaf.text) in shapes
            ]
            flags = reach_among([Site(leaf, 0) for leaf in leaves], left, account.request).flags()
            account.claims.append(
                Claim(
                    "rearranged",
                    summary,
                    [(leaf, leaf.mate) for leaf in leaves],
                    flags,
                    account.request.permits("reorder", "restructure"),
                )
            )
            diff.close(edit for leaf in leaves for edit in by_leaf[leaf])


def _whole_values(diff: Diff, account: Account) -> None:
    """A field whose values were restyled: phone numbers, "Last, First", capitals, currency signs."""
    by_leaf = grouped((edit for edit in diff.edits if not edit.in_name), lambda edit: edit.old)
    fields = grouped(
        (
            leaf
            for leaf in by_leaf
            if leaf.role in (Role.DATA, Role.HEADER) and (leaf.field or leaf.role is Role.HEADER)
        ),
        lambda leaf: leaf.field,
    )
    for name, leaves in fields.items():
        same = [leaf for leaf in leaves if _restyled(leaf.text, _mate(leaf).text)]
        if len({leaf.text for leaf in same}) < 3 or 3 * len(same) < 2 * len(leaves):
            continue
        done = set(same)
        old_shapes = {shape(leaf.text) for leaf in same} - {shape(_mate(leaf).text) for leaf in same}
        new_shapes = {shape(_mate(leaf).text) for leaf in same}
        left = [
            Site(leaf, 0)
            for leaf in diff.old_leaves
            if leaf.field == name and leaf.mate and leaf.mate.text == leaf.text and shape(leaf.text) in old_shapes
        ]
        flags = reach_among([Site(leaf, 0) for leaf in same], left, account.request).flags(partial(_recased, same))
        wrong = [leaf for leaf in leaves if leaf not in done and shape(_mate(leaf).text) in new_shapes]
        wrong = wrong if few(len(wrong), len(same)) else []
        flags += [_flag_whole(leaf) for leaf in wrong]
        summary = f"{name or 'headings'} as in {clip(same[0].text, 30)} → {clip(_mate(same[0]).text, 30)}"
        tied = account.request.names(name)
        account.claims.append(Claim("respelled", summary, [(leaf, leaf.mate) for leaf in same], flags, tied))
        diff.close(edit for leaf in (*same, *wrong) for edit in by_leaf[leaf])


def _recased(done: Sequence[Item], site: Site) -> str | None:
    """A value in the case that all the others were given."""
    ways = (
        way for way in (str.upper, str.lower, str.title) if all(way(leaf.text) == _mate(leaf).text for leaf in done)
    )
    return next((way(site.leaf.text) for way in ways), None)


def _mate(leaf: Item) -> Item:
    assert leaf.mate
    return leaf.mate


def _flag_whole(leaf: Item) -> Flag:
    return flag_value("changed", f"{subject(leaf)}{clip(leaf.text)} → {clip(_mate(leaf).text)}", leaf, leaf.mate)


def _style(word: str) -> str:
    joint = "snake" if "_" in word.strip("_") else "camel" if re.search("[a-z][A-Z]", word) else "word"
    return f"{joint} {'upper' if word.isupper() else 'capital' if word[:1].isupper() else 'lower'}"


def _identifiers(diff: Diff, account: Account) -> None:
    """Words whose case or joints changed: camelCase to snake_case, capitals to plain."""
    same = [
        edit
        for edit in diff.edits
        if edit.old.role not in FRAMING
        and any(char.isalpha() for char in edit.was)
        and _letters(edit.was) == _letters(edit.now)
        and re.sub(r"[\w\s-]", "", edit.was) == re.sub(r"[\w\s-]", "", edit.now)
    ]
    if len({edit.was for edit in same}) < 3:
        return
    words = {
        token: _swap(token, edit) for edit in same for token in edit.gone if is_word(token) and token not in edit.came
    }
    styles = {_style(word) for word in words if len(parts(word)) > 1} - {_style(edit.now) for edit in same}
    done = [site_of(edit) for edit in same if not edit.in_name]
    left = untouched(diff, lambda token: token in words or (token[0].isalpha() and _style(token) in styles))
    known = [site for site in left if site.token in words]
    missed = reach(done, left, account.request).skipped or reach(done, known, account.request).skipped
    flags = [flag_skipped(site, words.get(site.token)) for site in missed]
    recased = set(same)
    wrong = [edit for edit in diff.edits if edit.was in words and edit not in recased]
    flags += [flag_edit(edit, expected=words[edit.was]) for edit in wrong]
    was, now = commonest((edit.was, edit.now) for edit in same)[0]
    summary = (
        f"{fields_of((edit.old for edit in same if not edit.in_name), 'names')} as in {clip(was, 30)} → {clip(now, 30)}"
    )
    account.claims.append(Claim("respelled", summary, pairs_of(same), flags, _names_any(same, account)))
    diff.close([*same, *wrong])


def _swap(token: str, edit: Edit) -> str | None:
    return (
        edit.now if len(edit.gone) == 1 else next((new for new in edit.came if _letters(new) == _letters(token)), None)
    )


def _names_any(edits: Sequence[Edit], account: Account) -> bool:
    return account.request.permits("case") or any(
        account.request.names(edit.old.field) or account.request.mentions(edit.now) == 1 for edit in edits[:200]
    )
