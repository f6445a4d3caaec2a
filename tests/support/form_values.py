"""The exact value of a kernel form at one point, in sympy's arithmetic."""

import itertools
from math import prod

import numpy as np
import sympy

from rp_teach.checker.kernel.graphs import Network


def root(G):
    """The semidefinite root of a matrix of order 1 or 2, and 0 if there is none."""
    if not is_semidefinite(G) or G.is_zero_matrix:
        return 0 * G
    if G.rows == 1:
        return sympy.Matrix([sympy.sqrt(G[0])])
    volume = sympy.sqrt(G.det())
    return ((G + volume * sympy.eye(2)) / sympy.sqrt(G.trace() + 2 * volume)).expand()


def is_zero(x):
    return x == 0 or (not x.is_Rational and abs(x.evalf(60)) < 1e-45 and x.equals(0))


def is_semidefinite(G):
    if not all(map(is_zero, G - G.T)):
        return False
    subsets = (c for k in range(G.rows) for c in itertools.combinations(range(G.rows), k + 1))
    minors = (G.extract(list(c), list(c)).det() for c in subsets)
    return all(is_zero(x) or x.evalf(60) > 0 for x in minors)


FUNCTIONS = {
    "inverse": lambda A: A.pinv() if A.rank() < max(A.shape) else A.inv(),
    "adjugate": lambda A: A.adjugate(),
    "sqrt": root,
    "power": lambda A, p: A ** int(p[0]) if p[0] >= 0 else A.pinv() ** int(-p[0]),
    "det": lambda A: [A.det()],
    "rank": lambda A: [A.rank()],
    "log": lambda a: [sympy.log(abs(a[0])) if a[0] else 0],
    "exp": lambda a: [sympy.exp(a[0])],
    "null": lambda A: sympy.eye(A.cols) - A.pinv() * A,
    "pi": lambda: [sympy.pi],
}


class Point:
    """`values` maps a name to a matrix or, for a random one, to a function of the outcome."""

    def __init__(self, algebra, sizes, values, outcomes):
        self.algebra, self.sizes, self.values, self.outcomes = algebra, sizes, values, outcomes
        self.known = {}

    def holds(self, judgement):
        """Test a judgement at every outcome, and every value of each free index."""
        kind, form = judgement
        units = sorted(key for key in form.depends if key[0] == "unit")
        outcomes = list(self.outcomes)[: None if len(units) < len(form.depends) else 1]
        for outcome, *chosen in itertools.product(outcomes, *(self._range(u[2]) for u in units)):
            A = self.matrix(form, {"outcome": outcome, **dict(zip(units, chosen, strict=True))})
            if kind == "zero" and not all(map(is_zero, A)):
                return False
            if kind == "nonnegative" and not is_semidefinite(A):
                return False
            if kind == "invertible" and is_zero(A.det()):
                return False
        return True

    def _range(self, size):
        return range(size.at(self.sizes))

    def matrix(self, form, at):
        shape = [prod(size.at(self.sizes) for size in legs) for legs in (form.rows, form.cols)]
        total = sympy.zeros(*shape)
        for term, c in form.terms.items():
            network = Network(self.algebra)
            legs = network.indices(form.legs)
            network.add(term, legs[: len(form.rows)], legs[len(form.rows) :])
            total += self._scalar(c, at) * sympy.Matrix(*shape, self._entries(network, legs, at))
        return total

    def _entries(self, network, legs, at):
        indices, legs = list(network.sizes), list(map(network.find, legs))
        nodes = []
        for letter, ends in network.resolved():
            symbol = self.algebra.letters[letter]
            A = self._symbol(symbol, at)
            A = A.diagonal() if len(ends) < len(symbol.rows + symbol.cols) else A
            shape = [network.sizes[k].at(self.sizes) for k in ends]
            nodes.append((np.array(list(A), dtype=object).reshape(shape), ends))
        out = np.zeros([network.sizes[k].at(self.sizes) for k in legs], dtype=object)
        for chosen in itertools.product(*(self._range(network.sizes[k]) for k in indices)):
            i = dict(zip(indices, chosen, strict=True))
            out[tuple(i[k] for k in legs)] += prod(A[tuple(i[k] for k in e)] for A, e in nodes)
        return list(out.flat)

    def _scalar(self, c, at):
        above, below = (
            sum(
                sympy.Rational(x)
                * prod(self._symbol(self.algebra.atoms[k], at)[0] ** e for k, e in m)
                for m, x in p.terms()
            )
            for p in (c, c.denominator)
        )
        return above / below

    def _symbol(self, symbol, at):
        seen = (symbol.serial, *(at.get(key, at["outcome"]) for key in sorted(symbol.depends)))
        if seen not in self.known:
            self.known[seen] = sympy.Matrix(self._compute(symbol, at))
        return self.known[seen]

    def _compute(self, symbol, at):
        match symbol.key:
            case "size", letter:
                return [self.sizes[letter]]
            case "variable", name, _:
                value = self.values[name]
                return value(*at["outcome"]) if callable(value) else value
            case "unit", _, size:
                return sympy.eye(size.at(self.sizes))[:, at[symbol.key]]
            case "injection", *part:
                offset, length, whole = (size.at(self.sizes) for size in part)
                return sympy.eye(whole)[:, offset : offset + length]
            case "regrouping", rows, _:
                return sympy.eye(prod(size.at(self.sizes) for size in rows))
            case "path" | "trace" | "graph", _:
                network = Network(self.algebra)
                network.add_closed(symbol)
                return self._entries(network, [], at)
            case "sum", body, unit:
                (index,) = unit.depends
                terms = [self.matrix(body, at | {index: k}) for k in self._range(index[2])]
                return sum(terms[1:], terms[0])
            case "expectation", body, given:
                seen = [self.matrix(form, at) for form in given]
                cases = [(at | {"outcome": w}, p) for w, p in self.outcomes.items()]
                cases = [c for c in cases if [self.matrix(form, c[0]) for form in given] == seen]
                terms = [p * self.matrix(body, case) for case, p in cases]
                return sum(terms[1:], terms[0]) / sum(p for _, p in cases)
        name, *operands = symbol.key
        return FUNCTIONS[name](*(self.matrix(form, at) for form in operands))
