"""Quote the writer's own LaTeX for a side or an equation, unless it would mislead."""

from __future__ import annotations

import re
from collections.abc import Sequence

from rp_teach.checker.read.layout import Layout
from rp_teach.checker.read.printing import to_latex
from rp_teach.checker.read.tokens import SIGNS, Token, has, split_at
from rp_teach.checker.terms.expr import Expr

_HIDDEN = "\0"
_CUTS = SIGNS | {"AND"}
# What is read in one way, and typeset in another or not at all.
_MISLEADING = re.compile(
    r"@|\.T(?![A-Za-z])|\^\s*-\s*[\dT]|\^\s*-\s*\\(top|intercal)|(?<!\\)sqrt\b|\\sqrt\s*\(|√"
    r"|\\(?i:tr|trace|rank|colsp|rowsp|col|diag|logdet|var|cov|norm|abs|kron|dd|diff?|d|T|transpose)"
    r"(?![A-Za-z])|\\vec\s*\("
)
_TYPESET = {
    **{"<=>": r"\Leftrightarrow", "=>": r"\Rightarrow", "==>": r"\Rightarrow", "==": "="},
    **{"<=": r"\le", ">=": r"\ge", "!=": r"\neq"},
}


class Page:
    """A text with its layout, remarks and signs hidden."""

    def __init__(self, layout: Layout) -> None:
        self.text = layout.text
        kept = {id(token) for statement in layout.statements for token in statement.tokens}
        page = list(self.text.replace("\n", " "))
        for token in layout.tokens:
            is_row_end = token.kind == "ROW" or (token.kind == "NEWLINE" and layout.by_line)
            is_shown = token.kind in ("NEWLINE", "NOTE") or (
                id(token) in kept and token.kind not in SIGNS
            )
            if token.end > token.start and (is_row_end or not is_shown):
                page[token.start : token.end] = _HIDDEN * (token.end - token.start)
                page[token.start] = "\n" if is_row_end else _HIDDEN
        self.page = "".join(page)

    def sign(self, token: Token) -> str:
        typed = r",\quad" if token.kind == "AND" else self.text[token.start : token.end]
        return _TYPESET.get(typed, typed)

    def quote(self, tokens: Sequence[Token]) -> str:
        """Return the writer's LaTeX for a side or an equation, with a newline between rows."""
        if has(tokens, _CUTS):
            parts = [self.quote(part) for part in split_at(tokens, _CUTS)]
            signs = [self.sign(token) for token in tokens if token.kind in _CUTS]
            return " ".join(f"{a} {b}" for a, b in zip(parts, [*signs, ""], strict=True)).strip()
        if not tokens:
            return ""
        start, end = min(token.start for token in tokens), max(token.end for token in tokens)
        if self.page[start] == _HIDDEN:
            return " ".join(self.text[start:end].split())
        start = max(self.page.rfind(mark, 0, start) for mark in (_HIDDEN, "\n")) + 1
        end = min((self.page + mark).find(mark, end) for mark in (_HIDDEN, "\n"))
        rows = self.page[start:end].replace(_HIDDEN, " ").split("\n")
        rows = [re.sub(r"(?<!\\)\\$", "", " ".join(row.split())) for row in rows]
        return "\n".join(row for row in rows if row)

    def line(self, *runs: Sequence[Token]) -> str:
        return self.quote([token for run in runs for token in run]).replace("\n", " ")

    def shown(self, side: Sequence[Token], expr: Expr | None) -> str:
        """Return a side as it was typed, or as it was read if the typed text would mislead."""
        typed = self.quote(side)
        return to_latex(expr) if expr and _MISLEADING.search(typed) else typed
