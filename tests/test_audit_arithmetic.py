"""What `audit` recomputes with no model."""

import operator
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sums import PAIRS, QUIET

from tieout.api.auditing import audit


def messages(text):
    return [finding.message.removeprefix("first wrong step: ") for finding in audit(text=text).findings]


def doubts(text):
    return [item.message for item in audit(text=text).unverified]


@pytest.mark.parametrize(("form", "right", "wrong"), PAIRS)
def test_the_right_figure_is_confirmed_and_a_slip_is_found(form, right, wrong):
    assert {step.arithmetic for step in audit(text=form.replace("@", right)).steps} - {"none"} == {"right"}
    assert len(messages(form.replace("@", wrong))) == 1


@pytest.mark.parametrize("text", QUIET)
def test_what_only_looks_wrong_raises_no_alarm(text):
    assert messages(text) == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("12 x $45.50 = $564.00", "12 × $45.50 is $546.00, not $564.00"),
        ("$2 million + $500,000 = $2.9 million", "$2 million + $500,000 is $2.5 million, not $2.9 million"),
        ("1 hour + 30 minutes = 31 minutes", "1 hour + 30 minutes is 90 minutes, not 31 minutes"),
        ("4 * (1/3) = 8 miles", "4 * (1/3) is 1.3333… miles, not 8 miles"),
        ("12/20 = 65%", "12/20 is 60%, not 65%"),
        ("$50 + 10% = $58", "$50 + 10% is $55, not $58"),
        ("17 ÷ 5 = 3 R 1", "17 ÷ 5 is 3 remainder 2, not 3 remainder 1"),
        ("(7 - -7 * 4) = (7 - 28) = -21", "(7 - -7 * 4) is 35, but (7 - 28) is -21"),
    ],
)
def test_a_finding_gives_the_right_value_in_the_writers_terms(text, message):
    assert messages(text) == [message]


def test_a_slip_is_reported_once_and_not_in_the_steps_that_carry_it_on():
    report = audit(text="She has 16 eggs.\n\nA = 16 - 3 = 12. B = 2 × 3 = 6.\nSo A + B = 12 + 6 = 18.\n18 × 2 = 38")
    assert [(finding.after.line, finding.expected) for finding in report.findings] == [(3, "13"), (5, "36")]
    assert report.steps[report.first_wrong].text == "A = 16 - 3 = 12."
    assert [finding.message.startswith("first wrong step") for finding in report.findings] == [True, False]


def test_what_is_not_checked_is_listed():
    assert doubts("3 × 20 = 1 hour")[0] == "3 × 20 = 1 hour: it may change units"
    assert doubts("2 + 3 = 5\nThe answer is 6.")[0] == "no step before it arrives at this answer"
    assert doubts("All cats are grey.") == ["the reasoning in 1 step with no arithmetic: that needs a model"]
    assert doubts("") == ["there are no steps to audit"]


@pytest.mark.parametrize("question", ["What is 12 - (3 + 4)?", "12 - (3 + 4) =", "12-(3+4)等于多少？"])
def test_right_steps_of_another_sum_do_not_answer_the_question(question):
    [finding] = audit(text="12 - 3 = 9\n9 + 4 = 13\nThe answer is 13.", question=question).findings
    assert (finding.after.line, finding.expected) == (3, "5")
    assert not audit(text="3 + 4 = 7\n12 - 7 = 5\nThe answer is 5.", question=question).findings
    assert not audit(text="The answer is 10.", question=f"Double this: {question}").findings


def test_only_bare_arithmetic_ties_out_with_no_model():
    assert audit(text="# Sums\n2 + 3 = 5\n5 × 2 = 10").verdict == "ties-out"
    assert audit(text="She eats 2 + 3 = 5 eggs.").verdict == "partly-verified"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("9^9^9^9 = 1", "too large"),
        ("999999! + 1 = 2", "out of range"),
        ("1e999 × 1e999 = 1", "too large"),
        ("5 / (2 - 2) = 0", "divides by zero"),
        ("√-4 = 2", "no real number"),
        ("1 + " * 6000 + "1 = 2", "longer than"),
        ("1 + 1 = 2; " * 201, "more than 200"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_worked_out_is_not_checked(text, reason):
    assert messages(text) == []
    assert reason in doubts(text)[0]


def test_names_that_double_at_each_step_stay_bounded():
    steps = ["x_0 = 1", *(f"x_{at + 1} = x_{at} + x_{at}" for at in range(200)), "2 + 2 = 5"]
    assert messages("\n".join(steps)) == ["2 + 2 is 4, not 5"]


@pytest.mark.parametrize("piece", ["(", "-", "2^", "|", "\\frac{", "9", "$", "one ", "√(", "1,", "一", "a b ", "1 of "])
def test_a_long_run_of_anything_does_not_hide_the_next_step(piece):
    assert messages(f"{piece * 3000} = 1\n\nSo 2 + 2 = 5.")[-1] == "2 + 2 is 4, not 5"


def test_code_in_the_text_is_not_run(tmp_path):
    assert messages(f"__import__('os').mkdir('{tmp_path}/ran') + 1 = 2") == []
    assert not (tmp_path / "ran").exists()


OPERATORS = {"+": operator.add, "-": operator.sub, "×": operator.mul}
EXPRESSIONS = st.recursive(
    st.integers(-999, 9999).map(lambda number: (str(number), number)),
    lambda inner: st.tuples(inner, st.sampled_from(sorted(OPERATORS)), inner).map(
        lambda parts: (f"({parts[0][0]} {parts[1]} {parts[2][0]})", OPERATORS[parts[1]](parts[0][1], parts[2][1]))
    ),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(EXPRESSIONS, st.integers(1, 50))
def test_whole_numbers_are_held_exactly(expression, slip):
    text, value = expression
    assert messages(f"So 1 + {text} = {value + 1}.") == []
    [finding] = audit(text=f"So 1 + {text} = {value + 1 + slip}.").findings
    assert finding.expected == f"{value + 1:,}"


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(1, 10**6), st.integers(1, 999), st.integers(0, 6))
def test_a_rightly_rounded_quotient_holds(top, bottom, places):
    rounded = round(Fraction(top, bottom), places)
    assert audit(text=f"{top} ÷ {bottom} = {float(rounded):.{places}f}").verdict == "ties-out"


PIECES = [
    *"0129.,%$()|^!/-+×=≈√π \n{}xa三十万的",
    " of ",
    " is ",
    " hours ",
    " km",
    " million",
    "\\frac",
    " mod ",
    "e9",
]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_gives_steps_that_are_in_it(text):
    assert all(step.text and step.text in text for step in audit(text=text).steps)
