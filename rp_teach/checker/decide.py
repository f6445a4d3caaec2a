"""Decide one step, by turns of the counterexample search and the prover."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from rp_teach.checker.elaborate import Step
from rp_teach.checker.examples.domains import Domain
from rp_teach.checker.examples.search import Failure, Search
from rp_teach.checker.limits import Meter, OutOfTime, OutOfWork, TooLarge, part_of
from rp_teach.checker.operators import Trait, uses
from rp_teach.checker.operators.calculus import Calculus
from rp_teach.checker.printing import relation_to_latex
from rp_teach.checker.proving import Attempt, prove
from rp_teach.checker.terms import structure
from rp_teach.checker.terms.claims import Problem, Relation
from rp_teach.checker.terms.expr import transpose

BRIEF_WORK = 200_000


@dataclass(frozen=True)
class Question(Problem):
    """Is the claim an identity? Or, with premises: does it follow, and perhaps conversely?"""

    both_ways: bool = False

    @staticmethod
    def of(step: Step) -> Question | None:
        """Return what a step asks, unless it could not be read."""
        if step.claim is None:
            return None
        premises = (step.premise, *step.also) if step.premise else ()
        asked = step.claim, step.givens, premises, step.kind == "equivalent"
        return Question(*asked, first=step.first, origin=step.origin, is_exact=step.is_exact)

    def changed(self, claim: Relation) -> Question:
        """Return the same question about a claim that has been mended."""
        kept = self.first in claim.sides
        mirrored = self.first == self.claim.right
        first = self.first if kept else claim.right if mirrored else claim.left
        return replace(self, claim=claim, first=first, origin=self.origin if kept else None)

    @property
    def problems(self) -> list[Problem]:
        """What must be proved: the claim, and then each converse."""
        claim, givens = self.claim, self.givens
        place: dict[str, Any] = {"first": self.first, "origin": self.origin}
        found = [Problem(claim, givens, self.premises, is_exact=self.is_exact, **place)]
        if self.both_ways:
            found += [Problem(premise, givens, (claim,)) for premise in self.premises]
        return found

    @property
    def equations(self) -> list[Relation]:
        return [*self.premises, self.claim]

    @property
    def latex(self) -> str:
        before = r",\quad ".join(map(relation_to_latex, self.premises))
        sign = r" \Leftrightarrow " if self.both_ways else r" \Rightarrow "
        return (before + sign if before else "") + relation_to_latex(self.claim)


def may_differentiate(problem: Problem) -> bool:
    """Whether the step has a second reading, in which its premises hold as the variables move.

    A premise holds at the point alone, as a first-order condition does. But a step that brings in
    d, such as `Y = AX => dY = A dX`, may differentiate its premise.
    """
    brings_in = structure.order(problem.claim) == 1 and not uses([problem.claim], Trait.ENTRYWISE)
    return bool(brings_in and problem.premises) and not uses(problem.premises, Trait.DERIVATIVE)


def search_for(problem: Problem, meter: Meter) -> Search:
    """Return the search for a counterexample, which must refute both those readings."""
    claim, givens, premises = problem.claim, problem.givens, problem.premises
    lasting = [x for x in premises if x.left.op == "variable" and not structure.order(x)]
    if may_differentiate(problem):
        givens = replace(givens, hypotheses=givens.hypotheses + premises)
    elif structure.order(claim) == 1:  # Beside a derivative, a premise may still set a name.
        givens = replace(givens, hypotheses=(*givens.hypotheses, *lasting))
    return Search(claim, givens, premises, meter)


def _assumed_symmetric(attempt: Attempt) -> list[Relation]:
    """Say of each product whose root a proof took to exist that it is symmetric.

    That must be proved, or the root of A B would quietly assume that A and B commute.
    """
    sides = (x.right for x in attempt.assumed if x.sign[0] == "<" and not x.right.is_scalar)
    products = (x for x in sides if structure.contains([Relation(x, x)], "matmul"))
    return [Relation(x, transpose(x)) for x in products]


@dataclass
class Direction:
    """One thing to prove, and what has been found out about it."""

    problem: Problem
    search: Search
    domain: Domain | None = None  # of a step with no premises
    attempt: Attempt | None = None
    failure: Failure | None = None
    gap: Failure | None = None  # a point at which the earlier side exists and the later does not
    finished: bool = False  # whether the tests that follow a proof ran to their end

    def __post_init__(self) -> None:
        self.claim, self.premises = self.problem.claim, self.problem.premises

    def try_proof(self, deadline: float, effort: int) -> None:
        earlier, self.attempt = self.attempt, prove(self.problem, deadline, (effort,))
        for product in _assumed_symmetric(self.attempt):
            if not prove(Problem(product, self.problem.givens), deadline, (1,)).proved:
                self.attempt = Attempt(unproved=(product,))
        if earlier and not self.attempt.proved:  # the first attempt leaves the plainer remainder
            self.attempt = replace(earlier, unproved=earlier.unproved or self.attempt.unproved)

    @property
    def derived(self) -> bool:
        """Whether the kernel has replayed a proof. That alone does not make it `proved`."""
        return bool(self.attempt and self.attempt.proved)

    @property
    def proved(self) -> bool:
        return self.derived and self.finished and not self.failure and self.witnessed

    @property
    def witnessed(self) -> bool:
        """Whether the givens have an example at which both sides exist, even if none was built."""
        if self.search.witnessed:
            return True
        assumes = uses([self.claim], Trait.WITNESS) or (self.attempt and self.attempt.assumed)
        return (
            bool(self.search.obstacle)
            and not (assumes or self.search.still)
            and self.search.can_be_met()
        )


@dataclass
class Outcome:
    directions: list[Direction] = field(default_factory=list)
    stopped: str = ""  # the limit that ended the work, if one did

    @property
    def proved(self) -> bool:
        return bool(self.directions) and all(direction.proved for direction in self.directions)

    @property
    def refuted(self) -> Direction | None:
        return next((direction for direction in self.directions if direction.failure), None)


def decide(question: Question, deadline: float, briefly: bool = False) -> Outcome:
    """Alternate ever longer searches with ever harder proofs until one side wins.

    An exact counterexample always wins, even against a proof. `briefly` is for trying out hints.
    """
    outcome = Outcome()
    meter = Meter(deadline, BRIEF_WORK) if briefly else Meter(deadline)
    try:
        directions = []
        for problem in question.problems:
            search, first = search_for(problem, meter), question.first or question.claim.left
            domain = None if problem.premises else Domain(search, first, question.origin or first)
            directions.append(Direction(problem, search, domain))
        outcome.directions = directions
        _run_rounds(directions, deadline, briefly)
    except (OutOfTime, OutOfWork):
        outcome.stopped = "the time limit was reached"
    except TooLarge as error:
        outcome.stopped = str(error)
    except (RecursionError, MemoryError):
        outcome.stopped = "the claim is too large or too deeply nested"
    return outcome


def proves(question: Question, deadline: float) -> bool:
    """Say whether a brief search proves the question, as a hint must be proved."""
    return decide(question, deadline, briefly=True).proved


def separate_ends(ends: Problem, deadline: float) -> Direction | None:
    """Look for a point at which the two ends of a chain exist, and are not related as it says."""
    with suppress(OutOfTime, TooLarge, RecursionError):
        search = Search(ends.claim, ends.givens, (), Meter(deadline))
        if failure := search.quick() or search.wider():
            return Direction(ends, search, failure=failure)
    return None


def _within_assumptions(direction: Direction) -> Search:
    """Return the search for a witness. It must meet what the proof assumed for a derivative."""
    problem, givens = direction.problem, direction.problem.givens
    assumed = direction.attempt.assumed if direction.attempt else []
    is_placed = givens.hypotheses or structure.contains([problem.claim], "at")
    if assumed and is_placed and uses([problem.claim], Trait.DERIVATIVE):
        written = Calculus(givens).conditions(*problem.claim.sides, written=True)
        if more := tuple(replace(x, is_local=True) for x in assumed if x not in written):
            givens = replace(givens, hypotheses=givens.hypotheses + more)
            return search_for(replace(problem, givens=givens), direction.search.meter)
    return direction.search


def _glance(search: Search) -> Failure | None:
    return None if search.passes_in_general() else search.run("glance")


# Each round is a counterexample search, and then the proof strategies of one effort.
ROUNDS = ((_glance, 1), (lambda search: search.quick() or search.wider(), 2))
BRIEF_ROUNDS = ((lambda search: None if search.passes_in_general() else search.quick(), 1),)


def _run_rounds(directions: list[Direction], deadline: float, briefly: bool) -> None:
    """Record in each direction what is found. The first counterexample ends all work."""
    for look, effort in BRIEF_ROUNDS if briefly else ROUNDS:
        unsettled = [direction for direction in directions if not direction.derived]
        for direction in unsettled:
            direction.failure = look(direction.search)
            if direction.failure:
                return
        for direction in unsettled:
            direction.try_proof(part_of(deadline, 0.75), effort)
            attempt = direction.attempt
            # What a proof assumes is part of the status, and a shorter one may assume less.
            if not briefly and attempt and attempt.shorten and attempt.assumed:
                direction.attempt = attempt.shortened(part_of(deadline, 0.75))
    for direction in directions:
        direction.search = _within_assumptions(direction)
        search, domain = direction.search, direction.domain
        if direction.derived:
            if not (briefly or direction.witnessed):
                direction.failure = search.until_witness()
        elif not briefly:
            direction.gap = domain.telling_gap() if domain else None
            direction.failure = None if direction.gap else search.run("thorough")
        if direction.failure:
            return
        direction.finished = True
