"""What a step gives, what it may assume, and what it asks."""

from __future__ import annotations

from collections.abc import Collection
from copy import copy
from dataclasses import dataclass, replace
from typing import Literal

from ..limits import spend, spent
from ..operators import Trait, are, conditions, having
from ..operators.calculus import Calculus, at_a_kink, differentials
from ..operators.dependence import free_variables
from ..terms import expr as ex
from ..terms.blocks import Part, partitions, parts_of, position
from ..terms.claims import Problem, Relation
from ..terms.properties import CURVED, PROPERTIES
from ..terms.sizes import ONE, Size
from ..terms.structure import contains, inner_first, order, replaced
from . import judgements as j
from . import symbols
from .domain import passes_to_limits
from .expansion import Expansion
from .forms import Form, require
from .judgements import Judgement

Role = Literal["property", "hypothesis", "premise", "size", "assumption", "generic", "limit"]
_MOST_INSTANCES, _LARGEST_PARTITION = 16, 6


@dataclass(frozen=True)
class Source:
    """Something that a proof may start from. `about` is the given that it comes from."""

    role: Role
    relation: Relation
    about: object = None

    @property
    def is_assumed(self) -> bool:
        return self.role in ("assumption", "generic")


class Sequent:
    """What a problem gives and asks. `sources` has a label for each thing that may be used.

    `needed` has the conditions under which the claim has a value. A certificate must prove each,
    or take it as an assumption if `sources` offers that. The `granted` ones cost nothing, and for
    the others see `domain`. `work` is what it took to find all this.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem, givens, claim, start = problem, problem.givens, problem.claim, spent()
        self.calculus = Calculus(givens)
        self.sources: dict[str, Source] = {}
        self._order = max(map(order, [claim, *problem.premises]))
        roots = [side for relation in problem.relations for side in relation.sides]
        roots += [e for x in givens.normals for e in (x.variable, x.mean, x.variance)]
        self.nodes = inner_first(*map(self.calculus.worked_out, roots), *roots)
        self.sizes = list(dict.fromkeys(size for e in self.nodes for size in e.shape))
        letters = {letter for size in self.sizes for letter in size.letters}
        letters |= {e.data for e in self.nodes if e.op == "size"}
        self.letters = list(map(Size.of, sorted(letters)))
        self.sizes += [n for n in self.letters if n not in self.sizes]
        self.cuts = [cut for e in self.nodes if e.op == "block" for cut in partitions(e)]
        self.positions = [position(e) for e in self.nodes if e.op == "unit" and type(e.data) is int]
        for n in (size.constant or 0 for size in self.sizes):
            self.cuts += [parts_of([ONE] * n)] if 1 < n <= _LARGEST_PARTITION else []
        self.parts = list(dict.fromkeys([*self.positions, *(p for cut in self.cuts for p in cut)]))
        for size in (size for size in self.sizes if size.letters):
            self._add(f"size {size}", "size", Relation(ex.number(1), ex.count(size), "<="))
        self._add_properties()
        for k, hypothesis in enumerate(givens.hypotheses, 1):
            self._add_stated(f"hypothesis {k}", "hypothesis", hypothesis)
        for k, premise in enumerate(problem.premises, 1):
            self._add_stated(f"premise {k}", "premise", premise)
        for k, law in enumerate(givens.normals, 1):
            mean, variance = ex.expectation(law.variable), ex.covariance(law.variable, law.variable)
            self._add(f"mean {k}", "hypothesis", Relation(mean, law.mean), law)
            self._add(f"variance {k}", "hypothesis", Relation(variance, law.variance), law)
        sides = claim.sides[:: -1 if problem.first == claim.right else 1]
        needed = (c for side in sides for c in self.calculus.conditions(side))
        self.needed = list(dict.fromkeys(needed))
        self._add_assumptions()
        self.work = spent() - start

    def _add(self, label: str, role: Role, relation: Relation, about: object = None) -> None:
        spend()
        self.sources[label] = Source(role, relation, about)

    def _add_lasting(self, label: str, role: Role, relation: Relation, about: object) -> None:
        """Add what holds as the variables move, with its differentials."""
        self._add(label, role, relation, about)
        for k, moved in enumerate(differentials(relation, self._order), 1):
            self._add(f"{'d' * k} {label}", role, moved, about)

    def _add_properties(self) -> None:
        declarations = self.problem.givens.declarations
        leaves = [e for e in self.nodes if e.op == "member" or e.op == "variable"]
        for k, leaf in enumerate(leaves):
            declared = declarations[(leaf.args or [leaf])[0].data]
            if bool(declared.ranges) != (leaf.op == "member"):
                continue
            for name in (name for name in reversed(PROPERTIES) if name in declared.properties):
                label = f"{declared.variable.data} : {name}" + f", member {k}" * bool(leaf.args)
                if says := PROPERTIES[name].says:
                    add = self._add_lasting if name in CURVED else self._add
                    add(label, "property", says(leaf), (declared.variable.data, name))

    def _add_stated(self, label: str, role: Role, relation: Relation) -> None:
        if at_a_kink(relation):
            return
        is_local = role == "premise" or relation.is_local
        (self._add if is_local else self._add_lasting)(label, role, relation, relation)
        cases = self.calculus.instances(relation, [e for e in self.nodes if e.op == "unit"])
        for k, case in zip(range(_MOST_INSTANCES), cases, strict=False):
            self._add(f"{label}, case {k}", role, case, relation)
        if not contains([relation], "at"):
            for k, needed in enumerate(conditions(*relation.sides).values(), 1):
                self._add(f"{label}, condition {k}", role, needed, relation)

    def _add_assumptions(self) -> None:
        """Apply the rule on domains. A step between equations assumes nothing."""
        problem, claim = self.problem, self.problem.claim
        nodes, first = inner_first(*claim.sides), problem.first or claim.left
        names = [e for e in nodes if e.op == "named"]
        limits = claim.sign in ("=", "<=") and are(nodes, "polynomial", "smooth", "continuous")
        earlier = [problem.origin or first, *([] if problem.is_exact else [first, *names])]
        self.granted = self.calculus.conditions(*earlier, written=not limits)
        for k, needed in enumerate(self.needed if not problem.premises else [], 1):
            if needed in self.granted or (needed.sign == "!=" and limits and not problem.is_exact):
                role: Role = "assumption" if needed in self.granted else "generic"
                self._add(f"assumption {k}", role, needed)


class Setting(Sequent):
    """A sequent in terms of forms. It works on a copy, so no search can affect a replay."""

    def __init__(self, sequent: Sequent, whole: bool, opened: Collection[str]) -> None:
        vars(self).update({name: copy(value) for name, value in vars(sequent).items()})
        self.algebra = Expansion(self.problem.givens, self.nodes, whole, opened)
        self.algebra.count(*self.letters)

    def offer_limits(self) -> None:
        """Add the matrices that a continuous identity may take to be invertible, by taking limits.

        With no hypothesis the variables fill linear spaces, or convex parts of them that have an
        interior. There a polynomial that is not zero at one point is not zero on a dense set.
        """
        problem, givens = self.problem, self.problem.givens
        nodes = inner_first(*problem.claim.sides)
        variables = [e for e in nodes if e.op == "variable"]
        is_free = {x.data for x in variables} <= free_variables(givens)
        odd = any(e.op in ("member", "at", *having(Trait.MOMENT)) for e in nodes)
        tied = problem.premises or givens.hypotheses or givens.normals or not is_free
        if tied or odd or problem.claim.sign != "=" or not passes_to_limits(problem.claim):
            return
        square = [x for x in variables if x.shape[0] == x.shape[1]]
        origin = {x: ex.zero(x.shape) for x in variables}
        points = [origin, origin | {x: ex.identity(x.shape[0]) for x in square}]
        for k, e in enumerate(square + [e.args[0] for e in nodes if e.op == "det"]):
            for point in points if are(list(e.walk()), "polynomial") else ():
                value = self.algebra.form(self.calculus.worked_out(replaced(e, point)))
                if value.terms.keys() == value.identity.terms.keys() and not value.atoms:
                    self._add(f"limit {k}", "limit", Relation(ex.det(e), ex.number(0), "!="), e)

    def judgements(self, relation: Relation) -> list[Judgement]:
        """Return what a relation says, in terms of forms."""
        left, right = map(self.calculus.worked_out, relation.sides)
        form = self.algebra.form
        if left.op == right.op == "colsp":
            require(relation.sign in ("=", "<="))
            a, b = form(left.args[0]).T, form(right.args[0]).T
            pairs = [(a, b), (b, a)] if relation.sign == "=" else [(a, b)]
            return [j.zero(inner @ symbols.null(outer)) for inner, outer in pairs]
        if relation.sign == "!=" and left.op == "det" and right == ex.number(0):
            return [j.invertible(form(left.args[0]))]
        gap = form(replace(relation, left=left, right=right).difference)
        if relation.sign == "!=":
            return [j.invertible((gap.T @ gap).trace if gap.legs else gap)]
        return (
            [j.zero(gap)] if relation.sign == "=" else j.positive(gap)[: 1 + (relation.sign == "<")]
        )

    def block(self, part: Part) -> Form:
        """Return the injection of a block that occurs in the problem."""
        require(part in self.parts)
        return self.algebra.injection(*part)
