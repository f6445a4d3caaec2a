"""The chapters and labs in a live JupyterLab, with the package's own extension."""

import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect
from support.browsing import PATIENCE

import rp_teach as rp

ROOT = Path(__file__).parents[2]
PANEL = "jupyterapp.shell.currentWidget"
IDLE = f"window.{PANEL}?.sessionContext?.session?.kernel?.status == 'idle'"
# For each cell of a solution: whether its code or any of its output can be seen.
SOLUTIONS_SHOWN = f"""() => {PANEL}.content.widgets
    .filter((cell) => cell.model.getMetadata("tags")?.includes("solution"))
    .map((cell) => [...cell.node.querySelectorAll(".cm-editor, .jp-OutputArea-output")]
        .some((part) => part.checkVisibility()))"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Start JupyterLab on a copy of the book. Return that folder, and the form of an address."""
    home = tmp_path_factory.mktemp("lab")
    for name in ["book", "notebooks"]:
        shutil.copytree(ROOT / name, home / name)
    shutil.copytree(ROOT / "rp_teach/display/labextension", home / "extensions" / "rp-teach")
    settings = home / "settings" / "@jupyterlab" / "notebook-extension"
    settings.mkdir(parents=True)
    (settings / "tracker.jupyterlab-settings").write_text(json.dumps({"windowingMode": "none"}))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    token = secrets.token_hex()
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"),
        *(f"--port={port}", f"--IdentityProvider.token={token}", "--expose-app-in-browser"),
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
        f"--LabApp.extra_labextensions_path={home / 'extensions'}",
        f"--LabApp.user_settings_dir={home / 'settings'}",
        f"--LabApp.workspaces_dir={home / 'workspaces'}",
    ]
    runtime = home / "runtime"
    environment = {**os.environ, "JUPYTER_RUNTIME_DIR": str(runtime)}
    with subprocess.Popen(command, cwd=home, env=environment) as server:
        while not list(runtime.glob("jpserver-*.json")):
            assert server.poll() is None, "JupyterLab did not start"
            time.sleep(0.2)
        yield home, f"http://127.0.0.1:{port}/lab/tree/{{}}.ipynb?reset&token={token}"
        server.terminate()


@pytest.fixture
def notebook(browser, lab):
    page = browser.new_page(viewport={"width": 1400, "height": 900})
    page.set_default_timeout(PATIENCE)

    def open_notebook(name):
        page.goto(lab[1].format(name))
        page.wait_for_function(IDLE)
        return page

    yield open_notebook
    page.evaluate(f"{PANEL}.sessionContext.shutdown()")
    page.close()


def run_all(page):
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    page.wait_for_function(IDLE)
    assert not page.locator('[data-mime-type$="stderr"], [data-mime-type$="error"]').count()


def test_equations_have_only_the_books_numbers_and_boxes_differ(notebook):
    name = "book/06-first-order"
    page = notebook(name)
    cells = nbformat.read(ROOT / f"{name}.ipynb", 4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    displays = page.locator(".jp-MarkdownCell mjx-container[display]")
    expect(displays).to_have_count(prose.count("$$") // 2, timeout=PATIENCE)
    numbers = page.locator("mlabeledtr > mtd:first-child").all_text_contents()
    assert numbers == [f"({tag})" for tag in re.findall(r"\\tag\{(.*?)\}", prose)] != []
    assert ":::" not in "".join(page.locator(".jp-RenderedMarkdown").all_text_contents())

    look = "box => getComputedStyle(box).borderLeft"
    kinds = ["theorem", "erratum", "exercise"]
    assert len({page.locator(f".rp-{kind}").first.evaluate(look) for kind in kinds}) == 3


def test_fences_nest_and_leave_code_and_scripts_alone(notebook, lab):
    source = (
        "::::{admonition} Lemma $x_1$ <img src=x onerror='window.ran=1'>\n:class: theorem\n\n"
        "**Outer**\n\n:::{dropdown} Solution\nInner\n:::\n\nLast\n::::\n\n```\n:::{note}\n```"
    )
    cells = [nbformat.v4.new_markdown_cell(source)]
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), lab[0] / "mine.ipynb")
    page = notebook("mine")
    box = page.locator(".rp-theorem")
    expect(box.locator("> .rp-title mjx-container")).to_be_visible(timeout=PATIENCE)
    assert box.locator("> p").all_text_contents() == ["Outer", "Last"]
    expect(box.get_by_text("Inner")).to_be_hidden()
    box.get_by_text("Solution").click()
    expect(box.get_by_text("Inner")).to_be_visible()
    assert page.locator(".jp-RenderedMarkdown pre").inner_text().strip() == ":::{note}"
    assert page.evaluate("window.ran") is None


@pytest.mark.parametrize("name", ["notebooks/lab-derivations", "notebooks/lab-your-data"])
def test_run_all_gives_away_no_solution(notebook, name):
    page = notebook(name)
    run_all(page)
    assert_solutions_are_hidden(page)


def assert_solutions_are_hidden(page):
    folds = page.locator(".jp-Notebook details:has(> summary:has-text('Solution'))")
    assert folds.count() >= 2
    assert not any(folds.evaluate_all("folds => folds.map((fold) => fold.open)"))
    assert not any(page.evaluate(SOLUTIONS_SHOWN))


def test_a_slider_is_live_and_its_figure_survives_a_reopening(notebook):
    page = notebook("book/02-projectors")
    run_all(page)
    assert_solutions_are_hidden(page)
    cell = page.locator(".jp-CodeCell:has(.widget-slider)").first
    index = cell.get_attribute("data-windowed-list-index")
    picture = page.locator(f'[data-windowed-list-index="{index}"] .jp-RenderedImage img')
    before = picture.get_attribute("src")
    cell.locator(".noUi-handle").press("ArrowRight")
    expect(picture).not_to_have_attribute("src", before, timeout=PATIENCE)
    moved = picture.get_attribute("src")

    page.evaluate(f"{PANEL}.context.save().then(() => {PANEL}.sessionContext.shutdown())")
    notebook("book/02-projectors")
    expect(picture).to_have_attribute("src", moved, timeout=PATIENCE)
    picture.scroll_into_view_if_needed()
    expect(picture).to_be_visible()
    dead = page.locator(".jp-OutputArea-output", has_text="Error displaying widget").first
    expect(dead).to_have_css("font-size", "0px", timeout=PATIENCE)
    assert "Run the notebook" in dead.evaluate("x => getComputedStyle(x, '::before').content")


def test_an_exercise_gets_its_feedback_in_the_answer_cell(notebook):
    page, exercise = notebook("book/02-projectors"), rp.exercise("2.2")
    run_all(page)
    cell = page.locator(".jp-CodeCell", has_text='rp.exercise("2.2").check')
    expect(cell).to_contain_text("No answer yet", timeout=PATIENCE)
    for answer, words in [(next(iter(exercise.mistakes)), "Hint."), (exercise.answer, "Right.")]:
        cell.locator(".cm-line").nth(1).click(click_count=3)
        page.keyboard.insert_text(answer + "\n")
        page.keyboard.press("Control+Enter")
        expect(cell.locator(".rp-feedback")).to_contain_text(words, timeout=PATIENCE)
        expect(cell.locator("mjx-container").first).to_be_visible(timeout=PATIENCE)
    assert_solutions_are_hidden(page)
