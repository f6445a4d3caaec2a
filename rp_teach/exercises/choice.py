"""Exercises with options to choose from."""

import inspect
import re
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any

from rp_teach.exercises.base import Checked
from rp_teach.exercises.feedback import Feedback, Unreadable


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Choice(Checked):
    """The answer is a letter, "b", or every letter that applies, "a, c"."""

    options: Sequence[str]

    typing = "Type the letter of each option that you choose."

    @property
    def several(self) -> bool:
        return len(self._letters(self.answer)) > 1

    def lettered(self) -> dict[str, str]:
        return dict(zip(ascii_lowercase, map(inspect.cleandoc, self.options), strict=False))

    def question(self) -> str:
        return super().question() + "\n\nChoose all that apply." * self.several

    def _in_notebook(self) -> str:
        options = [f"**({letter})** {option}" for letter, option in self.lettered().items()]
        return "\n\n".join([self.question(), *options, f"Answer in the next cell. {self.typing}"])

    def _letters(self, text: str) -> set[str]:
        letters = set(re.sub(r"\band\b|[\s,;.()]", "", text.lower()))
        if not letters <= set(self.lettered()):
            raise Unreadable(f"Choose among the letters {', '.join(self.lettered())}.")
        return letters

    def _judge(self, text: str) -> Feedback:
        chosen, right = self._letters(text), self._letters(self.answer)
        if chosen == right:
            return Feedback("right")
        if not self.several:
            return Feedback("wrong", "Choose one option." if len(chosen) != 1 else "")
        if chosen < right:
            return Feedback("wrong", "What you chose is true, and there is more.")
        return Feedback("wrong", "At least one of your choices is false.")

    def _same(self, answer: Any, mistake: Any) -> bool:
        return self._letters(answer) == self._letters(mistake)
