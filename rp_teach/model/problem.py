"""The data reduced to what the objective depends on, in the eigenbasis of V."""

from dataclasses import dataclass

import numpy as np

from rp_teach.model.weights import Weight

HEAVIEST = 1e20


@dataclass(frozen=True, eq=False)
class Problem:
    """The covariance S (N, N), the means mu (N,) and the weights d (N,), with eta V = diag(d).

    Vectors are in the coordinates of `basis`, the eigenvectors of V (None if V is diagonal).
    Returns are divided by `unit`, a power of two, so nothing overflows and nothing is rounded.
    """

    S: np.ndarray
    mu: np.ndarray
    d: np.ndarray
    total_variance: float
    basis: np.ndarray | None
    unit: float

    @classmethod
    def from_returns(cls, X: np.ndarray, eta: float, weight: Weight) -> "Problem":
        """Take the moments of X (T, N) and rotate them."""
        d = eta * weight.values
        if d.max() > HEAVIEST:
            raise ValueError(
                f"eta * V has the eigenvalue {d.max():.3g}. Above {HEAVIEST:g}, rounding in the "
                "pricing errors would outweigh the variance. Lower eta or scale V down."
            )
        mu = X.mean(axis=0)
        centred = X - mu
        U = weight.vectors if eta > 0 else None
        is_short = len(X) < 2 * len(mu)  # Then it is cheaper to rotate X than S.
        if U is not None:
            mu, centred = mu @ U, centred @ U if is_short else centred
        S = centred.T @ centred
        unit = 2.0 ** int(np.frexp(np.sqrt(np.trace(S) / len(X) + mu @ mu))[1])
        S /= len(X) * unit**2
        if U is not None and not is_short:
            S = U.T @ S @ U
        return cls(S, mu / unit, d, float(np.trace(S)), U, unit)

    @property
    def is_singular(self) -> bool:
        """Whether some pricing errors cost nothing while others do."""
        return bool(self.d.min() == 0 < self.d.max())

    def from_assets(self, Lam: np.ndarray) -> np.ndarray:
        """Rotate (N, K) loadings on the assets into the eigenbasis of V."""
        return Lam if self.basis is None else self.basis.T @ Lam

    def to_assets(self, Lam: np.ndarray) -> np.ndarray:
        """Rotate (N, K) loadings back to the assets."""
        return Lam if self.basis is None else self.basis @ Lam

    def phi(self, loss: float) -> float:
        """Turn a loss, which is N phi in this problem's units, into phi in the units of X."""
        return max(float(loss), 0.0) * self.unit**2 / len(self.mu)
