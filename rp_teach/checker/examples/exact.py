"""Matrices whose entries are rationals, square roots, logarithms and infinitesimals.

A value is a sum of rational matrices, each times one monomial

    e_i e_j ... * sqrt(r) * log(p) log(q) ...

with r free of squares and p, q prime. Each infinitesimal has e_i^2 = 0, so the coefficient of e
in f(X + e dX) is exactly df. What does not fit this form is `Unknown`, never rounded.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from math import gcd, prod
from typing import NamedTuple

from flint import arb, fmpq, fmpq_mat, fmpz

from rp_teach.checker.examples import matrices
from rp_teach.checker.limits import MAX_BITS, MAX_ENTRIES, MAX_OPERATION, TooLarge

LONGEST_FACTORED = 100  # bits; longer numbers can take long to factor
MAX_TERMS = 64


class Undefined(Exception):
    """The value does not exist: the logarithm of a negative number, say."""


class Singular(Undefined):
    """An inverse does not exist."""


class Unknown(Exception):
    """The value may exist, but cannot be found exactly."""


class Monomial(NamedTuple):
    infinitesimals: int = 0  # one bit for each
    radicand: int = 1
    logs: tuple[int, ...] = ()


UNIT = Monomial()
Terms = dict[Monomial, fmpq_mat]


def afford(rows: int, cols: int, work: int = 0) -> None:
    """Refuse, before it starts, an operation whose result or work would be too large."""
    if rows * cols > MAX_ENTRIES:
        raise TooLarge(f"an example would need a matrix of more than {MAX_ENTRIES:,} entries")
    if work > MAX_OPERATION:
        raise TooLarge("an example would need too much exact arithmetic")


class Exact:
    """A rows x cols matrix. `terms` holds no zero matrix; `bits` bounds its numbers' length."""

    __slots__ = ("rows", "cols", "terms", "bits")

    def __init__(self, rows: int, cols: int, terms: Terms, bits: int | None = None) -> None:
        self.rows, self.cols = rows, cols
        self.terms = {monomial: A for monomial, A in terms.items() if A}
        if bits is None or bits > 256:  # a running bound soon exaggerates, so measure
            bits = max(map(matrices.bits, self.terms.values()), default=0)
        if len(self.terms) > MAX_TERMS:
            raise TooLarge("an example would need too many different roots and logarithms")
        if bits > MAX_BITS:
            raise TooLarge(f"an example would need numbers of more than {MAX_BITS:,} bits")
        self.bits = bits

    @staticmethod
    def of(A: fmpq_mat, monomial: Monomial = UNIT) -> Exact:
        return Exact(A.nrows(), A.ncols(), {monomial: A})

    @staticmethod
    def scalar(value: int | fmpq, monomial: Monomial = UNIT) -> Exact:
        return Exact(1, 1, {monomial: fmpq_mat(1, 1, [value])}, fmpq(value).height_bits() * 2)

    @property
    def is_rational(self) -> bool:
        return all(monomial == UNIT for monomial in self.terms)

    def rational(self) -> fmpq_mat:
        if not self.is_rational:
            raise Unknown
        return self.terms[UNIT] if self.terms else fmpq_mat(self.rows, self.cols)

    def linear(self, operation: Callable[[fmpq_mat], fmpq_mat], rows: int, cols: int) -> Exact:
        """Apply a linear map that moves or adds entries, such as the transpose or the trace."""
        terms = {monomial: operation(A) for monomial, A in self.terms.items()}
        return Exact(rows, cols, terms, self.bits + self.rows.bit_length())

    def bilinear(
        self,
        other: Exact,
        operation: Callable[[fmpq_mat, fmpq_mat], fmpq_mat],
        rows: int,
        cols: int,
        inner: int = 1,
    ) -> Exact:
        """Apply a product in which each of the rows x cols entries is a sum of `inner` terms."""
        pairs = len(self.terms) * len(other.terms)
        words = (1 + self.bits // 64) * (1 + other.bits // 64)
        afford(rows, cols, pairs * rows * cols * (inner + 30) * words)
        terms: Terms = {}
        for a, A in self.terms.items():
            for b, B in other.terms.items():
                if a.infinitesimals & b.infinitesimals:
                    continue
                C, c = operation(A, B), a
                if b != UNIT:
                    common = gcd(a.radicand, b.radicand)
                    radicand = a.radicand * b.radicand // common**2
                    logs = tuple(sorted(a.logs + b.logs))
                    C, c = C * common, Monomial(a.infinitesimals | b.infinitesimals, radicand, logs)
                terms[c] = terms[c] + C if c in terms else C
        bits = self.bits + other.bits + inner.bit_length()
        return Exact(rows, cols, terms, bits * pairs)

    def __add__(self, other: Exact) -> Exact:
        terms = dict(self.terms)
        for monomial, B in other.terms.items():
            terms[monomial] = terms[monomial] + B if monomial in terms else B
        return Exact(self.rows, self.cols, terms, self.bits + other.bits + 1)

    def __neg__(self) -> Exact:
        return Exact(self.rows, self.cols, {m: -A for m, A in self.terms.items()}, self.bits)

    def __sub__(self, other: Exact) -> Exact:
        return self + -other

    def __matmul__(self, other: Exact) -> Exact:
        return self.bilinear(other, fmpq_mat.__mul__, self.rows, other.cols, self.cols)

    def __mul__(self, other: Exact) -> Exact:
        """Return this scalar times `other`."""
        return self.bilinear(other, lambda c, A: A * c[0, 0], other.rows, other.cols)

    def trace(self) -> Exact:
        return self.linear(matrices.trace, 1, 1)

    def coefficient(self, infinitesimal: int) -> Exact:
        """Return the coefficient of one infinitesimal: the derivative in its direction."""
        terms = {
            Monomial(m.infinitesimals ^ infinitesimal, m.radicand, m.logs): A
            for m, A in self.terms.items()
            if m.infinitesimals & infinitesimal
        }
        return Exact(self.rows, self.cols, terms, self.bits)

    def finite(self) -> Exact:
        """Return the part without infinitesimals."""
        terms = {m: A for m, A in self.terms.items() if not m.infinitesimals}
        return Exact(self.rows, self.cols, terms, self.bits)

    def is_zero(self) -> bool:
        """Say whether this finite value is zero, or raise Unknown."""
        # Roots and logarithms are known to be independent, but products of logarithms are not.
        if all(len(monomial.logs) <= 1 for monomial in self.terms):
            return not self.terms
        places = ((i, j) for i in range(self.rows) for j in range(self.cols))
        if any(abs(self._enclosure(i, j)) > 0 for i, j in places):
            return False
        raise Unknown

    def _enclosure(self, i: int, j: int) -> arb:
        """Return an interval that is certain to hold entry (i, j)."""
        total = arb(0)
        for m, A in self.terms.items():
            total += arb(A[i, j]) * arb(m.radicand).sqrt() * prod(arb(p).log() for p in m.logs)
        return total

    def power(self, exponent: int) -> Exact:
        base = self.inverse() if exponent < 0 else self
        result = Exact.of(matrices.eye(self.rows))
        for digit in f"{abs(exponent):b}":
            result = result @ result @ base if digit == "1" else result @ result
        return result

    def afford_elimination(self) -> None:
        short, long = sorted((self.rows, self.cols))
        words = 1 + short * self.bits // 64
        afford(self.rows, self.cols, short * short * long * words * (1 + words // 16))

    def det(self) -> Exact:
        self.afford_elimination()
        if self.is_rational:
            return Exact.scalar(self.rational().det())
        return self._det_and_adjugate()[0]

    def _det_and_adjugate(self) -> tuple[Exact, Exact]:
        """Use the Faddeev-LeVerrier recurrence, which never divides by an entry."""
        n = self.rows
        afford(n, n, n**3 * (n + 30) * len(self.terms) ** 2 * (1 + n * self.bits // 64))
        I = Exact.of(matrices.eye(n))
        adjugate, det = I, self.trace()
        for k in range(2, n + 1):
            adjugate = det * I - self @ adjugate
            det = Exact.scalar(fmpq(1, k)) * (self @ adjugate).trace()
        return det, adjugate

    def inverse(self) -> Exact:
        self.afford_elimination()
        finite = self.finite()
        if finite.is_rational:
            try:
                first = Exact.of(finite.rational().inv())
            except ZeroDivisionError:
                raise Singular from None
        else:
            det, adjugate = finite._det_and_adjugate()
            first = det._reciprocal() * adjugate
        # (A + E)^-1 = A^-1 - A^-1 E A^-1 + ..., which ends because E is infinitesimal.
        step = first @ (finite - self)
        total = term = first
        while (term := step @ term).terms:
            total = total + term
        return total

    def _reciprocal(self) -> Exact:
        """Invert a finite scalar: multiplying by conjugates clears its roots, prime by prime."""
        if any(monomial.logs for monomial in self.terms):
            raise Unknown
        if self.is_rational:
            return self.inverse()
        prime = _factors(max(monomial.radicand for monomial in self.terms))[0][0]
        terms = {m: A if m.radicand % prime else -A for m, A in self.terms.items()}
        conjugate = Exact(1, 1, terms, self.bits)
        return conjugate * (self * conjugate)._reciprocal()

    def sqrt(self) -> Exact:
        value = self.finite().rational()[0, 0]
        if value < 0 or (value == 0 and self.terms):
            raise Undefined
        if value == 0:
            return self
        factors = _factors(value.p) + _factors(value.q)
        whole = fmpq(prod(p ** (k // 2) for p, k in factors), value.q)
        root = Exact.scalar(whole, Monomial(radicand=prod(p for p, k in factors if k % 2)))
        binomials = (prod((fmpq(1, 2) - i) / (i + 1) for i in range(k)) for k in range(1, 64))
        return root + root * self._series(binomials)

    def log(self) -> Exact:
        finite = self.finite()
        if not finite.terms:
            raise Undefined
        (monomial, A), *others = finite.terms.items()
        if others or monomial.logs:
            raise Unknown
        if A[0, 0] < 0:
            raise Undefined
        total = self._series(fmpq((-1) ** (k + 1), k) for k in range(1, 64))
        for number, weight in (A[0, 0].p, 2), (A[0, 0].q, -2), (monomial.radicand, 1):
            for p, k in _factors(number):
                total = total + Exact.scalar(fmpq(weight * k, 2), Monomial(logs=(p,)))
        return total

    def _series(self, coefficients: Iterable[int | fmpq]) -> Exact:
        """Return c_1 u + c_2 u^2 + ..., where this scalar is its finite part times 1 + u."""
        finite = self.finite()
        u = power = (self - finite) * finite.inverse()
        total = Exact.scalar(0)
        for coefficient in coefficients:
            if not power.terms:
                break
            total, power = total + Exact.scalar(coefficient) * power, power * u
        return total

    def span(self) -> fmpq_mat:
        """Return the echelon basis of the column space."""
        self.afford_elimination()
        if len(self.terms) > 1:
            raise Unknown
        return matrices.column_basis(next(iter(self.terms.values()), fmpq_mat(self.rows, 1)))


def _factors(number: int | fmpz) -> list[tuple[int, int]]:
    """Return the primes of a positive integer with their exponents."""
    factors = []
    for factor, k in fmpz(number).factor_smooth(bits=12):
        if factor.bit_length() > LONGEST_FACTORED:
            raise Unknown
        factors += [(int(p), int(j * k)) for p, j in factor.factor()]
    return factors
