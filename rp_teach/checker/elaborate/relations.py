"""Elaborate one expression, or one relation between two."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import TypeVar

from rp_teach.checker.elaborate import expressions
from rp_teach.checker.elaborate.algebra import Placed
from rp_teach.checker.elaborate.choices import Choices, only_reading
from rp_teach.checker.elaborate.context import Context, Scope
from rp_teach.checker.elaborate.descriptions import Described, described, facts
from rp_teach.checker.elaborate.families import check_hidden, extended, with_ranges
from rp_teach.checker.elaborate.functions import check_applied
from rp_teach.checker.elaborate.names import for_lexer, spell
from rp_teach.checker.elaborate.sizes import substituted
from rp_teach.checker.syntax import tree as t
from rp_teach.checker.syntax.errors import DISTRIBUTION, IllFormed, unread
from rp_teach.checker.syntax.latex import to_latex
from rp_teach.checker.syntax.layout import parse_formula
from rp_teach.checker.syntax.statements import Link
from rp_teach.checker.syntax.tree import Node
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.claims import Givens, Normal, Relation, Sign
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import ONE, SCALAR, Shape, describe
from rp_teach.checker.terms.structure import free_indices

T = TypeVar("T")
assert expressions  # Importing it registers what `Context.build` calls.

# What each sign means, and whether its smaller side stands on the right.
_SIGNS: dict[str, tuple[Sign, bool]] = {
    **dict.fromkeys(["=", r"\equiv", ":=", "=:"], ("=", False)),
    **dict.fromkeys([r"\neq"], ("!=", False)),
    **dict.fromkeys(["<", r"\prec"], ("<", False)),
    **dict.fromkeys([">", r"\succ"], ("<", True)),
    **dict.fromkeys([r"\le", r"\preceq", r"\subset", r"\subseteq", r"\in"], ("<=", False)),
    **dict.fromkeys([r"\ge", r"\succeq", r"\supset", r"\supseteq"], ("<=", True)),
}
_BETWEEN_SPACES = (r"\in", r"\subset", r"\subseteq", r"\supset", r"\supseteq")
_UNREAD_SIGNS = {
    r"\sim": DISTRIBUTION,
    r"\approx": "approximations",
    r"\notin": "sets",
}
_NORMALS = ("N", r"\mathcal{N}", r"\mathrm{Normal}", "Normal", r"\mathscr{N}")
_ONLY_GIVEN = frozenset({"random", "constant", "independent", "commuting", "size", "same size"})
_OF_PAIRS = frozenset({"commuting", "orthogonal"})


@dataclass(frozen=True)
class Linked:
    """A link as it was read. Two readings are the same if their relations are."""

    relation: Relation
    first: Expr = field(compare=False)  # the side that was written first
    notes: tuple[str, ...] = field(compare=False)
    shown: tuple[str, str] = field(compare=False)  # LaTeX for its two sides


def settled(attempt: Callable[[Choices], T], scope: Scope) -> tuple[T, Choices]:
    """Return the one reading of something. While shapes are guessed, the guess chooses it."""
    if scope.choices:
        return attempt(scope.choices), scope.choices
    return only_reading(attempt, Choices())


def _side(context: Context, node: Node) -> Placed:
    context.summed = set()
    side = context.placed(context.rewrite(node))
    check_hidden(context.free, side.expr)
    if any("colsp" in context.gauge.check(arg).operations for arg in side.expr.args):
        raise IllFormed("a column space can only be a whole side of a relation").at(node)
    check_applied(side.expr, context.givens)
    return side


def expression_of(node: Node, scope: Scope, shape: Shape | None = None) -> Expr:
    """Read an expression. `shape` fills in the sizes that it leaves open."""

    def attempt(choices: Choices) -> Expr:
        context = Context(scope, choices)

        def build() -> Expr:
            expr = _side(context, node).expr
            return context.fit(expr, shape) if shape else expr

        with context.blame(node.start, node.end):
            return context.with_sizes(build)

    return settled(attempt, scope)[0]


def linked(link: Link, scope: Scope, choices: Choices, shape: Shape | None = None) -> Linked:
    """Read a link in one way. `shape` is that of its chain, for a bare I with no other size."""
    context, said = Context(scope, choices), described(link)
    if not said and link.sign.text not in _SIGNS:
        raise unread(_UNREAD_SIGNS.get(link.sign.text, link.sign.text)).at(link.sign)
    for side in said.subjects if said else (link.left, link.right):
        context.rewrite(side)  # Every doubt of the rules is met before a shape can fail.
    with context.blame(link.left.start, link.right.end):
        relation = context.with_sizes(
            lambda: _fact(context, said) if said else _relation(context, link, shape)
        )
    sides = (link.left, link.right) if said else map(context.rewrite, (link.left, link.right))
    left, right = (to_latex(side, context.as_read, rows=True) for side in sides)
    text = f"{left} {link.sign.latex if link.sign.text != '=' else '='} {right}".replace("\n", " ")
    first = relation.sides[_SIGNS.get(link.sign.text, ("=", False))[1]]
    return Linked(replace(relation, text=text), first, tuple(context.notes), (left, right))


def relation_of(link: Link, scope: Scope) -> Relation:
    return settled(lambda choices: linked(link, scope, choices), scope)[0].relation


def _relation(context: Context, link: Link, shape: Shape | None) -> Relation:
    typed = link.sign.text
    left, right = _side(context, link.left), _side(context, link.right)
    sign, is_mirrored = _SIGNS[typed]
    if typed == r"\in" and right.expr.op == "colsp" != left.expr.op:
        is_row = left.expr.shape[0] == ONE and right.expr.args[0].op == "transpose"
        member = e.transpose(left.expr) if is_row else left.expr
        if member.shape[1] != ONE:
            message = f"a column space holds columns, not {describe(member.shape)} matrices"
            raise IllFormed(message, shapes=(member.shape,))
        left = left._replace(expr=e.colsp(member))
    spaces = {side.expr.op == "colsp" for side in (left, right)}
    if typed in _BETWEEN_SPACES and spaces != {True}:
        raise unread("sets other than column spaces")
    if True in spaces and (False in spaces or (sign[0] == "<" and typed not in _BETWEEN_SPACES)):
        raise IllFormed(
            r"a column space can only be equated with another, or follow \in or \subseteq"
        )
    if "1-D arrays" in context.choices.taken and left.expr.shape == right.expr.shape[::-1]:
        left = left._replace(expr=e.transpose(left.expr)) if ONE in left.expr.shape else left
    a, b = context.alike([left, right], Relation)
    if shape:
        context.fit(context.unknowns.settled(a), shape)
    if typed in (r"\subset", r"\supset"):
        context.notes[f"${typed}$ is read as an inclusion that may be an equality."] = None
    if sign[0] == "<" and spaces == {False} and not a.is_scalar:
        if context.scope.dialect.is_code and not context.scope.guesses:
            raise unread("an order between arrays, which a program takes entry by entry")
        a, b = context.square(a), context.square(b)
        if a.shape[0] != a.shape[1]:
            raise unread("an order between matrices that are not square")
        if not typed.startswith((r"\prec", r"\succ")):
            kind = "definite" if sign == "<" else "semidefinite"
            context.notes[
                f"Between matrices, this order says that the difference is positive {kind}."
            ] = None
    if context.free:
        check_hidden(context.free, a)
        if "0" in context.givens.starts:
            raise unread("a free index where another index starts at 0")
        a, b = _summed(context, link, a, b), _summed(context, link, b, a)
    return Relation(*((b, a) if is_mirrored else (a, b)), sign)


def _summed(context: Context, link: Link, side: Expr, other: Expr) -> Expr:
    """An index that only one side has may be summed over, by Einstein's convention."""
    own = [x for x in free_indices(side) if x not in free_indices(other)]
    if not own or not context.variables(other):
        return side
    if not context.choices.other("summation convention", "narrower", link.sign):
        return side
    terms = []
    for term in side.args if side.op == "add" else [side]:
        for index in (x for x in own if x in free_indices(term)):
            term = e.summation(term, index)
        terms.append(term)
    return e.add(*terms)


def single_facts(link: Link) -> Iterator[Link]:
    """Cut "A and B are symmetric and idempotent" into links that each say one thing."""
    left, right = t.bare(link.left), t.bare(link.right)
    if not (isinstance(left, t.Subjects) and isinstance(right, t.Description)):
        yield link
        return
    for word in sorted(right.properties) or [""]:
        is_joint = word in ("commuting", "independent") or (
            word in _OF_PAIRS and all(spell(x).lstrip("\\")[:1].islower() for x in left.items)
        )
        for items in [left.items] if is_joint else [(item,) for item in left.items]:
            about = replace(right, properties=frozenset(filter(None, [word])))
            yield Link(replace(left, items=items), link.sign, about)


def _fact(context: Context, said: Described) -> Relation:
    """Read one fact about a formula. A shape alone says no more than that it is right."""
    a, *others = (_side(context, subject) for subject in said.subjects)
    if others and not others[1:] and said.words <= _OF_PAIRS:
        (b,) = others
        if "commuting" in said.words:
            both = [a._replace(expr=context.product(pair)) for pair in ([a, b], [b, a])]
            return Relation(*context.alike(both, Relation))  # type: ignore[arg-type]
        return Relation(context.inner(*context.alike([a, b], Relation)), e.number(0))
    if others or said.words & _ONLY_GIVEN:
        raise unread(f'"{min(said.words)}" as a claim: state it as a given')
    x, shape = a.expr, said.shape
    if "vector" in said.words and not shape and ONE not in x.shape:
        shape = x.shape[0], ONE
    if shape:
        rows, columns = (substituted(size, context.givens.size_names) for size in shape)
        if (x := context.fit(x, (rows, columns))).shape != (rows, columns):
            raise IllFormed(
                f"this is {describe(x.shape)}, not {describe(shape)}", shapes=(x.shape, shape)
            )
    if said.may_be_scalar and said.words != {"nonzero"}:
        x = context.fit(x, SCALAR)
    elif said.needs_square or "full rank" in said.words:
        x = context.square(x)
    return (facts(x, said.properties(x.shape)) or [Relation(x, x)])[0]


def with_normal(link: Link, scope: Scope, source: str) -> Givens:
    """Return the givens with `x \\sim N(mean, variance)`."""
    law = link.right.factors if isinstance(link.right, t.Product) else ()
    is_normal = len(law) == 2 and spell(law[0]) in _NORMALS
    if not (is_normal and isinstance(inside := law[1], t.Bracket) and inside.separators == (",",)):
        raise unread("distributions other than N(mean, variance)").at(link.sign)
    x, givens = expression_of(link.left, scope), scope.givens
    name = (x.args[0] if x.op == "member" else x).data
    if x.op not in ("variable", "member") or x.shape[1] != ONE:
        raise unread("the distribution of anything but a declared column").at(link.sign)
    moments = []
    for part, shape in zip(inside.items, [x.shape, (x.shape[0], x.shape[0])], strict=True):
        context = Context(scope, Choices())
        value = Placed(expression_of(part, scope, shape), part.start, part.end)
        if context.random_in(value.expr):
            raise unread("a distribution with a random mean or variance").at(part)
        moments.append(
            context.alike([value._replace(expr=e.variable(name, shape)), value], Relation)[1]
        )
    old = givens.declarations[name]
    declarations = givens.declarations | {
        name: replace(old, properties=old.properties | {"random"})
    }
    normals = (*givens.normals, Normal(x, moments[0], moments[1], source))
    return replace(givens, declarations=declarations, normals=normals)


def _read(text: str, givens: Givens, read: Callable[[list[Node], list[Link], Scope], T]) -> T:
    try:
        sides, links, dialect = parse_formula(text, for_lexer(givens))
        givens = extended(givens, sides)
        return with_ranges(lambda known: read(sides, links, Scope(known, dialect)), givens)
    except IllFormed as error:
        raise error.within(text) from None


def read_expression(text: str, givens: Givens) -> Expr:
    """Read a formula that has no equals sign."""
    return expression_with_givens(text, givens)[0]


def expression_with_givens(text: str, givens: Givens) -> tuple[Expr, Givens]:
    """Read such a formula, and return the givens with the families and ranges that it shows."""

    def read(sides: list[Node], links: list[Link], scope: Scope) -> tuple[Expr, Givens]:
        if links:
            raise IllFormed(f"{links[0].sign.latex} does not belong in an expression").at(
                links[0].sign
            )
        return expression_of(sides[0], scope), scope.givens

    return _read(text, givens, read)


def read_equation(text: str, givens: Givens) -> Relation:
    """Read a formula that has exactly one equals sign, or one sign of order."""

    def read(sides: list[Node], links: list[Link], scope: Scope) -> Relation:
        if len(links) != 1 or links[0].sign.text in (":=", "=:"):
            raise IllFormed("an equation has exactly one =").at(
                links[-1].sign if links else sides[0]
            )
        return replace(relation_of(links[0], scope), text=text.strip())

    return _read(text, givens, read)
