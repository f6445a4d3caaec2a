"""What the tutor's work is made of: rules, their uses, and what a rule may ask about the givens."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from rp_teach.checker.terms.claims import Givens
from rp_teach.checker.terms.expr import Expr

Rewrite = Callable[[Expr, "Situation"], Expr | None]
_EVIDENT = ("scalar", "invertible")  # from where a name stands in a law


@dataclass(frozen=True, eq=False)
class Rule:
    """One named step. A test checks that it turns the left side of its `law` into the right."""

    name: str
    place: str  # in the book: a notebook, and one of its headings
    law: str = ""
    given: str = ""  # what the law needs, with semicolons between the givens
    on: str = ""  # the operators that it rewrites; with none, it is given the whole line
    back: str = ""  # its name when read backwards, unless that would split a term or insert I
    then: Rule | None = None  # a chore that is done in the same line
    rewrite: Rewrite = lambda e, situation: None

    def __call__(self, rewrite: Rewrite) -> Rule:
        """As a decorator, a rule takes its rewriting from the function below it."""
        return replace(self, rewrite=rewrite)

    @property
    def needs(self) -> str:
        """The givens that the law does not show by its form, in words with `$...$`."""
        letters, found = set(re.findall(r"\\\w+\{d\}|\\[a-z]+|(\w)", self.law)), []
        for given in filter(None, self.given.split("; ")):
            names, colon, description = given.partition(" : ")
            used = [f"${x}$" for x in names.split(", ") if x in letters]
            said = description.split(", ")[-1]
            if not colon:
                found.append(f"${given}$")
            elif used and said not in _EVIDENT and " x " not in said:
                verb = "are" if used[1:] else "has" if said.endswith("columns") else "is"
                found.append(f"{' and '.join(used)} {verb} {said}")
        return ", and ".join(found)


class Citation(NamedTuple):
    """What a step cites, in words with `$...$`, and the side calculation that shows it, if any."""

    words: str
    route: Route | None = None


class Move(NamedTuple):
    rule: Rule
    before: Expr
    after: Expr
    cites: tuple[Citation, ...] = ()
    is_backwards: bool = False

    @property
    def name(self) -> str:
        if self.is_backwards:
            return self.rule.back or f"{self.rule.name}, backwards"
        return self.rule.name

    def reversed(self) -> Move:
        return self._replace(before=self.after, after=self.before, is_backwards=True)


class Route(NamedTuple):
    """The moves that take `start`, and those that take `end`, to one line.

    They may need some variables to be `held` still.
    """

    start: Expr
    end: Expr
    from_start: tuple[Move, ...]
    from_end: tuple[Move, ...] = ()
    held: frozenset[str] = frozenset()

    @property
    def moves(self) -> tuple[Move, ...]:
        """The whole way from start to end, whether or not it reads well."""
        return self.from_start + tuple(move.reversed() for move in self.from_end[::-1])

    @property
    def reads_forwards(self) -> bool:
        """Whether the whole way splits no term and inserts no factor."""
        return all(move.rule.back for move in self.from_end)


class Situation(ABC):
    """What a rule may ask. The stepper answers."""

    givens: Givens
    moving: frozenset[str]  # the variables that have a differential
    kept: tuple[Expr, ...]  # names and brackets of the goal, which are sought and never undone
    goal: Expr | None
    line: Expr | None  # the one that is being rewritten
    cited: list[Citation]
    forms: dict[Expr, list[Expr]]  # the ways to write each trace that has been met

    def has(self, e: Expr, *properties: str) -> bool:
        """Say whether a variable is declared to have one of these properties, and cite that."""
        name = e.args[0] if e.op == "member" else e
        declared = self.givens.declarations.get(name.data) if name.op == "variable" else None
        found = [x for x in properties if declared and x in declared.properties]
        if found:
            verb = "has" if found[0].endswith(("columns", "rank")) else "is"
            self.cited.append(Citation(f"${name.data}$ {verb} {found[0]}"))
        return bool(found)

    @abstractmethod
    def by_given(self, e: Expr) -> Expr | None:
        """Rewrite an expression, or some of its factors, by a hypothesis."""

    @abstractmethod
    def by_fact(self, e: Expr) -> Expr | None:
        """Return something shorter that a side calculation shows to be equal."""

    @abstractmethod
    def derivative(self, e: Expr) -> Expr | None:
        """Work out a gradient, a Jacobian or the differential of a name, by a side calculation."""

    @abstractmethod
    def shortened(self, e: Expr) -> Expr:
        """Cancel and use the givens, for as long as that is possible."""
