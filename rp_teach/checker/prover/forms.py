"""The normal form: a matrix as a sum of words and index graphs, and its arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from .alphabet import TENSOR, Alphabet, Legs, kind
from .budget import check_size, spend
from .coefficients import UNIT, ZERO, Coefficient, total
from .graphs import GROUND, Network, Term, letters_of

Terms = dict[Term, Coefficient]
Indices = list[int]


@dataclass(frozen=True)
class Form:
    """A sum of terms with the same legs. A scalar is a multiple of the empty word."""

    rows: Legs
    cols: Legs
    terms: Terms

    def __hash__(self) -> int:
        return hash((self.rows, self.cols, frozenset(self.terms.items())))

    def __bool__(self) -> bool:
        return bool(self.terms)

    @property
    def is_scalar(self) -> bool:
        return not (self.rows or self.cols)

    @property
    def value(self) -> Coefficient:
        """The value of a scalar form."""
        return self.terms.get("", ZERO)

    @property
    def words(self) -> dict[str, Coefficient]:
        return {term: c for term, c in self.terms.items() if isinstance(term, str)}

    @property
    def is_plain(self) -> bool:
        return all(isinstance(term, str) for term in self.terms)

    @property
    def letters(self) -> str:
        return "".join(dict.fromkeys("".join(map(letters_of, self.terms))))

    def atoms(self) -> list[int]:
        return sorted({atom for c in self.terms.values() for atom in c.atoms()})

    def with_terms(self, terms: Iterable[tuple[Term, Coefficient]]) -> Form:
        return collect(self.rows, self.cols, terms)

    def scaled(self, factor: Coefficient) -> Form:
        return self.with_terms((term, factor * c) for term, c in self.terms.items())

    def __add__(self, other: Form) -> Form:
        assert (self.rows, self.cols) == (other.rows, other.cols)
        return self.with_terms([*self.terms.items(), *other.terms.items()])

    def __sub__(self, other: Form) -> Form:
        return self + other.scaled(-UNIT)


def collect(rows: Legs, cols: Legs, terms: Iterable[tuple[Term, Coefficient]]) -> Form:
    found: Terms = {}
    for term, c in terms:
        spend(1 + len(term) // 50)
        found[term] = found[term] + c if term in found else c
        check_size(terms=len(found))
    return Form(rows, cols, {term: c for term, c in found.items() if c})


def scalar(value: Coefficient) -> Form:
    return Form((), (), {"": value} if value else {})


class Algebra:
    """Operations on forms. Each only says which indices are shared and which stay free."""

    def __init__(self) -> None:
        self.alphabet = Alphabet()
        self.regroupings: dict[tuple[Legs, Legs], Form] = {}

    def _built(self, rows: Legs, cols: Legs, fill: Callable[[Network, Indices], object]) -> Form:
        network = Network(self.alphabet)
        legs = network.indices(rows + cols)
        fill(network, legs)
        factor, term = network.collapse(legs[: len(rows)], legs[len(rows) :])
        return Form(rows, cols, {term: factor})

    def letter(self, letter: str) -> Form:
        about = self.alphabet.letters[letter]
        if kind(letter) != TENSOR:
            return self.word(letter)
        return self._built(about.rows, about.cols, lambda net, legs: net.attach(letter, legs))

    def word(self, word: str, legs: Legs = ()) -> Form:
        """Return a word as a form; `legs` gives the size of an empty one."""
        if not word:
            return self.identity(legs)
        letters = self.alphabet.letters
        factor, tidy = self.alphabet.tidy(word)
        return Form(letters[word[0]].rows, letters[word[-1]].cols, {tidy: factor})

    def identity(self, legs: Legs) -> Form:
        n = len(legs)
        return Form(legs, legs, {tuple(("", (i, n + i)) for i in range(n)) if n > 1 else "": UNIT})

    def ones(self, legs: Legs) -> Form:
        return self._built(legs, (), lambda net, at: None)

    def contract(self, legs: Legs, rows: Indices, cols: Indices, *at: tuple[Form, Indices]) -> Form:
        """Multiply one or two forms placed on indices of sizes `legs`, as einsum would."""
        first, second = at[0], at[1] if len(at) > 1 else (scalar(UNIT), [])

        def entry(s: Term, t: Term, c: Coefficient) -> tuple[Term, Coefficient]:
            network = Network(self.alphabet)
            network.indices(legs)
            for term, (form, where) in ((s, first), (t, second)):
                network.add(term, where[: len(form.rows)], where[len(form.rows) :])
            factor, term = network.collapse(rows, cols)
            return term, factor * c

        pairs = (
            entry(s, t, x * y)
            for s, x in first[0].terms.items()
            for t, y in second[0].terms.items()
        )
        return collect(tuple(legs[i] for i in rows), tuple(legs[i] for i in cols), pairs)

    def regroup(self, a: Form, rows: Indices, cols: Indices) -> Form:
        """Choose which legs are rows and which are columns. Any other leg is summed."""
        legs = a.rows + a.cols
        return self.contract(legs, rows, cols, (a, list(range(len(legs)))))

    def as_matrix(self, a: Form) -> Form:
        """Undo vec, and turn a row into a column. The result is zero exactly when `a` is."""
        count = len(a.rows + a.cols)
        if count in (1, 2) and len(a.rows) != 1:
            return self.regroup(a, [0], [1][: count - 1])
        return a

    def transpose(self, a: Form) -> Form:
        if a.is_plain:
            return Form(a.cols, a.rows, {self.alphabet.flip(w): c for w, c in a.words.items()})
        rows, cols = blocks(a.rows, a.cols)
        return self.regroup(a, cols, rows)

    def vec(self, a: Form) -> Form:
        rows, cols = blocks(a.rows, a.cols)
        return self.regroup(a, cols + rows, [])

    def trace(self, a: Form) -> Coefficient:
        a = self.square(a)
        if len(a.rows) == 1 and a.is_plain:
            return total(c * self.alphabet.trace(word, a.rows[0]) for word, c in a.words.items())
        return self.contract(a.rows, [], [], (a, blocks(a.rows)[0] * 2)).value

    def kron(self, a: Form, b: Form) -> Form:
        i, j, k, l = blocks(a.rows, a.cols, b.rows, b.cols)
        legs = a.rows + a.cols + b.rows + b.cols
        return self.contract(legs, i + k, j + l, (a, i + j), (b, k + l))

    def hadamard(self, a: Form, b: Form) -> Form:
        a, b = self.aligned([a, b])
        i, j = blocks(a.rows, a.cols)
        return self.contract(a.rows + a.cols, i, j, (a, i + j), (b, i + j))

    def add(self, *forms: Form) -> Form:
        alike = self.aligned(list(forms))
        return alike[0].with_terms(pair for form in alike for pair in form.terms.items())

    def multiply(self, first: Form, *others: Form) -> Form:
        for other in others:
            first = self._times(first, other)
        return first

    def _times(self, a: Form, b: Form) -> Form:
        if a.cols != b.rows:
            if self._adapts(a):
                a = self.relaid(a, b.rows if a.rows == a.cols else a.rows, b.rows)
            else:
                b = self.relaid(b, a.cols, a.cols if self._adapts(b) and b.cols else b.cols)
        if a.is_plain and b.is_plain:
            right = b.words.items()
            joined = (
                (self.alphabet.tidy(v + w), x * y) for v, x in a.words.items() for w, y in right
            )
            return collect(a.rows, b.cols, ((word, f * c) for (f, word), c in joined))
        i, j, k = blocks(a.rows, a.cols, b.cols)
        return self.contract(a.rows + a.cols + b.cols, i, k, (a, i + j), (b, j + k))

    def square(self, a: Form) -> Form:
        return self.relaid(a, a.rows, a.rows)

    def aligned(self, forms: list[Form]) -> list[Form]:
        """Give forms of one shape the same legs."""
        if all((form.rows, form.cols) == (forms[0].rows, forms[0].cols) for form in forms):
            return forms
        model = next((form for form in forms if not self._adapts(form)), forms[0])
        return [self.relaid(form, model.rows, model.cols) for form in forms]

    def _adapts(self, a: Form) -> bool:
        """Tell whether a form is made of identities and ones, which fit any choice of legs."""
        if a.rows and a.cols and a.rows != a.cols:
            return False
        return all(self._is_flat(term) or self._is_identity(a, term) for term in a.terms)

    def _is_identity(self, a: Form, term: Term) -> bool:
        return a.rows == a.cols and term in self.identity(a.rows).terms

    def _is_flat(self, term: Term) -> bool:
        letters = letters_of(term)
        apart = isinstance(term, str) or all(ends[-1] == GROUND and word for word, ends in term)
        return bool(letters) and apart and all(map(self.alphabet.is_ones, letters))

    def relaid(self, a: Form, rows: Legs, cols: Legs) -> Form:
        """Write the same matrix with other legs, as when (m, n) must meet (n, m)."""
        if (a.rows, a.cols) == (rows, cols):
            return a
        result = Form(rows, cols, {})
        for term, c in a.terms.items():
            part = Form(a.rows, a.cols, {term: UNIT})
            if rows == cols and self._is_identity(a, term):
                part = self.identity(rows)
            elif self._is_flat(term):
                part = self._times(self.ones(rows), self.transpose(self.ones(cols)))
            else:
                part = self.multiply(
                    self._regrouping(rows, a.rows), part, self._regrouping(a.cols, cols)
                )
            result = result + part.scaled(c)
        return result

    def _regrouping(self, rows: Legs, cols: Legs) -> Form:
        """The identity matrix, read with different legs on its two sides."""
        if rows == cols:
            return self.identity(rows)
        if (cols, rows) in self.regroupings:
            return self.transpose(self.regroupings[cols, rows])
        if (rows, cols) not in self.regroupings:
            self.regroupings[rows, cols] = self.letter(self.alphabet.new_letter(None, rows, cols))
        return self.regroupings[rows, cols]


def blocks(*groups: Legs) -> list[Indices]:
    """Number the legs of several groups one after the other."""
    result, start = [], 0
    for group in groups:
        result.append(list(range(start, start + len(group))))
        start += len(group)
    return result
