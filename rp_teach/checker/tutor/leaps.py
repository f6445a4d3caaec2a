"""Tell a step of working from a leap: a step that needs all the main ideas, and leaves nothing.

This is judged by the rules that the tutor needs, so it is not exact. It may send an answer to
review, or ask for one more line. It never takes a mark away.
"""

from collections import Counter

from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.tutor import lines as ln
from rp_teach.checker.tutor.guide import Tutor, Use
from rp_teach.checker.tutor.ideas import (
    CHORES,
    DEFINITION,
    MULTIPLY_OUT,
    READ_OFF,
    SLIGHT,
    TURN,
    idea_of,
)
from rp_teach.checker.tutor.underlining import Line

_PADDING = {"collect like terms", "cancel an inverse"}
# All that it takes to undo any usual padding.
_UNDOING = {*_PADDING, "transpose", MULTIPLY_OUT, "use idempotence", "use orthonormality"}
_DISGUISES = ("transpose", TURN, DEFINITION)  # They change how a line looks, and do no work.
_MOST_OF_IT = 0.6  # A step with a smaller share of the rules in the solution is no leap.
_NEARLY_ALL = 0.8  # A lemma with this share of them is one.
_SHORT = 3  # rules in the whole of a short question
_LONG = 7  # and of a long one, where a step that leaves one rule is no easier


def _is_undone(uses: list[Use]) -> bool:
    """Say whether the tutor has to simplify both lines of a step, to see that they are equal."""
    return len({x.is_backwards for x in uses if not x.is_aside}) == 2


def _is_ahead(uses: list[Use]) -> bool:
    """Say whether a line leaves an inverse to cancel, yet has the result of later rules."""
    forwards, backwards = (_own_ideas([x for x in uses if x.is_backwards == k]) for k in (0, 1))
    last = [x for x in forwards if x not in CHORES][-1:]
    return backwards == ["cancel an inverse"] and backwards[0] in forwards and last != backwards


def _own_ideas(uses: list[Use]) -> list[str]:
    return [idea_of(x.rule) for x in uses if not x.is_aside]


class Leaps:
    """Judges the steps of answers to one question, whose `main` ideas are given."""

    def __init__(self, tutor: Tutor, start: Line, finish: Line, main: set[str]) -> None:
        self._tutor, self._start, self._finish, self._main = tutor, start, finish, main
        self._whole = tutor.uses(start, finish) or []

    def unpadded(self, before: Line, after: Line) -> Line:
        """Return the finish for a line that only adds to it some terms that cancel."""
        tutor, end = self._tutor, self._finish
        if not (isinstance(after, Expr) and isinstance(end, Expr) and after.shape == end.shape):
            return after
        is_padded = tutor.cancels_to(after, end) and not tutor.grows_from(before, after, end)
        return end if is_padded else after

    def outdoes_the_question(self, before: Line, after: Line) -> bool:
        """Say whether a step to the finish undoes some padding, and then does all the work."""
        uses, back = self._tutor.uses(before, after), self._tutor.uses(before, self._start)
        if not uses or not self._is_same(after, self._finish) or self._is_halfway(before):
            return False
        is_start = back is not None and {x.rule for x in back} <= _PADDING
        is_several = len({idea_of(x.rule) for x in uses} - CHORES) > 1
        asked, used = (Counter(x.rule for x in way) for way in (self._whole, uses))
        return (bool(asked) and asked < used) or (is_start and is_several)

    def is_leap(self, before: Line, after: Line) -> bool:
        uses = self._tutor.uses(before, after) or []
        if self._is_same(after, self._finish) and self._is_halfway(before):
            return False
        if self._is_another_zero(before, after, uses) or self._is_claim_moved(before, after):
            return True
        if self._is_no_easier(uses):
            return True
        ideas = _own_ideas(uses)
        is_most = len(ideas) >= _MOST_OF_IT * len(_own_ideas(self._whole))
        if not (self._main and self._main <= set(ideas) and is_most):
            return False
        if self._runs_backwards(uses):
            before, after = after, before
        return not self._leaves_work(before, after, uses)

    def written_out(self, before: Line, after: Line) -> float:
        """Return how much of a definition one line writes out, where the other has its name."""
        was, now = (self._symbols(line) for line in (before, after))
        pairs = ((was, now), (now, was))
        shares = (self._share(name, other - one) for one, other in pairs for name in one - other)
        return max(shares, default=0)

    def _share(self, name: Expr, gained: Counter[Expr]) -> float:
        """Return the share of the symbols in a name's formula that a line has gained."""
        inner = self._symbols(name.args[0]) if name.op == "named" else Counter()
        return sum(x in gained or self._share(x, gained) == 1 for x in inner) / (len(inner) or 1)

    def _symbols(self, line: Line) -> Counter[Expr]:
        sides = [line] if isinstance(line, Expr) else line.sides
        parts = (x for side in sides for x in self._tutor.parts(side))
        return Counter(x for x in parts if x.op in ("variable", "named", "ones"))

    def _leaves_work(self, before: Line, after: Line, uses: list[Use]) -> bool:
        """Say whether real work is left after a step that has needed all the main ideas."""
        end = self._start if self._runs_backwards(self._whole) else self._finish
        if (left := self._tutor.remaining(after, end)) is None:
            # It is off the way, as a lemma is. It may be the question again, in another form.
            asked, used = (
                Counter(x for x in _own_ideas(way) if x not in CHORES)
                for way in (self._whole, uses)
            )
            return (
                len(self._whole) <= _SHORT or (asked & used).total() < _NEARLY_ALL * asked.total()
            )
        own = [x for x in _own_ideas(uses) if x not in CHORES]
        earlier = self._tutor.remaining(self._start, before) or set()
        if left and READ_OFF in own and MULTIPLY_OUT in earlier:  # It went term by term.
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
        if len(own) <= 2 and left - {"move terms across"}:
            return True
        left -= CHORES
        return bool(left - (set(SLIGHT) - self._main) or (len(left) > 1 and left - set(own)))

    def _is_same(self, a: Line, b: Line) -> bool:
        keys = [
            sorted(map(self._tutor.key, [x] if isinstance(x, Expr) else x.sides)) for x in (a, b)
        ]
        return keys[0] == keys[1]

    def _is_halfway(self, line: Line) -> bool:
        """In a short question, any line that is simpler than the start, or on the way, is."""
        start, tutor = self._start, self._tutor
        is_short = 0 < len(self._whole) <= _SHORT and not self._is_same(line, start)
        if not (is_short and isinstance(line, Expr) and isinstance(start, Expr)):
            return False
        is_simpler = len(tutor.parts(line)) < len(tutor.parts(start))
        return is_simpler or tutor.grows_from(start, line, self._finish)

    def _is_no_easier(self, uses: list[Use]) -> bool:
        """Say whether a step needs all that the question does, and only disguises its result."""
        asked, used = (Counter(x.rule for x in way) for way in (self._whole, uses))
        is_direct = not _is_undone([x for x in uses if idea_of(x.rule) not in _DISGUISES])
        spared = int(len(_own_ideas(self._whole)) >= _LONG)
        is_all = len(self._whole) > _SHORT and (asked - used).total() <= spared
        return is_all and is_direct and READ_OFF not in used

    def _is_claim_moved(self, before: Line, after: Line) -> bool:
        """Say whether a step is the whole claim, with some terms moved to the other side."""
        lines = [x for x in (before, after, self._start, self._finish) if isinstance(x, Expr)]
        if len(lines) < 4 or lines[0].shape != lines[2].shape:
            return False
        is_moved = not any(self._tutor.cancels_to(x, lines[2]) for x in lines[:2])
        return is_moved and self._tutor.difference(*lines[:2]) == self._tutor.difference(*lines[2:])

    def _is_another_zero(self, before: Line, after: Line, uses: list[Use]) -> bool:
        """Say whether a line drops names, and equals the one above only as both come to 0."""
        end = self._finish
        if not (isinstance(before, Expr) and isinstance(after, Expr) and isinstance(end, Expr)):
            return False
        down, up = (self._tutor.uses(x, end) if ln.is_zero(end) else None for x in (before, after))
        is_apart = down and up and _is_undone(uses) and len(uses) == len(down) + len(up)
        was, now = ({x for x in e.walk() if x.op == "variable"} for e in (before, after))
        return bool(is_apart and was - now)

    def _runs_backwards(self, uses: list[Use]) -> bool:
        """Say whether the first of two lines is the simpler, as in a chain from the goal."""
        weighty = [x for x in uses if idea_of(x.rule) in self._main - set(SLIGHT)] or uses
        return sum(x.is_backwards for x in weighty) > len(weighty) / 2
