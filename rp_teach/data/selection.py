"""Cut a table of returns down to a range of dates with nothing missing."""

import pandas as pd

from rp_teach.data.dates import frequency, readings

DROPS = ("dates", "assets", "months")


def between(returns: pd.DataFrame, start: str | int | None, end: str | int | None) -> pd.DataFrame:
    """Return the rows from `start` to `end`, both included. Each is a year, a month or a day."""
    by_day = frequency(returns.index) in ("daily", "weekly")
    kept = returns
    if start is not None:
        kept = kept[kept.index >= _period(str(start), by_day).start_time]
    if end is not None:
        kept = kept[kept.index <= _period(str(end), by_day).end_time]
    if not len(kept):
        raise ValueError(
            f"No date lies from {start or 'the start'} to {end or 'the end'}: the returns run "
            f"from {returns.index[0].date()} to {returns.index[-1].date()}."
        )
    return kept


def drop_missing(returns: pd.DataFrame, drop: str | None) -> pd.DataFrame:
    """Leave out the "dates" or the "assets" with a missing return, or refuse if not told which.

    "months" is another name for "dates".
    """
    if drop not in (None, *DROPS):
        raise ValueError(f"drop is {drop!r}, but must be 'dates' or 'assets'.")
    options = {"dates": returns.dropna(), "assets": returns.dropna(axis="columns")}
    drop = "dates" if drop == "months" else drop
    missing = returns.isna()
    if not missing.any(axis=None):
        return returns
    if drop is not None and not options[drop].empty:
        return options[drop]
    date = missing.any(axis="columns").idxmax()
    raise ValueError(
        f"Returns are missing ({missing.sum().sum():,} in all), the first for "
        f"{missing.loc[date].idxmax()!r} at {date.date()}. Setting drop (--drop) to 'dates' "
        f"keeps {len(options['dates'])} of {len(returns)} dates, and 'assets' keeps "
        f"{options['assets'].shape[1]} of {returns.shape[1]} assets. A later start may keep more."
    )


def _period(text: str, by_day: bool) -> pd.Period:
    """Return the span that a date names. In monthly data, a day stands for its month."""
    reading = readings(text).get(None)
    if reading is None or reading.year < 100 or reading.precision == "serial":
        raise ValueError(f"{text!r} is not a plain date. Write 1963, 1963-07 or 1963-07-31.")
    span = {"year": "Y", "quarter": "Q", "month": "M", "day": "D" if by_day else "M"}
    day = pd.Timestamp(reading.year, reading.month, reading.day or 1)
    return day.to_period(span[reading.precision])
