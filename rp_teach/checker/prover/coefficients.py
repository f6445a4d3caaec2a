"""Rational functions of commuting scalars, which are numbered and called atoms.

This is arithmetic only. Whether a denominator may vanish is decided in `signs`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache
from math import gcd, lcm

import sympy

from .budget import GiveUp, check_size, spend

Rational = int | Fraction
# (atom, exponent) pairs, highest atom first, so that tuples compare in lexicographic order.
Monomial = tuple[tuple[int, int], ...]
Polynomial = dict[Monomial, Rational]
Factor = tuple[tuple[Monomial, Rational], ...]


def times(a: Monomial, b: Monomial, exponent: int = 1) -> Monomial:
    """Return a * b**exponent."""
    if not b:
        return a
    powers = dict(a)
    for atom, e in b:
        powers[atom] = powers.get(atom, 0) + e * exponent
    return tuple(sorted((pair for pair in powers.items() if pair[1]), reverse=True))


def quotient(a: Monomial, b: Monomial) -> Monomial | None:
    result = times(a, b, -1)
    return result if all(e > 0 for _, e in result) else None


def _accumulate(total: Polynomial, monomial: Monomial, value: Rational) -> None:
    if value := total.get(monomial, 0) + value:
        total[monomial] = value.numerator if value.denominator == 1 else value
    else:
        total.pop(monomial, None)


def _product(p: Polynomial, q: Polynomial) -> Polynomial:
    spend(len(p) * len(q))
    total: Polynomial = {}
    for a, x in p.items():
        check_size(terms=len(total), bits=x.numerator.bit_length() + x.denominator.bit_length())
        for b, y in q.items():
            _accumulate(total, times(a, b), x * y)
    return total


def _split_content(p: Polynomial) -> tuple[Monomial, Polynomial]:
    """Write p as a monomial times a polynomial that no atom divides."""
    rows = [dict(monomial) for monomial in p]
    atoms = sorted({atom for row in rows for atom in row}, reverse=True)
    spend(len(rows) * len(atoms) // 8)
    lowest = ((atom, min(row.get(atom, 0) for row in rows)) for atom in atoms)
    content = tuple(pair for pair in lowest if pair[1])
    return content, {times(monomial, content, -1): x for monomial, x in p.items()}


def _divide(p: Polynomial, factor: Factor) -> Polynomial | None:
    """Return p / factor if nothing remains."""
    if len(p) < 2:
        return None
    content, rest = _split_content(p)
    lead, leading = factor[-1]
    result: Polynomial = {}
    while rest:
        spend(len(factor) + len(rest) // 16)
        top = max(rest)
        if (monomial := quotient(top, lead)) is None:
            return None
        value = Fraction(rest[top]) / leading
        _accumulate(result, times(monomial, content), value)
        for other, x in factor:
            _accumulate(rest, times(monomial, other), -value * x)
    return result


def _primitive(p: Polynomial) -> tuple[Fraction, Factor]:
    values = p.values()
    scale = Fraction(gcd(*(x.numerator for x in values)), lcm(*(x.denominator for x in values)))
    scale = scale if p[max(p)] > 0 else -scale
    return scale, tuple(sorted((monomial, int(x / scale)) for monomial, x in p.items()))


@lru_cache(maxsize=2048)
def _irreducible_factors(factor: Factor) -> tuple[tuple[Factor, int], ...]:
    """Factor a primitive polynomial. A large one stays whole, which costs only completeness."""
    rows = [dict(monomial) for monomial, _ in factor]
    atoms = sorted({atom for row in rows for atom in row}, reverse=True)
    degree = max(sum(row.values()) for row in rows)
    bits = max(x.numerator.bit_length() for _, x in factor)
    if len(rows) > 40 or len(atoms) > 9 or degree > 10 or bits > 100:
        return ((factor, 1),)
    for atom in atoms:
        exponents = [row[atom] for row in rows if atom in row]
        if max(exponents) == 1 and len(exponents) in (1, len(rows) - 1):
            return ((factor, 1),)
    ring = sympy.ring([f"x{i}" for i in range(len(atoms))], sympy.ZZ)[0]
    dense = {
        tuple(row.get(atom, 0) for atom in atoms): x
        for row, (_, x) in zip(rows, factor, strict=True)
    }
    found = []
    for part, multiplicity in ring(dense).factor_list()[1]:
        sparse: Polynomial = {
            tuple((atom, e) for atom, e in zip(atoms, powers, strict=True) if e): int(x)
            for powers, x in part.items()
        }
        found.append((_primitive(sparse)[1], multiplicity))
    return tuple(sorted(found))


class Coefficient:
    """A polynomial, whose exponents may be negative, over a product of longer factors."""

    __slots__ = ("above", "below")

    def __init__(self, above: Polynomial, below: tuple[tuple[Factor, int], ...] = ()) -> None:
        self.above = above
        self.below = below if above else ()

    @staticmethod
    def of(value: Rational) -> Coefficient:
        return Coefficient({(): value} if value else {})

    @staticmethod
    def atom(atom: int) -> Coefficient:
        return Coefficient({((atom, 1),): 1})

    @staticmethod
    def _cancelled(above: Polynomial, below: dict[Factor, int]) -> Coefficient:
        for factor in below:
            while below[factor] and (smaller := _divide(above, factor)) is not None:
                above = smaller
                below[factor] -= 1
        return Coefficient(above, tuple(sorted(pair for pair in below.items() if pair[1])))

    def __bool__(self) -> bool:
        return bool(self.above)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Coefficient) and (
            self.above == other.above and self.below == other.below
        )

    def __hash__(self) -> int:
        return hash((frozenset(self.above.items()), self.below))

    def __neg__(self) -> Coefficient:
        return Coefficient({monomial: -x for monomial, x in self.above.items()}, self.below)

    def _over(self, below: dict[Factor, int]) -> Polynomial:
        above, own = self.above, dict(self.below)
        for factor, exponent in below.items():
            for _ in range(exponent - own.get(factor, 0)):
                above = _product(above, dict(factor))
        return above

    def __add__(self, other: Coefficient) -> Coefficient:
        below = dict(self.below)
        for factor, exponent in other.below:
            below[factor] = max(exponent, below.get(factor, 0))
        total = dict(self._over(below))
        spend(len(other.above) + len(total) // 32)
        for monomial, x in other._over(below).items():
            _accumulate(total, monomial, x)
        return self._cancelled(total, below) if below else Coefficient(total)

    def __sub__(self, other: Coefficient) -> Coefficient:
        return self + -other

    def __mul__(self, other: Coefficient) -> Coefficient:
        if other is UNIT or self is UNIT:
            return self if other is UNIT else other
        above = _product(self.above, other.above)
        if not (self.below or other.below):
            return Coefficient(above)
        below = dict(self.below)
        for factor, exponent in other.below:
            below[factor] = exponent + below.get(factor, 0)
        return self._cancelled(above, below)

    def __pow__(self, exponent: int) -> Coefficient:
        base, result = (self.reciprocal() if exponent < 0 else self), UNIT
        for bit in bin(abs(exponent))[2:]:
            result = result * result * base if bit == "1" else result * result
        return result

    def __truediv__(self, other: Coefficient) -> Coefficient:
        return self * other.reciprocal()

    def reciprocal(self) -> Coefficient:
        number, factors = self.factors()
        above: Polynomial = {(): 1 / number}
        below = []
        for factor, exponent in factors:
            if len(factor.above) == 1:
                above = _product(above, {times((), next(iter(factor.above)), -exponent): 1})
            elif exponent > 0:
                below.append((tuple(sorted(factor.above.items())), exponent))
            else:
                above = _product(above, (factor**-exponent).above)
        return Coefficient(above, tuple(sorted(below)))

    def factors(self) -> tuple[Fraction, list[tuple[Coefficient, int]]]:
        """Return a number and (polynomial, exponent) pairs whose product is this."""
        if not self:
            raise GiveUp("a denominator is always zero")
        content, rest = _split_content(self.above)
        number, primitive = _primitive(rest)
        longer = _irreducible_factors(primitive) if len(rest) > 1 else ()
        return number, [
            *((Coefficient.atom(atom), e) for atom, e in content),
            *((Coefficient(dict(factor)), e) for factor, e in longer),
            *((Coefficient(dict(factor)), -e) for factor, e in self.below),
        ]

    def fraction(self) -> tuple[Coefficient, list[Coefficient]]:
        """Return a true polynomial, and the polynomials that it is divided by."""
        content = _split_content(self.above)[0]
        clear = tuple((atom, -e) for atom, e in content if e < 0)
        above = Coefficient({times(monomial, clear): x for monomial, x in self.above.items()})
        below = [Coefficient({(pair,): 1}) for pair in clear]
        for factor, exponent in self.below:
            spend(exponent)
            below += [Coefficient(dict(factor))] * exponent
        return above, below

    def atoms(self) -> list[int]:
        monomials = [*self.above, *(m for factor, _ in self.below for m, _ in factor)]
        return sorted({atom for monomial in monomials for atom, _ in monomial})

    def as_number(self) -> Rational | None:
        return None if self.below or any(self.above) else self.above.get((), 0)

    def as_atom(self) -> int | None:
        atoms = self.atoms()
        return atoms[0] if len(atoms) == 1 and self == Coefficient.atom(atoms[0]) else None

    def substitute(self, value: Callable[[int], Coefficient]) -> Coefficient:
        """Evaluate a true polynomial with value(atom) for each atom."""
        return total(
            product([Coefficient.of(x), *(value(atom) ** e for atom, e in monomial)])
            for monomial, x in self.above.items()
        )


ZERO = Coefficient.of(0)
UNIT = Coefficient.of(1)


def total(terms: Iterable[Coefficient]) -> Coefficient:
    return sum(terms, ZERO)


def product(factors: Iterable[Coefficient]) -> Coefficient:
    result = UNIT
    for factor in factors:
        result = result * factor
    return result
