"""Which givens hold at a place in a document."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

from rp_teach.checker.read import IllFormed, read_givens
from rp_teach.checker.read.givens import Outline, outline, split_givens
from rp_teach.checker.terms.claims import Givens

FILE, DISPLAY = -1, 100  # levels below and above that of every heading


@dataclass(frozen=True)
class _Given:
    outline: Outline
    level: int  # a heading of this level or a lower one ends it
    place: str


class UnreadableGiven(ValueError):
    """A given in force cannot be read, so no verdict that rests on it could be trusted."""


@lru_cache(maxsize=8)
def _read(texts: tuple[str, ...]) -> Givens:
    return read_givens(texts)


class Scopes:
    """The givens met so far. One that declares or defines a name again hides the earlier one."""

    def __init__(self) -> None:
        self.level = FILE  # of the current section
        self._givens: list[_Given] = []

    def enter_section(self, level: int) -> None:
        self.leave(level)
        self.level = level

    def leave(self, level: int) -> None:
        """End the givens of this level and deeper ones, and those that were about their names."""
        kept: list[_Given] = []
        ended: set[str | None] = set()
        for given in self._givens:
            if given.level >= level or given.outline.uses & ended:
                ended.add(given.outline.name)
            else:
                ended.discard(given.outline.name)
                kept.append(given)
        self._givens = kept

    def add(self, text: str, level: int, place: str) -> None:
        for line in split_givens([text]):
            try:
                parts = outline(line)
            except IllFormed:  # It is kept, and reported with each display that it would govern.
                parts = [Outline(line, None, set())]
            self._givens += [_Given(part, level, place) for part in parts]

    def _visible(self) -> tuple[list[_Given], set[str]]:
        """Return the givens that are not hidden, and the definitions whose meaning has moved."""
        visible: list[_Given] = []
        moved: set[str] = set()
        for given in self._givens:
            name = given.outline.name
            if name and any(old.outline.name == name for old in visible):
                changed = {name}
                while (
                    more := {
                        old.outline.name
                        for old in visible
                        if old.outline.name and old.outline.uses & changed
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
                    and (old.outline.name or not old.outline.uses & changed)
                ]
            visible.append(given)
        return visible, moved

    def in_force(self) -> Givens:
        visible, moved = self._visible()
        while True:
            try:
                return _read(tuple(given.outline.text for given in visible))
            except IllFormed as error:
                culprit = next((g for g in visible[::-1] if g.outline.text == error.text), None)
                if culprit is None or culprit.outline.name not in moved:
                    where = f"the given at {culprit.place}" if culprit else "a given"
                    raise UnreadableGiven(f"{where} cannot be read: {error}") from None
                visible.remove(culprit)  # It no longer fits the new shapes, and lapses.
