"""From a syntax tree to a well-shaped expression. What has two readings is refused."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import TypeVar

from rp_teach.checker.read.algebra import Algebra, Placed, constant_value, negated, substitute
from rp_teach.checker.read.ambiguity import doubt_about
from rp_teach.checker.read.bounds import MAX_UNSIZED, MAX_WEIGHT, Gauge
from rp_teach.checker.read.errors import IllFormed, PastLimit
from rp_teach.checker.read.grammar import Part, Tree, innermost, is_declared, kind, parse, span
from rp_teach.checker.read.sizes import is_builtin, is_open, read_sizes
from rp_teach.checker.read.tokens import Token
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.claims import Givens, Relation
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import ONE, SCALAR, Size, describe

Result = TypeVar("Result")

_LOOSE = ("sum", "tensor", "product")  # what binds less tightly than a superscript
_OPERATORS: dict[str, Callable[[Expr], Expr]] = {
    "trace": e.trace,
    "det": e.det,
    "logdet": lambda a: e.log(e.det(a)),
    "log": e.log,
    "sqrt": e.sqrt,
    "vec": e.vec,
    "rank": e.rank,
    "d": e.differential,
    "colsp": e.colsp,
    "rowsp": lambda a: e.colsp(e.transpose(a)),
}


class Reader(Algebra):
    """Gives meaning to the trees of one expression or equation, with a method for each rule."""

    def __init__(self, text: str, givens: Givens, gauge: Gauge) -> None:
        super().__init__(text)
        self.givens, self.gauge = givens, gauge
        self.unsized: dict[str, Token] = {}  # by the letter that stands for the unknown size

    def with_sizes(self, build: Callable[[], Result]) -> Result:
        """Build once to learn the sizes that the text leaves out, and if there are any, again."""
        result = build()
        if not self.unsized:
            return result
        self.unknowns.finish()
        for letter, token in self.unsized.items():
            if token.kind == "NUMBER" and is_open(self.unknowns.value(Size.of(letter))):
                self.unknowns.equate(Size.of(letter), ONE)
            if is_open(self.unknowns.value(Size.of(letter))):
                message = "the size of this does not follow from its place: add a subscript"
                raise IllFormed(message, self.text, token.start, token.end)
        return build()

    def build(self, tree: Tree) -> Expr:
        with self.blame(*span(tree)):
            expr: Expr = getattr(self, f"_{tree.data}")(*tree.children)
            self.gauge.check(expr)
        return expr

    def placed(self, tree: Tree) -> Placed:
        return Placed(self.build(tree), *span(tree))

    def refuse(self, message: str, *parts: Part) -> IllFormed:
        return IllFormed(message, self.text, *span(*parts))

    def operand(self, tree: Part, loose: tuple[str, ...] = ("sum", "tensor")) -> Placed:
        """Build an operand. Braces do not show on the page, so they may not act as brackets."""
        inner = tree
        while kind(inner) == "group":
            inner = inner.children[1]
        if inner is not tree and kind(inner) in loose:
            raise self.refuse("these braces do not show on the page: add round brackets", tree)
        return self.placed(tree)

    # Names and constants

    def _sizes(self, token: Token) -> list[Size]:
        sizes = read_sizes(token.below, self.text, token.start) if token.index else []
        for letter in (letter for size in sizes for letter in size.letters):
            if letter not in self.givens.sizes:
                raise IllFormed(f"{letter} is declared as a variable, so it is not a size")
        if len(sizes) > 2:
            raise IllFormed("a matrix has only two sizes")
        return sizes

    def _unknown(self, token: Token) -> Size:
        self.unsized[f"?{token.start}"] = token
        if len(self.unsized) > MAX_UNSIZED:
            raise PastLimit(f"this is past the limit of {MAX_UNSIZED:,} symbols without a size")
        return self.unknowns.value(Size.of(f"?{token.start}"))

    def _lookup(self, token: Token) -> Expr:
        name = token.name
        if not is_declared(name, self.givens) and not self.text[token.start : token.end].isascii():
            variant = name.replace(r"\epsilon", r"\varepsilon").replace(r"\phi", r"\varphi")
            name = variant if is_declared(variant, self.givens) else name
        if name in self.givens.declarations:
            return self.givens.declarations[name].variable
        if name in self.givens.definitions:
            return self.givens.definitions[name].left
        if name in self.givens.sizes:
            return e.size(name)
        message = f'{name} is not declared: add a given such as "{name} : m x n", or use :='
        raise IllFormed(message, self.text, token.start, token.end)

    def _name(self, name: Part) -> Expr:
        if not is_builtin(name.value, self.givens):
            return self._lookup(name.value)
        sizes = self._sizes(name.value) or [self._unknown(name.value)]
        if sizes[0] != sizes[-1]:
            raise IllFormed("an identity matrix is square")
        return e.identity(sizes[0])

    def _number(self, number: Part) -> Expr:
        if sizes := self._sizes(number.value):
            return e.zero((sizes[0], sizes[1] if sizes[1:] else self._unknown(number.value)))
        return e.number(Fraction(number.value.value))

    def _ones(self, ones: Part) -> Expr:
        rows, *columns = self._sizes(ones.value) or [self._unknown(ones.value)]
        if columns in ([], [ONE]):
            return e.ones(rows)
        return e.matmul(e.ones(rows), e.transpose(e.ones(columns[0])))

    def _call(self, function: Part, *rest: Part) -> Expr:
        named = self._lookup(function.value)
        arguments = [self.placed(tree) for tree in rest[1::2]]
        extent = self.gauge.check(named)
        if named.data not in self.givens.parameters:
            if all(a.expr.op == "variable" and a.expr.data in extent.variables for a in arguments):
                return named
            raise IllFormed(f"{named.data} was defined without arguments")
        names = self.givens.parameters[named.data]
        if len(names) != len(arguments):
            raise IllFormed(f"{named.data} takes the arguments ({', '.join(names)})")
        values = {}
        for name, argument in zip(names, arguments, strict=True):
            variable = self.givens.declarations[name].variable
            _, value = self.alike([argument._replace(expr=variable), argument], Relation)
            values.update({variable: value} if value != variable else {})
        if not values:
            return named
        if extent.operations & {"differential", "gradient"}:
            raise IllFormed(f"{named.data} holds a derivative, so it takes only its own arguments")
        self.gauge.allow_copy(named)
        return substitute(named, values)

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
            raise IllFormed(r"use brackets to say whether \otimes or \odot comes first")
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
        run = 0  # how many of them stand side by side, with no sign between
        for part, following in zip(parts[::-1], (None, *parts[:0:-1]), strict=True):
            if kind(part) == "MINUS":
                factors[-1] = factors[-1]._replace(expr=negated(factors[-1].expr))
            elif kind(part) in ("TIMES", "OVER"):
                if kind(part) == "OVER":
                    factors[-run:] = self.divide(factors[-run:][::-1])[::-1]
                run = 0
            elif run and (doubt := doubt_about(part, following, self.givens, self.gauge)):
                raise self.refuse(doubt, part, following)
            elif kind(part) == "gradient":
                gradient, factors = self._gradient_in_product(part, factors)
                factors.append(gradient)
                run = min(run + 1, len(factors))
            else:
                factors.append(self.operand(part))
                run += 1
        return self.product(factors[::-1])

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
        operand = self.operand(argument, _LOOSE if name == "d" else ()).expr
        with self.blame(*span(operator, argument), operand):
            if name in ("trace", "det", "logdet"):
                operand = self.square(operand)
            elif name in ("log", "sqrt"):
                operand = self.fit(operand, SCALAR)
            return _OPERATORS[name](operand)

    def _root(self, _: Part, argument: Part) -> Expr:
        return e.sqrt(self.fit(self.build(argument), SCALAR))

    def _gradient(self, nabla: Part, argument: Part) -> Expr:
        return self._gradient_in_product(Tree("gradient", [nabla, argument]), [])[0].expr

    def _gradient_in_product(self, tree: Part, rest: list[Placed]) -> tuple[Placed, list[Placed]]:
        """Return the gradient, and those of the factors after it that it does not take in.

        It takes them all when its own factor is no function to differentiate: in
        `\\nabla_x x^\\top A x` that factor is a row, and in `\\nabla_x \\frac12 ...` it lacks x.
        """
        nabla, argument = tree.children
        token = nabla.value
        names = [self._lookup(name) for name in token.below if name.kind == "NAME"]
        if not token.below and kind(argument) in ("name", "call"):  # \nabla f, for f(x) := ...
            own = self.givens.parameters.get(argument.children[0].value.name, ())
            names = [self.givens.declarations[name].variable for name in own]
        if len(token.below) > 1 or [name.op for name in names] != ["variable"]:
            raise self.refuse(r"a gradient is taken in one declared variable: \nabla_X", nabla)
        x = names[0]
        if token.value == "partial" and x.shape[0] == x.shape[1] != ONE:
            message = f"books lay this out in two ways when {x.data} is square: write \\nabla"
            raise self.refuse(message, nabla)
        function = self.operand(argument, _LOOSE)
        is_transposed = False
        if function.expr.is_scalar and kind(innermost(argument)) == "bracket" != kind(argument):
            # The bracket is the gradient's argument, and what stands on it comes after.
            base, script = argument.children[:2]
            if kind(base) != "bracket" or kind(script) != "TRANSPOSE" or script.value.value:
                raise self.refuse("put brackets round what the gradient applies to", tree)
            function, is_transposed = function._replace(expr=function.expr.args[0]), True
        is_whole = function.expr.is_scalar and x.data in self.gauge.check(function.expr).variables
        if rest and not (is_whole or is_transposed):
            function = Placed(self.product([function, *rest[::-1]]), function.start, rest[0].end)
            rest = []
        elif rest and not is_transposed and self._could_join(rest, x):
            raise self.refuse("put brackets round the gradient, or round all that it takes", tree)
        with self.blame(token.start, function.end, function.expr):
            gradient = e.gradient(self.fit(function.expr, SCALAR), x)
            self.gauge.check(gradient)
        gradient = e.transpose(gradient) if is_transposed else gradient
        return Placed(gradient, token.start, function.end), rest

    def _could_join(self, rest: list[Placed], x: Expr) -> bool:
        """Are the factors after a gradient one more scalar function of its variable?"""
        moves = any(x.data in self.gauge.check(part.expr).variables for part in rest)
        return moves and rest[-1].expr.shape[0] == rest[0].expr.shape[1] == ONE

    def _base(self, base: Part, is_power: bool) -> Expr:
        if is_power and kind(base) == "apply" and base.children[0].value.value == "d":
            raise self.refuse("use brackets to say whether d or the power comes first", base)
        return self.operand(base, _LOOSE).expr

    def _transpose(self, base: Part, sign: Part) -> Expr:
        if sign.value.value == "inverse":
            return e.transpose(e.inverse(self.square(self._base(base, is_power=True))))
        return e.transpose(self._base(base, is_power=False))

    def _power(self, base: Part, _: Part, script: Part) -> Expr:
        inside = script.children[1]
        if kind(inside) == "bracket" and kind(inside.children[1]) in ("number", "name"):
            raise self.refuse("a superscript in brackets is a label, not a power", script)
        is_t = kind(inside) == "name" and inside.children[0].value.name == "t"
        if is_t and "t" not in self.givens.sizes and not is_declared("t", self.givens):
            return e.transpose(self._base(base, is_power=False))
        exponent = self.build(script)
        value = constant_value(exponent)
        if kind(base) == "norm" and value and value % 2 == 0:
            return self.power(self._squared_norm(*base.children), e.number(value / 2))
        operand = self._base(base, is_power=True)
        with self.blame(*span(base, script), operand):
            return self.power(operand, exponent)

    def _squared_norm(self, _: Part, inside: Part, closing: Part) -> Expr:
        a, token = self.unknowns.settled(self.build(inside)), closing.value
        if token.index in ("F", "Fro", "fro") or (token.index in ("", "2") and ONE in a.shape):
            return self.inner(a, a)
        if token.index in ("", "2"):
            raise IllFormed(r"of the norms of a matrix, only \|A\|_F is read", shapes=(a.shape,))
        if token.index in (r"\infty", "*") or token.index.isdigit():
            raise IllFormed(r"the norms that are read are \|A\|_F, \|x\|_2 and \|x\|_V")
        if len(token.below) > MAX_WEIGHT or any(part.kind == "NORM" for part in token.below):
            raise PastLimit("this weight is past the limit for a subscript: give it a name")
        weight = self.placed(parse(token.below, self.text, self.givens, token.start))
        if a.shape[1] != ONE:
            message = f"a weighted norm needs a column, not {describe(a.shape)}"
            raise IllFormed(message, shapes=(a.shape,))
        matrix = self.fit(weight.expr, (a.shape[0], a.shape[0]))
        with self.blame(*span(inside, closing), a, matrix):
            return e.matmul(e.transpose(a), matrix, a)

    def _norm(self, *parts: Part) -> Expr:
        return e.sqrt(self._squared_norm(*parts))

    def _bars(self, opening: Part, inside: Part, closing: Part) -> Expr:
        a = self.square(self.build(inside))
        if a.op == "det":
            return e.sqrt(e.power(a, 2))
        if ONE in a.shape:
            raise IllFormed(r"single bars are read only as the determinant of a square matrix")
        return e.det(a)

    def _inner(self, opening: Part, a: Part, comma: Part, b: Part, closing: Part) -> Expr:
        return self.inner(*self.alike([self.placed(a), self.placed(b)], e.hadamard))
