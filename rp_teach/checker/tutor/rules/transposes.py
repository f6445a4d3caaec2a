"""Transposes, and matrices with a property."""

from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.expr import Expr, with_operands
from rp_teach.checker.tutor import lines as ln
from rp_teach.checker.tutor.lines import key, signed, tidy
from rp_teach.checker.tutor.records import Rule, Situation
from rp_teach.checker.tutor.rules import places


def turned(a: Expr) -> Expr | None:
    """Return the transpose of an operation as that operation on transposes, if it has one."""
    each = [ex.transpose(x) for x in a.args]
    match a.op:
        case "transpose":
            return a.args[0]
        case "add":
            return ex.add(*each)
        case "matmul":
            return ex.matmul(*each[::-1])
        case "inverse" | "pinv" | "kron" | "hadamard":
            return getattr(ex, a.op)(*each)
        case "power" | "size_power":
            return with_operands(a, [each[0], *a.args[1:]])
        case "block":
            return ex.block([each[k :: a.data] for k in range(a.data)])
        case "covariance":
            return ex.covariance(a.args[1], a.args[0], *a.args[2:])
    return a if a.op in ("sqrt", "diag") else None


@Rule(
    "transpose",
    places.TRANSPOSES,
    r"(AB + C)^\top = B^\top A^\top + C^\top",
    "A, B, C : n x n",
    "transpose",
    "take the transpose outside",
)
def transpose(e: Expr, situation: Situation) -> Expr | None:
    is_kept = any(signed(e.args[0])[1] == signed(x)[1] for x in situation.kept)
    return None if is_kept else turned(e.args[0])


@transpose
def transpose_to_differentiate(e: Expr, situation: Situation) -> Expr | None:
    """While there is a differential in the line, only the brackets that hold one are opened."""
    is_moving = ln.has_differential(e) or (
        e.args[0].op != "add" and ln.has_differential(situation.line or e)
    )
    return transpose.rewrite(e, situation) if is_moving else None


def is_symmetric(a: Expr, situation: Situation) -> bool:
    """Say whether a name, or its differential, is known to be symmetric, and cite that."""
    if a.op == "differential":
        return is_symmetric(a.args[0], situation)
    if a.op == "named" and a.shape[0] == a.shape[1]:
        return situation.by_fact(ex.transpose(a)) == a
    return situation.has(a, "symmetric")


@Rule(
    "use symmetry",
    places.TRANSPOSES,
    r"V^\top = V",
    "V : n x n, symmetric",
    "transpose",
    "use symmetry",
)
def symmetry(e: Expr, situation: Situation) -> Expr | None:
    return e.args[0] if is_symmetric(e.args[0], situation) else None


def flip(a: Expr, situation: Situation) -> Expr:
    """Return the transpose of a tidy matrix, worked out. A sum stays in its brackets."""

    def inwards(e: Expr) -> Expr:
        def change(x: Expr) -> Expr | None:
            if x.op != "transpose":
                return None
            if (new := turned(x.args[0])) is not None:
                return inwards(new) if x.args[0].op != "transpose" else new
            return x.args[0] if is_symmetric(x.args[0], situation) else x

        return ln.everywhere(tidy(e), change)

    if a.op == "matmul" and not a.is_scalar:
        return ln.times(*(flip(x, situation) for x in a.args[::-1]))
    cited = len(situation.cited)
    if key(new := tidy(inwards(ex.transpose(a)))) == key(a):
        return a
    if a.op != "add":
        return new
    del situation.cited[cited:]  # Nothing inside the brackets is used.
    return ex.transpose(a)


def neighbours(e: Expr) -> list[tuple[int, Expr, Expr]]:
    return [(k, *e.args[k : k + 2]) for k in range(len(e.args) - 1)]  # type: ignore[misc]


@Rule("use idempotence", places.PROJECTORS, "PP = P", "P : n x n, idempotent", "matmul")
def idempotent(e: Expr, situation: Situation) -> Expr | None:
    for k, a, b in neighbours(e):
        if a == b and situation.has(a.args[0] if a.op == "transpose" else a, "idempotent"):
            return ln.spliced(e.args, k, 2, a)
    return None


@Rule(
    "use orthonormality",
    places.TRANSPOSES,
    r"U^\top U = I",
    "U : n x k, orthonormal columns",
    "matmul inverse",
)
def orthonormal(e: Expr, situation: Situation) -> Expr | None:
    if e.op == "inverse":
        (a,) = e.args
        is_known = situation.has(a.args[0] if a.op == "transpose" else a, "orthogonal")
        return flip(a, situation) if is_known else None
    for k, a, b in neighbours(e):
        columns = a == ex.transpose(b) and situation.has(b, "orthogonal", "orthonormal columns")
        if columns or (b == ex.transpose(a) and situation.has(a, "orthogonal")):
            return ln.spliced(e.args, k, 2, ex.identity(a.shape[0]))
    return None


@Rule("count the ones", places.PROJECTORS, r"\mathbb{1}_n^\top \mathbb{1}_n = n", on="matmul")
def ones(e: Expr, situation: Situation) -> Expr | None:
    last = e.args[-1]
    is_count = last.op == "ones" and e.args == (ex.transpose(last), last)
    return ex.count(last.shape[0]) if is_count else None
