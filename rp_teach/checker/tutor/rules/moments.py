"""Means, variances and covariances."""

from collections.abc import Callable

from rp_teach.checker.operators import Trait, having
from rp_teach.checker.operators.dependence import conditioning, declared
from rp_teach.checker.printing import to_latex
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import ONE
from rp_teach.checker.terms.structure import names_in
from rp_teach.checker.tutor import lines as ln
from rp_teach.checker.tutor.lines import term_of, tidy, times
from rp_teach.checker.tutor.records import Citation, Rule, Situation
from rp_teach.checker.tutor.rules import places
from rp_teach.checker.tutor.rules.linear import passed_inwards
from rp_teach.checker.tutor.rules.traces import mirrored
from rp_teach.checker.tutor.rules.transposes import flip

_E, _VAR, _COV = r"\mathbb{E}", r"\operatorname{Var}", r"\operatorname{Cov}"
_GIVEN = "x, y : n x 1, random; A : n x n; b : n x 1"


def _random(e: Expr, situation: Situation) -> set[str]:
    """Return the random variables on which a value depends."""
    if e.op == "variable":
        return {e.data} & declared(situation.givens, "random")
    inside = conditioning(e) if e.op in having(Trait.MOMENT) else e.args
    return set[str]().union(*(_random(a, situation) for a in inside))


def _varies(moment: Expr, situation: Situation) -> Callable[[Expr], bool]:
    known = {x.data for x in conditioning(moment) if x.op == "variable"}
    return lambda e: bool(_random(e, situation) - known)


@Rule(
    "take constants out of the mean",
    places.MOMENTS,
    f"{_E}[Ax + b] = A {_E}[x] + b",
    _GIVEN,
    "expectation",
    "write it as one mean",
)
def linear(e: Expr, situation: Situation) -> Expr | None:
    (a, *given), varies = e.args, _varies(e, situation)
    return passed_inwards(a, varies, lambda x: ex.expectation(x, *given)) if varies(a) else a


def _with_column_last(a: Expr, varies: Callable[[Expr], bool], situation: Situation) -> list[Expr]:
    """Write a column as a constant matrix times a random column, if it is one."""
    number, scalars, factors = term_of(a)
    inside, outside = [x for x in scalars if varies(x)], [x for x in scalars if not varies(x)]
    chain = [*factors]
    if len(inside) == 1 and not any(map(varies, factors)):
        (only,), inside = inside, []
        is_backwards = only.op == "matmul" and not varies(only.args[-1])
        chain += ln.factors_of(mirrored(only, situation) if is_backwards else only)
    first = next((k for k, x in enumerate(chain) if varies(x)), len(chain))
    return [times(ex.number(number), *outside, *chain[:first]), times(*inside, *chain[first:])]


@Rule(
    "take constants out of the variance",
    places.MOMENTS,
    rf"{_VAR}(Ax + b) = A {_VAR}(x) A^\top",
    _GIVEN,
    "covariance",
    "write it as one variance",
)
def affine(e: Expr, situation: Situation) -> Expr | None:
    (a, b, *given), varies = e.args, _varies(e, situation)
    sides = [ln.total(filter(varies, ln.terms_of(x)), x.shape) for x in (a, b)]
    if any(map(ln.is_zero, sides)):
        return ex.zero(e.shape)
    (A, x), (B, y) = (_with_column_last(side, varies, situation) for side in sides)
    if (x, y) == (a, b):
        return None
    return times(A, ex.covariance(x, y, *given), B if B.is_scalar else tidy(ex.transpose(B)))


@Rule(
    "split the covariance",
    places.MOMENTS,
    f"{_COV}(x + y, x) = {_VAR}(x) + {_COV}(y, x)",
    _GIVEN,
    "covariance",
    "join the covariances",
)
def bilinear(e: Expr, situation: Situation) -> Expr | None:
    a, b, *given = e.args
    pairs = [ex.covariance(x, y, *given) for x in ln.terms_of(a) for y in ln.terms_of(b)]
    return ex.add(*pairs) if pairs[1:] else None


@Rule(
    "write the mean of a product with a covariance",
    places.MOMENTS,
    rf"{_E}[x y^\top] = {_COV}(x, y) + {_E}[x] {_E}[y]^\top",
    _GIVEN,
    "expectation",
    "write the covariance with means",
)
def second_moment(e: Expr, situation: Situation) -> Expr | None:
    (a, *given), varies = e.args, _varies(e, situation)
    number, scalars, factors = term_of(a)
    middle: tuple[Expr, ...] | None = None
    if a.op == "matmul" and a.is_scalar:  # x'Ay
        x, middle, y = flip(a.args[0], situation), a.args[1:-1], a.args[-1]
    elif a.op == "matmul" and len(factors) == 2:
        x, y = factors[0], flip(factors[1], situation)
    elif len(scalars) + len(factors) == 2 and scalars:
        x, y = *factors, *scalars
    else:
        return None
    is_pair = x.shape[1] == y.shape[1] == ONE and varies(x) and varies(y) and number == 1
    if not is_pair or any(map(varies, middle or ())):
        return None
    mean_x, mean_y = ex.expectation(x, *given), ex.expectation(y, *given)
    if middle is None:
        return ex.add(ex.covariance(x, y, *given), ex.matmul(mean_x, ex.transpose(mean_y)))
    spread = ex.trace(ex.matmul(*middle, ex.covariance(y, x, *given)))
    return ex.add(spread, ex.matmul(ex.transpose(mean_x), *middle, mean_y))


@Rule(
    "use independence",
    places.MOMENTS,
    f"{_COV}(x, y) = 0",
    f"{_GIVEN}; x, y : independent",
    "covariance",
)
def independent(e: Expr, situation: Situation) -> Expr | None:
    first, second = (_random(a, situation) for a in e.args[:2])
    is_apart = bool(first and second) and first.isdisjoint(second) and not e.args[2:]
    if is_apart and any(first | second <= set(group) for group in situation.givens.independent):
        situation.cited.append(Citation(f"${to_latex(e.args[0])}$ and ${to_latex(e.args[1])}$"))
        return ex.zero(e.shape)
    return None


@Rule(
    "average in two stages",
    places.MOMENTS,
    rf"{_E}[X u] = {_E}[X {_E}[u \mid X]]",
    rf"X : n x n, random; u : n x 1, random; {_E}[u \mid X] = 0",
    "expectation",
)
def tower(e: Expr, situation: Situation) -> Expr | None:
    """Condition on what a given conditions on, and take that out of the inner mean."""
    a, *given = e.args
    stated = (
        x for h in situation.givens.hypotheses for x in h.sides if x.op in having(Trait.MOMENT)
    )
    for known in map(conditioning, stated) if not given else ():
        if known and _random(a, situation) - names_in(*known):
            inner = ex.expectation(a, *known)
            return ex.expectation(linear.rewrite(inner, situation) or inner)
    return None


@Rule(
    "undo the conditioning",
    places.MOMENTS,
    rf"{_E}[{_E}[x \mid y]] = {_E}[x]",
    _GIVEN,
    "expectation",
    "average in two stages",
)
def iterated(e: Expr, situation: Situation) -> Expr | None:
    (a, *given) = e.args
    is_stated = any(
        x.op == "expectation" and x.args[1:] for h in situation.givens.hypotheses for x in h.sides
    )
    return ex.expectation(a.args[0]) if a.op == "expectation" and not (given or is_stated) else None
