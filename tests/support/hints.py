"""Following the tutor's hints, and lines from which to start."""

import inspect

import rp_teach as rp
from rp_teach.checker import Tutor, printed, read_derivation, read_expression, read_givens
from rp_teach.checker.tutor.lines import parts_of, tidy
from rp_teach.checker.tutor.rules import RULES
from rp_teach.checker.tutor.stepper import Stepper
from rp_teach.exercises import Derivation, every_exercise

DERIVATIONS = [e for e in every_exercise(code=False) if isinstance(e, Derivation)]


def followed(line, goal, given):
    """Return the number of hints that lead to the goal. Fail on a loop or a dead end."""
    seen = [line]
    while hint := rp.next_step(seen[-1], goal, given):
        assert hint.latex not in seen and len(seen) < 40, f"a loop: {seen}"
        seen.append(hint.latex)
    assert hint.reason == "This line is the goal.", f"a dead end: {seen}"
    return len(seen) - 1


def model_lines(exercise):
    steps = read_derivation(inspect.cleandoc(exercise.answer), read_givens(exercise.given))
    later = (step.claim if step.premise else step.claim.right for step in steps)
    return [exercise.start, *map(printed, later)]


def detour(start, given, rng):
    """Return a line that a few rules give, in an order that the tutor would not choose."""
    givens = read_givens(given)
    stepper, line = Stepper(givens), tidy(read_expression(start, givens))
    own = {Tutor(givens).key(e) for _, e in Tutor(givens).onward(line)}
    for _ in range(6):
        moves = (stepper.apply(rule, line) for rule in rng.sample(RULES, len(RULES)))
        if (move := next(filter(None, moves), None)) is None or len(parts_of(move.after)) > 150:
            return None
        if Tutor(givens).key(line := move.after) not in own:
            return printed(line)
    return None
