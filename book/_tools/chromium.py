"""Find and start the browser that prints the PDF and runs the site's tests."""

import os
import shutil

from playwright.sync_api import Browser, Playwright

MISSING = "Chromium was not found. Install it, or set CHROMIUM to the path of Chromium or Chrome."
# Run in a page: unfold every solution, and wait until all formulas are typeset.
UNFOLD_AND_TYPESET = """async () => {
    document.querySelectorAll("details.sd-dropdown").forEach((fold) => (fold.open = true));
    await window.MathJax?.startup?.promise;
    await document.fonts.ready;
}"""


def find() -> str | None:
    names = [os.environ.get("CHROMIUM", "chromium"), "google-chrome", "chromium-browser"]
    return next(filter(None, map(shutil.which, names)), None)


def launch(playwright: Playwright) -> Browser:
    if (path := find()) is None:
        raise SystemExit(MISSING)
    return playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
