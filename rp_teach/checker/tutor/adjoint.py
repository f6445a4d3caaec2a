"""A gradient as a formula, with no steps. It serves where the rules find none."""

from rp_teach.checker.operators.calculus import Calculus
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.structure import inner_first


def gradient_of(e: Expr, calculus: Calculus) -> Expr | None:
    f, x = map(calculus.worked_out, e.args)
    if x.is_scalar:
        return calculus.worked_out(e)
    direction = ex.variable("direction", x.shape)
    return _pull_back(calculus.along(f, x, direction), direction)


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
