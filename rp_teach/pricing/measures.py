"""The three measures of a factor model, as Lettau and Pelger define them."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rp_teach.pricing.panels import checked_series

IDIOSYNCRATIC = ("pooled", "mean_ratio")
SAMPLES = ["in_sample", "out_of_sample"]


def sharpe_ratio(returns: ArrayLike) -> float:
    """Return the mean of a series of excess returns over its standard deviation, per period."""
    values = checked_series(returns, "returns").to_numpy()
    if not np.isfinite(values).all():
        raise ValueError("returns has missing or infinite values. Drop them first.")
    if len(values) < 2 or not np.ptp(values):
        raise ValueError("returns never change, so they have no Sharpe ratio.")
    return float(values.mean() / values.std(ddof=1))


def tangency_weights(F: np.ndarray) -> np.ndarray:
    """Return Cov(F)^-1 mean(F), the (K,) mix of the (T, K) factors with the best Sharpe ratio."""
    check_independent(F)
    return np.linalg.solve(np.atleast_2d(np.cov(F, rowvar=False)), F.mean(axis=0))


def check_independent(F: np.ndarray) -> None:
    """Refuse factors of which some mix does not move, since no regression can tell them apart."""
    rank = np.linalg.matrix_rank(F - F.mean(axis=0), tol=1e-8 * np.linalg.norm(F))
    if rank < F.shape[1]:
        raise ValueError(
            f"The {F.shape[1]} factors vary in only {rank} directions over these {len(F)} dates. "
            "Use fewer factors."
        )


def betas(X: np.ndarray, F: np.ndarray) -> np.ndarray:
    """Return the (N, K) slopes of returns X (T, N) on factors F (T, K) and an intercept."""
    return (np.linalg.pinv(F - F.mean(axis=0)) @ (X - X.mean(axis=0))).T


def score(X: np.ndarray, strategy: ArrayLike, errors: ArrayLike, idiosyncratic: str) -> pd.Series:
    """Return the measures for the (T,) returns of a strategy and the (T, N) errors in X.

    An asset's alpha is the mean of its errors. The last two measures are in percent.
    """
    errors = np.asarray(errors)
    left, total = errors.var(axis=0), X.var(axis=0)
    if idiosyncratic == "mean_ratio" and not np.ptp(X, axis=0).all():
        raise ValueError("idiosyncratic='mean_ratio' divides by each variance, and one is zero.")
    share = left.sum() / total.sum() if idiosyncratic == "pooled" else (left / total).mean()
    return pd.Series(
        {
            "sharpe": sharpe_ratio(strategy),
            "rms_alpha": 100 * np.sqrt(np.mean(errors.mean(axis=0) ** 2)),
            "idiosyncratic": 100 * share,
        }
    )


def score_in_sample(X: np.ndarray, F: np.ndarray, idiosyncratic: str) -> pd.Series:
    """Return the measures when the dates that are scored also estimate the mix and the betas."""
    return score(X, F @ tangency_weights(F), X - F @ betas(X, F).T, idiosyncratic)
