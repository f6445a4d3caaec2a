"""The pages that grading writes: feedback for each student, and the instructor's review."""

import jinja2

from rp_teach.course.instructor.master import Master, grade_id, role
from rp_teach.course.instructor.pages import typeset
from rp_teach.course.instructor.sheet import Grade, number

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("rp_teach.course.instructor.pages"),
    autoescape=True,
    trim_blocks=True,
)
_TEMPLATES.filters.update(markdown=typeset.markdown, derivation=typeset.derivation, number=number)


def feedback_page(assignment: str, grade: Grade) -> str:
    """Return one student's page. It is not given the master, so it can show nothing of it."""
    return _TEMPLATES.get_template("feedback.html").render(title=assignment, grade=grade)


def review_page(master: Master, grades: list[Grade], problems: list[str]) -> str:
    """Return the answers that wait for a mark, question by question, under their rubric."""
    waiting = {
        name: [g for g in grades if name in g.result.questions and g.mark(name) is None]
        for name in master.points
    }
    rubrics = {grade_id(c): c.source for c in master.notebook.cells if role(c) == "written"}
    return _TEMPLATES.get_template("review.html").render(
        title=f"{master.name}: answers to mark", waiting=waiting, rubrics=rubrics, problems=problems
    )
