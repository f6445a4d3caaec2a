"""Relations that are no rule on words, placed into the terms of a goal.

Wherever one term of a relation occurs inside a term of the goal, the whole relation is put in its
place. Each such instance is zero, so the goal is zero if it is a linear combination of them.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product

from .alphabet import Legs
from .budget import spend, spent
from .coefficients import Coefficient
from .forms import Form, collect
from .graphs import Network, Piece, Term, letters_of, network_of
from .rewriting import Rewriter

_MOST_PLACES = 12


class Spread:
    """A term as letters on indices, with the indices of its free legs."""

    def __init__(self, network: Network, legs: list[int]) -> None:
        self.nodes = network.resolved()
        self.legs = [network.find(leg) for leg in legs]
        self.sizes = network.sizes
        self.degree = dict.fromkeys(self.sizes, 0)
        for index in self.legs + [index for _, at in self.nodes for index in at]:
            self.degree[index] += 1


class Matcher:
    def __init__(self, rewriter: Rewriter, relations: list[Form]) -> None:
        self.rewriter, self.alphabet, self.signs = rewriter, rewriter.alphabet, rewriter.signs
        self.patterns = [
            (self._spread(term, relation), relation)
            for relation in relations
            for term in relation.terms
            if letters_of(term)
        ]

    def _spread(self, term: Term, frame: Form) -> Spread:
        spend(4 + len(letters_of(term)))
        network = Network(self.alphabet)
        rows, cols = network.indices(frame.rows), network.indices(frame.cols)
        network.add(term, rows, cols)
        return Spread(network, rows + cols)

    def _embeddings(
        self, todo: list[Piece], free: list[Piece], places: dict[int, int]
    ) -> Iterator[tuple[list[Piece], dict[int, int]]]:
        """Yield the host's other nodes, and where each index of the pattern goes."""
        if not todo:
            yield free, places
            return
        letter, at = todo[0]
        spend(1 + len(free) // 4)
        for i, (other, there) in enumerate(free):
            if other == letter:
                half = len(there) // 2
                mirrored = [there[half:] + there[:half]] * (self.alphabet.flip(letter) == letter)
                for target in dict.fromkeys([there, *mirrored]):
                    grown = dict(places)
                    if all(grown.setdefault(a, b) == b for a, b in zip(at, target, strict=True)):
                        yield from self._embeddings(todo[1:], free[:i] + free[i + 1 :], grown)

    def _holes(
        self, pattern: Spread, host: Spread
    ) -> Iterator[tuple[list[Piece], list[int], set[int]]]:
        for rest, places in self._embeddings(pattern.nodes, host.nodes, {}):
            inner = [index for index in places if index not in pattern.legs]
            if any(pattern.degree[index] != host.degree[places[index]] for index in inner):
                continue
            # A leg that holds only ones may be any index of the host that holds ones.
            bare = [leg for leg in dict.fromkeys(pattern.legs) if leg not in places]
            choices = [
                [
                    i
                    for i, n in host.degree.items()
                    if n == 1 and host.sizes[i] == pattern.sizes[leg]
                ]
                for leg in bare
            ]
            for chosen in product(*choices):
                where = places | dict(zip(bare, chosen, strict=True))
                legs = [where[leg] for leg in pattern.legs]
                yield rest, legs, {places[index] for index in inner} - set(legs)

    def instances(self, host: Spread, rows: Legs, cols: Legs) -> Iterator[Form]:
        """Yield forms that are zero and have the host as one of their terms."""
        for pattern, relation in self.patterns:
            for rest, hole, gone in islice(self._holes(pattern, host), _MOST_PLACES):
                terms = []
                for term, c in relation.terms.items():
                    network = Network(self.alphabet)
                    new = {i: network.index(n) for i, n in host.sizes.items() if i not in gone}
                    network.nodes = [(letter, tuple(new[i] for i in at)) for letter, at in rest]
                    inside, legs = [new[i] for i in hole], [new[i] for i in host.legs]
                    network.add(term, inside[: len(relation.rows)], inside[len(relation.rows) :])
                    factor, whole = network.collapse(legs[: len(rows)], legs[len(rows) :])
                    terms.append((whole, factor * c))
                yield collect(rows, cols, terms)

    def scalar_relations(self, atoms: list[int]) -> Iterator[Coefficient]:
        """Place the relations inside the traces and inner products among these atoms."""
        for number in atoms:
            atom = self.alphabet.atoms[number]
            if atom.kind in ("path", "trace", "graph"):
                host = Spread(network_of(self.alphabet, atom), [])
                for zero in self.instances(host, (), ()):
                    yield self.rewriter.reduce(zero).value

    def spans(self, goal: Form, work: int) -> bool:
        """Tell whether the goal is a combination of instances, found outwards from its terms."""
        limit = spent() + work
        pivots: dict[Term, Form] = {}
        others: list[Form] = []  # rows with no coefficient that can be divided by
        queue, seen = list(goal.terms), set()
        for term in queue:
            for instance in self.instances(self._spread(term, goal), goal.rows, goal.cols):
                if spent() > limit:
                    return False
                if instance in seen:
                    continue
                seen.add(instance)
                row = self.rewriter.reduce(instance)
                queue += [new for new in row.terms if new not in queue]
                if not (row := self._eliminate(row, pivots)):
                    continue
                pivot = next((t for t, c in row.terms.items() if self.signs.is_unit(c)), None)
                if pivot is None:
                    others.append(row)
                else:
                    pivots[pivot] = row.scaled(row.terms[pivot].reciprocal())
                goal = self._eliminate(goal, pivots)
                if not self._divide_out(goal, [self._eliminate(a, pivots) for a in others]):
                    return True
        return False

    def _eliminate(self, row: Form, pivots: dict[Term, Form]) -> Form:
        spend(len(pivots) // 8)
        for pivot, other in pivots.items():
            if pivot in row.terms:
                row = row - other.scaled(row.terms[pivot])
        return row.with_terms((t, self.rewriter.scalars.value(c)) for t, c in row.terms.items())

    def _divide_out(self, goal: Form, rows: list[Form]) -> Form:
        for row in rows:
            if row and row.terms.keys() <= goal.terms.keys():
                term, c = next(iter(row.terms.items()))
                if (multiple := self.signs.quotient(goal.terms[term], c)) is not None:
                    goal = goal - row.scaled(multiple)
        return goal
