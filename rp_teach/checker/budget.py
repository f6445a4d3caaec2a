"""Limits on a proof: work is counted, so that results repeat, and the clock is a last resort."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

MOST_TERMS = 20_000
LONGEST_WORD = 4_000
MOST_BITS = 40_000


class GiveUp(Exception):
    """The proof cannot go on; the message says why."""


class OutOfTime(GiveUp):
    """The deadline has passed, so no other method should be tried."""


@dataclass
class Budget:
    """Work allowed and done, in units of about one operation on a term."""

    limit: float
    deadline: float | None
    work: int = 0
    next_look: int = 0


_current: ContextVar[Budget] = ContextVar("budget")


@contextmanager
def allow(limit: float, deadline: float | None) -> Iterator[Budget]:
    """Charge all work inside the block to a new budget."""
    budget = Budget(limit, deadline)
    token = _current.set(budget)
    try:
        yield budget
    finally:
        _current.reset(token)


def spend(units: int = 1) -> None:
    """Charge for work that is about to be done."""
    budget = _current.get()
    budget.work += units
    if budget.work >= budget.next_look:
        if budget.deadline is not None and time.monotonic() > budget.deadline:
            raise OutOfTime("the time ran out")
        if budget.work > budget.limit:
            raise GiveUp("the search reached its limit")
        budget.next_look = budget.work + 200


def spent() -> int:
    return _current.get().work


def check_size(terms: int = 0, length: int = 0, bits: int = 0) -> None:
    if terms > MOST_TERMS or length > LONGEST_WORD or bits > MOST_BITS:
        raise GiveUp("the expression is too large to multiply out")
