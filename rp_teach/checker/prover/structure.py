"""Ways to take a form apart that inverses, determinants and ranks all use."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from rp_teach.checker.terms.sizes import Size

from .alphabet import Legs, outer_parts
from .coefficients import UNIT, Coefficient, total
from .forms import Algebra, Form, blocks, scalar
from .graphs import GROUND

Table = Sequence[Sequence[Coefficient]]


def square_blocks(algebra: Algebra, word: str, legs: Legs) -> list[str]:
    """Cut a square word into the shortest square words."""
    found, start = [], 0
    for end, letter in enumerate(word, 1):
        if algebra.alphabet.letters[letter].cols == legs:
            found.append(word[start:end])
            start = end
    return found


@dataclass(frozen=True)
class Factored:
    """A sum of Kronecker products, each with a square word of this size as its last or first."""

    size: Size
    last: bool
    parts: dict[str, Form]

    def join(self, algebra: Algebra, rest: Form, own: Form) -> Form:
        return algebra.kron(rest, own) if self.last else algebra.kron(own, rest)

    def about_the_mean(self, algebra: Algebra) -> tuple[Form, Form] | None:
        """Return A and B such that the sum is A (x) (I - J) + B (x) J, where J = 1 1' / size."""
        ones = algebra.alphabet.ones(self.size)
        outer = ones + algebra.alphabet.flip(ones)
        if outer not in self.parts or not self.parts.keys() <= {"", outer}:
            return None
        on_mean = self.parts[outer].scaled(algebra.alphabet.size(self.size))
        centred = self.parts.get("", on_mean.with_terms([]))
        return centred, centred + on_mean


def kronecker_splits(algebra: Algebra, a: Form) -> list[Factored]:
    """Try to split off the last leg, and the first, of a form with the same legs on both sides."""
    if a.rows != a.cols or not a.rows:
        return []
    if len(a.rows) == 1:
        parts = {word: scalar(c) for word, c in a.words.items()}
        return [Factored(a.rows[0], True, parts)] if a.is_plain else []
    return [found for last in (True, False) if (found := _split_leg(algebra, a, last))]


def _split_leg(algebra: Algebra, a: Form, last: bool) -> Factored | None:
    n = len(a.rows)
    row, legs = (n - 1, a.rows[:-1]) if last else (0, a.rows[1:])
    col = n + row
    labels = {old: new for new, old in enumerate(i for i in range(2 * n) if i not in (row, col))}
    parts: dict[str, Form] = {}
    for graph, c in a.terms.items():
        assert not isinstance(graph, str)
        own = {ends: word for word, ends in graph if row in ends or col in ends}
        if list(own) == [(row, col)]:
            word = own[row, col]
        elif list(own) == [(row, GROUND), (col, GROUND)]:
            word = own[row, GROUND] + algebra.alphabet.flip(own[col, GROUND])
        else:
            return None
        rest = tuple((w, tuple(labels.get(e, e) for e in at)) for w, at in graph if at not in own)
        part = algebra.regroup(Form(legs, legs, {rest: c}), *blocks(legs, legs))
        parts[word] = parts[word] + part if word in parts else part
    return Factored(a.rows[row], last, parts)


def low_rank_update(algebra: Algebra, a: Form) -> tuple[Form, list[Form], list[Form]] | None:
    """Write a square matrix as B + u_1 v_1 + ... with one to three columns u and rows v."""
    if len(a.rows) != 1 or not a.is_plain:
        return None
    rows: dict[str, Form] = {}
    for word, c in a.words.items():
        if parts := outer_parts(word):
            row = algebra.word(parts[1]).scaled(c)
            rows[parts[0]] = rows[parts[0]] + row if parts[0] in rows else row
    if not 1 <= len(rows) <= 3:
        return None
    base = a.with_terms((word, c) for word, c in a.words.items() if not outer_parts(word))
    return base, [algebra.word(column) for column in rows], list(rows.values())


def capacitance(algebra: Algebra, inverse: Form, columns: list[Form], rows: list[Form]) -> Table:
    """Return the small matrix I + V B^-1 U of the Woodbury formula and the determinant lemma."""
    table = [[algebra.multiply(v, inverse, u).value for u in columns] for v in rows]
    for i, line in enumerate(table):
        line[i] += UNIT
    return table


def determinant(table: Table) -> Coefficient:
    if not table:
        return UNIT
    return total(x * cofactor(table, 0, j) for j, x in enumerate(table[0]) if x)


def cofactor(table: Table, i: int, j: int) -> Coefficient:
    minor = determinant([[*row[:j], *row[j + 1 :]] for k, row in enumerate(table) if k != i])
    return -minor if (i + j) % 2 else minor
