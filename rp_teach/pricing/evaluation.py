"""Test the estimator in and out of sample."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from rp_teach.data.periods import label_text
from rp_teach.model.estimator import fit
from rp_teach.model.inputs import (
    asset_order,
    checked_count,
    checked_eta,
    checked_n_factors,
    checked_returns,
)
from rp_teach.model.result import Fit, FitWarning
from rp_teach.model.weights import weight_matrix
from rp_teach.pricing.measures import IDIOSYNCRATIC
from rp_teach.pricing.panels import (
    PORTFOLIOS,
    check_choice,
    checked_panel,
    checked_window,
    first_scored,
)
from rp_teach.pricing.rolling import Backtest, roll, score_table, with_progress
from rp_teach.pricing.validation import Setting, Validation, follow_leader, score_settings


def evaluate(
    X: Any,
    n_factors: int | Iterable[int],
    eta: float | Iterable[float] = 10,
    weight: Any = "identity",
    window: int = 240,
    *,
    portfolio: str = "loadings",
    idiosyncratic: str = "pooled",
    validation: int = 60,
    start: Any = None,
    certify: bool = True,
    max_bounds: int | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Return `sharpe`, `rms_alpha` and `idiosyncratic`, both `in_sample` and `out_of_sample`.

    The Sharpe ratio is per period; the other two are in percent. The table shows its dates.

    Args:
        X: Decimal excess returns, (T, N), with the earliest date first.
        n_factors: K, or a list of values to choose from.
        eta: The weight on pricing errors, eta = 1 + gamma, or a list of values to choose from.
            With a list, each period uses the pair with the best Sharpe ratio out of sample
            before that period, and the row `in_sample` uses the pair that leads at the end.
        weight: V, as in `fit`. A named weight is estimated anew in each window. A matrix is used
            in every window, so it must not have been estimated from the dates being tested.
        window: How many periods (rows) each estimate uses.
        portfolio: The weights that turn returns into factors: "loadings" for Q, or "pricing"
            for V Q (Q'VQ)^-1. They agree when V = I.
        idiosyncratic: "pooled" divides the sum of residual variances by the sum of variances.
            "mean_ratio" averages the assets' own ratios.
        validation: With a list, how many periods after the first window only inform the choice.
        start: The first date to score out of sample, such as "1989-01". Give tables that you
            compare the same one. The default is the first date possible.
        certify: Whether to search for each window's global minimum, and try to prove it.
        max_bounds: The budget of that search in each window. Since there are hundreds of
            windows, the default is less than `fit` allows: 600,000 / N, and at least 500.
        progress: Whether a run of more than two seconds shows a progress bar.
    """
    check_choice(idiosyncratic, "idiosyncratic", IDIOSYNCRATIC)
    study = _study(X, n_factors, eta, weight, window, portfolio, certify, max_bounds, validation)
    held_back = study.held_back(start)
    tests = study.run(progress)
    best = score_settings(tests)
    whole = fit(study.panel.to_numpy(), best.n_factors, best.eta, study.weight, certify=certify)
    F = factor_returns(study.panel.to_numpy(), whole, portfolio)
    test = follow_leader(tests, held_back)
    return score_table(study.panel, F, test, idiosyncratic, *portfolio_note(whole, portfolio))


def backtest(
    X: Any,
    n_factors: int | Iterable[int],
    eta: float | Iterable[float] = 10,
    weight: Any = "identity",
    window: int = 240,
    *,
    portfolio: str = "loadings",
    validation: int = 60,
    start: Any = None,
    certify: bool = True,
    max_bounds: int | None = None,
    progress: bool = True,
) -> Backtest:
    """Return period by period what `evaluate` sums up as `out_of_sample`. eta = 1 + gamma."""
    study = _study(X, n_factors, eta, weight, window, portfolio, certify, max_bounds, validation)
    held_back = study.held_back(start)
    return follow_leader(study.run(progress), held_back)


def validate(
    X: Any,
    n_factors: int | Iterable[int],
    eta: float | Iterable[float] = 10,
    weight: Any = "identity",
    window: int = 240,
    *,
    portfolio: str = "loadings",
    certify: bool = True,
    max_bounds: int | None = None,
    progress: bool = True,
) -> Validation:
    """Score every pair of K and eta = 1 + gamma out of sample. The arguments are `evaluate`'s."""
    study = _study(X, n_factors, eta, weight, window, portfolio, certify, max_bounds)
    return score_settings(study.run(progress))


def factor_returns(X: Any, fitted: Fit, portfolio: str = "loadings") -> Any:
    """Return the (T, K) returns of the portfolios that stand in for a fit's factors.

    With V != I the fitted factors are no portfolio's returns, so tests use these in their place.
    """
    check_choice(portfolio, "portfolio", PORTFOLIOS)
    returns, weights = checked_returns(X), fitted.portfolio_weights(portfolio)
    if returns.values.shape[1] != len(weights):
        raise ValueError(f"X has {returns.values.shape[1]} assets, and the fit {len(weights)}.")
    if isinstance(weights, pd.DataFrame):
        weights = weights.iloc[asset_order(weights.index, returns, "the fit's loadings")]
    held = returns.values @ np.asarray(weights)
    names = [f"F{k + 1}" for k in range(fitted.n_factors)]
    return held if returns.dates is None else pd.DataFrame(held, returns.dates, names)


def portfolio_note(fitted: Fit, portfolio: str) -> list[str]:
    """Return the line of a caption that says which portfolios are held, if there is a choice."""
    held = "loadings Q" if portfolio == "loadings" else "pricing weights VQ(Q'VQ)^-1"
    return [] if fitted.weight == "identity" else [f"With V != I, the portfolios are the {held}."]


@dataclass(frozen=True, eq=False)
class _Study:
    """The checked arguments of a rolling test."""

    panel: pd.DataFrame
    settings: list[Setting]
    weight: str | np.ndarray
    window: int
    portfolio: str
    certify: bool
    max_bounds: int
    validation: int

    def held_back(self, start: Any) -> int:
        """Return how many periods after the first window are not scored."""
        return first_scored(start, self.panel.index, self.window + self.validation) - self.window

    def run(self, progress: bool) -> dict[Setting, Backtest]:
        """Test every setting, and sum up the windows' warnings in one."""
        notes: list[tuple[float, str]] = []
        with warnings.catch_warnings(action="ignore", category=FitWarning):
            tests = {setting: self._test(setting, progress, notes) for setting in self.settings}
        if notes:
            total = len(tests) * (len(self.panel) - self.window)
            worst = max(notes, key=lambda note: note[0])[1]
            warnings.warn(f"{len(notes)} of {total} fits warned. The worst: {worst}", FitWarning, 3)
        return tests

    def _test(self, setting: Setting, progress: bool, notes: list[tuple[float, str]]) -> Backtest:
        """Test one setting. Add to `notes` each window's warning, with its relative gap."""
        X, (K, eta) = self.panel.to_numpy(), setting
        fit_to = partial(fit, certify=self.certify, max_bounds=self.max_bounds)

        def factors_for(t: int) -> np.ndarray:
            where = f"In the window before {label_text(self.panel.index[t])}"
            try:
                past = fit_to(X[t - self.window : t], K, eta, self.weight)
            except ValueError as error:
                raise ValueError(f"{where}: {error}") from error
            if past.notes:
                gap = past.gap / max(past.objective, 1e-300) if past.converged else np.inf
                notes.append((gap, f"{where} (objective {past.objective:.3g}): {past.notes[0]}"))
            return X[t - self.window : t + 1] @ past.portfolio_weights(self.portfolio)

        label = f"K = {K}, eta = {eta:g} ({self.settings.index(setting) + 1}/{len(self.settings)})"
        rows = with_progress(self.panel.index, self.window, progress, label)
        return roll(self.panel, self.window, factors_for, rows)


def _study(
    X: Any,
    n_factors: Any,
    eta: Any,
    weight: Any,
    window: int,
    portfolio: str,
    certify: bool,
    max_bounds: int | None,
    validation: int | None = None,
) -> _Study:
    check_choice(portfolio, "portfolio", PORTFOLIOS)
    panel = checked_panel(X)
    returns = checked_returns(panel.to_numpy())
    Ks = sorted({checked_n_factors(K, returns) for K in _listed(n_factors, "n_factors")})
    etas = sorted({checked_eta(value) for value in _listed(eta, "eta")})
    settings = [(K, value) for K in Ks for value in etas]
    is_choice = validation is not None and len(settings) > 1
    held_back = checked_count(validation, "validation", 2) if is_choice else 0
    window = checked_window(window, panel.index, Ks[-1], held_back)
    # The windows are plain arrays, so a labelled matrix is put in the assets' order here.
    weight = weight if isinstance(weight, str) else weight_matrix(X, weight)
    if max_bounds is None:  # The cost of a bound grows with the number of assets.
        max_bounds = max(600_000 // panel.shape[1], 500)
    max_bounds = checked_count(max_bounds, "max_bounds", 0)
    return _Study(panel, settings, weight, window, portfolio, certify, max_bounds, held_back)


def _listed(value: Any, name: str) -> list[Any]:
    values = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if not values:
        raise ValueError(f"{name} is empty. Give one value, or a list of values to choose from.")
    return values
