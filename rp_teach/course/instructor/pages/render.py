"""The templates of all pages, and each student's page of feedback."""

from pathlib import Path

import jinja2

from rp_teach.course.instructor.files import write_file
from rp_teach.course.instructor.gradebook.grade import Grade, number
from rp_teach.course.instructor.master import Master
from rp_teach.course.instructor.pages import typeset, wording

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(str(__package__)), autoescape=True, trim_blocks=True
)
TEMPLATES.filters.update(
    markdown=typeset.markdown, inline=typeset.inline, verdict=typeset.verdict, number=number
)
TEMPLATES.globals.update(wording=wording)


def feedback_page(master: Master, grade: Grade) -> str:
    """Return one student's page. It gets only the master's public text, so it shows no secret."""
    return TEMPLATES.get_template("feedback.html").render(
        title=master.title,
        titles=master.titles,
        introduction=master.introduction,
        settings=master.settings,
        grade=grade,
    )


def write_feedback(folder: Path, master: Master, grades: list[Grade]) -> None:
    for grade in grades:
        page = feedback_page(master, grade).encode(errors="replace")
        write_file(folder / "feedback" / f"{grade.student.id}.html", page)
