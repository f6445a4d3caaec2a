"""Each student's notebook and result, kept on disk so that a later run can go on from there."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from rp_teach.course.instructor.collect import Upload
from rp_teach.course.instructor.folder import Course, write_file
from rp_teach.course.instructor.marking import CORRUPT, GRADER_ERROR, QuestionResult, Result
from rp_teach.course.instructor.release import fingerprint
from rp_teach.course.instructor.roster import Student, id_key


@dataclass(frozen=True)
class Record:
    """The file that stands for a student. Its result holds while `basis` is unchanged."""

    file: str
    source: str  # The folder or zip that it came in.
    content: str  # Its fingerprint, or "" if it could not be opened.
    earlier: list[str] = field(default_factory=list)  # The fingerprints of those it replaced.
    basis: str = ""
    result: Result = field(default_factory=Result)

    def needs_marking(self, basis: str) -> bool:
        return bool(self.content) and (self.basis != basis or self.result.failure == GRADER_ERROR)


@dataclass(frozen=True)
class Records:
    course: Course
    assignment: str

    def notebook(self, student: Student) -> Path:
        folder = self.course.path / "graded" / self.assignment / "submissions"
        return folder / f"{student.id}.ipynb"

    def take_in(self, student: Student, upload: Upload | None, source: Path) -> Record | None:
        """Keep the student's file, and return their record. With no file, an earlier one stands."""
        old, kept = self._load(student), self.notebook(student)
        if old and old.content and not kept.exists():
            old = None
        if upload is None:
            return old
        new = Record(upload.name, str(source.resolve()), "")
        try:
            content = upload.read()
            new = replace(new, content=fingerprint(content))
        except ValueError as error:
            new = replace(new, result=Result(failure=CORRUPT, notes=[f"not opened: {error}"]))
        if old and new.content in old.earlier and new.source != old.source:
            return old  # Grading the first download again must not undo a late file.
        if old and new.content and new.content == old.content:
            new = replace(old, file=new.file, source=new.source)
        elif old:
            new = replace(new, earlier=sorted({*old.earlier, old.content} - {new.content}))
        if new.content:
            write_file(kept, content)
        self.store(student, new)
        return new

    def store(self, student: Student, record: Record) -> None:
        write_file(self._path(student), json.dumps(asdict(record), indent=1).encode())

    def _path(self, student: Student) -> Path:
        folder = self.course.path / "records" / self.assignment / "results"
        return folder / f"{id_key(student.id)}.json"

    def _load(self, student: Student) -> Record | None:
        if not self._path(student).exists():
            return None
        try:
            stored = json.loads(self._path(student).read_bytes())
            result = stored.pop("result")
            questions = {name: QuestionResult(**q) for name, q in result.pop("questions").items()}
            return Record(**stored, result=Result(questions, **result))
        except (ValueError, LookupError, TypeError) as error:
            raise ValueError(
                f"{self._path(student)} is damaged. Delete it, and grade that student's file again."
            ) from error
