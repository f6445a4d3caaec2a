"""Letting the instructor say which of a student's files stands."""

from datetime import datetime

from rp_teach.course.instructor.intake.records import Records
from rp_teach.course.instructor.roster import typed_ids
from rp_teach.course.kit.classlist import id_key

LATEST = "latest"


def choose(store: Records, student_id: str, file: str | None) -> list[str]:
    """Make a file stand, given its name or the start of its code. Describe the student's files."""
    student = typed_ids(store.course.students()).get(id_key(student_id))
    if student is None:
        raise ValueError(f"{student_id!r} is not on the roster.")
    record = store.load(student)
    if not record.submissions:
        raise ValueError(f"{student.id} has handed in nothing for {store.master.name}.")
    if file:
        found = [
            key
            for key, one in record.submissions.items()
            if key.startswith(file) or any(f"/{name}".endswith(f"/{file}") for name in one.names)
        ]
        if file != LATEST and len(found) != 1:
            codes = ", ".join(key[:8] for key in record.submissions)
            raise ValueError(f"{file!r} does not name one of {student.id}'s files: {codes}.")
        record.chosen = "" if file == LATEST else found[0]
        store.store(student, record)
    return [
        f"{'*' if one is record.standing else ' '} {one.content[:8]}  "
        f"{datetime.fromtimestamp(one.times[0]):%Y-%m-%d %H:%M}  {one.kind:<18}  {one.file}"
        for one in sorted(record.submissions.values(), key=lambda one: one.times)
    ]
