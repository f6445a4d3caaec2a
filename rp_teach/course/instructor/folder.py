"""The instructor's private course folder: its layout, its secret and its settings."""

import hmac
import os
import secrets
import tomllib
from dataclasses import asdict, dataclass
from pathlib import Path

from rp_teach import materials
from rp_teach.course.instructor.files import write_file
from rp_teach.course.instructor.master import Master
from rp_teach.course.instructor.roster import HEADINGS, Student, read_roster
from rp_teach.course.instructor.sandbox.command import Limits
from rp_teach.course.kit.classlist import id_key

FORMAT = 1
_COLUMNS = [*HEADINGS, "grade", "last_modified", "feedback_comments"]

_SETTINGS = f"""\
format = {FORMAT}
roster = "roster.csv"
# Columns of your own in grades.csv whose numbers are added to the total, such as ["late"].
adjustments = []

# Headings in another language, such as id = "Matrikelnummer". The instructor's guide lists them.
[columns]

# What one submission may use. A step is one cell, or one call of a student's function.
[limits]
""" + "".join(f"{name} = {value}\n" for name, value in asdict(Limits()).items())
_ROSTER = "id,name\ns001,Ada Lovelace\ns002,Emmy Noether\ns003,Srinivasa Ramanujan\n"


def init(path: Path) -> tuple[list[Path], list[Path]]:
    """Make a course folder, or add what one lacks. Return the files written, and those kept."""
    files = {"course.toml": _SETTINGS.encode(), "roster.csv": _ROSTER.encode()}
    if (path / "course.toml").exists():
        Course.open(path)  # A lost secret is never replaced: every student's numbers would change.
    files["secret.txt"] = f"{secrets.token_hex(32)}\n".encode()
    for master in sorted(materials.folder("notebooks").glob("assignment-*.ipynb")):
        files[f"source/{master.stem}/{master.name}"] = master.read_bytes()
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    written, kept = [], []
    for name, content in reversed(files.items()):  # The settings go last, and mark it as whole.
        if os.path.lexists(path / name):
            kept.append(path / name)
        else:
            write_file(path / name, content, private=name == "secret.txt")
            written.append(path / name)
    return written, kept


@dataclass(frozen=True)
class Course:
    path: Path
    secret: str
    roster: Path
    limits: Limits
    columns: dict[str, str]
    adjustments: list[str]

    @classmethod
    def open(cls, path: Path) -> "Course":
        file = path / "course.toml"
        if not file.is_file():
            raise ValueError(f"{path} is not a course folder. Make one: rp-teach course init DIR")
        try:
            settings = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        except ValueError as error:
            raise ValueError(f"{file}: {error}") from error
        if settings.get("format") != FORMAT:
            raise ValueError(
                f"{file} has format {settings.get('format')}, and this rp-teach reads format "
                f"{FORMAT}. A later format needs a later rp-teach."
            )
        limits = settings.get("limits", {})
        for name, value in limits.items():
            if name not in asdict(Limits()) or not isinstance(value, int | float) or value <= 0:
                known = ", ".join(asdict(Limits()))
                raise ValueError(f"{file}: {name} = {value!r}. Limits are positive: {known}.")
        columns, adjustments = settings.get("columns", {}), settings.get("adjustments", [])
        if not isinstance(columns, dict) or not all(
            name in _COLUMNS and isinstance(heading, str) for name, heading in columns.items()
        ):
            raise ValueError(f"{file}: [columns] takes quoted headings for {', '.join(_COLUMNS)}.")
        if not isinstance(adjustments, list) or not all(isinstance(a, str) for a in adjustments):
            raise ValueError(f'{file}: adjustments is a list of columns, such as ["late"].')
        secret = path / "secret.txt"
        if not secret.is_file() or not (text := secret.read_text(encoding="utf-8-sig").strip()):
            raise ValueError(f"{secret} is missing or empty. Restore it: it fixes the questions.")
        roster = path / str(settings.get("roster", "roster.csv"))
        return cls(path, text, roster, Limits(**limits), columns, adjustments)

    def students(self) -> list[Student]:
        return read_roster(self.roster, self.columns)

    def assignments(self) -> dict[str, Path]:
        files = (folder / f"{folder.name}.ipynb" for folder in (self.path / "source").glob("*"))
        return {file.stem: file for file in sorted(files) if file.is_file()}

    def master(self, assignment: str) -> Master:
        """Find an assignment by its name, or by whole words of it such as "2" or "calculus"."""
        known = self.assignments()
        word = Path(assignment).name.removesuffix(".ipynb")
        found = [word] if word in known else [n for n in known if f"-{word}-" in f"-{n}-"]
        if len(found) != 1:
            raise ValueError(f"{assignment!r} does not name one of: {', '.join(known)}.")
        return Master.read(known[found[0]])

    def seed(self, master: Master, student: Student) -> str:
        """Return what the student's numbers are drawn from. It is in their copy."""
        return self._sign("seed", master.name, id_key(student.id))

    def grading_key(self, master: Master, student: Student) -> str:
        """Return what the inputs of grading are drawn from. No student sees it."""
        return self._sign("grading", master.name, id_key(student.id))

    def salt(self, master: Master) -> str:
        """Return a public number that makes this course's class list unlike any other."""
        return self._sign("salt", master.name)

    def _sign(self, *words: str) -> str:
        return hmac.digest(self.secret.encode(), "\n".join(words).encode(), "sha256").hex()[:32]
