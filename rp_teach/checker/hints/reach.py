"""The other ways to read how far an operator reaches: tr(A)B as tr(AB), log(c)^2 as log(c^2)."""

from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from itertools import islice, product

from rp_teach.checker.hints.edits import places
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.claims import Relation
from rp_teach.checker.terms.expr import Expr, ShapeError

REACHING = ("differential", "trace", "det", "vec", "log", "exp", "rank", "expectation")
MAX_READINGS = 12  # of one side


def other_readings(claim: Relation) -> Iterator[Relation]:
    """Yield the claim with one or more of its operators reaching further, the fewest first."""
    sides = [list(enumerate(islice(_readings(side), MAX_READINGS))) for side in claim.sides]
    for (_, left), (_, right) in sorted(product(*sides), key=lambda p: p[0][0] + p[1][0])[1:]:
        with suppress(ShapeError):
            yield Relation(left, right, claim.sign)


def _readings(side: Expr) -> Iterator[Expr]:
    found = [side]
    for reading in found:
        yield reading
        for place in islice(places(reading), 100):
            for wider in _widened(place.node):
                with suppress(ShapeError):
                    new = place.replaced(wider)
                    found += [new] * (new not in found)


def _applied(call: Expr, operand: Expr) -> Expr:
    return getattr(ex, call.op)(operand, *call.args[1:])


def _factors(e: Expr) -> list[Expr]:
    return [x for a in e.args for x in _factors(a)] if e.op in ("scale", "matmul") else [e]


def _times(a: Expr, b: Expr) -> Expr:
    return ex.scale(a, b) if a.is_scalar else ex.scale(b, a) if b.is_scalar else ex.matmul(a, b)


def _widened(node: Expr) -> Iterator[Expr]:
    if node.op in ("power", "size_power", "inverse") and node.args[0].op in REACHING:
        call, *exponent = node.args
        with suppress(ShapeError):
            inner = call.args[0]
            if inner.shape[0] == inner.shape[1]:
                yield _applied(call, Expr(node.op, inner.shape, (inner, *exponent), node.data))
    factors = _factors(node)
    for k, call in enumerate(factors[:-1]):
        if call.op == "transpose" and call.args[0].op == "differential":
            call = ex.differential(ex.transpose(call.args[0].args[0]))
        for end in range(len(factors), k + 1, -1) if call.op in REACHING else ():
            with suppress(ShapeError):
                whole = _applied(call, reduce(_times, factors[k + 1 : end], call.args[0]))
                yield reduce(_times, [*factors[:k], whole, *factors[end:]])
