"""Worked problems with one step known to be wrong: made up with a planted fault, or read from a file."""

from __future__ import annotations

import operator
import random
import re
from collections.abc import Callable, Iterator
from itertools import count, pairwise
from typing import Any, NamedTuple

from tieout.auditor import answers
from tieout.errors import TieoutError


class Problem(NamedTuple):
    domain: str
    question: str
    steps: list[str]  # the faulty reasoning, to its end
    wrong: int  # the index of its first wrong step
    sound: list[str]  # reasoning with no fault. Its last step is the one that tests for false alarms
    target: str


_OPERATIONS: dict[str, Callable[[int, int], int]] = {"+": operator.add, "-": operator.sub, "×": operator.mul}
_MISTAKEN = {"+": "-", "-": "+", "×": "+"}
_RANGES = ((31, 60), (11, 19), (3, 9), (2, 9))  # of a story's four figures, so that no result is below 1
# A question, its three operations, and a sentence for each.
_STORIES = (
    (
        "A bakery fills {} trays with {} rolls each. It gives {} rolls away, and sells the rest at {} coins each. "
        "How many coins does it take?",
        "×-×",
        ("The trays hold {} rolls.", "That leaves {} rolls to sell.", "They bring in {} coins."),
    ),
    (
        "A school has {} pupils in one hall and {} in another. Each pupil gets {} pencils, and {} pencils are kept "
        "as spares. How many pencils does the school need?",
        "+×+",
        ("There are {} pupils.", "The pupils get {} pencils.", "With the spares, it needs {} pencils."),
    ),
    (
        "A depot has {} vans, of which {} are being mended. Each of the others makes {} trips, with {} crates on "
        "each trip. How many crates are carried?",
        "-××",
        ("The depot can use {} vans.", "They make {} trips.", "They carry {} crates."),
    ),
    (
        "An orchard has {} rows of {} trees. The owner plants {} more trees, and gives each tree {} litres of water. "
        "How many litres is that?",
        "×+×",
        ("The rows hold {} trees.", "After the planting there are {} trees.", "They get {} litres."),
    ),
    (
        "A club had {} members, and {} of them left. Each who stayed paid {} coins, and the club then spent {} coins "
        "on stamps. How many coins are left?",
        "-×-",
        ("The club now has {} members.", "They paid {} coins.", "After the stamps, {} coins are left."),
    ),
    (
        "A ferry takes on {} passengers at one pier and {} at the next. Then {} get off, and each who remains is "
        "handed {} tokens. How many tokens are handed out?",
        "+-×",
        ("The ferry has taken on {} passengers.", "Of those, {} remain.", "They are handed {} tokens."),
    ),
)
_NAMES = ("Amara", "Bruno", "Chen", "Dalia", "Emil", "Farah", "Goran", "Hana", "Ivo", "Jun", "Keira", "Luca")
_LINES = ("Five people wait in a queue.", "Five runners finish a race.", "Five hikers walk in single file.")


def made_up() -> Iterator[Problem]:
    """Maths and logic in turn, without end. Half the faults in maths are slips, and half the wrong sum done rightly."""
    for number in count():
        chance = random.Random(number)
        yield _maths(chance, number // 2 % len(_STORIES), is_slip=number % 2 == 1)
        yield _logic(chance)


def from_trace(record: dict[str, Any], domain: str, place: str) -> Problem | None:
    """A trace in the form of BIG-Bench Mistake. None unless it has a wrong step, and a right one before that."""
    question, steps, target = (record.get(key) for key in ("input", "steps", "target"))
    if not (isinstance(question, str) and isinstance(steps, list) and isinstance(target, str | int | float)):
        raise TieoutError(f'{place}: it needs "input" (the problem), "steps" (a list) and "target" (the right answer)')
    wrong = record.get("mistake_index")
    if wrong is not None and (type(wrong) is not int or not 0 <= wrong < len(steps)):
        raise TieoutError(f'{place}: "mistake_index" must be null, or the index of a step, from 0')
    lines = [" ".join(str(step).split()) for step in steps]
    if not all(lines):
        raise TieoutError(f"{place}: one of its steps is empty")
    return Problem(domain, question, lines, wrong, lines[:wrong], str(target)) if wrong else None


def is_solved(text: str, target: str) -> bool:
    """Whether the last answer that a text states is the target: a number, an option such as (B), or a name."""
    stated = answers.answer_as_written(text)
    if re.fullmatch(r"-?[\d,]*\.?\d+", target):
        return answers.numbers_in(stated.rpartition("=")[2])[:1] == answers.numbers_in(target)
    if re.fullmatch(r"\([A-Z]\)", target):
        return re.findall(r"(?:^\W*|\()([A-Z])\b", stated)[:1] == [target[1]]
    return bool(re.search(rf"(?i)(?<!\w){re.escape(target)}(?!\w)", stated))


def _maths(chance: random.Random, story: int, *, is_slip: bool) -> Problem:
    question, signs, sentences = _STORIES[story]
    figures, wrong = [chance.randint(*bounds) for bounds in _RANGES], chance.randrange(2)

    def worked(fault: int | None) -> tuple[list[str], int]:
        steps, total = [], figures[0]
        for at, (right_sign, figure, sentence) in enumerate(zip(signs, figures[1:], sentences, strict=True)):
            sign = _MISTAKEN[right_sign] if at == fault and not is_slip else right_sign
            result = _OPERATIONS[sign](total, figure) + 10 * (at == fault and is_slip)
            steps.append(sentence.format(f"{total} {sign} {figure} = {result}"))
            total = result
        return [*steps, f"The answer is {total}."], total

    sound, target = worked(None)
    return Problem("maths", question.format(*figures), worked(wrong)[0], wrong, sound[: wrong + 1], str(target))


def _logic(chance: random.Random) -> Problem:
    names = chance.sample(_NAMES, 5)
    clues = [
        chance.choice((f"{ahead} is just ahead of {behind}.", f"{behind} is just behind {ahead}."))
        for ahead, behind in pairwise(names)
    ]
    question = f"{chance.choice(_LINES)} {' '.join(chance.sample(clues, len(clues)))} Who is third?"

    def worked(second: str, third: str) -> list[str]:
        return [
            f"No one is ahead of {names[0]}, so {names[0]} is first.",
            f"The one just behind {names[0]} is {second}, so {second} is second.",
            f"The one just behind {second} is {third}, so {third} is third.",
            f"The answer is {third}.",
        ]

    skip = chance.choice((2, 3))
    return Problem("logic", question, worked(*names[skip : skip + 2]), 1, worked(*names[1:3])[:2], names[2])
