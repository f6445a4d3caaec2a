"""What d, a sum and an expectation share: each passes through sums and constant factors."""

from collections.abc import Callable

from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.expr import Expr, with_operands
from rp_teach.checker.tutor.lines import Term, factors_of, term_of, tidy, times

_PASSED = ("trace", "transpose", "vec", "diag", "diagonal", "entry")


def passed_inwards(
    a: Expr, varies: Callable[[Expr], bool], operate: Callable[[Expr], Expr]
) -> Expr | None:
    """Return `operate(a)` with what does not vary taken outside, or None if there is nothing."""
    if a.op in ("add", "block"):
        return with_operands(a, list(map(operate, a.args)))
    if a.op in _PASSED:
        return with_operands(a, [operate(a.args[0]), *a.args[1:]])
    if a.op in ("kron", "hadamard") and not all(map(varies, a.args)):
        return with_operands(a, [operate(x) if varies(x) else x for x in a.args])
    number, scalars, factors = term_of(a)
    inside = [x for x in scalars if varies(x)]
    outside = [ex.number(number), *(x for x in scalars if not varies(x))]
    if len(inside) == 1 and a.is_scalar and inside[0].op == "matmul":
        factors, inside = factors_of(inside[0]), []
    places = [k for k, x in enumerate(factors) if varies(x)]
    if not places:
        core, rest = times(*inside), Term(factors=factors).written(a.shape)
        return None if core == a else times(*outside, tidy(operate(core)), rest)
    first, last = places[0], places[-1] + 1
    core = times(*inside, *factors[first:last])
    if core == a:
        return None
    return times(*outside, *factors[:first], tidy(operate(core)), *factors[last:])
