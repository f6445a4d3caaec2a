"""The alternating steps of Eqs. 18 and 20, without Kronecker products.

With eta V = diag(d), orthonormal loadings Q (N, K) and factor means f (K,), the loss is

    N phi = tr S - tr Q'SQ + sum(d * alpha**2),    where alpha = mu - Q f.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rp_teach.model.problem import Problem
from rp_teach.model.rounding import divide_by_covariance, size_above_noise, weighted_least_squares


class Point(NamedTuple):
    """Orthonormal loadings Q and the best factors for them, F = M1 X Q + 1 f'."""

    Q: np.ndarray
    f: np.ndarray
    alpha: np.ndarray  # (N,) pricing errors
    SQ: np.ndarray  # (N, K) covariance of the returns with the factors
    G: np.ndarray  # (K, K) covariance of the factors
    loss: float


class Run(NamedTuple):
    """Where the sweeps ended, with the loss and the relative gradient at every point."""

    point: Point
    losses: list[float]
    gradients: list[float]
    converged: bool


def factor_step(problem: Problem, Q: np.ndarray) -> Point:
    """Solve Eq. 18, and keep what the loading step needs to know about the factors."""
    S, mu, d = problem.S, problem.mu, problem.d
    f = weighted_least_squares(Q, mu, d)
    alpha = mu - Q @ f
    SQ = S @ Q
    G = Q.T @ SQ
    loss = problem.total_variance - G.trace() + d @ alpha**2
    return Point(Q, f, alpha, SQ, G, float(loss))


def loading_step(problem: Problem, point: Point) -> np.ndarray:
    """Solve Eq. 20 for the (N, K) loadings, every row at once by Sherman-Morrison."""
    mu, d, f = problem.mu, problem.d, point.f
    # The regression betas SQ G^-1, and h = G^-1 f.
    beta, h = divide_by_covariance(point.SQ, f, point.G, point.Q, problem.total_variance)
    return beta + np.outer(d * (mu - beta @ f) / (1 + d * (f @ h)), h)


def sweep(problem: Problem, point: Point) -> Point:
    """Update the loadings, make them orthonormal again, and update the factors."""
    return factor_step(problem, np.linalg.qr(loading_step(problem, point)).Q)


def relative_gradient(problem: Problem, point: Point) -> float:
    """Return the size of SQ - QG + (d * alpha) f', which is zero at a solution, over tr S."""
    d, Q, f = problem.d, point.Q, point.f
    gradient = point.SQ - Q @ point.G + np.outer(d * point.alpha, f)
    return size_above_noise(gradient, f, problem.mu, d) / (problem.total_variance + 1e-20)


def alternate(
    problem: Problem,
    Q: np.ndarray,
    tol: float,
    max_sweeps: int,
    step: Callable[[Problem, Point], Point] = sweep,
) -> Run:
    """Sweep from the orthonormal start Q until the relative gradient is at most `tol`."""
    point = factor_step(problem, Q)
    losses, gradients = [point.loss], [relative_gradient(problem, point)]
    while gradients[-1] > tol and len(losses) <= max_sweeps:
        point = step(problem, point)
        losses.append(point.loss)
        gradients.append(relative_gradient(problem, point))
    return Run(point, losses, gradients, gradients[-1] <= tol)
