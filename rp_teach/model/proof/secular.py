"""The top eigenvalues of diag(s) + z z' for many vectors z at once, with no eigendecomposition.

With s descending, the k-th eigenvalue is s[k] + t[k], and it lies between s[k] and s[k - 1].
There it is the zero of the increasing secular function w(x) = 1 - sum(z**2 / (x - s)).
"""

import numpy as np

from rp_teach.model.rounding import EPS


def eigenvalue_rises(s: np.ndarray, z2: np.ndarray, K: int, precision: float = 0.0) -> np.ndarray:
    """Return (B, K) upper bounds on t, for the B rows of z2 = z**2, within about `precision`.

    A value is returned only after w was seen to be positive there, or else it is the end of its
    interval. So stopping early can loosen a bound, but cannot break it.
    """
    distance = s[:K, None] - s  # (K, N)
    width = np.empty((len(z2), K))
    width[:, 0], width[:, 1:] = z2.sum(axis=1), -np.diff(s[:K])
    low, high, t = np.zeros_like(width), width.copy(), _first_guess(s, z2, K)
    t = np.where((t > 0) & (t < width), t, width / 2)
    above = np.tri(K, k=-1)  # which of the first K poles lie above each interval
    done = width <= EPS * s[0]
    with np.errstate(all="ignore"):
        for _ in range(60):
            inverse = t[:, :, None] + distance
            np.reciprocal(inverse, out=inverse)
            w = 1 - (inverse @ z2[:, :, None])[:, :, 0]
            inverse *= inverse
            slope = (inverse @ z2[:, :, None])[:, :, 0]
            slope_above = ((inverse[:, :, :K] * above) @ z2[:, :K, None])[:, :, 0]
            high = np.where(~done & (w >= 0), t, high)
            low = np.where(w < 0, t, low)
            guess = _zero_of_model(t, width, w, np.abs(slope - slope_above), slope_above)
            margin = 2 * EPS * (s[0] + high) + precision
            inside = (guess >= low - margin) & (guess <= high + margin)
            done |= (high - low <= 2 * margin) | (inside & (w >= 0) & (t - guess <= 2 * margin))
            if done.all():
                break
            # Aim just above the zero, since only a point where w is positive can be returned.
            guess = np.where(inside, guess + margin, (low + high) / 2)
            t = np.where(done, t, np.minimum(np.maximum(guess, low + margin), high - margin))
    return high


def _first_guess(s: np.ndarray, z2: np.ndarray, K: int) -> np.ndarray:
    """Estimate t from the small matrix in which all poles but the largest are merged into one."""
    kept = min(K + 2, len(s))
    rest = z2[:, kept:].sum(axis=1) + 1e-300
    z = np.sqrt(np.column_stack([z2[:, :kept], rest]))
    small = z[:, :, None] * z[:, None, :]
    small[:, range(kept), range(kept)] += s[:kept]
    small[:, kept, kept] += z2[:, kept:] @ s[kept:] / rest
    small[~np.isfinite(small)] = 0
    return np.linalg.eigvalsh(small)[:, : -K - 1 : -1] - s[:K]


def _zero_of_model(
    t: np.ndarray, width: np.ndarray, w: np.ndarray, below: np.ndarray, above: np.ndarray
) -> np.ndarray:
    """Fit C - p / t + q / (width - t) to the value and the two slopes of w, and find its zero."""
    p, q = below * t**2, above * (width - t) ** 2
    C = w + below * t - above * (width - t)
    A = C * width + p + q
    root = np.sqrt((C * width - p + q) ** 2 + 4 * p * q)
    return np.where(A > 0, 2 * p * width / (A + root), (A - root) / (2 * C))


def trailing_sum(s: np.ndarray, z2: np.ndarray, K: int, precision: float = 0.0) -> np.ndarray:
    """Return (B,) lower bounds on the sum of all eigenvalues but the K largest."""
    t = eigenvalue_rises(s, z2, K, precision)
    # This is sum(z2) - t[0], rewritten by w = 0 so that two huge numbers are never subtracted.
    distance = s[0] - s
    first = (z2 * (distance / (t[:, :1] + distance + 1e-300))).sum(axis=1)
    return s[K:].sum() + first - t[:, 1:].sum(axis=1)


def top_eigenvectors(s: np.ndarray, z: np.ndarray, K: int) -> np.ndarray:
    """Return an orthonormal (N, K) basis of the top eigenvectors, for one vector z."""
    if len(s) <= 60:  # Then the whole eigendecomposition is faster.
        return np.linalg.eigh(np.diag(s) + np.outer(z, z)).eigenvectors[:, -K:]
    t = eigenvalue_rises(s, z[None] ** 2, K)[0]
    gaps = t + (s[:K] - s[:, None])
    vectors = np.divide(z[:, None], gaps, out=np.zeros_like(gaps), where=np.abs(gaps) > 1e-100)
    # Where z has a zero, the eigenvector is a coordinate axis. So offer those too, and choose.
    basis = np.linalg.qr(np.hstack([np.eye(len(s), K), vectors])).Q
    small = (basis.T * s) @ basis + np.outer(z @ basis, z @ basis)
    return basis @ np.linalg.eigh(small).eigenvectors[:, -K:]
