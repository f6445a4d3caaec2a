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
