"""One run at a claim: choose the methods, and keep a record of what worked."""

from __future__ import annotations

from dataclasses import dataclass, field

from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.claims import Givens, Relation
from rp_teach.checker.terms.expr import Expr

from .calculus import contains, difference, inner_first
from .continuity import CONTINUITY, usual_inverses
from .knowledge import Knowledge
from .ranks import Ranks
from .search import Search


@dataclass(frozen=True)
class Problem:
    claim: Relation
    givens: Givens
    premises: tuple[Relation, ...]

    @property
    def nodes(self) -> list[Expr]:
        return inner_first(*map(difference, [self.claim, *self.premises, *self.givens.hypotheses]))


@dataclass(frozen=True)
class Plan:
    """How much work each open-ended method gets, and how the claim is read; see `Knowledge`."""

    work: int
    eliminating: bool = True
    whole: bool = False
    by_continuity: bool = False


@dataclass
class Run:
    problem: Problem
    plan: Plan
    search: Search | None = None
    facts: dict[str, None] = field(default_factory=dict)
    ranks: Ranks | None = None

    def _knowledge(self, *more: Relation, goal: tuple[Expr, ...] = ()) -> Knowledge:
        problem, plan = self.problem, self.plan
        defined = (difference(problem.claim), *goal)
        if plan.by_continuity and not (problem.premises or problem.givens.hypotheses or more):
            defined += usual_inverses(problem.nodes, problem.givens)
            self.facts[CONTINUITY] = None
        premises = (*problem.premises, *more)
        return Knowledge(problem.givens, premises, defined, (), plan.eliminating, plan.whole)

    def _implies(self, premise: Relation, claim: Relation) -> bool:
        known = self._knowledge(premise, goal=(difference(claim),))
        if holds := Search(known, self.plan.work // 4).vanishes(known.form(difference(claim))):
            self.facts |= known.facts
        return holds

    def _vanishes(self, known: Knowledge, goal: Expr) -> bool:
        self.search = Search(known, self.plan.work)
        holds = self.search.vanishes(known.form(goal))
        self.facts |= known.facts
        return holds

    def proves(self) -> bool:
        claim, known = self.problem.claim, self._knowledge()
        goal = difference(claim)
        if not contains(goal, "rank", "colsp"):
            return self._vanishes(known, goal)
        known.draw_consequences()
        known.rewriter.complete(self.plan.work // 4)
        ranks = self.ranks = Ranks(known, self._implies)
        if claim.left.op == claim.right.op == "colsp":
            holds = ranks.same_column_space(claim.left.args[0], claim.right.args[0])
            self.facts |= known.facts
            return holds
        simpler = ranks.eliminate(goal)
        return (
            self._vanishes(known, simpler)
            or self._vanishes(known, ranks.unify(simpler))
            or self._vanishes(known, ranks.unify(goal))
        )


def unproved_inverses(problem: Problem, work: int) -> tuple[Expr, ...]:
    """List what the claim inverts without the givens or the premises showing that it can.

    With no `work`, only the declarations and the inverses inside the premises are consulted.
    """
    goal = difference(problem.claim)
    inverses = [node for node in inner_first(goal) if node.op == "inverse"]
    if not inverses:
        return ()
    known = Knowledge(problem.givens, problem.premises, (), (goal,))
    if work:
        known.draw_consequences()
        known.rewriter.complete(work)
    known.settle()
    assumed, settled = [], set(known.defined)
    for inverse in inverses:
        e = inverse.args[0]
        if not (inverse in settled or known.invertible(e)):
            # The claim may itself offer the inverse, which one multiplication then confirms.
            sides = (problem.claim.left, problem.claim.right)
            offered = [
                side
                for side in (sides if inverse in sides else ())
                if all(n in settled for n in side.walk() if n.op in ("inverse", "log", "sqrt"))
            ]
            unit = ex.identity(e.shape[0])
            if not any(known.definiteness.equal(ex.matmul(e, side), unit) for side in offered):
                assumed.append(e)
        settled.add(inverse)
        known.form(inverse)
        known.update()
    return tuple(assumed)
