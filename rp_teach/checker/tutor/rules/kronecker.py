"""Kronecker products, vec, and entrywise products."""

from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import ONE
from rp_teach.checker.tutor import lines as ln
from rp_teach.checker.tutor.records import Rule, Situation
from rp_teach.checker.tutor.rules import places
from rp_teach.checker.tutor.rules.functions import to_the
from rp_teach.checker.tutor.rules.transposes import flip, neighbours

_SQUARE = "A, C : m x m, invertible; B, D : n x n, invertible"
_VEC, _TR = r"\operatorname{vec}", r"\operatorname{tr}"
_MIXED, _VEC_RULE = "use the mixed-product rule", "use the vec rule"


@Rule(
    _MIXED,
    places.KRONECKER,
    r"(A \otimes B)(C \otimes D) = AC \otimes BD",
    _SQUARE,
    "matmul",
    _MIXED,
)
def mixed_product(e: Expr, situation: Situation) -> Expr | None:
    for k, a, b in neighbours(e):
        pairs = list(zip(a.args, b.args, strict=True)) if a.op == b.op == "kron" else []
        if pairs and all(x.shape[1] == y.shape[0] for x, y in pairs):
            return ln.spliced(e.args, k, 2, ex.kron(*(ex.matmul(*pair) for pair in pairs)))
    return None


@Rule(
    "invert each factor",
    places.KRONECKER,
    r"(A \otimes B)^{-1} = A^{-1} \otimes B^{-1}",
    _SQUARE,
    "inverse pinv",
    "take the inverse outside",
)
def inverse_of_kron(e: Expr, situation: Situation) -> Expr | None:
    parts = e.args[0].args if e.args[0].op == "kron" else ()
    if parts and (e.op == "pinv" or parts[0].shape[0] == parts[0].shape[1]):
        return ex.kron(*map(ex.pinv if e.op == "pinv" else ex.inverse, parts))
    return None


_EACH = "take each factor by itself"


@Rule(
    _EACH, places.KRONECKER, rf"{_TR}(A \otimes B) = {_TR}(A) {_TR}(B)", _SQUARE, "trace det", _EACH
)
def number_of_kron(e: Expr, situation: Situation) -> Expr | None:
    (a,) = e.args
    if a.op != "kron" or a.args[0].shape[0] != a.args[0].shape[1]:
        return None
    A, B = a.args
    if e.op == "trace":
        return ex.scale(ex.trace(A), ex.trace(B))
    return ex.scale(to_the(ex.det(A), B.shape[0]), to_the(ex.det(B), A.shape[0]))


_SPELL = "write out the Kronecker product"


@Rule(_SPELL, places.VEC, r"I_m \otimes I_n = I_{mn}", on="kron", back=_SPELL)
def plain_kron(e: Expr, situation: Situation) -> Expr | None:
    a, b = e.args
    if a.op == b.op == "identity":
        return ex.identity(e.shape[0])
    for column, row in (a, b), (b, a):
        if column.shape[1] == ONE == row.shape[0]:
            return ex.matmul(column, row)
    return ex.kron(a.args[0], ex.kron(a.args[1], b)) if a.op == "kron" else None


@Rule(
    _VEC_RULE,
    places.VEC,
    rf"(B^\top \otimes A) {_VEC}(X) = {_VEC}(A X B)",
    "A : m x n; X : n x p; B : p x q",
    "matmul vec",
    _VEC_RULE,
)
def vec_rule(e: Expr, situation: Situation) -> Expr | None:
    if e.op == "vec":  # An outer product is the case in which X is 1.
        factors = ln.factors_of(e.args[0])
        for k in (k for k, x in enumerate(factors[:-1], 1) if x.shape[1] == ONE):
            return ex.kron(flip(ln.times(*factors[k:]), situation), ex.matmul(*factors[:k]))
        return None
    k, a, b = neighbours(e)[-1]
    if a.op == "kron" and b.op == "vec":
        (B, A), (X,) = a.args, b.args
        if (A.shape[1], B.shape[1]) == X.shape:
            return ln.spliced(e.args, k, 2, ex.vec(ex.matmul(A, X, flip(B, situation))))
    return None


_DOT = "write a dot product as a trace"


@Rule(
    _DOT,
    places.VEC,
    rf"{_VEC}(A)^\top {_VEC}(B) = {_TR}(A^\top B)",
    "A, B : m x n",
    "matmul",
    "write a trace as a dot product",
)
def vec_dot(e: Expr, situation: Situation) -> Expr | None:
    a, b = e.args[0], e.args[-1]
    if len(e.args) == 2 and a.op == "transpose" and a.args[0].op == b.op == "vec":
        (A,), (B,) = a.args[0].args, b.args
        return ex.trace(ex.matmul(flip(A, situation), B)) if A.shape == B.shape else None
    return None


_ENTRYWISE = "compare entry by entry"


@Rule(
    _ENTRYWISE,
    places.SUMS,
    r"(DA) \odot B = D (A \odot B)",
    "A, B : m x n; D : m x m, diagonal",
    "hadamard",
    _ENTRYWISE,
)
def entrywise(e: Expr, situation: Situation) -> Expr | None:
    """A diagonal factor scales whole rows or columns, and so does each half of an outer product."""
    first, second = map(ln.factors_of, e.args)
    if len(first) == len(second) == 2 and first[0].shape[1] == second[0].shape[1] == ONE:
        rows = (flip(x[1], situation) for x in (first, second))
        return ex.matmul(ex.hadamard(first[0], second[0]), ex.transpose(ex.hadamard(*rows)))
    for own, other in (first, e.args[1]), (second, e.args[0]):
        if own[1:] and (own[0].op == "diag" or situation.has(own[0], "diagonal")):
            return ex.matmul(own[0], ex.hadamard(ex.matmul(*own[1:]), other))
        if own[1:] and (own[-1].op == "diag" or situation.has(own[-1], "diagonal")):
            return ex.matmul(ex.hadamard(ex.matmul(*own[:-1]), other), own[-1])
    return None
