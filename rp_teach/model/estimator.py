"""The three public calls: `fit`, `als` and `certify`."""

import warnings
from functools import partial
from typing import Any

import numpy as np

from rp_teach.model import inputs
from rp_teach.model.acceleration import descend
from rp_teach.model.objective import is_exact, objective
from rp_teach.model.problem import Problem
from rp_teach.model.proof.bound import Bounds, tolerance
from rp_teach.model.proof.certificate import Certificate, judge
from rp_teach.model.proof.search import Outcome, search
from rp_teach.model.report import factors_and_loadings, report
from rp_teach.model.result import Fit, FitWarning
from rp_teach.model.solver import alternate, factor_step
from rp_teach.model.starts import column_basis, matching_eta, rp_pca
from rp_teach.model.weights import checked_weight

TOL = 1e-9
MAX_SWEEPS = 2000
MAX_BOUNDS = 200_000


def fit(
    X: Any,
    n_factors: int,
    eta: float = 10,
    weight: Any = "identity",
    *,
    certify: bool = True,
    tol: float = TOL,
    max_sweeps: int = MAX_SWEEPS,
    max_bounds: int = MAX_BOUNDS,
) -> Fit:
    """Find the factors and loadings that minimise Eq. 13, and prove that they do.

    Args:
        X: Excess returns, a (T, N) DataFrame or array with one row per date, in
            decimals or percent. A DataFrame is refused if a column cannot be returns.
        n_factors: K, from 1 to min(T, N).
        eta: The weight on pricing errors. eta = 1 + gamma, where gamma is Lettau and Pelger's
            parameter, so eta=0 is PCA and their gamma = 10 is eta=11.
        weight: V. "identity" (RP-PCA), "inverse_variance", "inverse_covariance", or a
            symmetric positive semidefinite (N, N) matrix, which is used as it is.
        certify: Whether to search for the global minimum and prove it. Without the search the
            result may be only a local minimum.
        tol: The sweeps stop when the gradient is this share of the total variance.
        max_sweeps: The most sweeps from any one start.
        max_bounds: The most lower bounds that the search may compute.

    Warns with `FitWarning` if the sweeps do not converge or the proof is not completed.
    """
    returns = inputs.checked_returns(X)
    K, eta = inputs.checked_n_factors(n_factors, returns), inputs.checked_eta(eta)
    tol = inputs.checked_tolerance(tol)
    max_sweeps = inputs.checked_count(max_sweeps, "max_sweeps", 0)
    max_bounds = inputs.checked_count(max_bounds, "max_bounds", 0)
    V = checked_weight(weight, returns)
    problem = Problem.from_returns(returns.values, eta, V)
    outcome = _minimise(problem, K, tol, max_sweeps, max_bounds if certify else None)
    return _warned(report(returns, eta, V, problem, outcome.run, outcome if certify else None))


def als(
    X: Any,
    loadings: Any,
    eta: float = 10,
    weight: Any = "identity",
    *,
    tol: float = TOL,
    max_sweeps: int = 10_000,
) -> Fit:
    """Alternate Eqs. 18 and 20 from the (N, K) `loadings`, with no acceleration and no proof.

    The sweeps may stop at a stationary point that is not the minimum: `certify` tells.
    The other arguments are those of `fit`; in particular eta = 1 + gamma.
    """
    returns = inputs.checked_returns(X)
    Lam, eta = inputs.checked_loadings(loadings, returns), inputs.checked_eta(eta)
    tol = inputs.checked_tolerance(tol)
    max_sweeps = inputs.checked_count(max_sweeps, "max_sweeps", 0)
    Q = column_basis(Lam)
    if Q.shape != Lam.shape:
        raise ValueError(
            f"loadings has {Lam.shape[1]} columns but rank {Q.shape[1]}, so the first factor "
            "step has no unique answer. Start from independent columns."
        )
    V = checked_weight(weight, returns)
    problem = Problem.from_returns(returns.values, eta, V)
    run = alternate(problem, problem.from_assets(Q), tol, max_sweeps)
    return _warned(report(returns, eta, V, problem, run, None))


def certify(
    X: Any,
    loadings: Any,
    eta: float = 10,
    weight: Any = "identity",
    *,
    max_bounds: int = MAX_BOUNDS,
) -> Certificate:
    """Bound how far any (N, K) `loadings`, with the best factors for them, are from the minimum.

    The other arguments are those of `fit`; in particular eta = 1 + gamma.
    """
    returns = inputs.checked_returns(X)
    Lam, eta = inputs.checked_loadings(loadings, returns), inputs.checked_eta(eta)
    max_bounds = inputs.checked_count(max_bounds, "max_bounds", 0)
    V = checked_weight(weight, returns)
    problem = Problem.from_returns(returns.values, eta, V)
    candidate = factor_step(problem, problem.from_assets(column_basis(Lam)))
    F, Q = factors_and_loadings(returns.values, eta, problem, candidate)
    # The bound on the minimum does not depend on the candidate. Spending only a tenth of the
    # tolerance on it leaves the rest for a candidate that is a little off.
    outcome = _minimise(problem, Lam.shape[1], TOL, MAX_SWEEPS, max_bounds, share=0.1)
    phi = objective(returns.values, F, Q, eta, V.V)
    return judge(problem, phi, is_exact(returns.values, F, Q), outcome)


def _minimise(
    problem: Problem,
    K: int,
    tol: float,
    max_sweeps: int,
    max_bounds: int | None,
    share: float = 0.9,
) -> Outcome:
    """Descend from RP-PCA. Then search, unless that is proved best or `max_bounds` is None."""
    descend_from = partial(descend, problem, tol=tol, max_sweeps=max_sweeps)
    start_eta = matching_eta(problem)
    if max_bounds is not None and 1e-100 < problem.d.min() < problem.d.max():
        # The search needs every eigenvector of S, and those give the start almost for free.
        bounds = Bounds(problem, K)
        run = descend_from(bounds.loadings_at(start_eta, np.zeros_like(problem.mu)))
        return search(bounds, run, descend_from, max_bounds, share)
    Q, rp_pca_loss = rp_pca(problem, K, start_eta)
    run = descend_from(Q)
    # RP-PCA's loss is a bound only if it charged no more than V does in every direction.
    lower = rp_pca_loss if problem.basis is None and start_eta <= problem.d.min() else 0.0
    if max_bounds is None or run.point.loss - lower <= share * tolerance(problem, run.point.loss):
        return Outcome(run, lower, 0)
    return search(Bounds(problem, K), run, descend_from, max_bounds, share)


def _warned(result: Fit) -> Fit:
    for note in result.notes:
        warnings.warn(note, FitWarning, stacklevel=3)
    return result
