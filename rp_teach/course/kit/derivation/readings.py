"""The ways to read an answer, each with the checker's verdict. The marker takes the best."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, tee
from typing import NamedTuple

from rp_teach.checker import Givens, Relation, Step, Verdict, judge_derivation, printed, read_answer
from rp_teach.checker.syntax.notation import FUNCTION_LETTERS, LIKELY_FUNCTIONS
from rp_teach.checker.syntax.sentences import formulas_in, without_side_notes
from rp_teach.course.kit.derivation.assumptions import as_reasons, unfounded
from rp_teach.course.kit.derivation.links import SECONDS_A_STEP, Link, follows, links_of
from rp_teach.course.kit.derivation.route import Route

MOST_STEPS = 60
SECONDS_IN_ALL = 60  # for one reading
_FUNCTIONS = FUNCTION_LETTERS | LIKELY_FUNCTIONS
_SIDE = re.compile(r"\\(?:text|mathrm)\{([LR])HS\}|\b([LR])HS\b")


class Reading(NamedTuple):
    steps: list[Step]
    verdict: Verdict
    links: list[Link]
    mentions: tuple[tuple[int, str], ...] = ()  # formulas with no sign, and the line below each


class Attempt:
    """An answer to a question. Its mark and its hint share the readings, and the tutor's work."""

    def __init__(self, text: str, route: Route) -> None:
        self.text, self.route = text, route
        self._readings = _readings(text, route)

    def readings(self) -> Iterator[Reading]:
        """Yield the readings from the first. Each is judged once, when it is first asked for."""
        self._readings, again = tee(self._readings)
        return again


def _readings(text: str, route: Route) -> Iterator[Reading]:
    """Yield the answer as it is typed, and then as a teacher might take it. No two are the same."""
    task, givens, is_equation, seen = route.task, route.tutor.givens, len(route.start) == 2, []
    bare = without_side_notes(text)
    formulas, mentions = formulas_in(bare)
    ways = [
        (text, givens, ""),
        (as_reasons(text), givens, ""),  # "Given P^2 = P" may only quote the question.
        (text, givens, r"\Rightarrow" if is_equation else "="),  # On paper, a new line is a sign.
        (bare, givens, ""),
    ]
    if formulas:
        ways.append((formulas, givens, ""))
    if not is_equation:
        ways += [(_as_in_the_question(x, route), givens, "") for x in (text, formulas) if x]
    if is_equation:  # The start holds all the way through.
        start = Relation(route.start[0], route.start[1])
        ways += [
            (x, replace(givens, hypotheses=(*givens.hypotheses, start)), "") for x, _, _ in ways
        ]
    for typed, known, joiner in ways:
        steps = read_answer(typed, task.start, known, joiner)
        steps = [*_with_stray_premises(steps, route)] if is_equation else steps
        if known is not givens:
            steps = [replace(x, notes=(*x.notes, "The start is assumed.")) for x in steps]
        own = mentions if typed is formulas else ()
        content = [(x.claim, x.premise, x.conditions, known is givens, own) for x in steps]
        if len(steps) <= MOST_STEPS and content not in seen:
            seen.append(content)
            reading = _judged(steps, known, route)._replace(mentions=own)
            # A line with a minus may run on from the one above.
            runs_on = joiner and re.search(r"\n\s*-", text) and not reading.verdict
            if not (runs_on or is_equation and known is givens and _fails_alone(reading)):
                yield reading


def _as_in_the_question(text: str, route: Route) -> str:
    """Put in what the question makes plain: "LHS", the variable of "grad", and its function f."""
    if route.task.goal:
        ends = {"L": f"({route.task.start})", "R": f"({route.task.goal})"}
        text = _SIDE.sub(lambda x: ends[x[1] or x[2]], text)
    if route.start[0].op != "gradient":
        return text
    f, x = map(printed, route.start[0].args)
    text = re.sub(r"(\bgrad\b|\\nabla\b|∇)(?! *_)", lambda _: rf"\nabla_{{{x}}} ", text)
    errors = (step.error for step in read_answer(text, route.task.start, route.tutor.givens))
    name = next((x.subject for x in errors if x and x.subject in _FUNCTIONS), "")
    return rf"{name} := {f} \\ {text}" if name else text


def _fails_alone(reading: Reading) -> bool:
    """Say whether an equation is refuted by itself, so that the example may break the start."""
    pairs = zip(reading.steps, reading.verdict.steps, strict=True)
    return any(v.status == "refuted" and not x.premise for x, v in pairs)


def _with_stray_premises(steps: list[Step], route: Route) -> Iterator[Step]:
    """Make a step of each premise that does not follow from the start, so that it is judged."""
    start, known = Relation(route.start[0], route.start[1]), {route.key(route.start)}
    if steps[0].premise and not route.is_self_study:  # Another start may be another question's.
        known.add(route.key(steps[0].premise.sides))
    for step in steps:
        for premise in filter(None, (step.premise, *step.also)):
            is_new = premise.sign == "=" and route.key(premise.sides) not in known
            if is_new and not follows(route.start, premise.sides, step.givens):
                lead, sign, tail = printed(start), r"\Rightarrow", printed(premise)
                text = f"{lead} {sign} {tail}"
                new = Step("implies", step.givens, step.line, text, premise, start)
                yield replace(new, lead=lead, sign=sign, tail=tail)
                step = replace(step, lead="", lead_is_premise=False)
        known |= {route.key(x.sides) for x in (step.premise, *step.also, step.claim) if x}
        yield step


def _judged(steps: list[Step], givens: Givens, route: Route) -> Reading:
    seconds = min(SECONDS_IN_ALL, SECONDS_A_STEP * len(steps))
    verdict = judge_derivation(steps, seconds, givens=givens)
    fails_at_an_arrow = any(s.premise and not v for s, v in zip(steps, verdict.steps, strict=True))
    if len(route.start) == 1 and fails_at_an_arrow:
        # An arrow may not assume that an inverse exists, but the question does. Between two
        # identities it only says "so", and each can be judged by itself.
        alone = [replace(step, kind="identity", premise=None, also=()) for step in steps]
        verdict = judge_derivation(alone, seconds, hints=False, givens=givens) or verdict
    assumed = unfounded(steps, verdict, route.start, route.goal)
    steps = [
        replace(x, conditions=x.conditions + more) for x, more in zip(steps, assumed, strict=True)
    ]
    pairs = list(zip(steps, verdict.steps, strict=True))
    if givens is route.tutor.givens:
        return Reading(steps, verdict, links_of(pairs, route.start, route.tutor))
    return Reading(steps, verdict, list(_one_after_another(pairs, route)))


def _one_after_another(pairs: list[tuple[Step, Verdict]], route: Route) -> Iterator[Link]:
    """Link equations that each follow from the start. One that is a chain says what its ends do."""
    lines = [Link((), route.start, False, True)]
    for step, verdict in pairs:
        if step.claim and step.claim.sign == "=":
            goes_on = not step.lead and lines[-1].after[1] == step.claim.left
            sides = lines[-1].after[0] if goes_on else step.claim.left, step.claim.right
            proved = bool(verdict) and not step.conditions
            lines.append(Link((), sides, False, proved, verdict.number))
    return (replace(line, before=above.after) for above, line in pairwise(lines))
