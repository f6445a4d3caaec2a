"""Moodle's grading worksheet, whose participant numbers hold for one assignment only."""

from dataclasses import replace
from pathlib import Path

from rp_teach.course.instructor.files import write_file
from rp_teach.course.instructor.folder import Course
from rp_teach.course.instructor.master import Master
from rp_teach.course.instructor.roster import Student, read_roster, squeeze, typed_ids
from rp_teach.course.kit.classlist import id_key


def keep_worksheet(course: Course, master: Master, path: Path) -> None:
    if not any(row.participant for row in read_roster(path, course.columns)):
        raise ValueError(
            f"{path.name} is not a grading worksheet: it has no column `Identifier`. If that has "
            'another heading, put identifier = "..." under [columns] in course.toml.'
        )
    write_file(_kept(course, master), path.read_bytes())


def with_worksheet(course: Course, master: Master) -> list[Student]:
    """Return the roster, with the numbers in this assignment's worksheet if one was given."""
    students = course.students()
    if not has_worksheet(course, master):
        return students
    rows, ids = read_roster(_kept(course, master), course.columns), typed_ids(students)
    found: dict[Student, Student] = {}
    for row in rows:
        labels = [row.id, *row.aliases] if row.id != row.participant else []
        same = [ids[id_key(label)] for label in labels if id_key(label) in ids]
        if not same and len(_named(row, rows)) == 1:
            same = _named(row, students)
        if len(set(same)) == 1:
            found[same[0]] = row
    nobody = Student("")
    return [
        replace(student, identifier=row.identifier, maximum_grade=row.maximum_grade)
        for student in students
        for row in [found.get(student, nobody)]
    ]


def has_worksheet(course: Course, master: Master) -> bool:
    return _kept(course, master).exists()


def _named(row: Student, among: list[Student]) -> list[Student]:
    def words(student: Student) -> list[str]:
        return sorted(map(squeeze, student.name.split()))

    return [student for student in among if row.name and words(student) == words(row)]


def _kept(course: Course, master: Master) -> Path:
    return course.path / "records" / master.name / "worksheet"
