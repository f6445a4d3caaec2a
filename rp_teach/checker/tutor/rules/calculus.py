"""Differentials and gradients."""

from rp_teach.checker.operators import OPERATORS, Trait, having
from rp_teach.checker.operators.dependence import free_variables
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.expr import Expr, with_operands
from rp_teach.checker.terms.structure import replaced
from rp_teach.checker.tutor import lines as ln
from rp_teach.checker.tutor.lines import term_of, tidy, times
from rp_teach.checker.tutor.records import Rule, Situation
from rp_teach.checker.tutor.rules import places
from rp_teach.checker.tutor.rules.brackets import cite_definition, collect
from rp_teach.checker.tutor.rules.linear import passed_inwards
from rp_teach.checker.tutor.rules.traces import trace_of_sum

_TR, _D = r"\operatorname{tr}", r"\mathrm{d}"
_GIVEN = "X, Y : n x n, invertible; A : n x n, constant"


def must_wait(e: Expr) -> bool:
    """Say whether a derivative has another inside it that is still to be worked out."""
    derivatives = having(Trait.DERIVATIVE)
    return e.op in derivatives and any(
        x.op in derivatives and (x.op, x.args[0].op) != ("differential", "variable")
        for x in ln.parts_of(e.args[0])
    )


def moves(e: Expr, situation: Situation) -> bool:
    """A free variable moves in a straight line, so its differential does not move."""
    if e.op == "differential" and e.args[0].op == "variable":
        return e.args[0].data not in free_variables(situation.givens)
    if e.op == "variable":
        return e.data in situation.moving
    return any(moves(a, situation) for a in e.args)


def _cite_constants(product: Expr, situation: Situation) -> None:
    for x in (product, *term_of(product).factors):
        situation.has(x, "constant")


@Rule(
    "use that a constant does not move",
    places.DIFFERENTIALS,
    f"({_D}A) X + {_D}Y = {_D}Y",
    _GIVEN,
    "differential",
)
def of_constant(e: Expr, situation: Situation) -> Expr | None:
    (a,) = e.args
    if moves(a, situation):
        return None
    _cite_constants(a, situation)
    return ex.zero(e.shape)


@Rule(
    "take d inside",
    places.DIFFERENTIALS,
    f"{_D}{_TR}(AX + Y) = {_TR}(A \\, {_D}X + {_D}Y)",
    _GIVEN,
    "differential",
    "take d outside",
    of_constant,
)
def linear(e: Expr, situation: Situation) -> Expr | None:
    (a,) = e.args
    if not moves(a, situation):
        return None
    _cite_constants(a, situation)
    if a.op in ("sum", "expectation"):
        return with_operands(a, [ex.differential(a.args[0]), *a.args[1:]])
    return passed_inwards(a, lambda x: moves(x, situation), ex.differential)


@collect
def collect_to_differentiate(e: Expr, situation: Situation) -> Expr | None:
    """Spare differentiating the same term twice."""
    is_open = any(x.op == "differential" and x.args[0].args for x in ln.parts_of(e))
    return collect.rewrite(e, situation) if is_open else None


@Rule(
    "use the product rule",
    places.DIFFERENTIALS,
    f"{_D}(XY) = ({_D}X) Y + X \\, {_D}Y",
    _GIVEN,
    "differential",
    "use the product rule",
    trace_of_sum,
)
def product_rule(e: Expr, situation: Situation) -> Expr | None:
    (a,) = e.args
    if a.op not in having(Trait.PRODUCT):
        return None
    parts = list(a.args)
    if a.op == "scale":
        number, scalars, factors = term_of(a)
        parts = [ex.number(number), *scalars, ln.Term(factors=factors).written(a.shape)]
    terms = []
    for k in (k for k, x in enumerate(parts) if moves(x, situation)):
        new = [*parts[:k], tidy(ex.differential(parts[k])), *parts[k + 1 :]]
        terms.append(times(*new) if a.op == "scale" else with_operands(a, new))
    return ex.add(*terms)


_INVERSE, _DET, _CHAIN = "differentiate the inverse", "use Jacobi's formula", "use the chain rule"


@Rule(
    _INVERSE,
    places.DERIVATIVES,
    f"{_D}(X^{{-1}}) = -X^{{-1}} ({_D}X) X^{{-1}}",
    _GIVEN,
    "differential",
    _INVERSE,
)
def of_inverse(e: Expr, situation: Situation) -> Expr | None:
    (a,) = e.args
    is_inverse = a.op == "inverse"
    return ex.negate(ex.matmul(a, ex.differential(a.args[0]), a)) if is_inverse else None


@Rule(
    _DET,
    places.DERIVATIVES,
    rf"{_D}\det(X) = \det(X) {_TR}(X^{{-1}} {_D}X)",
    _GIVEN,
    "differential",
    _DET,
)
def of_det(e: Expr, situation: Situation) -> Expr | None:
    (a,) = e.args
    det = a.args[0] if a.op == "log" else a
    if det.op != "det":
        return None
    growth = ex.trace(ex.matmul(ex.inverse(det.args[0]), ex.differential(det.args[0])))
    return growth if a.op == "log" else ex.scale(det, growth)


@Rule(
    _CHAIN,
    places.DERIVATIVES,
    rf"{_D}\log(u) = \frac{{{_D}u}}{{u}}",
    "u : scalar, positive",
    "differential",
    _CHAIN,
)
def chain_rule(e: Expr, situation: Situation) -> Expr | None:
    (a,) = e.args
    rule = OPERATORS[a.op].derivative
    if rule and a.is_scalar and a.op in ("log", "exp", "sqrt", "abs", "power", "size_power"):
        return rule(a, 0, ex.differential(a.args[0]))
    return None


@Rule(
    "differentiate a definition",
    places.DIFFERENTIALS,
    f"A \\, {_D}E = -A A \\, {_D}X",
    f"{_GIVEN}; E := A - AX",
    "differential",
    "differentiate a definition",
)
def of_name(e: Expr, situation: Situation) -> Expr | None:
    return situation.derivative(e) if e.args[0].op == "named" else None


@Rule(
    "use the definition",
    places.BRACKETS,
    f"{_D}E = {_D}(A - AX)",
    f"{_GIVEN}; E := A - AX",
    "differential",
    "recognise a definition",
)
def unfold_moving(e: Expr, situation: Situation) -> Expr | None:
    if e.args[0].op != "named":
        return None
    cite_definition(e.args[0], situation)
    return ex.differential(e.args[0].args[0])


_READ_OFF = "read off the derivative"


@Rule(
    _READ_OFF,
    places.GRADIENTS,
    rf"\nabla_X {_TR}(AX) = A^\top",
    _GIVEN,
    "gradient jacobian",
    _READ_OFF,
)
def read_off(e: Expr, situation: Situation) -> Expr | None:
    return situation.derivative(e)


@Rule("put in the point", places.DERIVATIVES, on="at")
def at_a_point(e: Expr, situation: Situation) -> Expr | None:
    f, *pairs = e.args
    if any(x.op == "named" or x.op in having(Trait.DERIVATIVE) for x in ln.parts_of(f)):
        return None
    return replaced(f, dict(zip(pairs[::2], pairs[1::2], strict=True)))
