"""Are the alphas more than noise? One at a time, and all together."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from rp_teach.data.periods import period_name, span
from rp_teach.model.inputs import checked_count
from rp_teach.model.result import Fit
from rp_teach.pricing.captions import captioned
from rp_teach.pricing.evaluation import factor_returns, portfolio_note
from rp_teach.pricing.measures import betas, check_independent
from rp_teach.pricing.panels import aligned_factors, checked_panel


@dataclass(frozen=True)
class GRS:
    """The test's F statistic, its two degrees of freedom, and the chance of one as large.

    `sample` gives the dates, and for a fit the portfolios that were held.
    """

    statistic: float
    df: tuple[int, int]
    p_value: float
    sample: str = field(default="", compare=False)


def alphas(
    X: Any, factors: Any, lags: int | None = None, *, portfolio: str | None = None
) -> pd.DataFrame:
    """Return each asset's `alpha`, `std_error`, `t_stat` and `p_value`, in the units of X.

    Alpha is the intercept of a regression of returns X (T, N) on factors (T, K). The standard
    errors are the classical ones or, given `lags`, Newey and West's (0 gives White's).

    `factors` may be a `Fit`. Its factors are then the returns on its `portfolio`: "loadings",
    the default, or "pricing". Fitted factors that nobody can hold are refused.
    """
    from statsmodels.regression.linear_model import OLS  # Slow to import, and needed only here.

    panel, F, notes = _regression_inputs(X, factors, portfolio)
    design = np.column_stack([np.ones(len(F)), F])
    options = {}
    if lags is not None:
        options = {"cov_type": "HAC", "cov_kwds": {"maxlags": checked_count(lags, "lags", 0)}}
    results = (OLS(returns, design).fit(**options) for returns in panel.to_numpy().T)
    rows = [(r.params[0], r.bse[0], r.tvalues[0], r.pvalues[0]) for r in results]
    table = pd.DataFrame(rows, panel.columns, ["alpha", "std_error", "t_stat", "p_value"])
    units = f"Alphas are in the units of X, per {period_name(panel.index)}."
    return captioned(table, f"Dates: {span(panel.index)}.", units, *notes)


def grs(X: Any, factors: Any, *, portfolio: str | None = None) -> GRS:
    """Test that every alpha is zero, after Gibbons, Ross and Shanken (1989).

    The p-value is exact for independent normal residuals and factors that were fixed before X
    was seen. Factors that are portfolios of X price themselves, so the test counts only the
    directions in which the residuals vary. `factors` may be a `Fit`, as in `alphas`.
    """
    from scipy import stats  # Slow to import, and needed only here.

    panel, F, notes = _regression_inputs(X, factors, portfolio)
    returns, (T, K) = panel.to_numpy(), F.shape
    errors = returns - F @ betas(returns, F).T
    alpha = errors.mean(axis=0)
    _, spread, directions = np.linalg.svd((errors - alpha) / np.sqrt(T), full_matrices=False)
    noise = 1e-9 * np.linalg.norm(returns) / np.sqrt(T)
    rank = int((spread > noise).sum())
    if rank == 0:
        raise ValueError("The factors explain every asset exactly, so there is nothing to test.")
    along = directions[:rank] @ alpha
    if np.linalg.norm(alpha - along @ directions[:rank]) > 1e3 * noise:
        raise ValueError(
            "Some mix of the assets has an alpha and no residual risk, so the statistic is "
            f"infinite. The test needs more {period_name(panel.index)}s ({T}) than assets "
            f"({len(alpha)}) plus factors ({K}), and factors and returns that are both in excess "
            "of the same rate."
        )
    f = F.mean(axis=0)
    squared_sharpe = f @ np.linalg.solve(np.atleast_2d(np.cov(F, rowvar=False, ddof=0)), f)
    df = (rank, T - rank - K)
    statistic = df[1] / df[0] * np.sum((along / spread[:rank]) ** 2) / (1 + squared_sharpe)
    sample = " ".join([f"{span(panel.index)}.", *notes])
    return GRS(float(statistic), df, float(stats.f.sf(statistic, *df)), sample)


def _regression_inputs(
    X: Any, factors: Any, portfolio: str | None
) -> tuple[pd.DataFrame, np.ndarray, list[str]]:
    """Return the returns, the factors, and what a caption must say about a fit's."""
    panel, notes = checked_panel(X, decimal=False), []
    if isinstance(factors, Fit):
        F = np.asarray(factor_returns(X, factors, portfolio or "loadings"))
        notes = portfolio_note(factors, portfolio or "loadings")
        notes.append("The p-values are only a guide if the factors were fitted to these dates.")
    elif portfolio is None:
        F = aligned_factors(X, factors)
    else:
        raise ValueError("portfolio chooses among a fit's portfolios, but factors is not a Fit.")
    if len(F) < F.shape[1] + 2:
        raise ValueError(f"{len(F)} dates are too few for a regression on {F.shape[1]} factors.")
    check_independent(F)
    return panel, F, notes
