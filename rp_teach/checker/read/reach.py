"""How far does an operator without brackets reach? `tr A B` is tr(A) B, or it is tr(AB).

Spaces settle nothing, since TeX ignores some and writers differ over the others. So the short
reading is taken only where no longer one makes sense. An operator's own bracket always ends it, and
so does the factor after a d; the longer readings of those are only offered as hints.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from typing import NamedTuple

from rp_teach.checker.read.grammar import Part, Tree, innermost, kind
from rp_teach.checker.read.parsing import term_end
from rp_teach.checker.read.tokens import Token, level

MAX_REACHES = 4  # in one equation; every combination of their readings is tried
MAX_OFFERS = 40


class Reach(NamedTuple):
    """`operator` ends `node.children[start]`, and could take in the children up to `stop`."""

    node: Tree
    start: int
    stop: int
    operator: Part


def _open_operator(part: Part) -> Tree | None:
    """Return the operator without brackets in which `part` ends. A d has its own rule."""
    found = None
    part = part.children[-1] if kind(part) == "product" else part
    while kind(part) in ("apply", "gradient") and kind(part.children[0]) != "APPLY":
        found = part if kind(part.children[0]) == "OPERATOR" else found
        part = part.children[1]
    return None if _is_operator(part) else found


def _is_operator(part: Part) -> bool:
    part = innermost(part)
    while kind(part) == "apply" and part.children[0].value.value == "d":
        part = innermost(part.children[1])
    return kind(part) in ("apply", "gradient", "bars")


def reaches(trees: Sequence[Tree]) -> list[Reach]:
    """List the places where an operator could take in more: up to the next one, or a dot."""
    found = []
    for node in (node for tree in trees for node in tree.iter_subtrees_topdown()):
        parts = node.children if kind(node) in ("product", "tensor") else []
        for start, part in enumerate(parts):
            if operator := _open_operator(part):
                stop = start + 1
                for k in range(start + 1, len(parts)):
                    if kind(parts[k]) == "TIMES" or _is_operator(parts[k]):
                        break
                    stop = k + 1 if isinstance(parts[k], Tree) else stop
                found += [Reach(node, start, stop, operator)] * (stop > start + 1)
    return found


def _lengthened(part: Part, chosen: Sequence[Reach]) -> Part:
    if not isinstance(part, Tree):
        return part
    children = [_lengthened(child, chosen) for child in part.children]
    for reach in reversed(chosen):
        if reach.node is part:
            taken = children[reach.start + 1 : reach.stop]
            del children[reach.start + 1 : reach.stop]
            old, new = part.children[reach.start], children[reach.start]
            while old is not reach.operator:
                old, new = old.children[-1], new.children[-1]
            new.children[1] = Tree("reach", [Tree(part.data, [new.children[1], *taken])])
    return Tree(part.data, children)


def longer_readings(
    trees: Sequence[Tree], places: Sequence[Reach]
) -> Iterator[tuple[Reach, list[Tree]]]:
    """Yield the trees with each choice of operators reaching further, and the first of those."""
    for count in range(len(places), 0, -1):
        for chosen in combinations(places, count):
            yield chosen[0], [_lengthened(tree, chosen) for tree in trees]


def _stops(side: list[Token], position: int) -> list[int]:
    """Return where an operator could end: with its product, or at the next operator in that."""
    end = term_end(side, position + 1)
    outer = [k for k in level(side, position + 1) if k < end]
    operators = [k for k in outer[1:] if side[k].kind in ("OPERATOR", "DIFFERENTIAL")]
    stops = [end, *(k for k in operators if side[k - 1].kind not in ("OPERATOR", "DIFFERENTIAL"))]
    own = 1 + (side[position + 1 : position + 2] != [] and side[position + 1].kind == "OPEN")
    return [stop for stop in stops[:2] if sum(k < stop for k in outer) > own]


def with_more_brackets(sides: list[list[Token]]) -> Iterator[list[list[Token]]]:
    """Yield the prepared sides with brackets that let some operators reach further."""
    places = [
        (which, position, stop)
        for which, side in enumerate(sides)
        for position, token in enumerate(side)
        if token.kind in ("OPERATOR", "DIFFERENTIAL", "MOMENT")
        for stop in _stops(side, position)
    ][: 2 * MAX_REACHES]
    choices = (chosen for n in range(len(places)) for chosen in combinations(places, n + 1))
    for chosen in islice(choices, MAX_OFFERS):
        edges = [(which, start + 1, "OPEN") for which, start, _ in chosen]
        edges += [(which, stop, "CLOSE") for which, _, stop in chosen]
        longer = [list(side) for side in sides]
        for which, position, bracket in sorted(edges, reverse=True):
            longer[which].insert(position, sides[which][position - 1].beside(bracket))
        yield longer
