"""Equations for determinants and adjugates."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from rp_teach.checker.kernel import symbols
from rp_teach.checker.kernel.forms import Form
from rp_teach.checker.kernel.graphs import letters_of
from rp_teach.checker.kernel.scalars import UNIT, ZERO, Scalar
from rp_teach.checker.tactics import signs
from rp_teach.checker.tactics.blocks import pivots, schur_complement, written_cuts
from rp_teach.checker.tactics.facts import Fact, between, lemma, linear
from rp_teach.checker.tactics.knowledge import Knowledge
from rp_teach.checker.tactics.rewriting import words_of
from rp_teach.checker.tactics.written import kronecker_splits, low_rank_update

_MOST_VISITS = 20
det = symbols.det


def evaluate(k: Knowledge, a: Form) -> Iterator[Fact | None]:
    """Yield equations for det(a): first those that need no search."""
    if known := k.prove("invertible", a):
        k.learn(lemma("det_nonzero", (a, False), known))
    if pair := k.written.square_cut(a):
        yield k.cite("det_of_product" if pair[0].legs else "det_of_multiple", *pair)
    if pair := k.written.kronecker(a):
        yield k.cite("det_of_kronecker", *pair)
    match k.key(a):
        case "inverse", body if same := k.cite("right_inverse", body):
            yield _product(k, body, a, a.identity, same)
        case "sqrt", body if same := k.cite("root_squared", body):
            yield k.cite("root_unique", det(body), det(a), using=[_product(k, a, a, body, same)])
    for split, A, B, P in signs.projector_splits(k, a):
        yield k.cite("det_on_projector", A, B, P, k.reduce(P.trace), split.last)
    yield from _of_blocks(k, a)
    yield from _of_update(k, a)
    for other in [body for body, form in k.functions("det") if form.atoms < det(a).atoms]:
        if (c := k.ratio(a, other)) and c != UNIT:
            yield k.cite("det_of_multiple", k.algebra.scalar(c), other)
    if k.deep:
        yield from _searched(k, a)
    yield k.congruence("det", a)
    if k.deep:
        yield k.cite("cayley_hamilton", a, False)


def _product(k: Knowledge, A: Form, B: Form, C: Form, same: Fact) -> Fact:
    """From A B = C, conclude that det A det B less det C is zero."""
    inside = lemma("congruence", ("det", A @ B, C), same)
    return linear((UNIT, inside), (-UNIT, lemma("det_of_product", (A, B))))


def _factored(k: Knowledge, A: Form, B: Form, C: Form) -> Fact | None:
    same = k.vanishes(A @ B - C)
    return same and _product(k, A, B, C, same)


def _of_update(k: Knowledge, a: Form) -> Iterator[Fact | None]:
    if (update := low_rank_update(a)) and update[0] and k.prove("invertible", update[0]):
        base, columns, rows = update
        pairs = list(zip([k.reduce(symbols.inverse(base) @ u) for u in columns], rows, strict=True))
        small = k.cite("low_rank_update", *itertools.chain(*pairs))
        if small and base == base.identity:
            yield small
        elif small:
            rest = k.algebra.add(a.identity, *(u @ v for u, v in pairs))
            if whole := _factored(k, base, rest, a):
                yield linear((UNIT, whole), (-det(base).value, small))


def _of_blocks(k: Knowledge, a: Form) -> Iterator[Fact | None]:
    """Clear a block below the diagonal with an invertible one, if it is not zero already."""
    cuts = pivots(k, a)
    for U, V in cuts:
        if not k.reduce(V.T @ a @ U):
            yield k.cite("det_of_triangular", a, U, V)
    for U, V in cuts:
        if found := schur_complement(k, a, U, V):
            clear = a.identity - V @ found[1] @ U.T
            cleared = clear @ a
            lower = k.cite("det_of_triangular", clear, V, U)
            upper = k.cite("det_of_triangular", cleared, U, V)
            if lower and upper:
                whole = lemma("det_of_product", (clear, a))
                yield linear((-UNIT, whole), (UNIT, upper), (-det(a).value, lower))


class Elimination(NamedTuple):
    """`prove()` gives the fact that x det(start) - y det(target) is zero, with x and y."""

    target: Form
    prove: Callable[[], tuple[Scalar, Scalar, Fact | None]]


def _size(k: Knowledge, a: Form) -> tuple[int, int, int, tuple[str, ...]]:
    words = [letters_of(term) for term in a.terms]
    inverted = sum(k.algebra.letters[letter].key[0] == "inverse" for letter in "".join(words))
    spelling = min(sorted(words), sorted(map(k.algebra.flip, words)))
    return len(words), inverted, sum(map(len, words)), tuple(spelling)


def _multiplied(k: Knowledge, L: Form, a: Form) -> Elimination:
    target = k.reduce(L @ a)
    return Elimination(target, lambda: (det(L).value, UNIT, _factored(k, L, a, target)))


def _divided(L: Form, rest: Form) -> Elimination:
    return Elimination(rest, lambda: (UNIT, det(L).value, lemma("det_of_product", (L, rest))))


def _rotated(k: Knowledge, c: Form, U: Form, V: Form) -> Elimination:
    turned = c @ V.identity + V @ U

    def prove() -> tuple[Scalar, Scalar, Fact | None]:
        x, y = (UNIT, UNIT) if U.is_square else (symbols.power(c, W.height).value for W in (V, U))
        fact, same = lemma("sylvester", (c, U, V)), k.congruence("det", turned)
        return x, y, linear((UNIT, fact), (y, same)) if same else fact

    return Elimination(k.reduce(turned), prove)


def _left_factors(k: Knowledge, a: Form) -> list[Form]:
    """List the shortest square matrices that the terms begin with."""
    word, found = k.algebra.word, []
    for split in kronecker_splits(a):
        rest = next(iter(split.parts.values())).identity
        for w in filter(None, split.parts):
            end = next(n for n, x in enumerate(w, 1) if k.algebra.letters[x].cols == (split.size,))
            found.append(split.join(rest, word(w[:end])))
    return list(dict.fromkeys(found))


def _moves(k: Knowledge, a: Form) -> Iterator[Elimination]:
    algebra, words, firsts = k.algebra, words_of(a), _left_factors(k, a)
    for first in firsts:
        if len(firsts) == 1 and a.is_plain and "" not in words:
            cut = len(next(iter(first.terms)))
            rest = a.with_terms((word[cut:], c) for word, c in words.items())
            yield _divided(first, rest)
        elif k.prove("invertible", first):
            yield _multiplied(k, symbols.inverse(first), a)
    for body, inverse in k.functions("inverse"):
        if len(body.terms) > 1 and body.rows == a.rows and body in k.facts["invertible"]:
            if inverse.letters in a.letters:
                yield _multiplied(k, body, a)
            elif body.terms.keys() < a.terms.keys():
                yield _multiplied(k, inverse, a)
    (unit,) = a.identity.terms
    shift = algebra.scalar(a.terms.get(unit, ZERO))
    rest = a - shift @ a.identity
    if shift and a.is_plain and len({word[0] for word in words if word}) == 1:
        letter = algebra.word(max(words)[0])
        if letter.is_square or k.prove("invertible", shift):
            tails = ((w[1:], c) for w, c in words.items() if w)
            yield _rotated(k, shift, letter, algebra.collect(letter.cols, a.cols, tails))
    elif shift:
        yield from (_rotated(k, shift, U, V) for U, V in k.written.cuts(rest) if U.legs)
    for first in firsts:
        if not a.is_plain and k.prove("invertible", first):  # a similar matrix
            inner = _multiplied(k, symbols.inverse(first), a)
            yield _joined(inner, _multiplied(k, first.T, inner.target.T))


def _joined(first: Elimination, second: Elimination) -> Elimination:
    def prove() -> tuple[Scalar, Scalar, Fact | None]:
        (a, b, f), (c, d, g) = first.prove(), second.prove()
        return a * c, b * d, f and g and linear((c, f), (b, g))

    return Elimination(second.target, prove)


def _searched(k: Knowledge, a: Form) -> Iterator[Fact | None]:
    """Go to the smallest matrix that a few moves lead to."""
    scalar, short = k.algebra.scalar, k.reduce(a)
    c = short.terms.get("", ZERO)
    N, has_zero_word = short - c * a.identity, any(not r.words for r in k.rewriter.rules.values())
    if len(N.terms) == 1 and has_zero_word and short == a:
        for order in 2, 3, 4:
            yield k.cite("nilpotent", N, order, scalar(c), False)
    found: dict[Any, Elimination] = {}
    visited, here = {_size(k, a)}, None
    if short != a:  # the rules may have hidden factors, so both are starting points
        found[_size(k, short)] = Elimination(short, lambda: (UNIT, UNIT, k.congruence("det", a)))
    for _ in range(_MOST_VISITS):
        form = here.target if here else a
        if not (form.legs and form) or form.terms.keys() == form.identity.terms.keys():
            break
        for move in itertools.chain(_moves(k, form), _moves(k, form.T)):
            if len(move.target.terms) <= len(short.terms) + 1:
                found.setdefault(_size(k, move.target), _joined(here, move) if here else move)
        if not (waiting := found.keys() - visited):
            break
        here = found[min(waiting)]
        visited.add(min(waiting))
    if found and min(found) < _size(k, a):
        yield found[min(found)].prove()[2]
    written = k.algebra.forms.values()
    for move in found.values():
        if move.target not in (a, a.T) and k.algebra.symbols.get(("det", move.target)) in written:
            yield move.prove()[2]


def products(k: Knowledge, goal: Form) -> Iterator[Fact]:
    """Yield det(A) det(B) - det(AB) where all three occur in the goal."""
    bodies = [s.key[1] for s, _ in k.symbols(goal) if s.key[0] == "det"][:5]
    for a, b in itertools.product(bodies, bodies):
        if a.rows != b.rows or len(a.terms) * len(b.terms) <= 1:
            continue
        for other in dict.fromkeys([b, b.T]):
            whole = k.reduce(a @ other)
            occurs = any(k.ratio(side, body) for body in bodies for side in (whole, whole.T))
            if (occurs or len(whole.terms) == 1) and (fact := _factored(k, a, other, whole)):
                yield fact


def adjugate(k: Knowledge, a: Form) -> Iterator[Fact | None]:
    yield k.cite("cayley_hamilton", a, True)
    if right := k.cite("right_inverse", a):
        inverse, own = symbols.inverse(a), lemma("adjugate_product", (a, True))
        first, second = between(None, own, inverse), between(symbols.adjugate(a), right)
        yield linear((UNIT, first), (-UNIT, second))
    for on_left in (False, True):
        k.learn(lemma("adjugate_product", (a, on_left)))


def learn_cayley_hamilton(k: Knowledge) -> None:
    """Each small square matrix of a fixed order is a root of its characteristic polynomial."""
    forms = k.algebra.forms.values()
    small = [a for a in forms if a.legs and 1 < (a.height.value.number or 0) <= 4]
    for a in list(dict.fromkeys(a if a.is_square else a @ a.T for a in small))[:8]:
        is_short = a.letters and len(a.terms) <= 2 and len(k.written.factors(a)) <= 2
        if is_short and not written_cuts(k):
            k.learn(lemma("adjugate_product", (a, False)))
