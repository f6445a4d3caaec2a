"""The derivation checker. Other parts of the package import it from here alone."""

from rp_teach.checker import documents
from rp_teach.checker.api import check, differential, gradient, replay, typeset, typeset_given
from rp_teach.checker.judge import judge_derivation, judge_equation, judge_implication
from rp_teach.checker.limits import DEFAULT_TIME_LIMIT
from rp_teach.checker.read import (
    IllFormed,
    Step,
    read_derivation,
    read_equation,
    read_expression,
    read_givens,
    to_latex,
)
from rp_teach.checker.read.symbolic import Vec
from rp_teach.checker.report.effort import Effort, effort
from rp_teach.checker.report.mathml import to_mathml, with_mathml
from rp_teach.checker.report.verdict import Status, Verdict, ill_formed
from rp_teach.checker.terms.claims import Givens, Relation
from rp_teach.checker.terms.expr import Expr

__all__ = [
    "DEFAULT_TIME_LIMIT",
    "Effort",
    "Expr",
    "Givens",
    "IllFormed",
    "Relation",
    "Status",
    "Step",
    "Vec",
    "Verdict",
    "check",
    "differential",
    "documents",
    "effort",
    "gradient",
    "ill_formed",
    "judge_derivation",
    "judge_equation",
    "judge_implication",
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
]
