"""Proofs that a matrix is semidefinite, or a scalar at least 0, by the way that it is built."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial, reduce
from typing import Any

from rp_teach.checker.kernel import symbols
from rp_teach.checker.kernel.alphabet import (
    Legs,
)
from rp_teach.checker.kernel.forms import Form
from rp_teach.checker.kernel.scalars import UNIT, ZERO, Scalar, monomial, product
from rp_teach.checker.tactics.facts import Fact, lemma, linear, restated
from rp_teach.checker.tactics.knowledge import Knowledge, remembered
from rp_teach.checker.tactics.scalar_rules import numerator
from rp_teach.checker.tactics.written import Split, kronecker_splits


@dataclass(frozen=True)
class Sign:
    """A semidefinite form. `definite()` tries to show that it is invertible too.

    If there are `squares`, it is the sum of B'GB over those pairs of G and B.
    """

    fact: Fact
    definite: Callable[[], Fact | None]
    squares: tuple[tuple[Sign, Form], ...] = ()

    @property
    def form(self) -> Form:
        return self.fact.form

    @property
    def terms(self) -> tuple[tuple[Sign, Form], ...]:
        return self.squares or ((self, self.form.identity),)


def stated(k: Knowledge, fact: Fact | None) -> Sign | None:
    return fact and Sign(fact, lambda: k.prove("invertible", fact.form))


def number(k: Knowledge, value: Scalar, legs: Legs = ()) -> Sign:
    fact = lemma("number", (k.algebra.scalar(value), legs))
    return Sign(
        fact,
        lambda: (
            k.cite("one_sided_inverse", fact.form, k.algebra.scalar(UNIT / value))
            if value
            else None
        ),
    )


def _both(k: Knowledge, a: Sign, b: Sign, kronecker: bool) -> Fact | None:
    first = a.definite()
    second = first and b.definite()
    return (
        first and second and lemma("invertible_product", (a.form, b.form, kronecker), first, second)
    )


def add(k: Knowledge, *signs: Sign) -> Sign:
    def plus(a: Sign, b: Sign) -> Sign:
        def definite() -> Fact | None:
            for x, y in ((a, b), (b, a)):
                if known := x.definite():
                    return lemma("definite_sum", (x.form, y.form), x.fact, known, y.fact)
            return None

        fact = lemma("semidefinite_sum", (a.form, b.form), a.fact, b.fact)
        return Sign(fact, definite, a.terms + b.terms)

    return reduce(plus, signs)


def scale(k: Knowledge, c: Sign, a: Sign) -> Sign:
    if c.form.value == UNIT or a.form == k.algebra.scalar(1):
        return a if c.form.value == UNIT else c
    fact = lemma("semidefinite_multiple", (c.form, a.form), c.fact, a.fact)
    return Sign(
        fact, partial(_both, k, c, a, False), tuple((scale(k, c, G), B) for G, B in a.squares)
    )


def kron(k: Knowledge, a: Sign, b: Sign) -> Sign:
    fact = lemma("semidefinite_kronecker", (a.form, b.form), a.fact, b.fact)
    pairs = itertools.product(a.terms, b.terms) if a.squares or b.squares else ()
    squares = tuple((kron(k, G, H), k.written.kron(B, C)) for (G, B), (H, C) in pairs)
    return Sign(fact, partial(_both, k, a, b, True), squares)


def sandwich(k: Knowledge, G: Sign | None, B: Form) -> Sign:
    """Return B'GB, or B'B."""
    middle = G or number(k, UNIT, B.rows)

    def definite() -> Fact | None:
        known = middle.definite()
        gram = known and injective(k, B)
        if gram and gram.form == fact.form:
            return gram
        return (
            known
            and gram
            and lemma("definite_sandwich", (middle.form, B), middle.fact, known, gram)
        )

    fact = lemma("sandwich", (middle.form, B), middle.fact)
    return Sign(fact, definite, tuple((H, k.written.product([C, B])) for H, C in middle.terms))


def trace(k: Knowledge, a: Sign) -> Sign:
    if not a.form.legs:
        return a
    unit = number(k, UNIT, a.form.rows)

    def definite() -> Fact | None:
        known = a.definite()
        return known and k.cite(
            "semidefinite_trace", a.form, unit.form, True, using=[a.fact, known, unit.fact]
        )

    return Sign(
        lemma("semidefinite_trace", (a.form, unit.form, False), a.fact, unit.fact),
        definite,
        a.terms,
    )


def carried(k: Knowledge, sign: Sign | None, a: Form) -> Sign | None:
    """Move a sign to a form that rewriting shows to be equal."""
    if not sign or sign.form == a:
        return sign
    fact = k.carried(sign.fact, a)
    return fact and Sign(fact, lambda: k.carried(sign.definite(), a), sign.terms)


@remembered
def injective(k: Knowledge, B: Form) -> Fact | None:
    """Show that B'B is invertible."""
    gram, known = B.T @ B, k.known("invertible")
    if gram in known:
        return known[gram]
    if B.is_square and (fact := k.prove("invertible", B)):
        return lemma("full_column_rank", (B.identity, B), fact)
    for left, right in itertools.islice(k.written.cuts(B), 1):
        if (inner := injective(k, left)) and (outer := injective(k, right)):
            middle = Sign(sandwich(k, None, left).fact, lambda: inner)
            return lemma("definite_sandwich", (middle.form, right), middle.fact, inner, outer)
    if pair := k.written.kronecker(B):
        first, second = (injective(k, part) for part in pair)
        if first and second:
            return lemma("invertible_product", (first.form, second.form, True), first, second)
    short = k.reduce(gram)
    if short != gram or short.terms.keys() == gram.identity.terms.keys():
        return k.carried(k.prove("invertible", short), gram)
    return None


def projector_splits(k: Knowledge, a: Form) -> Iterator[tuple[Split, Form, Form, Form]]:
    """Yield A, B and an idempotent P such that `a` is A (x) (I - P) + B (x) P, in some order."""
    for split in kronecker_splits(a):
        if len(words := [word for word in split.parts if word]) == 1:
            W = split.matrix(words[0])
            c = k.ratio(k.reduce(W @ W), W)
            if c and k.rewriter.unit(c):
                A = split.parts.get("", 0 * split.parts[words[0]])
                yield split, A, A + c * split.parts[words[0]], (UNIT / c) * W


def _projector(k: Knowledge, a: Form) -> Sign | None:
    return carried(k, sandwich(k, None, a), a) if len(a.terms) <= 12 else None


@remembered
def sign_of(k: Knowledge, a: Form) -> Sign | None:
    if a.rows != a.cols:
        return None
    if not a or (not a.legs and a.value.number is not None):
        return (
            number(k, ZERO if not a else a.value, a.rows)
            if not a or (a.value.number or 0) > 0
            else None
        )
    found = next(filter(None, _attempts(k, a)), None)
    if not found or found.form != a:
        return None

    def definite() -> Fact | None:
        return k.known("invertible").get(a) or found.definite() or k.prove("invertible", a)

    return replace(found, definite=definite)


def _is_part(c: Scalar, other: Form) -> bool:
    """Tell whether dividing by a scalar leaves fewer factors, or takes the only one away."""
    if other.legs or not other.atoms:
        return False
    mine, theirs = c.factors, other.value.factors
    left = sum(abs(mine.get(f, 0) - theirs.get(f, 0)) for f in {**mine, **theirs})
    return left < sum(map(abs, mine.values())) or (
        list(mine.values()) == [1] and mine.items() <= theirs.items()
    )


def _attempts(k: Knowledge, a: Form) -> Iterator[Sign | None]:
    yield from _as_written(k, a)
    known = k.known("nonnegative")
    if a in known:
        yield stated(k, known[a])
    yield from _term_by_term(k, a) if a.legs else _of_scalar(k, a.value)
    for other, fact in list(known.items()):
        if (a.legs or _is_part(a.value, other)) and (c := k.ratio(a, other)):
            if multiple := sign_of(k, k.algebra.scalar(c)):
                yield scale(k, multiple, Sign(fact, partial(k.prove, "invertible", other)))
    if (short := k.reduce(a)) != a:
        yield carried(k, sign_of(k, short), a)
    elif a.legs:
        for split, A, B, P in projector_splits(k, a):
            parts = [(sign_of(k, x), _projector(k, y)) for x, y in ((A, P.identity - P), (B, P))]
            if all(x and y for x, y in parts):
                yield carried(
                    k,
                    add(k, *(kron(k, *(pair if split.last else pair[::-1])) for pair in parts)),
                    a,
                )
        yield _projector(k, a)


def _as_written(k: Knowledge, a: Form) -> Iterator[Sign | None]:
    written = k.written
    if a.legs and len(factors := written.factors(-a)) > 2 and factors[0].T == factors[-1]:
        middle = sign_of(k, -written.product(factors[1:-1]))
        yield middle and sandwich(k, middle, factors[-1])
    if a in written.products:
        factors = written.products[a]
        scalars = [f for f in written.products[a] if not f.legs]
        if scalars and any(f.legs for f in written.products[a]):
            c = sign_of(k, written.product(scalars))
            rest = c and sign_of(k, written.product([f for f in written.products[a] if f.legs]))
            yield c and rest and scale(k, c, rest)
        elif factors[0].T == factors[-1] or (
            factors[0].T.legs == factors[-1].legs and k.vanishes(factors[0].T - factors[-1])
        ):
            middle = (
                sign_of(k, written.product(factors[1:-1]))
                if factors[2:]
                else number(k, UNIT, factors[-1].rows)
            )
            yield middle and carried(k, sandwich(k, middle, factors[-1]), a)
    for s, form in k.symbols(a) if len(a.atoms) == 1 and not a.legs else ():
        if (
            form == -a
            and s.key[0] == "path"
            and len(word := s.key[1]) > 2
            and k.algebra.flip(word[0]) == word[-1]
        ):
            middle = sign_of(k, -k.algebra.word(word[1:-1]))
            yield middle and sandwich(k, middle, k.algebra.word(word[-1]))
    if a in written.parts["sum"]:
        yield carried(k, _of_symbol(k, "sum", *written.parts["sum"][a]), a)
    for op, parts in written.parts.items():
        if op != "sum" and parts.get(a) and all(signs := [sign_of(k, part) for part in parts[a]]):
            signs = list(filter(None, signs))
            x, y = signs[0], signs[-1]
            if op == "hadamard":
                fact = lemma("schur_product", (x.form, y.form, False), x.fact, y.fact)
                yield Sign(fact, partial(k.cite, "schur_product", x.form, y.form, True))
            elif op == "trace":
                yield trace(k, x)
            else:
                yield carried(k, add(k, *signs) if op == "add" else kron(k, x, y), a)


def _term_by_term(k: Knowledge, a: Form) -> Iterator[Sign | None]:
    signs = []
    for term, c in a.terms.items():
        alone = a.with_terms([(term, UNIT)])
        if not (weight := sign_of(k, k.algebra.scalar(c))) and len(a.terms) > 1:
            weight, alone = sign_of(k, k.algebra.scalar(-c)), -alone
        own = weight and (_of_term(k, alone) if alone == a else sign_of(k, alone))
        if not (weight and own):
            return
        signs.append(scale(k, weight, own))
    yield add(k, *signs)


def _of_term(k: Knowledge, a: Form) -> Sign | None:
    (term,) = a.terms
    if a == a.identity:
        return number(k, UNIT, a.rows)
    if isinstance(term, str) and len(term) > 1:
        return of_word(k, term) or _of_diagonal(k, a)
    if pair := k.written.kronecker(a):
        x, y = (sign_of(k, part) for part in pair)
        return x and y and kron(k, x, y)
    return _of_symbol(k, *k.key(a)) or _of_diagonal(k, a)


def _of_diagonal(k: Knowledge, a: Form) -> Sign | None:
    """A diagonal matrix is the sum over i of its entry times e_i e_i'."""
    units = [
        form for key, form in k.algebra.symbols.items() if key[0] == "unit" and form.rows == a.rows
    ]
    for e in [e for e in units if not e.depends & a.depends][:2]:
        for fact in list(k.known("nonnegative").values()):
            if e.depends <= fact.form.depends and not fact.form.legs:
                term = sandwich(k, stated(k, fact), e.T)
                if found := k.carried(
                    k.cite("sum_sign", term.form, e, False, using=[term.fact]), a
                ):
                    return stated(k, found)
    return None


def of_word(k: Knowledge, word: str) -> Sign | None:
    """Recognise B' G B, where G is semidefinite or absent."""
    algebra = k.algebra
    for half in range(len(word) // 2, 0, -1):
        right, middle = word[-half:], word[half:-half]
        if algebra.flip(right) == word[:half]:
            G = (
                sign_of(k, algebra.word(middle))
                if middle
                else number(k, UNIT, algebra.word(right).rows)
            )
            if G:
                return sandwich(k, G, algebra.word(right))
    return None


def _of_symbol(k: Knowledge, name: str, *operands: Any) -> Sign | None:
    a, *more = operands or [None]
    match name:
        case "path":
            return of_word(k, a)
        case "trace":
            for word in k.algebra.readings(a, cyclic=True):
                if whole := sign_of(k, k.algebra.word(word)):
                    return trace(k, whole)
            for word in k.algebra.readings(a, cyclic=True)[:8]:
                for cut in range(1, len(word)):
                    G, H = k.algebra.word(word[:cut]), k.algebra.word(word[cut:])
                    if fact := k.cite("semidefinite_trace", G, H, False):
                        return Sign(fact, partial(k.cite, "semidefinite_trace", G, H, True))
        case "sqrt":
            return stated(k, k.cite("root_sign", a))
        case "rank":
            return stated(k, k.cite("rank_bounds", a, False))
        case "inverse" | "power" | "det":
            return stated(k, k.cite("semidefinite_function", name, a, *more))
        case "exp":
            half = Fraction(1, 2) * a
            square = sandwich(k, None, symbols.exp(half)).fact
            same = linear((-UNIT, lemma("exp_of_sum", (half, half))))
            return stated(k, restated(square, symbols.exp(a), same))
        case "pi":
            return add(k, Sign(k.cite("pi_bound"), lambda: None), number(k, Scalar.of(3)))
        case "sum" if fact := k.cite("sum_sign", a, more[0], False):
            return Sign(fact, partial(k.cite, "sum_sign", a, more[0], True))
        case "expectation" if fact := k.cite("expectation_sign", a, False, *more[0]):
            return Sign(fact, partial(k.cite, "expectation_sign", a, True, *more[0]))
    return None


def _of_scalar(k: Knowledge, c: Scalar) -> Iterator[Sign | None]:
    scalar = k.algebra.scalar
    if len(c.atoms) == 1 and c == Scalar.atom(c.atoms[0]):
        yield _of_symbol(k, *k.algebra.atoms[c.atoms[0]].key)
    elif list(c.factors.values()) != [1] or c.denominator != UNIT:
        yield _by_factors(k, c)
    terms = (
        [(monomial(powers), Scalar.of(x)) for powers, x in c.terms()]
        if c.denominator == UNIT
        else []
    )
    if (len(terms) > 1 or (terms and terms[0][1] != UNIT)) and len(terms) <= 40:
        signs = []
        for term, x in terms:
            direction = Scalar.of(1 if (x.number or 0) > 0 else -1)
            alone = len(terms) == 1 and direction != UNIT
            if alone or not (own := sign_of(k, scalar(direction * term))):
                break
            signs.append(scale(k, number(k, direction * x), own))
        else:
            yield add(k, *signs)
    yield from _by_bounds(k, c)


def _by_factors(k: Knowledge, c: Scalar) -> Sign | None:
    scalar, signs, root = k.algebra.scalar, [], UNIT
    for factor, e in c.factors.items():
        root = root * factor ** (e // 2)
        if e % 2:
            if not (own := sign_of(k, scalar(factor)) or sign_of(k, scalar(-factor))):
                return None
            signs.append(own)
    rest = c / (root * root * product(sign.form.value for sign in signs))
    if (rest.number or 0) <= 0:
        return None
    whole = reduce(partial(scale, k), signs, number(k, rest))
    return whole if root == UNIT else sandwich(k, whole, scalar(root))


def _by_bounds(k: Knowledge, c: Scalar) -> Iterator[Sign | None]:
    """Use a known bound that is linear in an atom of the leading term, as n - 1 is for 2n - 1."""
    if (
        c.denominator != UNIT
        or not c.atoms
        or len(c.above) > 12
        or sum(key[0] is _by_bounds for key in k.pending if isinstance(key, tuple)) > 3
    ):
        return
    k.pending.add(mark := (_by_bounds, c))
    try:
        for bound, fact in list(k.known("nonnegative").items()):
            if bound.legs or len(bound.value.above) < 2 or not set(bound.atoms) <= set(c.atoms):
                continue
            p, q = c.widened(bound.value), numerator(bound.value).widened(c)
            quotient, rest = (p.polynomial(x) for x in divmod(p.above, q.above))
            quotient = quotient * bound.value.denominator
            if (
                quotient
                and (x := sign_of(k, k.algebra.scalar(quotient)))
                and (y := sign_of(k, k.algebra.scalar(rest)))
            ):
                own = scale(k, x, Sign(fact, partial(k.known("invertible").get, bound)))
                yield add(k, own, y) if rest else own
    finally:
        k.pending.discard(mark)


def nonnegative(k: Knowledge, a: Form) -> Fact | None:
    sign = sign_of(k, a)
    return sign.fact if sign else None
