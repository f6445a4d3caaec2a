"""Sums over an index, and the unit columns that pick out entries."""

from rp_teach.checker.kernel.binding import summed
from rp_teach.checker.kernel.forms import Form
from rp_teach.checker.kernel.judgements import (
    Judgement,
    invertible,
    nonnegative,
    positive,
    zero,
)
from rp_teach.checker.kernel.lemmas.table import DEFINITION, lemma
from rp_teach.checker.kernel.symbols import index_of, total


@lemma(DEFINITION)
def unit_length(e: Form) -> list[Judgement]:
    r"""$e_i^\top e_i = 1$."""
    index_of(e)
    return [zero(e.T @ e - e.T.identity)]


@lemma(DEFINITION)
def sum_linear(A: Form, e: Form) -> list[Judgement]:
    """A sum is linear, and what does not hold its index moves out."""
    return [zero(total(A, e) - summed(A, e))]


@lemma(DEFINITION)
def entrywise(A: Form, e: Form) -> list[Judgement]:
    """Matrices that are stacked side by side are zero if the stack is."""
    return [zero(total(A.kron(e), e)), zero(A)]


@lemma(DEFINITION)
def sum_sign(G: Form, e: Form, definite: bool) -> list[Judgement]:
    """A sum of semidefinite terms is semidefinite, and a sum of definite terms is invertible."""
    if definite:
        return [*positive(G), invertible(total(G, e))]
    return [nonnegative(G), nonnegative(total(G, e))]
