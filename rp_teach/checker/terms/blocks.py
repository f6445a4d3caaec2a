"""Where the blocks of a matrix lie."""

import itertools

from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import NONE, ONE, Size

Part = tuple[Size, Size, Size]  # the offset and length of a block, and the length of the whole


def parts_of(lengths: list[Size]) -> list[Part]:
    *offsets, whole = itertools.accumulate(lengths, initial=NONE)
    return [(offset, length, whole) for offset, length in zip(offsets, lengths, strict=True)]


def partitions(e: Expr) -> list[list[Part]]:
    """Return how a block matrix cuts its rows, and its columns."""
    rows = ex.block_rows(e)
    return [parts_of([row[0].shape[0] for row in rows]), parts_of([a.shape[1] for a in rows[0]])]


def position(e: Expr) -> Part:
    """Return the block that a unit with a numbered position picks out."""
    return Size.of(e.data - 1), ONE, e.shape[0]
