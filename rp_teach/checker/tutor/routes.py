"""Find a route between two equal lines: apply the rules from both ends until they meet.

How a line is treated depends only on the goal. So the route from the second line is the rest of
the route from the first, or a better one, and hints never lead round in a circle.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from rp_teach.checker.limits import GiveUp, metered
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.expr import Expr, with_operands
from rp_teach.checker.tutor import lines as ln
from rp_teach.checker.tutor.lines import key, term_of, terms_of, tidy, times
from rp_teach.checker.tutor.records import Move, Route, Rule
from rp_teach.checker.tutor.rules import GOAL_FIRST, RULES, SHORTEN
from rp_teach.checker.tutor.rules.brackets import collect, multiply_out, unfold_unwanted, use_given
from rp_teach.checker.tutor.rules.inverses import cancel_in_name
from rp_teach.checker.tutor.rules.traces import cycle, loose
from rp_teach.checker.tutor.stepper import Stepper

Frame = Callable[[Expr], Expr]
SHORT_ENOUGH = 7  # For a route that costs more, the second order of the rules is tried too
_SHORT_CUT = 10_000  # work, for the routes that leave out some rules
_OUTER = ("trace", "vec", "inverse", "det", "log", "differential")


def routes(start: Expr, end: Expr, stepper: Stepper) -> Iterator[Route]:
    """Yield routes, first those that leave alone what the two lines share."""
    for a, b, frame in reversed(list(_differences(tidy(start), tidy(end), lambda e: e))):
        found = _in_order(a, b, stepper, RULES)
        if found and found.moves[2:]:  # The order of the rules may hide that one is enough.
            other = _from_both_ends(a, b, stepper.aiming_at(b), [multiply_out])
            found = min(filter(None, [found, other]), key=_cost)
        if found is None or _cost(found) > SHORT_ENOUGH:
            other = _in_order(a, b, stepper, GOAL_FIRST)
            found = min(filter(None, [found, other]), key=_cost, default=None)
        if found and _cost(found) > SHORT_ENOUGH and any(x.rule is cycle for x in found.moves):
            other = _in_order(a, b, stepper, [x for x in RULES if x is not cycle])  # A detour?
            found = min(filter(None, [found, other]), key=_cost)
        # A name of the goal may stay shut, if the goal's brackets are opened first.
        if found and _cost(found) > SHORT_ENOUGH and (names := _names(b)):
            other = _from_both_ends(a, b, stepper.aiming_at(b, names), RULES)
            if other and any(x.rule is cancel_in_name for x in other.moves):
                found = min(found, other, key=_cost)
        if found and found.moves[2:]:
            found = min([found, *_short_cuts(a, b, found, stepper)], key=_cost)
        if found is None and stepper.givens.hypotheses:  # They may only lead astray.
            found = _in_order(a, b, stepper, [x for x in RULES if x is not use_given])
        if found:
            down, up = (_within(frame, x) for x in (found.from_start, found.from_end))
            yield Route(start, end, down, up)


def _short_cuts(a: Expr, b: Expr, route: Route, stepper: Stepper) -> list[Route]:
    """Try to only write out a name, and to do without the rules that shorten both lines alike."""
    twice = {x.rule for x in route.from_start} & {x.rule for x in route.from_end} & {*SHORTEN}
    found = [_from_both_ends(a, b, stepper.aiming_at(b), [collect, unfold_unwanted])]
    with suppress(GiveUp), metered(allowance=_SHORT_CUT):
        if twice:
            found.append(_in_order(a, b, stepper, [x for x in RULES if x not in twice]))
    return [x for x in found if x]


def _cost(route: Route) -> float:
    """Count the lines, long ones more than once. Meeting in the middle needs two more."""
    return sum(1 + ln.weight(x.after) / 25 for x in route.moves) + 2 * (not route.reads_forwards)


def _in_order(a: Expr, b: Expr, stepper: Stepper, rules: Sequence[Rule]) -> Route | None:
    tries = (_from_both_ends(a, b, stepper.aiming_at(b, kept), rules) for kept in _to_keep(b))
    return next(filter(None, tries), None)


def _within(frame: Frame, moves: tuple[Move, ...]) -> tuple[Move, ...]:
    placed = (x._replace(before=tidy(frame(x.before)), after=tidy(frame(x.after))) for x in moves)
    return tuple(x for x in placed if key(x.before) != key(x.after))


def _differences(a: Expr, b: Expr, frame: Frame) -> Iterator[tuple[Expr, Expr, Frame]]:
    """Yield ever smaller parts outside which two lines agree, with the way to put a part back."""
    yield a, b, frame
    if key(a) == key(b):
        return
    own, other, shared = list(terms_of(a)), list(terms_of(b)), []
    for k, term in enumerate(terms_of(a)):
        if twin := next((x for x in other if key(x) == key(term)), None):
            other.remove(twin)
            own.remove(term)
            shared.append(k)
    if shared:
        first = next((k for k in range(len(shared)) if shared[k] != k), len(shared))
        rest = [terms_of(a)[k] for k in shared]
        yield from _differences(
            ln.total(own, a.shape),
            ln.total(other, a.shape),
            lambda e: frame(ex.add(*rest[:first], e, *rest[first:])),
        )
    elif a.op == b.op and a.op in _OUTER and a.args[0].shape == b.args[0].shape:
        yield from _differences(a.args[0], b.args[0], lambda e: frame(with_operands(a, [e])))
    elif len(own) == len(other) == 1:
        yield from _between_factors(a, b, frame)


def _between_factors(a: Expr, b: Expr, frame: Frame) -> Iterator[tuple[Expr, Expr, Frame]]:
    first, second = term_of(a), term_of(b)
    if key(first.coefficient) != key(second.coefficient) or a.is_scalar:
        return
    x, y, before, after = [*first.factors], [*second.factors], list[Expr](), list[Expr]()
    while x[1:] and y[1:] and key(x[0]) == key(y[0]):
        before.append(x.pop(0))
        y.pop(0)
    while x[1:] and y[1:] and key(x[-1]) == key(y[-1]):
        after.insert(0, x.pop())
        y.pop()

    def put(e: Expr) -> Expr:
        return frame(times(first.coefficient, *before, tidy(e), *after))

    if before or after:
        yield from _differences(times(*x), times(*y), put)


def _to_keep(goal: Expr) -> list[tuple[Expr, ...]]:
    """List what to aim for and leave unopened: the goal's names and brackets, then ever less."""
    parts = ln.parts_of(goal)
    held = (a for x in parts if x.op in ("matmul", "transpose") for a in x.args if a.op == "add")
    inner = (a for a in held if not any(x.op == "add" for x in ln.parts_of(a)[1:]))
    brackets = tuple(dict.fromkeys(a for a in inner if not ln.has_differential(a)))
    return list(dict.fromkeys([_names(goal) + brackets, brackets, ()]))


def _names(line: Expr) -> tuple[Expr, ...]:
    return tuple(dict.fromkeys(x for x in ln.parts_of(line) if x.op == "named"))


def _from_both_ends(a: Expr, b: Expr, stepper: Stepper, rules: Sequence[Rule]) -> Route | None:
    """Take turns. The side goes next whose move comes earlier in the order of the rules."""
    paths = stepper.path(a, rules), stepper.path(b, rules)
    taken: tuple[list[Move], list[Move]] = [], []
    seen = {loose(a, stepper)}, {loose(b, stepper)}
    if seen[0] & seen[1]:
        return stepper.meeting(a, b, (), ())
    ahead = [next(path, None) for path in paths]
    while waiting := [(rules.index(move.rule), k, move) for k, move in enumerate(ahead) if move]:
        _, k, move = min(waiting)
        taken[k].append(move)
        seen[k].add(line := loose(move.after, stepper))
        if line in seen[1 - k] and (route := stepper.meeting(a, b, *taken)):
            return route
        ahead[k] = next(paths[k], None)
    return None
