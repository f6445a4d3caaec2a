"""Read a list of givens, in any order: declarations, definitions and hypotheses."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from rp_teach.checker.read.bounds import MAX_CHARACTERS, MAX_GIVENS, Gauge
from rp_teach.checker.read.declarations import Declared, read_declared, with_implied
from rp_teach.checker.read.equations import (
    define,
    equation_of,
    expression_of,
    inline_tokens,
    read_head,
    sides,
)
from rp_teach.checker.read.errors import IllFormed, PastLimit
from rp_teach.checker.read.grammar import parse
from rp_teach.checker.read.meaning import Reader
from rp_teach.checker.read.sizes import size_letters
from rp_teach.checker.read.tokens import Token
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.claims import Declaration, Givens, Relation
from rp_teach.checker.terms.sizes import SCALAR, describe

_NEXT_GIVEN = re.compile(r"(?<!\\);(?=[^;]*(?:[:=≔∈<>≠≻⪰]|\\(?:in|succ|ne|colon)))")
_TRUE_OF_SIZES = {"positive", "nonzero", "constant"}


@dataclass(frozen=True)
class _Definition:
    name: str
    head: list[Token]
    body: list[Token]
    text: str


@dataclass(frozen=True)
class _Hypothesis:
    parts: list[list[Token]]
    text: str


class Outline(NamedTuple):
    """A given, the name to which it gives a shape or a definition, and the names that it uses."""

    text: str
    name: str | None
    uses: set[str]


def split_givens(lines: Iterable[str] | str) -> list[str]:
    """Return the single givens. A string may hold several, parted by semicolons or lines."""
    found: list[str] = []
    length = 0
    for line in lines.splitlines() if isinstance(lines, str) else lines:
        if not isinstance(line, str):
            raise IllFormed(f'a given is a string such as "A : m x n", not {type(line).__name__}')
        length += len(line)
        if length <= MAX_CHARACTERS:
            found += [part.strip() for part in _NEXT_GIVEN.split(line) if part.strip()]
        if len(found) > MAX_GIVENS or length > MAX_CHARACTERS:
            limits = f"{MAX_GIVENS} givens or {MAX_CHARACTERS:,} characters"
            raise PastLimit(f"the givens are past the limit of {limits}")
    return found


def _classify(text: str) -> Declared | _Definition | _Hypothesis:
    if declared := read_declared(text):
        return declared
    parts, signs = sides(inline_tokens(text))
    kinds = [sign.kind for sign in signs]
    if kinds in (["DEFINES"], ["NAMES"]):
        head, body = parts if kinds == ["DEFINES"] else parts[::-1]
        return _Definition(read_head(head, text, 0)[0], head, body, text)
    if set(kinds) == {"EQUALS"}:
        return _Hypothesis(parts, text)
    forms = '"A : m x n, symmetric", "c : scalar", "B := A^T A" or "A B = I"'
    raise IllFormed(f"a given has one of the forms {forms}", text, 0, len(text))


def _as_declared(declaration: Declaration) -> Declared | _Definition | _Hypothesis:
    name, shape = declaration.variable.data, declaration.variable.shape
    text = ", ".join([f"{name} : {describe(shape)}", *sorted(declaration.properties)])
    return Declared((Token("NAME", name, 0, len(name)),), shape, declaration.properties, text)


def outline(given: str) -> list[Outline]:
    """Say what a given is about, without reading its mathematics. `A, B : ...` is two givens."""
    item = _classify(given)
    if isinstance(item, _Definition):
        return [Outline(given, item.name, _mentioned(item.body))]
    if isinstance(item, _Hypothesis):
        return [Outline(given, None, _mentioned(token for part in item.parts for token in part))]
    rest = given[item.names[-1].end :]
    return [
        Outline(name + rest, name, set()) if item.shape else Outline(name + rest, None, {name})
        for name in (token.name for token in item.names)
    ]


def _declarations(items: list[Declared]) -> dict[str, Declaration]:
    about: dict[str, list[tuple[Token, Declared]]] = {}
    for item in items:
        for token in item.names:
            about.setdefault(token.name, []).append((token, item))
    declarations = {}
    for name, mentions in about.items():
        token, last = mentions[-1]
        place = (last.text, token.start, token.end)
        properties = frozenset().union(*(item.properties for _, item in mentions))
        shapes = tuple(dict.fromkeys(item.shape for _, item in mentions if item.shape))
        if len(shapes) > 1:
            message = f"{name} is declared as {describe(shapes[0])} and {describe(shapes[1])}"
            raise IllFormed(message, *place, shapes)
        if not shapes and not properties & {"positive", "nonzero"}:
            raise IllFormed(f"{name} needs a shape, such as m x n or scalar", *place)
        shape = shapes[0] if shapes else SCALAR
        if token.value == "I" and not token.mark and token.index in ("", str(shape[0])):
            raise IllFormed(f"{name} is the identity matrix, and needs no given", *place)
        try:
            properties = with_implied(properties, shape)
        except IllFormed as error:
            raise IllFormed(error.message, *place, error.shapes) from None
        text = "; ".join(dict.fromkeys(item.text for _, item in mentions))
        declarations[name] = Declaration(e.variable(name, shape), properties, text)
    return declarations


def _mentioned(tokens: Iterable[Token]) -> set[str]:
    """Return the names among the tokens, and in the subscripts of norms and gradients."""
    names = set()
    for token in tokens:
        if token.kind == "NAME":
            names.add(token.name)
        elif token.kind in ("NORM", "GRADIENT") and token.index != "F":
            names |= _mentioned(token.below)
    return names


def _in_order(items: list[_Definition]) -> list[_Definition]:
    """Put each definition after those that it uses."""
    by_name: dict[str, list[_Definition]] = {}
    for item in items:
        by_name.setdefault(item.name, []).append(item)
    uses = {
        name: sorted(_mentioned(token for item in same for token in item.body) & by_name.keys())
        for name, same in by_name.items()
    }
    try:
        return [item for name in TopologicalSorter(uses).static_order() for item in by_name[name]]
    except CycleError as error:
        circle = error.args[1]
        message = f"{circle[0]} is defined in terms of itself: {' uses '.join(reversed(circle))}"
        raise IllFormed(message, by_name[circle[0]][0].text) from None


def _add_definition(
    item: _Definition, declared: Declaration | None, givens: Givens, gauge: Gauge
) -> Givens:
    tree = parse(item.body, item.text, givens, len(item.text))
    body = expression_of(tree, Reader(item.text, givens, gauge))
    place = (item.text, item.head[0].start, item.head[-1].end)
    if item.name in givens.definitions and givens.definitions[item.name].right != body:
        raise IllFormed(f"{item.name} is defined twice", *place)
    if declared and declared.properties:
        message = f"{item.name} is defined, so its properties follow and cannot be declared"
        raise IllFormed(message, *place)
    if declared and declared.variable.shape != body.shape:
        shapes = (declared.variable.shape, body.shape)
        message = f"{item.name} is declared as {describe(shapes[0])} but is {describe(shapes[1])}"
        raise IllFormed(message, *place, shapes)
    return define(item.head, body, item.text, item.text, givens)


def _equations(item: _Hypothesis, givens: Givens, gauge: Gauge) -> list[Relation]:
    trees = [parse(part, item.text, givens) for part in item.parts]
    pairs = zip(trees, trees[1:], strict=False)
    return [equation_of(a, b, Reader(item.text, givens, gauge), item.text) for a, b in pairs]


def read_givens(lines: Iterable[str] | str, known: Givens | None = None) -> Givens:
    """Read givens such as "V : N x N, symmetric", "M := I_T - P" and "A G A = A".

    `known` holds variables and sizes that were declared in some other way than by text.
    """
    known = known or Givens()
    items = [_as_declared(declaration) for declaration in known.declarations.values()]
    items += [_classify(text) for text in split_givens(lines)]
    definitions = _in_order([item for item in items if isinstance(item, _Definition)])
    hypotheses = [item for item in items if isinstance(item, _Hypothesis)]
    declarations = _declarations([item for item in items if isinstance(item, Declared)])

    parts = [item.body for item in definitions] + [p for item in hypotheses for p in item.parts]
    sizes = size_letters(
        (token for part in parts for token in part), Givens(declarations, sizes=known.sizes)
    )
    for letter in sizes & declarations.keys():  # "n : scalar" beside "A : n x n" is that size.
        declaration = declarations[letter]
        if declaration.variable.is_scalar and declaration.properties <= _TRUE_OF_SIZES:
            del declarations[letter]

    declared = {item.name: declarations.pop(item.name, None) for item in reversed(definitions)}
    givens, gauge = Givens(declarations, sizes=sizes), Gauge()
    for item in definitions:
        givens = _add_definition(item, declared[item.name], givens, gauge)
    equations = [equation for item in hypotheses for equation in _equations(item, givens, gauge)]
    return replace(givens, hypotheses=tuple(equations))
