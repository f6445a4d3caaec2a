"""The order in which methods are tried to show that a form is zero: cheapest first."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from .alphabet import DIAGONAL, kind, outer_parts
from .budget import spent
from .coefficients import Coefficient
from .definiteness import DEFINITE, SQUARES
from .forms import Form, scalar
from .knowledge import Knowledge
from .matching import Matcher

_MOST_RULES = 30
_MOST_TIED = 6
_LONGEST_SCALAR = 16

REARRANGED = "The difference of the two sides is a multiple of that of an assumed equation."
REWRITTEN = "Rewriting with the known relations reduces the difference of the sides to zero."
COMBINED = "The difference is a sum of known equations, each multiplied by other factors."
CANCELLED = "The difference is zero after multiplication by this invertible matrix."
SQUARED = "The difference is a multiple of a matrix whose sum of squares reduces to zero."


@dataclass
class Search:
    """`work` bounds each open-ended method. `method` and `helper` tell how the goal was closed."""

    known: Knowledge
    work: int
    method: str = ""
    helper: Form | None = None
    goal: Form | None = None
    remainder: Form | None = None

    def vanishes(self, original: Form) -> bool:
        known, rewriter = self.known, self.known.rewriter
        self.goal = self.remainder = original
        if not original:
            return True
        goal = known.algebra.as_matrix(original)
        for relation in map(known.algebra.as_matrix, known.assumed):
            for form in (relation, known.algebra.transpose(relation)):
                if known.signs.ratio(goal, form) is not None:
                    self.method = REARRANGED
                    return True
        self.method = REWRITTEN
        known.update()
        if self._rewrites(goal, self.work // 8):
            return True
        if known.equations or any(atom.kind == "det" for atom in known.alphabet.atoms):
            known.draw_consequences()
        for work in (self.work // 8, self.work):
            if self._rewrites(goal, work) or self._settles(goal):
                return True
            self.remainder = rewriter.reduce(original)
            if self._other_ways(original, goal, work // 2) or self._relates_scalars(goal, work):
                return True
        return False

    def _is_zero(self, goal: Form) -> bool:
        self.known.rewriter.scalars.forget_values()
        return not self.known.rewriter.reduce(goal)

    def _rewrites(self, goal: Form, work: int) -> bool:
        rewriter = self.known.rewriter
        rewriter.evaluate = lambda atom: None
        if self._is_zero(goal):
            return True
        rewriter.complete(work, rewriter.reduce(goal))
        return self._is_zero(goal)

    def _settles(self, goal: Form) -> bool:
        """Use the scalar relations too, again if that has made new ones."""
        for _ in range(3):
            self.known.settle()
            if self._is_zero(goal):
                return True
            before = len(self.known.relations)
            self.known.update()
            if len(self.known.relations) == before:
                break
        return False

    def _relates_scalars(self, goal: Form, work: int) -> bool:
        """Look for relations among the goal's traces, inner products and determinants."""
        known, rewriter = self.known, self.known.rewriter
        limit = spent() + 2 * work
        for round_number in range(4):
            before = len(rewriter.scalar_relations)
            reduced = rewriter.reduce(goal)
            rewriter.compare_readings(reduced)
            # Scalars that a relation ties to those of the goal matter as much as its own.
            atoms = reduced.atoms()
            tied = [c.atoms() for c in rewriter.scalar_relations if set(c.atoms()) & set(atoms)]
            atoms = list(dict.fromkeys(chain(atoms, *tied)))[: len(atoms) + _MOST_TIED]
            for zero in chain(
                known.determinants.products(reduced),
                self._matcher().scalar_relations(atoms),
                self._traces(reduced) if round_number == 1 else (),
            ):
                if len(zero.above) <= _LONGEST_SCALAR:
                    rewriter.add(scalar(zero))
                if spent() > limit:
                    break
            if len(rewriter.scalar_relations) > before and self._settles(goal):
                return True
            if spent() > limit or (round_number and len(rewriter.scalar_relations) == before):
                break
        return False

    def _traces(self, goal: Form) -> Iterator[Coefficient]:
        """Yield the traces of the rules, in which the two ends of a word meet."""
        known, rewriter = self.known, self.known.rewriter
        if any(known.alphabet.atoms[atom].kind == "trace" for atom in goal.atoms()):
            for relation in map(rewriter.relation, list(rewriter.rules)[:_MOST_RULES]):
                if relation.rows == relation.cols:
                    yield rewriter.scalars.value(known.algebra.trace(relation))

    def _matcher(self) -> Matcher:
        """Collect the relations that rewriting words may not make full use of."""
        known, rewriter = self.known, self.known.rewriter
        relations = [rewriter.reduce(relation) for relation in rewriter.awkward]
        relations += map(known.algebra.as_matrix, known.assumed)
        relations += [
            rewriter.relation(lead)
            for lead in list(rewriter.rules)[:_MOST_RULES]
            if outer_parts(lead) or any(kind(letter) == DIAGONAL for letter in lead)
        ]
        return Matcher(rewriter, list(dict.fromkeys(relations)))

    def _other_ways(self, original: Form, goal: Form, work: int) -> bool:
        known, rewriter = self.known, self.known.rewriter
        matcher = self._matcher()

        def closes(form: Form, allowed: int) -> bool:
            reduced = rewriter.reduce(known.algebra.as_matrix(form))
            return not reduced or (bool(matcher.patterns) and matcher.spans(reduced, allowed))

        if closes(goal, work):
            self.method = COMBINED
            return True
        for factor, product in self._multiples(original, goal):
            if closes(product, work // 4):
                self.method, self.helper = CANCELLED, factor
                if factor in known.definite:
                    known.facts[DEFINITE] = None
                return True
        squares = list(self._squares(goal)) if known.assumed or rewriter.rules else []
        # A symmetric matrix can be nilpotent only by being zero, so square once more.
        squares += islice(self._squares(squares[0]), 2) if squares and known.assumed else []
        for square in squares:
            if closes(square, work // 16) or not rewriter.scalars.value(
                known.algebra.trace(square)
            ):
                self.method, known.facts[SQUARES] = SQUARED, None
                return True
        return False

    def _multiples(self, original: Form, goal: Form) -> Iterator[tuple[Form, Form]]:
        """Yield invertible matrices, each with its product with the goal."""
        known, algebra = self.known, self.known.algebra
        factors = [
            body for body in known.inverses.in_use if len(body.terms) > 1 or not body.is_plain
        ]
        for factor in dict.fromkeys([*factors, *known.cancellable]):
            for form in dict.fromkeys([original, goal, algebra.vec(goal)]):
                if factor.cols == form.rows:
                    yield factor, algebra.multiply(factor, form)
                if factor.rows == form.cols:
                    yield factor, algebra.multiply(form, factor)

    def _squares(self, goal: Form) -> Iterator[Form]:
        """Yield semidefinite matrices Z'WZ such that the goal is zero if one of them is."""
        known, algebra = self.known, self.known.algebra
        starts = [goal, known.rewriter.reduce(goal)]
        for z in dict.fromkeys(starts + [algebra.transpose(start) for start in starts]):
            weights = [algebra.identity(z.rows), *known.definite]
            while z and len(z.terms) <= 24:
                for weight in weights:
                    if weight.cols == z.rows:
                        yield algebra.multiply(algebra.transpose(z), weight, z)
                firsts = {word[:1] for word in z.words}
                if not z.is_plain or len(firsts) > 1 or not (first := firsts.pop()):
                    break
                letter = algebra.word(first)
                z = Form(letter.cols, z.cols, {word[1:]: c for word, c in z.words.items()})
                weights = [algebra.identity(z.rows), *known.definite]
                weights += [letter] if known.signs.definite.get(first) else []
