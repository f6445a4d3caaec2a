"""Explicit entries, for claims in which every size is a small number."""

from __future__ import annotations

from collections.abc import Callable

from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.claims import Givens, Relation
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import SCALAR

from .budget import GiveUp, spend
from .calculus import Calculus, difference, inner_first
from .coefficients import UNIT, ZERO, Coefficient, total
from .forms import scalar
from .knowledge import Knowledge, differentiated, stated_equations
from .signs import Sign
from .structure import Table, cofactor, determinant

_MOST_ENTRIES = 100


def has_small_sizes(nodes: list[Expr]) -> bool:
    shapes = [node.shape for node in nodes]
    return any(shape != SCALAR for shape in shapes) and all(
        not (rows * cols).letters and (rows * cols).height <= _MOST_ENTRIES for rows, cols in shapes
    )


def _product(a: Table, b: Table) -> Table:
    columns = list(zip(*b, strict=True))
    return [[total(x * y for x, y in zip(r, c, strict=True)) for c in columns] for r in a]


class Entries:
    """Evaluates expressions to tables of rational functions of the variables' entries."""

    def __init__(self, givens: Givens) -> None:
        self.known = Knowledge(Givens(), (), ())
        self.calculus = Calculus(givens, lambda e: False)
        self._tables: dict[Expr, Table] = {}

    def table(self, e: Expr) -> Table:
        if e not in self._tables:
            spend(e.shape[0].height * e.shape[1].height)
            self._tables[e] = self._evaluate(e)
        return self._tables[e]

    def _evaluate(self, e: Expr) -> Table:
        rows, cols = (range(size.height) for size in e.shape)

        def each(entry: Callable[[int, int], Coefficient]) -> Table:
            return [[entry(i, j) for j in cols] for i in rows]

        if e.op == "differential" and (pushed := self.calculus.eliminate(e)) != e:
            return self.table(pushed)
        if e.op in ("variable", "differential"):
            return each(lambda i, j: self._entry(e, i, j))
        if e.op == "gradient":
            f, x = e.args
            direction = ex.variable(f"direction {len(self._tables)}", x.shape)
            marks = self.table(direction)
            change = self.table(self.calculus.along(f, x, direction) or ex.number(0))[0][0]
            return each(lambda i, j: _slope(change, marks[i][j]))
        operands = [self.table(operand) for operand in e.args]
        a, b = (operands[0], operands[-1]) if operands else ([], [])
        signs, functions = self.known.signs, self.known.functions
        match str(e.op):
            case "number" | "size":
                return [[self.known.translator.value(e)]]
            case "identity" | "ones" | "zero":
                return each(
                    lambda i, j: UNIT if e.op == "ones" or (i == j and e.op != "zero") else ZERO
                )
            case "named":
                return a
            case "add":
                return each(lambda i, j: total(table[i][j] for table in operands))
            case "scale":
                return each(lambda i, j: a[0][0] * b[i][j])
            case "hadamard":
                return each(lambda i, j: a[i][j] * b[i][j])
            case "kron":
                m, n = len(b), len(b[0])
                return each(lambda i, j: a[i // m][j // n] * b[i % m][j % n])
            case "transpose":
                return each(lambda i, j: a[j][i])
            case "vec":
                return each(lambda i, j: a[i % len(a)][i // len(a)])
            case "matmul" | "power":
                result = self.table(ex.identity(e.shape[0]))
                for factor in operands if e.op == "matmul" else [a] * e.data:
                    result = _product(result, factor)
                return result
            case "trace":
                return [[total(a[i][i] for i in range(len(a)))]]
            case "det":
                return [[determinant(a)]]
            case "adjugate":
                return each(lambda i, j: cofactor(a, j, i))
            case "inverse":
                scale = self.known.inverses.invert(scalar(determinant(a))).value
                return each(lambda i, j: scale * cofactor(a, j, i))
            case "log":
                signs.assume(a[0][0], Sign.POSITIVE)
                return [[functions.log(a[0][0])]]
            case "sqrt":
                signs.assume(a[0][0], Sign.NONNEGATIVE)
                return [[functions.sqrt(a[0][0])]]
            case "size_power":
                return [[functions.power(a[0][0], b[0][0])]]
        raise GiveUp(f"{e.op} cannot be worked out entry by entry")

    def _entry(self, e: Expr, i: int, j: int) -> Coefficient:
        x = next(node for node in e.walk() if node.op == "variable")
        properties = self.calculus.properties(x)
        if "diagonal" in properties and i != j:
            return ZERO
        i, j = sorted((i, j)) if "symmetric" in properties else (i, j)
        return self.known.alphabet.atom("variable", (e, i, j))


def _slope(linear: Coefficient, mark: Coefficient) -> Coefficient:
    atom = mark.as_atom()
    holding = {monomial: x for monomial, x in linear.above.items() if atom in dict(monomial)}
    return Coefficient(holding) * Coefficient({(): 1}, linear.below) / mark


def entries_agree(claim: Relation, givens: Givens, premises: tuple[Relation, ...]) -> bool:
    """Tell whether every entry of the two sides is the same, given the equations that hold."""
    entries = Entries(givens)
    known = entries.known
    nodes = inner_first(*map(difference, [claim, *premises, *givens.hypotheses]))
    equations = stated_equations(givens, nodes)
    equations += differentiated(equations, nodes)
    for declared in (d for d in givens.declarations.values() if d.variable in nodes):
        x, properties = declared.variable, declared.properties
        if properties & {"positive", "positive definite"}:
            table = entries.table(x)
            for k in range(1, len(table) + 1):
                known.signs.assume(determinant([row[:k] for row in table[:k]]), Sign.POSITIVE)
        elif properties & {"invertible", "nonzero"}:
            known.signs.assume_nonzero(determinant(entries.table(x)))
    goal = entries.table(difference(claim))
    for equation in [*equations, *premises]:
        for row in entries.table(difference(equation)):
            for zero in row:
                known.add(scalar(zero))
    known.settle()
    return not any(known.rewriter.scalars.value(entry) for row in goal for entry in row)
