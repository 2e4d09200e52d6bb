"""What is invalid after an edit and was not before."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

from tieout.checker import references
from tieout.checker.account import Account, Flag, names_of
from tieout.checker.reading import read_unchanged
from tieout.checker.references import Breakage, locate
from tieout.checker.sequence import grouped
from tieout.checker.tokens import clip
from tieout.document import Document, Problem, Role
from tieout.errors import missing_extra
from tieout.formats import validators
from tieout.formats.validators.links import Side
from tieout.report import Unverified

Finder = Callable[[Document], Iterable[Problem]]

_MOST_RESPELLED = 20  # past this many, old problems and new ones are only counted
_DISTINCT_LINE = 12  # characters; a shorter line is a number or a marker, and may pass from one record to another


def hold(olds: Sequence[Document], news: Sequence[Document], unchanged: Mapping[str, bytes], account: Account) -> None:
    """Say what the edit broke. `unchanged` are the other files on both sides, which references may point into."""
    for new in news:
        if new.unreadable:
            _unreadable(new, olds, account)
    if len(olds) == len(news) == 1 and olds[0].format == news[0].format:
        olds = [replace(olds[0], name=news[0].name)]  # two files are compared whatever their names
    read = cache(lambda name: read_unchanged(name, unchanged[name]))
    before, after = Side(olds, news, unchanged, read), Side(news, olds, unchanged, read)
    readable = [new for new in news if not new.unreadable]
    found = [
        *_new_problems(_found_by_reader, olds, readable, before),
        *_validated(olds, readable, before, account),
        *_compared(readable, before),
    ]
    if len(readable) == len(news):  # all that points into a file which cannot be read would seem broken too
        found += references.broken(before, after, account)
    for first, *others in grouped(found, lambda breakage: breakage.place.file).values():
        more = f" (and {len(others)} more)" if others else ""
        account.side_effects.append(Flag("broken", "damage", clip(first.message, 200) + more, after=first.place))


def _unreadable(new: Document, olds: Sequence[Document], account: Account) -> None:
    assert new.unreadable
    place = locate(new, new.unreadable.offset)
    if any(old.unreadable and old.expected == new.expected for old in olds):
        message = f"{new.name} was not valid {new.expected} before the edit either, and was compared as plain text"
        account.unverified.append(Unverified(message, place))
    else:
        message = f"no longer valid {new.expected}: {clip(new.unreadable.message, 160)}"
        account.side_effects.append(Flag("broken", "damage", message, after=place))


def _found_by_reader(document: Document) -> Sequence[Problem]:
    return () if document.format in validators.READ_AS_LINKS else document.problems


def _breakages(document: Document, problems: Sequence[Problem]) -> list[Breakage]:
    """Only the first is shown, so only that one is located."""
    return [Breakage(problems[0].message, locate(document, problems[0].offset))] * len(problems) if problems else []


def _validated(
    olds: Sequence[Document], news: Sequence[Document], before: Side, account: Account
) -> Iterator[Breakage]:
    skipped: list[Document] = []
    for validator in (*validators.WITH_LIBRARY, *validators.ALONE):
        suited = [new for new in news if validator.suits(new)]
        if validator.fallible:
            suited = [new for new in suited if (old := before.get(new.name)) and _code(old) != _code(new)]
        if not suited:
            continue
        try:
            find = validator.load()
            relatives = [old for old in olds if validator.suits(old)]
            edited = _edited_records(suited, relatives) if validator.by_record else suited
            if validator.fallible:
                yield from (each for new in edited for each in _newly_rejected(find, new, before))
            else:
                relatives = _edited_records(relatives, suited) if validator.by_record else relatives
                yield from _new_problems(find, relatives, edited, before)
        except ImportError:
            skipped += suited
        except TimeoutError:
            message = f"the syntax of {names_of([new.name for new in suited])}, as the parser ran out of time or memory"
            account.unverified.append(Unverified(message, cut_short=True))
    if skipped:
        names = names_of([document.name for document in skipped])
        needs = missing_extra("checking it", validators.EXTRA, anywhere=True)
        account.unverified.append(Unverified(f"the syntax of {names}: {needs}"))


def _edited_records(documents: Sequence[Document], others: Sequence[Document]) -> list[Document]:
    """The documents, less the records that the others hold too."""
    stood = {other.text[node.start : node.end] for other in others for node in other.root.children}
    found = []
    for document in documents:
        records = tuple(node for node in document.root.children if document.text[node.start : node.end] not in stood)
        found.append(replace(document, root=document.root._replace(children=records)))
    return found


def _code(document: Document) -> list[str]:
    """What could stop a program from parsing: not its comments, nor the digits of its numbers."""
    lines = (node.text for node in document.root.walk() if node.text and node.role is not Role.COMMENT)
    return [re.sub(r"\d+", "0", line) for line in lines]


def _newly_rejected(find: Finder, new: Document, before: Side) -> list[Breakage]:
    old = before.get(new.name)
    if not old or len(new.problems) > len(old.problems):  # the reader has said why already
        return []
    problems = list(find(new))
    return _breakages(new, problems) if problems and not any(find(old)) else []


def _compared(news: Sequence[Document], before: Side) -> Iterator[Breakage]:
    for validator in validators.PAIRED:
        for new in filter(validator.suits, news):
            if (old := before.get(new.name)) and old.format == new.format:
                yield from _breakages(new, list(validator.load()(old, new)))


def _new_problems(find: Finder, olds: Sequence[Document], news: Sequence[Document], before: Side) -> Iterator[Breakage]:
    faulty = [(new, problems) for new in news if (problems := list(find(new)))]
    if not faulty:
        return
    # A new file may be a copy of one that stayed, faults and all.
    added = {new.format: "." + new.name.lower().rpartition(".")[2] for new, _ in faulty if new.name not in before}
    sources = [*olds, *(each for each in before.unchanged(*added.values()) if each.format in added)]
    was = [(old, problem) for old in sources for problem in find(old)]
    known = Counter(problem.message for _, problem in was)
    remaining = {problem.message for _, problems in faulty for problem in problems}
    gone = [(old, problem) for old, problem in was if problem.message not in remaining]
    for new, problems in faulty:
        fresh = [each for same in grouped(problems, lambda p: p.message).values() for each in _surplus(same, known)]
        yield from _breakages(new, _not_respelled(new, fresh, gone))


def _surplus(same: Sequence[Problem], known: Counter[str]) -> Sequence[Problem]:
    return same[known[same[0].message] :]


def _not_respelled(new: Document, fresh: list[Problem], gone: Sequence[tuple[Document, Problem]]) -> list[Problem]:
    """An edit may respell an old problem, by renaming what it names or changing its figures."""
    if len(gone) > _MOST_RESPELLED or len(fresh) > _MOST_RESPELLED:
        return fresh[len(gone) :]
    candidates = [
        (old, line, line in new.text) for old, each in gone if old.family == new.family for line in [_line(old, each)]
    ]
    found = []
    for problem in fresh:
        line = _line(new, problem)
        # Two different lines that are each on both sides are two records: one was mended and the other broken.
        match = next(
            (
                at
                for at, (old, was, stands) in enumerate(candidates)
                if was == line or not (stands and old.encoding and len(line) >= _DISTINCT_LINE and line in old.text)
            ),
            None,
        )
        if match is None:
            found.append(problem)
        else:
            del candidates[match]
    return found


def _line(document: Document, problem: Problem) -> str:
    return document.text[problem.offset : problem.offset + 200].partition("\n")[0]
