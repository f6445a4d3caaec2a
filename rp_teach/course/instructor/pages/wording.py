"""What the page and the notebook of feedback both say, in Markdown."""

import re

from rp_teach.course.instructor.gradebook.grade import Grade, number
from rp_teach.course.instructor.marking.results import (
    CORRUPT,
    MISSING,
    WRONG_ASSIGNMENT,
    QuestionResult,
)
from rp_teach.course.kit.marks import BLANK, verbatim

_FAILURES = {
    MISSING: "No file of yours has come in.",
    CORRUPT: "Your file could not be read as a notebook. Hand in the `.ipynb` file itself.",
    WRONG_ASSIGNMENT: "Your file is another assignment.",
}


def summary(grade: Grade, titles: dict[str, str]) -> str:
    """Return the table of marks, and why there are none if so."""
    rows = [["Question", "Mark", "Out of"], [":--", "--:", "--:"]]
    rows += [
        [titles[name], number(grade.mark(name)) or "not marked yet", number(points)]
        for name, points in grade.points.items()
    ]
    rows += [[name.capitalize(), f"{change:+g}", ""] for name, change in grade.adjustments.items()]
    total = "Total" if grade.final is not None else "Total so far"
    last = [total, number(grade.total) or "none", number(sum(grade.points.values()))]
    rows.append([f"**{cell}**" for cell in last])
    failure = grade.result.failure if grade.final is None else ""
    reason = failure and _FAILURES.get(failure, "The grader failed, which is no fault of yours.")
    return f"{_table(rows)}\n\n{reason}"


def comment(text: str) -> str:
    """Return a comment of the instructor's, with its line breaks kept."""
    parts = re.split(r"(\$\$.*?\$\$|\\begin\{.*\\end\{\w+\*?\})", text, flags=re.DOTALL)
    return "".join(part if k % 2 else part.replace("\n", "  \n") for k, part in enumerate(parts))


def answer(question: QuestionResult) -> str:
    """Return the answer, unless the checker's rows show it."""
    if question.found:
        return question.found
    if question.rows or question.status == BLANK:
        return ""
    if question.kind == "Written" or not question.answer:
        return question.answer
    return verbatim(question.answer.strip("\n"))


def message(question: QuestionResult) -> str:
    """Return what the checks found, less what the checker's rows say already."""
    return question.message.partition("\n\n")[0] if question.rows else question.message


def rubric(question: QuestionResult) -> str:
    """Return the table of the marking scheme's ideas, each with the points that it earned."""
    rows = [["Idea", "Shown", "Worth"], [":--", ":--", "--:"]]
    for idea, share, shown in question.rubric:
        found = "\N{CHECK MARK} yes" if shown else "\N{BALLOT X} no"
        rows.append([" ".join(idea.split()), found, number(round(share * question.points, 2))])
    return _table(rows) if question.rubric else ""


def outcome(grade: Grade, name: str) -> str:
    question = grade.result.questions[name]
    said = f"{message(question)}\n\n{rubric(question)}".strip()
    if name in grade.entered:
        said = f"The automatic check said:\n\n{said}" if said and not question.is_open else ""
        said = f"Your instructor gave this mark. {said}"
    elif question.is_open:
        said += "\n\nYour instructor will mark this answer."
    if grade.comment(name):
        said += f"\n\n**From your instructor:**\n\n{comment(grade.comment(name))}"
    return said


def _table(rows: list[list[str]]) -> str:
    return "\n".join(
        "| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows
    )
