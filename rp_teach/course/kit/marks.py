"""What marking one answer can come to."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

# A question's status. Those in OPEN leave its mark to the instructor.
MARKED = "marked"
BLANK = "blank"
WAITING = "waiting for instructor"
TIME_OUT = "time-out"
DEAD_KERNEL = "dead kernel"
OVER_LIMIT = "over limit"
GRADER_ERROR = "grader error"
OPEN = (WAITING, GRADER_ERROR)


class Point(NamedTuple):
    """An idea of a marking scheme, in Markdown, its share of the credit, and if it is shown."""

    idea: str
    share: float
    shown: bool


@dataclass(frozen=True)
class Mark:
    """The share of the points earned, from 0 to 1, and a message in Markdown for the student.

    `doubt` tells the instructor why the mark may be unfair. `verdict` is the checker's, on a
    derivation. Beside its rows, the first paragraph of the message says all that is left to say.
    """

    credit: float
    message: str
    status: str = MARKED
    doubt: str = ""
    verdict: Any = field(default=None, compare=False, repr=False)
    rubric: tuple[Point, ...] = ()  # of a derivation


class NoResult(Exception):
    """The student's code gave nothing to mark. The message says why."""

    def __init__(self, message: str, status: str = MARKED, kind: str = "", line: int = 0) -> None:
        super().__init__(message)
        self.status = status
        self.kind, self.line = kind, line  # Of the exception that the code raised, if it did.


class CheckFailed(AssertionError):
    """An answer did not pass the check that a student ran in the notebook."""

    def _render_traceback_(self) -> list[str]:
        """Keep IPython from burying the message above under the kit's own call stack."""
        return ["CheckFailed: see the message above."]


def verbatim(text: str) -> str:
    """Return Markdown that shows the text as it is."""
    return "\n\n" + "\n".join(f"    {line}" for line in text.splitlines()) + "\n\n"
