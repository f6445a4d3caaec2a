"""What is known to be nonzero or positive. Nothing is ever divided by unless it passes here."""

from __future__ import annotations

from enum import IntEnum

from .alphabet import Alphabet
from .budget import spend
from .coefficients import UNIT, Coefficient
from .forms import Form


class Sign(IntEnum):
    """For a matrix, the last two mean semidefinite and definite."""

    UNKNOWN = 0
    NONNEGATIVE = 1
    POSITIVE = 2


class Signs:
    def __init__(self, alphabet: Alphabet) -> None:
        self.alphabet = alphabet
        self.nonzero: dict[Coefficient, None] = {}
        self.stated: dict[Coefficient, Sign] = {}
        self.definite: dict[str, Sign] = {}
        self.injective: set[str] = set()  # letters of full column rank

    def assume_nonzero(self, c: Coefficient) -> None:
        self.nonzero |= {factor: None for factor, _ in c.factors()[1]}

    def assume(self, c: Coefficient, sign: Sign) -> None:
        if sign == Sign.POSITIVE:
            self.assume_nonzero(c)
        self.stated[c] = max(sign, self.stated.get(c, sign))

    def is_unit(self, c: Coefficient) -> bool:
        """Tell whether a scalar is nonzero at every size and point under discussion."""
        if (number := c.as_number()) is not None:
            return number != 0
        return all(e < 0 or self._factor_is_unit(f) for f, e in c.factors()[1])

    def _factor_is_unit(self, factor: Coefficient) -> bool:
        if factor in self.nonzero:
            return True
        if (number := factor.as_atom()) is not None:
            atom = self.alphabet.atoms[number]
            if atom.kind in ("power", "sqrt") and self.is_unit(atom.data[0]):
                return True
        return Sign.POSITIVE in (self._of_factor(factor), self._of_factor(-factor))

    def quotient(self, a: Coefficient, b: Coefficient) -> Coefficient | None:
        """Return a / b, unless that leaves something below the bar that may vanish."""
        result = a / b
        return result if all(map(self.is_unit, result.fraction()[1])) else None

    def ratio(self, a: Form, b: Form) -> Coefficient | None:
        """Return c such that a = c b, if there is one."""
        spend()
        if (a.rows, a.cols) != (b.rows, b.cols) or a.terms.keys() != b.terms.keys() or not a:
            return None
        first = min(b.terms, key=lambda term: len(b.terms[term].above))
        if any(c * b.terms[first] - b.terms[t] * a.terms[first] for t, c in a.terms.items()):
            return None
        return self.quotient(a.terms[first], b.terms[first])

    def of(self, c: Coefficient) -> Sign:
        if not c:
            return Sign.NONNEGATIVE
        if c not in self.stated:
            number, factors = c.factors()
            for factor, exponent in factors:
                if exponent % 2 and not self._of_factor(factor):
                    if not self._of_factor(-factor):
                        return Sign.UNKNOWN
                    number = -number
            if number < 0:
                return Sign.UNKNOWN
        return Sign.POSITIVE if self.is_unit(c) else Sign.NONNEGATIVE

    def _of_factor(self, factor: Coefficient) -> Sign:
        sign = max(self.stated.get(factor, Sign.UNKNOWN), self._term_by_term(factor))
        atoms = [self.alphabet.atoms[number] for number in factor.atoms()]
        if not sign and len(factor.above) > 1 and all(atom.kind == "size" for atom in atoms):
            # Sizes start at 1, so put 1 + m for each, with m >= 0.
            shifted = factor.substitute(lambda atom: Coefficient.atom(atom) + UNIT).above
            if all(x > 0 for x in shifted.values()):
                return Sign.POSITIVE if () in shifted else Sign.NONNEGATIVE
        return sign

    def _term_by_term(self, polynomial: Coefficient) -> Sign:
        signs = []
        for monomial, x in polynomial.above.items():
            spend()
            if x < 0:
                return Sign.UNKNOWN
            signs.append(min((self._of_power(*pair) for pair in monomial), default=Sign.POSITIVE))
        return max(signs) if all(signs) else Sign.UNKNOWN

    def _of_power(self, number: int, exponent: int) -> Sign:
        c = Coefficient.atom(number)
        sign = max(self.stated.get(c, Sign.UNKNOWN), self._of_atom(number))
        if sign or exponent % 2 == 0:
            return Sign.POSITIVE if c in self.nonzero else max(sign, Sign.NONNEGATIVE)
        return sign

    def _of_atom(self, number: int) -> Sign:
        atom = self.alphabet.atoms[number]
        match atom.kind:
            case "size":
                return Sign.POSITIVE
            case "rank":
                return Sign.NONNEGATIVE
            case "sqrt":
                return Sign.POSITIVE if self.is_unit(atom.data[0]) else Sign.NONNEGATIVE
            case "power":
                return self.of(atom.data[0])
            case "path":
                return self.of_word(atom.data)
            case "trace":
                return max(map(self.of_word, self.alphabet.readings(atom.data, cyclic=True)))
            case "det":
                return self.of_form(atom.data)
        return Sign.UNKNOWN

    def of_word(self, word: str) -> Sign:
        """Recognise B' C B, where C is semidefinite or absent."""
        half = len(word) // 2
        right, middle = word[len(word) - half :], word[half : len(word) - half]
        if self.alphabet.flip(right) != word[:half]:
            return Sign.UNKNOWN
        sign = self.definite.get(middle, Sign.UNKNOWN) if middle else Sign.POSITIVE
        letters = self.alphabet.letters
        if all(
            c in self.injective or (self.alphabet.is_ones(c) and letters[c].rows) for c in right
        ):
            return sign
        return min(sign, Sign.NONNEGATIVE)

    def of_form(self, a: Form) -> Sign:
        if a.rows != a.cols or not a.is_plain:
            return Sign.UNKNOWN
        signs = [
            (sign := self.of_word(word)) and min(sign, self.of(c)) for word, c in a.words.items()
        ]
        return max(signs, default=Sign.NONNEGATIVE) if all(signs) else Sign.UNKNOWN
