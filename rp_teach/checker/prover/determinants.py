"""Determinants and ranks of forms."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Literal

from .coefficients import UNIT, ZERO, Coefficient, product
from .forms import Form, Terms, scalar
from .functions import Functions
from .graphs import letters_of
from .inverses import Inverses
from .rewriting import Rewriter
from .structure import capacitance, determinant, kronecker_splits, low_rank_update, square_blocks

_MOST_VISITS = 20
PRODUCT = "the determinant of a product of square matrices is the product of their determinants"
KRONECKER = "det(A ⊗ B) = det(A)^n det(B)^m for A of order m and B of order n"
SYLVESTER = "Sylvester's identity det(I + AB) = det(I + BA)"
BLOCKS = "A ⊗ (I - J) + B ⊗ J with J = 11ᵀ/n is similar to a block diagonal of n - 1 A's and one B"
KRONECKER_RANK = "the rank of a Kronecker product is the product of the ranks"
INJECTIVE = "multiplying on the left by a matrix of full column rank keeps the rank"
NILPOTENT = "a matrix with a power of zero has no eigenvalue but zero"
FULL_RANK = "an invertible matrix has full rank"


def _spelling(a: Form) -> tuple[int, list[str]]:
    words = sorted(map(letters_of, a.terms))
    return sum(map(len, words)), words


class Determinants:
    def __init__(self, inverses: Inverses, functions: Functions, rewriter: Rewriter) -> None:
        self.inverses, self.functions, self.rewriter = inverses, functions, rewriter
        self.algebra, self.signs, self.facts = inverses.algebra, inverses.signs, inverses.facts
        self.alphabet = self.algebra.alphabet

    def det(self, a: Form) -> Coefficient:
        """Split a determinant by the rules that need no search."""
        algebra, power, size = self.algebra, self.functions.power, self.alphabet.size
        a = algebra.square(a)
        if a.is_scalar or not a:
            return a.value
        if len(a.terms) == 1 and a.is_plain:
            ((word, c),) = a.words.items()
            parts = square_blocks(algebra, word, a.rows)
            if len(parts) > 1:
                self.facts[PRODUCT] = None
            if len(parts) != 1 or c != UNIT:
                return power(c, size(*a.rows)) * product(self.det(algebra.word(w)) for w in parts)
            if word in self.inverses.bodies:
                return self.inverses.invert(scalar(self.det(self.inverses.bodies[word]))).value
        for split in kronecker_splits(algebra, a):
            n = size(split.size)
            if len(split.parts) == 1 and len(a.rows) > 1:
                self.facts[KRONECKER] = None
                ((word, rest),) = split.parts.items()
                own = self.det(algebra.word(word, (split.size,)))
                return power(self.det(rest), n) * power(own, size(*rest.rows))
            if halves := split.about_the_mean(algebra):
                self.facts[BLOCKS] = None
                return power(self.det(halves[0]), n - UNIT) * self.det(halves[1])
        if update := low_rank_update(algebra, a):
            base, columns, rows = update
            if len(rows) == 1 and base.terms.keys() <= {""}:
                self.facts[SYLVESTER] = None
                inner = algebra.multiply(rows[0], columns[0]).value
                return power(base.value, size(*a.rows) - UNIT) * (base.value + inner)
            if self.inverses.exists(base):
                self.facts[SYLVESTER] = None
                small = capacitance(algebra, self.inverses.invert(base), columns, rows)
                return self.det(base) * determinant(small)
        ratio, atom = self._atom("det", a)
        if self.inverses.exists(a):
            self.signs.assume_nonzero(atom)
        return power(ratio, size(*a.rows)) * atom

    def _atom(self, kind: Literal["det", "rank"], a: Form) -> tuple[Coefficient, Coefficient]:
        """Return c, and the atom of a matrix B such that `a` is c B or its transpose."""
        both = (a, self.algebra.transpose(a))
        for number, atom in enumerate(self.alphabet.atoms):
            for form in both if atom.kind == kind else ():
                ratio = self.signs.ratio(form, atom.data)
                if ratio is not None and (kind == "det" or self.signs.is_unit(ratio)):
                    return ratio, Coefficient.atom(number)
        return UNIT, self.alphabet.atom(kind, a)

    def nilpotent(self, a: Form) -> bool:
        """Tell whether a rule with a right side of zero kills a power of a single product."""
        if len(a.words) != 1:
            return False
        (word,) = a.words
        zeros = (lead for lead, right in self.rewriter.rules.items() if not right)
        if found := any(lead in word * (len(lead) + 1) for lead in zeros):
            self.facts[NILPOTENT] = None
        return found

    def search(self, a: Form) -> Coefficient:
        """Return det(a) through the smallest matrix that a few moves lead to."""
        start = self.rewriter.reduce(a)
        if not start.is_plain:
            return self._of_kronecker_sum(start)
        if self.nilpotent(start.with_terms(pair for pair in start.words.items() if pair[0])):
            return self.functions.power(start.value, self.alphabet.size(*a.rows))
        found = {self._size(start): (start, UNIT, False)}
        # The matrix as written is a starting point too, as the rules may have hidden its factors.
        form, factor, rotated = a if a.is_plain else start, UNIT, False
        visited = set()
        for _ in range(_MOST_VISITS):
            if form.is_scalar or not form or form.terms.keys() == {""}:
                break
            for side in (form, self.algebra.transpose(form)):
                for moved, change, rotation in self._moves(side):
                    moved = self.rewriter.reduce(moved)
                    if len(moved.terms) <= len(start.terms) + 1:
                        state = (moved, factor * change, rotated or rotation)
                        found.setdefault(self._size(moved), state)
            visited.add(self._size(form))
            if not (waiting := found.keys() - visited):
                break
            form, factor, rotated = found[min(waiting)]
        form, factor, rotated = found[min(found)]
        if form is not start:
            self.facts[SYLVESTER if rotated else PRODUCT] = None
        return factor * self.det(form)

    def _of_kronecker_sum(self, a: Form) -> Coefficient:
        """Shorten a Kronecker sum by invertible matrices that act on one of its factors."""
        algebra = self.algebra
        for split in kronecker_splits(algebra, a):
            rest = algebra.identity(next(iter(split.parts.values())).rows)
            for own in map(algebra.word, dict.fromkeys(word[0] for word in split.parts if word)):
                if own.rows == own.cols and self.inverses.exists(own):
                    forward = split.join(algebra, rest, own)
                    back = algebra.multiply(self.inverses.invert(forward), a)
                    for moved, similar in ((algebra.multiply(back, forward), True), (back, False)):
                        if _spelling(moved := self.rewriter.reduce(moved)) < _spelling(a):
                            self.facts[PRODUCT] = None
                            factor = UNIT if similar else self.det(forward)
                            return factor * self._of_kronecker_sum(moved)
        return self.det(a)

    def products(self, goal: Form) -> Iterator[Coefficient]:
        """Yield det(A) det(B) - det(AB) where all three occur in the goal."""
        numbers = goal.atoms()
        atoms = [self.alphabet.atoms[number] for number in numbers]
        bodies = [atom.data for atom in atoms if atom.kind == "det"][:5]
        for a, b in itertools.product(bodies, bodies):
            for other in dict.fromkeys([b, self.algebra.transpose(b)]):
                if a.rows == b.rows and len(a.terms) * len(b.terms) > 1:
                    whole = self.det(self.rewriter.reduce(self.algebra.multiply(a, other)))
                    if set(whole.atoms()) <= set(numbers):
                        self.facts[PRODUCT] = None
                        yield self.det(a) * self.det(b) - whole

    def _size(self, a: Form) -> tuple[int, int, int, tuple[str, ...]]:
        inverted = sum(letter in self.inverses.bodies for word in a.words for letter in word)
        words = min(sorted(a.words), sorted(map(self.alphabet.flip, a.words)))
        return len(a.terms), inverted, sum(map(len, words)), tuple(words)

    def _moves(self, a: Form) -> Iterator[tuple[Form, Coefficient, bool]]:
        """Yield matrices B and scalars c with det(a) = c det(B), and whether B is a rotation."""
        algebra, inverses = self.algebra, self.inverses
        words = [word for word in a.words if word]
        firsts = list(dict.fromkeys(square_blocks(algebra, word, a.rows)[0] for word in words))
        for first in firsts:
            block = algebra.word(first)
            if len(firsts) == 1 and "" not in a.terms:
                rest = a.with_terms((word[len(first) :], c) for word, c in a.words.items())
                yield rest, self.det(block), False
            elif inverses.exists(block):
                yield algebra.multiply(inverses.invert(block), a), self.det(block), False
        for body, inverse in list(inverses.in_use.items()):
            if len(body.terms) > 1 and body.rows == a.rows and body.is_plain:
                if inverse.letters in a.letters:
                    yield algebra.multiply(body, a), self.det(inverse), False
                elif body.terms.keys() < a.terms.keys():
                    yield algebra.multiply(inverse, a), self.det(body), False
        if "" in a.terms and len({word[0] for word in words}) == 1:
            letter, shift = algebra.word(words[0][0]), a.value
            if letter.cols == a.rows or self.signs.is_unit(shift):
                rest = Form(letter.cols, a.rows, {word[1:]: a.words[word] for word in words})
                moved = algebra.multiply(rest, letter) + algebra.identity(letter.cols).scaled(shift)
                excess = self.alphabet.size(*a.rows) - self.alphabet.size(*letter.cols)
                yield moved, self.functions.power(shift, excess), True

    def rank(self, a: Form) -> Coefficient:
        algebra, size = self.algebra, self.alphabet.size
        if not a:
            return ZERO
        if a.rows == a.cols and self.inverses.exists(a):
            self.facts[FULL_RANK] = None
            return size(*a.rows)
        for split in kronecker_splits(algebra, a):
            if len(split.parts) == 1 and len(a.rows) > 1:
                self.facts[KRONECKER_RANK] = None
                ((word, rest),) = split.parts.items()
                return self.rank(rest) * self.rank(algebra.word(word, (split.size,)))
            if halves := split.about_the_mean(algebra):
                self.facts[BLOCKS] = None
                return (size(split.size) - UNIT) * self.rank(halves[0]) + self.rank(halves[1])
        for side in (a, algebra.transpose(a)) if a.is_plain else ():
            firsts = {word[:1] for word in side.words}
            if len(firsts) == 1 and (first := firsts.pop()) in self.signs.injective:
                self.facts[INJECTIVE] = None
                tails: Terms = {word[1:]: c for word, c in side.words.items()}
                return self.rank(Form(algebra.word(first).cols, side.cols, tails))
        return self._atom("rank", a)[1]
