"""Hints for a refuted step: a small change to its text, or one more given."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product

from rp_teach.checker.decide import Direction, Question, constrained_gradient, decide, in_force
from rp_teach.checker.examples.conditions import Conditions
from rp_teach.checker.examples.evaluate import Evaluator
from rp_teach.checker.examples.exact import Undefined, Unknown
from rp_teach.checker.examples.search import Search
from rp_teach.checker.hints import edits, hypotheses
from rp_teach.checker.hints.factors import lost_factor
from rp_teach.checker.limits import Meter, OutOfTime, TooLarge
from rp_teach.checker.report.sentence import Sentence
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms import structure
from rp_teach.checker.terms.claims import Relation
from rp_teach.checker.terms.expr import ShapeError

MAX_PLACES = 300  # in one side
MAX_PROOFS = 4  # tried for each kind of hint
WORK = 250_000  # of sifting, for each kind of hint


def hints_for_refuted(
    question: Question, refuted: Direction, deadline: float
) -> tuple[Sentence, ...]:
    hints: list[Sentence] = []
    with suppress(OutOfTime, TooLarge, RecursionError):
        hints += islice(_edited(question, refuted, Meter(deadline, WORK)), 1)
    if hints and hints[0].startswith(edits.BRACKETS):
        return tuple(hints)  # the step was misread, so no given is to blame
    with suppress(OutOfTime, TooLarge, RecursionError):
        for hint in _strengthened(question, refuted, Meter(deadline, WORK), mild_only=bool(hints)):
            hints.append(hint)
    return tuple(hints)


def _agrees(at: Evaluator, claim: Relation) -> bool | None:
    """Say whether the sides are equal at this point, or None if they cannot be compared."""
    try:
        return at.residual(claim).is_zero()
    except (Undefined, Unknown):
        return None


def _edited(question: Question, refuted: Direction, meter: Meter) -> Iterator[Sentence]:
    """Change the later line, where a slip is likelier, before the earlier one."""
    claim = question.claim
    givens = in_force(claim, question.givens, question.premises)
    points = list(Search(claim, givens, question.premises, meter).typical(3))
    witness = None  # a change must mend the counterexample, not merely be undefined there
    if refuted.failure and refuted.claim is claim and not refuted.failure.missing:
        points.append(witness := Evaluator(refuted.failure.at.point, meter))
    if all(_agrees(at, claim) is not False for at in points):
        return  # the fault is in what the step cancels or assumes, not in its algebra
    proofs = 0
    for repaired, side, words in _changes(question, points, meter):
        agreements = (_agrees(at, repaired) for at in points)
        restates = repaired in (*question.premises, *question.givens.hypotheses)
        if repaired.left == repaired.right or restates or False in agreements:
            continue
        if witness and not _agrees(witness, repaired):
            continue
        if _proved(mended := replace(question, claim=repaired), meter.deadline):
            yield Sentence(words().replace(edits.SIDE, f"the {side} side") + ".", mended.latex)
        if (proofs := proofs + 1) == MAX_PROOFS:
            return


def _changes(
    question: Question, points: list[Evaluator], meter: Meter
) -> Iterator[tuple[Relation, str, Callable[[], str]]]:
    """Yield each changed claim, the side that was changed, and words for the change."""
    claim, everything = question.claim, list(structure.nodes(question.equations))
    scalars = [ex.size(letter) for letter in structure.letters(everything)]
    scalars += dict.fromkeys(e for e in everything if e.op == "variable" and e.is_scalar)
    sides = {"right": claim.right, "left": claim.left}

    def factors(place: edits.Place) -> Iterator[edits.Change]:
        whole = place.above[0][0] if place.above else place.node
        other = claim.left if whole is claim.right else claim.right
        return lost_factor(place, other, points, scalars[:8])

    slips = edits.transposes, edits.signs, edits.swaps, factors, edits.exponents
    for name, kind in [*product(sides, [edits.scopes]), *product(sides, slips)]:
        for place in islice(edits.places(sides[name]), MAX_PLACES):
            for new, words in kind(place):
                meter.spend(30 + 10 * len(place.above))
                with suppress(ShapeError):
                    changed = sides | {name: place.replaced(new)}
                    yield Relation(changed["left"], changed["right"]), name, words


def _strengthened(
    question: Question, refuted: Direction, meter: Meter, mild_only: bool
) -> Iterator[Sentence]:
    assert refuted.failure is not None
    proofs = 0
    for candidates in islice(hypotheses.candidates(question), 1 if mild_only else None):
        found = 0
        for words, givens in candidates:
            stronger = replace(question, givens=givens)
            if proofs == MAX_PROOFS or found == 2:
                return
            if constrained_gradient(stronger) or not _promising(stronger, refuted, meter):
                continue
            proofs += 1
            if _proved(stronger, meter.deadline):
                found += 1
                yield Sentence(f"A given may be missing: true if {words}.")
        if found:
            return


def _promising(question: Question, refuted: Direction, meter: Meter) -> bool:
    """Say whether stronger givens shut out the counterexample, yet leave something to claim."""
    assert refuted.failure is not None
    claim, at = refuted.claim, refuted.failure.at
    meter.spend(500)
    declared = {name: question.givens.declarations[name] for name in at.point.values}
    added = [e for e in question.givens.hypotheses if e not in refuted.givens.hypotheses]
    if Conditions(declared, added, order=refuted.search.conditions.order).hold(at):
        return False
    search = Search(
        claim, in_force(claim, question.givens, refuted.premises), refuted.premises, meter
    )
    trivial = not any(side.op == "zero" or side.data == 0 for side in (claim.left, claim.right))
    for point in search.typical(3):
        if search.test(point):
            return False
        with suppress(Undefined, Unknown):
            trivial = trivial and not point.value(claim.left).terms
    return bool(refuted.premises) or not trivial and not search.quick()


def _proved(question: Question, deadline: float) -> bool:
    return decide(question, deadline, briefly=True).proved
