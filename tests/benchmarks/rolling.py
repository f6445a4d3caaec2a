"""Compare the CPU time of a weighted rolling test with that of another checkout.

python tests/benchmarks/rolling.py DATA_FOLDER OTHER_CHECKOUT
"""

import argparse
import os
import re
import subprocess
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd

WINDOW = 240


def measure(folder):
    """Print the name, the seconds, the windows and those certified, for each kind of test."""
    import rp_teach as rp

    # Arrays, since checking labels is paid once in a real test, but here in every stretch.
    example = rp.load_example().loc["1963-11":].to_numpy()
    large = pd.read_csv(folder / "anomalies370_excess.csv", index_col=0).to_numpy()
    rp.pricing.backtest(
        example[: WINDOW + 2], 3, 11, "inverse_covariance", progress=False
    )  # Imports
    for X, weight, length in [
        (example, "inverse_covariance", 16),
        (example, "inverse_variance", 16),
        (large, "inverse_covariance", 2),
    ]:
        firsts = range(20, 400, 100)  # Stretches from all through the sample.
        began = time.process_time()
        with warnings.catch_warnings(record=True, action="always") as caught:
            for first in firsts:
                stretch = X[first : first + WINDOW + length]
                rp.pricing.backtest(stretch, 3, 11, weight, WINDOW, progress=False)
        seconds, total = time.process_time() - began, len(firsts) * length
        warned = sum(int(re.match(r"\d+", str(warning.message))[0]) for warning in caught)
        print(f"{X.shape[1]} portfolios, {weight};{seconds};{total};{total - warned}")


def run(checkout, folder):
    settings = {"PYTHONPATH": str(checkout), "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    command = [sys.executable, __file__, str(folder)]
    lines = subprocess.check_output(command, env=os.environ | settings, text=True).splitlines()
    rows = {name: list(map(float, rest)) for name, *rest in (line.split(";") for line in lines)}
    return pd.DataFrame(rows, ["seconds", "windows", "certified"]).T


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds anomalies370_excess.csv")
    parser.add_argument("other", type=Path, nargs="?", help="another commit's files")
    arguments = parser.parse_args()
    if arguments.other is None:
        measure(arguments.folder)
    else:
        checkouts = {"this": Path(__file__).parents[2], "other": arguments.other}
        with ThreadPoolExecutor() as pool:  # Side by side, so that both meet the same load.
            tables = pool.map(run, checkouts.values(), [arguments.folder] * 2)
        table = pd.concat(tables, axis=1, keys=list(checkouts))
        table["speed-up"] = table["other", "seconds"] / table["this", "seconds"]
        print(table.round(2).to_string())
