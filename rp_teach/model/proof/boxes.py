"""Branch and bound over the pricing errors of the few most lightly weighted directions.

They are covered with boxes. A box is closed once its lower bound reaches the target.
"""

from collections.abc import Callable

import numpy as np

from rp_teach.model.proof.bound import Bounds
from rp_teach.model.solver import Run, factor_step

MAX_SIDES = 12
"""Boxes have at most this many dimensions. Their number grows exponentially with it."""

AHEAD = 256
"""Boxes are halved ahead of their bounds only while there are fewer than this many."""


class Tree:
    """The boxes that are still open, in an attempt to prove that no loss is below `target`.

    Each box has its own curvature, a rung of `ladder`. A box is halved while its width is what
    holds its bound down. If even its centre fails, the box has stalled: either a better fit lies
    there or the curvature is too low, so we restart the sweeps and move the box up one rung.

    Many bounds at once cost little more than one. So each box keeps a `steepness`, which predicts
    its bound, and is halved as often as that says before the next bounds are computed. The
    prediction only chooses the cuts: it never closes a box.
    """

    def __init__(self, bounds: Bounds, run: Run, target: float) -> None:
        self.bounds, self.target, self.point = bounds, target, run.point
        order = np.argsort(bounds.d, kind="stable")[: MAX_SIDES + 1]
        self.sides, self.d = order[:-1], bounds.d[order[:-1]]
        self.ladder = _ladder(bounds.d[order])
        self.concavities = np.maximum(self.ladder[:, None] - self.d, 0)
        self.closed = run.point.loss  # the lowest bound outside the open boxes
        self.n_bounds = self.n_stalls = 0
        R = len(self.sides)
        shape = [("centre", float, (R,)), ("radius", float, (R,))]
        self.boxes = np.zeros(1, [*shape, ("rung", int), ("bound", float), ("steepness", float)])
        self.boxes["steepness"] = 1
        # No fit beats PCA on variance, so a better fit can spend only the rest on its errors.
        self.boxes["radius"] = np.sqrt((run.point.loss - bounds.pca_loss) / self.d)
        self.boxes["bound"] = bounds.pca_loss

    def lower(self) -> float:
        """Return the bound proved so far, over all pricing errors."""
        return float(self.boxes["bound"].min(initial=self.closed))

    def _start(self, budget: int) -> None:
        """Try the one bound that needs no boxes. Failing that, choose the first box's curvature."""
        ladder = self.ladder[:budget]
        tight = self.bounds.at(ladder, np.tile(self.point.alpha, (len(ladder), 1)))
        self.n_bounds += len(ladder)
        self.boxes["bound"] = np.fmax(self.boxes["bound"], tight[0])
        # A curvature that cannot prove the best fit's own errors optimal cannot close its box.
        passing = np.flatnonzero(tight >= self.target)
        self.boxes["rung"] = passing[0] if len(passing) else len(ladder) - 1
        if tight[0] >= self.target:
            self.closed, self.boxes = self.lower(), self.boxes[:0]

    def grow(self, descend: Callable[[np.ndarray], Run], more: int) -> Run | None:
        """Refine the open boxes with at most `more` bounds. Stop early to return a better run."""
        budget = self.n_bounds + more
        if not self.n_bounds:
            self._start(budget)
        batch = max(8, min(1024, 2**17 // self.point.Q.size))
        while len(self.boxes) and self.n_bounds < budget:
            count = min(batch, len(self.boxes), budget - self.n_bounds)
            order = np.argpartition(self.boxes["bound"], count - 1)
            boxes, waiting = self.boxes[order[:count]], self.boxes[order[count:]]
            at_centre = self._tighten(boxes)
            is_open = boxes["bound"] < self.target
            stalled = is_open & ~(at_centre >= self.target)
            if stalled.any():
                better = self._restart(boxes[stalled][[at_centre[stalled].argmin()]], descend)
                if better is not None:
                    return better
            boxes["rung"] += stalled
            finished = ~is_open | (boxes["rung"] == len(self.ladder))
            self.closed = boxes["bound"][finished].min(initial=self.closed)
            halves = self._divide(boxes[is_open & ~stalled])
            self.boxes = np.concatenate([waiting, boxes[stalled & ~finished], halves])
        return None

    def _anchors(self, boxes: np.ndarray) -> np.ndarray:
        """Anchor at the box's centre where d < c, and at the best fit's errors elsewhere."""
        anchors = np.tile(self.point.alpha, (len(boxes), 1))
        concave = self.d < self.ladder[boxes["rung"], None]
        anchors[:, self.sides] = np.where(concave, boxes["centre"], anchors[:, self.sides])
        return anchors

    def _concavity(self, boxes: np.ndarray) -> np.ndarray:
        """Return c - d on the sides where that is positive, and 0 on the others."""
        return self.concavities[boxes["rung"]]

    def _sag(self, boxes: np.ndarray) -> np.ndarray:
        """Return (c - d) w**2, what the width of each side costs the bound."""
        return self._concavity(boxes) * boxes["radius"] ** 2

    def _tighten(self, boxes: np.ndarray) -> np.ndarray:
        """Raise each box's bound in place. Return what it would be if the box had no width."""
        self.n_bounds += len(boxes)
        at_centre = self.bounds.at(self.ladder[boxes["rung"]], self._anchors(boxes))
        nearest = np.maximum(np.abs(boxes["centre"]) - boxes["radius"], 0)
        by_distance = self.bounds.pca_loss + nearest**2 @ self.d
        by_chords = at_centre - self._sag(boxes).sum(axis=1)
        boxes["bound"] = np.fmax(boxes["bound"], np.fmax(by_distance, by_chords))
        seen = (at_centre - self.point.loss) / self._rise(boxes)
        boxes["steepness"] = np.fmin(np.fmax(seen, boxes["steepness"] / 4), 1)
        return at_centre

    def _rise(self, boxes: np.ndarray) -> np.ndarray:
        """Return the most by which the bound at each centre can exceed the best fit's loss."""
        offsets = boxes["centre"] - self.point.alpha[self.sides]
        return (self._concavity(boxes) * offsets**2).sum(axis=1)

    def _divide(self, boxes: np.ndarray) -> np.ndarray:
        """Halve the boxes, and go on with those halves that are still too wide to close."""
        wide = np.ones(len(boxes), bool)
        while wide.any():
            boxes = self._halve(boxes, wide)
            room = self.point.loss - self.target + boxes["steepness"] * self._rise(boxes)
            wide = self._sag(boxes).sum(axis=1) > room
            if len(boxes) + wide.sum() > AHEAD:
                break
        return boxes

    def _halve(self, boxes: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        """Cut each chosen box in two across the side that costs it most."""
        rows = np.flatnonzero(chosen)
        sides = self._sag(boxes)[rows].argmax(axis=1)
        boxes = boxes.take(np.concatenate([np.arange(len(boxes)), rows]))
        twins = np.arange(len(boxes) - len(rows), len(boxes))
        centre, radius = boxes["centre"], boxes["radius"]
        half = radius[rows, sides] = radius[twins, sides] = radius[rows, sides] / 2
        centre[rows, sides] -= half
        centre[twins, sides] += half
        return boxes

    def _restart(self, box: np.ndarray, descend: Callable[[np.ndarray], Run]) -> Run | None:
        """Look for a better fit in a box that halving cannot close."""
        self.n_stalls += 1
        Q = self.bounds.loadings_at(self.ladder[box["rung"][0]], self._anchors(box)[0])
        worth = (self.target + self.point.loss) / 2
        # Sweeps cost far more than bounds, so try an unpromising start ever more rarely.
        if self.n_stalls.bit_count() > 1 and factor_step(self.bounds.problem, Q).loss >= worth:
            return None
        run = descend(Q)
        return run if run.point.loss < worth else None


def _ladder(d: np.ndarray) -> np.ndarray:
    """Return the curvatures to try: the ascending weights d, and doublings that fill their gaps."""
    steps = min(int(np.log2(d[-1]) - np.log2(d[0])), 100)
    return np.union1d(d, np.geomspace(d[0], d[-1], steps + 2)[1:-1])
