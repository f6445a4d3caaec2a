"""Read a definition: the name that it makes, its parameters and its body."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from rp_teach.checker.read.builder import Scope
from rp_teach.checker.read.errors import IllFormed, ambiguous
from rp_teach.checker.read.names import (
    could_be_name,
    is_declared,
    is_expression,
    mentioned,
    merged,
    spell,
)
from rp_teach.checker.read.relations import Link, expression_of
from rp_teach.checker.read.tokens import Token, kinds, level, split_at
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.claims import Givens, Relation
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import Shape


def parted(link: Link) -> tuple[list[Token], list[Token]]:
    """Return the head and the body of a definition."""
    return (link.right, link.left) if link.sign.kind == "NAMES" else (link.left, link.right)


def name_of(
    head: Sequence[Token], variables: Collection[str] | None
) -> tuple[str, tuple[str, ...]]:
    """Return the name that a head defines, and its parameters.

    A closing list of distinct `variables` is one of parameters. Any other bracket, as in
    p(x \\mid y), is part of the name. With None, every name counts as a variable.
    """
    outer = list(level(head))
    if len(outer) > 2 and head[outer[-2]].value in ("(", r"\lparen") and head[-1].kind == "CLOSE":
        inside = merged(head[outer[-2] + 1 : -1], frozenset(variables or ()))
        items = split_at(inside, {"COMMA", "STOP"})
        names = tuple(item[0].name for item in items if kinds(item) == ["NAME"])
        if len(set(names)) == len(items) and (variables is None or set(names) <= set(variables)):
            return spell(head[: outer[-2]]), names
    return spell(head), ()


def is_new(head: Sequence[Token], names: Collection[str]) -> bool:
    """Is this a name that none of `names` is, and that is not made of them?"""
    if not could_be_name(head) or head[0].value == "I" or is_expression(head, names):
        return False
    stem = name_of(head, None)[0]
    return (
        spell(head) not in names
        and stem not in names
        and not (len(head) == 1 and mentioned(head, frozenset(names)))
    )


def is_definition(link: Link, names: Collection[str]) -> bool:
    """\\equiv and its like define a new name, and equate anything else."""
    is_either = link.sign.value == r"\equiv"
    return link.sign.kind in ("DEFINES", "NAMES") or (is_either and is_new(link.left, names))


def check_head(head: Sequence[Token], names: Collection[str], text: str, at: int) -> None:
    place = (text, head[0].start, head[-1].end) if head else (text, at, at)
    if not could_be_name(head):
        raise IllFormed(r"a definition needs a name, such as P_1 or \phi(\Lambda, F)", *place)
    if not name_of(head, None)[1] and is_expression(head, set(names) - {spell(head)}):
        raise ambiguous("this is an expression in other names, so write = in place of :=", *place)


def _body(link: Link, scope: Scope, shape: Shape | None) -> Expr:
    """In `x_i := X e_i` the last factor picks a column, even if e is a variable too."""
    (head, body), at = parted(link), link.sign.start
    if (
        body[1:]
        and body[-1].name == f"e_{head[0].index}"
        and not is_declared(body[-1].name, scope.givens)
    ):
        with suppress(IllFormed):
            picked = expression_of(
                [*body[:-1], replace(body[-1], above=(*head,))], scope, at, shape
            )
            if picked.op == "matmul":
                return picked
    return expression_of(body, scope, at, shape)


def define(link: Link, scope: Scope, source: str, shape: Shape | None) -> Givens:
    """Return the givens with one more definition. A declared `shape` sizes a bare I in it."""
    head, givens = parted(link)[0], scope.givens
    name, parameters = name_of(head, givens.declarations)
    body = _body(link, scope, shape)
    place = (scope.text, head[0].start, head[-1].end)
    if name in givens.sizes or body.op == "colsp":
        raise IllFormed("a column space cannot be defined, and a size only by other sizes", *place)
    if name in givens.definitions and givens.definitions[name].right != body:
        raise ambiguous(f"{name} is defined twice", *place)
    return replace(
        givens,
        definitions=givens.definitions | {name: Relation(e.named(name, body), body, text=source)},
        parameters=givens.parameters | ({name: parameters} if parameters else {}),
    )
