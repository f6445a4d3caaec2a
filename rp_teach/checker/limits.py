"""Limits on time, work and memory.

They are cooperative: long loops charge a meter, and an operation's cost is bounded before it
starts. So they hold in a notebook, in a thread and on Windows, where signals would not.
"""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Real
from typing import TypeVar

T = TypeVar("T")

DEFAULT_TIME_LIMIT = 10.0  # seconds for one call of `check`

MAX_TERMS = 20_000  # in one expanded expression of a proof
MAX_WORD = 4_000  # matrices in one product of a proof
MAX_PROOF_BITS = 40_000  # in one coefficient of a proof

MAX_ENTRIES = 65_536  # in one matrix of an example: 256 x 256
MAX_DRAWN_ENTRIES = 4 * MAX_ENTRIES  # in all its variables together
MAX_BITS = 14_000  # in one exact number; Python prints no integer past 4,300 digits
MAX_OPERATION = 50_000_000  # machine-word products in one matrix operation
MAX_STORED_WORDS = 10_000_000  # machine words held while one example is evaluated
MAX_UNKNOWNS = 400  # entries solved for at once to meet a hypothesis
MAX_CASES = 4_096  # values of nested indices and outcomes, taken together
MAX_OUTCOMES = 64  # of the distribution in an example
MAX_DERIVATIVES = 6  # nested differentials and gradients


class GiveUp(Exception):
    """The task cannot go on; the message says why."""


class OutOfTime(GiveUp):
    """The deadline has passed, so no other method should be tried."""


class OutOfWork(GiveUp):
    """The task has used its allowance of work. Another method may still be tried."""


class TooLarge(Exception):
    """An example would pass one of the limits above."""


class Meter:
    """Counts work, so that a search stops at the same place on a fast and on a busy machine.

    A unit is about one operation on a term, or a microsecond of exact arithmetic. The deadline, a
    value of `now()`, is only a backstop.
    """

    def __init__(self, deadline: float = math.inf, allowance: float = math.inf) -> None:
        self.deadline, self.allowance = deadline, allowance
        self.work = 0

    def spend(self, units: int = 1) -> None:
        """Charge for work that is about to be done. Raises OutOfTime or OutOfWork."""
        self.work += units
        if time.monotonic() > self.deadline:
            raise OutOfTime("the time ran out")
        if self.work > self.allowance:
            raise OutOfWork("the search reached its limit")


_installed: ContextVar[Meter | None] = ContextVar("meter", default=None)


@contextmanager
def metered(deadline: float = math.inf, allowance: float = math.inf) -> Iterator[Meter]:
    """Inside the block, `spend` charges a new meter, and not that of an enclosing block."""
    meter = Meter(deadline, allowance)
    token = _installed.set(meter)
    try:
        yield meter
    finally:
        _installed.reset(token)


def spend(units: int = 1) -> None:
    """Charge the meter that `metered` installed, if there is one."""
    if (meter := _installed.get()) is not None:
        meter.spend(units)


def spent() -> int:
    """Return the work charged so far to the meter that `metered` installed."""
    meter = _installed.get()
    return meter.work if meter else 0


def now() -> float:
    """Return the time on the clock that deadlines refer to."""
    return time.monotonic()


def deadline_after(time_limit: float) -> float:
    """Return when to stop working so as to answer within `time_limit` seconds from now."""
    if not isinstance(time_limit, Real) or isinstance(time_limit, bool) or not time_limit > 0:
        raise ValueError(f"time_limit must be a positive number of seconds, not {time_limit!r}.")
    seconds = min(float(time_limit), 1e9)
    return now() + max(0.85 * seconds, seconds - 1.5)


def seconds_until(deadline: float) -> float:
    """Return a time limit that ends at a deadline, or at once if that has passed."""
    return max(deadline - now(), 1e-9)


def part_of(deadline: float, share: float) -> float:
    """Return the deadline of a task that must leave time for those after it."""
    start = now()
    return start + share * (deadline - start)


class TimeBudget:
    """Seconds that several tasks share, whenever each runs. The time between them is free."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds

    def run(self, task: Callable[[float], T]) -> T:
        """Call `task` with a deadline that leaves some time for the others."""
        end = now() + self.seconds
        try:
            return task(part_of(end, 0.6))
        finally:
            self.seconds = end - now()


def check_size(terms: int = 0, length: int = 0, bits: int = 0) -> None:
    """Give up a proof before it builds an expression that is too large."""
    if terms > MAX_TERMS or length > MAX_WORD or bits > MAX_PROOF_BITS:
        raise GiveUp("the expression is too large to multiply out")
