"""The final answer that a piece of reasoning states."""

import re
from fractions import Fraction

from tieout.auditor.arithmetic.spelling import plain

_MARK = re.compile(r"(?im)\banswer(?: is|\W{0,3}:)|^####(?= *\W?\d[\d,.]*\s*$)|^A:|\\boxed|答案[是为：:]|答[：:]")
_NUMBER = re.compile(r"(?:(?<![\w)])-)?(?:\d{1,3}(?:,\d{3}){1,30}|\d{1,99})(?:\.\d{1,99})?")


def states_answer(text: str) -> bool:
    return bool(_MARK.search(text))


def numbers_in(text: str) -> list[Fraction]:
    return [Fraction(number.replace(",", "")) for number in _NUMBER.findall(plain(text))]


def answer_in(text: str) -> Fraction | None:
    """The figure after the last "the answer is" or the like, if there is just one."""
    marks = list(_MARK.finditer(text))
    numbers = numbers_in(text[marks[-1].end() :].strip().partition("\n")[0]) if marks else []
    return numbers[0] if len(numbers) == 1 else None
