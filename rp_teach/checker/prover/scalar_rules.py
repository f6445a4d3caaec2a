"""Equations among scalars, turned into substitutions and a bounded commutative Groebner basis."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable

from .budget import GiveUp, spend
from .coefficients import Coefficient, Monomial, product, times, total
from .signs import Signs

_MOST_RULES = 40


class ScalarRules:
    """`rewrite(atom)` gives an atom's value under the rules for matrices, or None."""

    def __init__(self, signs: Signs, rewrite: Callable[[int], Coefficient | None]) -> None:
        self.signs, self.rewrite = signs, rewrite
        self.substitutions: dict[int, Coefficient] = {}
        self.rules: dict[Monomial, Coefficient] = {}  # each is zero, and its key leads it
        self._values: dict[int, Coefficient | None] = {}

    def forget_values(self) -> None:
        self._values.clear()

    def _atom_value(self, atom: int) -> Coefficient | None:
        if atom not in self._values:
            self._values[atom] = None  # an atom met again inside its own value stays as it is
            step = self.rewrite(atom)
            if step is None or step == Coefficient.atom(atom):
                step = self.substitutions.get(atom)
            self._values[atom] = None if step is None else self.value(step)
        return self._values[atom]

    def value(self, c: Coefficient) -> Coefficient:
        """Return an equal scalar to which the rules have been applied."""
        changed = [self._atom_value(atom) is not None for atom in c.atoms()]
        if not any(changed) and not (changed and self.rules):
            return c
        above, below = c.fraction()
        result = self._polynomial(above)
        for divisor in map(self._polynomial, below):
            self.signs.assume_nonzero(divisor)
            result = result / divisor
        return result

    def _polynomial(self, p: Coefficient) -> Coefficient:
        def replacement(atom: int) -> Coefficient:
            found = self._atom_value(atom)
            return Coefficient.atom(atom) if found is None else found

        if any(self._atom_value(atom) is not None for atom in p.atoms()):
            p = p.substitute(replacement)
        if not self.rules or not p:
            return p
        above, below = p.fraction()
        return self._remainder(above) * product(divisor.reciprocal() for divisor in below)

    def _remainder(self, p: Coefficient) -> Coefficient:
        done = {}
        while p:
            top = max(p.above)
            spend(1 + len(self.rules) + len(p.above) // 16)
            powers = dict(top)
            for lead, rule in self.rules.items():
                if all(powers.get(atom, 0) >= e for atom, e in lead):
                    p = p - rule * Coefficient({times(top, lead, -1): p.above[top]})
                    break
            else:
                done[top] = p.above[top]
                p = p - Coefficient({top: done[top]})
        return Coefficient(done)

    def rebuild(self, relations: list[Coefficient]) -> None:
        """Derive the rules afresh from scalars that are zero."""
        self.substitutions, self.rules = {}, {}
        self.forget_values()
        waiting, added = deque(relations), 0
        while waiting and added < _MOST_RULES + len(relations):
            if not (zero := self.value(waiting.popleft())):
                continue
            added += 1
            factors = [f for f, e in zero.factors()[1] if e > 0 and not self.signs.is_unit(f)]
            if not factors:
                raise GiveUp("the givens contradict each other")
            zero = product(factors)
            terms = [Coefficient({monomial: x}) for monomial, x in zero.above.items()]
            if len(terms) > 1 and all(map(self.signs.of, terms)):
                waiting.extendleft(terms)
            elif self._solve(zero):
                waiting.extendleft(self.rules.values())
                self.rules = {}
            else:
                waiting.extend(self._add_rule(zero))
            self.forget_values()

    def _solve(self, zero: Coefficient) -> bool:
        """Solve for the newest atom that appears linearly with a factor that cannot vanish."""
        for atom in reversed(zero.atoms()):
            holding = {m: x for m, x in zero.above.items() if atom in dict(m)}
            if atom not in self.substitutions and all(dict(m)[atom] == 1 for m in holding):
                slope = Coefficient(holding) / Coefficient.atom(atom)
                if self.signs.is_unit(slope):
                    self.substitutions[atom] = (Coefficient(holding) - zero) / slope
                    return True
        return False

    def _add_rule(self, zero: Coefficient) -> list[Coefficient]:
        """Add a rule, and return its S-polynomials with the others."""
        lead = max(zero.above)
        rule = zero / Coefficient.of(zero.above[lead])
        pairs = []
        for other, old in self.rules.items():
            shared = tuple((a, min(e, dict(other)[a])) for a, e in lead if a in dict(other))
            if shared:
                mine = rule * Coefficient({times(other, shared, -1): 1})
                pairs.append(total([mine, old * Coefficient({times(lead, shared, -1): -1})]))
        self.rules[lead] = rule
        return pairs
