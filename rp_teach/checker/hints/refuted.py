"""Hints for a step that fails: another reading, a small change to its text, or one more given."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice, product
from typing import NamedTuple

from rp_teach.checker.decide import Direction, Question, decide, proves, search_for
from rp_teach.checker.examples.conditions import Conditions
from rp_teach.checker.examples.evaluate import Evaluator
from rp_teach.checker.examples.exact import Undefined, Unknown
from rp_teach.checker.examples.relations import compare
from rp_teach.checker.examples.search import Failure
from rp_teach.checker.hints import edits, hypotheses
from rp_teach.checker.hints.factors import lost_factor
from rp_teach.checker.hints.hypotheses import Addition
from rp_teach.checker.limits import GiveUp, Meter, OutOfTime, TooLarge
from rp_teach.checker.operators import Trait, uses
from rp_teach.checker.operators.dependence import undefined_derivative
from rp_teach.checker.report.sentence import Sentence
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms import structure
from rp_teach.checker.terms.claims import Relation
from rp_teach.checker.terms.expr import ShapeError
from rp_teach.checker.tutor.mistakes import misapplied

MAX_PLACES = 300  # in one side
MAX_PROOFS = 4  # tried for each kind of hint
WORK = 250_000  # of testing on examples, for each kind of hint
_MILD, _PLAUSIBLE = 3, 5  # rounds of hypotheses
_LIMITS = (GiveUp, TooLarge, RecursionError)


class Mend(NamedTuple):
    """A changed claim, and words for the change that are written only if they are wanted."""

    claim: Relation
    words: Callable[[], str]
    kind: str = ""
    rule: str = ""  # of a known mistake: the tutor's rule that it gets wrong

    def sentence(self, question: Question) -> Sentence:
        if self.rule:  # The changed claim only shows what was done, and mends nothing.
            return Sentence(self.words() + ".", rule=self.rule)
        return Sentence(self.words() + ".", question.changed(self.claim).latex)


def hints_for_refuted(
    question: Question, refuted: Direction, failure: Failure, deadline: float
) -> tuple[Sentence, ...]:
    hints: list[Sentence] = []
    tester = _Tester(question, refuted, failure, Meter(deadline, WORK))
    with suppress(*_LIMITS):
        hints += filter(None, [tester.first_proved(_mistakes(question))])
    with suppress(*_LIMITS):
        hints += filter(None, [tester.first_proved(_changes(question, tester))])
    with suppress(*_LIMITS):
        # A forgotten hypothesis comes first. A drastic one is offered only if nothing else mends.
        spans = uses([question.claim], Trait.SUBSPACE)
        rounds = islice(hypotheses.candidates(question), _MILD if hints and not spans else None)
        hints[:0] = _strengthened(question, refuted, failure, rounds, Meter(deadline, WORK))
    with suppress(*_LIMITS):
        if not hints or question.claim.sign != "=":
            tester.meter.allowance += WORK
            signs = (
                Mend(claim, partial(str, words)) for claim, words in edits.relations(question.claim)
            )
            weaker = tester.first_proved(signs)
            hints = [*hints[:1], weaker] if weaker else hints
    return tuple(hints)


def mends(question: Question, deadline: float) -> Iterator[Mend]:
    """Yield the usual slips of the pen whose repair proves an equation that fails."""
    with suppress(*_LIMITS, OutOfTime):
        refuted = question.claim.sign == "=" and decide(question, deadline, briefly=True).refuted
        if refuted and refuted.failure:
            tester = _Tester(question, refuted, refuted.failure, Meter(deadline, 4 * WORK))
            kinds = "sign", "factor", "transpose", "order", "inverse"
            yield from tester.proved(_changes(question, tester, kinds), may_restate=True)


def missing_givens(question: Question, deadline: float) -> tuple[str, ...]:
    """Return mild givens that prove a step which fails, if any do. Commuting is not mild."""
    with suppress(*_LIMITS, OutOfTime):
        refuted = decide(question, deadline, briefly=True).refuted
        if refuted and refuted.failure:
            rounds, meter = (
                islice(hypotheses.candidates(question), _PLAUSIBLE),
                Meter(deadline, WORK),
            )
            for hint in _strengthened(question, refuted, refuted.failure, rounds, meter):
                return hint.givens
    return ()


def hints_for_gap(
    question: Question, direction: Direction, deadline: float
) -> tuple[Sentence, ...]:
    """Offer the given under which the later side of a step exists."""
    assert direction.gap is not None and direction.domain is not None
    bare = list(hypotheses.for_domain(question, direction.domain.needs))
    rounds = chain([bare], islice(hypotheses.candidates(question), _PLAUSIBLE))
    with suppress(*_LIMITS):
        found = _strengthened(question, direction, direction.gap, rounds, Meter(deadline, WORK))
        return tuple(islice(found, 1))
    return ()


class _Tester:
    """Tests changed claims on a few examples, and tries to prove those that pass."""

    def __init__(
        self, question: Question, refuted: Direction, failure: Failure, meter: Meter
    ) -> None:
        self.question, self.meter = question, meter
        self.witness = None  # a change must mend the counterexample, not merely be undefined there
        if refuted.claim is question.claim and not failure.missing:
            self.witness = Evaluator(failure.at.point, meter)
        self._typical: list[Evaluator] | None = None

    @property
    def points(self) -> list[Evaluator]:
        if self._typical is None:
            self._typical = []
            self._typical += search_for(self.question, self.meter).typical(3)
        return [*filter(None, [self.witness]), *self._typical]

    def first_proved(self, repairs: Iterator[Mend]) -> Sentence | None:
        return next((mend.sentence(self.question) for mend in self.proved(repairs)), None)

    def proved(self, repairs: Iterator[Mend], may_restate: bool = False) -> Iterator[Mend]:
        question, proofs = self.question, 0
        if not self.witness and not any(_fails(at, question.claim) for at in self.points):
            return  # the fault is in what the step cancels or assumes, not in its algebra
        for mend in repairs:
            claim = mend.claim
            restates = claim in (*question.premises, *question.givens.hypotheses)
            if (claim.left == claim.right or restates) and not (may_restate or mend.rule):
                continue
            if self.witness and _fails(self.witness, claim) is not False:
                continue
            if any(_fails(at, claim) for at in self.points):
                continue
            if proves(question.changed(claim), self.meter.deadline):
                yield mend
            if (proofs := proofs + 1) == MAX_PROOFS:
                break


def _fails(at: Evaluator, claim: Relation) -> bool | None:
    """Say whether the claim is seen to fail at this point, or None if a side has no value."""
    try:
        return any(compare(case, claim) is False for case in at.cases(*claim.sides))
    except (Undefined, Unknown):
        return None


def _mistakes(question: Question) -> Iterator[Mend]:
    """A step has used a wrong rule if that makes one of its sides equal to the other."""
    claim = question.claim
    sides = claim.sides[:: -1 if question.first == claim.right else 1]
    for own, other in (sides, sides[::-1]) if claim.sign == "=" and not question.premises else ():
        for mistake, line in misapplied(own, question.givens):
            if structure.defined_in(line) - structure.defined_in(other):
                continue  # They may agree only by a name's value.
            words = (
                f"A known mistake, {mistake.name}: ${mistake.wrong}$ is no rule. {mistake.instead}"
            )
            yield Mend(
                Relation(line, other), partial(str, words[:-1]), "mistake", mistake.rule.name
            )


def _changes(question: Question, tester: _Tester, kinds: Sequence[str] = ()) -> Iterator[Mend]:
    """Change the later side, where a slip is likelier, before the earlier one."""
    claim, everything = question.claim, list(structure.nodes(question.equations))
    scalars = [ex.size(letter) for letter in structure.letters(everything)]
    variables = dict.fromkeys(e for e in everything if e.op == "variable" and e.is_scalar)
    declared = question.givens.declarations
    scalars += [e for e in variables if not declared[e.data].ranges]
    scalars = [e for e in scalars if e.op == "size" or "random" not in declared[e.data].properties]
    sides = [claim.left, claim.right]
    earlier = int(question.first == claim.right)

    def factors(place: edits.Place) -> Iterator[edits.Change]:
        other = claim.left if place.side is claim.right else claim.right
        return lost_factor(place, other, tester.points, scalars[:8])

    slips: dict[str, Callable[[edits.Place], Iterator[edits.Change]]] = {
        "transpose": edits.transposes,
        "sign": edits.signs,
        "order": edits.swaps,
        "factor": factors,
        "inverse": edits.inverses,
        "exponent": edits.exponents,
        "operation": edits.operations,
    }
    if claim.sign != "=":  # a crude change can make an order true merely by leaving it slack
        slips["sign"] = edits.inner_signs
        del slips["factor"], slips["operation"]
        if any(side.op == "zero" or side.data == 0 for side in sides):  # Any square would do.
            del slips["exponent"]
    for (k, name), kind in product([(1 - earlier, "right"), (earlier, "left")], kinds or slips):
        for place in islice(edits.places(sides[k]), MAX_PLACES):
            for new, words in slips[kind](place):
                tester.meter.spend(30 + 10 * len(place.above))
                with suppress(ShapeError):
                    twice = bool(kinds) and kind in ("sign", "order")
                    for side in dict.fromkeys(place.replaced(new, x) for x in (False, twice)):
                        left, right = (side if j == k else sides[j] for j in (0, 1))
                        changed = Relation(left, right, claim.sign)
                        yield Mend(changed, partial(_on_side, words, name), kind)


def _on_side(words: Callable[[], str], name: str) -> str:
    return words().replace(edits.SIDE, f"the {name} side")


def _strengthened(
    question: Question,
    direction: Direction,
    failure: Failure,
    rounds: Iterator[list[Addition]],
    meter: Meter,
) -> Iterator[Sentence]:
    proofs = 0
    for additions in rounds:
        found = 0
        for addition in additions:
            stronger = replace(question, givens=addition.givens)
            if proofs == MAX_PROOFS or found == 2:
                return
            if undefined_derivative(stronger) or not _promising(
                stronger, direction, failure, meter
            ):
                continue
            proofs += 1
            if proves(stronger, meter.deadline):
                found += 1
                words = f"A given may be missing: true if {addition.words}."
                yield Sentence(words, givens=addition.lines)
        if found:
            return


def _promising(question: Question, direction: Direction, failure: Failure, meter: Meter) -> bool:
    """Say whether stronger givens shut out the counterexample, yet leave something to claim."""
    claim, givens, point = direction.claim, question.givens, failure.at.point
    meter.spend(500)
    new = tuple(e for e in givens.hypotheses if e not in direction.problem.givens.hypotheses)
    laws = tuple(
        law for law in givens.normals if structure.names_in(law.variable) & point.values.keys()
    )
    declared = {name: givens.declarations[name] for name in point.values}
    added = replace(givens, declarations=declared, hypotheses=new, normals=laws)
    if claim in added.hypotheses or Conditions(added, (), claim).hold(Evaluator(point, meter)):
        return False
    search = search_for(replace(direction.problem, givens=givens), meter)
    trivial = not any(side.op == "zero" or side.data == 0 for side in claim.sides)
    for at in search.typical(3):
        if search.test(at):
            return False
        with suppress(Undefined, Unknown):
            values = (case.value(side) for side in claim.sides for case in at.cases(side))
            trivial = trivial and not any(value.terms for value in values)
    return bool(direction.premises) or not trivial and not search.quick()
