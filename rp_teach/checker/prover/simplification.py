"""Differentials and gradients worked out, and written as a person would write them."""

from __future__ import annotations

from contextlib import suppress

from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.claims import Givens
from rp_teach.checker.terms.expr import Expr

from .budget import GiveUp, allow, spend
from .calculus import Calculus, inner_first, with_operands
from .knowledge import Knowledge
from .readback import write
from .tidying import Tidier

_WORK = 1_000_000


def simplify(expr: Expr, givens: Givens, deadline: float | None = None) -> Expr:
    """Return an equal expression with no gradient, and with d on variables only.

    Defined names and bracketed sums are kept where possible. The differential of a determinant is
    written with the inverse, so it holds where that exists. Raises ValueError with the cause if
    the result cannot be found or written.
    """
    try:
        with allow(_WORK, deadline):
            return _simplified(expr, givens, deadline)
    except GiveUp as stop:
        raise ValueError(f"This cannot be worked out: {stop}.") from None
    except RecursionError:
        raise ValueError("This cannot be worked out: it is nested too deeply.") from None


def _simplified(expr: Expr, givens: Givens, deadline: float | None) -> Expr:
    calculus = Calculus(givens, invertible=lambda e: True)
    pushed = calculus.eliminate(expr)
    known = Knowledge(givens, (), (pushed,), (expr,))
    known.update()
    tidier = Tidier(known)
    done: dict[Expr, Expr] = {}
    for node in inner_first(pushed):
        own = with_operands(node, [done[operand] for operand in node.args])
        done[node] = _gradient(own, calculus, known) if node.op == "gradient" else own
    tidy = tidier.tidy(done[pushed])
    # Multiplying out is better only when most of the expression then cancels.
    with suppress(GiveUp), allow(_WORK // 20, deadline):
        expanded = write(known.alphabet, known.rewriter.reduce(known.form(tidy)))
        if expanded and 2 * _length(expanded) <= _length(tidy):
            return tidier.tidy(expanded)
    return tidy


def _length(e: Expr) -> int:
    spend()
    return 1 if e.op == "named" or not e.args else sum(map(_length, e.args))


def _gradient(e: Expr, calculus: Calculus, known: Knowledge) -> Expr:
    f, x = e.args
    direction = ex.variable("direction", x.shape)
    if (change := calculus.along(f, x, direction)) is None:
        return ex.zero(x.shape)
    if x.is_scalar:
        return calculus.along(f, x, ex.number(1)) or ex.zero(x.shape)
    if (result := _pull_back(change, direction)) is not None:
        return result
    for node in change.walk():
        if node.op == "inverse":
            known.form(node)
    if (result := write(known.alphabet, known.form(e))) is None:
        raise GiveUp("the gradient needs a partial trace or a commutation matrix")
    return result


def _pull_back(change: Expr, direction: Expr) -> Expr | None:
    """Return G with change = tr(G' direction), or None if a vec or a Kronecker product hides it.

    This is reverse-mode differentiation: each subexpression gets the weight that it has in the
    whole, and passes it on to the operand that holds the direction.
    """
    nodes = inner_first(change)
    holding = {direction}
    for node in nodes:
        if holding.intersection(node.args):
            holding.add(node)
    weights = {change: [ex.number(1)], direction: []}
    for node in reversed(nodes):
        for i, operand in enumerate(node.args):
            if operand in holding:
                if (passed := _passed_on(node, i, ex.add(*weights[node]))) is None:
                    return None
                weights.setdefault(operand, []).append(passed)
    return ex.add(ex.zero(direction.shape), *weights[direction])


def _passed_on(e: Expr, i: int, weight: Expr) -> Expr | None:
    match e.op:
        case "add":
            return weight
        case "transpose":
            return ex.transpose(weight)
        case "trace":
            return ex.scale(weight, ex.identity(e.args[0].shape[0]))
        case "scale" if i == 1:
            return ex.scale(e.args[0], weight)
        case "scale":
            return ex.trace(ex.matmul(ex.transpose(weight), e.args[1]))
        case "hadamard":
            return ex.hadamard(weight, e.args[1 - i])
        case "matmul":
            before = [ex.transpose(a) for a in reversed(e.args[:i])]
            after = [ex.transpose(a) for a in reversed(e.args[i + 1 :])]
            return ex.matmul(*before, weight, *after)
    return None
