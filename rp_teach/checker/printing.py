"""Write an expression as LaTeX that reads back to the same value."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from typing import assert_never

from rp_teach.checker.operators import OPERATORS
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.claims import Relation
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import ONE, SCALAR, Size

# How tightly a piece of LaTeX holds together, loosest first.
_SUM, _TENSOR, _PRODUCT, _PREFIX, _POSTFIX, _ATOM = range(6)
_SIGNS = {"=": "=", "!=": r"\neq", "<=": r"\le", "<": "<"}
_LOEWNER = {"<=": r"\preceq", "<": r"\prec"}
_MIRRORS = {r"\le": r"\ge", "<": ">", r"\preceq": r"\succeq", r"\prec": r"\succ"}


def to_latex(expr: Expr) -> str:
    """Return tidy LaTeX for `expr`. A defined name is written as its name."""
    return _write(expr)[0]


def as_factor(expr: Expr) -> str:
    """Return LaTeX for `expr`, in brackets if it needs them in a product."""
    return _at(_PRODUCT, expr) if expr.op != "differential" else f"({to_latex(expr)})"


def relation_to_latex(relation: Relation) -> str:
    """Return a relation with the sign that suits its sides. An order with 0 has the 0 last."""
    left, right = ("0" if side.op == "zero" else to_latex(side) for side in relation.sides)
    sign = _SIGNS[relation.sign]
    if relation.sign in _LOEWNER and not relation.left.is_scalar:
        sign = _LOEWNER[relation.sign]
    if relation.sign == "<=" and relation.left.op == "colsp":
        sign = r"\subseteq"
    if left == "0" and sign in _MIRRORS:
        return f"{right} {_MIRRORS[sign]} 0"
    return f"{left} {sign} {right}"


def with_indices(family: str, indices: Sequence[str]) -> str:
    """Return the name of a family with other indices in its subscript, or else in its label."""
    script = ("," if any(len(index) > 1 for index in indices) else "").join(indices)
    if below := re.search(r"_(\{[^{}]*\}|\\[A-Za-z]+|.)", family):
        return f"{family[: below.start()]}_{_script(script)}{family[below.end() :]}"
    return f"{family.partition('^')[0]}^{{({script})}}"


def _at(level: int, expr: Expr) -> str:
    latex, own = _write(expr)
    return latex if own >= level else f"({latex})"


def _script(latex: str) -> str:
    return latex if len(latex) == 1 else f"{{{latex}}}"


def _size(size: Size) -> str:
    return size.written(" ")


def _side_by_side(factors: list[Expr]) -> str:
    words: list[str] = []
    for previous, factor in zip([None, *factors], factors, strict=False):
        latex = _at(_PREFIX, factor)
        # A gradient would take in what follows it, and a power of d needs its brackets too.
        if factor.op in ("gradient", "differential") and len(factors) > 1:
            latex = f"({latex})"
        if previous is not None and OPERATORS[previous.op].function and latex[0] == "(":
            words[-1] = f"({words[-1]})"  # So that it plainly stops short of this bracket.
        looks_like_call = previous is not None and previous.op == "named" and previous.is_scalar
        if words and (
            latex[0].isdigit() or words[-1] == "d" or (looks_like_call and latex[0] == "(")
        ):
            words.append(r"\cdot")
        words.append(latex)
    return " ".join(words)


def _with_powers(scalars: list[Expr]) -> list[Expr]:
    return [e.power(scalar, count) for scalar, count in Counter(scalars).items()]


def _as_norm(expr: Expr) -> str:
    """Write tr(A'A), x'x or x'Vx as a squared norm, if that spares writing a sum twice."""
    product = expr.args[0] if expr.op == "trace" else expr
    first, *weight, last = product.args if product.op == "matmul" else (expr, expr)
    if last.op not in ("add", "scale", "matmul") or first != e.transpose(last):
        return ""
    if not weight:
        return rf"\|{to_latex(last)}\|{'_F' if expr.op == 'trace' else ''}^2"
    if product.is_scalar and [part.op for part in weight] == ["variable"] and weight[0].data != "F":
        return rf"\|{to_latex(last)}\|_{_script(weight[0].data)}^2"
    return ""


def _product(expr: Expr) -> tuple[str, int]:
    """Write a product with its numbers multiplied out and its reciprocals under one bar."""
    number, above, below, matrices = Fraction(1), list[Expr](), list[Expr](), list[Expr]()
    stack = [expr]
    while stack:
        part = stack.pop()
        if part.op == "scale":
            stack.extend(reversed(part.args))
        elif part.op == "number":
            number *= part.data
        elif part.op == "inverse" and part.is_scalar and part.args[0].op != "differential":
            below.append(part.args[0])
        elif part.op == "matmul" and not part.is_scalar:
            stack.extend(reversed(part.args))
        else:
            (above if part.is_scalar else matrices).append(part)
    for size in [part for part in below if part.op == "size"]:
        if size in above:  # A size is never 0, so it cancels.
            above.remove(size)
            below.remove(size)
    sign, number = "-" if number < 0 else "", abs(number)
    if number.denominator != 1:
        below.insert(0, e.number(number.denominator))
    if below:  # Only single letters go above the bar; traces and the like follow it.
        matrices = [part for part in above if part.args and part.op != "named"] + matrices
        above = [part for part in above if not part.args or part.op == "named"]
    if number.numerator != 1 or not (above or (matrices and not below)):
        above.insert(0, e.number(number.numerator))
    above, below = _with_powers(above), _with_powers(below)
    if below:
        top, bottom = (to_latex(p[0]) if len(p) == 1 else _side_by_side(p) for p in (above, below))
        factors = [e.variable(rf"\frac{{{top}}}{{{bottom}}}", SCALAR), *matrices]
    else:
        factors = above + matrices
    if len(factors) == 1 and not sign and not below:
        return _write(factors[0])
    if len(factors) == 1:
        return sign + _at(_TENSOR, factors[0]), _SUM if sign else _PREFIX
    return sign + _side_by_side(factors), _SUM if sign else _PRODUCT


def _sum(terms: tuple[Expr, ...]) -> str:
    latex = to_latex(terms[0])
    for term in terms[1:]:
        written = to_latex(term)
        latex += f" - {written[1:]}" if written.startswith("-") else f" + {written}"
    return latex


def _raised(base: Expr, script: str) -> tuple[str, int]:
    latex = _at(_ATOM, base)
    has_script = base.op in ("variable", "named", "member") and re.search(r"['^]", latex)
    looks_like_ones = (latex, script) == ("1", r"\top")
    if has_script or looks_like_ones or base.op == "entry" or OPERATORS[base.op].function:
        latex = f"({latex})"
    return f"{latex}^{script}", _POSTFIX


def _entry(a: Expr, *units: Expr) -> str:
    indices = [str(unit.data) for unit in units if unit.shape[0] != ONE]
    if not indices:
        return f"({to_latex(a)})"
    if a.op == "identity":
        return with_indices(r"\delta_i", indices)
    is_letter = a.op in ("variable", "named") and re.fullmatch(r"\\?[A-Za-z]+|\\\w+\{.*\}", a.data)
    is_plain = is_letter and not any(index.isdigit() for index in indices)
    return (a.data if is_plain else f"[{to_latex(a)}]") + with_indices("_i", indices)


def _moment(word: str, of: Sequence[Expr], given: Sequence[Expr]) -> tuple[str, int]:
    inside = r" \mid ".join(", ".join(map(to_latex, part)) for part in (of, given) if part)
    return (
        rf"\mathbb{{E}}[{inside}]" if word == "E" else rf"\operatorname{{{word}}}({inside})",
        _ATOM,
    )


def _jacobian(y: Expr, x: Expr) -> str:
    below = x.data if x.is_scalar else _raised(x, r"\top")[0]
    return rf"\frac{{\partial {_at(_POSTFIX, y)}}}{{\partial {below}}}"


def _call(expr: Expr) -> str:
    """Write a function without a formula, with a prime or a gradient wherever that is custom."""
    f, x, *directions = expr.args
    arguments = [part.args[0] for part in x.args] if expr.data > 1 else [x]
    name, point = e.function_name(f), f"({', '.join(map(to_latex, arguments))})"
    if not directions:
        return name + point
    if expr.is_scalar and x.is_scalar:
        steps = "".join(" " + _at(_POSTFIX, v) for v in directions if v != e.number(1))
        derivative = name + "'" * len(directions) + point
        return f"({derivative}{steps})" if steps else derivative
    if expr.is_scalar and expr.data == 1 and x.shape[1] == ONE and not directions[2:]:
        row = _raised(directions[0], r"\top")[0]
        if directions[1:]:
            return rf"({row} (\nabla^2 {name}{point}) {_at(_POSTFIX, directions[1])})"
        return rf"({row} \nabla {name}{point})"
    order = f"^{len(directions)}" if directions[1:] else ""
    return rf"\mathrm{{D}}{order} {name}{point}[{', '.join(map(to_latex, directions))}]"


def _derivative_at(expr: Expr) -> str:
    """Write the gradient or the Hessian of a function without a formula, at a point."""
    f, order = expr.args[0], 0
    while f.op in ("gradient", "jacobian"):
        f, order = f.args[0], order + 1
    is_function = f.op == "named" and f.is_scalar and f.args[0].op == "call"
    if not (is_function and f.args[0].args[1:] == expr.args[1:-1] and order in (1, 2)):
        return ""
    return rf"\nabla{'^2' if order == 2 else ''} {f.data}({to_latex(expr.args[2])})"


def _write(expr: Expr) -> tuple[str, int]:
    op, args = expr.op, expr.args
    if op in ("trace", "matmul") and expr.is_scalar and (norm := _as_norm(expr)):
        return norm, _POSTFIX
    if function := OPERATORS[op].function:
        return f"{function.latex}({to_latex(args[0])})", _ATOM
    match op:
        case "variable" | "named" | "size":
            return expr.data, _ATOM
        case "number" if expr.data.denominator == 1 and expr.data >= 0:
            return str(expr.data), _ATOM
        case "number" | "scale":
            return _product(expr)
        case "pi":
            return r"\pi", _ATOM
        case "identity":
            return f"I_{_script(_size(expr.shape[0]))}", _ATOM
        case "ones":
            return rf"\mathbb{{1}}_{_script(_size(expr.shape[0]))}", _ATOM
        case "zero":
            rows, columns = (f"({_size(n)})" if n.terms[1:] else _size(n) for n in expr.shape)
            return "0" if expr.is_scalar else rf"0_{{{rows} \times {columns}}}", _ATOM
        case "add":
            return _sum(args), _SUM
        case "matmul":
            return (_side_by_side(list(args)), _PRODUCT) if expr.is_scalar else _product(expr)
        case "kron" | "hadamard":
            sign = r" \otimes " if op == "kron" else r" \odot "
            return sign.join(_at(_PREFIX, arg) for arg in args), _TENSOR
        case "transpose" if args[0].op == "inverse" and not expr.is_scalar:
            return _raised(args[0].args[0], r"{-\top}")
        case "transpose":
            return _raised(args[0], r"\top")
        case "inverse" if expr.is_scalar and args[0].op != "differential":
            return _product(expr)
        case "inverse" if args[0].op == "sqrt":
            return _raised(args[0].args[0], "{-1/2}")
        case "inverse":
            return _raised(args[0], "{-1}")
        case "pinv":
            return _raised(args[0], "+")
        case "power" if args[0].op == "inverse" and expr.data:
            return _raised(args[0].args[0], f"{{-{expr.data}}}")
        case "power":
            return _raised(args[0], _script(str(expr.data)))
        case "size_power":
            exponent, is_plain = to_latex(args[1]), expr.is_scalar and not args[0].args
            is_transpose = exponent == "-T" or (exponent == "T" and not is_plain)
            return _raised(args[0], _script(exponent + r" \cdot 1" * is_transpose))
        case "sqrt" if expr.is_scalar:
            return rf"\sqrt{{{to_latex(args[0])}}}", _PREFIX
        case "sqrt":
            return _raised(args[0], "{1/2}")
        case "abs":
            return rf"\lvert {to_latex(args[0])} \rvert", _ATOM
        case "block":
            lines = (" & ".join(map(to_latex, row)) for row in e.block_rows(expr))
            return r"\begin{bmatrix} " + r" \\ ".join(lines) + r" \end{bmatrix}", _ATOM
        case "unit":
            return f"e_{_script(str(expr.data))}", _ATOM
        case "entry":
            return _entry(*args), _ATOM
        case "member":
            return with_indices(args[0].data, [str(unit.data) for unit in args[1:]]), _ATOM
        case "sum":
            limits = f"_{{{args[1].data}=1}}^{{{_size(args[1].shape[0])}}}"
            return rf"\sum{limits} {_at(_PRODUCT, args[0])}", _TENSOR
        case "diag" | "diagonal":
            return rf"\operatorname{{diag}}({to_latex(args[0])})", _ATOM
        case "adjugate":
            return rf"\operatorname{{adj}}({to_latex(args[0])})", _ATOM
        case "expectation":
            return _moment("E", args[:1], args[1:])
        case "covariance" if args[0] == args[1]:
            return _moment("Var", args[:1], args[2:])
        case "covariance":
            return _moment("Cov", args[:2], args[2:])
        case "differential":
            is_plain = args[0].op in ("variable", "named")
            return r"\mathrm{d}" + (args[0].data if is_plain else f"({to_latex(args[0])})"), _PREFIX
        case "gradient":
            is_word = args[0].op in ("variable", "named") or OPERATORS[args[0].op].function
            of = f" {to_latex(args[0])}" if is_word else f"({to_latex(args[0])})"
            return rf"\nabla_{_script(args[1].data)}{of}", _PREFIX
        case "jacobian":
            return _jacobian(*args), _PREFIX
        case "call":
            return _call(expr), _POSTFIX
        case "at" if named := _derivative_at(expr):
            return named, _PREFIX
        case "at":
            pairs = zip(args[1::2], args[2::2], strict=True)
            point = ", ".join(f"{x.data} = {to_latex(value)}" for x, value in pairs)
            return rf"\left[{to_latex(args[0])}\right]_{{{point}}}", _PREFIX
        case "trace" | "vec" | "det" | "log" | "exp" | "rank" | "colsp":
            raise AssertionError(f"{op} has no word in the table of operators")
        case _:
            assert_never(op)
