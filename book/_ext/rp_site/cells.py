"""Changes to the cells of a notebook, made as Sphinx reads it."""

import ast
import re

import nbformat
from docutils import nodes
from sphinx.application import Sphinx

from rp_teach.checker import on_the_site
from rp_teach.display.evidence import errata_of

SHORT_FORMULA = 24  # symbols; a longer one may be broken between lines


def _cells(doctree: nodes.document) -> list[nodes.container]:
    return [n for n in doctree.findall(nodes.container) if n.get("nb_element") == "cell_code"]


def fold_solutions(app: Sphinx, doctree: nodes.document) -> None:
    """Move each cell tagged `solution` into the dropdown before it, so that one click opens all."""
    for cell in _cells(doctree):
        if "solution" in cell["cell_metadata"].get("tags", []):
            dropdown = cell.previous_sibling()
            if dropdown is None or dropdown.get("design_component") != "dropdown":
                raise ValueError(f"{app.env.docname}: a solution cell must follow its dropdown")
            cell.parent.remove(cell)
            dropdown.append(cell)


def anchor_cells(app: Sphinx, doctree: nodes.document) -> None:
    """Give each cell an anchor, and point JupyterLab's links to cells at those anchors.

    Classes record the equations that a derivation tags, and the errata that a cell shows.
    """
    if cells := _cells(doctree):
        notebook = nbformat.read(app.env.doc2path(app.env.docname), as_version=4)
        for cell in cells:
            stored = notebook.cells[cell["cell_index"]]
            cell["ids"].append(f"cell-{stored.id}")
            if stored.source.startswith("%%derivation"):
                tags = re.findall(r"\\tag\{([\w.]+)\}", stored.source)
                cell["classes"] += [f"rp-tags-{tag}" for tag in tags]
            for entry in stored.metadata.get("checks", []):
                cell["classes"] += [f"rp-shows-{erratum}" for erratum in errata_of(entry)]
    for raw in doctree.findall(nodes.raw):
        html = on_the_site(raw.rawsource or raw.astext())
        raw[:] = [nodes.Text(html.replace(".ipynb#cell-id=", ".html#cell-"))]


def without_sentences(code: str) -> str:
    """Drop each `say(...)` that stands on lines of its own, outside any block."""
    try:
        statements = ast.parse(code).body
    except SyntaxError:  # IPython's own syntax
        return code
    lines = code.splitlines()
    for statement in reversed(statements):
        span = slice(statement.lineno - 1, statement.end_lineno)
        match statement:
            case ast.Expr(ast.Call(ast.Name("say"))):
                if "\n".join(lines[span]) == ast.get_source_segment(code, statement):
                    del lines[span]
    return "\n".join(lines).strip()


def hide_sentences(app: Sphinx, doctree: nodes.document) -> None:
    """Show a computed sentence once, and not also as the code that prints it."""
    for cell in _cells(doctree):
        for source in [part for part in cell if part.get("nb_element") == "cell_code_source"]:
            for block in source.findall(nodes.literal_block):
                if "say(" in block.astext():
                    block.rawsource = without_sentences(block.astext())
                    block[:] = [nodes.Text(block.rawsource)]
            if not source.astext():
                cell.remove(source)
                cell.attributes.pop("hide_mode", None)


def hold_formulas(app: Sphinx, doctree: nodes.document) -> None:
    """Keep a short formula on one line if it fits one, and its punctuation with it."""
    for formula in list(doctree.findall(nodes.math)):
        parent, place = formula.parent, formula.parent.index(formula)
        opening = mark = ""
        for text in parent[place + 1 : place + 2]:
            if isinstance(text, nodes.Text):
                rest = text.lstrip(".,:;?)-")
                mark, parent[place + 1] = text.removesuffix(rest), nodes.Text(rest)
        if len(re.findall(r"\\[a-zA-Z]+|[^\s{}^_]", formula.astext())) <= SHORT_FORMULA:
            for text in parent[:place][-1:]:
                if isinstance(text, nodes.Text) and text.endswith("("):
                    opening, parent[place - 1] = "(", nodes.Text(text[:-1])
            parts = nodes.Text(opening), formula, nodes.Text(mark)
            parent[place] = nodes.inline("", "", *parts, classes=["rp-together"])
        elif mark:
            formula[:] = [nodes.Text(rf"{formula.astext()}\text{{{mark}}}")]
