"""Files and rules in, a report out; and the same for only what an edit changed."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from tieout import progress
from tieout.report import Change, Finding, Location, Pattern, Report, Unverified
from tieout.rulebook.checks import Rule, quoted
from tieout.rulebook.conflicts import conflicts_in
from tieout.rulebook.text import Span, Text
from tieout.rulebook.verify import Verifier, Violation, applies

if TYPE_CHECKING:
    from tieout.models.client import Client

Files = Mapping[str, bytes]
Status = Literal["kept", "broken", "judged", "not checked", "not applicable"]


@dataclass(frozen=True, slots=True)
class RuleOutcome:
    book: str
    line: int | None
    text: str
    checks: tuple[str, ...]  # what it was compiled into, in words
    status: Status  # "judged" is a model's opinion that it was kept
    findings: tuple[str, ...]  # their ids


@dataclass(frozen=True, slots=True)
class RuleReport(Report):
    """A report, with what became of each rule, and warnings of rules that conflict."""

    rules: tuple[RuleOutcome, ...] = ()
    conflicts: tuple[str, ...] = ()


@dataclass(slots=True)
class Inspection:
    """What is known of some texts so far."""

    verifier: Verifier
    client: Client | None = None
    found: dict[Text, list[Violation]] = field(default_factory=dict)
    doubts: dict[Unverified, Rule] = field(default_factory=dict)

    async def inspect(self, text: Text, spans: Sequence[Span] | None = None) -> list[Violation]:
        """The model looks only at `spans`, where they are given."""
        found = self.found[text] = self.verifier.violations(text)
        if self.client:
            from tieout.rulebook.judge import judge  # late: pydantic is slow to import

            judgement = await judge(self.client, self.verifier.rules, text, spans)
            # A rule that is compiled in part may have the model quote what a check has found.
            found += [new for new in judgement.violations if not any(_overlap(new, old) for old in found)]
            self.doubts |= {doubt: rule for rule, doubt in judgement.doubts.items()}
        return found

    def report(self) -> RuleReport:
        rules, doubts = self.verifier.rules, self.verifier.doubts() | self.doubts
        findings = {each.finding(text): each.rule for text, found in self.found.items() for each in found}
        ids: dict[Rule, list[str]] = defaultdict(list)
        for finding, rule in findings.items():
            ids[rule].append(finding.id)
        doubted = set(doubts.values())
        outcomes = [self._outcome(rule, ids.get(rule, ()), rule in doubted) for rule in rules]
        return RuleReport(
            after_files=tuple(text.name for text in self.found),
            patterns=tuple(_tallies(rules, outcomes)),
            findings=tuple(findings),
            unverified=(*doubts, *self._unproved(outcomes)),
            guard="rules",
            rules=tuple(outcomes),
            conflicts=tuple(conflicts_in(rules)),
        )

    def _outcome(self, rule: Rule, ids: Sequence[str], doubted: bool) -> RuleOutcome:
        status: Status = "judged" if rule.needs_judge else "kept"
        if ids:
            status = "broken"
        elif rule.files and not any(applies(rule, text.name) for text in self.found):
            status = "not applicable"
        elif doubted or _is_beyond(rule, self.client):
            status = "not checked"
        return RuleOutcome(rule.book, rule.line, rule.text, tuple(map(str, rule.checks)), status, tuple(ids))

    def _unproved(self, outcomes: Sequence[RuleOutcome]) -> Iterable[Unverified]:
        if judged := sum(outcome.status == "judged" for outcome in outcomes):
            rules = f"{judged:,} rules have" if judged > 1 else "1 rule has"
            yield Unverified(f"{rules} only the model's word that nothing breaks {'them' if judged > 1 else 'it'}")
        for rule, outcome in zip(self.verifier.rules, outcomes, strict=True):
            if _is_beyond(rule, self.client) and outcome.status != "not applicable":
                why = "checked only in part" if rule.checks else "not checked"
                yield Unverified(f"{why}: {quoted(rule.text, 60)}", Location(rule.book, rule.line, rule.line))


def _is_beyond(rule: Rule, client: Client | None) -> bool:
    return client is None if rule.needs_judge else not rule.checks


def _overlap(one: Violation, other: Violation) -> bool:
    if one.rule is not other.rule or not one.span or not other.span:
        return False
    return one.span[0] < other.span[1] and other.span[0] < one.span[1]


def _tallies(rules: Sequence[Rule], outcomes: Sequence[RuleOutcome]) -> Iterable[Pattern]:
    pairs = [pair for pair in zip(rules, outcomes, strict=True) if pair[1].status != "not applicable"]
    exact = [
        outcome
        for rule, outcome in pairs
        if rule.checks and (outcome.status, rule.needs_judge) != ("not checked", False)
    ]
    judged = [outcome for rule, outcome in pairs if not rule.checks and outcome.status in ("judged", "broken")]
    for kind, how, group in (("compiled", "checked exactly", exact), ("judged", "judged by the model", judged)):
        if group:
            read = (Change("; ".join(each.checks), None, Location(each.book, each.line, each.line)) for each in group)
            kept = sum(outcome.status != "broken" for outcome in group)
            summary = f"rules {how}, and kept" if len(group) > 1 else f"1 rule {how}"
            yield Pattern(kind, summary, kept, len(group), tuple(read) if group is exact else ())


def texts_of(files: Files) -> Iterable[Text]:
    texts = (Text(name, files[name]) for name in progress.counted(files, "reading files"))
    return (text for text in texts if text.document.family != "binary")


async def check(files: Files, rules: Sequence[Rule], client: Client | None = None) -> RuleReport:
    """Binary files are passed over."""
    inspection = Inspection(Verifier(rules), client)
    with progress.stage("checking rules"):
        for text in texts_of(files):
            await inspection.inspect(text)
        return inspection.report()


def stage(rules: Sequence[Rule], client: Client | None = None) -> Callable[[Files, Files], Awaitable[list[Finding]]]:
    """A stage of an edit. It finds the violations that the edit brought, and none that were there before."""

    async def new_findings(before: Files, after: Files) -> list[Finding]:
        inspection = Inspection(Verifier(rules), client)
        olds = list(texts_of({name: data for name, data in before.items() if after.get(name) != data}))
        known = [(text, violation) for text in olds for violation in inspection.verifier.violations(text)]
        lines = {line.strip() for text in olds for line in text.source.split("\n")}
        now = [
            (text, violation)
            for text in texts_of({name: data for name, data in after.items() if before.get(name) != data})
            for violation in await inspection.inspect(text, _spans_without(lines, text.source))
        ]
        slow = (doubt for doubt in (*inspection.verifier.doubts(), *inspection.doubts) if doubt.cut_short)
        findings = [violation.finding(text) for text, violation in newly(known, now)]
        return [*findings, *(Finding("unchecked", "unexplained", doubt.message) for doubt in slow)]

    return new_findings


Found = tuple[Text, Violation]


def newly(known: Sequence[Found], now: Sequence[Found]) -> list[Found]:
    """Pair violations by their line, then by their words, in whatever file; those left over are new."""
    for key in (_with_line, _bare):
        olds, news = Counter(map(key, known)), Counter(map(key, now))
        known, now = _unpaired(known, key, news), _unpaired(now, key, olds)
    return list(now)


def _unpaired(found: Sequence[Found], key: Callable[[Found], Hashable], others: Counter[Hashable]) -> list[Found]:
    left = []
    for each in found:
        others[key(each)] -= 1
        left += [each] * (others[key(each)] < 0)
    return left


def _bare(found: Found) -> Hashable:
    return found[1].rule, found[1].check


def _with_line(found: Found) -> Hashable:
    return _bare(found), found[0].locate(found[1].span).text.strip()


def _spans_without(known: set[str], source: str) -> list[Span]:
    """The runs of lines that are new."""
    spans: list[Span] = []
    start = 0
    for line in source.split("\n"):
        if line.strip() and line.strip() not in known:
            first = spans.pop()[0] if spans and spans[-1][1] == start - 1 else start
            spans.append((first, start + len(line)))
        start += len(line) + 1
    return spans
