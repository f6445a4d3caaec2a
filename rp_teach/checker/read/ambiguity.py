"""Text that the grammar reads in one way, though the writer may mean another."""

from rp_teach.checker.read.algebra import constant_value
from rp_teach.checker.read.bounds import Gauge
from rp_teach.checker.read.grammar import Part, head, innermost, kind, span
from rp_teach.checker.read.names import as_token
from rp_teach.checker.terms.claims import Givens
from rp_teach.checker.terms.expr import Expr

_NOISES = frozenset([*"euv", r"\epsilon", r"\varepsilon", r"\eta", r"\nu", r"\xi"])


def _is_subtracted(term: Expr) -> bool:
    return term.op == "scale" and (constant_value(term.args[0]) or 0) < 0


def observed_in(f: Expr, x: Expr, givens: Givens) -> str:
    """Return a name in f that is defined by x, but may be data that stay still as x moves.

    That is the y of a model y := X x + u, in a loss that also has an x of its own. A model is
    known by its noise, or by a term that the loss repeats.
    """

    def is_noise(term: Expr) -> bool:
        if term.op == "scale":
            return is_noise(term.args[1])
        variable = term.args[0] if term.op in ("member", "entry") else term
        if variable.op != "variable" or variable == x:
            return False
        is_random = "random" in givens.declarations[variable.data].properties
        return is_random or as_token(variable.data).value in _NOISES

    for name in (node for node in f.walk() if node.op == "named"):
        if name.args[0].op != "add" or name.data in givens.parameters or name == f:
            continue
        if len(name.args[0].args) == 2 and any(map(_is_subtracted, name.args[0].args)):
            continue  # a residual
        moving = {term for term in name.args[0].args if x in term.walk()}
        outside, waiting = {name}, [f] if moving else []
        while waiting:
            if (node := waiting.pop()) not in outside:
                outside.add(node)
                waiting += node.args
        if x in outside and (any(map(is_noise, name.args[0].args)) or (moving - {x}) & outside):
            return str(name.data)
    return ""


def doubt_about(left: Part, right: Part, givens: Givens, gauge: Gauge) -> str:
    """Return why `left right` is not safely a product, or "" if it is."""
    touch, following = span(left)[1] == span(right)[0], innermost(right)
    if kind(following) == "number" and (kind(left) == "number" or (touch and kind(left) == "name")):
        return r"write \cdot for a product here, or _ for a subscript"  # 1 000, or A1

    operator, last = "", left  # the innermost operator without brackets, and its operand
    while kind(last) in ("apply", "gradient") and kind(last.children[0]) != "APPLY":
        operator = last.children[0].value.value if kind(last) == "apply" else ""
        last = last.children[1]
    is_number = kind(last) == "number" or (kind(last) == "fraction" and operator == "d")
    names_touch = touch and kind(innermost(last)) == kind(following) == "name"
    if operator and (is_number or (names_touch and operator != "d")):
        return f"put brackets round what {operator} applies to"  # det 2A, or tr AB

    is_function = kind(last) == "name" and head(last).name in givens.parameters
    if kind(following) in ("bracket", "blocks") and (head(following).value == "(" or is_function):
        return _as_function(last, right, givens, gauge)
    return ""


def _as_function(left: Part, right: Part, givens: Givens, gauge: Gauge) -> str:
    """Return why `left(right)` may be a function at a point, or "" if it is not."""
    bracket = innermost(right)
    inside = bracket.children[1]
    is_list, is_lone = kind(bracket) == "blocks", kind(inside) in ("name", "number")
    if kind(left) == "bracket" and kind(left.children[1]) == "gradient" and (is_lone or is_list):
        return r"this bracket may be a point or a factor: write \nabla f(...), or \cdot"
    if kind(left) != "name" or not (is_lone or is_list):
        return ""
    f, x = head(left).name, "x" if is_list else head(inside).name
    if f in givens.definitions:
        body, argument = givens.definitions[f].right, givens.declarations.get(x)
        is_scalar = kind(inside) == "number" or (argument and argument.variable.is_scalar)
        is_call = (
            is_scalar or x in gauge.check(body).variables or (body.is_scalar and bracket is right)
        )
    else:
        is_scalar = f in givens.declarations and givens.declarations[f].variable.is_scalar
        is_scalar |= f in ("I", r"\pi")
        is_call = bracket is right and (is_list or (is_scalar and kind(inside) == "name"))
        # Nobody brackets a lone scalar to multiply by it: A(t), x(0).
        argument = givens.declarations.get(x)
        is_point = kind(inside) == "number" or (argument and argument.variable.is_scalar)
        is_call |= bool(is_point) and f not in givens.sizes
    advice = f"define it as {f}({'t' if kind(inside) == 'number' else x}) := ..., or write \\cdot"
    return f"{f}({x}) could be a product or a function: {advice}" if is_call else ""
