"""The sample space of an example, and exact averages over a normal distribution."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations, product
from math import comb, prod
from typing import Any

from flint import fmpq, fmpq_mat

from rp_teach.checker.limits import MAX_CASES, TooLarge
from rp_teach.checker.terms.claims import Normal


@dataclass(frozen=True)
class Space:
    """Finitely many outcomes, each with a positive probability, and some normal variables.

    A random variable has a few values, and `takes` says which of them it takes at each outcome.
    The normal variables are independent of the outcome, and of each other unless `joined`: then
    the same standard normal draws drive them all.
    """

    weights: tuple[fmpq, ...] = (fmpq(1),)
    takes: dict[str, tuple[int, ...]] = field(default_factory=dict)
    normals: dict[str, Normal] = field(default_factory=dict)
    joined: bool = False

    def count(self, name: str) -> int:
        """Return the number of values that a variable has."""
        return max(self.takes[name]) + 1 if name in self.takes else 1

    def makes_independent(self, names: Sequence[str]) -> bool:
        if self.joined and sum(name in self.normals for name in names) > 1:
            return False
        takes = [self.takes[name] for name in names if name in self.takes]
        margins = [self._law(values) for values in takes]
        joint = self._law(list(zip(*takes, strict=True))) if takes else {}
        return all(
            p == prod(margin[k] for margin, k in zip(margins, key, strict=True))
            for key, p in joint.items()
        )

    def _law(self, values: Sequence[Any]) -> dict[Any, fmpq]:
        law: dict[Any, fmpq] = {}
        for value, weight in zip(values, self.weights, strict=True):
            law[value] = law.get(value, 0) + weight
        return law


def normal_rule(variances: Sequence[fmpq], degree: int) -> dict[tuple[int, ...], fmpq]:
    """Return weights on whole points that give E f(z) for every polynomial f of this degree.

    The entries of z are independent and normal, with mean 0. Some weights are negative: this is a
    cubature rule and no distribution. Write the rule for one entry as the point 0 plus a
    correction. A correction sends 1 and z to 0, so at most degree / 2 of them act at once.
    """
    half, n = degree // 2, len(variances)
    counts = range(min(half, n) + 1)
    if half > 8 or sum(comb(n, k) * (2 * half + 1) ** k for k in counts) > MAX_CASES:
        raise TooLarge("an example would need too many moments of a normal variable")
    corrections = [_correction(variance, half) for variance in variances]
    rule: dict[tuple[int, ...], fmpq] = defaultdict(fmpq)
    for chosen in (subset for k in counts for subset in combinations(range(n), k)):
        for picks in product(*(corrections[j].items() for j in chosen)):
            node = dict(zip(chosen, (z for z, _ in picks), strict=True))
            rule[tuple(node.get(j, 0) for j in range(n))] += prod(w for _, w in picks)
    return {node: weight for node, weight in rule.items() if weight}


def _correction(variance: fmpq, half: int) -> dict[int, fmpq]:
    """Match the moments E z^(2k) = (2k - 1)!! variance^k on the points -half, ..., half."""
    if not half:
        return {}
    steps = range(1, half + 1)
    powers = fmpq_mat([[2 * z ** (2 * k) for z in steps] for k in steps])
    wanted = fmpq_mat([[prod(range(1, 2 * k, 2)) * variance**k] for k in steps])
    weights = dict(zip(steps, powers.solve(wanted).entries(), strict=True))
    return {0: -2 * sum(weights.values(), fmpq())} | weights | {-z: w for z, w in weights.items()}
