"""What has been released: by id key, the fingerprints of the copy and of each question."""

import json
from pathlib import Path

from rp_teach.course.instructor.files import write_file
from rp_teach.course.instructor.folder import Course
from rp_teach.course.instructor.master import Master


def read_log(course: Course, master: Master) -> dict[str, dict]:
    path = _path(course, master)
    return json.loads(path.read_bytes()) if path.exists() else {}


def write_log(course: Course, master: Master, log: dict[str, dict]) -> None:
    write_file(_path(course, master), json.dumps(log, indent=1).encode())


def _path(course: Course, master: Master) -> Path:
    return course.path / "records" / master.name / "released.json"
