"""Remake the results of Chapter 14 that need data which the project may not redistribute.

    python book/_tools/out_of_sample.py DATA_FOLDER

The folder holds anomalies370_excess.csv (decimal excess returns) and, under french/,
25_Portfolios_5x5.CSV and F-F_Research_Data_Factors.CSV.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

import rp_teach as rp
from rp_teach import pricing

FIGURES = Path(__file__).parents[1] / "figures"
RESULTS = FIGURES / "out-of-sample.csv"
SAMPLE = slice("1963-11", "2017-12")


def studies(data: Path) -> dict[tuple[int, str], Callable[[], pd.DataFrame]]:
    """Return the test behind each row, by the number of assets and the name of the model."""
    factors = rp.read_returns(data / "french" / "F-F_Research_Data_Factors.CSV", table=1)
    raw = rp.read_returns(data / "french" / "25_Portfolios_5x5.CSV", table=1)
    small = rp.excess_returns(raw, factors).loc[SAMPLE]
    large = rp.read_returns(data / "anomalies370_excess.csv", "decimal").loc[SAMPLE]
    tests: dict[tuple[int, str], Callable[[], pd.DataFrame]] = {
        (370, "PCA, K = 5"): partial(rp.evaluate, large, 5, 0),
        (370, "RP-PCA, K = 5, eta = 11"): partial(rp.evaluate, large, 5, 11),
        (25, "RP-PCA, K = 3, eta = 21"): partial(rp.evaluate, small, 3, 21),
    }
    for X in (small, large):
        # Proving 410 fits of 370 assets takes minutes, so the large panel goes without.
        weighted = partial(rp.evaluate, X, 3, 11, "inverse_covariance", certify=X is small)
        for model, test in {
            "Three-factor": partial(pricing.evaluate_factors, X, factors[["Mkt-RF", "SMB", "HML"]]),
            "PCA, K = 3": partial(rp.evaluate, X, 3, 0),
            "RP-PCA, K = 3, eta = 11": partial(rp.evaluate, X, 3, 11),
            "PCA-XC, loadings": weighted,
            "PCA-XC, pricing": partial(weighted, portfolio="pricing"),
            "Tangency": partial(pricing.evaluate_tangency, X),
        }.items():
            tests[X.shape[1], model] = test
    return tests


def row(table: pd.DataFrame) -> pd.Series:
    """Return the Sharpe ratio in sample, followed by the measures out of sample."""
    inside = pd.Series({"sharpe_in": table.loc["in_sample", "sharpe"]})
    return pd.concat([inside, table.loc["out_of_sample"]])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    rows = {key: row(test()) for key, test in studies(parser.parse_args().data).items()}
    results = pd.DataFrame(rows).T.rename_axis(["assets", "model"]).sort_index()
    results[rows[370, "PCA, K = 5"].index].to_csv(RESULTS, float_format="%.4f", lineterminator="\n")
    print(f"Wrote {RESULTS}")
