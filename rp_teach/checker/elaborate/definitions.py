"""Read a definition: the name that it makes, its parameters and its body."""

from collections.abc import Collection
from dataclasses import replace

from rp_teach.checker.elaborate.context import Scope
from rp_teach.checker.elaborate.names import (
    could_be_name,
    is_declared,
    is_expression,
    letters_in,
    mentioned,
    names_within,
    spell,
    with_declared,
)
from rp_teach.checker.elaborate.relations import expression_of
from rp_teach.checker.syntax import notation
from rp_teach.checker.syntax import tree as t
from rp_teach.checker.syntax.errors import IllFormed, ambiguous
from rp_teach.checker.syntax.statements import Link
from rp_teach.checker.syntax.tree import Node
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.claims import Givens, Relation
from rp_teach.checker.terms.sizes import Shape

DEFINING = (":=", "=:")


def parted(link: Link) -> tuple[Node, Node]:
    """Return the head and the body of a definition."""
    return (link.right, link.left) if link.sign.text == "=:" else (link.left, link.right)


def with_sign(link: Link, sign: str) -> Link:
    return link._replace(sign=replace(link.sign, text=sign, latex=sign))


def name_of(head: Node, variables: Collection[str] | None) -> tuple[str, tuple[str, ...]]:
    """Return the name that a head defines, and its parameters.

    A closing list of distinct `variables` is one of parameters. Any other bracket, as in
    p(x \\mid y), is part of the name. With None, every name counts as a variable.
    """
    last = head.factors[-1] if isinstance(head, t.Product) and head.factors[1:] else None
    if isinstance(head, t.Product) and isinstance(last, t.Bracket) and last.opening == "(":
        known = frozenset(variables or ())
        items = [t.bare(with_declared(x, known)) for x in last.items if isinstance(x, t.Product)]
        names = tuple(item.name for item in items if isinstance(item, t.Name))
        is_list = len(set(names)) == len(last.items) and not set(last.separators) - {",", ";"}
        if is_list and (variables is None or set(names) <= set(variables)):
            return spell(t.part_of(head, 0, -1)), names
    return spell(head), ()


def is_new(head: Node, names: Collection[str]) -> bool:
    """Tell whether this is a name that none of `names` is, and that is not made of them."""
    if not could_be_name(head) or is_expression(head, names):
        return False
    first = next(names_within(head))
    is_part = first is t.bare(head) and mentioned([first], frozenset(names))
    is_known = spell(head) in names or name_of(head, None)[0] in names
    return first.letter != "I" and not is_known and not is_part


def is_definition(link: Link, names: Collection[str]) -> bool:
    """\\equiv and its like define a new name, and equate anything else."""
    return link.sign.text in DEFINING or (link.sign.text == r"\equiv" and is_new(link.left, names))


def names_its_left(link: Link, names: Collection[str]) -> bool:
    """Tell whether this is `formula \\triangleq name`. That sign does not point either way."""
    left, right = (could_be_name(x) and not is_expression(x, names) for x in parted(link))
    is_function = bool(name_of(link.left, None)[1])
    return link.sign.latex == r"\triangleq" and right and not (left or is_function)


def could_define(link: Link, names: Collection[str]) -> bool:
    """Tell whether this is `y = ...` or `f(x) = ...`, for a name that has no given."""
    if link.sign.text != "=" or not is_new(link.left, names):
        return False
    name, parameters = name_of(link.left, None)
    first = next(names_within(link.left))
    is_plain = t.bare(link.left) is first and not first.index and first.letter in "Eed"
    is_builtin = first.letter in (*notation.MOMENTS, "e", "d", r"\delta", r"\pi") and not is_plain
    used = list(names_within(link.right))
    is_function = first.letter in notation.FUNCTION_LETTERS | notation.LIKELY_FUNCTIONS
    is_lone = first.name == name and (is_function or set(parameters) <= {x.name for x in used})
    return is_lone and not is_builtin and not mentioned(used, frozenset({name}))


def check_head(head: Node, names: Collection[str]) -> None:
    if not could_be_name(head):
        raise IllFormed(r"a definition needs a name, such as P_1 or \phi(\Lambda, F)").at(head)
    if not name_of(head, None)[1] and is_expression(head, set(names) - {spell(head)}):
        raise ambiguous("this is an expression in other names, so write = in place of :=").at(head)


def _with_column(head: Node, body: Node, givens: Givens) -> Node:
    """In `x_i := X e_i` the last factor picks a column, even if e is a variable too."""
    name = t.bare(head)
    if not (isinstance(body, t.Product) and isinstance(name, t.Name) and is_declared("e", givens)):
        return body
    last = body.factors[-1]
    if not body.factors[1:] or spell(last) != f"e_{name.index}" or is_declared(spell(last), givens):
        return body
    identity = t.bracketed(t.at(last, t.Name("I")))
    column = t.at(last, t.Subscript(identity, f":,{name.index}", last))
    return t.spliced(body, len(body.factors) - 1, len(body.factors), column)


def define(link: Link, scope: Scope, source: str, shape: Shape | None) -> Givens:
    """Return the givens with one more definition. A declared `shape` sizes a bare I in it."""
    (head, tree), givens = parted(link), scope.givens
    name, parameters = name_of(head, givens.declarations)
    scope = replace(scope, indices=frozenset(letters_in(name)), substitutions=[])
    body = expression_of(_with_column(head, tree, givens), scope, shape)
    if name in givens.sizes or body.op == "colsp":
        raise IllFormed("a column space cannot be defined, and a size only by other sizes").at(head)
    if name in givens.definitions and givens.definitions[name].right != body:
        raise ambiguous(f"{name} is defined twice").at(head)
    return replace(
        givens,
        definitions=givens.definitions | {name: Relation(e.named(name, body), body, text=source)},
        substitutions=(*givens.substitutions, *scope.substitutions),
        parameters=givens.parameters | ({name: parameters} if parameters else {}),
    )
