"""References to numbered clauses, in English and Chinese: "Section 5.2(a)", "第五条"."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from tieout.document import Document, Problem
from tieout.formats.validators import CLAUSE_WORDS
from tieout.formats.validators.links import Link, Side
from tieout.formats.validators.passages import CONTRACTS, lines

_HAN = "[一二三四五六七八九十百零〇]{1,7}"
_DOTTED = r"\d{1,3}(?:\.\d{1,3}){0,5}"
_NUMBER = rf"(?:{_DOTTED}|[IVXL]{{1,7}})(?![\w-]|\.\d)"
_PARTS = r"(?:\(\w{1,4}\)){0,4}"
_WORDS = "section|clause|article|paragraph"
_ANNEXES = "schedule|exhibit|annex|appendix"
_MARKUP = r"[\s#>*_|-]*+"
_HEADING = re.compile(
    rf"""{_MARKUP} (?: (?i:(?P<annex>{_ANNEXES})\s+|(?:{_WORDS})\s+|§\s*)
             (?P<named>{_NUMBER}|[A-Z]\b)(?![*_]*+\s+[a-z]|[,(])
           | (?P<bare>\d{{1,3}}(?:\.\d{{1,3}}){{1,5}}(?![\d%])
                    | \d{{1,3}}(?=[.)、．]\D|[.)]$|[*_]*+\s+[A-Z]) | [IVXL]{{1,7}}(?=\.))
           | 第\s*(?P<han>{_HAN}|{_DOTTED})\s*(?P<unit>[条條章])(?![的所规規约約第之])
           | (?P<listed>{_HAN})、 | (?P<attached>附[件录錄])\s*(?P<attachment>{_HAN}|\d{{1,2}}) )""",
    re.VERBOSE,
)
_REFERENCE = re.compile(
    rf"""(?:\b(?P<cue>(?i:{_WORDS})s?)\s+|§§?\s*)
         (?P<numbers>{_NUMBER}{_PARTS}(?:(?:\s\([^()]{{5,60}}\))?(?:,|,?\s(?:and|or|to|through))\s{_NUMBER}{_PARTS}){{0,12}})
         (?:\s\((?P<title>[A-Z][^()]{{2,60}})\))?
       | \b(?P<annex>(?i:{_ANNEXES}))\s+(?P<letter>{_NUMBER}|[A-Z]\b)
       | 第\s*(?P<han>{_HAN}|{_DOTTED})\s*(?P<unit>[条條章])
       | (?P<attached>附[件录錄])\s*(?P<attachment>{_HAN}|\d{{1,2}})""",
    re.VERBOSE,
)
# What shows that a clause belongs to some other text: "of the Companies Act", "GDPR Article 28", "《民法典》第十条".
_FOREIGN_AFTER = re.compile(r"\)?,?\s+(?:of|in|under)\s+(?!th(?:is|ese)\b|the\s+(?:Agreement|Contract|Terms)\b)[A-Zt]")
_FOREIGN_BEFORE = re.compile(r"(?:[A-Z]{2}|[A-Z]\.[A-Z]\.|\d|Act|Code|Regulation|》|[^办辦]法|条例|條例)[,*]* ?$")
_LINE_START = re.compile(r"(?m)^.{1,30}")
_OPENING = 60  # characters by which a clause is known when its number changes
_CONTEXT = 40  # and those by which a reference is


class _Clause(NamedTuple):
    opening: str
    parts: set[str]  # every "(a)" in its text


class _Reference(NamedTuple):
    offset: int
    cue: str
    number: str
    parts: tuple[str, ...]
    title: str
    context: str


class _Contract(NamedTuple):
    document: Document
    clauses: dict[str, list[_Clause]]  # a schedule may use the numbers of the main text again
    references: list[_Reference]


def links(side: Side) -> Iterator[Link]:
    contracts = [_read(document) for document in side.edited(*CONTRACTS)]
    # The pieces of a contract that was split go on referring to each other.
    names = Counter(document.name for document in side.touched if document.format in CONTRACTS)
    pieces = 1 in names.values()
    shared: dict[str, list[_Clause]] = {}
    for contract in contracts if pieces else ():
        for number, clauses in contract.clauses.items():
            shared.setdefault(number, []).extend(clauses)
    for contract in contracts:
        yield from _resolved(contract, shared or contract.clauses, side.is_revised(contract.document))


def _resolved(contract: _Contract, clauses: dict[str, list[_Clause]], is_revised: bool) -> Iterator[Link]:
    source = contract.document
    tally = Counter((each.cue, each.number in clauses) for each in contract.references)
    last = max((int(number) for number in clauses if number.isdecimal()), default=0)
    parts = {number: set[str]().union(*(each.parts for each in same)) for number, same in clauses.items()}
    openings = {number: "|".join(each.opening for each in same[:20]) for number, same in clauses.items()}
    for offset, cue, number, inner, title, _ in contract.references:
        top = number.partition(".")[0]
        # An unknown number is this text's own only if its other references are, and the number is of a likely size.
        is_likely = top.isdecimal() and int(top) <= 2 * last
        certain = is_revised and is_likely and tally[cue, True] >= max(2, 2 * tally[cue, False])
        kind = "clause" if top.isdecimal() else ""
        yield Link(source, offset, kind, number, number in clauses, certain)
        if number in clauses and inner:
            found = parts[number].issuperset(inner)
            yield Link(source, offset, kind, number + "".join(inner), found, certain and bool(parts[number]))
        if number in clauses and title:
            yield Link(source, offset, kind, f"{number} ({title})", _letters(title)[:30] in openings[number], False)


def drifted(old: Document, new: Document) -> Iterator[Problem]:
    """References that were left as they were, while the clause that they meant took another number."""
    if _LINE_START.findall(old.text) == _LINE_START.findall(new.text):
        return
    before, after = _read(old), _read(new)
    stood = {(each.context, each.number) for each in before.references}
    counts = Counter(clause.opening for same in after.clauses.values() for clause in same)
    numbers = {clause.opening: number for number, same in after.clauses.items() for clause in same}
    was = {number: {clause.opening for clause in same} for number, same in before.clauses.items()}
    moves = {
        number: {numbers[opening] if counts[opening] == 1 else number for opening in openings}
        for number, openings in was.items()
    }
    # The same words may lead up to two references, of which one has rightly taken the other's number.
    followed = {(each.context, to) for each in before.references for to in moves.get(each.number, ())}
    for each in after.references:
        place, now = (each.context, each.number), moves.get(each.number, set())
        if place in stood and place not in followed and len(now) == 1 and each.number in after.clauses:
            yield Problem(f"the reference to clause {each.number} means what is now clause {min(now)}", each.offset)


def _letters(text: str) -> str:
    return re.sub(r"[\W\d_]+", "", text.casefold())


def _read(document: Document) -> _Contract:
    contract = _Contract(document, {}, [])
    clause = _Clause("", set())
    outline = _Outline()
    for offset, line, address, opens in lines(document):
        heading = _HEADING.match(line)
        numbers = outline.enter(line, heading) if heading else []
        # A wrapped line may begin with a reference by chance.
        start = heading.end() if heading and (opens or heading["bare"]) else 0
        if address.startswith("clause "):
            numbers.append(_plain(address.removeprefix("clause ").partition("(")[0]))
        if numbers and (start or address):
            clause = _Clause(_letters(line[start : start + 4 * _OPENING])[:_OPENING], set())
            for number in dict.fromkeys(numbers):
                contract.clauses.setdefault(number, []).append(clause)
        clause.parts.update(re.findall(r"\(\w{1,4}\)", f"{address} {line}"))
        if item := re.match(rf"{_MARKUP}([a-z]{{1,4}})[.)]", line):
            clause.parts.add(f"({item[1]})")
        if any(map(line.lower().__contains__, CLAUSE_WORDS)):
            contract.references.extend(_references(line, start, offset))
    for number in list(contract.clauses):
        while "." in number:
            number = number.rpartition(".")[0]
            contract.clauses.setdefault(number, [_Clause("", set())])
    return contract


class _Outline:
    """The numbers by which a clause may be called. Item 2 of a list under clause 5 is also 5.2."""

    def __init__(self) -> None:
        self._open: list[tuple[int, str]] = []  # the depth and full number of each clause that holds the next

    def enter(self, line: str, heading: re.Match[str]) -> list[str]:
        number = _number(heading)
        is_item = bool(re.match(r"\s*\d+[.)]\s", line))
        depth = len(line) - len(line.lstrip()) if is_item else -1
        shown = number
        while self._open and self._open[-1][0] >= depth:
            sibling, full = self._open.pop()
            if is_item and sibling == depth and number == "1" and full.rpartition(".")[2].isdecimal():
                shown = str(int(full.rpartition(".")[2]) + 1)  # Markdown counts on, whatever is written
        full = f"{self._open[-1][1]}.{shown}" if self._open else shown
        self._open = [*self._open[-5:], (depth, full)]
        return [full] if depth > 0 and len(self._open) > 1 and self._open[-2][0] >= 0 else [number, full]


def _number(found: re.Match[str]) -> str:
    """One spelling for the number in a heading or a reference. All but clauses carry the name of their series."""
    groups = found.groupdict()
    series = (groups["annex"] or groups["attached"] or "").capitalize().replace("錄", "录")
    series = "chapter" if groups["unit"] == "章" else series
    label = next(filter(None, map(groups.get, ("named", "bare", "han", "listed", "attachment", "letter"))))
    return f"{series} {label if groups['annex'] else _plain(label)}".strip()


def _plain(label: str) -> str:
    label = label.strip("第条條")
    if re.fullmatch(_HAN, label):
        total = digit = 0
        for character in label:
            unit = {"十": 10, "百": 100}.get(character)
            total, digit = (
                (total + (digit or 1) * unit, 0) if unit else (total, "一二三四五六七八九".find(character) + 1)
            )
        return str(total + digit)
    if re.fullmatch("[IVXL]+", label):
        values = [{"I": 1, "V": 5, "X": 10, "L": 50}[letter] for letter in label]
        return str(sum(-one if one < then else one for one, then in zip(values, [*values[1:], 0], strict=True)))
    if re.fullmatch(_DOTTED, label):
        return ".".join(str(int(part)) for part in label.split("."))
    return label


def _references(line: str, start: int, offset: int) -> Iterator[_Reference]:
    for found in _REFERENCE.finditer(line, start):
        before = line[max(0, found.start() - _CONTEXT) : found.start()]
        if _FOREIGN_BEFORE.search(before) or _FOREIGN_AFTER.match(line, found.end()):
            continue
        place, context = offset + found.start(), _letters(before)
        if not found["numbers"]:
            yield _Reference(place, found["unit"] or "annex", _number(found), (), "", context)
            continue
        cue = (found["cue"] or "§").lower()
        listed = re.findall(rf"({_NUMBER})({_PARTS})", re.sub(r"\s\([^()]*\)", "", found["numbers"]))
        # After "Section 5 and", a number is as likely to count days.
        listed = listed if cue.endswith("s") or found[0].startswith("§§") else listed[:1]
        for number, parts in listed:
            title = found["title"] if found["title"] and found["numbers"] == number + parts and not parts else ""
            yield _Reference(
                place, cue.removesuffix("s"), _plain(number), tuple(re.findall(r"\(\w+\)", parts)), title, context
            )
