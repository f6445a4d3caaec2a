"""The search: prove that a fit is the global minimum, or find a better one.

One tree of boxes on the problem itself is usually enough. If it is slow or fails, trees on
reductions of the problem take turns with it, and any of them may finish the proof.
"""

from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from rp_teach.model import acceleration
from rp_teach.model.proof.bound import Bounds, tolerance
from rp_teach.model.proof.boxes import Tree
from rp_teach.model.proof.reduction import reduce
from rp_teach.model.solver import Run
from rp_teach.model.starts import other_starts

TURN = 2000
"""How many bounds a tree may compute before the next has its turn."""

EXTRA_DIRECTIONS = (24, 48, 10, 96, 4, 192)
"""How many directions beyond K each reduction keeps, in the order in which they are tried."""

Descend = Callable[[np.ndarray], Run]


class Outcome(NamedTuple):
    """The best run, a proved lower bound on every loss, and how many bounds that took."""

    run: Run
    lower: float
    n_bounds: int
    out_of_budget: bool = False


class _Attempt(NamedTuple):
    """A tree and the sweeps of its problem. For a reduction, also its offset and directions."""

    tree: Tree
    descend: Descend
    offset: float = 0.0
    P: np.ndarray | None = None


def search(bounds: Bounds, run: Run, descend: Descend, max_bounds: int, share: float) -> Outcome:
    """Improve and bound `run` until the gap is `share` of the tolerance, or the budget ends.

    `descend` runs the sweeps from a start.
    """
    problem, lower, used = bounds.problem, bounds.pca_loss, 0
    starts = other_starts(problem, bounds.K)
    while True:
        target = run.point.loss - share * tolerance(problem, run.point.loss)
        better = None
        if lower < target and used < max_bounds and bounds.d.min() > 0:
            # A weight near zero makes a box infinite. Its bound is then NaN, and closes nothing.
            with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
                better, proved, count = _take_turns(bounds, run, target, descend, max_bounds - used)
            lower, used = max(lower, proved), used + count
        if better is None and lower < target and run.converged:
            # No proof, so at least make sure that no other start does better.
            # Rough sweeps settle the loss, whose error is the square of the gradient's.
            rough = (acceleration.descend(problem, Q, 1e-6, 2000).point for Q in starts)
            runs = (descend(end.Q) for end in rough if end.loss < target)
            better = next((other for other in runs if other.point.loss < target), None)
        if better is None:
            return Outcome(run, lower, used, out_of_budget=used >= max_bounds)
        run = better


def _take_turns(
    bounds: Bounds, run: Run, target: float, descend: Descend, budget: int
) -> tuple[Run | None, float, int]:
    """Return a better run if one turns up, the best bound proved, and the number of bounds."""
    fresh, waiting = _attempts(bounds, run, target, descend), deque[_Attempt]()
    lower, used = bounds.pca_loss, 0
    while lower < target and used < budget:
        attempt = next(fresh, None) or (waiting.popleft() if waiting else None)
        if attempt is None:
            break
        tree, before = attempt.tree, attempt.tree.n_bounds
        found = tree.grow(attempt.descend, min(TURN, budget - used))
        lower, used = max(lower, tree.lower() + attempt.offset), used + tree.n_bounds - before
        if found is None:
            if len(tree.boxes):
                waiting.append(attempt)
        elif attempt.P is None:
            return found, lower, used
        elif (lifted := descend(attempt.P @ found.point.Q)).point.loss < target:
            return lifted, lower, used
    return None, lower, used


def _attempts(bounds: Bounds, run: Run, target: float, descend: Descend) -> Iterator[_Attempt]:
    """Yield the tree on the problem itself, then those on its reductions."""
    yield _Attempt(Tree(bounds, run, target), descend)
    for r in bounds.K + np.array(EXTRA_DIRECTIONS):
        if r < len(bounds.d) and (reduction := reduce(bounds, run.point, r)):
            small, P, offset = reduction
            descend_small = partial(acceleration.descend, small, tol=1e-9, max_sweeps=200)
            start = descend_small(np.linalg.qr(P.T @ run.point.Q).Q)
            if start.point.loss + offset > target:
                tree = Tree(Bounds(small, bounds.K), start, target - offset)
                yield _Attempt(tree, descend_small, offset, P)
