"""Find the line of an unfinished answer from which the tutor should go on."""

from dataclasses import replace
from itertools import takewhile

from rp_teach.checker import Hint
from rp_teach.course.kit.derivation.links import Link, as_claim
from rp_teach.course.kit.derivation.marker import route_of
from rp_teach.course.kit.derivation.readings import Reading, readings
from rp_teach.course.kit.task import Task

_MOST_LINES = 4  # that are tried, from the last one backwards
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
    if reaches:  # Break up the largest step.
        leap = max(links, key=lambda x: len(tutor.uses(*map(as_claim, (x.before, x.after))) or ""))
        lines = [leap.before]
    fitting = [x for x in lines if len(x) == len(start) and (x[1:] or x[0].shape == start[0].shape)]
    for line in [*dict.fromkeys(fitting[::-1])][:_MOST_LINES] + [start]:
        if hint := tutor.hint(as_claim(line), as_claim(finish)):
            break
    if hint and fitting and line != fitting[-1]:
        return replace(
            hint, reason="The tutor sees no way on from your last good line, so it goes back."
        )
    if bad is None or not (fault := _FAULTS.get(bad.status)) or not is_begun:
        return hint
    fault = "has shapes that do not fit" if bad.cause == "shapes" else fault
    return replace(hint, reason=f"Step {bad.number or 1} {fault}, so go on from the line above it.")
