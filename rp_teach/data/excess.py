"""Subtract the risk-free rate, date by date."""

import re
from numbers import Real

import pandas as pd

from rp_teach.data.dates import frequency
from rp_teach.data.guards import check_labelled, missing_code
from rp_teach.data.periods import PERIODS_A_YEAR

_RATE_NAME = re.compile(r"(?:r_?f|risk[-_ ]?free\w*|t-?bills?)(?![a-z0-9])", re.I)
_EXCESS_NAME = re.compile(r".+[-_ ]rf|mktrf|smb|hml|rmw|cma|mom|umd", re.I)
MAX_ANNUAL_RATE = 0.25


def excess_returns(
    returns: pd.DataFrame, risk_free: pd.Series | pd.DataFrame | str
) -> pd.DataFrame:
    """Return (T, N) `returns` less the risk-free rate of the same dates, all in decimals.

    `risk_free` is the rate earned in each period: a Series, a table with one column or with a
    column named RF, or the name of a column of `returns`, which is then left out of the result.
    Monthly data match by month, whichever day stands for it. Every date needs a rate.
    """
    if isinstance(risk_free, str):
        if risk_free not in returns.columns:
            raise ValueError(f"risk_free names the column {risk_free!r}, which returns lacks.")
        returns, risk_free = returns.drop(columns=risk_free), returns[risk_free]
    if isinstance(risk_free, Real):
        raise ValueError(
            "risk_free is one number, but needs a rate for each date. For a constant decimal "
            "rate a period, use pd.Series(rate, returns.index)."
        )
    rate = _rate_column(risk_free)
    dates, rate_dates = _dates(returns, "returns"), _dates(rate, "risk_free")
    _refuse_subtracting_twice(returns)
    check_labelled(returns, "returns", decimal=True)
    spacing, rate_spacing = frequency(dates), frequency(rate_dates)
    if spacing and rate_spacing and spacing != rate_spacing:
        raise ValueError(
            f"The returns are {spacing} but the risk-free rate is {rate_spacing}. "
            f"Give a {spacing} rate."
        )
    spacing = spacing or rate_spacing or "monthly"
    period = "D" if spacing in ("daily", "weekly") else "M"
    periods, rate_periods = dates.to_period(period), rate_dates.to_period(period)
    for name, index in [("returns", periods), ("risk_free", rate_periods)]:
        if index.has_duplicates:
            raise ValueError(f"{name} repeats the date {index[index.duplicated()][0]}.")
    aligned = rate.set_axis(rate_periods).reindex(periods)
    if aligned.isna().any():
        absent = periods[aligned.isna().to_numpy()]
        raise ValueError(
            f"The risk-free rate is missing on {len(absent)} of the {len(periods)} dates, from "
            f"{absent.min()} to {absent.max()}. It runs from {rate_periods.min()} to "
            f"{rate_periods.max()}. Shorten the returns, or give a rate that covers them."
        )
    if code := missing_code(aligned.to_frame(), 1):
        raise ValueError(f"In risk_free, {code}")
    # The highest year: a long spell of low rates would hide wrong units in the overall mean.
    highest = aligned.rolling(min(PERIODS_A_YEAR[spacing], len(aligned))).mean().max()
    annual = highest * PERIODS_A_YEAR[spacing]
    if annual > MAX_ANNUAL_RATE:
        raise ValueError(
            f"The risk-free rate reaches {highest:.4g} a period, or {annual:.0%} a year. "
            "Give the decimal rate earned in each period, not a percentage or an annual yield. "
            f"Divide an annual yield by {PERIODS_A_YEAR[spacing]}. "
            "If it really is this high, use returns.sub(rate, axis=0)."
        )
    return returns.sub(aligned.to_numpy(), axis=0)


def rate_columns(table: pd.DataFrame) -> list[str]:
    """Return the columns whose names, such as RF, mark a risk-free rate."""
    return [name for name in table.columns if _RATE_NAME.match(str(name))]


def refuse_rate_as_asset(X: pd.DataFrame) -> None:
    """Refuse a column that is named as the rate and is as quiet as one. RF is a ticker too."""
    if names := rate_columns(X):
        spread = X.astype(float).std()
        if (spread[names] < spread.median() / 4).any():
            raise ValueError(
                f"X holds {names}, and the risk-free rate is no asset. Subtract it with "
                f"rp.excess_returns(X, {names[0]!r}), or drop it if the returns are already excess."
            )


def _rate_column(risk_free: pd.Series | pd.DataFrame) -> pd.Series:
    if isinstance(risk_free, pd.DataFrame):
        names = rate_columns(risk_free)
        if not names and not _excess_columns(risk_free):
            names = list(risk_free.columns)
        if len(names) != 1:
            raise ValueError(
                f"The risk-free table has the columns {list(risk_free.columns)[:8]}. "
                "It needs one column that is the rate, or exactly one named RF."
            )
        return risk_free[names[0]]
    return risk_free


def _excess_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in table.columns if _EXCESS_NAME.fullmatch(str(name))]


def _dates(data: pd.Series | pd.DataFrame, name: str) -> pd.DatetimeIndex:
    index = getattr(data, "index", None)
    if isinstance(index, pd.PeriodIndex):
        return index.to_timestamp(how="end").normalize()
    if not isinstance(index, pd.DatetimeIndex):
        raise ValueError(f"{name} needs dates as its index, as read_returns gives.")
    return index.tz_localize(None)


def _refuse_subtracting_twice(returns: pd.DataFrame) -> None:
    if isinstance(returns, pd.DataFrame) and (names := _excess_columns(returns)):
        raise ValueError(
            f"The columns {names} are named as market-less-rate or long-short returns, which are "
            "already excess. Leave them out, or rename them if they are raw returns."
        )
