"""Find the line of an unfinished answer from which the tutor should go on."""

from itertools import takewhile

from rp_teach.checker import Hint, judge_derivation, read_answer
from rp_teach.course.kit.derivation.links import SECONDS_A_STEP, as_claim, links_of
from rp_teach.course.kit.derivation.marker import route_of
from rp_teach.course.kit.task import Task

_MOST_LINES = 4  # that are tried, from the last one backwards


def hint_for(text: str, task: Task, joiner: str) -> Hint:
    """Return the next step from the last line before any fault. A leap is taken back."""
    route = route_of(task)
    if (finish := route.model_finish()) is None:
        return Hint(reason="The tutor has no steps for this exercise.")
    readings = []
    for sign in "", joiner:
        steps = read_answer(text, task.start, route.tutor.givens, sign)
        verdict = judge_derivation(steps, SECONDS_A_STEP, hints=False)
        readings.append([*takewhile(lambda x: x[1], zip(steps, verdict.steps, strict=True))])
        if verdict:
            break
    longest = max(readings, key=len)
    links = links_of(longest, route.start, route.tutor)
    lines, start = [line for link in links for line in (link.before, link.after)], route.start
    if lines and route.key(lines[0]) == route.key(finish):  # The reader works from the goal.
        start, finish = finish, start
    own = takewhile(lambda line: route.key(line) != route.key(finish), lines)
    fitting = [x for x in own if len(x) == len(start) and (x[1:] or x[0].shape == start[0].shape)]
    for line in [*dict.fromkeys(fitting[::-1])][:_MOST_LINES] + [start]:
        if hint := route.tutor.hint(as_claim(line), as_claim(finish)):
            break
    return hint
