"""Rules that no text can keep at once, or that undo one another."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations

from tieout.rulebook import checks
from tieout.rulebook.checks import Ban, Check, Count, End, Language, Rule, Start, Use, quoted
from tieout.rulebook.terms import tokens_of
from tieout.rulebook.text import Text
from tieout.rulebook.verify import Verifier

_MOST_ALIKE = 20  # rules on one thing that are compared in pairs

Entry = tuple[Rule, Check]


def conflicts_in(rules: Sequence[Rule]) -> list[str]:
    entries = [(rule, check) for rule in rules for check in rule.checks]
    found = (*_opposed(entries), *_banned_but_wanted(entries))
    return list(dict.fromkeys(f"{a.place} and {b.place}: {why}" for a, b, why in found if _may_meet(a, b)))


def _may_meet(first: Rule, second: Rule) -> bool:
    return not first.files or not second.files or bool(set(first.files) & set(second.files))


def _subject(check: Check) -> Hashable:
    """What the check settles. Only checks on one subject are compared."""
    if isinstance(check, Count):
        return check.unit, check.mark, check.per
    if isinstance(check, Use):
        return Use, tuple(term.text.casefold() for term in check.terms)
    if isinstance(check, Ban):
        return Ban, check.term.text if check.term.cased else check.term.text.casefold(), check.term.where
    if isinstance(check, Start):
        return Start, check.paragraph
    return "case" if check in (checks.LOWER, checks.UPPER) else type(check).__name__


def _opposed(entries: Sequence[Entry]) -> Iterator[tuple[Rule, Rule, str]]:
    subjects: dict[Hashable, list[Entry]] = defaultdict(list)
    for entry in entries:
        subjects[_subject(entry[1])].append(entry)
    for alike in (alike for alike in subjects.values() if len(alike) > 1):
        for (first, one), (second, other) in combinations(alike[:_MOST_ALIKE], 2):
            if _clash(one, other):
                yield first, second, f"{one}; against: {other}"


def _clash(one: Check, other: Check) -> bool:
    if isinstance(one, Count | Use) and isinstance(other, Count | Use):
        least = max(one.bounds.least, other.bounds.least)
        return not (one.bounds.hold(least) and other.bounds.hold(least))
    if isinstance(one, Ban) and isinstance(other, Ban):
        return bool(one.instead and other.instead) and not set(one.instead) & set(other.instead)
    if isinstance(one, Start | End) and isinstance(other, Start | End):
        step = 1 if isinstance(one, Start) else -1
        return any(a != b for a, b in zip(tokens_of(one.text)[::step], tokens_of(other.text)[::step], strict=False))
    return one != other and (isinstance(one, Language) or one in (checks.LOWER, checks.UPPER))


def _wanted(check: Check) -> tuple[str, ...]:
    """The wordings, one of which the check would have in the text."""
    if isinstance(check, Use):
        return tuple(term.text for term in check.terms if check.bounds.least and not term.is_pattern)
    if isinstance(check, Ban):
        return () if any("$" in option or not option for option in check.instead) else check.instead
    return (check.text,) if isinstance(check, Start | End) else ()


def _banned_but_wanted(entries: Sequence[Entry]) -> Iterator[tuple[Rule, Rule, str]]:
    """All that the book asks for is written out, a wording to a paragraph, and held to the book's own bans."""
    banned = [(rule, check) for rule, check in entries if isinstance(check, Ban) and check.term.where == "prose"]
    wordings = _suspects({" ".join(each.split()) for _, check in entries for each in _wanted(check)}, banned)
    if not wordings:
        return
    bans = {Rule(rule.text, rule.book, rule.line, (check,)): rule for rule, check in banned}
    text = Text("wordings.txt", "\n\n".join(wordings).encode(errors="replace"))
    banned_by = {
        text.source[slice(*text.line_around(violation.span[0]))]: bans[violation.rule]
        for violation in Verifier(list(bans)).violations(text)
        if violation.span
    }
    for rule, check in entries:
        options = _wanted(check)
        if options and all(banned_by.get(option, rule) is not rule for option in options):
            verb = "puts in" if isinstance(check, Ban) else "requires"
            yield rule, banned_by[options[0]], f"the first {verb} {quoted(options[0])}, which the second bans"


def _suspects(wordings: set[str], banned: Sequence[tuple[Rule, Ban]]) -> list[str]:
    """Where every ban is a plain term, only a wording that has the first word of one can break it."""
    if any(ban.term.is_pattern or not ban.term.whole_words for _, ban in banned):
        return sorted(wordings)
    first_words = {token for _, ban in banned for token in tokens_of(ban.term.text)[:1]}
    return sorted(wording for wording in wordings if not first_words.isdisjoint(tokens_of(wording)))
