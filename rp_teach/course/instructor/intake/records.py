"""Every file that a student has handed in, with its marks, and which of them stands."""

import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path, PurePosixPath

from rp_teach.course.instructor.files import fingerprint, write_file, write_keeping
from rp_teach.course.instructor.folder import Course
from rp_teach.course.instructor.intake.senders import Match, Stamp, stamp
from rp_teach.course.instructor.marking.doubts import line_that_sets
from rp_teach.course.instructor.marking.notebook import Notebook, Work
from rp_teach.course.instructor.marking.results import CORRUPT, Result
from rp_teach.course.instructor.master import Master
from rp_teach.course.instructor.roster import Student
from rp_teach.course.kit.classlist import id_key
from rp_teach.course.kit.marks import GRADER_ERROR

# What a file can be, from worst to best.
KINDS = ["not opened", "no notebook", "another assignment", "no answers", "untouched", "answers"]


@dataclass
class Submission:
    """One file's content, however often and under whatever names it was taken in."""

    content: str  # Its fingerprint.
    kind: str
    names: list[str]
    times: list[float]  # The earliest at which it was seen: its own time, then its download's.
    sender_known: bool = True
    result: Result = field(default_factory=Result)
    basis: str = ""  # The result holds while this is unchanged.
    old_result: Result | None = None  # As rp-teach 0.1 marked it, on the basis below.
    old_basis: str = ""
    # By question, the mark that it had before it was marked again and came out otherwise.
    earlier: dict[str, float] = field(default_factory=dict)
    astray: bool = False  # It has only come in the download of another assignment.

    @property
    def file(self) -> str:
        return max(self.names, key=lambda name: (_attachment(name), bool(stamp(name)), name))

    def needs_marking(self, basis: str) -> bool:
        statuses = [self.result.failure, *(q.status for q in self.result.questions.values())]
        return (self.basis != basis or GRADER_ERROR in statuses) and self.kind != "not opened"

    def set_result(self, result: Result, basis: str) -> None:
        for name, old in self.result.questions.items():
            new = result.questions.get(name)
            if not old.is_open and (not new or new.is_open or new.earned != old.earned):
                self.earlier[name] = old.earned
        self.result, self.basis = result, basis


@dataclass
class Record:
    submissions: dict[str, Submission] = field(default_factory=dict)  # By fingerprint.
    chosen: str = ""  # By the instructor.
    replaced: list[str] = field(default_factory=list)  # Files that rp-teach 0.1 had set aside.

    @property
    def handed_in(self) -> list[Submission]:
        return [one for one in self.submissions.values() if not one.astray]

    @property
    def standing(self) -> Submission | None:
        """The instructor's choice, or else the latest of the best kind.

        This depends on which files there are, and never on the order in which they were graded.
        """
        if self.chosen or not self.handed_in:
            return self.submissions.get(self.chosen)
        best = max(map(_merit, self.handed_in))
        rivals = [one for one in self.handed_in if _merit(one) == best]
        users = {found.user for one in rivals if (found := stamp(one.file))}
        if len(users) > 1:  # A student has one number in Canvas, so these are something else.
            return max(rivals, key=self._time)
        last = max(_attachment(one.file) for one in rivals)
        return max((one for one in rivals if _attachment(one.file) in (0, last)), key=self._time)

    def stamps(self, platform: str) -> list[Stamp]:
        """Return how a platform has named the student's best files from there.

        The others may come from the download of another assignment, and bear its numbers.
        """
        named = [
            (_merit(one), found)
            for one in self.handed_in
            for found in map(stamp, one.names)
            if found and found.platform == platform and (one.sender_known or one is self.standing)
        ]
        return [found for merit, found in named if merit == max(merit for merit, _ in named)]

    def _time(self, one: Submission) -> tuple:
        numbers = [int(digits) for digits in re.findall(r"\d{1,18}", one.file)]  # "work (2)"
        return one.content not in self.replaced, one.times, numbers, one.file, one.content


def _merit(one: Submission) -> tuple[bool, bool, int]:
    return one.kind == "answers", one.sender_known, KINDS.index(one.kind)


def _attachment(name: str) -> int:
    return found.attachment if (found := stamp(name)) else 0


@dataclass(frozen=True)
class Records:
    """Files are written before the records that name them, and are never changed or removed."""

    course: Course
    master: Master

    @property
    def folder(self) -> Path:
        return self.course.path / "graded" / self.master.name

    def path(self, student: Student, one: Submission) -> Path:
        suffix = ".ipynb" if KINDS.index(one.kind) > 1 else ""
        return self.folder / "received" / id_key(student.id) / f"{one.content}{suffix}"

    def take_in(
        self, student: Student, matches: list[Match], downloaded: float, mistaken: bool
    ) -> Record:
        """Keep these files of the student's, and return the record of all that they have sent.

        In a `mistaken` download, only a copy of this assignment counts as handed in.
        """
        record = self.load(student)
        for found in matches:
            upload = found.upload
            new = Submission("", "not opened", [upload.name], [upload.time, downloaded])
            try:
                content = upload.read()
            except ValueError as error:
                new.content = fingerprint(upload.name)
                new.result = Result(failure=CORRUPT, notes=[f"not opened: {error}"])
            else:
                new.content, new.kind = fingerprint(content), self._kind(content)
                if not self.path(student, new).exists():
                    write_file(self.path(student, new), content)
            new.sender_known = found.sender_known
            new.astray = mistaken and KINDS.index(new.kind) < KINDS.index("untouched")
            kept = record.submissions.setdefault(new.content, new)
            kept.names, kept.times = sorted({*kept.names, upload.name}), min(kept.times, new.times)
            kept.sender_known |= found.sender_known
            kept.astray &= new.astray
        if record.submissions:
            self.store(student, record)
        return record

    def keep_unmatched(self, found: Match) -> None:
        try:
            content = found.upload.read()
        except ValueError:
            return
        name = re.sub(r"[^\w.-]", "_", PurePosixPath(found.upload.name).name, flags=re.ASCII)
        write_file(self.folder / "unmatched" / f"{fingerprint(content)}-{name[-100:]}", content)

    def read(self, student: Student, one: Submission) -> bytes:
        try:
            return self.path(student, one).read_bytes()
        except FileNotFoundError as error:
            raise ValueError(
                f"{error.filename} is gone. Grade the download that holds {one.file!r} again, or "
                f"delete {self._json(student, 'files')} to forget this student's files."
            ) from error

    def store(self, student: Student, record: Record) -> None:
        """Write the record, and put the file that stands where the instructor looks for it."""
        write_file(self._json(student, "files"), json.dumps(asdict(record), indent=1).encode())
        if (standing := record.standing) and standing.kind != "not opened":
            content, shown = self.read(student, standing), self._shown(student)
            if shown.exists() and fingerprint(shown.read_bytes()) not in record.submissions:
                write_keeping(shown, content)  # The instructor has edited or run it.
            else:
                write_file(shown, content)

    def load(self, student: Student) -> Record:
        path = self._json(student, "files")
        if not path.exists():
            path = self._json(student, "results")
        if not path.exists():
            return Record()
        try:
            stored = json.loads(path.read_bytes())
            if "submissions" not in stored:
                return self._migrated(student, stored)
            for one in stored["submissions"].values():
                one["result"] = Result.from_json(one["result"])
                one["old_result"] = one["old_result"] and Result.from_json(one["old_result"])
            submissions = {key: Submission(**one) for key, one in stored["submissions"].items()}
            return Record(**stored | {"submissions": submissions})
        except (ValueError, LookupError, TypeError) as error:
            raise ValueError(
                f"{path} is damaged. Delete it, and grade that student's files again."
            ) from error

    def _migrated(self, student: Student, stored: dict) -> Record:
        """Read a record of rp-teach 0.1, which kept one file for each student."""
        result, shown = Result.from_json(stored["result"]), self._shown(student)
        one = Submission(
            fingerprint(stored["file"]), "not opened", [stored["file"]], [0], True, result
        )
        if stored["content"] and shown.exists():
            content = shown.read_bytes()
            one.content, one.kind = fingerprint(content), self._kind(content)
            one.times = [shown.stat().st_mtime]
            write_file(self.path(student, one), content)
        elif stored["content"]:
            return Record()
        one.old_result, one.old_basis = result, stored["basis"]
        return Record({one.content: one}, replaced=stored["earlier"])

    def _kind(self, content: bytes) -> str:
        if (notebook := Notebook.read(content)) is None:
            return "no notebook"
        if notebook.other_assignment(self.master):
            return "another assignment"
        work = Work(notebook, self.master)
        if any(work.role(cell) not in ("added", "plain") for cell in notebook.cells):
            return "answers" if any(map(work.is_own, notebook.cells)) else "untouched"
        sets = any(line_that_sets(name, notebook.code) for name in self.master.answer_cells())
        return "answers" if sets else "no answers"

    def _shown(self, student: Student) -> Path:
        return self.folder / "submissions" / f"{student.id}.ipynb"

    def _json(self, student: Student, folder: str) -> Path:
        records = self.course.path / "records" / self.master.name
        return records / folder / f"{id_key(student.id)}.json"
