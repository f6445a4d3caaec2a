"""Inequalities: write a difference as a sum of terms that are each known to be semidefinite."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import partial

from rp_teach.checker.kernel import symbols
from rp_teach.checker.kernel.alphabet import outer_parts
from rp_teach.checker.kernel.forms import Form
from rp_teach.checker.kernel.scalars import UNIT, ZERO, Scalar, monomial
from rp_teach.checker.tactics import ranks, signs
from rp_teach.checker.tactics.blocks import cuts_of, schur_complement
from rp_teach.checker.tactics.knowledge import Knowledge
from rp_teach.checker.tactics.moments import conditionings
from rp_teach.checker.tactics.rewriting import Words, words_of
from rp_teach.checker.tactics.scalar_rules import coefficients
from rp_teach.checker.tactics.signs import Sign, sign_of, stated
from rp_teach.checker.tactics.written import kronecker_splits

_DEEPEST, _WIDEST = 3, 5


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
        for split in kronecker_splits(sign.form) if len(sign.form.rows) > 1 else ():
            for column, _ in filter(None, map(outer_parts, split.parts)):
                yield signs.sandwich(
                    k,
                    sign,
                    split.join(split.parts[max(split.parts)].identity, k.algebra.word(column)),
                )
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
    for y, given in itertools.product(columns, conditionings(k)):
        rest = y - E(y, *given)
        yield sign_of(k, E(k.written.product([rest, rest.T])))
    for centre in (lambda x: x - E(x), lambda x: x):
        for y in map(centre, columns):
            yield sign_of(k, E(k.written.product([y, y.T])))
        for y, x in itertools.permutations(map(centre, columns), 2):
            if not (x.legs or y.legs):
                yield stated(k, k.cite("moment_cauchy_schwarz", x, y))
            spread = k.reduce(E(x @ x.T))
            for known in [
                a for a in k.facts["invertible"] if a.legs == spread.legs and k.reduce(a) == spread
            ][:1]:
                rest = y - k.reduce(E(y @ x.T)) @ symbols.inverse(known) @ x
                yield sign_of(k, E(k.written.product([rest, rest.T])))


def _words(k: Knowledge, goal: Form) -> Words:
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


def _completed_squares(k: Knowledge, goal: Form, words: Words) -> Iterator[Sign]:
    """For each u, collect the terms u'Gu and u'v, and yield the square that has them all."""
    algebra, middles = k.algebra, {}  # type: Algebra, dict[str, Words]
    for g, u in dict.fromkeys(_halves(k, (word for word, c in words.items() if c))):
        if u or goal.legs:
            middles.setdefault(u, {})[g] = words[algebra.flip(u) + g + u]
    half = UNIT if goal.legs else Scalar.of(Fraction(1, 2))
    for u, terms in middles.items():
        U, front = algebra.word(u) if u else goal.identity, algebra.flip(u)
        tails = {w[len(front) :]: x for w, x in words.items() if x and w.startswith(front)}
        for own in dict.fromkeys([tuple(terms.items()), *((pair,) for pair in terms.items())]):
            if not (G := sign_of(k, algebra.collect(U.rows, U.rows, own))):
                continue
            others = [(v, half * x) for v, x in tails.items() if v not in (g + u for g, _ in own)]
            (g, c), *more = own
            if (
                not more
                and k.rewriter.unit(c)
                and (after := [(v[len(g) :], x / c) for v, x in others if v.startswith(g)])
            ):
                yield signs.sandwich(k, G, U + U.with_terms(after))
            if others and G.form.letters and G.definite():
                # With no u, each term stands for itself and its transpose.
                for cross in [others] if u else [[(v, x / Scalar.of(2))] for v, x in others]:
                    yield signs.sandwich(k, G, U + symbols.inverse(G.form) @ U.with_terms(cross))


def _cauchy_schwarz(k: Knowledge, goal: Form, words: Words) -> Iterator[Fact | None]:
    word, pairs = k.algebra.word, []
    for g, u in dict.fromkeys(_halves(k, words)):
        if u and (G := sign_of(k, word(g) if g else word(u).identity)):
            pairs.append((G, word(u)))
    for (G, U), (H, V) in itertools.permutations(pairs[:6], 2):
        for other in dict.fromkeys([V, H.form @ V]):
            yield k.cite("cauchy_schwarz", G.form, U, other, using=[G.fact])
    for w in (w for w in words if len(w) > 1 and k.algebra.is_ones(w[0])):
        yield k.cite("cauchy_schwarz", word(w[1:]).identity, word(w[0]).T, word(w[1:]))


def _candidates(k: Knowledge, goal: Form, stock: list[Sign]) -> Iterator[Sign]:
    """Yield semidefinite forms that may be terms of the goal."""
    algebra, words = k.algebra, _words(k, goal)
    shaped = (lambda sign: sign) if goal.legs else partial(signs.trace, k)
    yield from (shaped(sign) for sign in stock if sign.form.legs == goal.legs or not goal.legs)
    for g, u in dict.fromkeys(_halves(k, (word for word, c in words.items() if c))):
        for sign in stock if u else ():
            if sign.form.rows == algebra.word(u).rows and g in sign.form.terms:
                yield shaped(signs.sandwich(k, sign, algebra.word(u)))
    yield from map(shaped, _completed_squares(k, goal, words))
    if goal.legs:
        return
    if any(sum(e for _, e in powers) > 1 for powers, _ in goal.value.terms()):
        yield from filter(None, (stated(k, fact) for fact in _cauchy_schwarz(k, goal, words)))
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
    simpler = (
        _by_blocks(k, goal, stock, depth)
        if goal.legs
        else _by_factors(k, goal, stock, depth) or _by_squares(k, goal, stock, depth)
    )
    if simpler:
        return simpler
    options = []
    for candidate in _candidates(k, goal, stock):
        short = k.reduce(candidate.form)
        for c in _multiples(k, goal, short) if short else ():
            if _length(rest := k.reduce(goal - c * short)) <= _length(goal) + 1:
                options.append((_length(rest), len(options), rest, c, candidate))
    signed = (
        (rest, sign_of(k, k.algebra.scalar(c)), part) for _, _, rest, c, part in sorted(options)
    )
    for rest, weight, part in itertools.islice((option for option in signed if option[1]), _WIDEST):
        if weight and (other := _decomposed(k, rest, stock, depth - 1)):
            term = signs.scale(k, weight, part)
            return signs.carried(k, signs.add(k, term, other) if rest else term, goal)
    return None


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
        for limit, start in itertools.product(
            range(1, depth + 1), dict.fromkeys([k.reduce(goal), goal])
        ):
            if sign := signs.carried(k, _decomposed(k, start, stock, limit), goal):
                return sign
        return None
    finally:
        k.pending.discard(mark)
