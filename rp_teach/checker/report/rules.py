"""The rules that multiplying out applies, named for a reader."""

from collections.abc import Collection, Iterable, Iterator

from rp_teach.checker.terms.expr import Expr

_PRODUCTS = ("matmul", "kron", "hadamard", "scale")

# An operator, the operands that it must have (any, if none are listed), and the rule.
_RULES: list[tuple[str, tuple[str, ...], str]] = [
    (
        "differential",
        _PRODUCTS + ("power",),
        r"The product rule: $\mathrm{d}(A B) = (\mathrm{d}A) B + A \, \mathrm{d}B$.",
    ),
    (
        "differential",
        ("add", "trace", "transpose", "vec", "sum"),
        r"$\mathrm{d}$ passes through sums, traces and transposes, and is zero on a constant.",
    ),
    ("differential", ("inverse",), r"$\mathrm{d}(A^{-1}) = -A^{-1} (\mathrm{d}A) A^{-1}$."),
    (
        "differential",
        ("det", "log", "sqrt", "exp"),
        "The chain rule, with Jacobi's formula for a determinant.",
    ),
    (
        "gradient",
        (),
        "Each entry of a gradient is the derivative as that one entry of the variable moves.",
    ),
    (
        "jacobian",
        (),
        "Each column of a Jacobian is the derivative as one entry of the variable moves.",
    ),
    ("transpose", ("matmul", "power"), "A transpose reverses the order of a product."),
    (
        "transpose",
        ("add", "kron"),
        "A transpose acts on each term of a sum, and on each factor of a Kronecker product.",
    ),
    ("matmul", ("add",), "Products distribute over sums."),
    ("power", ("add",), "Products distribute over sums."),
    (
        "matmul",
        ("kron",),
        r"The mixed-product rule: $(A \otimes B)(C \otimes D) = A C \otimes B D$.",
    ),
    (
        "vec",
        ("matmul",),
        r"The vec rule: $\operatorname{vec}(A B C) = (C^\top \otimes A) \operatorname{vec}(B)$.",
    ),
    (
        "trace",
        ("matmul", "add", "transpose"),
        "The trace is linear, and does not change under a transpose or a cyclic shift.",
    ),
    ("matmul", ("ones",), r"$\mathbb{1}_n^\top \mathbb{1}_n = n$."),
    ("hadamard", (), "An entrywise product is taken entry by entry."),
    ("entry", (), "An entry of a product is a sum over the index that its factors share."),
    ("block", (), "A block matrix is the sum of its blocks, each put in its place."),
    ("covariance", (), r"$\operatorname{Cov}(a, b) = E[(a - E[a])(b - E[b])^\top]$."),
]


def _visible(roots: Iterable[Expr], opened: Collection[str]) -> Iterator[tuple[str, set[str]]]:
    """Yield each operator with those of its operands, looking through the names that are opened."""

    def through(e: Expr) -> Expr:
        return through(e.args[0]) if e.op == "named" and e.data in opened else e

    seen, stack = set(), list(map(through, roots))
    while stack:
        if (e := stack.pop()) not in seen and e.op != "named":
            seen.add(e)
            operands = list(map(through, e.args))
            stack += operands
            yield e.op, {a.op for a in operands}


def rules_in(sides: Iterable[Expr], opened: Collection[str]) -> list[str]:
    found = list(_visible(sides, opened))
    rules = (
        rule
        for op, below, rule in _RULES
        if any(op == own and (not below or ops & set(below)) for own, ops in found)
    )
    return list(dict.fromkeys(rules))
