"""Plans for a claim that no route joins directly: clear its inverses, or find a square in it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from rp_teach.checker.proving import Attempt
from rp_teach.checker.tactics.readback import Unwritable, Writer
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.tutor import lines as ln
from rp_teach.checker.tutor.lines import key, term_of, tidy, times
from rp_teach.checker.tutor.rules import RULES, brackets
from rp_teach.checker.tutor.stepper import Stepper

_MOST_CLEARED = 4  # factors
_MOST_TRIED = 6


class Cleared(NamedTuple):
    """An equation that gives the claim when both its sides are multiplied by these factors."""

    sides: tuple[Expr, Expr]
    on_the_left: tuple[Expr, ...] = ()
    on_the_right: tuple[Expr, ...] = ()


def cleared(left: Expr, right: Expr) -> list[Cleared]:
    """List equations with fewer inverses from which this one follows, the most promising first."""
    first, second = (tidy(x.args[0] if x.op == "named" else x) for x in (left, right))
    found = [Cleared((first, second))]
    for state in found:
        if len(state.on_the_left + state.on_the_right) < _MOST_CLEARED:
            found += [x for x in _peeled(state) if all(x.sides != y.sides for y in found)]

    def inverses(state: Cleared) -> tuple[int, int]:
        inverted = [x.args[0] for a in state.sides for x in ln.parts_of(a) if x.op == "inverse"]
        return sum(x.op in ("add", "block", "named") for x in inverted), found.index(state)

    return sorted(found[1:], key=inverses)[:_MOST_TRIED]


def _peeled(state: Cleared) -> Iterator[Cleared]:
    """Take one outer factor off a side: an inverse, or one that the other side has too."""
    for k, end in (0, 0), (1, 0), (0, -1), (1, -1):
        own, other = term_of(state.sides[k]), term_of(state.sides[1 - k])
        below = [x for x in own.scalars if x.op == "inverse" and x.args[0].op == "add"]
        if below and not end:
            outer = below[0]
            rest = [times(outer.args[0], side) for side in state.sides]
        elif own.factors and (outer := own.factors[end]).op == "inverse":
            pair = [outer.args[0], state.sides[1 - k]][:: -1 if end else 1]
            rest = [_without(own, end), times(*pair)][:: -1 if k else 1]
        elif own.factors[1:] and other.factors[1:] and key(outer) == key(other.factors[end]):
            rest = [_without(own, end), _without(other, end)][:: -1 if k else 1]
        else:
            continue
        sides = rest[0], rest[1]
        if end:
            yield Cleared(sides, state.on_the_left, (outer, *state.on_the_right))
        else:
            yield Cleared(sides, (*state.on_the_left, outer), state.on_the_right)


def _without(term: ln.Term, end: int) -> Expr:
    rest = term.factors[:-1] if end else term.factors[1:]
    return times(term.coefficient, *rest or [ex.identity(term.factors[0].shape[0])])


class Square(NamedTuple):
    """c B'GB, where c is at least 0 and G is semidefinite."""

    c: Expr
    G: Expr
    B: Expr


def squares(attempt: Attempt, stepper: Stepper) -> list[Square]:
    """Return the squares that a proof of an inequality adds up, or none if it does more."""
    proof, steps = attempt.proof, attempt.certificate["steps"]
    assert proof is not None
    writer = Writer(proof.algebra)

    def written(argument: Any) -> Expr:
        return tidy(writer.form(proof.read_form(argument["form"])))

    def of(k: int) -> list[Square]:
        kind, name, *data = steps[k]
        match name if kind == "lemma" else "":
            case "restate":
                return of(data[1][0])
            case "semidefinite_sum":
                return of(data[1][0]) + of(data[1][1])
            case "sandwich":
                return [x._replace(B=times(x.B, written(data[0][1]))) for x in of(data[1][0])]
            case "semidefinite_multiple":
                return [x._replace(c=times(x.c, written(data[0][0]))) for x in of(data[1][1])]
        G = tidy(writer.form(proof.judgements[k].form))
        return [Square(ex.number(1), G, tidy(ex.identity(G.shape[0])))]

    goal, *others = proof.setting.judgements(proof.setting.problem.claim)
    closed = [rule for rule in RULES if rule is not brackets.unfold]
    with suppress(Unwritable, ex.ShapeError):
        found = [x._replace(B=stepper.end(x.B, closed)) for x in of(proof.judgements.index(goal))]
        if not (others or writer.glossary) and any(ln.weight(x.B) for x in found):
            return found
    return []


def sum_of(found: list[Square]) -> Expr:
    terms = []
    for c, G, B in found:
        factors = [ex.transpose(B), *[G] * bool(ln.weight(G)), B] if ln.weight(B) else [G]
        c = c if ln.weight(G) or not ln.weight(B) else times(c, term_of(G).coefficient)
        terms.append(ex.scale(c, ex.matmul(*factors)))
    return ex.add(*terms)
