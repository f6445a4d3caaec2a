"""Marking by properties: of a function's results, of a computed value, or of a counterexample."""

import inspect
import math
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from rp_teach.course.answers import Answer
from rp_teach.course.marks import Mark, NoResult, verbatim

Property = Callable[..., Any]
Cases = Callable[[np.random.RandomState], Iterable[dict[str, Any]]]
Unknowns = Mapping[str, tuple[int | str, int | str] | None]

LARGEST_SIDE = 12
MOST_DIGITS = 30


def describe(prop: Property) -> str:
    """Return what the property asks for: the first paragraph of its docstring."""
    return " ".join((inspect.getdoc(prop) or prop.__name__).split("\n\n")[0].split())


def first_failure(
    properties: Sequence[Property], result: tuple[Any, ...], inputs: Mapping[str, Any]
) -> str | None:
    """Name the first property that does not hold, with its hint. Each takes the inputs it names."""
    for prop in properties:
        wanted = inspect.signature(prop).parameters
        takes_all = any(p.kind is p.VAR_KEYWORD for p in wanted.values())
        chosen = {name: item for name, item in inputs.items() if takes_all or name in wanted}
        inspect.signature(prop).bind(*result, **chosen)  # A fault here is the master's.
        try:
            with warnings.catch_warnings(action="ignore"):
                holds = bool(prop(*result, **chosen))
        except Exception:  # An answer of the wrong kind can break a property in any way.
            holds = False
        if not holds:
            hint = (inspect.getdoc(prop) or "").partition("\n\n")[2]
            return f"**This must hold, and does not:** {describe(prop)}\n\n{hint}".strip()
    return None


def mark_function(
    answer: Answer, properties: Sequence[Property], cases: Iterable[dict[str, Any]]
) -> Mark:
    """Call the function on each case, passing its values in order, and test every result."""
    count = 0
    for count, inputs in enumerate(cases, 1):  # noqa: B007
        try:
            result = answer.call(list(inputs.values()))
        except NoResult as error:
            return Mark(0, f"{error}\n\nThe input was:{_listing(inputs)}", error.status)
        if problem := first_failure(properties, (result,), inputs):
            shown = _listing({"result": result})
            return Mark(0, f"{problem}\n\nOn the input{_listing(inputs)}you returned{shown}")
    if not count:
        raise ValueError("a check's cases gave no input")
    return Mark(1, f"Every property holds on {count} inputs.")


def mark_value(value: Any, properties: Sequence[Property]) -> Mark:
    if problem := first_failure(properties, (value,), {}):
        return Mark(0, f"{problem}\n\nYour answer was{_listing({'answer': value})}")
    return Mark(1, "Every property holds.")


def mark_counterexample(example: Any, unknowns: Unknowns, conditions: Sequence[Property]) -> Mark:
    """Test the conditions in exact arithmetic, on sympy matrices and rationals."""
    import sympy

    if not isinstance(example, dict) or set(example) != set(unknowns):
        return Mark(0, f"Give a dict with exactly the keys {', '.join(map(repr, unknowns))}.")
    sizes: dict[str, int] = {}
    exact = {}
    for name, shape in unknowns.items():
        try:
            entries = _entries(example[name], shape or (1, 1), sizes)
            matrix = sympy.Matrix([[_rational(entry) for entry in row] for row in entries])
        except ValueError as error:
            return Mark(0, f"`{name}` {error}.")
        exact[name] = matrix if shape else matrix[0, 0]
    if problem := first_failure(conditions, (), exact):
        shown = r", \quad ".join(f"{name} = {sympy.latex(item)}" for name, item in exact.items())
        return Mark(0, f"{problem}\n\nYour example was\n\n$$\n{shown}\n$$")
    return Mark(1, "Your example meets every condition, in exact arithmetic.")


def _entries(value: Any, shape: tuple[int | str, int | str], sizes: dict[str, int]) -> np.ndarray:
    """Return the value as a matrix of that shape. A size letter takes the first size it meets."""
    entries = np.array(value, dtype=object)
    if entries.ndim < 2:
        entries = entries.reshape((1, -1) if shape[0] == 1 else (-1, 1))
    if entries.ndim > 2 or not all(1 <= side <= LARGEST_SIDE for side in entries.shape):
        raise ValueError(f"must be a matrix with 1 to {LARGEST_SIDE} rows and columns")
    rows, columns = (
        sizes.setdefault(side, found) if isinstance(side, str) else side
        for side, found in zip(shape, entries.shape, strict=True)
    )
    if entries.shape != (rows, columns):
        raise ValueError(f"must be {rows} x {columns}, not {entries.shape[0]} x {entries.shape[1]}")
    return entries


def _rational(entry: Any) -> Fraction:
    """Read a float as the student meant it: 0.1 is 1/10, and 1/3 is a third."""
    if isinstance(entry, float) and math.isfinite(entry):
        simple = Fraction(entry).limit_denominator(10**6)
        entry = simple if float(simple) == entry else Fraction(str(entry))
    if not isinstance(entry, int | Fraction):
        raise ValueError("must have rows of one length, holding whole numbers or fractions")
    if max(abs(entry.numerator), entry.denominator) >= 10**MOST_DIGITS:
        raise ValueError(f"has an entry with more than {MOST_DIGITS} digits")
    return Fraction(entry)


def _listing(values: Mapping[str, Any]) -> str:
    with np.printoptions(precision=4, suppress=True, threshold=80):
        lines = [f"{name} = {value!r}"[:1200] for name, value in values.items()]
    pads = [" " * (len(name) + 3) for name in values]
    return verbatim(
        "\n".join(line.replace("\n", "\n" + pad) for line, pad in zip(lines, pads, strict=True))
    )
