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
PAIRED = FIGURES / "paired-tests.csv"
SAMPLE = slice("1963-11", "2017-12")


def panels(data: Path) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Return the excess returns of the 25 and the 370 portfolios, and the three factors."""
    factors = rp.read_returns(data / "french" / "F-F_Research_Data_Factors.CSV", table=1)
    raw = rp.read_returns(data / "french" / "25_Portfolios_5x5.CSV", table=1)
    small = rp.excess_returns(raw, factors).loc[SAMPLE]
    large = rp.read_returns(data / "anomalies370_excess.csv", "decimal").loc[SAMPLE]
    return small, large, factors[["Mkt-RF", "SMB", "HML"]]


def studies(data: Path) -> dict[tuple[int, str], Callable[[], pd.DataFrame]]:
    """Return the test behind each row, by the number of assets and the name of the model."""
    small, large, factors = panels(data)
    tests: dict[tuple[int, str], Callable[[], pd.DataFrame]] = {
        (370, "PCA, K = 5"): partial(rp.evaluate, large, 5, 0),
        (370, "RP-PCA, K = 5, eta = 11"): partial(rp.evaluate, large, 5, 11),
        (25, "RP-PCA, K = 3, eta = 21"): partial(rp.evaluate, small, 3, 21),
    }
    for X in (small, large):
        # Proving 410 fits of 370 assets takes minutes, so the large panel goes without.
        weighted = partial(rp.evaluate, X, 3, 11, "inverse_covariance", certify=X is small)
        for model, test in {
            "Three-factor": partial(pricing.evaluate_factors, X, factors),
            "PCA, K = 3": partial(rp.evaluate, X, 3, 0),
            "RP-PCA, K = 3, eta = 11": partial(rp.evaluate, X, 3, 11),
            "PCA-XC, loadings": weighted,
            "PCA-XC, pricing": partial(weighted, portfolio="pricing"),
            "Tangency": partial(pricing.evaluate_tangency, X),
        }.items():
            tests[X.shape[1], model] = test
    return tests


def paired_tests(X: pd.DataFrame, factors: pd.DataFrame) -> pd.DataFrame:
    """Return the chapter's paired tests on one panel, with K = 3 and eta = 11."""
    weighted = partial(pricing.backtest, X, 3, 11, "inverse_covariance")
    plain, by_Z = pricing.backtest(X, 3, 11), weighted(portfolio="pricing")
    pairs = {
        "RP-PCA less PCA": (plain, pricing.backtest(X, 3, 0)),
        "RP-PCA less three-factor": (plain, pricing.backtest_factors(X, factors)),
        "loadings less RP-PCA": (weighted(), plain),
        "pricing weights less RP-PCA": (by_Z, plain),
        "tangency less pricing weights": (pricing.backtest_tangency(X), by_Z),
    }
    tests = pd.DataFrame([pricing.sharpe_test(*pair) for pair in pairs.values()], list(pairs))
    return tests[["difference", "std_error", "p_value"]]


def row(table: pd.DataFrame) -> pd.Series:
    """Return the Sharpe ratio in sample, followed by the measures out of sample."""
    inside = pd.Series({"sharpe_in": table.loc["in_sample", "sharpe"]})
    return pd.concat([inside, table.loc["out_of_sample"]])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    data = parser.parse_args().data
    rows = {key: row(test()) for key, test in studies(data).items()}
    results = pd.DataFrame(rows).T.rename_axis(["assets", "model"]).sort_index()
    results[rows[370, "PCA, K = 5"].index].to_csv(RESULTS, float_format="%.4f", lineterminator="\n")
    small, _, factors = panels(data)
    paired = paired_tests(small, factors).rename_axis("pair")
    paired.to_csv(PAIRED, float_format="%.4f", lineterminator="\n")
    print(f"Wrote {RESULTS} and {PAIRED}")
