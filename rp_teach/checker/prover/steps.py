"""A finished proof, told in a few steps that a reader can check."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from ..expr import Equation, Expr
from ..language import to_latex
from .budget import GiveUp, allow
from .calculus import contains, difference
from .forms import Form
from .readback import write
from .search import REWRITTEN, Search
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
    for premise, claim in dict.fromkeys(run.witnesses):
        shown = _equation(claim.left, claim.right)
        if premise is None:
            steps.append(Step("This matrix is idempotent.", shown))
        else:
            shown = rf"{_equation(premise.left, premise.right)} \;\Rightarrow\; {shown}"
            steps.append(Step("This implication holds for every column in it.", shown))
    if run.search:
        with suppress(GiveUp), allow(_WORK, deadline):
            steps.extend(_expansions(run.problem.claim, run.search))
        with suppress(GiveUp), allow(_WORK, deadline):
            steps.extend(_closing(run.search))
    return tuple(steps)


def _shown(search: Search, form: Form) -> str:
    if sum(len(c.above) for c in form.terms.values()) > 2 * _MOST_SHOWN:
        return ""
    written = write(search.known.alphabet, form)
    return to_latex(written) if written else ""


def _expansions(claim: Equation, search: Search) -> Iterator[Step]:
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
    rewriter, algebra = search.known.rewriter, search.known.algebra
    if not search.method:
        yield Step("The two sides now have the same terms, whatever the sizes.", "")
        return
    if search.method != REWRITTEN:
        yield Step(search.method, _shown(search, search.helper) if search.helper else "")
        return
    for lead, tail in list(rewriter.fired.items())[:_MOST_SHOWN]:
        left = algebra.word(lead)
        sides = [_shown(search, form) for form in (left, left.with_terms(tail.items()))]
        if all(sides):
            reason = "From the givens and the meaning of an inverse:"
            yield Step(reason, " = ".join(sides))
    yield Step(search.method, "")
