"""The weight matrix V on the pricing errors: the named choices, and checks on the user's own."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rp_teach.model.inputs import LARGEST, Returns, asset_order, checked_returns, real_array
from rp_teach.model.rounding import EPS, rounding

NAMES = ("identity", "inverse_variance", "inverse_covariance")


@dataclass(frozen=True, eq=False)
class Weight:
    """V = vectors @ diag(values) @ vectors.T. A diagonal V needs no vectors."""

    name: str
    V: np.ndarray
    values: np.ndarray
    vectors: np.ndarray | None = None


def weight_matrix(X: Any, weight: Any) -> np.ndarray:
    """Return the (N, N) matrix V that `rp.fit(X, ..., weight=weight)` uses."""
    return checked_weight(weight, checked_returns(X)).V


def checked_weight(weight: Any, returns: Returns) -> Weight:
    """Build a named weight, or check a matrix, and diagonalise it.

    The two inverse weights are multiplied by the mean variance, which frees them of units.
    """
    if not isinstance(weight, str) and weight is not None:
        return _from_matrix(weight, returns)
    if weight == "identity":
        N = returns.values.shape[1]
        return Weight(weight, np.eye(N), np.ones(N))
    if weight == "inverse_variance":
        return _inverse_variance(returns)
    if weight == "inverse_covariance":
        return _inverse_covariance(returns)
    raise ValueError(f"weight is {weight!r}. Use one of {', '.join(NAMES)}, or an N x N matrix.")


def shrunk_covariance(X: Any) -> np.ndarray:
    """Return the (N, N) Ledoit-Wolf estimate: the covariance, moved toward a multiple of I."""
    return _shrunk(checked_returns(X).values)


def _shrunk(X: np.ndarray) -> np.ndarray:
    """Follow Ledoit and Wolf, "A well-conditioned estimator for large-dimensional covariance
    matrices". A rolling test calls this for every window, where scikit-learn's checks of its
    arguments would take longer than the estimate.
    """
    T, N = X.shape
    centred = X - X.mean(axis=0)
    size = np.abs(centred).max() or 1.0
    centred /= size  # Fourth powers would overflow or vanish in extreme units.
    S = centred.T @ centred / T
    target = S.trace() / N * np.eye(N)
    noise = (np.mean(np.sum(centred**2, axis=1) ** 2) - np.vdot(S, S)) / T
    distance = np.sum((S - target) ** 2)
    share = min(max(noise, 0.0) / distance, 1.0) if distance else 0.0
    return (S + share * (target - S)) * size**2


def _is_constant(X: np.ndarray) -> np.ndarray:
    return np.ptp(X, axis=0) <= 16 * EPS * np.abs(X[0])


def _inverse_variance(returns: Returns) -> Weight:
    variances = returns.values.var(axis=0)
    constant = _is_constant(returns.values) | (variances <= variances.mean() / LARGEST)
    if constant.any():
        raise ValueError(
            f"weight='inverse_variance' divides by each variance, but the return of "
            f"{returns.asset_name(int(constant.argmax()))} is constant. Drop it, or use "
            "'identity' or 'inverse_covariance'."
        )
    values = variances.mean() / variances
    return Weight("inverse_variance", np.diag(values), values)


def _inverse_covariance(returns: Returns) -> Weight:
    variances, vectors = np.linalg.eigh(_shrunk(returns.values))
    if _is_constant(returns.values).all() or variances[0] <= 1e-12 * variances[-1]:
        raise ValueError(
            "weight='inverse_covariance' has nothing to invert: the covariance of X is singular "
            f"even after shrinkage, because it varies too little (T = {len(returns.values)}). "
            "Use more dates, or weight='identity'."
        )
    values = variances.mean() / variances
    root = vectors * np.sqrt(values)
    return Weight("inverse_covariance", root @ root.T, values, vectors)


def _from_matrix(weight: Any, returns: Returns) -> Weight:
    V = _symmetric_matrix(weight, returns)
    if np.count_nonzero(V) == np.count_nonzero(V.diagonal()):
        values, vectors, noise = V.diagonal().copy(), None, 0.0
    else:
        values, vectors = np.linalg.eigh(V)
        noise = rounding(len(V)) * values[-1]
    # A pseudoinverse has eigenvalues that should be zero and come out on either side of it.
    if values.min() < -100 * noise:
        raise ValueError(
            f"The weight matrix V is not positive semidefinite: it is indefinite or negative, with "
            f"eigenvalues from {values.min():.3g} to {values.max():.3g}. A negative one rewards "
            "pricing errors, so the objective has no minimum. If V inverts a singular covariance, "
            "use weight='inverse_covariance'."
        )
    return Weight("matrix", V, np.where(values > noise, values, 0.0), vectors)


def _symmetric_matrix(weight: Any, returns: Returns) -> np.ndarray:
    V = real_array(weight, "The weight matrix V")
    N = returns.values.shape[1]
    if V.shape != (N, N):
        raise ValueError(
            f"The weight matrix V has shape {V.shape}, but X has {N} assets, so its size must be "
            f"{N} x {N}. For one weight per asset, pass numpy.diag(weights)."
        )
    if isinstance(weight, pd.DataFrame):
        # An array X has no labels to follow, but V's columns must still follow its rows.
        order = returns._replace(assets=weight.index) if returns.assets is None else returns
        rows = asset_order(weight.index, order, "the rows of the weight matrix V")
        columns = asset_order(weight.columns, order, "the columns of the weight matrix V")
        V = V[rows][:, columns]
    size = max(V.max(), -V.min())
    if not size <= LARGEST:
        raise ValueError(
            f"The weight matrix V has missing or infinite values, or values above {LARGEST:g}."
        )
    symmetric = (V + V.T) / 2
    skew = np.abs(V - symmetric)
    # Inverting a covariance leaves a little asymmetry. Only the symmetric part enters Eq. 13.
    root = np.sqrt(np.abs(V.diagonal()) + 1e-8 * size)
    too_skew = skew > np.outer(1e-7 * root, root)
    if too_skew.any():
        i, j = np.argwhere(too_skew)[0]
        raise ValueError(
            f"The weight matrix V is not symmetric: V[{i}, {j}] is {V[i, j]:.9g} but V[{j}, {i}] "
            f"is {V[j, i]:.9g}. If the asymmetry is only rounding, pass (V + V.T) / 2."
        )
    return symmetric
