"""The long run of the reader's fuzz tests: python tests/benchmarks/reading.py [SEEDS]."""

import sys
from importlib import import_module
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parents[1]))
    fuzzing = import_module("support.reading_fuzz")
    count = int(sys.argv[1]) if sys.argv[1:] else 40_000
    print("| Test | Outcome | Count |\n|---|---|---:|")
    for name, counts in [
        ("Scrambled text", fuzzing.fuzz(range(count))),
        ("Print and read back", fuzzing.round_trips(range(count // 4))),
        (
            "A hidden false equation",
            import_module("support.hidden_equations").run(range(count // 4)),
        ),
    ]:
        for outcome, number in sorted(counts.items()):
            print(f"| {name} | {outcome} | {number:,} |")
