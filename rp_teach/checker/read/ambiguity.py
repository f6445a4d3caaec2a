"""Factors side by side that the grammar would multiply, though the writer may mean otherwise."""

from rp_teach.checker.read.bounds import Gauge
from rp_teach.checker.read.grammar import Part, head, innermost, kind, span
from rp_teach.checker.terms.claims import Givens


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
        is_call = bracket is right and (is_list or (is_scalar and kind(inside) == "name"))
    advice = f"define it as {f}({x}) := ..., or write \\cdot"
    return f"{f}({x}) could be a product or a function: {advice}" if is_call else ""
