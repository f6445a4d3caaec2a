"""Every textbook fact that the kernel accepts, in one table: `LEMMAS`."""

from rp_teach.checker.kernel.lemmas import (
    blocks,
    determinants,
    functions,
    inverses,
    moments,
    order,
    ranks,
    sums,
)
from rp_teach.checker.kernel.lemmas.table import LEMMAS, Lemma

__all__ = [
    "LEMMAS",
    "Lemma",
    "blocks",
    "determinants",
    "functions",
    "inverses",
    "moments",
    "order",
    "ranks",
    "sums",
]
