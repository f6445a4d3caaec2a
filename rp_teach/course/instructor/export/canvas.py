"""A CSV file for Canvas's "Import" of grades, and a zip for its "Re-Upload Submissions".

The rules are those of `GradebookImporter` and `infer_comment_context_from_filename` in Canvas.
"""

import re

from rp_teach.course.instructor.export.bundle import Bundle, left_out
from rp_teach.course.instructor.gradebook.grade import Grade, number
from rp_teach.course.instructor.intake.senders import Stamp
from rp_teach.course.instructor.master import Master
from rp_teach.course.instructor.pages.notebook import feedback_notebook


def export(master: Master, grades: list[Grade], column: str) -> Bundle:
    """Canvas clears a mark whose cell is empty, so a student who waits has no row at all."""
    heading = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", column]
    possible = ["Points Possible", "", "", "", "", number(sum(master.points.values()))]
    bundle = Bundle([heading, possible], notices=left_out(grades))
    for grade in grades:
        student, file = grade.student, _latest_file(grade)
        user = student.canvas or (file.user if file else "")
        if grade.final is not None:
            # An id that is no user number must stay out of "ID", where it could be someone else's.
            other = "" if user else student.id
            bundle.table.append([student.name, user, other, other, "", number(grade.final)])
            bundle.marks += 1
        if file and _is_notebook(file):
            # Canvas gives the reply the name of the file that it answers, so it must be a notebook.
            label = re.sub(r"[^a-z]", "", file.name.lower()) or "student"
            name = f"{label}_{user}_{file.attachment}_feedback.ipynb"
            bundle.feedback[name] = feedback_notebook(master, grade)
        elif grade.record.standing or grade.final is not None:
            bundle.notices.append(
                f"{student.id}: Canvas has no notebook of theirs to reply to, so send their page "
                "from feedback/ yourself"
            )
    return bundle


def _latest_file(grade: Grade) -> Stamp | None:
    """Canvas takes a reply only to a file of the submission that it now holds."""
    known = grade.student.canvas
    own = [one for one in grade.record.stamps("canvas") if known in ("", one.user)]
    return max(own, key=lambda one: (_is_notebook(one), one.attachment), default=None)


def _is_notebook(file: Stamp) -> bool:
    return file.original.lower().endswith(".ipynb")
