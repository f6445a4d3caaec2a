"""grades.csv, which both the grader and the instructor write in.

Each row carries the marks that the grader put in it, in the column `automatic`. A mark that
differs from those is the instructor's, even in a sheet that was saved over a newer one. That
column also says which file the row shows, and holds the marks that were given to other files.
Last, it counts the entries from the browser that the row has taken in.
"""

import csv
import io
import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rp_teach.course.instructor.gradebook.grade import NO_FILE, Grade, Marks, comment_column, number
from rp_teach.course.instructor.roster import Student
from rp_teach.course.kit.classlist import id_key
from rp_teach.data.cells import Sheet, as_text, read_sheets

OWN_COLUMNS = ["id", "name", "status", "total", "comment", "notes", "file", "automatic"]
NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?(\d+[.,]?\d*|[.,]\d+)")


@dataclass(frozen=True)
class Entries:
    """What the instructor has typed in one row."""

    marks: Marks = field(default_factory=dict)
    text: dict[str, str] = field(default_factory=dict)  # The comment, and any added columns.
    cells: dict[str, str] = field(default_factory=dict)  # The whole row.
    adjustments: dict[str, float] = field(default_factory=dict)

    @property
    def reviewed(self) -> int:
        found = re.search(r" review#=(\d+)", self.cells.get("automatic", ""))
        return int(found[1]) if found else 0


@dataclass(frozen=True)
class Layout:
    """What a sheet should hold."""

    points: dict[str, float]
    students: list[Student]
    adjustments: Sequence[str] = ()

    def __post_init__(self) -> None:
        if clash := set(OWN_COLUMNS) & {name.casefold() for name in self.points}:
            raise ValueError(f"Rename the question {min(clash)!r}: the sheet has such a column.")
        taken = {name.casefold() for name in [*OWN_COLUMNS, *self.points]}
        if clash := taken & {name.casefold() for name in self.adjustments}:
            raise ValueError(f"The adjustment {min(clash)!r} must be a column of your own.")


def read_entries(path: Path, layout: Layout) -> dict[str, Entries]:
    """Return the instructor's entries by id key. Raise ValueError rather than lose one."""
    if not path.exists():
        return {}
    sheet, top = _find_heading(path)
    own = [*OWN_COLUMNS, *layout.points]
    comments = map(comment_column, layout.points)
    known = {name.casefold(): name for name in [*own, *comments, *layout.adjustments]}
    heading, rows = sheet.rows[top], sheet.rows[top + 1 :]
    names: list[str] = []
    for column in range(max(len(row.cells) for row in sheet.rows[top:])):
        name = known.get(heading.cell(column).casefold(), heading.cell(column))
        names.append(name if name and name not in names else f"column {column + 1}")
    found: dict[str, Entries] = {}
    enrolled = {id_key(student.id) for student in layout.students}
    faults: list[str] = []
    for row in rows:
        cells = {name: _unquoted(row.cell(column)) for column, name in enumerate(names)}
        place = f"{path}, {sheet.place(row)}"
        key = _whose(cells, layout.students, place) or f"row {len(found)}"
        if key in found:
            raise ValueError(f"{place}: {cells['id']} has two rows. Keep one.")
        text = {n: c for n, c in cells.items() if n == "comment" or n not in own}
        text = {n: c for n, c in text.items() if c or not re.fullmatch(r"column \d+", n)}
        found[key] = Entries({}, text, cells)
        if key in enrolled:
            try:
                found[key] = _entries(cells, text, layout, place)
            except ValueError as error:
                faults.append(f"{error} (Student {cells['id']})")
    if faults:  # All at once: a habit such as "4/12" runs through a whole column.
        raise ValueError("\n".join(faults))
    return found


def _find_heading(path: Path) -> tuple[Sheet, int]:
    for sheet in read_sheets(path, r"(?i)(?:^|[,;|\t])\W*(?:id|status|total|automatic)\b"):
        for index, row in enumerate(sheet.rows):
            if {"id", "automatic"} <= {cell.casefold() for cell in row.cells}:
                return sheet, index
    raise ValueError(
        f"{path} has lost its column `id` or `automatic`, which tell your marks from the "
        "grader's. Put it back, or move the file away to start afresh."
    )


def _entries(cells: dict[str, str], text: dict[str, str], layout: Layout, place: str) -> Entries:
    written = dict(pair.partition("=")[::2] for pair in cells["automatic"].split())
    marks = {}
    for label, value in written.items():
        name, _, file = label.partition("@")
        if file:
            marks[name, file] = _number(value, f"{place}, automatic")
    shown = 0.0
    for name, points in layout.points.items():
        if cells.get(name):
            shown += (mark := _number(cells[name], f"{place}, {name}"))
            if number(mark) != written.get(name):
                mark = read_mark(cells[name], points, f"{place}, {name}")
                marks[name, written.get("file", "")] = mark
    adjustments = {
        name: _number(cells[name], f"{place}, {name}")
        for name in layout.adjustments
        if cells.get(name)
    }
    if cells.get("total") and "total" in written:  # Writing the sheet would undo a typed total.
        total = _number(cells["total"], f"{place}, total")
        sums = [shown, max(0, shown + sum(adjustments.values()))]
        if number(total) != written["total"] and all(abs(total - one) > 0.01 for one in sums):
            raise ValueError(
                f"{place}: the total {total:g} is not the sum of the marks. Empty it, and change "
                "a mark. For a late penalty, name a column under `adjustments` in course.toml."
            )
    if cells.get("notes") and written.get("notes") not in (None, _digest(cells["notes"])):
        text["your notes"] = f"{text.get('your notes', '')} {cells['notes']}".strip()
    return Entries(marks, text, cells, adjustments)


def _unquoted(cell: str) -> str:
    """Drop the apostrophe that rp-teach 0.1 put before a negative number."""
    return cell[1:] if cell.startswith("'-") and NUMBER.fullmatch(cell[1:]) else cell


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


def _number(text: str, place: str) -> float:
    if not NUMBER.fullmatch(text):
        raise ValueError(f"{place}: {text!r} is not a mark. Put words in the comment.")
    return float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))


def read_mark(text: str, points: float, place: str) -> float:
    if not 0 <= (mark := _number(text, place)) <= points:
        raise ValueError(f"{place}: the mark {mark:g} is not between 0 and {points:g}.")
    return mark


def to_csv(grades: list[Grade], layout: Layout, strays: list[Entries], reviewed: int) -> bytes:
    """Return the sheet. `strays` are rows of no student on the roster, which are kept as typed."""
    rows = [
        {
            **grade.text,
            "id": grade.student.id,
            "name": grade.student.name,
            "status": grade.status,
            "total": number(grade.total),
            **{name: number(grade.mark(name)) for name in layout.points},
            "notes": "; ".join(grade.notes),
            "file": grade.record.standing.file if grade.record.standing else "",
            "automatic": f"{_automatic(grade)} review#={reviewed}",
        }
        for grade in grades
    ]
    rows += [
        stray.cells | ({"status": "not on roster"} if stray.cells["automatic"] else {})
        for stray in strays
    ]
    added = [
        name for text in [*(g.text for g in grades), *(s.text for s in strays)] for name in text
    ]
    comments = [column for column in map(comment_column, layout.points) if column in added]
    columns = [*OWN_COLUMNS[:4], *layout.points, *layout.adjustments, "comment", *comments]
    columns += [*OWN_COLUMNS, *added]
    columns = list(dict.fromkeys(columns))
    table = [columns, *([row.get(column, "") for column in columns] for row in rows)]
    return as_csv(table, "utf-8-sig")  # Excel needs the signature.


def as_csv(table: Iterable[Iterable[str]], encoding: str) -> bytes:
    """Return a table in which a spreadsheet finds numbers and text, and never a formula."""
    out = io.StringIO()
    for row in table:
        csv.writer(out).writerow(
            cell if NUMBER.fullmatch(cell.removesuffix("%")) else as_text(cell) for cell in row
        )
    return out.getvalue().encode(encoding, errors="replace")


def _automatic(grade: Grade) -> str:
    # A mark that the instructor's replaces is left out, so theirs stays even if the two agree.
    facts = {n: "" if n in grade.entered else number(grade.automatic(n)) for n in grade.points}
    facts |= {f"{name}@{file}": number(mark) for (name, file), mark in grade.set_aside.items()}
    facts["file"] = grade.record.standing.content if grade.record.standing else NO_FILE
    facts |= {"total": number(grade.total), "notes": _digest("; ".join(grade.notes))}
    return " ".join(f"{name}={value}" for name, value in facts.items())
