"""The class list, read as a spreadsheet or a learning platform saves it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from rp_teach.course.kit.classlist import id_key, whole
from rp_teach.data.cells import Row, Sheet, read_sheets

# What a column can hold, and its headings without case, blanks or punctuation. The earlier is
# preferred, and one that `[columns]` in course.toml names comes before them all.
HEADINGS = {
    "id": "id studentid idnumber studentnumber studentno sisuserid userid sisloginid username "
    "login netid",
    "email": "email emailaddress",
    "name": "name fullname studentname student",
    "first_name": "firstname givenname first",
    "last_name": "lastname surname familyname last",
    "canvas_id": "canvasid lmsid lmsuserid",
    "identifier": "identifier",
    "maximum_grade": "maximumgrade",
}
_CANVAS = ["student", "id", "section"]  # How its gradebook begins if it has no SIS ids.
_IDS = ("id", "email", "identifier")
_SAFE_ID = re.compile(r"\w([\w.@+' -]{0,98}\w)?")


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""
    aliases: tuple[str, ...] = ()  # Other ids, by which a file may be named.
    canvas: str = field(default="", compare=False)  # Their user number there.
    # From a Moodle worksheet, which holds for one assignment: "Participant 77", and "100.00".
    identifier: str = field(default="", compare=False)
    maximum_grade: str = field(default="", compare=False)

    @property
    def participant(self) -> str:
        """Their number in Moodle's file names."""
        return re.sub(r"\D", "", self.identifier)


def squeeze(text: str) -> str:
    """Return only the letters and digits, in lower case and without accents."""
    return "".join(c for c in unicodedata.normalize("NFKD", text).casefold() if c.isalnum())


def typed_ids(students: list[Student]) -> dict[str, Student]:
    """Return the student for each id key that one may type: an id, or an alias of theirs alone."""
    aliases = [(key, one) for one in students for key in set(map(id_key, one.aliases))]
    counts = Counter(key for key, _ in aliases)
    unique = {key: one for key, one in aliases if counts[key] == 1}
    return unique | {id_key(one.id): one for one in students}


def read_roster(path: Path, named: Mapping[str, str] | None = None) -> list[Student]:
    """Return the students. The heading row, below any title, needs an id or an e-mail column."""
    named = {kind: text for kind, text in (named or {}).items() if kind in HEADINGS}
    words = ["id", "name", "e-?mail", "student", "identifier", *map(re.escape, named.values())]
    sheets = read_sheets(path, rf"(?i)(?<![^\W_])(?:{'|'.join(words)})(?![^\W_])")
    for sheet in sheets:
        found = {i: _columns(row, named) for i, row in enumerate(sheet.rows)}
        if headings := [i for i in found if any(found[i][kind] for kind in _IDS)]:
            # A title may hold a label such as "ID", so take the row that names the most columns.
            top = max(headings, key=lambda i: sum(map(len, found[i].values())))
            return _students(sheet, top, found[top])
    raise ValueError(
        f"{path.name} needs a heading row with a column `id`, and best also `name`. It begins "
        f"with {', '.join(sheets[0].rows[0].cells)[:200]!r}. Name other headings under [columns] "
        'in course.toml, as in id = "Matrikelnummer".'
    )


def _columns(heading: Row, named: Mapping[str, str]) -> dict[str, list[int]]:
    found = [squeeze(cell) for cell in heading.cells]
    columns = {}
    for kind, usual in HEADINGS.items():
        wanted = dict.fromkeys([squeeze(named.get(kind, "")), *usual.split()])
        taken = {squeeze(text) for other, text in named.items() if other != kind}
        taken -= {squeeze(named.get(kind, ""))}  # German Moodle calls its identifier "ID".
        columns[kind] = [found.index(n) for n in wanted if n and n in found and n not in taken]
    if "id" in found and ({"sisuserid", "sisloginid"} & set(found) or found[:3] == _CANVAS):
        columns["canvas_id"].append(found.index("id"))
    return columns


def _students(sheet: Sheet, top: int, columns: dict[str, list[int]]) -> list[Student]:
    heading, ids = sheet.rows[top], columns["id"] + columns["email"]
    others = list(dict.fromkeys(ids + columns["canvas_id"]))
    parts = columns["first_name"][:1] + columns["last_name"][:1]
    names = parts if len(parts) == 2 else columns["name"][:1] or parts
    students: dict[str, Student] = {}
    for row in sheet.rows[top + 1 :]:
        name = " ".join(" ".join(row.cell(column) for column in names).split())
        canvas, identifier, maximum = (
            row.cell(columns[kind][0]) if columns[kind] else ""
            for kind in ("canvas_id", "identifier", "maximum_grade")
        )
        main = next((column for column in ids if row.cell(column)), None)  # Moodle has gaps.
        student_id = re.sub(r"^\D+(?=\d+$)", "", identifier) if main is None else row.cell(main)
        student_id, place = whole(student_id), f"{sheet.name}, {sheet.place(row)}"
        if row.cells == heading.cells or (not student_id and name in ("", "Points Possible")):
            continue  # A repeated heading, or the rows that Canvas puts under its own.
        if canvas and _is_canvas_test_student(name, row):
            continue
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
        students[id_key(student_id)] = Student(
            student_id, name, aliases, whole(canvas), identifier, maximum
        )
    if not students:
        raise ValueError(f"{sheet.name} lists no student.")
    return list(students.values())


def _is_canvas_test_student(name: str, row: Row) -> bool:
    """Student View makes this user, with a name in the instructor's language and a long login."""
    has_the_login = any(re.fullmatch("[0-9a-f]{40}", cell) for cell in row.cells)
    return name in ("Student, Test", "Test Student") or (has_the_login and "test" in squeeze(name))
