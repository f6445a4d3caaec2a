"""Expectations, variances, covariances and correlations."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from rp_teach.checker.elaborate.context import Context
from rp_teach.checker.elaborate.names import as_name
from rp_teach.checker.operators.dependence import conditioned_on, outside_moments
from rp_teach.checker.printing import to_latex
from rp_teach.checker.syntax import tree as t
from rp_teach.checker.syntax.errors import IllFormed, ambiguous, undeclared, unread
from rp_teach.checker.syntax.scripts import script_parts
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import ONE

_NOISES = {r"\epsilon", r"\varepsilon", "u"}
_INDEXED = re.compile(r"_\{?[i-l](?![a-z])")
_NORMAL = re.compile(r"\\sim ?(\\mathcal[ {]?)?N\b")


def applied(context: Context, operator: t.Prefix, argument: t.Node) -> Expr:
    """Read E, Var, Cov or Corr of its arguments. Those after a bar are given."""
    inner = t.bare(argument.inside) if isinstance(argument, t.Group) else argument
    items, separators = (
        (inner.items, inner.separators) if isinstance(inner, t.Bracket) else ((inner,), ())
    )
    if set(separators) - {",", ";", r"\mid"}:
        raise unread("conditions on a value, as in E[y | x = 1]")
    if separators.count(r"\mid") > 1:
        raise ambiguous(r"a moment has one \mid: part what is given by commas")
    count = separators.index(r"\mid") + 1 if r"\mid" in separators else len(items)
    arguments = [context.build(item) for item in items]
    with context.blame(operator.start, argument.end, *arguments[:1]):
        return moment(context, operator.op, arguments[:count], arguments[count:], operator.index)


def moment(context: Context, word: str, of: list[Expr], given: list[Expr], law: str) -> Expr:
    is_of_pairs = word in ("Cov", "Corr")
    if len(of) > (2 if is_of_pairs else 1):
        raise IllFormed(f"{word} takes {'two arguments' if is_of_pairs else 'one argument'}")
    declarations = context.givens.declarations.values()
    if not context.scope.guesses and not any("random" in x.properties for x in declarations):
        names = context.variables(of[0])
        name = min(names & _NOISES or names, default="x", key=lambda x: (x.isupper(), x))
        advice = f"add a line such as `% given {name} : random`"
        raise undeclared(name, f"nothing is declared random: {advice}")
    if law:
        _check_law(context, law, of)
    if not all(map(context.random_in, of)):
        context.notes["A moment is taken of something in which no name is random."] = None
    for x in (x for x in given if not (context.random_in(x) or context.scope.guesses)):
        context.notes[f"${to_latex(x)}$ is not random, so conditioning on it does nothing."] = None
    if word == "E":
        return e.expectation(of[0], *given)
    a, b = (context.fit(x, (x.shape[0], ONE)) for x in (of[0], of[-1]))
    if word == "Corr":
        left, right = (e.inverse(_deviations(x, given)) for x in (a, b))
        return e.matmul(left, e.covariance(a, b, *given), right)
    return e.covariance(a, b, *given)


def _deviations(a: Expr, given: list[Expr]) -> Expr:
    """Return the diagonal matrix of the standard deviations of a column's entries."""
    variance = e.covariance(a, a, *given)
    return e.sqrt(variance if a.is_scalar else e.diag(e.diagonal(variance)))


def check_arguments(context: Context, f: Expr, parameters: Collection[Expr]) -> None:
    """Refuse to put other arguments into f, unless its parameters are random and only averaged.

    In f(x) := x - E[x] or f(x) := E[y | x], an argument may instead be a value that x takes.
    """
    outside = outside_moments(f) | conditioned_on(f)
    if any(x.data in outside or not context.random_in(x) for x in parameters):
        raise unread("a moment as a function of something random")


def _bare(text: str) -> str:
    return re.sub(r"\\mathcal|[\s{}]", "", text)


def _check_law(context: Context, law: str, of: Sequence[Expr]) -> None:
    """A subscript may only say that the moment is over all that is random in it."""
    over, _, given = (script_parts(part) for part in law.partition("|"))
    givens = context.givens
    named = {name: x.variable for name, x in givens.declarations.items()}
    named |= {name: x.right for name, x in givens.definitions.items()}
    held = [x for name, x in named.items() if as_name(name).letter in given]
    is_whole = all({name, as_name(name).letter} & {*over} for name in context.random_in(*of))
    if _INDEXED.search(law):
        raise ambiguous(f"the subscript {law} may name a distribution for each index: leave it out")
    if _NORMAL.search(law) and _bare(law) not in {_bare(x.text) for x in givens.normals}:
        raise ambiguous(f"a subscript gives no distribution: add `% given {law}`")
    if len(givens.laws) > 1 or not is_whole or context.random_in(*held):
        advice = r"write E[ ... \mid ...] with what is held still"
        raise ambiguous(f"the subscript {law} may leave something out of the average: {advice}")
    context.notes[f"A moment under ${law}$ is read as one over all that is random."] = None
