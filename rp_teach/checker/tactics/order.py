"""Inequalities: write a difference as a sum of terms that are each known to be semidefinite."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from functools import partial

from rp_teach.checker.kernel.forms import Form
from rp_teach.checker.kernel.scalars import UNIT, Scalar, monomial
from rp_teach.checker.tactics import inequalities, squares
from rp_teach.checker.tactics.blocks import cuts_of, schur_complement
from rp_teach.checker.tactics.knowledge import Knowledge
from rp_teach.checker.tactics.scalar_rules import coefficients
from rp_teach.checker.tactics.semidefinite import Sign, add, carried, sandwich, scale, stated
from rp_teach.checker.tactics.signs import sign_of

_DEEPEST, _WIDEST = 3, 5


def decomposed(k: Knowledge, goal: Form) -> Sign | None:
    if sign := sign_of(k, goal):
        return sign
    quick = _Peeling(k, inequalities.known(k))
    search = _Peeling(k, inequalities.stock(k, goal, partial(quick.sign, deepest=1)))
    return search.sign(goal, _DEEPEST)


def _length(a: Form) -> int:
    return sum(len(c.above) for c in a.terms.values())


class _Peeling:
    """Takes semidefinite terms off a form, up to `depth` of them, until its sign is plain."""

    def __init__(self, k: Knowledge, stock: Iterable[Sign | None]) -> None:
        self.k, self.stock = k, list(filter(None, stock))
        shorter = [(sign, carried(k, sign, k.reduce(sign.form))) for sign in self.stock]
        self.stock += [short for sign, short in shorter if short and short is not sign]

    def sign(self, goal: Form, deepest: int) -> Sign | None:
        starts = dict.fromkeys([self.k.reduce(goal), goal])
        for depth, start in itertools.product(range(1, deepest + 1), starts):
            if sign := carried(self.k, self._peeled(start, depth), goal):
                return sign
        return None

    def _peeled(self, goal: Form, depth: int) -> Sign | None:
        if (sign := sign_of(self.k, goal)) or not depth:
            return sign
        first = [self._by_blocks] if goal.legs else [self._by_factors, self._by_squaring]
        return next(
            filter(None, (method(goal, depth) for method in [*first, self._by_terms])), None
        )

    def _by_terms(self, goal: Form, depth: int) -> Sign | None:
        k, options = self.k, []
        for candidate in squares.candidates(k, goal, self.stock):
            short = k.reduce(candidate.form)
            for c in self._multiples(goal, short) if short else ():
                if _length(rest := k.reduce(goal - c * short)) <= _length(goal) + 1:
                    options.append((rest, k.algebra.scalar(c), candidate))
        options.sort(key=lambda option: _length(option[0]))
        terms = ((rest, scale(x, part)) for rest, c, part in options if (x := sign_of(k, c)))
        for rest, term in itertools.islice(terms, _WIDEST):
            if other := self._peeled(rest, depth - 1):
                return carried(k, add(term, other) if rest else term, goal)
        return None

    def _multiples(self, goal: Form, candidate: Form) -> list[Scalar]:
        """List the multiples of a candidate whose removal clears a term of the goal."""
        found = [goal.terms[term] / c for term, c in candidate.terms.items() if term in goal.terms]
        for atom in candidate.atoms if not goal.legs else ():
            if atom not in (*goal.value.denominator.atoms, *candidate.value.denominator.atoms):
                mine, theirs = coefficients(goal.value, atom), coefficients(candidate.value, atom)
                found += [mine[len(theirs) - 1] / theirs[-1]] if len(mine) >= len(theirs) else []
        found = sorted(
            dict.fromkeys(filter(None, found)), key=lambda c: len(c.above) + len(c.below)
        )
        return [c for c in found[:3] if self.k.rewriter.unit(c.denominator)]

    def _by_blocks(self, goal: Form, depth: int) -> Sign | None:
        """A block matrix is semidefinite if a block and its Schur complement are."""
        k = self.k
        for U, V in cuts_of(k, goal.rows):
            below = k.reduce(V.T @ goal @ U)
            found = schur_complement(k, goal, U, V) if below else (k.reduce(V.T @ goal @ V), below)
            A = found and self._peeled(k.reduce(U.T @ goal @ U), depth - 1)
            if found and A and (S := self._peeled(found[0], depth - 1)):
                upper = sandwich(k, A, U.T + found[1].T @ V.T)
                return carried(k, add(upper, sandwich(k, S, V.T)), goal)
        return None

    def _by_factors(self, goal: Form, depth: int) -> Sign | None:
        """Set aside the factors whose sign is known."""
        scalar, weight = self.k.algebra.scalar, UNIT
        for factor, e in goal.value.factors.items():
            sides = [f for f in (factor, -factor) if e % 2 == 0 or sign_of(self.k, scalar(f))]
            weight = weight * sides[0] ** e if sides else weight
        front = sign_of(self.k, scalar(weight)) if weight != UNIT else None
        rest = front and self._peeled(scalar(goal.value / weight), depth)
        return front and rest and scale(front, rest)

    def _by_squaring(self, goal: Form, depth: int) -> Sign | None:
        """Be rid of roots: compare the squares of what is plainly at least 0 and of the rest."""
        k = self.k
        if all(s.key[0] != "sqrt" for s, _ in k.symbols(goal)) or goal.value.denominator != UNIT:
            return None
        terms = [k.algebra.scalar(Scalar.of(x) * monomial(m)) for m, x in goal.value.terms()]
        larger = k.algebra.add(0 * goal, *(term for term in terms if sign_of(k, term)))
        gap = larger**2 - (larger - goal) ** 2
        found = carried(k, self._peeled(k.reduce(gap), depth - 1), gap) if larger else None
        return found and stated(
            k, k.cite("compare_squares", larger, larger - goal, using=[found.fact])
        )
