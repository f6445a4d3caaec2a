"""From a syntax tree to a well-shaped expression. What has two readings is refused."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from rp_teach.checker.operators import OPERATORS
from rp_teach.checker.read.algebra import Placed, negated
from rp_teach.checker.read.ambiguity import doubt_about
from rp_teach.checker.read.blocks import Blocks
from rp_teach.checker.read.derivatives import Derivatives
from rp_teach.checker.read.errors import IllFormed, ambiguous, unread
from rp_teach.checker.read.grammar import LOOSE, Part, Tree, head, kind, span
from rp_teach.checker.read.names import as_token, is_declared
from rp_teach.checker.read.scripts import Scripts
from rp_teach.checker.read.sizes import is_builtin, is_open
from rp_teach.checker.read.tokens import Token
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import ONE, SCALAR

_OPERATORS: dict[str, Callable[[Expr], Expr]] = {
    **{op: record.function.build for op, record in OPERATORS.items() if record.function},
    "logdet": lambda a: e.log(e.det(a)),
    "rowsp": lambda a: e.colsp(e.transpose(a)),
    "sqrt": e.sqrt,
    "adj": e.adjugate,
    "d": e.differential,
}


class Reader(Blocks, Derivatives, Scripts):
    """The rules for names, numbers, sums, products and operators, beside those that it inherits."""

    # Names and constants

    def _name(self, name: Part) -> Expr:
        token: Token = name.value
        if is_builtin(token, self.givens):
            sizes = self.sizes(token.below) or [self.unknown(token)]
            if sizes[0] != sizes[-1]:
                raise IllFormed("an identity matrix is square", cause="shapes")
            return e.identity(sizes[0])
        if not self.text[token.start : token.end].isascii():
            variant = token.name.replace(r"\epsilon", r"\varepsilon").replace(r"\phi", r"\varphi")
            if is_declared(variant, self.givens) and not is_declared(token.name, self.givens):
                token = replace(as_token(variant), start=token.start, end=token.end)
        is_unit = bool(token.above)  # It picks a column, for the family above it.
        if found := (not is_unit and self.resolve(token)) or self.builtin_unit(token):
            return found
        if token.name == r"\pi":
            return e.pi()
        if token.index.lstrip("\\") in ("min", "max") and token.value in (r"\lambda", r"\sigma"):
            raise unread("eigenvalue functions")
        if token.value == r"\mathrm{const}":
            raise unread("equality up to a constant")
        if token.value == r"\mathbb{C}":
            raise unread("complex matrices")
        raise self.undeclared(token)

    def _number(self, number: Part) -> Expr:
        if sizes := self.sizes(number.value.below):
            return e.zero((sizes[0], sizes[1] if sizes[1:] else self.unknown(number.value)))
        return e.number(Fraction(number.value.value))

    def _ones(self, ones: Part) -> Expr:
        rows, *columns = self.sizes(ones.value.below) or [self.unknown(ones.value)]
        if columns in ([], [ONE]):
            return e.ones(rows)
        return e.matmul(e.ones(rows), e.transpose(e.ones(columns[0])))

    # Sums and products

    def _bracket(self, opening: Part, inside: Part, closing: Part) -> Expr:
        return self.build(inside)

    _group = _bracket

    def _sum(self, *parts: Part) -> Expr:
        terms, is_negative = [], False
        for part in parts:
            if isinstance(part, Tree):
                term = self.operand(part, ("sum",) if is_negative else ())
                terms.append(term._replace(expr=negated(term.expr)) if is_negative else term)
                is_negative = False
            else:
                is_negative ^= part.type == "MINUS"
        return e.add(*self.alike(terms, e.add))

    def _tensor(self, *parts: Part) -> Expr:
        if len({sign.type for sign in parts[1::2]}) > 1:
            raise ambiguous(r"use brackets to say whether \otimes or \odot comes first")
        functions = [
            x for x in parts[::2] if kind(x) == "name" and head(x).name in self.givens.parameters
        ]
        if functions and parts[1].value.value == r"\circ":
            raise ambiguous(r"\circ may compose functions: write f(g(x)), or \odot")
        left, *others = (self.operand(part, ("sum", "tensor")) for part in parts[::2])
        for right in others:
            if parts[1].type == "KRON":
                joined = e.kron(left.expr, right.expr)
            else:
                joined = e.hadamard(*self.alike([left, right], e.hadamard))
            self.gauge.check(joined)
            left = Placed(joined, left.start, right.end)
        return left.expr

    def _product(self, *parts: Part) -> Expr:
        """Read from the right, since a gradient or a slash may take in the factors after it."""
        factors: list[Placed] = []  # in reverse order
        dots: list[int] = []  # how many factors follow each \cdot
        run = 0  # how many of them stand side by side, with no sign between
        for part, following in zip(parts[::-1], (None, *parts[:0:-1]), strict=True):
            if kind(part) == "MINUS":
                factors[-1] = factors[-1]._replace(expr=negated(factors[-1].expr))
            elif kind(part) in ("TIMES", "OVER"):
                if kind(part) == "OVER":
                    factors[-run:] = self.divide(factors[-run:][::-1])[::-1]
                dots += [len(factors)] * (part.value.value == r"\cdot")
                run = 0
            elif run and (doubt := doubt_about(part, following, self.givens, self.gauge)):
                raise self.refuse(doubt, part, following)
            elif kind(part) == "gradient":
                gradient, factors = self.gradient_in_product(part, factors)
                factors.append(gradient)
                run = min(run + 1, len(factors))
            else:
                factors.append(self.operand(part))
                if (
                    kind(part) == "moment"
                    and run
                    and not self.random_in(factors[-1].expr)
                    and self.random_in(*(x.expr for x in factors))
                ):
                    raise self.refuse(
                        "put brackets round all that the moment applies to", part, following
                    )
                run += 1
        return self._dot_product(factors, dots) or self.product(factors[::-1])

    def _dot_product(self, factors: list[Placed], dots: list[int]) -> Expr | None:
        """Read a lone \\cdot between two columns, which no product of matrices could join."""
        if len(dots) != 1 or self.scope.guesses or not 0 < dots[0] < len(factors):
            return None
        halves = factors[dots[0] :][::-1], factors[: dots[0]][::-1]
        if any(is_open(size) for x in factors for size in x.expr.shape):
            return None
        with suppress(IllFormed):
            a, b = map(self.product, halves)
            if a.shape == b.shape and a.shape[1] == ONE != a.shape[0]:
                return self.inner(a, b)
        return None

    def _reach(self, run: Tree) -> Expr:
        """What an operator would take in, on a longer reading. Nobody writes det(cA) as det A c."""
        first, *others = (self.build(part) for part in run.children if isinstance(part, Tree))
        if not first.is_scalar and all(other.is_scalar for other in others):
            raise IllFormed("scalars after a matrix stay outside the operator")
        return self.build(run)

    def _fraction(self, _: Part, above: Part, below: Part) -> Expr:
        return self.quotient(self.build(above), self.build(below))

    # Operators

    def _apply(self, operator: Part, argument: Part) -> Expr:
        name = operator.value.value
        if name == "diag":
            return self.diag(argument)
        operand = self.operand(argument, LOOSE if name == "d" else ()).expr
        with self.blame(*span(operator, argument), operand):
            if name in ("E", "Var", "Cov"):
                return self.moment(name, [operand], [])
            if name in ("trace", "det", "logdet", "sqrt", "adj"):
                operand = self.square(operand)
            elif name in ("log", "exp"):
                operand = self.fit(operand, SCALAR)
                if name == "exp" and not operand.is_scalar:
                    raise unread("the exponential of a matrix")
            return _OPERATORS[name](operand)

    def _root(self, _: Part, argument: Part) -> Expr:
        return e.sqrt(self.square(self.build(argument)))

    def _inner(self, opening: Part, a: Part, comma: Part, b: Part, closing: Part) -> Expr:
        if closing.value.index not in ("", "F"):
            raise unread("weighted inner products")
        return self.inner(*self.alike([self.placed(a), self.placed(b)], e.hadamard))
