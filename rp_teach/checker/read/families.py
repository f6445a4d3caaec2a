"""Which declared names are families, such as x_i under a sum over i, and what their ranges are.

A family starts with a size letter of its own as its range. The first sum or entry that shows what
the range is raises `RangeFound`, and reading starts again with that size put in.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from rp_teach.checker.read.errors import ambiguous
from rp_teach.checker.read.names import (
    INDEX_LETTERS,
    Stem,
    as_token,
    is_declared,
    is_index,
    merged,
    names_of,
    stems,
    without_subscript,
)
from rp_teach.checker.read.sizes import substituted
from rp_teach.checker.read.tokens import SIGNS, Token, everywhere, has, split_at
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.claims import Givens, Relation
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import Size
from rp_teach.checker.terms.structure import inner_first

Result = TypeVar("Result")


class RangeFound(Exception):
    def __init__(self, letter: str, size: Size) -> None:
        self.letter, self.size = letter, size


def _rebuilt(givens: Givens, new: dict[Expr, Expr], sizes: dict[str, Size]) -> Givens:
    """Return the givens with some subexpressions and some size letters replaced."""
    relations = [*givens.definitions.values(), *givens.hypotheses]
    roots = [side for relation in relations for side in relation.sides]
    roots += [part for x in givens.normals for part in (x.variable, x.mean, x.variance)]
    done = dict(new)
    for node in inner_first(*roots):
        rows, columns = (substituted(size, sizes) for size in node.shape)
        args = tuple(done[arg] for arg in node.args)
        done.setdefault(node, Expr(node.op, (rows, columns), args, node.data))

    def anew(relation: Relation) -> Relation:
        return replace(relation, left=done[relation.left], right=done[relation.right])

    return replace(
        givens,
        declarations={
            name: replace(old, ranges=tuple(substituted(size, sizes) for size in old.ranges))
            for name, old in givens.declarations.items()
        },
        definitions={name: anew(old) for name, old in givens.definitions.items()},
        hypotheses=tuple(map(anew, givens.hypotheses)),
        normals=tuple(
            replace(x, variable=done[x.variable], mean=done[x.mean], variance=done[x.variance])
            for x in givens.normals
        ),
        open_ranges=givens.open_ranges - sizes.keys(),
    )


def with_ranges(read: Callable[[Givens], Result], givens: Givens) -> Result:
    """Return `read(givens)`, with the families' ranges that it finds put into the givens."""
    while True:
        try:
            return read(givens)
        except RangeFound as found:
            givens = _rebuilt(givens, {}, {found.letter: found.size})


def indices_of(limits: Sequence[Token]) -> list[str]:
    """Return the letters under a sum: i and j for `i,j=1`, and i for `1 \\le i \\le n`."""
    parts = split_at(limits, SIGNS)
    return [token.name for token in parts[len(parts) == 3] if token.kind == "NAME"]


def _uses(tokens: list[Token], names: frozenset[str]) -> tuple[set[str], set[Stem]]:
    """Return the letters that the tokens use as indices, and the stems that they put them on."""
    letters = {x for token in tokens if token.kind == "SUM" for x in indices_of(token.below)}
    others = letters | INDEX_LETTERS | ({"1"} if has(tokens, {"DOTS"}) else set())
    varied = set()
    for token in tokens:
        if token.kind not in ("NAME", "CLOSE") or token.name in names:
            continue
        base = without_subscript(token).name
        is_entry = token.kind == "CLOSE" or base in names or base in ("e", r"\delta")
        for stem, parts in stems(token):
            if is_entry and stem[1] == "?":
                letters.update(p for p in parts if is_index(p) and p not in names)
            elif others.intersection(parts):
                varied.add(stem)
    return letters, varied


def with_families(givens: Givens, tokens: Iterable[Token], defined: Iterable[str]) -> Givens:
    """Make a family of each declared name whose script these tokens, or the givens, vary."""
    names = names_of(givens).union(defined)
    tokens = merged(list(everywhere(tokens)), names)
    if not any(token.index or token.mark or token.kind == "SUM" for token in tokens):
        return givens
    letters, varied = _uses(tokens, names)
    letters |= givens.indices
    for name in names - givens.declarations.keys() if varied else ():  # y_j, for y_i := ...
        scripts = (parts for stem, parts in stems(as_token(name)) if stem in varied)
        letters.update(p for parts in scripts for p in parts if is_index(p) and p not in names)
    declarations, members, ranges = dict(givens.declarations), {}, set[str]()
    first: dict[Stem, str] = {}
    for name, declaration in givens.declarations.items() if letters or varied else ():
        for stem, parts in stems(as_token(name)):
            is_free = all(
                is_index(p) and (p in letters or not is_declared(p, givens)) for p in parts
            )
            if not is_free or not (stem in varied or letters.intersection(parts)):
                continue
            family = declarations[first.setdefault(stem, name)]
            if not family.ranges:
                own = [f"n_{{{stem[0]}{',' + p if parts[1:] else ''}}}" for p in parts]
                family = replace(family, ranges=tuple(map(Size.of, own)))
                declarations[first[stem]] = family
                ranges.update(own)
            if (family.variable.shape, family.properties, len(family.ranges)) != (
                (declaration.variable.shape, declaration.properties, len(parts))
            ):
                raise ambiguous(f"{first[stem]} and {name} are one family: declare them alike")
            if not declaration.ranges:
                units = map(e.unit, parts, family.ranges)
                members[declaration.variable] = e.member(family.variable, *units)
            if first[stem] != name:
                del declarations[name]
            break
    for group in givens.independent:
        if any(variable.data in group for variable in members):
            raise ambiguous("the checker does not read independence between members of a family")
    givens = replace(givens, declarations=declarations, indices=frozenset(letters))
    givens = replace(givens, open_ranges=givens.open_ranges | ranges)
    return _rebuilt(givens, members, {}) if members else givens
