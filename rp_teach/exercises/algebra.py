"""Exercises that the checker judges for every size: a formula, or a whole derivation."""

import inspect
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import sympy

from rp_teach import checker
from rp_teach.checker import check
from rp_teach.course.kit.derivation import Attempt, Route, has_form, mark_derivation
from rp_teach.course.kit.marks import verbatim
from rp_teach.course.kit.task import OPERATIONS, Task
from rp_teach.exercises.base import LONGEST_ANSWER, Checked
from rp_teach.exercises.feedback import Feedback, Unreadable
from rp_teach.exercises.hinting import hint_for
from rp_teach.exercises.markup import given_in_words, html, literal
from rp_teach.exercises.matrices import to_latex

_PASTING = {
    "use the definition",
    "recognise a definition",
    "transpose",
    "multiply out",
    "factor out",
}
_SPELLING = r"Type `A B` for a product, `A^T`, `A^{-1}`, `\frac{a}{b}`, `tr(A)`, `\eta`."


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class _Algebra(Checked):
    """`without` and `at_most` restrict the form of the result, as in the course's `Task`."""

    given: Sequence[str] = ()
    without: Sequence[str] = ()
    at_most: int | None = None

    @property
    def restricted(self) -> bool:
        return bool(self.without) or self.at_most is not None

    def _task(self, start: str, goal: str | None = None, working: int = 0) -> Task:
        return Task([*self.given], start, goal, [*self.without], self.at_most, 3, working)

    def _form(self) -> str:
        words = OPERATIONS | {"differential": r"$\mathrm{d}$ except on a single letter"}
        rules = [f"no {words.get(symbol, f'${symbol}$')}" for symbol in self.without]
        if self.at_most == 1:
            rules.append("only one matrix in it")
        elif self.at_most is not None:
            rules.append(f"at most {self.at_most} matrix symbols (repeats count)")
        return " and ".join(rules)

    def _givens(self) -> str:
        return f"*Given:* {'; '.join(map(given_in_words, self.given))}." if self.given else ""

    def _as_text(self, answer: Any) -> str:
        text = super()._as_text(answer)
        if re.search(r"%\s*given", text, re.IGNORECASE):
            raise Unreadable("Use the exercise's givens only, and add none of your own.")
        return text

    def _refuse_new_names(self, verdict: checker.Verdict) -> None:
        """The checker would advise a new given, which an exercise does not take."""
        if verdict.cause == "undeclared":
            name = literal(verdict.subject) if verdict.subject else "A symbol"
            names = re.findall(r"[^\s,]+", ",".join(line.partition(":")[0] for line in self.given))
            alike = [known for known in names if known.lower() == str(verdict.subject).lower()]
            advice = f"Capitals matter: did you mean `{alike[0]}`?" if alike else self._givens()
            raise Unreadable(f"{name} is not among this exercise's symbols. {advice}")


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Formula(_Algebra):
    """Find `left`. A formula passes if it is proved equal to the answer, in the form asked."""

    left: str

    typing = _SPELLING

    def question(self) -> str:
        form = f"Write it with {self._form()}." if self.restricted else ""
        return "\n\n".join(filter(None, [super().question(), self._givens(), form]))

    def _in_notebook(self) -> str:
        return f"{self.question()}\n\nIn the next cell, type what ${self.left}$ is. {self.typing}"

    def expression(self, text: str) -> str:
        """Return the reader's formula on one line, without a repeat of the left side."""
        before, _, formula = " ".join(text.replace("$", " ").split()).rpartition("=")
        if before.replace(" ", "") not in ("", self.left.replace(" ", "")):
            raise Unreadable(f"Type one formula: only what comes after ${self.left} =$.")
        if re.search(r"%|\\\\", re.sub(r"\\begin.*\\end|%[*xo]%", "", formula)):
            raise Unreadable("Type one formula, with no comment and no line break.")
        with suppress(checker.IllFormed):
            if checker.dialect_of(formula).is_entrywise:  # It will stand beside the answer's LaTeX.
                read = checker.read_expression(formula, checker.read_givens(self.given))
                return checker.to_latex(read)
        return formula.strip()

    def _read(self, claim: str) -> list[checker.Step]:
        """Unlike `check`, this guesses no shape, so a name outside the givens is refused."""
        return checker.read_derivation(claim, checker.read_givens(self.given))

    def _typeset(self, formula: str) -> str:
        try:
            read = checker.read_expression(formula, checker.read_givens(self.given))
        except checker.IllFormed:
            return ""
        return f"${checker.to_latex(read)}$"

    def _preview(self, text: str) -> str:
        return html(self._typeset(self.expression(text)))

    def _judge(self, text: str) -> Feedback:
        formula = self.expression(text)
        # The answer stands first, since only that side may assume that its inverses exist.
        # The verdict quotes it, so the reader sees nothing but the example.
        claim = f"{self.answer} = {formula}"
        step, *others = self._read(claim)
        verdict = checker.judge_derivation([step], hints=False)
        if verdict.status == "ill-formed" or others:
            return self._misfit(formula)
        if step.conditions:
            raise Unreadable("Type one formula, with no condition.")
        # Here a bare I or 0 has a size, which it lacks when the formula is read alone.
        yours = f"${checker.to_latex(step.claim.right)}$" if step.claim else literal(formula)
        if verdict.example:
            return Feedback("wrong", self._example(self._telling(claim, verdict), yours))
        if not verdict:
            return Feedback(
                "undecided", "It found no proof and no counterexample. Try to simplify."
            )
        if self.restricted and not has_form(formula, self._task(self.left)):
            return Feedback("wrong", f"That is true. Now write it with {self._form()}.")
        if self._is_unsimplified(formula):
            return Feedback(
                "wrong", "That is true, but it only puts in the definitions. Simplify it."
            )
        return Feedback("right", f"{yours} is proved equal to the answer, {verdict.scope}.")

    def _is_unsimplified(self, formula: str) -> bool:
        """Say whether a formula is the question with names put in, and the answer is more."""
        givens = checker.read_givens(self.given)
        with suppress(checker.IllFormed):
            left, own, answer = (
                checker.read_expression(x, givens) for x in (self.left, formula, self.answer)
            )
            ways = (checker.Tutor(givens).uses(left, x) for x in (own, answer))
            is_pasted = [x is not None and {use.rule for use in x} <= _PASTING for x in ways]
            return is_pasted == [True, False]
        return False

    def _telling(self, claim: str, verdict: checker.Verdict) -> checker.Verdict:
        """Prefer an example with no size of 1, where every matrix is a mere number."""
        if ones := [name for name, size in (verdict.sizes or {}).items() if size == 1]:
            larger = check(claim, [*self.given, *(f"{name} > 1" for name in ones)], 2, hints=False)
            return larger if larger.example else verdict
        return verdict

    def _misfit(self, formula: str) -> Feedback:
        alone = checker.judge_derivation(self._read(f"{formula} = 0"), hints=False)
        if len(alone.steps) > 1:
            raise Unreadable("Type one formula, with no sign of equality or order.")
        self._refuse_new_names(alone)
        if alone.status == "ill-formed":
            place = re.sub(r" = 0$", "", alone.place, flags=re.MULTILINE)
            raise Unreadable(verbatim(f"{alone.reason}\n{place}".strip()))
        wanted, found = self._shape(self.answer), self._shape(formula)
        if wanted and found and wanted != found:
            return Feedback("wrong", f"Your formula is {found}, but ${self.left}$ is {wanted}.")
        return Feedback("wrong", f"Your formula does not have the shape of ${self.left}$.")

    def _shape(self, formula: str) -> str:
        try:
            read = checker.read_expression(formula, checker.read_givens(self.given))
        except checker.IllFormed:
            return ""
        rows, columns = (str(side).replace("*", " ") for side in read.shape)
        return "a number" if read.is_scalar else rf"${rows} \times {columns}$"

    def _example(self, verdict: Any, yours: str) -> str:
        example = verdict.example
        point = {name: sympy.Matrix([size]) for name, size in example.sizes.items()}
        point |= example.matrices
        taken = [f"${k} = {to_latex(A)}$" for k, A in point.items() if k in example.relevant]
        verb = "is spanned by" if example.spans else "comes to"
        true, found = (
            "does not exist" if A is None else f"{verb} ${to_latex(A) if A.cols else 0}$"
            for A in example.values
        )
        if not taken:  # The true value would be the solution itself.
            return f"{yours} {found}, which is not ${self.left}$."
        return f"Take {', '.join(taken)}. Then {yours} {found}, but ${self.left}$ {true}."

    def _same(self, answer: Any, mistake: Any) -> bool:
        return bool(check(f"{self.expression(answer)} = {mistake}", self.given, 2, hints=False))


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Derivation(_Algebra):
    """Get from `start` to `goal`, or to a restricted form, with `working` lines in between."""

    start: str
    goal: str | None = None
    working: int = 1

    typing = rf"Join your steps by `=`, or equations by `\Rightarrow`. {_SPELLING}"

    def __post_init__(self) -> None:
        if (self.goal is None) != self.restricted:
            raise ValueError(f"{self.number}: give either a goal, or `without` and/or `at_most`")

    def question(self) -> str:
        finish = f"${self.goal}$" if self.goal else f"a form with {self._form()}"
        lines = "one step" if self.working == 1 else f"{self.working} steps"
        working = f", with at least {lines} in between" if self.working else ""
        route = f"Start from ${self.start}$ and reach {finish}{working}."
        return "\n\n".join(filter(None, [super().question(), self._givens(), route]))

    def _in_notebook(self) -> str:
        advice = (
            "If you are stuck, run the cell with the lines that you have, for a hint from the last."
        )
        return f"{super()._in_notebook()} {advice}"

    def opening(self) -> str:
        return super().opening() or f"{self.start}\n{self._sign} "

    @property
    def _sign(self) -> str:
        return r"\Rightarrow" if "=" in self.start else "="

    def _model_answer(self) -> str:
        return f"One way to type it:\n\n```text\n{inspect.cleandoc(self.answer)}\n```"

    def _steps(self, text: str) -> str:
        """A last sign with nothing after it only shows that the reader means to go on."""
        return re.sub(r"(=|\\Rightarrow|\\iff)\s*\Z", "", text)

    def _preview(self, text: str) -> str:
        return checker.typeset(self._steps(text), self.given)

    def hint(self, text: str = "") -> checker.Hint:
        """Return the next step from the last line of an answer that is right so far."""
        if feedback := self.mark(text):
            return checker.Hint(reason="You have reached the goal.")
        return feedback.next or self._next(self._attempt(text[:LONGEST_ANSWER]), feedback.verdict)

    def _next(self, attempt: Attempt, verdict: checker.Verdict | None) -> checker.Hint:
        return hint_for(attempt, verdict)

    def _attempt(self, text: str) -> Attempt:
        task = self._task(self.start, self.goal, self.working)
        return Attempt(self._steps(text), Route.of(task, is_self_study=True))

    def _judge(self, text: str) -> Feedback:
        return self._marked(self._attempt(text))

    def _marked(self, attempt: Attempt) -> Feedback:
        mark = mark_derivation(attempt)
        verdict = mark.verdict
        if mark.credit == 1:
            return Feedback("right", verdict=verdict)
        if verdict is None:
            raise Unreadable(mark.message)
        self._refuse_new_names(verdict)
        shown = _without_solution(verdict)
        if not _is_read(verdict):
            return Feedback("unread", verdict=shown)
        if verdict.status == "undecided":
            return Feedback(
                "undecided",
                "Smaller steps may settle it.",
                shown,
                next=self._next(attempt, verdict),
            )
        return Feedback(
            "wrong", mark.message if verdict else "", shown, next=self._next(attempt, verdict)
        )


def _is_read(verdict: checker.Verdict | None) -> bool:
    return verdict is not None and (verdict.status != "ill-formed" or verdict.cause == "shapes")


def _without_solution(verdict: checker.Verdict) -> checker.Verdict:
    """Drop the hints that would write the step. A mistake's name stays, and so do readings."""
    parts = tuple(map(_without_solution, verdict.parts))
    hints = tuple(x for x in verdict.hints if x.rule or verdict.cause == "ambiguous")
    return replace(verdict, hints=hints, parts=parts)
