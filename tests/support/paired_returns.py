"""Pairs of return series with equal Sharpe ratios, to measure how often a test says otherwise."""

import numpy as np
from scipy.signal import lfilter

from rp_teach import pricing

KINDS = ["normal", "heavy tails", "GARCH", "autocorrelated"]


def equal_pair(kind, T, correlation, rng):
    """Return (T, 2) returns of different volatility, both with a Sharpe ratio near 0.2."""
    shocks = rng.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], T + 50)
    if kind == "heavy tails":
        shocks /= np.sqrt(rng.chisquare(6, (T + 50, 1)) / 4)
    if kind == "autocorrelated":
        shocks = lfilter([0.96**0.5], [1, -0.2], shocks, axis=0)
    if kind == "GARCH":
        variance = np.ones(2)
        for shock in shocks:
            shock *= np.sqrt(variance)
            variance = 0.05 + 0.1 * shock**2 + 0.85 * variance
    return (0.2 + shocks[50:]) * [0.02, 0.05]


def rejections(kind, T, correlation, trials, draws, lead=0.0):
    """Return the share of p-values up to 0.05, with the first Sharpe ratio higher by `lead`."""
    rng = np.random.default_rng(0)
    pairs = (equal_pair(kind, T, correlation, rng) + [0.02 * lead, 0] for _ in range(trials))
    tests = [pricing.sharpe_test(*pair.T, draws=draws, seed=k) for k, pair in enumerate(pairs)]
    return np.mean([test.p_value <= 0.05 for test in tests])
