"""Equations for roots, powers, logarithms and exponentials, split over their operands."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from fractions import Fraction
from math import lcm

from flint import fmpz

from rp_teach.checker.kernel import symbols
from rp_teach.checker.kernel.forms import Form
from rp_teach.checker.kernel.scalars import UNIT, Scalar, monomial, product
from rp_teach.checker.tactics import signs
from rp_teach.checker.tactics.facts import Fact, lemma, linear
from rp_teach.checker.tactics.knowledge import Knowledge

_LARGEST_FACTORED = 10**12


def _bases(c: Scalar) -> tuple[bool, list[tuple[Scalar, int]]]:
    """Return whether c has a minus sign, and its primes and irreducible factors with exponents."""
    number = (c / product(f**e for f, e in c.factors.items())).number or Fraction(1)
    primes = []
    for part, sign in ((abs(number.numerator), 1), (number.denominator, -1)):
        powers = fmpz(part).factor() if part <= _LARGEST_FACTORED else [(part, 1)]
        primes += [(Scalar.of(int(p)), sign * int(e)) for p, e in powers]
    return number < 0, [*primes, *c.factors.items()]


def log(k: Knowledge, a: Form) -> Iterator[Fact | None]:
    scalar = k.algebra.scalar
    yield k.congruence("log", a)
    if not a or not k.prove("invertible", a):
        return
    negative, bases = _bases(a.value)
    base, e = (-UNIT, 1) if negative else bases[0]
    if negative or len(bases) > 1 or e != 1:
        pair = (scalar(base), scalar(a.value / base)) if e > 0 else (scalar(base), a)
        yield k.cite("log_of_product", *pair)
    match k.key(a):
        case "power", inner, p:
            yield k.cite("log_of_power", inner, p)
        case "sqrt", inner if same := k.cite("root_squared", inner):
            whole = lemma("congruence", ("log", a @ a, inner), same)
            yield k.cite("log_of_product", a, a) and linear(
                (UNIT, whole), (-UNIT, k.cite("log_of_product", a, a))
            )
        case "exp", inner:
            yield k.cite("log_of_exp", inner)
    # det Q, say, may stay as it is although its square is simpler.
    if same := k.congruence("log", a @ a):
        yield linear((UNIT, same), (-UNIT, k.cite("log_of_product", a, a)))


def exp(k: Knowledge, a: Form) -> Iterator[Fact | None]:
    """Split over a sum, and write each e^(x m) as a power of e^(m / d), with one d for all."""
    scalar = k.algebra.scalar
    yield k.congruence("exp", a)
    below, (powers, x), *others = a.value.denominator, *a.value.terms()
    term = monomial(powers) / below
    if others:
        yield k.cite("exp_of_sum", scalar(Scalar.of(x) * term), a - scalar(Scalar.of(x) * term))
    for atom, e in powers:
        name, base, *_ = (*k.algebra.atoms[atom].key, None)
        if name == "log" and e == 1 and not others:
            p = scalar(a.value / Scalar.atom(atom))
            yield symbols.is_integer(p) and k.cite("exp_of_log", base, p) or None
    written = [k.algebra.forms[e.args[0]] for e in k.algebra.forms if e.op == "exp"]
    bodies = [k.rewriter.reduce(body)[0] for body in written]
    step = Fraction(
        1, lcm(x.denominator, *(y.denominator for body in bodies for _, y in body.value.terms()))
    )
    if x != step and abs(x) <= 64 * step:
        unit = scalar(Scalar.of(step) * term)
        yield k.cite("exp_of_sum", unit, a - unit if x > 0 else a)
    for atom, e in powers if x == step and x.denominator == 2 and len(powers) == 1 else ():
        name, base, *_ = (*k.algebra.atoms[atom].key, None)
        if name == "log" and (whole := k.cite("exp_of_log", base, base.identity)):
            square = linear((UNIT, whole), (-UNIT, lemma("exp_of_sum", (a, a))))
            yield k.cite("root_unique", base, symbols.exp(a), using=[square])


def _root_of_factor(k: Knowledge, a: Form) -> Form:
    match k.key(a):
        case "power", base, p if same := k.cite("root_squared", base):
            root = symbols.sqrt(base)
            whole = lemma("congruence", ("power", root @ root, base, p), same)
            k.learn(linear((UNIT, whole), (-UNIT, lemma("power_of_product", (root, root, p)))))
            return symbols.power(root, p)
    return symbols.sqrt(a)


def _scalar_root(k: Knowledge, c: Scalar) -> Form:
    """Return a candidate for the root, made of the roots of the factors."""
    scalar, (negative, bases) = k.algebra.scalar, _bases(c)
    outside, rest = UNIT, -UNIT if negative else UNIT
    for base, e in bases:
        if not signs.sign_of(k, scalar(base)) and signs.sign_of(k, scalar(-base)):
            base, rest = -base, -rest if e % 2 else rest
        if signs.sign_of(k, scalar(base)):
            root = _root_of_factor(k, scalar(base))
            outside = outside * base ** (e // 2) * (root.value if e % 2 else UNIT)
        elif e % 2 == 0 and k.rewriter.unit(base) or e == 2 * (e // 2) > 0:
            size = symbols.sqrt(scalar(base * base)).value
            if e < 0 and not k.rewriter.unit(size):
                return symbols.sqrt(scalar(c))
            outside = outside * base ** (e // 4 * 2) * (size if e % 4 else UNIT)
        else:
            rest = rest * base**e
    return outside * symbols.sqrt(scalar(rest))


def _matrix_roots(k: Knowledge, a: Form) -> Iterator[Form]:
    written, sqrt = k.written, symbols.sqrt
    factors = written.factors(a)
    for c, rest in itertools.islice(written.cuts(a), 1):
        if not c.legs:
            yield written.product([sqrt(c), sqrt(rest)])
    if len(factors) > 2 and (inner := written.product(factors[1:-1])).is_square:
        yield written.product([factors[0], sqrt(inner), factors[-1]])
    if len(factors) % 2 == 0:
        yield written.product(factors[: len(factors) // 2])
    if pair := written.kronecker(a):
        yield written.kron(*map(sqrt, pair))
    if (key := k.key(a))[0] == "inverse":
        yield symbols.inverse(sqrt(key[1]))
    for split, A, B, P in signs.projector_splits(k, a):
        yield split.join(sqrt(A), P.identity - P) + split.join(sqrt(B), P)


def sqrt(k: Knowledge, a: Form) -> Iterator[Fact | None]:
    root = symbols.sqrt(a)
    if not a.legs:
        yield k.congruence("sqrt", a)
    for candidate in _matrix_roots(k, a) if a.legs else [_scalar_root(k, a.value)]:
        if candidate != root and candidate.legs == a.legs:
            k.activate(candidate)
            k.rewriter.complete(k.work // 16 * bool(a.legs))
            k.settle()
            yield k.cite("root_unique", a, candidate)
    if a.legs:
        yield k.congruence("sqrt", a)
    k.learn(k.cite("root_squared", a))
    if a.legs and k.deep:
        for _, x in k.symbols(
            k.algebra.add(
                *(f for f in [a, *k.algebra.forms.values()] if f.legs == a.legs == f.rows * 2)
            )
        ):
            k.learn(x.legs == a.legs and x != root and k.cite("root_commutes", a, x, a) or None)


def _matrix_power(k: Knowledge, a: Form, p: Form) -> Iterator[Fact | None]:
    for left, right in k.written.cuts(a):
        if left.is_square and right.is_square:
            yield k.cite("power_of_product", left, right, p)
    factors = k.written.factors(a)
    if len(factors) > 2 and (inner := k.written.product(factors[1:-1])).is_square:
        k.rewriter.complete(k.work // 16)
        k.learn(k.cite("power_commutes", a, factors[0], inner, p))
    for _, A, B, P in signs.projector_splits(k, a):
        parts = [
            k.cite("power_commutes", a, X, c, p)
            for X, c in ((P.identity - P, A), (P, B))
            if not c.legs
        ]
        if len(parts) == 2 and all(parts):
            yield linear(*((UNIT, part) for part in parts if part))
    yield k.congruence("power", a, p)
    yield from _split_exponent(k, a, p)
    for x in dict.fromkeys(
        [
            a,
            *(
                form
                for form in k.algebra.forms.values()
                if form.rows == a.rows and len(form.letters) == 1 == len(form.terms)
            ),
        ]
    ):
        image = k.reduce(a @ x)
        c = k.ratio(image, x)
        k.learn(k.cite("power_commutes", a, x, k.algebra.scalar(c) if c else a, p))


def _split_exponent(k: Knowledge, a: Form, p: Form) -> Iterator[Fact | None]:
    """Write a power through those with exponent n - 1, which exist even for a zero base."""
    one, any_sign = p.identity, bool(k.prove("invertible", a))
    steps = [
        (k.algebra.scalar(monomial(powers)) - one, x) for powers, x in p.value.terms() if powers
    ]
    step, x = steps[0] if steps else (one, p.value.number or 0)
    if p != step:
        yield k.cite("exponents_add", a, step, p - step if x > 0 else p, any_sign)


def power(k: Knowledge, a: Form, p: Form) -> Iterator[Fact | None]:
    if not a:
        yield k.cite("power_of_zero", a, p)
        return
    if a.legs:
        yield from _matrix_power(k, a, p)
        return
    scalar = k.algebra.scalar
    yield k.congruence("power", a, p)
    negative, bases = _bases(a.value)
    base, e = (-UNIT, 1) if negative else bases[0]
    if a.value != base:
        yield k.cite("power_of_product", scalar(base), scalar(a.value / base) if e > 0 else a, p)
    if (key := k.key(a))[0] == "power":
        yield k.cite("exponents_multiply", key[1], key[2], p)
    yield from _split_exponent(k, a, p)
    square = k.reduce(a @ a)
    if square.value.number is not None:  # as for a sign, such as -1 or det Q
        k.learn(k.cite("power_of_product", a, a, p))
        k.learn(k.congruence("power", a @ a, p))
