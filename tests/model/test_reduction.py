"""A reduction never lies above the true loss, and proves what the boxes alone cannot."""

import numpy as np
import pytest

import rp_teach as rp
from rp_teach.model.acceleration import descend
from rp_teach.model.inputs import checked_returns
from rp_teach.model.problem import Problem
from rp_teach.model.proof import search
from rp_teach.model.proof.bound import Bounds
from rp_teach.model.proof.reduction import reduce
from rp_teach.model.solver import factor_step
from rp_teach.model.starts import rp_pca
from rp_teach.model.weights import checked_weight


def factor_world(seed, N):
    """Return (X, V): three factors, means that they do not explain, and widely spread weights."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(40, 3)) * [3, 1.5, 1] @ rng.normal(size=(3, N)) + rng.normal(size=(40, N))
    return X + rng.normal(size=N), np.diag(10 ** rng.uniform(-1, 1, N))


@pytest.mark.parametrize("seed", range(20))
def test_a_reduction_is_exact_at_its_point_and_below_the_loss_everywhere(seed):
    X, V = factor_world(seed, 14)
    K, rng = 1 + seed % 2, np.random.default_rng(seed)
    problem = Problem.from_returns(X, 0.3, checked_weight(V, checked_returns(X)))
    point = descend(problem, rp_pca(problem, K, 0)[0], 1e-12, 500).point
    small, P, offset = reduce(Bounds(problem, K), point, 7 + seed % 5)

    def shortfall(Q):
        projected = factor_step(small, np.linalg.qr(P.T @ Q).Q)
        return factor_step(problem, Q).loss - projected.loss - offset

    assert 0 <= shortfall(point.Q) < 1e-9 * point.loss
    for size in np.geomspace(1e-5, 10, 100):
        assert shortfall(np.linalg.qr(point.Q + size * rng.normal(size=(14, K))).Q) >= 0


def test_reductions_certify_a_fit_that_the_boxes_alone_cannot(monkeypatch):
    X, V = factor_world(7, 120)
    fit = rp.fit(X, 2, 1, V)
    starts = np.random.default_rng(0).normal(size=(5, 120, 2))
    assert fit.certified
    assert all(rp.als(X, start, 1, V).objective >= fit.objective - fit.gap for start in starts)
    monkeypatch.setattr(search, "EXTRA_DIRECTIONS", ())
    with pytest.warns(rp.FitWarning, match="too loose"):
        rp.fit(X, 2, 1, V)
