"""What an estimated model has to beat: named factors, and a portfolio that uses no factors."""

from typing import Any

import numpy as np
import pandas as pd

from rp_teach.model.weights import shrunk_covariance
from rp_teach.pricing.measures import IDIOSYNCRATIC, SAMPLES, sharpe_ratio
from rp_teach.pricing.panels import aligned_factors, check_choice, checked_panel, checked_window
from rp_teach.pricing.rolling import roll, score_table, with_progress

MODELS = {"CAPM": ["Mkt-RF"], "three-factor": ["Mkt-RF", "SMB", "HML"]}


def evaluate_factors(
    X: Any, factors: Any, window: int = 240, *, idiosyncratic: str = "pooled", progress: bool = True
) -> pd.DataFrame:
    """Return the table of `evaluate` for given (T, K) factors, which are excess returns."""
    check_choice(idiosyncratic, "idiosyncratic", IDIOSYNCRATIC)
    panel, F = checked_panel(X), aligned_factors(X, factors)
    window = checked_window(window, *F.shape)
    months = with_progress(range(window, len(F)), progress, "Given factors")
    test = roll(panel, window, lambda t: F[t - window : t + 1], months)
    return score_table(panel, F, test, idiosyncratic)


def benchmarks(
    X: Any,
    factors: pd.DataFrame,
    window: int = 240,
    *,
    idiosyncratic: str = "pooled",
    progress: bool = True,
) -> pd.DataFrame:
    """Return the tables of the CAPM and of Fama and French's three factors, one above the other.

    `factors` has the columns Mkt-RF, SMB and HML, as `load_example_factors` and French's file do.
    """
    absent = [
        name for name in MODELS["three-factor"] if name not in getattr(factors, "columns", ())
    ]
    if absent:
        raise ValueError(f"factors lacks the columns {absent}. For others, use evaluate_factors.")
    tables = {
        model: evaluate_factors(
            X, factors[names], window, idiosyncratic=idiosyncratic, progress=progress
        )
        for model, names in MODELS.items()
    }
    return pd.concat(tables)


def evaluate_tangency(X: Any, window: int = 240, *, progress: bool = True) -> pd.DataFrame:
    """Return the Sharpe ratios of holding C^-1 mu of the assets, with C the shrunk covariance.

    It uses no factors, so it has no alphas and no residuals: `sharpe` is the only column.
    """
    values = checked_panel(X).to_numpy()
    window = checked_window(window, len(values), 1)
    months = with_progress(range(window, len(values)), progress, "Tangency portfolio")
    outside = [values[t] @ _shrunk_tangency(values[t - window : t]) for t in months]
    inside = values @ _shrunk_tangency(values)
    return pd.DataFrame({"sharpe": [sharpe_ratio(inside), sharpe_ratio(outside)]}, SAMPLES)


def _shrunk_tangency(X: np.ndarray) -> np.ndarray:
    return np.linalg.solve(shrunk_covariance(X), X.mean(axis=0))
