"""Grading a class: collect, mark on every core, then write the sheet and the pages."""

from dataclasses import dataclass, replace
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from joblib import Parallel, delayed
from tqdm import tqdm

from rp_teach.course.instructor import sheet
from rp_teach.course.instructor.collect import Collection, collect
from rp_teach.course.instructor.folder import Course, write_file
from rp_teach.course.instructor.marking import MISSING, Result, mark_submission
from rp_teach.course.instructor.master import PUBLIC_SEED, Master
from rp_teach.course.instructor.pages import render as pages
from rp_teach.course.instructor.records import Record, Records
from rp_teach.course.instructor.release import fingerprint, released_questions
from rp_teach.course.instructor.roster import Student, id_key
from rp_teach.course.instructor.sandbox.command import Sandbox
from rp_teach.course.kit.marks import BLANK, WAITING


@dataclass(frozen=True)
class Report:
    """What a run came to. `problems` are for the instructor to read."""

    folder: Path
    grades: list[sheet.Grade]
    marked: int
    problems: list[str]


def grade(
    course: Course,
    master: Master,
    source: Path,
    trusted: bool = False,
    jobs: int = -1,
    progress: bool = False,
) -> Report:
    """Mark what is new or changed. A student with no file here keeps an earlier submission."""
    students, folder = course.students(), course.path / "graded" / master.name
    master.items(course.seed(master, students[0]))  # Fail now, not after the long part.
    sheet.read_entries(folder / "grades.csv", master.points, students)
    box = Sandbox(course.limits, (course.path, course.roster, source), trusted)
    box.require()
    collection = collect(source, students, master.name)

    store = Records(course, master.name)
    taken = {one: store.take_in(one, collection.chosen.get(one), source) for one in students}
    records = {student: record for student, record in taken.items() if record}
    basis = fingerprint(repr((master.digest, course.secret, course.limits, version("rp-teach"))))
    pending = [student for student, record in records.items() if record.needs_marking(basis)]
    run = Parallel(min(jobs, len(pending)) or 1, return_as="generator_unordered", batch_size=1)
    marked = run(delayed(_mark)(course, master, one, store.notebook(one), box) for one in pending)
    quiet = not (progress and pending)
    for student, result in tqdm(marked, "Marking", len(pending), unit="file", disable=quiet):
        records[student] = replace(records[student], basis=basis, result=result)
        store.store(student, records[student])

    # Read the sheet again: the instructor may have typed in it all this while.
    entries = sheet.read_entries(folder / "grades.csv", master.points, students)
    owners = {course.seed(master, student): student for student in students}
    released = released_questions(course, master)
    grades = []
    for student in students:
        key, result, file, notes = id_key(student.id), Result(failure=MISSING), "", ["no file"]
        if record := records.get(student):
            result, file = record.result, record.file
            notes = result.notes + _file_notes(student, record, collection, source)
            notes += _copy_notes(student, result, owners, released.get(key, {}))
            if owners.get(result.seed, student) == student and result.seed != PUBLIC_SEED:
                result = _hold_changed(result)
        typed = entries.pop(key, sheet.Entries())
        grades.append(sheet.Grade(student, result, typed, master.points, file, notes))
    problems = [f"matches no student: {upload.name!r}" for upload in collection.unmatched]
    problems += [f"{one.student.id}: {note}" for one in grades for note in one.notes]
    report = Report(folder, grades, len(pending), problems)
    _write(report, master, [*entries.values()])
    return report


def _mark(
    course: Course, master: Master, student: Student, notebook: Path, box: Sandbox
) -> tuple[Student, Result]:
    seed, key = course.seed(master, student), course.grading_key(master, student)
    return student, mark_submission(master, seed, key, notebook.read_bytes(), box)


def _hold_changed(result: Result) -> Result:
    """Leave it to the instructor if a student lost marks on a question that they never saw."""
    reason = "This copy shows another version of the question, so your instructor will mark it."
    held = {
        name: replace(question, status=WAITING, message=reason)
        for name, question in result.questions.items()
        if name in result.unseen and question.status != BLANK and question.earned < question.points
    }
    return replace(result, questions=result.questions | held)


def _file_notes(student: Student, record: Record, found: Collection, source: Path) -> list[str]:
    notes = [
        f"second submission: graded {record.file!r}, not {upload.name!r}"
        for upload in found.passed_over.get(student, [])
    ]
    if "_LATE_" in record.file:
        notes.append("Canvas marks it late")
    if student in found.sender_unknown:
        notes.append(f"the sender of {record.file!r} is not on the roster: matched by file name")
    if record.earlier:
        notes.append("second submission: it replaces one graded before; your marks are kept")
    if student not in found.chosen or record.source != str(source.resolve()):
        notes.append(f"the file from an earlier run stands ({Path(record.source).name})")
    return notes


def _copy_notes(
    student: Student, result: Result, owners: dict[str, Student], asked: dict[str, str]
) -> list[str]:
    notes = [
        f"{name} is not the question that was released to them"
        for name, question in result.questions.items()
        if asked and asked.get(name) != fingerprint(question.statement)
    ]
    if not result.failure and (owner := owners.get(result.seed)) != student:
        notes.append(f"this is {owner.id}'s copy" if owner else "this is not their own copy")
    return notes


def _write(report: Report, master: Master, strays: list[sheet.Entries]) -> None:
    folder = report.folder
    path, content = folder / "grades.csv", sheet.to_csv(report.grades, master.points, strays)
    if path.exists() and (before := path.read_bytes()) != content:
        stamp = datetime.now().strftime("%Y%m%d-%H%M%S-%f")
        write_file(folder / "earlier" / f"grades-{stamp}.csv", before)
    try:
        write_file(path, content)
    except PermissionError as error:
        raise ValueError(f"Close {path} and grade again. Nothing need be marked twice.") from error
    written = {"review": pages.review_page(master, report.grades, report.problems)}
    for one in report.grades:
        written[f"feedback/{one.student.id}"] = pages.feedback_page(master.name, one)
    for name, page in written.items():
        write_file(folder / f"{name}.html", page.encode(errors="replace"))
