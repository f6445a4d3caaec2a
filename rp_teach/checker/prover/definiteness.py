"""What the real numbers add: sums of squares, and invertibility from definiteness.

This looks at expressions as they were written, since multiplying out hides that X'MX is a square.
"""

from __future__ import annotations

from collections.abc import Iterator

from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.expr import Expr

from .budget import spend
from .forms import Form
from .readback import flipped
from .signs import Sign
from .structure import kronecker_splits
from .translation import Translator

SQUARES = "over the reals, a sum of squares is zero only if each term is"
DEFINITE = "a positive definite matrix is invertible"
_LONGEST_PRODUCT = 14


def factors_of(e: Expr) -> list[Expr]:
    """Flatten a product, looking through names and transposes."""
    spend()
    if e.op == "matmul":
        return [part for operand in e.args for part in factors_of(operand)]
    if e.op in ("named", "transpose") and len(inner := factors_of(e.args[0])) > 1:
        return inner if e.op == "named" else [flipped(part) for part in reversed(inner)]
    return [e]


def subproducts(e: Expr) -> Iterator[Expr]:
    """Yield the square products of neighbouring factors."""
    factors = factors_of(e)[:_LONGEST_PRODUCT]
    for start in range(len(factors)):
        for end in range(start, len(factors)):
            if factors[start].shape[0] == factors[end].shape[1]:
                yield ex.matmul(*factors[start : end + 1])


class Definiteness:
    def __init__(self, translator: Translator) -> None:
        self.translator, self.algebra = translator, translator.algebra
        self.signs, self.inverses = translator.signs, translator.inverses
        self.reduce = translator.determinants.rewriter.reduce
        self._roots: dict[Expr, list[Expr] | None] = {}

    def equal(self, a: Expr, b: Expr) -> bool:
        return a.shape == b.shape and not self.reduce(self.translator.form(ex.subtract(a, b)))

    def idempotent(self, e: Expr) -> bool:
        return e.shape[0] == e.shape[1] and self.equal(ex.matmul(e, e), e)

    def roots(self, e: Expr) -> list[Expr] | None:
        """If e is known to be semidefinite, list matrices R such that x'ex = 0 gives Rx = 0."""
        if e not in self._roots:
            found = self._roots_as_written(e)
            if found is None:
                sign = self._sign(self.reduce(self.translator.form(e)))
                sign = max(sign, self._sign(self.translator.form(e)))
                if sign == Sign.POSITIVE:
                    found = [ex.identity(e.shape[0])]
                elif sign or (self.equal(e, ex.transpose(e)) and self.idempotent(e)):
                    found = [e]
            elif e.op == "add" and self._listed(e):  # definite, although no one term is
                found = [ex.identity(e.shape[0])]
            self._roots[e] = found
        return self._roots[e]

    def _sign(self, a: Form) -> Sign:
        if a.is_scalar:
            return self.signs.of(a.value)
        for split in kronecker_splits(self.algebra, a):
            if halves := split.about_the_mean(self.algebra):
                return min(map(self._sign, halves))
        return self.signs.of_form(a)

    def _roots_as_written(self, e: Expr) -> list[Expr] | None:
        factors = factors_of(e)
        if len(factors) > 1:
            if not self.equal(ex.transpose(factors[0]), factors[-1]):
                return None
            middle = factors[1:-1] or [ex.identity(factors[-1].shape[0])]
            inner = self.roots(ex.matmul(*middle))
            return inner and [ex.matmul(root, factors[-1]) for root in inner]
        if e.op == "variable":
            properties = self.translator.calculus.properties(e)
            if "positive definite" in properties:
                return [ex.identity(e.shape[0])]
            return [e] if "positive semidefinite" in properties else None
        if e.op not in ("named", "transpose", "add", "scale", "kron", "inverse", "hadamard"):
            return None
        parts = [self.roots(a) if a.shape[0] == a.shape[1] else None for a in e.args]
        if not all(parts):
            return None
        first, last = parts[0] or [], parts[-1] or []
        match e.op:
            case "inverse":
                return [ex.identity(e.shape[0])]
            case "scale":
                return [ex.scale(e.args[0], root) for root in last]
            case "kron":
                return [ex.kron(a, b) for a in first for b in last]
            case "hadamard":
                definite = all(map(self.invertible, e.args))
                return [ex.identity(e.shape[0]) if definite else e]
        return [root for part in parts for root in part or []]

    def vanishing(self, e: Expr) -> list[Expr] | None:
        """If e is known not to be negative, list matrices that are zero when it is."""
        if e.op in ("trace", "sqrt", "named"):
            return self.vanishing(e.args[0])
        if e.is_scalar and e.op == "add":
            parts = [self.vanishing(a) for a in e.args]
            return [zero for part in parts for zero in part or []] if all(parts) else None
        if e.op == "scale" and self.signs.of(self.translator.value(e.args[0])) == Sign.POSITIVE:
            return self.vanishing(e.args[1])
        return self.roots(e) if e.shape[0] == e.shape[1] else None

    def consequences(self, zero: Expr) -> Iterator[Expr]:
        """Yield what else is zero, as A Z is when A'A Z is."""
        yield from self.vanishing(zero) or []
        for side in (zero, ex.transpose(zero)):
            factors = factors_of(side)
            for cut in range(1, min(len(factors), _LONGEST_PRODUCT)):
                if factors[0].shape[0] == factors[cut].shape[0]:
                    for root in self.roots(ex.matmul(*factors[:cut])) or []:
                        yield ex.matmul(root, *factors[cut:])

    def injective(self, e: Expr) -> bool:
        """Tell whether a matrix is known to have full column rank."""
        if e.op == "identity" or (e.shape[0] == e.shape[1] and self.invertible(e)):
            return True
        if e.op in ("named", "scale", "kron", "matmul") and all(map(self.injective, e.args)):
            return True
        if "full column rank" in self.translator.calculus.properties(e) and e.op == "variable":
            return True
        return self._listed(ex.matmul(ex.transpose(e), e))

    def _listed(self, e: Expr) -> bool:
        form = self.translator.form(e)
        return self.inverses.exists(form) or self.inverses.exists(self.reduce(form))

    def invertible(self, e: Expr) -> bool:
        """Tell whether a square matrix is known to be invertible."""
        if self._listed(e):
            return True
        transparent = ("named", "transpose", "scale", "kron", "matmul", "power")
        square = all(a.shape[0] == a.shape[1] for a in e.args)
        if e.op == "inverse" or (
            e.op in transparent and square and all(map(self.invertible, e.args))
        ):
            return True
        if any(root != e and self._injective_root(root, e) for root in self.roots(e) or []):
            self.inverses.facts[DEFINITE] = None
            return True
        return False

    def _injective_root(self, root: Expr, e: Expr) -> bool:
        """Go down a root's own structure, which never leads back to e."""
        if root.op in ("scale", "kron", "matmul") and root != e:
            return all(self._injective_root(a, e) for a in root.args) or self._listed(
                ex.matmul(ex.transpose(root), root)
            )
        return root != e and self.injective(root)
