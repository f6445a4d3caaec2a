"""Well-shaped matrix expressions: the one thing that reader, prover and evaluator share.

Build expressions with the functions below, which check shapes. A scalar is a 1 x 1 matrix.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal


@dataclass(frozen=True, order=True)
class Size:
    """A positive integer times a product of size letters, which are kept sorted."""

    number: int = 1
    letters: tuple[str, ...] = ()

    def __mul__(self, other: Size) -> Size:
        return Size(self.number * other.number, tuple(sorted(self.letters + other.letters)))

    def __str__(self) -> str:
        parts = [str(self.number)] if self.number != 1 or not self.letters else []
        return "*".join([*parts, *self.letters])


Shape = tuple[Size, Size]
ONE = Size()
SCALAR: Shape = (ONE, ONE)

Op = Literal[
    "variable",  # data: its name in LaTeX
    "number",  # data: a Fraction
    "size",  # data: a size letter, used as a scalar
    "named",  # data: the name of a definition; the one argument is its body
    "identity",
    "ones",  # a column
    "zero",
    "add",
    "scale",  # a scalar times anything
    "matmul",
    "kron",
    "hadamard",
    "transpose",
    "inverse",  # of a square matrix, so also the reciprocal of a scalar
    "power",  # data: an int >= 0
    "size_power",  # a scalar to a polynomial in the sizes with integer coefficients
    "sqrt",  # the non-negative root of a scalar
    "trace",
    "vec",
    "det",
    "log",
    "differential",
    "gradient",  # of the scalar first argument in the variable that is the second
    "rank",
    "colsp",  # may only be a whole side of an equation; its shape is (rows, 1)
]


class ShapeError(ValueError):
    """The operands' shapes do not fit the operation."""


@dataclass(frozen=True)
class Expr:
    """An operation with its operands. Equal expressions compare and hash alike."""

    op: Op
    shape: Shape
    args: tuple[Expr, ...] = ()
    data: Any = None
    _hash: int = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_hash", hash((self.op, self.shape, self.args, self.data)))

    def __hash__(self) -> int:
        return self._hash

    @property
    def is_scalar(self) -> bool:
        return self.shape == SCALAR

    def walk(self) -> Iterator[Expr]:
        """Yield each distinct subexpression once, this one first."""
        seen, stack = set(), [self]
        while stack:
            if (node := stack.pop()) not in seen:
                seen.add(node)
                yield node
                stack.extend(reversed(node.args))


def describe(shape: Shape) -> str:
    return f"{shape[0]} x {shape[1]}"


def _same_shape(verb: str, *operands: Expr) -> Shape:
    first = operands[0].shape
    for other in operands[1:]:
        if other.shape != first:
            raise ShapeError(f"cannot {verb} {describe(first)} and {describe(other.shape)}")
    return first


def _square(what: str, a: Expr) -> Shape:
    if a.shape[0] != a.shape[1]:
        raise ShapeError(f"{what} needs a square matrix, not {describe(a.shape)}")
    return a.shape


def _scalar(what: str, a: Expr) -> Shape:
    if not a.is_scalar:
        raise ShapeError(f"{what} needs a scalar (1 x 1), not {describe(a.shape)}")
    return SCALAR


def variable(name: str, shape: Shape) -> Expr:
    return Expr("variable", shape, data=name)


def number(value: int | Fraction) -> Expr:
    return Expr("number", SCALAR, data=Fraction(value))


def size(letter: str) -> Expr:
    return Expr("size", SCALAR, data=letter)


def named(name: str, body: Expr) -> Expr:
    return Expr("named", body.shape, (body,), name)


def identity(n: Size) -> Expr:
    return Expr("identity", (n, n))


def ones(n: Size) -> Expr:
    return Expr("ones", (n, ONE))


def zero(shape: Shape) -> Expr:
    return Expr("zero", shape)


def add(*terms: Expr) -> Expr:
    return terms[0] if len(terms) == 1 else Expr("add", _same_shape("add", *terms), terms)


def scale(c: Expr, a: Expr) -> Expr:
    _scalar("a scale factor", c)
    return Expr("scale", a.shape, (c, a))


def negate(a: Expr) -> Expr:
    return scale(number(-1), a)


def subtract(a: Expr, b: Expr) -> Expr:
    return add(a, negate(b))


def matmul(*factors: Expr) -> Expr:
    for a, b in zip(factors, factors[1:], strict=False):
        if a.shape[1] != b.shape[0]:
            raise ShapeError(f"cannot multiply {describe(a.shape)} by {describe(b.shape)}")
    shape = (factors[0].shape[0], factors[-1].shape[1])
    return factors[0] if len(factors) == 1 else Expr("matmul", shape, factors)


def kron(a: Expr, b: Expr) -> Expr:
    return Expr("kron", (a.shape[0] * b.shape[0], a.shape[1] * b.shape[1]), (a, b))


def hadamard(a: Expr, b: Expr) -> Expr:
    return Expr("hadamard", _same_shape("take the entrywise product of", a, b), (a, b))


def transpose(a: Expr) -> Expr:
    return Expr("transpose", (a.shape[1], a.shape[0]), (a,))


def inverse(a: Expr) -> Expr:
    return Expr("inverse", _square("an inverse", a), (a,))


def power(a: Expr, exponent: int) -> Expr:
    base = inverse(a) if exponent < 0 else a
    return (
        base if abs(exponent) == 1 else Expr("power", _square("a power", a), (base,), abs(exponent))
    )


def size_power(a: Expr, exponent: Expr) -> Expr:
    return Expr("size_power", _scalar("a size as an exponent", a), (a, exponent))


def sqrt(a: Expr) -> Expr:
    return Expr("sqrt", _scalar("a square root", a), (a,))


def trace(a: Expr) -> Expr:
    _square("the trace", a)
    return Expr("trace", SCALAR, (a,))


def vec(a: Expr) -> Expr:
    return Expr("vec", (a.shape[0] * a.shape[1], ONE), (a,))


def det(a: Expr) -> Expr:
    _square("the determinant", a)
    return Expr("det", SCALAR, (a,))


def log(a: Expr) -> Expr:
    return Expr("log", _scalar("log", a), (a,))


def differential(a: Expr) -> Expr:
    return Expr("differential", a.shape, (a,))


def gradient(f: Expr, x: Expr) -> Expr:
    _scalar("a gradient", f)
    return Expr("gradient", x.shape, (f, x))


def rank(a: Expr) -> Expr:
    return Expr("rank", SCALAR, (a,))


def colsp(a: Expr) -> Expr:
    return Expr("colsp", (a.shape[0], ONE), (a,))


@dataclass(frozen=True)
class Equation:
    """Two sides of one shape, and the text that they were read from."""

    left: Expr
    right: Expr
    text: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        _same_shape("equate", self.left, self.right)


@dataclass(frozen=True)
class Declaration:
    """A variable, with its properties as typed and those that they imply."""

    variable: Expr
    properties: frozenset[str] = frozenset()
    text: str = field(default="", compare=False)


@dataclass(frozen=True)
class Givens:
    """What a claim may assume. Both mappings are keyed by name, in the order given."""

    declarations: dict[str, Declaration] = field(default_factory=dict)
    definitions: dict[str, Equation] = field(default_factory=dict)  # named(name, body) = body
    hypotheses: tuple[Equation, ...] = ()
    # Only reading needs the rest: the size letters met, and the arguments of definitions.
    sizes: frozenset[str] = frozenset()
    parameters: dict[str, tuple[str, ...]] = field(default_factory=dict)
