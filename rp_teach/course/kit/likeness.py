"""Whether a line of a derivation is new work, or only another way to write an old line.

The checker finds every line of a correct derivation equal, so it cannot tell. Here lines are
compared by how they are written. Nothing in this file decides whether a step is true.
"""

import hashlib
from collections import Counter
from itertools import product
from math import prod
from typing import Any, Literal

from rp_teach.checker.terms.claims import Givens
from rp_teach.checker.terms.expr import Expr, subtract

Line = tuple[Expr, ...]  # One expression, or the two sides of an equation.
Word = tuple[int, ...]  # A product of matrices, each known by a hash. The identity is ().
Term = tuple[int, Word]  # A coefficient, and its product.
Novelty = Literal["new", "old", "doubtful"]

# Each scalar stands for a fixed number modulo a prime, so 1/c and c^{-1} are one coefficient.
_PRIME = 2**61 - 1
_MOST_TERMS = 500
_GROUPING = {"add", "scale", "matmul", "number", "identity"}
_LINEAR = {"transpose", "trace", "vec", "differential"}


def _hash(*parts: Any) -> int:
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=8).digest()) % _PRIME


def _reciprocal(number: int) -> int:
    return pow(number, _PRIME - 2, _PRIME)


class _Spelling:
    """Writes an expression as sorted terms, blind to brackets, zeros, I and scalar arithmetic.

    A loose spelling also collects like terms, and drops A A^{-1} and idle transposes.
    """

    def __init__(self, givens: Givens, loose: bool) -> None:
        self._givens, self._loose = givens, loose
        self._known: dict[Expr, list[Term]] = {}
        self._sums: dict[Word, list[Term]] = {}
        self._operand: dict[tuple[str, int], Word] = {}  # What an inverse or transpose is of.

    def terms(self, e: Expr) -> list[Term]:
        if e not in self._known:
            terms = [(c % _PRIME, word) for c, word in self._terms(e)]
            if self._loose or all(not word and e.is_scalar for _, word in terms):
                totals: Counter[Word] = Counter()
                for c, word in terms:
                    totals[word] += c
                terms = [(c % _PRIME, word) for word, c in totals.items()]
            self._known[e] = sorted((term for term in terms if term[0]), key=lambda t: t[::-1])
        return self._known[e]

    def single(self, e: Expr) -> Term:
        """Return the expression as one term. A sum is one factor, scaled to start with 1."""
        terms = self.terms(e)
        if len(terms) < 2:
            return terms[0] if terms else (0, ())
        unit = _reciprocal(terms[0][0])
        scaled = [(c * unit % _PRIME, word) for c, word in terms]
        factor = (_hash(scaled),)
        self._sums[factor] = scaled
        return terms[0][0], factor

    def _terms(self, e: Expr) -> list[Term]:
        match e.op:
            case "zero":
                return []
            case "identity":
                return [(1, ())]
            case "number":
                return [(e.data.numerator * _reciprocal(e.data.denominator), ())]
            case "size" | "variable" if e.is_scalar:
                return [(_hash(e.data), ())]
            case "named" if e.data not in self._givens.definitions:  # The student's own name.
                return self.terms(e.args[0])
            case "variable" | "named":
                return [(1, (_hash(e.data),))]
            case "add":
                return [term for part in e.args for term in self.terms(part)]
            case "scale":
                c, word = self.single(e.args[0])
                if word and e.is_scalar:
                    return self._product(e.args, commute=True)
                c *= _hash(word) if word else 1
                return [(c * other, rest) for other, rest in self.terms(e.args[1])]
            case "matmul":
                return self._product(e.args)
            case "power" if e.data <= 8 or e.is_scalar:
                return self._product(e.args * e.data)
            case "transpose" | "inverse":
                return self._undoable(e)
        parts = [self.single(part) for part in e.args]
        if e.op in _LINEAR - {"differential"} | {"kron", "hadamard"}:
            return [(prod(c for c, _ in parts), (_hash(e.op, e.shape, [w for _, w in parts]),))]
        return [(1, (_hash(e.op, e.shape, e.data, parts),))]

    def _product(self, factors: tuple[Expr, ...], commute: bool = False) -> list[Term]:
        singles = [self.single(factor) for factor in factors]
        c = prod(c for c, _ in singles)
        word = tuple(atom for _, part in singles for atom in part)
        word = self._cancel(word) if self._loose else word
        if word in self._sums:  # A sum between identities is still that sum.
            return [(c * other, part) for other, part in self._sums[word]]
        return [(c, tuple(sorted(word)) if commute else word)]

    def _cancel(self, word: Word) -> Word:
        for i, atom in enumerate(word):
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
        self._operand[e.op, _hash(e.op, word)] = word
        return [(c, (_hash(e.op, word),))]

    def _symmetric(self, e: Expr) -> bool:
        declared = self._givens.declarations.get(e.data) if e.op == "variable" else None
        return declared is not None and "symmetric" in declared.properties


class Likeness:
    """Compares the lines of one derivation."""

    def __init__(self, givens: Givens) -> None:
        self._givens = givens
        self._strict, self._loose = _Spelling(givens, loose=False), _Spelling(givens, loose=True)

    def key(self, line: Line) -> int:
        """Equal for lines that any reader would call the same line."""
        return _hash(line[0].shape, sorted(self._strict.terms(side) for side in line))

    def loose_key(self, line: Line) -> int:
        """Equal also after collecting terms or, in an equation, moving them or scaling."""
        if len(line) == 2:
            return _hash("equation", self._loose.single(subtract(*line))[1])
        return _hash(self._loose.terms(line[0]))

    def novelty(self, line: Line, before: Line, start: Line, goal: Line | None) -> Novelty:
        """Say whether a line, written next to `before`, is real work between start and goal."""
        if self.loose_key(line) == self.loose_key(start):
            return "old"
        like_goal = goal is not None and self.loose_key(line) == self.loose_key(goal)
        if len(line) == 2:
            return "old" if like_goal else "new"
        if goal and (like_goal or self._holds(line[0], goal[0])):
            # Multiplying out can land one tidy-up away from the goal, and so can padding it.
            padded = like_goal and self._holds(line[0], goal[0])
            if self._multiplied_out(line[0], before[0], goal[0]) or (
                not padded and self._symbols(line[0]) == self._symbols(before[0])
            ):
                return "new"
            return "old" if padded else "doubtful"
        return "doubtful" if self._holds(line[0], start[0]) else "new"

    def regroups(self, e: Expr, goal: Expr) -> bool:
        """Say whether this is the goal with factors taken out: W(aH + bM) for aWH + bWM."""
        own, wanted = (
            Counter((n.op, n.data) for n in self.written(side) if n.op not in _GROUPING)
            for side in (e, goal)
        )
        coefficients = [sorted(self._coefficients(side, False)) for side in (e, goal)]
        return own <= wanted and set(own) == set(wanted) and coefficients[0] == coefficients[1]

    def _holds(self, e: Expr, part: Expr) -> bool:
        """Say whether the part stands whole in the expression, as some of its terms or factors."""
        wanted = Counter(self._strict.terms(part))
        if wanted <= Counter(self._strict.terms(e)):
            return bool(wanted) or self._loose.terms(e) == []
        if sum(node.op in ("variable", "named", "identity") for node in self.written(part)) < 2:
            return e.op in ("transpose", "inverse") and self._holds(e.args[0], part)
        word = self._strict.single(part)[1]
        for node in e.walk():
            found = self._strict.single(node)[1]
            if wanted <= Counter(self._strict.terms(node)) or any(
                found[i : i + len(word)] == word for i in range(len(found))
            ):
                return True
        return False

    def _multiplied_out(self, e: Expr, before: Expr, goal: Expr) -> bool:
        """Say whether each term's coefficient is one that multiplying `before` out would give."""
        found = Counter(c for c, _ in self._strict.terms(e))
        return found.total() > max(1, len(self._strict.terms(goal))) and any(
            found <= Counter(self._coefficients(before, unfold)) for unfold in (False, True)
        )

    def _coefficients(self, e: Expr, unfold: bool) -> list[int]:
        if e.op == "add" and self._strict.single(e)[1]:
            return [c for part in e.args for c in self._coefficients(part, unfold)][:_MOST_TERMS]
        if e.op in _LINEAR or (unfold and e.op == "named"):
            return self._coefficients(e.args[0], unfold)
        if e.op in ("scale", "matmul", "kron", "hadamard") or (e.op == "power" and e.data <= 8):
            result = [1]
            for factor in e.args * (e.data or 1):
                pairs = product(result, self._coefficients(factor, unfold))
                result = [a * b % _PRIME for a, b in pairs][:_MOST_TERMS]
            return result
        return [c for c, _ in self._strict.terms(e)]

    def _symbols(self, e: Expr) -> Counter[str]:
        return Counter(n.data for n in self.written(e) if n.op in ("variable", "named"))

    def written(self, e: Expr) -> list[Expr]:
        """List every node, repeats too. A given name is a leaf; the student's own is opened."""
        if e.op == "named" and e.data in self._givens.definitions:
            return [e]
        nodes = [node for part in e.args for node in self.written(part)]
        return nodes if e.op == "named" else [e, *nodes]
