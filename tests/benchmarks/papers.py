"""How the cost of checking a paper grows with its definitions: python tests/benchmarks/papers.py.

Each paper makes its definitions one by one, and checks one step about each. Times are processor
times, the least of three runs.
"""

import tempfile
import time
from pathlib import Path

from rp_teach.checker.documents import Checker

DEFINITIONS = {
    "in displays": r"\[ D_{%(k)d} := A + %(k)d B \]",
    "in comments": r"%% given D_{%(k)d} := A + %(k)d B",
}
STEP = r"\[ D_{%(k)d}^\top = A^\top + %(k)d B^\top \]"


def seconds(path):
    started = time.process_time()
    checker = Checker(path, time_limit=600)
    list(checker.entries())
    return time.process_time() - started, checker.report()


def cost(definition, count):
    lines = [f"{definition}\n{STEP}" % {"k": k} for k in range(1, count + 1)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "paper.tex"
        path.write_text("\n".join(["% given A, B : n x n", *lines]))
        runs = [seconds(path) for _ in range(3)]
    assert all(report.passed and len(report.steps) == count for _, report in runs)
    return min(taken for taken, _ in runs)


if __name__ == "__main__":
    for name, definition in DEFINITIONS.items():
        few, many = cost(definition, 25), cost(definition, 250)
        print(f"Definitions {name}: 25 take {few:.2f} s, 250 take {many / few:.1f} times that")
