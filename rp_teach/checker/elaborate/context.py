"""What one formula is elaborated under, and what is learnt on the way."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple, TypeVar

from rp_teach.checker.elaborate.algebra import Builder, Placed
from rp_teach.checker.elaborate.choices import Choices
from rp_teach.checker.elaborate.rules import rewritten
from rp_teach.checker.elaborate.sizes import Unknowns, is_open, read_sizes, substituted
from rp_teach.checker.limits import spend
from rp_teach.checker.syntax import bounds
from rp_teach.checker.syntax import tree as t
from rp_teach.checker.syntax.dialects import LATEX, Dialect
from rp_teach.checker.syntax.errors import IllFormed, PastLimit, ambiguous
from rp_teach.checker.syntax.tree import Node
from rp_teach.checker.terms.claims import Givens
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import Size

T = TypeVar("T")
Build = TypeVar("Build", bound=Callable[..., Expr])
_TOO_LONG = f"written out, this passes the limit of {bounds.MAX_NODES:,} symbols"
_SERIAL = count()  # numbers the unknown sizes
_BUILDERS: dict[type, Callable[[Context, Any], Expr]] = {}


def builds(kind: type) -> Callable[[Build], Build]:
    """Register the function that builds a term from nodes of this kind."""

    def register(builder: Build) -> Build:
        _BUILDERS[kind] = builder
        return builder

    return register


class Extent(NamedTuple):
    nodes: int
    depth: int
    power: int
    operations: frozenset[str]
    variables: frozenset[str]


class Gauge:
    """Measures terms as they are built, visiting each shared part once.

    One gauge serves a whole derivation, or all the givens, and so bounds their total too.
    """

    def __init__(self) -> None:
        # Keyed by id, since comparing two equal terms costs their whole written-out size.
        self._known: dict[int, tuple[Expr, Extent]] = {}
        self._copied = 0

    def allow_copy(self, expr: Expr) -> None:
        """Count a definition that is about to be copied with other arguments."""
        self._copied += self.check(expr).nodes
        if self._copied > bounds.MAX_NODES:
            raise PastLimit(_TOO_LONG)

    def check(self, expr: Expr) -> Extent:
        """Return the extent of `expr`, or raise PastLimit."""
        if known := self._known.get(id(expr)):
            return known[1]
        spend()
        nodes, depth, power, operations = 1, 0, 1, frozenset[str]([expr.op])
        variables = frozenset([expr.data] if expr.op == "variable" else [])
        for part in map(self.check, expr.args):
            nodes, depth, power = nodes + part.nodes, max(depth, part.depth), max(power, part.power)
            operations, variables = operations | part.operations, variables | part.variables
        power *= max(expr.data, 1) if expr.op == "power" else 1
        extent = Extent(nodes, depth + 1, power, operations, variables)
        if max(extent.nodes, len(self._known)) > bounds.MAX_NODES:
            raise PastLimit(_TOO_LONG)
        if extent.depth > bounds.MAX_DEPTH:
            raise PastLimit(f"operations are nested past the limit of {bounds.MAX_DEPTH}")
        if extent.power > bounds.MAX_POWER:
            raise PastLimit(f"this power is past the limit of {bounds.MAX_POWER:,}")
        for n in expr.shape:
            is_long = n.degree > bounds.MAX_SIZE_FACTORS or len(n.terms) > bounds.MAX_SIZE_TERMS
            if is_long or n.height > bounds.MAX_SIZE**4:
                raise PastLimit("this matrix is past the limit on sizes")
        self._known[id(expr)] = (expr, extent)
        return extent


@dataclass(frozen=True)
class Scope:
    """What a formula is read under."""

    givens: Givens
    dialect: Dialect = LATEX
    gauge: Gauge = field(default_factory=Gauge)
    guesses: Unknowns | None = None  # the sizes being learnt, while the givens are guessed
    choices: Choices | None = None  # the readings being tried, while the givens are guessed
    is_guessed: bool = False  # the givens were guessed, so they do not say what depends on what
    indices: frozenset[str] = frozenset()  # those in the name that is being defined
    substitutions: list[tuple[Expr, tuple[str, ...]]] = field(default_factory=list)  # as in Givens


class Context(Builder):
    """Builds the terms of one expression or relation, under one set of choices."""

    def __init__(self, scope: Scope, choices: Choices) -> None:
        super().__init__(scope.guesses)
        self.scope, self.givens, self.gauge = scope, scope.givens, scope.gauge
        self.choices = choices
        self.notes: dict[str, None] = {}  # on how notation with several uses was read
        self.as_read: dict[Node, Node] = {}  # what to show for nodes that their shapes decided
        self.unsized: dict[str, tuple[Node, Size | None]] = {}  # each unknown size, and its default
        self._letters: dict[tuple[Node, str], str] = {}
        self._rewritten: dict[Node, Node] = {}
        self.bound: dict[str, Size] = {}  # the index of each sum that is open, with its range
        self.free: dict[str, Size] = {}  # the range of each index that no sum binds
        self.outside = set(scope.indices)  # free indices, with those that the first pass has met
        self.is_second_pass = False
        self.summed: set[str] = set()  # the indices of the sums so far on this side
        self.transposing: set[str] = set()  # T or t, where it can only be a transpose
        self.exponents: dict[str, IllFormed] = {}  # T or t, where it may be an exponent

    def with_sizes(self, build: Callable[[], T]) -> T:
        """Build once to learn the sizes that the text leaves out, and if there are any, again."""
        result = build()
        if self.unsized and not self.scope.guesses:
            self._settle_sizes()
            self.outside, self.is_second_pass = self.outside | self.free.keys(), True
            self.free, self.exponents, self.transposing = {}, {}, set()
            result = build()
        for letter, error in self.exponents.items():
            # A ^T may not be a power here and a transpose there. A ^t must be shown to be no power.
            if (letter in self.transposing) == (letter == "T"):
                raise error
        return result

    def _settle_sizes(self) -> None:
        self.unknowns.finish()
        for letter, (_, default) in self.unsized.items():
            if default and is_open(self.unknowns.value(Size.of(letter))):
                self.unknowns.equate(Size.of(letter), default)
                self.unknowns.finish()
        for letter, (node, _) in self.unsized.items():
            if is_open(self.unknowns.value(Size.of(letter))):
                advice = "give it limits" if isinstance(node, t.Prefix) else "add a subscript"
                message = f"the size of this does not follow from its place: {advice}"
                raise ambiguous(message).at(node)

    def unknown(self, node: Node, which: str = "", default: Size | None = None) -> Size:
        """Return a size of this node that is left to its place."""
        letter = self._letters.setdefault((node, which), f"?~{next(_SERIAL):012}")
        self.unsized[letter] = node, default
        if len(self.unsized) > bounds.MAX_UNSIZED:
            limit = f"{bounds.MAX_UNSIZED:,} symbols without a size"
            raise PastLimit(f"this is past the limit of {limit}")
        return self.unknowns.value(Size.of(letter))

    def sizes(self, node: Node | None) -> list[Size]:
        """Read the sizes in a subscript or in the limit of a sum."""
        sizes = [substituted(x, self.givens.size_names) for x in read_sizes(node)] if node else []
        for letter in (letter for size in sizes for letter in size.letters):
            if letter in self.bound:
                raise IllFormed(f"{letter} is the index of a sum, so it is not a size")
            if letter not in self.givens.sizes:
                raise IllFormed(f"{letter} is declared as a variable, so it is not a size")
        return sizes

    def rewrite(self, node: Node) -> Node:
        """Return a tree after the rules of reading."""
        if node not in self._rewritten:
            self._rewritten[node] = rewritten(node, self.givens, self.scope.dialect, self.choices)
        return self._rewritten[node]

    def build(self, node: Node) -> Expr:
        try:
            expr = _BUILDERS[type(node)](self, node)
            self.gauge.check(expr)
        except ValueError:
            with self.blame(node.start, node.end):
                raise
        return self.unknowns.settled(expr) if self.scope.guesses else expr

    def placed(self, node: Node) -> Placed:
        return Placed(self.build(node), node.start, node.end)

    def operand(self, node: Node, *loose: type) -> Placed:
        """Build an operand. Braces do not show on the page, so they may not act as brackets."""
        inner = t.bare(node)
        while isinstance(inner, t.Group) and inner.wrapper != "call":
            inner = t.bare(inner.inside)
            if isinstance(inner, loose):
                raise ambiguous("these braces do not show on the page: add round brackets").at(node)
        return self.placed(node)

    def variables(self, *exprs: Expr) -> set[str]:
        return {name for expr in exprs for name in self.gauge.check(expr).variables}

    def random_in(self, *exprs: Expr) -> set[str]:
        declarations = self.givens.declarations
        return {x for x in self.variables(*exprs) if "random" in declarations[x].properties}
