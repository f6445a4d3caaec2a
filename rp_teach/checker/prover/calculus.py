"""The rules of differentiation, applied to expressions."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import cast

from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.claims import Givens, Relation
from rp_teach.checker.terms.expr import Expr, Op

from .budget import GiveUp, spend

# det(X) has a differential where X is singular too, so its inverse may not be used there.
ADJUGATE = cast(Op, "adjugate")
CURVED = frozenset({"idempotent", "orthogonal", "orthonormal columns"})
FLAT = frozenset({"symmetric", "diagonal", "positive definite", "positive semidefinite"})

Move = Callable[[Expr], Expr | None]


def difference(equation: Relation) -> Expr:
    return ex.subtract(equation.left, equation.right)


def contains(e: Expr, *ops: str) -> bool:
    return any(node.op in ops for node in e.walk())


def inner_first(*roots: Expr) -> list[Expr]:
    """List the distinct subexpressions, each after its own operands."""
    found: dict[Expr, None] = {}

    def visit(e: Expr) -> None:
        if e not in found:
            spend()
            for operand in e.args:
                visit(operand)
            found[e] = None

    for root in roots:
        visit(root)
    return list(found)


def with_operands(e: Expr, operands: list[Expr]) -> Expr:
    same = all(new is old for new, old in zip(operands, e.args, strict=True))
    return e if same else replace(e, args=tuple(operands))


class Calculus:
    """`invertible` tells whether Jacobi's formula may be written with an inverse."""

    def __init__(self, givens: Givens, invertible: Callable[[Expr], bool]) -> None:
        self.givens, self.invertible = givens, invertible
        self._copies: dict[Expr, Expr] = {}
        self._tied: set[Expr] = set()
        self._bound: set[Expr] = set()
        for hypothesis in map(difference, givens.hypotheses):
            self._tied |= set(hypothesis.walk())
            if not contains(hypothesis, "differential", "gradient"):
                self._bound |= set(hypothesis.walk())

    def properties(self, x: Expr) -> frozenset[str]:
        declared = self.givens.declarations.get(x.data)
        return declared.properties if declared else frozenset()

    def _shared(self, e: Expr) -> Expr:
        """Keep one copy of each subexpression: comparing two copies walks them as whole trees."""
        spend()
        if self._copies.get(e) is e:
            return e
        e = with_operands(e, [self._shared(operand) for operand in e.args])
        return self._copies.setdefault(e, e)

    def eliminate(self, e: Expr) -> Expr:
        """Push every d down onto the variables. Gradients stay."""
        done: dict[Expr, Expr] = {}
        for node in inner_first(e):
            operands = [done[operand] for operand in node.args]
            if node.op == "differential":
                done[node] = self._derive(operands[0], self._vary) or ex.zero(node.shape)
            else:
                done[node] = self._shared(with_operands(node, operands))
        return done[e]

    def _vary(self, leaf: Expr) -> Expr | None:
        x = next(node for node in leaf.walk() if node.op == "variable")
        if "constant" in self.properties(x) or x.data not in self.givens.declarations:
            return None
        # On a curved set X cannot move in a straight line, so d(dX) is one more unknown.
        curved = self.properties(x) & CURVED or x in self._tied
        return ex.differential(leaf) if leaf is x or curved else None

    def along(self, f: Expr, x: Expr, direction: Expr) -> Expr | None:
        """Return the derivative of f as x alone moves in a direction, or None if it is zero."""
        constraints = self.properties(x) & (CURVED if x.is_scalar else CURVED | FLAT)
        if x.op != "variable" or constraints or x in self._bound:
            raise GiveUp("textbooks disagree on the gradient in a constrained variable")
        return self._derive(self.eliminate(f), lambda leaf: direction if leaf == x else None)

    def _derive(self, root: Expr, move: Move) -> Expr | None:
        done: dict[Expr, Expr | None] = {}

        def d(e: Expr) -> Expr | None:
            if e not in done:
                spend(1 + len(e.args))
                if e.op in ("variable", "differential"):
                    done[e] = (moved := move(e)) and self._shared(moved)
                else:
                    moving = e.args[:1] if e.op == "gradient" else e.args
                    terms = [self._rule(e, i, da) for i, a in enumerate(moving) if (da := d(a))]
                    done[e] = self._shared(ex.add(*terms)) if terms else None
            return done[e]

        return d(root)

    def _rule(self, e: Expr, i: int, da: Expr) -> Expr:
        """Return the change in e when its operand number i changes by da."""
        a = e.args[i]
        match e.op:
            case "add" | "named":
                return da
            case "scale" | "matmul" | "kron" | "hadamard" | "transpose" | "trace" | "vec":
                spend(len(e.args) // 4)
                return replace(e, args=(*e.args[:i], da, *e.args[i + 1 :]))
            case "gradient":
                return ex.gradient(da, e.args[1])
            case "inverse":
                return ex.negate(ex.matmul(e, da, e))
            case "power":
                k = e.data
                spend(k)
                if k == 0:
                    return ex.zero(e.shape)
                if e.is_scalar:
                    return ex.scale(ex.number(k), ex.scale(ex.power(a, k - 1), da))
                sides = ((ex.power(a, j), ex.power(a, k - 1 - j)) for j in range(k))
                return ex.add(*(ex.matmul(left, da, right) for left, right in sides))
            case "size_power":
                lower = ex.size_power(a, ex.subtract(e.args[1], ex.number(1)))
                return ex.scale(e.args[1], ex.scale(lower, da))
            case "sqrt":
                return ex.scale(ex.number(Fraction(1, 2)), ex.scale(ex.inverse(e), da))
            case "log":
                return ex.scale(ex.inverse(a), da)
            case "det" if self.invertible(a):
                return ex.scale(e, ex.trace(ex.matmul(ex.inverse(a), da)))
            case "det":
                return ex.trace(ex.matmul(Expr(ADJUGATE, a.shape, (a,)), da))
        if e.op == ADJUGATE:
            raise GiveUp("the second differential of a determinant needs an invertible matrix")
        raise GiveUp(f"{e.op} has no differential")
