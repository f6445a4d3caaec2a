"""The master's own solutions, which must earn every mark."""

import contextlib
import io
from functools import cache
from typing import Any

from rp_teach.course.instructor.marking.checks import Answers, mark_items
from rp_teach.course.instructor.marking.results import QuestionResult
from rp_teach.course.instructor.master import Master, role
from rp_teach.course.kit.answers import Answer, LocalAnswer
from rp_teach.course.kit.marks import WAITING
from rp_teach.course.kit.questions import Question


def reference_answers(master: Master, seed: str) -> Answers:
    """Return the solutions for one seed. They run in this process, when one is first wanted."""

    @cache
    def solved() -> dict[str, Any]:
        names: dict[str, Any] = {"__name__": "__main__"}
        usual, Question.on_check = Question.on_check, lambda check: None
        try:
            for number, cell in enumerate(master.seeded(seed).cells, 1):
                if role(cell) in ("locked", "answer", "test"):
                    with master.blaming(number), contextlib.redirect_stdout(io.StringIO()):
                        exec(cell.source, names)
        finally:
            Question.on_check = usual
        return names

    def answers(name: str) -> list[Answer]:
        return [LocalAnswer(solved()[name])]

    return answers


def mark_reference(master: Master, seed: str) -> dict[str, QuestionResult]:
    with contextlib.chdir(master.folder):
        return mark_items(master.items(seed), seed, reference_answers(master, seed))


def faults(master: Master, seed: str, certain: bool = False) -> list[str]:
    """Describe each question whose solution loses marks. One that waits is no `certain` fault."""
    return [
        f"{name}: {result.earned:g} of {result.points:g}\n{result.doubt}\n{result.message}"
        for name, result in mark_reference(master, seed).items()
        if result.earned < round(result.points, 2) and not (certain and result.status == WAITING)
    ]
