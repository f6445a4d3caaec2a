"""The words and choices that the two views share."""

from __future__ import annotations

from typing import TYPE_CHECKING

import sympy

if TYPE_CHECKING:
    from rp_teach.checker.report.verdict import Example, Verdict

LARGEST_SHOWN = 16  # rows or columns
LONGEST_NUMBER = 40  # digits
USED, ASSUMED = "Givens used", "Assumed invertible"
REMAINDER = "Left minus right reduces to"


def explained(verdict: Verdict) -> list[Verdict]:
    """Return the steps that get an explanation of their own."""
    return [step for step in verdict.steps if not step]


def tried(verdict: Verdict) -> str:
    """Say what the search has shown about an undecided step."""
    if verdict.status != "undecided" or not verdict.tried:
        return ""
    count = "1 exact example" if verdict.tried == 1 else f"{verdict.tried:,} exact examples"
    return f"It holds in the {count} tried, which is no proof."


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
