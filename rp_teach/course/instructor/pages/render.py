"""The pages that grading writes: feedback for each student, and the instructor's review."""

import jinja2

from rp_teach.course.instructor.gradebook.grade import Grade, number
from rp_teach.course.instructor.master import Master, grade_id, role
from rp_teach.course.instructor.pages import typeset, wording

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(str(__package__)), autoescape=True, trim_blocks=True
)
_TEMPLATES.filters.update(
    markdown=typeset.markdown, inline=typeset.inline, verdict=typeset.verdict, number=number
)
_TEMPLATES.globals.update(wording=wording)


def feedback_page(master: Master, grade: Grade) -> str:
    """Return one student's page. It gets only headings of the master, so it can show no secret."""
    template = _TEMPLATES.get_template("feedback.html")
    return template.render(title=master.title, titles=master.titles, grade=grade)


def review_page(master: Master, grades: list[Grade], problems: list[str]) -> str:
    """Return the answers that wait for a mark, question by question, under their rubric."""
    waiting = {
        name: [g for g in grades if name in g.result.questions and g.mark(name) is None]
        for name in master.points
    }
    cells = master.notebook.cells
    rubrics = {grade_id(cell): cell.source for cell in cells if role(cell) in ("written", "task")}
    return _TEMPLATES.get_template("review.html").render(
        title=master.title,
        titles=master.titles,
        waiting=waiting,
        rubrics=rubrics,
        problems=problems,
    )
