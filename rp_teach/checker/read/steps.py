"""What reading a derivation gives: steps, each with its claim and the text that shows it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from rp_teach.checker.read.errors import IllFormed
from rp_teach.checker.terms.claims import Givens, Relation
from rp_teach.checker.terms.expr import Expr

Kind = Literal["identity", "implies", "equivalent", "unreadable"]


@dataclass(frozen=True)
class Step:
    """One thing to judge: `claim` by itself, or `claim` as a consequence of `premise`.

    `lead`, `sign` and `tail` are the writer's own LaTeX for the step's row. `lead` is empty
    where the step goes on from the one before, and a newline in `tail` marks a continued row. A
    side that TeX would show as something other than what was read is written anew.
    """

    kind: Kind
    givens: Givens
    line: int  # of the step's sign, from 1
    text: str
    claim: Relation | None = None
    premise: Relation | None = None
    also: tuple[Relation, ...] = ()  # further premises, as in `a = b = c => ...`
    error: IllFormed | None = None
    lead: str = ""
    sign: str = ""
    tail: str = ""
    tag: str = ""  # the equation number on the step's row
    label: str = ""  # what stands on the sign, as "(a)" does in \stackrel{(a)}{=}
    first: Expr | None = None  # the side of `claim` that was written first
    origin: Expr | None = None  # the first expression of the chain that this step is a link of
    lead_is_premise: bool = False  # `lead` is an equation that is assumed, and checked nowhere
    conditions: tuple[str, ...] = ()  # LaTeX for what "if ..." or a case has added to `givens`
    reasons: tuple[Relation, ...] = ()  # what its remarks assert; each must follow from `givens`
    notes: tuple[str, ...] = ()  # sentences on how notation with several uses was read
    above: Relation | None = None  # the equation before this one, if no arrow joins the two
    # The claim with its operators reaching further: tr(A + B)^2 as the trace of the square.
    other_readings: Callable[[], list[Relation]] = field(default=list, compare=False, repr=False)


@dataclass(frozen=True)
class Display:
    """The steps of a text, and the givens after it, which its definitions have added to."""

    steps: list[Step]
    givens: Givens
