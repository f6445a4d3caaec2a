"""A submitted notebook, read for its text, so that faults elsewhere in the file cost nothing."""

import contextlib
import json
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from rp_teach.course.instructor.files import fingerprint
from rp_teach.course.instructor.master import SEED, WRITTEN_STUB, Master, grade_id, role
from rp_teach.course.kit.marks import verbatim

MOST_CELLS = 2000
LARGEST_IMAGE_MB = 5

CLASS_SEED = re.compile(r'Assignment\.for_student\(\s*student_id,\s*"""[^"]*"""\s*,?\s*\)')
_TYPED_ID = re.compile(r"""^student_id\s*=\s*(?:"([^"\n]*)"|'([^'\n]*)'|(\d+))""", re.MULTILINE)
_ASKED = re.compile(r"""\.(?:derivation|counterexample|code|written)\(\s*["']([\w-]+)["']""")
_STUBS = re.compile(rf"{WRITTEN_STUB}|# YOUR CODE HERE|raise NotImplementedError\(\)")
_SOLUTION = re.compile(r"^.*BEGIN SOLUTION.*$((?s:.*?))^.*END SOLUTION.*$", re.MULTILINE)
_IMAGE = re.compile(
    r"!\[[^\]\n]{0,200}\]\(<?((?:attachment|data):[^)>\n]*)>?\)"
    r"""|<img\b[^<>]{0,200}?src=["']((?:attachment|data):[^"']*)["'][^<>]*>"""
)
_DATA_URL = re.compile(r"data:image/(png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+")


@dataclass(frozen=True, eq=False)
class Cell:
    number: int  # From 1.
    is_code: bool
    source: str  # Each pasted image is `![image](attachment:NAME)`, with its name in `images`.
    names: frozenset[str]  # Its grade id and its cell id. Either may have been lost.
    output: str  # As it was saved, in Markdown.
    images: dict[str, str]

    @property
    def markdown(self) -> str:
        return verbatim(self.source) if self.is_code else self.source.replace(WRITTEN_STUB, "")


@dataclass(frozen=True)
class Notebook:
    cells: list[Cell]
    assignment: Any  # What its metadata says that it is a copy of.
    released_to: str

    @classmethod
    def read(cls, content: bytes) -> "Notebook | None":
        """Return None if the file is not a notebook."""
        try:
            stored = json.loads(content)
            if not isinstance(stored["cells"], list) or len(stored["cells"]) > MOST_CELLS:
                return None
            cells = [_cell(number, cell) for number, cell in enumerate(stored["cells"], 1)]
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return None
        student = str(_inside(stored, "rp_teach", "student") or "")
        return cls(cells, _inside(stored, "rp_teach", "assignment"), student)

    @property
    def code(self) -> str:
        return "\n".join(cell.source for cell in self.cells if cell.is_code)

    @property
    def seed(self) -> str:
        return found[1] if (found := SEED.search(self.code)) else ""

    @property
    def typed_id(self) -> str:
        """The id that is typed in a notebook that the class shares."""
        found = _TYPED_ID.findall(self.code) if CLASS_SEED.search(self.code) else []
        return next(filter(None, map("".join, reversed(found))), "").strip()

    def other_assignment(self, master: Master) -> str:
        """Name the assignment that this is instead, if it is another. Editors drop metadata."""
        if self.assignment is not None:
            return "" if self.assignment == master.name else f"{self.assignment!s:.60}"
        asked = set(_ASKED.findall(self.code))
        return "another assignment" if len(asked & set(master.points)) < len(asked) / 2 else ""


class Work:
    """What a student has written in a notebook, told from what was released, by question."""

    def __init__(self, notebook: Notebook, master: Master) -> None:
        self.cells, self._master = notebook.cells, master.notebook.cells
        places: dict[str, int] = {}
        for index, cell in enumerate(self._master):
            labels = [cell.get("id"), grade_id(cell), f"statement-{index + 1}", bare(cell.source)]
            places |= {label: index for label in labels if label}
        starts = {section.start: name for name, section in master.sections().items()}
        self._homes: dict[Cell, int] = {}  # The master's cell that each is a copy of.
        self._questions: dict[Cell, str] = {}
        question = ""
        for cell in self.cells:
            labels = [*cell.names, bare(cell.source)]
            home = next((places[label] for label in labels if label in places), None)
            if home is not None:
                self._homes[cell] = home
                question = starts.get(max((s for s in starts if s <= home), default=-1), "")
            self._questions[cell] = question

    def section(self, question: str) -> list[Cell]:
        """Return the cells from the question's heading down to the next one's."""
        return [cell for cell in self.cells if self._questions[cell] == question]

    def copies_of(self, cell_id: str) -> list[Cell]:
        return [c for c, home in self._homes.items() if grade_id(self._master[home]) == cell_id]

    def role(self, cell: Cell) -> str:
        """Return the role that the cell has in the master, or "added"."""
        return role(self._master[self._homes[cell]]) if cell in self._homes else "added"

    def is_own(self, cell: Cell) -> bool:
        """Say whether the student has typed anything in the cell."""
        if "student-id" in cell.names or any("statement-" in name for name in cell.names):
            return False
        if self.role(cell) in ("locked", "test"):
            return False
        released = ""
        if cell in self._homes:
            source = self._master[self._homes[cell]].source
            if self.role(cell) != "written" or (cell.is_code and _SOLUTION.search(source)):
                released = _SOLUTION.sub("", source)
        lines = {bare(line) for line in _STUBS.sub("", cell.source).splitlines()}
        return not lines <= {"", *map(bare, released.splitlines())}


def solutions(source: str) -> list[str]:
    """Return the regions of a cell that are taken out on release. With no markers, that is all."""
    return _SOLUTION.findall(source) or [source]


def bare(text: str) -> str:
    return "".join(text.split())


def _cell(number: int, cell: dict[str, Any]) -> Cell:
    images: dict[str, str] = {}

    def keep(url: str) -> str:
        if len(url) > LARGEST_IMAGE_MB * 2**20 * 4 / 3 or not _DATA_URL.fullmatch(url):
            return "[an image: see the notebook]"
        images[fingerprint(url)] = url
        return f"![image](attachment:{fingerprint(url)})"

    def pasted(found: re.Match[str]) -> str:
        url = found[1] or found[2]
        with contextlib.suppress(LookupError, TypeError, AttributeError):
            name = unquote(url.removeprefix("attachment:"))
            url = _data_url(cell["attachments"][name])
        return keep(url)

    is_code = cell["cell_type"] == "code"
    source, shown = _text(cell["source"]), []
    with contextlib.suppress(LookupError, TypeError, AttributeError):
        for output in cell["outputs"]:
            data = output.get("data", {})
            text = _text(output.get("text") or data.get("text/plain", ""))
            text += f"{output['ename']}: {output['evalue']}" if "ename" in output else ""
            shown.append(keep(url) if (url := _data_url(data)) else verbatim(text))
    names = frozenset({str(cell.get("id")), str(_inside(cell, "nbgrader", "grade_id"))})
    source = source if is_code else _IMAGE.sub(pasted, source)
    return Cell(number, is_code, source, names - {"None"}, "\n\n".join(shown), images)


def _text(lines: Any) -> str:
    return "".join(lines).encode(errors="replace").decode()


def _data_url(bundle: dict[str, Any]) -> str:
    kind = next((kind for kind in bundle if kind.startswith("image/")), None)
    return f"data:{kind};base64,{bare(_text(bundle[kind]))}" if kind else ""


def _inside(node: dict[str, Any], section: str, name: str) -> Any:
    with contextlib.suppress(LookupError, TypeError):
        return node["metadata"][section][name]
