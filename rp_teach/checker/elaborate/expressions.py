"""Build terms from names, numbers, sums, products, scripts and operators."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import reduce

from rp_teach.checker.elaborate import blocks, derivatives, indices, moments, products, sums
from rp_teach.checker.elaborate.algebra import Placed, constant_value, negated
from rp_teach.checker.elaborate.context import Context, builds
from rp_teach.checker.elaborate.families import indices_of
from rp_teach.checker.elaborate.names import is_declared, is_index, is_word, letter_of, names_of
from rp_teach.checker.elaborate.operands import SUM, D
from rp_teach.checker.elaborate.sequences import declare_by_kin
from rp_teach.checker.elaborate.sizes import is_identity, read_size
from rp_teach.checker.operators import OPERATORS
from rp_teach.checker.syntax import notation
from rp_teach.checker.syntax import tree as t
from rp_teach.checker.syntax.bounds import MAX_WEIGHT
from rp_teach.checker.syntax.errors import IllFormed, PastLimit, ambiguous, undeclared, unread
from rp_teach.checker.syntax.tree import Node
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import ONE, SCALAR, describe

LOOSE = (t.Sum, t.Tensor, t.Product)  # what binds less tightly than a script
_OPERATORS: dict[str, Callable[[Expr], Expr]] = {
    **{op: record.function.build for op, record in OPERATORS.items() if record.function},
    "logdet": lambda a: e.log(e.det(a)),
    "rowsp": lambda a: e.colsp(e.transpose(a)),
    "sqrt": e.sqrt,
    "adj": e.adjugate,
    "rows": lambda a: e.count(a.shape[0]),
    "columns": lambda a: e.count(a.shape[1]),
    D: e.differential,
}
_VARIANTS = {r"\epsilon": r"\varepsilon", r"\phi": r"\varphi"}  # typed as ε and φ, or by name
_UNREAD_NAMES = {r"\mathrm{const}": "equality up to a constant", r"\mathbb{C}": "complex matrices"}
_EITHER_T = r"^T may be a power or a transpose here: write ^{1 \cdot T} or ^\top"
builds(t.Product)(products.product)


# Names and numbers


@builds(t.Name)
def _name(context: Context, node: t.Name) -> Expr:
    givens = context.givens
    if is_identity(node, givens):
        sizes = context.sizes(node.below) or [context.unknown(node)]
        if sizes[0] != sizes[-1]:
            raise IllFormed("an identity matrix is square", cause="shapes")
        return e.identity(sizes[0])
    if found := indices.resolve(context, node) or indices.by_custom(context, node):
        return found
    is_command = node.end - node.start >= len(node.letter)
    variant = "" if is_command else _VARIANTS.get(node.letter)
    if variant and (found := indices.resolve(context, replace(node, letter=variant))):
        return found
    if node.name == r"\pi":
        return e.pi()
    if node.index.lstrip("\\") in ("min", "max") and node.letter in (r"\lambda", r"\sigma"):
        raise unread("eigenvalue functions")
    if node.letter in _UNREAD_NAMES:
        raise unread(_UNREAD_NAMES[node.letter])
    declare_by_kin(node, givens)
    raise not_declared(context, node)


def not_declared(context: Context, node: t.Name, shape: str = "") -> IllFormed:
    """Return the error for a name that has no given, with the line that would declare it."""
    name, letter, names = node.name, letter_of(node.name), names_of(context.givens)
    advice = ""
    if name == r"\iota":
        advice = r"if it is a column of ones, add `% given \iota := \mathbb{1}_n`"
    elif name == r"\Delta":
        advice = r"add `% given \Delta : m x n`, or for a difference `% given \Delta x := ...`"
    elif node.letter == "e" and node.index in notation.INDEX_LETTERS:
        advice = f"a unit vector does not fit here, so add `% given {name} : scalar`, or its shape"
    elif name == rf"\bar{{{letter}}}" and not names.isdisjoint({letter, f"{letter}_i"}):
        advice = rf"if it is a mean, add `% given {name} := \frac1n \sum_{{i=1}}^n {letter}_i`"
    elif node.letter == letter and letter.upper() in names - {letter} and is_index(node.index):
        row = rf"`% given {letter}_i := {letter.upper()}^\top e_i`"
        advice = f"add `% given {name} : n x 1`, or for a row {row}"
    for other, x in context.givens.declarations.items():
        if not shape and letter_of(other) == letter:
            shape = "scalar" if x.variable.is_scalar else describe(x.variable.shape)
    if not shape:
        is_capital = letter.lstrip("\\")[:1].isupper() and not is_word(name)
        shape = "m x n" if is_capital else "n x 1" if len(letter) == 1 else "scalar"
    line = f"{name} : {shape}"
    usual = f"add `% given {line}`, or use :="
    error = undeclared(name, f"{name} is not declared: {advice or usual}")
    error.advised = "" if advice else line
    return error.at(node)


@builds(t.Number)
def _number(context: Context, node: t.Number) -> Expr:
    sizes = context.sizes(node.below)
    if node.is_ones:
        # Outside LaTeX, bold ones come from sum(x), and may multiply a column as the number 1.
        is_of_sum = context.scope.dialect.language != "LaTeX" and node.latex == r"\mathbf{1}"
        rows, *columns = sizes or [context.unknown(node, default=ONE if is_of_sum else None)]
        if columns in ([], [ONE]):
            return e.ones(rows)
        return e.matmul(e.ones(rows), e.transpose(e.ones(columns[0])))
    if sizes:
        return e.zero((sizes[0], sizes[1] if sizes[1:] else context.unknown(node, default=ONE)))
    return e.number(Fraction(node.digits))


@builds(t.Prefix)
@builds(t.Dots)
@builds(t.Subjects)
@builds(t.Description)
def _stray(context: Context, node: Node) -> Expr:
    if isinstance(node, t.Dots):
        raise unread(r"dots, except as in x_1, \dots, x_n")
    raise IllFormed("this has nothing to apply to")


# Sums, tensors and what only encloses


@builds(t.Group)
def _group(context: Context, node: t.Group) -> Expr:
    if node.wrapper == "reach" and isinstance(node.inside, t.Product):
        first, *others = map(context.build, node.inside.factors)
        if not first.is_scalar and all(other.is_scalar for other in others):
            raise IllFormed("scalars after a matrix stay outside the operator")  # as in tr A / n
    return context.build(node.inside)


@builds(t.Abbreviation)
def _abbreviation(context: Context, node: t.Abbreviation) -> Expr:
    return context.build(node.meaning)


@builds(t.Restricted)
def _restricted(context: Context, node: t.Restricted) -> Expr:
    a = context.build(node.inside)
    if context.scope.guesses and node.only != "square":
        return context.fit(a, SCALAR if node.only == "scalar" else (a.shape[0], ONE))
    a = context.square(a) if node.only == "square" else a
    fits = {"scalar": a.is_scalar, "vector": a.shape[1] == ONE, "square": a.shape[0] == a.shape[1]}
    if not fits[node.only]:
        raise unread(f"{node.function} of a {describe(a.shape)} matrix")
    return a


@builds(t.Sum)
def _sum(context: Context, node: t.Sum) -> Expr:
    terms = []
    for part, sign in zip(node.terms, node.signs, strict=True):
        is_negative = sign.count("-") == 1
        term = context.operand(part, t.Sum) if is_negative else context.placed(part)
        terms.append(term._replace(expr=negated(term.expr)) if is_negative else term)
    return e.add(*_alike(context, terms, e.add))


def _alike(context: Context, parts: list[Placed], join: Callable[[Expr, Expr], Expr]) -> list[Expr]:
    """Give operands one shape. Where they differ in a program, it stretches them."""
    try:
        return context.alike(parts, join)
    except IllFormed as error:
        is_stretched = any(ONE in shape for shape in error.shapes)
        if is_stretched and context.scope.dialect.is_code:
            raise unread("broadcasting, which joins arrays of different shapes") from None
        raise


@builds(t.Tensor)
def _tensor(context: Context, node: t.Tensor) -> Expr:
    if len({sign == r"\otimes" for sign in node.signs}) > 1:
        raise ambiguous(r"use brackets to say whether \otimes or \odot comes first")
    names = {x.name for x in map(t.bare, node.operands) if isinstance(x, t.Name)}
    if r"\circ" in node.signs and names & context.givens.parameters.keys():
        raise ambiguous(r"\circ may compose functions: write f(g(x)), or \odot")
    left, *others = (context.operand(part, t.Sum, t.Tensor) for part in node.operands)
    for right, sign in zip(others, node.signs, strict=True):
        if sign == r"\otimes":
            joined = e.kron(left.expr, right.expr)
        elif sign == "*" and (left.expr.is_scalar or right.expr.is_scalar):
            joined = context.product([left, right])
            context.as_read[node] = t.Product(node.operands, ("", "*"))
        else:
            joined = e.hadamard(*_alike(context, [left, right], e.hadamard))
        context.gauge.check(joined)
        left = Placed(joined, left.start, right.end)
    return left.expr


@builds(t.Fraction)
def _fraction(context: Context, node: t.Fraction) -> Expr:
    return context.quotient(context.build(node.above), context.build(node.below))


@builds(t.Root)
def _root(context: Context, node: t.Root) -> Expr:
    return e.sqrt(context.square(context.build(node.inside)))


@builds(t.Bracket)
def _bracket(context: Context, node: t.Bracket, script: t.Subscript | None = None) -> Expr:
    index = script.index if script else ""
    if node.opening != r"\langle":
        return blocks.listed(context, node) if node.separators else context.build(node.items[0])
    if not node.separators:
        context.notes[r"$\langle \cdot \rangle$ is read as an expectation."] = None
        return moments.moment(context, "E", [context.build(node.items[0])], [], index)
    if len(node.items) > 2:
        raise unread("angle brackets round more than two items")
    a, b = context.alike([*map(context.placed, node.items)], e.hadamard)
    if not script or index in ("F", "2"):
        return context.inner(a, b)
    weight = context.fit(context.build(context.rewrite(script.below)), (a.shape[0], a.shape[0]))
    if weight.is_scalar or a.shape[1] != ONE:
        raise unread("weighted inner products, except of two columns with a matrix as the weight")
    core = weight.args[0] if weight.op == "inverse" else weight
    declared = context.givens.declarations[core.data] if core.op == "variable" else None
    if not declared or "symmetric" not in declared.properties:
        advice = "books put either column first in a weighted inner product: write the product out"
        if context.choices.other("order of a weighted product", "rival", script, advice):
            a, b = b, a
    return e.matmul(e.transpose(a), weight, b)


# Operators


@builds(t.Apply)
def _apply(context: Context, node: t.Apply) -> Expr:
    operator, argument = node.operator, node.argument
    op = operator.op
    if op == SUM or (op == "sum" and set(indices_of(operator, argument)) - context.bound.keys()):
        return sums.summation(context, operator, argument)
    if op in notation.MOMENT_OPERATORS:
        return moments.applied(context, operator, argument)
    if operator.below:
        raise unread(f"a subscript on {op}")
    if op == "diag":
        is_size = context.scope.dialect.language == "R" and context.build(argument).is_scalar
        return e.identity(read_size(argument)) if is_size else blocks.diag(context, argument)
    a = context.operand(argument, *(LOOSE if op == D else ())).expr
    with context.blame(node.start, node.end, a):
        if op == "sum":  # As in MATLAB, this adds up each column, or else the one row.
            a = a if a.shape[0] != ONE else e.transpose(a)
            return e.matmul(e.transpose(e.ones(a.shape[0])), a)
        if op in ("trace", "det", "logdet", "sqrt", "adj"):
            a = context.square(a)
        if op in ("log", "exp") and not (a := context.fit(a, SCALAR)).is_scalar:
            raise unread("the exponential of a matrix" if op == "exp" else "the log of a matrix")
        return _OPERATORS[op](a)


# Scripts


def _base(context: Context, node: t.Script, is_swap: bool = False) -> Expr:
    """Build what a script stands on. With `is_swap`, its order beside a subscript would matter."""
    a = context.operand(node.base, *LOOSE).expr
    is_of_matrix = a.op == "entry" and ONE not in a.args[0].shape
    if is_swap and is_of_matrix and isinstance(node.base, t.Name | t.Subscript):
        raise ambiguous("either script may come first here: write [A^{-1}]_{ij} or (A_{ij})^{-1}")
    return a


@builds(t.Marked)
def _marked(context: Context, node: t.Marked) -> Expr:
    if node.mark == "*":
        raise unread("a star on anything but a name (complex matrices, or an optimum)")
    if node.mark not in notation.PSEUDO_INVERSES:
        raise ambiguous("this superscript is a label, not a power, so it belongs on a name")
    if (a := _base(context, node)).is_scalar:
        raise ambiguous("on a scalar this may be the positive part: write ^{-1}")
    return e.pinv(a)


@builds(t.Subscript)
def _subscript(context: Context, node: t.Subscript) -> Expr:
    if isinstance(node.base, t.Bracket) and node.base.opening == r"\langle":
        return _bracket(context, node.base, node)
    if "=" in node.index:
        return derivatives.at_point(context, node)
    a = context.build(node.base)
    if not (found := indices.entry(context, a, node.index)):
        raise IllFormed(f"this subscript names no entry of a {describe(a.shape)} matrix")
    return found


def _is_matrix_product(a: Expr) -> bool:
    """Tell whether a scalar is made of products such as x'Ay, which people do transpose."""
    if a.op in ("add", "scale", "transpose"):
        return (all if a.op == "add" else any)(map(_is_matrix_product, a.args))
    return a.op == "matmul"


@builds(t.Transpose)
def _transpose(context: Context, node: t.Transpose) -> Expr:
    is_inverse, typed = node.typed.startswith("-"), node.typed.lstrip("-")
    a = _base(context, node, is_swap=True)
    if isinstance(node.base, t.Number) and a.is_scalar and constant_value(a) in (1, 11):
        raise ambiguous(r"a plain 1 is a number: write \mathbf{1} or 1_n for each vector of ones")
    if not a.is_scalar or _is_matrix_product(a):
        context.transposing.add(typed)
    elif typed == "'":
        return derivatives.primed(context, node.base, a)
    elif typed == "T" and (power := indices.resolve(context, t.Name("T"))) and power.is_scalar:
        context.exponents["T"] = ambiguous(_EITHER_T).at(node)
        context.notes["$T$ above a scalar is read as an exponent."] = None
        return context.power(a, e.negate(power) if is_inverse else power)
    elif typed == "T" and not (a.op == "named" and _is_matrix_product(a.args[0])):
        message = r"T is not declared: add `% given T : positive integer`, or write ^\top"
        raise undeclared("T", message)
    return e.transpose(e.inverse(context.square(a)) if is_inverse else a)


@builds(t.Power)
def _power(context: Context, node: t.Power) -> Expr:
    base, inside = node.base, t.bare(node.exponent)
    is_e = isinstance(base, t.Name) and base.name == "e" and not is_declared("e", context.givens)
    known = names_of(context.givens).union(context.bound)
    if isinstance(inside, t.Name) and len(inside.name) == 1 and inside.name not in known:
        if inside.name == "t" and not is_e:
            return _small_t(context, node)
        if inside.name == "H":
            raise unread("complex matrices")
        raise not_declared(context, inside, "scalar" if is_e else "positive integer")
    exponent = context.build(node.exponent)
    if is_e:
        if not (exponent := context.fit(exponent, SCALAR)).is_scalar:
            raise unread("the exponential of a matrix")
        return e.exp(exponent)
    value = constant_value(exponent)
    norm = t.unwrapped(base) if isinstance(base, t.Group) else base
    if node.is_entrywise:
        context.as_read[node] = replace(node, is_entrywise=False)
    if isinstance(norm, t.Bars) and norm.is_norm and value and value % 2 == 0:
        return context.power(_squared_norm(context, norm), e.number(value / 2))
    a = _base(context, node, is_swap=value is not None and value < 0)
    if node.is_entrywise and not a.is_scalar:
        del context.as_read[node]
        if value not in (1, 2, 3, 4):
            raise unread("entrywise powers other than 2, 3 and 4")
        return reduce(e.hadamard, [a] * int(value))
    if not a.is_scalar and isinstance(inside, t.Sum) and e.size("T") in exponent.walk():
        context.exponents["T"] = ambiguous(_EITHER_T).at(node)  # as in A^T = A^{T-1} A
    with context.blame(node.start, node.end, a):
        return context.power(a, exponent)


def _small_t(context: Context, node: t.Power) -> Expr:
    """Read ^t as a transpose, provided that it also stands on a matrix that is not square."""
    a = _base(context, node)
    if a.shape[0] == a.shape[1] or context.scope.guesses:
        advice = "write ^T for a transpose, or add `% given t : positive integer`"
        context.exponents["t"] = ambiguous(f"^t may be a power or a transpose: {advice}").at(node)
    if a.shape[0] != a.shape[1]:
        context.transposing.add("t")
    context.as_read[node] = t.Transpose(node.base)
    return e.transpose(a)


# Bars


def _squared_norm(context: Context, node: t.Bars) -> Expr:
    a, index = context.unknowns.settled(context.build(node.inside)), node.index
    if index in ("F", "Fro", "fro") or (index in ("", "2") and ONE in a.shape):
        return context.inner(a, a)
    if index in ("", "2"):
        message = r"of the norms of a matrix, only \|A\|_F is read"
        raise IllFormed(message, cause="notation" if index else "ambiguous").at(node)
    if index in (r"\infty", "*", "inf") or index.isdigit() or node.below is None:
        raise unread(r"norms other than \|A\|_F, \|x\|_2 and \|x\|_V").at(node)
    symbols = list(t.walk(node.below))
    if len(symbols) > MAX_WEIGHT or any(isinstance(x, t.Bars) for x in symbols):
        raise PastLimit("this weight is past the limit for a subscript: give it a name").at(node)
    if (a := context.fit(a, (a.shape[0], ONE))).shape[1] != ONE:
        message = f"a weighted norm needs a column, not {describe(a.shape)}"
        raise IllFormed(message, shapes=(a.shape,)).at(node)
    weight = context.fit(context.build(context.rewrite(node.below)), (a.shape[0], a.shape[0]))
    with context.blame(node.start, node.end, a, weight):
        return e.matmul(e.transpose(a), weight, a)


@builds(t.Bars)
def _bars(context: Context, node: t.Bars) -> Expr:
    if node.is_norm:
        return e.sqrt(_squared_norm(context, node))
    a = context.square(context.build(node.inside))
    if a.is_scalar:
        return e.absolute(a)
    if ONE in a.shape:
        advice = r"for a length, write \|x\|"
        raise ambiguous(f"single bars are for a scalar or a square matrix: {advice}")
    return e.det(a)
