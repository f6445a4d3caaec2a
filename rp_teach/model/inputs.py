"""Checks on what the user passes, each with a message that names the cause."""

import os
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rp_teach.data.excess import refuse_rate_as_asset
from rp_teach.data.guards import check_labelled
from rp_teach.data.long import refuse_long_frame

LARGEST = 1e100
"""Returns and weights must be smaller than this, so that their squares can be held."""


class Returns(NamedTuple):
    """A (T, N) array of finite returns, with its labels if it had any."""

    values: np.ndarray
    dates: pd.Index | None
    assets: pd.Index | None

    def asset_name(self, column: int) -> str:
        return f"column {column}" if self.assets is None else f"asset '{self.assets[column]}'"

    def date_name(self, row: int) -> str:
        if isinstance(self.dates, pd.DatetimeIndex) and pd.notna(self.dates[row]):
            return f"{self.dates[row]:%Y-%m-%d}"
        if isinstance(self.dates, pd.PeriodIndex):
            return str(self.dates[row])
        return f"row {row if self.dates is None else self.dates[row]}"


def checked_returns(X: Any, *, decimal: bool = False) -> Returns:
    """Return X as a finite (T, N) array with its labels. With `decimal`, refuse percent."""
    labelled = isinstance(X, pd.DataFrame)
    if labelled:
        refuse_long_frame(X)
    values = real_array(X, "X")
    if values.ndim != 2 or values.size == 0:
        raise ValueError(
            f"X has shape {values.shape}. It needs one row per date and one column per asset, "
            "and at least one of each."
        )
    returns = Returns(values, X.index if labelled else None, X.columns if labelled else None)
    size = max(values.max(), -values.min())
    if not np.isfinite(size):
        bad = np.argwhere(~np.isfinite(values))
        row, column = bad[0]
        kind = "a missing" if np.isnan(values[row, column]) else "an infinite"
        others = f" ({len(bad):,} cells are missing or infinite)" if len(bad) > 1 else ""
        raise ValueError(
            f"X has {kind} value for {returns.asset_name(column)} at {returns.date_name(row)}"
            f"{others}. Drop those dates or those assets: the model needs a full panel."
        )
    if size and not 1 / LARGEST <= size <= LARGEST:
        raise ValueError(
            f"The largest entry of X has size {size:.3g}, outside {1 / LARGEST:g} to {LARGEST:g}. "
            "Rescale X: the loadings do not depend on its units."
        )
    check_labelled(X, "X", decimal=decimal)
    if labelled:
        refuse_rate_as_asset(X)
    return returns


def real_array(table: Any, name: str) -> np.ndarray:
    """Return a table, an array or nested lists as floats. Missing cells become NaN."""
    if isinstance(table, str | os.PathLike):
        raise ValueError(f"{name} must hold numbers, not a name. Read a file with rp.read_returns.")
    if isinstance(table, pd.DataFrame):
        for position, dtype in enumerate(table.dtypes):
            if dtype.kind not in "iuf" and not _holds_numbers(table.iloc[:, position].dropna()):
                raise ValueError(
                    f"Column '{table.columns[position]}' of {name} holds {dtype} values, not real "
                    "numbers. Convert it, drop it, or make it the index if it holds the dates."
                )
        return table.to_numpy(dtype=float, na_value=np.nan)
    if hasattr(table, "n_sweeps"):
        raise ValueError(
            f"{name} is a fit, but must hold numbers. To test a model out of sample, start from "
            "the returns, as in pricing.backtest(X, 3)."
        )
    try:
        values = np.asarray(table)
        if values.dtype.kind not in "iufO":
            raise TypeError(f"it holds {values.dtype.name} values")
        values = values.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a table of real numbers, but {error}.") from None
    return np.where(table.mask, np.nan, values) if np.ma.isMaskedArray(table) else values


def _holds_numbers(column: pd.Series) -> bool:
    return all(isinstance(cell, Real) and not isinstance(cell, bool) for cell in column)


def checked_count(value: Any, name: str, least: int) -> int:
    """Return a whole number that is at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise ValueError(f"{name} must be a whole number, but it is {value!r}.")
    if int(value) < least:
        raise ValueError(f"{name} must be at least {least}, but it is {value}.")
    return int(value)


def checked_n_factors(n_factors: Any, returns: Returns, name: str = "n_factors") -> int:
    """Return K, which must lie between 1 and min(T, N)."""
    T, N = returns.values.shape
    K = checked_count(n_factors, f"{name} (K)", 1)
    if min(T, N) < K:
        raise ValueError(
            f"{name} (K) is {K}, but X has {T} dates and {N} assets, so its rank is at most "
            f"{min(T, N)}. Choose K between 1 and {min(T, N)}."
        )
    return K


def checked_eta(eta: Any) -> float:
    """Return eta, which must be finite and not negative."""
    if isinstance(eta, bool) or not isinstance(eta, Real) or not abs(float(eta)) <= LARGEST:
        raise ValueError(f"eta must be a finite number, at most {LARGEST:g}, but it is {eta!r}.")
    if eta < 0:
        raise ValueError(
            f"eta is {eta}, but it must not be negative: that would reward pricing errors, and "
            "the objective would have no minimum. Since eta = 1 + gamma, PCA (gamma = -1) is eta=0."
        )
    return float(eta)


def checked_tolerance(tol: Any) -> float:
    """Return the relative gradient at which the sweeps stop."""
    if not isinstance(tol, Real) or not 0 <= float(tol) < 1:
        raise ValueError(f"tol must be a number from 0 up to 1, such as 1e-9, but it is {tol!r}.")
    return float(tol)


def checked_loadings(loadings: Any, returns: Returns) -> np.ndarray:
    """Return finite (N, K) loadings with rows in the order of X. A vector means K = 1."""
    if hasattr(loadings, "n_sweeps"):
        raise ValueError("loadings is a whole fit. Pass its loadings, as in fit.loadings.")
    Lam = real_array(loadings, "loadings")
    Lam = Lam[:, None] if Lam.ndim == 1 else Lam
    N = returns.values.shape[1]
    if Lam.ndim != 2 or len(Lam) != N:
        raise ValueError(
            f"loadings has shape {Lam.shape}, but X has {N} assets. "
            "Give one row per asset and one column per factor."
        )
    checked_n_factors(Lam.shape[1], returns, "The number of columns of loadings")
    if not np.isfinite(Lam).all():
        raise ValueError("loadings has missing or infinite values.")
    if isinstance(loadings, pd.DataFrame | pd.Series):
        return Lam[asset_order(loadings.index, returns, "the rows of loadings")]
    return Lam


def asset_order(labels: pd.Index, returns: Returns, name: str) -> np.ndarray:
    """Return the positions that put N `labels` in the order of the assets of X."""
    assets = returns.assets
    if assets is None or labels.equals(assets):
        return np.arange(len(labels))
    missing = [asset for asset in assets if asset not in labels]
    extra = [label for label in labels if label not in assets]
    if missing or extra:
        raise ValueError(
            f"The labels of {name} do not match the assets of X. Only in X: {missing[:5]}. "
            f"Only in {name}: {extra[:5]}. Use the same labels, or pass a plain array in X's order."
        )
    if not (labels.is_unique and assets.is_unique):
        raise ValueError(
            f"The labels of {name} are not in the order of X, and some repeat, so they cannot be "
            "matched. Give each asset its own name."
        )
    return labels.get_indexer(assets)
