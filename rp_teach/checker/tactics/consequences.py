"""What else is zero when a form is: by cancelling, and since squares are never negative."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from rp_teach.checker.kernel import symbols
from rp_teach.checker.kernel.alphabet import (
    outer_parts,
)
from rp_teach.checker.kernel.forms import Form, blocks
from rp_teach.checker.kernel.scalars import UNIT, Scalar, monomial, product
from rp_teach.checker.tactics import inverses, signs
from rp_teach.checker.tactics.facts import (
    Fact,
    between,
    contracted,
    lemma,
    linear,
    matrix_fact,
    traced,
    transposed,
)
from rp_teach.checker.tactics.knowledge import Knowledge
from rp_teach.checker.tactics.rewriting import words_of
from rp_teach.checker.tactics.signs import Sign
from rp_teach.checker.tactics.written import kronecker_splits


def vanishing_squares(k: Knowledge, sign: Sign, zero: Fact) -> Iterator[Fact]:
    """`zero` says that the trace of a semidefinite form is zero. Yield each of its squares."""
    traces = [signs.trace(k, signs.sandwich(k, G, B)) for G, B in sign.terms]
    for place, (G, B) in enumerate(sign.terms):
        own, others = traces[place], traces[:place] + traces[place + 1 :]
        whole = own.form + (rest := signs.add(k, *others)).form if others else own.form
        same = k.vanishes(whole - zero.form)
        fact = same and linear((UNIT, same), (UNIT, zero))
        if fact and others:
            fact = lemma("vanishing_summand", (own.form, rest.form), own.fact, rest.fact, fact)
        if fact:
            fact = lemma("vanishing_square", (G.form, B), G.fact, fact)
            known = G.definite() if G.form != G.form.identity else None
            yield lemma("cancel", (G.form, B), known, fact) if known else fact


def split_scalar(k: Knowledge, fact: Fact) -> list[Fact]:
    """Return simpler equations that a polynomial equation comes to."""
    scalar, factors = k.algebra.scalar, fact.value.factors
    if max(factors.values()) > 1:
        root = scalar(product(f ** ((e + 1) // 2) for f, e in factors.items()))
        square = linear(((root @ root).value / fact.value, fact))
        return [k.cite("vanishing_square", root.identity, root, using=[square])]
    terms = [
        signs.sign_of(k, scalar(Scalar.of(x) * monomial(m))) if x > 0 else None
        for m, x in fact.value.terms()
    ]
    if len(terms) < 2 or not all(terms):
        return []
    found = []
    for own in filter(None, terms):
        rest = signs.add(k, *(sign for sign in terms if sign and sign is not own))
        found.append(lemma("vanishing_summand", (own.form, rest.form), own.fact, rest.fact, fact))
    return found


def _of_product(k: Knowledge, fact: Fact) -> Iterator[Fact]:
    a = fact.form
    for side in (fact, linear((-UNIT, fact))):
        root = next(
            (s.key[1] for s, form in k.symbols(a) if form == side.form and s.key[0] == "sqrt"), None
        )
        if root and (square := k.cite("root_squared", root)):
            yield from _of_product(k, linear((UNIT, between(side.form, side)), (-UNIT, square)))
        if sign := signs.sign_of(k, side.form):
            yield from vanishing_squares(k, sign, traced(side))
    for side in (fact, transposed(fact)):
        for left, right in k.written.cuts(side.form):
            if sign := signs.sign_of(k, left) or signs.sign_of(k, -left):
                turned = linear((UNIT if sign.form == left else -UNIT, side))
                yield from vanishing_squares(
                    k, signs.sandwich(k, sign, right), traced(between(right.T, turned))
                )
            if gram := signs.injective(k, left):
                yield lemma("cancel", (gram.form, right), gram, between(left.T, side))


def of_equation(k: Knowledge, fact: Fact) -> None:
    for found in _of_product(k, fact):
        if k.reduce(found.form):
            k.learn(found)
    fact = matrix_fact(
        k.rewriter.reduced(fact) if not fact.form.is_plain and k.reduce(fact.form) else fact
    )
    for side in (fact, transposed(fact)):
        _probe(k, side)
    _trace_out(k, fact)


def _probe(k: Knowledge, fact: Fact) -> None:
    """Multiply by the rows of outer products, which no overlap of words would find."""
    for word in words_of(fact.form):
        row = (outer_parts(word) or ("", ""))[1]
        for end in range(1, len(row) + 1):
            if (probe := k.algebra.word(row[:end])).cols == fact.form.rows:
                k.learn(between(probe, fact))


def _trace_out(k: Knowledge, fact: Fact) -> None:
    """Take partial traces of a Kronecker-shaped relation, against each factor that it has."""
    a = fact.form
    for split in [] if a.is_plain else kronecker_splits(a):
        i, j = blocks(a.rows, a.cols)
        own, rest = (-1, slice(-1)) if split.last else (0, slice(1, None))
        for word in list(dict.fromkeys(["", *split.parts]))[:4]:
            k.learn(
                contracted(
                    fact, a.legs, i[rest], j[rest], i + j, (split.matrix(word), [i[own], j[own]])
                )
            )


def of_sides(k: Knowledge, fact: Fact, left: Form, right: Form) -> None:
    """Draw on the two sides of an equation as they were written."""
    for own, other, sign in ((left, right, UNIT), (right, left, -UNIT)):
        turned = linear((sign, fact))
        for symbol, form in k.symbols(own):
            for side in (
                (symbol.key[1], symbol.key[1].T) if form == own and symbol.key[0] == "rank" else ()
            ):
                inverses.learn_invertible(k, k.cite("full_rank", side, True, using=[turned]))
        if own.rows == own.cols == other.rows == other.cols and own.legs:
            if any(key[0] in ("det", "adjugate") for key in k.algebra.symbols):
                k.learn(lemma("congruence", ("det", own, other), turned))
            if own not in k.facts["invertible"] and (known := k.prove("invertible", other)):
                inverses.learn_invertible(
                    k, lemma("restate", ("invertible", other, own), known, linear((-UNIT, turned)))
                )
                for A, B in k.written.cuts(own) if other == other.identity else ():
                    if A.is_square and (
                        fact_ := k.cite(
                            "cancel", A.square, B @ A - B.identity, using=[between(None, turned, A)]
                        )
                    ):
                        k.learn(fact_)


def cancellable(k: Knowledge) -> list[Form]:
    """Find the invertible matrices among the factors in the problem, and bring in their inverses."""
    written, found = k.written, []
    candidates = list(k.facts["invertible"])
    for factors in list(written.products.values()):
        for start, end in itertools.combinations(range(len(factors) + 1), 2):
            if factors[start].rows == factors[end - 1].cols and all(
                f.legs for f in factors[start:end]
            ):
                candidates.append(written.product(factors[start:end]))
    candidates += [a for a in written.parts["add"] if a.rows == a.cols]
    for a, fact in list(k.facts["nonnegative"].items()):
        if a.legs and k.vanishes(a @ a - a.identity):
            candidates.append(a + a.identity)
    for a in dict.fromkeys(candidates):
        if a.legs and a.terms.keys() != a.identity.terms.keys() and k.prove("invertible", a):
            k.activate(symbols.inverse(a))
            found.append(a)
    return found
