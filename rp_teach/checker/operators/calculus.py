"""Work out differentials, gradients and Jacobians, by the rules in the table of operators."""

from collections.abc import Callable, Iterator
from itertools import product

from rp_teach.checker.limits import GiveUp, spend
from rp_teach.checker.operators import OPERATORS, Trait, are, conditions, having
from rp_teach.checker.operators.dependence import in_givens
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.claims import Givens, Relation
from rp_teach.checker.terms.expr import Expr, with_operands
from rp_teach.checker.terms.properties import CURVED
from rp_teach.checker.terms.sizes import Size
from rp_teach.checker.terms.structure import free_indices, inner_first, replaced

BOUND = "#"  # starts the name of an index that a sum binds; no text can hold one
DERIVATIVES, MOMENTS = having(Trait.DERIVATIVE), having(Trait.MOMENT)


def variable_of(leaf: Expr) -> Expr:
    return leaf if leaf.op == "variable" else variable_of(leaf.args[0])


def _bound_indices(e: Expr, target: Expr, *sizes: Size) -> list[Expr]:
    """Return units to put where `target` is in `e`, with names that no sum there captures.

    They are named by depth, so that equal sums look alike.
    """
    around = [node for node in e.walk() if node.op == "sum" and target in node.walk()]
    depth = max((int(node.args[1].data[1:]) for node in around), default=0)
    return [ex.unit(f"{BOUND}{depth + k}", size) for k, size in enumerate(sizes, 1)]


def at_a_kink(relation: Relation) -> bool:
    """Tell whether a derivative is taken by a rule that fails at singular points."""
    once = [e.args[0] for e in inner_first(*relation.sides) if e.op in DERIVATIVES]
    twice = [e.args[0] for e in inner_first(*once) if e.op in DERIVATIVES]
    is_kinked = any(e.op in having(Trait.KINKED) for e in inner_first(*twice))
    return is_kinked or any(e.op == "adjugate" for e in inner_first(*once))


def differentials(relation: Relation, order: int) -> Iterator[Relation]:
    """Yield the differentials of a smooth equation that holds as the variables move, up to two."""
    left, right = relation.sides
    if "sqrt" in (left.op, right.op) and left.is_scalar:  # a root has no derivative at zero
        left, right = (e.args[0] if e.op == "sqrt" else ex.power(e, 2) for e in (left, right))
    if not order or relation.sign != "=":
        return
    parts = inner_first(left, right)
    rough = any(e.op in (*DERIVATIVES, "size_power") for e in parts)
    if rough or not are(parts, "polynomial", "smooth"):
        return
    for _ in range(min(order, 2)):
        left, right = ex.differential(left), ex.differential(right)
        if not at_a_kink(moved := Relation(left, right)):
            yield moved


def _partial(*roots: Expr) -> list[Expr]:
    """List the operations that may have no value, each at the point where it is taken."""
    found: dict[Expr, list[Expr]] = {}
    for e in inner_first(*roots):
        inside = [found[operand] for operand in e.args]
        if e.op == "at":
            inside[0] = [Expr("at", x.shape, (x, *e.args[1:])) for x in inside[0]]
        own = [e] if OPERATORS[e.op].domain else []
        found[e] = list(dict.fromkeys([*(x for part in inside for x in part), *own]))
    return [x for root in roots for x in found[root]]


class Calculus:
    def __init__(self, givens: Givens) -> None:
        self.declarations = givens.declarations
        self._tied = in_givens(givens).union(*givens.independent)
        self._copies: dict[Expr, Expr] = {}
        self._done: dict[Expr, Expr] = {}

    def __copy__(self) -> "Calculus":
        other = object.__new__(Calculus)
        vars(other).update({name: value.copy() for name, value in vars(self).items()})
        return other

    def _shared(self, e: Expr) -> Expr:
        """Keep one copy of each subexpression: comparing two copies walks them as whole trees."""
        spend()
        if self._copies.get(e) is e:
            return e
        e = with_operands(e, [self._shared(operand) for operand in e.args])
        return self._done.setdefault(e, self._copies.setdefault(e, e))

    def worked_out(self, e: Expr) -> Expr:
        """Return an equal expression in which the only derivatives are differentials of leaves."""
        if e not in self._done:
            own = with_operands(e, [self.worked_out(operand) for operand in e.args])
            self._done[e] = self._shared(self._step(own))
        return self._done[e]

    def conditions(self, *roots: Expr, written: bool = False) -> list[Relation]:
        """List what the expressions need to have a value.

        Unless only what is `written` is asked for, that includes what their derivatives need.
        """
        partial = [*map(self.worked_out, _partial(*roots))]
        found = conditions(*partial, *map(self.worked_out, roots))
        return [x for e, x in found.items() if e in partial or not written]

    def instances(self, relation: Relation, units: list[Expr]) -> Iterator[Relation]:
        """Yield the relation with these units in place of its free indices."""
        free, sides = free_indices(*relation.sides), list(map(self.worked_out, relation.sides))
        if any(e.op == "sum" for e in inner_first(*sides)):  # which could capture a bound name
            units = [unit for unit in units if not str(unit.data).startswith(BOUND)]
        if not free:
            return
        for chosen in product(*([u for u in units if u.shape == i.shape] for i in free)):
            left, right = (replaced(side, dict(zip(free, chosen, strict=True))) for side in sides)
            yield Relation(left, right, relation.sign)

    def _step(self, e: Expr) -> Expr:
        match e.op, e.args:
            case "differential", (f,):
                return self._derive(f, self._vary) or ex.zero(e.shape)
            case "gradient" | "jacobian", (f, x) if x.is_scalar:
                return self.along(f, x, ex.number(1))
            case "gradient", (f, x):
                i, j = _bound_indices(f, x, *x.shape)
                direction = ex.matmul(i, ex.transpose(j))
                change = ex.scale(self.along(f, x, direction), direction)
                return ex.summation(ex.summation(change, i), j)
            case "jacobian", (y, x):
                (j,) = _bound_indices(y, x, x.shape[0])
                return ex.summation(ex.matmul(self.along(y, x, j), ex.transpose(j)), j)
            case "sum", (term, index):
                (bound,) = _bound_indices(term, index, index.shape[0])
                return ex.summation(replaced(term, {index: bound}), bound)
            case "at", (f, *pairs):
                if any(node.op in ("differential", *MOMENTS) for node in f.walk()):
                    raise GiveUp("a differential or a moment cannot be taken at another point")
                return replaced(f, dict(zip(pairs[::2], pairs[1::2], strict=True)))
        return e

    def _vary(self, leaf: Expr) -> Expr | None:
        x = variable_of(leaf)
        properties = self.declarations[x.data].properties
        # On a curved set X cannot move in a straight line, so d(dX) is one more unknown.
        bends = leaf.op != "differential" or properties & CURVED or x.data in self._tied
        return ex.differential(leaf) if bends and "constant" not in properties else None

    def along(self, f: Expr, x: Expr, direction: Expr) -> Expr:
        """Return the derivative of f as the variable x alone moves in a direction."""
        if x.op != "variable" or self.declarations[x.data].ranges:
            raise GiveUp("a derivative must be in a variable that has no index")
        return self._derive(f, lambda leaf: direction if leaf == x else None) or ex.zero(f.shape)

    def _derive(self, root: Expr, move: Callable[[Expr], Expr | None]) -> Expr | None:
        done: dict[Expr, Expr | None] = {}

        def d(e: Expr) -> Expr | None:
            if e not in done:
                spend(1 + len(e.args) ** 2 // 4 + (e.data if e.op == "power" else 0))
                if e.op in having(Trait.UNKNOWN):
                    done[e] = (moved := move(e)) and self._shared(moved)
                else:
                    terms = [_rule(e, i, da) for i, a in enumerate(e.args) if (da := d(a))]
                    done[e] = self._shared(ex.add(*terms)) if terms else None
            return done[e]

        return d(root)


def _rule(e: Expr, i: int, da: Expr) -> Expr:
    if (rule := OPERATORS[e.op].derivative) is None:
        raise GiveUp(f"{e.op} has no rule of differentiation")
    return rule(e, i, da)
