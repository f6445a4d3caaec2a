"""Relations as rewrite rules on words, completed within a budget.

This is a bounded noncommutative Groebner basis, closed under transposition. A rule replaces its
heaviest word by lighter ones, so rewriting ends. Where two rules overlap, the two results are
equal, and their difference becomes a new rule.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator
from itertools import count

from .alphabet import COLUMN, ROW, Legs, kind
from .budget import check_size, spend, spent
from .coefficients import UNIT, Coefficient
from .forms import Algebra, Form, collect
from .graphs import Graph, Network, Term, is_tensor
from .scalar_rules import ScalarRules
from .signs import Signs

Words = dict[str, Coefficient]
_MATRIX_WEIGHT = 3  # more than a column and a row together, so that M is heavier than u v'


class Rewriter:
    def __init__(self, algebra: Algebra, signs: Signs) -> None:
        self.algebra, self.alphabet, self.signs = algebra, algebra.alphabet, signs
        self.rules: dict[str, Words] = {}
        self.fired: dict[str, Words] = {}
        self.weights: dict[str, int] = {}
        self.scalars = ScalarRules(signs, self._rewrite_atom)
        self.scalar_relations: dict[Coefficient, None] = {}
        # Relations that are no rule: they have index graphs, or lead with a factor that may vanish.
        self.awkward: dict[Form, None] = {}
        self.evaluate: Callable[[int], Coefficient | None] = lambda atom: None
        self._waiting: list[tuple[int, int, Form | tuple[str, str, int]]] = []
        self._tickets = count()
        self._keys: dict[str, tuple[int, str]] = {}

    def key(self, word: str) -> tuple[int, str]:
        if word not in self._keys:
            spend(len(word) // 8)
            self._keys[word] = (sum(map(self._weight, word)), word)
        return self._keys[word]

    def _weight(self, letter: str) -> int:
        return self.weights.get(letter, 1 if kind(letter) in (COLUMN, ROW) else _MATRIX_WEIGHT)

    def outweigh(self, letter: str, words: list[str]) -> None:
        """Make a letter heavier than these words. Only for use before there are rules."""
        weight = max([self._weight(letter), *(self.key(word)[0] + 1 for word in words)])
        self.weights |= {letter: weight, self.alphabet.flip(letter): weight}
        self._keys.clear()

    def reduce(self, a: Form) -> Form:
        """Rewrite until no rule applies."""
        terms: list[tuple[Term, Coefficient]] = list(self._reduce_words(a.words).items())
        graphs = a.with_terms((t, c) for t, c in a.terms.items() if not isinstance(t, str))
        while graphs:
            steps: list[tuple[Term, Coefficient]] = []
            for graph, c in graphs.terms.items():
                if isinstance(graph, str):
                    terms += self._reduce_words({graph: c}).items()
                elif (step := self._rewrite_graph(graph, a.rows, a.cols)) is None:
                    terms.append((graph, c))
                else:
                    steps += step.scaled(c).terms.items()
            graphs = a.with_terms(steps)
        return a.with_terms(
            (t, self.scalars.value(c)) for t, c in a.with_terms(terms).terms.items()
        )

    def _match(self, word: str) -> str | None:
        spend(1 + len(self.rules) // 16 + len(word) // 50)
        for lead in self.rules:
            if lead in word:
                return lead
        return None

    def _reduce_words(self, words: Words) -> Words:
        if not self.rules:
            return words
        todo, done = dict(words), {}
        while todo:
            spend(len(todo) // 8)
            word = max(todo, key=self.key)
            if not (c := todo.pop(word)):
                continue
            if (lead := self._match(word)) is None:
                done[word] = c
                continue
            self.fired[lead] = self.rules[lead]
            before, _, after = word.partition(lead)
            for middle, x in self.rules[lead].items():
                factor, new = self.alphabet.tidy(before + middle + after)
                todo[new] = todo[new] + factor * x * c if new in todo else factor * x * c
            check_size(terms=len(todo))
        return done

    def _rewrite_graph(self, graph: Graph, rows: Legs, cols: Legs) -> Form | None:
        for place, (word, ends) in enumerate(graph):
            if not is_tensor(word) and self._match(word):
                terms = []
                for new, c in self._reduce_words({word: UNIT}).items():
                    network = Network(self.alphabet)
                    left, right = network.indices(rows), network.indices(cols)
                    # The old word gives its ends their sizes, which an empty word could not.
                    changed = (*graph[:place], (new, ends), *graph[place + 1 :])
                    network.add(changed, left, right, sized_like=graph)
                    factor, term = network.collapse(left, right)
                    terms.append((term, factor * c))
                return collect(rows, cols, terms)
        return None

    def readings(self, atom: int) -> Iterator[tuple[Words, Coefficient]]:
        """Rewrite each way of reading an inner product or a trace; yield the words and value."""
        about = self.alphabet.atoms[atom]
        if about.kind not in ("path", "trace") or not self.rules:
            return
        for word in self.alphabet.readings(about.data, cyclic=about.kind == "trace"):
            if self._match(word):
                words = self._reduce_words({word: UNIT})
                legs = self.alphabet.letters[word[0]].rows
                yield words, self.algebra.trace(Form(legs, legs, dict(words.items())))

    def _rewrite_atom(self, atom: int) -> Coefficient | None:
        about = self.alphabet.atoms[atom]
        if about.kind == "graph":
            step = self._rewrite_graph(about.data, (), ())
            return None if step is None else step.value
        for words, value in self.readings(atom):
            if all(self.key(word) < self.key(about.data) for word in words):
                return value
        return self.evaluate(atom)

    def add(self, relation: Form) -> None:
        """Take note that a form is zero."""
        relation = self.algebra.as_matrix(relation)
        if relation.is_scalar:
            self._add_scalar(relation.value)
        elif relation.is_plain:
            self._wait(0, relation)
        else:
            self.awkward[relation] = None

    def _add_scalar(self, zero: Coefficient) -> None:
        if zero:
            self.scalar_relations[zero] = None

    def _wait(self, weight: int, item: Form | tuple[str, str, int]) -> None:
        heapq.heappush(self._waiting, (weight, next(self._tickets), item))

    def complete(self, work: int, goal: Form | None = None) -> None:
        """Turn all relations into rules, then resolve overlaps until `work` or the goal is gone."""
        limit = spent() + work
        while self._waiting and (self._waiting[0][0] == 0 or spent() < limit):
            item = heapq.heappop(self._waiting)[2]
            relation = item if isinstance(item, Form) else self._overlap(*item)
            if relation and (lead := self._orient(self.reduce(relation))) and goal:
                if any(lead in word for word in goal.words) or not goal.is_plain or goal.is_scalar:
                    goal = self.reduce(goal)
                if not goal:
                    return

    def _overlap(self, first: str, second: str, shared: int) -> Form | None:
        if first not in self.rules or second not in self.rules:
            return None
        before, after = first[:-shared], second[shared:]
        terms = [(word + after, c) for word, c in self.rules[first].items()]
        terms += [(before + word, -c) for word, c in self.rules[second].items()]
        tidied = ((self.alphabet.tidy(word), c) for word, c in terms)
        letters = self.alphabet.letters
        rows, cols = letters[first[0]].rows, letters[second[-1]].cols
        return collect(rows, cols, ((word, factor * c) for (factor, word), c in tidied))

    def _orient(self, relation: Form) -> str | None:
        """Make a rule of a reduced relation, if its heaviest word can be solved for."""
        if not (words := relation.words):
            return None
        lead = max(words, key=self.key)
        if not lead:
            self._add_scalar(words[lead])
            return None
        if not self.signs.is_unit(words[lead]):
            if len(words) == 1:
                square = self.algebra.multiply(relation, self.algebra.transpose(relation))
                self._add_scalar(self.algebra.trace(square))
            self.awkward[relation] = None
            return None
        scale = -words.pop(lead).reciprocal()
        for old in [old for old in self.rules if lead in old]:
            self._wait(0, self.relation(old))
            del self.rules[old]
        self.rules[lead] = {word: scale * c for word, c in words.items()}
        self.scalars.forget_values()
        self._wait(0, self.algebra.transpose(relation))
        for other in self.rules:
            spend(1 + min(len(lead), len(other)) // 4)
            for first, second in dict.fromkeys([(lead, other), (other, lead)]):
                for shared in range(1, min(len(first), len(second))):
                    if first.endswith(second[:shared]):
                        self._wait(self.key(first + second[shared:])[0], (first, second, shared))
        return lead

    def relation(self, lead: str) -> Form:
        """Return a rule as a form that is zero."""
        letters = self.alphabet.letters
        terms: dict[Term, Coefficient] = {word: -c for word, c in self.rules[lead].items()}
        return Form(letters[lead[0]].rows, letters[lead[-1]].cols, {lead: UNIT, **terms})

    def settle(self) -> None:
        """Bring the scalar rules up to date, and retry relations that may now make rules."""
        self.scalars.rebuild(list(self.scalar_relations))
        for factor in list(self.signs.nonzero):
            self.signs.assume_nonzero(self.scalars.value(factor))
        for relation in [relation for relation in self.awkward if relation.is_plain]:
            del self.awkward[relation]
            self._wait(0, relation)
        self.complete(0)

    def compare_readings(self, a: Form) -> None:
        """Note where two readings of a scalar in `a` differ, as x'Ax does for a skew A."""
        for atom in a.atoms():
            for _, value in self.readings(atom):
                self._add_scalar(self.scalars.value(value - Coefficient.atom(atom)))
