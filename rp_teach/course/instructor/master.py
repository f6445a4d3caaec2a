"""A master notebook: its questions for a given seed, and the copy that a student gets."""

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

from rp_teach.course.kit.questions import Assignment, Check, Question, Written

SEED = re.compile(r"""\bAssignment\(\s*seed\s*=\s*["']([\w-]*)["']\s*,?\s*\)""")
PUBLIC_SEED = "self-study"
WRITTEN_STUB = "YOUR ANSWER HERE"
COPY_FORMAT = 1
_HIDDEN = re.compile(r"^.*(BEGIN|END) HIDDEN TESTS.*$", re.MULTILINE)
_NEAR_MARKER = re.compile(r"#\W*(begin|end)\W*(solution|hidden)", re.IGNORECASE)


def role(cell: NotebookNode) -> str:
    """Return "written", "answer", "test", "locked" or "plain", from the nbgrader metadata."""
    flags = cell.metadata.get("nbgrader", {})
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
class Master:
    name: str
    notebook: NotebookNode
    digest: str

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
        return cls(path.stem, notebook, hashlib.sha256(content.encode()).hexdigest())

    @property
    def points(self) -> dict[str, float]:
        """Each question's name and points, in order."""
        graded = (cell for cell in self.notebook.cells if role(cell) in ("test", "written"))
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
        return self._run(seed)[0]

    def student_copy(self, seed: str, student: str) -> NotebookNode:
        """Return the notebook with this student's questions typeset, and nothing secret in it."""
        from nbgrader import preprocessors as steps

        notebook = self.seeded(seed)
        statements = self._run(seed)[1]
        cells = []
        for number, cell in enumerate(notebook.cells, 1):
            cells.append(cell)
            if role(cell) == "written":
                cell.source = WRITTEN_STUB
                cell.pop("attachments", None)
            if role(cell) == "locked":
                cell.metadata.update(deletable=False, editable=False)
            if number in statements:
                last = ast.parse(cell.source).body[-1]
                if isinstance(last, ast.Expr) and isinstance(last.value, ast.Name):
                    cell.source = "\n".join(cell.source.split("\n")[: last.lineno - 1])
                cell.source = f"# Run this cell: it sets up the question below.\n{cell.source}"
                cell.metadata["jupyter"] = {"source_hidden": True}
                fixed = {"deletable": False, "editable": False}
                shown = nbformat.v4.new_markdown_cell(statements[number], metadata=fixed)
                shown.id = f"statement-{number}"
                cells.append(shown)
        notebook.cells = cells
        notebook.metadata.pop("widgets", None)
        notebook.metadata["rp_teach"] = {
            "format": COPY_FORMAT,
            "assignment": self.name,
            "student": student,
        }
        pipeline = [steps.LockCells, steps.ClearSolutions, steps.ClearOutput]
        pipeline += [steps.ClearHiddenTests, steps.ClearMarkScheme, steps.ComputeChecksums]
        try:
            for step in pipeline:
                notebook, _ = step().preprocess(notebook, {})
        except RuntimeError as error:
            raise ValueError(f"{self.name}: {error}") from error
        for cell in notebook.cells:
            if found := _NEAR_MARKER.search(cell.source):
                raise ValueError(
                    f"{self.name}: `{found[0]}` would reach the students. Spell the markers "
                    "`### BEGIN SOLUTION` and `### BEGIN HIDDEN TESTS`, each with its END."
                )
        return notebook

    def _run(self, seed: str) -> tuple[dict[str, Item], dict[int, str]]:
        """Return the items, and by cell number the statement of the questions that it makes."""
        names: dict[str, Any] = {"__name__": "__main__"}
        answers = self.answer_cells()
        items: dict[str, Item] = {}
        statements: dict[int, str] = {}
        asked: dict[str, Question] = {}
        for number, cell in enumerate(self.seeded(seed).cells, 1):
            kind, name = role(cell), grade_id(cell)
            if kind == "answer":
                names = names | {n: AnswerName(n) for n, home in answers.items() if home == name}
            if kind == "plain" or kind == "answer":
                continue
            # Checks run later, so each cell keeps the names as they were when it ran.
            names = dict(names)
            with self.blaming(number):
                visible, hidden = ([], []) if kind == "written" else _execute(cell.source, names)
                sets = [value for value in names.values() if isinstance(value, Assignment)]
                new = {n: q for one in sets for n, q in one.questions.items() if n not in asked}
                if new:
                    statements[number] = "\n\n".join(q.statement() for q in new.values())
                asked |= new
                if kind != "locked":
                    points = float(cell.metadata.nbgrader.points)
                    items[name] = _item(name, asked, points, visible, hidden, kind)
                elif visible or hidden:
                    raise ValueError("a check belongs in a test cell, which has points")
        if unmarked := [name for name in asked if name not in items]:
            raise ValueError(f"{self.name}: no graded cell has the id {unmarked[0]!r}.")
        return items, statements

    def _symbols(self, number: int, source: str) -> list[symtable.Symbol]:
        with self.blaming(number):
            return symtable.symtable(source, "<answer>", "exec").get_symbols()

    @contextlib.contextmanager
    def blaming(self, number: int) -> Iterator[None]:
        """Turn any fault in a cell of the master into a ValueError that names the cell."""
        try:
            yield
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise ValueError(f"{self.name}, cell {number}: {cause}") from error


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
