"""The checker's public face: `check`, `typeset`, `differential` and `gradient`."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from rp_teach.checker.decide import Question, proves
from rp_teach.checker.elaborate import Step, read_claim, read_givens, read_name
from rp_teach.checker.elaborate.dependence import check_formula, wider_readings
from rp_teach.checker.elaborate.randomness import check_laws
from rp_teach.checker.elaborate.relations import expression_with_givens
from rp_teach.checker.ends import chains_in
from rp_teach.checker.examples.search import Search
from rp_teach.checker.judge import (
    is_legible,
    judge_derivation,
    judge_equation,
    rows_of,
    unreadable,
    with_earlier_sizes,
)
from rp_teach.checker.kernel import replay as kernel
from rp_teach.checker.limits import (
    DEFAULT_TIME_LIMIT,
    Meter,
    OutOfTime,
    deadline_after,
    metered,
    seconds_until,
)
from rp_teach.checker.operators.dependence import undefined_derivative
from rp_teach.checker.printing import to_latex
from rp_teach.checker.readings import to_prove
from rp_teach.checker.report import rows
from rp_teach.checker.report.explanation import Explanation
from rp_teach.checker.report.givens import stated
from rp_teach.checker.report.markup import fold, is_safe, line, words, wrapping
from rp_teach.checker.report.verdict import Verdict, ill_formed
from rp_teach.checker.syntax.bounds import LEAST_READING_TIME
from rp_teach.checker.syntax.errors import IllFormed
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.claims import Givens, Relation
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.tutor.simplest import simplest
from rp_teach.checker.tutor.worked import WORK, proved_steps


def check(
    claim: Any,
    given: Iterable[Any] | str = (),
    time_limit: float = DEFAULT_TIME_LIMIT,
    *,
    hints: bool = True,
) -> Verdict:
    r"""Judge a matrix identity, or each step of a derivation, for every size.

    Args:
        claim: An equation, a chain or a proof, in LaTeX, plain text, NumPy or R; or a sympy
            ``Eq``, or a pair of sympy expressions.
        given: Declarations (``"V : N x N, symmetric"``), definitions (``"M := I_T - P"``) and
            hypotheses (``"A G A = A"``). The claim may add more in comments: ``% given X : T x N``.
            Shapes that are left out are guessed, and the verdict shows them.
        time_limit: Seconds for the whole call. A step not settled by then is undecided.
        hints: Whether to look for one small change that mends a wrong step.

    Returns:
        A verdict whose ``status`` is "proved", "refuted", "ill-formed" or "undecided". Text that
        cannot be read is ill-formed; it raises nothing.

    Example:
        >>> check(r"(AB)^\top = B^\top A^\top", given=["A : m x n", "B : n x p"]).status
        'proved'
    """
    started = time.monotonic()
    # Reading gets half of the time: a text that needs more could not be judged in the rest.
    reading_ends = max((started + deadline_after(time_limit)) / 2, started + LEAST_READING_TIME)

    try:
        if isinstance(claim, str):
            given = listed(given)
            with metered(reading_ends):
                read = read_claim(claim, given)
            verdict = judge_derivation(
                read.steps,
                seconds_until(started + time_limit),
                hints=hints,
                givens=read.began,
                worked=True,
            )
            return replace(verdict, asked=(claim, *given), guessed=read.guessed)
        with metered(reading_ends):
            equation, givens = _from_sympy(claim, given)
    except OutOfTime:
        return Verdict("undecided", reason="The time limit was reached while reading the claim.")
    except IllFormed as error:
        return unreadable(error, claim if isinstance(claim, str) else "")
    if not isinstance(equation, Relation):
        return ill_formed("A claim needs two sides: pass sympy.Eq(left, right) or (left, right).")
    return judge_equation(equation, givens, seconds_until(started + time_limit), hints=hints)


def replay(claim: Any, given: Iterable[Any] | str, certificate: Any) -> bool:
    """Say whether `certificate`, such as a verdict's, proves every step of this claim.

    The claim is read as `check` reads it, and only the kernel runs: nothing is searched for. A
    wrong or damaged certificate gives False. That the givens can be met is not checked.
    """
    try:
        if not isinstance(claim, str):
            equation, givens = _from_sympy(claim, given)
            question = Question(equation, givens) if isinstance(equation, Relation) else None
            _replayed(question, certificate)
            return True
        steps = read_claim(claim, given).steps
        parts = certificate["steps"] if len(steps) > 1 else [certificate]
        assumed = [_replayed_step(*x) for x in zip(with_earlier_sizes(steps), parts, strict=True)]
        return all(
            kernel.replay_ends(
                ends, [x for k in ks for x in assumed[k]], parts[ks[-1]].get(f"ends {ks[0]}")
            )
            for ks, ends in chains_in(steps)
        )
    except (AttributeError, LookupError, TypeError, ValueError):
        return False


def _replayed_step(step: Step, certificate: Any) -> list[Relation]:
    """Replay each reading of a step, and its remarks. Return what the first reading assumed."""
    step, *others = to_prove(step)
    for other, proof in zip(others, certificate.get("readings", []), strict=True):
        _replayed(Question.of(other), proof)
    for remark, proof in zip(step.reasons, certificate.get("remarks", []), strict=True):
        _replayed(Question(remark, step.givens), proof)
    return _replayed(Question.of(step), certificate)


def _replayed(question: Question | None, certificate: Any) -> list[Relation]:
    """Return what a proof assumed. Raise ValueError if it is none."""
    pairs = zip(question.problems if question else (), certificate["directions"], strict=True)
    proofs = [kernel.replay(problem, proof) for problem, proof in pairs]
    if not (proofs and all(proofs)):
        raise ValueError
    return [x for proof in proofs if proof for x in proof.assumed.values()]


def _from_sympy(claim: Any, given: Iterable[Any] | str) -> tuple[Relation | Expr, Givens]:
    from rp_teach.checker.sympy_bridge import from_sympy  # Text never needs sympy's slow import.

    return from_sympy(claim, given)


def typeset(claim: str, given: Iterable[str] | str = ()) -> str:
    """Return HTML for the rows of a derivation as they are read, with no marks and no judging.

    What cannot be read is shown as it was typed.
    """
    try:
        with metered(time.monotonic() + LEAST_READING_TIME):
            read = read_claim(claim, given)
    except (IllFormed, OutOfTime):
        return rows.as_html([(claim, None)])
    shown = zip(read.steps, rows_of(read.steps, read.began), strict=True)
    return rows.as_html([(row if is_legible(step) else step.text, None) for step, row in shown])


def typeset_given(given: str) -> str:
    """Return HTML for givens, one a line. A single one may use names that it does not declare."""
    try:
        return "; ".join(map(words, stated(read_givens(given.splitlines()))))
    except IllFormed:
        names, *about = re.split(r":(?!=)", given, maxsplit=1)
        return " : ".join([wrapping(names), *map(words, about)])


def listed(given: Iterable[Any] | str) -> list[Any]:
    return given.splitlines() if isinstance(given, str) else list(given)


@dataclass(frozen=True, repr=False)
class Derived:
    """A simplified differential or gradient."""

    expr: Expr
    question: Question  # whether the derivative is `expr`
    source: Any = None  # the sympy expression that was differentiated, whose symbols are kept

    @property
    def latex(self) -> str:
        """LaTeX that `check` reads back."""
        return to_latex(self.expr)

    @property
    def sympy(self) -> Any:
        """A sympy expression; a 1 x 1 result is a scalar."""
        from rp_teach.checker.sympy_bridge import to_sympy

        return to_sympy(self.expr, like=self.source)

    @cached_property
    def steps(self) -> Explanation:
        """The working, as `explain` gives it. It is false if the tutor has none."""
        return proved_steps(self.question, deadline_after(DEFAULT_TIME_LIMIT), WORK)

    def __repr__(self) -> str:
        return self.latex

    def _repr_html_(self) -> str:
        working = fold("The working", self.steps._repr_html_()) if self.steps else ""
        return f"<div>{line(wrapping(self.latex, True))}{working}</div>"

    def _repr_latex_(self) -> str | None:
        return rf"$\displaystyle {self.latex}$" if is_safe(self.latex) else None


def differential(
    expression: Any, given: Iterable[Any] | str = (), time_limit: float = DEFAULT_TIME_LIMIT
) -> Derived:
    """Return the differential of a LaTeX or sympy expression, simplified.

    Every variable moves unless it is declared constant. The result has ``.latex``,
    ``.sympy`` and ``.steps``. A ValueError says why if there is none.
    """
    deadline = deadline_after(time_limit)
    f, givens = _read(expression, given)
    return _derive(ex.differential(f), givens, deadline, expression)


def gradient(
    expression: Any,
    variable: Any,
    given: Iterable[Any] | str = (),
    time_limit: float = DEFAULT_TIME_LIMIT,
) -> Derived:
    """Return the gradient of a scalar expression in `variable`, simplified and shaped like it.

    The result has ``.latex``, ``.sympy`` and ``.steps``. A ValueError says why if there is none, as
    for a variable that is constrained to be symmetric.
    """
    deadline = deadline_after(time_limit)
    f, givens = _read(expression, given)
    if isinstance(variable, str):
        name = read_name(variable)
    else:
        X, own = _read(variable, given)
        name = X.data if X.op == "variable" else to_latex(X)
        givens = replace(givens, declarations=own.declarations | givens.declarations)
    if name not in givens.declarations:
        declared = ", ".join(givens.declarations) or "none"
        raise ValueError(f"{name} is not a declared variable. The variables are: {declared}.")
    check_formula(f, name, givens)
    derivative = ex.gradient(f, givens.declarations[name].variable)
    return _derive(derivative, givens, deadline, expression)


def _read(expression: Any, given: Iterable[Any] | str) -> tuple[Expr, Givens]:
    if isinstance(expression, str):
        return expression_with_givens(expression, read_givens(given))
    f, givens = _from_sympy(expression, given)
    if not isinstance(f, Expr):
        raise ValueError("Expected an expression to differentiate, but got an equation.")
    return f, givens


def _derive(derivative: Expr, givens: Givens, deadline: float, source: Any) -> Derived:
    """Simplify a derivative, and test the result against exact examples."""
    if reason := undefined_derivative(Question(Relation(derivative, derivative), givens)):
        raise ValueError(reason)
    result = simplest(derivative, givens, deadline)
    try:
        search = Search(Relation(derivative, result), givens, (), Meter(deadline))
        failure = search.quick() or search.until_witness()
    except OutOfTime:
        raise ValueError("The time limit was reached before the result could be tested.") from None
    if failure:
        raise RuntimeError(f"An exact example contradicts {to_latex(result)}. Please report this.")
    if not search.witnessed and (search.still or not search.obstacle):
        raise ValueError(
            "No example was found that meets the givens and at which the derivative exists."
        )
    question = Question(Relation(derivative, result), givens)
    check_laws(question.claim, givens)
    for wider, lines in wider_readings(Step("identity", givens, 1, "", question.claim)):
        if not proves(replace(question, givens=wider.givens), deadline):
            advice = f"add the given `{'; '.join(lines)}`, or declare it constant"
            raise ValueError(f"The result depends on what is random: {advice}.")
    return Derived(result, question, None if isinstance(source, str) else source)
