"""Exercises on the site: each notebook's `rp.exercise` cells as answer boxes, and a list of all."""

import json
from html import escape
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective
from sphinx.util.osutil import relative_uri

from rp_page import boxes
from rp_teach.exercises import (
    Checked,
    Choice,
    Code,
    Derivation,
    Exercise,
    Formula,
    Number,
    Written,
    exercise,
)
from rp_teach.exercises.catalogue import shown_by


def _key(question: Exercise) -> str:
    """A released number keeps its meaning, so saved work outlasts a change of title."""
    return f"exercise {question.number}"


def _in_page(question: Exercise) -> bool:
    return not isinstance(question, Code | Written)


def _anchor(question: Exercise) -> str:
    return nodes.make_id(f"exercise {question.number}")


def _inputs(question: Checked) -> str:
    name = f"Your answer to Exercise {question.number}"
    if isinstance(question, Choice):
        kind = "checkbox" if question.several else "radio"
        options = "".join(
            f'<label><input type="{kind}" name="{_anchor(question)}" value="{letter}">'
            f"<span>({letter}) {boxes.inline(text)}</span></label>"
            for letter, text in question.lettered().items()
        )
        return f'<fieldset aria-label="{name}">{options}</fieldset>'
    one_line = isinstance(question, Formula | Number)
    left = getattr(question, "left", "")
    entry = boxes.field(question.opening(), name, left and f"${left} =$", one_line)
    if isinstance(question, Formula | Derivation):
        entry += boxes.symbols(question.question() + left + question.opening())
    return f'{entry}<p class="rp-help">{boxes.inline(question.typing)}</p>'


class Answer(SphinxDirective):
    """The box for the exercise with this number."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        question = exercise(self.arguments[0])
        request, hint = {"exercise": question.number}, boxes.HINT * isinstance(question, Derivation)
        markup = boxes.box("answer", _key(question), request, _inputs(question), actions=hint)
        return [nodes.raw("", markup, format="html")]


def _as_myst(question: Exercise) -> str:
    def fold(label: str, text: str, kind: str) -> str:
        return f":::{{dropdown}} {label}\n:class-container: rp-{kind}\n\n{text}\n:::"

    parts = [question.question()]
    if isinstance(question, Code):
        parts.append(f"```python\n{question.answer_cell()}\n```")
        parts.append("*Open this chapter in JupyterLab to have your code checked.*")
    elif _in_page(question):
        parts.append(f":::{{rp-answer}} {question.number}\n:::")
    parts += [fold(label, text, "hint") for label, text in question.staged_hints().items()]
    parts.append(fold("Solution", question.worked_solution(), "solution"))
    level = f'<span class="rp-level">{question.level}</span>'
    body = "\n\n".join([level, *parts])
    return f"::::{{admonition}} {question.heading}\n:class: exercise\n\n{body}\n::::"


def _shown(cell: dict[str, Any]) -> Exercise | None:
    return shown_by("".join(cell["source"])) if cell["cell_type"] == "code" else None


def replace_cells(app: Sphinx, docname: str, source: list[str]) -> None:
    """Turn each exercise's cell into Markdown. Every cell keeps its place in the notebook."""
    if not str(app.env.doc2path(docname)).endswith(".ipynb"):
        return
    notebook = json.loads(source[0])
    for place, cell in enumerate(notebook["cells"]):
        question = _shown(cell)
        if question or "answer" in cell["metadata"].get("tags", []):
            text = _as_myst(question) if question else ""
            prose = {"cell_type": "markdown", "id": cell["id"], "metadata": {}, "source": text}
            notebook["cells"][place] = prose
    source[0] = json.dumps(notebook)


def by_page(app: Sphinx) -> dict[str, list[Exercise]]:
    pages = {}
    for docname in sorted(app.env.found_docs):
        if (path := Path(app.env.doc2path(docname))).suffix == ".ipynb":
            cells = json.loads(path.read_text("utf-8"))["cells"]
            pages[docname] = list(filter(None, map(_shown, cells)))
    return {docname: questions for docname, questions in pages.items() if questions}


def add_keys(app: Sphinx, *_: Any) -> None:
    """Tell every page which exercises count towards the reader's progress."""
    keys = {name: [_key(q) for q in found if _in_page(q)] for name, found in by_page(app).items()}
    app.add_js_file(None, body=f"var rpExercises = {json.dumps(keys)};")


class ExerciseList(SphinxDirective):
    """Every exercise, with its difficulty, and a mark on those that the reader has solved."""

    def run(self) -> list[nodes.Node]:
        parts = ['<p class="rp-total"></p>']
        for docname, questions in by_page(self.env.app).items():
            page = relative_uri(f"{self.env.docname}.html", f"{docname}.html")
            items = "".join(
                f'<li data-key="{escape(_key(q))}"><a href="{page}#{_anchor(q)}">{q.number} '
                f"{boxes.inline(q.title)}</a> "
                f'<span class="rp-level">{q.level}{_where(q)}</span></li>'
                for q in questions
            )
            title = escape(_title(Path(self.env.doc2path(docname))))
            parts.append(f'<p class="rubric">{title}</p><ul class="rp-list">{items}</ul>')
        return [nodes.raw("", "".join(parts), format="html")]


def _where(question: Exercise) -> str:
    if isinstance(question, Code):
        return ", in JupyterLab"
    return "" if _in_page(question) else ", in words"


def _title(notebook: Path) -> str:
    first = json.loads(notebook.read_text("utf-8"))["cells"][0]
    return "".join(first["source"]).splitlines()[0].lstrip("# ")
