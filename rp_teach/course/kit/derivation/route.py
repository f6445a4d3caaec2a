"""How far the links of a derivation lead from its start to its finish, and with what working."""

import contextlib
from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations

from rp_teach.checker import Expr, Givens, IllFormed, read_expression
from rp_teach.course.kit.derivation.leaps import is_leap
from rp_teach.course.kit.derivation.likeness import Likeness, Line
from rp_teach.course.kit.derivation.links import Link
from rp_teach.course.kit.task import OPERATIONS, Task

Reached = dict[int, tuple[Line, Line]]  # By its key, a line and the one from which it is reached.


@dataclass(frozen=True)
class Progress:
    finished: bool
    working: int  # Lines of real work, side lemmas included.
    leap: Link | None = None  # A step that does all the work, with no way round it.
    aside: bool = False  # There is more work, and it is not clear what that is for.


class Route:
    """Follows the links from the start, in whatever order and direction they were written."""

    def __init__(self, task: Task, givens: Givens, start: Line, goal: Line | None) -> None:
        self._task, self._givens, self.start, self.goal = task, givens, start, goal
        self.like = Likeness(givens)

    def accept_regrouped_goal(self, links: list[Link]) -> None:
        """Let a last line stand for the goal if it only groups the goal's terms differently."""
        goal, last, like = self.goal, links[-1].after, self.like
        seen = {like.key(line) for link in links for line in (link.before, link.after)}
        if (
            goal
            and len(goal) == len(last) == 1
            and like.key(goal) not in seen
            and like.regroups(last[0], goal[0])
            and not like.regroups(self.start[0], goal[0])  # Or regrouping is the very task.
        ):
            self.goal = last

    def progress(self, links: list[Link], generous: bool = False) -> Progress:
        """Measure the derivation. If generous, each doubt goes the student's way."""
        like, key = self.like, self.like.key
        links = [link for link in links if link.proved or generous]
        reached = self._reach(links, self.start, None)
        written = [line for link in links for line in (link.before, link.after)]
        fitting = (line for line in reversed(written) if key(line) in reached and self.fits(line))
        finish = self.goal or next(fitting, None)
        finished = finish is not None and key(finish) in reached
        ahead = self._reach(links, self.start, finish)
        behind = self._reach(links, finish, self.start, backwards=True) if finish else {}
        if finished:
            lines = [ahead[k] for k in ahead if k in behind]
        else:
            lines = [*ahead.values(), *((line, self.start) for line, _ in behind.values())]
        lines = [pair for pair in lines if finish is None or key(pair[0]) != key(finish)]
        accepted = ("new", "doubtful") if generous else ("new",)
        new = {
            like.loose_key(line)
            for line, before in lines
            if like.novelty(line, before, self.start, finish) in accepted
        }
        main = [self.start, *(line for line, _ in lines)]
        joined = {key(self.start), *reached, *behind}
        chains = self._chains([link for link in links if key(link.before) not in joined])
        if not finished or finish is None:
            about_start = any(self.bears_on_start(chain) for chain in chains)
            return Progress(False, len(new), aside=about_start)

        working = max(len(new), self._bridge([*main, finish], finish))
        lemmas = [self._worth(chain, [*main, finish], finish) for chain in chains]
        # A lemma that is only asserted may be a given copied out. It cannot be all the working.
        working += sum(lemmas) if working or max(lemmas, default=0) > 1 else 0
        leaps = [link for link in links if is_leap(link, self.start, finish, like)]
        others = [link for link in links if link not in leaps]
        unavoidable = sum(lemmas) < 2 and key(finish) not in self._reach(others, self.start, None)
        on_the_way = (link for link in leaps if key(link.before) in joined)
        return Progress(
            True, working, next(on_the_way, None) if unavoidable else None, bool(chains)
        )

    def bears_on_start(self, lines: list[Line]) -> bool:
        """Say whether lines that the start does not lead to may still be about it."""
        sides = [side for line in lines for side in line]
        if len(self.start) == 1 and self.goal and self._clear(sides, self.goal):
            return True
        ends = [end[0] for end in (self.start, self.goal) if end and len(end) == 1]
        ends = [end for end in ends if len(self.like.written(end)) > 1]
        return any(self.like.holds(side, end) for side in sides for end in ends)

    def fits(self, line: Line) -> bool:
        """Say whether the line has the form that a question with no goal asks for."""
        nodes = [node for side in line for node in self.like.written(side)]
        symbols = [n for n in nodes if n.op in ("variable", "named")]
        names = set()
        for name in set(self._task.without) - set(OPERATIONS):
            with contextlib.suppress(IllFormed):  # No line can hold a name that is not declared.
                names.add(read_expression(name, self._givens).data)
        most = self._task.at_most
        return (
            not any(node.op in self._task.without and not _harmless(node) for node in nodes)
            and not any(symbol.data in names for symbol in symbols)
            and (most is None or sum(not symbol.is_scalar for symbol in symbols) <= most)
        )

    def _bridge(self, lines: list[Line], finish: Line) -> int:
        """Count lines that put in A A^{-1} so that brackets alone lead from start to finish.

        Each looks like the start or the finish padded, and together they are the proof.
        """
        like, groups = self.like, defaultdict(list)
        for line in lines:
            groups[like.expansion(line)].append(line)
        ends = {like.key(self.start), like.key(finish)}
        for group in groups.values():
            keys, loose = set(map(like.key, group)), set(map(like.loose_key, group))
            wanted = {like.loose_key(self.start), like.loose_key(finish)}
            if wanted <= loose and not ends <= keys and (len(wanted) == 2 or ends.isdisjoint(keys)):
                return (
                    len(keys - ends) if like.expansion(self.start) != like.expansion(finish) else 0
                )
        return 0

    def _chains(self, links: list[Link]) -> list[list[Line]]:
        """Group the lines of side calculations. One that only repeats a line is none."""
        chains, seen = [], set()
        for link in links:
            if self.like.key(link.before) not in seen:
                found = self._reach(links, link.before, None)
                seen |= {self.like.key(link.before), *found}
                chain = [link.before, *(line for line, _ in found.values())]
                chains += [chain] if found else []
        return chains

    def _worth(self, chain: list[Line], main: list[Line], finish: Line) -> int:
        """Count a side lemma's steps, if the main chain can use it and is not all that it says."""
        like, sides = self.like, [side for line in chain for side in line]
        steps = len(set(map(like.loose_key, chain))) - 1
        if len(self.start) == 1 and self._clear(sides, finish):
            return len(chain)
        if any(like.holds(side, self.start[0]) for side in sides) and len(self.start) == 1:
            return 0
        ends = [side for side in (sides[0], sides[-1]) if len(like.written(side)) > 1]
        return steps if any(like.occurs(side, line) for side in ends for line in main) else 0

    def _clear(self, sides: list[Expr], finish: Line) -> bool:
        pairs = combinations(sides[:1] + sides[1:][-3:], 2)
        return any(self.like.clears(pair, self.start[0], finish[0]) for pair in pairs)

    def _reach(
        self, links: list[Link], source: Line, stop: Line | None, backwards: bool = False
    ) -> Reached:
        """Find the lines that the source leads to, short of `stop`, each with the one before."""
        key = self.like.key
        onward = defaultdict(list)
        for link in links:
            one, other = (link.after, link.before) if backwards else (link.before, link.after)
            onward[key(one)].append(other)
            if link.both_ways:
                onward[key(other)].append(one)
        found: Reached = {}
        queue = [source]
        for line in queue:
            for following in onward[key(line)]:
                if key(following) not in found and key(following) != key(source):
                    found[key(following)] = following, line
                    if stop is None or key(following) != key(stop):
                        queue.append(following)
        return found


def _harmless(e: Expr) -> bool:
    """A ban on an operation spares dX and dX^T, and the reciprocal or power of a scalar."""
    if e.op == "differential":
        return all(node.op in ("variable", "transpose") for node in e.args[0].walk())
    return e.op in ("inverse", "power") and e.is_scalar
