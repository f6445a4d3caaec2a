"""Write the kernel's block matrices as blocks. It keeps each as a sum of terms E_i A E_j'."""

from collections.abc import Mapping

from rp_teach.checker.kernel.alphabet import Symbol
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.blocks import partitions
from rp_teach.checker.terms.claims import Givens, Problem
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.structure import nodes, replaced
from rp_teach.checker.tutor.lines import tidy
from rp_teach.checker.tutor.rules import blocks, brackets, transposes
from rp_teach.checker.tutor.stepper import Stepper

_RULES = (transposes.transpose, brackets.collect, blocks.block_product, blocks.block_sum)


def as_blocks(e: Expr, glossary: Mapping[Expr, Symbol], problem: Problem) -> Expr:
    """Put a column of zeros and one I for each letter that places a block, and multiply out."""
    cuts = [x for node in nodes(problem.relations) if node.op == "block" for x in partitions(node)]
    columns = {}
    for letter, symbol in glossary.items():
        own = tuple(symbol.key[1:])
        for parts in (x for x in cuts if symbol.key[0] == "injection" and own in x):
            column = [ex.identity(own[1]) if x == own else ex.zero((x[1], own[1])) for x in parts]
            columns[letter] = ex.block([[x] for x in column])
    if columns.keys().isdisjoint(e.walk()):
        return e
    return Stepper(Givens()).end(tidy(replaced(e, columns)), _RULES)
