"""The notebooks that students get: a copy each, or one that the whole class shares."""

import ast
import pprint
import re

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors as steps

from rp_teach.course.instructor.master import (
    PUBLIC_SEED,
    SEED,
    WRITTEN_STUB,
    Master,
    grade_id,
    role,
)

COPY_FORMAT = 1
_NEAR_MARKER = re.compile(r"#\W*(begin|end)\W*(solution|hidden|mark\W*scheme)", re.IGNORECASE)
_AUTOTEST = re.compile(r"^\s*#+\s*(HASHED\s+)?AUTOTEST\b", re.MULTILINE)
_ASK_FOR_ID = """\
# Type your student id between the quotes, and run this cell. Your questions are drawn from it.
student_id = ""\
"""


def student_copy(master: Master, seed: str, student: str) -> NotebookNode:
    """Return the notebook with this student's questions typeset, and nothing secret in it."""
    notebook, run = master.seeded(seed), master.run(seed)
    cells = []
    for number, cell in enumerate(notebook.cells, 1):
        cells.append(cell)
        if questions := run.made.get(number):
            _fold(cell, "it sets up the question below")
            text = "\n\n".join(question.statement() for question in questions)
            cells.append(nbformat.v4.new_markdown_cell(text, id=f"statement-{number}"))
            cells[-1].metadata.update(deletable=False, editable=False)
    notebook.cells = cells
    return _cleared(master, notebook, run.variable, student)


def class_copy(master: Master, class_list: str) -> NotebookNode:
    """Return a notebook that asks for an id, and then shows that student's questions."""
    notebook, run = master.seeded(PUBLIC_SEED), master.run(PUBLIC_SEED)
    for number, questions in run.made.items():
        cell = notebook.cells[number - 1]
        _fold(cell, "it shows your question")
        cell.source += f"\n{run.variable}.show({', '.join(repr(q.name) for q in questions)})"
    notebook = _cleared(master, notebook, run.variable, "")
    first = next(i for i, cell in enumerate(notebook.cells) if _sets_up(cell))
    cell = notebook.cells[first]
    cell.source = SEED.sub(f'Assignment.for_student(student_id, """{class_list}""")', cell.source)
    cell.source = f"# Run this cell: it draws your numbers.\n{cell.source}"
    cell.metadata["jupyter"] = {"source_hidden": True}
    notebook.cells.insert(first, nbformat.v4.new_code_cell(_ASK_FOR_ID, id="student-id"))
    return notebook


def _sets_up(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and bool(SEED.search(cell.source))


def _fold(cell: NotebookNode, purpose: str) -> None:
    """Hide the code of a question, and drop the bare name with which it shows itself."""
    last = ast.parse(cell.source).body[-1]
    if isinstance(last, ast.Expr) and isinstance(last.value, ast.Name):
        cell.source = "\n".join(cell.source.split("\n")[: last.lineno - 1])
    cell.source = f"# Run this cell: {purpose}.\n{cell.source}"
    cell.metadata["jupyter"] = {"source_hidden": True}


def _cleared(master: Master, notebook: NotebookNode, variable: str, student: str) -> NotebookNode:
    """Take out the solutions, the hidden tests, the rubrics and the outputs."""
    for cell in notebook.cells:
        if cell.cell_type == "code" and _AUTOTEST.search(cell.source):
            raise ValueError(
                f"{master.name}: the cell {grade_id(cell)!r} has an AUTOTEST line, which would "
                "test nothing here. Test the answer with its question's `check`."
            )
        if cell.cell_type == "code" and role(cell) != "locked":
            # Jupyter's Run All goes on past a cell with this tag, to the questions below.
            cell.metadata["tags"] = sorted({*cell.metadata.get("tags", []), "raises-exception"})
        if role(cell) == "written" and cell.cell_type == "markdown":
            cell.source = WRITTEN_STUB  # The rubric may stand outside the solution's markers.
            cell.pop("attachments", None)
        if role(cell) == "locked":
            cell.metadata.update(deletable=False, editable=False)
        if _sets_up(cell):
            titles = pprint.pformat(master.titles, sort_dicts=False)
            cell.source += f"\n{variable}.titles = {titles}"
    notebook.metadata.pop("widgets", None)
    about = {"format": COPY_FORMAT, "assignment": master.name, "student": student}
    notebook.metadata["rp_teach"] = about
    pipeline = [steps.LockCells, steps.ClearSolutions, steps.ClearOutput]
    pipeline += [steps.ClearHiddenTests, steps.ClearMarkScheme, steps.ComputeChecksums]
    try:
        for step in pipeline:
            notebook, _ = step().preprocess(notebook, {})
    except RuntimeError as error:
        raise ValueError(f"{master.name}: {error}") from error
    for cell in notebook.cells:
        if found := _NEAR_MARKER.search(cell.source):
            raise ValueError(
                f"{master.name}: `{found[0]}` would reach the students. Spell the markers "
                "`### BEGIN SOLUTION` and `### BEGIN HIDDEN TESTS`, each with its END."
            )
    return notebook
