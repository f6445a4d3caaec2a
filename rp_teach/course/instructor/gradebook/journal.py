"""What has been entered in the browser, in order.

An entry is written here before it goes into the sheet, and each row of the sheet says how many
entries it has taken in. So a spreadsheet that saves an older sheet over a newer one undoes none.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from rp_teach.course.instructor.files import write_file
from rp_teach.course.instructor.gradebook.sheet import Entries


@dataclass(frozen=True)
class Change:
    """What one cell held and what it is to hold, with "" for nothing."""

    student: str  # Their id key.
    column: str
    before: float | str
    after: float | str
    file: str = ""  # For a mark, the fingerprint of the file that it is for.


def read_journal(path: Path) -> list[Change]:
    try:
        return [Change(**one) for one in json.loads(path.read_bytes())] if path.exists() else []
    except (ValueError, TypeError) as error:
        raise ValueError(f"{path} is damaged. Delete it: grades.csv has your marks.") from error


def add_to_journal(path: Path, changes: list[Change]) -> None:
    stored = [asdict(change) for change in read_journal(path) + changes]
    write_file(path, json.dumps(stored, indent=1).encode())


def catch_up(row: Entries, student: str, journal: list[Change]) -> list[str]:
    """Make the changes that the row has not seen. Name those that the sheet has since overruled."""
    notices = []
    for change in journal[row.reviewed :]:
        if change.student != student:
            continue
        cells: dict[Any, Any] = row.marks if change.file else row.text
        label = (change.column, change.file) if change.file else change.column
        if (typed := cells.get(label, "")) not in ("", change.before, change.after):
            notices.append(
                f"{student}: {change.column} is {typed!r} in the sheet and was {change.after!r} in "
                "the browser. Kept the sheet's, which was saved later."
            )
        elif change.after == "":
            cells.pop(label, None)
        else:
            cells[label] = change.after
    return notices
