"""Lower bounds on the loss, each of them the minimum of an RP-PCA problem.

Take a curvature c > 0 and an anchor a for the pricing errors alpha. Then, exactly,

    d alpha**2 = c (alpha + (d/c - 1) a)**2 + d (1 - d/c) a**2 + (d - c)(alpha - a)**2.

Where d >= c the last term is not negative. Where d < c it is at least -(c - d) w**2, for
alpha within w of the anchor. What is left is RP-PCA with eta = c and means mu + (d/c - 1) a.
"""

import numpy as np

from rp_teach.model.problem import Problem
from rp_teach.model.proof.secular import top_eigenvectors, trailing_sum
from rp_teach.model.rounding import rounding

RELATIVE_GAP = 1e-6


def tolerance(problem: Problem, loss: float) -> float:
    """Return the gap at which the search stops: small beside the loss, or lost in rounding."""
    # The 1e-11 matters only if the returns are constant, so that tr S is itself rounding.
    scale = problem.total_variance + 1e-11 * float(problem.mu @ problem.mu)
    return max(RELATIVE_GAP * loss, 4 * rounding(len(problem.mu)) * scale)


class Bounds:
    """The bounds for one problem and K. They share one eigendecomposition of S."""

    def __init__(self, problem: Problem, K: int) -> None:
        self.problem, self.K = problem, K
        self.rounding = rounding(len(problem.mu))
        self.s, self.vectors, neglected = _spectrum(problem.S, K)
        # The computed eigenvalues of V may be too high, and a bound must not profit from that.
        error = 0.0 if problem.basis is None else self.rounding * problem.d.max()
        self.d = np.maximum(problem.d - error, 0)
        self.error = self.rounding * problem.total_variance + neglected
        self.pca_loss = max(self.s[K:].sum() - self.error, 0.0)

    def at(self, c: np.ndarray, anchors: np.ndarray) -> np.ndarray:
        """Return the (B,) bounds for curvatures c (B,) and anchors (B, N), before any w**2 term."""
        constants = self.d * (1 - self.d / c[:, None]) * anchors**2
        precision = 1e-3 * RELATIVE_GAP * self.pca_loss / self.K
        rp_pca_loss = trailing_sum(self.s, self._update(c, anchors) ** 2, self.K, precision)
        error = self.error + self.rounding * np.abs(constants).sum(axis=1)
        return rp_pca_loss + constants.sum(axis=1) - error

    def loadings_at(self, c: float, anchor: np.ndarray) -> np.ndarray:
        """Return the (N, K) loadings that solve the RP-PCA problem behind one bound."""
        z = self._update(np.array([c]), anchor[None])[0]
        Q = top_eigenvectors(self.s, z, self.K)
        return Q[np.argsort(self.vectors)] if self.vectors.ndim == 1 else self.vectors @ Q

    def _update(self, c: np.ndarray, anchors: np.ndarray) -> np.ndarray:
        """Return each z for which S + c m m' is diag(s) + z z' in the eigenbasis of S."""
        m = self.problem.mu + (self.d / c[:, None] - 1) * anchors
        m *= np.sqrt(c)[:, None]
        return m[:, self.vectors] if self.vectors.ndim == 1 else m @ self.vectors


def _spectrum(S: np.ndarray, K: int) -> tuple[np.ndarray, np.ndarray, float]:
    """Return S's descending eigenvalues, its eigenvectors, and what a bound must give up.

    The inverse covariance has the eigenvectors of S, which is then diagonal already but for
    rounding. Its eigenvectors are axes, given by their numbers. The rest of S, E, can move a sum
    of K eigenvalues by at most sqrt(K) |E|.
    """
    order = np.argsort(-S.diagonal())
    s = S.diagonal()[order]
    neglected = K**0.5 * float(np.linalg.norm(S - np.diag(S.diagonal())))
    if neglected <= 1e-3 * RELATIVE_GAP * s[K:].sum():
        return s, order, neglected
    values, vectors = np.linalg.eigh(S)
    return values[::-1].copy(), np.ascontiguousarray(vectors[:, ::-1]), 0.0
