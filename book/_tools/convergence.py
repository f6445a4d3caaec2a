"""Redraw the appendix's Figures 6 and 7 on the real 25 and 370 portfolios.

    python book/_tools/convergence.py DATA_FOLDER

The folder holds anomalies370_excess.csv, french/25_Portfolios_5x5.CSV and
french/F-F_Research_Data_Factors.CSV. The figures and their numbers go to book/figures.
"""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import rp_teach as rp
from rp_teach.display import use_book_style

FIGURES = Path(__file__).parents[1] / "figures"
K, ETA, WEIGHT, STARTS = 4, 10, "inverse_covariance", 10


def read_panels(folder: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the excess returns of both sets of portfolios, up to the end of 2017."""
    anomalies = rp.read_returns(folder / "anomalies370_excess.csv", units="decimal")
    size_value = rp.read_returns(folder / "french" / "25_Portfolios_5x5.CSV")
    factors = rp.read_returns(folder / "french" / "F-F_Research_Data_Factors.CSV")
    return rp.excess_returns(size_value.loc["1963-11":"2017-12"], factors), anomalies


def study(returns: pd.DataFrame) -> list[list[int]]:
    """Draw one panel for each T, and return a row of numbers for each."""
    N, rows = returns.shape[1], []
    figure, panels = plt.subplots(1, 3, sharey=True, figsize=(6.8, 3.2))
    for axes, T in zip(panels, (60, 240, 600), strict=True):
        X = returns.iloc[-T:]
        best = rp.fit(X, K, ETA, WEIGHT)
        assert best.certified
        starts = np.random.default_rng(0).normal(size=(STARTS, N, K))
        runs = [rp.als(X, start, ETA, best.V) for start in starts]
        for run in runs:
            axes.semilogy(np.maximum(run.history / best.objective - 1, 1e-16), "C0", linewidth=0.8)
        axes.set(title=f"N = {N}, T = {T}", xlabel="sweep", ylim=(1e-12, 1e2))
        sweeps = [run.n_sweeps for run in runs]
        reached = sum(run.objective <= best.objective * (1 + 1e-9) for run in runs)
        rows.append([N, T, STARTS, reached, min(sweeps), max(sweeps), best.n_sweeps])
    panels[0].set_ylabel(r"excess objective $\phi/\phi^* - 1$")
    figure.savefig(FIGURES / f"convergence-{N}.png", dpi=144)
    return rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    use_book_style()
    table = pd.DataFrame(
        [row for returns in read_panels(parser.parse_args().folder) for row in study(returns)],
        columns=["N", "T", "starts", "at_minimum", "fewest_sweeps", "most_sweeps", "fit_sweeps"],
    )
    table.to_csv(FIGURES / "convergence.csv", index=False, lineterminator="\n")
    print(table.to_string(index=False))
