"""A finished proof, told in a few steps that a reader can check."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from rp_teach.checker.read import to_latex
from rp_teach.checker.terms.claims import Relation
from rp_teach.checker.terms.expr import Expr

from .budget import GiveUp, allow
from .calculus import contains, difference
from .coefficients import Coefficient
from .forms import Form, scalar
from .ranks import Ranks
from .readback import write
from .search import REARRANGED, Search
from .strategy import Run

ENTRIES = "Every size is a number, so write out the entries: each is the same on both sides."
_MOST_SHOWN = 16
_WORK = 100_000


@dataclass(frozen=True)
class Step:
    reason: str  # plain text
    latex: str  # mathematics without dollar signs; may be empty


def _equation(left: Expr, right: Expr) -> str:
    return f"{to_latex(left)} = {to_latex(right)}"


def describe(run: Run, deadline: float | None) -> tuple[Step, ...]:
    steps: list[Step] = []
    if run.ranks:
        steps.extend(_null_spaces(run.ranks))
    if run.search:
        with suppress(GiveUp), allow(_WORK, deadline):
            steps.extend(_expansions(run.problem.claim, run.search))
        with suppress(GiveUp), allow(_WORK, deadline):
            steps.extend(_closing(run.search))
    return tuple(steps)


def _null_spaces(ranks: Ranks) -> Iterator[Step]:
    for premise, claim in dict.fromkeys(ranks.witnesses):
        shown = _equation(claim.left, claim.right)
        if premise is None:
            yield Step("This matrix is idempotent.", shown)
        else:
            shown = rf"{_equation(premise.left, premise.right)} \;\Rightarrow\; {shown}"
            yield Step("This holds for every column, by the same methods.", shown)
    for rank, value in ranks.values.items():
        if rank != value:
            yield Step("By the facts about rank:", _equation(rank, value))


def _shown(search: Search, form: Form) -> str:
    if sum(len(c.above) for c in form.terms.values()) > 2 * _MOST_SHOWN:
        return ""
    written = write(search.known.alphabet, form)
    return to_latex(written) if written else ""


def _expansions(claim: Relation, search: Search) -> Iterator[Step]:
    goal = difference(claim)
    if contains(goal, "rank"):
        return
    actions = ["put in the definitions"] * contains(goal, "named")
    actions += ["differentiate"] * contains(goal, "differential", "gradient")
    action = " and ".join([", ".join(actions), "multiply out"] if actions else ["multiply out"])
    for name, side in (("left", claim.left), ("right", claim.right)):
        shown = _shown(search, search.known.form(side))
        if shown != to_latex(side):
            yield Step(f"On the {name}, {action}.", shown and f"{to_latex(side)} = {shown}")


def _closing(search: Search) -> Iterator[Step]:
    if not search.method:
        yield Step("The two sides now have the same terms, whatever the sizes.", "")
        return
    if search.method != REARRANGED:
        reason = "The givens and the meaning of each operation lead to:"
        for pair in islice(_rewritings(search), _MOST_SHOWN):
            if all(sides := [_shown(search, form) for form in pair]):
                yield Step(reason, " = ".join(sides))
                reason = "And:"
    yield Step(search.method, _shown(search, search.helper) if search.helper else "")


def _rewritings(search: Search) -> Iterator[tuple[Form, Form]]:
    """Yield the rules that apply to the goal, shortest first, then what its scalars become."""
    rewriter, goal = search.known.rewriter, search.goal or scalar(Coefficient.of(0))
    rewriter.fired.clear()
    rewriter.scalars.forget_values()
    rewriter.reduce(goal)
    for lead in sorted(rewriter.fired, key=rewriter.key):
        left = search.known.algebra.word(lead)
        yield left, left.with_terms(rewriter.fired[lead].items())
    for atom in map(Coefficient.atom, goal.atoms()):
        if (value := rewriter.scalars.value(atom)) != atom:
            yield scalar(atom), scalar(value)
