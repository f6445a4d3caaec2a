"""The dialect of a text. It is settled first, and fixes what `*`, `^`, `%` and blanks mean."""

import re
from dataclasses import dataclass
from typing import Literal

Language = Literal["LaTeX", "plain text", "NumPy", "R"]

_COMMENT_LINE = re.compile(r"^\s*%(?![*xo]%).*", re.MULTILINE)
_R = re.compile(r"%[*xo]%|(?<![\\\w])(t?crossprod|[cr]bind|all\.equal)\(|\s<-\s")
_T_CALLED, _T_NAMED = re.compile(r"(?<![\w')])t\("), re.compile(r"(?<![\w'.])t(?![\w(])")
_NUMPY = re.compile(r"\b(np|numpy|scipy|torch|jnp)\.[a-z]|\.dot\(")
_LATEX = re.compile(r"\\(?:[A-Za-z]{2}|[^A-Za-z(\s])|[_^]\{|\$")
_DOT_T = re.compile(r"(?<=[\w)\]])\.T\b")
_MATLAB = re.compile(r"\.[*^/]|==(?!>)")


@dataclass(frozen=True)
class Dialect:
    language: Language
    # The text follows a program's grammar, so Xt is one name, and A^1/2 is half of A.
    is_code: bool = False
    # Products are written with *, so a blank in square brackets can only part entries.
    has_stars: bool = False
    # Only a .T suggests NumPy, so * may be either product.
    is_star_in_doubt: bool = False

    @property
    def is_entrywise(self) -> bool:
        """Whether `*` and `/` work entry by entry, as they do in NumPy and in R."""
        return self.language in ("NumPy", "R")


LATEX = Dialect("LaTeX")


def dialect_of(text: str) -> Dialect:
    """Tell the dialect from the signs that only one of them has."""
    text = _COMMENT_LINE.sub("", text)
    is_latex = bool(_LATEX.search(text))
    is_like_r = _R.search(text) or (_T_CALLED.search(text) and not _T_NAMED.search(text))
    if "%*%" in text or (not is_latex and is_like_r and not _NUMPY.search(text)):
        return Dialect("R", is_code=True)
    if _NUMPY.search(text):
        return Dialect("NumPy", is_code=True)
    if is_latex:
        return LATEX
    has_dot_t = bool(_DOT_T.search(text))
    if "@" in text or (has_dot_t and "==" in text):
        return Dialect("NumPy", is_code="==" in text)
    return Dialect("plain text", bool(_MATLAB.search(text)), "*" in text, has_dot_t)
