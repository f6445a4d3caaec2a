"""Does a factor model help? Rolling tests, benchmarks, alphas, and the choice of K and eta."""

from rp_teach.pricing.baselines import (
    backtest_benchmarks,
    backtest_factors,
    backtest_tangency,
    benchmarks,
    evaluate_factors,
    evaluate_tangency,
)
from rp_teach.pricing.comparison import SharpeTest, compare, sharpe_test
from rp_teach.pricing.compounding import plot_wealth, wealth
from rp_teach.pricing.evaluation import backtest, evaluate, factor_returns, validate
from rp_teach.pricing.inference import GRS, alphas, grs
from rp_teach.pricing.measures import sharpe_ratio
from rp_teach.pricing.rolling import Backtest
from rp_teach.pricing.spectrum import plot_scree, scree
from rp_teach.pricing.validation import Validation

__all__ = [
    "GRS",
    "Backtest",
    "SharpeTest",
    "Validation",
    "alphas",
    "backtest",
    "backtest_benchmarks",
    "backtest_factors",
    "backtest_tangency",
    "benchmarks",
    "compare",
    "evaluate",
    "evaluate_factors",
    "evaluate_tangency",
    "factor_returns",
    "grs",
    "plot_scree",
    "plot_wealth",
    "scree",
    "sharpe_ratio",
    "sharpe_test",
    "validate",
    "wealth",
]
