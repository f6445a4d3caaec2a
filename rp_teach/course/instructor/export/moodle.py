"""A file for Moodle's "Upload grading worksheet", and a zip for "Upload multiple feedback files".

The rules are those of `importgradeslib.php` and `importziplib.php` in Moodle's assignment module.
"""

import html
import re
from collections.abc import Mapping
from datetime import UTC, datetime

from rp_teach.course.instructor.export.bundle import Bundle, left_out
from rp_teach.course.instructor.gradebook.grade import Grade, number
from rp_teach.course.instructor.master import Master
from rp_teach.course.instructor.pages.render import feedback_page

# Moodle looks for these headings in the language of whoever uploads the file.
_HEADINGS = {
    "identifier": "Identifier",
    "name": "Full name",
    "grade": "Grade",
    "last_modified": "Last modified (grade)",
    "feedback_comments": "Feedback comments",
}


def export(
    master: Master, grades: list[Grade], columns: Mapping[str, str], has_worksheet: bool
) -> Bundle:
    """The roster's participant numbers count only if they are seen to be this assignment's."""
    sent = {g.student: [one.user for one in g.record.stamps("moodle")] for g in grades}
    marked = [grade.student for grade in grades if not grade.result.failure]
    current = has_worksheet or any(student.participant in sent[student] for student in marked)
    listed = next((student for student in sent if student.participant), None)
    if not current and not any(sent.values()):
        raise ValueError(
            "No file has come from Moodle, so its participant numbers are not known. Download this "
            "assignment's grading worksheet, and pass it with --worksheet."
        )
    if not listed and "identifier" in columns:
        raise ValueError("Moodle's word for a participant is not known. Pass --worksheet.")
    prefix = re.sub(r"\d+$", "", listed.identifier) if listed else "Participant "
    possible = sum(master.points.values())
    maximum = _maximum(listed.maximum_grade) if listed and current else 0
    # An empty comment would erase one that was typed in Moodle.
    kinds = [*_HEADINGS][: None if any(grade.comment for grade in grades) else -1]
    bundle = Bundle([[columns.get(kind, _HEADINGS[kind]) for kind in kinds]])
    bundle.notices = left_out(grades)
    if maximum and possible and maximum != possible:
        bundle.notices.append(f"marks are scaled from {possible:g} to Moodle's {maximum:g} points")
    scale = maximum / possible if maximum and possible else 1
    # Moodle keeps a mark that was changed there after this time.
    now = datetime.now(UTC).isoformat(timespec="seconds")
    for grade in grades:
        student = grade.student
        user = (student.participant if current else "") or next(iter(sent[student]), "")
        if not user:
            if grade.record.standing or grade.final is not None:
                bundle.notices.append(f"{student.id}: no participant number. Pass --worksheet.")
            continue
        if grade.final is not None and grade.final > possible:
            bundle.notices.append(f"{student.id}: no mark, since Moodle takes none above the most")
        elif grade.final is not None:
            mark = number(round(grade.final * scale, 2))
            comment = html.escape(grade.comment, quote=False).replace("\n", "<br>")
            comment = f"<p>{comment or 'See the feedback file.'}</p>"
            bundle.table.append([prefix + user, student.name, mark, now, comment][: len(kinds)])
            bundle.marks += 1
        if grade.record.standing or grade.final is not None:
            label = re.sub(r"[\W_]+", " ", student.name).strip() or "Student"
            name = f"{label}_{user}_assignsubmission_file_/{master.name}-feedback.html"
            bundle.feedback[name] = feedback_page(master, grade)
    return bundle


def _maximum(text: str) -> float:
    return float(text.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", text) else 0
