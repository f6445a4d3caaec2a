"""The rolling test: estimate on a window, score the next month, move on by one month."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from tqdm import tqdm

from rp_teach.pricing.measures import SAMPLES, betas, score, score_in_sample, tangency_weights

PROGRESS_AFTER_SECONDS = 2


@dataclass(frozen=True, eq=False)
class Backtest:
    """What happened in each month out of sample.

    Attributes:
        returns: The return on the mix of factors that was best in the window before.
        errors: (months, N) returns less their projection on that window's betas.
        choices: The `n_factors` and `eta` used in each month; None for given factors.
    """

    returns: pd.Series
    errors: pd.DataFrame
    choices: pd.DataFrame | None = None


def with_progress(months: range, progress: bool, label: str) -> Iterable[int]:
    """Count through the months, with a progress bar once the run has proved long."""
    return tqdm(
        months, label, leave=False, unit="month", delay=PROGRESS_AFTER_SECONDS, disable=not progress
    )


def roll(
    panel: pd.DataFrame,
    window: int,
    factors_for: Callable[[int], np.ndarray],
    months: Iterable[int],
) -> Backtest:
    """Test each month t on the `window` months before it.

    `factors_for(t)` gives the (window + 1, K) factors of those months and of month t.
    """
    X = panel.to_numpy()
    returns, errors = [], []
    for t in months:
        F = factors_for(t)
        past, now = F[:-1], F[-1]
        returns.append(now @ tangency_weights(past))
        B = betas(X[t - window : t], past)
        errors.append(X[t] - B @ np.linalg.lstsq(B, X[t], rcond=None)[0])
    dates = panel.index[window:]
    return Backtest(pd.Series(returns, dates), pd.DataFrame(errors, dates, panel.columns))


def score_table(
    panel: pd.DataFrame, F: np.ndarray, test: Backtest, idiosyncratic: str
) -> pd.DataFrame:
    """Return the measures in sample, for the (T, K) factors F, and out of sample, for a test."""
    X = panel.to_numpy()
    inside = score_in_sample(X, F, idiosyncratic)
    outside = score(X[-len(test.returns) :], test.returns, test.errors, idiosyncratic)
    return pd.DataFrame([inside, outside], SAMPLES)
