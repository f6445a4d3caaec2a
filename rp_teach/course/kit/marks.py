"""What marking one answer can come to."""

from dataclasses import dataclass

# A question's status. Only WAITING leaves its mark open.
MARKED = "marked"
BLANK = "blank"
WAITING = "waiting for instructor"
TIME_OUT = "time-out"
DEAD_KERNEL = "dead kernel"
OVER_LIMIT = "over limit"


@dataclass(frozen=True)
class Mark:
    """The share of the points earned, from 0 to 1, and a message in Markdown for the student."""

    credit: float
    message: str
    status: str = MARKED


class NoResult(Exception):
    """The student's code gave nothing to mark. The message says why."""

    def __init__(self, message: str, status: str = MARKED) -> None:
        super().__init__(message)
        self.status = status


class CheckFailed(AssertionError):
    """An answer did not pass the check that a student ran in the notebook."""

    def _render_traceback_(self) -> list[str]:
        """Keep IPython from burying the message above under the kit's own call stack."""
        return ["CheckFailed: see the message above."]


def verbatim(text: str) -> str:
    """Return Markdown that shows the text as it is."""
    return "\n\n" + "\n".join(f"    {line}" for line in text.splitlines()) + "\n\n"
