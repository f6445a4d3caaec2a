"""Random well-shaped claims: an expression, a reshuffled copy, and sometimes a slip in the copy."""

from contextlib import suppress
from fractions import Fraction
from random import Random

import sympy as sp
from support import by_sympy

from rp_teach.checker.elaborate import read_equation, read_givens
from rp_teach.checker.examples.search import Search
from rp_teach.checker.hints.edits import places
from rp_teach.checker.judge import judge_equation, judge_implication
from rp_teach.checker.limits import Meter, deadline_after
from rp_teach.checker.printing import relation_to_latex
from rp_teach.checker.proving import prove
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.claims import Problem, Relation
from rp_teach.checker.terms.sizes import ONE, SCALAR, Size
from rp_teach.checker.tutor.simplest import simplest

M, N = Size.of("m"), Size.of("n")
SQUARE = [
    *["symmetric", "idempotent", "invertible", "orthogonal", "diagonal", "positive definite"],
    *["positive semidefinite", "constant", "symmetric, idempotent", "symmetric, orthogonal"],
    *["diagonal, invertible", "diagonal, idempotent"],
]
HYPOTHESES = [
    *["A B = B A", "A B A = A", "A B = 0", "A^2 = I", "A^2 = 0", "A x = c x", "B = A^\\top A"],
    *["X^\\top x = 0", "A X = X C", "X^\\top A X = C", "x^\\top x = 1", "A^\\top = -A", "A B = I"],
    *["\\operatorname{tr}(A) = 0", "A \\mathbb{1}_n = \\mathbb{1}_n", "(A B)^\\top = A B"],
]


class Maker:
    def __init__(self, seed, relations):
        self.random = random = Random(seed)
        declared = {
            "A : n x n": SQUARE,
            "B : n x n": SQUARE,
            "C : m x m": SQUARE,
            "X : n x m": ["full column rank", "orthonormal columns", "constant"],
            "x : n x 1": ["constant", "full column rank"],
            "y : m x 1": ["constant"],
            "c : scalar": ["positive", "nonzero", "constant"],
        }
        self.given = [
            f"{text}, {random.choice(words)}" if relations and random.random() < 0.5 else text
            for text, words in declared.items()
        ]
        self.given += random.sample(HYPOTHESES, random.choice([0, 1, 1, 2])) if relations else []
        self.givens = read_givens(self.given)
        self.variables = [d.variable for d in self.givens.declarations.values()]

    def size(self):
        return self.random.choice([N, N, N, M, ONE])

    def leaf(self, shape):
        rows, cols = shape
        options = [v for v in self.variables if v.shape == shape] * 3
        options += [ex.transpose(v) for v in self.variables if v.shape == (cols, rows)]
        options.append(ex.matmul(ex.ones(rows), ex.transpose(ex.ones(cols))))
        if shape == SCALAR:
            options[-1:] = [ex.number(2), ex.number(Fraction(-1, 2)), ex.size("n")]
        elif rows == cols:
            options.append(ex.identity(rows))
        return self.random.choice(options)

    def make(self, shape, depth):
        if depth <= 0:
            return self.leaf(shape)
        (rows, cols), k, j = shape, self.size(), self.size()

        def sub(r=rows, c=cols):
            return self.make((r, c), depth - self.random.choice([1, 1, 2]))

        options = [lambda: ex.matmul(sub(rows, k), sub(k, cols))] * 5 + [
            lambda: ex.add(sub(), sub()),
            lambda: ex.subtract(sub(), sub()),
            lambda: ex.scale(sub(ONE, ONE), sub()),
            lambda: ex.transpose(sub(cols, rows)),
            lambda: ex.hadamard(sub(), sub()),
            lambda: ex.kron(sub(rows, ONE), sub(ONE, cols)),
        ]
        if rows == cols:
            options += [lambda: ex.inverse(sub()), lambda: ex.power(sub(), 2)]
        if shape == SCALAR:
            options += [lambda: ex.trace(sub(k, k))] * 4 + [
                lambda: ex.det(sub(k, k)),
                lambda: ex.log(ex.det(sub(k, k))),
                lambda: ex.sqrt(sub()),
                lambda: ex.trace(
                    ex.matmul(ex.kron(sub(k, j), sub(j, k)), ex.kron(sub(j, k), sub(k, j)))
                ),
                lambda: ex.matmul(ex.transpose(ex.vec(sub(k, j))), ex.vec(sub(k, j))),
            ]
        return self.random.choice(options)()

    def rewritten(self, e):
        """Return expressions that equal `e`, or would if one were careless."""
        found = [ex.transpose(ex.transpose(e))]
        inner = e.args[0] if e.args else e
        if e.op == "variable" and e.shape[0] == e.shape[1]:
            found += [ex.transpose(e), ex.matmul(e, e), ex.transpose(ex.inverse(e))]
            found.append(ex.matmul(e, ex.inverse(e), e))
        if e.op == "variable":
            found.append(ex.matmul(e, ex.transpose(e), e))
        if e.op == "matmul":
            found.append(ex.transpose(ex.matmul(*map(ex.transpose, reversed(e.args)))))
            if inner.op == "add":
                found += [ex.add(*(ex.matmul(term, *e.args[1:]) for term in inner.args))] * 3
        if e.op in ("add", "hadamard", "matmul", "kron"):
            with suppress(ex.ShapeError):
                found.append(getattr(ex, e.op)(*reversed(e.args)))
        if e.op in ("trace", "det", "inverse", "log", "sqrt", "transpose"):
            outer = getattr(ex, e.op)
            with suppress(ex.ShapeError):
                if inner.op in ("matmul", "add", "hadamard"):
                    found.append(getattr(ex, inner.op)(*map(outer, reversed(inner.args))))
                    found.append(outer(getattr(ex, inner.op)(*reversed(inner.args))))
                if inner.op == "scale":
                    found.append(ex.scale(inner.args[0], outer(inner.args[1])))
                    found.append(ex.scale(outer(inner.args[0]), outer(inner.args[1])))
                if inner.op == "power":
                    found += [inner.args[0], ex.scale(ex.number(2), outer(inner.args[0]))]
        for hypothesis in self.givens.hypotheses:
            if hypothesis.left.shape == e.shape:
                found.append(ex.add(e, ex.subtract(hypothesis.left, hypothesis.right)))
            elif hypothesis.left.shape[1] == e.shape[0] == hypothesis.left.shape[0]:
                found.append(
                    ex.add(e, ex.matmul(ex.subtract(hypothesis.left, hypothesis.right), e))
                )
        return [new for new in found if new.shape == e.shape]

    def mutated(self, e):
        found = [ex.negate(e), ex.scale(ex.size("n"), e), self.leaf(e.shape)]
        return found + ([ex.transpose(e)] * 2 if e.shape[0] == e.shape[1] else [])

    def changed(self, side, options):
        place = self.random.choice(list(places(side)))
        return place.replaced(self.random.choice(options(place.node)))

    def claim(self):
        random = self.random
        left = self.make((self.size(), self.size()), random.choice([1, 2, 2, 3]))
        kind = random.random()
        if kind < 0.15:
            left = ex.differential(ex.differential(left) if kind < 0.03 else left)
        elif kind < 0.25:
            left = ex.gradient(self.make(SCALAR, 3), random.choice(self.variables))
        elif kind < 0.35:
            left = ex.vec(left)
        right = left
        if kind < 0.25 or random.random() < 0.3:
            with suppress(ValueError):
                right = simplest(left, self.givens, deadline_after(5))
        for _ in range(random.choice([0, 1, 2] if right is not left else [1, 2, 3])):
            right = self.changed(right, self.rewritten)
        return Relation(left, self.changed(right, self.mutated) if random.random() < 0.3 else right)


def examine_implication(seed, relations):
    """Apply a factor or an operator to an equation, and judge the step forwards or backwards."""
    maker = Maker(seed, relations)
    random, shape = maker.random, (maker.size(), maker.size())
    first = Relation(maker.make(shape, random.choice([0, 1, 2])), maker.make(shape, 1))
    left, right = (
        maker.make((maker.size(), shape[0]), random.choice([0, 1])),
        maker.leaf((shape[1], maker.size())),
    )
    scalar = maker.make(SCALAR, random.choice([0, 1]))
    options = [ex.transpose, ex.vec, lambda e: ex.scale(scalar, e), lambda e: ex.kron(right, e)]
    options += [lambda e: ex.matmul(left, e), lambda e: ex.matmul(e, right)] * 2
    options += [ex.trace, ex.det, ex.inverse, lambda e: ex.power(e, 2)] * (shape[0] == shape[1])
    apply = random.choice(options)
    second = Relation(apply(first.left), maker.changed(apply(first.right), maker.rewritten))
    before, after = (first, second) if random.random() < 0.4 else (second, first)
    step = " => ".join(map(relation_to_latex, (before, after)))
    story = f"seed {seed}: {step} given {maker.given}"
    verdict = judge_implication(before, after, maker.givens, time_limit=60, hints=False)
    if verdict.status == "refuted":
        assert by_sympy.holds(before, verdict.sizes, verdict.counterexample), story
        attempt = prove(Problem(after, maker.givens, (before,)), deadline_after(60), (1,))
        if None in verdict.values:
            by_sympy.assert_meets(maker.givens, verdict.sizes, verdict.counterexample)
            assert not attempt.proved or attempt.unproved, story
        else:
            by_sympy.assert_refutes(verdict, after, maker.givens)
            assert not attempt.proved, story
    elif verdict.status == "proved":
        assert not Search(after, maker.givens, (before,), Meter()).wider(), story
    return verdict.status


def examine(seed, relations):
    """Judge one random claim, check the verdict by other means, and return its status."""
    maker = Maker(seed, relations)
    return examine_claim(maker.claim(), maker.givens, f"seed {seed}, given {maker.given}")


def examine_claim(claim, givens, story):
    story += f": {relation_to_latex(claim)}"
    verdict = judge_equation(claim, givens, time_limit=60)
    if verdict.status == "refuted":
        by_sympy.assert_refutes(verdict, claim, givens)
        # The verdict never shows a proof beside a counterexample, so ask the prover itself.
        assert not prove(Problem(claim, givens), deadline_after(60), (1,)).proved, story
        for hint in verdict.hints:
            if hint.latex and all(d.text for d in givens.declarations.values()):
                assert not Search(read_equation(hint.latex, givens), givens, (), Meter()).quick()
    elif verdict.status == "proved":
        search = Search(claim, givens, (), Meter())
        assert not search.wider(), story
        declared = givens.declarations.values()
        plain = not any(d.ranges or d.is_placeholder or "random" in d.properties for d in declared)
        for at in search.typical(plain):
            _compare_with_sympy(search, at, story)
    return verdict.status


def _compare_with_sympy(search, at, story):
    before = search.tried
    if (
        search.test(at) is None
        and search.tried > before
        and max(at.point.sizes.values(), default=1) < 4
    ):
        matrices = dict(at.point.values)
        for name, motion in at.point.motion.items():
            matrices |= dict(zip((f"d{name}", f"d^2{name}"), motion, strict=False))
        matrices = {
            name: sp.Matrix(
                A.nrows(), A.ncols(), [sp.Rational(int(x.p), int(x.q)) for x in A.entries()]
            )
            for name, A in matrices.items()
        }
        assert by_sympy.holds(search.claim, at.point.sizes, matrices), story
