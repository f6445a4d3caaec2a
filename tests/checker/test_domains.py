"""A later line may need more to exist than the one before it only on a negligible set."""

from functools import partial

import pytest

import rp_teach as rp

check = partial(rp.check, time_limit=120)  # a busy machine must not change a verdict
TALL = ["X : n x k, full column rank", "y : n x 1"]
SQUARE = ["A, B : n x n"]
SCALARS = ["a, b, c : scalar"]


@pytest.mark.parametrize(
    "claim, given, words",
    [
        (r"\log(ab) = \log a + \log b", SCALARS, "is not positive"),
        (r"c = \sqrt{c}\sqrt{c}", SCALARS, "c is negative"),
        (r"\log(c^2) = 2 \log c", SCALARS, "c is not positive"),
        (r"X(X'X)^{-1}X' = XX'(XX')^{-1}", TALL, "has no inverse"),
        (r"I_n = (yy')^{-1} yy'", TALL, "has no inverse"),
        (r"I_n = (A - A')^{-1} (A - A')", SQUARE, "has no inverse"),  # at every odd size
        (r"I_n = (I + Q)^{-1} (I + Q)", ["Q : n x n, orthogonal"], "has no inverse"),
        (r"P = P P^{-1} P", ["P : n x n, idempotent"], "has no inverse"),
        (r"1 = \frac{n - 1}{n - 1}", SQUARE, "is zero"),
        (r"1 = \frac{c + \lvert c \rvert}{c + \lvert c \rvert}", SCALARS, "is zero"),
        (r"rank(A) = rank(A A^{-1} A)", SQUARE, "A has no inverse"),
        (r"A = A^{1/2} A^{1/2}", ["A : n x n, symmetric"], "no square root"),
        (r"B = (AB)^{-1} A B B", [*SQUARE, "AB = 0"], "has no inverse"),
    ],
)
def test_a_side_that_is_missing_on_a_whole_region_is_shown(claim, given, words):
    verdict = check(claim, given, hints=False)
    assert verdict.status == "undecided" and words in verdict.example.finding
    assert verdict.values[0] is not None and verdict.values[1] is None


@pytest.mark.parametrize(
    "claim, given",
    [
        ("(AB)^{-1} = B^{-1} A^{-1}", SQUARE),
        ("(I + AB)^{-1} A = A (I + BA)^{-1}", ["A : m x n", "B : n x m"]),
        ("A = B^{-1} B A", SQUARE),
        (r"\log a + \log b = \log(ab)", SCALARS),
        ("I_k = H X", ["X : n x k", "H := (X'X)^{-1} X'"]),
        ("(X'X)^{-1} X'X = I_k = X'X (X'X)^{-1}", ["X : n x k"]),
        (r"1 = \frac{a - b}{a - b}", SCALARS),
    ],
)
def test_what_fails_on_a_negligible_set_or_was_assumed_at_the_start_is_proved(claim, given):
    assert check(claim, given)


@pytest.mark.parametrize(
    "claim, given",
    [
        (r"c = \sqrt{c}\sqrt{c} = \sqrt{-c}\sqrt{-c} = -c", SCALARS),
        (r"X(X'X)^{-1}X' = XX'(XX')^{-1} = I", TALL),
        ("rank(A) = rank(A A^{-1}) = n", SQUARE),
    ],
)
def test_the_two_ends_of_a_chain_are_tested_against_each_other(claim, given):
    verdict = check(claim, given, hints=False)
    assert verdict.status == "refuted" and verdict.first_bad.number == 1
    assert "first expression" in str(verdict) and verdict.values[0] != verdict.values[1]


def test_a_step_between_equations_may_not_take_a_root_that_may_not_exist():
    verdict = check(r"c^2 = 1 \Rightarrow \sqrt{c^3} = 1", SCALARS, hints=False)
    assert verdict.status == "refuted" and verdict.counterexample["c"][0] == -1


@pytest.mark.parametrize(
    "claim, given",
    [
        (r"\log(ab) = \log a + \log b", SCALARS),
        (r"c = \sqrt{c}\sqrt{c}", SCALARS),
        (r"A^\top (A A^\top)^{-1} A = (A^\top A)^{-1} A^\top A", ["A : m x n"]),
    ],
)
def test_the_given_that_is_offered_can_be_pasted(claim, given):
    (hint,) = check(claim, given).hints
    assert check(claim, [*given, *hint.givens])
