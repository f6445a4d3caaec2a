"""The checker in the page against CPython: `python tests/benchmarks/page.py SITE [CLAIMS.jsonl]`.

It checks the playground's examples, every exercise's answer and mistakes, and the file's claims.
Times are by the clock, with the two sides taking turns.
"""

import json
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

sys.path.extend(str(Path(__file__).parents[2] / "book" / name) for name in ("_ext", "_tools"))

import chromium
import read
from playwright.sync_api import sync_playwright
from rp_page.playground import EXAMPLES
from rp_page.runtime import PYODIDE
from rp_site.npm import package

from rp_teach.exercises import Checked, every_exercise
from rp_teach.page import respond

ROUNDS = 3
ASK = """async (request) => {
    const started = performance.now();
    const reply = await rpChecker.ask(request);
    return [reply, (performance.now() - started) / 1000];
}"""
BARE = """async () => {
    const started = performance.now();
    const code = `import { loadPyodide } from "${location.origin}/pyodide.mjs";
        postMessage((await loadPyodide({ indexURL: "${location.origin}/" })).runPython("1"));`;
    const script = URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
    await new Promise((done) => (new Worker(script, { type: "module" }).onmessage = done));
    return (performance.now() - started) / 1000;
}"""


@contextmanager
def serving(folder):
    with read.server(folder, 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@contextmanager
def fresh_page(playwright, address):
    """A new browser, with nothing in its caches."""
    with chromium.launch(playwright) as browser:
        page = browser.new_page()
        page.goto(address, wait_until="networkidle")
        yield page


def requests(claims):
    found = [{"text": text} for *_, text in EXAMPLES]
    for exercise in every_exercise(code=False):
        if isinstance(exercise, Checked):
            texts = [exercise.answer, *exercise.mistakes]
            found += [{"exercise": exercise.number, "text": text} for text in texts]
    rows = map(json.loads, Path(claims).read_text("utf-8").splitlines()) if claims else []
    return found + [{"text": row["claim"], "given": row["given"]} for row in rows]


def compare(page, asked):
    """Print the table of verdicts and times, and return the requests whose verdicts differ."""
    times, differing, same_page = {"Claims": [], "Answers": []}, [], 0
    for request in asked:
        started = time.perf_counter()
        here = json.loads(respond(json.dumps(request)))
        seconds = time.perf_counter() - started
        there, seconds_there = page.evaluate(ASK, request)
        times["Answers" if "exercise" in request else "Claims"].append((seconds, seconds_there))
        differing += [request] * (here["status"] != there["status"])
        same_page += here == there
    print("| | Count | Median in CPython | Median in the page | Ratio |\n|---|---:|---:|---:|---:|")
    for name, pairs in times.items():
        here, there = map(median, zip(*pairs, strict=True))
        print(f"| {name} | {len(pairs)} | {here:.3f} s | {there:.3f} s | {there / here:.1f} |")
    print(
        f"\nEqual verdicts: {len(asked) - len(differing)} of {len(asked)}; equal HTML: {same_page}."
    )
    return differing


def main(site, claims=None):
    size = sum(path.stat().st_size for path in Path(site, "_static/page/runtime").iterdir())
    print(f"Download: {size / 1e6:.1f} MB.")
    asked, bare, first = requests(claims), [], []
    with sync_playwright() as playwright, serving(site) as book, serving(package(PYODIDE)) as plain:
        for _ in range(ROUNDS):
            with fresh_page(playwright, plain) as page:
                bare.append(page.evaluate(BARE))
            with fresh_page(playwright, f"{book}book/playground.html") as page:
                first.append(page.evaluate(ASK, asked[0])[1])
        ours, theirs = median(first), median(bare)
        print(f"First verdict: {ours:.1f} s; bare: {theirs:.1f} s; ratio {ours / theirs:.1f}.\n")
        with fresh_page(playwright, f"{book}book/playground.html") as page:
            page.evaluate(ASK, asked[0])
            respond(json.dumps(asked[0]))
            differing = compare(page, asked)
    sys.exit(f"The verdicts differ on {differing}" if differing else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
