"""The three things that a proof can say of a form.

Each speaks of every size and point that meets the givens, of every value of each free index, and
of almost every outcome of what is random.
"""

from typing import Literal, NamedTuple

from .forms import Form

Kind = Literal["zero", "nonnegative", "invertible"]


class Judgement(NamedTuple):
    kind: Kind
    form: Form


def zero(a: Form) -> Judgement:
    return Judgement("zero", a)


def nonnegative(a: Form) -> Judgement:
    """A matrix is symmetric and positive semidefinite, or a scalar is at least 0."""
    return Judgement("nonnegative", a.square)


def invertible(a: Form) -> Judgement:
    """A matrix is invertible, or a scalar is not 0."""
    return Judgement("invertible", a.square)


def positive(a: Form) -> list[Judgement]:
    return [nonnegative(a), invertible(a)]
