"""A Sphinx extension for what the site does differently from JupyterLab."""

import os
import re
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from sphinx.application import Sphinx

from rp_teach.display.figures import SITE_VARIABLE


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
    """Give each cell an anchor, and point JupyterLab's links to cells at those anchors."""
    if cells := _cells(doctree):
        notebook = nbformat.read(app.env.doc2path(app.env.docname), as_version=4)
        for cell in cells:
            cell["ids"].append(f"cell-{notebook.cells[cell['cell_index']].id}")
    for raw in doctree.findall(nodes.raw):
        raw[:] = [
            nodes.Text(re.sub(r"\.ipynb#cell-id=", ".html#cell-", raw.rawsource or raw.astext()))
        ]


def hold_punctuation(app: Sphinx, doctree: nodes.document) -> None:
    """Keep a comma or full stop on the same line as the formula before it."""
    for formula in list(doctree.findall(nodes.math)):
        parent, place = formula.parent, formula.parent.index(formula)
        for text in parent[place + 1 : place + 2]:
            if isinstance(text, nodes.Text) and text.startswith(tuple(".,:;?)")):
                pair = nodes.inline("", "", formula, nodes.Text(text[0]), classes=["text-nowrap"])
                parent[place : place + 2] = [pair, nodes.Text(text[1:])]


def drop_unused_loaders(app: Sphinx, error: Exception | None) -> None:
    """Remove the theme's font preloads, which fail from disk, and Thebe, which needs a server."""
    unused = r'<link [^>]*as="font"[^>]*>|<script[^<]*(THEBE_JS_URL|sphinx-thebe)[^<]*</script>'
    for page in Path(app.outdir).rglob("*.html"):
        page.write_text(re.sub(unused, "", page.read_text("utf-8")), "utf-8")


def setup(app: Sphinx) -> dict[str, Any]:
    os.environ[SITE_VARIABLE] = "1"  # The chapters' kernels inherit it.
    app.connect("doctree-read", fold_solutions)
    app.connect("doctree-read", anchor_cells)
    app.connect("doctree-read", hold_punctuation)
    app.connect("build-finished", drop_unused_loaders)
    return {"parallel_read_safe": True}
