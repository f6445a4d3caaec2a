"""Read a list of givens, in any order: declarations, definitions and hypotheses."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from rp_teach.checker.read.bounds import MAX_CHARACTERS, MAX_GIVENS, Gauge
from rp_teach.checker.read.builder import Scope
from rp_teach.checker.read.declarations import (
    read_declared,
    take_properties,
)
from rp_teach.checker.read.definitions import check_head, define, is_new, name_of, parted
from rp_teach.checker.read.errors import IllFormed, PastLimit
from rp_teach.checker.read.families import with_ranges
from rp_teach.checker.read.guessing import guess_givens
from rp_teach.checker.read.names import (
    INDEX_LETTERS,
    MOMENTS,
    could_be_name,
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
from rp_teach.checker.read.tokens import ARROWS, has, trimmed, typed_as
from rp_teach.checker.read.variables import (
    About,
    Lines,
    Stated,
    resolved,
    with_declarations,
    with_sizes,
)
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.claims import Givens
from rp_teach.checker.terms.properties import PROPERTIES, implied_by
from rp_teach.checker.terms.sizes import describe

_NEXT_GIVEN = re.compile(
    r"(?<!\\);(?![^(\[]{0,200}[)\]])"
    r"(?=[^;]*(?:[:=≔∈<>≠≻⪰≤≥]|\\(?:in|succ|prec|ne|ge|le[q ]|sim|colon)))"
)
_LAYOUT = re.compile(r"layout\s*:\s*(numerator|denominator)\.?", re.IGNORECASE)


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
    name = re.split(r"(?<![,\s])\s+(?![,\s])", text, maxsplit=1)[0]
    rest_of_it = text[len(name) :].strip()
    if not links and (take_properties(rest_of_it)[0] or " x " in rest_of_it):
        message = f"this given lacks its colon: write `% given {name} : {rest_of_it}`"
        raise IllFormed(message, text, 0, len(text))
    forms = '"A : m x n, symmetric", "c : scalar", "B := A^T A", "A B = I" or "c > 0"'
    raise IllFormed(f"a given has one of the forms {forms}", text, 0, len(text))


def _sorted(texts: Iterable[str]) -> Lines:
    lines = Lines()
    for text in texts:
        if layout := _LAYOUT.fullmatch(text):
            lines.layout = layout[1].lower()
        elif declared := read_declared(text):
            lines.declared += [About(subject, declared) for subject in declared.subjects]
        else:
            links = _links(text)
            is_definition = links[0].sign.kind in ("DEFINES", "NAMES")
            if is_definition and links[1:]:  # P := a = b
                links[1] = links[1]._replace(left=parted(links[0])[0])
            lines.defined += [Stated(link, text) for link in links[:is_definition]]
            lines.stated += [Stated(link, text) for link in links[is_definition:]]
    return lines


def outline(given: str) -> list[Outline]:
    """Say what a given is about, without reading its mathematics. `A, B : ...` is two givens."""
    lines = _sorted([given])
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


def _in_order(defined: list[Stated], givens: Givens) -> dict[str, list[Stated]]:
    """Name the definitions, and put each after those that it uses."""
    by_name: dict[str, list[Stated]] = {}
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


def _with_facts(x: About, givens: Givens, gauge: Gauge) -> Givens:
    """Turn what is said of an expression or a defined name into hypotheses."""
    a, said = expression_of(x.subject, Scope(x.item.text, givens, gauge)), x.item.properties
    if x.item.shape and (shape := resolved(x.item.shape, givens)) != a.shape:
        message = f"this is declared as {describe(shape)} but is {describe(a.shape)}"
        raise x.error(message, shape, a.shape)
    x.item.check_sign(a.shape)
    if wrong := said & {"constant", "independent"}:
        raise x.error(f"only a variable can be declared {min(wrong)}")
    if said & {"positive", "negative"} and not a.is_scalar:
        raise x.error("only a scalar can be positive or negative; a matrix is definite", a.shape)
    said |= {"negative definite"} if "negative" in said else set()
    found = facts(a, implied_by(said & PROPERTIES.keys()), x.item.text)
    found += facts(e.transpose(a), ["full column rank"] * ("full row rank" in said), x.item.text)
    return replace(givens, hypotheses=(*givens.hypotheses, *found))


def _would_define(link: Link, givens: Givens) -> bool:
    """Is this `y = ...` or `f(x) = ...`, for a name that has no given?"""
    names = names_of(givens)
    if link.sign.kind != "EQUALS" or not link.right or not is_new(link.left, names):
        return False
    first, is_function = link.left[0], bool(name_of(link.left, givens.declarations)[1])
    is_builtin = first.value in (*MOMENTS, "e", r"\delta", r"\pi")
    is_used = any(token.name == first.name for token in link.right)
    return (is_function or len(link.left) == 1) and not is_builtin and not is_used


def read_givens(lines: Iterable[str] | str, known: Givens | None = None) -> Givens:
    """Read givens such as "V : N x N, symmetric", "M := I_T - P" and "A G A = A".

    They are added to those that are `known`, which are not read again.
    """
    parts = _sorted(split_givens(lines))
    links = [link for link, _ in (*parts.defined, *parts.stated)]
    tokens = [token for link in links for token in (*link.left, link.sign, *link.right)]
    tokens += [token for x in parts.declared if len(x.subject) > 1 for token in x.subject]
    givens = with_sizes(parts, known or Givens(), tokens)
    givens = with_declarations(parts, replace(givens, layout=parts.layout or givens.layout))
    definitions = _in_order(parts.defined, givens)
    tokens += [x.subject[0] for x in parts.declared]

    shapes = {
        spell(x.subject): resolved(x.item.shape, givens) for x in parts.declared if x.item.shape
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
            elif _would_define(link, givens):
                name, body = typed_as(link.left, text), typed_as(link.right, text)
                message = (
                    f"{name} is not declared: give it a shape, or write `% given {name} := {body}`"
                )
                place = (text, link.left[0].start, link.left[-1].end)
                raise IllFormed(message, *place, cause="undeclared", subject=link.left[0].name)
            else:
                givens = replace(
                    givens, hypotheses=(*givens.hypotheses, relation_of(link, scope, text)[0])
                )
        return givens

    return with_ranges(read, about(givens, tokens, definitions))
