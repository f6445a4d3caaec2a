"""What the checker answers: a status for each step, and the evidence behind it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import sympy

from rp_teach.checker.read.errors import Cause
from rp_teach.checker.report import wording
from rp_teach.checker.report.page import as_html
from rp_teach.checker.report.rows import Row
from rp_teach.checker.report.sentence import Sentence
from rp_teach.checker.report.text import as_text

Status = Literal["proved", "refuted", "ill-formed", "undecided"]
EVERY_SIZE, FIXED_SIZES = "for every size", "at the declared sizes"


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


@dataclass(frozen=True, repr=False)
class Verdict:
    """The judgement of one step or of a whole derivation. It is true only if `proved`.

    A derivation carries the evidence of its first refuted or ill-formed step, or failing that
    of its first undecided one.
    """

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
    proof: tuple[Sentence, ...] = ()
    lemmas: tuple[Sentence, ...] = ()  # proved: the textbook facts that the proof cites
    certificate: Any = None  # proved: JSON data that `replay` accepts
    guessed: tuple[str, ...] = ()  # the givens that were guessed, if none was stated
    example: Example | None = None
    hints: tuple[Sentence, ...] = ()
    tried: int = 0  # exact examples at which the sides agreed
    remainder: str = ""  # undecided: what is left of the difference, in LaTeX
    parts: tuple[Verdict, ...] = ()
    asked: tuple[str, ...] = ()  # the text that `check` was called with, and then its givens

    def __bool__(self) -> bool:
        return self.status == "proved"

    @property
    def steps(self) -> tuple[Verdict, ...]:
        return self.parts or (self,)

    @property
    def first_bad(self) -> Verdict | None:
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

    @property
    def summary(self) -> str:
        """The verdict in one line."""
        premises = wording.counted(len(self.premises), "premise") if self.premises else ""
        guessed = ", under the guessed givens" * bool(self.guessed)
        if not self:
            return self._failure + guessed + (premises and f"; {premises} assumed")
        count = len(self.parts)
        subject = {0: "Proved", 2: "Both steps proved"}.get(count, f"All {count} steps proved")
        where = ", wherever both sides exist" * self.conditional
        return f"{subject} {self.scope}{premises and f', from {premises}'}{guessed}{where}"

    @property
    def _failure(self) -> str:
        count, bad = len(self.parts), [step for step in self.parts if not step]
        if not count:
            is_refuted = self.status == "refuted"
            return (
                "Refuted by an exact example" if is_refuted else wording.status(self).capitalize()
            )
        label = f", marked ({bad[0].row.label})," if bad[0].row and bad[0].row.label else ""
        first = f"Step {bad[0].number} of {count}{label} is {wording.status(bad[0])}"
        if len(bad) == 1:
            return f"{first}; {'the other is' if count == 2 else 'the others are'} proved"
        kinds = Counter(map(wording.status, bad))
        counts = ": " + ", ".join(f"{n} {kind}" for kind, n in kinds.items())
        return f"{first}, the first of {len(bad)} that are not proved" + counts * (len(kinds) > 1)

    def to_dict(self) -> dict[str, Any]:
        """Return the same facts, ready for JSON. Exact numbers are strings."""
        facts: dict[str, Any] = {
            "status": self.status,
            "summary": self.summary,
            "text": self.text,
            "line": self.line,
            "givens": [*self.givens],
            "guessed": [*self.guessed],
            "premises": [*self.premises],
            "conditions": [*self.conditions],
            "notes": [*self.notes],
        }
        if self.parts:
            return facts | {"steps": [step.to_dict() for step in self.parts]}
        if self:
            proof = [{"reason": str(step), "latex": step.latex} for step in self.proof]
            facts |= {"used": [*self.used], "assumed": [*self.assumed], "proof": proof}
            return facts | {"lemmas": [*self.lemmas], "certificate": self.certificate}
        facts["hints"] = [{"text": str(hint), "latex": hint.latex} for hint in self.hints]
        if self.example:
            facts |= {
                "finding": str(self.example.finding),
                "sizes": self.example.sizes,
                "counterexample": {k: _entries(A) for k, A in self.example.matrices.items()},
                "values": [None if A is None else _entries(A) for A in self.example.values],
            }
        if self.example and self.example.distribution:
            facts["distribution"] = [
                {"probability": str(p), "values": {k: _entries(A) for k, A in values.items()}}
                for p, values in self.example.distribution
            ]
        if self.example and self.example.normals:
            facts["normals"] = str(self.example.normals)
        if self.status == "refuted":
            return facts
        if self.status == "ill-formed":
            return facts | {"reason": self.reason, "place": self.place, "cause": self.cause}
        return facts | {"reason": self.reason, "tried": self.tried, "remainder": self.remainder}

    def __repr__(self) -> str:
        return as_text(self)

    def _repr_html_(self) -> str:
        return as_html(self)

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """Add no view, only the metadata from which the site makes the verdict editable."""
        if not self.asked:
            return {}, {}
        return {}, {"rp_teach": {"source": self.asked[0], "given": [*self.asked[1:]]}}


def _entries(A: sympy.Matrix) -> list[list[str]]:
    return [[str(entry) for entry in row] for row in A.tolist()]


def ill_formed(
    reason: str, text: str = "", line: int | None = None, cause: Cause = "notation"
) -> Verdict:
    return Verdict("ill-formed", text, line, reason=reason, cause=cause)


def combined(steps: Sequence[Verdict], text: str) -> Verdict:
    """Return the verdict on a derivation, given those on its steps."""
    if len(steps) == 1:
        return steps[0]
    parts = tuple(replace(step, number=k) for k, step in enumerate(steps, 1))

    def gathered(name: str) -> tuple[Sentence, ...]:
        return tuple(dict.fromkeys(x for step in parts for x in getattr(step, name)))

    shared: dict[str, Any] = {name: gathered(name) for name in ("conditions", "notes", "lemmas")}
    if bad := [step for step in parts if not step]:
        decisive = next((step for step in bad if step.status != "undecided"), bad[0])
        return replace(decisive, text=text, row=None, parts=parts, **shared)
    return Verdict(
        "proved",
        text,
        parts[0].line,
        scope=FIXED_SIZES if any(step.scope == FIXED_SIZES for step in parts) else EVERY_SIZE,
        conditional=any(step.conditional for step in parts),
        used=gathered("used"),
        assumed=gathered("assumed"),
        proof=tuple(line for step in parts for line in step.proof),
        tried=min(step.tried for step in parts),
        certificate={"steps": [step.certificate for step in parts]},
        parts=parts,
        **shared,
    )
