"""Look for an exact example at which a claim fails, tiny and degenerate ones first.

The order of the search is fixed by a seed, and its length by counted work, so a claim gets the
same counterexample on every machine.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from random import Random

from rp_teach.checker.examples.conditions import Conditions
from rp_teach.checker.examples.evaluate import Evaluator, Point, length
from rp_teach.checker.examples.exact import Singular, Undefined, Unknown
from rp_teach.checker.examples.properties import (
    FULL_RANK,
    GENERIC,
    SPECIAL,
    TINY,
    WIDE,
    Drawer,
    Style,
)
from rp_teach.checker.examples.solve import draft, settle
from rp_teach.checker.limits import Meter, TooLarge
from rp_teach.checker.terms import structure
from rp_teach.checker.terms.claims import Givens, Relation
from rp_teach.checker.terms.expr import Expr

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


@dataclass(frozen=True)
class Failure:
    """A point that meets every given and premise, and at which the claim is false."""

    at: Evaluator
    others: Point  # values for the variables that have no bearing on the claim
    missing: Expr | None = None  # the inverse that does not exist, if that is the failure


class Search:
    """Tests a claim at points that meet the givens and premises."""

    def __init__(
        self,
        claim: Relation,
        givens: Givens,
        premises: Sequence[Relation],
        meter: Meter,
    ) -> None:
        self.claim, self.meter = claim, meter
        meter.spend(100)
        order = structure.order(claim)
        self.everything = Conditions(givens.declarations, givens.hypotheses, premises, order)
        self.conditions, self.aside = self.everything.split(structure.variables(claim, *premises))
        self.letters = sorted(
            {*self.conditions.letters, *structure.letters(structure.nodes([claim]))}
        )
        self.random = Random(0)
        self.tried = 0  # examples at which the claim held
        self.met = False  # whether any point met the givens
        self.unmet = 0  # attempts that ended, within the limits, without meeting them
        self.obstacle = ""  # why an example was given up
        self._completions: dict[tuple[int, ...], Point | None] = {}

    def quick(self) -> Failure | None:
        """Try a few small examples: fewer if each needs a solve, more if special points matter."""
        plan = GLANCE if self.conditions.premises else QUICK
        rounds = 4 if structure.contains([self.claim], "rank", "colsp") else 1
        return self._run(plan, rounds * len(plan), work=30_000)

    def wider(self) -> Failure | None:
        """Try every kind of example twice, up to the largest sizes."""
        return self._run(THOROUGH, 2 * len(THOROUGH), work=150_000)

    def thorough(self) -> Failure | None:
        return self._run(THOROUGH, 100 * len(THOROUGH), work=1_000_000)

    def until_witness(self) -> Failure | None:
        """Go on until the claim has been evaluated at one example."""
        return self._run(THOROUGH, 40 * len(THOROUGH), work=1_000_000, enough=1)

    def typical(self, count: int) -> Iterator[Evaluator]:
        """Yield up to `count` points of unequal sizes that meet the conditions on the claim."""
        for _, (sizes, style) in zip(range(4 * count), cycle(TYPICAL)):
            if count and (at := self.example(self._sizes(sizes), style)):
                count -= 1
                yield at

    def _run(self, plan: Plan, attempts: int, work: int, enough: int = 10**9) -> Failure | None:
        stop = self.meter.work + work
        for _, (sizes, style) in zip(range(attempts), cycle(plan)):
            if self.meter.work > stop or self.tried >= enough:
                break
            at = self.example(self._sizes(sizes), style)
            if at and (failure := self.test(at)):
                return failure
        return None

    def example(self, sizes: dict[str, int], style: Style) -> Evaluator | None:
        return self._example(self.conditions, sizes, style)

    def _example(
        self, conditions: Conditions, sizes: dict[str, int], style: Style
    ) -> Evaluator | None:
        drawer = Drawer(self.random, style)
        self.meter.spend(30)
        try:
            at = settle(
                conditions, draft(conditions, sizes, drawer, self.meter), drawer, self.meter
            )
        except TooLarge as error:
            self._give_up(error)
            return None
        self.unmet += at is None
        return at

    def _give_up(self, error: TooLarge) -> None:
        self.obstacle = str(error)
        self.meter.spend(2_000)

    def test(self, at: Evaluator) -> Failure | None:
        """Evaluate the claim at a point that meets the conditions."""
        others = self._completion(at.point.sizes)
        if others is None:
            return None
        self.met, failure = True, None
        try:
            if at.residual(self.claim).is_zero():
                self.tried += 1
            else:
                failure = Failure(at, others)
        except Singular as error:
            # A step from one equation to another may not assume the inverse that it applies.
            if self.conditions.premises and error.args:
                failure = Failure(at, others, missing=error.args[0])
        except Undefined:
            pass
        except Unknown:
            self.obstacle = "an example has roots or logarithms that cannot be compared exactly"
        except TooLarge as error:
            self._give_up(error)
        return failure if failure and self._premises_hold_in_every_direction(at) else None

    def _premises_hold_in_every_direction(self, at: Evaluator) -> bool:
        """In `tr(A dX) = 0 => A = 0` the premise is meant for all dX, not for the one drawn."""
        conditions = self.conditions
        premises = [e for e in conditions.premises if e in conditions.on_motion]
        if not premises or structure.order(self.claim):
            return True
        unbound = Conditions(conditions.declarations, conditions.hypotheses, (), conditions.order)
        drawer = Drawer(self.random, Style(tuple(range(1, 10_000)), special=0.0))
        for _ in range(3):
            motion = draft(unbound, at.point.sizes, drawer, self.meter).motion
            moved = settle(unbound, replace(at.point, motion=motion), drawer, self.meter)
            if not moved or not all(map(moved.holds, premises)):
                return False
        return True

    def _completion(self, sizes: dict[str, int]) -> Point | None:
        """Meet the remaining givens too: they may rule out these sizes, or all sizes."""
        shared = {letter: sizes[letter] for letter in self.aside.letters if letter in sizes}
        key = tuple(shared.values())
        if key not in self._completions:
            self._completions[key] = None
            attempts = [*QUICK, *THOROUGH] if self.aside.hypotheses else QUICK[:4]
            for choices, style in attempts:
                at = self._example(self.aside, self._sizes(choices, shared), style)
                if at:
                    self._completions[key] = at.point
                    break
        return self._completions[key]

    def _sizes(self, choices: range, fixed: dict[str, int] | None = None) -> dict[str, int]:
        """Choose the claim's sizes, unequal where there is room; or, given those, the others."""
        letters = sorted({*self.letters, *self.everything.letters})
        pool = self.random.sample(choices, len(choices))
        if self.random.random() < 0.3:
            pool = self.random.choices(choices, k=len(letters) + 1)
        order = self.letters + [letter for letter in letters if letter not in self.letters]
        sizes = dict(zip(order, cycle(pool))) | (fixed or {})
        self._make_tall(sizes, fixed or {}, roomy=choices.stop > 7)
        return {key: sizes[key] for key in (self.letters if fixed is None else self.aside.letters)}

    def _make_tall(self, sizes: dict[str, int], fixed: dict[str, int], roomy: bool) -> None:
        """Adjust sizes so that no matrix of full column rank is wide; if `roomy`, none at all."""
        declarations = self.everything.declarations.values()
        tall = [
            d.variable.shape
            for d in declarations
            if d.properties & FULL_RANK or (roomy and d.variable.shape[1].height > 7)
        ]
        for rows, cols in tall * 3:
            if (wanted := length(cols, sizes)) > (present := length(rows, sizes)):
                grow = [x for x in rows.letters if x not in cols.letters and x not in fixed]
                cut = [x for x in cols.letters if x not in rows.letters and x not in fixed]
                if grow and cut and len(rows.letters) == len(cols.letters) == 1:
                    sizes[grow[0]], sizes[cut[0]] = sizes[cut[0]], sizes[grow[0]]
                elif grow:
                    sizes[grow[0]] = -(-sizes[grow[0]] * wanted // present)
                elif cut:
                    sizes[cut[0]] = max(1, sizes[cut[0]] * present // wanted)

    def shapes_fit(self) -> bool:
        """Say whether there are sizes at which no matrix of full column rank is wide."""
        sizes = dict.fromkeys([*self.letters, *self.everything.letters], 1)
        self._make_tall(sizes, {}, roomy=False)
        return all(
            length(d.variable.shape[0], sizes) >= length(d.variable.shape[1], sizes)
            for d in self.everything.declarations.values()
            if d.properties & FULL_RANK
        )
