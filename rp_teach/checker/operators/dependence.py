"""What depends on what. docs/checker-meaning.md states the rules, and this is their one home.

A definition depends on the names in its formula, and a function on its arguments: the expression
shows both. This file adds what it does not show: the equations that tie variables together, and
the parameters of a distribution.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from rp_teach.checker.operators.table import Trait, are, having, uses
from rp_teach.checker.terms.claims import Givens, Problem, Relation
from rp_teach.checker.terms.expr import Expr, function_name
from rp_teach.checker.terms.properties import CURVED, FLAT
from rp_teach.checker.terms.structure import connected, inner_first, names_in, nodes, variables

_MOMENTS = having(Trait.MOMENT)
LETTER = re.compile(r"\\[A-Za-z]+|[A-Za-z]")


def declared(givens: Givens, word: str) -> set[str]:
    return {name for name, x in givens.declarations.items() if word in x.properties}


def averaged(moment: Expr) -> tuple[Expr, ...]:
    """Return what a moment is taken of. Its other operands are conditioned on."""
    return moment.args[: 1 if moment.op == "expectation" else 2]


def conditioning(moment: Expr) -> tuple[Expr, ...]:
    return moment.args[len(averaged(moment)) :]


def outside_moments(*roots: Expr, or_given: bool = False) -> set[str]:
    """Return the variables that occur outside every moment, and perhaps those conditioned on."""
    found: dict[Expr, set[str]] = {}
    for e in inner_first(*roots):
        inside = e.args
        if e.op in _MOMENTS:
            inside = conditioning(e) if or_given else ()
        found[e] = {e.data} if e.op == "variable" else set().union(*(found[a] for a in inside))
    return set().union(*(found[root] for root in roots))


def conditioned_on(*roots: Expr) -> set[str]:
    moments = (e for e in inner_first(*roots) if e.op in _MOMENTS)
    return names_in(*(x for e in moments for x in conditioning(e)))


def summands(*sides: Expr) -> Iterator[Expr]:
    """Yield the terms of some sums, without their numerical factors."""
    for side in sides:
        if side.op == "scale" and side.args[0].op == "number":
            yield from summands(side.args[1])
        elif side.op in ("add", "named", "transpose"):
            yield from summands(*side.args)
        else:
            yield side


def lone(side: Expr) -> str:
    """Return the name in a side such as y, y_i or y', or else ""."""
    while side.op in ("member", "entry", "transpose"):
        side = side.args[0]
    return side.data if side.op == "variable" else ""


def in_moments(*roots: Expr) -> set[str]:
    return names_in(*(e for e in inner_first(*roots) if e.op in _MOMENTS))


def _of_normals(names: set[str], givens: Givens) -> set[str]:
    laws = [law for law in givens.normals if names_in(law.variable) & names]
    return _with_scripts(names_in(*(x for law in laws for x in (law.mean, law.variance))), givens)


def _with_scripts(names: set[str], givens: Givens) -> set[str]:
    """Add to some parameters their arguments, and the theta of a mean called mu_theta."""
    scripts = {y for x in names for y in x.partition("_")[2].strip("{}").split(",")}
    fixed = givens.declarations.keys() - declared(givens, "random")
    return with_arguments(names, givens) | fixed.intersection(map(str.strip, scripts))


def _behind_names(givens: Givens) -> dict[str, set[str]]:
    """Return the variables that each name stands for: itself, or those in its formula."""
    defined = {x: names_in(definition.right) for x, definition in givens.definitions.items()}
    return {x: {x} for x in givens.declarations} | defined


def in_subscripts(givens: Givens) -> set[str]:
    """Return the parameters that the subscript of a moment names, as theta in E_{p(z | theta)}.

    Any name that shares a letter with the subscript counts, and so does all that defines one.
    """
    names = _behind_names(givens)
    found = (names[x] for x in names if givens.law_letters.intersection(LETTER.findall(x)))
    return set[str]().union(*found) - declared(givens, "random")


def _about(relation: Relation, givens: Givens) -> set[str]:
    """Return a relation's variables, their arguments, and the parameters of its moments' laws."""
    inside, own = in_moments(*relation.sides), set(variables(relation))
    named = in_subscripts(givens) if inside else set()
    return with_arguments(own | _of_normals(inside, givens) | named, givens)


def arguments(name: str, givens: Givens) -> set[str]:
    """Return the variables on which a declared name such as g(x) or p(y | t) shows that it depends.

    A defined name among its arguments stands for the variables in its formula.
    """
    if "(" not in name:
        return set()
    scripts = re.split(r"[_^(]", name, maxsplit=1)[1]
    letters = set(LETTER.findall(re.sub(r"(?<![\\A-Za-z])[A-Za-z]{3,}", " ", scripts)))
    known = _behind_names(givens)
    known.pop(name, None)
    found = (known[x] for x in known if x in letters or (not LETTER.fullmatch(x) and x in scripts))
    return set[str]().union(*found)


def with_arguments(names: Iterable[str], givens: Givens) -> set[str]:
    return set[str]().union(*({x, *arguments(x, givens)} for x in names))


def tied_to(names: Iterable[str], relations: Sequence[Relation], givens: Givens) -> set[str]:
    """Return the variables that equations tie to these. No tie runs through a constant."""
    constants = declared(givens, "constant").difference(names := set(names))
    ties = [_about(x, givens) for x in relations if x.sign == "="]
    ties += [with_arguments([x], givens) for x in givens.declarations if "(" in x]
    return connected(names, [tie - constants for tie in ties])


def _set_to(relation: Relation) -> set[str]:
    """Return the names to which an equation sets a moment, as E[x] = f'(t) sets one to t.

    A first-order condition, each of whose moments has its derivative, only places its own names.
    """
    everything = list(nodes([relation]))
    derivatives = {e for e in everything if e.op in having(Trait.DERIVATIVE)}
    moments = {e for e in everything if e.op in _MOMENTS}
    if relation.sign != "=" or not moments:
        return set()
    names = outside_moments(relation.left) | names_in(relation.right)
    plain = (
        e for e in moments - set(inner_first(*derivatives)) if derivatives.isdisjoint(e.walk())
    )
    is_named = any(side.op == "variable" for side in relation.sides)
    points = (e for e in everything if e.op == "at")
    return names if is_named or any(plain) else names - names_in(*moments, *derivatives, *points)


def parameters(e: Expr, givens: Givens, relations: Sequence[Relation]) -> set[str]:
    """Return the variables that describe the distributions behind the moments in an expression.

    They are those in a normal's mean and variance or in a moment's subscript, and those to which a
    relation sets a moment.
    """
    random = declared(givens, "random")
    relations = [*relations, *(x for x in givens.all_hypotheses if x not in givens.hypotheses)]
    own = with_arguments(in_moments(e), givens) & random
    own = connected(own, [with_arguments(variables(x), givens) & random for x in relations])
    found = _of_normals(own, givens) | (in_subscripts(givens) if own else set())
    for x in relations:
        if own.intersection(variables(x)):
            found |= _with_scripts(_set_to(x), givens) - random
    # An equation ties parameters together if all that is random in it is averaged out.
    ties = [x for x in relations if random.isdisjoint(outside_moments(*x.sides, or_given=True))]
    constants = declared(givens, "constant") - found
    return connected(found, [_about(x, givens) - random - constants for x in ties if x.sign == "="])


def is_open(relation: Relation) -> bool:
    """Tell whether a relation goes on holding when its variables move a little."""
    is_strict = relation.sign == "!=" or (relation.sign == "<" and relation.left.is_scalar)
    return is_strict and are(nodes([relation]), "polynomial", "smooth")


def in_givens(givens: Givens) -> set[str]:
    """Return the variables that a normal, their arguments or a hypothesis that is not open bind."""
    laws = (e for law in givens.normals for e in (law.variable, law.mean, law.variance))
    values = (x for x in givens.declarations if arguments(x, givens))
    closed = (x for x in givens.all_hypotheses if not is_open(x))
    return names_in(*laws).union(values, variables(*closed))


def free_variables(givens: Givens) -> set[str]:
    """Return the variables that the givens leave free to move in a linear space.

    Each fills an open part of that space, or the closure of one, whatever the others are.
    """
    tied = in_givens(givens)
    tied |= declared(givens, "positive semidefinite") & declared(givens, "negative semidefinite")
    return {x for x, d in givens.declarations.items() if not d.properties & CURVED} - tied


def undefined_derivative(problem: Problem) -> str:
    """Return why a derivative in a problem has no agreed meaning, or "" if all have one."""
    derivatives = (e for e in nodes(problem.relations) if e.op in having(Trait.DERIVATIVE))
    return next(filter(None, (_why_undefined(e, problem) for e in derivatives)), "")


def _moving(derivative: Expr, givens: Givens) -> set[str]:
    """Return the variable of a derivative or, for a differential, all that are not constant."""
    free = givens.declarations.keys() - declared(givens, "constant")
    return names_in(*derivative.args[1:]) or free


def _jumps_inside_moment(derivative: Expr, givens: Givens) -> bool:
    """Tell whether a derivative would pass into a moment of something that jumps at a random place.

    The slope of |x - c| jumps at c = x, and a density at c then adds to the derivative of its mean.
    """
    f, moving = derivative.args[0], _moving(derivative, givens)
    is_second = any(e.op in having(Trait.DERIVATIVE) for e in f.walk())
    for inside in (inner_first(*averaged(e)) for e in inner_first(f) if e.op in _MOMENTS):
        # At a point, the kink depends on what is put in.
        bent = [e for e in inside if e.op in ("abs", "sqrt")]
        bent += [e for e in inside if e.op == "log" and e.args[0].op == "power"]  # as in any root
        bent += [e for e in inside if e.op == "at" and set(e.args[0].walk()).intersection(bent)]
        kinks = list(map(names_in, bent))
        may_jump = is_second or any(e.op in ("inverse", "log") for e in inside)
        if may_jump and any(x & moving and x & declared(givens, "random") for x in kinks):
            return True
    return False


def _why_undefined(e: Expr, problem: Problem) -> str:
    if _jumps_inside_moment(e, problem.givens):
        return (
            "The derivative is refused because it may not pass inside the moment: an absolute "
            "value or a root of something random has a kink, where a density would add a term."
        )
    if names := conditioned_on(e.args[0]) & _moving(e, problem.givens):
        return (
            f"The derivative is refused because a moment is conditioned on {min(names)}, which "
            "moves. Work the moment out first."
        )
    if e.op == "differential":
        givens = problem.givens
        bound = names_in(*(law.variable for law in givens.normals)).union(*givens.independent)
        still = declared(givens, "constant")
        # The parameters of a constant normal cannot move either, unless they are said not to.
        fixed = tied_to(_of_normals(still, givens) - still, problem.relations[1:], givens)
        own = in_moments(e) & bound | names_in(e) & fixed
        moving = (parameters(e, givens, ()) | own) - still
        for f in sorted(x.args[0].data for x in e.walk() if x.op == "call"):
            if hidden := arguments(f, givens) - still:  # as in f_theta(x)
                return _has_no_formula(f, min(hidden))
        return _of_a_moment(min(moving), "differential") if moving else ""
    f, x = e.args
    return _cannot_move_alone(f, x, problem) if x.op == "variable" else ""


def _cannot_move_alone(f: Expr, x: Expr, problem: Problem) -> str:
    """A derivative in x moves one entry of x, and holds everything else still."""
    givens, name = problem.givens, x.data
    constraints = CURVED if x.is_scalar else CURVED | FLAT
    if found := sorted(givens.declarations[name].properties & constraints):
        return (
            f"The gradient in {name} is refused because {name} is constrained "
            f"({', '.join(found)}): its entries cannot vary one at a time, and textbooks "
            "disagree on what the gradient then means. Use the differential instead."
        )
    if any(name in _about(h, givens) for h in givens.all_hypotheses if _binds(h, x, f)):
        return (
            f"The gradient in {name} is refused because a hypothesis constrains {name}: "
            "its entries cannot vary one at a time. Use the differential or, if the hypothesis "
            "holds at one point only, write the step as hypothesis \\Rightarrow claim."
        )
    stated = [*givens.all_hypotheses, *problem.premises]
    # Where f shows x, the premise x = E[u] only names the point, while E[u] = x describes u.
    names_point = {p for p in problem.premises if name in names_in(f) & names_in(p.left)}
    relevant = [p for p in stated if not (p in names_point and uses([p], Trait.MOMENT))]
    if name in parameters(f, givens, relevant) | (in_moments(f) & declared(givens, "random")):
        return _of_a_moment(name, "derivative")
    others = names_in(f) & (tied := tied_to([name], stated, givens))
    for value in sorted(tied - {name}) if others - {name} else ():
        if arguments(value, givens) & tied:
            return _has_no_formula(value, name)
    for call in (e for e in f.walk() if e.op == "call"):
        if arguments(call.args[0].data, givens) & tied:  # as in f_z(x)
            return _has_no_formula(function_name(call.args[0]), name)
    if others and name not in others:
        return (
            f"The derivative in {name} is refused because it would hold {min(others)} still, "
            f"which an equation ties to {name}. Define {min(others)} with := if it moves, "
            "or declare it constant."
        )
    return ""


def _binds(hypothesis: Relation, x: Expr, f: Expr) -> bool:
    """Say whether a hypothesis binds the entries of x together, as a bound on a scalar does not."""
    if uses([hypothesis], Trait.DERIVATIVE):  # It names the point, unless it sets a variable of f.
        others = names_in(f) - {x.data}
        return any(lone(e) in others for e in summands(*hypothesis.sides))
    if hypothesis.sign == "=" or uses([hypothesis], Trait.SUBSPACE):
        return True
    is_square = not x.is_scalar and x.shape[0] == x.shape[1]  # an order asks for symmetry
    return is_square and hypothesis.sign != "!=" and not hypothesis.left.is_scalar


def _has_no_formula(value: str, name: str) -> str:
    return (
        f"The derivative is refused because {value} may move with {name}, and has no formula in "
        f"it. Define it with :=, or declare a function that takes all its arguments."
    )


def _of_a_moment(name: str, operation: str) -> str:
    return (
        f"The {operation} of a moment is refused because the distribution moves with {name}. "
        r"Work the moment out first, or write x := \mu + \sigma z for a constant random z."
    )
