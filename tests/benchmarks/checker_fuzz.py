"""The checker's property test, at length: python tests/benchmarks/checker_fuzz.py [COUNT [SEED]].

A claim counts as a fault if sympy or a further search contradicts its verdict.
"""

import sys
import traceback
from collections import Counter
from contextlib import suppress
from itertools import product
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.random_families import KINDS

COLUMNS = ["proved", "refuted", "undecided", "ill-formed", "fault"]


def main(count=200, first=0):
    """Judge `count` claims of each kind. If interrupted, report those that were judged."""
    counts = {kind: Counter() for kind in KINDS}
    with suppress(KeyboardInterrupt):
        for seed, (kind, (examine, option)) in product(range(first, first + count), KINDS.items()):
            try:
                counts[kind][examine(seed, option)] += 1
            except Exception:
                counts[kind]["fault"] += 1
                print(f"{kind}, seed {seed}:\n{traceback.format_exc()}", file=sys.stderr)
    print(f"| Claims | {' | '.join(COLUMNS)} |\n|---|{'---:|' * len(COLUMNS)}")
    for kind, found in counts.items():
        print(f"| {kind} | {' | '.join(str(found[key]) for key in COLUMNS)} |")
    return int(any(found["fault"] for found in counts.values()))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
