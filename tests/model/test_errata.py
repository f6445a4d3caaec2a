"""Every counterexample on the errata page, and those on attainment and uniqueness, exactly."""

import numpy as np
import pytest
import sympy as sp
from sympy import Matrix, Rational, diag, eye, kronecker_product, ones, zeros

import rp_teach as rp
from rp_teach.model import literal

s, t = sp.symbols("s t", real=True)
A, INDEFINITE = Matrix([1, 1]), diag(1, -1)


def big_p(T, W):
    P1 = ones(T, T) / T
    return kronecker_product(eye(W.rows), eye(T) - P1) + kronecker_product(W, P1)


def J(X, F, Lam, W):
    """NT times the objective, with W = eta V."""
    e = (X - F * Lam.T).vec()
    return sp.simplify((e.T * big_p(X.rows, W) * e)[0])


def f_equation(X, Lam, W):
    """The matrix and the right side of Eq. 18."""
    design = kronecker_product(Lam, eye(X.rows))
    return design.T * big_p(X.rows, W) * design, design.T * big_p(X.rows, W) * X.vec()


def lam_equation(X, F, W):
    """The matrix and the right side of Eq. 20."""
    design = kronecker_product(eye(X.cols), F)
    return design.T * big_p(X.rows, W) * design, design.T * big_p(X.rows, W) * X.vec()


def solved(equation):
    """The only solution. Raises if the matrix is singular."""
    return sp.simplify(equation[0].inv() * equation[1])


def one(value):
    return Matrix([[value]])


def test_e1_lemma_a3_fails():
    assert INDEFINITE.is_symmetric() and INDEFINITE.det() != 0
    assert one(0) == A.T * INDEFINITE * A and one(2) == A.T * A


def test_e2_lemma_a4_fails():
    assert (A.T * INDEFINITE * A).rank() == 0 and Matrix([[1, -1]]) == A.T * INDEFINITE


def test_e3_the_proofs_take_roots_that_are_not_real():
    root = diag(1, sp.I)
    assert root * root == INDEFINITE
    assert (one(0), one(2)) == (A.T * root * root * A, A.T * root * INDEFINITE * root * A)
    complex_column = root * A
    assert (complex_column.T * complex_column).rank() < complex_column.rank()


def test_e4_step_b_needs_only_orthonormal_columns():
    U, L = Matrix([[1, 2], [2, 1], [2, -2]]) / 3, diag(s, t)
    assert eye(2) == U.T * U
    assert sp.expand(U * L * U.T * U * L * U.T - U * L * L * U.T) == zeros(3)


def test_e5_a_negative_eta_leaves_no_loadings():
    X, F = Matrix([0, 1]), Matrix([1, 0])
    assert lam_equation(X, F, one(-1)) == (one(0), one(-1))
    assert J(X, F, one(s), one(-1)) == 2 * s
    with pytest.raises(ValueError, match="Eq. 20 has no solution"):
        literal.loading_step(np.array(X, float), np.array(F, float), -1, np.eye(1))


def test_e6_symmetry_alone_leaves_no_factors():
    assert f_equation(Matrix([[1, 0]]), A, INDEFINITE) == (one(0), one(1))
    with pytest.raises(ValueError, match="Eq. 18 has no solution"):
        literal.factor_step(np.eye(1, 2), np.ones((2, 1)), 1, np.diag([1, -1]))


def test_e7_zero_loadings_make_every_factor_a_solution():
    assert f_equation(one(1), one(0), one(1)) == (one(0), one(0))


def test_e8_the_counts_are_not_multiplicities():
    T = N = rank = 1
    assert big_p(T, one(0)).eigenvals()[0] == 1 != N - rank
    assert big_p(T, one(1)).eigenvals()[1] == 1 != N * (T - 1)


def test_e9_the_lemma_holds_for_a_negative_weight_of_full_rank():
    assert big_p(3, one(-2)).eigenvals() == {-2: 1, 1: 2}


def test_e10_the_eigenvalues_are_not_square_roots():
    assert big_p(1, one(4)).eigenvals() == {4: 1}


def test_e11_the_misplaced_transpose_changes_the_answer():
    X, Lam = Matrix([[1, 0]]), Matrix([[0, 1], [2, 0]])
    inverse = (Lam.T * Lam).inv()
    assert list(X * Lam.T * inverse) == [0, 2]
    assert list(X * Lam * inverse) == list(solved(f_equation(X, Lam, eye(2)))) == [0, 1]


def test_e12_tildes_in_place_of_bars_lose_the_pricing_error():
    X, Lam, F, M1 = one(1), one(1), one(0), eye(1) - ones(1, 1)
    assert (M1 * X - Lam * M1 * F).norm() == 0 and J(X, F, Lam, one(1)) == 1
    with pytest.raises(sp.ShapeError):
        ones(3, 1) * ones(2, 1)  # the loadings times the centred factors, at T = 2 and K = 1


def test_e13_the_product_rule_needs_w_on_the_left():
    U, W, V = sp.Integer(1), sp.Integer(1), 1 + t
    right = U.diff(t) * W * V + U * W.diff(t) * V + U * W * V.diff(t)
    assert (U * V * V).diff(t).subs(t, 0) == 2 and right == (U * W * V).diff(t) == 1


def test_e14_the_loading_equation_has_order_kn():
    assert lam_equation(Matrix([[1, 0]]), one(1), eye(2))[0].shape == (2, 2)


def test_e15_the_restored_middle_expression_is_right():
    F, Lam = Matrix([t, t**2]), Matrix([1 + t, 3 * t, 2])
    middle = -F.diff(t) * Lam.T - F * Lam.T.diff(t)
    assert sp.expand((ones(2, 3) - F * Lam.T).diff(t) - middle) == zeros(2, 3)


def test_e16_an_indefinite_weight_gives_no_norm():
    x = Matrix([0, 1])
    assert (x.T * INDEFINITE * x)[0] < 0


def test_e17_the_prime_is_a_transpose():
    tall = Matrix([[1, 2], [2, 4], [0, 0]])
    assert Matrix.hstack(tall.T * tall, tall.T).rank() == (tall.T * tall).rank() == tall.rank()


def test_the_general_loading_step_solves_eq_20():
    X, W = Matrix([[1, 2], [0, -1], [3, 1]]), Matrix([[2, 1], [1, 3]])
    for F in (Matrix([1, 2, 0]), ones(3, 1), Matrix([[1, 2], [0, 0], [1, 2]])):
        H, mean = F * F.pinv(), ones(3, 1) / 3
        h = 3 * (mean.T * H * mean)[0]
        G, r = (1 - h) * eye(2) + h * W, X.T * (eye(3) - H) * mean
        transposed = F.pinv() * (X + ones(3, 1) * (G.pinv() * r).T * (W - eye(2)))
        left, right = lam_equation(X, F, W)
        assert left * transposed.vec() == right


def test_a_step_can_lose_rank():
    assert solved(f_equation(Matrix([[1, 0]]), Matrix([0, 1]), eye(2))) == one(0)


def test_a_singular_weight_can_leave_no_minimum():
    X, W, Lam = Matrix([[1, 1], [1, -1]]), diag(1, 0), Matrix([s, 1])
    assert J(X, Matrix([1 / s + 1, 1 / s - 1]), Lam, W) == 2 * s**2
    Y = Matrix(2, 2, sp.symbols("y:4"))
    (exact_fit,) = sp.solve(big_p(2, W) * (X - Y).vec(), list(Y), dict=True)
    assert sp.expand(Y.subs(exact_fit).det()) == -2
    following = solved(lam_equation(X, solved(f_equation(X, Lam, W)), W))
    assert sp.simplify(following[0] / following[1] - s * (1 + s**2) / ((1 + s**2) ** 2 + s**2)) == 0


def test_only_the_product_is_identified():
    F, Lam, R = Matrix([[1, 2], [0, 1], [3, 1]]), Matrix([[1, 0], [2, 5]]), Matrix([[1, s], [0, 2]])
    assert sp.expand(F * R * (Lam * R.inv().T).T) == F * Lam.T


def test_a_singular_weight_leaves_a_factor_mean_free():
    X, F, Lam, W = Matrix([[1, 2], [3, 5]]), Matrix([1, 0]), Matrix([0, 1]), diag(1, 0)
    assert J(X, F + s * ones(2, 1), Lam, W) == J(X, F, Lam, W)


def test_tied_eigenvalues_give_many_optima():
    u = Matrix([sp.cos(t), sp.sin(t)])
    assert J(eye(2), u, u, eye(2)) == 1
    assert 4 * rp.fit(np.eye(2), 1, eta=1).objective == pytest.approx(1)


def test_a_definite_weight_can_have_a_local_minimum():
    X, W, Lam = Matrix([[1, 2], [-1, 2]]), diag(1, Rational(1, 3)), Matrix([1, t])
    g = J(X, solved(f_equation(X, Lam, W)), Lam, W)
    below = (1 + t**2) * (3 + t**2)
    assert sp.simplify(g - Rational(8, 3) - 2 * t**2 * (5 - t**2) / (3 * below)) == 0
    assert sp.simplify(g - 2 - (2 + 6 * t**2) / below) == 0
    trap = Matrix([1, 0])
    assert solved(f_equation(X, trap, W)) == Matrix([1, -1])
    assert solved(lam_equation(X, Matrix([1, -1]), W)) == trap
    assert J(X, Matrix([2, 2]), Matrix([0, 1]), W) == 2
