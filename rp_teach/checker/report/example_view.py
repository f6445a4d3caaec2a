"""An exact example, as HTML and as text."""

from __future__ import annotations

from typing import TYPE_CHECKING

import sympy

from rp_teach.checker.report.markup import item, line, math, words

if TYPE_CHECKING:
    from rp_teach.checker.report.verdict import Example

LARGEST_SHOWN = 16  # rows or columns
LONGEST_NUMBER = 40  # digits


def assignments(example: Example) -> list[tuple[str, sympy.Matrix]]:
    """Return the sizes and matrices that bear on the step."""
    sizes = [(k, sympy.Matrix([n])) for k, n in example.sizes.items() if k in example.relevant]
    return sizes + [(k, A) for k, A in example.matrices.items() if k in example.relevant]


def sides(example: Example) -> list[tuple[str, sympy.Matrix | None]]:
    """Return a label for each side, with its value."""
    labels = []
    for side, value in zip(("left", "right"), example.values, strict=True):
        spanned = example.spans and value is not None and value.cols
        labels.append((f"{side} side" + (" is spanned by" if spanned else ""), value))
    return labels


def stand_in(A: sympy.Matrix | None) -> str:
    """Return words to show in place of a value that cannot be written out, or ""."""
    if A is None:
        return "does not exist"
    if not A.cols:
        return "is the zero space"
    if max(A.shape) > LARGEST_SHOWN:
        return f"is {A.rows} x {A.cols}, too large to show"
    numbers = [number for entry in A for number in entry.atoms(sympy.Rational)]
    if any(max(abs(number.p), number.q) >= 10**LONGEST_NUMBER for number in numbers):
        return "has numbers too long to show"
    return ""


def as_html(example: Example, heading: str) -> str:
    given = [
        item(math(name) + " " + phrase if (phrase := stand_in(A)) else _equals(name, A))
        for name, A in assignments(example)
    ]
    values = []
    for label, value in sides(example):
        shown = stand_in(value) or math(
            _bracketed(value) if example.spans else f"= {_latex(value)}"
        )
        values.append(item(f"{label} {shown}"))
    opening = line(f"{heading}Take&ensp;{' '.join(given)}") if given else ""
    finding = ("" if given else heading) + words(example.finding)
    together = f'<span style="display:inline-block">{" ".join(values)}</span>'
    return opening + line(f"{finding}&ensp; {together}")


def _equals(name: str, A: sympy.Matrix) -> str:
    return math(f"{name} = {_latex(A)}")


def _latex(A: sympy.Matrix) -> str:
    return sympy.latex(A[0]) if A.shape == (1, 1) else _bracketed(A)


def _bracketed(A: sympy.Matrix) -> str:
    rows = [" & ".join(sympy.latex(entry) for entry in row) for row in A.tolist()]
    return r"\begin{bmatrix}" + r" \\ ".join(rows) + r"\end{bmatrix}"


def as_text(example: Example) -> list[str]:
    lines = [", ".join(_stated(*pair, "=") for pair in assignments(example)), example.finding]
    sign = "" if example.spans else "="
    return lines + ["  " + _stated(label, value, sign) for label, value in sides(example)]


def _stated(name: str, A: sympy.Matrix | None, sign: str) -> str:
    if phrase := stand_in(A):
        return f"{name} {phrase}"
    assert A is not None
    return " ".join(filter(None, [name, sign, str(A[0] if A.shape == (1, 1) else A.tolist())]))
