"""The long run of the reader's fuzz tests: python tests/benchmarks/reading.py [SEEDS]."""

import sys
from importlib import import_module
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parents[1]))
    fuzzing = import_module("support.reading_fuzz")
    hiding = import_module("support.hidden_equations")
    count = int(sys.argv[1]) if sys.argv[1:] else 3_000
    print("| Test | Outcome | Count |\n|---|---|---:|")
    for name, run in [
        ("A hidden false equation", hiding.run),
        ("Scrambled text", fuzzing.fuzz),
        ("Print and read back", fuzzing.round_trips),
    ]:
        for outcome, number in sorted(run(range(count)).items()):
            print(f"| {name} | {outcome} | {number:,} |", flush=True)
