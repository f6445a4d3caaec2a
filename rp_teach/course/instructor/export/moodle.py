"""A file for Moodle's "Upload grading worksheet", and a zip for "Upload multiple feedback files".

The rules are those of `importgradeslib.php` and `importziplib.php` in Moodle's assignment module.
"""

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
}


def export(
    master: Master, grades: list[Grade], columns: Mapping[str, str], has_worksheet: bool
) -> Bundle:
    """Scale the marks to the maximum in this assignment's worksheet, which may be the roster.

    Comments travel in the feedback file. A column of them would replace those typed in Moodle.
    """
    sent = {g.student: [one.user for one in g.record.stamps("moodle")] for g in grades}
    senders = [g.student for g in grades if sent[g.student] and not g.result.failure]
    current = any(one.participant in sent[one] for one in senders) if senders else has_worksheet
    listed = next((student for student in sent if student.participant), None)
    if not current or not listed:
        raise ValueError(
            "Moodle's maximum grade and participant numbers for this assignment are not known. "
            "Download its grading worksheet, and pass that with --worksheet."
        )
    prefix = re.sub(r"\d+$", "", listed.identifier)
    possible, maximum = sum(master.points.values()), _maximum(listed.maximum_grade)
    bundle = Bundle([[columns.get(kind, heading) for kind, heading in _HEADINGS.items()]])
    bundle.notices = left_out(grades)
    if maximum != possible:
        bundle.notices.append(f"marks are scaled from {possible:g} to Moodle's {maximum:g} points")
    # Moodle keeps a mark that was changed there after this time.
    now = datetime.now(UTC).isoformat(timespec="seconds")
    for grade in grades:
        student = grade.student
        user = student.participant or next(iter(sent[student]), "")
        if not user:
            if grade.record.standing or grade.final is not None:
                bundle.notices.append(f"{student.id}: no participant number. Pass --worksheet.")
            continue
        if grade.final is not None and grade.final > possible:
            bundle.notices.append(f"{student.id}: no mark, since Moodle takes none above the most")
        elif grade.final is not None:
            mark = number(round(grade.final * maximum / possible, 2))
            bundle.table.append([prefix + user, student.name, mark, now])
            bundle.marks += 1
        if grade.record.standing or grade.final is not None:
            label = re.sub(r"[\W_]+", " ", student.name).strip() or "Student"
            name = f"{label}_{user}_assignsubmission_file_/{master.name}-feedback.html"
            bundle.feedback[name] = feedback_page(master, grade)
    return bundle


def _maximum(text: str) -> float:
    # Moodle writes two decimals. Three digits after the sign may be thousands: "1,000".
    if not re.fullmatch(r"\d+([.,]\d\d?)?", text) or not re.search("[1-9]", text):
        raise ValueError(
            f"The grading worksheet gives the maximum grade as {text!r}, where a number of points "
            'is needed. If its column has another heading, put maximum_grade = "..." under '
            "[columns] in course.toml."
        )
    return float(text.replace(",", "."))
