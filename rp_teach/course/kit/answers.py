"""A student's answer as the questions see it, whether it is in this process or in a sandbox."""

import contextlib
import io
import linecache
import traceback
from typing import Any, Protocol

from rp_teach.course.kit import plain
from rp_teach.course.kit.marks import BLANK, MARKED, NoResult, verbatim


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
            raise failure(**describe(error)) from error
        return _copy(result)


def describe(error: BaseException) -> dict[str, Any]:
    """Return an exception as plain data, with the last line of a notebook's cell that led to it."""
    text, line, code = str(error), 0, ""
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__name__") == "__main__" and "__file__" not in frame.f_globals:
            line, code = number, linecache.getline(frame.f_code.co_filename, number)
    if isinstance(error, SyntaxError) and not line:
        text, line, code = error.msg, error.lineno or 0, error.text or ""
    return {"kind": type(error).__name__, "text": text[:500], "line": line, "code": code[:200]}


def failure(kind: str, text: str, line: int = 0, code: str = "") -> NoResult:
    """Explain an exception that the student's code raised."""
    if kind == "NotImplementedError":
        return NoResult("No answer yet.", BLANK, kind, line)
    where = f" in line {line} of its cell" if line else ""
    shown = verbatim(f"{code.strip()}\n{kind}: {text}".strip()[:800])
    return NoResult(f"Your code raised an error{where}:{shown}", MARKED, kind, line)


def _copy(value: Any) -> Any:
    try:
        return plain.decode(plain.encode(value))
    except TypeError as error:
        raise failure("TypeError", str(error)) from error
