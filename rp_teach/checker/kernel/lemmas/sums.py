"""Sums over an index, and the unit columns that pick out entries."""

from ..binding import summed
from ..forms import Form
from ..judgements import invertible, nonnegative, positive, zero
from ..symbols import index_of, total
from .table import DEFINITION, Rule, lemma


@lemma(DEFINITION)
def unit_length(e: Form) -> Rule:
    r"""$e_i^\top e_i = 1$."""
    index_of(e)
    return [zero(e.T @ e - e.T.identity)]


@lemma(DEFINITION)
def sum_linear(A: Form, e: Form) -> Rule:
    """A sum is linear, and what does not hold its index moves out."""
    return [zero(total(A, e) - summed(A, e))]


@lemma(DEFINITION)
def entrywise(A: Form, e: Form) -> Rule:
    """Matrices that are stacked side by side are zero if the stack is."""
    return [zero(total(A.kron(e), e)), zero(A)]


@lemma(DEFINITION)
def sum_sign(G: Form, e: Form, definite: bool) -> Rule:
    """A sum of semidefinite terms is semidefinite, and a sum of definite terms is invertible."""
    if definite:
        return [*positive(G), invertible(total(G, e))]
    return [nonnegative(G), nonnegative(total(G, e))]
