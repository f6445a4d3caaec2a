"""Read a list of givens, in any order: declarations, definitions and hypotheses."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from rp_teach.checker.read.bounds import MAX_CHARACTERS, MAX_GIVENS, Gauge
from rp_teach.checker.read.builder import Scope
from rp_teach.checker.read.declarations import (
    Declared,
    read_declared,
    take_properties,
    with_implied,
)
from rp_teach.checker.read.definitions import check_head, define, is_new, name_of, parted
from rp_teach.checker.read.errors import IllFormed, PastLimit, unread
from rp_teach.checker.read.families import with_ranges
from rp_teach.checker.read.guessing import guess_givens
from rp_teach.checker.read.names import (
    INDEX_LETTERS,
    could_be_name,
    is_expression,
    mentioned,
    names_in,
    names_of,
    spell,
)
from rp_teach.checker.read.relations import (
    Link,
    about,
    expression_of,
    facts,
    links_of,
    relation_of,
    with_normal,
)
from rp_teach.checker.read.scanner import inline_tokens
from rp_teach.checker.read.sizes import read_size, size_letters, substituted
from rp_teach.checker.read.tokens import ARROWS, Token, has, trimmed, typed_as
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.claims import Declaration, Givens
from rp_teach.checker.terms.properties import PROPERTIES, implied_by
from rp_teach.checker.terms.sizes import ONE, SCALAR, Shape, describe

_NEXT_GIVEN = re.compile(
    r"(?<!\\);(?![^(\[]{0,200}[)\]])"
    r"(?=[^;]*(?:[:=≔∈<>≠≻⪰≤≥]|\\(?:in|succ|prec|ne|ge|le[q ]|sim|colon)))"
)
_LAYOUT = re.compile(r"layout\s*:\s*(numerator|denominator)\.?", re.IGNORECASE)
_TRUE_OF_SIZES = {"positive", "nonzero", "constant", "positive semidefinite"}


class _Stated(NamedTuple):
    """One link of a definition or a hypothesis, and the given that it is in."""

    link: Link
    text: str


class _About(NamedTuple):
    """What a given says of one of its subjects."""

    subject: list[Token]
    item: Declared

    def error(self, message: str, *shapes: Shape) -> IllFormed:
        return IllFormed(
            message, self.item.text, self.subject[0].start, self.subject[-1].end, shapes
        )


@dataclass
class _Lines:
    """The givens, sorted by kind."""

    declared: list[_About] = field(default_factory=list)
    defined: list[_Stated] = field(default_factory=list)
    stated: list[_Stated] = field(default_factory=list)
    layout: str = ""

    def add(self, text: str) -> None:
        if layout := _LAYOUT.fullmatch(text):
            self.layout = layout[1].lower()
        elif declared := read_declared(text):
            self.declared += [_About(subject, declared) for subject in declared.subjects]
        else:
            links = _links(text)
            is_definition = links[0].sign.kind in ("DEFINES", "NAMES")
            if is_definition and links[1:]:  # P := a = b
                links[1] = links[1]._replace(left=parted(links[0])[0])
            self.defined += [_Stated(link, text) for link in links[:is_definition]]
            self.stated += [_Stated(link, text) for link in links[is_definition:]]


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
            line = re.sub(r"^\s*%?\s*given:?\s", "", line)
            found += [part.strip() for part in _NEXT_GIVEN.split(line) if part.strip()]
        if len(found) > MAX_GIVENS or length > MAX_CHARACTERS:
            limits = f"{MAX_GIVENS} givens or {MAX_CHARACTERS:,} characters"
            raise PastLimit(f"the givens are past the limit of {limits}")
    return found


def _links(text: str) -> list[Link]:
    tokens = inline_tokens(text)
    rest = trimmed(tokens, {"NAME", "COMMA"})  # A free index runs over all its values anyway.
    is_over_indices = all(t.name in INDEX_LETTERS | {","} for t in tokens[len(rest) :])
    if rest and rest[-1].value.strip() == "for all" and is_over_indices:
        tokens = trimmed(rest[:-1], {"COMMA"})
    links = links_of(tokens)
    if (
        links
        and not has(tokens, ARROWS)
        and not has((x.sign for x in links[1:]), {"DEFINES", "NAMES"})
    ):
        return links
    name, _, rest_of_it = text.partition(" ")
    if not links and (take_properties(rest_of_it)[0] or " x " in rest_of_it):
        message = f"this given lacks its colon: write `% given {name} : {rest_of_it}`"
        raise IllFormed(message, text, 0, len(text))
    forms = '"A : m x n, symmetric", "c : scalar", "B := A^T A", "A B = I" or "c > 0"'
    raise IllFormed(f"a given has one of the forms {forms}", text, 0, len(text))


def outline(given: str) -> list[Outline]:
    """Say what a given is about, without reading its mathematics. `A, B : ...` is two givens."""
    lines = _Lines()
    lines.add(given)
    if lines.defined:
        head, body = parted(lines.defined[0].link)
        return [Outline(given, name_of(head, None)[0], names_in(typed_as(body, given)))]
    if not lines.declared or "independent" in lines.declared[0].item.properties:
        return [
            Outline(given, None, names_in(given.partition(" : ")[0]) if not lines.layout else set())
        ]
    rest, found = given[lines.declared[-1].subject[-1].end :], []
    for subject, item in lines.declared:
        typed = typed_as(subject, given) if lines.declared[1:] else given.removesuffix(rest)
        is_named = (item.shape or "size" in item.properties) and could_be_name(subject)
        found.append(
            Outline(typed + rest, spell(subject), set())
            if is_named
            else Outline(typed + rest, None, names_in(typed))
        )
    return found


def _declaration(name: str, mentions: list[_About], givens: Givens) -> Declaration:
    old, last = givens.declarations.get(name), mentions[-1]
    stated = [item.shape for _, item in mentions if item.shape] + (
        [old.variable.shape] if old else []
    )
    shapes = list(dict.fromkeys(_resolved(shape, givens) for shape in stated))
    if len(shapes) > 1:
        raise last.error(
            f"{name} is declared as {describe(shapes[0])} and {describe(shapes[1])}", *shapes
        )
    if not shapes and not any(item.may_be_scalar for _, item in mentions):
        words = ", ".join(sorted(last.item.properties))
        line = f"{name} : n x {1 if name.islower() else 'n'}, {words}"
        message = f"{name} needs a shape: write `% given {line}`"
        raise IllFormed(message, last.item.text, 0, len(name), cause="undeclared", subject=name)
    shape, first = shapes[0] if shapes else SCALAR, last.subject[0]
    if (
        name == first.name
        and first.value == "I"
        and not first.mark
        and first.index in ("", str(shape[0]))
    ):
        raise last.error(f"{name} is the identity matrix, and needs no given")
    said = frozenset().union(
        *(item.properties for _, item in mentions), old.properties if old else ()
    )
    said |= {"random"} if "independent" in said else set()
    try:
        properties = with_implied(said - _as_facts(said, shape) - {"independent"}, shape)
    except IllFormed as error:
        raise last.error(error.message, *error.shapes) from None
    texts = [old.text if old else "", *(item.text for _, item in mentions)]
    text = "; ".join(dict.fromkeys(filter(None, texts)))
    return Declaration(e.variable(name, shape), properties, text, old.ranges if old else ())


def _resolved(shape: Shape, givens: Givens) -> Shape:
    return substituted(shape[0], givens.size_names), substituted(shape[1], givens.size_names)


def _as_facts(properties: frozenset[str], shape: Shape) -> frozenset[str]:
    """Return those of a variable's properties that are kept as hypotheses."""
    others = {"negative", "full row rank"} | ({"nonzero"} if shape[1] != ONE else set())
    return properties & (
        others | {"negative definite", "negative semidefinite"} if shape == SCALAR else others
    )


def _with_sizes(lines: _Lines, givens: Givens, tokens: list[Token]) -> Givens:
    """Take out the givens that declare a size letter, or define one by others."""
    shapes = [item.shape for _, item in lines.declared if item.shape]
    letters = {letter for shape in shapes for size in shape for letter in size.letters}
    letters |= {spell(subject) for subject, item in lines.declared if "size" in item.properties}
    shaped = {
        spell(subject) for subject, item in lines.declared if item.shape not in (None, SCALAR)
    }
    letters |= size_letters(tokens, givens) - shaped
    values = dict(givens.size_names)
    for stated in list(lines.defined):
        head, body = parted(stated.link)
        with suppress(IllFormed):
            size, name = substituted(read_size(body, stated.text, 0), values), spell(head)
            is_size = name in letters or (size.letters and len(head) == 1)
            if (
                is_size
                and set(size.letters) <= letters - shaped - {name}
                and name not in givens.sizes
            ):
                values = {x: substituted(n, {name: size}) for x, n in values.items()} | {name: size}
                lines.defined.remove(stated)
    said = dict.fromkeys(letters, frozenset[str]())
    for subject, item in lines.declared:
        if (name := spell(subject)) in letters and "size" not in item.properties:
            said[name] |= item.properties - {"positive definite"} | (
                {"shaped"} if name in shaped else set()
            )
    # "n : scalar" beside "A : n x n" is that size.
    absorbed = {name for name in letters if said[name] <= _TRUE_OF_SIZES}
    lines.declared = [
        x
        for x in lines.declared
        if "size" not in x.item.properties and spell(x.subject) not in absorbed
    ]
    return replace(givens, sizes=frozenset(letters | values.keys()), size_names=values)


def _with_declarations(lines: _Lines, givens: Givens) -> Givens:
    """Declare the variables, and name the definitions. What is said of expressions is left."""
    shaped = {spell(x.subject) for x in lines.declared if x.item.shape and could_be_name(x.subject)}
    heads = [parted(stated.link)[0] for stated in lines.defined]
    names = names_of(givens) | shaped | {name_of(head, shaped)[0] for head in heads}
    for stated in list(lines.stated):
        if stated.link.sign.value == r"\equiv" and is_new(stated.link.left, names):
            lines.stated.remove(stated)
            lines.defined.append(stated)
            heads.append(stated.link.left)
    defined = {spell(head) for head in heads} | {name_of(head, shaped)[0] for head in heads}
    names |= defined
    mentions: dict[str, list[_About]] = {}
    left = []
    for x in lines.declared:
        name = spell(x.subject)
        is_variable = (
            name not in defined and name not in givens.definitions and could_be_name(x.subject)
        )
        if name not in shaped and name not in givens.declarations:
            is_lone = len(x.subject) == 1 and not (
                x.subject[0].index and mentioned(x.subject, names)
            )
            is_variable = is_variable and (
                is_lone or (x.item.may_be_scalar and not mentioned(x.subject, names))
            )
        if is_variable and (
            name in givens.declarations or not is_expression(x.subject, names - {name})
        ):
            mentions.setdefault(name, []).append(x)
        else:
            left.append(x)
    for link, _ in lines.stated:  # A distribution makes its variable random.
        if link.sign.value == r"\sim" and (name := spell(link.left)) in mentions:
            x = mentions[name][-1]
            mentions[name].append(
                x._replace(item=replace(x.item, properties=frozenset({"random"})))
            )
    declarations = givens.declarations | {
        name: _declaration(name, said, givens) for name, said in mentions.items()
    }
    groups: dict[str, tuple[str, ...]] = {}
    for name, x in ((name, x) for name, said in mentions.items() for x in said):
        if "independent" in x.item.properties:
            groups[x.item.text] = (*groups.get(x.item.text, ()), name)
        if own := _as_facts(x.item.properties, declarations[name].variable.shape):
            left.append(x._replace(item=replace(x.item, shape=None, properties=own)))
    for text, group in groups.items():
        if len(group) < 2:
            raise unread(
                "independence, except of two or more variables in one given", text, 0, len(text)
            )
    lines.declared = left
    return replace(
        givens, declarations=declarations, independent=(*givens.independent, *groups.values())
    )


def _in_order(defined: list[_Stated], givens: Givens) -> dict[str, list[_Stated]]:
    """Name the definitions, and put each after those that it uses."""
    by_name: dict[str, list[_Stated]] = {}
    others = {spell(parted(stated.link)[0]) for stated in defined} | givens.definitions.keys()
    for stated in defined:
        head, body = parted(stated.link)
        variables = {*givens.declarations, *(token.name for token in body)} - others
        by_name.setdefault(name_of(head, variables)[0], []).append(stated)
    names, uses = names_of(givens).union(by_name), {}
    for name, same in by_name.items():
        for link, text in same:
            check_head(parted(link)[0], names, text, link.sign.start)
        tokens = [token for stated in same for token in parted(stated.link)[1]]
        is_direct = any(token.name == name for token in tokens)
        uses[name] = sorted(
            mentioned(tokens, names) & by_name.keys() - ({name} if not is_direct else set())
        )
    try:
        return {name: by_name[name] for name in TopologicalSorter(uses).static_order()}
    except CycleError as error:
        circle = error.args[1]
        message = f"{circle[0]} is defined in terms of itself: {' uses '.join(reversed(circle))}"
        raise IllFormed(message, by_name[circle[0]][0].text) from None


def _with_parameters(link: Link, text: str, givens: Givens) -> Givens:
    """Let a parameter that has no given, as x in f(x) := x'Ax, take its shape from the body."""
    head, body = parted(link)
    own = set(name_of(head, None)[1]) - names_of(givens)
    if not own or not own <= {token.name for token in body}:
        return givens
    guessed = [line.partition(" : ") for line in guess_givens([text], givens)]
    return read_givens(
        [f"{x} : {shape}" for names, _, shape in guessed for x in own if x in names.split(", ")],
        givens,
    )


def _with_facts(x: _About, givens: Givens, gauge: Gauge) -> Givens:
    """Turn what is said of an expression or a defined name into hypotheses."""
    a, said = expression_of(x.subject, Scope(x.item.text, givens, gauge)), x.item.properties
    if x.item.shape and (shape := _resolved(x.item.shape, givens)) != a.shape:
        message = f"this is declared as {describe(shape)} but is {describe(a.shape)}"
        raise x.error(message, shape, a.shape)
    if wrong := said & {"constant", "independent"}:
        raise x.error(f"only a variable can be declared {min(wrong)}")
    if said & {"positive", "negative"} and not a.is_scalar:
        raise x.error("only a scalar can be positive or negative; a matrix is definite", a.shape)
    said |= {"negative definite"} if "negative" in said else set()
    found = facts(a, implied_by(said & PROPERTIES.keys()), x.item.text)
    found += facts(e.transpose(a), ["full column rank"] * ("full row rank" in said), x.item.text)
    return replace(givens, hypotheses=(*givens.hypotheses, *found))


def read_givens(lines: Iterable[str] | str, known: Givens | None = None) -> Givens:
    """Read givens such as "V : N x N, symmetric", "M := I_T - P" and "A G A = A".

    They are added to those that are `known`, which are not read again.
    """
    parts = _Lines()
    for text in split_givens(lines):
        parts.add(text)
    links = [link for link, _ in (*parts.defined, *parts.stated)]
    tokens = [token for link in links for token in (*link.left, link.sign, *link.right)]
    tokens += [token for x in parts.declared if len(x.subject) > 1 for token in x.subject]
    givens = _with_sizes(parts, known or Givens(), tokens)
    givens = _with_declarations(parts, replace(givens, layout=parts.layout or givens.layout))
    definitions = _in_order(parts.defined, givens)
    tokens += [x.subject[0] for x in parts.declared]

    shapes = {
        spell(x.subject): _resolved(x.item.shape, givens) for x in parts.declared if x.item.shape
    }

    def read(givens: Givens) -> Givens:
        gauge = Gauge()
        for name, (link, text) in ((name, x) for name, same in definitions.items() for x in same):
            givens = _with_parameters(link, text, givens)
            givens = define(link, Scope(text, givens, gauge), text, shapes.get(name))
        for x in parts.declared:
            givens = _with_facts(x, givens, gauge)
        for link, text in parts.stated:
            scope = Scope(text, givens, gauge)
            if link.sign.value == r"\sim":
                givens = with_normal(link, scope, text)
            else:
                givens = replace(
                    givens, hypotheses=(*givens.hypotheses, relation_of(link, scope, text)[0])
                )
        return givens

    return with_ranges(read, about(givens, tokens, definitions))
