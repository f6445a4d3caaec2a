"""What the strategies would have earned, each held at the same risk."""

from collections.abc import Mapping
from itertools import cycle
from typing import TYPE_CHECKING

import pandas as pd

from rp_teach.data.periods import as_dates, span
from rp_teach.pricing.captions import captioned
from rp_teach.pricing.comparison import on_common_dates
from rp_teach.pricing.rolling import Backtest

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def wealth(
    tests: Backtest | Mapping[str, Backtest],
    volatility: float = 0.1,
    periods_per_year: float | None = None,
) -> pd.DataFrame:
    """Return what 1 grows to in each backtest's `scaled_returns`, on the dates that all share.

    The returns are excess returns, so this is wealth as a multiple of the risk-free asset's.
    Nothing is charged for trading. A loss of 100% or more leaves 0 for good.
    """
    named = {"strategy": tests} if isinstance(tests, Backtest) else tests
    is_named = isinstance(named, Mapping) and all(isinstance(t, Backtest) for t in named.values())
    if not is_named or isinstance(volatility, Backtest):
        raise ValueError('Give backtests by name, as in {"PCA": pricing.backtest(X, 3, 0)}.')
    scaled = {
        name: test.scaled_returns(volatility, periods_per_year) for name, test in named.items()
    }
    grown = (1 + on_common_dates(scaled)).clip(lower=0).cumprod()
    dates = as_dates(grown.index)
    return captioned(
        grown if dates is None else grown.set_axis(dates),
        f"Dates: {span(grown.index)}.",
        f"Wealth over the risk-free asset's. Target volatility: {100 * volatility:g}% a year.",
    )


def plot_wealth(
    tests: Backtest | Mapping[str, Backtest],
    volatility: float = 0.1,
    periods_per_year: float | None = None,
) -> "Figure":
    """Draw `wealth` on a logarithmic axis, one line for each backtest."""
    from rp_teach import plots  # Evaluating a model must not load matplotlib.

    table = wealth(tests, volatility, periods_per_year)
    figure = plots.new_figure(6.4, 3.8)
    axes = figure.subplots()
    for (name, values), style in zip(table.items(), cycle(plots.LINE_STYLES)):
        axes.semilogy(table.index, values, linestyle=style, label=str(name))
    axes.axhline(1, color="0.6", linewidth=0.6)
    axes.set_ylabel("wealth / risk-free asset's")
    axes.set_title(f"{span(table.index)}, target volatility {100 * volatility:g}% a year", size=10)
    plots.plain_log_ticks(axes)
    plots.short_date_ticks(axes)
    for text in axes.legend().get_texts():
        text.set_parse_math(False)
    return figure
