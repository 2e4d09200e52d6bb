"""Numbers, dates and times that were scaled, shifted or rounded."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from tieout.checker import dates, figures
from tieout.checker.account import Account, Claim, Flag, fields_of, flag_edit, pairs_of
from tieout.checker.diff import Diff, Edit, stretch
from tieout.checker.fitting import Line, Point, fit, usual_places
from tieout.checker.items import FRAMING
from tieout.checker.request import Request
from tieout.checker.rules import misapplied
from tieout.checker.sequence import commonest, few, grouped
from tieout.checker.sites import Site, flag_skipped, reach, site_of, untouched
from tieout.checker.tokens import DAY, Quantity, day_of, is_word, quantity, shown, sole_quantity, tokens
from tieout.document import Role
from tieout.nouns import counted

_CODED = re.compile(r"([^\W\d]+)(\d+)([^\W\d]*)")
_MOST_RULES = 12
_EXAMPLES = 200  # results whose spelling an expected value follows


class Step(NamedTuple):
    edit: Edit
    old: Quantity
    new: Quantity


def measure(token: str) -> Quantity | None:
    """A token's quantity, also where letters label it: "X12", "A3019"."""
    coded = None if token[:1].isdigit() else _CODED.fullmatch(token)
    return quantity(coded[2] if coded else token)


def step_of(edit: Edit) -> Step | None:
    if edit.in_name or len(edit.gone) != 1 or len(edit.came) != 1 or edit.old.role in (*FRAMING, Role.FORMULA):
        return None
    old, new = measure(edit.gone[0]), measure(edit.came[0])
    if not old or not new or (old.unit != new.unit and "date" in (old.unit, new.unit)):
        return None
    return Step(edit, old, new)


def find(diff: Diff, account: Account) -> None:
    steps = [step for edit in diff.edits if (step := step_of(edit))]
    for group in grouped(steps, lambda step: (step.old.unit, step.new.unit)).values():
        rules: list[tuple[Line, list[Step]]] = []
        points = _points(group)
        while group and len(rules) < _MOST_RULES and (rule := _best_rule(group, points, account.request, bool(rules))):
            rules.append(rule)
            taken = {step.edit for step in rule[1]}
            group = [step for step in group if step.edit not in taken]
        for line, obeying in rules:
            wrong = _exceptions(obeying, group, rules)
            faulty = {step.edit for step in wrong}
            group = [step for step in group if step.edit not in faulty]
            account.claims.append(_claim(line, obeying, wrong, points, diff, account.request))
            diff.close(step.edit for step in (*obeying, *wrong))


def _points(steps: Sequence[Step]) -> dict[Edit, Point]:
    points = {}
    for group in grouped(steps, lambda step: step.edit.old.field).values():
        places = usual_places([step.new.places for step in group]) if group[0].edit.old.field else 0
        month_first = _month_first(group)
        for edit, old, new in group:
            before, after = (value.other if month_first and value.other else value.value for value in (old, new))
            if old.unit == "time" and old.places == new.places == 0 and abs(after - before) > DAY / 2:
                after += DAY if after < before else -DAY
            points[edit] = Point(before, after, max(places, new.places))
    return points


def _month_first(steps: Sequence[Step]) -> bool:
    leads = [re.match(r"\d\d?\D(\d\d?)\D", step.edit.was) for step in steps if step.old.unit == "date"]
    return any(lead and int(lead[1]) > 12 for lead in leads)


def _best_rule(
    steps: Sequence[Step], points: dict[Edit, Point], request: Request, later: bool
) -> tuple[Line, list[Step]] | None:
    """The line with most support: over all the steps, or failing that within one field or unit."""
    subsets = [steps, *grouped(steps, lambda step: step.edit.old.field or _unit(step.edit)).values()]
    best: tuple[Line, list[Step]] | None = None
    for subset in sorted(subsets, key=len, reverse=True)[:30]:
        if len(subset) < 2 or (best and len(subset) <= len(best[1])):
            break
        line = _fit(subset, points, request)
        obeying = [step for step in steps if line and _holds(line, step, points[step.edit])]
        if (
            line
            and _credible(
                line,
                [s for s in obeying if s.new.value not in request.whole.numbers] if len(obeying) < 8 else obeying,
                len(subset),
                later,
            )
            and (not best or len(obeying) > len(best[1]))
        ):
            best = line, obeying
    return best


def _unit(edit: Edit) -> str:
    return "".join(tokens(edit.old.text)[edit.hunk[1] : edit.hunk[1] + 1])


class _Months(Line):
    """A shift by whole months, whose days vary."""

    def exact(self, old: float) -> float:
        day = day_of(old)
        year, month = divmod(day.year * 12 + day.month - 1 + int(self.offset), 12)
        first = day.replace(year=min(max(year, 1), 9999), month=month + 1, day=1)
        return (first.toordinal() + day.day - 1) * DAY + old % DAY


def _fit(steps: Sequence[Step], points: dict[Edit, Point], request: Request) -> Line | None:
    mine = [points[step.edit] for step in steps]
    if steps[0].old.unit != "date":
        return fit(mine, request.whole.numbers if steps[0].old.unit == "number" else (), request.permits("round"))
    days = [(day_of(point.old), day_of(point.new)) for point in mine]
    months = commonest((new.year - old.year) * 12 + new.month - old.month for old, new in days)[0]
    lines = [Line(1, commonest(point.new - point.old for point in mine)[0]), _Months(1, months)]
    return max(lines, key=lambda line: sum(map(line.holds, mine)))


def _holds(line: Line, step: Step, point: Point) -> bool:
    if line.holds(point):
        return True
    # Times are often cut to the millisecond, not rounded.
    return step.old.unit == "time" and line.factor != 1 and abs(line.exact(point.old) - point.new) <= 10**-point.places


def _credible(line: Line, obeying: Sequence[Step], among: int, later: bool) -> bool:
    distinct = len({step.old.value for step in obeying})
    if distinct < 2:
        return False
    if line.stated:
        return len(obeying) >= 2 + later and 5 * len(obeying) >= among
    freedom = (line.factor != 1) + bool(line.offset)
    return len(obeying) >= 3 and distinct > freedom and (len(obeying) >= 8 or 5 * len(obeying) >= 2 * among)


def _exceptions(obeying: Sequence[Step], rest: Sequence[Step], rules: Sequence[tuple[Line, list[Step]]]) -> list[Step]:
    """The steps in a rule's own fields that it does not predict."""

    def place(step: Step) -> tuple[str, str]:
        return step.edit.old.field, "" if step.edit.old.field else _unit(step.edit)

    counts = Counter(map(place, obeying))
    rivals = [Counter(map(place, steps)) for _, steps in rules]
    return [
        step
        for key, steps in grouped(rest, place).items()
        if counts[key] >= 2 and counts[key] == max(rival[key] for rival in rivals) and 2 * len(steps) <= counts[key]
        for step in steps
    ]


def _expected(line: Line, old: Quantity, obeying: Sequence[Step], places: int) -> str:
    """The predicted value, spelled as the rule's other results are."""
    value, like = line.predict(old.value, places), obeying[0]
    examples = [step.edit.came[0] for step in obeying[:_EXAMPLES]]
    if like.new.unit == "date":
        text = shown(like.new._replace(value=value))
        return dates.spelled_like(day_of(value), shown(Quantity("time", value % DAY)), examples) or text
    if like.new.unit == "time":
        text = shown(like.new._replace(value=value % DAY if value < 0 else value))
        return text.replace(".", ",") if "," in like.edit.now else text
    text = f"{value:.{places}f}"
    if coded := _CODED.fullmatch(like.edit.now):
        return coded[1] + text.zfill(len(coded[2]) if coded[2][0] == "0" else 0) + coded[3]
    return figures.spelled_like(text, examples)


def _claim(
    line: Line, obeying: list[Step], wrong: list[Step], points: dict[Edit, Point], diff: Diff, request: Request
) -> Claim:
    like, edits = obeying[0], [step.edit for step in obeying]
    fields = grouped(obeying, lambda step: step.edit.old.field)
    places = {name: commonest(points[step.edit].places for step in group)[0] for name, group in fields.items()}
    flags: list[Flag] = []
    rows = grouped(obeying if wrong else (), lambda step: step.edit.old.record)
    for step in wrong:
        name = step.edit.old.field
        if _is_still_a_product(step, rows.get(step.edit.old.record, ())):
            continue
        # A value that the request states outright is its own instruction.
        if not (request.mentions(step.edit.now) == 1 and (len(step.edit.now) > 2 or _is_paired(step.edit, request))):
            flags.append(flag_edit(step.edit, expected=_expected(line, step.old, fields[name], places[name])))

    def stands_out(token: str) -> bool:
        value = measure(token)
        if not value or value.unit != like.old.unit or bool(quantity(token)) != bool(quantity(like.edit.was)):
            return False
        return abs(line.predict(value.value, max(places.values())) - value.value) > 1e-9 * abs(value.value)

    def expected(site: Site) -> str | None:
        value = measure(tokens(site.leaf.text)[site.at])
        return _expected(line, value, fields[site.leaf.field], places[site.leaf.field]) if value else None

    judged = reach(
        [site_of(edit) for edit in edits],
        [site for site in untouched(diff, stands_out, places) if not _is_list_number(site)],
        request,
    )
    # One side of an entry changes with the other.
    signed = {step.old.value for step in obeying} if judged.overreached else set()
    balanced = {site_of(step.edit) for step in obeying if step.old.value and -step.old.value in signed}
    judged.overreached = [site for site in judged.overreached if site not in balanced]
    flags += judged.flags(expected)
    edits = [edit for edit in edits if site_of(edit) not in judged.overreached]
    marks = _marks(edits + [step.edit for step in wrong], flags, diff)
    subject = fields_of((edit.old for edit in edits), f"{like.old.unit}s")
    rounded = max(places.values())
    if line.factor == 1 and not line.offset:
        kind, how = "rounded", str(line) or f"to {counted(rounded, 'place')}"
    elif line.factor == 1:
        kind, how = "shifted", _shift(line, like.old.unit)
    else:
        inexact = any(abs(line.exact(step.old.value) - step.new.value) > 1e-9 for step in obeying[:200])
        kind, how = (
            "scaled",
            f"{line}{marks}" + (f", to {counted(rounded, 'place')}" if inexact and not line.step else ""),
        )
    tied = line.stated or request.names(subject) or (kind == "rounded" and request.permits("round"))
    claim = Claim(kind, f"{subject} {how}", pairs_of(edits), flags, tied, lossy=kind == "rounded")
    of_numbers = kind == "scaled" or (kind == "shifted" and like.old.unit == "number")
    if of_numbers and (instead := misapplied.fault(line, edits, diff, request)):
        claim.flags = [flag_edit(like.edit)]
        claim.flags[0].message = f"{subject} {line} throughout, but the request {instead}"
    return claim


def _is_still_a_product(step: Step, beside: Sequence[Step]) -> bool:
    """Whether an amount was worked out again from a price that was rounded, and its quantity."""
    row = step.edit.old.record
    counts = [value.value for cell in row.children[:40] if (value := sole_quantity(cell.text))]
    return any(
        abs(price.old.value * count - step.old.value) + abs(price.new.value * count - step.new.value) < 1e-6
        for price in beside[:40]
        for count in counts
    )


def _is_paired(edit: Edit, request: Request) -> bool:
    """Whether the request gives this very change, as in "300 as 5m"."""
    return bool(re.search(rf"\b{re.escape(edit.was)}\W+(?:\w+\W+)?{re.escape(edit.now)}(?![\d.]\d|\d)", request.text))


def _is_list_number(site: Site) -> bool:
    words = tokens(site.leaf.text)
    return (
        site.leaf.role is Role.PROSE
        and not any(map(is_word, islice(words, site.at)))
        and "".join(words[site.at + 1 : site.at + 2]) in (".", ")", "、")
    )


def _shift(line: Line, unit: str) -> str:
    sign, size = "+" if line.offset > 0 else "−", abs(line.offset)
    if isinstance(line, _Months):
        return f"{sign} {size:g} months"
    if unit == "number":
        return str(line)
    return f"{sign} {size / DAY:g} days" if size % DAY == 0 else f"{sign} {shown(Quantity('time', size))}"


def _marks(edits: Sequence[Edit], flags: list[Flag], diff: Diff) -> str:
    """Take in the sign or unit that changed along with the numbers, as "$ → €"."""
    sites = {site_of(edit) for edit in edits}
    flagged = {flag.olds[0] for flag in flags}
    beside = [
        edit
        for edit in diff.edits
        if not edit.in_name
        and not step_of(edit)
        and (Site(edit.old, edit.hunk[1]) in sites or Site(edit.old, edit.hunk[0] - 1) in sites or edit.old in flagged)
    ]
    found = []
    for (was, now), group in grouped(beside, lambda edit: (edit.was, edit.now)).items():
        if len(group) >= 2 and 5 * len(group) >= len(edits):
            found.append(f", {was or '(none)'} → {now or '(none)'}")
            fields = {edit.old.field for edit in group}
            diff.close(edit for edit in diff.edits if (edit.was, edit.now) == (was, now) and edit.old.field in fields)
            changed = {edit.old for edit in group}
            stale = [edit for edit in edits if was and edit.old not in changed and _next_to(edit, was)]
            if few(len(stale), len(group)):
                flags += [flag_skipped(site_of(edit), f"{now} for {was}") for edit in stale if edit.old not in flagged]
    return "".join(found)


def _next_to(edit: Edit, mark: str) -> bool:
    at = edit.hunk[0]
    return mark in (stretch(edit.old.text, max(0, at - 1), at), stretch(edit.old.text, at + 1, at + 2))
