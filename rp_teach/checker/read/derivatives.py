"""Defined functions at a point, gradients, Jacobians and Hessians."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from rp_teach.checker.read.algebra import Placed, substitute
from rp_teach.checker.read.ambiguity import observed_in
from rp_teach.checker.read.builder import Scope
from rp_teach.checker.read.errors import IllFormed, ambiguous, unread
from rp_teach.checker.read.grammar import LOOSE, Part, Tree, head, innermost, kind, span
from rp_teach.checker.read.indices import Indices, apart_from
from rp_teach.checker.read.moments import Moments
from rp_teach.checker.read.names import letters_in, merged, names_of
from rp_teach.checker.read.tokens import Token, kinds, sides, split_at
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.claims import Relation
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import ONE, SCALAR
from rp_teach.checker.terms.structure import free_indices

_ONE_VARIABLE = r"a derivative is taken in one declared variable: \nabla_X"
_SQUARE = ["POWER", "LBRACE", "NUMBER", "RBRACE"]


class _Variable(NamedTuple):
    """What stands under a derivative: x or one of its entries, perhaps transposed or stacked."""

    x: Expr
    is_row: bool = False
    is_vec: bool = False
    is_squared: bool = False  # the derivative is in the square of a scalar

    @property
    def whole(self) -> Expr:
        return self.x.args[0] if self.x.op == "entry" else self.x


class Derivatives(Indices, Moments):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.layout = scope.givens.layout or "denominator"
        self.laid_out = False  # some derivative would be transposed in the other layout
        self.is_in_doubt = False  # and it is not just the gradient of a scalar, shaped like x

    def _arguments(self, function: Token, trees: Sequence[Part]) -> tuple[Expr, dict[Expr, Expr]]:
        """Return a defined function, and the value of each of its parameters."""
        named, arguments = self.resolve(function), [self.placed(tree) for tree in trees]
        assert named
        if named.data not in self.givens.parameters:
            own = self.gauge.check(named).variables
            if all(a.expr.op == "variable" and a.expr.data in own for a in arguments):
                return named, {}
            raise IllFormed(f"{named.data} was defined without arguments")
        names = self.givens.parameters[named.data]
        if len(names) != len(arguments):
            raise IllFormed(f"{named.data} takes the arguments ({', '.join(names)})")
        values = {}
        for name, argument in zip(names, arguments, strict=True):
            if name not in self.givens.declarations or self.givens.declarations[name].ranges:
                raise unread("functions of a member of a family")
            variable = self.givens.declarations[name].variable
            values[variable] = self.alike([argument._replace(expr=variable), argument], Relation)[1]
        return named, values

    def _check_moving(self, f: Expr, x: Expr) -> None:
        if y := observed_in(f, x, self.givens):
            raise ambiguous(
                f"{y} is defined by {x.data}, so it may move with it or be data that stay still:"
                f" if it moves, write {y}({x.data}) := ...; if not, give {y} a shape here in place"
                " of its definition, or give the function another letter for its argument"
            )

    def _evaluated(self, expr: Expr, values: dict[Expr, Expr]) -> Expr:
        """Put values in for variables, after any derivative in `expr` has been taken."""
        if not (values := {x: value for x, value in values.items() if value != x}):
            return expr
        operations = self.gauge.check(expr).operations
        for x in values:
            self._check_moving(expr, x)
        if "differential" in operations:
            raise IllFormed("this holds a differential, so it takes only its own arguments")
        if operations & {"expectation", "covariance"} and self.random_in(*values, *values.values()):
            raise unread("a moment as a function of something random")
        if operations & {"gradient", "jacobian"}:
            return e.at(expr, *((x, self.fit(value, x.shape)) for x, value in values.items()))
        self.gauge.allow_copy(expr)
        return substitute(apart_from(expr, list(values.values())), values)

    def _call(self, function: Part, *rest: Part) -> Expr:
        expr, values = self._arguments(function.value, rest[1::2])
        if function.value.above and not expr.is_scalar:
            raise ambiguous(
                r"this prime may be a transpose or a derivative: write ^\top or \frac{d}{dt}"
            )
        for _ in function.value.above:
            self.gauge.check(expr := e.gradient(expr, *values))
        return self._evaluated(expr, values)

    def _at(self, base: Part, point: Part) -> Expr:
        values, expr = {}, self.build(base)
        for equation in split_at(point.value.below, {"COMMA"}, outer=True):
            parts, signs = sides(equation)
            x, *value = (self.placed(self.scope.parse(part, point.value.start)) for part in parts)
            if kinds(signs) != ["EQUALS"] or x.expr.op != "variable":
                raise IllFormed("a point is given as x = ..., for a declared variable x")
            values[x.expr] = self.alike([x, *value], Relation)[1]
        return self._evaluated(expr, values)

    def _variables(self, token: Token, function: Part) -> list[_Variable]:
        """Read what a derivative is taken in, once for each order."""
        found: list[_Variable] = []
        rest = [
            t
            for t in merged(token.below, names_of(self.givens))
            if t.kind not in ("OPEN", "CLOSE", "COMMA")
        ]
        if not rest and kind(function) in ("name", "call"):  # \nabla f, for f(x) := ...
            rest = [
                token.beside("NAME", x) for x in self.givens.parameters.get(head(function).name, ())
            ]
            rest = rest if len(rest) == 1 else []
        while rest:
            is_vec = rest[0].value == "vec"
            name, *rest = rest[is_vec:] or [token]
            if name.kind != "NAME":
                raise token.blamed(
                    unread("derivatives in anything but a declared variable"), self.text
                )
            if not (x := self.resolve(name)):
                raise self.undeclared(name)
            is_row = kinds(rest[:1]) == ["TRANSPOSE"] and not rest[0].value
            is_squared = kinds(rest[:4]) == _SQUARE and rest[2].value == "2"
            rest = rest[4 * is_squared + is_row :]
            found.append(_Variable(x, is_row, is_vec, is_squared))
        if (
            token.mark == "2"
            and len(found) == 1
            and (found[0].is_squared or token.value != "partial")
        ):
            found = [found[0]._replace(is_squared=False)] * 2
        if str(len(found)) != token.mark or any(x.is_squared and not x.x.is_scalar for x in found):
            raise token.blamed(IllFormed(_ONE_VARIABLE), self.text)
        return sorted(found, key=lambda x: x.is_row)

    def _in_vec(self, y: Expr, x: Expr) -> Expr:
        """Return the Jacobian of vec y in vec x, row by row."""
        if y.is_scalar:
            return e.transpose(e.vec(e.gradient(y, x)))
        y = y if y.shape[1] == ONE else e.vec(y)
        if x.shape[1] == ONE:
            return e.jacobian(y, x)
        used = {*self.bound, *(unit.data for unit in free_indices(y))}
        unit = e.unit(next(letter for letter in "stuvwijkl" if letter not in used), y.shape[0])
        row = self._in_vec(e.entry(y, unit, e.unit(1, ONE)), x)
        return e.summation(e.matmul(unit, row), unit)

    def _once(self, y: Expr, variable: _Variable, is_nabla: bool) -> Expr:
        x, is_row, is_vec, is_squared = variable
        if is_squared:
            self.notes[f"The derivative in ${x.data}^2$ is taken by the chain rule."] = None
            half = e.scale(e.number(Fraction(1, 2)), e.inverse(x))
            return e.scale(half, self._once(y, _Variable(x), is_nabla))
        if x.op == "entry" and y.is_scalar:
            return e.entry(e.gradient(y, x.args[0]), *x.args[1:])
        if x.op == "entry":
            return e.matmul(e.jacobian(y, x.args[0]), x.args[1])
        if x.is_scalar:
            return e.gradient(y, x) if y.is_scalar else e.jacobian(y, x)
        if is_nabla and not is_row and not is_vec:
            return e.gradient(self.fit(y, SCALAR), x)
        if y.shape[0] == ONE != y.shape[1] and x.shape[1] == ONE and not is_row:
            return e.transpose(e.jacobian(e.transpose(y), x))
        if y.is_scalar and not is_vec:
            columns = e.gradient(y, x)
            rows = e.transpose(columns)
        else:
            rows = self._in_vec(y, x)
            columns = rows.args[0] if rows.op == "transpose" else e.transpose(rows)
            if y.shape[1] != ONE or (x.shape[1] != ONE and not is_vec):
                self.notes["A derivative of a matrix, or in one, is read as that of its vec."] = (
                    None
                )
        self.laid_out |= not is_row
        self.is_in_doubt |= not is_row and (not y.is_scalar or rows.shape == columns.shape)
        return rows if is_row or self.layout == "numerator" else columns

    def _derive(self, token: Token, y: Expr, variables: list[_Variable]) -> Expr:
        own = self.gauge.check(y).variables
        for x in (variable.whole for variable in variables):
            if x.op != "variable":
                what = "a defined name" if x.op == "named" else "a member of a family"
                raise unread(f"derivatives in {what}")
            self._check_moving(y, x)
            hidden = [name for name in own if x.data in letters_in(name) and "(" in name]
            if (
                y.op == "variable"
                and y != x
                and "constant" not in self.givens.declarations[y.data].properties
            ):
                hidden = [y.data]
            if hidden:
                message = (
                    f"{hidden[0]} has no formula in {x.data}: add `% given {hidden[0]} := ...`"
                )
                raise IllFormed(message, cause="undeclared", subject=hidden[0])
        first, last = variables[0], variables[-1]
        if len(variables) == 2 and (last.is_row or first.x == last.x):  # a Hessian
            gradient = self._once(y, first, is_nabla=y.is_scalar and not first.is_vec)
            return self._once(gradient, last._replace(is_row=True), is_nabla=False)
        for variable in variables:
            self.gauge.check(y := self._once(y, variable, token.value != "partial"))
        return y

    def _at_a_point(self, token: Token, call: Part, variables: list[_Variable]) -> Expr | None:
        """Read \\nabla f(y) as the gradient of f at y, and so \\nabla_x f(y) if y lacks x."""
        if kind(call) != "call" or head(call).above:
            return None
        named, values = self._arguments(head(call), call.children[2::2])
        inverse = {value: x for x, value in values.items() if value.op == "named"}
        variables = [
            variable._replace(x=inverse.get(variable.x, variable.x)) for variable in variables
        ]
        moving = {x.whole.data for x in variables}
        is_own = all(x.whole in values for x in variables)
        is_composite = any(moving & self.gauge.check(value).variables for value in values.values())
        if is_own and is_composite and token.below and not token.above:
            if any(values[x.whole] != x.whole for x in variables):
                self.notes["The argument is put in first, and the result is differentiated."] = None
            return None
        if not is_own:
            return None
        return self._evaluated(self._derive(token, named, variables), values)

    def _derivative(self, sign: Part, group: Part) -> Expr:
        function = group.children[1]
        variables = self._variables(sign.value, function)
        at_a_point = self._at_a_point(sign.value, function, variables)
        return at_a_point or self._derive(sign.value, self.build(function), variables)

    def _gradient(self, nabla: Part, argument: Part) -> Expr:
        return self.gradient_in_product(Tree("gradient", [nabla, argument]), [])[0].expr

    def gradient_in_product(self, tree: Part, rest: list[Placed]) -> tuple[Placed, list[Placed]]:
        """Return the gradient, and those of the factors after it that it does not take in.

        It takes them all when its own factor is no function to differentiate: in
        `\\nabla_x x^\\top A x` that factor is a row, and in `\\nabla_x \\frac12 ...` it lacks x.
        """
        token, argument = head(tree), tree.children[1]
        base, function = innermost(argument), self.operand(argument, LOOSE)
        variables = self._variables(token, base)
        x = variables[0].whole
        is_closed = kind(base) in ("bracket", "call") or (kind(base) == "name" and not token.below)
        is_transposed = False
        if is_closed and base is not argument and function.expr.is_scalar:
            # A transpose on the gradient's argument comes after the gradient.
            inner, script = argument.children[:2]
            is_transposed = inner is base and kind(script) == "TRANSPOSE" and not script.value.value
            if is_transposed:
                argument, function = base, function._replace(expr=self.build(base))
            elif token.value != "partial" or not token.below:
                raise self.refuse("put brackets round what the gradient applies to", tree)
        with self.blame(token.start, function.end, function.expr):
            gradient = self._at_a_point(token, argument, variables)
        is_whole = function.expr.is_scalar or x.is_scalar
        is_whole = bool(gradient) or (
            is_whole and x.data in self.gauge.check(function.expr).variables
        )
        if rest and not (is_whole or is_transposed):
            function = Placed(self.product([function, *rest[::-1]]), function.start, rest[0].end)
            rest = []
        elif rest and token.below and not is_transposed and self._could_join(rest, x):
            raise self.refuse("put brackets round the gradient, or round all that it takes", tree)
        with self.blame(token.start, function.end, function.expr):
            gradient = gradient or self._derive(token, function.expr, variables)
        gradient = e.transpose(gradient) if is_transposed else gradient
        return Placed(gradient, span(tree)[0], function.end), rest

    def _could_join(self, rest: list[Placed], x: Expr) -> bool:
        """Are the factors after a gradient one more function of its variable?"""
        moves = any(x.data in self.gauge.check(part.expr).variables for part in rest)
        return moves and (x.is_scalar or rest[-1].expr.shape[0] == rest[0].expr.shape[1] == ONE)
