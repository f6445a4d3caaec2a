"""From the checker's verdict, the route that the steps take and the ideas they show, to a mark."""

import re
from dataclasses import replace
from typing import Any

from rp_teach.checker import (
    Givens,
    Step,
    Tutor,
    Verdict,
    judge_derivation,
    read_answer,
    read_equation,
    read_expression,
    read_givens,
)
from rp_teach.course.kit.derivation.assumptions import as_reasons, unfounded
from rp_teach.course.kit.derivation.links import (
    SECONDS_A_STEP,
    WRONG,
    Line,
    Link,
    as_claim,
    judged,
    links_of,
)
from rp_teach.course.kit.derivation.route import Progress, Route
from rp_teach.course.kit.derivation.scheme import Scheme, Showing, drawn_from
from rp_teach.course.kit.marks import BLANK, WAITING, Mark, verbatim
from rp_teach.course.kit.task import Task

MOST_STEPS = 60
SECONDS_IN_ALL = 60
MOST_UNFINISHED_CREDIT = 0.8
LEAST_FOR_A_SLIP = 0.4  # An answer with a false step that would get less goes to the instructor.
MOST_OPENINGS = 4  # Chains that are tried as the step after an unwritten start.

_UNDECIDED = "The checker could neither prove nor refute a step. Smaller steps may settle it."


def route_of(task: Task) -> Route:
    givens = read_givens(task.given)
    return Route(task, Tutor(givens), *_read_ends(task, givens))


def scheme_of(task: Task, route: Route, may_cite: bool = False) -> Scheme:
    """Return the author's scheme, or else one that is drawn from the tutor's solution."""
    return Scheme(task.ideas, route.start, route.model_finish() or (), route.tutor, may_cite)


def ideas_in(solution: str, task: Task) -> dict[str, float]:
    """Return the ideas that the steps of a solution use, as a scheme."""
    route = route_of(task)
    steps = read_answer(solution, task.start, route.tutor.givens)
    verdict = judge_derivation(steps, SECONDS_IN_ALL, hints=False)
    if not verdict:
        raise ValueError(f"The solution is not proved.\n{verdict}")
    links = links_of(zip(steps, verdict.steps, strict=True), route.start, route.tutor)
    ways = (route.tutor.uses(as_claim(x.before), as_claim(x.after)) for x in links)
    return drawn_from(use for way in ways for use in way or () if not use.is_aside)


def mark_derivation(
    text: Any, task: Task, hints: bool = True, may_cite: bool = False, joiner: str = ""
) -> Mark:
    """Give full credit for a whole derivation, and otherwise the points of the ideas shown.

    Whatever the instructor could mark higher than the checker can is left to the instructor.
    With `may_cite`, as in self-study, small facts need no working. A `joiner` is the sign that is
    understood between lines that have none.
    """
    route = route_of(task)
    givens = route.tutor.givens
    if not isinstance(text, str):
        return Mark(0, 'Give your steps as LaTeX in a raw string: `r"""..."""`.')
    if not text.strip():
        return Mark(0, "No answer yet.", BLANK)
    if re.search(r"[\a\b\f\v]|\t(op|ilde|ext|imes|r\b)|\r(ight)", text):
        return _open(0, 'Python has eaten a backslash. Put `r` before the quotes: `r"""..."""`.')
    steps = read_answer(text, task.start, givens, joiner)
    if len(steps) > MOST_STEPS:
        return _open(0, f"The checker marks up to {MOST_STEPS} steps: this has more.")
    seconds = min(SECONDS_IN_ALL, SECONDS_A_STEP * len(steps))
    verdict = judge_derivation(steps, seconds, hints=hints, givens=givens)
    if any(step.conditions for step in steps):
        # "Given P^2 = P" may only quote the question. Then the steps hold without assuming it.
        plain = read_answer(as_reasons(text), task.start, givens, joiner)
        if len(plain) == len(steps) and not any(step.conditions for step in plain):
            again = judge_derivation(plain, seconds, hints=hints, givens=givens)
            if all(new or not old for old, new in zip(verdict.steps, again.steps, strict=True)):
                steps, verdict = plain, again
    if len(route.start) == 1 and any(
        s.premise and not v for s, v in zip(steps, verdict.steps, strict=True)
    ):
        # An arrow may not assume that an inverse exists, but the question does. Between two
        # identities it only says "so", and each can be judged by itself.
        alone = [replace(step, kind="identity", premise=None, also=()) for step in steps]
        verdict = judge_derivation(alone, seconds, hints=False, givens=givens) or verdict
    steps = [
        replace(step, conditions=step.conditions + more)
        for step, more in zip(
            steps, unfounded(steps, verdict, route.start, route.goal), strict=True
        )
    ]
    return replace(_mark(steps, verdict, task, route, may_cite), verdict=verdict)


def has_form(expression: str, task: Task) -> bool:
    """Say whether one expression is written as the task's `without` and `at_most` ask."""
    givens = read_givens(task.given)
    line = (read_expression(expression, givens),)
    return Route(task, Tutor(givens), line, None).fits(line)


def _mark(steps: list[Step], verdict: Verdict, task: Task, route: Route, may_cite: bool) -> Mark:
    pairs = list(zip(steps, verdict.steps, strict=True))
    wrong = [pair for pair in pairs if pair[1].status in WRONG]
    if verdict.status in WRONG and not wrong:  # No one step is, yet the two ends differ.
        return Mark(0, f"**The chain is false.**{verbatim(str(verdict))}")
    links = links_of(pairs, route.start, route.tutor)
    links = _opening(links, route) + links
    sound = route.progress([link for link in links if link.proved])
    if sound.finished and not task.working and not wrong:
        return Mark(1, _proved(verdict))
    scheme = scheme_of(task, route, may_cite)
    # Each step is judged against the line above it, so the work after a slip counts too.
    progress = route.progress(links) if wrong or not sound.finished else sound
    showing = scheme.showing(progress.links)
    rubric = scheme.rubric(showing.shown)
    share = sum(x.share for x in rubric if x.shown) if rubric else progress.lines / task.steps
    credit = min(share, MOST_UNFINISHED_CREDIT) if _mentions_start(links, route) else 0
    if wrong:
        mark = _with_fault(*wrong[0], credit, route)
        if mark.status != WAITING and (reason := _doubt_of_slip(pairs, sound, credit)):
            mark = replace(mark, status=WAITING, doubt=reason)
    elif verdict and len(links) == len(steps) == 1 and not progress.lines:
        mark = Mark(0, "This only restates the question. Show the working between its two ends.")
    elif sound.finished:
        mark = _whole(sound, showing, scheme, task, credit, verdict)
    else:
        mark = _unfinished(steps, verdict, links, progress, task, route, scheme, credit)
    return replace(mark, rubric=scheme.rubric(scheme.points) if mark.credit == 1 else rubric)


def _proved(verdict: Verdict) -> str:
    return f"Every step is proved, {verdict.scope or 'for every size'}."


def _whole(
    progress: Progress,
    showing: Showing,
    scheme: Scheme,
    task: Task,
    credit: float,
    verdict: Verdict,
) -> Mark:
    """Mark a proved chain from start to finish. An idea that its route avoids is not missed."""
    missed = [
        x for x in scheme.points if x in (showing.skipped if not task.ideas else scheme.points)
    ]
    missed = [f"${x}$" if "=" in x else x for x in missed if x not in showing.shown]
    if showing.leap and missed:
        step = f"step {showing.leap.number}" if showing.leap.number else "the step from the start"
        reason = f"Every step holds, but {step} does all the work."
        return _open(credit, reason, f"Break it up, and show where you: {'; '.join(missed)}.")
    if missed:
        return _open(credit, f"Every step holds, but none shows where you: {'; '.join(missed)}.")
    if progress.lines < task.working:
        reason = (
            f"This has {progress.lines} of the {task.working} or more lines of working asked for."
        )
        return _open(credit, reason, "Writing a line again in another way is no step.")
    if not (scheme.points or showing.is_explained):
        return _open(credit, "Every step holds, but one is too large for the tutor to follow.")
    return Mark(1, _proved(verdict))


def _unfinished(
    steps: list[Step],
    verdict: Verdict,
    links: list[Link],
    progress: Progress,
    task: Task,
    route: Route,
    scheme: Scheme,
    credit: float,
) -> Mark:
    lacking = f"${task.goal}$" if task.goal else f"a form with {task.form()}"
    if not all(link.proved for link in links) or len(links) < len(steps):
        return _open(credit, _unsettled(steps, verdict))
    if not _mentions_start(links, route):
        return _open(credit, "No line is the question's start.", "Begin with it.")
    message = f"Every step holds, but you have not yet reached {lacking}."
    left = (scheme.remaining(progress.last) or set()) & set(scheme.points)
    credit *= left != set(scheme.points) or len(left) < 2
    if credit and left and len(progress.links) == len(links):
        return Mark(credit, message)
    return Mark(
        credit, message, WAITING, "The steps hold, and may be as good as reaching the finish."
    )


def _doubt_of_slip(pairs: list[tuple[Step, Verdict]], sound: Progress, credit: float) -> str:
    if any(one.status == "undecided" for _, one in pairs):
        return _UNDECIDED
    if sound.finished and sound.lines:
        return "A step is wrong, but the other steps reach the finish without it."
    if credit < LEAST_FOR_A_SLIP and len(pairs) > 1:
        return "A step is wrong, and may hold ideas that deserve credit."
    return ""


def _unsettled(steps: list[Step], verdict: Verdict) -> str:
    for number, step in enumerate(steps, 1):
        if step.conditions:
            assumed = " and ".join(f"${one}$" for one in step.conditions)
            return (
                f"Step {number} assumes that {assumed}. A step earns automatic credit only if "
                "it follows from the question's givens alone."
            )
    return "A step is no equation." if verdict else _UNDECIDED


def _open(credit: float, reason: str, more: str = "") -> Mark:
    return Mark(credit, f"{reason} {more}".strip(), WAITING, reason)


def _with_fault(step: Step, verdict: Verdict, credit: float, route: Route) -> Mark:
    """Explain the first wrong step. It is final only if the mathematics is at fault."""
    detail = verbatim(str(verdict))
    if verdict.cause == "shapes":
        return Mark(credit, f"**The shapes in step {verdict.number} do not fit.**{detail}")
    if verdict.status == "ill-formed":
        message = f"**Step {verdict.number} cannot be read.**{detail}"
        return Mark(credit, message, WAITING, "The checker cannot read a step, which may be right.")
    message = f"**Step {verdict.number} is false.**{detail}"
    if len(route.start) == 2 and step.claim and step.claim.sign == "=":
        link = judged(route.start, step.claim.sides, route.tutor.givens)
        if link and link.proved and step.kind == "identity":
            reason = r"A line follows from the start, but no $\Rightarrow$ says so."
            return _open(credit, reason, message)
    return Mark(credit, message)


def _mentions_start(links: list[Link], route: Route) -> bool:
    key = route.key
    return any(key(route.start) in (key(link.before), key(link.after)) for link in links)


def _opening(links: list[Link], route: Route) -> list[Link]:
    """Join the start to an answer that begins one step after it, if that step is not wrong."""
    if _mentions_start(links, route):
        return []
    key, start = route.key, route.start
    heads = [one.before for k, one in enumerate(links) if not k or one.before != links[k - 1].after]
    for head in heads[:1] + heads[1:][-MOST_OPENINGS:]:
        first = links[-1].after if route.goal and key(head) == key(route.goal) else head
        fits = len(first) == len(start) and (len(first) == 2 or first[0].shape == start[0].shape)
        if fits and (link := judged(start, first, route.tutor.givens)):
            return [link]
    return []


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
