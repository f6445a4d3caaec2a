"""Give each `rp.exercise("2.1")` cell its answer cell, and store the outputs of both.

`python book/_tools/exercise_cells.py NOTEBOOK...` needs no kernel, and touches no other cell.
"""

import sys
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_output

from rp_teach.exercises import Checked, Feedback
from rp_teach.exercises.catalogue import shown_by


def _bundle(shown: Any) -> dict[str, str]:
    return {"text/html": shown._repr_html_(), "text/plain": repr(shown)}


def renew(notebook: nbformat.NotebookNode) -> None:
    answers = {c.id: c for c in notebook.cells if "answer" in c.metadata.get("tags", [])}
    cells = []
    for cell in notebook.cells:
        if cell.id in answers:
            continue
        cells.append(cell)
        if cell.cell_type != "code" or not (shown := shown_by(cell.source)):
            continue
        count, label = cell.execution_count, shown.number.replace(".", "-").lower()
        cell.id, cell.source = f"exercise-{label}", cell.source.strip()
        cell.metadata.update(tags=["exercise", "remove-input"], jupyter={"source_hidden": True})
        cell.outputs = [new_output("execute_result", _bundle(shown), execution_count=count)]
        if isinstance(shown, Checked):
            answer = new_code_cell(shown.answer_cell(), id=f"answer-{label}")
            answer.metadata.tags = ["answer", "remove-cell"]
            answer.execution_count = count and count + 1
            answer.outputs = [new_output("display_data", _bundle(Feedback("blank")))]
            cells.append(answer)
    notebook.cells = cells


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        notebook = nbformat.read(path, as_version=4)
        renew(notebook)
        nbformat.write(notebook, path)
