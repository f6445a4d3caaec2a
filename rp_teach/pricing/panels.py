"""Checks on the returns, factors and windows that a test of a factor model starts from."""

from typing import Any

import numpy as np
import pandas as pd

from rp_teach.data.dates import frequency, parse_dates, precision
from rp_teach.data.excess import rate_columns
from rp_teach.model.inputs import checked_count, checked_returns, real_array


def checked_panel(X: Any) -> pd.DataFrame:
    """Return finite (T, N) returns whose dates, if they have any, run forward."""
    returns = checked_returns(X)
    dates = None if returns.dates is None else _as_dates(returns.dates)
    if dates is not None:
        backward = np.flatnonzero(~(dates[1:] > dates[:-1]))
        if len(backward):
            raise ValueError(
                f"The dates of X must increase, but {returns.date_name(backward[0] + 1)} follows "
                f"{returns.date_name(backward[0])}. Sort X by date, with one row for each."
            )
    return pd.DataFrame(returns.values, returns.dates, returns.assets)


def _as_dates(index: pd.Index) -> pd.DatetimeIndex | None:
    """Return the dates for which labels such as 196307 or "Jul 1963" stand, or else None."""
    if isinstance(index, pd.PeriodIndex):
        return index.to_timestamp(how="end").normalize()
    if isinstance(index, pd.DatetimeIndex):
        return index
    texts = [str(label) for label in index]
    # Labels such as 2003 or 40000 may only number the rows.
    if not all(precision(text) in ("day", "month", "quarter") for text in texts):
        return None
    try:
        return parse_dates(texts, lambda row: f"row {row}")
    except ValueError as error:
        cause = str(error).partition(". ")[0]
        message = f"In the index, {cause}. Give one row for each date, with a DatetimeIndex."
        raise ValueError(message) from None


def _periods(index: pd.Index) -> pd.Index:
    """Return labels to match on: months for monthly data, whichever day stands for them."""
    dates = _as_dates(index)
    if dates is None or frequency(dates) not in ("monthly", "quarterly", "annual"):
        return index if dates is None else dates
    return dates.tz_localize(None).to_period("M")


def aligned_factors(X: Any, factors: Any) -> np.ndarray:
    """Return the (T, K) factors of X's rows: by date if both have labels, else by position."""
    table = pd.DataFrame(factors)
    if rates := rate_columns(table):
        raise ValueError(f"factors holds {rates}, and the risk-free rate is no factor. Drop it.")
    if isinstance(X, pd.DataFrame) and isinstance(factors, pd.DataFrame | pd.Series):
        wanted, table = _periods(X.index), table.set_axis(_periods(table.index))
        absent = wanted.difference(table.index, sort=False)
        if len(absent):
            raise ValueError(
                f"factors lacks {len(absent)} of the dates of X, the first being {absent[0]}. "
                "Shorten X, or give factors with the same dates."
            )
        table = table.loc[wanted]
    if len(table) != len(X) or table.empty:
        raise ValueError(f"factors has shape {table.shape}, but X has {len(X)} rows.")
    F = real_array(table, "factors")
    if not np.isfinite(F).all():
        row, column = np.argwhere(~np.isfinite(F))[0]
        raise ValueError(
            f"Factor {table.columns[column]!r} is missing or infinite at {table.index[row]}."
        )
    return F


def checked_window(window: Any, T: int, K: int, validation: int = 0) -> int:
    """Return a window that can estimate K factors and leaves two months to test."""
    window = checked_count(window, f"window, for {K} factors,", K + 2)
    if window + validation + 2 > T:
        also = f", validation takes {validation}" if validation else ""
        raise ValueError(
            f"X has {T} months, but window is {window}{also}, and the test needs at least 2 more. "
            "Use a shorter window."
        )
    return window


def check_choice(value: Any, name: str, choices: tuple[str, ...]) -> None:
    """Refuse an option that is not among its choices."""
    if value not in choices:
        raise ValueError(f"{name} is {value!r}, but must be one of {', '.join(choices)}.")
