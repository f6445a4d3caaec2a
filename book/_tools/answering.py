"""Retake the README's picture of an exercise: `python book/_tools/answering.py SITE`."""

import io
import sys
import threading
from pathlib import Path

import chromium
import read
from PIL import Image
from playwright.sync_api import sync_playwright

from rp_teach.materials import folder

PAGE, EXERCISE = "book/04-tools.html", "#exercise-4-4"
ANSWER = "2 V x"

if __name__ == "__main__":
    with read.server(Path(sys.argv[1]), 0) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = chromium.launch(playwright).new_page(
            viewport={"width": 700, "height": 1200}, device_scale_factor=1.5
        )
        page.set_default_timeout(300_000)
        page.goto(f"http://127.0.0.1:{server.server_port}/{PAGE}")
        exercise = page.locator(EXERCISE)
        exercise.locator("textarea").fill(ANSWER)
        exercise.get_by_role("button", name="Check").click()
        exercise.locator("[data-status=wrong] mjx-container").first.wait_for()
        page.evaluate("document.fonts.ready")
        picture = Image.open(io.BytesIO(exercise.screenshot()))
        picture.convert("RGB").quantize(128).save(folder("book") / "figures" / "answering.png")
        server.shutdown()
