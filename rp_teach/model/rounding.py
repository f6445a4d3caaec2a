"""What floating-point arithmetic needs beyond the method: guards for singular and extreme cases."""

import numpy as np

EPS = float(np.finfo(float).eps)


def rounding(N: int) -> float:
    """Return the relative error allowed for in an eigendecomposition of order N."""
    return (4 + 2 * N**0.5) * EPS


def weighted_least_squares(Q: np.ndarray, mu: np.ndarray, d: np.ndarray) -> np.ndarray:
    """Return f = (Q'DQ)^-1 Q'D mu, for orthonormal Q (N, K) and D = diag(d).

    It is found as a correction to Q'mu, which is kept in any direction that D leaves free.
    """
    plain = mu @ Q
    errors = mu - Q @ plain
    if 1e-100 < d.max() < 1e5 * d.min():  # Then Q'DQ is safe to form, which is faster.
        QD = Q.T * d
        return plain + np.linalg.solve(QD @ Q, QD @ errors)
    root = np.sqrt(d)
    left, sizes, right = np.linalg.svd(root[:, None] * Q, full_matrices=False)
    free = sizes <= 1e-8 * root.min(where=root > 0, initial=root.max())
    return plain + right.T @ (left.T @ (root * errors) / np.where(free, np.inf, sizes))


def divide_by_covariance(
    SQ: np.ndarray, f: np.ndarray, G: np.ndarray, Q: np.ndarray, total_variance: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return SQ G^-1 and G^-1 f.

    If a factor never moves, G is singular and many loadings tie. A pull toward Q, no stronger
    than rounding, picks the nearest of them and cannot raise the loss.
    """
    pull = 1e-14 * total_variance + 1e-40
    right = np.concatenate([SQ + pull * Q, f[None]])
    solved = np.linalg.solve(G + pull * np.identity(len(f)), right.T).T
    return solved[:-1], solved[-1]


def size_above_noise(gradient: np.ndarray, f: np.ndarray, mu: np.ndarray, d: np.ndarray) -> float:
    """Return the gradient's norm, less the rounding in alpha that a huge weight magnifies."""
    noise = (1e-15 * d * (np.abs(mu) + (f @ f) ** 0.5))[:, None] * np.abs(f)
    above = np.maximum(np.abs(gradient) - noise, 0)
    return float(np.vdot(above, above)) ** 0.5
