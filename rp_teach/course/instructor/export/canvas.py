"""A CSV file for Canvas's "Import" of grades, and a zip for its "Re-Upload Submissions".

The rules are those of `GradebookImporter` and `infer_comment_context_from_filename` in Canvas.
"""

import re
from collections import Counter

from rp_teach.course.instructor.export.bundle import Bundle, left_out
from rp_teach.course.instructor.gradebook.grade import Grade, number
from rp_teach.course.instructor.intake.senders import Stamp
from rp_teach.course.instructor.master import Master
from rp_teach.course.instructor.pages.notebook import feedback_notebook


def export(master: Master, grades: list[Grade], column: str) -> Bundle:
    """Canvas clears a mark whose cell is empty, so a student who waits has no row at all.

    It takes the points of this file only for an assignment that it makes anew. So each mark is a
    percentage, which is right for any maximum.
    """
    possible = sum(master.points.values())
    heading = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", column]
    bundle = Bundle([heading, ["Points Possible", "", "", "", "", number(possible)]])
    bundle.notices = left_out(grades)
    claims = Counter(user for grade in grades for user in _users(grade))
    for grade in grades:
        student, users = grade.student, _users(grade)
        # A user number is one student's only one. Any other comes from a name that they made up.
        user = users.pop() if len(users) == 1 else ""
        user = student.canvas or (user if claims[user] == 1 else "")
        file = _latest_file(grade, user)
        if grade.final is not None:
            # An id that is no user number must stay out of "ID", where it could be someone else's.
            other = "" if user else student.id
            mark = number(round(100 * grade.final / possible, 4))
            bundle.table.append([student.name, user, other, other, "", f"{mark}%"])
            bundle.marks += 1
        if file and _is_notebook(file):
            # Canvas gives the reply the name of the file that it answers, so it must be a notebook.
            label = "" if file.is_anonymous else f"{re.sub('[^a-z]', '', file.name) or 'student'}_"
            name = f"{label}{file.user}_{file.attachment}_feedback.ipynb"
            bundle.feedback[name] = feedback_notebook(master, grade)
        elif grade.record.standing or grade.final is not None:
            bundle.notices.append(
                f"{student.id}: Canvas has no notebook of theirs to reply to, so send their page "
                "from feedback/ yourself"
            )
    return bundle


def _users(grade: Grade) -> set[str]:
    """Return the student's user number or, if the roster has none, those that their files bear."""
    if grade.student.canvas:
        return {grade.student.canvas}
    return {one.user for one in grade.record.stamps("canvas") if not one.is_anonymous}


def _latest_file(grade: Grade, user: str) -> Stamp | None:
    """Canvas takes a reply only to a file of the submission that it now holds."""
    own = [one for one in grade.record.stamps("canvas") if one.user == user or one.is_anonymous]
    return max(own, key=lambda one: (_is_notebook(one), one.attachment), default=None)


def _is_notebook(file: Stamp) -> bool:
    return file.original.lower().endswith(".ipynb")
