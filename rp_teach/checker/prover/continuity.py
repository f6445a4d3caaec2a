"""Proof by continuity: what holds for almost all values holds wherever it is defined."""

from __future__ import annotations

from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.claims import Givens
from rp_teach.checker.terms.expr import Expr

from .calculus import CURVED, contains, inner_first, with_operands
from .knowledge import Knowledge

CONTINUITY = "both sides are continuous, so singular matrices and zero scalars follow as limits"


def usual_inverses(nodes: list[Expr], givens: Givens) -> tuple[Expr, ...]:
    """List inverses that exist on a dense set, for a claim with no hypothesis or premise.

    The variables range over linear spaces, or convex parts of them that have an interior. There a
    polynomial that is not zero at one point of the space is not zero on a dense set.
    """
    variables = [node for node in nodes if node.op == "variable"]
    if any(givens.declarations[x.data].properties & CURVED for x in variables):
        return ()
    if any(node.op in ("sqrt", "rank", "colsp") for node in nodes):
        return ()
    candidates = [x for x in variables if x.shape[0] == x.shape[1]]
    candidates += [node.args[0] for node in nodes if node.op == "det"]
    rough = ("inverse", "log", "size_power", "differential", "gradient")
    return tuple(
        ex.inverse(e)
        for e in dict.fromkeys(candidates)
        if not contains(e, *rough) and any(_invertible_at(e, unit) for unit in (True, False))
    )


def _invertible_at(e: Expr, unit: bool) -> bool:
    """Put zero for the variables or, with `unit`, the identity for the square ones."""
    done: dict[Expr, Expr] = {}
    for node in inner_first(e):
        if node.op != "variable":
            done[node] = with_operands(node, [done[operand] for operand in node.args])
        elif unit and node.shape[0] == node.shape[1]:
            done[node] = ex.identity(node.shape[0])
        else:
            done[node] = ex.zero(node.shape)
    known = Knowledge(Givens(), (), (done[e],))
    return known.inverses.exists(known.form(done[e]))
