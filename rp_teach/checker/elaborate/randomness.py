"""Where a text leaves open what is random: the wider reading, and refusals."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial

from rp_teach.checker.elaborate.choices import ReadAgain
from rp_teach.checker.elaborate.names import as_name
from rp_teach.checker.elaborate.sequences import are_neighbours
from rp_teach.checker.elaborate.steps import Reading, Step
from rp_teach.checker.operators import Trait, having, uses
from rp_teach.checker.operators.calculus import MOMENTS
from rp_teach.checker.operators.dependence import (
    arguments,
    averaged,
    conditioned_on,
    conditioning,
    declared,
    in_moments,
    lone,
    outside_moments,
    summands,
    tied_to,
)
from rp_teach.checker.syntax.errors import ambiguous, undeclared, unread
from rp_teach.checker.terms.claims import Givens, Normal, Relation
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import ONE
from rp_teach.checker.terms.structure import (
    contains,
    names_in,
    nodes,
    variables,
)

ERRORS = frozenset([*"euv", r"\epsilon", r"\varepsilon", r"\eta", r"\nu", r"\xi"])  # usual letters


def _as_random(givens: Givens, names: Collection[str]) -> Givens:
    old = givens.declarations
    new = {x: replace(old[x], properties=old[x].properties | {"random"}) for x in names}
    return replace(givens, declarations=old | new)


def _unmarked(givens: Givens) -> set[str]:
    return givens.declarations.keys() - declared(givens, "random") - declared(givens, "constant")


def with_models(givens: Givens) -> Givens:
    """Make y random if a given such as y = X b + u sets it to something random."""
    equations = [x for x in givens.all_hypotheses if x.sign == "="]
    while random := declared(givens, "random"):
        modelled = {lone(x.left) for x in equations if outside_moments(x.right) & random}
        if not (new := modelled - {""} - random):
            break
        if givens.definitions:  # They were read while y was not random.
            raise ReadAgain(partial(_as_random, names=new))
        givens = _as_random(givens, new)
    for law in givens.normals:
        if names_in(law.mean, law.variance) & random:
            raise unread("a distribution with a random mean or variance").within(law.text)
    for x in givens.hypotheses:
        for names in _nothing_random_in([x], givens):
            name = min(names, key=lambda name: (name.isupper(), name))
            advice = f"add `% given {name} : random`, or declare it constant"
            message = f"this is a moment of something that is not random: {advice}"
            raise undeclared(name, message).within(x.text)
    return givens


def _nothing_random_in(relations: Sequence[Relation], givens: Givens) -> Iterator[set[str]]:
    """Yield the variables of each thing that is averaged, and is not said to be random or not."""
    for moment in (node for node in nodes(relations) if node.op in MOMENTS):
        for names in map(names_in, averaged(moment)):
            if names & _unmarked(givens) and not names & declared(givens, "random"):
                yield names & _unmarked(givens)


def _may_be_random(equation: Relation, random: set[str], averaged_alone: set[str]) -> set[str]:
    """Return the variables of an equation that look random, though they are not said to be."""
    terms = list(summands(*equation.sides))
    fixed = [term for term in terms if not outside_moments(term) & random]
    if len(fixed) == len(terms):  # as in m = E[y | x]
        indexed = {x for x in outside_moments(equation.right) if _has_running_index(x)}
        is_set = outside_moments(*equation.sides, or_given=True) & random
        return outside_moments(equation.left) | indexed if is_set else set()
    found = set(map(lone, equation.sides))
    if len(terms) - len(fixed) == 1:  # Otherwise the one random term could not vary.
        found |= set(map(lone, fixed)) - {""} or outside_moments(*fixed)
    # Unless a random name that is no error can be the response, a lone name may be: y - X b = u.
    letters = {x: as_name(x).letter for x in map(lone, terms) if x}
    has_response = any(letters[x] not in ERRORS for x in random & letters.keys())
    found |= {x for x, a in letters.items() if a in "yYzZ" or (a.isalpha() and not has_response)}
    if len(fixed) == 1 and fixed == list(summands(equation.left)):  # as in n S = ...
        found |= outside_moments(*fixed)
    found |= averaged_alone.intersection(map(lone, fixed))
    if lone(equation.left) not in random:  # It is no model, in which the rest are parameters.
        found |= averaged_alone & names_in(*equation.sides)
    return found


def _has_running_index(name: str) -> bool:
    """Tell the s_i or u_{t-k} of one observation from a parameter such as s_u or s_0."""
    return bool(re.fullmatch(r"[ijst][ijt]?([-+|,\\].*)?", as_name(name).index))


def _are_members(a: str, b: str) -> bool:
    """Tell whether two names are members of one sequence, as u_t, u_s and u_{t-1} are."""
    are_running = _has_running_index(a) and _has_running_index(b)
    return are_neighbours(a, b) or (are_running and as_name(a).letter == as_name(b).letter)


def _regressors(assumed: Sequence[Relation], random: set[str]) -> set[str]:
    """Return the names that are averaged in a product with something random, as in E[X'u] = 0.

    If X were fixed, the author would have written it outside the moment. But E[w'r] = m is how one
    speaks of a portfolio. So beside a name such as m, only a name in a model's mean counts.
    """
    models = [x for x in assumed if x.sign == "=" and lone(x.left) in random]
    means = names_in(*(y for x in models for y in summands(x.right) if not names_in(y) & random))
    found = set()
    for x in (x for x in assumed if x.sign == "="):
        terms = (y for e in nodes([x]) if e.op == "expectation" for y in summands(e.args[0]))
        names = {lone(y) for term in terms if names_in(term) & random for y in _factors(term)}
        found |= names & means if outside_moments(*x.sides) else names
    return found - {""}


def _instrumented(assumed: Sequence[Relation], random: set[str]) -> set[str]:
    """Return the x of a model that has an instrument z, as in E[u | z] = 0 or E[zu] = 0."""
    models = [x for x in assumed if x.sign == "=" and lone(x.left) in random]
    others = conditioned_on(*(x.left for x in assumed)) | _regressors(assumed, random)
    own = set(variables(*models))
    return {x for x in own if as_name(x).letter in ("x", "X")} if others - own else set()


def _factors(x: Expr) -> list[Expr]:
    if x.op in ("sum", "power", "trace", "transpose"):
        return _factors(x.args[0])
    return [y for a in x.args for y in _factors(a)] if x.op in having(Trait.PRODUCT) else [x]


def head(equation: Relation) -> str:
    """Return the name that a model sets, or a defined name that is only written another way."""
    for side, other in (equation.sides, equation.sides[::-1]):
        if lone(side) not in {"", *names_in(other)} or (
            side.op == "named" and names_in(side) == names_in(other)
        ):
            return lone(side) or side.data
    return ""


def _solved_for(assumed: Sequence[Relation], random: set[str]) -> set[str]:
    """Return the variables that equations may fix, as X'(y - X b) = 0 fixes b.

    They fix none if each sets a name of its own, and a matrix only if another one is random.
    """
    equations = [x for x in assumed if x.sign == "=" and outside_moments(*x.sides) & random]
    heads = list(map(head, equations))
    if all(heads) and len(set(heads)) == len(heads):
        return set()
    matrices = {x.data for x in nodes(equations) if x.op == "variable" and x.shape[1] != ONE}
    return set(variables(*equations)) - (set() if matrices & random else matrices)


def _wholly_given(moment: Expr) -> set[str]:
    """Return the names that a moment is conditioned on. One entry of x, or x^2, is not x."""
    whole = (x.args[0] if x.op in ("member", "transpose") else x for x in conditioning(moment))
    return {x.data for x in whole if x.op in ("variable", "named")}


def _looking_random(claim: Relation, assumed: Sequence[Relation], givens: Givens) -> set[str]:
    """Return the names that the text treats as random, though they are not declared so."""
    random, relations = declared(givens, "random"), [claim, *assumed]
    if not (random and (givens.normals or contains(relations, *MOMENTS))):
        return set()
    # What is conditioned on, unless it is the x of f(x) := x'b, which is a point.
    names = conditioned_on(*(side for x in relations for side in x.sides))
    for f, own in givens.parameters.items():
        names -= set(own) - conditioned_on(givens.definitions[f].right)
    # What a premise averages.
    names.update(*_nothing_random_in(assumed, givens))
    # What the equations may fix, together or one by one.
    alone = set[str]().union(*_nothing_random_in([claim], givens))
    names |= _solved_for(assumed, random) | _regressors(assumed, random)
    names.update(*(_may_be_random(x, random, alone) for x in assumed if x.sign == "="))
    names |= _instrumented(assumed, random)
    # The x_{t-1} of a random x_t.
    defined = {name for name, x in givens.definitions.items() if outside_moments(x.right) & random}
    names.update(x for x in variables(*relations) for y in random | defined if _are_members(x, y))
    # A declared g(x) of a random x, unless every moment is conditioned on x.
    still = [_wholly_given(x) for x in nodes([claim]) if x.op in MOMENTS]
    still = still or [_wholly_given(x) for x in nodes(assumed) if x.op in MOMENTS]
    varying = {x for x in random if any(x not in given for given in still)}
    means = (part for law in givens.normals for part in (law.mean, law.variance))
    used = names_in(*means).union(variables(*relations))
    names.update(g for g in used if varying & arguments(g, givens))
    return {x for x in names & _unmarked(givens) if not _is_held(x, claim, assumed, givens)}


def _laws_with(names: Collection[str], givens: Givens) -> list[Normal]:
    return [x for x in givens.normals if names_in(x.mean, x.variance).intersection(names)]


def _is_held(name: str, claim: Relation, assumed: Sequence[Relation], givens: Givens) -> bool:
    """Tell whether a normal's parameter is conditioned on wherever it could matter.

    That distribution is then a conditional one, and it is all one whether the name is random.
    """
    touched = names_in(*(law.variable for law in _laws_with([name], givens)))
    if not touched:
        return False
    touched = tied_to({name, *touched}, assumed, givens)
    others = [x for x in nodes(assumed) if x.op in MOMENTS and names_in(x) & touched]
    moments = [*(x for x in nodes([claim]) if x.op in MOMENTS), *others]
    return all(name in _wholly_given(x) for x in moments)


def with_more_random(step: Step) -> list[Reading]:
    """Return the wider reading, if there is one, in which names that look random are."""
    assumed = [*step.givens.all_hypotheses, *filter(None, [step.premise]), *step.also]
    assumed += [x for x in step.earlier if x not in assumed]
    givens, names = step.givens, set[str]()
    while step.claim and (new := _looking_random(step.claim, assumed, givens)):
        givens, names = _as_random(givens, new), names | new
        # What these names set looks random in turn, unless every moment holds them still.
        moments = [x for x in nodes([step.claim]) if x.op in MOMENTS]
        if moments and all(names <= _wholly_given(x) for x in moments):
            break
    # A normal with a random mean says less than the kernel would take from it.
    givens = replace(
        givens, normals=tuple(x for x in givens.normals if x not in _laws_with(names, givens))
    )
    line = f"{', '.join(sorted(names))} : random"
    return [Reading(replace(step, givens=givens), (line,))] if names else []


def notes_on_moments(
    claim: Relation, assumed: Sequence[Relation], givens: Givens
) -> tuple[str, ...]:
    """Say how a bound on something random, and the m of E[y | x] = m, are taken beside a moment."""
    random, averaged_names = declared(givens, "random"), in_moments(*claim.sides)
    bounds = [x for x in assumed if x.sign != "=" or uses([x], Trait.SUBSPACE)]
    tied = [names for x in bounds if (names := outside_moments(*x.sides)) & random]
    notes = []
    if any(names & random & averaged_names for names in tied):
        notes.append("A bound on something random is assumed at almost every outcome.")
    conditional = [x for x in assumed if conditioned_on(x.left) and averaged_names]
    inside = (x.left.args[0] for x in conditional if x.left.op == "expectation")
    means = {lone(x) for x in (*summands(*inside), *(one.right for one in conditional))}
    if fixed := sorted((set[str]().union(*tied) & averaged_names | means) & _unmarked(givens)):
        notes.append(f"This takes ${', '.join(fixed)}$ not to be random.")
    return tuple(notes)


def check_laws(claim: Relation, givens: Givens) -> None:
    """Refuse to average over what looks random in a normal's mean, as the x of y ~ N(b x, 1)."""
    moments = [x for x in nodes([claim]) if x.op in MOMENTS]
    for law in givens.normals:
        (y,), given = names_in(law.variable), conditioned_on(*moments)
        for x in sorted(names_in(law.mean, law.variance) & _unmarked(givens)):
            free = [m for m in moments if x not in _wholly_given(m)]
            if (x in given or are_neighbours(x, y)) and y in names_in(*free):
                raise ambiguous(f"{x} may be random: condition on it, or declare it constant")


def check_case(claim: Relation, conditions: Sequence[Relation], givens: Givens) -> None:
    """Refuse cases that part the outcomes, if something is averaged over all the outcomes."""
    random = declared(givens, "random") | _looking_random(claim, givens.hypotheses, givens)
    is_event = any(outside_moments(*x.sides, or_given=True) & random for x in conditions)
    if is_event and (givens.normals or contains([claim, *givens.hypotheses], *MOMENTS)):
        raise unread("cases on a random quantity beside a moment")
