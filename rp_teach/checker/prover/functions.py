"""Logarithms, square roots and powers of scalars, split over the factors of their arguments."""

from __future__ import annotations

from fractions import Fraction

import sympy

from .coefficients import UNIT, ZERO, Coefficient, product, total
from .signs import Sign, Signs

_LARGEST_FACTORED = 10**12


def _primes(number: Fraction) -> list[tuple[Coefficient, int]]:
    found = []
    for part, sign in ((abs(number.numerator), 1), (number.denominator, -1)):
        powers = sympy.factorint(part) if part <= _LARGEST_FACTORED else {part: 1}
        found += [(Coefficient.of(int(p)), sign * int(e)) for p, e in sorted(powers.items())]
    return found


class Functions:
    """`relations` collects scalars that are zero by the meaning of a new atom."""

    def __init__(self, signs: Signs) -> None:
        self.signs, self.alphabet = signs, signs.alphabet
        self.relations: dict[Coefficient, None] = {}

    def _bases(self, c: Coefficient) -> tuple[bool, dict[Coefficient, Coefficient]]:
        """Return whether c has a minus sign, and the exponent of each of its factors."""
        number, factors = c.factors()
        exponents: dict[Coefficient, Coefficient] = {}
        for base, e in _primes(number) + factors:
            exponent = Coefficient.of(e)
            if (atom := base.as_atom()) is not None and self.alphabet.atoms[atom].kind == "power":
                base, inner = self.alphabet.atoms[atom].data
                exponent = exponent * inner
            exponents[base] = exponents.get(base, ZERO) + exponent
        return number < 0, exponents

    def log(self, c: Coefficient) -> Coefficient:
        """Return log |c|. With absolute values, log of a product splits whatever the signs."""
        return total(e * self._log_of_factor(base) for base, e in self._bases(c)[1].items())

    def _log_of_factor(self, base: Coefficient) -> Coefficient:
        if base == -UNIT:
            return ZERO
        if (atom := base.as_atom()) is not None and self.alphabet.atoms[atom].kind == "sqrt":
            return Coefficient.of(Fraction(1, 2)) * self.log(*self.alphabet.atoms[atom].data)
        return self.alphabet.atom("log", (base,))

    def sqrt(self, c: Coefficient) -> Coefficient:
        """Return the root of a scalar that is not negative."""
        if not c:
            return c
        number, factors = c.factors()
        rest, outside = Coefficient.of(1 if number > 0 else -1), UNIT
        signed = []
        for base, e in _primes(number) + factors:
            if not self.signs.of(base) and self.signs.of(-base):
                base, rest = -base, (-rest if e % 2 else rest)
            signed.append((base, e, self.signs.of(base)))
        # A factor that may be zero can hide a negative rest, unless the rest is a square.
        safe = rest == UNIT and all(sign or e % 2 == 0 for _, e, sign in signed)
        for base, e, sign in signed:
            if sign == Sign.POSITIVE or (sign and safe):
                outside = outside * base ** (e // 2) * (self._root(base) if e % 2 else UNIT)
            elif safe:
                outside = outside * self._root(base * base) ** (e // 2)
            else:
                rest = rest * base**e
        return outside if rest == UNIT else outside * self._root(rest)

    def _root(self, c: Coefficient) -> Coefficient:
        root = self.alphabet.atom("sqrt", (c,))
        self.relations[root * root - c] = None
        return root

    def power(self, c: Coefficient, exponent: Coefficient) -> Coefficient:
        """Raise to an integer polynomial in the sizes, with 0**0 = 1."""
        number = exponent.as_number()
        if number is not None and (number >= 0 or self.signs.is_unit(c)):
            return c ** int(number)
        if not c:
            return self._power_of_factor(c, exponent)
        negative, bases = self._bases(c)
        if negative:
            bases[-UNIT] = bases.get(-UNIT, ZERO) + UNIT
        return product(self._power_of_factor(base, e * exponent) for base, e in bases.items())

    def _power_of_factor(self, base: Coefficient, exponent: Coefficient) -> Coefficient:
        """Write a power through those with exponent n - 1, which exist even for a zero base."""
        steps = {monomial: int(x) for monomial, x in exponent.above.items() if monomial}
        rest = int(sum(exponent.above.values()))
        if min([rest, *steps.values()]) < 0 and not self.signs.is_unit(base):
            return self.alphabet.atom("power", (base, exponent))
        result = base**rest
        for monomial, count in steps.items():
            atom = self.alphabet.atom("power", (base, Coefficient({monomial: 1}) - UNIT))
            if base == -UNIT:
                self.relations[atom * atom - UNIT] = None
            result = result * atom**count
        return result
