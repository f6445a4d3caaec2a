"""Differentials and gradients come out right, and as a person would write them."""

import math

import pytest
from support.prover_claims import FOLDER, claims

from rp_teach.checker.elaborate import read_expression, read_givens
from rp_teach.checker.examples.search import Search
from rp_teach.checker.limits import Meter
from rp_teach.checker.printing import to_latex
from rp_teach.checker.terms.claims import Relation
from rp_teach.checker.tutor.simplest import simplest

GIVENS = [
    *["X : T x N, constant", "F : T x K", "L : N x K", "A : N x N", "S : N x N, symmetric"],
    *["x : N x 1", "y : T x 1", "c : scalar", "C : N*N x N*N"],
    *[r"P_1 := \frac{1}{T} \mathbb{1}_T \mathbb{1}_T^\top", "M_1 := I_T - P_1"],
]


def simplified(text):
    givens = read_givens(GIVENS)
    return to_latex(simplest(read_expression(text, givens), givens, math.inf))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\nabla_F \|M_1 (X - F L^\top)\|_F^2", r"-2 M_1 (X - F L^\top) L"),
        (r"\nabla_x \|y - Xx\|_2^2", r"-2 X^\top (y - X x)"),
        (r"\nabla_x (x^\top S x)", "2 S x"),
        (r"\nabla_A \log\det A", r"A^{-\top}"),
        (r"\nabla_A \operatorname{tr}(A \otimes S)", r"\operatorname{tr}(S) I_N"),
        (r"\nabla_A \operatorname{tr}(S)", r"0_{N \times N}"),
        (r"\nabla_c (c^3)", "3 c^2"),
        (r"\mathrm{d}(A^{-1})", r"-A^{-1} (\mathrm{d}A) A^{-1}"),
        (r"\mathrm{d}\operatorname{tr}(F (F^\top F)^{-1} F^\top)", "0"),
    ],
)
def test_the_result_is_the_one_in_the_textbook(text, expected):
    assert simplified(text) == expected


def test_results_agree_with_exact_evaluation_and_have_d_on_variables_only():
    sides = {
        (claim.given, side): givens
        for claim in claims([FOLDER / "calculus.txt", FOLDER / "mixed.txt"])
        for equation, givens, _ in [claim.read()]
        if (side := equation.left).op in ("differential", "gradient")
    }
    assert len(sides) > 50
    for (_, side), givens in sides.items():
        result = simplest(side, givens, math.inf)
        assert all(node.op != "gradient" for node in result.walk())
        moved = [node.args[0].op for node in result.walk() if node.op == "differential"]
        assert set(moved) <= {"variable", "differential"}
        search = Search(Relation(side, result), givens, (), Meter())
        assert not search.quick() and search.tried, to_latex(side)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"\mathrm{d}\operatorname{rank}(A)", "rank has no rule of differentiation"),
        (r"\mathrm{d}(S^{1/2})", "root of a matrix"),
    ],
)
def test_a_refusal_names_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        simplified(text)
