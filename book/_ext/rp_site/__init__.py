"""A Sphinx extension for what the site does differently from JupyterLab."""

import os
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from rp_site import api, cells, files, libraries, mentions, pages, places, reading, search, subjects
from rp_teach.display.figures import SITE_VARIABLE


def finish(app: Sphinx, error: Exception | None) -> None:
    """Work on the written HTML, where prose and the outputs of cells have one form."""
    if error:
        return
    site = Path(app.outdir)
    book = pages.read(app)
    found = places.find(book)
    terms = places.entries(book, places.GLOSSARY)
    search.write(site, book, found)
    subjects.fill(book, found, terms)
    mentions.link(book, found, terms)
    reading.add_times(book)
    for page in book:
        files.move_pictures_out(site, page)
        page.write(site)
    files.wrap_downloads(site)
    files.drop_unused_loaders(site)
    libraries.copy(site)


def setup(app: Sphinx) -> dict[str, Any]:
    os.environ[SITE_VARIABLE] = "1"  # The chapters' kernels inherit it.
    app.set_html_assets_policy("always")  # Sphinx cannot see formulas in outputs or search hits.
    app.connect("config-inited", libraries.configure)
    app.connect("source-read", api.fill)
    app.connect("doctree-read", cells.fold_solutions)
    app.connect("doctree-read", cells.anchor_cells)
    app.connect("doctree-read", cells.hide_sentences)
    app.connect("doctree-read", cells.hold_formulas)
    app.connect("build-finished", finish)
    return {"parallel_read_safe": True}
