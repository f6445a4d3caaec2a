"""The exact value of an expression at a point, differentials and gradients included."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import reduce

from flint import fmpq, fmpq_mat

from rp_teach.checker.examples import matrices
from rp_teach.checker.examples.exact import Exact, Monomial, Singular, Undefined, Unknown, afford
from rp_teach.checker.limits import MAX_DERIVATIVES, MAX_STORED_WORDS, Meter, TooLarge
from rp_teach.checker.terms.claims import Relation
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import Size


@dataclass(frozen=True)
class Point:
    """A value for each size letter and variable.

    `motion` holds [dX, d(dX), ...] for each X that moves. What it leaves out is zero.
    """

    sizes: dict[str, int]
    values: dict[str, fmpq_mat]
    motion: dict[str, list[fmpq_mat]] = field(default_factory=dict)


def length(size: Size, sizes: dict[str, int]) -> int:
    return size.at(sizes)


def dimensions(expr: Expr, sizes: dict[str, int]) -> tuple[int, int]:
    """Return the numbers of rows and columns of `expr`, if a matrix so large may be built."""
    rows, cols = length(expr.shape[0], sizes), length(expr.shape[1], sizes)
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
        self.depth = 0  # the number of infinitesimals in use
        self.parent: Evaluator | None = None
        self.changed: frozenset[str] = frozenset()
        # Keyed by id; each entry keeps its expression alive so that the id stays its own.
        self.known: dict[int, tuple[Expr, Exact]] = {}
        self.names: dict[int, tuple[Expr, frozenset[str]]] = {}
        self.stored = 0

    def varied(self, curves: dict[str, list[Exact]], deeper: bool = False) -> Evaluator:
        """Return an evaluator with some variables replaced, which asks this one for the rest."""
        child = object.__new__(Evaluator)
        child.__dict__.update(self.__dict__)
        child.curves, child.depth = self.curves | curves, self.depth + deeper
        child.parent, child.changed, child.known = self, frozenset(curves), {}
        if child.depth > MAX_DERIVATIVES:
            raise TooLarge(f"more than {MAX_DERIVATIVES} derivatives are nested")
        return child

    def value(self, expr: Expr) -> Exact:
        """Return the value, or raise Undefined, Unknown or TooLarge."""
        if id(expr) in self.known:
            return self.known[id(expr)][1]
        if self.parent and self.changed.isdisjoint(self._variables(expr)):
            return self.parent.value(expr)
        value = self._compute(expr)
        entries = value.rows * value.cols * len(value.terms)
        words = entries * (2 + value.bits // 32)
        self.meter.spend(len(expr.args) * (4 * len(value.terms) + words // 16) + 3)
        self.stored += words
        if self.stored > MAX_STORED_WORDS:
            raise TooLarge("an example would need too much memory")
        self.known[id(expr)] = expr, value
        return value

    def residual(self, equation: Relation) -> Exact:
        return self.value(equation.left) - self.value(equation.right)

    def holds(self, equation: Relation) -> bool:
        """Say whether both sides are known to exist and to be equal."""
        try:
            return self.residual(equation).is_zero()
        except (Undefined, Unknown):
            return False

    def _variables(self, expr: Expr) -> frozenset[str]:
        if id(expr) not in self.names:
            own = [expr.data] if expr.op == "variable" else []
            self.names[id(expr)] = expr, frozenset(own).union(*map(self._variables, expr.args))
        return self.names[id(expr)][1]

    def _compute(self, expr: Expr) -> Exact:
        match expr.op:
            case "variable":
                return self.curves[expr.data][0]
            case "number":
                return Exact.scalar(fmpq(expr.data.numerator, expr.data.denominator))
            case "size":
                return Exact.scalar(self.point.sizes[expr.data])
            case "identity":
                return Exact.of(matrices.eye(dimensions(expr, self.point.sizes)[0]))
            case "ones":
                rows, _ = dimensions(expr, self.point.sizes)
                return Exact.of(fmpq_mat(rows, 1, [1] * rows))
            case "zero":
                return Exact(*dimensions(expr, self.point.sizes), {})
            case "differential":
                return self._differential(expr.args[0])
            case "gradient":
                return self._gradient(expr.args[0], expr.args[1].data)
            case "add" | "matmul":
                operation = Exact.__add__ if expr.op == "add" else Exact.__matmul__
                total = self.value(expr.args[0])
                for operand in expr.args[1:]:
                    self.meter.spend(total.rows * total.cols * total.cols // 256)
                    total = operation(total, self.value(operand))
                return total
        return self._apply(expr, *map(self.value, expr.args))

    def _apply(self, expr: Expr, a: Exact, *others: Exact) -> Exact:
        match expr.op:
            case "named":
                return a
            case "scale":
                return a * others[0]
            case "kron":
                (b,) = others
                return a.bilinear(b, matrices.kron, a.rows * b.rows, a.cols * b.cols)
            case "hadamard":
                return a.bilinear(others[0], matrices.hadamard, a.rows, a.cols)
            case "transpose":
                return a.linear(fmpq_mat.transpose, a.cols, a.rows)
            case "vec":
                return a.linear(matrices.vec, a.rows * a.cols, 1)
            case "trace":
                return a.trace()
            case "det":
                return a.det()
            case "inverse":
                try:
                    return a.inverse()
                except Singular:
                    raise Singular(expr) from None
            case "power":
                return a.power(expr.data)
            case "size_power":
                exponent = others[0].rational()[0, 0]
                if exponent.q != 1:
                    raise Unknown
                return a.power(int(exponent.p))
            case "log":
                return a.log()
            case "sqrt":
                if self.depth and not a.finite().terms:
                    raise Undefined  # a root has no derivative at zero
                return a.sqrt()
        if self.depth:
            raise Unknown  # ranks and column spaces jump
        basis = a.span()
        if expr.op == "rank":
            return Exact.scalar(basis.ncols())
        afford(a.rows, a.rows)
        return Exact.of(matrices.projector(basis))  # equal spaces have equal projectors

    def _differential(self, f: Expr) -> Exact:
        """Move every variable an infinitesimal step along its curve."""
        bit = 1 << self.depth
        step = Exact.scalar(1, Monomial(bit))
        moved = {
            name: [*(a + step * b for a, b in zip(curve, curve[1:], strict=False)), curve[-1]]
            for name, curve in self.curves.items()
            if len(curve) > 1 and name in self._variables(f)
        }
        return self.varied(moved, deeper=True).value(f).coefficient(bit)

    def _gradient(self, f: Expr, name: str) -> Exact:
        """Move one entry at a time."""
        bit = 1 << self.depth
        X, *motion = self.curves[name]
        afford(X.rows, X.cols, 10 * (X.rows * X.cols) ** 2)

        def partial(i: int, j: int) -> Exact:
            E = fmpq_mat(X.rows, X.cols)
            E[i, j] = 1
            moved = X + Exact(X.rows, X.cols, {Monomial(bit): E}, 2)
            slope = self.varied({name: [moved, *motion]}, deeper=True).value(f).coefficient(bit)
            return slope * Exact(X.rows, X.cols, {Monomial(): E}, 2)

        return reduce(Exact.__add__, (partial(i, j) for i in range(X.rows) for j in range(X.cols)))
