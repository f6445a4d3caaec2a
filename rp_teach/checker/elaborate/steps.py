"""What reading a derivation gives: steps, each with its claim and the text that shows it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rp_teach.checker.syntax.errors import IllFormed
from rp_teach.checker.terms.claims import Givens, Relation
from rp_teach.checker.terms.expr import Expr

Kind = Literal["identity", "implies", "equivalent", "unreadable"]


class Reading(NamedTuple):
    """One way to read a step, and the givens that would choose it."""

    step: Step
    givens: tuple[str, ...] = ()


@dataclass(frozen=True)
class Step:
    """One thing to judge: `claim` by itself, or `claim` as a consequence of `premise`.

    `lead`, `sign` and `tail` are LaTeX for the step's row, printed from its syntax tree. `lead` is
    empty where the step goes on from the one before, and a newline in `tail` marks a continued row.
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
    is_exact: bool = False  # An arrow or a case draws on it, so no negligible set is left out.
    has_property: bool = False  # A premise is a property, so it may be meant to last under d.
    earlier: tuple[Relation, ...] = ()  # the equations before the earlier arrows of its chain
    lead_is_premise: bool = False  # `lead` is an equation that is assumed, and checked nowhere
    conditions: tuple[str, ...] = ()  # LaTeX for what "if ..." or a case has added to `givens`
    reasons: tuple[Relation, ...] = ()  # what its remarks assert; each must follow from `givens`
    notes: tuple[str, ...] = ()  # sentences on how notation with several uses was read
    above: Relation | None = None  # the equation before this one, if no arrow joins the two
    guessed: tuple[str, ...] = ()  # the givens that were guessed for it
    caveats: tuple[str, ...] = ()  # what the author may mean beyond what was read
    # If the text has equally likely readings, `error` says so and these are the readings.
    rivals: tuple[Reading, ...] = ()
    # Less likely readings, of which one that holds stops a refutation. They are found lazily.
    narrower: Callable[[], list[Reading]] = field(default=list, compare=False, repr=False)


@dataclass(frozen=True)
class Display:
    """The steps of a text. `givens` adds its definitions to those that it `began` with."""

    steps: list[Step]
    givens: Givens
    began: Givens
    guessed: tuple[str, ...] = ()  # the givens that were guessed, for shapes that were left out
