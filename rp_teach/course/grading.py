"""Grading a class: collect, mark on every core, then write the sheet and the pages."""

import json
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed
from tqdm import tqdm

from rp_teach.course import pages, sheet
from rp_teach.course.collect import Collection, Upload, collect
from rp_teach.course.folder import Course, write_file
from rp_teach.course.marking import (
    CORRUPT,
    GRADER_ERROR,
    MISSING,
    QuestionResult,
    Result,
    mark_submission,
)
from rp_teach.course.master import Master
from rp_teach.course.release import fingerprint, released_questions
from rp_teach.course.roster import Student, id_key
from rp_teach.course.sandbox import Sandbox


@dataclass(frozen=True)
class Report:
    """What a run came to. `problems` are for the instructor to read."""

    folder: Path
    grades: list[sheet.Grade]
    marked: int
    problems: list[str]


@dataclass(frozen=True)
class _Record:
    """A stored result. It stands for as long as what it depends on (`basis`) is unchanged."""

    file: str
    content: str
    basis: str
    result: Result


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
    if clash := set(sheet.OWN_COLUMNS) & {name.casefold() for name in master.points}:
        raise ValueError(f"{master.name}: rename the question {min(clash)!r}, a column's name.")
    master.items(course.seed(master, students[0]))  # Fail now, not after the long part.
    sheet.read_entries(folder / "grades.csv", master.points, students)
    box = Sandbox(course.limits, (course.path, course.roster, source), trusted)
    box.require()
    collection = collect(source, students, master.name)

    marker = _Marker(course, master, box, folder)
    tasks = [marker.task(student, collection.chosen.get(student)) for student in students]
    pending = [task for task in tasks if task is not None]
    run = Parallel(min(jobs, len(pending)) or 1, return_as="generator_unordered", batch_size=1)
    bar = tqdm(
        run(pending), "Marking", len(pending), unit="file", disable=not (progress and pending)
    )
    for student, record in bar:
        marker.store(student, record)

    # Read the sheet again: the instructor may have typed in it all this while.
    entries = sheet.read_entries(folder / "grades.csv", master.points, students)
    grades = [
        marker.grade(student, entries.pop(id_key(student.id), sheet.Entries()), collection)
        for student in students
    ]
    _write(folder, master, grades, [*entries.values()])
    problems = [f"matches no student: {upload.name!r}" for upload in collection.unmatched]
    problems += [f"{g.student.id}: {note}" for g in grades for note in g.notes]
    return Report(folder, grades, len(pending), problems)


def _mark(
    student: Student,
    record: _Record,
    master: Master,
    keys: tuple[str, str],
    path: Path,
    box: Sandbox,
) -> tuple[Student, _Record]:
    return student, replace(record, result=mark_submission(master, *keys, path.read_bytes(), box))


class _Marker:
    """Keeps each student's notebook and result on disk, so that a run can go on from there."""

    def __init__(self, course: Course, master: Master, box: Sandbox, folder: Path) -> None:
        self._course, self._master, self._box, self._folder = course, master, box, folder
        self._released = released_questions(course, master)
        self._owners = {course.seed(master, student): student for student in course.students()}
        self._replaced: set[Student] = set()

    def task(self, student: Student, upload: Upload | None) -> Any:
        """Take in the student's file, and return the call that marks it, if one is needed."""
        kept, old = self._folder / "submissions" / f"{student.id}.ipynb", self._load(student)
        if upload is None and (old is None or not kept.exists()):
            return None
        name = upload.name if upload else old.file if old else ""
        try:
            content = upload.read() if upload else kept.read_bytes()
        except ValueError as error:
            failed = Result(failure=CORRUPT, notes=[f"the file was not opened: {error}"])
            self.store(student, _Record(name, "", "", failed))
            return None
        if upload is None and old and not old.content:
            return None
        keys = (
            self._course.seed(self._master, student),
            self._course.grading_key(self._master, student),
        )
        basis = fingerprint(
            repr((self._master.digest, keys, self._box.limits, version("rp-teach")))
        )
        record = _Record(name, fingerprint(content), basis, Result())
        write_file(kept, content)
        if old and old.content != record.content:
            self._replaced.add(student)
        elif old and old.basis == basis and old.result.failure != GRADER_ERROR:
            self.store(student, replace(old, file=name))
            return None
        return delayed(_mark)(student, record, self._master, keys, kept, self._box)

    def store(self, student: Student, record: _Record) -> None:
        write_file(self._path(student), json.dumps(asdict(record), indent=1).encode())

    def grade(self, student: Student, entries: sheet.Entries, found: Collection) -> sheet.Grade:
        points = self._master.points
        if (record := self._load(student)) is None:
            return sheet.Grade(student, Result(failure=MISSING), entries, points, "", ["no file"])
        result, notes = record.result, [*record.result.notes]
        if student not in found.chosen:
            notes.append("no file this time, so the earlier one stands")
        for upload in found.passed_over.get(student, []):
            notes.append(f"second submission: graded {record.file!r}, not {upload.name!r}")
        if student in self._replaced and entries.marks:
            notes.append("the file has changed since you entered marks, which were kept")
        if not result.failure and (owner := self._owners.get(result.seed)) != student:
            notes.append(f"this is {owner.id}'s copy" if owner else "this is not their own copy")
        asked = self._released.get(id_key(student.id), {})
        notes += [
            f"{name} is not the question that was released to them"
            for name, question in result.questions.items()
            if asked and asked.get(name) != fingerprint(question.statement)
        ]
        return sheet.Grade(student, result, entries, points, record.file, notes)

    def _path(self, student: Student) -> Path:
        records = self._course.path / "records" / self._master.name
        return records / "results" / f"{id_key(student.id)}.json"

    def _load(self, student: Student) -> _Record | None:
        try:
            stored = json.loads(self._path(student).read_bytes())
            questions = {n: QuestionResult(**q) for n, q in stored["result"]["questions"].items()}
            return _Record(
                **stored | {"result": Result(**stored["result"] | {"questions": questions})}
            )
        except (FileNotFoundError, ValueError, LookupError, TypeError):
            return None  # A record is only a saving of time.


def _write(
    folder: Path, master: Master, grades: list[sheet.Grade], strays: list[sheet.Entries]
) -> None:
    path, content = folder / "grades.csv", sheet.to_csv(grades, master.points, strays)
    if path.exists() and (before := path.read_bytes()) != content:
        stamp = datetime.now().strftime("%Y%m%d-%H%M%S-%f")
        write_file(folder / "earlier" / f"grades-{stamp}.csv", before)
    try:
        write_file(path, content)
    except PermissionError as error:
        raise ValueError(f"Close {path} and grade again. Nothing need be marked twice.") from error
    for one in grades:
        page = pages.feedback_page(master.name, one)
        write_file(folder / "feedback" / f"{one.student.id}.html", page.encode())
    write_file(folder / "review.html", pages.review_page(master, grades).encode())
