"""Whether a line of a derivation is new work, or only another way to write an old line.

The checker finds every line of a correct derivation equal, so it cannot tell. Here lines are
compared by how they are written. Nothing in this file decides whether a step is true.
"""

from collections import Counter
from itertools import product
from typing import Literal

from rp_teach.checker import Expr, Givens
from rp_teach.course.kit.derivation.spelling import (
    LINEAR,
    MOST_TERMS,
    PRIME,
    Spelling,
    Term,
    Word,
    digest,
    rescaled,
)

Line = tuple[Expr, ...]  # One expression, or the two sides of an equation.
Novelty = Literal["new", "old", "doubtful"]

_GROUPING = {"add", "scale", "matmul", "number", "identity"}


class Likeness:
    """Compares the lines of one derivation."""

    def __init__(self, givens: Givens) -> None:
        self._givens = givens
        self._strict, self._loose = Spelling(givens, loose=False), Spelling(givens, loose=True)
        self._backwards = Spelling(givens, loose=True, backwards=True)
        self._opened = Spelling(givens, loose=False, opened=True)

    def key(self, line: Line) -> int:
        """Equal for lines that any reader would call the same line."""
        return digest(line[0].shape, sorted(self._strict.terms(side) for side in line))

    def loose_key(self, line: Line) -> int:
        """Equal also after collecting terms or, in an equation, moving them or scaling."""
        if len(line) == 2:
            return digest("equation", self._loose.difference(*line))
        return digest(self._loose.terms(line[0]))

    def novelty(self, line: Line, before: Line, start: Line, goal: Line | None) -> Novelty:
        """Say whether a line, written next to `before`, is real work between start and goal."""
        if goal and len(line) == 1 and self._cancels_to_both(line[0], start[0], goal[0]):
            return "new"
        if self.loose_key(line) == self.loose_key(start):
            return "old"
        like_goal = goal is not None and self.loose_key(line) == self.loose_key(goal)
        if len(line) == 2:
            if not like_goal or self._multiplies(line, start):
                return "new"
            moved = goal and self._strict.difference(*line) == self._strict.difference(*goal)
            return "old" if moved else "doubtful"
        if goal and (like_goal or self.holds(line[0], goal[0])):
            # Multiplying out can land one tidy-up away from the goal, and so can padding it.
            padded = like_goal and self.holds(line[0], goal[0])
            if self.multiplied_out(line[0], before[0], goal[0]) or (
                not padded and self._symbols(line[0]) == self._symbols(before[0])
            ):
                return "new"
            return "old" if padded else "doubtful"
        return "doubtful" if self.holds(line[0], start[0]) else "new"

    def expansion(self, line: Line, opened: bool = False) -> int:
        """Equal for lines that multiplying out makes the same, with definitions `opened` or not."""
        spelling = self._opened if opened else self._strict
        return digest(sorted(spelling.expanded(spelling.terms(side)) for side in line))

    def clears(self, pair: tuple[Expr, Expr], start: Expr, goal: Expr) -> bool:
        """Say whether the pair is start and goal, each multiplied by what their inverses invert."""
        loose = self._loose
        inverses = (n for side in (start, goal) for n in self.written(side) if n.op == "inverse")
        factors: list[Word] = [*{(), *(loose.single(node.args[0])[1] for node in inverses)}]

        def sides(both: tuple[Expr, Expr], left: Word = (), right: Word = ()) -> list[list[Term]]:
            multiplied = ([(c, left + w + right) for c, w in loose.terms(side)] for side in both)
            return sorted(rescaled(loose.expanded(terms)) for terms in multiplied)

        def names(both: tuple[Expr, Expr]) -> set[str]:
            return {name for side in both for name in self._symbols(side)}

        found = sides(pair)
        return (
            names(pair) >= names((start, goal))
            and found != sides((start, goal))
            and any(
                sides((start, goal), left, right) == found
                for left, right in product(factors, repeat=2)
            )
        )

    def occurs(self, e: Expr, line: Line) -> bool:
        """Say whether an expression turns up in a line, as it is or once that is multiplied out."""
        wanted = [word for word in self._products(e) if word]
        words = {word for side in line for word in self._products(side)}
        return bool(wanted) and all(
            any(word[i : i + len(part)] == part for word in words for i in range(len(word)))
            for part in wanted
        )

    def _products(self, e: Expr) -> list[Word]:
        """List the runs of matrices that multiplying out gives, blind to all but their order."""
        if e.op in ("variable", "named") and e in self.written(e):
            return [()] if e.is_scalar else [(digest(e.data),)]
        parts = [self._products(part) for part in e.args]
        if e.op == "power" and e.data <= 8:
            parts *= e.data
        elif e.op == "transpose":
            return [word[::-1] for word in parts[0]]
        elif e.op not in ("matmul", "scale"):
            return [word for part in parts for word in part] or [()]
        words: list[Word] = [()]
        for part in parts:
            words = [a + b for a, b in product(words, part)][:MOST_TERMS]
        return words

    def regroups(self, e: Expr, goal: Expr) -> bool:
        """Say whether this is the goal with factors taken out: W(aH + bM) for aWH + bWM."""
        own, wanted = (
            Counter((n.op, n.data) for n in self.written(side) if n.op not in _GROUPING)
            for side in (e, goal)
        )
        coefficients = [sorted(self._coefficients(side, False)) for side in (e, goal)]
        return own <= wanted and set(own) == set(wanted) and coefficients[0] == coefficients[1]

    def holds(self, e: Expr, part: Expr) -> bool:
        """Say whether the part stands whole in the expression, as some of its terms or factors."""
        wanted = Counter(self._strict.terms(part))
        if wanted <= Counter(self._strict.terms(e)):
            return bool(wanted) or self._loose.terms(e) == []
        if sum(node.op in ("variable", "named", "identity") for node in self.written(part)) < 2:
            return e.op in ("transpose", "inverse") and self.holds(e.args[0], part)
        word = self._strict.single(part)[1]
        for node in e.walk():
            found = self._strict.single(node)[1]
            if wanted <= Counter(self._strict.terms(node)) or any(
                found[i : i + len(word)] == word for i in range(len(found))
            ):
                return True
        return False

    def _cancels_to_both(self, e: Expr, start: Expr, goal: Expr) -> bool:
        """Say whether it gives the start or the goal, by which inverse is cancelled first."""
        ends = [self._loose.terms(start), self._loose.terms(goal)]
        found = [self._loose.terms(e), self._backwards.terms(e)]
        return ends[0] != ends[1] and sorted(found) == sorted(ends)

    def _multiplies(self, line: Line, start: Line) -> bool:
        """Say whether an equation is the start with a matrix multiplied onto both sides."""
        strict = self._strict
        found, wanted = (strict.expanded(strict.difference(*one)) for one in (line, start))
        if not found or len(found) != len(wanted):
            return False
        word = found[0][1]
        return any(
            rescaled(sorted(((c, word[:i] + w + word[j:]) for c, w in wanted), key=lambda t: t[1]))
            == rescaled(found)
            for i in range(len(word) + 1)
            for j in range(i, len(word) + 1)
        )

    def multiplied_out(self, e: Expr, before: Expr, goal: Expr) -> bool:
        """Say whether each term's coefficient is one that multiplying `before` out would give."""
        found = Counter(c for c, _ in self._strict.terms(e))
        return found.total() > max(1, len(self._strict.terms(goal))) and any(
            found <= Counter(self._coefficients(before, unfold)) for unfold in (False, True)
        )

    def _coefficients(self, e: Expr, unfold: bool) -> list[int]:
        if e.op == "add" and self._strict.single(e)[1]:
            return [c for part in e.args for c in self._coefficients(part, unfold)][:MOST_TERMS]
        if e.op in LINEAR or (unfold and e.op == "named"):
            return self._coefficients(e.args[0], unfold)
        if e.op in ("scale", "matmul", "kron", "hadamard") or (e.op == "power" and e.data <= 8):
            result = [1]
            for factor in e.args * (e.data or 1):
                pairs = product(result, self._coefficients(factor, unfold))
                result = [a * b % PRIME for a, b in pairs][:MOST_TERMS]
            return result
        return [c for c, _ in self._strict.terms(e)]

    def _symbols(self, e: Expr) -> Counter[str]:
        return Counter(n.data for n in self.written(e) if n.op in ("variable", "named"))

    def written(self, e: Expr) -> list[Expr]:
        """List every node, repeats too. A given name is a leaf; the student's own is opened."""
        if e.op == "named" and e.data in self._givens.definitions:
            return [e]
        nodes = [node for part in e.args for node in self.written(part)]
        return nodes if e.op == "named" else [e, *nodes]
