"""From one equation to another: simplify the sides, move terms across, and multiply both sides."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from rp_teach.checker.printing import to_latex
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.claims import Relation
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.tutor import lines as ln
from rp_teach.checker.tutor.lines import key, term_of, terms_of, tidy, times
from rp_teach.checker.tutor.plans import Cleared, cleared
from rp_teach.checker.tutor.records import Citation, Move, Rule
from rp_teach.checker.tutor.rules import RULES, brackets, places
from rp_teach.checker.tutor.stepper import LONGEST_PATH, Stepper

REARRANGE = Rule("move terms across", places.EQUATIONS)
MULTIPLY = Rule("multiply both sides", places.EQUATIONS)


class Deduction(NamedTuple):
    rule: Rule
    after: Relation
    cites: tuple[Citation, ...] = ()
    undone: tuple[Move, ...] = ()  # what would have to be done to the goal, to see that it is this


def same(a: Relation, b: Relation) -> bool:
    return sorted(key(tidy(x)) for x in a.sides) == sorted(key(tidy(x)) for x in b.sides)


def multiplying(state: Cleared) -> str:
    """Say by what both sides are multiplied."""
    sides = (state.on_the_left, "left"), (state.on_the_right, "right")
    products = ((times(*factors), side) for factors, side in sides if factors)
    return " and ".join(
        f"by ${to_latex(x)}$" + ("" if x.is_scalar else f" on the {side}") for x, side in products
    )


def deduce(start: Relation, goal: Relation, stepper: Stepper) -> list[Deduction] | None:
    """Return steps from one equation to the other, if some are found."""
    if (found := _rearranged(start, goal, stepper)) is not None:
        return found
    for state in cleared(*goal.sides):
        if (found := _rearranged(start, Relation(*state.sides), stepper)) is not None:
            return [*found, Deduction(MULTIPLY, goal, (Citation(multiplying(state)),))]
    for state in _multiples(start, goal, stepper.aiming_at(None)):
        if (found := _rearranged(Relation(*state.sides), goal, stepper)) is not None:
            after = Relation(*state.sides) if found else goal
            return [Deduction(MULTIPLY, after, (Citation(multiplying(state)),)), *found]
    return None


def _multiples(start: Relation, goal: Relation, stepper: Stepper) -> Iterator[Cleared]:
    """Multiply the start by the outer factors of the goal's terms, or to undo those of its own."""
    left, right = map(tidy, start.sides)
    products = [term_of(x).factors for side in goal.sides for x in terms_of(tidy(side))]
    firsts = [x[:k] for k in (1, 2) for x in products if x]
    lasts = [x[-k:] for k in (1, 2) for x in products if x]
    firsts = [*dict.fromkeys(x for x in firsts if x[-1].shape[1] == left.shape[0])]
    lasts = [*dict.fromkeys(x for x in lasts if x[0].shape[0] == left.shape[1])]
    one_side = [*product(firsts, [()]), *product([()], lasts)]
    longest = max(
        (term_of(x).factors for x in (*terms_of(left), *terms_of(right))), key=len, default=()
    )
    undoing = [
        [(ex.inverse(x),) for x in end if stepper.has(x, "invertible")] + [()]
        for end in (longest[:-1][:1], longest[1:][-1:])
    ]
    both_sides = [*product(firsts[:2], lasts[:2]), *filter(any, product(*undoing))]
    for before, after in [*one_side, *both_sides]:
        sides = times(*before, left, *after), times(*before, right, *after)
        yield Cleared(sides, before, after)


def _difference(equation: Relation, stepper: Stepper) -> Expr:
    return stepper.end(ln.minus(*map(tidy, equation.sides)), [brackets.collect])


def _rearranged(start: Relation, goal: Relation, stepper: Stepper) -> list[Deduction] | None:
    """Simplify the sides of the start until it says what the goal says."""
    if start.left.shape != goal.left.shape:
        return None
    stepper = stepper.aiming_at(ex.add(*goal.sides))
    wanted = [_difference(goal, stepper)]
    back = tuple(stepper.path(wanted[0]))
    wanted += [move.after for move in back]
    found: list[Deduction] = []
    while len(found) < LONGEST_PATH:
        if same(start, goal):
            return [*found[:-1], found[-1]._replace(after=goal)] if found else []
        own = _difference(start, stepper)
        for k in (k for k, x in enumerate(wanted) if _is_multiple(own, x)):
            return [*found, Deduction(REARRANGE, goal, undone=back[:k])]
        sides = list(map(tidy, start.sides))
        tried = ((rule, [stepper.apply(rule, side) for side in sides]) for rule in RULES)
        rule, moves = next((x for x in tried if any(x[1])), (None, []))
        if rule is None:
            break
        left, right = (
            move.after if move else side for move, side in zip(moves, sides, strict=True)
        )
        start = Relation(left, right)
        found.append(Deduction(rule, start, tuple(x for move in moves if move for x in move.cites)))
    return None


def _is_multiple(a: Expr, b: Expr) -> bool:
    if len(terms_of(a)) != len(terms_of(b)) or ln.is_zero(a):
        return False
    first = terms_of(b)[0]
    for term in terms_of(a):
        own, other = (x if a.is_scalar else term_of(x).coefficient for x in (term, first))
        c = times(own, ln.reciprocal(other))
        is_plain = not any(x.op in ("matmul", "trace", "det") for x in ln.parts_of(c))
        if is_plain and key(a) == key(ln.total((times(c, x) for x in terms_of(b)), b.shape)):
            return True
    return False
