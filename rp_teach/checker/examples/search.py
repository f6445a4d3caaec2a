"""Look for an exact example at which a claim fails, tiny and degenerate ones first.

The order of the search is fixed by a seed, and its length by counted work, so a claim gets the
same counterexample on every machine.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle
from random import Random

from rp_teach.checker.examples import sizes as size_rules
from rp_teach.checker.examples.conditions import Conditions
from rp_teach.checker.examples.evaluate import Evaluator, Point
from rp_teach.checker.examples.exact import Undefined, Unknown
from rp_teach.checker.examples.matrices import eye
from rp_teach.checker.examples.normal import joint_law
from rp_teach.checker.examples.properties import (
    GENERAL,
    GENERIC,
    SPECIAL,
    TINY,
    WIDE,
    Drawer,
    Style,
    has,
)
from rp_teach.checker.examples.relations import compare, holds
from rp_teach.checker.examples.sizes import Sizes
from rp_teach.checker.examples.solve import directions, draft, settle
from rp_teach.checker.limits import Meter, TooLarge
from rp_teach.checker.operators import OPERATORS
from rp_teach.checker.terms import structure
from rp_teach.checker.terms.claims import Givens, Relation
from rp_teach.checker.terms.expr import Expr, number
from rp_teach.checker.terms.properties import CURVED

Plan = Sequence[tuple[range, Style]]  # the sizes and the style of each attempt


def _plan(*stages: tuple[int, int, Style, int]) -> Plan:
    return [(range(low, high + 1), style) for low, high, style, n in stages for _ in range(n)]


GLANCE = _plan((1, 1, TINY, 3), (1, 2, TINY, 2), (2, 2, TINY, 1), (2, 3, GENERIC, 1))
QUICK = [*GLANCE, *_plan((2, 2, TINY, 2), (2, 3, SPECIAL, 2), (2, 4, GENERIC, 1))]
THOROUGH = _plan(
    *[(1, 2, TINY, 8), (2, 3, TINY, 4), (1, 3, SPECIAL, 6), (1, 4, GENERIC, 2), (3, 4, SPECIAL, 2)],
    *[(4, 4, TINY, 1), (4, 6, GENERIC, 1), (6, 7, GENERIC, 1), (1, 9, SPECIAL, 1)],
    *[(7, 9, GENERIC, 1), (1, 2, WIDE, 2)],
)
TYPICAL = _plan((2, 4, GENERIC, 1), (2, 5, GENERIC, 1), (2, 3, SPECIAL, 1))
TYPICAL_SMALL = _plan((2, 2, GENERIC, 2), (2, 3, SPECIAL, 1))
KEPT_OUTSIDE = 12
KEPT_ANCHORS = 64
_TRUE = Relation(number(0), number(0))
# Keyed by ids; each entry keeps its givens alive so that the ids stay their own.
_ANCHORS: dict[tuple[object, ...], tuple[object, Point | None]] = {}


@dataclass(frozen=True)
class Failure:
    """A point that meets every given and premise, and at which the claim is false."""

    at: Evaluator  # at the indices and the outcome for which it fails
    others: Point  # values for the variables that have no bearing on the claim
    missing: Expr | None = None  # the operation that has no value, if that is the failure


class Search:
    """Tests a claim at points that meet the givens and premises."""

    def __init__(
        self, claim: Relation, givens: Givens, premises: Sequence[Relation], meter: Meter
    ) -> None:
        self.claim, self.meter = claim, meter
        meter.spend(100)
        self.everything = Conditions(givens, premises, claim)
        self.conditions, self.aside = self.everything.split()
        self.random = Random(0)
        self.tried = 0  # examples at which the claim held
        self.close = 0  # examples at which both sides exist, and balls cannot tell if it holds
        self.met = False  # whether any point met the givens
        self.unmet = 0  # attempts that ended, within the limits, without meeting them
        self.obstacle = ""  # why an example was given up
        self.outside: list[Point] = []  # the first points at which a side had no value
        self._completions: dict[tuple[int, ...], Point | None] = {}

    @property
    def witnessed(self) -> bool:
        """Whether both sides have been seen to exist at a point that meets the givens."""
        return self.tried + self.close > 0

    @cached_property
    def jumps(self) -> bool:
        """Whether the claim may fail at special points although it holds all round them."""
        kinds = {OPERATORS[e.op].regularity for e in structure.nodes([self.claim])}
        return "discontinuous" in kinds or self.claim.sign in ("<", "!=")

    def glance(self) -> Failure | None:
        """Try the few small examples that refute most slips."""
        return self._run(GLANCE, len(GLANCE) * (1 + self.jumps), work=8_000)

    def passes_in_general(self) -> bool:
        """Say whether an equation that nothing binds holds at one point in general position.

        If so it is all but surely true, and is best proved at once. The seed is left as it was.
        """
        if self.conditions.relations or self.jumps or self.claim.sign != "=" or self._anchor:
            return False
        declared = self.conditions.declarations.values()
        parted = any(d.properties & {*CURVED, "random"} for d in declared)
        if parted or structure.contains([self.claim], "sqrt", "abs", "log"):
            return False
        random, self.random = self.random, Random(1)
        at = self.example(self._sizes(range(3, 5)), GENERIC)
        passes = bool(at and not self.test(at) and self.witnessed)
        self.random = random
        return passes

    def quick(self) -> Failure | None:
        """Try a few small examples: fewer if each needs a solve, more if special points matter."""
        plan = GLANCE if self.conditions.premises else QUICK
        return self._run(plan, (4 if self.jumps else 1) * len(plan), work=30_000)

    def wider(self) -> Failure | None:
        """Try every kind of example twice, up to the largest sizes."""
        return self._level() or self._run(THOROUGH, 2 * len(THOROUGH), work=150_000)

    def thorough(self) -> Failure | None:
        return self._run(THOROUGH, 100 * len(THOROUGH), work=1_000_000)

    def until_witness(self) -> Failure | None:
        """Go on until the claim has been evaluated at one example."""
        return self._run(THOROUGH, 40 * len(THOROUGH), work=1_000_000, one=True)

    def typical(self, count: int) -> Iterator[Evaluator]:
        """Yield up to `count` points of unequal sizes that meet the conditions on the claim."""
        plan = TYPICAL_SMALL if self.conditions.random else TYPICAL
        for _, (sizes, style) in zip(range(4 * count), cycle(plan)):
            if count and (at := self.example(self._sizes(sizes), style)):
                count -= 1
                yield at

    def _level(self) -> Failure | None:
        """A claim with < or != fails where its sides are equal, so solve for such points."""
        if self.claim.sign not in ("<", "!="):
            return None
        near = self.conditions
        level = Conditions(
            near.givens, [*near.stated_premises, Relation(*self.claim.sides)], self.claim
        )
        return self._run(QUICK, 2 * len(QUICK), work=100_000, aim=level)

    def _run(
        self, plan: Plan, attempts: int, work: int, one: bool = False, aim: Conditions | None = None
    ) -> Failure | None:
        stop, anchor = self.meter.work + work, self._anchor
        for k, (choices, style) in zip(range(attempts), cycle(plan)):
            if self.meter.work > stop or (one and self.witnessed):
                break
            sizes = self._sizes(choices, anchor if k % 2 == 0 else {})
            at = self._example(aim or self.conditions, sizes, style)
            if at and (failure := self.test(at, eager=one)):
                return failure
        return None

    def example(self, sizes: Sizes, style: Style) -> Evaluator | None:
        return self._example(self.conditions, sizes, style)

    def _example(self, conditions: Conditions, sizes: Sizes, style: Style) -> Evaluator | None:
        drawer, at = Drawer(self.random, style), None
        self.meter.spend(30)
        try:
            if not size_rules.broken(conditions.size_rules, sizes, self.meter):
                point = draft(conditions, sizes, drawer, self.meter)
                at = settle(conditions, point, drawer, self.meter)
        except TooLarge as error:
            self._give_up(error)
            return None
        self.unmet += at is None
        return at

    def _give_up(self, error: TooLarge) -> None:
        self.obstacle = str(error)
        self.meter.spend(2_000)

    def test(self, at: Evaluator, eager: bool = False) -> Failure | None:
        """Evaluate the claim at a point that meets the conditions.

        Unless `eager`, the other givens are met at new sizes only for a failure.
        """
        case, missing, answers = at, None, set()
        try:
            trusted = self._can_occur(at)
            for case in at.cases(*self.claim.sides):
                answers.add(answer := compare(case, self.claim))
                if answer is False and trusted:
                    break
            else:
                if self.completion(at.point.sizes, only_known=not eager):
                    self.tried += answers == {True}
                    self.close += answers != {True}
                return None
        except Undefined as error:
            self.completion(at.point.sizes, only_known=not eager)
            if error.args and len(self.outside) < KEPT_OUTSIDE:
                self.outside.append(at.point)
            # A step from one equation to another may not assume what it needs to have a value.
            if not (self.conditions.premises and error.args) or at.free_normals(*self.claim.sides):
                return None
            (missing,) = error.args
        except Unknown as error:
            self.completion(at.point.sizes, only_known=not eager)
            self.obstacle = str(error) or "an example has numbers that cannot be found exactly"
            return None
        except TooLarge as error:
            self._give_up(error)
            return None
        others = self.completion(at.point.sizes)
        if others and self._premises_hold_in_every_direction(at):
            return Failure(case, others, missing)
        return None

    def _can_occur(self, at: Evaluator) -> bool:
        """Say whether a failure at the outcome that the normal variables have here would count.

        That outcome must be possible, and the failure must last in a neighbourhood of it.
        """
        names = at.free_normals(*self.claim.sides)
        if names and not joint_law(at, names)[1].det():
            raise Unknown("the normal variables have a singular variance")
        return not (names and self.jumps)

    def _premises_hold_in_every_direction(self, at: Evaluator) -> bool:
        """In `tr(A dX) = 0 => A = 0` the premise is meant for all dX, not for the one drawn."""
        conditions = self.conditions
        premises = [e for e in conditions.premises if e in conditions.on_motion]
        if not premises or structure.order(self.claim):
            return True
        unbound = Conditions(conditions.givens, (), max(premises, key=structure.order))
        drawer = Drawer(self.random, GENERAL)
        for _ in range(3):
            motion = {
                name: [directions(unbound, name, at.point, drawer)] for name in unbound.moving
            }
            moved = settle(unbound, replace(at.point, motion=motion), drawer, self.meter)
            if not moved or not all(holds(moved, premise) for premise in premises):
                return False
        return True

    def completion(self, sizes: Sizes, only_known: bool = False) -> Point | None:
        """Meet the remaining givens too: they may rule out these sizes, or all sizes."""
        shared = {letter: sizes[letter] for letter in self.aside.letters if letter in sizes}
        key = tuple(shared.values())
        if key not in self._completions and not (only_known and self.aside.hypotheses):
            self._completions[key] = self._meet_aside(shared, work=60_000)
        self.met |= self._completions.get(key) is not None
        return self._completions.get(key)

    def _meet_aside(self, shared: Sizes, work: int) -> Point | None:
        stop = self.meter.work + work
        for choices, style in [*QUICK, *THOROUGH] * 3 if self.aside.hypotheses else QUICK[:4]:
            if at := self._example(self.aside, self._sizes(choices, shared, self.aside), style):
                return at.point
            if self.meter.work > stop:
                break
        return None

    @cached_property
    def _anchor(self) -> Sizes:
        """Values of the claim's size letters at which the other givens are known to be met.

        The steps of a paper share those givens, so the answer is kept, with its own seed and meter.
        """
        givens = self.aside.givens
        if not self.aside.hypotheses:
            return {}
        stated = (*givens.hypotheses, *givens.normals)
        known = (*givens.declarations.values(), *map(id, stated), *givens.independent)
        key = (*known, *self.aside.floors)
        if key not in _ANCHORS:
            alone = Search(_TRUE, givens, (), Meter(self.meter.deadline))
            alone.aside = self.aside
            found = alone._meet_aside({}, work=600_000)
            if len(_ANCHORS) == KEPT_ANCHORS:
                _ANCHORS.clear()
            _ANCHORS[key] = stated, found
        if not (point := _ANCHORS[key][1]):
            return {}
        shared = {x: point.sizes[x] for x in self.aside.letters if x in self.conditions.letters}
        self._completions[tuple(shared.values())] = point
        return shared

    def _sizes(
        self, choices: range, fixed: Sizes | None = None, of: Conditions | None = None
    ) -> Sizes:
        """Choose the sizes of the claim, or `of` the other givens, unequal where there is room."""
        own, letters = self.conditions.letters, self.everything.letters
        pool = self.random.sample(choices, len(choices))
        if self.random.random() < 0.3:
            pool = self.random.choices(choices, k=len(letters) + 1)
        order = own + [letter for letter in letters if letter not in own]
        sizes = dict(zip(order, cycle(pool)))
        for letter in self.everything.squared:
            if self.random.random() < 0.7:
                sizes[letter] = 1 if sizes[letter] == 1 and self.random.random() < 0.5 else 4
        sizes = self.fitted(sizes, fixed or {}, roomy=choices.stop > 7)
        return {key: sizes[key] for key in (of or self.conditions).letters}

    def fitted(self, sizes: Sizes, fixed: Sizes, roomy: bool = False) -> Sizes:
        """Move sizes towards what the givens allow. If `roomy`, leave no matrix very wide."""
        sizes, shapes = sizes | fixed, self.everything.tall
        if roomy:
            declared = [d.variable.shape for d in self.everything.declarations.values()]
            shapes = shapes + [shape for shape in declared if shape[1].height > 7]
        size_rules.make_tall(shapes, sizes, fixed)
        rules = self.everything.size_rules
        return size_rules.repaired(rules, sizes, fixed, self.random, self.meter)

    def can_be_met(self) -> bool:
        """Say whether the givens are known to have an example, even one too large to build.

        With no relation to meet, a corner of the identity or of its negative serves.
        """
        everything = self.everything
        if self.met or everything.relations:
            return self.met
        sizes = self.fitted(dict.fromkeys(everything.letters, 1), {})
        return not size_rules.broken(everything.size_rules, sizes, self.meter) and all(
            any(has(eye(1) * sign, d.properties) for sign in (1, -1))
            for d in everything.declarations.values()
        )
