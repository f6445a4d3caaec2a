"""The alternating steps of Eqs. 18 and 20, without Kronecker products.

With eta V = diag(d), orthonormal loadings Q (N, K) and factor means f (K,), the loss is

    N phi = tr S - tr Q'SQ + sum(d * alpha**2),    where alpha = mu - Q f.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rp_teach.model.problem import Problem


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


def factor_means(problem: Problem, Q: np.ndarray) -> np.ndarray:
    """Return f = (Q'VQ)^-1 Q'V mu, by weighted least squares.

    It is found as a correction to Q'mu, which is kept in any direction that V leaves free.
    """
    plain, root = Q.T @ problem.mu, np.sqrt(problem.d)
    left, sizes, right = np.linalg.svd(root[:, None] * Q, full_matrices=False)
    free = sizes <= 1e-8 * root.min(where=root > 0, initial=root.max())
    correction = left.T @ (root * (problem.mu - Q @ plain)) / np.where(free, np.inf, sizes)
    return plain + right.T @ correction


def factor_step(problem: Problem, Q: np.ndarray) -> Point:
    """Solve Eq. 18, and keep what the loading step needs to know about the factors."""
    f = factor_means(problem, Q)
    alpha = problem.mu - Q @ f
    SQ = problem.S @ Q
    G = Q.T @ SQ
    loss = max(problem.total_variance - G.trace(), 0.0) + problem.d @ alpha**2
    return Point(Q, f, alpha, SQ, G, float(loss))


def loading_step(problem: Problem, point: Point) -> np.ndarray:
    """Solve Eq. 20 for the (N, K) loadings, every row at once by Sherman-Morrison."""
    mu, d, Q, f = problem.mu, problem.d, point.Q, point.f
    # If a factor never moves, G is singular and many loadings tie. A pull toward Q, no
    # stronger than rounding, picks the nearest of them and cannot raise the loss.
    pull = 1e-14 * problem.total_variance + 1e-40
    G = point.G + pull * np.eye(len(f))
    solved = np.linalg.solve(G, np.vstack([point.SQ + pull * Q, f]).T).T
    B, h = solved[:-1], solved[-1]  # the regression betas SQ G^-1, and G^-1 f
    return B + np.outer(d * (mu - B @ f) / (1 + d * (f @ h)), h)


def sweep(problem: Problem, point: Point) -> Point:
    """Update the loadings, make them orthonormal again, and update the factors."""
    return factor_step(problem, np.linalg.qr(loading_step(problem, point)).Q)


def relative_gradient(problem: Problem, point: Point) -> float:
    """Return the size of SQ - QG + (d * alpha) f', which is zero at a solution, over tr S."""
    d, Q, f = problem.d, point.Q, point.f
    gradient = point.SQ - Q @ point.G + np.outer(d * point.alpha, f)
    # A huge weight magnifies the rounding in alpha, which no sweep can remove.
    noise = 1e-15 * np.outer(d * (np.abs(problem.mu) + np.abs(Q) @ np.abs(f)), np.abs(f))
    size = np.linalg.norm(np.maximum(np.abs(gradient) - noise, 0))
    return float(size / (problem.total_variance + 1e-20))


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
