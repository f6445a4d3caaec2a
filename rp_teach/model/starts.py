"""Where the sweeps begin: at RP-PCA, or at loadings that the user gives."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import eigh
from threadpoolctl import ThreadpoolController

from rp_teach.model.problem import Problem
from rp_teach.model.rounding import rounding

_THREADS = ThreadpoolController()


def rp_pca(problem: Problem, K: int, eta: float) -> tuple[np.ndarray, float]:
    """Return the top K eigenvectors (N, K) of S + eta mu mu', and a lower bound on their loss.

    When eta V is eta times the identity, they are the global minimum and the bound proves it.
    """
    N = len(problem.mu)
    M = np.outer(eta * problem.mu, problem.mu)
    M += problem.S
    trace = M.trace()
    # SciPy has threads of its own. Once woken they compete with NumPy's for a tenth of a second,
    # which is longer than a whole fit unless N is large.
    with _THREADS.limit(limits=1 if N < 1500 else None, user_api="blas"):
        values, Q = eigh(M.T, subset_by_index=(N - K, N - 1), overwrite_a=True, check_finite=False)
    return Q, max(float(trace - values.sum() - rounding(N) * trace), 0.0)


def matching_eta(problem: Problem) -> float:
    """Return the eta at which RP-PCA charges as much as V does for missing the means entirely."""
    mu, d = problem.mu, problem.d
    size = max(mu @ mu, 1e-200)
    eta = d.min() + (d - d.min()) @ mu**2 / size
    # Far beyond this, S would be lost in rounding when it is added to eta mu mu'.
    return float(min(eta, 1e6 * (problem.total_variance + 1e-20) / size))


def other_starts(problem: Problem, K: int) -> Iterator[np.ndarray]:
    """Yield PCA's loadings and eight random ones, the same each time."""
    yield rp_pca(problem, K, 0.0)[0]
    rng = np.random.default_rng(0)
    for _ in range(8):
        yield np.linalg.qr(rng.standard_normal((len(problem.mu), K))).Q


def column_basis(Lam: np.ndarray) -> np.ndarray:
    """Return an orthonormal basis of Lam's columns, with as many columns as Lam has rank."""
    sizes = np.abs(Lam).max(axis=0)
    left, values, _ = np.linalg.svd(Lam / np.where(sizes > 0, sizes, 1), full_matrices=False)
    return left[:, values > 1e-10 * values[0]]
