"""The final answer that a piece of reasoning states."""

import re
from fractions import Fraction

from tieout.auditor.arithmetic.spelling import plain

_MARK = re.compile(r"(?im)\banswer(?: is|\W{0,3}:)|^####(?= *\W?\d[\d,.]*\s*$)|^A:|\\boxed|答案[是为：:]|答[：:]")
_SUM = re.compile(
    r"(?i)(?:what(?:'s| is| ≐)|calculate|compute|evaluate|计算)?[:：]? ?"
    r"((?:[-+*×/÷^%(),.$\d ]|of)+?)(?:=|等于|是)? ?(?:多少)?[?？.]?"
)
_LONGEST_SUM = 2000  # characters
_NUMBER = re.compile(r"(?:(?<![\w)])-)?(?:\d{1,3}(?:,\d{3}){1,30}|\d{1,99})(?:\.\d{1,99})?")


def sum_asked(question: str) -> str:
    """The expression, if the question asks for the value of one and nothing else."""
    found = _SUM.fullmatch(plain(question)) if len(question) < _LONGEST_SUM else None
    return found[1].strip() if found and re.search(r"\d.*[-+*×/÷^%]", found[1]) else ""


def states_answer(text: str) -> bool:
    return bool(_MARK.search(text))


def numbers_in(text: str) -> list[Fraction]:
    return [Fraction(number.replace(",", "")) for number in _NUMBER.findall(plain(text))]


def answer_as_written(text: str) -> str:
    marks = list(_MARK.finditer(text))
    return text[marks[-1].end() :].strip().partition("\n")[0].strip("{}: ") if marks else ""


def answer_in(text: str) -> Fraction | None:
    """The figure after the last "the answer is" or the like, if there is just one."""
    numbers = numbers_in(answer_as_written(text))
    return numbers[0] if len(numbers) == 1 else None
