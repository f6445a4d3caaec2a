"""Who sent each file, going by the names that Canvas, Moodle and students give them."""

import contextlib
import re
from dataclasses import dataclass
from pathlib import PurePosixPath

from rp_teach.course.instructor.intake.collect import Upload
from rp_teach.course.instructor.marking.notebook import Notebook
from rp_teach.course.instructor.roster import Student, squeeze, typed_ids
from rp_teach.course.kit.classlist import id_key

_CANVAS = re.compile(r"(.*?)_(?:LATE_|late_)?([1-9]\d{0,19})_([1-9]\d{0,19})_(.*\.\w+)")
_ANONYMOUS = re.compile(r"(?:LATE_)?(anon_[A-Za-z0-9]{5})_(\d{1,20})_(.+)")
_MOODLE = re.compile(r"(.+?)_(\d+)_assignsubmission_")
# With - for any separator: 2026-12-30, 2026-12, 30-12-2026, 12-2026, 30-12-26 and 20261230-1159.
_DATE = re.compile(
    r"""(?<![A-Za-z0-9])(
        20\d\d([-_.]\d\d?){1,5}                # 2026-12, 2026-12-30, and with a time
      | (\d\d?[-_.]){1,2}20\d\d                # 12-2026, 30-12-2026
      | (\d\d?[-_.]){2}\d\d                    # 30-12-26
      | 20\d\d[01]\d[0-3]\d[-_.]\d{1,6}        # 20261230-1159
      | \d\d?[-_.]20\d\d[01]\d[0-3]\d          # 1-20261230
    )(?!\d)""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Stamp:
    """What a platform puts before the name of a file."""

    platform: str
    name: str
    user: str  # Canvas's is for good. Moodle's holds for one assignment.
    attachment: int = 0  # Canvas numbers its files in order of arrival.
    original: str = ""  # The file's name in Canvas.

    @property
    def is_anonymous(self) -> bool:
        return self.user.startswith("anon_")


def stamp(path: str) -> Stamp | None:
    for part in PurePosixPath(path).parts:
        if found := _MOODLE.match(part):
            return Stamp("moodle", found[1], found[2])
        if found := _ANONYMOUS.fullmatch(part):
            return Stamp("canvas", "", found[1], int(found[2]), found[3])
        if (found := _CANVAS.fullmatch(part)) and _is_by_canvas(found):
            return Stamp("canvas", found[1], found[2], int(found[3]), found[4])
    return None


def _is_by_canvas(found: re.Match[str]) -> bool:
    """Canvas writes the sender's name in small letters, and neither of its numbers is a date."""
    dates = (range(*date.span()) for date in _DATE.finditer(found.string))
    return found[1] == found[1].lower() and not any(found.start(3) in date for date in dates)


@dataclass(frozen=True)
class Match:
    upload: Upload
    student: Student | None
    sender_known: bool = True  # Or else the file only says whose copy it is.


def match(uploads: list[Upload], students: list[Student], assignment: str) -> list[Match]:
    """A platform's word on who sent a file outranks the name that its sender gave it."""
    stamps = [stamp(upload.name) for upload in uploads]
    senders = {one.user for one in stamps if one and one.platform == "moodle"}
    numbered = {  # A worksheet of another assignment says nothing about these files.
        "moodle": {s: s.participant for s in students}
        if senders & {s.participant for s in students}
        else {},
        "canvas": {s: id_key(s.canvas) for s in students},
    }
    ids, matches = typed_ids(students), []
    for upload, stamped in zip(uploads, stamps, strict=True):
        if stamped:
            found = _stamped(stamped, students, numbered[stamped.platform])
        else:
            found = _unstamped(upload.name, students, assignment)
        if len(found) == 1:
            matches.append(Match(upload, found[0]))
            continue
        owner = _whose_copy(upload, ids, assignment)
        if found:  # Namesakes.
            own_name = PurePosixPath(upload.name).name.split(assignment)[-1]
            found = _mentioned(own_name, found) or [one for one in found if one == owner]
            matches.append(Match(upload, found[0] if len(found) == 1 else None))
        else:
            matches.append(Match(upload, owner, sender_known=False))
    return matches


def _stamped(stamped: Stamp, students: list[Student], numbers: dict[Student, str]) -> list[Student]:
    """The user number beats the name, and rules out whoever is known to have another."""
    if found := [student for student, number in numbers.items() if number == id_key(stamped.user)]:
        return found
    rest = [student for student in students if not numbers.get(student)]
    by_name = _named(stamped.name, rest) or _mentioned(stamped.name, rest)
    by_id = _mentioned(stamped.user, rest) if stamped.platform == "canvas" else []
    return [student for student in by_name if student in by_id] or by_id or by_name


def _unstamped(path: str, students: list[Student], assignment: str) -> list[Student]:
    """Go by an id in the path, or by a name that begins a part of it. The two must not disagree."""
    for part in PurePosixPath(path).parts:
        own = re.sub(r"\s*\(\d+\)", "", part.replace(assignment, ""))
        own = re.sub(r"\.(ipynb|zip)$", "", own, flags=re.IGNORECASE)
        by_id = [one for one in students if id_key(one.id) == id_key(own)]
        by_id = by_id or _mentioned(_DATE.sub("", own), students)
        openings = [own[: word.end()] for word in re.finditer(r"[^\W_]+", own)]
        by_name = next(filter(None, (_named(text, students) for text in openings[::-1])), [])
        sender = [one for one in by_id if one in by_name] if by_id and by_name else by_id or by_name
        if len(sender) == 1:
            return sender
    return []


def _whose_copy(upload: Upload, ids: dict[str, Student], assignment: str) -> Student | None:
    """Go by the name under which the file was released, or else by the id inside it."""
    released = re.search(rf"{re.escape(assignment)}_([^/]+)\.ipynb$", upload.name)
    labels = [released[1], re.sub(r"(-\d| ?\(\d\))$", "", released[1])] if released else []
    with contextlib.suppress(ValueError):
        if upload.is_notebook and (notebook := Notebook.read(upload.read())):
            labels.append(notebook.typed_id or notebook.released_to)
    return next((ids[id_key(label)] for label in labels if id_key(label) in ids), None)


def _named(text: str, students: list[Student]) -> list[Student]:
    """Find the students with this name, whichever part of it comes first."""

    def spellings(student: Student) -> set[str]:
        words = student.name.replace(",", " ").split()
        return {squeeze("".join(words[i:] + words[:i])) for i in range(len(words))} - {""}

    return [student for student in students if squeeze(text) in spellings(student)]


def _mentioned(text: str, students: list[Student]) -> list[Student]:
    """Find the students with an id that is a whole word of the text, and not part of another."""
    text = id_key(text)
    ids = [(id_key(label), s) for s in students for label in (s.id, *s.aliases)]
    hits = [
        (label, student)
        for label, student in ids
        if label in text
        and re.search(rf"(?<![^\W_]){'0*' * label.isdecimal()}{re.escape(label)}(?![^\W_])", text)
    ]
    whole = [s for label, s in hits if not any(label != o and label in o for o, _ in hits)]
    return list(dict.fromkeys(whole))
