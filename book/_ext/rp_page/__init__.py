"""A Sphinx extension that lets the site answer back, with the package's own checker."""

import os
import shutil
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config

from rp_page import derivations, exercises, playground, practice, runtime


def add_static_files(app: Sphinx, config: Config) -> None:
    config.html_static_path.append(str(Path(__file__).parent / "static"))


def copy_runtime(app: Sphinx, error: Exception | None) -> None:
    """RP_TEACH_RUNTIME=off leaves out Python, for a quick build whose boxes check nothing."""
    if error or os.environ.get("RP_TEACH_RUNTIME") == "off":
        return
    built = runtime.build([text for *_, text in playground.EXAMPLES])
    target = Path(app.outdir, "_static", "page", "runtime")
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(built, target)


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_directive("rp-answer", exercises.Answer)
    app.add_directive("rp-exercises", exercises.ExerciseList)
    app.add_directive("rp-playground", playground.Playground)
    app.add_directive("rp-practice", practice.Practice)
    app.add_directive("rp-setter", practice.Setter)
    app.connect("config-inited", add_static_files)
    app.connect("source-read", exercises.replace_cells)
    app.connect("doctree-read", derivations.add_editors, priority=400)
    app.connect("env-updated", exercises.add_keys)
    app.connect("build-finished", copy_runtime)
    app.add_css_file("page/page.css")
    for script in ("checker.js", "progress.js", "boxes.js", "practice.js"):
        app.add_js_file(f"page/{script}")
    return {"parallel_read_safe": True}
