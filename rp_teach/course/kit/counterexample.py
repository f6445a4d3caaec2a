"""Marking a counterexample, in exact arithmetic."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from rp_teach.course.kit.marks import MARKED, WAITING, Mark
from rp_teach.course.kit.properties import Property, first_failure, with_evidence

Shape = tuple[int | str, int | str]
Unknowns = Mapping[str, Shape | None]

LARGEST_SIDE = 12
MOST_DIGITS = 30
MOST_TYPED_DIGITS = 12  # A float with more has been computed, and so rounded.

_ROUNDED = (
    "Your example has entries that were rounded in floating point, so the exact test cannot tell "
    "whether it is right. Use whole numbers or fractions, and do the arithmetic in sympy."
)


def mark_counterexample(example: Any, unknowns: Unknowns, conditions: Sequence[Property]) -> Mark:
    """Test the conditions in exact arithmetic, on sympy matrices and rationals."""
    import sympy

    if not isinstance(example, dict) or set(example) != set(unknowns):
        return Mark(0, f"Give a dict with exactly the keys {', '.join(map(repr, unknowns))}.")
    sizes: dict[str, int] = {}
    exact, rounded = {}, False
    for name, shape in unknowns.items():
        try:
            entries = _entries(example[name], shape or (1, 1), sizes)
            matrix = sympy.Matrix([[_rational(entry) for entry in row] for row in entries])
        except ValueError as error:
            return Mark(0, f"`{name}` {error}.")
        exact[name] = matrix if shape else matrix[0, 0]
        rounded |= any(_is_rounded(entry) for row in entries for entry in row)
    if failed := first_failure(conditions, (), exact):
        if rounded and failed.status == MARKED:
            doubt = f"Rounding may be all that is wrong. {failed.message.splitlines()[0]}"
            return Mark(0, _ROUNDED, WAITING, doubt)
        shown = r", \quad ".join(f"{name} = {sympy.latex(item)}" for name, item in exact.items())
        return with_evidence(failed, f"Your example was\n\n$$\n{shown}\n$$")
    return Mark(1, "Your example meets every condition, in exact arithmetic.")


def _entries(value: Any, shape: Shape, sizes: dict[str, int]) -> list[list[Any]]:
    """Return the rows of a matrix of that shape. A size letter takes the first size it meets."""
    entries = _listed(value) or [value]
    if all(_listed(entry) is None for entry in entries):
        entries = [entries] if shape[0] == 1 else [[entry] for entry in entries]
    matrix = [_listed(row) or [] for row in entries]
    size = len(matrix), len(matrix[0])
    if any(len(row) != size[1] for row in matrix):
        raise ValueError("must have rows of one length")
    if not all(1 <= side <= LARGEST_SIDE for side in size):
        raise ValueError(f"must be a matrix with 1 to {LARGEST_SIDE} rows and columns")
    rows, columns = (
        sizes.setdefault(side, found) if isinstance(side, str) else side
        for side, found in zip(shape, size, strict=True)
    )
    if size != (rows, columns):
        raise ValueError(f"must be {rows} x {columns}, not {size[0]} x {size[1]}")
    return matrix


def _listed(value: Any) -> list[Any] | None:
    """Return the items of a list, tuple, array or table, or None for anything else."""
    value = value.to_numpy() if hasattr(value, "to_numpy") else value
    value = value.tolist() if hasattr(value, "tolist") else value
    return list(value) if isinstance(value, list | tuple) else None


def _is_rounded(entry: Any) -> bool:
    """Say whether it is a float that is neither a short decimal nor a simple fraction."""
    if not isinstance(entry, float) or float(f"{entry:.{MOST_TYPED_DIGITS}g}") == entry:
        return False
    return float(Fraction(entry).limit_denominator(10**6)) != entry


def _rational(entry: Any) -> Fraction:
    """Read a float as the student meant it: 0.1 is 1/10, and 1/3 and 1 - 2/3 are a third."""
    if isinstance(entry, float) and math.isfinite(entry):
        simple = Fraction(entry).limit_denominator(10**6)
        noise = 1e-14 * max(1, abs(entry)) if _is_rounded(entry) else 0
        entry = simple if abs(float(simple) - entry) <= noise else Fraction(str(entry))
    if not isinstance(entry, int | Fraction):
        raise ValueError("must hold whole numbers or fractions")
    if max(abs(entry.numerator), entry.denominator) >= 10**MOST_DIGITS:
        raise ValueError(f"has an entry with more than {MOST_DIGITS} digits")
    return Fraction(entry)
