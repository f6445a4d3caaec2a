"""Choose K and eta by how each choice has done out of sample so far."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rp_teach.pricing.measures import sharpe_ratio
from rp_teach.pricing.rolling import Backtest

Setting = tuple[int, float]  # K and eta


@dataclass(frozen=True, eq=False)
class Validation:
    """The out-of-sample Sharpe ratio of each K (rows) and eta (columns), and the best pair.

    The best score flatters its pair, having been picked from many. For a fair figure give
    the same lists to `evaluate`, which chooses afresh in each month from earlier months alone.
    """

    scores: pd.DataFrame
    n_factors: int
    eta: float


def compare(tests: dict[Setting, Backtest]) -> Validation:
    """Score every setting on all its months."""
    scores = pd.Series({setting: sharpe_ratio(test.returns) for setting, test in tests.items()})
    K, eta = scores.idxmax()
    table = scores.unstack().rename_axis(index="n_factors", columns="eta")
    return Validation(table, int(K), float(eta))


def follow_leader(tests: dict[Setting, Backtest], validation: int) -> Backtest:
    """Use in each month the setting with the best Sharpe ratio over all earlier months.

    The first `validation` months only build that record. Ties go to the earlier setting.
    """
    settings, runs = list(tests), list(tests.values())
    returns = pd.concat([run.returns for run in runs], axis=1, ignore_index=True)
    record = (returns.expanding().mean() / returns.expanding().std()).shift(1)
    leaders = record.fillna(-np.inf).to_numpy().argmax(axis=1)
    chosen = list(enumerate(leaders))[validation:]
    dates = returns.index[validation:]
    errors = [run.errors.to_numpy() for run in runs]
    return Backtest(
        pd.Series([returns.iat[t, k] for t, k in chosen], dates),
        pd.DataFrame([errors[k][t] for t, k in chosen], dates, runs[0].errors.columns),
        pd.DataFrame([settings[k] for _, k in chosen], dates, ["n_factors", "eta"]),
    )
