"""What an estimated model has to beat: named factors, and a portfolio that uses no factors."""

from typing import Any

import numpy as np
import pandas as pd

from rp_teach.model.weights import shrunk_covariance
from rp_teach.pricing.measures import IDIOSYNCRATIC, SAMPLES, sharpe_ratio
from rp_teach.pricing.panels import (
    aligned_factors,
    check_choice,
    checked_panel,
    checked_window,
    first_scored,
)
from rp_teach.pricing.rolling import Backtest, roll, score_table, with_progress, with_samples

MODELS = {"CAPM": ["Mkt-RF"], "three-factor": ["Mkt-RF", "SMB", "HML"]}


def backtest_factors(
    X: Any, factors: Any, window: int = 240, *, start: Any = None, progress: bool = True
) -> Backtest:
    """Return the `backtest` of given (T, K) factors, which are excess returns."""
    panel, F = checked_panel(X), aligned_factors(X, factors)
    window = checked_window(window, panel.index, F.shape[1])
    first = first_scored(start, panel.index, window)
    rows = with_progress(panel.index, first, progress, "Given factors")
    return roll(panel, window, lambda t: F[t - window : t + 1], rows)


def evaluate_factors(
    X: Any,
    factors: Any,
    window: int = 240,
    *,
    idiosyncratic: str = "pooled",
    start: Any = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Return the table of `evaluate` for given (T, K) factors, which are excess returns."""
    check_choice(idiosyncratic, "idiosyncratic", IDIOSYNCRATIC)
    test = backtest_factors(X, factors, window, start=start, progress=progress)
    return score_table(checked_panel(X), aligned_factors(X, factors), test, idiosyncratic)


def backtest_benchmarks(
    X: Any, factors: pd.DataFrame, window: int = 240, *, start: Any = None, progress: bool = True
) -> dict[str, Backtest]:
    """Return the backtests behind `benchmarks`, named "CAPM" and "three-factor"."""
    return {
        model: backtest_factors(X, F, window, start=start, progress=progress)
        for model, F in _named_models(factors).items()
    }


def benchmarks(
    X: Any,
    factors: pd.DataFrame,
    window: int = 240,
    *,
    idiosyncratic: str = "pooled",
    start: Any = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Return the tables of the CAPM and of Fama and French's three factors, one above the other.

    `factors` has the columns Mkt-RF, SMB and HML, as `load_example_factors` and French's file do.
    """
    tables = {
        model: evaluate_factors(
            X, F, window, idiosyncratic=idiosyncratic, start=start, progress=progress
        )
        for model, F in _named_models(factors).items()
    }
    return pd.concat(tables)


def backtest_tangency(
    X: Any, window: int = 240, *, start: Any = None, progress: bool = True
) -> Backtest:
    """Return the backtest of holding C^-1 mu of the assets, with C the shrunk covariance."""
    panel = checked_panel(X)
    values, window = panel.to_numpy(), checked_window(window, panel.index, 1)
    first = first_scored(start, panel.index, window)
    returns, volatility = [], []
    for t in with_progress(panel.index, first, progress, "Tangency portfolio"):
        past = values[t - window : t]
        weights = _shrunk_tangency(past)
        returns.append(values[t] @ weights)
        volatility.append((past @ weights).std(ddof=1))
    dates = panel.index[first:]
    return Backtest(pd.Series(returns, dates), None, pd.Series(volatility, dates))


def evaluate_tangency(
    X: Any, window: int = 240, *, start: Any = None, progress: bool = True
) -> pd.DataFrame:
    """Return the Sharpe ratios of the portfolio of `backtest_tangency`.

    It uses no factors, so it has no alphas and no residuals: `sharpe` is the only column.
    """
    panel, test = checked_panel(X), backtest_tangency(X, window, start=start, progress=progress)
    values = panel.to_numpy()
    samples = values @ _shrunk_tangency(values), test.returns.to_numpy()
    return with_samples(pd.DataFrame({"sharpe": map(sharpe_ratio, samples)}, SAMPLES), panel, test)


def _named_models(factors: pd.DataFrame) -> dict[str, pd.DataFrame]:
    columns = getattr(factors, "columns", ())
    if absent := [name for name in MODELS["three-factor"] if name not in columns]:
        raise ValueError(f"factors lacks the columns {absent}. For others, use evaluate_factors.")
    return {model: factors[names] for model, names in MODELS.items()}


def _shrunk_tangency(X: np.ndarray) -> np.ndarray:
    return np.linalg.solve(shrunk_covariance(X), X.mean(axis=0))
