"""Where a text leaves open what moves with what: its readings, and refusals."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from rp_teach.checker.elaborate.choices import Choices, Weight
from rp_teach.checker.elaborate.names import as_name, names_of
from rp_teach.checker.elaborate.randomness import ERRORS, check_laws, with_more_random
from rp_teach.checker.elaborate.steps import Reading, Step
from rp_teach.checker.operators import Trait, having, uses
from rp_teach.checker.operators.dependence import (
    arguments,
    declared,
    in_moments,
    lone,
    outside_moments,
    parameters,
    summands,
    tied_to,
    undefined_derivative,
    with_arguments,
)
from rp_teach.checker.printing import to_latex
from rp_teach.checker.syntax.errors import Span, ambiguous, undeclared
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.claims import Givens, Problem, Relation
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.structure import (
    contains,
    degree,
    names_in,
    nodes,
    order,
    replaced,
    rewritten,
)

_MAY_MOVE = "{} may move or be held still: define it with :=, or declare it constant"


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
            other = "as a function" if arguments(name, givens) else "constant"
            advice = f"add `% given {name} := ...`, or declare it {other}"
            raise undeclared(name, f"{name} has no formula in {x}: {advice}")


def is_noise(term: Expr, givens: Givens) -> bool:
    """Tell whether a term of a model is its error: it is random, or has an error's usual letter."""
    if term.op == "scale":
        return is_noise(term.args[1], givens)
    name = lone(term)
    return name in declared(givens, "random") or bool(name) and as_name(name).letter in ERRORS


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

    Return notes on what is held still, though a given ties it to what is replaced.
    """
    own, notes = with_arguments(names_in(f), givens), []
    for x in names:
        if x in parameters(f, givens, givens.hypotheses):
            advice = (
                "work the moment out first, or give the function another letter for its argument"
            )
            raise ambiguous(f"the distribution may change with {x}, or stay as it is: {advice}")
        if hidden := sorted(name for name in own if x in arguments(name, givens)):
            raise ambiguous(f"{hidden[0]} has no formula in {x}: declare it as a function")
        others = own.difference(names) & tied_to([x], givens.hypotheses, givens)
        if held := sorted(others | {y for y in own if as_name(y).index == x}):
            notes.append(f"A value that is put in for ${x}$ holds ${', '.join(held)}$ still.")
        if x in own:
            others &= _moving_with(x, f, givens)
        if others:
            advice = f"define {min(others)} with := if it does, or declare it constant"
            raise ambiguous(
                f"a given ties {min(others)} to {x}, so it may change with it: {advice}"
            )
    return notes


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
    """Refuse to take d of a line that was drawn from a condition, or a premise on one variable."""
    *premises, claim = relations
    brings_in_d = contains([claim], "differential") and not any(map(order, premises))
    points = [x for x in earlier if len(names_in(*x.sides) - declared(givens, "constant")) == 1]
    if earlier and brings_in_d and (points or any(x.is_local for x in givens.hypotheses)):
        advice = "make that a given if it holds as the variables move"
        raise ambiguous(f"the line above may hold only where what it assumed does: {advice}")


def check_earlier(
    earlier: Sequence[Relation], relations: Sequence[Relation], givens: Givens, place: Span
) -> None:
    """Refuse a later step of a chain of arrows whose derivatives the earlier premises would change.

    Each step has only the line above it as a premise. The claim comes last among its `relations`.
    """
    *premises, claim = relations
    forgotten = [x for x in dict.fromkeys(earlier) if x not in premises]
    if any(_is_second(x) for x in nodes([claim])) and any(map(order, premises)):
        # The line above may give dz, and then this differentiates it.
        given = {x.left.args[0] for x in premises if x.left.op == "differential"}
        forgotten = [x for x in forgotten if x.left not in given]
    if not (forgotten and uses([claim], Trait.DERIVATIVE)):
        return

    def read(assumed: list[Relation]) -> tuple[Relation, str]:
        moved = with_defining_premises([*assumed, claim], givens, Choices(), place)[-1]
        return moved, undefined_derivative(Problem(moved, givens, tuple(assumed)))

    (own, fault), (whole, new_fault) = read(premises), read([*forgotten, *premises])
    if own != whole:
        names = names_in(*claim.sides) & {lone(x.left) for x in (*forgotten, *premises)}
        raise ambiguous(_MAY_MOVE.format(min(names, default="a name that a premise sets")))
    if new_fault and not fault:
        raise ambiguous(f"an earlier line bears on this. {new_fault.rstrip('.')}")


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
    """Return the other readings that a proof must cover."""
    found = with_more_random(step) + _along_a_curve(step)
    if step.kind == "equivalent" and step.premise and not step.also:
        found += _along_a_curve(replace(step, claim=step.premise, premise=step.claim, first=None))
    return found


def _along_a_curve(step: Step) -> list[Reading]:
    """Under d^2, a premise may be a curve along which the variables move.

    One that works out the differential of a formula is none, unless d^2 stands on something linear.
    """
    claims, premises = [*filter(None, [step.claim])], filter(None, [step.premise, *step.also])
    moving = step.givens.declarations.keys() - declared(step.givens, "constant")
    is_bare = any(_is_second(x) and degree(Relation(x, x), moving) == 1 for x in nodes(claims))
    are_worked = all(map(order, step.earlier)) and all(_works_out(x, step.givens) for x in premises)
    bends = any(order(x) > 1 for x in claims) and (is_bare or not are_worked)
    return with_lasting_premises(step) if bends else []


def _works_out(premise: Relation, givens: Givens) -> bool:
    """Tell whether a premise gives d of a formula in its own variables, as a constraint does not.

    Only a name or a function's value has a first-order condition. Another d that is 0 constrains.
    """
    left, right = premise.sides
    if left.op != "differential" or lone(f := left.args[0]):
        return False
    if not names_in(right):
        return f.op in ("named", "call")
    return names_in(right) <= names_in(left) | declared(givens, "constant")


def _is_second(node: Expr) -> bool:
    return node.op == "differential" == node.args[0].op
