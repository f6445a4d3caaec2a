"""Proofs that a matrix is invertible, or a scalar not zero."""

import itertools
from collections.abc import Iterator

from rp_teach.checker.kernel import symbols
from rp_teach.checker.kernel.forms import Form
from rp_teach.checker.kernel.scalars import UNIT, Scalar
from rp_teach.checker.tactics import closed_forms
from rp_teach.checker.tactics.facts import Fact, lemma, linear, summed
from rp_teach.checker.tactics.knowledge import Knowledge, Tactic, memoized
from rp_teach.checker.tactics.semidefinite import Positivity
from rp_teach.checker.tactics.signs import sign_of


def factorings(k: Knowledge, a: Form) -> Iterator[tuple[Form, Form, bool]]:
    """Yield two square factors of a matrix, and whether their product is Kronecker's."""
    if pair := k.written.square_cut(a):
        yield *pair, False
    if pair := k.written.kronecker(a):
        yield *pair, True


def learn(k: Knowledge, fact: Fact | None) -> None:
    """Take note of a fact and, if it is of an invertible matrix, of what it says of its factors."""
    if not fact or fact.form in k.facts[fact.kind]:
        return
    k.learn(fact)
    if fact.kind == "invertible":
        learn_factors(k, fact)


def learn_factors(k: Knowledge, fact: Fact) -> None:
    if fact.form.legs:
        for operands in factorings(k, fact.form):
            for last in (False, True):
                learn(k, k.cite("invertible_factor", *operands, last, using=[fact]))
    for left, right in k.written.cuts(fact.form):
        if not right.is_square:
            turned = lemma("invertible_transpose", (fact.form,), fact)
            k.learn(k.cite("full_column_rank", left, right, using=[fact]))
            k.learn(k.cite("full_column_rank", right.T, left.T, using=[turned]))


def _multiple(k: Knowledge, c: Scalar, fact: Fact) -> Fact | None:
    operands = (k.algebra.scalar(c), fact.form, False)
    return fact if c == UNIT else k.cite("invertible_product", *operands, using=[fact])


def definite(k: Knowledge, a: Form, signed: Tactic[Positivity]) -> Fact | None:
    """Show that a form is invertible because it, or its negative, is positive definite."""
    for c in (UNIT, -UNIT):
        if (sign := signed(k, c * a)) and (fact := sign.definite()):
            if not a.legs:
                k.rewriter.scalars.note_nonzero(fact)
            return _multiple(k, c, fact)
    return None


def _factor(k: Knowledge, factor: Scalar) -> Fact | None:
    """Show that an irreducible polynomial is not zero."""
    scalar, nonzero = k.algebra.scalar, k.rewriter.scalars.nonzero
    if factor not in nonzero:
        k.known("invertible")
    if factor not in nonzero and (fact := _unlisted(k, scalar(factor))):
        k.rewriter.scalars.note_nonzero(fact)
    if not (whole := nonzero.get(factor)) or whole.value == factor:
        return whole
    rest = scalar(whole.value / factor)
    return lemma("invertible_factor", (scalar(factor), rest, False, False), whole)


@memoized
def _unlisted(k: Knowledge, a: Form) -> Fact | None:
    return definite(k, a, sign_of) or _of_symbol(k, a)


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


@memoized
def invertible(k: Knowledge, a: Form) -> Fact | None:
    if not (a and a.rows == a.cols):
        return None
    fact = next(filter(None, _matrix_attempts(k, a) if a.legs else _scalar_attempts(k, a)), None)
    if fact and not a.legs:
        k.rewriter.scalars.note_nonzero(fact)
    return fact if fact and fact.form == a else None


def _scalar_attempts(k: Knowledge, a: Form) -> Iterator[Fact | None]:
    factors = a.value.factors
    if factors == {a.value: 1}:
        yield _factor(k, a.value)
    elif all(_factor(k, factor) for factor, e in factors.items() if e > 0):
        reciprocal = k.algebra.scalar(UNIT / a.value)
        yield lemma("one_sided_inverse", (a, reciprocal), summed(0 * a, []))
    if a in k.written.products or any(a in parts for parts in k.written.parts.values()):
        yield definite(k, a, sign_of)
    busy = any(symbol.serial in k.pending for symbol, _ in k.symbols(a))
    if (short := k.rewriter.reduce(a)[0] if busy else k.reduce(a)) != a:
        yield k.transferred(k.prove("invertible", short), a)


def _matrix_attempts(k: Knowledge, a: Form) -> Iterator[Fact | None]:
    short = k.reduce(a)
    for fact, form in itertools.product(k.known("invertible").values(), dict.fromkeys([a, short])):
        for side in dict.fromkeys([fact.form, fact.form.T]):
            same = side == fact.form
            c = k.ratio(form, side) or (None if same else k.ratio(form, k.reduce(side)))
            if c and k.rewriter.unit(c):
                own = fact if same else lemma("invertible_transpose", (fact.form,), fact)
                yield k.transferred(_multiple(k, c, own), a)
    if a == a.identity:
        yield k.cite("one_sided_inverse", a, a)
    yield _of_symbol(k, a)
    yield from (k.cite("invertible_product", *operands) for operands in factorings(k, a))
    yield definite(k, a, sign_of)
    if short != a:
        yield k.transferred(k.prove("invertible", short), a)
    for candidate in itertools.chain(closed_forms.candidates(k, a), [a.T]):
        yield k.cite("one_sided_inverse", a, candidate)
    if k.deep and any(e.op == "det" for e in k.setting.nodes):
        yield k.cite("det_nonzero", a, True)
