"""A marking scheme: the ideas that a question is about, and which of them some steps show.

An idea is one of the tutor's rules, or an equation. A step shows the ideas that the tutor needs to
explain it, unless it is a leap: it needs all the main ones, and leaves nothing to be done.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from rp_teach.checker import RULE_NAMES, Relation, Tutor, Use, read_equation
from rp_teach.course.kit.derivation.links import Line, Link, as_claim, key_of
from rp_teach.course.kit.marks import Point

DEFINITION, TURN = "use the definition", "cycle a trace, or transpose a number"
# A rule and its reverse are one idea, and so are the ways to turn a trace round.
_SAME = {
    "factor out": "multiply out",
    "recognise a definition": DEFINITION,
    **dict.fromkeys(["cycle the trace", "transpose inside the trace", "transpose a number"], TURN),
    "use symmetry": "transpose",
}
# These are ideas only in a question that has no others.
CHORES = (
    "collect like terms",
    "split the trace",
    "take d inside",
    "move terms across",
    "gather what multiplies the differential",
)
# A question's main ideas are those outside these, or outside as many of them as leaves two.
_SLIGHT = ("transpose", DEFINITION, "multiply out")
_PADDING = {"collect like terms", "cancel an inverse"}
# All that it takes to undo any usual padding.
_UNDOING = {*_PADDING, "transpose", "multiply out", "use idempotence", "use orthonormality"}
_IN_PART = {"transpose", "multiply out"}
_MOST_OF_IT = 0.6  # A step with a smaller share of the rules in the solution is no leap.
_EVIDENT = 6  # rules; a longer side calculation must be shown in part


def idea_of(rule: str) -> str:
    return _SAME.get(rule, rule)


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


def _is_undone(uses: list[Use]) -> bool:
    """Say whether the tutor has to simplify both lines of a step, to see that they are equal."""
    return len({x.is_backwards for x in uses if not x.is_aside}) == 2


def _simplifies_leftwards(uses: list[Use]) -> bool:
    """Say whether the first of two lines is the simpler, as in a chain that starts at its goal."""
    weighty = [x.is_backwards for x in uses if idea_of(x.rule) not in (*CHORES, *_SLIGHT)]
    votes = weighty or [x.is_backwards for x in uses]
    return sum(votes) > len(votes) / 2


class Showing(NamedTuple):
    shown: set[str]
    skipped: set[str]  # needed by the steps, and yet shown by none
    leap: Link | None  # a step that does all the work
    is_padded: bool  # That step needs more rules than the whole question does.
    is_explained: bool  # The tutor can follow every step.


class Scheme:
    """The author's `ideas`, or else those of the tutor's way from `start` to `finish`.

    With `may_cite`, as in self-study, the side calculations of small facts are not asked for.
    """

    def __init__(
        self, ideas: Mapping[str, float], start: Line, finish: Line, tutor: Tutor, may_cite: bool
    ) -> None:
        self._start, self._finish, self._tutor, self._may_cite = start, finish, tutor, may_cite
        self.points = dict(ideas) or drawn_from(self._uses(start, finish) or (), may_cite)
        rules = {idea_of(x) for x in self.points if "=" not in x}
        fewer = (rules - set(_SLIGHT[:k]) for k in (3, 2, 1))
        self._main = next((x for x in fewer if len(x) > 1), rules)
        facts = {x: read_equation(x, tutor.givens).sides for x in self.points if "=" in x}
        self._facts = {key_of(sides, tutor): idea for idea, sides in facts.items()}

    def _uses(self, line: Line, other: Line) -> list[Use] | None:
        is_fit = len(line) == len(other) and (line[1:] or line[0].shape == other[0].shape)
        return self._tutor.uses(as_claim(line), as_claim(other)) if is_fit else None

    def remaining(self, line: Line, end: Line = ()) -> set[str] | None:
        """Return the ideas that a line still needs, if the tutor can take it to the finish."""
        uses = self._uses(line, end or self._finish)
        return None if uses is None else {idea_of(x.rule) for x in uses if not x.is_backwards}

    def showing(self, links: Iterable[Link], lemmas: Sequence[Line] = ()) -> Showing:
        shown, needed = set[str](), set[str]()
        leap, is_padded, is_explained = None, False, True
        for link in map(self._unpadded, links):
            uses = self._uses(link.before, link.after)
            if self._only_cites(link, lemmas):  # The work is in the side calculation.
                shown |= {"use a side calculation", *(idea_of(x.rule) for x in uses or ())}
                continue
            if uses and self._outdoes_the_question(link, uses):
                needed, leap, is_padded = needed | self._main, link, True
                continue
            if not self._may_cite and _takes_on_trust(uses or []):
                needed.add(DEFINITION)
            if uses is None or self._is_leap(link, uses):
                needed |= self._main
                leap, is_explained = leap or (link if uses else None), is_explained and bool(uses)
                continue
            # What is done to both lines is not done by the step, unless it can be done in part.
            forwards, backwards = (
                {idea_of(x.rule) for x in uses if x.is_backwards == side and not x.is_aside}
                for side in (False, True)
            )
            stated: list[Line] = [(*link.before, *link.after), *(f for x in uses for f in x.facts)]
            shown |= forwards ^ backwards | forwards & (_IN_PART if link.number else set())
            shown |= {self._facts.get(key_of(x, self._tutor), "") for x in stated}
        found = {x for x in self.points if idea_of(x) in shown}
        skipped = {x for x in self.points if idea_of(x) in needed} - found
        return Showing(found, skipped, leap, is_padded, is_explained)

    def _unpadded(self, link: Link) -> Link:
        """A step to the finish plus some terms that cancel is a step to the finish."""
        (line, *others), tutor = link.after, self._tutor
        for end in self._finish if not others else ():
            is_end = line.shape == end.shape and tutor.cancels_to(line, end)
            if is_end and not tutor.grows_from(link.before[0], line, end):
                return replace(link, after=self._finish)
        return link

    def _only_cites(self, link: Link, lemmas: Sequence[Line]) -> bool:
        facts = [Relation(x[0], x[1]) for x in lemmas if len(x) == 2]
        is_own = any(link.after == x[1:] and link.before == x[:1] for x in lemmas)
        is_fit = bool(facts) and len(link.before) == 1 and not is_own
        return is_fit and self._tutor.only_cites(link.before[0], link.after[0], facts)

    def _outdoes_the_question(self, link: Link, uses: list[Use]) -> bool:
        """Say whether a step to the finish undoes some padding, and then does all the work."""
        if key_of(link.after, self._tutor) != key_of(self._finish, self._tutor):
            return False
        whole, back = (
            self._uses(x, y) for x, y in ((self._start, self._finish), (link.before, self._start))
        )
        is_start = back is not None and {x.rule for x in back} <= _PADDING
        is_several = len({idea_of(x.rule) for x in uses} - set(CHORES)) > 1
        is_more = bool(whole) and Counter(x.rule for x in whole or ()) < Counter(
            x.rule for x in uses
        )
        return is_more or (is_start and is_several)

    def _is_leap(self, link: Link, uses: list[Use]) -> bool:
        if not self._main or not self._main <= {idea_of(x.rule) for x in uses if not x.is_aside}:
            return False
        whole = self._uses(self._start, self._finish) or []
        if sum(not x.is_aside for x in uses) < _MOST_OF_IT * sum(not x.is_aside for x in whole):
            return False
        before, after = (link.before, link.after)[:: -1 if _simplifies_leftwards(uses) else 1]
        end = self._start if _simplifies_leftwards(whole) else self._finish
        if (left := self.remaining(after, end)) is None:
            return False
        own = [idea_of(x.rule) for x in uses if not x.is_aside and x.rule not in CHORES]
        # In a question of one transposition, the only middle line is one that does half of it.
        is_half = len(whole) == 1 and set(own) == {"transpose"}
        if left and len(end) == 1 and left <= _UNDOING and not is_half:
            is_padding = _is_undone(uses) and not self._tutor.grows_from(
                before[0], after[0], end[0]
            )
            if is_padding or left & _PADDING:
                return is_padding
        if len(own) <= 2 and left - {"move terms across"}:
            return False
        left -= set(CHORES)
        return not (left - (set(_SLIGHT) - self._main) or (len(left) > 1 and left - set(own)))

    def rubric(self, shown: Iterable[str]) -> tuple[Point, ...]:
        total, shown = sum(self.points.values()), set(shown)
        return tuple(
            Point(f"${idea}$" if "=" in idea else idea, points / total, idea in shown)
            for idea, points in self.points.items()
        )
