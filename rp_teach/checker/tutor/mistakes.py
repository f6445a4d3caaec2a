"""Wrong rules that students often use, each with the right one."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.claims import Givens
from rp_teach.checker.terms.expr import Expr, ShapeError
from rp_teach.checker.tutor import lines as ln
from rp_teach.checker.tutor.records import Rule
from rp_teach.checker.tutor.rules import (
    brackets,
    calculus,
    functions,
    inverses,
    kronecker,
    moments,
    traces,
    transposes,
)
from rp_teach.checker.tutor.stepper import Stepper

_TR, _VEC, _D, _VAR = (
    r"\operatorname{tr}",
    r"\operatorname{vec}",
    r"\mathrm{d}",
    r"\operatorname{Var}",
)


class Mistake(NamedTuple):
    """`make` does the wrong thing to the operand of an `outer` operation, if that is an `inner`."""

    name: str
    wrong: str
    instead: str  # what is true, as words with formulas
    rule: Rule  # the one to practise
    outer: str
    inner: str
    make: Callable[[Expr], Expr]


def _each(operate: Callable[[Expr], Expr], join: Callable[..., Expr]) -> Callable[[Expr], Expr]:
    return lambda a: join(*map(operate, a.args))


def _square_of_sum(middle: int) -> Callable[[Expr], Expr]:
    def make(a: Expr) -> Expr:
        A, B = a.args[0], ex.add(*a.args[1:])
        return ex.add(
            ex.matmul(A, A), ex.scale(ex.number(middle), ex.matmul(A, B)), ex.matmul(B, B)
        )

    return make


def _scaled(operate: Callable[[Expr], Expr]) -> Callable[[Expr], Expr]:
    return lambda a: ex.scale(a.args[0], operate(a.args[1]))


def _variance(x: Expr) -> Expr:
    return ex.covariance(x, x)


def _d(a: Expr) -> Expr:
    return ex.differential(a.args[0])


def _reversed(a: Expr, operate: Callable[[Expr], Expr]) -> Expr:
    return ex.kron(*map(operate, a.args[::-1]))


_ORDER = "The order reverses: ${}$."
MISTAKES = (
    Mistake(
        "a transpose that keeps the order",
        r"(AB)^\top = A^\top B^\top",
        _ORDER.format(r"(AB)^\top = B^\top A^\top"),
        transposes.transpose,
        "transpose",
        "matmul",
        _each(ex.transpose, ex.matmul),
    ),
    Mistake(
        "an inverse that keeps the order",
        "(AB)^{-1} = A^{-1} B^{-1}",
        _ORDER.format("(AB)^{-1} = B^{-1} A^{-1}"),
        inverses.inverse_of_product,
        "inverse",
        "matmul",
        _each(ex.inverse, ex.matmul),
    ),
    Mistake(
        "inverting term by term",
        "(A + B)^{-1} = A^{-1} + B^{-1}",
        "No rule splits the inverse of a sum.",
        inverses.cancel,
        "inverse",
        "add",
        _each(ex.inverse, ex.add),
    ),
    Mistake(
        "a multiple that is not inverted",
        "(cA)^{-1} = c A^{-1}",
        r"The number is inverted too: $(cA)^{-1} = \frac{1}{c} A^{-1}$.",
        inverses.inverse_of_product,
        "inverse",
        "scale",
        _scaled(ex.inverse),
    ),
    Mistake(
        "the school formula for a square",
        "(A + B)^2 = A^2 + 2AB + B^2",
        "The cross terms differ: they are $AB + BA$.",
        brackets.multiply_out,
        "power",
        "add",
        _square_of_sum(2),
    ),
    Mistake(
        "squaring term by term",
        "(A + B)^2 = A^2 + B^2",
        "The cross terms $AB + BA$ are missing.",
        brackets.multiply_out,
        "power",
        "add",
        _square_of_sum(0),
    ),
    Mistake(
        "squaring factor by factor",
        "(AB)^2 = A^2 B^2",
        "Factors cannot pass each other: $(AB)^2 = ABAB$.",
        brackets.multiply_out,
        "power",
        "matmul",
        _each(lambda x: ex.power(x, 2), ex.matmul),
    ),
    Mistake(
        "splitting the trace of a product",
        f"{_TR}(AB) = {_TR}(A) {_TR}(B)",
        "A trace splits over sums, and not over products.",
        traces.cycle,
        "trace",
        "matmul",
        _each(ex.trace, ex.matmul),
    ),
    Mistake(
        "swapping factors in a trace",
        f"{_TR}(ABC) = {_TR}(BAC)",
        f"Factors may only be cycled: ${_TR}(ABC) = {_TR}(CAB)$.",
        traces.cycle,
        "trace",
        "matmul",
        lambda a: ex.trace(ex.matmul(a.args[1], a.args[0], *a.args[2:])),
    ),
    Mistake(
        "splitting the determinant of a sum",
        r"\det(A + B) = \det A + \det B",
        "A determinant splits over products, and not over sums.",
        functions.det_of_product,
        "det",
        "add",
        _each(ex.det, ex.add),
    ),
    Mistake(
        "scaling one row only",
        r"\det(cA) = c \det A",
        r"Each of the $n$ rows is scaled: $\det(cA) = c^n \det A$.",
        functions.det_of_multiple,
        "det",
        "scale",
        _scaled(ex.det),
    ),
    Mistake(
        "the school rule for a reciprocal",
        f"{_D}(X^{{-1}}) = -X^{{-2}} {_D}X",
        f"The differential stays in the middle: $-X^{{-1}} ({_D}X) X^{{-1}}$.",
        calculus.of_inverse,
        "differential",
        "inverse",
        lambda a: ex.negate(ex.matmul(a, a, _d(a))),
    ),
    Mistake(
        "a lost sign in the differential of an inverse",
        f"{_D}(X^{{-1}}) = X^{{-1}} ({_D}X) X^{{-1}}",
        f"It is $-X^{{-1}} ({_D}X) X^{{-1}}$.",
        calculus.of_inverse,
        "differential",
        "inverse",
        lambda a: ex.matmul(a, _d(a), a),
    ),
    Mistake(
        "the school rule for a square",
        f"{_D}(X^2) = 2X {_D}X",
        f"The product rule keeps the order: $({_D}X) X + X {_D}X$.",
        calculus.product_rule,
        "differential",
        "power",
        lambda a: ex.scale(ex.number(2), ex.matmul(a.args[0], _d(a))),
    ),
    Mistake(
        "multiplying the differentials",
        f"{_D}(XY) = {_D}X \\, {_D}Y",
        f"The product rule gives $({_D}X) Y + X {_D}Y$.",
        calculus.product_rule,
        "differential",
        "matmul",
        _each(ex.differential, ex.matmul),
    ),
    Mistake(
        "half of the product rule",
        f"{_D}(XY) = X {_D}Y",
        f"Each factor that moves gives a term: $({_D}X) Y + X {_D}Y$.",
        calculus.product_rule,
        "differential",
        "matmul",
        lambda a: ex.matmul(*a.args[:-1], ex.differential(a.args[-1])),
    ),
    Mistake(
        "reversing a Kronecker product",
        r"(A \otimes B)^\top = B^\top \otimes A^\top",
        r"Here the order stays: $A^\top \otimes B^\top$.",
        transposes.transpose,
        "transpose",
        "kron",
        lambda a: _reversed(a, ex.transpose),
    ),
    Mistake(
        "reversing a Kronecker product",
        r"(A \otimes B)^{-1} = B^{-1} \otimes A^{-1}",
        r"Here the order stays: $A^{-1} \otimes B^{-1}$.",
        kronecker.inverse_of_kron,
        "inverse",
        "kron",
        lambda a: _reversed(a, ex.inverse),
    ),
    Mistake(
        "the vec rule without its transpose",
        rf"{_VEC}(AXB) = (B \otimes A) {_VEC}(X)",
        rf"It is $(B^\top \otimes A) {_VEC}(X)$.",
        kronecker.vec_rule,
        "vec",
        "matmul",
        lambda a: ex.matmul(ex.kron(a.args[-1], a.args[0]), ex.vec(ex.matmul(*a.args[1:-1]))),
    ),
    Mistake(
        "a variance that is scaled once",
        f"{_VAR}(Ax) = A {_VAR}(x)",
        rf"The matrix acts on both sides: $A {_VAR}(x) A^\top$.",
        moments.affine,
        "covariance",
        "matmul",
        lambda a: ex.matmul(*a.args[:-1], _variance(a.args[-1])),
    ),
    Mistake(
        "a variance that is scaled once",
        f"{_VAR}(cx) = c {_VAR}(x)",
        f"The number is squared: $c^2 {_VAR}(x)$.",
        moments.affine,
        "covariance",
        "scale",
        _scaled(_variance),
    ),
    Mistake(
        "adding variances",
        f"{_VAR}(x + y) = {_VAR}(x) + {_VAR}(y)",
        "The two covariances are missing.",
        moments.bilinear,
        "covariance",
        "add",
        _each(_variance, ex.add),
    ),
    Mistake(
        "multiplying means",
        r"\mathbb{E}[x y^\top] = \mathbb{E}[x] \mathbb{E}[y]^\top",
        r"The covariance $\operatorname{Cov}(x, y)$ is missing.",
        moments.second_moment,
        "expectation",
        "matmul",
        _each(ex.expectation, ex.matmul),
    ),
)


def misapplied(line: Expr, givens: Givens) -> Iterator[tuple[Mistake, Expr]]:
    """Yield what each wrong rule makes of a line: in one place, and in all at once."""
    # A student takes d or a mean inside a sum in the same step.
    inside = Stepper(givens).end(ln.tidy(line), (calculus.linear, moments.linear))
    forms = dict.fromkeys([line, ln.everywhere(inside, _as_square), inside])
    for form, mistake in ((form, mistake) for form in forms for mistake in MISTAKES):
        changes = {}
        for e in ln.parts_of(form):
            if (e.op, *(a.op for a in e.args[:1])) == (mistake.outer, mistake.inner):
                with suppress(ShapeError, IndexError):  # The rule does not fit this operand.
                    if (new := mistake.make(e.args[0])).shape == e.shape and e.data in (None, 2):
                        changes[e] = new
        for chosen in [{old: new} for old, new in changes.items()] + [changes] * (len(changes) > 1):
            yield mistake, ln.everywhere(form, chosen.get)


def _as_square(e: Expr) -> Expr | None:
    return ex.power(e.args[0], 2) if e.op == "matmul" and e.args == e.args[:1] * 2 else None
