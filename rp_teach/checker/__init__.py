"""The derivation checker. Other parts of the package import it from here alone."""

from typing import Any

from rp_teach.checker import documents
from rp_teach.checker.api import check, differential, gradient, replay, typeset, typeset_given
from rp_teach.checker.elaborate import (
    Step,
    read_answer,
    read_derivation,
    read_equation,
    read_expression,
    read_givens,
)
from rp_teach.checker.judge import judge_derivation, judge_equation, judge_implication
from rp_teach.checker.limits import DEFAULT_TIME_LIMIT
from rp_teach.checker.printing import to_latex
from rp_teach.checker.report.explanation import Explanation, Hint, on_the_site
from rp_teach.checker.report.markup import is_safe
from rp_teach.checker.report.mathml import to_mathml, with_mathml
from rp_teach.checker.report.verdict import Status, Verdict, ill_formed
from rp_teach.checker.syntax.dialects import dialect_of
from rp_teach.checker.syntax.errors import IllFormed
from rp_teach.checker.teaching import explain, next_step, work_out
from rp_teach.checker.terms.claims import Givens, Relation
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.tutor.guide import RULE_NAMES, Tutor, Use
from rp_teach.checker.tutor.leaps import Leaps
from rp_teach.checker.tutor.underlining import printed

__all__ = [
    "DEFAULT_TIME_LIMIT",
    "RULE_NAMES",
    "Explanation",
    "Expr",
    "Givens",
    "Hint",
    "IllFormed",
    "Leaps",
    "Relation",
    "Status",
    "Step",
    "Tutor",
    "Use",
    "Verdict",
    "check",
    "dialect_of",
    "differential",
    "documents",
    "explain",
    "gradient",
    "ill_formed",
    "is_safe",
    "judge_derivation",
    "judge_equation",
    "judge_implication",
    "next_step",
    "on_the_site",
    "printed",
    "read_answer",
    "read_derivation",
    "read_equation",
    "read_expression",
    "read_givens",
    "replay",
    "to_latex",
    "to_mathml",
    "typeset",
    "typeset_given",
    "with_mathml",
    "work_out",
]


def __getattr__(name: str) -> Any:
    """`Vec` is a class of sympy's, and importing sympy takes longer than a check."""
    if name != "Vec":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from rp_teach.checker.sympy_bridge import Vec

    return Vec
