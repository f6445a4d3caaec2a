"""What a text is cut into: statements, each with its links and its remarks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rp_teach.checker.syntax.dialects import Dialect
from rp_teach.checker.syntax.english import Role
from rp_teach.checker.syntax.errors import IllFormed
from rp_teach.checker.syntax.parser import parse
from rp_teach.checker.syntax.tokens import Token
from rp_teach.checker.syntax.tree import Node


class Link(NamedTuple):
    """Two neighbouring sides, and the sign between them. In a chain, neighbours share a side."""

    left: Node
    sign: Token
    right: Node


@dataclass
class Remark:
    """The formulas in a clause such as "if a > 0" or "since A is symmetric"."""

    role: Role
    start: int
    end: int
    links: list[Link] = field(default_factory=list)
    bound: list[Node] = field(default_factory=list)  # the names after "for all"
    span: tuple[Node, Node, Node] | None = None  # the i, 1 and n of "i = 1, ..., n"
    is_trailing: bool = False  # no word opens it, so it may be a claim of its own


@dataclass
class Statement:
    """Chains of relations, joined by arrows if there are any. An empty one has only remarks."""

    members: list[list[list[Link]]] = field(default_factory=list)  # the chains between arrows
    arrows: list[Token] = field(default_factory=list)
    start: int = 0
    end: int = 0
    tokens: list[Token] = field(default_factory=list)  # from which the members are parsed
    remarks: list[Remark] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # words that may narrow what it claims
    is_consequence: bool = False  # "so" or the like joins it to the statement before
    leads_to_cases: bool = False  # the cases that follow go on from its last side
    opens_cases: bool = False  # so "otherwise" excludes no condition from before it
    error: IllFormed | None = None

    @property
    def links(self) -> list[Link]:
        return [link for member in self.members for chain in member for link in chain]

    def sides(self) -> Iterator[Node]:
        """Yield every formula once, those of the remarks too."""
        links = self.links + [link for remark in self.remarks for link in remark.links]
        yield from dict.fromkeys(side for link in links for side in (link.left, link.right))


@dataclass
class Passage:
    """A text as it was parsed."""

    text: str  # with its commands written out; every place refers to this
    dialect: Dialect
    statements: list[Statement]
    tags: list[tuple[int, str]]  # a place in each numbered row, and its number
    captions: list[tuple[int, str]]  # the same for the words in a last column, as LaTeX

    def sides(self) -> list[Node]:
        return [side for statement in self.statements for side in statement.sides()]


def chain_of(tokens: Sequence[Token], dialect: Dialect) -> list[Link]:
    """Return the links of `a = b < c`. A side that does not parse spoils only its own links."""
    cuts = [k for k, token in enumerate(tokens) if token.kind == "sign"]
    signs = [tokens[k] for k in cuts]
    edges = zip([-1, *cuts], [*cuts, len(tokens)], [*signs[:1], *signs], strict=False)
    sides = [parse(tokens[a + 1 : b], dialect, sign) for a, b, sign in edges]
    return [Link(*link) for link in zip(sides, signs, sides[1:], strict=False)]
