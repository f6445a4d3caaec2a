"""Every correct form passes, and a wrong one is told why without being told the answer."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
import sympy
from support.exercises import CHOICE, COMMON, COUNTEREXAMPLE, DERIVATION, FORMULA, NUMBER

import rp_teach as rp
from rp_teach.exercises import Code
from rp_teach.exercises.feedback import Unreadable
from rp_teach.exercises.matrices import read_matrix

HALF, ROOT = sympy.Rational(1, 2), sympy.sqrt(2)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        *((t, [[HALF]]) for t in ["1/2", ".5", "0.50", "5e-1", r"$\frac{1}{2}$", "1 / 2", "2^-1"]),
        *((t, [[HALF]]) for t in ["1 - 1/2", "(1/2)", r"\tfrac12", "0.5.", "2**(-1)"]),
        *((t, [[ROOT]]) for t in ["sqrt(2)", r"\sqrt{2}", "√2", r"\frac{2}{\sqrt{2}}"]),
        *((t, [[1, -2]]) for t in ["(1, -2)", "[1 -2]", "1,−2", "1 -2", r"\left(1,\, -2\right)"]),
        *((t, [[1], [-2]]) for t in ["[1; -2]", "(1, -2)^T", "[[1], [-2]]", "1\n-2"]),
        *(
            (text, [[1, 0], [HALF, -3]])
            for text in [
                "[1 0; 1/2 -3]",
                "[1, 0; 0.5, -3]",
                "[[1, 0], [1/2, -3]]",
                "((1, 0), (1/2, -3))",
                "np.array([[1, 0],\n  [0.5, -3]])",
                "[[ 1.   0. ]\n [ 0.5 -3. ]]",
                "1 0\n1/2 -3",
                r"\begin{bmatrix} 1 & 0 \\ \frac{1}{2} & -3 \end{bmatrix}",
                "[1 1/2; 0 -3]'",
            ]
        ),
        *((t, [[HALF, -1]]) for t in ["(1, -2)/2", "1/2 (1, -2)", r"-\frac{1}{2} [-1 2]"]),
        *((t, [[1, 0], [0, 1]]) for t in ["I_2", "I(2)", "diag(1 1)", "{{1, 0}, {0, 1}}"]),
        *((t, [[ROOT, -2]]) for t in ["(sqrt(2) -2)", r"\{\sqrt{2}, -2\}", "(√2), -2"]),
        ("4/(2 sqrt(2))", [[ROOT]]),
        ("(1 -2; sqrt(2) 0)", [[1, -2], [ROOT, 0]]),
        ("diag(1, -1)", [[1, 0], [0, -1]]),
        ("(1 + 1)/(2 + 2), (1 - 3)", [[HALF, -2]]),
    ],
)
def test_numbers_are_read_as_people_type_them(text, rows):
    assert read_matrix(text) == sympy.Matrix(rows)


@pytest.mark.parametrize(
    "text", ["", "[]", "x", "1/0", "[1 2; 3]", "5%", "1e999999", "9^9999999", "(1, 2", "1 " * 200]
)
def test_what_is_no_number_is_refused(text):
    with pytest.raises(Unreadable):
        read_matrix(text)


@pytest.mark.parametrize(
    ("exercise", "answer", "status"),
    [
        (NUMBER, "S_{-1}x = [-5; -8/2; 0.0]", "right"),
        (NUMBER, np.array([-5.0, -4, 0]), "right"),
        (NUMBER, sympy.Matrix([-5, -4, 0]), "right"),
        (NUMBER, "(-5, -4)", "wrong"),
        (NUMBER, "(-4, -5, 0)", "wrong"),
        (replace(NUMBER, any_order=True), "{-4, 0, -5}", "right"),
        (replace(NUMBER, tolerance=0.1), "(-5.1, -4, 0)", "right"),
        (replace(NUMBER, tolerance=0.1), "(-5.11, -4, 0)", "wrong"),
        (replace(NUMBER, answer="1/3"), Fraction(1, 3), "right"),
        (replace(NUMBER, answer="1/3"), "0.333", "wrong"),
        (replace(NUMBER, answer="1/2"), "0,5", "unread"),
        (replace(NUMBER, answer="1/2"), "1 + 1 = 1/2", "unread"),
        (NUMBER, " \n", "blank"),
        (NUMBER, "1" * 6000, "unread"),
        (FORMULA, "b a P_1 + M_1", "right"),
        (FORMULA, "I + (ab - 1) P_1", "right"),
        (FORMULA, "$= M_1 + abP_1$", "right"),
        (FORMULA, f"{FORMULA.left} = M_1 + abP_1", "right"),
        (FORMULA, FORMULA.left, "wrong"),
        (FORMULA, "M1 + ab P1", "right"),
        (replace(FORMULA, given=[r"\eta : scalar"], answer=r"2\eta"), "eta + eta", "right"),
        (FORMULA, r"M_1 \quad \text{if } a b < a b + 0 a", "unread"),
        (FORMULA, "M_1 x", "wrong"),
        (FORMULA, "0 = M_1 + abP_1", "unread"),
        (FORMULA, "M_1 + ", "unread"),
        (FORMULA, "M_1 % + abP_1", "unread"),
        (FORMULA, r"P_1 \\ M_1 + abP_1", "unread"),
        (FORMULA, "\frac{a}{b}", "unread"),
        (DERIVATION, "M_1 M_1\n= M_1 (I - P_1)\n= M_1 - M_1 P_1\n= M_1", "right"),
        (DERIVATION, "= M_1 (I - P_1) = M_1 - M_1 P_1 = M_1", "right"),
        (DERIVATION, "M_1 M_1 = M_1", "wrong"),
        (DERIVATION, "= M_1 (I + P_1) P_1", "wrong"),
        (DERIVATION, "M_1 M_1\n= M_1 (I - P_1)\n= ", "wrong"),
        (DERIVATION, "M_1 M_1 = M_1 (I - P_1", "unread"),
        (DERIVATION, "% given P_1 = 0\nM_1 M_1 = I I = M_1", "unread"),
        (DERIVATION, "M_1 M_1\n=", "blank"),
        (COUNTEREXAMPLE, r"\eta = 1/2, x = [0; 1; 0], H = [1 2 0; 0 0 0; 0 0 0]", "right"),
        (COUNTEREXAMPLE, {"H": [[1, 0], [1, 0]], "x": [1, 0], "η": 2}, "right"),
        (COUNTEREXAMPLE, "H = [1 1; 1 0]\nx = (1, 0)\neta = 1", "wrong"),
        (COUNTEREXAMPLE, "H = [1 0; 1 0]\nx = (1, 0, 0)\neta = 1", "unread"),
        (COUNTEREXAMPLE, "H = [1 0; 1 0]\nx = \neta = 1", "unread"),
        (COUNTEREXAMPLE, "G = 1", "unread"),
        (CHOICE, "(C) and (a)", "right"),
        (CHOICE, "a", "wrong"),
        (CHOICE, "a, b, c", "wrong"),
        (CHOICE, "z", "unread"),
    ],
)
def test_an_answer_gets_its_status(exercise, answer, status):
    assert exercise.mark(answer).status == status


@pytest.mark.parametrize("exercise", [NUMBER, FORMULA, DERIVATION, COUNTEREXAMPLE, CHOICE])
def test_a_known_mistake_gets_its_remark_or_else_the_first_hint(exercise):
    assert exercise.mark(exercise.answer)
    for mistake, remark in exercise.mistakes.items():
        feedback = exercise.mark(mistake)  # In a derivation, the tutor's hint takes its place.
        assert feedback.hint == (remark or ("" if feedback.next else "First hint."))


def test_a_wrong_formula_gets_an_example_and_not_the_mended_formula():
    feedback = FORMULA.mark("M_1 - a b P_1")  # The checker's own hint would mend the sign.
    assert "Take" in feedback.message and "comes to" in feedback.message
    assert "+abP_1" not in feedback._repr_html_().replace(" ", "")


def test_a_wrong_step_is_shown_and_not_mended():
    feedback = DERIVATION.mark("M_1 M_1 = M_1 (I - P_1) = M_1 P_1 - M_1 = M_1")
    assert feedback.verdict.first_bad.number == 2 and feedback.verdict.counterexample is not None
    assert not any(step.hints for step in feedback.verdict.steps)


def test_a_leap_to_the_goal_is_not_shown_its_proof():
    feedback = DERIVATION.mark("M_1 M_1 = M_1")
    assert not feedback.verdict.proof and feedback.next.rule == "use the definition"
    assert "rp-worked" not in feedback._repr_html_()


def test_a_formula_that_exists_only_at_some_sizes_does_not_pass():
    tall = replace(FORMULA, given=["X : n x k, full column rank"], answer="X", at_most=None)
    assert tall.mark("X (X^T X)^{-1} X^T X")
    assert not tall.mark("X X^T (X X^T)^{-1} X")


@pytest.mark.parametrize("exercise", [FORMULA, DERIVATION])
def test_a_new_symbol_is_not_advised_a_given(exercise):
    assert "not among this exercise's symbols" in exercise.mark("= Q").message


@pytest.mark.parametrize("exercise", [NUMBER, FORMULA, DERIVATION, COUNTEREXAMPLE, CHOICE])
@pytest.mark.parametrize("text", ["<b>x</b>", "`` [a](b) `", "H = <b>\n\n[a](b)", r"$\href{a}{b}$"])
def test_a_readers_text_stays_text(exercise, text):
    page = exercise.mark(text)._repr_html_()
    assert "<b>" not in page and "<a " not in page and r"\(\href" not in page


def test_code_is_checked_by_its_properties():
    def doubles(result, x):
        """It doubles."""
        return result == 2 * x

    def unwritten(x):
        raise NotImplementedError

    details = {"name": "f", "properties": [doubles], "answer": None, "mistakes": {}, **COMMON}
    function = Code("0.6", "Double", "", cases=lambda rng: [{"x": 2}, {"x": 3}], **details)
    assert function.mark(lambda x: x + x)
    assert "x = 3" in function.mark(lambda x: x * x).message
    assert function.mark(unwritten).status == "blank"


def test_an_unknown_number_is_named():
    with pytest.raises(ValueError, match="no exercise 2.1. Give its number in quotes"):
        rp.exercise(2.1)
