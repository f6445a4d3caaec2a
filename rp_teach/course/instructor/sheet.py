"""grades.csv, which both the grader and the instructor write in.

Each row carries the marks that the grader put in it, in the column `automatic`. A mark that
differs from those is the instructor's, even in a sheet that was saved over a newer one.
"""

import csv
import io
import re
import zlib
from dataclasses import dataclass, field
from pathlib import Path

from rp_teach.course.instructor.marking import Result
from rp_teach.course.instructor.roster import Student, id_key
from rp_teach.course.kit.marks import BLANK, MARKED, WAITING
from rp_teach.data.cells import as_text, read_sheets

GRADED = "graded"
OWN_COLUMNS = ["id", "name", "status", "total", "comment", "notes", "file", "automatic"]


@dataclass(frozen=True)
class Entries:
    """What the instructor has typed in one row."""

    marks: dict[str, float] = field(default_factory=dict)
    text: dict[str, str] = field(default_factory=dict)  # The comment, and any added columns.
    cells: dict[str, str] = field(default_factory=dict)  # The whole row.


@dataclass(frozen=True)
class Grade:
    """One student's row: the grader's result with the instructor's entries laid over it."""

    student: Student
    result: Result
    entries: Entries
    points: dict[str, float]
    file: str
    notes: list[str]

    def automatic(self, name: str) -> float | None:
        question = self.result.questions.get(name)
        return None if question is None or question.status == WAITING else question.earned

    def mark(self, name: str) -> float | None:
        return self.entries.marks.get(name, self.automatic(name))

    @property
    def total(self) -> float | None:
        """The sum so far, or None if there is no mark at all."""
        marks = [mark for name in self.points if (mark := self.mark(name)) is not None]
        return round(sum(marks), 2) if marks else None

    @property
    def status(self) -> str:
        unsettled = [name for name in self.points if name not in self.entries.marks]
        if self.result.failure:
            return self.result.failure if unsettled else GRADED
        found = [*self.result.troubles, *(self.result.questions[n].status for n in unsettled)]
        unusual = sorted(set(found) - {MARKED, BLANK}, key=lambda s: (s == WAITING, s))
        return "; ".join(unusual) or GRADED


def number(value: float | None) -> str:
    return "" if value is None else f"{value:g}"


def read_entries(
    path: Path, points: dict[str, float], students: list[Student]
) -> dict[str, Entries]:
    """Return the instructor's entries by id key. Raise ValueError rather than lose one."""
    if clash := set(OWN_COLUMNS) & {name.casefold() for name in points}:
        raise ValueError(f"Rename the question {min(clash)!r}: the sheet has such a column.")
    if not path.exists():
        return {}
    sheet = read_sheets(path)[0]
    lowered = [[cell.casefold() for cell in row.cells] for row in sheet.rows]
    top = next((i for i, row in enumerate(lowered) if {"id", "automatic"} <= set(row)), None)
    if top is None:
        raise ValueError(
            f"{path} has lost its column `id` or `automatic`, which tell your marks from the "
            "grader's. Put it back, or move the file away to start afresh."
        )
    known = {name.casefold(): name for name in [*OWN_COLUMNS, *points]}
    heading, rows = sheet.rows[top], sheet.rows[top + 1 :]
    names: list[str] = []
    for column in range(max(len(row.cells) for row in sheet.rows[top:])):
        name = known.get(heading.cell(column).casefold(), heading.cell(column))
        names.append(name if name and name not in names else f"column {column + 1}")
    found: dict[str, Entries] = {}
    enrolled = {id_key(student.id) for student in students}
    for row in rows:
        cells = {name: row.cell(column) for column, name in enumerate(names)}
        place = f"{path}, {sheet.place(row)}"
        key = _whose(cells, students, place) or f"row {len(found)}"
        if key in found:
            raise ValueError(f"{place}: {cells['id']} has two rows. Keep one.")
        written = dict(pair.partition("=")[::2] for pair in cells["automatic"].split())
        marks = {}
        for name in points:
            if key in enrolled and cells.get(name):
                mark = _read_mark(cells[name], f"{place}, {name}")
                if number(mark) != written.get(name):
                    marks[name] = _in_range(mark, points[name], f"{place}, {name}")
        text = {n: c for n, c in cells.items() if n == "comment" or n.casefold() not in known}
        text = {n: c for n, c in text.items() if c or not re.fullmatch(r"column \d+", n)}
        if key in enrolled:
            _check_total(cells, points, written, place)
            if cells.get("notes") and written.get("notes") not in (None, _digest(cells["notes"])):
                text["your notes"] = f"{text.get('your notes', '')} {cells['notes']}".strip()
        found[key] = Entries(marks, text, cells)
    return found


def _check_total(
    cells: dict[str, str], points: dict[str, float], written: dict[str, str], place: str
) -> None:
    """Refuse a typed total that is not the sum of the marks, since writing would undo it."""
    if cells.get("total") and "total" in written:
        total = _read_mark(cells["total"], f"{place}, total")
        marks = sum(_read_mark(cells[name], place) for name in points if cells.get(name))
        if number(total) != written["total"] and abs(total - marks) > 0.01:
            raise ValueError(
                f"{place}: the total {total:g} is not the sum of the marks. Empty it, and change "
                "a mark or add a column of your own, say for a late penalty."
            )


def _digest(text: str) -> str:
    """Return a checksum of what no spreadsheet alters: the ASCII letters and digits."""
    return f"{zlib.crc32(re.sub('[^A-Za-z0-9]', '', text).encode()):x}"


def _whose(cells: dict[str, str], students: list[Student], place: str) -> str:
    """Return the row's id key, going by the name if a spreadsheet has rounded a long id."""
    if not re.fullmatch(r"\d([.,]\d+)?E\+\d+", cells["id"], re.IGNORECASE):
        return id_key(cells["id"])
    same = [student for student in students if as_text(student.name) == cells.get("name")]
    if len(same) != 1:
        raise ValueError(f"{place}: a spreadsheet rounded the id to {cells['id']}. Retype it.")
    return id_key(same[0].id)


def _read_mark(text: str, place: str) -> float:
    if not re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)", text):
        raise ValueError(f"{place}: {text!r} is not a mark. Put words in the column `comment`.")
    return float(text.replace(",", "."))


def _in_range(mark: float, points: float, place: str) -> float:
    if not 0 <= mark <= points:
        raise ValueError(f"{place}: the mark {mark:g} is not between 0 and {points:g}.")
    return mark


def to_csv(grades: list[Grade], points: dict[str, float], strays: list[Entries]) -> bytes:
    """Return the sheet. `strays` are rows of no student on the roster, which are kept as typed."""
    rows = [
        {
            **grade.entries.text,
            "id": grade.student.id,
            "name": grade.student.name,
            "status": grade.status,
            "total": number(grade.total),
            **{name: number(grade.mark(name)) for name in points},
            "notes": "; ".join(grade.notes),
            "file": grade.file,
            "automatic": " ".join(f"{n}={_written(grade, n)}" for n in points)
            + f" total={number(grade.total)} notes={_digest('; '.join(grade.notes))}",
        }
        for grade in grades
    ]
    rows += [
        stray.cells | ({"status": "not on roster"} if stray.cells["automatic"] else {})
        for stray in strays
    ]
    added = [n for entries in [*(g.entries for g in grades), *strays] for n in entries.text]
    columns = list(dict.fromkeys([*OWN_COLUMNS[:4], *points, *OWN_COLUMNS[4:], *added]))
    out = io.StringIO()
    table = [columns, *([row.get(column, "") for column in columns] for row in rows)]
    csv.writer(out).writerows([as_text(cell) for cell in row] for row in table)
    return out.getvalue().encode("utf-8-sig", errors="replace")  # Excel needs the signature.


def _written(grade: Grade, name: str) -> str:
    """Leave out a mark that the instructor's replaces, so theirs stays even if the two agree."""
    return "" if name in grade.entries.marks else number(grade.automatic(name))
