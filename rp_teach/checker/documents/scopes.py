"""Which givens hold at a place in a document."""

from __future__ import annotations

import re
from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import lru_cache

from rp_teach.checker.elaborate import guess_givens, names_in, read_givens
from rp_teach.checker.elaborate.givens import Outline, mentioned_in, outline, sorted_lines
from rp_teach.checker.syntax.declarations import split_givens
from rp_teach.checker.syntax.errors import IllFormed
from rp_teach.checker.terms.claims import Givens

FILE, DISPLAY = -1, 100  # levels below and above that of every heading
_PLAIN_NAME = re.compile(r"(\\[a-z]+\{)?(\\[A-Za-z]+|[A-Za-z])\}?(_\{?\d+\}?)?")


@dataclass(eq=False)
class Given:
    outline: Outline
    level: int  # a heading of this level or a lower one ends it
    place: str
    is_guess: bool = False  # it is written `given?`
    is_read: bool = False  # it has been read once, without a fault
    # For a definition, the names of which a text must hold one in order to use it.
    called_by: Set[str] = frozenset()


class UnreadableGiven(IllFormed):
    """A given in force cannot be read, so no verdict that rests on it could be trusted."""


@lru_cache(maxsize=4096)
def _parts(name: str) -> frozenset[str]:
    return frozenset({name, *names_in(name)})


class Scopes:
    """The givens met so far. One that declares or defines a name again hides the earlier one."""

    def __init__(self) -> None:
        self.level = FILE  # of the current section
        self.ended: dict[str, Given] = {}  # the last given of each name that no longer holds
        self._givens: list[Given] = []

    def enter_section(self, level: int) -> None:
        self.leave(level)
        self.level = level

    def leave(self, level: int) -> None:
        """End the givens of this level and deeper ones, and those that were about their names."""
        kept: list[Given] = []
        ended: set[str] = set()
        for given in self._givens:
            name = given.outline.name
            if given.level < level and not self._is_about(given, ended):
                ended -= {name}
                kept.append(given)
            elif name:
                ended.add(name)
                self.ended.pop(name, None)  # so that they stay in the document's order
                self.ended[name] = given
        self._givens = kept

    def add(self, text: str, level: int, place: str, is_guess: bool = False) -> None:
        try:
            parts = [part for line in split_givens([text]) for part in outline(line)]
        except IllFormed:  # It is kept, and reported with each display that it would govern.
            parts = [Outline(text, None, set())]
        for part in parts:
            given = Given(part, level, place, is_guess)
            if part.name and part.uses:
                is_plain = _PLAIN_NAME.fullmatch(part.name)
                given.called_by = {part.name} if is_plain else _parts(part.name)
            self._givens.append(given)

    def remember(self, definition: str, place: str) -> None:
        """Keep an equation that may be meant as a definition, as if it were one that has ended."""
        self.add(definition, DISPLAY, place, is_guess=True)
        if (given := self._givens.pop()).outline.name:
            self.ended.setdefault(given.outline.name, given)

    def _is_about(self, given: Given, names: set[str]) -> bool:
        """Does this given use one of these names? P_1 is no use of P where it is a name itself."""
        if not any(given.outline.uses & _parts(name) for name in names):
            return False
        known = frozenset(other.outline.name for other in self._givens if other.outline.name)
        used = mentioned_in(given.outline.text, known) - {given.outline.name}
        return bool(used & names)

    def _visible(self) -> tuple[list[Given], set[str]]:
        """Return the givens that are not hidden, and the definitions whose meaning has moved."""
        visible: list[Given] = []
        named: set[str | None] = set()
        moved: set[str] = set()
        for given in self._givens:
            name = given.outline.name
            if name and name in named:
                changed = {name}
                while (
                    more := {
                        old.outline.name
                        for old in visible
                        if old.outline.name and self._is_about(old, changed)
                    }
                    - changed
                ):
                    changed |= more
                moved = (moved | changed) - {name}
                # What was assumed of the old name says nothing about the new one.
                visible = [
                    old
                    for old in visible
                    if old.outline.name != name
                    and (old.outline.name or not self._is_about(old, changed))
                ]
            named.add(name)
            visible.append(given)
        return visible, moved

    def about(self, display: str) -> list[str]:
        """Return the givens in force, without the definitions that nothing here uses."""
        return [given.outline.text for given in _needed(self._visible()[0], display, False)]

    def guesses_about(self, display: str) -> list[str]:
        """Return the givens that bear on a display and that the author has not confirmed."""
        needed = _needed(self._visible()[0], display, False)
        names = names_in(display).union(
            *(g.outline.uses for g in needed if not g.is_guess or g.called_by)
        )
        guesses = [g.outline for g in needed if g.is_guess]
        return [x.text for x in guesses if names & (_parts(x.name) if x.name else x.uses)]

    def ended_about(self, display: str) -> list[Given]:
        """Return the definitions that have ended, and that this display would otherwise use."""
        current = {given.outline.name for given in self._givens}
        ended = [g for name, g in self.ended.items() if g.called_by and name not in current]
        return _needed(ended, display, False)

    def in_force(self, display: str) -> Givens:
        """Read the givens for a display. Each is read once even if no display uses it."""
        visible, moved = self._visible()
        while True:
            needed = _needed(visible, display, True)
            try:
                givens = read_givens(given.outline.text for given in needed)
            except IllFormed as error:
                culprit = next((g for g in needed[::-1] if g.outline.text == error.text), None)
                if culprit is None or culprit.outline.name not in moved:
                    raise _unreadable(error, culprit) from None
                visible.remove(culprit)  # It no longer fits the new shapes, and lapses.
                continue
            for given in needed:
                given.is_read = True
            return givens


def _needed(visible: Sequence[Given], display: str, with_unread: bool) -> list[Given]:
    """Leave out unused definitions, so that a display's cost does not grow with the paper."""
    needed = {g for g in visible if not g.called_by or (with_unread and not g.is_read)}
    names = names_in(display).union(*(given.outline.uses for given in needed))
    while more := {g for g in visible if g.called_by & names} - needed:
        needed |= more
        names = names.union(*(given.outline.uses for given in more))
    return [given for given in visible if given in needed]


def shapes_for(texts: Sequence[str], stated: Sequence[str]) -> list[str]:
    """Guess the shapes that some texts and their givens leave out."""
    shapes = [x for x in stated if any(y.said.states_size for y in sorted_lines([x]).declared)]
    return guess_givens([*(x for x in stated if x not in shapes), *texts], read_givens(shapes))


def guessed_for(text: str, stated: Sequence[str]) -> tuple[list[str], Givens]:
    """Return the shapes guessed for a text, and all its givens."""
    guessed = shapes_for([text], stated)
    return guessed, read_givens([*guessed, *stated])


def _unreadable(error: IllFormed, culprit: Given | None) -> UnreadableGiven:
    where = f"the given at {culprit.place}" if culprit else "a given"
    message = f"{where} cannot be read: {error.message}"
    if error.cause == "notation" and "\\" in error.text:
        message += ". A given knows only the commands that are defined above it"
    place = error.text, error.start, error.end
    return UnreadableGiven(message, *place, cause=error.cause, subject=where)
