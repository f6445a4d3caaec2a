"""A copy of an assignment for each student, and a record of what each was asked."""

import hashlib
import json
from pathlib import Path

import nbformat

from rp_teach.course.instructor.folder import Course, write_file
from rp_teach.course.instructor.master import Master
from rp_teach.course.instructor.roster import Student, id_key


def fingerprint(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()[
        :16
    ]


def copy_path(course: Course, master: Master, student: Student) -> Path:
    return course.path / "release" / master.name / student.id / f"{master.name}_{student.id}.ipynb"


def release(course: Course, master: Master) -> tuple[list[Path], list[Path], list[str]]:
    """Write the copies. Return those that are current, those kept because someone has edited
    them, and the students whose questions are no longer the ones first released.
    """
    log = _read_log(course, master)
    copies = {
        student: master.student_copy(course.seed(master, student), student.id)
        for student in course.students()
    }
    current, kept, changed = [], [], []
    for student, notebook in copies.items():
        path, content = copy_path(course, master, student), nbformat.writes(notebook).encode()
        before = log.get(id_key(student.id), {})
        ours = (before.get("file"), fingerprint(content))
        if path.exists() and fingerprint(path.read_bytes()) not in ours:
            kept.append(path)
            continue
        items = master.items(course.seed(master, student))
        asked = {name: fingerprint(item.question.statement()) for name, item in items.items()}
        if before.get("questions", asked) != asked:
            changed.append(student.id)
        write_file(path, content)
        log[id_key(student.id)] = {"file": fingerprint(content), "questions": asked}
        write_file(_log_path(course, master), json.dumps(log, indent=1).encode())
        current.append(path)
    return current, kept, changed


def released_questions(course: Course, master: Master) -> dict[str, dict[str, str]]:
    """Return, by id key and question, the fingerprint of the statement that was released."""
    return {key: entry["questions"] for key, entry in _read_log(course, master).items()}


def _log_path(course: Course, master: Master) -> Path:
    return course.path / "records" / master.name / "released.json"


def _read_log(course: Course, master: Master) -> dict[str, dict]:
    path = _log_path(course, master)
    return json.loads(path.read_bytes()) if path.exists() else {}
