"""One record for each operator. No field has a default, so a new operator must answer them all."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, get_args

from rp_teach.checker.operators import derivatives as d
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.claims import Relation
from rp_teach.checker.terms.expr import Expr, Op
from rp_teach.checker.terms.structure import inner_first


@dataclass(frozen=True)
class Function:
    """The notation of an operator that is written as a word before one argument."""

    words: tuple[str, ...]
    latex: str
    build: Callable[[Expr], Expr]


@dataclass(frozen=True)
class Operator:
    """`regularity` is that of the operator on its domain. `derivative` is None if there is none."""

    regularity: Literal["polynomial", "smooth", "continuous", "discontinuous"]
    domain: Callable[[Expr], Relation] | None  # what must hold for it to have a value
    derivative: d.Rule | None
    function: Function | None


def _invertible(e: Expr) -> Relation:
    (a, *_) = e.args
    return Relation(a if a.is_scalar else ex.det(a), ex.number(0), "!=")


def _positive(e: Expr) -> Relation:
    return Relation(ex.number(0), e.args[0], "<")


def _semidefinite(e: Expr) -> Relation:
    return Relation(ex.number(0) if e.is_scalar else ex.zero(e.shape), e.args[0], "<=")


def _word(build: Callable[[Expr], Expr], *words: str, latex: str = "") -> Function:
    return Function(words, latex or rf"\operatorname{{{words[0]}}}", build)


_LEAF = Operator("polynomial", None, None, None)
_MULTILINEAR = Operator("polynomial", None, d.multilinear, None)

OPERATORS: dict[Op, Operator] = {
    "variable": _LEAF,
    "number": _LEAF,
    "size": _LEAF,
    "pi": _LEAF,
    "identity": _LEAF,
    "ones": _LEAF,
    "zero": _LEAF,
    "unit": _LEAF,
    "member": _LEAF,
    "named": Operator("polynomial", None, d.additive, None),
    "add": Operator("polynomial", None, d.additive, None),
    "scale": _MULTILINEAR,
    "matmul": _MULTILINEAR,
    "kron": _MULTILINEAR,
    "hadamard": _MULTILINEAR,
    "transpose": _MULTILINEAR,
    "entry": _MULTILINEAR,
    "sum": _MULTILINEAR,
    "diag": _MULTILINEAR,
    "diagonal": _MULTILINEAR,
    "trace": Operator("polynomial", None, d.multilinear, _word(ex.trace, "tr", "trace")),
    "vec": Operator("polynomial", None, d.multilinear, _word(ex.vec, "vec")),
    "block": Operator("polynomial", None, d.of_block, None),
    "power": Operator("polynomial", None, d.of_power, None),
    "det": Operator("polynomial", None, d.of_det, _word(ex.det, "det", latex=r"\det")),
    "adjugate": Operator("polynomial", None, d.of_adjugate, None),
    "inverse": Operator("smooth", _invertible, d.of_inverse, None),
    # A negative exponent also needs an invertible base; the kernel's lemmas ask for that.
    "size_power": Operator("smooth", None, d.of_size_power, None),
    "log": Operator("smooth", _positive, d.of_log, _word(ex.log, "log", "ln", latex=r"\log")),
    "exp": Operator("smooth", None, d.of_exp, _word(ex.exp, "exp", latex=r"\exp")),
    "sqrt": Operator("continuous", _semidefinite, d.of_sqrt, None),
    "abs": Operator("continuous", None, d.of_abs, None),
    "pinv": Operator("discontinuous", None, None, None),
    "rank": Operator("discontinuous", None, None, _word(ex.rank, "rank")),
    "colsp": Operator("discontinuous", None, None, _word(ex.colsp, "colsp")),
    "expectation": Operator("smooth", None, d.of_moment, None),
    "covariance": Operator("smooth", None, d.of_moment, None),
    # These are worked out before anything round them is differentiated.
    "differential": Operator("smooth", None, None, None),
    "gradient": Operator("smooth", None, None, None),
    "jacobian": Operator("smooth", None, None, None),
    "at": Operator("smooth", None, None, None),
}
assert set(OPERATORS) == set(get_args(Op)), "every operator needs a record"


def _plainly_positive(e: Expr) -> bool:
    """Tell whether a scalar is made of sizes and positive numbers alone, with no minus sign."""
    kept = ("size", "pi", "add", "scale", "power", "sqrt", "inverse")
    return all(node.op in kept or (node.op == "number" and node.data > 0) for node in e.walk())


def conditions(*roots: Expr) -> dict[Expr, Relation]:
    """Map each subexpression that may have no value to what it needs, innermost first."""
    domains = ((e, OPERATORS[e.op].domain) for e in inner_first(*roots))
    partial = ((e, domain) for e, domain in domains if domain and not _plainly_positive(e.args[0]))
    return {e: domain(e) for e, domain in partial}


def are(nodes: Iterable[Expr], *kinds: str) -> bool:
    """Tell whether every one of these operations has one of these kinds of regularity."""
    return all(OPERATORS[e.op].regularity in kinds for e in nodes)
