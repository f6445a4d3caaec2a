"""Read one expression, or one relation between two."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

from rp_teach.checker.read import spellings
from rp_teach.checker.read.algebra import Placed
from rp_teach.checker.read.builder import Scope
from rp_teach.checker.read.declarations import as_set
from rp_teach.checker.read.errors import IllFormed, ambiguous, unread
from rp_teach.checker.read.families import with_families, with_ranges
from rp_teach.checker.read.grammar import Tree, head, kind, span
from rp_teach.checker.read.meaning import Reader
from rp_teach.checker.read.moments import with_laws
from rp_teach.checker.read.parsing import parse_prepared, prepared
from rp_teach.checker.read.reach import MAX_REACHES, longer_readings, reaches, with_more_brackets
from rp_teach.checker.read.scanner import inline_tokens
from rp_teach.checker.read.sizes import size_letters, substituted
from rp_teach.checker.read.tokens import EQUALITIES, Token, kinds, sides, split_at
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.claims import Givens, Normal, Relation, Sign
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.properties import PROPERTIES
from rp_teach.checker.terms.sizes import ONE, Shape, describe

Result = TypeVar("Result", Expr, Relation)

_SIGNS: dict[str, Sign] = {"=": "=", "!=": "!=", "<=": "<=", "<": "<"}
_BETWEEN_SPACES = (r"\in", r"\subset", r"\subseteq", r"\supset", r"\supseteq")
_LAYOUT = (
    "books lay this derivative out in two ways: add `% given layout : numerator` or `denominator`"
)


class Link(NamedTuple):
    """Two neighbouring sides, and the sign between them."""

    left: list[Token]
    sign: Token
    right: list[Token]


class Reading(NamedTuple):
    relation: Relation
    first: Expr  # the side that was written first
    notes: tuple[str, ...] = ()


def links_of(tokens: Sequence[Token]) -> list[Link]:
    """Return the links of `a = b < c`, or of several such chains joined by AND."""
    links = []
    for chain in split_at(tokens, {"AND"}):
        parts, signs = sides(chain)
        links += [Link(*link) for link in zip(parts, signs, parts[1:], strict=False)]
    return links


def listed_links(tokens: Sequence[Token]) -> list[Link]:
    """Return the links of a list such as `a, b > 0, c = 1`. A last item with no sign is lost."""
    links, waiting = list[Link](), list[list[Token]]()
    for item in split_at(tokens, {"COMMA", "AND"}, outer=True):
        if own := links_of(item):
            links += [own[0]._replace(left=left) for left in waiting] + own
        waiting = [] if own else [*waiting, item]
    return [] if waiting else links


def about(givens: Givens, tokens: Sequence[Token], defined: Iterable[str] = ()) -> Givens:
    """Return the givens with the sizes, families and laws that these tokens bring in."""
    givens = replace(givens, sizes=size_letters(tokens, givens))
    return with_laws(with_families(givens, tokens, defined), tokens)


def _build(
    trees: Sequence[Tree],
    scope: Scope,
    join: Callable[[Reader, Sequence[Tree]], Result],
    layout: str = "",
) -> tuple[Result, Reader]:
    reader = Reader(scope)
    reader.layout = layout or reader.layout

    def build() -> Result:
        reader.free, reader.doubtful, reader.transposing = {}, {}, set()
        return join(reader, trees)

    with reader.blame(*span(*trees)):
        result = reader.with_sizes(build)
        reader.check_exponents()
    return result, reader


def _has_derivative(trees: Sequence[Tree]) -> bool:
    return any(
        kind(x) in ("derivative", "gradient") for tree in trees for x in tree.iter_subtrees()
    )


def _in_its_layout(
    trees: Sequence[Tree], scope: Scope, join: Callable[[Reader, Sequence[Tree]], Result]
) -> tuple[Result, Reader]:
    """Build in the one layout of derivatives that fits. A lone gradient is shaped like x."""
    is_settled = bool(scope.givens.layout or scope.guesses)
    try:
        result, reader = _build(trees, scope, join)
    except IllFormed as error:
        if is_settled or error.cause != "shapes" or not _has_derivative(trees):
            raise
        try:
            result, reader = _build(trees, scope, join, "numerator")
        except IllFormed:
            raise error from None
    if reader.is_in_doubt and reader.layout == "denominator" and not is_settled:
        other = None
        with suppress(IllFormed):
            other = _build(trees, scope, join, "numerator")[0]
        if other and {kind(tree) for tree in trees} != {"derivative", "number"}:
            raise reader.refuse(_LAYOUT, *trees)
    if reader.is_in_doubt or (reader.laid_out and reader.layout == "numerator"):
        reader.notes[f"Derivatives are read in the {reader.layout} layout."] = None
    return result, reader


def _read(
    trees: Sequence[Tree], scope: Scope, join: Callable[[Reader, Sequence[Tree]], Result]
) -> tuple[Result, Reader]:
    """Build the trees, unless they also make sense when an operator takes in further factors."""
    places = [] if scope.guesses else reaches(trees)
    doubtful = places[0] if len(places) > MAX_REACHES else None
    for place, longer in () if doubtful else longer_readings(trees, places):
        with suppress(IllFormed):
            _build(longer, scope, join)
            doubtful = place
            break
    if doubtful:
        start, end = span(doubtful.operator, doubtful.node.children[doubtful.stop - 1])
        message = f"put brackets round what {head(doubtful.operator).value} applies to"
        raise ambiguous(message, scope.text, start, end)
    return _in_its_layout(trees, scope, join)


def _side(reader: Reader, tree: Tree) -> Placed:
    reader.summed = set()
    side = reader.placed(tree)
    if any("colsp" in reader.gauge.check(arg).operations for arg in side.expr.args):
        raise IllFormed("a column space can only be a whole side of a relation")
    return side


def expression_of(
    tokens: Sequence[Token], scope: Scope, at: int = 0, shape: Shape | None = None
) -> Expr:
    """Read an expression. `shape` fills in the sizes that it leaves open."""

    def join(reader: Reader, trees: Sequence[Tree]) -> Expr:
        expr = _side(reader, trees[0]).expr
        return reader.fit(expr, shape) if shape else expr

    return _read([scope.parse(tokens, at)], scope, join)[0]


def _relation(typed: str, shape: Shape | None, reader: Reader, trees: Sequence[Tree]) -> Relation:
    left, right = (_side(reader, tree) for tree in trees)
    sign, is_mirrored = spellings.ORDERS.get(typed, ("=", False))
    if typed == r"\in" and right.expr.op == "colsp" != left.expr.op:
        is_row = (
            left.expr.shape[0] == ONE
            and kind(trees[1]) == "apply"
            and head(trees[1]).value == "rowsp"
        )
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
    a, b = reader.alike([left, right], Relation)
    if shape:
        reader.fit(reader.unknowns.settled(a), shape)
    if typed in (r"\subset", r"\supset"):
        reader.notes[f"${typed}$ is read as an inclusion that may be an equality."] = None
    if sign[0] == "<" and spaces == {False} and not a.is_scalar:
        a, b = reader.square(a), reader.square(b)
        if a.shape[0] != a.shape[1]:
            raise unread("an order between matrices that are not square")
        if not typed.startswith((r"\prec", r"\succ")):
            kind_of = "definite" if sign == "<" else "semidefinite"
            reader.notes[
                f"Between matrices, this order says that the difference is positive {kind_of}."
            ] = None
    return Relation(*((b, a) if is_mirrored else (a, b)), _SIGNS[sign])


def _in_set(a: Expr, shape: Shape, properties: set[str], scope: Scope) -> Relation:
    """Read `A \\in R^{m x n}`. It says no more than that the shape is right."""
    rows, columns = (substituted(size, scope.givens.size_names) for size in shape)
    if (a := Reader(scope).fit(a, (rows, columns))).shape != (rows, columns):
        raise IllFormed(
            f"this is {describe(a.shape)}, not {describe(shape)}", shapes=(a.shape, shape)
        )
    return (facts(a, properties) or [Relation(a, a)])[0]


def relation_of(link: Link, scope: Scope, source: str, shape: Shape | None = None) -> Reading:
    """Read a link. `shape` is that of the chain, for a bare I that nothing else sizes."""
    typed = link.sign.value if link.sign.kind == "COMPARES" else "="
    if typed != "=" and typed not in spellings.ORDERS:
        subject = spellings.UNREAD.get(
            typed[1:], "distributions as claims" if typed == r"\sim" else typed
        )
        raise link.sign.blamed(unread(subject), scope.text)
    if typed == r"\in" and (members := as_set(link.right, scope.text)):
        a = expression_of(link.left, scope, link.sign.start, members[0])
        with Reader(scope).blame(link.left[0].start, link.right[-1].end):
            return Reading(replace(_in_set(a, *members, scope), text=source), a)
    trees = [scope.parse(side, link.sign.start) for side in (link.left, link.right)]
    relation, reader = _read(trees, scope, partial(_relation, typed, shape))
    first = relation.sides[spellings.ORDERS.get(typed, ("=", False))[1]]
    return Reading(replace(relation, text=source), first, tuple(reader.notes))


def other_readings(link: Link, scope: Scope) -> list[Relation]:
    """Return what a link says if its operators reach further than the stated order lets them."""
    typed, found = link.sign.value if link.sign.kind == "COMPARES" else "=", []
    with suppress(IllFormed):
        both = [prepared(side, scope.text, scope.givens) for side in (link.left, link.right)]
        for longer in with_more_brackets(both):
            with suppress(IllFormed):
                trees = [parse_prepared(side, scope.text, scope.givens) for side in longer]
                found.append(_build(trees, scope, partial(_relation, typed, None))[0])
        own = relation_of(link, scope, "").relation
        return [relation for relation in dict.fromkeys(found) if relation != own]
    return []


def facts(a: Expr, properties: Iterable[str], text: str = "") -> list[Relation]:
    """Return the relations which say that `a` has these properties, strongest first."""
    wanted = set(properties)
    if a.is_scalar:
        wanted |= {"nonzero"} if "invertible" in wanted else set()
        wanted -= {"symmetric", "diagonal", "invertible", "full column rank"}
    says = (about.says for name, about in PROPERTIES.items() if name in wanted and about.says)
    with Reader(Scope(text, Givens())).blame(0, len(text), a):
        return [replace(say(a), text=text) for say in says]


def with_normal(link: Link, scope: Scope, source: str) -> Givens:
    """Return the givens with `x \\sim N(mean, variance)`."""
    law, inside = link.right[:2], split_at(link.right[2:-1], {"COMMA"}, outer=True)
    is_normal = kinds(law + link.right[-1:]) == ["NAME", "OPEN", "CLOSE"] and len(inside) == 2
    if not is_normal or law[0].value not in (
        "N",
        r"\mathcal{N}",
        r"\mathrm{Normal}",
        r"\mathscr{N}",
    ):
        raise link.sign.blamed(unread("distributions other than N(mean, variance)"), scope.text)
    x, givens = expression_of(link.left, scope, link.sign.start), scope.givens
    name = (x.args[0] if x.op == "member" else x).data
    if x.op not in ("variable", "member") or x.shape[1] != ONE:
        raise link.sign.blamed(
            unread("the distribution of anything but a declared column"), scope.text
        )

    def shaped(shape: Shape, reader: Reader, trees: Sequence[Tree]) -> Expr:
        part = reader.placed(trees[0])
        if reader.random_in(part.expr):
            raise unread("a distribution with a random mean or variance")
        return reader.alike([part._replace(expr=e.variable(name, shape)), part], Relation)[1]

    mean, variance = (
        _read([scope.parse(part, law[1].start)], scope, partial(shaped, shape))[0]
        for part, shape in zip(inside, [x.shape, (x.shape[0], x.shape[0])], strict=True)
    )
    random = replace(
        givens.declarations[name], properties=givens.declarations[name].properties | {"random"}
    )
    normals = (*givens.normals, Normal(x, mean, variance, source))
    return replace(givens, declarations=givens.declarations | {name: random}, normals=normals)


def read_expression(text: str, givens: Givens) -> Expr:
    """Read LaTeX that has no equals sign."""
    tokens = inline_tokens(text)
    return with_ranges(lambda g: expression_of(tokens, Scope(text, g)), about(givens, tokens))


def read_equation(text: str, givens: Givens) -> Relation:
    """Read LaTeX that has exactly one equals sign, or one sign of order."""
    tokens = inline_tokens(text)
    (left, *right), signs = sides(tokens)
    if len(signs) != 1 or signs[0].kind not in EQUALITIES - {"DEFINES", "NAMES"}:
        place = (signs[-1].start, signs[-1].end) if signs else (0, len(text))
        raise IllFormed("an equation has exactly one =", text, *place)
    link, source = Link(left, signs[0], right[0]), text.strip()
    return with_ranges(lambda g: relation_of(link, Scope(text, g), source), about(givens, tokens))[
        0
    ]
