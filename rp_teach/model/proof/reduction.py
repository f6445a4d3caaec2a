"""A problem in a few directions whose loss, plus a constant, is below the true loss.

Take orthonormal columns P (N, r) and a positive semidefinite A (r, r) with S <= P A P' + level I.
Any loadings Q project to loadings P'Q on the r directions, with pricing errors P'alpha, and

    tr Q'SQ <= K level + (the variance of A that the span of P'Q explains),
    alpha' D alpha >= (P'alpha)' (P' D^-1 P)^-1 (P'alpha).

The new weights are averages of the old, so they differ less, and there are few to branch on.
"""

from typing import NamedTuple

import numpy as np

from rp_teach.model.problem import Problem
from rp_teach.model.proof.bound import Bounds
from rp_teach.model.solver import Point


class Reduction(NamedTuple):
    """A small problem in the coordinates of P. No true loss is below its minimum plus `offset`."""

    problem: Problem
    P: np.ndarray
    offset: float


def reduce(bounds: Bounds, point: Point, r: int) -> Reduction | None:
    """Reduce to r directions, K < r <= N, in such a way that `point` keeps its loss.

    That cannot be done, and None is returned, if a factor moves less than the directions left out.
    """
    S, K, N = bounds.problem.S, bounds.K, len(point.Q)
    level = bounds.s[r - 1]
    if np.linalg.eigvalsh(point.G)[0] <= 1.01 * level + bounds.rounding * bounds.s[0]:
        return None
    # S - level I is a part that the factors span, plus a rest. Drop the rest's negative part.
    above = point.SQ - level * point.Q
    spanned = above @ np.linalg.solve(point.Q.T @ above, above.T)
    values, vectors = np.linalg.eigh(S - level * np.eye(N) - spanned)
    values, vectors = values[N - r + K + 1 :], vectors[:, N - r + K + 1 :]
    P = np.linalg.qr(np.column_stack([point.Q, bounds.d * point.alpha, vectors])).Q
    A = P.T @ (spanned + (vectors * values) @ vectors.T) @ P
    return _checked(bounds, P, A)


def _checked(bounds: Bounds, P: np.ndarray, A: np.ndarray) -> Reduction:
    """Build the small problem. It is a bound for any orthonormal P and any symmetric A."""
    problem = bounds.problem
    values, vectors = np.linalg.eigh(A)
    root = P @ vectors * np.sqrt(np.maximum(values, 0))
    level = np.linalg.eigvalsh(problem.S - root @ root.T)[-1]
    inverse_weights, rotation = np.linalg.eigh((P.T / bounds.d) @ P)
    d = 1 / (inverse_weights + bounds.rounding / bounds.d.min())
    P = P @ rotation
    root = P.T @ root
    small = Problem(root @ root.T, P.T @ problem.mu, d, float(np.sum(root**2)), None, problem.unit)
    error = (bounds.K + 1) * bounds.rounding * (problem.total_variance + small.total_variance)
    offset = problem.total_variance - small.total_variance - bounds.K * level - error
    return Reduction(small, P, float(offset))
