"""Keep a verdict from resting on a guess: judge a step's other readings, and compare.

A step is proved only if every wider reading is, and refuted only if no narrower one holds. Where
readings disagree there is no verdict, and each is shown with its own result.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from rp_teach.checker.decide import Question
from rp_teach.checker.elaborate import Reading, Step
from rp_teach.checker.elaborate.dependence import wider_readings
from rp_teach.checker.elaborate.empty_sums import with_one_term
from rp_teach.checker.elaborate.sequences import doubts
from rp_teach.checker.lazy import defer
from rp_teach.checker.limits import GiveUp, OutOfTime, metered
from rp_teach.checker.operators.calculus import MOMENTS, Calculus
from rp_teach.checker.operators.dependence import arguments
from rp_teach.checker.report.sentence import Sentence
from rp_teach.checker.report.verdict import Verdict, ill_formed
from rp_teach.checker.terms import structure
from rp_teach.checker.terms.claims import Relation
from rp_teach.checker.terms.expr import Expr, function_name

Judge = Callable[[Step], Verdict]
_WORDS = {"proved": "it is true", "refuted": "it is false", "undecided": "it is undecided"}


def to_prove(step: Step) -> list[Step]:
    """Return the readings of a step that must all be proved, the usual one first."""
    rivals = [x.step for x in step.rivals] or [step]
    return rivals + [x.step for rival in rivals for x in _wider(rival)]


def _wider(step: Step) -> list[Reading]:
    if not step.claim:
        return []
    others = wider_readings(step)
    for reading in [Reading(step), *others]:
        others += with_one_term(reading)
    bare = replace(
        step, kind="identity", premise=None, also=(), first=None, origin=None, reasons=()
    )
    of_reasons = [x for reason in step.reasons for x in _wider(replace(bare, claim=reason))]
    return [x for x in others if _says_more(x.step, step)] + of_reasons


def with_other_readings(step: Step, verdict: Verdict, judge: Judge, deadline: float) -> Verdict:
    """Return what may be said of a step whose usual reading got `verdict`."""
    others: list[Verdict] = []
    if step.rivals:
        results = [(reading, judge(reading.step)) for reading in step.rivals]
        if len({result.status for _, result in results}) > 1:
            return replace(verdict, hints=_listed(results))
        note = Sentence("This has more than one reading, and each gets the same verdict.")
        first, *others = (result for _, result in results)
        verdict = replace(first, text=verdict.text, row=verdict.row, notes=(note, *first.notes))
    if verdict:
        rivals = [x.step for x in step.rivals] or [step]
        results = [(x, judge(x.step)) for rival in rivals for x in _wider(rival)]
        if failed := [(reading, result) for reading, result in results if not result]:
            return _disagreement(step, verdict, failed[0])
        return _with_proofs(verdict, others + [result for _, result in results])
    if verdict.status == "refuted" or verdict.cause == "shapes":
        return _if_no_narrower_holds(step, verdict, judge, deadline)
    return verdict


def _with_proofs(verdict: Verdict, others: list[Verdict]) -> Verdict:
    def certificate() -> object:
        return verdict.certificate | {"readings": [other.certificate for other in others]}

    return defer(verdict, certificate=certificate) if others else verdict


def _disagreement(step: Step, verdict: Verdict, other: tuple[Reading, Verdict]) -> Verdict:
    usual = Reading(step, step.guessed if other[0].givens else ())
    reason, hints = "This has two readings, and they disagree.", [other, (usual, verdict)]
    doubt = ill_formed(reason, verdict.text, verdict.line, "ambiguous")
    return replace(doubt, row=verdict.row, hints=_listed(hints), givens=verdict.givens)


def _if_no_narrower_holds(step: Step, verdict: Verdict, judge: Judge, deadline: float) -> Verdict:
    try:
        with metered(deadline):
            others = step.narrower()
    except OutOfTime:
        reason = "The time limit was reached before its other readings were tried."
        return Verdict("undecided", verdict.text, verdict.line, row=verdict.row, reason=reason)
    caveats = [*doubts(step), *_of_inequation(step), *_of_functions(step), *_of_laws(step)]
    caveats += _of_values(step)
    for reading in (x for x in others if verdict.cause == "shapes" or _says_more(x.step, step)):
        if result := judge(reading.step):
            return _disagreement(step, verdict, (reading, result))
        if result.status == "undecided" and (question := Question.of(reading.step)):
            under = f" with `% given {'; '.join(reading.givens)}`" if reading.givens else ""
            caveats.append(f"no counterexample was found to its reading ${question.latex}${under}")
    if verdict.status == "refuted" and caveats:
        reason = Sentence(
            f"An example goes against it, but {'; and '.join(dict.fromkeys(caveats))}."
        )
        return replace(verdict, status="undecided", reason=reason)
    return verdict


def _says_more(other: Step, step: Step) -> bool:
    """Tell whether another reading is worth judging: it differs, and its sides are not the same."""
    is_new = (other.claim, other.premise, other.givens) != (step.claim, step.premise, step.givens)
    claim = other.claim
    is_empty = not claim or claim.left == claim.right and claim.sign not in ("<", "!=")
    return is_new and (not is_empty or other.kind == "equivalent")


def _of_inequation(step: Step) -> list[str]:
    claim = step.claim
    if not claim or claim.sign != "!=" or step.premise:
        return []
    are_general = all(
        any(x.op == "variable" for x in structure.inner_first(side)) for side in claim.sides
    )
    return (
        [r"$\neq$ may only mean that the sides are not always equal: then check $=$"]
        if are_general
        else []
    )


def _of_laws(step: Step) -> list[str]:
    """A subscript such as that of E_{x ~ N(m, S)} says what a counterexample need not meet."""
    normals = structure.names_in(*(law.variable for law in step.givens.normals))
    laws = sorted(x for x in step.givens.laws if r"\sim" in x and not normals)
    return [f"the subscript ${x}$ was not taken as a given" for x in laws]


def _of_values(step: Step) -> list[str]:
    """An example gives a declared g(x) a value of its own, though x may fix it."""
    relations = [x for x in (step.claim, step.premise, *step.also) if x]
    names = set(structure.variables(*relations, *step.givens.hypotheses))
    if not (step.premise or structure.contains(relations, "differential", *MOMENTS)):
        # Only a hypothesis on x can fix it, and one that speaks of g(x) says what is meant.
        assumed = set(structure.variables(*step.givens.hypotheses))
        names = {x for x in names - assumed if assumed & arguments(x, step.givens)}
    return [
        f"${name}$ was taken to vary apart from ${min(own)}$"
        for name in sorted(names)
        if (own := arguments(name, step.givens))
    ]


def _of_functions(step: Step) -> list[str]:
    """What is assumed of a function at one point may be meant of it at every point."""
    assumed = [*step.givens.hypotheses, *filter(None, [step.premise]), *step.also]
    if not (step.claim and assumed and step.givens.functions):
        return []
    calculus = Calculus(step.givens)

    def points(relations: list[Relation]) -> set[tuple[Expr, Expr, int]]:
        """Return each function with a point, and each order up to that of its derivative there."""
        sides = (calculus.worked_out(side) for x in relations for side in x.sides)
        calls = [e.args for e in structure.inner_first(*sides) if e.op == "call"]
        return {(f, x, k) for f, x, *directions in calls for k in range(len(directions) + 1)}

    with suppress(GiveUp):
        known, asked = points(assumed), points([step.claim])
        names = sorted({x[0] for x in known} & {x[0] for x in asked - known}, key=function_name)
        words = "what is assumed of ${}$ was taken to hold at the point named, and not everywhere"
        return [words.format(function_name(f)) for f in names]
    return []


def _listed(results: Sequence[tuple[Reading, Verdict]]) -> tuple[Sentence, ...]:
    """Write each reading with its result. Its formula, with its givens, is the line to type."""
    lines = []
    for (step, givens), verdict in results:
        if question := Question.of(step):
            under = " with " + " and ".join(f"`% given {x}`" for x in givens) if givens else ""
            words = f"Read this way{under}, {_WORDS.get(verdict.status, 'it is ill-formed')}:"
            lines.append(Sentence(words, question.latex, givens))
    return tuple(lines)
