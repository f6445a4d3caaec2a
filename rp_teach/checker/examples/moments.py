"""Exact expectations and covariances, conditional too, of finite and of normal variables.

No finite distribution is normal. But a weighted sum over a few points can have every moment of
one up to a chosen degree, and that is all that a polynomial of that degree can tell.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, reduce
from itertools import combinations, product
from math import comb, prod

from flint import fmpq, fmpq_mat

from rp_teach.checker.examples import functions, matrices
from rp_teach.checker.examples.exact import Exact, Undefined, Unknown, afford
from rp_teach.checker.examples.points import OUTCOME, Valuation
from rp_teach.checker.limits import MAX_CASES, TooLarge
from rp_teach.checker.operators.calculus import MOMENTS
from rp_teach.checker.operators.dependence import averaged, conditioning
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms import structure
from rp_teach.checker.terms.claims import Relation
from rp_teach.checker.terms.expr import Expr

Curves = dict[str, list[Exact]]


def alike(at: Valuation, given: Sequence[Expr]) -> list[int]:
    """Return the outcomes at which these expressions have the values that they have here."""
    outcomes = list(range(len(at.point.space.weights)))
    for e in given:
        if OUTCOME in at.needs(e):
            here, values = at.value(e), {k: at.outcome(k).value(e) for k in outcomes}
            if any(value.moves for value in values.values()):
                raise Unknown("what is conditioned on cannot move")
            at.meter.spend(3 * len(outcomes))
            outcomes = [k for k in outcomes if values[k].equals(here)]
    return outcomes


def moment(at: Valuation, expr: Expr) -> Exact:
    inside, given = averaged(expr), conditioning(expr)
    if any(at.free_normals(e) and OUTCOME in at.needs(e) for e in given):
        raise Unknown("a condition mixes a normal variable with one that is not normal")
    if expr.op == "expectation" and (a := normal_exponent(at, inside[0])):
        half = Exact.scalar(fmpq(1, 2)) * at.value(ex.covariance(a, a, *given))
        return functions.exp(at.value(ex.expectation(a, *given)) + half)
    law = [(fmpq(1), at)]
    if any(OUTCOME in at.needs(e) for e in inside):
        outcomes, weights = alike(at, given), at.point.space.weights
        if OUTCOME in at.needs(expr) and outcomes[0] != at.positions[OUTCOME]:
            return at.outcome(outcomes[0]).value(expr)
        total = sum(weights[k] for k in outcomes)
        law = [(weights[k] / total, at.outcome(k)) for k in outcomes]
    if at.free_normals(*inside):
        rule = normal_law(at, expr)
        law = [(p * q, case.varied(x, repeats=len(rule))) for p, case in law for q, x in rule]

    def mean(values: Sequence[Exact]) -> Exact:
        at.meter.spend(16 * len(law))
        terms = (Exact.scalar(p) * a for (p, _), a in zip(law, values, strict=True))
        return reduce(Exact.__add__, terms)

    first, *second = ([case.value(e) for _, case in law] for e in inside)
    if not second:
        return mean(first)
    products = [a @ b.transpose() for a, b in zip(first, second[0], strict=True)]
    return mean(products) - mean(first) @ mean(second[0]).transpose()


def joint_law(at: Valuation, names: Sequence[str]) -> tuple[Exact, fmpq_mat]:
    """Return the mean and the variance of these normal variables, stacked.

    Each variance is a sum of terms d l l'. Between joined variables, the k-th terms have the
    covariance min(d, d'), as a Brownian motion has at those two times.
    """
    space = at.point.space
    laws = [space.normals[name] for name in names]
    members = [(law, case) for law in laws for case in at.indexed(law.variable.args[1:])]
    mean = Exact.blocks([[case.value(law.mean)] for law, case in members])
    afford(mean.rows, mean.rows, 100 * mean.rows**3)
    variances = [case.value(law.variance).rational() for law, case in members]
    terms = [matrices.squares(S) for S in variances]
    if None in terms:
        raise Undefined

    def between(i: int, j: int) -> fmpq_mat:
        nothing = fmpq_mat(variances[i].nrows(), variances[j].nrows())
        if i != j and not space.joined:
            return nothing
        pairs = zip(terms[i] or (), terms[j] or (), strict=False)
        return sum((a * b.transpose() * min(c, d) for (c, a), (d, b) in pairs), nothing)

    places = range(len(members))
    return mean, matrices.blocks([[between(i, j) for j in places] for i in places])


def normal_law(at: Valuation, moment: Expr) -> list[tuple[fmpq, Curves]]:
    """Return weights, and values of the normal variables, that give this moment exactly."""
    given = [e for e in conditioning(moment) if at.free_normals(e) and at.free_normals(moment)]
    degree = sum(_degree(at, e) for e in averaged(moment))
    if degree > structure.NOT_POLYNOMIAL // 2 or any(_degree(at, e) > 1 for e in given):
        raise Unknown("only polynomials in a normal variable have moments that can be found")
    names = at.free_normals(*averaged(moment), *given)
    mean, variance = joint_law(at, names)

    def curves(stacked: Exact) -> Curves:
        found, start = {}, 0
        for name in names:
            rows = at.curves[name][0].rows
            found[name], start = [stacked.rows_from(start, rows)], start + rows
        at.meter.spend(20 * len(names))
        return found

    def seen(case: Valuation) -> Exact:
        columns = (ex.vec(e) for e in given)
        return Exact.blocks([[case.value(column)] for column in columns])

    if given:
        usual, steps = seen(at.varied(curves(mean))), range(mean.rows)
        points = (mean + Exact.of(matrices.unit(k, mean.rows)) for k in steps)
        B = Exact.blocks([[seen(at.varied(curves(x))) - usual for x in points]]).rational()
        gain = variance * B.transpose() * matrices.pseudo_inverse(B * variance * B.transpose())
        mean, variance = mean + Exact.of(gain) @ (seen(at) - usual), variance - gain * B * variance
    terms = matrices.squares(variance)
    assert terms is not None

    def drawn(z: tuple[int, ...]) -> Exact:
        moves = (axis * k for k, (_, axis) in zip(z, terms, strict=True) if k)
        return mean + Exact.of(sum(moves, fmpq_mat(mean.rows, 1)))

    return [(p, curves(drawn(z))) for z, p in normal_rule([d for d, _ in terms], degree).items()]


def normal_exponent(at: Valuation, e: Expr) -> Expr | None:
    """Return a if the expression is exp(a) for a normal a, which makes it lognormal."""
    while e.op == "named":
        (e,) = e.args
    if e.op == "exp" and at.free_normals(e) and OUTCOME not in at.needs(e):
        return e.args[0] if _degree(at, e.args[0]) <= 1 else None
    return None


def _degree(at: Valuation, e: Expr) -> int:
    """Bound the degree in the normal variables. Conditioning on affine ones cannot raise it."""

    @cache
    def plain(node: Expr, parameters: frozenset[str] = frozenset()) -> Expr:
        """Put 0 for what has no normal in it, and no parameter that is given a value later."""
        if not at.free_normals(node) and parameters.isdisjoint(structure.names_in(node)):
            return ex.zero(node.shape)
        if node.op == "variable":
            formula = None if node.data in parameters else at.point.formulas.get(node.data)
            return plain(formula) if formula else node
        if node.op == "at":
            body, names, values = node.args[0], node.args[1::2], node.args[2::2]
            pairs = zip(names, (plain(x, parameters) for x in values), strict=True)
            return ex.at(plain(body, parameters.union(x.data for x in names)), *pairs)
        kept = averaged(node) if node.op in MOMENTS else node.args
        return Expr(node.op, node.shape, tuple(plain(x, parameters) for x in kept), node.data)

    return structure.degree(Relation(plain(e), plain(e)), at.point.space.normals)


def normal_rule(variances: Sequence[fmpq], degree: int) -> dict[tuple[int, ...], fmpq]:
    """Return weights on whole points that give E f(z) for every polynomial f of this degree.

    The entries of z are independent and normal, with mean 0. Some weights are negative: this is a
    cubature rule and no distribution. Write the rule for one entry as the point 0 plus a
    correction. A correction sends 1 and z to 0, so at most degree / 2 of them act at once.
    """
    half, n = degree // 2, len(variances)
    counts = range(min(half, n) + 1)
    if half > 8 or sum(comb(n, k) * (2 * half + 1) ** k for k in counts) > MAX_CASES:
        raise TooLarge("an example would need too many moments of a normal variable")
    corrections = [_correction(variance, half) for variance in variances]
    rule: dict[tuple[int, ...], fmpq] = defaultdict(fmpq)
    for chosen in (subset for k in counts for subset in combinations(range(n), k)):
        for picks in product(*(corrections[j].items() for j in chosen)):
            node = dict(zip(chosen, (z for z, _ in picks), strict=True))
            rule[tuple(node.get(j, 0) for j in range(n))] += prod(w for _, w in picks)
    return {node: weight for node, weight in rule.items() if weight}


def _correction(variance: fmpq, half: int) -> dict[int, fmpq]:
    """Match the moments E z^(2k) = (2k - 1)!! variance^k on the points -half, ..., half."""
    if not half:
        return {}
    steps = range(1, half + 1)
    powers = fmpq_mat([[2 * z ** (2 * k) for z in steps] for k in steps])
    wanted = fmpq_mat([[prod(range(1, 2 * k, 2)) * variance**k] for k in steps])
    weights = dict(zip(steps, powers.solve(wanted).entries(), strict=True))
    return {0: -2 * sum(weights.values(), fmpq())} | weights | {-z: w for z, w in weights.items()}


def varies(at: Valuation, x: Expr) -> bool:
    """Tell whether a random variable, or some member of a family, has more than one value."""
    if names := at.free_normals(x):
        return bool(joint_law(at, names)[1])
    outcomes = range(len(at.point.space.weights))
    return any(len(alike(case.outcome(0), [x])) < len(outcomes) for case in at.indexed(x.args[1:]))
