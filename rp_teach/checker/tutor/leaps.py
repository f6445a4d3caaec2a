"""Tell a step of working from a leap: a step that needs all the main ideas, and leaves nothing.

This is judged by the rules that the tutor needs, so it is not exact. It may send an answer to
review, or ask for one more line. It never takes a mark away.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import product, takewhile

from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.tutor.guide import Tutor, Use
from rp_teach.checker.tutor.ideas import (
    CHORES,
    CITE,
    CLEAR,
    COLLECT,
    DEFINITION,
    MULTIPLY_OUT,
    READ_OFF,
    SHORT,
    SLIGHT,
    TURN,
    idea_of,
)
from rp_teach.checker.tutor.underlining import Line

Step = tuple[Line, Line]

_DISGUISES = ("transpose", TURN, DEFINITION)  # They change how a line looks, and do no work.
_ROUTINE = {MULTIPLY_OUT, COLLECT, CLEAR}  # Work that nearly every question has.
_DERIVING = {READ_OFF, "use the product rule"}
_PADDING = {COLLECT, "cancel an inverse"}
_SHORTENING = {*_PADDING, "use idempotence", "use orthonormality"}
_UNDOING = {*_SHORTENING, "transpose", MULTIPLY_OUT}  # All that it takes to undo any usual padding.
_MOST_OF_IT = 0.6  # A step with a smaller share of the rules in the solution is no leap.
_NEARLY_ALL = 0.8  # A lemma with this share of them is one.
_SWELLING = 3  # times the longer of two lines: nobody checks so long a line in their head
_MANY = 3  # kinds of work in one step
_LONG = 7  # rules in the whole of a long question, where a step that leaves one rule is no easier


def _own_ideas(uses: list[Use]) -> list[str]:
    return [idea_of(x.rule) for x in uses if not x.is_aside]


def _steps_of_work(uses: list[Use]) -> list[str]:
    return [x for x in _own_ideas(uses) if x not in CHORES and x != "transpose"]


def _both_ways(uses: list[Use]) -> tuple[list[str], ...]:
    """Return the ideas that are applied to the earlier line, and those applied to the later."""
    return tuple(_own_ideas([x for x in uses if x.is_backwards == k]) for k in (False, True))


def _work(uses: list[Use]) -> set[str]:
    """Return the ideas that do some work, those inside side calculations too."""
    return {idea_of(x.rule) for x in uses} - {*_DISGUISES, CITE, *CHORES - _ROUTINE}


def _changes(uses: list[Use]) -> set[str]:
    """Return the work that is not done to both lines alike."""
    net = Counter[str]()
    for use in uses:
        net[idea_of(use.rule)] += use.direction
    return {x for x in _work(uses) if net[x]}


def _is_undone(uses: list[Use]) -> bool:
    """Say whether the tutor has to simplify both lines of a step, to see that they are equal."""
    return len({x.is_backwards for x in uses if not x.is_aside}) == 2


def _is_ahead(uses: list[Use]) -> bool:
    """Say whether a line leaves an inverse to cancel, yet has the result of later rules."""
    forwards, backwards = _both_ways(uses)
    last = [x for x in forwards if x not in CHORES][-1:]
    return backwards == ["cancel an inverse"] and backwards[0] in forwards and last != backwards


class Leaps:
    """Judges the steps of answers to one question, whose `main` ideas are given."""

    def __init__(self, tutor: Tutor, start: Line, finish: Line, main: set[str]) -> None:
        self._tutor, self._start, self._finish, self._main = tutor, start, finish, main
        self._whole = tutor.uses(start, finish) or []
        work = _work(self._whole)
        self._is_short = len(self._whole) <= SHORT and CLEAR not in work
        self._heart = work - _ROUTINE
        self._asked = work - {COLLECT} if self._heart else work

    def is_leap(self, step: Step) -> bool:
        """Judge a step of the main chain by itself."""
        before, after = step = step[0], self._unpadded(*step)
        uses = self._uses(step)
        if self._tutor.cites_a_fact_on(self._start, *step):
            return True
        if self._is_same(after, self._finish) and self._is_halfway(before):
            return False
        if self._only_differentiates(step):
            return False
        if self._is_claim_moved(before, after):
            return True
        if self._overshoots(uses):
            return True
        if self._only_expands(uses) and self._lays_bare(after):
            return False
        ideas = _own_ideas(uses)
        is_term_by_term = _DERIVING & set(ideas) and self._lays_bare(before)
        if self._is_no_easier(uses) and not is_term_by_term:
            return True
        is_most = len(ideas) >= _MOST_OF_IT * len(_own_ideas(self._whole))
        if not (self._main and self._main <= set(ideas) and is_most):
            return False
        return not self._leaves_work(step[::-1] if self._runs_backwards(uses) else step, uses)

    def swells(self, step: Step) -> bool:
        """Say whether a step at one end has half the work, and passes a far longer line."""
        own, asked = (len(_steps_of_work(x)) for x in (self._uses(step), self._whole))
        first, *between, last = self._tutor.lengths(*step)
        is_long = max([0, *between]) >= _SWELLING * max(first, last)
        at_an_end = any(self._is_same(*x) for x in product(step, (self._start, self._finish)))
        return is_long and at_an_end and own >= max(2, asked / 2)

    def is_only_work(self, step: Step, main: Sequence[Step]) -> bool:
        """Say whether a step needs several rules, and the others only disguise or collect."""
        others = (_work(self._uses(x)) - {COLLECT} for x in main if x != step)
        return bool(self._uses(step)[1:]) and not any(others)

    def is_hinted(self, step: Step) -> bool:
        """Say whether a step is the first of several by which a hint would go on from its line."""
        after = self._tutor.next_line(step[0], self._finish)
        is_circular = self._tutor.cites_a_fact_on(self._start, *step)
        return after is not None and self._is_same(after, step[1]) and not is_circular

    def lone_steps(self, main: Sequence[Step], lemmas: Sequence[list[Step]]) -> set[Step]:
        """Return the steps that have all the work, so that what the others show does not count."""
        if not isinstance(self._start, Expr):  # Between equations, to move terms may be the rest.
            return set()
        # Such a step quotes an identity between inverses.
        found = {x for x in main if CLEAR in _work(self._uses(x)) and self.is_leap(x)}
        # A lemma of one rule only quotes a given.
        worked = (x for lemma in lemmas if lemma[1:] or self._uses(lemma[0])[1:] for x in lemma)
        aside = {idea for step in worked for idea in _changes(self._uses(step))}
        if self._is_short or (self._heart and self._heart <= aside):
            return found
        working = [x for x in main if _changes(self._uses(x)) - {MULTIPLY_OUT}]
        for step in (x for x in main if _own_ideas(self._uses(x))[1:]):
            if self._only_differentiates(step):
                continue
            has_all = self._asked and self._asked <= _work(self._uses(step))
            is_only = has_all and working in ([], [step]) and not any(map(self._lays_bare, step))
            if is_only or self._jumps_to_the_result(step):
                found.add(step)
        return found

    def is_the_claim(self, lemma: Sequence[Step]) -> bool:
        """Say whether a lemma is one step that needs about all that the question does."""
        uses = self._uses(lemma[0])
        if lemma[1:] or not uses or len(uses) < len(self._whole) or READ_OFF in _work(uses):
            return False
        if self._is_short:
            return len(uses) == SHORT and _own_ideas(uses) == _own_ideas(self._whole)
        return len(self._asked - _work(uses)) <= len(self._asked) // 2

    def is_bare(self, lemma: Sequence[Step]) -> bool:
        """Say whether a lemma is the question again, or has a leap. Citing it shows nothing."""
        leaps = (x for x in lemma if self.is_leap(x) and not self._only_expands(self._uses(x)))
        return self.is_the_claim(lemma) or any(leaps)

    def _uses(self, step: Step) -> list[Use]:
        return self._tutor.uses(*step) or []

    def _jumps_to_the_result(self, step: Step) -> bool:
        """Say whether a step ends at the result, after about all the work of the question."""
        kinds = _work(self._uses(step)) - _ROUTINE
        is_large = len(kinds) >= max(_MANY, len(self._heart) - 1)
        result = self._start if self._runs_backwards(self._whole) else self._finish
        ways = (self._tutor.uses(line, result) for line in step)
        is_result = any(x is not None and _work(x) <= {"use a given"} for x in ways)
        return is_large and is_result and READ_OFF not in kinds

    def _unpadded(self, before: Line, after: Line) -> Line:
        """Return the finish for a line that only adds to it some terms that cancel."""
        tutor, end = self._tutor, self._finish
        if not (isinstance(after, Expr) and isinstance(end, Expr) and after.shape == end.shape):
            return after
        is_padded = tutor.cancels_to(after, end) and not tutor.grows_from(before, after, end)
        return end if is_padded else after

    def _is_halfway(self, line: Line) -> bool:
        """In a short question, any line that is simpler than the start, or on the way, is."""
        start, tutor = self._start, self._tutor
        if not (self._is_short and isinstance(line, Expr) and isinstance(start, Expr)):
            return False
        is_simpler = len(tutor.parts(line)) < len(tutor.parts(start))
        is_new = bool(self._whole) and not self._is_same(line, start)
        return is_new and (is_simpler or tutor.grows_from(start, line, self._finish))

    def _only_differentiates(self, step: Step) -> bool:
        """Say whether a step works out d, and leaves the turning of traces that is asked for."""
        is_differential = isinstance(step[0], Expr) and step[0].op == "differential"
        if not (is_differential and TURN in self._main and _changes(self._uses(step))):
            return False
        return TURN in (self._tutor.remaining(step[1], self._finish) or ())

    def _only_expands(self, uses: list[Use]) -> bool:
        return bool(self._heart) and _changes(uses) == {MULTIPLY_OUT}

    def _lays_bare(self, line: Line) -> bool:
        """Say whether a line comes from opening up one end, and shows something that cancels."""
        ends = self._start, self._finish
        if any(self._is_same(line, end) for end in ends):
            return False
        for first, last in ends, ends[::-1]:
            done, left = (
                _own_ideas([x for x in self._uses(step) if not x.is_backwards])
                for step in ((first, line), (line, last))
            )
            if _DERIVING & set(left) and MULTIPLY_OUT in done:  # It can now go term by term.
                return True
            at_once = set(takewhile(lambda x: x not in (MULTIPLY_OUT, DEFINITION), left))
            cancels = at_once & {*_SHORTENING, CITE, "use a given", "count the ones"}
            is_opened = set(done) - {"transpose", TURN}
            if cancels and is_opened and self._tutor.grows_from(first, line, last):
                return True
        return False

    def _leaves_work(self, step: Step, uses: list[Use]) -> bool:
        """Say whether real work is left after a step that has needed all the main ideas."""
        before, after = step
        end = self._start if self._runs_backwards(self._whole) else self._finish
        if (left := self._tutor.remaining(after, end)) is None:
            # It is off the way, as a lemma is. It may be the question again, in another form.
            asked, used = (
                Counter(x for x in _own_ideas(way) if x not in CHORES)
                for way in (self._whole, uses)
            )
            return self._is_short or (asked & used).total() < _NEARLY_ALL * asked.total()
        own = [x for x in _own_ideas(uses) if x not in CHORES]
        if left and _DERIVING & set(own) and self._lays_bare(before):
            return True
        # In a question of one transposition, the only middle line is one that does half of it.
        is_half = len(self._whole) == 1 and set(own) == {"transpose"}
        if left and isinstance(end, Expr) and left <= _UNDOING and not is_half:
            is_ahead = _is_ahead(uses) and not self._runs_backwards(uses)
            if _is_undone(uses) and (is_ahead or not self._tutor.grows_from(before, after, end)):
                return False
            if left & _PADDING:
                return True
        left -= {TURN} - {idea_of(x.rule) for x in self._whole}  # That would only disguise the end.
        if self._heart and left == {DEFINITION}:  # This is the end, written out.
            return False
        if len(own) <= 2 and left - {"move terms across"}:
            return True
        left -= CHORES
        return bool(left - (set(SLIGHT) - self._main) or (len(left) > 1 and left - set(own)))

    def _is_same(self, a: Line, b: Line) -> bool:
        keys = [
            sorted(map(self._tutor.key, [x] if isinstance(x, Expr) else x.sides)) for x in (a, b)
        ]
        return keys[0] == keys[1]

    def _is_no_easier(self, uses: list[Use]) -> bool:
        """Say whether a step needs all that the question does, and only disguises its result."""
        asked, used = (Counter(x.rule for x in way) for way in (self._whole, uses))
        is_direct = not _is_undone([x for x in uses if idea_of(x.rule) not in _DISGUISES])
        spared = int(len(_own_ideas(self._whole)) >= _LONG)
        is_all = not self._is_short and (asked - used).total() <= spared
        return is_all and is_direct and READ_OFF not in used

    def _overshoots(self, uses: list[Use]) -> bool:
        """Say whether a step goes all the way, and then pads the end by a small fact."""
        return _both_ways(uses) == (_own_ideas(self._whole), [CITE])

    def _is_claim_moved(self, before: Line, after: Line) -> bool:
        """Say whether a step is the whole claim, with some terms moved to the other side."""
        lines = [x for x in (before, after, self._start, self._finish) if isinstance(x, Expr)]
        if len(lines) < 4 or lines[0].shape != lines[2].shape:
            return False
        is_moved = not any(self._tutor.cancels_to(x, lines[2]) for x in lines[:2])
        return is_moved and self._tutor.difference(*lines[:2]) == self._tutor.difference(*lines[2:])

    def _runs_backwards(self, uses: list[Use]) -> bool:
        """Say whether the first of two lines is the simpler, as in a chain from the goal."""
        weighty = [x for x in uses if idea_of(x.rule) in self._main - set(SLIGHT)] or uses
        return sum(x.is_backwards for x in weighty) > len(weighty) / 2
