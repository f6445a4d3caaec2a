"""Problems for the solver's tests and its benchmark."""

import warnings
from itertools import product

import mpmath
import numpy as np

import rp_teach as rp
from rp_teach.model.acceleration import descend
from rp_teach.model.inputs import checked_returns
from rp_teach.model.problem import Problem
from rp_teach.model.weights import checked_weight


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


def exact_objective(X, Lam, eta, V):
    """Return phi at Lam and the best factors for it, in 60-digit arithmetic."""
    T, N = X.shape
    with mpmath.workdps(60):
        X, Lam, V = (mpmath.matrix(A.tolist()) for A in (X, Lam, V))
        mu = X.T * mpmath.ones(T, 1) / T
        centred = X - mpmath.ones(T, 1) * mu.T
        residual = centred - centred * Lam * (Lam.T * Lam) ** -1 * Lam.T
        alpha = mu - Lam * (Lam.T * V * Lam) ** -1 * Lam.T * V * mu
        return float((mpmath.mnorm(residual, "f") ** 2 / T + eta * (alpha.T * V * alpha)[0]) / N)


def audit(seed, decades, **budget):
    """Fit one badly scaled problem, compare it with six random starts, and say what held."""
    X, K, eta, V = badly_scaled(seed, decades)
    problem = Problem.from_returns(X, eta, checked_weight(V, checked_returns(X)))
    starts = np.linalg.qr(np.random.default_rng([seed, 1]).normal(size=(6, len(V), K))).Q
    ends = sorted((descend(problem, Q, 1e-9, 200).point for Q in starts), key=lambda end: end.loss)
    best, worst = problem.to_assets(ends[0].Q), problem.to_assets(ends[-1].Q)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", rp.FitWarning)
        fit = rp.fit(X, K, eta, V, **budget)
    lowest = min(exact_objective(X, Lam, eta, V) for Lam in (best, fit.loadings))
    floor = 1e-13 * X.var(axis=0).mean()
    allowed = lowest / (1 - 1e-6) + floor
    wrong = fit.objective - fit.gap > lowest + 1e-10 * floor
    wrong |= fit.certified and fit.objective > allowed
    worse = exact_objective(X, worst, eta, V) > allowed
    if worse:
        proof = rp.certify(X, worst, eta, V, **budget)
        wrong |= proof.certified or proof.lower_bound > lowest
    return {
        "certified": fit.certified,
        "beaten": fit.objective > allowed,
        "worse end": worse,
        "wrong": wrong,
    }
