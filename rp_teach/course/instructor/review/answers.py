"""A class's answers as the instructor goes through them: in what order, and which are alike."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from rp_teach.course.instructor.files import fingerprint
from rp_teach.course.instructor.gradebook.grade import Grade
from rp_teach.course.instructor.marking.notebook import bare
from rp_teach.course.instructor.marking.results import QuestionResult
from rp_teach.course.kit.marks import GRADER_ERROR


@dataclass(frozen=True, eq=False)
class Answer:
    grade: Grade
    name: str  # The question's.

    @property
    def result(self) -> QuestionResult:
        return self.grade.result.questions[self.name]

    @property
    def mark(self) -> float | None:
        return self.grade.mark(self.name)

    @property
    def waits(self) -> bool:
        return self.mark is None

    @property
    def comment(self) -> str:
        return self.grade.comment(self.name)

    @property
    def file(self) -> str:
        return self.grade.record.standing.content if self.grade.record.standing else ""

    @property
    def suggestion(self) -> float | None:
        """What the checks found. A zero for an answer that they could not judge says nothing."""
        result = self.result
        judged = result.earned or result.rows or result.rubric or not result.is_open
        return result.earned if judged and result.status != GRADER_ERROR else None

    @property
    def version(self) -> str:
        """Tells this answer from any other, and from itself with another mark or comment."""
        return fingerprint(repr((self.grade.student.id, self.file, self.mark, self.comment)))

    @cached_property
    def likeness(self) -> str:
        """Equal for answers that say the same, and of which the checks found the same.

        Each student has their own numbers. The checker has judged those in a derivation.
        """
        result = self.result
        text = bare(result.answer + result.found)
        if result.kind == "Written":
            text = text.lower().rstrip(".")
        if result.rows:
            text = _without_numbers(text)
        shown = [point.shown for point in result.rubric]
        found = (result.earned, shown, _without_numbers(result.doubt))
        return repr((found, text or self.grade.student.id))


def answers_to(name: str, grades: list[Grade]) -> list[Answer]:
    """Return first those left to the instructor, with like ones together. Marking moves none."""
    answers = [Answer(grade, name) for grade in grades if name in grade.result.questions]
    first = {one.likeness: place for place, one in reversed([*enumerate(answers)])}
    return sorted(answers, key=lambda one: (not one.result.is_open, first[one.likeness]))


def like(answer: Answer, answers: list[Answer]) -> list[Answer]:
    """Return the others that wait, and that the same mark and comment would fit."""
    others = (one for one in answers if one is not answer and one.waits and not one.comment)
    return [one for one in others if one.likeness == answer.likeness]


def ideas_missed(answers: list[Answer]) -> list[tuple[str, str, int, int]]:
    """Return each question and idea, how many missed it and how many were asked, worst first."""
    wording: dict[tuple[str, str], str] = {}
    asked: Counter[tuple[str, str]] = Counter()
    missed: Counter[tuple[str, str]] = Counter()
    for answer in answers:
        for point in answer.result.rubric:
            key = answer.name, _without_numbers(point.idea)
            wording.setdefault(key, point.idea)
            asked[key] += 1
            # Full marks say that the answer lacks nothing, whatever route it took.
            missed[key] += not point.shown and answer.mark != answer.result.points
    return [(key[0], wording[key], n, asked[key]) for key, n in missed.most_common() if n]


def _without_numbers(text: str) -> str:
    """Drop the numbers, but not an index or a power."""
    return re.sub(r"(?<![_^\d])(?<![_^]\{)\d+", "#", text)
