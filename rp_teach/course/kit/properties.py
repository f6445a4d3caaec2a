"""Marking by properties: of a function's results, or of a computed value."""

import inspect
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from rp_teach.course.kit.answers import Answer
from rp_teach.course.kit.marks import Mark, NoResult, verbatim

Property = Callable[..., Any]
Cases = Callable[[Any], Iterable[dict[str, Any]]]  # From a RandomState to the inputs.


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


def _listing(values: Mapping[str, Any]) -> str:
    import numpy as np

    with np.printoptions(precision=4, suppress=True, threshold=80):
        lines = [f"{name} = {value!r}"[:1200] for name, value in values.items()]
    pads = [" " * (len(name) + 3) for name in values]
    return verbatim(
        "\n".join(line.replace("\n", "\n" + pad) for line, pad in zip(lines, pads, strict=True))
    )
