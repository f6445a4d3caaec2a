"""Marking by properties: of a function's results, or of a computed value."""

import inspect
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from rp_teach.course.kit.answers import Answer
from rp_teach.course.kit.marks import BLANK, GRADER_ERROR, Mark, NoResult, verbatim

Property = Callable[..., Any]
Cases = Callable[[Any], Iterable[dict[str, Any]]]  # From a RandomState to the inputs.

BROKEN_CHECK = "The check itself is broken, which is no fault of your answer."


def describe(prop: Property) -> str:
    """Return what the property asks for: the first paragraph of its docstring."""
    return " ".join((inspect.getdoc(prop) or prop.__name__).split("\n\n")[0].split())


def first_failure(
    properties: Sequence[Property], result: tuple[Any, ...], inputs: Mapping[str, Any]
) -> Mark | None:
    """Name the first property that does not hold, with its hint. Each takes the inputs it names."""
    for prop in properties:
        wanted = inspect.signature(prop).parameters
        takes_all = any(p.kind is p.VAR_KEYWORD for p in wanted.values())
        chosen = {name: item for name, item in inputs.items() if takes_all or name in wanted}
        inspect.signature(prop).bind(*result, **chosen)  # A fault here is the master's.
        doubt = ""
        try:
            with warnings.catch_warnings(action="ignore"):
                if prop(*result, **chosen):
                    continue
        except Exception as error:  # An answer of the wrong kind can break a property in any way.
            doubt = f"The property {prop.__name__} raised {type(error).__name__}: {error}"[:400]
            if _is_a_slip(error):
                return Mark(0, BROKEN_CHECK, GRADER_ERROR, doubt)
        hint = (inspect.getdoc(prop) or "").partition("\n\n")[2]
        message = f"**This must hold, and does not:** {describe(prop)}\n\n{hint}".strip()
        return Mark(0, message, doubt=doubt)
    return None


def _is_a_slip(error: Exception) -> bool:
    """Say whether the property names something that does not exist, which no answer can cause."""
    in_a_module = isinstance(error, AttributeError) and inspect.ismodule(error.obj)
    return in_a_module or isinstance(error, NameError | ImportError)


def with_evidence(mark: Mark, evidence: str) -> Mark:
    return replace(mark, message=f"{mark.message}\n\n{evidence}")


def mark_function(
    answer: Answer, properties: Sequence[Property], cases: Iterable[dict[str, Any]]
) -> Mark:
    """Call the function on each case, passing its values in order, and test every result."""
    count = 0
    for count, inputs in enumerate(cases, 1):  # noqa: B007
        try:
            result = answer.call(list(inputs.values()))
        except NoResult as error:
            shown = f"\n\nThe input was:{_listing(inputs)}" * (error.status != BLANK)
            return Mark(0, f"{error}{shown}", error.status)
        if failed := first_failure(properties, (result,), inputs):
            shown = _listing({"result": result})
            return with_evidence(failed, f"On the input{_listing(inputs)}you returned{shown}")
    if not count:
        raise ValueError("a check's cases gave no input")
    return Mark(1, f"Every property holds on {count} inputs.")


def mark_value(value: Any, properties: Sequence[Property]) -> Mark:
    if failed := first_failure(properties, (value,), {}):
        return with_evidence(failed, f"Your answer was{_listing({'answer': value})}")
    return Mark(1, "Every property holds.")


def _listing(values: Mapping[str, Any]) -> str:
    import numpy as np

    with np.printoptions(precision=4, suppress=True, threshold=80):
        lines = [f"{name} = {value!r}"[:1200] for name, value in values.items()]
    pads = [" " * (len(name) + 3) for name in values]
    return verbatim(
        "\n".join(line.replace("\n", "\n" + pad) for line, pad in zip(lines, pads, strict=True))
    )
