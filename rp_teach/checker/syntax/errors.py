"""What reading raises, with the place in the text."""

from __future__ import annotations

from typing import Literal, Protocol

from rp_teach.checker.terms.sizes import Shape

Cause = Literal["shapes", "undeclared", "notation", "ambiguous"]
_CONTEXT = 60  # characters quoted on each side of the place
DISTRIBUTION = "distributions as claims"  # the subject of the error that x ~ N(0, 1) gets


class Span(Protocol):
    """Anything that knows where its text starts and ends, as tokens and nodes do."""

    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


class IllFormed(ValueError):
    """Text that does not parse, uses an undeclared name, or joins shapes that clash.

    `text[start:end]` is the place. `shapes` holds the shapes involved in a clash. Of the causes,
    only "shapes" is an error in the mathematics. `subject` is the name that is not declared, or the
    notation that is not read.
    """

    def __init__(
        self,
        message: str,
        text: str = "",
        start: int = 0,
        end: int = 0,
        shapes: tuple[Shape, ...] = (),
        *,
        cause: Cause = "notation",
        subject: str = "",
    ) -> None:
        super().__init__(message)
        self.message, self.text, self.shapes = message, text, shapes
        self.cause: Cause = "shapes" if shapes else cause
        self.subject = subject
        self.advised = ""  # the given that the message advises, if only custom suggests its shape
        self.start, self.end = start, max(start, end)

    def at(self, first: Span, last: Span | None = None) -> IllFormed:
        """Point at some tokens or nodes, unless the error has a place already."""
        if not self.end:
            self.start, self.end = first.start, (last or first).end
        return self

    def within(self, text: str) -> IllFormed:
        """Say which text the place is in, unless the error has a text already."""
        self.text = self.text or text
        return self

    @property
    def line(self) -> int:
        return self.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.text.rfind("\n", 0, self.start)

    def __str__(self) -> str:
        if not self.text.strip():
            return self.message
        before = self.text[: self.start].rpartition("\n")[2].expandtabs(1).lstrip()
        after = self.text[self.start :].partition("\n")[0].expandtabs(1).rstrip()
        if len(before) > _CONTEXT:
            before = "..." + before[-_CONTEXT:]
        if len(after) > _CONTEXT:
            after = after[:_CONTEXT] + "..."
        carets = "^" * max(1, min(self.end - self.start, len(after)))
        return f"{self.message}\n    {before}{after}\n    {' ' * len(before)}{carets}"


class PastLimit(IllFormed):
    """Text that is longer, deeper or larger than the reader accepts."""


def unread(subject: str) -> IllFormed:
    """Return the error for mathematics that is outside the language."""
    return IllFormed(f"the checker does not read {subject}", subject=subject)


def ambiguous(message: str) -> IllFormed:
    """Return the error for text that has two readings. The message says how to choose one."""
    return IllFormed(message, cause="ambiguous")


def undeclared(name: str, message: str) -> IllFormed:
    """Return the error for a name that lacks a given. The message shows the line to add."""
    return IllFormed(message, cause="undeclared", subject=name)
