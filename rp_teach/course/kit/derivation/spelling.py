"""An expression as a list of terms, so that two ways of writing one line can be compared."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from math import prod
from typing import Any

from rp_teach.checker import Expr, Givens

Word = tuple[int, ...]  # A product of matrices, each known by a hash. The identity is ().
Term = tuple[int, Word]  # A coefficient, and its product.

# Each scalar stands for a fixed number modulo a prime, so 1/c and c^{-1} are one coefficient.
PRIME = 2**61 - 1
MOST_TERMS = 500
LINEAR = {"transpose", "trace", "vec", "differential"}


def digest(*parts: Any) -> int:
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=8).digest()) % PRIME


def _reciprocal(number: int) -> int:
    return pow(number, PRIME - 2, PRIME)


def collected(terms: Iterable[Term]) -> list[Term]:
    totals: Counter[Word] = Counter()
    for c, word in terms:
        totals[word] += c
    return [(c % PRIME, word) for word, c in sorted(totals.items()) if c % PRIME]


def rescaled(terms: list[Term]) -> list[Term]:
    """Scale the terms so that the first has the coefficient 1."""
    unit = _reciprocal(terms[0][0]) if terms else 1
    return [(c * unit % PRIME, word) for c, word in terms]


class Spelling:
    """Writes an expression as sorted terms, blind to brackets, zeros, I and scalar arithmetic.

    A loose spelling also collects like terms, and drops A A^{-1} and idle transposes. It cancels
    from the left, unless `backwards`. An `opened` one puts in the givens' definitions.
    """

    def __init__(
        self, givens: Givens, loose: bool, backwards: bool = False, opened: bool = False
    ) -> None:
        self._givens, self._loose, self._backwards = givens, loose, backwards
        self._closed = () if opened else givens.definitions  # A student's own names are opened.
        self._known: dict[Expr, list[Term]] = {}
        self._sums: dict[Word, list[Term]] = {}
        self._operand: dict[tuple[str, int], Word] = {}  # What an inverse or transpose is of.

    def terms(self, e: Expr) -> list[Term]:
        if e not in self._known:
            terms = [(c % PRIME, word) for c, word in self._terms(e)]
            if self._loose or all(not word and e.is_scalar for _, word in terms):
                terms = collected(terms)
            self._known[e] = sorted((term for term in terms if term[0]), key=lambda t: t[::-1])
        return self._known[e]

    def single(self, e: Expr) -> Term:
        """Return the expression as one term. A sum is one factor, scaled to start with 1."""
        terms = self.terms(e)
        if len(terms) < 2:
            return terms[0] if terms else (0, ())
        scaled = rescaled(terms)
        factor = (digest(scaled),)
        self._sums[factor] = scaled
        return terms[0][0], factor

    def difference(self, left: Expr, right: Expr) -> list[Term]:
        """Return what an equation says, wherever its terms stand and however it is scaled."""
        return rescaled(collected([*self.terms(left), *((-c, w) for c, w in self.terms(right))]))

    def expanded(self, terms: Iterable[Term]) -> list[Term]:
        """Multiply out every bracket, and collect the terms."""
        found: list[Term] = []
        pending = list(terms)
        while pending and len(found) < MOST_TERMS:
            c, word = pending.pop()
            word = self._cancel(word) if self._loose else word
            i = next((i for i, atom in enumerate(word) if (atom,) in self._sums), None)
            if i is None:
                found.append((c, word))
            else:
                inside = self._sums[word[i : i + 1]]
                pending += [(c * d, word[:i] + part + word[i + 1 :]) for d, part in inside]
        return collected(found + pending)

    def _terms(self, e: Expr) -> list[Term]:
        match e.op:
            case "zero":
                return []
            case "identity":
                return [(1, ())]
            case "number":
                return [(e.data.numerator * _reciprocal(e.data.denominator), ())]
            case "size" | "variable" if e.is_scalar:
                return [(digest(e.data), ())]
            case "named" if e.data not in self._closed:
                return self.terms(e.args[0])
            case "variable" | "named":
                return [(1, (digest(e.data),))]
            case "add":
                return [term for part in e.args for term in self.terms(part)]
            case "scale":
                c, word = self.single(e.args[0])
                if word and e.is_scalar:
                    return self._product(e.args, commute=True)
                c *= digest(word) if word else 1
                return [(c * other, rest) for other, rest in self.terms(e.args[1])]
            case "matmul":
                return self._product(e.args)
            case "power" if e.data <= 8 or e.is_scalar:
                return self._product(e.args * e.data)
            case "transpose" | "inverse":
                return self._undoable(e)
        parts = [self.single(part) for part in e.args]
        if e.op in LINEAR - {"differential"} | {"kron", "hadamard"}:
            return [(prod(c for c, _ in parts), (digest(e.op, e.shape, [w for _, w in parts]),))]
        return [(1, (digest(e.op, e.shape, e.data, parts),))]

    def _product(self, factors: tuple[Expr, ...], commute: bool = False) -> list[Term]:
        singles = [self.single(factor) for factor in factors]
        c = prod(c for c, _ in singles)
        word = tuple(atom for _, part in singles for atom in part)
        word = self._cancel(word) if self._loose else word
        if word in self._sums:  # A sum between identities is still that sum.
            return [(c * other, part) for other, part in self._sums[word]]
        return [(c, tuple(sorted(word)) if commute else word)]

    def _cancel(self, word: Word) -> Word:
        for i, atom in sorted(enumerate(word), reverse=self._backwards):
            if undone := self._operand.get(("inverse", atom)):
                n = len(undone)
                if word[i + 1 : i + 1 + n] == undone:
                    return self._cancel(word[:i] + word[i + 1 + n :])
                if i >= n and word[i - n : i] == undone:
                    return self._cancel(word[: i - n] + word[i + 1 :])
        return word

    def _undoable(self, e: Expr) -> list[Term]:
        inner = e.args[0]
        if self._loose and inner.op == e.op:
            return self.terms(inner.args[0])
        if self._loose and e.op == "transpose" and (e.is_scalar or self._symmetric(inner)):
            return self.terms(inner)
        c, word = self.single(inner)
        c = _reciprocal(c) if e.op == "inverse" else c
        if not word:
            return [(c, ())]
        self._operand[e.op, digest(e.op, word)] = word
        return [(c, (digest(e.op, word),))]

    def _symmetric(self, e: Expr) -> bool:
        declared = self._givens.declarations.get(e.data) if e.op == "variable" else None
        return declared is not None and "symmetric" in declared.properties
