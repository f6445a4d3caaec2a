"""A hint names one small change, and the changed step has been proved."""

from functools import partial

import pytest

import rp_teach as rp
from rp_teach.checker import decide
from rp_teach.checker.proving import Attempt

check = partial(rp.check, time_limit=120)  # a busy machine must not change a verdict
SQUARE = ["A : n x n", "B : n x n"]
OBLONG = ["A : m x n", "B : n x p"]
VECTORS = [*SQUARE, "x : n x 1", "y : n x 1"]
RANDOM = ["A : n x n", "x, y : n x 1, random"]


@pytest.mark.parametrize(
    "claim, given, words",
    [
        ("x'Ay = y'Ax", VECTORS, r"transpose: true with A^\top in place of A"),
        (r"\nabla_A tr(A'B) = B'", SQUARE, "Drop a transpose"),
        ("d(A^{-1}) = A^{-1} (dA) A^{-1}", SQUARE, "the right side changes sign"),
        ("(A - B)^2 = A^2 - AB - BA - B^2", SQUARE, "the term B^2 changes sign"),
        (r"\nabla_x (x'x) = x", VECTORS, "multiplied by 2"),
        (r"tr(c I_n) = c", ["c : scalar"], "multiplied by n"),
        ("(AB)^{-1} = A^{-1} B^{-1}", SQUARE, "true with B^{-1} A^{-1} in place of"),
        (r"vec(xy') = x \otimes y", VECTORS, r"true with y \otimes x"),
        (r"\det(2A) = 2\det(A)", SQUARE, "2^n"),
        (r"A + B = 0 \Leftrightarrow A = B", SQUARE, "changes sign"),
        (r"[A'B]_{ij} = \sum_k A_{ik} B_{kj}", SQUARE, "Swap two indices"),
        (r"diag(AB) = diag(A) \odot diag(B)", SQUARE, "kind of product"),
        (r"[A, B]' = \begin{bmatrix} B' \\ A' \end{bmatrix}", SQUARE, "Swap two blocks"),
        ("Var(Ax) = A Var(x) A", RANDOM, "Add a transpose"),
        (r"\nabla_x f(Ax) = A \nabla f(Ax)", [*VECTORS, "f : R^n -> R"], "Add a transpose"),
        ("E[xx'] = Var(x)", RANDOM, "Mind the means"),
        ("Cov(Ax, y) = A Cov(y, x)", RANDOM, "Swap the two arguments"),
        (r"\frac{\partial (ABx)}{\partial x'} = B'A'", VECTORS, "true with A B in place"),
        (r"A'A \preceq 0", SQUARE, "Check the direction"),
        (r"x'x > 0", VECTORS, "can be equal"),
        ("x'x + y'y = 2x'y", VECTORS, "Only an inequality"),
        (r"e^{x'y} e^{x'y} = e^{x'y}", VECTORS, "Check an exponent"),
        (r"S^{1/2} S^{1/2} = S^2", ["S : n x n, positive definite"], "Check an exponent"),
        ("(AB)' = A'B'", OBLONG, "Swap the order"),
        ("(AB)' = B A'", OBLONG, "Add a transpose"),
        ("A I_m = I_m A", OBLONG, "size of an identity"),
    ],
)
def test_a_slip_is_named_and_its_repair_is_true(claim, given, words):
    verdict = check(claim, given)
    repair = next(hint for hint in verdict.hints if hint.latex)
    assert not verdict and words in repair and check(repair.latex, given)


@pytest.mark.parametrize(
    "claim, given, words",
    [
        (r"\nabla_x (x'Ax) = 2Ax", VECTORS, "true if A is symmetric"),
        ("d(AB) = A dB", SQUARE, "true if A is constant"),
        (r"cA = cB \Rightarrow A = B", [*SQUARE, "c : scalar"], "true if c is nonzero"),
        (r"Ax = Ay \Rightarrow x = y", VECTORS, "true if A is invertible"),
        ("(A + B)(A - B) = A^2 - B^2", SQUARE, "true if A and B commute"),
        ("(AB)' = BA", SQUARE, "true if A is symmetric and B is symmetric"),
        (r"x'Ax \ge 0", VECTORS, "true if A is positive semidefinite"),
        ("A^+ A = I", OBLONG, "true if A has full column rank"),
        ("Var(x + y) = Var(x) + Var(y)", RANDOM, "Cov}(x, y) = 0"),
        ("E[x^4] = 3", ["x : scalar, random", "E[x] = 0", "Var(x) = 1"], "true if x is normal"),
    ],
)
def test_a_missing_hypothesis_is_named(claim, given, words):
    hint = next(hint for hint in check(claim, given).hints if words in hint)
    assert check(claim, [*given, *hint.givens])


@pytest.mark.parametrize(
    "claim, given, absent",
    [
        ("d(A^2) = 2 A dA", ["A : n x n"], "constant"),  # which would leave 0 = 0
        (r"A'A \succeq B'B", SQUARE, "sign"),  # which would leave A'A above -B'B
        ("Cov(x, y) = 0", RANDOM, "Cov"),  # which would assume the claim
        ("A' = A", ["A : n x n"], "transpose"),  # which would leave A = A
        ("P = Q", ["P : n x n, idempotent", "Q : n x n, idempotent", "PQ = Q"], "inverse"),
        (r"\nabla_A tr(AB) = AB", SQUARE, "A is symmetric"),  # which has no gradient
    ],
)
def test_no_hint_empties_the_claim(claim, given, absent):
    verdict = check(claim, given)
    assert verdict.status == "refuted" and not any(absent in hint for hint in verdict.hints)


def test_a_slip_in_a_variance_is_mended_in_both_of_its_copies():
    verdict = check("Var(A^{-1} x) = A Var(x) (A^{-1})'", RANDOM)
    assert verdict.status == "refuted" and not any("Cov" in x.latex for x in verdict.hints)


def test_the_shapes_that_are_advised_fit_the_givens():
    claim = "E[(X'X)^{-1} X'y] = beta"
    given = ["y = X beta + eps", "E[eps] = 0", "X is n x p", "X has full column rank"]
    advice = str(check(claim, given).reason).split("`")[1]
    assert check(claim, [*given, advice.removeprefix("% given ")])


def test_a_proof_names_the_sides_as_they_were_written():
    lines = str(check(r"tr((A+B)'(A+B)) \ge 2 tr(A'B) + tr(A'A)", SQUARE)).splitlines()
    left, right = (x for x in lines if "Multiplied out" in x)
    assert "left" in left and r"B B^\top" in left and r"B B^\top" not in right


@pytest.mark.parametrize("claim", ["A^\top = A", "\frac{1}{2} A = A", "\nabla_x (x'x) = \beta"])
def test_a_string_that_is_not_raw_is_named(claim):
    assert "raw string" in check(claim).reason


def test_a_repair_that_examples_bear_out_is_not_offered_unless_proved(monkeypatch):
    assert check("x'Ay = y'Ax", VECTORS).hints
    assert not check("x'Ay = y'Ax", VECTORS, hints=False).hints
    monkeypatch.setattr(decide, "prove", lambda *a, **k: Attempt())
    assert not check("x'Ay = y'Ax", VECTORS).hints
    assert not check("(AB)' = A'B'", OBLONG).hints


def test_a_claim_about_spans_is_offered_its_hypothesis_first():
    verdict = check("colsp(A'VA) = colsp(A'V)", ["A : m x n", "V : m x m, symmetric"])
    assert "V is positive semidefinite" in verdict.hints[0]


@pytest.mark.parametrize(
    "claim, given",
    [
        ("dAB = (dA) B + A dB", SQUARE),
        ("d x'Ax = 2 x'A dx", ["A : n x n, symmetric, constant", "x : n x 1"]),
        (r"\log(1 + c)^2 = 2\log(1 + c)", ["c : scalar, positive"]),
        ("tr(A + B)(A - B) = tr(A - B)(A + B)", SQUARE),
    ],
)
def test_an_operator_whose_reach_decides_is_shown_with_brackets_both_ways(claim, given):
    verdict = check(claim, given)
    assert verdict.cause == "ambiguous"
    assert [check(hint.latex, given).status for hint in verdict.hints][:1] == ["proved"]
