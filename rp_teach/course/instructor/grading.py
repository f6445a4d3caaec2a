"""Grading a class: take in the files, mark on every core, then write the sheet and the pages."""

from collections import defaultdict
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from joblib import Parallel, delayed
from tqdm import tqdm

from rp_teach.course.instructor.files import fingerprint, write_file, write_keeping
from rp_teach.course.instructor.folder import Course
from rp_teach.course.instructor.gradebook.grade import Grade
from rp_teach.course.instructor.gradebook.settle import Settler
from rp_teach.course.instructor.gradebook.sheet import Entries, Layout, to_csv
from rp_teach.course.instructor.gradebook.workbooks import read_typed
from rp_teach.course.instructor.intake.collect import collect
from rp_teach.course.instructor.intake.records import Record, Records
from rp_teach.course.instructor.intake.senders import match
from rp_teach.course.instructor.intake.worksheet import with_worksheet
from rp_teach.course.instructor.marking.results import Result
from rp_teach.course.instructor.marking.submission import mark_submission
from rp_teach.course.instructor.master import Master
from rp_teach.course.instructor.pages import render
from rp_teach.course.instructor.roster import Student
from rp_teach.course.instructor.sandbox.command import Sandbox
from rp_teach.course.kit.classlist import id_key

MARKER = 2  # Raise this when stored results should be marked again.


@dataclass(frozen=True)
class Report:
    """What a run came to. `notices` tell the instructor of files and sheets."""

    folder: Path
    grades: list[Grade]
    marked: int
    notices: list[str]

    @property
    def problems(self) -> list[str]:
        """The notices, and the notes on each student."""
        return self.notices + [f"{g.student.id}: {note}" for g in self.grades for note in g.notes]


def grade(
    course: Course,
    master: Master,
    source: Path | None = None,
    trusted: bool = False,
    jobs: int = -1,
    progress: bool = False,
) -> Report:
    """Add the files in `source` to those taken in before, and mark what is new or changed."""
    students, store = with_worksheet(course, master), Records(course, master)
    sheet, layout = store.folder / "grades.csv", Layout(master.points, students, course.adjustments)
    memory = course.path / "records" / master.name / "sheets"
    master.items(course.seed(master, students[0]))  # Fail now, not after the long part.
    read_typed(sheet, layout, memory)
    box = Sandbox(course.limits, (course.path, course.roster, source or course.path), trusted)
    if source:
        box.require()
    elif not store.folder.exists():
        raise ValueError(f"Nothing of {master.name} is graded yet. Grade a folder or a zip first.")

    records, unmatched = _take_in(store, students, source)
    basis = repr((master.digest, course.secret, course.limits, version("rp-teach"), MARKER))
    pending = {
        student: standing
        for student, record in records.items()
        if (standing := record.standing) and standing.needs_marking(fingerprint(basis))
    }
    if pending and not source:
        box.require()
    run = Parallel(min(jobs, len(pending)) or 1, return_as="generator_unordered", batch_size=1)
    marked = run(delayed(_mark)(course, master, s, store.read(s, pending[s]), box) for s in pending)
    quiet = not (progress and pending)
    for student, result in tqdm(marked, "Marking", len(pending), unit="file", disable=quiet):
        pending[student].result, pending[student].basis = result, fingerprint(basis)
        store.store(student, records[student])

    typed = read_typed(sheet, layout, memory)  # The instructor may have typed all this while.
    settler = Settler(course, master, students)
    grades = [
        settler.grade(student, record, typed.entries.pop(id_key(student.id), Entries()))
        for student, record in records.items()
    ]
    write_keeping(sheet, to_csv(grades, layout, [*typed.entries.values()]))
    typed.remember()
    report = Report(store.folder, grades, len(pending), unmatched + typed.notices)
    pages = {f"feedback/{one.student.id}": render.feedback_page(master, one) for one in grades}
    pages["review"] = render.review_page(master, grades, report.problems)
    for name, page in pages.items():
        write_file(store.folder / f"{name}.html", page.encode(errors="replace"))
    return report


def _take_in(
    store: Records, students: list[Student], source: Path | None
) -> tuple[dict[Student, Record], list[str]]:
    matches = match(collect(source), students, store.master.name) if source else []
    by_student = defaultdict(list)
    for found in matches:
        by_student[found.student].append(found)
    downloaded = source.stat().st_mtime if source else 0
    records = {one: store.take_in(one, by_student[one], downloaded) for one in students}
    problems = []
    names = {found.upload.name for found in matches if found.upload.is_notebook}
    kept = (one for record in records.values() for one in record.submissions.values())
    if {one.kind for one in kept if names.intersection(one.names)} == {"another assignment"}:
        problems.append(f"{source} holds another assignment. It displaces no answer to this one.")
    for found in matches:
        standing = records[found.student].standing if found.student else None
        if not standing or not (found.sender_known or found.upload.name in standing.names):
            store.keep_unmatched(found)
            problems.append(f"matches no student: {found.upload.name!r}")
    return records, problems


def _mark(
    course: Course, master: Master, student: Student, notebook: bytes, box: Sandbox
) -> tuple[Student, Result]:
    seed, key = course.seed(master, student), course.grading_key(master, student)
    return student, mark_submission(master, seed, key, notebook, box)
