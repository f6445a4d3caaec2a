"""A master notebook: its cells, and its questions for a given seed."""

import ast
import contextlib
import copy
import hashlib
import io
import re
import symtable
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from rp_teach.course.instructor.files import fingerprint
from rp_teach.course.kit.marks import verbatim
from rp_teach.course.kit.questions import Assignment, Check, Question, Written

SEED = re.compile(r"""\bAssignment\(\s*seed\s*=\s*["']([\w-]*)["']\s*,?\s*\)""")
PUBLIC_SEED = "self-study"
WRITTEN_STUB = "YOUR ANSWER HERE"
DATA = "data"  # The folder beside a master whose files travel with it.
_HIDDEN = re.compile(r"^.*(BEGIN|END) HIDDEN TESTS.*$", re.MULTILINE)
_SECRET = re.compile(r"(?m)^.*BEGIN (MARK SCHEME|SOLUTION|HIDDEN TESTS)(?s:.*?)END \1.*$")
_HEADING = re.compile(r"^#{2,} +(.+?)[ #]*$", re.MULTILINE)
GRADED_ROLES = ("test", "written", "task")


def role(cell: NotebookNode) -> str:
    """Return "written", "task", "answer", "test", "locked" or "plain", as nbgrader has it."""
    flags = cell.metadata.get("nbgrader", {})
    if flags.get("task"):
        return "task"
    if flags.get("solution"):
        return "written" if flags.get("grade") else "answer"
    if cell.cell_type != "code":
        return "plain"
    if flags.get("grade"):
        return "test"
    return "locked" if flags.get("locked") or SEED.search(cell.source) else "plain"


def grade_id(cell: NotebookNode) -> str:
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")


@dataclass(frozen=True, eq=False)
class AnswerName:
    """Stands in the marker for something that the student defines."""

    name: str


@dataclass
class Item:
    """One student's question, with its points and its checks."""

    question: Question
    points: float
    visible: list[Check] = field(default_factory=list)
    hidden: list[Check] = field(default_factory=list)


@dataclass(frozen=True)
class Run:
    """What the master's cells give for one seed."""

    items: dict[str, Item]
    made: dict[int, list[Question]]  # By the number of the cell that asks them.
    variable: str  # The name of the Assignment.


class NbgraderTask(Written):
    """A task cell: students work in cells of their own below it, and the instructor marks them."""

    def statement(self) -> str:
        return _HEADING.sub("", self.prompt).strip()


@dataclass(frozen=True)
class Master:
    name: str
    notebook: NotebookNode
    digest: str
    folder: Path

    @classmethod
    def read(cls, path: Path) -> "Master":
        from nbgrader.nbgraderformat import MetadataValidator

        try:
            notebook = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
            MetadataValidator().validate_nb(notebook)
        except Exception as error:  # nbformat and nbgrader raise many unrelated kinds.
            reason = str(error).partition("\n")[0]
            raise ValueError(f"{path} is not a valid nbgrader notebook: {reason}") from error
        code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
        if sum(len(SEED.findall(source)) for source in code) != 1:
            raise ValueError(f'{path} must say `Assignment(seed="self-study")` exactly once.')
        content = repr([(c.source, c.metadata.get("nbgrader")) for c in notebook.cells])
        for name, file in _data_files(path.parent).items():
            content += f"{name} {fingerprint(file.read_bytes())}"
        digest = hashlib.sha256(content.encode()).hexdigest()
        return cls(path.stem, notebook, digest, path.parent.resolve())

    def data_files(self) -> dict[str, Path]:
        """Return the files that travel with it, by the path that a notebook opens."""
        return _data_files(self.folder)

    def sections(self) -> dict[str, range]:
        """Return the indices of each question's cells, from its heading to its graded cell."""
        cells, sections, first = self.notebook.cells, {}, 0
        for last, cell in enumerate(cells):
            if role(cell) in GRADED_ROLES:
                above = range(first, last + (role(cell) == "task"))
                headings = [i for i in above if _headings(cells[i])]
                sections[grade_id(cell)] = range(max(headings, default=first), last + 1)
                first = last + 1
        return sections

    @property
    def title(self) -> str:
        """Its first heading, or else its name."""
        prose = (c for c in self.notebook.cells if c.cell_type == "markdown" and role(c) == "plain")
        found = re.search(r"^# +(.+)", "\n".join(cell.source for cell in prose), re.MULTILINE)
        return found[1] if found else self.name

    @property
    def titles(self) -> dict[str, str]:
        """Each question's heading or, if it has none, its number and name."""
        titles = {}
        for number, (name, section) in enumerate(self.sections().items(), 1):
            top = self.notebook.cells[section.start]
            found = _headings(top) if role(top) != "written" else []
            titles[name] = found[-1] if found else f"{number}. {name}"
        return titles

    @property
    def introduction(self) -> str:
        """The prose above the first question."""
        first = min((section.start for section in self.sections().values()), default=0)
        return self._prose(range(first)).replace(f"# {self.title}", "", 1).strip()

    @property
    def settings(self) -> dict[str, str]:
        """The prose between each question and the one above, which may define its symbols."""
        settings: dict[str, str] = {}
        titles, first = self.titles, None
        for name, section in self.sections().items():
            prose = self._prose(range(first or section.start, section.stop))
            heading = rf"(?m)^#+ +{re.escape(titles[name])}[ #]*$"
            settings[name], first = re.sub(heading, "", prose).strip(), section.stop
        return settings

    def _prose(self, indices: range) -> str:
        cells = (self.notebook.cells[index] for index in indices)
        plain = (c.source for c in cells if c.cell_type == "markdown" and role(c) == "plain")
        return _SECRET.sub("", "\n\n".join(plain))

    @property
    def points(self) -> dict[str, float]:
        """Each question's name and points, in order."""
        graded = (cell for cell in self.notebook.cells if role(cell) in GRADED_ROLES)
        return {grade_id(cell): float(cell.metadata.nbgrader.points) for cell in graded}

    def seeded(self, seed: str) -> NotebookNode:
        """Return the whole master, solutions too, with a student's seed."""
        notebook = copy.deepcopy(self.notebook)
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.source = SEED.sub(f'Assignment(seed="{seed}")', cell.source)
        return notebook

    def answer_cells(self) -> dict[str, str]:
        """Map each name that an answer cell sets to that cell's grade id."""
        return {
            symbol.get_name(): grade_id(cell)
            for number, cell in enumerate(self.notebook.cells, 1)
            if role(cell) == "answer"
            for symbol in self._symbols(number, cell.source)
            if symbol.is_assigned()
        }

    def items(self, seed: str) -> dict[str, Item]:
        """Run the locked and the test cells, and collect this student's questions and checks."""
        return self.run(seed).items

    def run(self, seed: str) -> Run:
        names: dict[str, Any] = {"__name__": "__main__"}
        answers = self.answer_cells()
        items: dict[str, Item] = {}
        made: dict[int, list[Question]] = {}
        asked: dict[str, Question] = {}
        for number, cell in enumerate(self.seeded(seed).cells, 1):
            kind, name = role(cell), grade_id(cell)
            if kind == "answer":
                names = names | {n: AnswerName(n) for n, home in answers.items() if home == name}
            if kind == "task":
                prompt = _SECRET.sub("", cell.source)
                prompt = prompt if cell.cell_type == "markdown" else verbatim(prompt)
                task = NbgraderTask(name=name, title=name, prompt=prompt, seed=seed)
                items[name] = Item(task, float(cell.metadata.nbgrader.points))
            if kind in ("plain", "answer", "task"):
                continue
            # Checks run later, so each cell keeps the names as they were when it ran.
            names = dict(names)
            with self.blaming(number):
                visible, hidden = ([], []) if kind == "written" else _execute(cell.source, names)
                sets = [value for value in names.values() if isinstance(value, Assignment)]
                new = {n: q for one in sets for n, q in one.questions.items() if n not in asked}
                if new:
                    made[number] = list(new.values())
                    for question in new.values():
                        question.statement()  # A number that it lacks is a fault of this cell.
                asked |= new
                if kind != "locked":
                    points = float(cell.metadata.nbgrader.points)
                    items[name] = _item(name, asked, points, visible, hidden, kind)
                elif visible or hidden:
                    raise ValueError("a check belongs in a test cell, which has points")
        if unmarked := [name for name in asked if name not in items]:
            raise ValueError(f"{self.name}: no graded cell has the id {unmarked[0]!r}.")
        variables = [name for name, value in names.items() if isinstance(value, Assignment)]
        if not variables:
            raise ValueError(f'{self.name} must set a name: `hw = Assignment(seed="self-study")`.')
        return Run(items, made, variables[0])

    def _symbols(self, number: int, source: str) -> list[symtable.Symbol]:
        with self.blaming(number):
            return symtable.symtable(source, "<answer>", "exec").get_symbols()

    @contextlib.contextmanager
    def blaming(self, number: int) -> Iterator[None]:
        """Run a cell in the master's folder. A fault becomes a ValueError that names the cell."""
        try:
            with contextlib.chdir(self.folder):
                yield
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise ValueError(f"{self.name}, cell {number}: {cause}") from error


def _data_files(folder: Path) -> dict[str, Path]:
    paths = (path for path in sorted((folder / DATA).rglob("*")) if path.is_file())
    named = {path.relative_to(folder).as_posix(): path for path in paths}
    return {name: path for name, path in named.items() if "/." not in name}


def _headings(cell: NotebookNode) -> list[str]:
    return _HEADING.findall(_SECRET.sub("", cell.source)) if cell.cell_type == "markdown" else []


def _execute(source: str, names: dict[str, Any]) -> tuple[list[Check], list[Check]]:
    """Run an instructor's cell, and return the visible and the hidden checks that it asks for."""
    visible: list[Check] = []
    hidden: list[Check] = []
    markers = [source.count("\n", 0, found.start()) + 1 for found in _HIDDEN.finditer(source)]
    usual = Question.on_check
    try:
        for statement in ast.parse(source).body:
            inside = sum(line < statement.lineno for line in markers) % 2
            if any(statement.lineno < line < (statement.end_lineno or 0) for line in markers):
                raise ValueError("a HIDDEN TESTS marker must not stand inside a statement")
            Question.on_check = (hidden if inside else visible).append
            if isinstance(statement, ast.Assert) and any(
                isinstance(node, ast.Name) and isinstance(names.get(node.id), AnswerName)
                for node in ast.walk(statement)
            ):
                raise ValueError("test an answer with its question's `check`, not with `assert`")
            with contextlib.redirect_stdout(io.StringIO()):
                exec(compile(ast.Module([statement], []), "<master>", "exec"), names)
    finally:
        Question.on_check = usual
    return visible, hidden


def _item(
    name: str,
    asked: dict[str, Question],
    points: float,
    visible: list[Check],
    hidden: list[Check],
    kind: str,
) -> Item:
    if name not in asked:
        raise ValueError(f"its id must be the name of a question above it, and {name!r} is not")
    if (kind == "written") != isinstance(asked[name], Written):
        raise ValueError("a written question, and no other, is answered in a graded Markdown cell")
    if kind == "test" and not visible + hidden:
        raise ValueError("a test cell must call its question's `check`")
    for check in visible + hidden:
        if check.question is not asked[name]:
            raise ValueError(f"the test cell {name!r} checks {check.question.name!r}")
        if not isinstance(check.answer, AnswerName):
            raise ValueError("`check` must be given a name that an answer cell above it sets")
    return Item(asked[name], points, visible, hidden)
