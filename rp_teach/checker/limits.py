"""Limits on time and memory.

They are cooperative: long loops watch the clock, and an operation's cost is bounded before it
starts. So they hold in a notebook, in a thread and on Windows, where signals would not.
"""

import math
import time
from numbers import Real

DEFAULT_TIME_LIMIT = 10.0  # seconds for one call of `check`

MAX_ENTRIES = 65_536  # in one matrix of an example: 256 x 256
MAX_DRAWN_ENTRIES = 4 * MAX_ENTRIES  # in all its variables together
MAX_BITS = 14_000  # in one exact number; Python prints no integer past 4,300 digits
MAX_OPERATION = 50_000_000  # machine-word products in one matrix operation
MAX_STORED_WORDS = 10_000_000  # machine words held while one example is evaluated
MAX_UNKNOWNS = 400  # entries solved for at once to meet a hypothesis
MAX_CASES = 4_096  # values of nested indices and outcomes, taken together
MAX_OUTCOMES = 64  # of the distribution in an example
MAX_DERIVATIVES = 6  # nested differentials and gradients


class OutOfTime(Exception):
    """The deadline has passed."""


class OutOfWork(OutOfTime):
    """A side task, such as looking for a hint, has done all the work that it is worth."""


class TooLarge(Exception):
    """A computation would pass one of the limits above."""


def deadline_after(time_limit: float) -> float:
    """Return when to stop working so as to answer within `time_limit` seconds from now."""
    if not isinstance(time_limit, Real) or isinstance(time_limit, bool) or not time_limit > 0:
        raise ValueError(f"time_limit must be a positive number of seconds, not {time_limit!r}.")
    seconds = min(float(time_limit), 1e9)
    return time.monotonic() + max(0.85 * seconds, seconds - 1.5)


def watch(deadline: float) -> None:
    """Raise OutOfTime if `deadline`, a value of `time.monotonic()`, has passed."""
    if time.monotonic() > deadline:
        raise OutOfTime


class Meter:
    """Counts work, so that a search stops at the same place on a fast and on a busy machine.

    One unit is roughly a microsecond. The deadline is only a backstop.
    """

    def __init__(self, deadline: float = math.inf, allowance: float = math.inf) -> None:
        self.deadline, self.allowance = deadline, allowance
        self.work = 0

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > self.allowance:
            raise OutOfWork
        watch(self.deadline)

    def lift(self) -> None:
        """Let the little work that remains be done, whatever the time."""
        self.deadline = self.allowance = math.inf
