"""Names such as x_{k+1} and x_0, which take their shape and properties from a declared x_k.

Each is a variable of its own, so a proof takes a hypothesis on x_k at k alone. The author may mean
that hypothesis for every k, and then a counterexample is reported with a caveat.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from rp_teach.checker.elaborate.choices import ReadAgain
from rp_teach.checker.elaborate.names import as_name, letters_in, names_of, stems
from rp_teach.checker.elaborate.steps import Step
from rp_teach.checker.syntax import notation
from rp_teach.checker.syntax import tree as t
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms import structure
from rp_teach.checker.terms.claims import Givens, Relation
from rp_teach.checker.terms.structure import names_in

_SHIFT = re.compile(r"(\\?[a-z]+)[+-][1-9]\d*")  # as in k+1
_COUNTERS = notation.INDEX_LETTERS | {"t"}


def are_neighbours(first: str, second: str) -> bool:
    """Tell whether two names are terms of one sequence, as x_{t-1} and x_t are."""
    a, b = as_name(first), as_name(second)
    scripts = [x.index + x.mark for x in (a, b)]
    return bool(a.letter == b.letter and all(scripts) and _SHIFT.search(" ".join(scripts)))


def _kin(node: t.Name, givens: Givens) -> tuple[str, str] | None:
    """Return the one declared x_k that x_{k+1} or x_0 is a neighbour of, and its letter k."""
    scripts = {
        (node.letter, "?", node.mark): node.index,
        (node.letter, node.index, "?"): node.mark[1:-1],
    }
    if node.argument or not any(x == "0" or _SHIFT.fullmatch(x) for x in scripts.values()):
        return None
    found = []
    for name, declaration in givens.declarations.items():
        for stem, (letter, *others) in stems(as_name(name)):
            script = scripts.get(stem, "")
            if not script or others or letter.isdigit() or letter in names_of(givens):
                continue
            counts = declaration.ranges or letter in _COUNTERS
            shift = _SHIFT.fullmatch(script)
            if (shift and shift[1] == letter) or (script == "0" and counts):
                found.append((name, letter))
    return found[0] if len(found) == 1 else None


def declare_by_kin(node: t.Name, givens: Givens) -> None:
    """If a name with no given is a neighbour of a declared one, read again with it declared."""
    if kin := _kin(node, givens):
        raise ReadAgain(partial(_with_neighbour, node.name, kin[0]))


def _with_neighbour(name: str, kin: str, givens: Givens) -> Givens:
    old = givens.declarations[kin]
    new = {name: replace(old, variable=e.variable(name, old.variable.shape), ranges=())}
    starts = {"0"} if old.ranges and not _SHIFT.search(name) else set()
    givens = replace(givens, neighbours=givens.neighbours | {name}, starts=givens.starts | starts)
    return replace(givens, declarations=givens.declarations | new)


def check_inherited(assumed: Iterable[Relation], givens: Givens) -> None:
    """Read again without x_k's properties for an x_{k+1} that is in an assumed equation.

    That equation may be its update rule, and to keep them would assume what induction must show.
    """
    names = givens.neighbours.intersection(
        structure.variables(*(x for x in assumed if x.sign == "="))
    )
    if names := frozenset(x for x in names if givens.declarations[x].properties - {"random"}):
        raise ReadAgain(partial(_with_shape_only, names))


def _with_shape_only(names: Iterable[str], givens: Givens) -> Givens:
    old = givens.declarations
    new = {x: replace(old[x], properties=old[x].properties & {"random"}) for x in names}
    return replace(givens, declarations=old | new)


def _set_freely(step: Step) -> tuple[str, ...]:
    """Name each neighbour that a counterexample may have set more freely than the author would."""
    givens, stated = step.givens, [x for x in (step.claim, step.premise, *step.also) if x]
    others = names_in(*(x.variable for x in givens.normals)).union(*givens.independent)
    others |= {x for x in givens.definitions if _SHIFT.search(x) or x in givens.declarations}
    nodes = list(structure.nodes(givens.hypotheses))
    others |= {x.data for x in nodes if x.op in ("variable", "named")}
    letters = {x.data for x in nodes if x.op == "unit"}.union(*map(letters_in, others))
    found = []
    for name in structure.variables(*stated, *givens.hypotheses):
        argument = as_name(name).argument[1:-1]  # the Q of \lambda_j(Q)
        is_tied = any({name, argument} <= names_in(*x.sides) for x in givens.hypotheses)
        if argument in givens.declarations and givens.declarations[name].ranges and not is_tied:
            found.append(f"no given ties ${name}$ to ${argument}$")
        if not (kin := _kin(as_name(name), givens)):
            continue
        own, general = (givens.declarations[x] for x in (name, kin[0]))
        if name not in givens.neighbours and not general.ranges:
            continue  # It has a given of its own, and no sum joins it to the others.
        sides = [name in names_in(side) for x in stated for side in x.sides]
        # A sum may take in a shifted member. Outside a family, a lone one may have an update rule.
        may_be_tied = _SHIFT.search(name) if general.ranges else sum(sides) == 1
        if kin[1] in letters or name in givens.definitions or general.properties - own.properties:
            found.append(f"what is given at ${kin[1]}$ was not taken to hold for ${name}$")
        elif may_be_tied:
            found.append(f"${name}$ was taken to have nothing to do with ${kin[0]}$")
    return tuple(found)


def _left_out(step: Step) -> Iterator[str]:
    """Name each x_2 or x_{k+2} that a rule for x_k or x_{k+1} may be meant to cover as well."""
    givens, stated = step.givens, filter(None, (step.claim, step.premise, *step.also))
    rules = [
        {x.data for x in structure.nodes([rule]) if x.op in ("variable", "named")}
        for rule in (*givens.hypotheses, *givens.definitions.values())
    ]
    families = [{name} for name, x in givens.declarations.items() if x.ranges]
    for name in structure.variables(*stated):
        own = as_name(name)
        is_shifted = bool(_SHIFT.fullmatch(own.index))
        others = rules + families if is_shifted and not _kin(own, givens) else rules
        for rule in (x for x in others if name not in x and (is_shifted or own.index.isdigit())):
            for x in map(as_name, sorted(rule)):
                is_general = x.index in _COUNTERS or _SHIFT.fullmatch(x.index)
                if is_general and (x.letter, x.mark) == (own.letter, own.mark):
                    yield f"what is given of ${x.name}$ was not taken to hold for ${name}$"


def doubts(step: Step) -> tuple[str, ...]:
    """Return what the author may mean beyond what was read. Only a refutation needs this."""
    own = _set_freely(step) or tuple(islice(_left_out(step), 1)) if step.claim else ()
    return step.caveats + own
