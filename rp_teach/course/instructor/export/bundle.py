"""What an export comes to, on any platform."""

import io
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from rp_teach.course.instructor.files import write_file
from rp_teach.course.instructor.gradebook.grade import Grade, comment_column
from rp_teach.course.instructor.gradebook.sheet import NUMBER, as_csv


@dataclass
class Bundle:
    table: list[list[str]]
    marks: int = 0  # How many students have a row in it.
    feedback: dict[str, str] = field(default_factory=dict)  # By its name in the zip.
    notices: list[str] = field(default_factory=list)

    def write(self, folder: Path, platform: str) -> tuple[Path, Path]:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in self.feedback.items():
                archive.writestr(name, text.encode(errors="replace"))
        marks, feedback = folder / f"{platform}-marks.csv", folder / f"{platform}-feedback.zip"
        write_file(marks, as_csv(self.table, "utf-8"))
        write_file(feedback, packed.getvalue())
        return marks, feedback


def left_out(grades: list[Grade]) -> list[str]:
    """Say what the totals lack: students whose marks are not all there, and columns of numbers."""
    waiting = defaultdict(list)
    for grade in grades:
        if grade.final is None:
            waiting[grade.status].append(grade.student.id)
    unused = {
        name
        for grade in grades
        for name, text in grade.text.items()
        if NUMBER.fullmatch(text)
        and name not in [*grade.adjustments, *map(comment_column, ["", *grade.points])]
    }
    return [f"no mark, since {status}: {', '.join(ids)}" for status, ids in waiting.items()] + [
        f"the numbers in your column {name!r} are not in the totals. To add them, put "
        f'adjustments = ["{name}"] at the top of course.toml.'
        for name in sorted(unused)
    ]
