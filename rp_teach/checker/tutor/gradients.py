"""From a differential that has been worked out, to the gradient or the Jacobian in it."""

from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import ONE
from rp_teach.checker.tutor import lines as ln
from rp_teach.checker.tutor.records import Move, Rule, Situation
from rp_teach.checker.tutor.rules import places
from rp_teach.checker.tutor.rules.transposes import flip

GATHER = Rule("gather what multiplies the differential", places.GRADIENTS)


def read_off(differential: Expr, derivative: Expr, situation: Situation) -> Expr | None:
    """Return the derivative, if dx is a factor of each term of the differential."""
    dx, found = ex.differential(derivative.args[1]), []
    for term in ln.terms_of(differential):
        number, scalars, factors = ln.term_of(term)
        moving = [x for x in scalars if ln.has_differential(x)]
        front = [ex.number(number), *(x for x in scalars if x not in moving)]
        chain = [*factors]
        if len(moving) == 1:
            chain += ln.factors_of(moving[0].args[0] if moving[0].op == "trace" else moving[0])
        if dx not in chain or sum(map(ln.has_differential, chain)) > 1 or moving[1:]:
            return None
        k = chain.index(dx)
        if chain[k + 1 :] and derivative.op != "gradient":
            return None
        chain = chain[k + 1 :] + chain[:k]  # A number may be cycled like a trace.
        if derivative.op == "gradient" and not dx.is_scalar:
            chain = [flip(x, situation) for x in chain[::-1]]
        unit = [] if chain else [ex.identity(derivative.shape[0])]
        found.append(ln.times(*front, *chain, *map(ln.tidy, unit)))
    return ln.total(found, derivative.shape)


def gather(differential: Expr, found: Expr, derivative: Expr) -> Move:
    """Write the differential in the form from which the derivative is read."""
    dx = ex.differential(derivative.args[1])
    if differential.op in ("trace", "matmul") or ln.is_zero(differential):
        line = differential
    elif dx.is_scalar:
        line = ex.matmul(found, dx) if found.shape[1] == ONE else ex.scale(dx, found)
    elif derivative.op == "jacobian":
        line = ex.matmul(found, dx)
    else:
        line = ex.matmul(ex.transpose(found), dx)
        line = line if line.is_scalar else ex.trace(line)
    return Move(GATHER, differential, line)
