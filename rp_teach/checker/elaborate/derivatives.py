"""Defined functions at a point, gradients, Jacobians and Hessians."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from rp_teach.checker.elaborate import indices, moments
from rp_teach.checker.elaborate.algebra import Placed, constant_value, substitute
from rp_teach.checker.elaborate.context import Context, builds
from rp_teach.checker.elaborate.dependence import check_formula, check_substitution, is_noise
from rp_teach.checker.elaborate.functions import space_name
from rp_teach.checker.elaborate.names import as_name, spell
from rp_teach.checker.elaborate.sizes import is_open, resized
from rp_teach.checker.operators.calculus import MOMENTS
from rp_teach.checker.operators.dependence import conditioned_on, tied_to
from rp_teach.checker.syntax import tree as t
from rp_teach.checker.syntax.errors import IllFormed, ambiguous, undeclared, unread
from rp_teach.checker.syntax.tree import Node
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.claims import Relation
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import ONE, SCALAR, Size
from rp_teach.checker.terms.structure import free_indices

_COMPOSITE = "The argument is put in first, and the result is differentiated."

_LAYOUTS = ("layout : denominator", "layout : numerator")
_LAYOUT = (
    "books lay this derivative out in two ways: add `% given layout : numerator` or `denominator`"
)


class _Variable(NamedTuple):
    """What stands under a derivative: x or one of its entries, perhaps transposed or stacked."""

    x: Expr
    is_row: bool = False
    is_vec: bool = False
    squares: int = 0  # 1 for a derivative in the square of a scalar

    @property
    def whole(self) -> Expr:
        return self.x.args[0] if self.x.op == "entry" else self.x


# Functions


def _arguments(context: Context, call: t.Call) -> tuple[Expr, dict[Expr, Expr]]:
    """Return a defined function, and the value of each of its parameters."""
    if not isinstance(call.arguments, t.Bracket):
        raise unread("dots among the arguments of a function").at(call)
    f, givens = call.function.name, context.givens
    named = indices.resolve(context, call.function) if f in givens.definitions else None
    if named is None:
        advice = f"if it is a function, add `% given {f}(x) := ...`{_signature(context, call)}"
        raise undeclared(f, f"{f} is not declared: {advice}").at(call.function)
    arguments = [context.placed(item) for item in call.arguments.items]
    if f not in givens.parameters:
        if all(
            a.expr.op == "variable" and a.expr.data in context.variables(named) for a in arguments
        ):
            return named, {}
        raise IllFormed(f"{f} was defined without arguments")
    names = givens.parameters[f]
    if len(names) != len(arguments):
        wanted = (
            f"{len(names)} arguments"
            if f in givens.functions
            else f"the arguments ({', '.join(names)})"
        )
        raise IllFormed(f"{f} takes {wanted.replace('1 arguments', 'one argument')}")
    if any(x not in givens.declarations or givens.declarations[x].ranges for x in names):
        raise unread("functions of a member of a family")
    variables = [givens.declarations[name].variable for name in names]
    if sizes := _other_sizes(context, named, variables, [a.expr for a in arguments]):
        changed = ", ".join(f"${old}$ is ${new}$" for old, new in sizes.items())
        context.notes[f"In the formula of ${f}$, with these arguments, {changed}."] = None
        context.gauge.allow_copy(named)
        named, *variables = (resized(x, sizes, {}) for x in (named.args[0], *variables))
    pairs = zip(variables, arguments, strict=True)
    return named, {x: context.alike([a._replace(expr=x), a], Relation)[1] for x, a in pairs}


def _signature(context: Context, call: t.Call) -> str:
    """Offer the given that would declare a function with no formula."""
    spaces = r" \times ".join(r"\mathbb{R}^n" for _ in call.arguments.items)
    with suppress(IllFormed):
        shapes = [context.build(item).shape for item in call.arguments.items]
        if not any(is_open(size) for shape in shapes for size in shape):
            spaces = r" \times ".join(map(space_name, shapes))
    return rf", or `% given {call.function.name} : {spaces} \to \mathbb{{R}}`"


def _other_sizes(context: Context, f: Expr, own: list[Expr], values: list[Expr]) -> dict[str, Size]:
    """Return the sizes at which a function is called, for the letters of its parameters alone."""
    others = [context.givens.declarations[x] for x in context.variables(f)]
    spans = (n for x in others if x.variable not in own for n in (*x.variable.shape, *x.ranges))
    fixed = {letter for n in spans for letter in n.letters}
    sizes: dict[str, Size] = {}
    for x, value in zip(own, values, strict=True):
        for old, new in zip(x.shape, value.shape, strict=True) if not value.is_scalar else ():
            is_letter = old.letters and old == Size.of(old.letters[0]) and not is_open(old)
            if is_letter and old.letters[0] not in fixed and not is_open(new):
                sizes.setdefault(old.letters[0], new)
    operations = context.gauge.check(f).operations
    is_movable = operations.isdisjoint({"gradient", "jacobian", "expectation", "covariance"})
    return {x: size for x, size in sizes.items() if size != Size.of(x) and is_movable}


def _check_moving(context: Context, f: Expr, x: Expr) -> None:
    """Refuse a name in f that is defined by x, but may be data that stay still as x moves.

    That is the y of a model y := X x + u, in a loss that also has an x of its own. A model is
    known by its noise, or by a term that the loss repeats.
    """
    for y in (node for node in f.walk() if node.op == "named" and node.args[0].op == "add"):
        terms = y.args[0].args
        is_residual = len(terms) == 2 and any(
            term.op == "scale" and (constant_value(term.args[0]) or 0) < 0 for term in terms
        )
        if is_residual or y.data in context.givens.parameters or y == f:
            continue
        moving = {term for term in terms if x in term.walk()}
        outside, waiting = {y}, [f] if moving else []
        while waiting:
            if (node := waiting.pop()) not in outside:
                outside.add(node)
                waiting += node.args
        is_model = any(is_noise(term, context.givens) for term in terms if term not in moving)
        if x in outside and (is_model or (moving - {x}) & outside):
            raise ambiguous(
                f"{y.data} is defined by {x.data}, so it may move with it or be data that stay"
                f" still: if it moves, write {y.data}({x.data}) := ...; if not, give {y.data} a"
                " shape here in place of its definition, or give the function another letter for"
                " its argument"
            )


def _evaluated(context: Context, expr: Expr, values: dict[Expr, Expr]) -> Expr:
    """Put values in for variables, after any derivative in `expr` has been taken."""
    if not (values := {x: value for x, value in values.items() if value != x}):
        return expr
    operations = context.gauge.check(expr).operations
    for x in values:
        _check_moving(context, expr, x)
    names = tuple(x.data for x in values)
    context.notes |= dict.fromkeys(check_substitution(expr, names, context.givens))
    context.scope.substitutions.append((expr, names))
    if "differential" in operations:
        raise IllFormed("this holds a differential, so it takes only its own arguments")
    is_random = context.random_in(*values, *values.values())
    if operations & set(MOMENTS) and (is_random or conditioned_on(expr) & {x.data for x in values}):
        moments.check_arguments(context, expr, values)
    if operations & {"gradient", "jacobian"}:
        return e.at(expr, *((x, context.fit(value, x.shape)) for x, value in values.items()))
    context.gauge.allow_copy(expr)
    return substitute(indices.apart_from(expr, list(values.values())), values)


@builds(t.Call)
def _call(context: Context, node: t.Call) -> Expr:
    expr, values = _arguments(context, node)
    if node.primes and not expr.is_scalar:
        raise ambiguous(
            r"this prime may be a transpose or a derivative: write ^\top or \frac{d}{dt}"
        )
    for _ in range(node.primes):
        context.gauge.check(expr := e.gradient(expr, *values))
    return _evaluated(context, expr, values)


def primed(context: Context, base: Node, a: Expr) -> Expr:
    """Read a prime on a scalar. On a function of one scalar it is the derivative."""
    own = context.givens.parameters.get(a.data, ()) if isinstance(base, t.Name) else ()
    x = [context.givens.declarations[name].variable for name in own]
    if isinstance(base, t.Transpose) and a.op == "gradient":
        x = [a.args[1]]
    if len(x) == 1 and x[0].is_scalar:
        return e.gradient(a, x[0])
    raise ambiguous(r"a prime on a scalar may be a derivative: write \frac{d}{dx}, or ^\top")


def at_point(context: Context, node: t.Subscript) -> Expr:
    """Read a formula with a subscript such as t = 0."""
    values, expr, point = {}, context.build(node.base), node.below
    if (
        not isinstance(point, t.Bracket)
        or set(point.separators[::2]) != {"="}
        or len(point.items) % 2
    ):
        raise IllFormed("a point is given as x = ..., for a declared variable x")
    parts = [context.placed(context.rewrite(item)) for item in point.items]
    for x, value in zip(parts[::2], parts[1::2], strict=True):
        if x.expr.op != "variable":
            raise IllFormed("a point is given as x = ..., for a declared variable x")
        values[x.expr] = context.alike([x, value], Relation)[1]
    return _evaluated(context, expr, values)


# Derivatives


def _variable(context: Context, node: Node) -> _Variable:
    node = t.unwrapped(node)
    if isinstance(node, t.Transpose) and not node.typed.startswith("-"):
        inner = _variable(context, node.base)
        return inner._replace(is_row=not inner.is_row)
    if isinstance(node, t.Power) and spell(node.exponent) == "2":
        inner = _variable(context, node.base)
        return inner._replace(squares=inner.squares + 1)
    if isinstance(node, t.Apply) and node.operator.op == "vec":
        if (inner := _variable(context, node.argument)).is_row:
            raise unread("derivatives in the vec of a transpose").at(node)
        return inner._replace(is_vec=True)
    if not isinstance(node, t.Name):
        raise unread("derivatives in anything but a declared variable").at(node)
    return _Variable(context.build(node))


def _variables(context: Context, node: t.Derivative, function: Node) -> list[_Variable]:
    """Read what a derivative is taken in, once for each order."""
    written = [t.bare(x) for x in node.variables]
    written = [y for x in written for y in (x.factors if isinstance(x, t.Product) else [x])]
    f = function.function if isinstance(function, t.Call) else function
    if not written and isinstance(f, t.Name):  # \nabla f, for f(x) := ...
        own = context.givens.parameters.get(f.name, ())
        if len(own) == 1 and f.name in context.givens.functions:
            return [_Variable(context.givens.declarations[own[0]].variable)] * node.order
        written = [t.at(f, replace(as_name(own[0])))] if len(own) == 1 else []
    found = [_variable(context, x) for x in written]
    if (
        node.order == 2
        and len(found) == 1
        and (node.symbol.op == r"\nabla") != bool(found[0].squares)
    ):
        found = [found[0]._replace(squares=max(found[0].squares - 1, 0))] * 2  # One is the order.
    if len(found) != node.order or any(x.squares > x.x.is_scalar for x in found):
        raise IllFormed(r"a derivative is taken in one declared variable: \nabla_X").at(node.symbol)
    return sorted(found, key=lambda x: x.is_row)


def _in_vec(context: Context, y: Expr, x: Expr) -> Expr:
    """Return the Jacobian of vec y in vec x, row by row."""
    if y.is_scalar:
        return e.transpose(e.vec(e.gradient(y, x)))
    y = y if y.shape[1] == ONE else e.vec(y)
    if x.shape[1] == ONE:
        return e.jacobian(y, x)
    used = {*context.bound, *(unit.data for unit in free_indices(y))}
    unit = e.unit(next(letter for letter in "stuvwijkl" if letter not in used), y.shape[0])
    row = _in_vec(context, e.entry(y, unit, e.unit(1, ONE)), x)
    return e.summation(e.matmul(unit, row), unit)


def _once(context: Context, node: Node, y: Expr, variable: _Variable, is_nabla: bool) -> Expr:
    x, is_row, is_vec, squares = variable
    if squares:
        context.notes[f"The derivative in ${x.data}^2$ is taken by the chain rule."] = None
        half = e.scale(e.number(Fraction(1, 2)), e.inverse(x))
        return e.scale(half, _once(context, node, y, _Variable(x), is_nabla))
    if x.op == "entry" and y.is_scalar:
        return e.entry(e.gradient(y, x.args[0]), *x.args[1:])
    if x.op == "entry":
        return e.matmul(e.jacobian(y, x.args[0]), x.args[1])
    if x.is_scalar:
        return e.gradient(y, x) if y.is_scalar else e.jacobian(y, x)
    if is_nabla and not is_row and not is_vec:
        return e.gradient(context.fit(y, SCALAR), x)
    if y.shape[0] == ONE != y.shape[1] and x.shape[1] == ONE and not is_row:
        return e.transpose(e.jacobian(e.transpose(y), x))
    if y.is_scalar and not is_vec:
        columns = e.gradient(y, x)
        rows = e.transpose(columns)
    else:
        rows = _in_vec(context, y, x)
        columns = rows.args[0] if rows.op == "transpose" else e.transpose(rows)
        if y.shape[1] != ONE or (x.shape[1] != ONE and not is_vec):
            context.notes["A derivative of a matrix, or in one, is read as that of its vec."] = None
    if is_row:
        return rows
    # A gradient is shaped like its variable, unless only the other layout fits, or both look alike.
    is_in_doubt, layout = not y.is_scalar or rows.shape == columns.shape, context.givens.layout
    if not layout:
        topic, weight = ("layout", "rival") if is_in_doubt else ("row gradient", "fallback")
        is_other = context.choices.other(topic, weight, node, _LAYOUT, _LAYOUTS)  # type: ignore[arg-type]
        layout = "numerator" if is_other else "denominator"
    if is_in_doubt or layout == "numerator":
        context.notes[f"Derivatives are read in the {layout} layout."] = None
    return rows if layout == "numerator" else columns


def _derive(context: Context, node: t.Derivative, y: Expr, variables: list[_Variable]) -> Expr:
    own = context.variables(y)
    for x in (variable.whole for variable in variables):
        if x.op != "variable":
            raise unread(
                f"derivatives in {'a defined name' if x.op == 'named' else 'a member of a family'}"
            )
        _check_moving(context, y, x)
        check_formula(y, x.data, context.givens)
        # What has no formula in x, and yet is differentiated, is meant to be a function of x.
        is_stem = not x.is_scalar and x.data not in own  # as of an x_i that is declared by itself
        hidden = sorted(name for name in own if is_stem and name == f"{x.data}_i")
        is_lone = (y.args[0] if y.op == "transpose" else y).op == "variable"
        is_unsaid = context.scope.is_guessed or own & context.givens.neighbours
        is_total = x.data == "t" or (x.is_scalar and node.symbol.op not in (r"\partial", r"\nabla"))
        if (is_lone or is_unsaid or is_total) and x.data not in own:
            declarations = context.givens.declarations
            hidden = sorted(name for name in own if "constant" not in declarations[name].properties)
        if hidden:
            advice = f"add `% given {hidden[0]} := ...`, or declare it constant"
            raise undeclared(hidden[0], f"{hidden[0]} has no formula in {x.data}: {advice}")
    first, last = variables[0], variables[-1]
    if len(variables) == 2 and (last.is_row or first.x == last.x):  # a Hessian
        gradient = _once(context, node, y, first, is_nabla=y.is_scalar and not first.is_vec)
        return _once(context, node, gradient, last._replace(is_row=True), is_nabla=False)
    for variable in variables:
        if variable.is_row and not (variable.is_vec or y.is_scalar or ONE in variable.x.shape):
            raise ambiguous(r"this transpose may only set the layout: write \partial vec(X)^\top")
        context.gauge.check(y := _once(context, node, y, variable, node.symbol.op == r"\nabla"))
    return y


def _in_parameter(
    context: Context, node: t.Derivative, variable: _Variable, values: dict[Expr, Expr]
) -> _Variable:
    """A function without a formula has no names for its parameters, so the text lends one.

    In `\\nabla_x f(y)`, and where the point follows the fraction, x stands for the one parameter,
    or for the one whose argument it is.
    """
    x = variable.whole
    is_inside = x.data in context.variables(*values.values())
    own = [parameter for parameter, value in values.items() if value == x]
    is_shared = sum(x.data in context.variables(value) for value in values.values()) > 1
    if own and is_shared and not node.has_point:
        context.notes[_COMPOSITE] = None
    if x in values or (is_inside and not node.has_point):
        return variable
    parameter, *others = own or values
    if others or parameter.shape != x.shape or not (node.has_point or node.symbol.op == r"\nabla"):
        raise ambiguous(f"it is unclear which argument {x.data} stands for: write {x.data} in it")
    return variable._replace(x=substitute(variable.x, {x: parameter}))


def _of_call(
    context: Context, node: t.Derivative, call: Node, variables: list[_Variable]
) -> Expr | None:
    """Read \\nabla f(y) as the gradient of f at y, and so \\nabla_x f(y) if y lacks x."""
    if not isinstance(call, t.Call) or call.primes:
        return None
    named, values = _arguments(context, call)

    def is_only_place(x: Expr) -> bool:
        others = [value for y, value in values.items() if y != x]
        if node.has_point:
            return values[x] not in others
        return not any(values[x] in other.walk() for other in (*others, *named.args))

    # A defined name stands for the parameter whose argument it is, if it is nowhere else.
    inverse = {value: x for x, value in values.items() if value.op == "named" and is_only_place(x)}
    variables = [x._replace(x=inverse.get(x.x, x.x)) for x in variables]
    moved, inside = {x.whole.data for x in variables}, context.variables(*values.values())
    if node.variables and not node.has_point and moved.isdisjoint(inside):
        # The text may mean the derivative at this point, or that of the whole, which lacks x.
        is_tied = inside & tied_to(moved, context.givens.hypotheses, context.givens)
        is_open = is_tied or (node.is_operator and node.symbol.op != r"\nabla")
        advice = r"write \nabla f(z) for the gradient at z, or define z with := if it moves"
        if context.choices.other("composite", "rival" if is_open else "narrower", node, advice):
            return None
        context.notes["The derivative is taken first, and then the argument is put in."] = None
    if call.function.name in context.givens.functions:
        variables = [_in_parameter(context, node, x, values) for x in variables]
    if not all(x.whole in values for x in variables):
        return None
    is_composite = {x.whole.data for x in variables} & context.variables(*values.values())
    if is_composite and node.variables and not node.has_point:
        if moved - inside:
            raise ambiguous("this is taken partly at a point: write the point after the fraction")
        if any(values[x.whole] != x.whole for x in variables):
            context.notes[_COMPOSITE] = None
        return None
    return _evaluated(context, _derive(context, node, named, variables), values)


@builds(t.Derivative)
def _derivative(context: Context, node: t.Derivative) -> Expr:
    if node.is_operator:
        return in_product(context, node, [])[0].expr
    function = t.bare(node.function)
    variables = _variables(context, node, function)
    at_a_point = _of_call(context, node, function, variables)
    return at_a_point or _derive(context, node, context.build(function), variables)


def _is_transpose_of(node: Node, base: Node) -> bool:
    return isinstance(node, t.Transpose) and node.base is base and node.typed[0] != "-"


def in_product(
    context: Context, node: t.Derivative, rest: list[Placed]
) -> tuple[Placed, list[Placed]]:
    """Return a derivative, and those of the factors after it that it does not take in.

    It takes them all when its own factor is no function to differentiate: in
    `\\nabla_x x^\\top A x` that factor is a row, and in `\\nabla_x \\frac12 ...` it lacks x.
    """
    argument, base = node.function, t.core(node.function)
    is_closed = isinstance(base, t.Bracket | t.Call) or (
        isinstance(base, t.Name) and not node.variables
    )
    has_script = is_closed and base is not argument and context.build(base).is_scalar
    # A transpose on a scalar that is differentiated comes after the derivative.
    is_transposed = has_script and _is_transpose_of(argument, base)
    if is_transposed:
        argument = base
    function = context.operand(argument, t.Sum, t.Tensor, t.Product)
    with context.blame(node.start, node.end, function.expr):
        variables = _variables(context, node, base)
        x = variables[0].whole
        if has_script and not is_transposed and node.symbol.op == r"\nabla":
            raise ambiguous("put brackets round what the gradient applies to")
        result = _of_call(context, node, argument, variables)
        is_function = (function.expr.is_scalar or x.is_scalar) and x.data in context.variables(
            function.expr
        )
        if rest and not (result or is_function or is_transposed):
            whole = context.product([function, *rest[::-1]])
            function, rest = Placed(whole, function.start, rest[0].end), []
        elif rest and node.variables and not is_transposed:
            moves = x.data in context.variables(*(part.expr for part in rest))
            if moves and (x.is_scalar or rest[-1].expr.shape[0] == rest[0].expr.shape[1] == ONE):
                advice = "put brackets round the gradient, or round all that it takes"
                if context.choices.other(f"reach {node.start}", "rival", node, advice):
                    whole = context.product([function, *rest[::-1]])
                    function, rest, result = Placed(whole, function.start, rest[0].end), [], None
        result = result or _derive(context, node, function.expr, variables)
    return Placed(e.transpose(result) if is_transposed else result, node.start, function.end), rest
