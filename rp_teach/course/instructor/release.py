"""Writing out an assignment for the class."""

from dataclasses import dataclass, field
from pathlib import Path

import nbformat

from rp_teach.course.instructor import copies
from rp_teach.course.instructor.files import fingerprint, write_file
from rp_teach.course.instructor.folder import Course
from rp_teach.course.instructor.marking.reference import faults
from rp_teach.course.instructor.master import Master
from rp_teach.course.instructor.release_log import read_log, write_log
from rp_teach.course.instructor.roster import Student, typed_ids
from rp_teach.course.kit.classlist import id_key, write_list

_WHOLE_CLASS = "*"  # Its key in the record. No id can be that.


@dataclass
class Released:
    current: list[Path] = field(default_factory=list)
    kept: list[Path] = field(default_factory=list)  # Someone has edited these.
    changed: list[str] = field(default_factory=list)  # Ids whose questions are not as they were.


def copy_path(course: Course, master: Master, student: Student | None) -> Path:
    """Return where a student's copy is or, for None, the one that the class shares."""
    folder = course.path / "release" / master.name
    if student is None:
        return folder / f"{master.name}.ipynb"
    return folder / student.id / f"{master.name}_{student.id}.ipynb"


def release(course: Course, master: Master, shared: bool = False) -> Released:
    """Write a copy for each student, or one that they share. A faulty master writes nothing."""
    seeds = {student: course.seed(master, student) for student in course.students()}
    notebooks: dict[Student | None, nbformat.NotebookNode]
    if shared:
        notebooks = {
            None: copies.class_copy(master, write_list(_by_id(seeds), course.salt(master)))
        }
    else:
        notebooks = {one: copies.student_copy(master, seeds[one], one.id) for one in seeds}
    if found := faults(master, next(iter(seeds.values())), certain=True):
        raise ValueError(f"{master.name} does not pass its own checks.\n\n" + "\n\n".join(found))
    asked = {one: _questions(master, seed) for one, seed in seeds.items()}

    log, done = read_log(course, master), Released()
    for owner, notebook in notebooks.items():
        path, content = copy_path(course, master, owner), nbformat.writes(notebook).encode()
        entry = log.setdefault(id_key(owner.id) if owner else _WHOLE_CLASS, {})
        ours = (entry.get("file"), entry.get("before"), fingerprint(content))
        if path.exists() and fingerprint(path.read_bytes()) not in ours:
            done.kept.append(path)
            continue
        for student in [owner] if owner else seeds:
            own = log.setdefault(id_key(student.id), {})
            if own.get("questions", asked[student]) != asked[student]:
                done.changed.append(student.id)
            own["questions"] = asked[student]
        # The record goes first and knows both copies, so an interruption makes neither "edited".
        entry.update(before=path.exists() and fingerprint(path.read_bytes()), file=ours[-1])
        write_log(course, master, log)
        write_file(path, content)
        for name, file in master.data_files().items():
            write_file(path.parent / name, file.read_bytes())
        done.current.append(path)
    return done


def _by_id(seeds: dict[Student, str]) -> dict[str, str]:
    return {key: seeds[student] for key, student in typed_ids(list(seeds)).items()}


def _questions(master: Master, seed: str) -> dict[str, str]:
    items = master.items(seed)
    return {name: fingerprint(item.question.statement()) for name, item in items.items()}
