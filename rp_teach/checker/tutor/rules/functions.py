"""Determinants, roots, logarithms and exponentials."""

from itertools import combinations

from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import ONE, Size
from rp_teach.checker.tutor import lines as ln
from rp_teach.checker.tutor.lines import key, term_of, tidy, times
from rp_teach.checker.tutor.records import Rule, Situation
from rp_teach.checker.tutor.rules import places
from rp_teach.checker.tutor.rules.inverses import square_pieces
from rp_teach.checker.tutor.rules.transposes import neighbours

_SQUARE = "A, B : n x n, invertible"


def to_the(a: Expr, n: Size) -> Expr:
    return ex.power(a, n.constant) if n.constant else ex.size_power(a, ex.count(n))


@Rule(
    "split the determinant",
    places.DETERMINANTS,
    r"\det(A B) = \det(A) \det(B)",
    _SQUARE,
    "det",
    "join the determinants",
)
def det_of_product(e: Expr, situation: Situation) -> Expr | None:
    pieces = square_pieces(e.args[0])
    return times(*map(ex.det, pieces)) if pieces[1:] else None


@Rule(
    "invert the determinant",
    places.DETERMINANTS,
    r"\det(A^{-1}) = 1 / \det(A)",
    _SQUARE,
    "det",
    "take the inverse inside",
)
def det_of_inverse(e: Expr, situation: Situation) -> Expr | None:
    (a,) = e.args
    return ex.inverse(ex.det(a.args[0])) if a.op == "inverse" else None


@Rule(
    "scale every row",
    places.DETERMINANTS,
    r"\det(c A) = c^n \det(A)",
    f"{_SQUARE}; c : scalar",
    "det",
)
def det_of_multiple(e: Expr, situation: Situation) -> Expr | None:
    (a,), term = e.args, term_of(e.args[0])
    rest = ln.Term(factors=term.factors).written(a.shape)
    return ex.scale(to_the(term.coefficient, a.shape[0]), ex.det(rest)) if a.op == "scale" else None


@Rule("take the determinant of the identity", places.DETERMINANTS, r"\det(I_n) = 1", on="det")
def det_of_identity(e: Expr, situation: Situation) -> Expr | None:
    return ex.number(1) if e.args[0].op == "identity" else None


@Rule(
    "join the determinants",
    places.DETERMINANTS,
    r"\det(Q^\top) \det(Q) = \det(Q^\top Q)",
    "Q : n x n, orthogonal",
    "scale",
    "split the determinant",
)
def join_dets(e: Expr, situation: Situation) -> Expr | None:
    """Only where the product of the two matrices comes to I."""
    term = term_of(e)
    for a, b in combinations([x for x in term.scalars if x.op == "det"], 2):
        fits = a.args[0].shape == b.args[0].shape
        if fits and situation.shortened(both := times(*a.args, *b.args)).op == "identity":
            others = [*term.scalars]
            others.remove(a)
            others.remove(b)
            return term._replace(scalars=(ex.det(both), *others)).written(e.shape)
    return None


_TURN = "transpose inside the determinant"


@Rule(_TURN, places.DETERMINANTS, r"\det(A^\top) = \det(A)", _SQUARE, "det", _TURN)
def det_of_transpose(e: Expr, situation: Situation) -> Expr | None:
    return ex.det(e.args[0].args[0]) if e.args[0].op == "transpose" else None


@Rule(
    "use the determinant lemma",
    places.DETERMINANTS,
    r"\det(A + u v^\top) = \det(A)(1 + v^\top A^{-1} u)",
    "A : n x n, invertible; u, v : n x 1",
    "det",
    "use the determinant lemma",
)
def determinant_lemma(e: Expr, situation: Situation) -> Expr | None:
    terms = e.args[0].args if e.args[0].op == "add" else ()
    for A, update in (terms, terms[::-1]) if len(terms) == 2 else ():
        term = term_of(update)
        for k, factor in enumerate(term.factors, 1):
            if factor.shape[1] == ONE:
                u, v = term.factors[:k], term.factors[k:]
                change = times(term.coefficient, *v, ln.reciprocal(A), *u)
                return ex.scale(ex.det(A), ex.add(ex.number(1), change))
    return None


@Rule(
    "split the logarithm",
    places.FUNCTIONS,
    r"\log(a / b) = \log a - \log b",
    "a, b : scalar, positive",
    "log",
    "join the logarithms",
)
def log_of_product(e: Expr, situation: Situation) -> Expr | None:
    (a,) = e.args
    match a.op:
        case "scale" if term_of(a).number > 0:
            return ex.add(*map(ex.log, a.args))
        case "inverse":
            return ex.negate(ex.log(a.args[0]))
        case "sqrt":
            return ex.scale(ex.inverse(ex.number(2)), ex.log(a.args[0]))
        case "size_power":
            return ex.scale(a.args[1], ex.log(a.args[0]))
        case "number" if a.data == 1:
            return ex.number(0)
    return None


@Rule(
    "split the exponential",
    places.FUNCTIONS,
    r"\exp(a + b) = \exp(a) \exp(b)",
    "a, b : scalar",
    "exp",
    "join the exponentials",
)
def exp_of_sum(e: Expr, situation: Situation) -> Expr | None:
    (a,) = e.args
    return times(*map(ex.exp, ln.terms_of(a)), ex.number(1)) if len(ln.terms_of(a)) != 1 else None


@Rule("cancel exp and log", places.FUNCTIONS, r"\log(\exp(a)) = a", "a : scalar", "log exp")
def undo(e: Expr, situation: Situation) -> Expr | None:
    return e.args[0].args[0] if {e.op, e.args[0].op} == {"log", "exp"} else None


def _halves(e: Expr) -> tuple[Expr, int]:
    """Return a matrix, and twice the power of it that this is."""
    if e.op == "inverse":
        base, halves = _halves(e.args[0])
        return base, -halves
    return (e.args[0], 1) if e.op == "sqrt" else (e, 2)


@Rule(
    "add the powers",
    places.FUNCTIONS,
    "S^{1/2} S^{1/2} = S",
    "S : n x n, positive definite",
    "matmul scale",
)
def roots(e: Expr, situation: Situation) -> Expr | None:
    def joined(a: Expr, b: Expr) -> Expr | None:
        (base, p), (other, q) = _halves(a), _halves(b)
        if key(base) != key(other) or not (p % 2 or q % 2) or abs(p + q) not in (1, 2):
            return None
        return ex.power(ex.sqrt(base) if (p + q) % 2 else base, 1 if p + q > 0 else -1)

    if e.op == "matmul":
        for k, a, b in neighbours(e):
            if (new := joined(a, b)) is not None:
                return ln.spliced(e.args, k, 2, new)
        return None
    scalars = term_of(e).scalars
    for k, a in enumerate(scalars):
        for b in scalars[k + 1 :]:
            if (new := joined(a, b)) is not None:
                return times(e, ln.reciprocal(a), ln.reciprocal(b), tidy(new))
    return None
