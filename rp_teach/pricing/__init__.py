"""Does a factor model help? Rolling tests, benchmarks, alphas, and the choice of K and eta."""

from rp_teach.pricing.baselines import benchmarks, evaluate_factors, evaluate_tangency
from rp_teach.pricing.evaluation import backtest, evaluate, factor_returns, validate
from rp_teach.pricing.inference import GRS, alphas, grs
from rp_teach.pricing.measures import sharpe_ratio
from rp_teach.pricing.rolling import Backtest
from rp_teach.pricing.spectrum import plot_scree, scree
from rp_teach.pricing.validation import Validation

__all__ = [
    "GRS",
    "Backtest",
    "Validation",
    "alphas",
    "backtest",
    "benchmarks",
    "evaluate",
    "evaluate_factors",
    "evaluate_tangency",
    "factor_returns",
    "grs",
    "plot_scree",
    "scree",
    "sharpe_ratio",
    "validate",
]
