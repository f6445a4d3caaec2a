"""Write a semidefinite matrix as L L' with a rational L, and recognise such a product."""

from math import isqrt

from flint import fmpq, fmpq_mat

from rp_teach.checker.examples import matrices
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.expr import Expr


def factor(S: fmpq_mat, width: int) -> fmpq_mat | None:
    """Return an L of at most `width` columns with L L' = S, if one turns up.

    Each pivot of S is a sum of at most four squares, and takes a column for each.
    """
    if (terms := matrices.squares(S)) is None:
        return None
    columns = []
    for d, column in terms:
        splits = (_squares(int(d.p * d.q), count) for count in range(1, 5))
        roots = next(filter(None, splits), None)
        if roots is None:
            return None
        columns += [column * fmpq(root, d.q) for root in roots]
    if len(columns) > width:
        return None
    return matrices.blocks([columns]) if columns else fmpq_mat(S.nrows(), 1)


def _squares(n: int, count: int) -> list[int] | None:
    """Look, among the largest roots only, for `count` numbers whose squares add up to n."""
    top = isqrt(n)
    if count == 1:
        return [top] if top * top == n else None
    for root in range(top, max(top - 8, 0), -1):
        if rest := _squares(n - root * root, count - 1):
            return [root, *rest]
    return None


def gram_factor(e: Expr) -> Expr | None:
    """Return F if the expression is written as F F', or as the square of a scalar F."""
    if e.op == "power" and e.is_scalar and e.data == 2:
        return e.args[0]
    if e.op in ("matmul", "scale") and len(e.args) == 2:
        a, b = e.args
        if b == ex.transpose(a) or a == ex.transpose(b) or (a == b and a.is_scalar):
            return a
    return None
