"""Where the links of a derivation lead, in whatever order and direction they were written."""

import contextlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from rp_teach.checker import Expr, IllFormed, Tutor, read_equation, read_expression, read_givens
from rp_teach.checker.tutor.ideas import TURN, idea_of
from rp_teach.course.kit.derivation.links import Line, Link, key_of
from rp_teach.course.kit.derivation.scheme import Scheme
from rp_teach.course.kit.task import OPERATIONS, Task

REGROUPING = {"multiply out", TURN, "split the trace"}


class Progress(NamedTuple):
    finished: bool
    links: list[Link]  # those that lead from the start or to the finish, and lemmas about them
    lines: int  # of working: the distinct lines of those links, but for the start and the finish
    lemmas: list[list[Link]]  # the side calculations
    last: Line  # the last line that the start leads to


class Route:
    """A question as the tutor sees it: from `start` to `goal`, or to a form that `fits`.

    In self-study, small facts need no working. And only the goal's own form is the finish, since a
    hint gives the last line for nothing.
    """

    def __init__(
        self, task: Task, tutor: Tutor, start: Line, goal: Line | None, is_self_study: bool
    ) -> None:
        self.task, self.tutor, self.start, self.goal = task, tutor, start, goal
        self.is_self_study = is_self_study

    @classmethod
    def of(cls, task: Task, is_self_study: bool = False) -> "Route":
        givens = read_givens(task.given)
        goal: Line | None
        if "=" in task.start:
            start: Line = read_equation(task.start, givens).sides
            goal = read_equation(task.goal, givens).sides if task.goal else None
        elif task.goal is None:
            start, goal = (read_expression(task.start, givens),), None
        else:  # A bare 0 or I takes its size from the start.
            both = read_equation(f"{task.start} = {task.goal}", givens).sides
            start, goal = both[:1], both[1:]
        if start[0].op == "gradient":  # Under d, only its variable moves.
            held = {
                name: replace(x, properties=x.properties | {"constant"})
                for name, x in givens.declarations.items()
                if x.variable != start[0].args[1]
            }
            givens = replace(givens, declarations=givens.declarations | held)
        return cls(task, Tutor(givens), start, goal, is_self_study)

    @cached_property
    def scheme(self) -> Scheme:
        """The author's scheme, or else one that is drawn from the tutor's solution."""
        finish = self.model_finish() or ()
        return Scheme(self.task.ideas, self.start, finish, self.tutor, self.is_self_study)

    def key(self, line: Line) -> str:
        return key_of(line, self.tutor)

    def model_finish(self) -> Line | None:
        """Return the goal or, if there is none, the tutor's first line in the form asked for."""
        if self.goal or len(self.start) == 2:
            return self.goal
        onward = ((line,) for _, line in self.tutor.onward(self.start[0]))
        return next(filter(self.fits, onward), None)

    def fits(self, line: Line) -> bool:
        """Say whether the line has the form that a question with no goal asks for."""
        nodes = [node for side in line for node in self.tutor.parts(side)]
        symbols = [n for n in nodes if n.op in ("variable", "named")]
        names = set()
        for name in set(self.task.without) - set(OPERATIONS):
            with contextlib.suppress(IllFormed):  # No line can hold a name that is not declared.
                names.add(read_expression(name, self.tutor.givens).data)
        most = self.task.at_most
        return (
            not any(node.op in self.task.without and not _harmless(node) for node in nodes)
            and not any(symbol.data in names for symbol in symbols)
            and (most is None or sum(not symbol.is_scalar for symbol in symbols) <= most)
        )

    def is_begun(self, links: Sequence[Link]) -> bool:
        return any(self.key(self.start) in map(self.key, (x.before, x.after)) for x in links)

    def reaches(self, links: Sequence[Link], line: Line) -> bool:
        return self.key(line) in self._reach(links, self.start)

    def progress(self, links: Sequence[Link]) -> Progress:
        """Follow the links. One that is not proved joins its lines, and is no working."""
        key = self.key
        written = [line for link in links for line in (link.before, link.after)]
        reached = self._reach(links, self.start)
        own = [line for line in written if key(line) in reached] or [self.start]
        finish = self._finish(own)
        finished = finish is not None and key(finish) in reached
        # What is written after the finish, and leads nowhere else, is no way to it.
        ahead = self._reach(links, self.start, finish)
        behind = self._reach(links, finish, self.start, backwards=True) if finish else set()
        joined = ahead & behind if finished else ahead | behind
        main = [x for x in links if {key(x.before), key(x.after)} <= joined]
        lemmas = self._lemmas([x for x in links if key(x.before) not in reached | behind], main)
        ends = {key(self.start), key(finish or self.start)}
        longer = [x for x in main if {key(x.before), key(x.after)} != ends]
        if key(finish or ()) in self._reach(longer, self.start):  # The claim is only stated again.
            main = longer
        used = [*main, *(link for chain in lemmas for link in chain)]
        found = [x for x in used if x.proved and key(x.before) != key(x.after)]
        lines = {key(line) for x in found for line in (x.before, x.after)} - ends
        return Progress(finished, found, max(0, len(lines) - bool(lemmas)), lemmas, own[-1])

    def _finish(self, lines: list[Line]) -> Line | None:
        """A last line that only groups the goal's terms otherwise may stand for the goal."""
        if self.goal is None:
            return next(filter(self.fits, reversed(lines)), None)
        if self.key(self.goal) in map(self.key, lines) or len(self.goal) == 2 or not lines[2:]:
            return self.goal
        ways = [self.tutor.uses(x[0], self.goal[0]) for x in (lines[-1], self.start)]
        # To turn a trace round is no mere grouping where the question asks for it.
        free = {"split the trace"} if self.is_self_study else REGROUPING
        free = free - ({TURN} & {idea_of(use.rule) for use in ways[1] or ()})
        is_close = [x is not None and {idea_of(use.rule) for use in x} <= free for x in ways]
        if ways[1] and self.tutor.is_spelling(lines[-1][0], self.goal[0]):
            is_close = [True, self.tutor.is_spelling(self.start[0], self.goal[0])]
        return lines[-1] if is_close == [True, False] else self.goal

    def restated(self, links: Sequence[Link]) -> "Route | None":
        """Return the route of an equation that the links prove, and that is as good as the claim.

        It has the claim's inverses cleared, or its terms on other sides.
        """
        if self.goal is None or len(self.start) == 2:
            return None
        if self.is_self_study and (other := self.cleared(links)):
            return other
        claim, proved = (self.start[0], self.goal[0]), [x for x in links if x.proved]
        wanted = {self.tutor.difference(*pair) for pair in [claim, *self.tutor.cleared(*claim)]}
        for first in (x.before for x in proved if self.key(x.before) != self.key(self.start)):
            keys = self._reach(proved, first)
            for last in (x.after for x in proved if self.key(x.after) in keys):
                is_new = self.key(self.start) not in keys
                if is_new and self.tutor.difference(first[0], last[0]) in wanted:
                    return self._between(first, last)
        return None

    def cleared(self, links: Sequence[Link]) -> "Route | None":
        """Return the route of the equation with fewer inverses that the links begin to prove."""
        if links and self.goal and len(self.start) == 1:
            for a, b in self.tutor.cleared(self.start[0], self.goal[0]):
                for first, last in ((a,), (b,)), ((b,), (a,)):
                    if self.key(first) == self.key(links[0].before):
                        return self._between(first, last)
        return None

    def _between(self, start: Line, goal: Line) -> "Route":
        return Route(self.task, self.tutor, start, goal, self.is_self_study)

    def _lemmas(self, others: list[Link], main: list[Link]) -> list[list[Link]]:
        """Return the side calculations that bear on the question."""
        lines = [*self.start, *(self.goal or ()), *(x for link in main for x in link.after)]
        lines += [line for _, line in self.tutor.onward(self.start[0])] if others else []
        found = []
        while others:
            keys = self._reach(others, others[0].before)
            chain = [x for x in others if self.key(x.before) in keys]
            others = [x for x in others if x not in chain]
            if any(self.tutor.occurs(side, lines) for x in chain for side in (*x.before, *x.after)):
                found.append(chain)
        return found

    def _reach(
        self, links: Sequence[Link], source: Line, stop: Line | None = None, backwards: bool = False
    ) -> set[str]:
        """Return the keys of the lines that the source leads to, without going past `stop`."""
        onward = defaultdict(list)
        for link in links:
            one, other = map(self.key, (link.before, link.after)[:: -1 if backwards else 1])
            onward[one].append(other)
            if link.both_ways:
                onward[other].append(one)
        found = [self.key(source)]
        for key in found:
            if stop is None or key != self.key(stop) or key == found[0]:
                found += [x for x in dict.fromkeys(onward[key]) if x not in found]
        return set(found)


def _harmless(e: Expr) -> bool:
    """A ban on an operation spares dX and dX^T, and the reciprocal or power of a scalar."""
    if e.op == "differential":
        return all(node.op in ("variable", "transpose") for node in e.args[0].walk())
    return e.op in ("inverse", "power") and e.is_scalar
