"""Read and write mathematics. docs/checker-language.md describes the language.

Text goes through `macros`, `pieces` (as TeX cuts it), `scanner` (one token for all spellings of a
thing), `layout` and `remarks` (statements), `parsing` and `grammar` (the order of operations) and
`meaning` (names and shapes) to become the steps of `derivation`. Each family of notation has a
module of its own beneath `meaning`.
"""

from rp_teach.checker.read.derivation import read_derivation, read_display
from rp_teach.checker.read.errors import IllFormed, PastLimit
from rp_teach.checker.read.givens import read_givens
from rp_teach.checker.read.guessing import guess_givens
from rp_teach.checker.read.names import names_in, read_name
from rp_teach.checker.read.occurrences import as_definitions
from rp_teach.checker.read.printing import relation_to_latex, to_latex
from rp_teach.checker.read.relations import read_equation, read_expression
from rp_teach.checker.read.steps import Step

__all__ = [
    "IllFormed",
    "PastLimit",
    "Step",
    "as_definitions",
    "guess_givens",
    "names_in",
    "read_derivation",
    "read_display",
    "read_equation",
    "read_expression",
    "read_givens",
    "read_name",
    "relation_to_latex",
    "to_latex",
]
