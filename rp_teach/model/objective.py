"""The objective of Eq. 13, from its definition and at any size."""

import numpy as np


def objective(X: np.ndarray, F: np.ndarray, Lam: np.ndarray, eta: float, V: np.ndarray) -> float:
    """Return phi for returns X (T, N), factors F (T, K), loadings Lam (N, K) and V (N, N)."""
    T, N = X.shape
    E = F @ Lam.T
    np.subtract(X, E, out=E)
    alpha = E.mean(axis=0)
    E -= alpha
    return float(np.vdot(E, E) / T + eta * (alpha @ V @ alpha)) / N


def is_exact(X: np.ndarray, F: np.ndarray, Lam: np.ndarray) -> bool:
    """Say whether the fit gives back every asset to nine digits of that asset's own size."""
    if np.abs(X[0] - Lam @ F[0]).max() > 1e-9 * max(X.max(), -X.min()):
        return False  # One date nearly always settles it.
    sizes = np.abs(X).max(axis=0)
    sizes[sizes == 0] = sizes.min(where=sizes > 0, initial=sizes.max())
    return bool((np.abs(X - F @ Lam.T) <= 1e-9 * sizes).all())
