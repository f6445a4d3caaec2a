"""Evaluate expressions and test givens with sympy alone, as a check on the checker's evaluator."""

from functools import reduce
from operator import add, mul

import sympy as sp


def length(size, sizes):
    return size.at(sizes)


def value(expr, sizes, matrices):
    """`matrices` holds each variable and, as "dX" and "d^2X", its differentials."""
    rows, cols = (length(size, sizes) for size in expr.shape)
    if expr.op == "differential":
        t = sp.Dummy("t", real=True)
        moved = dict(matrices)
        for name in {node.data for node in expr.walk() if node.op == "variable"}:
            for key, next_key in (name, f"d{name}"), (f"d{name}", f"d^2{name}"):
                if next_key in matrices:
                    moved[key] = matrices[key] + t * matrices[next_key]
        return _slope(value(expr.args[0], sizes, moved), t)
    if expr.op == "gradient":
        f, name, t = expr.args[0], expr.args[1].data, sp.Dummy("t", real=True)

        def partial(i, j):
            X = matrices[name].copy()
            X[i, j] += t
            return _slope(value(f, sizes, matrices | {name: X}), t)[0]

        return sp.Matrix(rows, cols, partial)
    args = [value(arg, sizes, matrices) for arg in expr.args]
    A, B = (*args, None, None)[:2]
    result = {
        "variable": lambda: matrices[expr.data],
        "number": lambda: sp.Rational(expr.data.numerator, expr.data.denominator),
        "size": lambda: sizes[expr.data],
        "named": lambda: A,
        "identity": lambda: sp.eye(rows),
        "ones": lambda: sp.ones(rows, 1),
        "zero": lambda: sp.zeros(rows, cols),
        "add": lambda: reduce(add, args),
        "scale": lambda: A[0] * B,
        "matmul": lambda: reduce(mul, args),
        "kron": lambda: sp.Matrix(sp.kronecker_product(A, B)),
        "hadamard": lambda: A.multiply_elementwise(B),
        "transpose": lambda: A.T,
        "inverse": lambda: A.inv(),
        "power": lambda: reduce(mul, [A] * expr.data, sp.eye(rows)),
        "size_power": lambda: A[0] ** B[0],
        "sqrt": lambda: sp.sqrt(A[0]),
        "trace": lambda: A.trace(),
        "vec": lambda: A.vec(),
        "det": lambda: A.det(method="berkowitz"),
        "log": lambda: sp.log(A[0]),
        "rank": lambda: A.rank(),
        "colsp": lambda: A * A.pinv(),
    }[expr.op]()
    return result if isinstance(result, sp.MatrixBase) else sp.Matrix([result])


def _slope(A, t):
    return A.diff(t).subs(t, 0)


def equal(A, B):
    return all(entry == 0 if entry.is_Rational else abs(entry.evalf(60)) < 1e-40 for entry in A - B)


def holds(equation, sizes, matrices):
    return equal(value(equation.left, sizes, matrices), value(equation.right, sizes, matrices))


PROPERTIES = {
    "symmetric": lambda A, dA: A == A.T and dA == dA.T,
    "diagonal": lambda A, dA: A.is_diagonal() and dA.is_diagonal(),
    "idempotent": lambda A, dA: A * A == A and A * dA + dA * A == dA,
    "orthogonal": lambda A, dA: sp.eye(A.rows) == A * A.T,
    "orthonormal columns": lambda A, dA: sp.eye(A.cols) == A.T * A and A.T * dA == -dA.T * A,
    "invertible": lambda A, dA: A.det() != 0,
    "full column rank": lambda A, dA: A.rank() == A.cols,
    "positive definite": lambda A, dA: A.is_positive_definite,
    "positive semidefinite": lambda A, dA: A.is_positive_semidefinite,
    "positive": lambda A, dA: A[0] > 0,
    "nonzero": lambda A, dA: A[0] != 0,
    "constant": lambda A, dA: dA.is_zero_matrix,
}


def assert_meets(givens, sizes, matrices):
    for name, declaration in givens.declarations.items():
        A = matrices[name]
        assert A.shape == tuple(length(size, sizes) for size in declaration.variable.shape)
        for word in declaration.properties:
            assert PROPERTIES[word](A, matrices.get(f"d{name}", 0 * A)), (name, word, A)
    for hypothesis in givens.hypotheses:
        assert holds(hypothesis, sizes, matrices), hypothesis.text


def assert_refutes(verdict, claim, givens):
    """The counterexample meets the givens, separates the sides, and has the values it shows."""
    sizes, matrices = verdict.sizes, verdict.counterexample
    assert_meets(givens, sizes, matrices)
    left, right = (value(side, sizes, matrices) for side in (claim.left, claim.right))
    assert not equal(left, right)
    if claim.left.op != "colsp":
        assert equal(left, verdict.values[0]) and equal(right, verdict.values[1])
