"""A marking scheme: the ideas that a question is about, and which of them some steps show.

An idea is one of the tutor's rules, or an equation. A step shows the ideas that the tutor needs to
explain it, unless the tutor finds it a leap.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from rp_teach.checker import RULE_NAMES, Leaps, Tutor, Use, read_equation
from rp_teach.checker.tutor.ideas import (
    CHORES,
    CITE,
    DEFINITION,
    READ_OFF,
    SHORT,
    TURN,
    idea_of,
    main_ideas,
)
from rp_teach.course.kit.derivation.links import Line, Link, as_claim, facts_of, key_of
from rp_teach.course.kit.marks import Point

_IN_PART = {
    "transpose",
    "multiply out",
    "split the covariance",
    "take constants out of the variance",
}
_EVIDENT = 6  # rules; a longer side calculation must be shown in part


def check_ideas(ideas: Mapping[str, float]) -> None:
    for idea, points in ideas.items():
        if "=" not in idea and idea not in (*RULE_NAMES, TURN):
            known = "; ".join(RULE_NAMES)
            raise ValueError(f"The idea {idea!r} is no equation, and none of the rules: {known}.")
        if isinstance(points, bool) or not isinstance(points, int | float) or not points > 0:
            raise ValueError(
                f"The idea {idea!r} needs a positive number of points, not {points!r}."
            )


def drawn_from(uses: Iterable[Use], may_cite: bool = False) -> dict[str, float]:
    """Return the ideas of a solution, with one point each.

    Without `may_cite`, a fact that is not evident asks for some work from the definitions.
    """
    uses = list(uses)
    found = [idea_of(x.rule) for x in uses if not x.is_aside]
    if not may_cite and _takes_on_trust(uses):
        found.append(DEFINITION)
    return dict.fromkeys([x for x in found if x not in CHORES] or found, 1)


def _takes_on_trust(uses: list[Use]) -> bool:
    aside = [x.rule for x in uses if x.is_aside]
    facts = sum(len(x.facts) for x in uses)
    return "cancel an inverse" in aside or len(aside) > _EVIDENT * facts


class Showing(NamedTuple):
    shown: set[str]
    skipped: set[str]  # needed by the steps, and yet shown by none
    leap: Link | None  # a step that does all the work
    is_alone: bool  # The leap has all the work, or cites the claim: the other steps do not count.
    is_explained: bool  # The tutor can follow every step.


class Scheme:
    """The author's `ideas`, or else those of the tutor's way from `start` to `finish`.

    With `may_cite`, as in self-study, the side calculations of small facts are not asked for.
    """

    def __init__(
        self, ideas: Mapping[str, float], start: Line, finish: Line, tutor: Tutor, may_cite: bool
    ) -> None:
        self._tutor, self._may_cite = tutor, may_cite
        self._ends = as_claim(start), as_claim(finish or start)
        self.points = dict(ideas) or drawn_from(tutor.uses(*self._ends) or (), may_cite)
        self._main = main_ideas({idea_of(x) for x in self.points if "=" not in x})
        self._leaps = Leaps(tutor, *self._ends, self._main)
        facts = {x: read_equation(x, tutor.givens).sides for x in self.points if "=" in x}
        self._facts = {key_of(sides, tutor): idea for idea, sides in facts.items()}

    def remaining(self, line: Line) -> set[str]:
        """Return the ideas of the scheme that a line still needs."""
        return (self._tutor.remaining(as_claim(line), self._ends[1]) or set()) & set(self.points)

    def showing(self, links: Sequence[Link], lemmas: Sequence[list[Link]]) -> Showing:
        shown, needed = set[str](), set[str]()
        leap, is_alone, is_explained = None, False, True
        bare = [chain for chain in lemmas if self._leaps.is_bare([x.ends for x in chain])]
        worked = [chain for chain in lemmas if chain not in bare]
        copies = [chain for chain in bare if self._leaps.is_the_claim([x.ends for x in chain])]
        main = [x.ends for x in links if not any(x in chain for chain in lemmas)]
        lone = self._leaps.lone_steps(main, [[x.ends for x in chain] for chain in worked])
        if not lemmas:
            unwritten = (x.ends for x in links if not x.number)
            lone |= {x for x in unwritten if self._leaps.is_only_work(x, main)}
            lone |= {x for x in main if not self._may_cite and self._leaps.swells(x)}
        for link in links:
            uses = self._tutor.uses(*link.ends)
            if cited := self._by_lemmas(link, {idea_of(x.rule) for x in uses or ()}, worked):
                shown |= cited
                needed |= self._main if READ_OFF in cited else set()
                continue
            is_hinted = self._may_cite and self._leaps.is_hinted(link.ends)
            if not is_hinted and (link.ends in lone or self._by_lemmas(link, set(), copies)):
                needed, leap, is_alone = needed | self._main, link, True
                continue
            if not self._may_cite and _takes_on_trust(uses or []):
                needed.add(DEFINITION)
            is_fair = any(link in chain for chain in worked) or is_hinted
            is_leap = [link] in bare or (not is_fair and self._leaps.is_leap(link.ends))
            if uses is None or is_leap or self._by_lemmas(link, set(), bare):
                needed |= self._main
                leap, is_explained = leap or (link if uses else None), is_explained and bool(uses)
                continue
            ideas, hides_a_definition = self._shown_by(link, uses)
            shown |= ideas
            needed |= {DEFINITION} if hides_a_definition else set()
        found = {x for x in self.points if idea_of(x) in shown}
        skipped = {x for x in self.points if idea_of(x) in needed} - found
        return Showing(found, skipped, leap, is_alone, is_explained)

    def _shown_by(self, link: Link, uses: list[Use]) -> tuple[set[str], bool]:
        """Return the ideas of a fair step, and whether it works inside a name that stays shut."""
        # What is done to both lines is not done by the step, unless it can be done in part.
        forwards, backwards = (
            {idea_of(x.rule) for x in uses if x.is_backwards == side and not x.is_aside}
            for side in (False, True)
        )
        ideas = forwards ^ backwards | forwards & (_IN_PART if link.number else set())
        stated: list[Line] = [(*link.before, *link.after), *(f for x in uses for f in x.facts)]
        facts = {self._facts.get(key_of(x, self._tutor), "") for x in stated}
        opened = self._tutor.written_out(*link.ends)
        is_shut = not opened and "differentiate a definition" not in ideas
        if opened == 1 and _takes_on_trust(uses):  # The tutor would cite what this works out.
            ideas.add(DEFINITION)
        elif len(uses) > SHORT and is_shut and DEFINITION in forwards | backwards:
            return (ideas - {DEFINITION}) | facts, bool(ideas - {"transpose"})
        return ideas | facts, False

    def _by_lemmas(self, link: Link, ideas: set[str], lemmas: Sequence[list[Link]]) -> set[str]:
        """Return the ideas of a step that puts in a side calculation, or reads one off."""
        others = [chain for chain in lemmas if link not in chain and len(link.before) == 1]
        if READ_OFF in ideas and any(x[1:] and x[0].before[0].op == "differential" for x in others):
            return {READ_OFF}
        cites = others and self._tutor.only_cites(link.before[0], link.after[0], facts_of(others))
        return {CITE, *ideas} if cites else set()

    def rubric(self, shown: Iterable[str]) -> tuple[Point, ...]:
        total, shown = sum(self.points.values()), set(shown)
        return tuple(
            Point(f"${idea}$" if "=" in idea else idea, points / total, idea in shown)
            for idea, points in self.points.items()
        )
