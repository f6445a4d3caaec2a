"""The letters and scalars of one proof.

A product of matrices is a word: a string with one character for each factor, so that finding a
subproduct is a string search. The empty word is the identity. A character's range gives its kind.
"""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Literal

from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import Size

from .budget import GiveUp, check_size, spend
from .coefficients import UNIT, Coefficient, product

# The sizes of the indices that a row or column number stands for: two for a Kronecker product,
# one for a plain matrix, none for a size of 1.
Legs = tuple[Size, ...]

MATRIX, COLUMN, ROW, DIAGONAL, TENSOR = range(1, 6)
_RANGE = 0x1000
_INNER_PRODUCT = re.compile("[\u3000-\u3fff][^\u2000-\u3fff]*[\u2000-\u2fff]")
_DIAGONAL_RUN = re.compile("[\u4000-\u4fff]{2,}")
_OUTER_PRODUCT = re.compile("[\u2000-\u2fff][\u3000-\u3fff]")

AtomKind = Literal[
    "size", "variable", "path", "trace", "graph", "det", "rank", "log", "sqrt", "power"
]


def kind(letter: str) -> int:
    return ord(letter) // _RANGE


def outer_parts(word: str) -> tuple[str, str] | None:
    """Split a word that is a column times a row into the two."""
    found = _OUTER_PRODUCT.search(word)
    return (word[: found.start() + 1], word[found.start() + 1 :]) if found else None


def sort_diagonals(word: str) -> str:
    return _DIAGONAL_RUN.sub(lambda run: "".join(sorted(run[0])), word)


@dataclass(frozen=True)
class Letter:
    expr: Expr | None  # None if the language has no way to write it
    rows: Legs
    cols: Legs
    transposed: bool = False


@dataclass(frozen=True)
class Atom:
    """A scalar that is not broken down further. A log is that of an absolute value."""

    kind: AtomKind
    data: Any


class Alphabet:
    """Numbers letters and atoms in the order met, which makes every result repeatable."""

    def __init__(self) -> None:
        self.letters: dict[str, Letter] = {}
        self.atoms: list[Atom] = []
        self._numbers: dict[Hashable, int] = {}
        self._transposes: dict[int, str] = {}
        self._ones: dict[Size, str] = {}

    def new_letter(
        self,
        expr: Expr | None,
        rows: Legs,
        cols: Legs,
        symmetric: bool = False,
        diagonal: bool = False,
    ) -> str:
        number = len(self.letters)
        if number + 2 > _RANGE:
            raise GiveUp("there are too many different matrices")
        if len(rows) > 1 or len(cols) > 1:
            own = other = TENSOR
        elif rows and cols:
            own = other = DIAGONAL if diagonal else MATRIX
        else:
            own, other = (COLUMN, ROW) if rows else (ROW, COLUMN)
        letter = mirror = chr(own * _RANGE + number)
        self.letters[letter] = Letter(expr, rows, cols, own == ROW)
        if not (symmetric or diagonal):
            mirror = chr(other * _RANGE + number + 1)
            self.letters[mirror] = Letter(expr and ex.transpose(expr), cols, rows, own != ROW)
        self._transposes |= {ord(letter): mirror, ord(mirror): letter}
        return letter

    def ones(self, size: Size) -> str:
        if size not in self._ones:
            self._ones[size] = self.new_letter(ex.ones(size), (size,), ())
        return self._ones[size]

    def is_ones(self, letter: str) -> bool:
        return letter in self._ones.values() or self.flip(letter) in self._ones.values()

    def flip(self, word: str) -> str:
        """Transpose a word."""
        flipped = word[::-1].translate(self._transposes)
        return sort_diagonals(flipped) if len(word) > 1 else flipped

    def atom(self, atom_kind: AtomKind, data: Hashable) -> Coefficient:
        number = self._numbers.setdefault((atom_kind, data), len(self.atoms))
        if number == len(self.atoms):
            self.atoms.append(Atom(atom_kind, data))
        return Coefficient.atom(number)

    def size(self, *sizes: Size) -> Coefficient:
        numbers = [Coefficient.of(size.height) for size in sizes]
        return product(numbers + [self.atom("size", n) for size in sizes for n in size.terms[0][0]])

    def readings(self, word: str, cyclic: bool) -> list[str]:
        """List the words that give the same inner product, or the same trace, as this one."""
        both = [word, self.flip(word)]
        if cyclic:
            spend(len(word) * (1 + len(word) // 200))
            both = [sort_diagonals(w[i:] + w[:i]) for w in both for i in range(len(w))]
        return list(dict.fromkeys(both))

    def path(self, word: str) -> Coefficient:
        """Return the scalar that is a row, then matrices, then a column."""
        inner = word[1:-1]
        ends = self.is_ones(word[0]) and self.is_ones(word[-1])
        if ends and all(kind(letter) == DIAGONAL for letter in inner):
            return self.trace(inner, self.letters[word[-1]].rows[0])
        return self.atom("path", min(self.readings(word, cyclic=False)))

    def trace(self, word: str, size: Size) -> Coefficient:
        if not word:
            return self.size(size)
        if parts := outer_parts(word):
            return self.path(sort_diagonals(parts[1] + parts[0]))
        return self.atom("trace", min(self.readings(word, cyclic=True)))

    def tidy(self, word: str) -> tuple[Coefficient, str]:
        """Pull the inner products out of a word, and put commuting diagonal letters in order."""
        check_size(length=len(word))
        word = sort_diagonals(word)
        if inner := _INNER_PRODUCT.findall(word):
            return product(map(self.path, inner)), _INNER_PRODUCT.sub("", word)
        return UNIT, word
