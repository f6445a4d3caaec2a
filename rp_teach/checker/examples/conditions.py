"""What an example must meet, and the one test of it that every example passes."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from math import prod

from rp_teach.checker.examples.evaluate import Evaluator, Point, dimensions
from rp_teach.checker.examples.properties import ORTHONORMAL, SYMMETRIC, TESTS, has
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms import structure
from rp_teach.checker.terms.claims import Declaration, Givens, Relation

HIGHEST_CONTACT = 4


def meets(point: Point, givens: Givens) -> bool:
    """Say whether the point's values have every declared property and meet every hypothesis."""
    return Conditions(givens.declarations, givens.hypotheses).hold(Evaluator(point))


def differentiated(equation: Relation, times: int) -> Relation:
    for _ in range(times):
        equation = Relation(ex.differential(equation.left), ex.differential(equation.right))
    return equation


class Conditions:
    """Declarations, hypotheses (true as the variables move) and premises (true at the point).

    `order` is how many differentials of each variable the claim needs.
    """

    def __init__(
        self,
        declarations: dict[str, Declaration],
        hypotheses: Sequence[Relation],
        premises: Sequence[Relation] = (),
        order: int = 0,
    ) -> None:
        self.declarations = declarations
        self.hypotheses, self.premises = list(hypotheses), list(premises)
        equations = [*hypotheses, *premises]
        self.order = max([order, *map(structure.order, equations)])
        self.on_values = [e for e in equations if not structure.order(e)]
        self.on_motion = [e for e in equations if structure.order(e)]
        self.mentions = {e: structure.variables(e) for e in equations}
        variables = [declaration.variable for declaration in declarations.values()]
        self.letters = structure.letters([*variables, *structure.nodes(equations)])

    def split(self, names: Iterable[str]) -> tuple[Conditions, Conditions]:
        """Return the conditions that bear on these variables, and the others."""
        near, equations = set(names), self.mentions
        for _ in equations:
            for found in equations.values():
                near.update(found if near.intersection(found) else ())
        bearing = [e for e in self.hypotheses if near.issuperset(equations[e])]
        inside = {name: d for name, d in self.declarations.items() if name in near}
        outside = {name: d for name, d in self.declarations.items() if name not in near}
        return (
            Conditions(inside, bearing, self.premises, self.order),
            Conditions(outside, [e for e in self.hypotheses if e not in bearing]),
        )

    def shape(self, name: str, sizes: dict[str, int]) -> tuple[int, int]:
        return dimensions(self.declarations[name].variable, sizes)

    def properties(self, name: str) -> frozenset[str]:
        return self.declarations[name].properties

    @cached_property
    def linear_in(self) -> dict[Relation, list[str]]:
        """The variables that each equation on values can be solved for."""
        return {
            e: [name for name in self.mentions[e] if structure.degree(e, {name}) == 1]
            for e in self.on_values
        }

    @cached_property
    def moving(self) -> list[str]:
        """The variables that may have a differential. Those under a stated rank stay still."""
        ranked = [e for e in self.hypotheses if structure.contains([e], "rank", "colsp")]
        still = structure.variables(*ranked)
        names = [name for name in self.declarations if "constant" not in self.properties(name)]
        return [name for name in names if name not in still] if self.order else []

    @cached_property
    def surfaces(self) -> list[Relation]:
        """The equations that the variables must keep meeting as they move."""
        found = []
        for name in self.moving:
            X = self.declarations[name].variable
            if "idempotent" in self.properties(name):
                found.append(Relation(ex.matmul(X, X), X))
            if self.properties(name) & ORTHONORMAL:
                found.append(Relation(ex.matmul(ex.transpose(X), X), ex.identity(X.shape[1])))
        return found + [e for e in self._fixed_hypotheses if self._moves(self.mentions[e])]

    @cached_property
    def contact(self) -> int:
        """How many derivatives of a motion must respect the surfaces."""
        return self.order if self.regular_only else self._singular_contact

    @property
    def regular_only(self) -> bool:
        """Whether a motion through a singular point would need too many derivatives to test."""
        return self._singular_contact > max(self.order, HIGHEST_CONTACT)

    @cached_property
    def _singular_contact(self) -> int:
        """The derivatives to test at a singular point, where those of the claim are too few.

        Every dA meets d(A^2) = 0 at A = 0, although only a nilpotent dA begins a curve of
        solutions. The second derivative sees that. Surfaces that touch multiply their degrees.
        """
        bound = structure.variables(*self._fixed_hypotheses)
        touching = [e for e in self.surfaces if set(structure.variables(e)) & set(bound)]
        return self.order * prod(max(1, structure.degree(e, self.moving)) for e in touching)

    @cached_property
    def derivatives(self) -> list[list[Relation]]:
        """The surfaces differentiated once, twice, and so on."""
        return [[differentiated(e, k + 1) for e in self.surfaces] for k in range(self.contact)]

    @property
    def _fixed_hypotheses(self) -> list[Relation]:
        return [e for e in self.hypotheses if e in self.on_values]

    def _moves(self, names: Collection[str]) -> bool:
        return any(name in self.moving for name in names)

    def on_edge(self, name: str, point: Point) -> bool:
        """A singular semidefinite matrix cannot move freely both ways, so it stays still."""
        properties = self.properties(name)
        bounded = "positive semidefinite" in properties and "idempotent" not in properties
        return bounded and not has(point.values[name], ["invertible"])

    def hold(self, at: Evaluator) -> bool:
        """Check everything afresh, whatever produced the point."""
        point = at.point
        for name, declaration in self.declarations.items():
            A = point.values[name]
            if (A.nrows(), A.ncols()) != self.shape(name, point.sizes):
                return False
            if not has(A, declaration.properties):
                return False
        for name, motion in point.motion.items():
            if any(motion) and (name not in self.moving or self.on_edge(name, point)):
                return False
            linear = ["symmetric"] if self.properties(name) & SYMMETRIC else []
            linear += self.properties(name) & {"diagonal"}
            if not all(TESTS[test](dX) for test in linear for dX in motion):
                return False
        equations = self.on_values + self.on_motion + [e for es in self.derivatives for e in es]
        for e in self.on_motion:
            if e in self.hypotheses:
                equations += [
                    differentiated(e, k + 1) for k in range(self.order - structure.order(e))
                ]
        return all(map(at.holds, equations))
