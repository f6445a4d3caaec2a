"""Exercises that the checker judges for every size: a formula, or a whole derivation."""

import inspect
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sympy

from rp_teach import checker
from rp_teach.checker import check
from rp_teach.course.kit.derivation import mark_derivation
from rp_teach.course.kit.marks import WAITING, verbatim
from rp_teach.course.kit.task import Task
from rp_teach.exercises.base import Checked
from rp_teach.exercises.feedback import Feedback, Unreadable
from rp_teach.exercises.markup import given_in_words, html
from rp_teach.exercises.matrices import to_latex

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

    def _givens(self) -> str:
        return f"*Given:* {'; '.join(map(given_in_words, self.given))}." if self.given else ""

    def _as_text(self, answer: Any) -> str:
        text = super()._as_text(answer)
        if re.search(r"%\s*given", text, re.IGNORECASE):
            raise Unreadable("Use the exercise's givens only, and add none of your own.")
        return text


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Formula(_Algebra):
    """Find `left`. A formula passes if it is proved equal to the answer, in the form asked."""

    left: str

    typing = _SPELLING

    def question(self) -> str:
        form = f"Write it with {self._task(self.left).form()}." if self.restricted else ""
        return "\n\n".join(filter(None, [super().question(), self._givens(), form]))

    def _in_notebook(self) -> str:
        return f"{self.question()}\n\nIn the next cell, type what ${self.left}$ is. {self.typing}"

    def expression(self, text: str) -> str:
        """Return the reader's formula on one line, without a repeat of the left side."""
        before, _, formula = " ".join(text.replace("$", " ").split()).rpartition("=")
        if before.replace(" ", "") not in ("", self.left.replace(" ", "")):
            raise Unreadable(f"Type one formula: only what comes after ${self.left} =$.")
        if re.search(r"%|\\\\", re.sub(r"\\begin.*\\end", "", formula)):
            raise Unreadable("Type one formula, with no comment and no line break.")
        return formula.strip()

    def _preview(self, text: str) -> str:
        try:
            read = checker.read_expression(self.expression(text), checker.read_givens(self.given))
        except checker.IllFormed:
            return ""
        return html(f"${checker.to_latex(read)}$")

    def _judge(self, text: str) -> Feedback:
        formula = self.expression(text)
        # The verdict quotes the answer, so the reader sees only its example.
        verdict = check(f"{formula} = {self.answer}", self.given, hints=False)
        if verdict.status == "ill-formed" or len(verdict.steps) > 1:
            return self._misfit(formula)
        if verdict.status == "refuted":
            return Feedback("wrong", self._example(verdict))
        if not verdict:
            return Feedback(
                "undecided", "It found no proof and no counterexample. Try to simplify."
            )
        if self.restricted and not self._has_form(formula):
            form = self._task(self.left).form()
            return Feedback("wrong", f"That is true, but it is not yet written with {form}.")
        return Feedback("right", f"Your formula is proved equal to the answer, {verdict.scope}.")

    def _has_form(self, formula: str) -> bool:
        name = r"\Xi_{answer}"
        given, without = [*self.given, f"{name} := {self.answer}"], [*self.without, name]
        task = Task(given, name, None, without, self.at_most, 3, 0)
        return mark_derivation(f"{name} = {formula}", task).credit == 1

    def _misfit(self, formula: str) -> Feedback:
        alone = check(f"{formula} = 0", self.given, hints=False)
        if len(alone.steps) > 1:
            raise Unreadable("Type one formula, with no sign of equality or order.")
        if alone.status == "ill-formed":
            place = re.sub(r" = 0$", "", alone.place, flags=re.MULTILINE)
            raise Unreadable(verbatim(f"{alone.reason}\n{place}".strip()))
        return Feedback("wrong", f"Your formula does not have the shape of ${self.left}$.")

    def _example(self, verdict: Any) -> str:
        example = verdict.example
        point = {name: sympy.Matrix([size]) for name, size in example.sizes.items()}
        point |= example.matrices
        taken = [f"${k} = {to_latex(A)}$" for k, A in point.items() if k in example.relevant]
        verb = "is spanned by" if example.spans else "comes to"
        yours, true = (
            "does not exist" if A is None else f"{verb} ${to_latex(A) if A.cols else 0}$"
            for A in example.values
        )
        if not taken:  # The true value would be the solution itself.
            return f"Your formula {yours}, which is not ${self.left}$."
        return f"Take {', '.join(taken)}. Then your formula {yours}, but ${self.left}$ {true}."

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
        finish = f"${self.goal}$" if self.goal else f"a form with {self._task(self.start).form()}"
        lines = "one step" if self.working == 1 else f"{self.working} steps"
        working = f", with at least {lines} in between" if self.working else ""
        route = f"Start from ${self.start}$ and reach {finish}{working}."
        return "\n\n".join(filter(None, [super().question(), self._givens(), route]))

    def opening(self) -> str:
        sign = r"\Rightarrow" if "=" in self.start else "="
        return super().opening() or f"{self.start}\n{sign} "

    def _model_answer(self) -> str:
        return f"One way to type it:\n\n```text\n{inspect.cleandoc(self.answer)}\n```"

    def _preview(self, text: str) -> str:
        return checker.typeset(text.rstrip("= \n"), self.given)

    def _judge(self, text: str) -> Feedback:
        mark = mark_derivation(text, self._task(self.start, self.goal, self.working))
        verdict = check(text, self.given, hints=False)  # Its hints would write the step.
        if mark.credit == 1:
            return Feedback("right", verdict=verdict or None)
        if verdict.status == "refuted":
            return Feedback("wrong", verdict=verdict)
        if verdict.status == "ill-formed":
            return Feedback("unread", verdict=verdict)
        if mark.status == WAITING:
            advice = "Write one chain, in small steps, that ends exactly as the exercise asks."
            return Feedback("undecided", advice, verdict)
        return Feedback("wrong", mark.message, verdict)
