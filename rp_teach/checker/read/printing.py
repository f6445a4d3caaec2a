"""Write an expression as LaTeX that reads back to the same value."""

from __future__ import annotations

from collections import Counter
from fractions import Fraction

from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import SCALAR, Size

# How tightly a piece of LaTeX holds together, loosest first.
_SUM, _TENSOR, _PRODUCT, _PREFIX, _POSTFIX, _ATOM = range(6)
_FUNCTIONS = {
    "trace": r"\operatorname{tr}",
    "vec": r"\operatorname{vec}",
    "rank": r"\operatorname{rank}",
    "colsp": r"\operatorname{colsp}",
    "det": r"\det",
    "log": r"\log",
}


def to_latex(expr: Expr) -> str:
    """Return tidy LaTeX for `expr`. A defined name is written as its name."""
    return _write(expr)[0]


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
    if base.op in ("variable", "named") and "^{" in latex:
        latex = f"({latex})"  # The name has a superscript of its own.
    return f"{latex}^{script}", _POSTFIX


def _write(expr: Expr) -> tuple[str, int]:
    op, args = expr.op, expr.args
    if op in ("variable", "named", "size"):
        return expr.data, _ATOM
    if op == "number" and expr.data.denominator == 1 and expr.data >= 0:
        return str(expr.data), _ATOM
    if op in ("number", "scale") or (
        op == "inverse" and expr.is_scalar and args[0].op != "differential"
    ):
        return _product(expr)
    if op in ("trace", "matmul") and expr.is_scalar and (norm := _as_norm(expr)):
        return norm, _POSTFIX
    if op == "identity":
        return f"I_{_script(_size(expr.shape[0]))}", _ATOM
    if op == "ones":
        return rf"\mathbb{{1}}_{_script(_size(expr.shape[0]))}", _ATOM
    if op == "zero":
        rows, columns = map(_size, expr.shape)
        return "0" if expr.is_scalar else rf"0_{{{rows} \times {columns}}}", _ATOM
    if op == "add":
        return _sum(args), _SUM
    if op == "matmul":
        return (_side_by_side(list(args)), _PRODUCT) if expr.is_scalar else _product(expr)
    if op in ("kron", "hadamard"):
        sign = r" \otimes " if op == "kron" else r" \odot "
        return sign.join(_at(_PREFIX, arg) for arg in args), _TENSOR
    if op == "transpose" and args[0].op == "inverse" and not expr.is_scalar:
        return _raised(args[0].args[0], r"{-\top}")
    if op == "transpose":
        return _raised(args[0], r"\top")
    if op == "inverse":
        return _raised(args[0], "{-1}")
    if op == "power" and args[0].op == "inverse" and expr.data:
        return _raised(args[0].args[0], f"{{-{expr.data}}}")
    if op == "power":
        return _raised(args[0], _script(str(expr.data)))
    if op == "size_power":
        exponent = to_latex(args[1])  # ^T would be a transpose.
        return _raised(args[0], _script(exponent + r" \cdot 1" * (exponent in ("T", "-T"))))
    if op == "sqrt":
        return rf"\sqrt{{{to_latex(args[0])}}}", _PREFIX
    if op == "differential":
        is_plain = args[0].op in ("variable", "named")
        return r"\mathrm{d}" + (args[0].data if is_plain else f"({to_latex(args[0])})"), _PREFIX
    if op == "gradient":
        is_plain = args[0].op in ("variable", "named", *_FUNCTIONS)
        function = f" {to_latex(args[0])}" if is_plain else f"({to_latex(args[0])})"
        return rf"\nabla_{_script(args[1].data)}{function}", _PREFIX
    return f"{_FUNCTIONS[op]}({to_latex(args[0])})", _ATOM
