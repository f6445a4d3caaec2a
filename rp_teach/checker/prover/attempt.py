"""The prover's entry point, and its account of a proof."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import get_args

from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.claims import Declaration, Givens, Relation
from rp_teach.checker.terms.expr import Expr

from .budget import GiveUp, OutOfTime, allow
from .calculus import difference
from .entries import entries_agree, has_small_sizes
from .readback import write
from .steps import ENTRIES, Step, describe
from .strategy import Plan, Problem, Run, unproved_inverses
from .translation import can_stay_whole

_QUICK = Plan(12_000)
_THOROUGH = Plan(120_000)
_QUICK_WORK, _THOROUGH_WORK = 200_000, 700_000
_REPORT_WORK = 150_000
_LONGEST_REMAINDER = 24


@dataclass(frozen=True)
class Attempt:
    """The outcome of trying to prove a claim. Failing to prove it says nothing about its truth."""

    proved: bool
    steps: tuple[Step, ...] = ()
    used: Givens = field(default_factory=Givens)
    inverses: tuple[Expr, ...] = ()  # what the claim inverts that is not known to be invertible
    facts: tuple[str, ...] = ()
    remainder: Expr | None = None
    reason: str = ""


@dataclass(frozen=True)
class _Outcome:
    proved: bool
    run: Run | None  # None for a proof by entries
    work: int
    reason: str = "no method reduced the difference to zero"


def prove(
    claim: Relation,
    givens: Givens,
    premises: tuple[Relation, ...] = (),
    deadline: float | None = None,
    *,
    effort: int = 2,
    explain: bool = True,
) -> Attempt:
    """Try to prove a claim at every size and point where the givens and premises hold.

    Hypotheses hold along every path, and are differentiated; premises hold at the point alone.
    Both sides are taken to be defined. Whether the givens can be met at all is not checked.
    `deadline` is a value of `time.monotonic()`. Effort 1 is a quick pass that finds most proofs.
    Without `explain`, the steps and the givens used are left out, which is several times faster.
    """
    problem = Problem(claim, givens, tuple(premises))
    relations = [claim, *premises, *givens.hypotheses]
    nodes = [n for r in relations for n in r.difference.walk()]
    known = get_args(ex.Op)[: get_args(ex.Op).index("block")]
    if any(r.sign != "=" for r in relations) or any(
        n.op not in known
        or (n.op in ("sqrt", "size_power") and not n.is_scalar)
        or any(len(size.terms) > 1 for size in n.shape)
        for n in nodes
    ):
        return Attempt(False, reason="this notation has no method of proof")
    try:
        failures = []
        for plan, limit in _plans(problem, effort, deadline):
            outcome = _try(problem, plan, limit, deadline)
            if outcome.proved:
                return _success(problem, plan, outcome, deadline, explain)
            failures.append(outcome)
        remainder = _remainder(failures[0].run, deadline) if explain else None
        return Attempt(False, remainder=remainder, reason=failures[0].reason)
    except GiveUp as stop:
        return Attempt(False, reason=str(stop))
    except RecursionError:
        return Attempt(False, reason="the expression is nested too deeply")


def _plans(problem: Problem, effort: int, deadline: float | None) -> list[tuple[Plan | None, int]]:
    """List the plans worth trying, each with its limit on work. No plan means explicit entries."""
    with allow(_THOROUGH_WORK, deadline):
        nodes = problem.nodes
    ops = {node.op for node in nodes}
    plans: list[tuple[Plan | None, int]] = [(_QUICK, _QUICK_WORK)]
    if ops & {"det", "size_power"} and not (problem.premises or problem.givens.hypotheses):
        plans.append((replace(_QUICK, by_continuity=True), _QUICK_WORK // 2))
    if ops & {"inverse", "power"} and any(map(can_stay_whole, nodes)):
        plans.append((replace(_QUICK, whole=True), _QUICK_WORK // 2))
    if has_small_sizes(nodes):
        plans.append((None, _THOROUGH_WORK if effort > 1 else _QUICK_WORK))
    if effort > 1:
        plans += [(replace(_QUICK, eliminating=False), _QUICK_WORK), (_THOROUGH, _THOROUGH_WORK)]
    return plans


def _try(problem: Problem, plan: Plan | None, limit: int, deadline: float | None) -> _Outcome:
    run = Run(problem, plan) if plan else None
    with allow(limit, deadline) as budget:
        try:
            parts = (problem.claim, problem.givens, problem.premises)
            return _Outcome(run.proves() if run else entries_agree(*parts), run, budget.work)
        except OutOfTime:
            raise
        except GiveUp as stop:
            return _Outcome(False, run, budget.work, str(stop))


def _remainder(run: Run | None, deadline: float | None) -> Expr | None:
    if not (run and run.search and (left := run.search.remainder)):
        return None
    if sum(len(c.above) for c in left.terms.values()) <= _LONGEST_REMAINDER:
        with suppress(GiveUp), allow(_REPORT_WORK, deadline):
            return write(run.search.known.alphabet, left)
    return None


def _assumed(problem: Problem, deadline: float | None) -> tuple[Expr, ...]:
    assumed = tuple(e.args[0] for e in difference(problem.claim).walk() if e.op == "inverse")
    for work in (0, _QUICK.work // 8) if problem.premises or problem.givens.hypotheses else (0,):
        if assumed:
            with suppress(GiveUp), allow(_REPORT_WORK, deadline):
                assumed = unproved_inverses(problem, work)
    return assumed


def _success(
    problem: Problem, plan: Plan | None, outcome: _Outcome, deadline: float | None, explain: bool
) -> Attempt:
    assumed = _assumed(problem, deadline)
    if not explain:
        return Attempt(True, inverses=assumed)
    with allow(float("inf"), None):
        problem = replace(problem, givens=_mentioned(problem))
    # A given is needed if the same proof fails without it. Those left untried stay listed.
    allowance, limit = _REPORT_WORK, 2 * outcome.work + 2_000
    with suppress(OutOfTime):
        for drop in _candidates(problem.givens):
            weaker = replace(problem, givens=_without(problem.givens, drop))
            if allowance > 0 and weaker.givens != problem.givens:
                trial = _try(weaker, plan, limit, deadline)
                allowance -= trial.work
                if trial.proved and _assumed(weaker, deadline) == assumed:
                    problem, outcome = weaker, trial
    steps: tuple[Step, ...] = (Step(ENTRIES, ""),)
    with allow(float("inf"), None):
        used = _mentioned(problem)
        if outcome.run:
            steps = describe(outcome.run, deadline)
    declarations = {name: d for name, d in used.declarations.items() if d.properties}
    facts = tuple(outcome.run.facts) if outcome.run else ()
    return Attempt(True, steps, replace(used, declarations=declarations), assumed, facts)


def _mentioned(problem: Problem) -> Givens:
    givens, nodes = problem.givens, set(problem.nodes)
    # Whether a variable is constant matters only under d.
    idle = set() if any(node.op == "differential" for node in nodes) else {"constant"}
    declarations = {
        name: _declared(d.variable, d.properties - idle)
        for name, d in givens.declarations.items()
        if d.variable in nodes
    }
    names = {node.data for node in nodes if node.op == "named"}
    definitions = {name: body for name, body in givens.definitions.items() if name in names}
    return replace(givens, declarations=declarations, definitions=definitions)


# Each property with those that it implies, strongest first.
_IMPLIES = {
    "orthogonal": {"orthonormal columns", "invertible", "full column rank", "nonzero"},
    "orthonormal columns": {"full column rank"},
    "positive definite": {"positive semidefinite", "symmetric", "invertible", "full column rank"},
    "positive": {"nonzero", "positive semidefinite"},
    "positive semidefinite": {"symmetric"},
    "diagonal": {"symmetric"},
    "invertible": {"full column rank"},
    "idempotent": set(),
    "full column rank": set(),
    "nonzero": set(),
    "symmetric": set(),
    "constant": set(),
}


def _strongest(properties: frozenset[str]) -> list[str]:
    implied = {weaker for name in properties for weaker in _IMPLIES.get(name, ())}
    return [name for name in _IMPLIES if name in properties - implied]


def _declared(x: ex.Expr, properties: frozenset[str]) -> Declaration:
    return Declaration(x, properties, f"{x.data} : {', '.join(_strongest(properties))}")


def _candidates(givens: Givens) -> Iterator[Relation | tuple[str, str]]:
    yield from givens.hypotheses
    for name, declared in givens.declarations.items():
        # A constant stays one, or the proof that is shown would fill with its differentials.
        yield from ((name, own) for own in _IMPLIES if own in declared.properties - {"constant"})


def _without(givens: Givens, drop: Relation | tuple[str, str]) -> Givens:
    if isinstance(drop, Relation):
        return replace(givens, hypotheses=tuple(h for h in givens.hypotheses if h != drop))
    name, own = drop
    declared = givens.declarations[name]
    if own not in _strongest(declared.properties):
        return givens
    # For a square matrix these say the same, so one is no weaker than the other.
    same = {"invertible": "full column rank", "orthogonal": "orthonormal columns"}.get(own, own)
    weaker = _declared(declared.variable, declared.properties - {own, same})
    return replace(givens, declarations=givens.declarations | {name: weaker})
