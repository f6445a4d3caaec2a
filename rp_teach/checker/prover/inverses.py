"""Inverses: in closed form where there is one, and otherwise as a new letter Y with SY = YS = I."""

from __future__ import annotations

from collections.abc import Callable

from rp_teach.checker.terms.expr import Expr

from .alphabet import DIAGONAL, kind
from .budget import GiveUp
from .coefficients import UNIT
from .forms import Algebra, Form, scalar
from .signs import Sign, Signs
from .structure import (
    capacitance,
    cofactor,
    determinant,
    kronecker_splits,
    low_rank_update,
    square_blocks,
)


class Inverses:
    """Knows which matrices are invertible. `in_use` holds those whose letters have been used."""

    def __init__(self, algebra: Algebra, signs: Signs) -> None:
        self.algebra, self.signs = algebra, signs
        self.known: dict[Form, Form] = {}
        self.in_use: dict[Form, Form] = {}
        self.bodies: dict[str, Form] = {}  # what each inverse letter is the inverse of
        self.facts: dict[str, None] = {}
        self.write: Callable[[Form], Expr | None] = lambda form: None

    def _listed(self, a: Form) -> tuple[Form, Form | None] | None:
        """Find a known matrix that a, or its transpose, is a multiple of, and the inverse of a."""
        mirror = self.algebra.transpose(a)
        for body, inverse in self.known.items():
            for candidate in (a, mirror):
                if (ratio := self.signs.ratio(candidate, body)) is not None:
                    if not self.signs.is_unit(ratio):
                        return scalar(ratio), None
                    own = inverse if candidate is a else self.algebra.transpose(inverse)
                    return body, own.scaled(ratio.reciprocal())
        return None

    def exists(self, a: Form) -> bool:
        """Tell whether a square matrix is known to be invertible, without assuming anything."""
        a = self.algebra.square(a)
        if a.is_scalar or not a:
            return self.signs.is_unit(a.value)
        if self.signs.of_form(a) == Sign.POSITIVE or (self._listed(a) or (a, None))[1]:
            return True
        if len(a.terms) == 1 and a.is_plain:
            ((word, c),) = a.words.items()
            parts = square_blocks(self.algebra, word, a.rows)
            if len(parts) != 1 or c != UNIT:
                forms = map(self.algebra.word, parts)
                return self.signs.is_unit(c) and all(map(self.exists, forms))
            if word in self.bodies:
                return True
        for split in kronecker_splits(self.algebra, a):
            if len(split.parts) == 1 and len(a.rows) > 1:
                ((word, rest),) = split.parts.items()
                return self.exists(rest) and self.exists(self.algebra.word(word, (split.size,)))
            if halves := split.about_the_mean(self.algebra):
                return all(map(self.exists, halves))
        if (update := low_rank_update(self.algebra, a)) and self.exists(update[0]):
            small = capacitance(self.algebra, self.invert(update[0]), *update[1:])
            return self.signs.is_unit(determinant(small))
        return False

    def invert(self, a: Form) -> Form:
        """Return the inverse of a matrix, which from now on is taken to exist."""
        a = self.algebra.square(a)
        if not a:
            raise GiveUp("a matrix that is always zero is inverted")
        if a.is_scalar:
            self.signs.assume_nonzero(a.value)
            return scalar(a.value.reciprocal())
        if closed := self._of_product(a) or self._of_kronecker(a) or self._of_update(a):
            return closed
        if listed := self._listed(a):
            body, inverse = listed
            if inverse is None:
                self.signs.assume_nonzero(body.value)
                return self.invert(a)
            self.in_use[body] = self.known[body]
            return inverse
        common = UNIT
        for factor, _ in next(iter(a.terms.values())).factors()[1]:
            others = (dict(c.factors()[1]).get(factor, 0) for c in a.terms.values())
            common = common * factor ** max(0, min(others))
        self.signs.assume_nonzero(common)
        return self._new_letter(a.scaled(common.reciprocal())).scaled(common.reciprocal())

    def _new_letter(self, a: Form) -> Form:
        alphabet = self.algebra.alphabet
        diagonal = a.is_plain and all(kind(letter) == DIAGONAL for letter in a.letters)
        symmetric = not self.algebra.transpose(a) - a
        letter = alphabet.new_letter(self.write(a), a.rows, a.rows, symmetric, diagonal)
        self.bodies |= {alphabet.flip(letter): self.algebra.transpose(a), letter: a}
        self.signs.injective |= {letter, alphabet.flip(letter)}
        if len(a.terms) == 1 and a.is_plain and (word := next(iter(a.words))):
            self.signs.injective |= {word[-1], alphabet.flip(word[0])}
        if self.signs.of_form(a):
            self.signs.definite[letter] = Sign.POSITIVE
        self.known[a] = self.in_use[a] = self.algebra.letter(letter)
        return self.known[a]

    def _of_product(self, a: Form) -> Form | None:
        """A product of square matrices is invertible only if each of them is."""
        if len(a.terms) != 1 or not a.is_plain:
            return None
        ((word, c),) = a.words.items()
        parts = square_blocks(self.algebra, word, a.rows)
        if len(parts) == 1 and c == UNIT:
            return self.bodies.get(word)
        inverses = [self.invert(self.algebra.word(part)) for part in reversed(parts)]
        result = self.algebra.multiply(self.algebra.identity(a.rows), *inverses)
        return result.scaled(self.invert(scalar(c)).value)

    def _of_kronecker(self, a: Form) -> Form | None:
        algebra = self.algebra
        for split in kronecker_splits(algebra, a) if len(a.rows) > 1 else []:
            legs = (split.size,)
            if len(split.parts) == 1:
                ((word, rest),) = split.parts.items()
                return split.join(algebra, self.invert(rest), self.invert(algebra.word(word, legs)))
            # The centred block is absent at size 1, so the whole says nothing about its inverse.
            if (halves := split.about_the_mean(algebra)) and self.exists(halves[0]):
                ones = algebra.ones(legs)
                mean = algebra.multiply(ones, algebra.transpose(ones))
                mean = mean.scaled(algebra.alphabet.size(split.size).reciprocal())
                centred = split.join(algebra, self.invert(halves[0]), algebra.identity(legs) - mean)
                return centred + split.join(algebra, self.invert(halves[1]), mean)
        return None

    def _of_update(self, a: Form) -> Form | None:
        algebra = self.algebra
        if not (update := low_rank_update(algebra, a)) or not self.exists(update[0]):
            return None
        self.facts["the Sherman-Morrison-Woodbury formula inverts a low-rank update"] = None
        base, columns, rows = update
        result = inverse = self.invert(base)
        small = capacitance(algebra, inverse, columns, rows)
        scale = self.invert(scalar(determinant(small))).value
        for i, u in enumerate(columns):
            for j, v in enumerate(rows):
                outer = algebra.multiply(inverse, u, v, inverse)
                result = result - outer.scaled(scale * cofactor(small, j, i))
        return result
