"""The mathematics of risk-premium PCA: a solver, a derivation checker and a course.

Each name is imported on first use, so fitting a model never loads sympy or matplotlib.
"""

from importlib import import_module
from typing import Any

_PUBLIC = {
    "data.example": ["load_example", "load_example_factors"],
    "data.returns": ["read_returns"],
    "data.excess": ["excess_returns"],
    "data.download": ["download_french"],
    "model.estimator": ["fit", "als", "certify"],
    "model.result": ["Fit", "FitWarning"],
    "model.proof.certificate": ["Certificate"],
    "pricing.evaluation": ["evaluate"],
    "checker.api": ["check", "differential", "gradient"],
    "checker.teaching": ["explain", "next_step"],
    "checker.report.verdict": ["Verdict"],
    "exercises": ["exercise"],
    "exercises.practice": ["practice"],
    "magic": ["load_ipython_extension"],
}
_HOME = {name: module for module, names in _PUBLIC.items() for name in names}
__all__ = sorted(_HOME)


def __getattr__(name: str) -> Any:
    if name in ("checker", "pricing"):
        return import_module(f"rp_teach.{name}")
    if name not in _HOME:
        raise AttributeError(f"module 'rp_teach' has no attribute {name!r}")
    return getattr(import_module(f"rp_teach.{_HOME[name]}"), name)


def __dir__() -> list[str]:
    return __all__
