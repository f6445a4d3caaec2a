"""The rules that multiplying out applies, named for a reader."""

from collections.abc import Collection, Iterable, Iterator

from rp_teach.checker.operators import Trait, having
from rp_teach.checker.terms.expr import Expr

_PRODUCT = r"The product rule: $\mathrm{d}(A B) = (\mathrm{d}A) B + A \, \mathrm{d}B$."
_LINEARITY = r"$\mathrm{d}$ passes through sums, traces and transposes, and is zero on a constant."
_CHAIN = "The chain rule, with Jacobi's formula for a determinant."
_GRADIENT = "Each entry of a gradient is the derivative as that one entry of the variable moves."
_JACOBIAN = "Each column of a Jacobian is the derivative as one entry of the variable moves."
_TERMWISE = "A transpose acts on each term of a sum, and on each factor of a Kronecker product."
_MIXED = r"The mixed-product rule: $(A \otimes B)(C \otimes D) = A C \otimes B D$."
_VEC = r"The vec rule: $\operatorname{vec}(A B C) = (C^\top \otimes A) \operatorname{vec}(B)$."
_TRACE = "The trace is linear, and does not change under a transpose or a cyclic shift."

# An operator, the operands that it must have (any, if none are listed), and the rule.
_RULES: list[tuple[str, tuple[str, ...], str]] = [
    ("differential", ("power", *having(Trait.PRODUCT)), _PRODUCT),
    ("differential", ("add", "trace", "transpose", "vec", "sum"), _LINEARITY),
    ("differential", ("inverse",), r"$\mathrm{d}(A^{-1}) = -A^{-1} (\mathrm{d}A) A^{-1}$."),
    ("differential", ("det", "log", "sqrt", "exp"), _CHAIN),
    ("call", (), "A function without a formula is differentiated by the chain rule."),
    ("gradient", (), _GRADIENT),
    ("jacobian", (), _JACOBIAN),
    ("transpose", ("matmul", "power"), "A transpose reverses the order of a product."),
    ("transpose", ("add", "kron"), _TERMWISE),
    ("matmul", ("add",), "Products distribute over sums."),
    ("power", ("add",), "Products distribute over sums."),
    ("matmul", ("kron",), _MIXED),
    ("vec", ("matmul",), _VEC),
    ("trace", ("matmul", "add", "transpose"), _TRACE),
    ("matmul", ("ones",), r"$\mathbb{1}_n^\top \mathbb{1}_n = n$."),
    ("hadamard", (), "An entrywise product is taken entry by entry."),
    ("entry", (), "An entry of a product is a sum over the index that its factors share."),
    ("block", (), "Block matrices are added and multiplied block by block."),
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
    rules = []
    for op, wanted, rule in _RULES:
        if any(op == own and (not wanted or operands & set(wanted)) for own, operands in found):
            rules.append(rule)
    return list(dict.fromkeys(rules))
