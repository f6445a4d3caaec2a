"""The exact value of an expression at a point. It shares no rule with the kernel."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import product
from math import prod
from typing import assert_never

from flint import fmpq, fmpq_mat

from rp_teach.checker.examples import functions, matrices, moments
from rp_teach.checker.examples.exact import Exact, Monomial, Undefined, Unknown, afford
from rp_teach.checker.examples.space import MOMENTS, OUTCOME, Space, conditioning, operands
from rp_teach.checker.limits import MAX_CASES, MAX_DERIVATIVES, MAX_STORED_WORDS, Meter, TooLarge
from rp_teach.checker.terms.claims import Relation
from rp_teach.checker.terms.expr import Expr

Key = str | Expr  # what a value depends on: a variable's name, the unit of an index, or OUTCOME


@dataclass(frozen=True)
class Point:
    """A value for each size letter and variable.

    The members of a family are stacked in one matrix, and so are the values of a random variable.
    A normal variable has one of its outcomes here. `motion` holds [dX, d(dX), ...] for each X
    that moves; what it leaves out is zero.
    """

    sizes: dict[str, int]
    values: dict[str, fmpq_mat]
    motion: dict[str, list[fmpq_mat]] = field(default_factory=dict)
    space: Space = field(default_factory=Space)
    formulas: dict[str, Expr] = field(default_factory=dict)  # for variables that have no matrix


def dimensions(expr: Expr, sizes: dict[str, int]) -> tuple[int, int]:
    """Return the numbers of rows and columns of `expr`, if a matrix so large may be built."""
    rows, cols = expr.shape[0].at(sizes), expr.shape[1].at(sizes)
    afford(rows, cols)
    return rows, cols


class Evaluator:
    """Evaluates expressions at one point, each subexpression once."""

    def __init__(self, point: Point, meter: Meter | None = None) -> None:
        self.point = point
        self.meter = meter or Meter()
        self.curves = {
            name: [Exact.of(A) for A in (value, *point.motion.get(name, ()))]
            for name, value in point.values.items()
        }
        self.positions: dict[Key, int] = {}  # of each index and of the outcome, from 0
        self.depth = 0  # the number of infinitesimals in use
        self.repeats = 1  # the number of times that the loops round this evaluator run
        self.parent: Evaluator | None = None
        self.changed: frozenset[Key] = frozenset()
        # Keyed by id; each entry keeps its expression alive so that the id stays its own.
        self.known: dict[int, tuple[Expr, Exact]] = {}
        self.keys: dict[int, tuple[Expr, frozenset[Key]]] = {}
        self.outcomes: dict[int, Evaluator] = {}
        self.stored = 0

    def _child(self, changed: frozenset[Key], repeats: int) -> Evaluator:
        """Return an evaluator that asks this one for whatever is not `changed`."""
        child = object.__new__(Evaluator)
        child.__dict__.update(self.__dict__)
        child.parent, child.changed, child.known, child.outcomes = self, changed, {}, {}
        child.repeats *= repeats
        if child.repeats > MAX_CASES:
            raise TooLarge(f"an example would need more than {MAX_CASES:,} terms or cases")
        self.meter.spend(3)
        return child

    def varied(
        self, curves: Mapping[str, list[Exact]], deeper: bool = False, repeats: int = 1
    ) -> Evaluator:
        child = self._child(frozenset(curves), repeats)
        child.curves, child.depth = {**self.curves, **curves}, self.depth + deeper
        if child.depth > MAX_DERIVATIVES:
            raise TooLarge(f"more than {MAX_DERIVATIVES} derivatives are nested")
        return child

    def outcome(self, k: int) -> Evaluator:
        if self.parent and self.changed == {OUTCOME}:
            return self.parent.outcome(k)
        if k not in self.outcomes:
            self.outcomes[k] = self._child(frozenset([OUTCOME]), len(self.point.space.weights))
            self.outcomes[k].positions = self.positions | {OUTCOME: k}
        return self.outcomes[k]

    def indexed(self, units: Sequence[Expr]) -> Iterator[Evaluator]:
        """Yield an evaluator for each value of these indices. The last runs fastest."""
        lengths = [dimensions(unit, self.point.sizes)[0] for unit in units]
        for positions in product(*map(range, lengths)):
            child = self._child(frozenset(units), prod(lengths))
            child.positions = self.positions | dict(zip(units, positions, strict=True))
            yield child

    def cases(self, *expressions: Expr) -> Iterator[Evaluator]:
        """Yield an evaluator for each outcome, and each value of the free indices, that matter."""
        keys = self.loops(*expressions)
        units = sorted((k for k in keys if isinstance(k, Expr)), key=lambda e: (e.data, e.shape))
        count = len(self.point.space.weights)
        for at in map(self.outcome, range(count)) if OUTCOME in keys else [self]:
            yield from at.indexed(units) if units else [at]

    def loops(self, *expressions: Expr) -> set[Key]:
        """Return what the cases of these expressions run over."""
        keys = (key for e in expressions for key in self.needs(e))
        return {key for key in keys if key == OUTCOME or isinstance(key, Expr)}

    def needs(self, expr: Expr) -> frozenset[Key]:
        if id(expr) not in self.keys:
            self.keys[id(expr)] = expr, self._needs(expr)
        return self.keys[id(expr)][1]

    def _needs(self, expr: Expr) -> frozenset[Key]:
        space = self.point.space
        if expr.op == "variable" and expr.data in self.point.formulas:
            return self.needs(self.point.formulas[expr.data])
        if expr.op == "variable":
            return frozenset([expr.data, OUTCOME] if expr.data in space.takes else [expr.data])
        if expr.op == "unit" and isinstance(expr.data, str):
            return frozenset([expr])
        keys: frozenset[Key] = frozenset().union(*map(self.needs, expr.args))
        if expr.op == "sum":
            return keys - {expr.args[1]}
        if expr.op in MOMENTS:
            inside: set[Key] = set().union(*map(self.needs, operands(expr)))
            laws = [law for name, law in space.normals.items() if name in inside]
            parameters = [
                k for law in laws for e in (law.mean, law.variance) for k in self.needs(e)
            ]
            given: set[Key] = set().union(*map(self.needs, conditioning(expr)))
            if not space.joined and not given & inside & space.normals.keys():
                given -= space.normals.keys()  # they tell nothing about the others
            fixed = inside - {OUTCOME, *space.normals}
            return frozenset([*fixed, *given, *(k for k in parameters if isinstance(k, str))])
        return keys

    def free_normals(self, *expressions: Expr) -> list[str]:
        """Return the normal variables that no moment averages out."""
        normals = self.point.space.normals
        return [name for name in normals if any(name in self.needs(e) for e in expressions)]

    def value(self, expr: Expr) -> Exact:
        """Return the value, or raise Undefined, Unknown or TooLarge."""
        if id(expr) in self.known:
            return self.known[id(expr)][1]
        if self.parent and self.changed.isdisjoint(self.needs(expr)):
            return self.parent.value(expr)
        value = self._compute(expr)
        entries = value.rows * value.cols * len(value.terms)
        words = entries * (2 + value.bits // 32)
        self.meter.spend(len(expr.args) * (4 * len(value.terms) ** 2 + words // 16) + 3)
        self.stored += words * (len(self.point.space.weights) if OUTCOME in self.changed else 1)
        if self.stored > MAX_STORED_WORDS:
            raise TooLarge("an example would need too much memory")
        self.known[id(expr)] = expr, value
        return value

    def residual(self, equation: Relation) -> Exact:
        return self.value(equation.left) - self.value(equation.right)

    def position(self, unit: Expr) -> int:
        return self.positions[unit] if isinstance(unit.data, str) else unit.data - 1

    def _compute(self, expr: Expr) -> Exact:
        sizes, args, value = self.point.sizes, expr.args, self.value
        match expr.op:
            case "variable" if expr.data in self.point.formulas:
                return value(self.point.formulas[expr.data])
            case "variable":
                whole, space = self.curves[expr.data][0], self.point.space
                if expr.data not in space.takes:
                    return whole
                k = space.takes[expr.data][self.positions[OUTCOME]]
                return whole.part(k, whole.rows // space.count(expr.data))
            case "number":
                return Exact.scalar(fmpq(expr.data.numerator, expr.data.denominator))
            case "size":
                return Exact.scalar(sizes[expr.data])
            case "pi":
                return Exact.scalar(0).symbol("pi")
            case "identity":
                return Exact.of(matrices.eye(dimensions(expr, sizes)[0]))
            case "ones":
                rows, _ = dimensions(expr, sizes)
                return Exact.of(fmpq_mat(rows, 1, [1] * rows))
            case "zero":
                return Exact(*dimensions(expr, sizes), {})
            case "unit":
                return Exact.of(matrices.unit(self.position(expr), dimensions(expr, sizes)[0]))
            case "named":
                return value(args[0])
            case "add" | "matmul":
                operation = Exact.__add__ if expr.op == "add" else Exact.__matmul__
                total = value(args[0])
                for operand in args[1:]:
                    self.meter.spend(total.rows * total.cols * total.cols // 256)
                    total = operation(total, value(operand))
                return total
            case "scale":
                return value(args[0]) * value(args[1])
            case "kron":
                return value(args[0]).kron(value(args[1]))
            case "hadamard":
                a = value(args[0])
                return a.bilinear(value(args[1]), matrices.hadamard, a.rows, a.cols)
            case "transpose":
                return value(args[0]).transpose()
            case "vec":
                return value(args[0]).linear(matrices.vec, *dimensions(expr, sizes))
            case "trace":
                return value(args[0]).trace()
            case "det":
                return value(args[0]).det()
            case "adjugate":
                return list(value(args[0]).minors())[-1][1]
            case "power":
                return value(args[0]).power(expr.data)
            case "block":
                parts = list(map(value, args))
                width = expr.data
                return Exact.blocks([parts[k : k + width] for k in range(0, len(parts), width)])
            case "entry":
                i, j = map(self.position, args[1:])
                return value(args[0]).linear(lambda A: fmpq_mat(1, 1, [A[i, j]]), 1, 1)
            case "member":
                k = reduce(lambda k, e: k * e.shape[0].at(sizes) + self.position(e), args[1:], 0)
                return value(args[0]).part(k, dimensions(expr, sizes)[0])
            case "sum":
                return reduce(Exact.__add__, (at.value(args[0]) for at in self.indexed(args[1:])))
            case "diag":
                shape = dimensions(expr, sizes)
                return value(args[0]).linear(lambda A: matrices.diagonal(A.entries()), *shape)
            case "diagonal":
                n = dimensions(expr, sizes)[0]
                return value(args[0]).linear(lambda A: fmpq_mat(n, 1, A.entries()[:: n + 1]), n, 1)
            case "exp":
                return functions.exp(value(args[0]))
            case "inverse" | "size_power" | "log" | "sqrt":
                return self._partial_function(expr)
            case "abs":
                sign = (a := value(args[0])).finite().sign()
                if self.depth and not sign:
                    raise Undefined  # it has no derivative at zero
                return -a if sign < 0 else a
            case "pinv":
                return functions.pseudo_inverse(value(args[0]))
            case "rank" | "colsp":
                if self.depth:
                    raise Unknown("ranks and column spaces have no derivative")
                a = value(args[0])
                return (
                    Exact.scalar(functions.rank(a)) if expr.op == "rank" else functions.projector(a)
                )
            case "differential":
                return self._differential(args[0])
            case "gradient" | "jacobian":
                return self._derivative(expr)
            case "at":
                self._refuse_moments(args[0], *args[1:])
                pairs = zip(args[1::2], args[2::2], strict=True)
                return self.varied({x.data: self._put(x, value(y)) for x, y in pairs}).value(
                    args[0]
                )
            case "expectation" | "covariance":
                return moments.moment(self, expr)
            case _:
                assert_never(expr.op)

    def _partial_function(self, expr: Expr) -> Exact:
        """Apply an operation that has a domain. Outside it, the exception names the operation."""
        a, *exponent = map(self.value, expr.args)
        if expr.op == "sqrt" and self.depth and not a.finite().terms:
            raise Undefined  # a root has no derivative at zero
        try:
            if expr.op == "size_power":
                if (k := exponent[0].rational()[0, 0]).q != 1:
                    raise Unknown
                return a.power(int(k.p))
            if expr.op == "inverse":
                return a.inverse()
            return functions.log(a) if expr.op == "log" else functions.root(a)
        except Undefined as error:
            raise type(error)(expr) from None

    def _differential(self, f: Expr) -> Exact:
        """Move every variable an infinitesimal step along its curve."""
        normals, formulas = self.point.space.normals, self.point.formulas.values()
        if normals and any(normals.keys() & names_in(e) for e in (f, *formulas)):
            raise Unknown("a normal variable has no differential")
        bit = 1 << self.depth
        step = Exact.scalar(1, Monomial(bit))
        moved = {
            name: [*(a + step * b for a, b in zip(curve, curve[1:], strict=False)), curve[-1]]
            for name, curve in self.curves.items()
            if len(curve) > 1 and name in self.needs(f)
        }
        return self.varied(moved, deeper=True).value(f).coefficient(bit)

    def _derivative(self, expr: Expr) -> Exact:
        """Move one entry at a time."""
        f, x = expr.args
        if x.op != "variable":
            raise Unknown("a derivative must be in a variable")
        self._refuse_moments(f, x)
        bit, X = 1 << self.depth, self.value(x)
        afford(X.rows, X.cols, 10 * (X.rows * X.cols) ** 2)

        def partial(i: int, j: int) -> Exact:
            E = fmpq_mat(X.rows, X.cols)
            E[i, j] = 1
            moved = self._put(x, X + Exact(X.rows, X.cols, {Monomial(bit): E}, 2))
            return self.varied({x.data: moved}, deeper=True).value(f).coefficient(bit)

        if expr.op == "jacobian":
            return Exact.blocks([[partial(i, 0) for i in range(X.rows)]])
        return Exact.blocks([[partial(i, j) for j in range(X.cols)] for i in range(X.rows)])

    def _put(self, x: Expr, value: Exact) -> list[Exact]:
        """Return the curve of a variable that has this value at every outcome."""
        count = self.point.space.count(x.data)
        return [Exact.blocks([[value]] * count) if count > 1 else value, *self.curves[x.data][1:]]

    def _refuse_moments(self, f: Expr, *changing: Expr) -> None:
        """It is not agreed what becomes of a moment when one outcome of a variable is changed."""
        space = self.point.space
        random = {*space.takes, *space.normals}
        names = {name for e in changing for name in names_in(e)} if random else set()
        if names & random and any(e.op in MOMENTS and names & names_in(e) for e in f.walk()):
            raise Unknown("a moment is no function of one outcome of a random variable")


def names_in(e: Expr) -> set[str]:
    """Return the names of the variables in an expression."""
    return {node.data for node in e.walk() if node.op == "variable"}
