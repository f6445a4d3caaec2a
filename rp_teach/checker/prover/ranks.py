"""Ranks and column spaces, through null spaces.

Two matrices have the same null space if Az = 0 and Bz = 0 each follow from the other, for a new
column z. That is an ordinary implication, so all the other methods can work on it.
"""

from __future__ import annotations

from collections.abc import Callable

from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.claims import Relation
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import ONE, Size

from .calculus import inner_first, with_operands
from .definiteness import factors_of
from .determinants import FULL_RANK, KRONECKER_RANK
from .knowledge import Knowledge

COMPLEMENT = "the column space of A is the orthogonal complement of the null space of Aᵀ"
NULLITY = "rank is the number of columns less the dimension of the null space, and rank Aᵀ = rank A"
IDEMPOTENT = "the rank of an idempotent matrix is its trace"

# Proves a claim from one more premise.
Implies = Callable[[Relation, Relation], bool]


def _count(size: Size) -> Expr:
    return ex.count(size)


class Ranks:
    """`witnesses` collects the implications, and the identities, that the proof rests on.

    `values` holds what each rank was replaced by.
    """

    def __init__(self, known: Knowledge, implies: Implies) -> None:
        self.known, self.implies, self.facts = known, implies, known.facts
        self.values: dict[Expr, Expr] = {}
        self._solved: set[Expr] = set()
        self.witnesses: list[tuple[Relation | None, Relation]] = []

    def _null_spaces_agree(self, a: Expr, b: Expr, nested: bool = False) -> bool:
        """With `nested`, Bz = 0 is known to give Az = 0."""
        if a.shape[1] != b.shape[1]:
            return False
        # Properties go by name, so even a variable that the claim does not use must be avoided.
        givens = self.known.translator.calculus.givens
        taken = {*givens.declarations, *givens.definitions}
        names = ("z", "w", *(f"z_{{{i}}}" for i in range(len(taken))))
        z = ex.variable(next(name for name in names if name not in taken), (a.shape[1], ONE))
        first, second = (Relation(ex.matmul(m, z), ex.zero((m.shape[0], ONE))) for m in (a, b))
        directions = [(first, second)] if nested else [(first, second), (second, first)]
        if all(self.implies(premise, claim) for premise, claim in directions):
            self.witnesses += directions
            return True
        return False

    def same_column_space(self, a: Expr, b: Expr) -> bool:
        self.facts[COMPLEMENT] = None
        return self._null_spaces_agree(ex.transpose(a), ex.transpose(b))

    def _same_rank(self, a: Expr, b: Expr) -> bool:
        at, bt = ex.transpose(a), ex.transpose(b)
        pairs = [(a, b), (at, bt), (at, b), (a, bt)]
        if any(self._null_spaces_agree(*pair) for pair in pairs):
            self.facts[NULLITY] = None
            return True
        return False

    def eliminate(self, e: Expr) -> Expr:
        """Replace each rank by a size, a trace, or one rank for all that are equal."""
        done: dict[Expr, Expr] = {}
        for node in inner_first(e):
            own = with_operands(node, [done[operand] for operand in node.args])
            done[node] = self._rank(own.args[0]) if node.op == "rank" else own
            if node.op == "rank":
                self.values[node] = done[node]
        return done[e]

    def unify(self, e: Expr) -> Expr:
        """Compare the ranks that are left with each other, and with traces of idempotents."""
        seen = [
            node.args[0]
            for node in dict.fromkeys(self.known.nodes + inner_first(e))
            if (node.op == "trace" and self.known.definiteness.idempotent(node.args[0]))
        ]
        seen += [
            side.args[0]
            for equation in self.known.equations
            for side in (equation.left, equation.right)
            if side.op == "rank"
        ]
        done: dict[Expr, Expr] = {}
        for node in inner_first(e):
            done[node] = with_operands(node, [done[operand] for operand in node.args])
            if node.op == "rank":
                a = node.args[0]
                if (
                    same := next((b for b in seen if a == b or self._same_rank(a, b)), None)
                ) is None:
                    seen.append(a)
                done[node] = self.values[node] = self._as_trace(same or a) or ex.rank(same or a)
        return done[e]

    def _as_trace(self, a: Expr) -> Expr | None:
        if not self.known.definiteness.idempotent(a):
            return None
        self.facts[IDEMPOTENT] = None
        self.witnesses.append((None, Relation(ex.matmul(a, a), a)))
        return ex.trace(a)

    def _rank(self, a: Expr) -> Expr:
        known = self.known
        if a.op in ("named", "transpose"):
            return self._as_trace(a) or self._rank(a.args[0])
        if a.op == "scale" and known.definiteness.invertible(a.args[0]):
            return self._rank(a.args[1])
        if a.op == "kron":
            self.facts[KRONECKER_RANK] = None
            return ex.scale(*map(self._rank, a.args))
        if trace := self._as_trace(a):
            return trace
        for equation in known.equations if a.op == "variable" else ():
            if equation.left == a and a not in self._solved:
                self._solved.add(a)
                return self._rank(equation.right)
        if a.shape[0] == a.shape[1] and known.invertible(a):
            self.facts[FULL_RANK] = None
            return _count(a.shape[0])
        for side in (a, ex.transpose(a)):
            if known.definiteness.injective(side):
                self.facts[NULLITY] = None
                return _count(side.shape[1])
        for side in (a, ex.transpose(a)):
            factors = factors_of(side)
            for cut in range(len(factors) - 1, 0, -1):
                if self._null_spaces_agree(side, rest := ex.matmul(*factors[cut:]), nested=True):
                    self.facts[NULLITY] = None
                    return self._rank(rest)
        return ex.rank(a)
