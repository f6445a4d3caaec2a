"""Which matrices are invertible, and their inverses: in closed form, or as new letters."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

from rp_teach.checker.kernel import symbols
from rp_teach.checker.kernel.forms import Form
from rp_teach.checker.kernel.scalars import UNIT, Scalar, total
from rp_teach.checker.tactics import blocks as block_tactics
from rp_teach.checker.tactics import signs
from rp_teach.checker.tactics.facts import Fact, between, kronecker, lemma, linear, summed
from rp_teach.checker.tactics.knowledge import Knowledge, remembered
from rp_teach.checker.tactics.written import low_rank_update

Table = Sequence[Sequence[Scalar]]


def learn_invertible(k: Knowledge, fact: Fact | None) -> None:
    """Take note of an invertible matrix, and of what that says of its factors."""
    if not fact or fact.form in k.facts["invertible"]:
        return
    k.learn(fact)
    a, written = fact.form, k.written
    for pair, is_kronecker in ((written.square_cut(a), False), (written.kronecker(a), True)):
        for last in (False, True) if pair and a.legs else ():
            learn_invertible(
                k, k.cite("invertible_factor", *pair, is_kronecker, last, using=[fact])
            )
    for left, right in written.cuts(a):
        if not right.is_square:
            k.learn(k.cite("full_column_rank", left, right, using=[fact]))
            k.learn(
                k.cite(
                    "full_column_rank",
                    right.T,
                    left.T,
                    using=[lemma("invertible_transpose", (a,), fact)],
                )
            )


def _factor(k: Knowledge, factor: Scalar) -> Fact | None:
    """Show that an irreducible polynomial is not zero."""
    scalar, nonzero = k.algebra.scalar, k.rewriter.scalars.nonzero
    if factor not in nonzero:
        k.known("invertible")
    if factor not in nonzero and (fact := _unlisted(k, scalar(factor))):
        k.rewriter.scalars.note_nonzero(fact)
    if not (whole := nonzero.get(factor)) or whole.value == factor:
        return whole
    return lemma(
        "invertible_factor", (scalar(factor), scalar(whole.value / factor), False, False), whole
    )


@remembered
def _unlisted(k: Knowledge, a: Form) -> Fact | None:
    for side in (a, -a):
        if (sign := signs.sign_of(k, side)) and (fact := sign.definite()):
            return fact
    return _of_symbol(k, a)


def _of_symbol(k: Knowledge, a: Form) -> Fact | None:
    match k.key(a):
        case "inverse", body if same := k.cite("left_inverse", body):
            return k.cite("one_sided_inverse", a, body, using=[same])
        case "det", body:
            return k.cite("det_nonzero", body, False)
        case "sqrt", body if same := k.cite("root_squared", body):
            square = k.cite("restate", "invertible", body, a @ a, using=[linear((-UNIT, same))])
            return square and lemma("invertible_factor", (a, a, False, False), square)
        case "power", body, p if same := k.cite("exponents_add", body, p, -p, True):
            return lemma("one_sided_inverse", (a, symbols.power(body, -p)), linear((-UNIT, same)))
        case "exp", body:
            same = linear((-UNIT, lemma("exp_of_sum", (body, -body))))
            return lemma("one_sided_inverse", (a, symbols.exp(-body)), same)
    return None


@remembered
def invertible(k: Knowledge, a: Form) -> Fact | None:
    if not (a and a.rows == a.cols):
        return None
    fact = next(filter(None, _matrix_attempts(k, a) if a.legs else _scalar_attempts(k, a)), None)
    if fact and not a.legs:
        k.rewriter.scalars.note_nonzero(fact)
    return fact if fact and fact.form == a else None


def _scalar_attempts(k: Knowledge, a: Form) -> Iterator[Fact | None]:
    if all(_factor(k, factor) for factor, e in a.value.factors.items() if e > 0):
        alone = list(a.value.factors) == [a.value]
        yield (
            _factor(k, a.value)
            if alone
            else k.cite("one_sided_inverse", a, k.algebra.scalar(UNIT / a.value))
        )
    if a in k.written.products or any(a in parts for parts in k.written.parts.values()):
        yield (sign := signs.sign_of(k, a)) and sign.definite()
    if (short := k.rewriter.reduce(a)[0]) != a or (
        k.pending.isdisjoint(s.serial for s, _ in k.symbols(a)) and (short := k.reduce(a)) != a
    ):
        yield k.carried(k.prove("invertible", short), a)


def _matrix_attempts(k: Knowledge, a: Form) -> Iterator[Fact | None]:
    scalar, short = k.algebra.scalar, k.reduce(a)
    for other, fact in list(k.known("invertible").items()):
        for side, form in itertools.product(
            dict.fromkeys([other, other.T]), dict.fromkeys([a, short])
        ):
            if (c := k.ratio(form, side)) and k.rewriter.unit(c):
                own = fact if side == other else lemma("invertible_transpose", (other,), fact)
                own = (
                    own
                    if c == UNIT
                    else k.cite("invertible_product", scalar(c), side, False, using=[own])
                )
                yield k.carried(own, a)
    if a == a.identity:
        yield k.cite("one_sided_inverse", a, a)
    yield _of_symbol(k, a)
    for pair, is_kronecker in ((k.written.square_cut(a), False), (k.written.kronecker(a), True)):
        yield pair and k.cite("invertible_product", *pair, is_kronecker)
    for side in (a, -a):
        if (sign := signs.sign_of(k, side)) and (fact := sign.definite()):
            yield (
                fact
                if side is a
                else k.cite("invertible_product", scalar(-1), side, False, using=[fact])
            )
    if short != a:
        yield k.carried(k.prove("invertible", short), a)
    for candidate in itertools.chain(_closed_forms(k, a), [a.T]):
        yield k.cite("one_sided_inverse", a, candidate)
    if k.deep and any(e.op == "det" for e in k.setting.nodes):
        yield k.cite("det_nonzero", a, True)


def _determinant(table: Table) -> Scalar:
    return total(x * _cofactor(table, 0, j) for j, x in enumerate(table[0]) if x) if table else UNIT


def _cofactor(table: Table, i: int, j: int) -> Scalar:
    minor = _determinant([[*row[:j], *row[j + 1 :]] for k, row in enumerate(table) if k != i])
    return -minor if (i + j) % 2 else minor


def _closed_forms(k: Knowledge, a: Form, known: Fact | None = None) -> Iterator[Form]:
    """Yield candidates for the inverse. `known` says that there is one, if that is known."""
    inverse = symbols.inverse
    for split, A, B, P in signs.projector_splits(k, a):
        # The first block is absent if P = I, so the whole says nothing about its inverse.
        if A and k.prove("invertible", A):
            if known and not k.prove("invertible", B):
                learn_determinant(k, known)
            if k.prove("invertible", B):
                yield split.join(inverse(A), P.identity - P) + split.join(inverse(B), P)
    if (
        k.deep
        and known
        and 1 < (a.height.value.number or 0) <= 4
        and not block_tactics.written_cuts(k)
    ):
        learn_determinant(k, known)
        k.learn(lemma("adjugate_product", (a, False)))
        yield (UNIT / symbols.det(a).value) * symbols.adjugate(a)
    if known and block_tactics.cuts_of(k, a.rows) and not any(block_tactics.inverses(k, a)):
        learn_determinant(k, known)
    yield from block_tactics.inverses(k, a)
    if (update := low_rank_update(a)) and update[0] and k.prove("invertible", update[0]):
        base, columns, rows = k.reduce(inverse(update[0])), *update[1:]
        table = [
            [k.reduce(v @ base @ u).value + Scalar.of(i == j) for j, u in enumerate(columns)]
            for i, v in enumerate(rows)
        ]
        volume = _determinant(table)
        if known and not k.rewriter.unit(volume):
            learn_determinant(k, known)
        if volume and k.rewriter.unit(volume):  # the Sherman-Morrison-Woodbury formula
            pairs = itertools.product(enumerate(columns), enumerate(rows))
            terms = (
                (_cofactor(table, j, i) / volume) * (base @ u @ v @ base)
                for (i, u), (j, v) in pairs
            )
            yield base - k.algebra.add(*terms)


def learn_determinant(k: Knowledge, known: Fact) -> None:
    fact = lemma("det_nonzero", (known.form, False), known)
    k.learn(fact)
    k.activate(fact.form)


def _by_multiplying(known: Fact, candidate: Form, product: Fact) -> Fact:
    """From A C = I, conclude that the inverse of A is C."""
    a = known.form
    left = lemma("left_inverse", (a,), known)
    summands = [(left, UNIT, "", candidate), (product, -UNIT, symbols.inverse(a), "")]
    return summed(symbols.inverse(a) - candidate, summands)


def _of_factors(k: Knowledge, a: Form) -> Iterator[tuple[Form, Fact]]:
    """Invert a product, or a Kronecker product, factor by factor."""
    for pair, is_kronecker in ((k.written.square_cut(a), False), (k.written.kronecker(a), True)):
        facts = [k.cite("right_inverse", part) for part in pair or ()]
        if pair and facts[0] and facts[1]:
            (A, B), (first, second) = pair, facts
            X, Y = symbols.inverse(A), symbols.inverse(B)
            if is_kronecker:
                parts = [kronecker(first, B @ Y, True), kronecker(second, A.identity, False)]
                yield X.kron(Y), linear(*((UNIT, part) for part in parts))
            else:
                unit = a.identity
                yield (
                    Y @ X,
                    linear(
                        (UNIT, between(A, between(unit, second), X)), (UNIT, between(unit, first))
                    ),
                )


def evaluate(k: Knowledge, a: Form) -> Iterator[Fact | None]:
    """Yield equations for the inverse of `a`."""
    if not (known := k.prove("invertible", a)):
        yield from _pseudo_inverse(k, a)
        return
    learn_invertible(k, known)
    if not a.legs:
        yield lemma("right_inverse", (a,), known)
        return
    for candidate, product in _of_factors(k, a):
        yield _by_multiplying(known, candidate, product)
    if (
        same := k.congruence("inverse", a)
        if any(s.key[0] == "inverse" and not f.legs for s, f in k.symbols(a))
        else None
    ):
        yield same
    bodies = k.key(a)[1:] if k.key(a)[0] == "inverse" else ()
    for candidate in itertools.chain(
        bodies, _closed_forms(k, a, known), [a.T] * (len(a.terms) == 1)
    ):
        if product := k.vanishes(a @ candidate - a.identity):
            yield _by_multiplying(known, candidate, product)
    k.learn(lemma("right_inverse", (a,), known))
    k.learn(lemma("left_inverse", (a,), known))


def _pseudo_inverse(k: Knowledge, a: Form) -> Iterator[Fact | None]:
    if not any(e.op == "pinv" for e in k.setting.nodes):
        return
    yield k.congruence("inverse", a)
    for which in range(4):
        k.learn(lemma("penrose", (a, which)))
    candidates = [symbols.inverse(a.T @ a) @ a.T] if signs.injective(k, a) else []
    candidates += [a.T @ symbols.inverse(a @ a.T)] if signs.injective(k, a.T) else []
    for pair in [pair] if (pair := k.written.kronecker(a)) else []:
        candidates.append(symbols.inverse(pair[0]).kron(symbols.inverse(pair[1])))
    for candidate in candidates:
        k.activate(candidate)
        k.rewriter.complete(k.work // 8)
        yield k.cite("penrose_unique", a, candidate)
