"""Words with formulas in them."""

from __future__ import annotations


class Sentence(str):
    """Plain text that can also be typeset: it is made from words with `$...$` around formulas.

    `latex` is a formula that goes with it, such as the claim that a hint has repaired.
    """

    parts: tuple[str, ...]  # words and formulas in turn
    latex: str
    givens: tuple[str, ...]  # the givens that a hint adds, ready to paste
    rule: str  # the tutor's rule that a hint says was got wrong

    def __new__(
        cls, marked: str, latex: str = "", givens: tuple[str, ...] = (), rule: str = ""
    ) -> Sentence:
        sentence = super().__new__(cls, marked.replace("$", ""))
        sentence.parts, sentence.latex = tuple(marked.split("$")), latex
        sentence.givens, sentence.rule = givens, rule
        return sentence
