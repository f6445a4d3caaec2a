"""What a reader is told about an answer, in the page and in JupyterLab alike."""

from dataclasses import dataclass
from typing import Any, Literal

from rp_teach.exercises.markup import html

Status = Literal["right", "wrong", "unread", "undecided", "blank"]
_HEADINGS = {
    "right": ("\N{CHECK MARK} Right.", "#22944f"),
    "wrong": ("\N{BALLOT X} Not yet.", "#e5484d"),
    "unread": ("This cannot be read yet.", "#bf7d00"),
    "undecided": ("The checker cannot tell.", "#bf7d00"),
    "blank": ("No answer yet.", "#888888"),
}
_UNFINISHED = ("Every step holds, but more is needed.", "#bf7d00")


class Unreadable(ValueError):
    """The answer is not of the kind that was asked for. The message is Markdown."""

    def __init__(self, message: str, verdict: Any = None) -> None:
        super().__init__(message)
        self.verdict = verdict


@dataclass(frozen=True, repr=False)
class Feedback:
    """It is true only for a right answer. `message` and `hint` are Markdown."""

    status: Status
    message: str = ""
    verdict: Any = None  # the checker's, on the reader's own steps
    hint: str = ""
    next: Any = None  # the tutor's hint, from the reader's last good line

    def __bool__(self) -> bool:
        return self.status == "right"

    @property
    def _heading(self) -> tuple[str, str]:
        is_sound = self.status == "wrong" and self.verdict and self.next
        return _UNFINISHED if is_sound else _HEADINGS[self.status]

    def __repr__(self) -> str:
        steps = "" if self.verdict is None else repr(self.verdict)
        parts = [self._heading[0], steps, self.message, self.hint and f"Hint. {self.hint}"]
        parts += [f"Next: {self.next.rule}."] if self.next else []
        return "\n".join(filter(None, parts))

    def _repr_html_(self) -> str:
        heading, colour = self._heading
        steps = "" if self.verdict is None else self.verdict._repr_html_()
        hint = html(f"**Hint.** {self.hint}") if self.hint else ""
        hint += self.next._repr_html_() if self.next else ""
        return (
            f'<div class="rp-feedback" data-status="{self.status}">'
            f'<p><strong style="color:{colour}">{heading}</strong></p>'
            f"{steps}{html(self.message)}{hint}</div>"
        )
