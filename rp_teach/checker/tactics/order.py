"""Inequalities: write a difference as a sum of terms that are each known to be semidefinite."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import partial

from rp_teach.checker.kernel import symbols
from rp_teach.checker.kernel.forms import Form
from rp_teach.checker.kernel.scalars import UNIT, ZERO, Scalar, monomial
from rp_teach.checker.tactics import ranks, signs
from rp_teach.checker.tactics.blocks import cuts_of, schur_complement
from rp_teach.checker.tactics.knowledge import Knowledge
from rp_teach.checker.tactics.rewriting import words_of
from rp_teach.checker.tactics.scalar_rules import coefficients
from rp_teach.checker.tactics.signs import Sign, sign_of, stated

_DEEPEST = 3


def _stock(k: Knowledge, goal: Form) -> Iterator[Sign | None]:
    """Yield what is known to be semidefinite, and the standard inequalities that may bear on the goal."""
    known = [stated(k, fact) for fact in list(k.facts["nonnegative"].values())]
    yield from known
    written = set(k.algebra.forms.values())
    for key, form in list(k.algebra.symbols.items()):
        name, body, *_ = (*key, None)
        if name in ("expectation", "sum") and form in written:
            yield sign_of(k, form)
        if name == "unit":
            yield sign_of(k, form.identity - form @ form.T)
        if name == "inverse" and body.legs and body in k.facts["invertible"]:
            yield from _projections(k, body)
        if name == "exp" and form in written and any(s.key[0] == "exp" for s, _ in k.symbols(goal)):
            yield stated(k, k.cite("exp_bound", body))
        if name == "log" and form in written:
            inner = [s.key[1] for s, own in k.symbols(body) if own == body and s.key[0] == "det"]
            for G in [body, *inner]:
                yield from (stated(k, k.cite("log_bound", x)) for x in (G, symbols.inverse(G)))
    for name, rule in (("inverse", "inverse_reverses"), ("sqrt", "monotone"), ("det", "monotone")):
        bodies = [
            key[1] for key, form in k.algebra.symbols.items() if key[0] == name and form in written
        ]
        for G, H in itertools.permutations(bodies[:4], 2):
            if G.legs == H.legs and (larger := semidefinite(k, H - G, 1)):
                yield stated(
                    k, k.cite(rule, *[name] * (rule == "monotone"), G, H, using=[larger.fact])
                )
    for sign in filter(None, known):
        for U, V in cuts_of(k, sign.form.rows):
            yield signs.sandwich(k, sign, U)
            if found := schur_complement(k, sign.form, U, V):
                yield signs.sandwich(k, sign, V - U @ found[1].T)
    yield from _regressions(k)
    yield from (stated(k, fact) for fact in ranks.bounds(k, goal))


def _projections(k: Knowledge, body: Form) -> Iterator[Sign | None]:
    """For an inverse (W'HW)^-1, yield what is left of H, and of its inverse, after projecting on W."""
    factors = k.written.factors(body)
    for half in range(1, len(factors) // 2 + 1):
        W = k.written.product(factors[-half:])
        H = k.written.product(factors[half:-half]) if factors[half:-half] else W.identity
        if k.written.product(factors[:half]) == W.T and (middle := sign_of(k, H)):
            rest = W.identity - W @ symbols.inverse(body) @ W.T @ H
            yield signs.sandwich(k, middle, rest)
            if H != H.identity and k.prove("invertible", H):
                yield signs.sandwich(k, middle, rest @ symbols.inverse(H))


def _regressions(k: Knowledge) -> Iterator[Sign | None]:
    """Yield the second moments of what is left when one random variable is regressed on another."""
    if not any(key[0] == "expectation" for key in k.algebra.symbols):
        return
    inside = [
        k.algebra.forms[a]
        for e in k.algebra.forms
        if e.op in ("expectation", "covariance")
        for a in e.args
    ]
    variables = [form for key, form in k.algebra.symbols.items() if key[0] == "variable"]
    columns = [x for x in dict.fromkeys(variables + inside) if symbols.random(x) and not x.cols][:4]
    E = symbols.expectation
    for centre in (lambda x: x - E(x), lambda x: x):
        for y in map(centre, columns):
            yield sign_of(k, E(k.written.product([y, y.T])))
        for y, x in itertools.permutations(map(centre, columns), 2):
            if not (x.legs or y.legs):
                yield stated(k, k.cite("moment_cauchy_schwarz", x, y))
            if k.prove("invertible", spread := k.reduce(E(x @ x.T))):
                rest = y - k.reduce(E(y @ x.T) @ symbols.inverse(spread)) @ x
                yield sign_of(k, E(k.written.product([rest, rest.T])))


def _words(k: Knowledge, goal: Form) -> dict[str, Scalar]:
    """Return the words of a matrix, or each reading of the products in a scalar, with their factors."""
    if goal.legs:
        return words_of(goal)
    # A root may have taken the place of a product in the goal, so the problem's own count too.
    found = {s.key[1]: ZERO for s in k.algebra.atoms[:24] if s.key[0] in ("path", "trace")}
    for atom in goal.atoms:
        name, word, *_ = (*k.algebra.atoms[atom].key, "")
        if name in ("path", "trace") and atom not in goal.value.denominator.atoms:
            slope = coefficients(goal.value, atom)[1]
            found |= dict.fromkeys(k.algebra.readings(word, cyclic=name == "trace"), slope)
    return found


def _halves(k: Knowledge, words: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield each way to read a word as u' g u."""
    for word in words:
        for half in range(len(word) // 2 + 1):
            u = word[len(word) - half :]
            if k.algebra.flip(u) == word[:half]:
                yield word[half : len(word) - half], u


def _candidates(k: Knowledge, goal: Form, stock: list[Sign]) -> Iterator[Sign]:
    algebra, words = k.algebra, _words(k, goal)
    shaped = (lambda sign: sign) if goal.legs else partial(signs.trace, k)
    yield from (shaped(sign) for sign in stock if sign.form.legs == goal.legs or not goal.legs)
    squares = []
    for g, u in dict.fromkeys(_halves(k, words)):
        U = algebra.word(u) if u else goal.identity
        for sign in stock if u else ():
            if sign.form.rows == U.rows and g in sign.form.terms:
                yield shaped(signs.sandwich(k, sign, U))
        if (u or goal.legs) and (G := sign_of(k, algebra.word(g) if g else U.identity)):
            squares.append((G, U, algebra.flip(u) + g, words[algebra.flip(u) + g + u]))
    for G, U, front, c in squares:  # complete the square
        cross = {w[len(front) :]: x for w, x in words.items() if x and w.startswith(front)}
        cross = {
            v: x
            for v, x in cross.items()
            if (algebra.word(v) if v else U.identity).legs == U.legs
            and (v or goal.legs or U.is_square)
        }
        if len(cross) > 1 and c and k.rewriter.unit(c):
            half = UNIT if goal.legs else Scalar.of(Fraction(1, 2))
            others = algebra.collect(
                U.rows, U.cols, ((v, half * x / c) for v, x in cross.items() if v not in U.terms)
            )
            yield shaped(signs.sandwich(k, G, U + others))
    if goal.legs:
        return
    for (G, U, *_), (H, V, *_) in itertools.permutations(squares, 2):
        for other in (V, H.form @ V):
            yield from filter(
                None, [stated(k, k.cite("cauchy_schwarz", G.form, U, other, using=[G.fact]))]
            )
    for atom in goal.atoms:  # complete the square in a scalar
        parts = coefficients(goal.value, atom) if atom not in goal.value.denominator.atoms else []
        if len(parts) == 3 and parts[1] and k.rewriter.unit(parts[2]):
            yield signs.sandwich(
                k, None, algebra.scalar(Scalar.atom(atom) + parts[1] / (parts[2] + parts[2]))
            )


def _multiples(k: Knowledge, goal: Form, candidate: Form) -> Iterator[Scalar]:
    """Yield the multiples of a candidate whose removal clears a term of the goal."""
    found = [goal.terms[term] / c for term, c in candidate.terms.items() if term in goal.terms]
    if not goal.legs:
        for atom in (
            a
            for a in candidate.atoms
            if a not in (*goal.value.denominator.atoms, *candidate.value.denominator.atoms)
        ):
            mine, theirs = coefficients(goal.value, atom), coefficients(candidate.value, atom)
            found += [mine[len(theirs) - 1] / theirs[-1]] if len(mine) >= len(theirs) else []
    for c in sorted(dict.fromkeys(filter(None, found)), key=lambda c: len(c.above) + len(c.below))[
        :3
    ]:
        if k.rewriter.unit(c.denominator):
            yield c


def _length(a: Form) -> int:
    return sum(len(c.above) for c in a.terms.values())


def _decomposed(k: Knowledge, goal: Form, stock: list[Sign], depth: int) -> Sign | None:
    if (sign := sign_of(k, goal)) or not depth:
        return sign
    options = []
    for candidate in _candidates(k, goal, stock):
        short = k.reduce(candidate.form)
        for c in _multiples(k, goal, short) if short else ():
            if weight := sign_of(k, k.algebra.scalar(c)):
                rest = k.reduce(goal - c * short)
                options.append(
                    (_length(rest), len(options), rest, signs.scale(k, weight, candidate))
                )
                if not rest:
                    return signs.carried(k, options[-1][3], goal)
    for length, _, rest, part in sorted(options)[:6]:
        if length <= _length(goal) + 1 and (other := _decomposed(k, rest, stock, depth - 1)):
            return signs.carried(k, signs.add(k, part, other), goal)
    return (
        _by_blocks(k, goal, stock, depth)
        if goal.legs
        else _by_factors(k, goal, stock, depth) or _by_squares(k, goal, stock, depth)
    )


def _by_blocks(k: Knowledge, goal: Form, stock: list[Sign], depth: int) -> Sign | None:
    """A block matrix is semidefinite if a block and its Schur complement are."""
    for U, V in cuts_of(k, goal.rows):
        diagonal = not k.reduce(V.T @ goal @ U)
        if (
            found := (k.reduce(V.T @ goal @ V), 0 * V.T @ U)
            if diagonal
            else schur_complement(k, goal, U, V)
        ):
            A, S = (
                _decomposed(k, x, stock, depth - 1) for x in (k.reduce(U.T @ goal @ U), found[0])
            )
            if A and S:
                parts = signs.sandwich(k, A, U.T + found[1].T @ V.T), signs.sandwich(k, S, V.T)
                return signs.carried(k, signs.add(k, *parts), goal)
    return None


def _by_factors(k: Knowledge, goal: Form, stock: list[Sign], depth: int) -> Sign | None:
    """Set aside the factors whose sign is known."""
    scalar, weight = k.algebra.scalar, UNIT
    for factor, e in goal.value.factors.items():
        sides = [f for f in (factor, -factor) if e % 2 == 0 or sign_of(k, scalar(f))]
        weight = weight * sides[0] ** e if sides else weight
    front = sign_of(k, scalar(weight)) if weight != UNIT else None
    rest = front and _decomposed(k, scalar(goal.value / weight), stock, depth)
    return front and rest and signs.scale(k, front, rest)


def _by_squares(k: Knowledge, goal: Form, stock: list[Sign], depth: int) -> Sign | None:
    """Compare the squares of the part that is plainly at least 0 and of the rest, to be rid of roots."""
    scalar = k.algebra.scalar
    if not any(s.key[0] == "sqrt" for s, _ in k.symbols(goal)) or goal.value.denominator != UNIT:
        return None
    terms = [scalar(Scalar.of(x) * monomial(m)) for m, x in goal.value.terms()]
    larger = k.algebra.add(0 * goal, *(term for term in terms if sign_of(k, term)))
    smaller = larger - goal
    squares = larger @ larger - smaller @ smaller
    if larger and (
        found := signs.carried(k, _decomposed(k, k.reduce(squares), stock, depth - 1), squares)
    ):
        return stated(k, k.cite("compare_squares", larger, smaller, using=[found.fact]))
    return None


def semidefinite(k: Knowledge, goal: Form, depth: int = _DEEPEST) -> Sign | None:
    if (sign := sign_of(k, goal)) or (semidefinite, goal) in k.pending:
        return sign
    k.pending.add(mark := (semidefinite, goal))
    try:
        stock = (
            list(filter(None, _stock(k, goal)))
            if depth > 1
            else [s for f in k.facts["nonnegative"].values() if (s := stated(k, f))]
        )
        stock += [
            short
            for sign in stock
            if (short := signs.carried(k, sign, k.reduce(sign.form))) and short is not sign
        ]
        for start in dict.fromkeys([k.reduce(goal), goal]):
            if sign := signs.carried(k, _decomposed(k, start, stock, depth), goal):
                return sign
        return None
    finally:
        k.pending.discard(mark)
