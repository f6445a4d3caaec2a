"""Make sizes and variables of what the givens declare. What they say of expressions is left."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from rp_teach.checker.elaborate.definitions import could_define, is_definition, name_of, parted
from rp_teach.checker.elaborate.descriptions import RELATIONS, Described, with_implied
from rp_teach.checker.elaborate.functions import Signature
from rp_teach.checker.elaborate.names import (
    as_name,
    could_be_name,
    is_expression,
    mentioned,
    names_within,
    spell,
)
from rp_teach.checker.elaborate.sizes import read_size, substituted
from rp_teach.checker.syntax import tree as t
from rp_teach.checker.syntax.errors import IllFormed, undeclared, unread
from rp_teach.checker.syntax.statements import Link
from rp_teach.checker.syntax.tree import Node
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.claims import Declaration, Givens
from rp_teach.checker.terms.sizes import ONE, SCALAR, Shape, describe

_TRUE_OF_SIZES = {"positive", "nonzero", "constant", "nonnegative", "scalar", "size"}
_TRUE_OF_SIZES |= {"positive definite", "positive semidefinite"}


class Stated(NamedTuple):
    """One link of a definition or a hypothesis, the given that it is in, and its number there."""

    link: Link
    text: str
    position: int


class About(NamedTuple):
    """What a given says of one of its subjects."""

    subject: Node
    said: Described
    source: Stated

    @property
    def name(self) -> str:
        return spell(self.subject)


@dataclass
class Lines:
    """The givens that are still to be read, sorted by kind."""

    declared: list[About] = field(default_factory=list)
    defined: list[Stated] = field(default_factory=list)
    stated: list[Stated] = field(default_factory=list)
    functions: list[Signature] = field(default_factory=list)
    layout: str = ""


def resolved(shape: Shape, givens: Givens) -> Shape:
    return substituted(shape[0], givens.size_names), substituted(shape[1], givens.size_names)


def as_facts(properties: frozenset[str], shape: Shape) -> frozenset[str]:
    """Return those of a variable's properties that are kept as hypotheses."""
    others = {"negative", *RELATIONS}
    if shape[1] != ONE:
        others.add("nonzero")
    if shape == SCALAR:
        others |= {"negative definite", "negative semidefinite"}
    return properties & others


def _declaration(name: str, mentions: list[About], givens: Givens, is_random: bool) -> Declaration:
    old = givens.declarations.get(name)
    stated = [x.said.shape for x in mentions if x.said.shape]
    texts, said = [x.source.text for x in mentions], frozenset[str]()
    if old:
        stated, texts, said = [*stated, old.variable.shape], [old.text, *texts], old.properties
    shapes = list(dict.fromkeys(resolved(shape, givens) for shape in stated))
    if len(shapes) > 1:
        message = f"{name} is declared as {describe(shapes[0])} and {describe(shapes[1])}"
        raise IllFormed(message, shapes=tuple(shapes))
    if not shapes and not any(x.said.may_be_scalar for x in mentions):
        words = sorted(mentions[-1].said.words - {"square", "vector"})
        line = ", ".join([f"{name} : n x {1 if name.islower() else 'n'}", *words])
        raise undeclared(name, f"{name} needs a shape: write `% given {line}`")
    shape, node = shapes[0] if shapes else SCALAR, as_name(name)
    if node.letter == "I" and not node.mark and node.index in ("", str(shape[0])):
        raise IllFormed(f"{name} is the identity matrix, and needs no given")
    said = said.union(*(x.said.properties(shape) for x in mentions))
    if is_random or "independent" in said:
        said |= {"random"}
    properties = with_implied(said - as_facts(said, shape) - {"independent", "commuting"}, shape)
    text = "; ".join(dict.fromkeys(filter(None, texts)))
    return Declaration(e.variable(name, shape), properties, text, old.ranges if old else ())


def with_sizes(lines: Lines, givens: Givens) -> Givens:
    """Take out the givens that declare a size letter, or define one by others."""
    shapes = [x.said.shape for x in lines.declared if x.said.shape]
    shaped = {x.name for x in lines.declared if x.said.shape not in (None, SCALAR)}
    letters = {letter for shape in shapes for size in shape for letter in size.letters}
    letters |= {x.name for x in lines.declared if "size" in x.said.words} | givens.sizes - shaped
    letters.update(*(x.letters for x in lines.functions))
    values = dict(givens.size_names)
    for stated in list(lines.defined):
        head, body = parted(stated.link)
        with suppress(IllFormed):
            size, name = substituted(read_size(body), values), spell(head)
            is_size = name in letters or (size.letters and isinstance(t.bare(head), t.Name))
            if is_size and set(size.letters) <= letters - shaped - {name} and name not in values:
                values = {x: substituted(n, {name: size}) for x, n in values.items()} | {name: size}
                lines.defined.remove(stated)
    # "n : scalar" beside "A : n x n" is that size.
    others = {x.name for x in lines.declared if not x.said.words <= _TRUE_OF_SIZES} | shaped
    absorbed = letters - others
    lines.declared = [
        x for x in lines.declared if "size" not in x.said.words and x.name not in absorbed
    ]
    return replace(givens, sizes=frozenset(letters | values.keys()), size_names=values)


def _is_variable(x: About, variables: Collection[str], others: Collection[str]) -> bool:
    """Tell whether a subject is a variable: no expression, no entry and none of the `others`."""
    names, inner = frozenset({*variables, *others}), t.bare(x.subject)
    if x.name in others or not could_be_name(x.subject):
        return False
    if x.name in variables:
        return not is_expression(x.subject, names - {x.name})
    if isinstance(inner, t.Name) and not inner.index:
        return True
    is_new = not mentioned(names_within(x.subject, names), names)
    return is_new and (isinstance(inner, t.Name) or x.said.may_be_scalar)


def _is_a_formula(link: Link, names: Collection[str]) -> bool:
    """Tell whether the arguments in f(x) = ... are new plain letters, used on the right."""
    used = {x.name for x in names_within(link.right) if not (x.index or x.mark)}
    return set(name_of(link.left, None)[1]) <= used.difference(names)


def with_declarations(lines: Lines, givens: Givens) -> Givens:
    """Take out the givens that declare variables."""
    shaped = {x.name for x in lines.declared if x.said.shape and could_be_name(x.subject)}
    variables, defined = shaped | givens.declarations.keys(), set(givens.definitions)
    numbers = {x.name for x in lines.declared if x.said.may_be_scalar}
    functions = {name for signature in lines.functions for name in signature.names}
    for stated in [*lines.defined, *lines.stated]:
        names = {*variables, *defined, *givens.sizes}
        may_define = spell(stated.link.left) not in numbers and could_define(stated.link, names)
        if may_define or is_definition(stated.link, names):
            head = parted(stated.link)[0]
            is_declared = stated in lines.stated and name_of(head, None)[0] in functions
            if is_declared and not _is_a_formula(stated.link, names):
                continue  # After f : R -> R, the given f(x_0) = 0 is about this point.
            defined |= {spell(head), name_of(head, variables)[0]}
            if stated in lines.stated:
                lines.stated.remove(stated)
                lines.defined.append(stated)
    random = {spell(x.link.left) for x in lines.stated if x.link.sign.text == r"\sim"}
    mentions: dict[str, list[About]] = {}
    declared, lines.declared = lines.declared, []
    for x in declared:
        is_variable = _is_variable(x, variables, defined)
        (mentions.setdefault(x.name, []) if is_variable else lines.declared).append(x)
    declarations, groups = dict(givens.declarations), dict[tuple[str, int], tuple[str, ...]]()
    for name, said in mentions.items():
        try:
            declarations[name] = _declaration(name, said, givens, name in random)
        except IllFormed as error:
            raise error.at(said[-1].subject).within(said[-1].source.text) from None
        shape = declarations[name].variable.shape
        for x in said:
            if "independent" in x.said.words:
                groups[x.source[1:]] = (*groups.get(x.source[1:], ()), name)
            if own := as_facts(x.said.properties(shape), shape):
                lines.declared.append(x._replace(said=replace(x.said, shape=None, words=own)))
    if lone := [text for (text, _), group in groups.items() if len(group) < 2]:
        raise unread("independence, except of several variables in one given").within(lone[0])
    independent = (*givens.independent, *groups.values())
    flat = givens.flat | {x.name for x in declared if "flat" in x.said.words}
    return replace(givens, declarations=declarations, independent=independent, flat=flat)
