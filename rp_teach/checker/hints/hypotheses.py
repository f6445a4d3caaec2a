"""Givens that an author may have forgotten to state, the mildest first."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, permutations, product

from rp_teach.checker.decide import Question
from rp_teach.checker.elaborate.descriptions import with_implied
from rp_teach.checker.operators import Trait, conditions, uses
from rp_teach.checker.operators.calculus import MOMENTS
from rp_teach.checker.printing import relation_to_latex, to_latex
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms import structure
from rp_teach.checker.terms.claims import Givens, Normal, Relation
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import ONE, SCALAR

Assumption = tuple[str, str]  # a variable's name and a property
DRASTIC = ("orthogonal", "orthonormal columns", "diagonal")  # These mend many a slip.
_PHRASES = {
    "full column rank": "has full column rank",
    "orthonormal columns": "has orthonormal columns",
}


@dataclass(frozen=True)
class Addition:
    """Stronger givens, words for what they add, and the lines to type."""

    givens: Givens
    words: str
    lines: tuple[str, ...]


def candidates(question: Question) -> Iterator[list[Addition]]:
    """Yield rounds of additions. A round is wanted only if the earlier ones fail."""
    givens, claim = question.givens, question.claim
    names = structure.variables(*question.equations)
    shapes = {name: givens.declarations[name].variable.shape for name in names}
    scalars = [name for name in names if shapes[name] == SCALAR]
    square = [name for name in names if shapes[name][0] == shapes[name][1] and name not in scalars]
    oblong = [name for name in names if name not in scalars + square]

    def lacking(group: list[str], *properties: str) -> list[list[Assumption]]:
        pairs = product(properties, group)
        return [[(name, p)] for p, name in pairs if p not in givens.declarations[name].properties]

    moving = lacking(names, "constant") if any(map(structure.order, question.equations)) else []
    symmetric, positive = lacking(square, "symmetric"), lacking(scalars, "positive")
    semidefinite = lacking(square, "positive semidefinite")
    signed = {"positive semidefinite", "negative semidefinite"}
    # An idempotent matrix that is invertible is I, and so is an orthogonal one with a sign, or -I.
    inverted = structure.names_in(*(e for e in structure.nodes([claim]) if e.op == "inverse"))
    singular = [x for x in square if "invertible" not in givens.declarations[x].properties]
    idempotent = lacking([x for x in singular if x not in inverted], "idempotent")
    cancelling = []  # these matter only where something is cancelled or counted
    counts = uses([claim], Trait.JUMPS) or claim.sign in ("<", "!=")
    if question.premises or givens.hypotheses or counts:
        cancelling = lacking(scalars, "nonzero") + lacking(square, "invertible")
        cancelling += lacking(oblong, "full column rank")
    groups = [cancelling, symmetric, positive]
    if claim.sign != "=":
        groups.append(semidefinite)
    rounds = [
        symmetric + (moving if len(moving) > 1 else []) + cancelling,
        semidefinite + positive,
        idempotent,
        lacking(square, "positive definite"),
        [a + b for group in groups for a, b in combinations(group, 2)]
        + [a + b for a, b in combinations(moving, 2) if len(moving) > 2]
        + [sum(group, []) for group in (symmetric, positive) if len(group) > 2],
    ]
    yield [
        *(_with_properties(givens, extra) for extra in rounds[0]),
        *_on_random_variables(question),
    ]
    for extras in rounds[1:]:
        yield [_with_properties(givens, extra) for extra in extras]
    plain = [name for name in square if not givens.declarations[name].ranges]
    pairs = [(a, b) for a, b in combinations(plain, 2) if shapes[a] == shapes[b]]
    yield [_commuting(givens, a, b) for a, b in pairs]
    unsigned = [name for name in square if not givens.declarations[name].properties & signed]
    drastic = map(lacking, (unsigned, oblong, square), DRASTIC)
    yield [_with_properties(givens, extra) for extras in drastic for extra in extras]


def for_domain(question: Question, needs: list[Expr]) -> Iterator[Addition]:
    """Yield givens under which these operations have a value: a property, or the bare condition."""
    givens, wanted = question.givens, conditions(*needs)
    words = {"inverse": "invertible", "log": "positive", "sqrt": "positive semidefinite"}
    groups = [[e] for e in needs]
    if len(needs) > 1:
        groups.append(needs)
    for group in groups:
        if all(e in wanted and not structure.free_indices(e) for e in group):
            found = Addition(givens, "", ())
            for e in group:
                (A,) = e.args
                if A.op == "variable" and not A.is_scalar:
                    more = _with_properties(found.givens, [(A.data, words[e.op])])
                else:
                    more = _supposing(found.givens, wanted[e])
                if e.op == "inverse" and not A.is_scalar:
                    more = replace(more, words=f"${to_latex(A)}$ is invertible")
                said = " and ".join(filter(None, [found.words, more.words]))
                found = Addition(more.givens, said, found.lines + more.lines)
            yield found


def _on_random_variables(question: Question) -> Iterator[Addition]:
    """Yield the usual assumptions on random variables: a mean of 0, independence, normality."""
    givens = question.givens
    if not structure.contains(question.equations, *MOMENTS):
        return
    declared = [givens.declarations[name] for name in structure.variables(*question.equations)]
    random = [d.variable for d in declared if "random" in d.properties and not d.ranges]
    columns = [x for x in random if x.shape[1] == ONE]
    for x, y in combinations(columns, 2):
        yield _is_zero(givens, ex.covariance(x, y))
    for x in columns:
        yield _is_zero(givens, ex.expectation(x))
    for x, y in permutations(random, 2):
        if x in columns:
            yield _is_zero(givens, ex.expectation(x, y))
    for x, y in combinations(random, 2):
        stronger = replace(givens, independent=(*givens.independent, (x.data, y.data)))
        line = f"{x.data}, {y.data} : independent"
        yield Addition(stronger, f"${x.data}$ and ${y.data}$ are independent", (line,))
    stated = {a: b for e in givens.hypotheses if e.sign == "=" for a, b in (e.sides, e.sides[::-1])}
    for x in columns:
        mean, variance = stated.get(ex.expectation(x)), stated.get(ex.covariance(x, x))
        if mean and variance and all(law.variable != x for law in givens.normals):
            stronger = replace(givens, normals=(*givens.normals, Normal(x, mean, variance)))
            line = rf"{x.data} \sim N({to_latex(mean)}, {to_latex(variance)})"
            yield Addition(stronger, f"${x.data}$ is normal", (line,))


def _is_zero(givens: Givens, e: Expr) -> Addition:
    return _supposing(givens, Relation(e, ex.zero(e.shape)))


def _supposing(givens: Givens, hypothesis: Relation) -> Addition:
    line = relation_to_latex(hypothesis)
    stronger = replace(givens, hypotheses=(*givens.hypotheses, hypothesis))
    return Addition(stronger, f"${line}$", (line,))


def _with_properties(givens: Givens, extras: list[Assumption]) -> Addition:
    declarations, clauses = dict(givens.declarations), []
    for name, wanted in extras:
        old = declarations[name]
        properties = with_implied(old.properties | {wanted}, old.variable.shape)
        declarations[name] = replace(old, properties=properties)
        is_column = wanted == "full column rank" and old.variable.shape[1] == ONE
        phrase = "is nonzero" if is_column else _PHRASES.get(wanted, f"is {wanted}")
        clauses.append(f"${name}$ {phrase}")
    lines = tuple(f"{name} : {wanted}" for name, wanted in extras)
    return Addition(replace(givens, declarations=declarations), " and ".join(clauses), lines)


def _commuting(givens: Givens, a: str, b: str) -> Addition:
    A, B = givens.declarations[a].variable, givens.declarations[b].variable
    addition = _supposing(givens, Relation(ex.matmul(A, B), ex.matmul(B, A)))
    return replace(addition, words=f"${a}$ and ${b}$ commute")
