"""Read one expression, one equation or one definition."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from rp_teach.checker.read.bounds import Gauge
from rp_teach.checker.read.errors import IllFormed
from rp_teach.checker.read.grammar import Tree, parse, span
from rp_teach.checker.read.meaning import Reader
from rp_teach.checker.read.reach import MAX_REACHES, longer_readings, reaches
from rp_teach.checker.read.sizes import size_letters
from rp_teach.checker.read.tokens import SIGNS, Token, tokenize
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.claims import Givens, Relation
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import Shape


def inline_tokens(text: str) -> list[Token]:
    """Return the tokens of mathematics that has no rows, without its spacing and full stop."""
    tokens = [
        token for token in tokenize(text) if token.kind not in ("SKIP", "TAG", "NEWLINE", "CELL")
    ]
    if [token.kind for token in tokens[-4:]] == ["GAP", "OPEN", "NUMBER", "CLOSE"]:
        del tokens[-4:]
    while tokens and tokens[-1].kind in ("COMMA", "STOP", "GAP"):
        tokens.pop()
    return [token for token in tokens if token.kind != "GAP"]


def split_at(tokens: Sequence[Token], kinds: frozenset[str]) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.kind in kinds:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def sides(tokens: Sequence[Token]) -> tuple[list[list[Token]], list[Token]]:
    """Split tokens at their signs. Return the parts, and the signs between them."""
    return split_at(tokens, SIGNS), [token for token in tokens if token.kind in SIGNS]


def _check_spaces(expressions: Sequence[Expr], gauge: Gauge) -> None:
    is_inside = any("colsp" in gauge.check(arg).operations for x in expressions for arg in x.args)
    if is_inside or len({expr.op == "colsp" for expr in expressions}) > 1:
        raise IllFormed("a column space can only be equated with another column space")


def _refuse_longer_reading(
    trees: Sequence[Tree], reader: Reader, read: Callable[..., object]
) -> None:
    """Raise if `read(*trees, reader)` makes sense when an operator takes in further factors."""
    places = reaches(trees)
    doubtful = places[0] if len(places) > MAX_REACHES else None
    for place, longer in () if doubtful else longer_readings(trees, places):
        with suppress(IllFormed):
            read(*longer, Reader(reader.text, reader.givens, reader.gauge))
            doubtful = place
            break
    if doubtful:
        message = f"put brackets round what {doubtful.operator.children[0].value.value} applies to"
        raise reader.refuse(message, doubtful.operator, doubtful.node.children[doubtful.stop - 1])


def expression_of(tree: Tree, reader: Reader) -> Expr:
    _refuse_longer_reading([tree], reader, _expression)
    return _expression(tree, reader)


def _expression(tree: Tree, reader: Reader) -> Expr:
    with reader.blame(*span(tree)):
        expr = reader.with_sizes(lambda: reader.build(tree))
        _check_spaces([expr], reader.gauge)
    return expr


def equation_of(
    left: Tree, right: Tree, reader: Reader, source: str, shape: Shape | None = None
) -> Relation:
    """Equate two trees. `shape` is that of the chain, for a bare I that nothing else sizes."""
    read = partial(_equation, source=source, shape=shape)
    _refuse_longer_reading([left, right], reader, read)
    return read(left, right, reader)


def _equation(
    left: Tree, right: Tree, reader: Reader, source: str, shape: Shape | None
) -> Relation:
    def build() -> Relation:
        a, b = reader.alike([reader.placed(left), reader.placed(right)], Relation)
        if shape:
            reader.fit(reader.unknowns.settled(a), shape)
        return Relation(a, b, text=source)

    with reader.blame(*span(left, right)):
        equation = reader.with_sizes(build)
        _check_spaces([equation.left, equation.right], reader.gauge)
    return equation


def read_head(tokens: Sequence[Token], text: str, at: int) -> tuple[str, tuple[str, ...]]:
    """Read what a definition defines: a name, and the names of its arguments if it has any."""
    kinds = [token.kind for token in tokens]
    count = (len(tokens) - 2) // 2
    if kinds not in (["NAME"], ["NAME", "OPEN", *["NAME", "COMMA"] * (count - 1), "NAME", "CLOSE"]):
        place = (tokens[0].start, tokens[-1].end) if tokens else (at, at)
        raise IllFormed(r"a definition needs a name, such as P_1 or \phi(\Lambda, F)", text, *place)
    return tokens[0].name, tuple(token.name for token in tokens[2::2])


def define(head: Sequence[Token], body: Expr, text: str, source: str, givens: Givens) -> Givens:
    """Return the givens with one more definition."""
    name, parameters = read_head(head, text, 0)
    place = (text, head[0].start, head[-1].end)
    if name in givens.sizes or body.op == "colsp":
        raise IllFormed("neither a size nor a column space can be defined", *place)
    if len(set(parameters) & set(givens.declarations)) < len(parameters):
        raise IllFormed(f"the arguments of {name} must be distinct declared variables", *place)
    definition = Relation(e.named(name, body), body, text=source)
    return replace(
        givens,
        definitions=givens.definitions | {name: definition},
        parameters=givens.parameters | ({name: parameters} if parameters else {}),
    )


def read_name(text: str) -> str:
    """Return the one spelling of a name under which the givens keep it."""
    tokens = inline_tokens(text)
    if [token.kind for token in tokens] != ["NAME"]:
        raise IllFormed(
            "a name is one letter, with an optional accent and subscript", text, 0, len(text)
        )
    return tokens[0].name


def read_expression(text: str, givens: Givens) -> Expr:
    """Read LaTeX that has no equals sign."""
    tokens = inline_tokens(text)
    givens = replace(givens, sizes=size_letters(tokens, givens))
    return expression_of(parse(tokens, text, givens), Reader(text, givens, Gauge()))


def read_equation(text: str, givens: Givens) -> Relation:
    """Read LaTeX that has exactly one equals sign."""
    tokens = inline_tokens(text)
    givens = replace(givens, sizes=size_letters(tokens, givens))
    parts, signs = sides(tokens)
    if [sign.kind for sign in signs] != ["EQUALS"]:
        place = (signs[-1].start, signs[-1].end) if signs else (0, len(text))
        raise IllFormed("an equation has exactly one =", text, *place)
    left, right = (parse(part, text, givens, signs[0].start) for part in parts)
    return equation_of(left, right, Reader(text, givens, Gauge()), text.strip())
