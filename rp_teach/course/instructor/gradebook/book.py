"""One assignment's grades: read from the records and the sheet, and written back."""

from dataclasses import dataclass

from rp_teach.course.instructor.files import write_file, write_keeping
from rp_teach.course.instructor.folder import Course
from rp_teach.course.instructor.gradebook.grade import Grade
from rp_teach.course.instructor.gradebook.journal import Change, catch_up, read_journal
from rp_teach.course.instructor.gradebook.settle import Settler
from rp_teach.course.instructor.gradebook.sheet import Entries, Layout, to_csv
from rp_teach.course.instructor.gradebook.workbooks import Typed, read_typed
from rp_teach.course.instructor.intake.records import Records
from rp_teach.course.instructor.intake.worksheet import with_worksheet
from rp_teach.course.instructor.master import Master
from rp_teach.course.kit.classlist import id_key


@dataclass(frozen=True)
class Reading:
    """The grades at one moment. `typed` is left with the rows of no student on the roster."""

    grades: list[Grade]
    typed: Typed
    journal: list[Change]


class Gradebook:
    def __init__(self, course: Course, master: Master) -> None:
        self.course, self.master, self.store = course, master, Records(course, master)
        self.students = with_worksheet(course, master)
        self.sheet = self.store.folder / "grades.csv"
        self._records = course.path / "records" / master.name
        self.journal = self._records / "reviewed.json"
        self._layout = Layout(master.points, self.students, course.adjustments)
        self._written = b""

    def typed(self) -> Typed:
        return read_typed(self.sheet, self._layout, self._records / "sheets")

    def read(self) -> Reading:
        typed, journal = self.typed(), read_journal(self.journal)
        settler, grades = Settler(self.course, self.master, self.students), []
        for student in self.students:
            row = typed.entries.pop(id_key(student.id), Entries())
            typed.notices += catch_up(row, id_key(student.id), journal)
            grade = settler.grade(student, self.store.load(student), row)
            if not grade.result.failure and set(grade.result.questions) != set(grade.points):
                raise ValueError(
                    f"{student.id}'s file has not been marked for these questions. Let "
                    "`rp-teach course grade` finish, and start the review again."
                )
            grades.append(grade)
        return Reading(grades, typed, journal)

    def update(self) -> Reading:
        """Bring the sheet up to date. If someone saves it meanwhile, read it again."""
        while True:
            before, reading = self._content(), self.read()
            strays = [*reading.typed.entries.values()]
            content = to_csv(reading.grades, self._layout, strays, len(reading.journal))
            if self._content() == before:
                break
        # Nobody has typed in the sheet that this wrote last, so that one needs no copy.
        write = write_file if before == self._written else write_keeping
        write(self.sheet, content)
        self._written = content
        reading.typed.remember()
        return reading

    def _content(self) -> bytes:
        return self.sheet.read_bytes() if self.sheet.exists() else b""
