"""Problems for the solver's tests and its benchmark."""

from itertools import product

import numpy as np

import rp_teach as rp


def grid():
    """Yield (X, K, eta, V) for 216 settings on windows of the example portfolios."""
    returns = rp.load_example().to_numpy()
    for T in (60, 240):
        for first in range(0, len(returns) - T + 1, 120):
            X = returns[first : first + T]
            S = np.cov(X.T, bias=True)
            for scale, eta, K in product((1, S.trace() / len(S)), (1, 10, 100), (1, 2, 4)):
                yield X, K, eta, scale * np.linalg.inv(S)


def badly_scaled(seed, decades=3):
    """Return a small (X, K, eta, V). V's eigenvalues lie within `decades` powers of ten of 1."""
    rng = np.random.default_rng(seed)
    T, N = rng.integers(3, 10), rng.integers(2, 7)
    X = rng.normal(size=(T, N)) + rng.normal(size=N) * 10 ** rng.uniform(-1, 0.7)
    if seed % 3 == 0:
        X = np.round(3 * X)
    V = np.diag(10 ** rng.uniform(-decades, decades, N))
    if seed % 2:
        U = np.linalg.qr(rng.normal(size=(N, N))).Q
        V = U @ V @ U.T
    return X, int(rng.integers(1, min(T, N, 4))), float(rng.choice([0.1, 1, 10, 100])), V
