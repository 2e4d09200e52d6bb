"""Settle how dates and numbers are read. Where the files do not show it, try each reading, and say so if it matters."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tieout.checker import columns, comparison, conclude, misreading, quoting
from tieout.checker.account import Account
from tieout.checker.columns import Column
from tieout.checker.items import place_in, readable_parts
from tieout.checker.notation import written
from tieout.checker.request import Request
from tieout.checker.tokens import clip, shown, sole_quantity
from tieout.contract import NOTATIONS, Contract
from tieout.document import Document
from tieout.report import Unverified

Choice = dict[Column, str]

_COPIED = 0.8  # the share of a new column's values that, if found in the originals, shows it to be a copy
_LARGE = 100_000  # characters
_WORDS = {
    "dmy": "day first",
    "mdy": "month first",
    "ymd": "year first",
    "point": "with a decimal point",
    "comma": "with a decimal comma",
}


class Sides(NamedTuple):
    olds: Sequence[Document]
    news: Sequence[Document]
    unchanged: Sequence[Document]


class _Outcome(NamedTuple):
    """What a comparison came to under one reading."""

    cost: tuple[int, int, int]  # faults, doubts, and patterns that nothing asked for
    gist: frozenset[object]
    choice: Choice


def settle(sides: Sides, contract: Contract, account: Account) -> Sides:
    """The documents with their dates and numbers typed by notation. The request is then read in the same way."""
    if any(document.revisions for document in sides.news):
        return sides  # these are read again with their changes rejected, and every reading must be the same
    flags = {"dates": contract.dates, "decimal": contract.decimal}
    found = columns.survey([document for side in sides for document in side], flags)
    choice = {column: column.options[0] for column in found}
    for flag, flagged in flags.items():
        doubtful = [column for column in found if column.flag == flag and any(column.doubtful())]
        old = [column for column in doubtful if not _is_new(column, sides)]
        new = [column for column in doubtful if _is_new(column, sides)]
        if flagged:
            new += _may_be_respelled([column for column in found if column.flag == flag], flagged, sides)
        if not all(_is_large_and_untouched(column, sides, account.request) for column in (*old, *new)):
            choice = _try_readings(old, new, choice, sides, account)
    return _read_as(choice, sides, account)


def _is_new(column: Column, sides: Sides) -> bool:
    return any(column.document is document for document in sides.news)


def _is_large_and_untouched(column: Column, sides: Sides, request: Request) -> bool:
    """Each reading costs a whole comparison. A large file is spared them if the edit left the column out of it."""
    documents = [document for document in (*sides.olds, *sides.news) if document.name == column.document.name]
    dated = any(value.unit == "date" for value in request.whole.quantities)
    if len(documents) != 2 or len(column.document.text) < _LARGE or dated or request.names(column.name):
        return False
    old, new = ([(name, name == column.name and node.text) for name, node in columns.leaves(d)] for d in documents)
    return old == new


def _may_be_respelled(found: Sequence[Column], flagged: str, sides: Sides) -> Iterator[Column]:
    """A flag tells how the originals are written. If they use that notation, the edit may have been to change it."""
    if any(not _is_new(column, sides) and _shows(column, flagged) for column in found):
        for column in found:
            if _is_new(column, sides) and column.options == (flagged,) and len(column.shown) > 1:
                column.options = (flagged, *(other for other in column.shown if other != flagged))
                if any(column.doubtful()):
                    yield column


def _shows(column: Column, notation: str) -> bool:
    return column.options == (notation,) and any(
        notation in readings and (len(readings) == 1 or len(set(readings.values())) > 1)
        for readings in column.values.values()
    )


def _try_readings(
    old: Sequence[Column], new: Sequence[Column], choice: Choice, sides: Sides, account: Account
) -> Choice:
    """The reading under which the edit makes most sense. Only a doubt about the originals is worth a word."""
    outcomes: dict[str, _Outcome] = {}
    # Values that were only moved or copied are in the notation that they had.
    kept = {text for column in choice if not _is_new(column, sides) for text in column.values}
    free = [column for column in new if sum(text in kept for text in column.values) < _COPIED * len(column.values)]
    for reading in _readings(old) or _readings(new)[:1]:
        fixed = choice | _as([*old, *new], reading)
        # The edit most likely kept the notation. The others are tried only if that leaves something open.
        outcomes[reading] = best = _outcome(fixed, sides, account.request)
        for other in _readings(free) if any(best.cost) else ():
            if (trial := fixed | _as(free, other)) != fixed:
                outcome = _outcome(trial, sides, account.request)
                outcomes[reading] = min(outcomes[reading], outcome, key=lambda outcome: outcome.cost)
    chosen = min(outcomes, key=lambda reading: outcomes[reading].cost)
    if len({outcome.gist for outcome in outcomes.values()}) > 1:
        named = (column for column in old if account.request.names(column.name))
        account.unverified.append(_doubt(next(named, old[0]), chosen))
    return outcomes[chosen].choice


def _readings(doubtful: Sequence[Column]) -> list[str]:
    return list(dict.fromkeys(option for column in doubtful for option in column.options))


def _as(doubtful: Sequence[Column], reading: str) -> Choice:
    return {column: reading for column in doubtful if reading in column.options}


def _read_as(choice: Choice, sides: Sides, account: Account) -> Sides:
    """The documents, and the request in `account`, with each column in its chosen notation."""
    originals = {column: notation for column, notation in choice.items() if not _is_new(column, sides)}
    habits = {notation for column, notation in originals.items() if _shows(column, notation)}
    account.request = quoting.in_request(account.request, choice, habits)
    olds, news, unchanged = ([columns.marked(document, choice) for document in side] for side in sides)
    formats = {old.format for old in olds}
    news = [new if new.format in formats else quoting.in_document(new, _foreign(originals, new)) for new in news]
    return Sides(olds, misreading.put_right([*olds, *unchanged], news, account), unchanged)


def _foreign(choice: Choice, new: Document) -> Choice:
    """The columns of tables and trees. Running text that is copied reads as it did."""
    return {
        column: notation for column, notation in choice.items() if column.name and column.document.format != new.format
    }


def _outcome(choice: Choice, sides: Sides, request: Request) -> _Outcome:
    account = Account(request)
    olds, news, unchanged = _read_as(choice, sides, account)
    account.absorb(
        comparison.account_for(readable_parts(olds), readable_parts(news), readable_parts(unchanged), account.request)
    )
    conclude.reject_unasked(account)
    faults = conclude.faults(account)
    doubts = sum(bool(claim.doubt) for claim in account.claims)
    unasked = sum(not claim.tied and not claim.incidental for claim in account.claims)
    # A shift of one day in one reading is a shift of one month in the other.
    patterns = [(c.kind, len(c.instances), c.doubt, c.summary * (c.kind == "shifted")) for c in account.claims]
    places = [(flag.kind, flag.before, flag.after) for flag in faults]
    spoiled = sum(max(1, len(flag.news)) for flag in faults)
    return _Outcome((spoiled, doubts, unasked), frozenset([*patterns, *places]), choice)


def _doubt(column: Column, chosen: str) -> Unverified:
    text = next(column.doubtful())
    node = next(node for name, node in columns.leaves(column.document) if (name, node.text) == (column.name, text))
    text = found[0] if (found := re.search(columns.DATE_IN_TEXT, text)) else text
    options = [option for option in NOTATIONS[column.flag] if option in column.options]
    flags = " or ".join(f"--{column.flag} {option}" for option in options)
    value = f"{clip(text, 40)}{f' in {column.name}' if column.name else ''}"
    ways = " or ".join(_WORDS[option] for option in options)
    message = f"whether {value} is written {ways}, which changes the result. It was read {_WORDS[chosen]}"
    if meaning := sole_quantity(written(text, chosen)):
        message += f", as {shown(meaning)}"
    return Unverified(f"{message}; {flags} settles it", place_in(column.document, node.start))
