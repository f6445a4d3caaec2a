"""Relations between expressions, what a claim may assume, and the question that a step asks."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from rp_teach.checker.terms.expr import Expr, ShapeError, function_name, subtract
from rp_teach.checker.terms.sizes import Size, describe

# Between square matrices, A <= B says that B - A is symmetric and positive semidefinite, and A < B
# that it is positive definite. Between column spaces, <= is inclusion. A != B says that some
# entry differs.
Sign = Literal["=", "!=", "<=", "<"]


@dataclass(frozen=True)
class Relation:
    """Two sides of one shape, and the text that they were read from.

    It speaks of every value of each free index, and of almost every outcome of what is random.
    A hypothesis goes on holding as the variables move, unless it `is_local`, as "if X = I" is.
    """

    left: Expr
    right: Expr
    sign: Sign = "="
    text: str = field(default="", compare=False, kw_only=True)
    is_local: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        left, right = self.left.shape, self.right.shape
        if left != right:
            verb = "equate" if self.sign == "=" else "compare"
            raise ShapeError(f"cannot {verb} {describe(left)} and {describe(right)}")
        if self.sign in ("<=", "<") and left[0] != left[1] and self.left.op != "colsp":
            raise ShapeError(f"an order needs scalars or square matrices, not {describe(left)}")

    @property
    def sides(self) -> tuple[Expr, Expr]:
        return self.left, self.right

    @property
    def difference(self) -> Expr:
        """Left less right for = and !=. For an order, the larger side less the smaller."""
        left, right = self.sides
        return subtract(left, right) if self.sign in ("=", "!=") else subtract(right, left)


@dataclass(frozen=True)
class Declaration:
    """A variable, with its properties as typed and those that they imply.

    A family has one member for each value of its indices, which run from 1 to the `ranges`. Each
    member has the variable's shape and properties, and expressions reach it only by `member`.
    """

    variable: Expr
    properties: frozenset[str] = frozenset()
    text: str = field(default="", compare=False)
    ranges: tuple[Size, ...] = ()
    is_placeholder: bool = False  # It stands for a function without a formula, or its parameter.


@dataclass(frozen=True)
class Normal:
    """A random column has a normal distribution. Its mean and variance are not random."""

    variable: Expr
    mean: Expr
    variance: Expr
    text: str = field(default="", compare=False)


@dataclass(frozen=True)
class Quantifier:
    """The "for all x, y" or "for all x in C" of a given. Nothing is known of such a set."""

    names: frozenset[str]
    domain: str = ""


@dataclass(frozen=True)
class Givens:
    """What a claim may assume. Both mappings are keyed by name, in the order given."""

    declarations: dict[str, Declaration] = field(default_factory=dict)
    definitions: dict[str, Relation] = field(default_factory=dict)  # named(name, body) = body
    hypotheses: tuple[Relation, ...] = ()
    normals: tuple[Normal, ...] = ()
    independent: tuple[tuple[str, ...], ...] = ()  # groups of mutually independent variables
    law_letters: frozenset[str] = frozenset()  # those in the subscripts of moments
    # Hypotheses "for all". Those over a set are missing above, since they serve only some steps.
    general: tuple[tuple[Quantifier, Relation], ...] = ()
    # Only reading needs the rest.
    sizes: frozenset[str] = frozenset()  # the size letters met
    parameters: dict[str, tuple[str, ...]] = field(default_factory=dict)  # of definitions
    # Each formula that a given has put values into, and the variables that they replaced.
    substitutions: tuple[tuple[Expr, tuple[str, ...]], ...] = ()
    size_names: dict[str, Size] = field(default_factory=dict)  # as in n := n_1 + n_2
    indices: frozenset[str] = frozenset()  # the letters that are used as indices
    open_ranges: frozenset[str] = frozenset()  # sizes of families that no sum has fixed yet
    neighbours: frozenset[str] = frozenset()  # such as x_{k+1}, which only a declared x_k gives
    starts: frozenset[str] = frozenset()  # the lower limits of sums, with "" for one that has none
    layout: str = ""  # of derivatives: "numerator" or "denominator", if a given says so
    flat: frozenset[str] = frozenset()  # the columns that are 1-D arrays, as in x : (n,)
    laws: frozenset[str] = frozenset()  # the subscripts met on expectations

    @property
    def all_hypotheses(self) -> tuple[Relation, ...]:
        """With those over a set. They serve only some steps, but tie their variables in all."""
        return tuple(dict.fromkeys([*self.hypotheses, *(x for _, x in self.general)]))

    @property
    def functions(self) -> list[str]:
        """The defined names that are functions without a formula."""
        calls = ((f, x.right) for f, x in self.definitions.items() if x.right.op == "call")
        return [f for f, call in calls if function_name(call.args[0]) == f]


@dataclass(frozen=True)
class Problem:
    """A claim that is to follow from premises.

    `first` is its side that was written first, and `origin` the first expression of its chain.
    """

    claim: Relation
    givens: Givens
    premises: tuple[Relation, ...] = ()
    first: Expr | None = field(default=None, kw_only=True)
    origin: Expr | None = field(default=None, kw_only=True)
    is_exact: bool = field(default=False, kw_only=True)  # No negligible set may be left out.

    @property
    def relations(self) -> list[Relation]:
        return [self.claim, *self.premises, *self.givens.hypotheses]
