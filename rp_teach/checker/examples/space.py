"""The sample space of an example, and the parts of a moment."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import prod
from typing import Any

from flint import fmpq

from rp_teach.checker.terms.claims import Normal
from rp_teach.checker.terms.expr import Expr

OUTCOME = "(outcome)"  # what a random value depends on, beside variables and indices
MOMENTS = ("expectation", "covariance")


def operands(moment: Expr) -> tuple[Expr, ...]:
    return moment.args[: 1 if moment.op == "expectation" else 2]


def conditioning(moment: Expr) -> tuple[Expr, ...]:
    return moment.args[len(operands(moment)) :]


@dataclass(frozen=True)
class Space:
    """Finitely many outcomes, each with a positive probability, and some normal variables.

    A random variable has a few values, and `takes` says which of them it takes at each outcome.
    The normal variables are independent of the outcome, and of each other unless `joined`: then
    they are jointly normal and correlated.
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
