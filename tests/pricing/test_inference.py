import numpy as np
import pytest
from linearmodels.asset_pricing import TradedFactorModel
from statsmodels.multivariate.manova import MANOVA

import rp_teach as rp
from rp_teach import pricing

X = rp.load_example().iloc[-120:, ::3]
F = rp.load_example_factors()[["Mkt-RF", "SMB", "HML"]]
DESIGN = np.column_stack([np.ones(120), F[-120:]])


def test_alphas_and_robust_errors_agree_with_linearmodels():
    reference = TradedFactorModel(X, F[-120:]).fit(debiased=False)
    table = pricing.alphas(X, F, lags=0)
    np.testing.assert_allclose(table["alpha"], reference.alphas)
    np.testing.assert_allclose(table["std_error"], reference.std_errors["alpha"])
    assert not np.allclose(pricing.alphas(X, F, lags=6)["std_error"], table["std_error"])


def test_grs_is_hotellings_test_of_the_intercepts():
    hypothesis = [("alpha", np.eye(4)[:1])]
    reference = MANOVA(X.to_numpy(), DESIGN).mv_test(hypothesis)["alpha"]["stat"].iloc[0]
    test = pricing.grs(X, F)
    assert test.df == (10, 107)
    assert [test.statistic, test.p_value] == pytest.approx(list(reference[["F Value", "Pr > F"]]))


def test_grs_for_one_asset_is_its_squared_t_statistic():
    test, row = pricing.grs(X.iloc[:, :1], F), pricing.alphas(X, F).iloc[0]
    assert [test.statistic, test.p_value] == pytest.approx([row["t_stat"] ** 2, row["p_value"]])


def test_factors_made_from_the_assets_take_their_own_directions_out_of_the_test():
    factors = pricing.factor_returns(X, rp.fit(X, 3))
    test = pricing.grs(X, factors)
    assert test.df == (7, 110)
    assert test.statistic == pytest.approx(pricing.grs(X.iloc[:, :7], factors).statistic)


@pytest.mark.parametrize(
    ("returns", "factors", "message"),
    [
        (X[:13], F, r"more months \(13\) than assets \(10\)"),
        (X.assign(free=X.iloc[:, 0] + 0.01), F, "no residual risk"),
        (X, X, "nothing to test"),
        (X, F.assign(again=F["SMB"]), "vary in only 3 directions"),
        (X, F.to_numpy(), "but X has 120 rows"),
    ],
)
def test_a_test_that_does_not_exist_is_refused(returns, factors, message):
    with pytest.raises(ValueError, match=message):
        pricing.grs(returns, factors)


def test_the_scree_plot_draws_the_eigenvalues_in_units_of_the_mean_variance():
    S, mu = X.cov(ddof=0), X.mean()
    lines = pricing.plot_scree(100 * X, [0, 20], 4).axes[0].lines
    for line, eta in zip(lines, [0, 20], strict=True):
        expected = np.linalg.eigvalsh(S + eta * np.outer(mu, mu))[::-1][:4] * 10 / np.trace(S)
        np.testing.assert_allclose(line.get_ydata(), expected)


WEIGHTED = rp.fit(X, 3, weight="inverse_covariance")


@pytest.mark.parametrize(("portfolio", "named"), [(None, "loadings"), ("pricing", "pricing")])
def test_a_fit_is_tested_by_a_portfolio_that_is_named(portfolio, named):
    held = X @ WEIGHTED.portfolio_weights(named)
    table = pricing.alphas(X, WEIGHTED, portfolio=portfolio)
    np.testing.assert_allclose(table, pricing.alphas(X, held))
    assert f"the portfolios are the {named}" in repr(table)
    test = pricing.grs(X.iloc[:, ::-1], WEIGHTED, portfolio=portfolio)
    assert test.statistic == pytest.approx(pricing.grs(X, held).statistic) and named in test.sample


@pytest.mark.parametrize("call", [pricing.alphas, pricing.grs, pricing.backtest_factors])
@pytest.mark.parametrize(
    ("returns", "factors"),
    [
        (X, WEIGHTED.factors),
        (X, WEIGHTED.factors.to_numpy().round(6)),
        (X.iloc[:50, :2], 100 * WEIGHTED.factors["F2"]),
    ],
)
def test_factors_that_nobody_can_hold_are_refused(call, returns, factors):
    with pytest.raises(ValueError, match="the return of no portfolio"):
        call(returns, factors)


def test_only_factors_that_can_be_held_have_a_sharpe_ratio():
    with pytest.raises(ValueError, match="the return of no portfolio"):
        pricing.sharpe_ratio(WEIGHTED.factors["F1"])
    for fit in (WEIGHTED, rp.fit(X, 3)):
        held = X @ fit.loadings
        np.testing.assert_allclose(fit.summary().factors["Sharpe"], held.mean() / held.std(ddof=0))
        np.testing.assert_allclose(
            pricing.alphas(X, fit.portfolio_returns), pricing.alphas(X, held)
        )
    for fit in (rp.fit(X, 3), rp.fit(X, 3, 0, "inverse_covariance")):
        np.testing.assert_allclose(pricing.alphas(X, fit.factors), pricing.alphas(X, fit))
