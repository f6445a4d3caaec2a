"""Block matrices."""

from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.expr import Expr, with_operands
from rp_teach.checker.terms.sizes import Size
from rp_teach.checker.tutor import lines as ln
from rp_teach.checker.tutor.lines import term_of, times
from rp_teach.checker.tutor.records import Rule, Situation
from rp_teach.checker.tutor.rules import places
from rp_teach.checker.tutor.rules.transposes import neighbours

_GIVEN = "A : n x n, invertible; B : n x m; C : m x n; D : m x m"


def _matrix(rows: str) -> str:
    return rf"\begin{{bmatrix}} {rows} \end{{bmatrix}}"


_WHOLE = _matrix(r"A & B \\ C & D")


def _rows(e: Expr) -> list[tuple[Expr, ...]]:
    return ex.block_rows(e) if e.op == "block" else [(e,)]


def _cuts(e: Expr) -> tuple[list[Size], list[Size]]:
    return [row[0].shape[0] for row in _rows(e)], [a.shape[1] for a in _rows(e)[0]]


def _identity(sizes: list[Size]) -> Expr:
    places = range(len(sizes))
    return ex.block(
        [
            [ex.identity(sizes[i]) if i == j else ex.zero((sizes[i], sizes[j])) for j in places]
            for i in places
        ]
    )


@Rule(
    "multiply block by block",
    places.BLOCKS,
    _matrix("A & B") + _matrix(r"B \\ D") + " = AB + BD",
    _GIVEN,
    "matmul scale kron",
    "factor the block matrix",
)
def block_product(e: Expr, situation: Situation) -> Expr | None:
    if e.op == "matmul":
        for k, a, b in neighbours(e):
            if "block" in (a.op, b.op) and _cuts(a)[1] == _cuts(b)[0]:
                columns = list(zip(*_rows(b), strict=True))
                rows = [[ex.add(*map(ex.matmul, row, x)) for x in columns] for row in _rows(a)]
                return ln.spliced(e.args, k, 2, ex.block(rows))
    elif e.op == "kron" and e.args[0].op == "block":
        return ex.block([[ex.kron(a, e.args[1]) for a in row] for row in _rows(e.args[0])])
    elif e.op == "scale" and [x.op for x in term_of(e).factors] == ["block"]:
        (whole,), c = term_of(e).factors, term_of(e).coefficient
        return with_operands(whole, [times(c, a) for a in whole.args])
    return None


@Rule(
    "add block by block",
    places.BLOCKS,
    _matrix("A & B") + "+" + _matrix("I & B") + "=" + _matrix("A + I & B + B"),
    _GIVEN,
    "add",
)
def block_sum(e: Expr, situation: Situation) -> Expr | None:
    for first in (a for a in e.args if a.op == "block"):
        heights, widths = _cuts(first)
        for k, other in enumerate(e.args):
            term = term_of(other)
            if not term.factors and heights == widths:
                other = _identity(heights)
                other = with_operands(other, [ex.scale(term.coefficient, a) for a in other.args])
            if k != (own := e.args.index(first)) and _cuts(other) == (heights, widths):
                both = with_operands(first, list(map(ex.add, first.args, other.args)))
                return ex.add(*(both if j == own else a for j, a in enumerate(e.args) if j != k))
    return None


_READ = "read the blocks as one matrix"


@Rule(_READ, places.BLOCKS, _matrix(r"I_n & 0 \\ 0 & I_m") + " = I", on="block")
def plain_blocks(e: Expr, situation: Situation) -> Expr | None:
    if all(map(ln.is_zero, e.args)):
        return ex.zero(e.shape)
    heights, widths = _cuts(e)
    is_identity = heights == widths and e == ln.tidy(_identity(heights))
    return ex.identity(e.shape[0]) if is_identity else None


@Rule(
    "use the diagonal blocks",
    places.BLOCKS,
    r"\det" + _matrix(r"A & B \\ 0 & D") + r" = \det(A) \det(D)",
    _GIVEN,
    "det trace",
    "use the diagonal blocks",
)
def diagonal_blocks(e: Expr, situation: Situation) -> Expr | None:
    (a,) = e.args
    if a.op != "block" or _cuts(a)[0] != _cuts(a)[1]:
        return None
    rows = _rows(a)
    diagonal = [row[k] for k, row in enumerate(rows)]
    if e.op == "trace":
        return ex.add(*map(ex.trace, diagonal))
    below = [x for k, row in enumerate(rows) for x in row[:k]]
    above = [x for k, row in enumerate(rows) for x in row[k + 1 :]]
    is_triangular = all(map(ln.is_zero, below)) or all(map(ln.is_zero, above))
    return times(*map(ex.det, diagonal)) if is_triangular else None


@Rule(
    "clear a block by elimination",
    places.BLOCKS,
    rf"\det {_WHOLE} = \det" + _matrix(r"A & B \\ 0 & D - C A^{-1} B"),
    _GIVEN,
    "det",
    "undo an elimination",
)
def eliminate(e: Expr, situation: Situation) -> Expr | None:
    (a,) = e.args
    if a.op != "block" or (len(a.args), a.data) != (4, 2) or _cuts(a)[0] != _cuts(a)[1]:
        return None
    A, B, C, D = a.args
    inverted = {x.args[0] for x in (situation.goal or e).walk() if x.op == "inverse"}
    if D in inverted and A not in inverted:
        rest = ln.minus(A, times(B, ln.reciprocal(D), C))
        return ex.det(ex.block([[rest, ex.zero(B.shape)], [C, D]]))
    rest = ln.minus(D, times(C, ln.reciprocal(A), B))
    return ex.det(ex.block([[A, B], [ex.zero(C.shape), rest]]))
