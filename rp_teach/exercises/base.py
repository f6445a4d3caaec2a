"""What every exercise has, and how it shows itself in a notebook."""

import inspect
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from html import escape
from typing import Any, ClassVar

from rp_teach.exercises.feedback import Feedback, Unreadable
from rp_teach.exercises.markup import html

DIFFICULTIES = {1: "warm-up", 2: "standard", 3: "harder"}
LONGEST_ANSWER = 5_000  # characters


@dataclass(frozen=True, repr=False, eq=False)
class Exercise:
    """All text is Markdown. `verify` asserts what the solution claims, and is shown with it."""

    number: str
    title: str
    statement: str
    _: KW_ONLY
    difficulty: int
    hints: Sequence[str]
    solution: str
    keyboard: bool = False
    verify: Callable[[], Any] | None = None

    @property
    def heading(self) -> str:
        return f"Exercise {self.number}. {self.title}"

    @property
    def level(self) -> str:
        """The difficulty, and whether the work needs a computer."""
        stars = "\N{BLACK STAR}" * self.difficulty + "\N{WHITE STAR}" * (3 - self.difficulty)
        work = "keyboard" if self.keyboard else "paper"
        return f"{stars} {DIFFICULTIES[self.difficulty]}, {work}"

    def question(self) -> str:
        """Return the statement, with whatever the kind of exercise adds to it."""
        return inspect.cleandoc(self.statement)

    def staged_hints(self) -> dict[str, str]:
        label = "Hint {}" if len(self.hints) > 1 else "Hint"
        return {label.format(k): inspect.cleandoc(hint) for k, hint in enumerate(self.hints, 1)}

    def worked_solution(self) -> str:
        parts = [inspect.cleandoc(self.solution), self._model_answer()]
        if self.verify:
            body = textwrap.dedent(inspect.getsource(self.verify).split(":\n", 1)[1])
            parts.append(f"```python\n{body}```")
        return "\n\n".join(filter(None, parts))

    def check(self, answer: Any = "") -> None:
        """Show the feedback on an answer, in a notebook."""
        from IPython.display import display

        display(self.mark(answer))

    def mark(self, answer: Any) -> Feedback:
        return Feedback("undecided", "This answer is in words. Compare yours with the solution.")

    def _model_answer(self) -> str:
        return ""

    def _in_notebook(self) -> str:
        return self.question()

    def _question_html(self) -> str:
        return html(self._in_notebook())

    def _solution_html(self) -> str:
        return html(self.worked_solution())

    def __repr__(self) -> str:
        return self.heading

    def _repr_html_(self) -> str:
        hints = {label: html(text) for label, text in self.staged_hints().items()}
        folds = "".join(
            f'<details><summary style="display:list-item;cursor:pointer">{label}</summary>'
            f"{content}</details>"
            for label, content in (hints | {"Solution": self._solution_html()}).items()
        )
        frame = (
            "border-left:4px solid #009e73;background-color:rgba(0,158,115,.07);padding:.6em 1em"
        )
        return (
            f'<div class="rp-exercise" style="{frame}"><p><strong>{escape(self.heading)}</strong>'
            f"&emsp;{self.level}</p>{self._question_html()}{folds}</div>"
        )


class Written(Exercise):
    """An argument in words, which readers compare with the solution themselves."""


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Checked(Exercise):
    """An exercise with a definite answer. Each of the `mistakes` has a remark, or ""."""

    answer: Any
    mistakes: Mapping[Any, str]
    starter: str = ""
    aside: str = ""  # a further question, which is answered in the solution and not marked

    typing: ClassVar[str] = ""  # how to type an answer of this kind

    def question(self) -> str:
        aside = f"\n\n*To think about, and not marked:* {self.aside}" * bool(self.aside)
        return super().question() + aside

    def opening(self) -> str:
        """Return what the answer holds before the reader has typed anything."""
        return textwrap.dedent(self.starter).lstrip("\n").rstrip(" ").rstrip("\n")

    def mark(self, answer: Any) -> Feedback:
        """Return the feedback on an answer. A wrong one gets a hint, and never the solution."""
        try:
            feedback = self._mark(answer)
        except Unreadable as error:
            return Feedback("unread", str(error))
        if feedback.status != "wrong":
            return feedback
        remarks = (
            text for slip, text in self.mistakes.items() if text and self._same(answer, slip)
        )
        general = "" if feedback.next or not self.hints else self.hints[0]
        return replace(feedback, hint=inspect.cleandoc(next(remarks, general)))

    def preview(self, text: str) -> str:
        """Return the answer typeset as it is read, or "" while it cannot be read."""
        try:
            return self._preview(text[:LONGEST_ANSWER])
        except Unreadable:
            return ""

    def _preview(self, text: str) -> str:
        return ""

    def _mark(self, answer: Any) -> Feedback:
        text = self._as_text(answer).strip()
        if len(text) > LONGEST_ANSWER:
            raise Unreadable(f"An answer may have up to {LONGEST_ANSWER:,} characters.")
        if not text or text.split() == self.opening().split():
            return Feedback("blank")
        return self._judge(text)

    def _as_text(self, answer: Any) -> str:
        if not isinstance(answer, str):
            raise Unreadable('Give your answer as text, in a raw string: `r"""..."""`.')
        if set(answer) & set("\a\b\f\v"):
            raise Unreadable("Python has eaten a backslash. Put `r` before the quotes.")
        return answer

    def _judge(self, text: str) -> Feedback:
        raise NotImplementedError

    def _same(self, answer: Any, mistake: Any) -> bool:
        return "".join(self._as_text(answer).split()) == "".join(mistake.split())

    def _in_notebook(self) -> str:
        return f"{self.question()}\n\nAnswer in the next cell. {self.typing}"

    def answer_cell(self) -> str:
        """Return the source of the notebook cell in which the reader answers."""
        return f'rp.exercise("{self.number}").check(r"""\n{self.opening().rstrip()}\n""")'
