"""The bridge to sympy's matrix expressions, in both directions. No text is ever evaluated."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from typing import Any

import sympy
from sympy.assumptions import AppliedPredicate

from rp_teach.checker.read.algebra import Algebra, Placed
from rp_teach.checker.read.bounds import MAX_DEPTH, MAX_SIZE, MAX_SIZE_FACTORS, Gauge
from rp_teach.checker.read.declarations import with_implied
from rp_teach.checker.read.errors import IllFormed, PastLimit
from rp_teach.checker.read.givens import read_givens
from rp_teach.checker.read.printing import to_latex
from rp_teach.checker.read.scanner import inline_tokens
from rp_teach.checker.read.tokens import kinds
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.claims import Declaration, Givens, Relation
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import SCALAR, Shape, Size


class Vec(sympy.MatrixExpr):
    """The columns of a matrix, stacked. sympy has no such operation for symbolic sizes."""

    @property
    def shape(self) -> tuple[sympy.Expr, sympy.Expr]:
        return self.args[0].rows * self.args[0].cols, sympy.S.One

    def _entry(self, i: sympy.Expr, j: sympy.Expr, **hints: Any) -> sympy.Expr:
        return self.args[0][i % self.args[0].rows, i // self.args[0].rows]

    def _latex(self, printer: Any) -> str:
        return rf"\operatorname{{vec}}\left({printer.doprint(self.args[0])}\right)"


_UNARY: dict[type, Callable[[Expr], Expr]] = {
    sympy.Transpose: e.transpose,
    sympy.Adjoint: e.transpose,  # Entries are real.
    sympy.Trace: e.trace,
    sympy.Determinant: e.det,
    sympy.log: e.log,
    Vec: e.vec,
}
_SYMBOLS = (sympy.Symbol, sympy.MatrixSymbol)
# The kinds of real scalar that the checker has, and the sympy assumptions that say the same.
_SCALARS = {"positive": "positive", "nonzero": "nonzero", "nonnegative": "positive semidefinite"}
_PREDICATES = "symmetric invertible orthogonal diagonal positive_definite positive nonzero"


def _name(symbol: sympy.Basic) -> str:
    """Return a symbol's name in the checker: `Lambda` is `\\Lambda`, and `weights` is itself."""
    for spelling in (symbol.name, sympy.latex(sympy.Symbol(symbol.name))):
        if kinds(tokens := inline_tokens(spelling)) == ["NAME"]:
            return tokens[0].name
    return str(symbol.name)


def _size(size: sympy.Expr) -> Size:
    number, rest = size.as_coeff_Mul()
    powers = {} if rest == 1 else rest.as_powers_dict()
    counts = [number, *powers.values()]
    if not all(n.is_Integer and n > 0 for n in map(sympy.Add, counts)) or not all(
        letter.is_Symbol for letter in powers
    ):
        raise IllFormed(f"a size is a letter, a positive integer or a product, not {size}")
    if number > MAX_SIZE or sum(powers.values()) > MAX_SIZE_FACTORS:
        raise PastLimit(f"a size may be at most {MAX_SIZE:,}: {size} is past the limit")
    letters = [_name(letter) for letter, count in powers.items() for _ in range(count)]
    return Size.sum([(letters, int(number))])


def _shape(node: sympy.Basic) -> Shape:
    return (_size(node.rows), _size(node.cols)) if node.is_Matrix else SCALAR


def _nodes(roots: Iterable[Any]) -> list[sympy.Basic]:
    """Return every distinct part, level by level, so that depth is refused before it is met."""
    found: dict[int, sympy.Basic] = {}
    level = [root for root in roots if isinstance(root, sympy.Basic)]
    for _ in range(MAX_DEPTH):
        found |= {id(node): node for node in level}
        level = list({id(arg): arg for node in level for arg in node.args}.values())
        if not level:
            return list(found.values())
    raise PastLimit(f"operations are nested past the limit of {MAX_DEPTH}")


def _scalar_properties(symbol: sympy.Symbol) -> list[str]:
    for assumption in (*_SCALARS, "real"):
        if symbol.assumptions0 == sympy.Symbol("x", **{assumption: True}).assumptions0:
            return [_SCALARS[assumption]] if assumption in _SCALARS else []
    if symbol.assumptions0 != sympy.Symbol("x").assumptions0:
        raise IllFormed(f"{symbol} may be real, positive, nonnegative or nonzero, and nothing else")
    return []


def _givens(nodes: list[sympy.Basic], lines: list[str]) -> Givens:
    """Let each symbol declare itself, beside the givens that were written out."""
    symbols: dict[str, sympy.Basic] = {}
    for node in nodes:
        if isinstance(node, _SYMBOLS) and symbols.setdefault(_name(node), node) != node:
            raise IllFormed(f"two different symbols are both called {_name(node)}")
    shapes = [_shape(node) for node in nodes if isinstance(node, sympy.MatrixExpr)]
    sizes = frozenset(letter for shape in shapes for size in shape for letter in size.letters)
    # The language may lack the names, so the variables go in as they are.
    known = {
        name: Declaration(
            e.variable(name, _shape(symbol)),
            with_implied(frozenset([] if symbol.is_Matrix else _scalar_properties(symbol)), SCALAR),
        )
        for name, symbol in sorted(symbols.items())
        if name not in sizes
    }
    return read_givens(lines, Givens(known, sizes=sizes))


class _Importer(Algebra):
    def __init__(self, givens: Givens) -> None:
        super().__init__("")
        self.givens, self.gauge = givens, Gauge()

    def parts(self, nodes: Iterable[Any]) -> list[Placed]:
        return [Placed(self.convert(node), 0, 0) for node in nodes]

    def equation(self, left: Any, right: Any) -> Relation:
        a, b = self.alike(self.parts([left, right]), Relation)
        return Relation(a, b, text=f"{to_latex(a)} = {to_latex(b)}")

    def convert(self, node: Any) -> Expr:
        with self.blame(0, 0):
            expr = self._convert(node)
        self.gauge.check(expr)
        return expr

    def _convert(self, node: Any) -> Expr:
        if isinstance(node, int | Fraction | sympy.Rational):
            return e.number(Fraction(node.numerator, node.denominator))
        if isinstance(node, sympy.Float):
            return e.number(Fraction(str(node)))
        if isinstance(node, _SYMBOLS):
            name = _name(node)
            if name in self.givens.definitions:
                return self.givens.definitions[name].left
            declaration = self.givens.declarations.get(name)
            return declaration.variable if declaration else e.size(name)
        if isinstance(node, sympy.Identity):
            return e.identity(_size(node.rows))
        if isinstance(node, sympy.ZeroMatrix):
            return e.zero(_shape(node))
        if isinstance(node, sympy.OneMatrix):
            rows, columns = map(e.ones, _shape(node))
            return rows if columns.is_scalar else e.matmul(rows, e.transpose(columns))
        if isinstance(node, sympy.Add):
            return e.add(*self.alike(self.parts(node.args), e.add))
        if isinstance(node, sympy.Mul):
            return self.product(self.parts(node.args))
        if isinstance(node, sympy.Pow | sympy.MatPow):
            return self.power(self.convert(node.base), self.convert(node.exp))
        if isinstance(node, sympy.KroneckerProduct | sympy.HadamardProduct):
            join = e.kron if isinstance(node, sympy.KroneckerProduct) else e.hadamard
            return reduce(join, map(self.convert, node.args))
        if type(node) in _UNARY and len(node.args) == 1:
            return _UNARY[type(node)](self.convert(node.args[0]))
        if isinstance(node, sympy.matrices.expressions.matexpr.MatrixElement):
            matrix = self.convert(node.parent)
            if matrix.is_scalar:
                return matrix
        if isinstance(node, sympy.Derivative) and len(node.variables) == 1:
            x = self.convert(node.variables[0])
            if x.op == "variable":
                return e.gradient(self.convert(node.expr), x)
        raise IllFormed(f"sympy's {type(node).__name__} is not part of the checker's language")


def _as_given(fact: AppliedPredicate) -> str:
    subject = fact.arguments[0]
    if fact.function.name not in _PREDICATES.split() or not isinstance(subject, _SYMBOLS):
        raise IllFormed(f"{fact} is not a property that the checker has")
    return f"{_name(subject)} : {fact.function.name}"


def from_sympy(claim: Any, given: Iterable[Any] | str = ()) -> tuple[Relation | Expr, Givens]:
    """Read an `Eq`, a pair (left, right) or an expression. Its symbols declare themselves.

    `given` adds properties and hypotheses: strings, equations, or facts such as `Q.symmetric(A)`.
    """
    facts = [given] if isinstance(given, str | sympy.Basic) else list(given)
    if any(isinstance(x, bool | sympy.logic.boolalg.BooleanAtom) for x in [claim, *facts]):
        raise IllFormed("sympy has already made this True or False: use Eq(a, b, evaluate=False)")
    parts = (
        list(claim.args if isinstance(claim, sympy.Eq) else claim)
        if isinstance(claim, sympy.Eq | tuple | list)
        else [claim]
    )
    if len(parts) not in (1, 2):
        raise IllFormed(f"an equation has two sides, not {len(parts)}")
    equations = [fact for fact in facts if isinstance(fact, sympy.Eq)]
    lines = [
        _as_given(fact) if isinstance(fact, AppliedPredicate) else fact
        for fact in facts
        if not isinstance(fact, sympy.Eq)
    ]
    givens = _givens(_nodes([*parts, *facts]), lines)
    importer = _Importer(givens)
    hypotheses = tuple(importer.equation(*equation.args) for equation in equations)
    read = importer.equation(*parts) if len(parts) == 2 else importer.convert(parts[0])
    return read, replace(givens, hypotheses=givens.hypotheses + hypotheses)


def to_sympy(expr: Expr, like: Any = None) -> sympy.Expr:
    """Return `expr` in sympy, with definitions written out. What is 1 x 1 becomes a scalar.

    vec is `Vec`, and the differential of X is a symbol named dX. Symbols that occur in the
    sympy expression `like` are used again, with their own names and assumptions.
    """
    own = {_name(node): node for node in _nodes([like]) if isinstance(node, _SYMBOLS)}

    def size(n: Size) -> sympy.Expr:
        return sum(sympy.Mul(k, *(own.get(x, sympy.Symbol(x)) for x in t)) for t, k in n.terms)

    def symbol(name: str, shape: Shape) -> sympy.Expr:
        if shape != SCALAR:
            return own.get(name, sympy.MatrixSymbol(sympy.core.symbol.Str(name), *map(size, shape)))
        found = own.get(name, sympy.Symbol(name))
        return sympy.Trace(found) if found.is_Matrix else found

    def convert(node: Expr) -> sympy.Expr:
        inner, order = node, 0
        while inner.op == "differential":
            inner, order = inner.args[0], order + 1
        if inner.op in ("variable", "size"):
            return symbol("d" * order + inner.data, node.shape)
        if node.op in ("identity", "ones", "zero"):
            rows, columns = map(size, node.shape)
            if node.is_scalar:
                return sympy.Integer(node.op != "zero")
            if node.op == "identity":
                return sympy.Identity(rows)
            return (sympy.OneMatrix if node.op == "ones" else sympy.ZeroMatrix)(rows, columns)
        return _export(node, [convert(arg) for arg in node.args])

    return convert(expr)


def _export(node: Expr, args: list[sympy.Expr]) -> sympy.Expr:
    """Apply the operation of `node` to operands that are already in sympy."""
    op, has_scalar = node.op, any(arg.is_scalar for arg in node.args)
    if op == "number":
        return sympy.Rational(node.data.numerator, node.data.denominator)
    if op == "named" or (has_scalar and op in ("transpose", "trace", "det", "vec")):
        return args[0]
    if op == "add":
        return reduce(operator.add, args)
    if op in ("scale", "matmul") or (has_scalar and op in ("kron", "hadamard")):
        product = reduce(operator.mul, args)
        return sympy.Trace(product) if node.is_scalar and product.is_Matrix else product
    if op in ("inverse", "power", "size_power"):
        exponent = -1 if op == "inverse" else node.data if op == "power" else args[1]
        return args[0] ** exponent if has_scalar or op == "power" else sympy.Inverse(args[0])
    constructors = {
        "kron": sympy.KroneckerProduct,
        "hadamard": sympy.HadamardProduct,
        "transpose": sympy.Transpose,
        "trace": sympy.Trace,
        "det": sympy.Determinant,
        "log": sympy.log,
        "sqrt": sympy.sqrt,
        "vec": Vec,
    }
    if op not in constructors:
        raise ValueError(f"sympy has no form for {to_latex(node)}")
    return constructors[op](*args)
