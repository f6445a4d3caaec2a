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
        ("dAB = (dA) B + A dB", SQUARE, "Check the brackets"),
        ("d x'Ax = 2 x'A dx", ["A : n x n, symmetric, constant", "x : n x 1"], "brackets"),
        ("(AB)' = A'B'", OBLONG, "Swap the order"),
        ("(AB)' = B A'", OBLONG, "Add a transpose"),
        ("A I_m = I_m A", OBLONG, "size of an identity"),
    ],
)
def test_a_slip_is_named_and_its_repair_is_true(claim, given, words):
    verdict = check(claim, given)
    assert not verdict and words in verdict.hints[0]
    assert check(verdict.hints[0].latex, given)


@pytest.mark.parametrize(
    "claim, given, words",
    [
        (r"\nabla_x (x'Ax) = 2Ax", VECTORS, "true if A is symmetric"),
        ("d(AB) = A dB", SQUARE, "true if A is constant"),
        (r"cA = cB \Rightarrow A = B", [*SQUARE, "c : scalar"], "true if c is nonzero"),
        (r"Ax = Ay \Rightarrow x = y", VECTORS, "true if A is invertible"),
        ("(A + B)(A - B) = A^2 - B^2", SQUARE, "true if A and B commute"),
        ("(AB)' = BA", SQUARE, "true if A is symmetric and B is symmetric"),
    ],
)
def test_a_missing_hypothesis_is_named(claim, given, words):
    assert any(words in hint for hint in check(claim, given).hints)


@pytest.mark.parametrize(
    "claim, given, absent",
    [
        ("d(A^2) = 2 A dA", ["A : n x n"], "constant"),  # which would leave 0 = 0
        ("A' = A", ["A : n x n"], "transpose"),  # which would leave A = A
        ("P = Q", ["P : n x n, idempotent", "Q : n x n, idempotent", "PQ = Q"], "inverse"),
        (r"\nabla_A tr(AB) = AB", SQUARE, "A is symmetric"),  # which has no gradient
    ],
)
def test_no_hint_empties_the_claim(claim, given, absent):
    verdict = check(claim, given)
    assert verdict.status == "refuted" and not any(absent in hint for hint in verdict.hints)


def test_a_repair_that_examples_bear_out_is_not_offered_unless_proved(monkeypatch):
    assert check("x'Ay = y'Ax", VECTORS).hints
    assert not check("x'Ay = y'Ax", VECTORS, hints=False).hints
    monkeypatch.setattr(decide, "prove", lambda *a, **k: Attempt())
    assert not check("x'Ay = y'Ax", VECTORS).hints
    assert not check("(AB)' = A'B'", OBLONG).hints
