"""Values for the size letters that the shapes, the ranks and the hypotheses on sizes allow."""

from collections.abc import Collection, Iterable, Sequence
from random import Random

from rp_teach.checker.examples.evaluate import Evaluator
from rp_teach.checker.examples.points import Point
from rp_teach.checker.examples.relations import holds
from rp_teach.checker.limits import Meter
from rp_teach.checker.terms import structure
from rp_teach.checker.terms.claims import Relation
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import ONE, Size

Sizes = dict[str, int]
SizeRule = Size | Relation  # a size that must be at least 1, or a relation on sizes alone


def may_vanish(size: Size) -> bool:
    return size.is_difference or not size.terms


def floors(expressions: Iterable[Expr]) -> set[Size]:
    """Return what must be at least 1 for these expressions, not looked into, to make sense."""
    return {n - Size.of(k) + ONE for n, k in structure.least_sizes(expressions).items()}


def letters_of(rule: SizeRule) -> Sequence[str]:
    return rule.letters if isinstance(rule, Size) else structure.letters(structure.nodes([rule]))


def broken(rules: Sequence[SizeRule], sizes: Sizes, meter: Meter) -> list[SizeRule]:
    """Return the rules that fail. Relations are not evaluated while a size is below 1."""
    low: list[SizeRule] = [rule for rule in rules if isinstance(rule, Size) and rule.at(sizes) < 1]
    at = Evaluator(Point(sizes, {}), meter)
    return low or [rule for rule in rules if isinstance(rule, Relation) and not holds(at, rule)]


def repaired(
    rules: Sequence[SizeRule], sizes: Sizes, fixed: Collection[str], random: Random, meter: Meter
) -> Sizes:
    """Move one letter at a time, by as little as mends a rule. The result may still break some."""
    for _ in range(3 * len(rules)):
        if not (failing := broken(rules, sizes, meter)):
            break
        rule = random.choice(failing)
        letters = [letter for letter in letters_of(rule) if letter not in fixed]
        random.shuffle(letters)
        moves = [sizes | {x: n} for x in letters if (n := _nearest(rule, sizes, x, meter))]
        if not moves and letters:  # as in n = 2 k with n odd: another start may do
            moves = [sizes | {letters[0]: sizes[letters[0]] + 1}]
        sizes = min(moves, key=lambda moved: len(broken(rules, moved, meter)), default=sizes)
    return sizes


def _nearest(rule: SizeRule, sizes: Sizes, letter: str, meter: Meter) -> int:
    """Return the nearest value of one letter that meets a rule, or 0."""
    if isinstance(rule, Size):
        marks, needed = [abs(x) for _, x in rule.terms], list[SizeRule]([rule])
    else:
        marks = [abs(int(e.data)) for e in structure.nodes([rule]) if e.op == "number"]
        needed = [*floors(structure.nodes([rule])), rule]
    present, others = sizes[letter], [n for x, n in sizes.items() if x != letter]
    scales = {1, sum(others), *others}
    values = {
        *range(1, 13),
        *(m * n + k for m in [1, *marks] for n in scales for k in range(-1, 4)),
    }
    for n in sorted(values, key=lambda n: (abs(n - present), -n)):
        meter.spend(5)
        if n >= 1 and not broken(needed, sizes | {letter: n}, meter):
            return n
    return 0


def make_tall(shapes: Sequence[tuple[Size, Size]], sizes: Sizes, fixed: Collection[str]) -> None:
    """Adjust sizes so that none of these shapes is wide, by a swap of two letters if that does."""
    for rows, cols in [shape for shape in shapes if all(len(n.terms) == 1 for n in shape)] * 3:
        if (wanted := cols.at(sizes)) > (present := rows.at(sizes)):
            grow = [x for x in rows.letters if x not in cols.letters and x not in fixed]
            cut = [x for x in cols.letters if x not in rows.letters and x not in fixed]
            if grow and cut and len(rows.letters) == len(cols.letters) == 1:
                sizes[grow[0]], sizes[cut[0]] = sizes[cut[0]], sizes[grow[0]]
            elif grow:
                sizes[grow[0]] = -(-sizes[grow[0]] * wanted // present)
            elif cut:
                sizes[cut[0]] = max(1, sizes[cut[0]] * present // wanted)
