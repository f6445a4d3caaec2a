"""Find the line of an unfinished answer from which the tutor should go on."""

from dataclasses import replace
from itertools import takewhile

from rp_teach.checker import Expr, Hint, Relation, Tutor, Verdict, printed
from rp_teach.checker.terms.structure import replaced
from rp_teach.course.kit.derivation.links import Line, Link, as_claim
from rp_teach.course.kit.derivation.readings import Attempt, Reading
from rp_teach.course.kit.derivation.route import Route

_MOST_LINES = 4  # that are tried, from the last one backwards
_GOES_BACK = "The tutor sees no way on from your last good line, so it goes back. Delete that line."
_BEGIN_ANEW = "Prove an easier equation instead. Its first step replaces all that you have typed."
_START_AGAIN = "The tutor cannot break up your steps. Delete them, and take this as the first."
_NOT_BEGUN = "Your lines do not lead from the start. Delete them, and take this as the first step."
_FAULTS = {"refuted": "is false", "ill-formed": "cannot be read"}


def hint_for(attempt: Attempt, verdict: Verdict | None = None) -> Hint:
    """Return the next step from the last line before any fault. A leap is taken back.

    The fault has the number that it has in the `verdict` which the reader was shown.
    """
    route = attempt.route
    if (finish := route.model_finish()) is None:
        return Hint(reason="The tutor has no steps for this exercise.")
    best = max(attempt.readings(), key=lambda x: len(_before_any_fault(x)), default=None)
    links, bad = (_before_any_fault(best), best.verdict.first_bad) if best else ([], None)
    if bad is not None and verdict is not None and verdict.first_bad is not None:
        bad = verdict.first_bad
    lines, start = [line for link in links for line in (link.before, link.after)], route.start
    if (other := route.cleared(links)) and other.goal:
        route, start, finish = other, other.start, other.goal
    elif enough := route.tutor.enough(as_claim(start), as_claim(finish)):
        return _plan_to_clear(start[0], finish[0], enough, route.tutor)
    keys = list(map(route.key, lines))
    if keys[:1] == [route.key(finish)] and set(keys) - {keys[0]}:  # The reader works from the goal.
        start, finish = finish, start
    if route.key(finish) in keys and route.key(start) not in keys and not start[1:]:
        return replace(_onward([], start, finish, route)[0], reason=_NOT_BEGUN)
    if route.key(finish) not in keys:
        hint, _ = _onward(lines, start, finish, route)
        is_begun = attempt.text.strip(" \n=") not in ("", route.task.start)
        if bad is None or bad.status not in _FAULTS or not is_begun:
            return hint
        fault = "has shapes that do not fit" if bad.cause == "shapes" else _FAULTS[bad.status]
        reason = f"Step {bad.number or 1} {fault}. Delete it and what follows, and then go on."
        return replace(hint, reason=reason)
    if bad is not None:
        return Hint(reason=f"You reach the goal before step {bad.number}. Delete what follows.")
    return _into_a_leap(links, start, finish, route)


def _into_a_leap(links: list[Link], start: Line, finish: Line, route: Route) -> Hint:
    """Find a new line to put into the step that the marker names, or else into the largest."""
    progress = route.progress(links)
    named = route.scheme.showing(progress.links, progress.lemmas).leap
    largest = sorted(links[::-1], key=lambda x: -route.tutor.distance(*x.ends))
    written = {printed(line) for link in links for line in link.ends}
    for leap in [named] if named else largest:
        hint, goes_back = _onward([leap.before], start, finish, route)
        # The way to the goal may turn back or, between equations, pass by the step's own result.
        if (hint.latex in written or leap.after[1:]) and route.tutor.next_line(*leap.ends):
            hint, goes_back = _onward([leap.before], start, leap.after, route)
        if goes_back or not (hint and leap.number):
            return hint
        if hint.latex not in written:
            reason = f"Break up step {leap.number}: put one more line in front of its result."
            within = f"{hint.marked} {hint.sign} {printed(leap.ends[1])}"
            return replace(hint, reason=reason, marked=within)
    return replace(_onward([], start, finish, route)[0], reason=_START_AGAIN)


def _plan_to_clear(start: Expr, finish: Expr, enough: tuple[Expr, Expr], tutor: Tutor) -> Hint:
    """Give the first step of the other equation as the next line. The goal would be a leap."""
    plan, step = tutor.hint(start, finish), tutor.hint(*enough)
    line, marked = (f"{printed(enough[0])} = {x}" for x in (step.latex, step.marked))
    return replace(plan, latex=line, marked=marked, sign="", reason=_BEGIN_ANEW) if step else step


def _before_any_fault(reading: Reading) -> list[Link]:
    good = len([*takewhile(bool, reading.verdict.steps)])
    return [*takewhile(lambda link: link.proved and link.number <= good, reading.links)]


def _onward(lines: list[Line], start: Line, finish: Line, route: Route) -> tuple[Hint, bool]:
    """Go on from the last line that has a way to the finish. Say if that is not the very last."""
    tutor, claimed, end = route.tutor, as_claim(start), as_claim(finish)
    fitting = [x for x in lines if len(x) == len(start) and (x[1:] or x[0].shape == start[0].shape)]
    for k, line in enumerate([*[*dict.fromkeys(fitting[::-1])][:_MOST_LINES], start]):
        is_circular = line != start and tutor.cites_a_fact_on(claimed, as_claim(line), end)
        is_direct = not tutor.enough(as_claim(line), end)
        towards = _without_going_back(line, finish, lines, route)
        if is_direct and not is_circular and (hint := tutor.hint(as_claim(line), towards)):
            return (replace(hint, reason=_GOES_BACK), True) if k else (hint, False)
        if line[1:] and not k and (hint := _into_the_start(line, start, finish, tutor)):
            return hint, False
    return Hint(reason="No way was found from this line to the goal."), False


def _without_going_back(
    line: Line, finish: Line, lines: list[Line], route: Route
) -> Expr | Relation:
    """Aim at the goal written out, if a hint would only shut the name that the reader opened."""
    tutor, end = route.tutor, as_claim(finish)
    after = tutor.next_line(as_claim(line), end)
    if not (isinstance(after, Expr) and route.key((after,)) in map(route.key, lines)):
        return end
    shut = {x: x.args[0] for x in tutor.parts(after) if x.op == "named"}
    opened = replaced(finish[0], {x: shut[x] for x in shut.keys() - {*tutor.parts(line[0])}})
    onward = tutor.next_line(line[0], opened)
    is_new = isinstance(onward, Expr) and route.key((onward,)) not in map(route.key, lines)
    return opened if is_new else end


def _into_the_start(equation: Line, start: Line, finish: Line, tutor: Tutor) -> Hint:
    """Simplify an equation that the reader has found, if it can then be used in the start."""
    left, right = ([x, *(e for _, e in tutor.onward(x, opening=False))][-1] for x in equation)
    known = (*tutor.givens.hypotheses, Relation(left, right))
    hint = Tutor(replace(tutor.givens, hypotheses=known)).hint(as_claim(start), as_claim(finish))
    if hint and (left, right) != equation:
        return tutor.hint(as_claim(equation), Relation(left, right))
    return replace(hint, reason="Use your last line in the first one.")
