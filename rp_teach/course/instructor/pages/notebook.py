"""A student's feedback as a notebook, for a platform that returns it under the name of theirs."""

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from rp_teach.course.instructor.gradebook.grade import Grade, number
from rp_teach.course.instructor.master import Master
from rp_teach.course.instructor.pages import wording

_KERNEL = {"name": "python3", "display_name": "Python 3"}  # Or Jupyter asks for one on opening.


def feedback_notebook(master: Master, grade: Grade) -> str:
    titles, settings, student = master.titles, master.settings, grade.student
    parts = [f"# {master.title}", f"Feedback for {student.name} ({student.id})"]
    parts += [wording.summary(grade, titles)]
    if grade.comment():
        parts += ["### From your instructor", wording.comment(grade.comment())]
    parts += [master.introduction]
    cells = [new_markdown_cell("\n\n".join(parts))]
    for name, question in grade.result.questions.items():
        mark = f"{number(grade.mark(name)) or '?'} / {number(question.points)}"
        asked = [f"## {titles[name]}: {mark}", settings[name], question.statement]
        cells.append(new_markdown_cell("\n\n".join(asked)))
        if (answer := wording.answer(question)) or question.rows:
            attachments = {}
            for label, url in question.images.items():
                kind, _, content = url.removeprefix("data:").partition(";base64,")
                attachments[label] = {kind: content}
            cells.append(new_markdown_cell(f"### Your answer\n\n{answer}", attachments=attachments))
        if question.rows:
            shown = {"text/html": question.rows, "text/plain": question.answer}
            cell = new_code_cell("# Your derivation, as the checker read it.")
            cell.outputs = [new_output("display_data", shown)]
            cell.metadata["jupyter"] = {"source_hidden": True}
            cells.append(cell)
        cells.append(new_markdown_cell(wording.outcome(grade, name)))
    return nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": _KERNEL}))
