"""What a step gives, what it may assume, and what it asks."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from rp_teach.checker.kernel import judgements as j
from rp_teach.checker.kernel import symbols
from rp_teach.checker.kernel.budget import spend
from rp_teach.checker.kernel.calculus import BOUND, Calculus
from rp_teach.checker.kernel.expansion import Expansion, Part, partitions, parts_of, position
from rp_teach.checker.kernel.forms import Form, require
from rp_teach.checker.kernel.judgements import Judgement
from rp_teach.checker.operators import OPERATORS, conditions
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.claims import Givens, Relation
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.properties import CURVED, PROPERTIES
from rp_teach.checker.terms.sizes import ONE, Size
from rp_teach.checker.terms.structure import free_indices, inner_first, order, replaced

Role = Literal["property", "hypothesis", "premise", "size", "assumption", "limit"]
_DERIVATIVES = {"differential", "gradient", "jacobian"}
_MOST_INSTANCES = 16
_LARGEST_PARTITION = 6


@dataclass(frozen=True)
class Problem:
    """A claim that is to follow from premises.

    `first` is its side that was written first, and `origin` the first expression of its chain.
    """

    claim: Relation
    givens: Givens
    premises: tuple[Relation, ...] = ()
    first: Expr | None = field(default=None, kw_only=True)
    origin: Expr | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class Source:
    """Something that a proof may start from. `about` is the given that it comes from."""

    role: Role
    relation: Relation
    about: object = None


def _equations(*relations: Relation) -> list[Expr]:
    return [side for relation in relations for side in relation.sides]


def _regular(nodes: list[Expr], *kinds: str) -> bool:
    return all(OPERATORS[e.op].regularity in kinds for e in nodes)


def _twice_at_a_kink(relation: Relation) -> bool:
    """Tell whether a second derivative is taken by a rule that fails at singular points."""
    inside = list(relation.sides)
    for _ in range(2):
        inside = [e.args[0] for e in inner_first(*inside) if e.op in _DERIVATIVES]
    return any(e.op in ("det", "sqrt", "abs") for e in inner_first(*inside))


class Setting:
    """A problem in terms of forms. `sources` has a label for each thing that may be used.

    `needed` has the conditions under which the claim has a value. A certificate must prove each,
    or take it as an assumption if `sources` offers that.
    """

    def __init__(self, problem: Problem, whole: bool, opened: Collection[str]) -> None:
        self.problem, givens, claim = problem, problem.givens, problem.claim
        self.calculus = Calculus(givens)
        self.sources: dict[str, Source] = {}
        stated = [*givens.hypotheses, *problem.premises]
        moments = [e for x in givens.normals for e in (x.variable, x.mean, x.variance)]
        self.written = inner_first(*_equations(claim, *stated), *moments)
        worked = map(self.calculus.worked_out, _equations(claim, *stated))
        self.nodes = list(dict.fromkeys([*inner_first(*worked), *self.written]))
        self.algebra = Expansion(givens, self.nodes, whole, opened)
        self.sizes = list(dict.fromkeys(size for e in self.nodes for size in e.shape))
        letters = {letter for size in self.sizes for letter in size.letters}
        letters |= {e.data for e in self.nodes if e.op == "size"}
        self.sizes += [n for n in map(Size.of, sorted(letters)) if n not in self.sizes]
        self.algebra.count(*map(Size.of, sorted(letters)))
        self.cuts = [cut for e in self.nodes if e.op == "block" for cut in partitions(e)]
        self.positions = [position(e) for e in self.nodes if e.op == "unit" and type(e.data) is int]
        for n in (size.constant or 0 for size in self.sizes):
            self.cuts += [parts_of([ONE] * n)] * (1 < n <= _LARGEST_PARTITION)
        self.parts = list(dict.fromkeys([*self.positions, *(p for cut in self.cuts for p in cut)]))
        for size in self.sizes:
            if size.letters:
                self._add(f"size {size}", "size", Relation(ex.number(1), ex.count(size), "<="))
        self._add_properties()
        self._add_stated()
        sides = claim.sides[:: -1 if problem.first == claim.right else 1]
        self.needed = list(dict.fromkeys(c for side in sides for c in self._conditions(side)))
        self._add_assumptions()

    def _add(self, label: str, role: Role, relation: Relation, about: object = None) -> None:
        spend()
        self.sources[label] = Source(role, relation, about)

    def _conditions(self, *roots: Expr) -> Iterator[Relation]:
        """Yield what the expressions need as written, and what their derivatives need."""
        moved = {
            e for root in roots for at in root.walk() if at.op == "at" for e in at.args[0].walk()
        }
        written = [e for e in conditions(*roots) if e not in moved]
        yield from conditions(*map(self.calculus.worked_out, [*written, *roots])).values()

    def _add_lasting(self, label: str, role: Role, relation: Relation, about: object) -> None:
        """Add what holds as the variables move, with its differentials if it is a smooth equation."""
        self._add(label, role, relation, about)
        left, right = relation.sides
        if "sqrt" in (left.op, right.op) and left.is_scalar:  # a root has no derivative at zero
            left, right = (e.args[0] if e.op == "sqrt" else ex.power(e, 2) for e in (left, right))
        nodes = inner_first(left, right)
        ops = {e.op for e in nodes}
        rough = ops & {*_DERIVATIVES, "size_power"}
        if relation.sign == "=" and not rough and _regular(nodes, "polynomial", "smooth"):
            highest = max(map(order, [self.problem.claim, *self.problem.premises]))
            for k in range(1, min(highest, 1 if "det" in ops else 2) + 1):
                left, right = ex.differential(left), ex.differential(right)
                self._add(f"{'d' * k} {label}", role, Relation(left, right), about)

    def _add_properties(self) -> None:
        declarations = self.problem.givens.declarations
        leaves = [e for e in self.nodes if e.op == "member" or e.op == "variable"]
        for k, leaf in enumerate(leaves):
            declared = declarations[(leaf.args or [leaf])[0].data]
            if bool(declared.ranges) != (leaf.op == "member"):
                continue
            for name in sorted(declared.properties):
                label = f"{declared.variable.data} : {name}" + f", member {k}" * bool(leaf.args)
                if says := PROPERTIES[name].says:
                    add = self._add_lasting if name in CURVED else self._add
                    add(label, "property", says(leaf), (declared.variable.data, name))

    def _add_stated(self) -> None:
        givens, units = self.problem.givens, [e for e in self.nodes if e.op == "unit"]
        stated: list[tuple[str, Role, Relation]] = []
        stated += [(f"hypothesis {k}", "hypothesis", h) for k, h in enumerate(givens.hypotheses, 1)]
        stated += [(f"premise {k}", "premise", p) for k, p in enumerate(self.problem.premises, 1)]
        for label, role, relation in stated:
            if _twice_at_a_kink(relation):
                continue
            (self._add if role == "premise" else self._add_lasting)(label, role, relation, relation)
            for k, needed in enumerate(conditions(*relation.sides).values(), 1):
                if all(e.op != "at" for e in inner_first(*relation.sides)):
                    self._add(f"{label}, condition {k}", role, needed, relation)
            free = free_indices(*relation.sides)
            choices = itertools.product(*([u for u in units if u.shape == i.shape] for i in free))
            for k, chosen in enumerate(itertools.islice(choices, _MOST_INSTANCES if free else 0)):
                new = dict(zip(free, chosen, strict=True))
                # Bound indices get their own names first, so that none of them captures a new one.
                sides = [self.calculus.worked_out(side) for side in relation.sides]
                if not any(e.op == "sum" for e in inner_first(*sides)) or all(
                    not str(u.data).startswith(BOUND) for u in chosen
                ):
                    left, right = (replaced(side, new) for side in sides)
                    self._add(
                        f"{label}, case {k}", role, Relation(left, right, relation.sign), relation
                    )
        for k, normal in enumerate(givens.normals, 1):
            x = normal.variable
            self._add(f"mean {k}", "hypothesis", Relation(ex.expectation(x), normal.mean), normal)
            variance = Relation(ex.covariance(x, x), normal.variance)
            self._add(f"variance {k}", "hypothesis", variance, normal)

    def _add_assumptions(self) -> None:
        """Apply the rule on domains. A step between equations assumes nothing."""
        problem, claim = self.problem, self.problem.claim
        nodes = inner_first(*claim.sides)
        first = problem.first if problem.first in claim.sides else claim.left
        free = set(
            self._conditions(first, problem.origin or first, *(e for e in nodes if e.op == "named"))
        )
        rough = not _regular(nodes, "polynomial", "smooth", "continuous") or claim.sign in (
            "<",
            "!=",
        )
        for k, needed in enumerate(self.needed if not problem.premises else [], 1):
            if needed in free or (needed.sign == "!=" and not rough):
                self._add(f"assumption {k}", "assumption", needed)

    def offer_limits(self) -> None:
        """Add the matrices that a continuous identity may take to be invertible, by taking limits.

        With no hypothesis the variables fill linear spaces, or convex parts of them that have an
        interior. There a polynomial that is not zero at one point is not zero on a dense set.
        """
        problem, givens = self.problem, self.problem.givens
        nodes = inner_first(*problem.claim.sides)
        variables = [e for e in nodes if e.op == "variable"]
        curved = any(givens.declarations[x.data].properties & CURVED for x in variables)
        odd = any(e.op in ("member", "expectation", "covariance", "at") for e in nodes)
        tied = problem.premises or givens.hypotheses or givens.normals or curved
        if tied or odd or problem.claim.sign != "=" or not _regular(nodes, "polynomial", "smooth"):
            return
        square = [x for x in variables if x.shape[0] == x.shape[1]]
        origin = {x: ex.zero(x.shape) for x in variables}
        points = [origin, origin | {x: ex.identity(x.shape[0]) for x in square}]
        for k, e in enumerate(square + [e.args[0] for e in nodes if e.op == "det"]):
            for point in points if _regular(list(e.walk()), "polynomial") else ():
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
        difference = form(replace(relation, left=left, right=right).difference)
        match relation.sign:
            case "=":
                return [j.zero(difference)]
            case "!=":
                return [
                    j.invertible(
                        (difference.T @ difference).trace if difference.legs else difference
                    )
                ]
            case "<=":
                return [j.nonnegative(difference)]
        return j.positive(difference)

    def block(self, part: Part) -> Form:
        """Return the injection of a block that occurs in the problem."""
        require(part in self.parts)
        return self.algebra.injection(*part)
