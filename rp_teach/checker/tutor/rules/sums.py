"""Entries, and sums over an index."""

from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import ONE
from rp_teach.checker.terms.structure import free_indices, replaced
from rp_teach.checker.tutor.lines import factors_of, spliced, term_of, tidy, times
from rp_teach.checker.tutor.records import Rule, Situation
from rp_teach.checker.tutor.rules import places
from rp_teach.checker.tutor.rules.linear import passed_inwards
from rp_teach.checker.tutor.rules.transposes import flip, neighbours


@Rule(
    "take constants out of the sum",
    places.SUMS,
    r"\sum_{i=1}^n (A x_i + b) = A \sum_{i=1}^n x_i + n b",
    "x_i, b : k x 1; A : k x k",
    "sum",
    "write it as one sum",
)
def linear(e: Expr, situation: Situation) -> Expr | None:
    a, index = e.args
    if index not in free_indices(a):
        return ex.scale(ex.count(index.shape[0]), a)
    if a.op == "matmul" and a.args == (index, ex.transpose(index)):
        return ex.identity(index.shape[0])
    if a.op == "entry" or (a.op == "sum" and a.args[1] == index):
        return None
    return passed_inwards(a, lambda x: index in free_indices(x), lambda x: ex.summation(x, index))


def _ending_in(e: Expr, index: Expr) -> tuple[Expr, Expr]:
    """Write an entry so that the index is its column. Return the matrix and its row."""
    A, row, column = e.args
    return (A, row) if column == index else (ex.transpose(A), column)


@Rule(
    "write the sum as a product",
    places.SUMS,
    r"\sum_{k=1}^n A_{ik} B_{kj} = [AB]_{ij}",
    "A, B : n x n",
    "sum",
    "write out the sum",
)
def contract(e: Expr, situation: Situation) -> Expr | None:
    a, index = e.args
    number, entries, factors = term_of(a)
    is_plain = all(x.op == "entry" and index not in free_indices(x.args[0]) for x in entries)
    if not (a.is_scalar and is_plain and number == 1) or factors:
        return None
    counts = [x.args[1:].count(index) for x in entries]
    if counts == [2]:
        return ex.trace(entries[0].args[0])
    if counts not in ([1], [1, 1]):
        return None
    sides = [_ending_in(x, index) for x in entries]
    ones = ex.transpose(ex.ones(index.shape[0])), ex.unit(1, ONE)
    (A, row), (B, column) = sides if sides[1:] else (sides[0], ones)
    B = B.args[0] if B.op == "transpose" else ex.transpose(B)
    return ex.entry(ex.matmul(A, B), row, column)


_ENTRY = "take the entry"


@Rule(_ENTRY, places.SUMS, r"[A^\top]_{ij} = A_{ji}", "A : m x n", "entry", _ENTRY)
def entry(e: Expr, situation: Situation) -> Expr | None:
    A, row, column = e.args
    if A.op == "transpose":
        return ex.entry(A.args[0], column, row)
    factors = factors_of(A)
    for k in (k for k, x in enumerate(factors[:-1], 1) if x.shape[1] == ONE):
        u, v, one = ex.matmul(*factors[:k]), ex.matmul(*factors[k:]), ex.unit(1, ONE)
        return ex.scale(ex.entry(u, row, one), ex.entry(v, one, column))
    if A.op == "hadamard":
        return times(*(ex.entry(x, row, column) for x in A.args))
    return ex.number(1) if A.op == "ones" or (A.op == "identity" and row == column) else None


def _columns(e: Expr, situation: Situation) -> tuple[Expr, Expr] | None:
    """Return the index and the columns of a matrix that is a sum of columns, each times its e'."""
    whole = e.args[0] if e.op == "transpose" else e
    if whole.op != "sum":
        return None
    term, index = term_of(whole.args[0]), whole.args[1]
    factors = term.factors if whole is e else tuple(flip(x, situation) for x in term.factors[::-1])
    is_row = factors[-1:] == (ex.transpose(index),)
    return (index, times(term.coefficient, *factors[:-1])) if is_row else None


@Rule(
    "multiply columns by rows",
    places.SUMS,
    r"[a_1, \dots, a_k] [b_1, \dots, b_k]^\top = \sum_{i=1}^k a_i b_i^\top",
    "a_i, b_i : n x 1",
    "matmul",
    "write the sum as columns times rows",
)
def columns_by_rows(e: Expr, situation: Situation) -> Expr | None:
    for k, a, b in neighbours(e):
        left = _columns(a, situation)
        right = _columns(b.args[0] if b.op == "transpose" else ex.transpose(b), situation)
        if left and b.op == "unit":
            return spliced(e.args, k, 2, replaced(left[1], {left[0]: b}))
        if left and right and left[0] not in free_indices(b):
            row = flip(tidy(replaced(right[1], {right[0]: left[0]})), situation)
            return spliced(e.args, k, 2, ex.summation(times(left[1], row), left[0]))
    return None
