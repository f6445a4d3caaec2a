"""Where a text leaves open what is random, or what moves with what: its readings, and refusals."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from rp_teach.checker.elaborate.choices import Choices, ReadAgain, Weight
from rp_teach.checker.elaborate.names import as_name, names_of
from rp_teach.checker.elaborate.sequences import are_neighbours
from rp_teach.checker.elaborate.steps import Reading, Step
from rp_teach.checker.operators import Trait, having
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
    parameters,
    summands,
    tied_to,
    with_arguments,
)
from rp_teach.checker.printing import to_latex
from rp_teach.checker.syntax.errors import Span, ambiguous, undeclared, unread
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.claims import Givens, Normal, Relation
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import ONE
from rp_teach.checker.terms.structure import (
    contains,
    names_in,
    nodes,
    order,
    replaced,
    rewritten,
    variables,
)

_NOISES = frozenset([*"euv", r"\epsilon", r"\varepsilon", r"\eta", r"\nu", r"\xi"])
_MAY_MOVE = "{} may move or be held still: define it with :=, or declare it constant"


# What is random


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
    if len(fixed) == 1 and fixed == list(summands(equation.left)):  # as in n S = ...
        found |= outside_moments(*fixed)
    found |= averaged_alone.intersection(map(lone, fixed))
    if lone(equation.left) not in random:  # It is no model, in which the rest are parameters.
        found |= averaged_alone & names_in(*equation.sides)
    return found


def _has_running_index(name: str) -> bool:
    """Tell the s_i or u_{t-k} of one observation from a parameter such as s_u or s_0."""
    return bool(re.fullmatch(r"[ijst]([+-]\w+)?", as_name(name).index))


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


def _factors(x: Expr) -> list[Expr]:
    if x.op in ("sum", "power", "trace", "transpose"):
        return _factors(x.args[0])
    return [y for a in x.args for y in _factors(a)] if x.op in having(Trait.PRODUCT) else [x]


def _head(equation: Relation) -> str:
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
    heads = list(map(_head, equations))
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


def _with_more_random(step: Step) -> list[Reading]:
    """Return the wider reading, if there is one, in which names that look random are."""
    assumed = [*step.givens.all_hypotheses, *filter(None, [step.premise]), *step.also]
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


# What moves with what


def _with_a_rate(x: str, givens: Givens) -> set[str]:
    """Return the variables that are said to change with x, and those that equations set by them.

    That is said by a given such as dz = z dx or, if x is the time t, by a dot over the name
    or a t under it.
    """
    letters = {as_name(name).letter for name in names_of(givens)} if x == "t" else set()
    found = {
        name
        for name in givens.declarations
        if letters & {rf"\{dots}{{{as_name(name).letter}}}" for dots in ("dot", "ddot")}
        or as_name(name).index == x == "t"
    }
    equations = [one for one in givens.hypotheses if one.sign == "="]
    for one in equations:
        moved = names_in(*(node for node in nodes([one]) if node.op == "differential"))
        found |= moved if x in moved else set()
    found.discard(x)
    while new := {lone(one.left) for one in equations if names_in(one.right) & found} - {x, *found}:
        found |= new
    return found - {""} - declared(givens, "constant")


def check_formula(f: Expr, x: str, givens: Givens) -> None:
    """Refuse a derivative in x of a name that is said to change with x, and has no formula."""
    moving = {x} | _with_a_rate(x, givens)
    for name in sorted(names_in(f) | parameters(f, givens, givens.hypotheses)):
        if name != x and with_arguments([name], givens) & moving:
            advice = f"add `% given {name} := ...`, or declare it constant"
            raise undeclared(name, f"{name} has no formula in {x}: {advice}")


def is_noise(term: Expr, givens: Givens) -> bool:
    """Tell whether a term of a model is its error: it is random, or has an error's usual letter."""
    if term.op == "scale":
        return is_noise(term.args[1], givens)
    name = lone(term)
    return name in declared(givens, "random") or bool(name) and as_name(name).letter in _NOISES


def _moving_with(x: str, f: Expr, givens: Givens) -> set[str]:
    """Return the names that givens set from x. The y of y = X x + u is data, outside a moment."""
    found, before = {x}, set[str]()
    while found != before:
        before = set(found)
        for one in givens.hypotheses:
            if one.sign == "=" and found & outside_moments(one.right):
                others = (term for term in summands(one.right) if not found & names_in(term))
                is_data = any(is_noise(term, givens) for term in others)
                found |= {lone(one.left)} & in_moments(f) if is_data else {lone(one.left)}
    return found


def check_substitution(f: Expr, names: Collection[str], givens: Givens) -> list[str]:
    """Refuse to put values in for variables on which `f` depends in a way that it does not show.

    Return notes on what is held still, though a given sets it equal to something that moves.
    """
    own, notes = with_arguments(names_in(f), givens), []
    equations = [one for one in givens.hypotheses if one.sign == "="]
    terms = {lone(x) for one in equations for x in summands(*one.sides)}
    terms -= declared(givens, "constant")
    for x in names:
        if x in parameters(f, givens, givens.hypotheses):
            advice = (
                "work the moment out first, or give the function another letter for its argument"
            )
            raise ambiguous(f"the distribution may change with {x}, or stay as it is: {advice}")
        if hidden := sorted(name for name in own if x in arguments(name, givens)):
            raise ambiguous(f"{hidden[0]} has no formula in {x}: declare it as a function")
        others = own.difference(names) & tied_to([x], givens.hypotheses, givens)
        held = others & terms | {y for y in own if as_name(y).index == x}
        notes += [f"A value that is put in for ${x}$ leaves ${y}$ as it is." for y in held]
        if x in own:
            others &= _moving_with(x, f, givens)
        if others:
            advice = f"define {min(others)} with := if it does, or declare it constant"
            raise ambiguous(
                f"a given ties {min(others)} to {x}, so it may change with it: {advice}"
            )
    return sorted(notes)


def check_substitutions(
    used: Collection[str], givens: Givens, recent: Iterable[tuple[Expr, tuple[str, ...]]] = ()
) -> None:
    """Check again what was put in earlier, now that more is assumed of these names."""
    for f, names in dict.fromkeys([*givens.substitutions, *recent]):
        if names_in(f).intersection(used):
            check_substitution(f, names, givens)


def check_differentiable(
    earlier: Sequence[Relation], relations: Sequence[Relation], givens: Givens
) -> None:
    """Refuse to take d of a line that was drawn from a condition, or from a premise like x = 0."""
    *premises, claim = relations
    brings_in_d = contains([claim], "differential") and not any(map(order, premises))
    points = [x for x in earlier if lone(x.left) and not names_in(x.right)]
    if earlier and brings_in_d and (points or any(x.is_local for x in givens.hypotheses)):
        advice = "make that a given if it holds as the variables move"
        raise ambiguous(f"the line above may hold only where what it assumed does: {advice}")


def check_earlier(
    earlier: Sequence[Relation], relations: Sequence[Relation], givens: Givens
) -> None:
    """Refuse a later step of a chain of arrows that holds still what an earlier premise has set.

    Each step has only the line above it as a premise. The claim comes last among its `relations`.
    """
    *premises, claim = relations
    random, still = declared(givens, "random"), declared(givens, "constant")
    setting = (x for x in earlier if x.left.op == "variable" and _head(x) == x.left.data)
    for z in (x.left for x in setting if x not in premises):
        inputs = tied_to([z.data], earlier, givens) - {z.data}
        for node in (x for x in nodes([claim]) if z.data in _inputs(x, givens) - still):
            if node.op in having(Trait.ENTRYWISE):
                is_held = not inputs.isdisjoint(names_in(node.args[1]))
            elif _is_second(node):  # The line above may give dz, and then this differentiates it.
                goes_on = node.args[0].args[0] == z and any(map(order, premises))
                is_held = bool(inputs - still) and not goes_on
            else:
                is_held = node.op in MOMENTS and z.data not in random and bool(inputs & random)
            if is_held:
                raise ambiguous(_MAY_MOVE.format(z.data))


def _inputs(node: Expr, givens: Givens) -> set[str]:
    """Return the names in a node's first operand, and the parameters of its moments."""
    return {x for f in node.args[:1] for x in names_in(f) | parameters(f, givens, ())}


def _formulas(
    premises: Sequence[Relation], moving: set[str], still: set[str], givens: Givens
) -> dict[Expr, Expr]:
    """Return the variables that premises such as z = W x set, if they move with these ones."""
    found: dict[Expr, Expr] = {}
    for premise in [*premises] * len(premises):  # One may use what a later one sets.
        z, formula = premise.left, replaced(premise.right, found)
        is_set = (
            premise.sign == "=" and z.op == "variable" and z.data not in still | names_in(formula)
        )
        depends_on = names_in(formula) | parameters(formula, givens, ())
        if is_set and depends_on & moving and not order(premise):
            found[z] = e.named(z.data, formula)
    return found


def with_defining_premises(
    relations: Sequence[Relation], givens: Givens, choices: Choices, place: Span
) -> list[Relation]:
    """After the premise z = W x, let z move with W under a derivative. The claim comes last.

    Holding z still is a rival reading, if the derivative then has anything to move. And W x = z,
    which more often names a point, is read in this way only to stop a refutation.
    """
    premises, constants = relations[:-1], declared(givens, "constant")
    turned = [Relation(x.right, x.left) for x in premises if x.sign == "="]

    def moved(node: Expr) -> Expr:
        if node.op in having(Trait.ENTRYWISE):
            moving = names_in(node.args[1])
            still = constants | moving
        elif node.op == "differential" and order(Relation(node, node)) > 1:
            moving, still = givens.declarations.keys() - constants, constants
        else:
            return node
        f, *rest = node.args
        for x in (x for x in premises if x.sign == "=" and x.left.op != "variable"):
            name = lone(x.left)  # as in z_i = w'x_i, which gives no formula for the whole of z
            if name in names_in(f) - still and names_in(x.right) & moving and not order(x):
                raise ambiguous(_MAY_MOVE.format(name))
        formulas = _formulas(premises, moving, still, givens)
        for name in (x.data for x in formulas):
            if sum(x.sign == "=" and lone(x.left) == name for x in premises) > 1:
                raise ambiguous(f"two premises set {name}: define it with :=")
            is_bound = any(name in names_in(*x.sides) for x in givens.hypotheses)
            if is_bound and tied_to([name], givens.hypotheses, givens) & names_in(f):
                advice = "make both premises"
                raise ambiguous(f"{name} is set by a premise and bound by a given: {advice}")
        weight: Weight = "rival"
        if (new := replaced(f, formulas)) == f:
            weight, new = "narrower", replaced(f, _formulas(turned, moving, still, givens))
        if new == f:
            return node
        z = next(x for x in new.walk() if x.op == "named" and x.data in names_in(f))
        advice = _MAY_MOVE.format(z.data)
        lines = (f"{z.data} := {to_latex(z.args[0])}", f"{z.data} : constant")
        if weight == "narrower":
            moves = choices.other("moves", weight, place, advice, lines[::-1])
        else:
            moves = not (
                names_in(f) & moving and choices.other("still", weight, place, advice, lines)
            )
        return e.with_operands(node, [new, *rest]) if moves else node

    return [
        replace(x, left=rewritten(x.left, moved), right=rewritten(x.right, moved))
        for x in relations
    ]


def check_reasons(
    reasons: Sequence[Relation], premises: Sequence[Relation], givens: Givens, place: Span
) -> None:
    """A remark is judged without the premises. So none of those may set a name that it moves."""
    for reason in reasons:
        check_laws(reason, givens)
        if with_defining_premises([*premises, reason], givens, Choices(), place)[-1] != reason:
            raise ambiguous("a premise sets a name in this remark's derivative: define it with :=")


def _is_named_after(y: Expr, x: str) -> bool:
    """Tell whether a name looks like a function of x, as mu_x, x bar and a scalar x_i do."""
    own, letter = as_name(y.data), as_name(x).letter
    is_entry = y.is_scalar and own.index and own.letter == x
    return bool(own.index == x or is_entry or own.letter == rf"\bar{{{letter}}}")


def held_still(relations: Sequence[Relation], givens: Givens) -> tuple[str, ...]:
    """Say what a derivative holds still, though an equation or a subscript ties it to its variable.

    The claim comes last among the relations, after its premises.
    """
    notes = []
    for f, x in (node.args for node in nodes(relations) if node.op in having(Trait.ENTRYWISE)):
        tied = tied_to([x.data], [*givens.hypotheses, *relations[:-1]], givens)
        tied |= {y.data for y in f.walk() if y.op == "variable" and _is_named_after(y, x.data)}
        if held := sorted(tied & names_in(f) - {x.data} - declared(givens, "constant")):
            notes.append(f"The derivative in ${x.data}$ holds ${', '.join(held)}$ still.")
    return tuple(notes)


def with_lasting_premises(step: Step) -> list[Reading]:
    """Return the reading of a step with d^2 or a property, in which premises hold as givens do."""
    premises = [*filter(None, [step.premise]), *step.also]
    if not (step.claim and premises and order(step.claim) > (0 if step.has_property else 1)):
        return []
    givens = replace(step.givens, hypotheses=(*step.givens.hypotheses, *premises))
    return [Reading(replace(step, givens=givens), tuple(x.text for x in premises))]


def wider_readings(step: Step) -> list[Reading]:
    """Return the other readings that a proof must cover.

    One who writes d^2 x lets x bend, and so may one whose premise links two things that move.
    """
    twice = (x.args[0].args[0] for x in nodes(filter(None, [step.claim])) if _is_second(x))
    premises, still = filter(None, [step.premise, *step.also]), declared(step.givens, "constant")
    are_linked = any(len(names_in(*x.sides) - still) > 1 for x in premises)
    bends = any(x.op == "variable" or step.has_property or are_linked for x in twice)
    return _with_more_random(step) + (with_lasting_premises(step) if bends else [])


def _is_second(node: Expr) -> bool:
    return node.op == "differential" == node.args[0].op
