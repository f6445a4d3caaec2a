"""Awkward but valid input gives a right answer, or says why there is none."""

import numpy as np
import pandas as pd
import pytest
from sklearn.covariance import LedoitWolf

import rp_teach as rp
from rp_teach.model.weights import NAMES

pytestmark = pytest.mark.filterwarnings("error")
X = rp.load_example().iloc[-120:]
each_weight = pytest.mark.parametrize("weight", NAMES)


def assert_same_fit(first, second):
    assert first.certified and second.certified
    np.testing.assert_allclose(first.loadings, second.loadings, atol=1e-7)


@each_weight
@pytest.mark.parametrize("scale", [100, 1e-90, 1e90])
def test_named_weights_do_not_depend_on_units(weight, scale):
    decimal, scaled = rp.fit(X, 3, weight=weight), rp.fit(X * scale, 3, weight=weight)
    assert_same_fit(decimal, scaled)
    assert scaled.objective / scale**2 == pytest.approx(decimal.objective, rel=1e-10)


def test_the_inverse_weights_are_scaled_by_the_mean_variance():
    variances = X.var(ddof=0)
    V = rp.fit(X, 1, weight="inverse_variance").V
    np.testing.assert_allclose(V, np.diag(variances.mean() / variances))
    V = rp.fit(X, 1, weight="inverse_covariance").V
    np.testing.assert_allclose(V, variances.mean() * LedoitWolf().fit(X).precision_, atol=1e-9)


@each_weight
def test_eta_zero_is_pca_for_every_weight(weight):
    fit = rp.fit(X, 3, 0, weight)
    assert_same_fit(fit, rp.fit(X, 3, 0))
    np.testing.assert_allclose(fit.factors, X @ fit.loadings, atol=1e-13)


def test_a_zero_weight_is_pca():
    fit = rp.fit(X, 3, 10, np.zeros((30, 30)))
    assert fit.certified and fit.objective == pytest.approx(rp.fit(X, 3, 0).objective)


@each_weight
@pytest.mark.parametrize("eta", [1e-300, 1e-12, 1e8, 1e14])
def test_extreme_eta_is_certified(weight, eta):
    fit = rp.fit(X, 3, eta, weight)
    assert fit.certified and fit.converged
    limit = rp.fit(X, 3, 0 if eta < 1 else 1e10)
    assert fit.objective == pytest.approx(limit.objective, rel=1e-5)


@each_weight
@pytest.mark.parametrize("returns", [X.iloc[:12], X.assign(twin=X["Money"]), X - X.mean()])
def test_more_assets_than_months_a_duplicate_or_no_means(weight, returns):
    fit = rp.fit(returns, 3, weight=weight)
    assert fit.certified and fit.converged
    start = np.random.default_rng(0).normal(size=fit.loadings.shape)
    assert rp.als(returns, start, weight=weight).objective == pytest.approx(fit.objective, rel=1e-7)


@pytest.mark.parametrize("weight", ["identity", "inverse_covariance"])
def test_a_constant_asset_is_fitted(weight):
    assert rp.fit(X.assign(cash=0.001), 3, weight=weight).certified


@each_weight
def test_k_above_the_rank_fits_exactly_and_says_so(weight):
    low_rank = X.to_numpy()[:, :2] @ np.random.default_rng(0).normal(size=(2, 8))
    with pytest.warns(rp.FitWarning, match="4 factors have rank 2"):
        fit = rp.fit(low_rank, 4, weight=weight)
    assert fit.certified and fit.converged
    np.testing.assert_allclose(fit.fitted, low_rank, atol=1e-12)
    np.testing.assert_allclose(fit.loadings.T @ fit.loadings, np.eye(4), atol=1e-12)


@each_weight
@pytest.mark.parametrize("returns", [X.iloc[:, :5], X.iloc[:5], X.iloc[:, :1]])
def test_the_largest_k_fits_exactly(weight, returns):
    fit = rp.fit(returns, min(returns.shape), weight=weight)
    assert fit.certified and fit.converged
    np.testing.assert_allclose(fit.fitted, returns, atol=1e-10)


@pytest.mark.parametrize("returns", [[[0.1, 0.3, 0.7]] * 3, [[1, 2, 3]]])
def test_returns_that_never_move_are_one_constant_factor(returns):
    fit = rp.fit(returns, 1, weight=np.diag([1, 2, 3]))
    assert fit.certified and fit.converged
    np.testing.assert_allclose(fit.fitted, returns)


def test_zero_returns_have_zero_factors():
    with pytest.warns(rp.FitWarning, match="rank 0"):
        fit = rp.fit(np.zeros((4, 3)), 2, weight=np.diag([1, 2, 3]))
    assert fit.certified and fit.objective == 0 and not fit.factors.any()


def test_a_singular_weight_is_never_certified_but_has_a_bound():
    short = X.iloc[:20]
    with pytest.warns(rp.FitWarning, match="V is singular"):
        fit = rp.fit(short, 2, 1, np.linalg.pinv(short.cov()) * short.var().mean())
    assert fit.converged and not fit.certified
    assert fit.objective - fit.gap == pytest.approx(rp.fit(short, 2, 0).objective)
    assert not rp.certify(short, fit.loadings, 1, fit.V).certified


def test_a_minimum_that_does_not_exist_is_not_claimed():
    returns, V = [[1, 1], [1, -1]], np.diag([1, 0])
    with pytest.warns(rp.FitWarning, match="singular.*no minimum"):
        fit, run = rp.fit(returns, 1, 1, V), rp.als(returns, [1, 1], 1, V, max_sweeps=50)
    assert not (fit.certified or fit.converged or run.converged)
    assert fit.gap >= fit.objective  # the infimum is 0


def test_a_labelled_weight_is_matched_by_name():
    fit = rp.fit(X, 3, weight="inverse_covariance")
    assert_same_fit(fit, rp.fit(X, 3, weight=fit.V.iloc[::-1].sort_index(axis="columns")))
    assert_same_fit(fit, rp.fit(X.to_numpy(), 3, weight=fit.V.sort_index(axis="columns")))


@each_weight
def test_the_order_of_the_assets_does_not_matter(weight):
    forward, backward = rp.fit(X, 3, weight=weight), rp.fit(X.iloc[:, ::-1], 3, weight=weight)
    pd.testing.assert_frame_equal(forward.loadings, backward.loadings.iloc[::-1], atol=1e-7)


@pytest.mark.parametrize("dtype", ["Float64", object])
def test_other_column_types_give_the_same_fit(dtype):
    assert_same_fit(rp.fit(X, 2), rp.fit(X.astype(dtype), np.int64(2)))


def test_the_arguments_are_left_alone_and_not_shared():
    returns, V = X.to_numpy().copy(), np.diag(np.arange(1.0, 31))
    fit = rp.fit(returns, 2, weight=V)
    assert np.array_equal(returns, X) and not np.shares_memory(fit.V, V)
