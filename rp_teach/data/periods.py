"""What the row labels of a table say about time: its dates, their spacing, and their names."""

import numpy as np
import pandas as pd

from rp_teach.data.dates import frequency, parse_dates, precision

PERIODS_A_YEAR = {"daily": 252, "weekly": 52, "monthly": 12, "quarterly": 4, "annual": 1}
_NOUNS = {"daily": "day", "weekly": "week", "monthly": "month", "quarterly": "quarter"}
_NOUNS["annual"] = "year"


def as_dates(index: pd.Index) -> pd.DatetimeIndex | None:
    """Return the dates that labels such as 196307, "Jul 1963" or (1963, 7) name, or else None."""
    if isinstance(index, pd.PeriodIndex):
        return index.to_timestamp(how="end").normalize()
    if isinstance(index, pd.DatetimeIndex):
        return index.tz_localize(None)
    levels = [index.get_level_values(k) for k in range(index.nlevels)]
    texts = ["-".join(parts) for parts in zip(*map(_texts, levels), strict=True)]
    # A label such as 40000 may only number a row.
    if not texts or not all(precision(text) not in (None, "serial") for text in texts):
        return None
    try:
        return parse_dates(texts, lambda row: f"row {row}")
    except ValueError as error:
        cause = str(error).partition(". ")[0]
        message = f"In the index, {cause}. Give one row for each date, with a DatetimeIndex."
        raise ValueError(message) from None


def _texts(level: pd.Index) -> list[str]:
    is_quarter = str(level.name).lower() in ("q", "qtr", "quarter") and level.dtype.kind in "iuf"
    return ["q" * is_quarter + str(label).removesuffix(".0") for label in level]


def spacing(index: pd.Index) -> str | None:
    """Return "daily", "monthly" and so on, or None if the labels do not say."""
    dates = _dates_if_any(index)
    return None if dates is None else frequency(dates)


def period_name(index: pd.Index) -> str:
    """Return what one row is: "day", "week", "month", "quarter", "year" or just "period"."""
    return _NOUNS.get(spacing(index) or "", "period")


def span(index: pd.Index) -> str:
    """Return, for example, "1983-11 to 2017-03 (401 months)"."""
    dates = _dates_if_any(index)
    if dates is None:
        return f"rows {index[0]} to {index[-1]} ({len(index):,} periods)"
    name = period_name(dates)
    spelling = {"year": "%Y", "quarter": "%Y-%m", "month": "%Y-%m"}.get(name, "%Y-%m-%d")
    return f"{dates.min():{spelling}} to {dates.max():{spelling}} ({len(index):,} {name}s)"


def matching_labels(index: pd.Index) -> pd.Index:
    """Return labels to match on: months for monthly data, whichever day stands for them."""
    dates = as_dates(index)
    if dates is None or frequency(dates) not in ("monthly", "quarterly", "annual"):
        return index if dates is None else dates
    return dates.to_period("M")


def check_order(index: pd.Index, name: str) -> None:
    """Refuse labels that do not run forward in time. Only pandas' own row numbers are exempt."""
    order = as_dates(index)
    if order is None:
        is_number = index.dtype.kind in "iuf" and not (index.name is None and index.min() == 0)
        if not is_number and index.nlevels == 1:
            return
    labels = (index if order is None else order).to_numpy()
    backward = np.flatnonzero(~(labels[1:] > labels[:-1]))
    if len(backward):
        before, after = (label_text(index[backward[0] + k]) for k in (0, 1))
        other = " If they only number the rows, use reset_index(drop=True)." * (order is None)
        raise ValueError(
            f"The dates of {name} must increase, but {after} follows {before}. "
            f"Sort {name} by date, with one row for each.{other}"
        )


def label_text(label: object) -> str:
    """Return a row's label as a message shows it."""
    if isinstance(label, tuple):
        return f"({', '.join(map(label_text, label))})"
    return str(label).removesuffix(" 00:00:00")


def _dates_if_any(index: pd.Index) -> pd.DatetimeIndex | None:
    try:
        dates = as_dates(index)
    except ValueError:
        return None
    return None if dates is None or dates.hasnans else dates
