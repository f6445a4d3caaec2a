"""How often does sharpe_test reject, at the 5% level, two Sharpe ratios that are equal?

python tests/benchmarks/sharpe_test.py
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.paired_returns import KINDS, rejections

TRIALS, DRAWS = 2000, 499

if __name__ == "__main__":
    print(f"| Periods | Correlation | {' | '.join(KINDS)} |\n{'|---' * (2 + len(KINDS))}|")
    for T, correlation in [(24, 0.5), (120, 0.5)]:
        cells = [f"{rejections(kind, T, correlation, TRIALS, DRAWS):.1%}" for kind in KINDS]
        print(f"| {T} | {correlation} | {' | '.join(cells)} |", flush=True)
