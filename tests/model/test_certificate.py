"""`certified` and `gap` are never wrong, and the search finds what the usual starts miss."""

import json

import mpmath
import numpy as np
import pytest
from support.model_problems import audit, badly_scaled

import rp_teach as rp
from rp_teach.model.proof import secular
from rp_teach.model.weights import NAMES

EXAMPLE = rp.load_example()
TRAP = {"X": [[1, 2], [-1, 2]], "eta": 1, "weight": np.diag([1, 1 / 3])}


@pytest.mark.parametrize("seed", range(40))
def test_the_secular_bound_is_below_the_exact_sum_and_close_to_it(seed):
    rng = np.random.default_rng(seed)
    s = np.sort(rng.choice([0, 1e-9, 1, 1, 1 + 1e-13, *rng.random(4)], 6))[::-1]
    z = rng.normal(size=6) * rng.choice([0, 1e-9, 1, 1, 1], 6) * 10.0 ** rng.integers(-3, 7)
    with mpmath.workdps(50):
        column = mpmath.matrix(z.tolist())
        values = sorted(mpmath.eigsy(mpmath.diag(s.tolist()) + column * column.T)[0])
    for K in range(1, 6):
        error = secular.trailing_sum(s, z[None] ** 2, K)[0] - float(sum(values[:-K]))
        assert -1e-12 * s.sum() <= error <= 1e-15 * s.sum()


@pytest.mark.parametrize("seed", range(120))
def test_no_start_beats_a_certified_fit_and_no_worse_point_is_certified(seed):
    found = audit(seed, decades=3)
    assert found["certified"] and not found["wrong"]


@pytest.mark.parametrize("seed", range(30))
def test_bounds_hold_even_when_v_is_nearly_singular(seed):
    assert not audit(seed, decades=8, max_bounds=2000)["wrong"]


def test_the_search_escapes_minima_that_trap_the_first_descent():
    escapes = 0
    for seed in range(80):
        problem = badly_scaled(seed)
        escapes += rp.fit(*problem, certify=False).objective > 1.001 * rp.fit(*problem).objective
    assert escapes >= 2


def test_a_local_minimum_gets_its_true_gap():
    trapped, best = rp.certify(loadings=[1, 0], **TRAP), rp.certify(loadings=[0, 5], **TRAP)
    assert not trapped and not trapped.certified and "other loadings reach 0.5" in trapped.reason
    assert 1 / 6 <= trapped.gap <= 1 / 6 + 1e-6
    assert best and best.certified and best.objective == pytest.approx(1 / 2)


@pytest.mark.parametrize("weight", NAMES)
def test_the_verdict_changes_at_the_tolerance(weight):
    fit = rp.fit(EXAMPLE, 2, weight=weight)
    direction = np.random.default_rng(0).normal(size=(30, 2))
    verdicts = set()
    for step in np.geomspace(1e-6, 1e-3, 25):
        proof = rp.certify(EXAMPLE, fit.loadings + step * direction, weight=weight)
        excess = proof.objective / fit.objective - 1
        assert proof.gap >= proof.objective - fit.objective
        assert proof.certified == (excess < 1e-6) or 0.89e-6 < excess < 1e-6
        verdicts.add(proof.certified)
    assert verdicts == {True, False}


def test_only_the_span_of_a_candidate_matters():
    fit = rp.fit(EXAMPLE, 2, weight="inverse_covariance")
    mixed = fit.loadings @ np.array([[1e-200, 3e200], [2e-200, -1e200]])
    assert rp.certify(EXAMPLE, mixed.iloc[::-1], weight=fit.V).certified


@pytest.mark.parametrize("mix", [[[1, 2], [0, 0]], [[0, 0], [0, 0]]])
def test_dependent_columns_do_not_count_as_more_factors(mix):
    fit = rp.fit(EXAMPLE, 2, weight="inverse_covariance")
    proof = rp.certify(EXAMPLE, fit.loadings @ np.array(mix), weight=fit.V)
    assert not proof.certified
    assert proof.gap >= rp.fit(EXAMPLE, 1, weight=fit.V).objective - fit.objective


def test_a_spent_budget_is_reported_with_a_true_bound():
    problem = (EXAMPLE, 2, 10, "inverse_covariance")
    with pytest.warns(rp.FitWarning, match="Not certified.*max_bounds"):
        short = rp.fit(*problem, max_bounds=30)
    assert not short.certified and short.n_bounds <= 30 and "gap at most" in repr(short)
    assert 0 < short.objective - short.gap < rp.fit(*problem).objective


def test_bounds_that_are_too_loose_do_not_blame_the_budget():
    # Twenty light weights are more than a box has sides, and no curvature near them is exact.
    V = np.diag([1e-3] * 20 + [10] * 10)
    with pytest.warns(rp.FitWarning, match="too loose"):
        fit = rp.fit(EXAMPLE, 2, weight=V)
    assert not fit.certified and fit.objective - fit.gap >= 0.999 * rp.fit(EXAMPLE, 2, 0).objective


def test_without_a_proof_nothing_is_claimed():
    for run in (rp.fit(EXAMPLE, 2, certify=False), rp.als(EXAMPLE, np.eye(30, 2))):
        assert not run.certified and run.gap == np.inf and "not attempted" in repr(run)


def test_both_problems_with_local_minima_reach_their_minimum(data_folder):
    problems = json.loads((data_folder / "local_minima.json").read_text())
    assert len(problems) == 2
    for problem in problems:
        X, K, eta = problem["X"], problem["n_factors"], problem["eta"]
        V = np.diag(problem["V_diagonal"])
        fit = rp.fit(X, K, eta, V)
        assert fit.certified and fit.objective == pytest.approx(problem["objective"], rel=1e-9)
        trapped = rp.als(X, rp.fit(X, K, eta).loadings, eta, V)
        assert trapped.objective == pytest.approx(problem["from_rp_pca"], rel=1e-7)
        proof = rp.certify(X, trapped.loadings, eta, V)
        assert not proof.certified and proof.gap >= trapped.objective - problem["objective"]


@pytest.fixture(scope="module", params=[25, 370])
def panel(request, data_folder):
    if request.param == 370:
        return rp.read_returns(data_folder / "anomalies370_excess.csv", units="decimal")
    returns = rp.read_returns(data_folder / "french" / "25_Portfolios_5x5.CSV")
    factors = rp.read_returns(data_folder / "french" / "F-F_Research_Data_Factors.CSV")
    return rp.excess_returns(returns.loc["1963-11":"2017-12"], factors)


@pytest.mark.parametrize("weight", NAMES)
@pytest.mark.parametrize("T", [60, 240, 600])
def test_the_real_portfolios_are_certified(panel, T, weight):
    # On the 370 portfolios with the inverse variance, the middle windows need a reduction.
    for first in (0, {60: 408, 240: 183, 600: 25}[T], len(panel) - T):
        fit = rp.fit(panel.iloc[first : first + T], 4, 10, weight)
        assert fit.certified and fit.converged and fit.gap <= 1.001e-6 * fit.objective


@pytest.mark.filterwarnings("ignore::rp_teach.FitWarning")
@pytest.mark.parametrize("weight", ["identity", np.diag(np.arange(1.0, 9))])
@pytest.mark.parametrize("scale", [1e3, 1e5, 1e7, 1e9, 1e12, 1e20])
def test_a_huge_column_does_not_hide_a_bad_fit_of_the_rest(weight, scale):
    X = EXAMPLE.to_numpy()[-120:, :8] * np.where(np.arange(8) == 3, scale, 1)
    fit = rp.fit(X, 3, weight=weight, max_sweeps=50, max_bounds=2000)
    assert not fit.certified or fit.gap <= 1e-6 * fit.objective
    assert fit.certified or scale > 1e3
    careless = rp.certify(X, np.eye(8)[:, [3, 0, 1]], weight=weight, max_bounds=2000)
    assert not careless.certified


def test_rounding_is_named_when_it_is_what_stops_the_proof():
    with pytest.warns(rp.FitWarning, match="rounding could hide a better fit"):
        assert not rp.fit(EXAMPLE.to_numpy() * np.where(np.arange(30), 1, 1e9), 3).certified
