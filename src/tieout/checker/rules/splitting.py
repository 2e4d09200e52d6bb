"""Records dealt out over several files or sheets, or gathered into one."""

import math
import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from tieout.checker.account import Account, Claim, Flag, listing, names_of, pairs_of
from tieout.checker.diff import Diff
from tieout.checker.facts import facts, inherited
from tieout.checker.items import Item, Part
from tieout.checker.request import Request
from tieout.checker.sequence import commonest, few, grouped
from tieout.checker.terms import terms
from tieout.checker.tokens import MONTHS, day_of, is_word, sole_quantity, tokens

Strays = list[tuple[Item, str]]


class Sorter(NamedTuple):
    text: str
    strays: Strays  # each with its right home, where that is known
    asked: bool  # the request or the files' names speak of it


def find(diff: Diff, account: Account) -> None:
    request = account.request
    for part in diff.olds if len(diff.news) > 1 else ():
        records = [record for record in _movers(part) if record.mate]
        targets = grouped(records, _home)
        if len(targets) < 2:
            continue
        homes = [_home(record).name for record in records]
        names = names_of([target.name for target in targets])
        claim = Claim("split", f"into {names}", [(record, record.mate) for record in records])
        claim.tied = any(not target.root.mate for target in targets) or request.permits("restructure", "reorder")
        usual = commonest(record.kind for record in records)[0]
        body = [home for record, home in zip(records, homes, strict=True) if record.kind == usual]
        pieces = 1 + sum(a != b for a, b in pairwise(body))
        found = sorter(records, homes, request)
        # Any field that the records were in order of fits a cut into stretches, so there it must be the one asked for.
        if found and (pieces > len(targets) + 1 or found.asked):
            claim.summary, strays = found.text, found.strays
            claim.flags = [_flag(record, home) for record, home in strays]
            astray = dict(strays)
            claim.instances = [pair for pair in claim.instances if pair[0] not in astray]
        elif pieces > len(targets) + 1:
            claim.doubt = "whether each record went to the right file"
        account.claims.append(claim)
    for part in diff.news if len(diff.olds) > 1 else ():
        records = [record for record in _movers(part) if record.mate]
        sources = grouped(records, _home)
        if len(sources) > 1:
            summary = f"{names_of([source.name for source in sources])} into {part.name}"
            account.claims.append(
                Claim("merged", summary, [(record.mate, record) for record in records], incidental=True)
            )


def headings(diff: Diff, account: Account) -> None:
    """A section that becomes a file goes up a level and needs no dividing line; one that was a file goes down."""
    edits = [
        edit
        for edit in diff.edits
        if edit.old.part.name != edit.new.part.name
        and all(leaf.record.kind == "heading" for leaf in (edit.old, edit.new))
        and not any(map(is_word, (*edit.gone, *edit.came)))
        and not any(map(is_word, tokens(edit.old.text)[: edit.hunk[0]]))
    ]
    if edits:
        account.claims.append(Claim("framed", "levels of headings", pairs_of(edits), incidental=True))
        diff.close(edits)
    lost = diff.lost if len(diff.news) > len(diff.olds) else []
    if rules := [item for item in lost if re.fullmatch(r"([-=*_~])\1{2,}", item.words().strip())]:
        account.claims.append(Claim("framed", "dividing lines", [(item, None) for item in rules], incidental=True))
        diff.close(rules)


def _home(record: Item) -> Part:
    assert record.mate
    return record.mate.part


def _movers(part: Part) -> list[Item]:
    """The largest pieces of a part that each went to one place."""
    found: list[Item] = []

    def visit(holder: Item) -> None:
        for child in holder.children:
            homes = {leaf.mate.part for leaf in child.leaves if leaf.mate and leaf.content}
            if child.mate and len(homes) == 1 and (child.size < 0.6 * part.root.size or not child.children):
                if child.kind != "header":
                    found.append(child)
            elif homes:
                visit(child)

    visit(part.root)
    return found


def _flag(record: Item, home: str) -> Flag:
    assert record.mate
    note = f" belongs in {home}" if home else f" does not belong in {record.mate.part.name}"
    return Flag(
        "misfiled", "damage", listing([record]) + note, [record], [record.mate], record.locate(), record.mate.locate()
    )


def _keys(record: Item, named: frozenset[str]) -> Iterator[tuple[str, str]]:
    for name, text in (inherited(record) | facts(record)).items():
        yield name, text
        value = sole_quantity(text)
        if value and value.unit == "date":
            day = day_of(value.value)
            yield from (
                (f"year of {name}", str(day.year)),
                (f"month of {name}", f"{day:%Y-%m}"),
                (f"day of {name}", str(day)),
            )
            yield f"quarter of {name}", f"{day.year} {(day.month - 1) // 3}"
        elif not value and "," not in name:
            yield f"first letter of {name}", text[:1].casefold()
            for depth in (1, 2, 3):
                yield f"start of {name}{' ' * depth}", " ".join(re.split(r"[:/\-_ .]", text)[:depth])
    yield "file name", " ".join(sorted(named.intersection(terms(record.words()[:3000]))))


def _month(value: str) -> str:
    found = re.fullmatch(r"\d{4}-(0[1-9]|1[0-2])", value)
    return f"{MONTHS[int(found[1]) - 1]} {date(2000, int(found[1]), 1):%B}" if found else ""


def sorter(records: Sequence[Item], homes: Sequence[str], request: Request) -> Sorter | None:
    """What decides each record's home, and the records that are not in theirs, each with the right one."""
    size, places = len(records), list(dict.fromkeys(homes))
    if size < 6 or len(places) < 2:
        return None
    words = [set(terms(home.rpartition(".")[0] or home)) for home in places]
    named = frozenset(set().union(*words) - set.intersection(*words))
    columns: dict[str, dict[int, str]] = {}
    for at, record in enumerate(records):
        for name, key in _keys(record, named):
            columns.setdefault(name, {})[at] = key
    # Bits, as for conditions: to state each value's home and list the strays, against listing every record's home.
    plain = -sum(len(group) * math.log2(len(group) / size) for group in grouped(homes, str).values())
    best: Sorter | None = None
    least, named_by_value = plain - 6, False
    for name, column in columns.items():
        if 2 * len(column) < size:
            continue
        strays: Strays = []
        asked = name != "file name" and request.names(name.partition(" of ")[0].partition(",")[0].replace("text", ""))
        bits, spelled_out = 0.0 if asked else 5.0, 0
        for value, members in grouped(range(size), column.get).items():
            kinds = [at for at in members if value is not None or records[at].kind == records[min(column)].kind]
            home, count = commonest(homes[at] for at in members)
            spelled = value is not None and bool(
                named.intersection(terms(f"{value} {_month(value)}")).intersection(terms(home))
            )
            # The word that tells one name from the rest may be in all of them too, as the 1 in "Q1 2024-01".
            spelled = spelled or (len(value or "") > 3 and [p for p in places if str(value) in p] == [home])
            spelled = spelled and len(terms(value or "")) <= len(terms(home)) + 1
            bits += 0.3 * (1 + (name == "file name")) if spelled else math.log2(len(places)) + 0.5
            spelled_out += spelled
            strays += [(records[at], home if count > 1 else "") for at in kinds if homes[at] != home]
            bits += (len(members) - len(kinds)) * 0.5
        bits += len(strays) * (math.log2(size) + 1)
        if bits < least and few(len(strays), size - commonest(homes)[1]):
            best, least = Sorter(f"by {name.strip()}", strays, asked or spelled_out >= len(places) - 1 > 0), bits
            named_by_value = spelled_out == len(places) and name != "file name" and all(r.listed for r, _ in strays)
    if (best is None or (best.strays and not named_by_value)) and len(places) <= 4:
        return _by_conditions(records, homes, places, request, best)
    return best


def _by_conditions(
    records: Sequence[Item], homes: Sequence[str], places: Sequence[str], request: Request, rival: Sorter | None
) -> Sorter | None:
    """Each file but one takes the records that meet a condition."""
    from tieout.checker.conditions import learn  # late: most edits split nothing

    found = []
    for place in places:
        chosen = [record for record, home in zip(records, homes, strict=True) if home == place]
        rest = [record for record, home in zip(records, homes, strict=True) if home != place]
        if condition := learn(chosen, rest, Request(f"{request.text} {place}")):
            strays = [(r, place) for r in condition.wrongly_left] + [(r, "") for r in condition.wrongly_chosen]
            found.append((not condition.asked, len(strays), f"{place} where {condition.text}", strays))
    found = sorted(found, key=lambda entry: entry[:2])[: len(places) - 1]
    strays = list(dict(stray for entry in found for stray in entry[3]).items())
    if len(found) < len(places) - 1 or (rival and (len(strays) >= len(rival[1]) or any(entry[0] for entry in found))):
        return rival
    return Sorter("; ".join(entry[2] for entry in found), strays, False)
