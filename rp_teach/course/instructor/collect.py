"""From a download of submissions to one notebook for each student.

Archives are read in memory and never unpacked, so no name in them can become a path.
"""

import contextlib
import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from rp_teach.course.instructor.roster import Student, id_key, squeeze

LARGEST_FILE_MB = 50
MOST_FILES = 20_000

_CANVAS = re.compile(r"([^_]*?)_(?:late_)?(\d+)_(\d+)_(.+)", re.IGNORECASE)
_MOODLE = re.compile(r"(.+?)_\d+_assignsubmission_")


@dataclass(frozen=True)
class Upload:
    """A file in the download. `read` raises ValueError if it is damaged or too large."""

    name: str
    time: tuple[int, ...]
    read: Callable[[], bytes]

    @property
    def is_notebook(self) -> bool:
        return ".ipynb" in PurePosixPath(self.name.lower()).suffixes


@dataclass
class Collection:
    chosen: dict[Student, Upload] = field(default_factory=dict)
    passed_over: dict[Student, list[Upload]] = field(default_factory=dict)
    unmatched: list[Upload] = field(default_factory=list)
    sender_unknown: set[Student] = field(default_factory=set)


def collect(source: Path, students: list[Student], assignment: str) -> Collection:
    """Match each file to a student by its name. Of several notebooks, choose the latest."""
    if not source.exists():
        raise ValueError(f"{source} does not exist. Give a folder or a zip of submissions.")
    found, collection = defaultdict(list), Collection()
    for upload in _uploads(source):
        if student := _owner(upload.name, students, assignment):
            found[student].append(upload)
        else:
            collection.unmatched.append(upload)
    # The roster may spell a sender differently. Then a student with no file gets their own copy.
    for student in (student for student in students if student not in found):
        released = re.compile(re.escape(f"{assignment}_{student.id}") + r"(-\d| ?\(\d\))?\.ipynb$")
        for upload in [upload for upload in collection.unmatched if released.search(upload.name)]:
            collection.unmatched.remove(upload)
            found[student].append(upload)
            collection.sender_unknown.add(student)
    if not found and not collection.unmatched:
        raise ValueError(f"{source} holds no files.")
    for student, uploads in found.items():
        *earlier, collection.chosen[student] = sorted(uploads, key=partial(_rank, assignment))
        collection.passed_over[student] = [upload for upload in earlier if upload.is_notebook]
    return collection


def _rank(assignment: str, upload: Upload) -> tuple:
    """Canvas numbers its files in order of arrival. Elsewhere go by time, then by "(2)"."""
    path = PurePosixPath(upload.name)
    canvas = [int(found[3]) for part in path.parts if (found := _CANVAS.fullmatch(part))]
    another = bool(re.search(r"assignment-\d+-[a-z]|lab-", path.name)) and (
        assignment not in path.name
    )
    numbers = [int(digits) for digits in re.findall(r"\d{1,18}", upload.name)]
    return (
        upload.is_notebook,
        not another,
        _is_a_copy(upload),
        canvas,
        upload.time,
        numbers,
        upload.name,
    )


def _is_a_copy(upload: Upload) -> bool:
    """Tell an assignment from a scratch notebook, or a printout, that was sent along with it."""
    with contextlib.suppress(ValueError):
        content = upload.read() if upload.is_notebook else b""
        return b'"cell_type"' in content and b"Assignment(" in content
    return False


def _uploads(source: Path) -> list[Upload]:
    if source.is_dir():
        paths = [path for path in sorted(source.rglob("*")) if path.is_file() or path.is_symlink()]
        files = [_on_disk(path, path.relative_to(source).as_posix()) for path in paths]
    elif source.suffix.lower() == ".ipynb":
        files = [_on_disk(source.resolve(), source.name)]
    else:
        files = list(_members(source, str(source), ""))
    uploads = []
    for file in filter(_is_work, files):
        inside = []
        if file.name.lower().endswith(".zip"):  # A student's own zip. A bad one stays a file.
            with contextlib.suppress(ValueError):
                members = _members(io.BytesIO(file.read()), file.name, f"{file.name}/")
                inside = [member for member in members if _is_work(member) and member.is_notebook]
        uploads += inside or [file]
    return uploads


def _is_work(upload: Upload) -> bool:
    parts = PurePosixPath(upload.name).parts
    return not any(re.match(r"\.[^.]|__MACOSX$|Thumbs\.db$|desktop\.ini$", part) for part in parts)


def _on_disk(path: Path, name: str) -> Upload:
    def read() -> bytes:
        if path.is_symlink():
            raise ValueError("it is a link, not a file")
        return _read(lambda: path.open("rb"))

    return Upload(name, datetime.fromtimestamp(path.lstat().st_mtime).timetuple()[:6], read)


def _members(file: Path | io.BytesIO, name: str, prefix: str) -> Iterator[Upload]:
    try:
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, NotImplementedError) as error:
        raise ValueError(f"{name} is neither a folder nor a readable zip: {error}.") from error
    if len(archive.infolist()) > MOST_FILES:
        raise ValueError(f"{name} holds more than {MOST_FILES:,} files.")
    for member in archive.infolist():
        if not member.is_dir():
            read = partial(_read, partial(_open_member, archive, member))
            yield Upload(prefix + member.filename.replace("\\", "/"), member.date_time, read)


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    # zipfile bounds the memory of one read for these two methods only.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("its zip uses an unusual compression")
    return archive.open(member)


def _read(opener: Callable[[], IO[bytes]]) -> bytes:
    try:
        with opener() as stream:
            content = stream.read(LARGEST_FILE_MB * 2**20 + 1)
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(f"it cannot be read ({error})") from error
    if len(content) > LARGEST_FILE_MB * 2**20:
        raise ValueError(f"it is larger than {LARGEST_FILE_MB} MB")
    return content


def _owner(name: str, students: list[Student], assignment: str) -> Student | None:
    """The platform's word on who sent a file outranks the name that its sender gave it."""
    parts = PurePosixPath(name).parts
    for part in parts:
        if moodle := _MOODLE.match(part):  # Its number is not the student's id.
            sender = _named(moodle[1], students) or _mentioned(moodle[1], students)
        elif canvas := _CANVAS.fullmatch(part):
            by_name = _named(canvas[1], students) or _mentioned(canvas[1], students)
            by_id = _mentioned(canvas[2], students)
            sender = [student for student in by_name if student in by_id] or by_name or by_id
        else:
            continue
        if len(sender) > 1:  # Namesakes.
            sender = _mentioned(parts[-1].split(assignment)[-1], sender)
        return sender[0] if len(sender) == 1 else None
    for part in parts:
        own = re.sub(r"\s*\(\d+\)", "", part.replace(assignment, ""))
        own = re.sub(r"\.(ipynb|zip)$", "", own, flags=re.IGNORECASE)
        if len(sender := _mentioned(own, students) or _named(own, students)) == 1:
            return sender[0]
    return None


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
