"""Factors side by side that the grammar would multiply, though the writer may mean otherwise."""

from rp_teach.checker.read.bounds import Gauge
from rp_teach.checker.read.grammar import Part, innermost, kind, span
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

    if (kind(last), kind(following)) == ("name", "bracket") and kind(
        following.children[1]
    ) == "name":
        f, x = last.children[0].value.name, following.children[1].children[0].value.name
        body = givens.definitions[f].right if f in givens.definitions else None
        if body and body.is_scalar and x in gauge.check(body).variables:
            return f"{f}({x}) could be a product: define it as {f}({x}) := ..., or write \\cdot"
    return ""
