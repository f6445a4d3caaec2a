"""From the checker's verdict, the route that the steps take and the ideas they show, to a mark."""

import re
from dataclasses import replace

from rp_teach.checker import Step, Tutor, Verdict, printed, read_expression, read_givens
from rp_teach.course.kit.derivation.bridges import bridged
from rp_teach.course.kit.derivation.links import WRONG, Link
from rp_teach.course.kit.derivation.readings import MOST_STEPS, Attempt, Reading
from rp_teach.course.kit.derivation.route import REGROUPING, Progress, Route
from rp_teach.course.kit.derivation.scheme import Showing, drawn_from
from rp_teach.course.kit.marks import BLANK, WAITING, Mark, verbatim
from rp_teach.course.kit.task import Task

MOST_UNFINISHED_CREDIT = 0.8
LEAST_FOR_A_SLIP = 0.4  # An answer with a false step that would get less goes to the instructor.

_UNREAD = ("notation", "undeclared", "ambiguous")
_UNDECIDED = "The checker could neither prove nor refute a step. Smaller steps may settle it."


def ideas_in(solution: Attempt) -> dict[str, float]:
    """Return the ideas that the steps of a solution use, as a scheme."""
    links = next((x.links for x in solution.readings() if x.verdict), None)
    if links is None:
        raise ValueError("The solution is not proved. `score` shows the step that fails.")
    ways = (solution.route.tutor.uses(*x.ends) for x in links)
    return drawn_from(use for way in ways for use in way or () if not use.is_aside)


def mark_derivation(attempt: Attempt) -> Mark:
    """Give full credit for a whole derivation, and otherwise the points of the ideas shown.

    Whatever the instructor could mark higher than the checker can is left to the instructor.
    """
    text, route, marks = attempt.text, attempt.route, []
    if not text.strip():
        return Mark(0, "No answer yet.", BLANK)
    if re.search(r"[\a\b\f\v]|\t(op|ilde|ext|imes|r\b)|\r(ight)", text):
        return _open(0, 'Python has eaten a backslash. Put `r` before the quotes: `r"""..."""`.')
    for reading in attempt.readings():
        links = bridged(reading, route)
        for asked in filter(None, [route, route.restated(reading.links)]):
            mark = _mark(reading, links if asked is route else reading.links, asked)
            if mark.credit == 1 and (against := _doubted(reading.verdict)):
                reason = f"The proof is whole, but an example goes against step {against}."
                mark = replace(_open(MOST_UNFINISHED_CREDIT, reason), rubric=mark.rubric)
            marks.append(replace(mark, verdict=_without_proofs(reading.verdict)))
            if mark.credit == 1:
                return marks[-1]
    if not marks:
        return _open(0, f"The checker marks up to {MOST_STEPS} steps: this has more.")
    best = max(marks, key=_merit)
    # A reading that was guessed may earn full marks, but takes none away by itself.
    return best if _is_read(marks[0]) else replace(best, status=WAITING, doubt=marks[0].doubt)


def _doubted(verdict: Verdict) -> int:
    """Return the first step that would be refuted but for some unread words, or 0."""
    return next((x.number for x in verdict.steps if x.status == "undecided" and x.example), 0)


def _without_proofs(verdict: Verdict) -> Verdict:
    """The checker's proof of a leap would be a solution, and that of a small step is not needed."""
    parts = tuple(map(_without_proofs, verdict.parts))
    return replace(verdict, proof=(), lemmas=(), used=(), certificate=None, parts=parts)


def _is_read(mark: Mark) -> bool:
    return all(x.status != "ill-formed" or x.cause == "shapes" for x in mark.verdict.steps)


def _merit(mark: Mark) -> tuple[bool, ...]:
    """Rank the readings of an answer: it holds, is read, begins well, and assumes nothing."""
    steps, is_read = mark.verdict.steps, _is_read(mark)
    is_free = not any(step.row and step.row.conditions for step in steps)
    return bool(mark.verdict), is_read, is_read and any(steps[:1]), is_free


def has_form(expression: str, task: Task) -> bool:
    """Say whether one expression is written as the task's `without` and `at_most` ask."""
    givens = read_givens(task.given)
    line = (read_expression(expression, givens),)
    return Route(task, Tutor(givens), line, None, is_self_study=True).fits(line)


def _mark(reading: Reading, links: list[Link], route: Route) -> Mark:
    steps, verdict = reading.steps, reading.verdict
    pairs = list(zip(steps, verdict.steps, strict=True))
    wrong = [pair for pair in pairs if pair[1].status in WRONG]
    if verdict.status in WRONG and not wrong:  # No one step is, yet the two ends differ.
        return Mark(0, f"**The chain is false.**{verbatim(str(verdict))}")
    sound = route.progress([link for link in links if link.proved])
    if sound.finished and not route.task.working and not wrong:
        return Mark(1, _proved(verdict))
    scheme = route.scheme
    are_remarks = all(x.cause in _UNREAD and not (s.claim or s.rivals) for s, x in wrong)
    if sound.finished and are_remarks and (not wrong or _ends_in_writing(links, route)):
        # A remark that cannot be read costs nothing, if the proof is whole without it.
        showing = scheme.showing(sound.links, sound.lemmas)
        if (mark := _whole(sound, showing, route, 0, verdict)).credit:
            return replace(mark, rubric=scheme.rubric(scheme.points))
    # Each step is judged against the line above it, so the work after a slip counts too.
    progress = route.progress(links) if wrong or not sound.finished else sound
    showing = scheme.showing(progress.links, progress.lemmas)
    rubric = scheme.rubric(showing.shown)
    share = sum(x.share for x in rubric if x.shown) if rubric else progress.lines / route.task.steps
    is_begun = route.is_begun(links)
    credit = min(share, MOST_UNFINISHED_CREDIT) if is_begun else 0
    is_idle = is_begun or all(route.key(x.before) == route.key(x.after) for x in links)
    if wrong:
        mark = _with_fault(wrong[0][1], credit)
        if mark.status != WAITING and (reason := _doubt_of_slip(pairs, sound, credit)):
            mark = replace(mark, status=WAITING, doubt=reason)
    elif verdict and len(links) == len(steps) == 1 and is_idle and not progress.lines:
        mark = Mark(0, "This only restates the question. Show the working between its two ends.")
    elif sound.finished:
        mark = _whole(sound, showing, route, credit, verdict)
    else:
        mark = _unfinished(reading, links, progress, route, credit)
    return replace(mark, rubric=rubric)


def _ends_in_writing(links: list[Link], route: Route) -> bool:
    """An answer that leaves its last step to words may end otherwise in those that are not read."""
    return all(x.number or route.key(x.after) != route.key(route.goal or ()) for x in links)


def _proved(verdict: Verdict) -> str:
    if not verdict:
        return "The steps that are proved make a whole derivation. The others were not needed."
    return f"Every step is proved, {verdict.scope}."


def _whole(
    progress: Progress, showing: Showing, route: Route, credit: float, verdict: Verdict
) -> Mark:
    """Mark a proved chain from start to finish. An idea that its route avoids is not missed."""
    task, scheme = route.task, route.scheme
    missed = [x for x in scheme.points if task.ideas or x in showing.skipped]
    missed = [f"${x}$" if "=" in x else x for x in missed if x not in showing.shown]
    if showing.leap and (missed or showing.is_alone):
        step = f"step {showing.leap.number}"
        reason = f"Every step holds, but {step} does all the work."
        if not showing.leap.number:
            reason = "Every step holds, but the main one is not written."
        elif progress.lemmas or len(progress.links) + 1 < len(verdict.steps):
            reason = f"Every step holds, but the marker cannot tell what accounts for {step}."
        return _open(
            credit,
            reason,
            f"Break it up, and show where you: {'; '.join(missed or scheme.points)}.",
        )
    if missed:
        return _open(credit, f"Every step holds, but none shows where you: {'; '.join(missed)}.")
    if progress.lines < task.working:
        reason = f"This has {progress.lines} of the {task.working} lines of working asked for."
        return _open(credit, reason, "Writing a line again in another way is no step.")
    # In self-study nobody reviews a proof that the tutor cannot follow, so two lines are enough.
    if not (scheme.points or showing.is_explained or (route.is_self_study and progress.lines > 1)):
        return _open(credit, "Every step holds, but one is too large for the tutor to follow.")
    return Mark(1, _proved(verdict))


def _unfinished(
    reading: Reading, links: list[Link], progress: Progress, route: Route, credit: float
) -> Mark:
    steps, verdict, task, scheme = reading.steps, reading.verdict, route.task, route.scheme
    lacking = f"${task.goal}$" if task.goal else f"a form with {task.form()}"
    if not all(link.proved for link in links) or len(links) < len(steps):
        return _open(credit, _unsettled(steps, verdict))
    if not route.is_begun(links):
        if (other := route.cleared(links)) and other.goal:
            return _open(credit, f"Every step holds. Go on to ${printed(other.goal[0])}$.")
        return _open(credit, "No line is the question's start.", "Begin with it.")
    message = f"Every step holds, but you have not yet reached {lacking}."
    left = scheme.remaining(progress.last)
    credit *= left != set(scheme.points) or len(left) < 2
    ends = {route.key(line) for link in links for line in (link.before, link.after)}
    if (
        credit
        and left - REGROUPING
        and len(progress.links) == len(links)
        and not progress.lemmas
        and route.key(route.goal or ()) not in ends
    ):
        return Mark(credit, message)
    return Mark(credit, message, WAITING, "The steps hold, and may be as good as the finish.")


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


def _with_fault(verdict: Verdict, credit: float) -> Mark:
    """Explain the first wrong step. It is final only if the mathematics is at fault."""
    detail = verbatim(str(verdict))
    if verdict.cause == "shapes":
        return Mark(credit, f"**The shapes in step {verdict.number} do not fit.**{detail}")
    if verdict.status == "ill-formed":
        message = f"**Step {verdict.number} cannot be read.**{detail}"
        return Mark(credit, message, WAITING, "The checker cannot read a step, which may be right.")
    return Mark(credit, f"**Step {verdict.number} is false.**{detail}")
