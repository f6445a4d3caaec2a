"""The built site, and a browser to read it with."""

import os
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import chromium
import pytest
import read
from filelock import FileLock
from playwright.sync_api import expect, sync_playwright
from support.browsing import PATIENCE, WIDTHS

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """Build as `make book` does, once for all workers. RP_TEACH_BUILT names a site to reuse."""
    if built := os.environ.get("RP_TEACH_BUILT"):
        return Path(built).resolve()
    base = tmp_path_factory.getbasetemp()
    output = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "site"
    program = shutil.which("jupyter-book", path=Path(sys.executable).parent)
    command = [program, "build", ROOT, "-W", "-n", "--all", "--keep-going", "--path-output", output]
    faults = output.with_name("site-faults")
    with FileLock(output.with_suffix(".lock")):
        if not faults.exists():
            build = subprocess.run(command, capture_output=True, text=True)
            faults.write_text(f"Failed: {build.stderr[-5000:]}" * bool(build.returncode), "utf-8")
    assert not faults.read_text("utf-8")
    return output / "_build" / "html"


@pytest.fixture(scope="session")
def served(site):
    """The address of the site, served as by `make read`. It ends with a slash."""
    with read.server(site, 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    if chromium.find() is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(chromium.MISSING)
    with sync_playwright() as playwright:
        yield chromium.launch(playwright)


@pytest.fixture
def visit(browser, site):
    """Open pages from disk. A request to any server, a missing file or a script error fails."""
    context, faults = browser.new_context(), []
    context.set_default_timeout(PATIENCE)

    def failed(request):
        # Leaving a page cancels what it was still loading.
        if request.failure != "net::ERR_ABORTED":
            faults.append(request.url)

    context.route(re.compile("^https?:"), lambda route: route.abort())
    context.on("requestfailed", failed)
    context.on("weberror", lambda error: faults.append(str(error.error)))

    def visit(name, width="desktop", theme="light"):
        page = context.new_page()
        page.set_viewport_size({"width": WIDTHS[width], "height": 900})
        page.emulate_media(color_scheme=theme)
        page.goto((site / f"{name}.html").as_uri())
        return page

    yield visit
    context.close()
    assert not faults


@pytest.fixture
def visit_served(browser, served):
    """Open served pages. A request to another host, or a script error, fails the test."""
    context, faults = browser.new_context(), []
    context.set_default_timeout(PATIENCE)
    expect.set_options(timeout=PATIENCE)
    context.route(re.compile(f"^https?://(?!{served[7:]})"), lambda route: faults.append(route))
    context.on("weberror", lambda error: faults.append(str(error.error)))
    page = context.new_page()

    def visit(name, fragment=""):
        page.goto(f"{served}{name}.html{fragment}")
        return page

    visit.page = page
    yield visit
    context.close()
    expect.set_options(timeout=None)
    assert not faults
