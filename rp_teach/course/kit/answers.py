"""A student's answer as the questions see it, whether it is in this process or in a sandbox."""

import contextlib
import io
from typing import Any, Protocol

from rp_teach.course.kit import plain
from rp_teach.course.kit.marks import BLANK, NoResult, verbatim


class Answer(Protocol):
    """Both methods return plain data, or raise NoResult."""

    def value(self) -> Any: ...

    def call(self, arguments: list[Any]) -> Any: ...


class LocalAnswer:
    """An object in this process. It is copied as in grading, so that both give the same mark."""

    def __init__(self, answer: Any) -> None:
        self._answer = answer

    def value(self) -> Any:
        return _copy(self._answer)

    def call(self, arguments: list[Any]) -> Any:
        copies = plain.decode(plain.encode(arguments))
        try:
            with contextlib.redirect_stdout(io.StringIO()):
                result = self._answer(*copies)
        except Exception as error:
            raise failure(type(error).__name__, str(error)) from error
        return _copy(result)


def failure(kind: str, text: str) -> NoResult:
    """Describe an exception that the student's code raised."""
    if kind == "NotImplementedError":
        return NoResult("No answer yet.", BLANK)
    return NoResult("Your code raised an error:" + verbatim(f"{kind}: {text}"[:500]))


def _copy(value: Any) -> Any:
    try:
        return plain.decode(plain.encode(value))
    except TypeError as error:
        raise failure("TypeError", str(error)) from error
