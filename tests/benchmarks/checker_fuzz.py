"""The checker's property test, at length: python tests/benchmarks/checker_fuzz.py [COUNT [SEED]].

A claim counts as a fault if sympy or a further search contradicts its verdict.
"""

import sys
import traceback
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.random_families import KINDS

COLUMNS = ["proved", "refuted", "undecided", "ill-formed", "fault"]


def main(count=1000, first=0):
    print(f"| Claims | {' | '.join(COLUMNS)} |\n|---|{'---:|' * len(COLUMNS)}")
    faults = 0
    for kind, (examine, relations) in KINDS.items():
        counts = Counter()
        for seed in range(first, first + (count if kind.startswith("identities") else count // 3)):
            try:
                counts[examine(seed, relations)] += 1
            except Exception:
                counts["fault"] += 1
                print(f"{kind}, seed {seed}:\n{traceback.format_exc()}", file=sys.stderr)
        print(f"| {kind} | {' | '.join(str(counts[key]) for key in COLUMNS)} |", flush=True)
        faults += counts["fault"]
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
