"""Anderson acceleration: guess from the last few sweeps where they are heading."""

from collections import deque

import numpy as np

from rp_teach.model.problem import Problem
from rp_teach.model.solver import Point, Run, alternate, factor_step, loading_step

MEMORY = 8


def descend(problem: Problem, Q: np.ndarray, tol: float, max_sweeps: int) -> Run:
    """Run accelerated sweeps from the orthonormal (N, K) start Q."""
    return alternate(problem, Q, tol, max_sweeps, AcceleratedSweep())


class AcceleratedSweep:
    """A sweep that remembers earlier ones. It keeps a guess only if the loss does not rise."""

    def __init__(self) -> None:
        self.ends: deque[np.ndarray] = deque(maxlen=MEMORY)
        self.moves: deque[np.ndarray] = deque(maxlen=MEMORY)

    def __call__(self, problem: Problem, point: Point) -> Point:
        Q = point.Q
        end = loading_step(problem, point)
        self.ends.append(end.ravel())
        self.moves.append((end - Q).ravel())
        if len(self.ends) == 1:
            return factor_step(problem, _nearest_basis(end))
        # Mix the recent sweeps so that their moves cancel as nearly as possible.
        ends, moves = np.array(self.ends), np.array(self.moves)
        mix = np.linalg.lstsq((moves[1:] - moves[:-1]).T, moves[-1], rcond=1e-13)[0]
        jump = -(mix @ (ends[1:] - ends[:-1])).reshape(Q.shape)
        guess = factor_step(problem, _nearest_basis(end + jump))
        if guess.loss <= point.loss + 1e-15 * (problem.total_variance + point.loss):
            return guess
        self.ends.clear()
        self.moves.clear()
        end = _nearest_basis(end)
        return _stride(problem, factor_step(problem, end), end - Q)


def _stride(problem: Problem, point: Point, move: np.ndarray) -> Point:
    """Go on along `move` in doubling strides while the loss falls, which leaves a saddle fast."""
    while True:
        further = factor_step(problem, _nearest_basis(point.Q + move))
        if not further.loss < point.loss or np.abs(move).max() > 1:
            return point
        point, move = further, 2 * move


def _nearest_basis(Lam: np.ndarray) -> np.ndarray:
    """Return the orthonormal basis nearest to Lam. Unlike QR's, such bases can be mixed."""
    left, _, right = np.linalg.svd(Lam, full_matrices=False)
    return left @ right
