"""Find the line of an unfinished answer from which the tutor should go on."""

import math
from dataclasses import replace
from itertools import takewhile

from rp_teach.checker import Hint, Relation, Tutor, Use
from rp_teach.course.kit.derivation.links import Line, Link, as_claim
from rp_teach.course.kit.derivation.marker import route_of, scheme_of
from rp_teach.course.kit.derivation.readings import Reading, readings
from rp_teach.course.kit.derivation.route import Route
from rp_teach.course.kit.task import Task

_MOST_LINES = 4  # that are tried, from the last one backwards
_GOES_BACK = "The tutor sees no way on from your last good line, so it goes back. Delete that line."
_FAULTS = {"refuted": "is false", "ill-formed": "cannot be read"}


def hint_for(text: str, task: Task) -> Hint:
    """Return the next step from the last line before any fault. A leap is taken back."""
    route = route_of(task)
    tutor = route.tutor
    if (finish := route.model_finish()) is None:
        return Hint(reason="The tutor has no steps for this exercise.")

    def begun(reading: Reading) -> list[Link]:
        return [*takewhile(lambda link: link.proved, reading.links)]

    best = max(readings(text, task, route), key=lambda x: len(begun(x)), default=None)
    links = begun(best) if best else []
    lines, start = [line for link in links for line in (link.before, link.after)], route.start
    if lines and route.key(lines[0]) == route.key(finish):  # The reader works from the goal.
        start, finish = finish, start
    is_begun = text.strip(" \n=") not in ("", task.start)
    reaches = route.key(finish) in map(route.key, lines)
    bad = best.verdict.first_bad if best else None
    if reaches and bad is not None:
        return Hint(reason=f"You reach the goal before step {bad.number}. Delete what follows.")
    if reaches:  # Break up the step that the marker names, or else the largest.
        progress = route.progress(links)
        named = scheme_of(task, route, True).showing(progress.links, progress.lemmas).leap
        leap = named or max(links[::-1], key=lambda x: _size(tutor.uses(*x.ends)))
        lines = [leap.before]
    fitting = [x for x in lines if len(x) == len(start) and (x[1:] or x[0].shape == start[0].shape)]
    hint = _onward([*dict.fromkeys(fitting[::-1])][:_MOST_LINES], start, finish, route)
    if reaches and leap.number and hint and hint.reason != _GOES_BACK:
        reason = f"Break up step {leap.number}: insert this line above its result, not below."
        return replace(hint, reason=reason)
    if bad is None or not (fault := _FAULTS.get(bad.status)) or not is_begun:
        return hint
    fault = "has shapes that do not fit" if bad.cause == "shapes" else fault
    return replace(hint, reason=f"Step {bad.number or 1} {fault}, so go on from the line above it.")


def _size(uses: list[Use] | None) -> float:
    """Count the rules of a step, without those that the tutor does to both lines."""
    return math.inf if uses is None else abs(sum(-1 if x.is_backwards else 1 for x in uses))


def _onward(lines: list[Line], start: Line, finish: Line, route: Route) -> Hint:
    """Go on from the first of these lines that has a way to the finish, or else from the start."""
    tutor, end = route.tutor, as_claim(finish)
    for k, line in enumerate([*lines, start]):
        cited = [fact[:1] for use in tutor.uses(as_claim(line), end) or () for fact in use.facts]
        is_circular = line != start and route.key(start) in map(route.key, cited)
        if not is_circular and (hint := tutor.hint(as_claim(line), end)):
            return replace(hint, reason=_GOES_BACK) if k else hint
        if line[1:] and not k and (hint := _into_the_start(line, start, finish, tutor)):
            return hint
    return Hint(reason="No way was found from this line to the goal.")


def _into_the_start(equation: Line, start: Line, finish: Line, tutor: Tutor) -> Hint:
    """Simplify an equation that the reader has found, if it can then be used in the start."""
    left, right = ([x, *(e for _, e in tutor.onward(x, opening=False))][-1] for x in equation)
    known = (*tutor.givens.hypotheses, Relation(left, right))
    hint = Tutor(replace(tutor.givens, hypotheses=known)).hint(as_claim(start), as_claim(finish))
    if hint and (left, right) != equation:
        return tutor.hint(as_claim(equation), Relation(left, right))
    return replace(hint, reason="Use your last line in the first one.")
