"""Settle how dates and numbers are read. Where the files do not show it, try each reading, and say so if it matters."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tieout.checker import columns, comparison, conclude, misreading
from tieout.checker.account import Account
from tieout.checker.columns import Column
from tieout.checker.items import Part, parts_of, place_in
from tieout.checker.notation import written
from tieout.checker.request import Request
from tieout.checker.tokens import clip, quantity, shown, sole_quantity, tokens
from tieout.contract import NOTATIONS, Contract
from tieout.document import Document
from tieout.report import Unverified

Choice = dict[Column, str]

_COPIED = 0.8  # the share of a new column's values that, if found in the originals, shows it to be a copy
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
        if old or new:
            choice = _try_readings(old, new, choice, sides, account)
    account.request = _reread(account.request, choice, sides)
    olds, news, unchanged = _marked(sides, choice)
    return Sides(olds, misreading.put_right([*olds, *unchanged], news, account), unchanged)


def _is_new(column: Column, sides: Sides) -> bool:
    return any(column.document is document for document in sides.news)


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
        account.unverified.append(_doubt(old[0], chosen))
    return outcomes[chosen].choice


def _readings(doubtful: Sequence[Column]) -> list[str]:
    return list(dict.fromkeys(option for column in doubtful for option in column.options))


def _as(doubtful: Sequence[Column], reading: str) -> Choice:
    return {column: reading for column in doubtful if reading in column.options}


def _marked(sides: Sides, choice: Choice) -> Sides:
    return Sides(*([columns.marked(document, choice) for document in side] for side in sides))


def _outcome(choice: Choice, sides: Sides, request: Request) -> _Outcome:
    olds, news, unchanged = _marked(sides, choice)
    account = Account(_reread(request, choice, sides))
    news = misreading.put_right([*olds, *unchanged], news, account)
    account.absorb(comparison.account_for(_parts(olds), _parts(news), _parts(unchanged), account.request))
    conclude.reject_unasked(account)
    faults = conclude.faults(account)
    doubts = sum(bool(claim.doubt) for claim in account.claims)
    unasked = sum(not claim.tied and not claim.incidental for claim in account.claims)
    # A shift of one day in one reading is a shift of one month in the other.
    patterns = [(c.kind, len(c.instances), c.doubt, c.summary * (c.kind == "shifted")) for c in account.claims]
    places = [(flag.kind, flag.before, flag.after) for flag in faults]
    spoiled = sum(max(1, len(flag.news)) for flag in faults)
    return _Outcome((spoiled, doubts, unasked), frozenset([*patterns, *places]), choice)


def _parts(documents: Sequence[Document]) -> list[Part]:
    return [part for document in documents if document.family != "binary" for part in parts_of(document)]


def _doubt(column: Column, chosen: str) -> Unverified:
    text = next(column.doubtful())
    node = next(node for name, node in columns.leaves(column.document) if (name, node.text) == (column.name, text))
    options = [option for option in NOTATIONS[column.flag] if option in column.options]
    flags = " or ".join(f"--{column.flag} {option}" for option in options)
    value = f"{clip(text, 40)}{f' in {column.name}' if column.name else ''}"
    ways = " or ".join(_WORDS[option] for option in options)
    message = f"whether {value} is written {ways}, which changes the result. It was read {_WORDS[chosen]}"
    if meaning := sole_quantity(written(text, chosen)):
        message += f", as {shown(meaning)}"
    return Unverified(f"{message}; {flags} settles it", place_in(column.document, node.start))


def _reread(request: Request, choice: Mapping[Column, str], sides: Sides) -> Request:
    """People write a request's dates and numbers as their files do, so those are put into the plain notation."""
    text = request.text
    for column, notation in choice.items():
        for value in (value for value in column.values if value in text):
            for token in tokens(written(value, notation)):
                text = re.sub(rf"(?<![\d.,/]){re.escape(token)}(?![.,/]?\d)", lambda _: _plainly(token), text)
    used = {notation for column, notation in choice.items() if not _is_new(column, sides) and _shows(column, notation)}
    if len(orders := used.intersection(NOTATIONS["dates"])) == 1:
        text = re.sub(columns.DATE_IN_TEXT, lambda match: _plainly(written(match[0], min(orders))), text)
    if "comma" in used:
        # A figure such as 1,000 is left, as the request may be in a language that groups by commas.
        text = re.sub(r"(?<![\d.,])(0|\d+(?!,\d{3}\b)),(\d+)(?![.,]?\d)", r"\1.\2", text)
    return request if text == request.text else Request(text, request.granted)


def _plainly(token: str) -> str:
    """A token as it is, unless it would be read otherwise in running text."""
    meaning, bare = quantity(token), str(token)
    return shown(meaning) if meaning and (meaning != quantity(bare) or len(tokens(bare)) > 1) else bare
