"""One student's marks: the grader's result with the instructor's entries laid over it."""

import re
from dataclasses import dataclass, field

from rp_teach.course.instructor.intake.records import Record
from rp_teach.course.instructor.marking.results import Result
from rp_teach.course.instructor.roster import Student
from rp_teach.course.kit.marks import BLANK, MARKED, WAITING

GRADED = "graded"
NO_FILE = "none"  # In place of a fingerprint.

Marks = dict[tuple[str, str], float]  # By question, and the fingerprint of the file marked.


@dataclass(frozen=True)
class Grade:
    student: Student
    record: Record
    result: Result
    points: dict[str, float]
    notes: list[str]
    entered: dict[str, float] = field(default_factory=dict)  # The instructor's marks.
    set_aside: Marks = field(default_factory=dict)  # Those for answers that no longer stand.
    text: dict[str, str] = field(default_factory=dict)  # The comment, and any added columns.
    adjustments: dict[str, float] = field(default_factory=dict)

    def automatic(self, name: str) -> float | None:
        question = self.result.questions.get(name)
        return None if question is None or question.is_open else question.earned

    def mark(self, name: str) -> float | None:
        return self.entered.get(name, self.automatic(name))

    def comment(self, question: str = "") -> str:
        """Return the instructor's comment on one answer, or on the whole."""
        return re.sub(r"^'(?=\s*[-+=@])", "", self.text.get(comment_column(question), ""))

    @property
    def total(self) -> float | None:
        """The sum so far, or None if there is no mark at all. No penalty takes it below 0."""
        marks = [mark for name in self.points if (mark := self.mark(name)) is not None]
        return max(0, round(sum(marks) + sum(self.adjustments.values()), 2)) if marks else None

    @property
    def final(self) -> float | None:
        """The total, once every question has its mark."""
        return self.total if all(self.mark(name) is not None for name in self.points) else None

    @property
    def status(self) -> str:
        unsettled = [name for name in self.points if name not in self.entered]
        if self.result.failure:
            return self.result.failure if unsettled else GRADED
        found = [*self.result.troubles, *(self.result.questions[n].status for n in unsettled)]
        unusual = sorted(set(found) - {MARKED, BLANK}, key=lambda s: (s == WAITING, s))
        return "; ".join(unusual) or GRADED


def comment_column(question: str) -> str:
    return f"comment: {question}" if question else "comment"


def number(value: float | None) -> str:
    return "" if value is None else f"{value:g}"
