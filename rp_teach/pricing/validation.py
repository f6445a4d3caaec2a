"""Choose K and eta by how each choice has done out of sample so far."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rp_teach.data.periods import period_name, span
from rp_teach.pricing.captions import captioned
from rp_teach.pricing.measures import sharpe_ratio
from rp_teach.pricing.rolling import Backtest

Setting = tuple[int, float]  # K and eta


@dataclass(frozen=True, eq=False)
class Validation:
    """The out-of-sample Sharpe ratio of each K (rows) and eta (columns), and the best pair.

    The best score flatters its pair, having been picked from many. For a fair figure give
    the same lists to `evaluate`, which chooses afresh in each period from earlier ones alone.
    """

    scores: pd.DataFrame
    n_factors: int
    eta: float


def score_settings(tests: dict[Setting, Backtest]) -> Validation:
    """Score every setting on all its dates."""
    scores = pd.Series({key: sharpe_ratio(test.returns.to_numpy()) for key, test in tests.items()})
    K, eta = scores.idxmax()
    table = scores.unstack().rename_axis(index="n_factors", columns="eta")
    dates = tests[K, eta].returns.index
    units = f"Sharpe ratios are per {period_name(dates)}."
    return Validation(captioned(table, f"Out of sample: {span(dates)}.", units), int(K), float(eta))


def follow_leader(tests: dict[Setting, Backtest], held_back: int) -> Backtest:
    """Use in each period the setting with the best Sharpe ratio over all earlier ones.

    The first `held_back` periods only build that record. Ties go to the earlier setting.
    """
    settings, runs = list(tests), list(tests.values())
    returns = pd.concat([run.returns for run in runs], axis=1, ignore_index=True)
    record = (returns.expanding().mean() / returns.expanding().std()).shift(1)
    leaders = record.fillna(-np.inf).to_numpy().argmax(axis=1)
    rows, dates = np.arange(held_back, len(returns)), returns.index[held_back:]

    def chosen(field: str) -> np.ndarray:
        return np.array([getattr(run, field) for run in runs])[leaders[rows], rows]

    return Backtest(
        pd.Series(chosen("returns"), dates),
        pd.DataFrame(chosen("errors"), dates, pd.DataFrame(runs[0].errors).columns),
        pd.Series(chosen("volatility"), dates),
        pd.DataFrame([settings[k] for k in leaders[rows]], dates, ["n_factors", "eta"]),
    )
