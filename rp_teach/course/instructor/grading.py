"""Grading a class: take in the files, mark on every core, then write the sheet and the pages."""

from collections import defaultdict
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from joblib import Parallel, delayed
from tqdm import tqdm

from rp_teach.course.instructor.files import fingerprint
from rp_teach.course.instructor.folder import Course
from rp_teach.course.instructor.gradebook.book import Gradebook
from rp_teach.course.instructor.gradebook.grade import Grade
from rp_teach.course.instructor.intake.collect import Upload, collect
from rp_teach.course.instructor.intake.records import Record, Records
from rp_teach.course.instructor.intake.senders import match
from rp_teach.course.instructor.marking.notebook import Notebook
from rp_teach.course.instructor.marking.results import Result
from rp_teach.course.instructor.marking.submission import mark_submission
from rp_teach.course.instructor.master import Master
from rp_teach.course.instructor.pages.render import write_feedback
from rp_teach.course.instructor.roster import Student
from rp_teach.course.instructor.sandbox.command import Sandbox

MARKER = 3  # Raise this when stored results should be marked again.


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
    book = Gradebook(course, master)
    students, store = book.students, book.store
    master.items(course.seed(master, students[0]))  # Fail now, not after the long part.
    book.typed()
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
        pending[student].set_result(result, fingerprint(basis))
        store.store(student, records[student])

    reading = book.update()  # The instructor may have typed all this while.
    write_feedback(store.folder, master, reading.grades)
    return Report(store.folder, reading.grades, len(pending), unmatched + reading.typed.notices)


def _take_in(
    store: Records, students: list[Student], source: Path | None
) -> tuple[dict[Student, Record], list[str]]:
    matches = match(collect(source), students, store.master.name) if source else []
    by_student = defaultdict(list)
    for found in matches:
        by_student[found.student].append(found)
    downloaded = source.stat().st_mtime if source else 0
    others = [_is_another(one.upload, store.master) for one in matches if one.upload.is_notebook]
    # One such file is its sender's mistake. Where they are the most, it is the instructor's.
    mistaken = sum(others) > max(1, len(others) / 2)
    records = {one: store.take_in(one, by_student[one], downloaded, mistaken) for one in students}
    problems = []
    if sum(others) > len(others) / 2:
        problems.append(f"{source} holds another assignment. It displaces no answer to this one.")
    for found in matches:
        standing = records[found.student].standing if found.student else None
        stands = standing and found.upload.name in standing.names
        if not (found.student and found.sender_known or stands):
            store.keep_unmatched(found)
            problems.append(f"matches no student: {found.upload.name!r}")
    return records, problems


def _is_another(upload: Upload, master: Master) -> bool:
    try:
        notebook = Notebook.read(upload.read())
    except ValueError:
        return False
    return bool(notebook and notebook.other_assignment(master))


def _mark(
    course: Course, master: Master, student: Student, notebook: bytes, box: Sandbox
) -> tuple[Student, Result]:
    seed, key = course.seed(master, student), course.grading_key(master, student)
    return student, mark_submission(master, seed, key, notebook, box)
