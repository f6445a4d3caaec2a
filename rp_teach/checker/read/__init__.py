"""Read and write mathematics. docs/checker-language.md describes the language.

Text goes through `pieces` (as TeX cuts it), `tokens` (one token for all spellings of a thing),
`grammar` (the order of operations) and `meaning` (names and shapes) to become an expression.
"""

from rp_teach.checker.read.derivation import Step, read_derivation
from rp_teach.checker.read.equations import read_equation, read_expression, read_name
from rp_teach.checker.read.errors import IllFormed, PastLimit
from rp_teach.checker.read.givens import read_givens
from rp_teach.checker.read.printing import relation_to_latex, to_latex

__all__ = [
    "IllFormed",
    "PastLimit",
    "Step",
    "read_derivation",
    "read_equation",
    "read_expression",
    "read_givens",
    "read_name",
    "relation_to_latex",
    "to_latex",
]
