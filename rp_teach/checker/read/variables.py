"""Make sizes and variables of what the givens declare. What they say of expressions is left."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from rp_teach.checker.read.declarations import (
    Declared,
    with_implied,
)
from rp_teach.checker.read.definitions import (
    is_definition,
    name_of,
    parted,
)
from rp_teach.checker.read.errors import IllFormed, unread
from rp_teach.checker.read.names import (
    could_be_name,
    is_expression,
    mentioned,
    spell,
)
from rp_teach.checker.read.relations import (
    Link,
)
from rp_teach.checker.read.sizes import read_size, size_letters, substituted
from rp_teach.checker.read.tokens import Token
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.claims import Declaration, Givens
from rp_teach.checker.terms.sizes import ONE, SCALAR, Shape, describe

_TRUE_OF_SIZES = {"positive", "nonzero", "constant", "positive semidefinite"}


class Stated(NamedTuple):
    """One link of a definition or a hypothesis, and the given that it is in."""

    link: Link
    text: str


class About(NamedTuple):
    """What a given says of one of its subjects."""

    subject: list[Token]
    item: Declared

    def error(self, message: str, *shapes: Shape) -> IllFormed:
        return IllFormed(
            message, self.item.text, self.subject[0].start, self.subject[-1].end, shapes
        )


@dataclass
class Lines:
    """The givens that are still to be read, sorted by kind."""

    declared: list[About] = field(default_factory=list)
    defined: list[Stated] = field(default_factory=list)
    stated: list[Stated] = field(default_factory=list)
    layout: str = ""


def _declaration(name: str, mentions: list[About], givens: Givens, is_random: bool) -> Declaration:
    old, last = givens.declarations.get(name), mentions[-1]
    stated = [item.shape for _, item in mentions if item.shape] + (
        [old.variable.shape] if old else []
    )
    shapes = list(dict.fromkeys(resolved(shape, givens) for shape in stated))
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
    for _, item in mentions:
        item.check_sign(shape)
    said = frozenset().union(
        *(item.properties for _, item in mentions), old.properties if old else ()
    )
    said |= {"random"} if is_random or "independent" in said else set()
    try:
        properties = with_implied(said - _as_facts(said, shape) - {"independent"}, shape)
    except IllFormed as error:
        raise last.error(error.message, *error.shapes) from None
    texts = [old.text if old else "", *(item.text for _, item in mentions)]
    text = "; ".join(dict.fromkeys(filter(None, texts)))
    return Declaration(e.variable(name, shape), properties, text, old.ranges if old else ())


def resolved(shape: Shape, givens: Givens) -> Shape:
    return substituted(shape[0], givens.size_names), substituted(shape[1], givens.size_names)


def _as_facts(properties: frozenset[str], shape: Shape) -> frozenset[str]:
    """Return those of a variable's properties that are kept as hypotheses."""
    others = {"negative", "full row rank"} | ({"nonzero"} if shape[1] != ONE else set())
    return properties & (
        others | {"negative definite", "negative semidefinite"} if shape == SCALAR else others
    )


def with_sizes(lines: Lines, givens: Givens, tokens: list[Token]) -> Givens:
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


def _is_variable(x: About, variables: Collection[str], others: Collection[str]) -> bool:
    """Is the subject a variable, and not an expression, an entry or one of the `others`?"""
    name, names = spell(x.subject), frozenset({*variables, *others})
    if name in others or not could_be_name(x.subject):
        return False
    if name in variables:
        return not is_expression(x.subject, names - {name})
    is_letter = len(x.subject) == 1 and not x.subject[0].index
    is_new_name = (len(x.subject) == 1 or x.item.may_be_scalar) and not mentioned(x.subject, names)
    return is_letter or is_new_name


def with_declarations(lines: Lines, givens: Givens) -> Givens:
    """Take out the givens that declare variables."""
    shaped = {spell(x.subject) for x in lines.declared if x.item.shape and could_be_name(x.subject)}
    variables, defined = shaped | givens.declarations.keys(), set(givens.definitions)
    for stated in [*lines.defined, *lines.stated]:
        if is_definition(stated.link, {*variables, *defined, *givens.sizes}):
            head = parted(stated.link)[0]
            defined |= {spell(head), name_of(head, variables)[0]}
            if stated in lines.stated:
                lines.stated.remove(stated)
                lines.defined.append(stated)
    random = {spell(link.left) for link, _ in lines.stated if link.sign.value == r"\sim"}
    mentions: dict[str, list[About]] = {}
    declared, lines.declared = lines.declared, []
    for x in declared:
        is_variable = _is_variable(x, variables, defined)
        (mentions.setdefault(spell(x.subject), []) if is_variable else lines.declared).append(x)
    declarations, groups = dict(givens.declarations), dict[str, tuple[str, ...]]()
    for name, said in mentions.items():
        declarations[name] = _declaration(name, said, givens, name in random)
        for subject, item in said:
            if "independent" in item.properties:
                groups[item.text] = (*groups.get(item.text, ()), name)
            if own := _as_facts(item.properties, declarations[name].variable.shape):
                lines.declared.append(About(subject, replace(item, shape=None, properties=own)))
    for text in (text for text, group in groups.items() if len(group) < 2):
        raise unread("independence, except of several variables in one given", text, 0, len(text))
    independent = (*givens.independent, *groups.values())
    return replace(givens, declarations=declarations, independent=independent)
