import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.covariance import LedoitWolf

import rp_teach as rp
from rp_teach import pricing
from rp_teach.pricing import evaluation, rolling

X = rp.load_example().iloc[-70:, ::4]
FACTORS = rp.load_example_factors()
GRID = {"n_factors": [1, 3], "eta": [0, 50], "window": 36}


def test_the_table_follows_its_definitions_written_out_with_eigenvectors():
    def estimate(block):
        mu = block.mean(axis=0)
        Q = np.linalg.eigh(np.cov(block.T, ddof=0) + 11 * np.outer(mu, mu))[1][:, -2:]
        mix = Q @ np.linalg.inv(np.cov((block @ Q).T)) @ Q.T @ mu
        return mix, sm.OLS(block, sm.add_constant(block @ Q)).fit()

    R = X.to_numpy()
    gains, errors = [], []
    for t in range(36, 70):
        mix, regression = estimate(R[t - 36 : t])
        gains.append(R[t] @ mix)
        errors.append(sm.OLS(R[t], regression.params[1:].T).fit().resid)
    mix, regression = estimate(R)
    cases = [(R @ mix, regression.resid + regression.params[0], R), (gains, errors, R[36:])]
    table = rp.evaluate(X, 2, 11, window=36)
    ratios = rp.evaluate(X, 2, 11, window=36, idiosyncratic="mean_ratio")["idiosyncratic"]
    assert list(table.index) == ["in_sample", "out_of_sample"]
    assert list(table.columns) == ["sharpe", "rms_alpha", "idiosyncratic"]
    for k, (gain, error, block) in enumerate(cases):
        left, total = np.var(error, axis=0), block.var(axis=0)
        rms = np.linalg.norm(np.mean(error, axis=0)) / np.sqrt(8)
        expected = [np.mean(gain) / np.std(gain, ddof=1), 100 * rms, 100 * left.sum() / total.sum()]
        np.testing.assert_allclose(table.iloc[k], expected)
        assert ratios.iloc[k] == pytest.approx(100 * np.mean(left / total))


@pytest.mark.parametrize(
    ("weight", "portfolio"),
    [("identity", "loadings"), ("inverse_variance", "loadings"), ("inverse_covariance", "pricing")],
)
def test_changing_a_later_month_changes_nothing_earlier(weight, portfolio):
    run = partial(pricing.backtest, **GRID, weight=weight, portfolio=portfolio, validation=6)
    before, month = run(X), X.index[52]
    later_choices_moved = False
    for sign in (1, -1):
        changed = X.copy()
        changed.loc[month] = sign * np.linspace(-0.5, 0.9, 8)
        after = run(changed)
        earlier = before.returns.index < month
        assert after.returns[earlier].equals(before.returns[earlier])
        assert after.errors[earlier].equals(before.errors[earlier])
        assert after.choices[:month].equals(before.choices[:month])  # That month's own included.
        assert (after.returns[~earlier] != before.returns[~earlier]).all()
        later_choices_moved |= not after.choices.equals(before.choices)
    assert later_choices_moved


@pytest.mark.parametrize("portfolio", ["loadings", "pricing"])
def test_a_position_is_fixed_before_its_month_is_seen(portfolio):
    doubled = X.copy()
    doubled.iloc[-1] *= 2
    one, two = (
        pricing.backtest(data, 2, 10, "inverse_covariance", 66, portfolio=portfolio)
        for data in (X, doubled)
    )
    assert two.returns.iloc[-1] == pytest.approx(2 * one.returns.iloc[-1])
    np.testing.assert_allclose(two.errors.iloc[-1], 2 * one.errors.iloc[-1])


def test_each_month_uses_the_pair_that_validation_picks_from_the_months_before():
    test = pricing.backtest(X, **GRID, validation=6)
    assert test.returns.index.equals(X.index[42:])
    for t in (42, 55, 69):
        best = pricing.validate(X[:t], **GRID)
        assert best.scores.loc[best.n_factors, best.eta] == best.scores.max(axis=None)
        assert list(test.choices.loc[X.index[t]]) == [best.n_factors, best.eta]
        alone = pricing.backtest(X, best.n_factors, best.eta, window=36)
        assert test.returns[X.index[t]] == alone.returns[X.index[t]]
    table = rp.evaluate(X, **GRID, validation=6)
    assert table.loc["out_of_sample", "sharpe"] == pricing.sharpe_ratio(test.returns)


def test_the_two_portfolios_differ_only_when_the_weight_is_not_the_identity():
    for weight, agree in [("identity", True), ("inverse_covariance", False)]:
        tables = [rp.evaluate(X, 2, 10, weight, 60, portfolio=p) for p in evaluation.PORTFOLIOS]
        assert np.allclose(*tables) == agree


def test_a_labelled_weight_is_matched_by_name():
    V = pd.DataFrame(np.diag(np.arange(1.0, 9)), X.columns, X.columns)
    plain = rp.evaluate(X.to_numpy(), 2, 10, V.to_numpy(), 60)
    np.testing.assert_allclose(rp.evaluate(X, 2, 10, V.iloc[::-1, ::-1], 60), plain)


def test_as_many_factors_as_assets_is_the_same_as_giving_the_assets_as_factors():
    given = pricing.evaluate_factors(X, X, 36)
    np.testing.assert_allclose(rp.evaluate(X, 8, window=36), given, atol=1e-9)


def test_the_capm_benchmark_holds_the_market_on_matching_dates():
    table = pricing.benchmarks(X, FACTORS[::-1], 36)
    market = FACTORS["Mkt-RF"].loc[X.index]
    assert table.loc[("CAPM", "in_sample"), "sharpe"] == pytest.approx(market.mean() / market.std())
    three = FACTORS[["Mkt-RF", "SMB", "HML"]].to_numpy()[-70:]
    np.testing.assert_allclose(table.loc["three-factor"], pricing.evaluate_factors(X, three, 36))


def test_the_tangency_portfolio_uses_the_shrunk_covariance_of_the_window():
    gains = [
        X.iloc[t] @ LedoitWolf().fit(X[t - 60 : t]).precision_ @ X[t - 60 : t].mean()
        for t in range(60, 70)
    ]
    found = pricing.evaluate_tangency(X, 60).loc["out_of_sample", "sharpe"]
    assert found == pytest.approx(pricing.sharpe_ratio(gains))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (partial(rp.evaluate, X, 2), "70 months, but window is 240"),
        (partial(rp.evaluate, X, 3, window=4), "must be at least 5"),
        (partial(rp.evaluate, X, [1, 2], window=36), "validation takes 60"),
        (partial(rp.evaluate, X, [], window=36), "n_factors is empty"),
        (partial(rp.evaluate, X[::-1], 2, window=36), "dates of X must increase"),
        (partial(rp.evaluate, X.shift(), 2, window=36), "missing value for asset 'NoDur'"),
        (partial(rp.evaluate, X, 2, window=36, portfolio="Q"), "portfolio is 'Q'"),
        (partial(rp.evaluate, X, 2, window=36, idiosyncratic="x"), "idiosyncratic is 'x'"),
        (partial(rp.evaluate, X.iloc[:, [0, 0]], 2, window=36), "vary in only 1 directions"),
        (partial(pricing.evaluate_factors, X, FACTORS, 36), "risk-free rate is no factor"),
        (partial(pricing.benchmarks, X, FACTORS[:-1], 36), "lacks 1 of the dates"),
        (partial(pricing.benchmarks, X, FACTORS[["SMB"]], 36), "lacks the columns"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_unfinished_fits_give_one_warning_that_counts_them(monkeypatch):
    monkeypatch.setattr(evaluation, "fit", partial(rp.fit, max_sweeps=0))
    with pytest.warns(rp.FitWarning, match="4 of 4 fits warned") as caught:
        pricing.backtest(X, 2, 10, "inverse_covariance", 66, max_bounds=0)
    assert len(caught) == 1


def test_many_assets_get_a_small_budget_in_each_window(monkeypatch):
    budgets = []

    def spy(*arguments, **options):
        budgets.append(options["max_bounds"])
        return rp.fit(*arguments, **options)

    monkeypatch.setattr(evaluation, "fit", spy)
    wide = np.random.default_rng(0).normal(size=(12, 300))
    pricing.backtest(wide, 1, window=10)
    pricing.validate(wide, 1, window=10, max_bounds=7)
    assert budgets == [2000, 2000, 7, 7]


@pytest.mark.parametrize(
    "dates",
    [
        X.index.strftime("%Y-%m"),
        X.index.strftime("%b %Y"),
        X.index.strftime("%Y%m").astype(int),
        X.index.date,
        X.index.to_period("M"),
        X.index.to_period("M").to_timestamp(),
    ],
)
def test_dates_in_other_forms_match_by_month_and_must_run_forward(dates):
    market, relabelled = FACTORS["Mkt-RF"], X.set_axis(dates)
    assert pricing.grs(relabelled, market) == pricing.grs(X, market)
    with pytest.raises(ValueError, match="dates of X must increase"):
        rp.evaluate(relabelled[::-1], 2, window=36)


def test_row_numbers_are_not_taken_for_dates():
    numbered = X.set_axis(range(69, -1, -1))
    np.testing.assert_array_equal(rp.evaluate(numbered, 2, window=60), rp.evaluate(X, 2, window=60))


@pytest.mark.parametrize(
    "dates",
    [
        pd.RangeIndex(1948, 2018),
        pd.RangeIndex(1948, 2018).astype(str),
        pd.Index(1990 + np.arange(70) / 12),
        pd.RangeIndex(40000, 40070),
        pd.MultiIndex.from_arrays([X.index.year, X.index.month]),
        pd.MultiIndex.from_arrays([X.index.month, X.index.year]),
        pd.MultiIndex.from_arrays([X.index.year, X.index.strftime("%b")]),
        pd.MultiIndex.from_arrays([2000 + np.arange(70) // 52, 1 + np.arange(70) % 52]),
    ],
)
def test_newest_first_data_is_refused_however_it_is_indexed(dates):
    relabelled = X.set_axis(dates)
    found = rp.evaluate(relabelled, 2, window=66)
    np.testing.assert_array_equal(found, rp.evaluate(X, 2, window=66))
    with pytest.raises(ValueError, match="dates of X must increase"):
        rp.evaluate(relabelled[::-1], 2, window=66)


def test_a_long_run_shows_progress_unless_told_not_to(monkeypatch, capsys):
    monkeypatch.setattr(rolling, "PROGRESS_AFTER_SECONDS", 0)
    rp.evaluate(X, 2, window=60, progress=False)
    assert not capsys.readouterr().err
    rp.evaluate(X, 2, window=60)
    assert "0/10" in capsys.readouterr().err


def test_evaluating_loads_neither_matplotlib_nor_sympy():
    code = "import sys, rp_teach.pricing; assert not {'matplotlib', 'sympy'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", code], check=True)
