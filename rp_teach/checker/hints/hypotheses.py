"""Givens that an author may have forgotten to state, the mildest first."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product

from rp_teach.checker.decide import Question
from rp_teach.checker.read.declarations import with_implied
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms import structure
from rp_teach.checker.terms.claims import Givens, Relation
from rp_teach.checker.terms.sizes import SCALAR

Wish = tuple[str, str]  # a variable's name and a property
_PHRASES = {
    "full column rank": "has full column rank",
    "orthonormal columns": "has orthonormal columns",
}


def candidates(question: Question) -> Iterator[list[tuple[str, Givens]]]:
    """Yield rounds of (words, stronger givens). A round is wanted only if the earlier ones fail."""
    givens = question.givens
    names = structure.variables(*question.equations)
    shapes = {name: givens.declarations[name].variable.shape for name in names}
    scalars = [name for name in names if shapes[name] == SCALAR]
    square = [name for name in names if shapes[name][0] == shapes[name][1] and name not in scalars]
    oblong = [name for name in names if name not in scalars + square]

    def lacking(group: list[str], *properties: str) -> list[list[Wish]]:
        pairs = product(properties, group)
        return [[(name, p)] for p, name in pairs if p not in givens.declarations[name].properties]

    moving = lacking(names, "constant") if any(map(structure.order, question.equations)) else []
    symmetric = lacking(square, "symmetric")
    cancelling = []  # these matter only where something is cancelled or counted
    if (
        question.premises
        or givens.hypotheses
        or structure.contains([question.claim], "rank", "colsp")
    ):
        cancelling = lacking(scalars, "nonzero") + lacking(square, "invertible")
        cancelling += lacking(oblong, "full column rank")
    rounds = [
        symmetric + (moving if len(moving) > 1 else []) + cancelling,
        lacking(square, "positive semidefinite") + lacking(scalars, "positive"),
        lacking(square, "positive definite"),
        [a + b for group in (cancelling, symmetric) for a, b in combinations(group, 2)]
        + [a + b for a, b in combinations(moving, 2) if len(moving) > 2]
        + ([sum(symmetric, [])] if len(symmetric) > 2 else []),
    ]
    for wishes in rounds:
        yield [_granted(givens, wish) for wish in wishes]
    pairs = [(a, b) for a, b in combinations(square, 2) if shapes[a] == shapes[b]]
    yield [_commuting(givens, a, b) for a, b in pairs]
    strong = lacking(square, "orthogonal") + lacking(oblong, "orthonormal columns")
    yield [_granted(givens, wish) for wish in strong + lacking(square, "diagonal")]


def _granted(givens: Givens, wishes: list[Wish]) -> tuple[str, Givens]:
    declarations = dict(givens.declarations)
    for name, wanted in wishes:
        old = declarations[name]
        properties = with_implied(old.properties | {wanted}, old.variable.shape)
        declarations[name] = replace(old, properties=properties)
    clauses = [f"${name}$ {_PHRASES.get(wanted, f'is {wanted}')}" for name, wanted in wishes]
    return " and ".join(clauses), replace(givens, declarations=declarations)


def _commuting(givens: Givens, a: str, b: str) -> tuple[str, Givens]:
    A, B = givens.declarations[a].variable, givens.declarations[b].variable
    hypothesis = Relation(ex.matmul(A, B), ex.matmul(B, A))
    return f"${a}$ and ${b}$ commute", replace(givens, hypotheses=(*givens.hypotheses, hypothesis))
