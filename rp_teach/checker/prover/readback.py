"""From normal forms back to expressions, where the language can write them."""

from __future__ import annotations

from functools import reduce
from itertools import groupby
from math import prod

from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import ONE, Size

from .alphabet import Alphabet, Legs
from .budget import spend
from .coefficients import Coefficient, Polynomial
from .forms import Form
from .graphs import GROUND, JUNCTION, Graph, Term, is_tensor

Edge = tuple[Expr, int, int]


class _Unwritable(Exception):
    pass


def write(alphabet: Alphabet, a: Form) -> Expr | None:
    try:
        return _Writer(alphabet).form(a)
    except _Unwritable:
        return None


def chain(*factors: Expr) -> Expr:
    """Multiply, leaving out identities and nested brackets."""
    flat = [part for f in factors for part in (f.args if f.op == "matmul" else (f,))]
    return ex.matmul(*([f for f in flat if f.op != "identity"] or flat[:1]))


def flipped(e: Expr) -> Expr:
    if e.op == "matmul":
        return ex.matmul(*map(flipped, reversed(e.args)))
    if e.op == "identity" or e.is_scalar:
        return e
    return e.args[0] if e.op == "transpose" else ex.transpose(e)


def multiple(factors: list[Expr], e: Expr) -> Expr:
    """Put scalar factors in front of an expression, leaving out ones."""
    parts = [part for part in [*factors, e] if part != ex.number(1)] or [e]
    return reduce(lambda rest, factor: ex.scale(factor, rest), reversed(parts))


def _size(legs: Legs) -> Size:
    return prod(legs, start=ONE)


class _Writer:
    def __init__(self, alphabet: Alphabet) -> None:
        self.alphabet = alphabet

    def form(self, a: Form) -> Expr:
        if not a:
            return ex.number(0) if a.is_scalar else ex.zero((_size(a.rows), _size(a.cols)))
        terms = [
            multiple(self.factors(c), self.term(t, a.rows, a.cols)) for t, c in a.terms.items()
        ]
        return ex.add(*terms)

    def factors(self, c: Coefficient) -> list[Expr]:
        if not c:
            return [ex.number(0)]
        above, below = c.fraction()
        result = self._polynomial(above.above)
        divisors = [part for divisor in below for part in self._polynomial(divisor.above)]
        return [*result, ex.inverse(multiple(divisors, ex.number(1)))] if below else result

    def _polynomial(self, p: Polynomial) -> list[Expr]:
        spend(len(p))
        terms = [
            [ex.number(x), *(ex.power(self.atom(atom), e) for atom, e in reversed(monomial))]
            for monomial, x in sorted(p.items(), reverse=True)
        ]
        if len(terms) == 1:
            return [part for part in terms[0] if part != ex.number(1)]
        return [ex.add(*(multiple(term, ex.number(1)) for term in terms))]

    def atom(self, number: int) -> Expr:
        atom = self.alphabet.atoms[number]
        match atom.kind:
            case "size":
                return ex.size(atom.data)
            case "variable":
                return atom.data
            case "path":
                return self.word(atom.data)
            case "trace":
                return ex.trace(self.word(atom.data))
            case "graph":
                return self.term(atom.data, (), ())
            case "det" | "rank":
                return (ex.det if atom.kind == "det" else ex.rank)(self.form(atom.data))
        parts = [multiple(self.factors(c), ex.number(1)) for c in atom.data]
        if atom.kind == "power":
            return ex.size_power(*parts)
        return ex.log(parts[0]) if atom.kind == "log" else ex.sqrt(parts[0])

    def word(self, word: str) -> Expr:
        spend(len(word))
        factors = []
        for letter, run in groupby(word):
            if (e := self.alphabet.letters[letter].expr) is None:
                raise _Unwritable
            factors.append(ex.power(e, len(list(run))))
        return ex.matmul(*factors)

    def term(self, term: Term, rows: Legs, cols: Legs) -> Expr:
        if not isinstance(term, str):
            return self._graph(term, rows, cols)
        if term:
            return self.word(term)
        return ex.identity(rows[0]) if rows else ex.number(1)

    def _graph(self, graph: Graph, rows: Legs, cols: Legs) -> Expr:
        if any(is_tensor(word) for word, _ in graph):
            raise _Unwritable
        legs = rows + cols
        edges = [(self.word(w) if w else ex.identity(legs[at[0]]), at[0], at[1]) for w, at in graph]
        edges = _without_junctions(edges)
        if not legs:
            return multiple([e for e, _, _ in edges], ex.number(1))
        return _kronecker(edges, list(range(len(rows))), list(range(len(rows), len(legs))))


def _from(edge: Edge, start: int) -> tuple[Expr, int]:
    e, a, b = edge
    return (e, b) if a == start else (flipped(e), a)


def _without_junctions(edges: list[Edge]) -> list[Edge]:
    """Write shared indices with entrywise products, as long as one joins at most two others."""
    while junctions := sorted({v for _, *ends in edges for v in ends if JUNCTION <= v < GROUND}):
        for junction in junctions:
            spend(len(edges))
            arms: dict[int, Expr] = {}
            for edge in (edge for edge in edges if junction in edge[1:]):
                e, end = _from(edge, junction)
                n = e.shape[0]
                if end == junction:
                    e, end = chain(ex.hadamard(e, ex.identity(n)), ex.ones(n)), GROUND
                arms[end] = ex.hadamard(arms[end], e) if end in arms else e
            weights = arms.pop(GROUND, None)
            if len(arms) <= 2:
                break
        else:
            raise _Unwritable
        ends = [*arms.items(), (GROUND, weights or ex.ones(n)), (GROUND, ex.ones(n))]
        (a, left), (b, right) = ends[:2]
        if weights and len(arms) == 2:
            spread = chain(weights, ex.transpose(ex.ones(right.shape[1])))
            right = ex.hadamard(spread, right)
        edges = [edge for edge in edges if junction not in edge[1:]]
        edges.append((chain(flipped(left), right), a, b))
    return edges


def _kronecker(edges: list[Edge], rows: list[int], cols: list[int]) -> Expr:
    """Write edges between free legs as a Kronecker product of matrices and of vecs."""
    at = {end: _from(edge, end) for edge in edges for end in edge[1:] if end != GROUND}
    if len(rows) == len(cols) == 1 and at[rows[0]][1] == GROUND:
        return chain(at[rows[0]][0], flipped(at[cols[0]][0]))
    factors = []
    while rows or cols:
        if rows and cols and at[rows[0]][1] == cols[0]:
            factors.append(at[rows.pop(0)][0])
            cols.pop(0)
            continue
        for side in (rows, cols):
            if side and at[side[0]][1] in (GROUND, *side[1:2]):
                e, end = at[side.pop(0)]
                column = e if end == GROUND else ex.vec(at[side.pop(0)][0])
                factors.append(column if side is rows else flipped(column))
                break
        else:
            raise _Unwritable
    return reduce(ex.kron, factors)
