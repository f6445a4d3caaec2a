"""Time `rp-teach course grade` beside plain `nbgrader autograde`, on the same submissions.

Four in five hold the solutions, reworded, and the rest are blank. Each command runs once, as a
user would type it. Ours includes the sandbox and the feedback pages; nbgrader's has neither.
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import joblib
import nbformat
from nbgrader.api import Gradebook

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.course import Classroom


def timed(folder, *words):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    began = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-m", *map(str, words)],
        cwd=folder,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        sys.exit(done.stderr[-3000:])
    return time.perf_counter() - began


def compare(folder, assignment, count):
    room = Classroom(folder, assignment, [f"s{number:03}" for number in range(count)])
    name, inbox = room.master.name, room.path / "submitted"
    for number, student in enumerate(room.ids):
        notebook = room.blank(student) if number % 5 == 4 else room.solved(student)
        (inbox / student / name).mkdir(parents=True)
        nbformat.write(notebook, inbox / student / name / f"{name}.ipynb")
    timed(room.path, "nbgrader", "generate_assignment", name, "--force")

    ours = timed(room.path, "rp_teach", "course", "grade", ".", name, inbox)
    theirs = timed(room.path, "nbgrader", "autograde", name)

    with open(room.graded / "grades.csv", encoding="utf-8-sig") as file:
        totals = {row["id"]: float(row["total"]) for row in csv.DictReader(file)}
    with Gradebook(f"sqlite:///{room.path / 'gradebook.db'}") as book:
        agreed = sum(book.find_submission(name, s).score == totals[s] for s in room.ids)
    print(f"{name}: {count} submissions, {joblib.cpu_count()} cores, {agreed} equal totals\n")
    print("| Grader | Seconds | Each | Speed |\n|---|---|---|---|")
    for label, seconds in [("nbgrader autograde", theirs), ("rp-teach course grade", ours)]:
        print(f"| `{label}` | {seconds:.1f} | {seconds / count:.2f} | {theirs / seconds:.1f}x |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--submissions", type=int, default=100)
    parser.add_argument("--assignment", default="assignment-1-projectors")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        compare(Path(scratch), options.assignment, options.submissions)
