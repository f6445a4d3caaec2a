"""Exercises in Python, which are checked in JupyterLab by the course kit's properties."""

import inspect
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from typing import Any

from rp_teach.course.kit.answers import LocalAnswer
from rp_teach.course.kit.marks import BLANK, NoResult
from rp_teach.course.kit.properties import Cases, Property, mark_function, mark_value
from rp_teach.course.kit.questions import random_state
from rp_teach.exercises.base import Checked
from rp_teach.exercises.feedback import Feedback


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Code(Checked):
    """Write a function with the signature of `answer` or, with no `cases`, the value `name`.

    The answer and the mistakes are functions. For a value they take nothing, and return it.
    """

    name: str = ""
    properties: Sequence[Property]
    cases: Cases | None = None
    keyboard: bool = True

    def opening(self) -> str:
        heading = f"def {self.answer.__name__}{inspect.signature(self.answer)}:"
        return super().opening() or f"{heading}\n    raise NotImplementedError"

    def answer_cell(self) -> str:
        gap, name = "\n" * (3 if self.cases else 2), self.name or self.answer.__name__
        return f'{self.opening()}{gap}rp.exercise("{self.number}").check({name})'

    def _model_answer(self) -> str:
        return f"```python\n{inspect.getsource(self.answer)}```"

    def _mark(self, answer: Any) -> Feedback:
        if answer is None or answer is Ellipsis:
            return Feedback("blank")
        try:
            if self.cases:
                cases = self.cases(random_state("exercise", self.number))
                mark = mark_function(LocalAnswer(_aloud(answer)), self.properties, cases)
            else:
                mark = mark_value(LocalAnswer(answer).value(), self.properties)
        except NoResult as error:
            return Feedback("unread", str(error))
        if mark.status == BLANK:
            return Feedback("blank")
        return Feedback("right" if mark.credit == 1 else "wrong", mark.message)

    def _same(self, answer: Any, mistake: Any) -> bool:
        """Two functions make the same mistake if they return the same on every case."""
        import numpy as np

        if not self.cases:
            return answer is mistake
        inputs = [[*case.values()] for case in self.cases(random_state("exercise", self.number))]
        with suppress(NoResult, TypeError, ValueError):
            pairs = ((LocalAnswer(answer).call(x), LocalAnswer(mistake).call(x)) for x in inputs)
            return all(
                np.shape(a) == np.shape(b) and np.allclose(a, b, atol=1e-6) for a, b in pairs
            )
        return answer is mistake


def _aloud(function: Any) -> Any:
    """Let a function print to the notebook, though the kit silences what it calls."""
    out = sys.stdout

    def call(*arguments: Any) -> Any:
        with redirect_stdout(out):
            return function(*arguments)

    return call
