"""What marking a notebook comes to, in a form that can be stored."""

from dataclasses import dataclass, field, replace
from typing import Any

from rp_teach.course.kit.marks import OPEN, WAITING, Point

CORRUPT = "corrupt file"
WRONG_ASSIGNMENT = "wrong assignment"
MISSING = "missing"

LONGEST_SHOWN = 20_000


@dataclass(frozen=True)
class QuestionResult:
    """While the status is an open one, `earned` is only what the checks have found so far."""

    kind: str
    statement: str
    points: float
    earned: float
    status: str
    message: str
    answer: str = ""  # LaTeX for a derivation, Markdown for a written answer, or else code.
    doubt: str = ""  # For the instructor alone: why the mark is open.
    rows: str = ""  # The checker's verdict on a derivation, as HTML.
    found: str = ""  # Cells that may hold the answer, in Markdown.
    output: str = ""  # What the notebook shows beside a written answer, in Markdown.
    images: dict[str, str] = field(default_factory=dict)  # Data URLs, by attachment name.
    pasted: bool = False  # The answer is the master's solution.
    rubric: tuple[Point, ...] = ()

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "QuestionResult":
        rubric = tuple(Point(*point) for point in stored.get("rubric", ()))
        return replace(cls(**stored), rubric=rubric)

    @property
    def is_open(self) -> bool:
        return self.status in OPEN

    def held(self, doubt: str) -> "QuestionResult":
        """Return this result, left to the instructor for one more reason."""
        status = self.status if self.is_open else WAITING
        return replace(self, status=status, doubt=f"{self.doubt} {doubt}".strip())


@dataclass(frozen=True)
class Result:
    """A submission's marks, or in `failure` the reason why it has none."""

    questions: dict[str, QuestionResult] = field(default_factory=dict)
    failure: str = ""
    notes: list[str] = field(default_factory=list)
    troubles: list[str] = field(default_factory=list)  # The statuses of cells that hit a limit.
    seed: str = ""  # The one in the file, which may be another student's.
    unseen: list[str] = field(default_factory=list)  # Questions that the file does not show.
    student: str = ""  # The id that the file was released to, or that is typed in it.

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Result":
        questions = {name: QuestionResult.from_json(q) for name, q in stored["questions"].items()}
        return replace(cls(**stored), questions=questions)


def printable(text: str) -> str:
    cut = "\n\n[cut short: the rest is in the notebook]" if len(text) > LONGEST_SHOWN else ""
    return text[:LONGEST_SHOWN].encode(errors="replace").decode() + cut
