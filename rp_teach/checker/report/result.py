"""What the checker finds: a status for each step, and the evidence behind it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Self

from rp_teach.checker.lazy import lazy_fields
from rp_teach.checker.report.explanation import Explanation
from rp_teach.checker.report.sentence import Sentence
from rp_teach.checker.syntax.errors import Cause
from rp_teach.checker.terms.claims import Relation

if TYPE_CHECKING:
    import sympy

Status = Literal["proved", "refuted", "ill-formed", "undecided"]
EVERY_SIZE, FIXED_SIZES = "for every size", "at the declared sizes"


@dataclass(frozen=True)
class Row:
    """A step as its author wrote it, in LaTeX. Only a step that opens a chain has a `lead`."""

    lead: str
    sign: str
    tail: str  # with a line break between the rows of a continued line
    tag: str = ""  # the equation's number
    definitions: tuple[str, ...] = ()  # made on rows of their own, just before this one
    premise: str = ""  # an equation that the step starts from, and that nothing has checked
    conditions: tuple[str, ...] = ()  # under which alone the step is claimed
    label: str = ""  # what the author calls the step: the label over its sign, or else its tag


@dataclass(frozen=True)
class Example:
    """An exact point that meets every given, and what the two sides come to there."""

    sizes: dict[str, int]
    matrices: dict[str, sympy.Matrix]  # every declared variable, and "dX" for those that move
    relevant: tuple[str, ...]  # the size letters and matrices that bear on the step
    values: tuple[sympy.Matrix | None, sympy.Matrix | None]  # None: that side does not exist
    spans: bool  # the sides are column spaces, and the values are bases of them
    finding: Sentence
    # The probability of each outcome, and the values there of the variables that are random.
    distribution: tuple[tuple[sympy.Rational, dict[str, sympy.Matrix]], ...] = ()
    labels: tuple[str, str] = ("left side", "right side")  # of the two values
    normals: str = ""  # how the normal variables depend on one another


@lazy_fields("givens", "used", "proof", "worked", "lemmas", "certificate", "example", "hints")
@dataclass(frozen=True, repr=False)
class Result:
    """The data of a `Verdict`. The views are written against this class."""

    status: Status
    text: str = ""
    line: int | None = None
    number: int = 1  # a step's place in its derivation
    row: Row | None = None
    reason: str = ""  # ill-formed or undecided: why
    cause: Cause | None = None  # ill-formed: only "shapes" is an error in the mathematics
    place: str = ""  # ill-formed: the source line, and a caret under the fault
    excerpt: tuple[str, ...] = ()  # ill-formed: the source before the fault, the fault, and after
    subject: str = ""  # ill-formed: the undeclared name, or the notation that is not read
    givens: tuple[Sentence, ...] = ()  # those that bear on the claim, as they were read
    conditions: tuple[Sentence, ...] = ()  # what else it takes to hold, such as n - k >= 1
    notes: tuple[Sentence, ...] = ()  # which of several conventions the text was read by
    scope: str = ""  # proved: "for every size", unless the givens fix sizes
    conditional: bool = False  # proved: the sides may not be defined everywhere
    used: tuple[Sentence, ...] = ()  # proved: the givens that the proof needs
    assumed: tuple[Sentence, ...] = ()  # proved: what is taken to be invertible
    assumptions: tuple[Relation, ...] = ()  # proved: all that is assumed so that the sides exist
    proof: tuple[Sentence, ...] = ()  # proved: the certificate, in words
    worked: Explanation | None = None  # proved: the tutor's steps, which may be none
    lemmas: tuple[Sentence, ...] = ()  # proved: the textbook facts that the proof cites
    certificate: Any = None  # proved: JSON data that `replay` accepts
    guessed: tuple[str, ...] = ()  # the givens that were guessed, for shapes that were left out
    example: Example | None = None
    hints: tuple[Sentence, ...] = ()
    tried: int = 0  # exact examples at which the sides agreed
    remainder: str = ""  # undecided: what is left of the difference, in LaTeX
    parts: tuple[Any, ...] = ()  # a derivation: the verdict on each step
    asked: tuple[str, ...] = ()  # the text that `check` was called with, and then its givens
    deferred: dict[str, Any] = field(default_factory=dict, compare=False)  # see `lazy_fields`

    def __bool__(self) -> bool:
        return self.status == "proved"

    @property
    def steps(self) -> tuple[Self, ...]:
        return self.parts or (self,)

    @property
    def first_bad(self) -> Self | None:
        """The first step that is not proved."""
        return next((step for step in self.steps if not step), None)

    @property
    def counterexample(self) -> dict[str, sympy.Matrix] | None:
        return self.example.matrices if self.example else None

    @property
    def sizes(self) -> dict[str, int] | None:
        """The size letters' values in the counterexample."""
        return self.example.sizes if self.example else None

    @property
    def values(self) -> tuple[sympy.Matrix | None, sympy.Matrix | None] | None:
        """The two sides at the counterexample."""
        return self.example.values if self.example else None

    @property
    def premises(self) -> tuple[str, ...]:
        """The equations that steps start from. They are assumed, and are no steps themselves."""
        return tuple(step.row.premise for step in self.steps if step.row and step.row.premise)
