"""The class list, read as a spreadsheet or a learning platform saves it."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from rp_teach.data.cells import Row, Sheet, read_sheets

# Headings, without case, blanks or punctuation. In each list the earlier is preferred.
_IDS = ["id", "studentid", "idnumber", "studentnumber", "studentno", "sisuserid", "userid"]
_IDS += ["sisloginid", "username", "login", "netid"]
_EMAILS = ["email", "emailaddress"]
_OTHER_IDS = ["canvasid", "lmsid", "lmsuserid"]
_NAMES = ["name", "fullname", "studentname", "student"]
_NAME_PARTS = [["firstname", "givenname", "first"], ["lastname", "surname", "familyname", "last"]]
_SAFE_ID = re.compile(r"\w([\w.@+' -]{0,98}\w)?")


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""
    aliases: tuple[str, ...] = ()  # Other ids, by which a file may be named.


def id_key(text: str) -> str:
    """Return the id without what a spreadsheet may change in it: case, and leading zeros."""
    text = _whole(unicodedata.normalize("NFC", text).strip().removeprefix("'").casefold())
    return (text.lstrip("0") or "0") if text.isdecimal() else text


def _whole(text: str) -> str:
    return re.sub(r"^(\d+)[.,]0$", r"\1", text)  # An id that was saved as a number: 1001.0.


def squeeze(text: str) -> str:
    """Return only the letters and digits, in lower case and without accents."""
    return "".join(c for c in unicodedata.normalize("NFKD", text).casefold() if c.isalnum())


def read_roster(path: Path) -> list[Student]:
    """Return the students. The heading row, below any title, needs an id or an e-mail column."""
    for sheet in read_sheets(path):
        headings = [i for i, row in enumerate(sheet.rows) if _columns(row, _IDS + _EMAILS)]
        if headings:
            # A title may hold a label such as "ID", so take the row that names the most columns.
            known = _IDS + _EMAILS + _NAMES + sum(_NAME_PARTS, [])
            index = max(headings, key=lambda i: len(_columns(sheet.rows[i], known)))
            return _students(sheet, sheet.rows[index], sheet.rows[index + 1 :])
    raise ValueError(f"{path.name} needs a heading row with a column `id`, and best also `name`.")


def _columns(heading: Row, wanted: list[str]) -> list[int]:
    found = [squeeze(cell) for cell in heading.cells]
    return [found.index(name) for name in wanted if name in found]


def _students(sheet: Sheet, heading: Row, rows: list[Row]) -> list[Student]:
    ids = _columns(heading, _IDS + _EMAILS)
    others = ids + _columns(heading, _OTHER_IDS)
    parts = [column for part in _NAME_PARTS for column in _columns(heading, part)[:1]]
    names = parts if len(parts) == 2 else _columns(heading, _NAMES)[:1] or parts
    students: dict[str, Student] = {}
    for row in rows:
        name = " ".join(" ".join(row.cell(column) for column in names).split())
        main = next((column for column in ids if row.cell(column)), ids[0])  # Moodle has gaps.
        student_id, place = _whole(row.cell(main)), f"{sheet.name}, {sheet.place(row)}"
        if row.cells == heading.cells or (not student_id and name in ("", "Points Possible")):
            continue  # A repeated heading, or the rows that Canvas puts under its own.
        if re.fullmatch(r"\d[.,]\d+E\+\d+", student_id, re.IGNORECASE):
            raise ValueError(f"{place}: a spreadsheet rounded the id to {student_id}. Retype it.")
        if not _SAFE_ID.fullmatch(student_id):
            raise ValueError(
                f"{place}: {student_id!r} cannot be an id. An id names a file, so it starts and "
                "ends with a letter or digit, and has only those and . @ + ' - _ in between."
            )
        if any(row.cells[len(heading.cells) :]):
            raise ValueError(f"{place} has more cells than the heading. Quote a name with a comma.")
        if id_key(student_id) in students:
            raise ValueError(f"{place}: the id {student_id} is there twice.")
        aliases = tuple(row.cell(c) for c in others if c != main and row.cell(c))
        students[id_key(student_id)] = Student(student_id, name, aliases)
    if not students:
        raise ValueError(f"{sheet.name} lists no student.")
    return list(students.values())
