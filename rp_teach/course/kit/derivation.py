"""Marking a derivation: the checker judges each step, and the steps must lead start to finish."""

import re
import time
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import sympy

from rp_teach.checker.judge import judge_equation, judge_implication
from rp_teach.checker.read import (
    IllFormed,
    Step,
    read_derivation,
    read_equation,
    read_expression,
    read_givens,
    read_name,
)
from rp_teach.checker.report.verdict import Verdict, ill_formed
from rp_teach.checker.terms.claims import Givens, Relation
from rp_teach.checker.terms.expr import Expr
from rp_teach.course.kit.likeness import Likeness, Line
from rp_teach.course.kit.marks import BLANK, WAITING, Mark, verbatim
from rp_teach.course.kit.task import OPERATIONS, Task

MOST_STEPS = 60
SECONDS_A_STEP = 10
SECONDS_IN_ALL = 60
MOST_UNFINISHED_CREDIT = 0.8
_UNFINISHED = "Every step holds, but you have not yet reached"

_OPENS_WITH_A_SIGN = re.compile(
    r"\A[\s$]*(\\begin\{\w+\*?\})?\s*(?=&?\s*(=|\\stackrel|\\overset|\\iff|\\implies|\\\w+arrow))"
)


@dataclass(frozen=True)
class _Link:
    """A step that is not wrong: `after` follows from `before`, unless it is undecided."""

    before: Line
    after: Line
    both_ways: bool
    proved: bool


def mark_derivation(text: Any, task: Task) -> Mark:
    """Give full credit for a whole derivation, and some for the steps before the first wrong one.

    Whatever the instructor could mark higher than the checker can is left to the instructor.
    """
    givens = read_givens(task.given)
    start, goal = _read_ends(task, givens)
    if not isinstance(text, str):
        return Mark(0, 'Give your steps as LaTeX in a raw string: `r"""..."""`.')
    if not text.strip():
        return Mark(0, "No answer yet.", BLANK)
    if re.search(r"[\a\b\f\v]|\t(op|ilde|ext|imes|r\b)|\r(ight)", text):
        return Mark(0, 'Python has eaten a backslash. Put `r` before the quotes: `r"""..."""`.')
    steps = read_derivation(_with_start(text, task.start, givens), givens)
    if len(steps) > MOST_STEPS:
        return Mark(0, f"The checker marks up to {MOST_STEPS} steps: this has more.", WAITING)

    route = _Route(task, givens, start, goal)
    links, fault = _judge(steps)
    if not route.mentions_start([line for step in steps if (line := _lines(step))]):
        opening = route.opening(links)
        if opening is None:
            return Mark(0, fault if fault and not links else "Begin with your question's start.")
        links.insert(0, opening)

    if not fault:
        route.accept_regrouped_goal(links)
    credit, shortfall = route.credit(links, generous=False, faulty=bool(fault))
    if route.credit(links, generous=True, faulty=bool(fault))[0] > credit:
        reason = "could not tell whether your lines are enough working"
        if shortfall.startswith(_UNFINISHED):
            reason, fault = (
                "cannot tell whether your last line is as good as the goal",
                fault or shortfall,
            )
        if not all(link.proved for link in links):
            reason = "could neither prove nor refute a step (smaller steps may settle it)"
        message = f"The checker {reason}, so your instructor will mark this answer.\n\n{fault}"
        return Mark(credit, message.strip(), WAITING)
    return Mark(credit, fault or shortfall or "Every step is proved, for every size.")


def _read_ends(task: Task, givens: Givens) -> tuple[Line, Line | None]:
    def sides(text: str) -> Line:
        equation = read_equation(text, givens)
        return equation.left, equation.right

    if "=" in task.start:
        return sides(task.start), sides(task.goal) if task.goal else None
    if task.goal is None:
        return (read_expression(task.start, givens),), None
    both = sides(f"{task.start} = {task.goal}")  # A bare 0 or I takes its size from the start.
    return both[:1], both[1:]


def _with_start(text: str, start: str, givens: Givens) -> str:
    """Put the start before an answer that leaves it out: `= ...`, or a result alone."""
    if opening := _OPENS_WITH_A_SIGN.match(text):
        return f"{opening[0]} {start} {text[opening.end() :]}"
    try:
        read_expression(text, givens)
    except IllFormed:
        return text
    return f"{start} = {text}"


def _lines(step: Step) -> tuple[Line, Line] | None:
    if step.claim is None:
        return None
    if step.premise is None:
        return (step.claim.left,), (step.claim.right,)
    return (step.premise.left, step.premise.right), (step.claim.left, step.claim.right)


def _judge(steps: list[Step]) -> tuple[list[_Link], str]:
    """Return the steps before the first wrong one, and what is wrong with that one."""
    deadline = time.monotonic() + SECONDS_IN_ALL
    links: list[_Link] = []
    for number, step in enumerate(steps, 1):
        lines, both_ways = _lines(step), step.kind != "implies"
        if lines is None:
            return links, _fault(number, ill_formed(str(step.error)))
        seconds = min(SECONDS_A_STEP, max(0.001, deadline - time.monotonic()))
        verdict = _verdict(*lines, both_ways, step.givens, seconds)
        if verdict.status in ("refuted", "ill-formed"):
            return links, _fault(number, verdict, step.text)
        links.append(_Link(*lines, both_ways, bool(verdict)))
    return links, ""


def _verdict(before: Line, after: Line, both_ways: bool, givens: Givens, seconds: float) -> Verdict:
    if len(before) == 1:
        return judge_equation(Relation(before[0], after[0]), givens, seconds)
    premise, claim = Relation(before[0], before[1]), Relation(after[0], after[1])
    return judge_implication(premise, claim, givens, seconds, both_ways=both_ways)


def _fault(number: int, verdict: Verdict, text: str = "") -> str:
    if verdict.status == "ill-formed":
        return f"**Step {number} cannot be read.**{verbatim(verdict.reason)}".rstrip()
    parts = [f"**Step {number} is false.**{verbatim(text)}".rstrip()]
    example = [f"{name} = {size}" for name, size in (verdict.sizes or {}).items()]
    example += [f"{name} = {sympy.latex(m)}" for name, m in (verdict.counterexample or {}).items()]
    if example:
        parts.append("It fails for " + ", ".join(f"${item}$" for item in example) + ".")
    if verdict.values and None not in verdict.values:
        parts.append("The two sides are ${}$ and ${}$.".format(*map(sympy.latex, verdict.values)))
    parts += [f"Hint:{verbatim(hint)}".rstrip() for hint in verdict.hints]
    return "\n\n".join(parts)


class _Route:
    """Follows the links from the start, in whatever order and direction they were written."""

    def __init__(self, task: Task, givens: Givens, start: Line, goal: Line | None) -> None:
        self._task, self._givens, self._start, self._goal = task, givens, start, goal
        self._like = Likeness(givens)

    def mentions_start(self, pairs: list[tuple[Line, Line]]) -> bool:
        lines = [line for pair in pairs for line in pair]
        lines += [(side,) for line in lines for side in line]
        return self._like.key(self._start) in map(self._like.key, lines)

    def opening(self, links: list[_Link]) -> _Link | None:
        """Join the start to an answer that begins one step after it, if that step is not wrong."""
        if not links:
            return None
        first = links[0].before
        if self._goal and self._like.key(first) == self._like.key(self._goal):
            first = links[-1].after
        if len(first) != len(self._start) or (
            len(first) == 1 and first[0].shape != self._start[0].shape
        ):
            return None
        verdict = _verdict(self._start, first, False, self._givens, SECONDS_A_STEP)
        if verdict.status in ("refuted", "ill-formed"):
            return None
        return _Link(self._start, first, len(first) == 1, bool(verdict))

    def accept_regrouped_goal(self, links: list[_Link]) -> None:
        """Let a last line stand for the goal if it only groups the goal's terms differently."""
        goal, last, like = self._goal, links[-1].after, self._like
        seen = {like.key(line) for link in links for line in (link.before, link.after)}
        if (
            goal
            and len(goal) == len(last) == 1
            and like.key(goal) not in seen
            and like.regroups(last[0], goal[0])
            and not like.regroups(self._start[0], goal[0])  # Or regrouping is the very task.
        ):
            self._goal = last

    def credit(self, links: list[_Link], generous: bool, faulty: bool) -> tuple[float, str]:
        """Return the credit and what is lacking. If generous, each doubt goes the student's way."""
        task, key = self._task, self._like.key
        links = [link for link in links if link.proved or generous]
        reached = self._reach(links, self._start, None)
        finishes = (line for link in links for line in (link.before, link.after))
        finish = self._goal or next(
            (line for line in reversed([*finishes]) if key(line) in reached and self._fits(line)),
            None,
        )
        finished = finish is not None and key(finish) in reached
        ahead = self._reach(links, self._start, finish)
        behind = self._reach(links, finish, self._start, backwards=True) if finish else {}
        if finished:
            lines = [ahead[k] for k in ahead if k in behind]
        else:
            lines = [*ahead.values(), *((line, self._start) for line, _ in behind.values())]
        if generous and (finished or any(len(k.before) != len(self._start) for k in links)):
            # Lemmas on the side, or a proof by equivalent equations, may be the real working.
            joined = {key(self._start), *reached}
            if any(key(link.before) not in joined and self._moves(link) for link in links):
                return 1, ""
        accepted = ("new", "doubtful") if generous else ("new",)
        working = {
            self._like.loose_key(line)
            for line, before in lines
            if (finish is None or key(line) != key(finish))
            and self._like.novelty(line, before, self._start, finish) in accepted
        }
        if finished and len(working) >= task.working and not faulty:
            return 1, ""
        if generous and self._goal and len(working) > task.working and not faulty:
            return 1, ""  # There is enough working, and the last line may do for the goal.
        real_steps = len(working) + (finished and not self._goal)  # An unshown result is work.
        credit = min(real_steps / max(task.steps, real_steps + 1), MOST_UNFINISHED_CREDIT)
        if finished:
            return credit, (
                f"Show your working: this has {len(working)} of the {task.working} or more lines "
                "needed between start and finish. Writing a line again in another way is no step."
            )
        lacking = f"${task.goal}$" if task.goal else f"a form with {task.form()}"
        if not working:
            return 0, f"This only restates the question. Work from the start towards {lacking}."
        return credit, f"{_UNFINISHED} {lacking}."

    def _moves(self, link: _Link) -> bool:
        return self._like.loose_key(link.before) != self._like.loose_key(link.after)

    def _reach(
        self, links: list[_Link], source: Line, stop: Line | None, backwards: bool = False
    ) -> dict[int, tuple[Line, Line]]:
        """Find the lines that the source leads to, short of `stop`, each with the one before."""
        key = self._like.key
        onward = defaultdict(list)
        for link in links:
            one, other = (link.after, link.before) if backwards else (link.before, link.after)
            onward[key(one)].append(other)
            if link.both_ways:
                onward[key(other)].append(one)
        found: dict[int, tuple[Line, Line]] = {}
        queue = [source]
        for line in queue:
            for following in onward[key(line)]:
                if key(following) not in found and key(following) != key(source):
                    found[key(following)] = following, line
                    if stop is None or key(following) != key(stop):
                        queue.append(following)
        return found

    def _fits(self, line: Line) -> bool:
        """Say whether the line has the form that a question with no goal asks for."""
        nodes = [node for side in line for node in self._like.written(side)]
        symbols = [n for n in nodes if n.op in ("variable", "named")]
        names = {read_name(name) for name in self._task.without if name not in OPERATIONS}
        most = self._task.at_most
        return (
            not any(node.op in self._task.without and not _harmless(node) for node in nodes)
            and not any(symbol.data in names for symbol in symbols)
            and (most is None or sum(not symbol.is_scalar for symbol in symbols) <= most)
        )


def _harmless(e: Expr) -> bool:
    """A ban on an operation spares dX, and the reciprocal or power of a scalar."""
    if e.op == "differential":
        return e.args[0].op == "variable"
    return e.op in ("inverse", "power") and e.is_scalar
