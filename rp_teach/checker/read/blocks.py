"""Block matrices, lists with dots, and diag."""

from __future__ import annotations

from itertools import pairwise

from rp_teach.checker.read.algebra import is_zero
from rp_teach.checker.read.bounds import MAX_BLOCKS
from rp_teach.checker.read.errors import IllFormed, PastLimit, ambiguous
from rp_teach.checker.read.grammar import Part, head, kind, span
from rp_teach.checker.read.indices import Indices
from rp_teach.checker.read.sizes import is_open
from rp_teach.checker.read.tokens import Token
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import ONE, SCALAR, Size, describe


def _known(sizes: list[Size]) -> Size:
    return min(sizes, key=is_open)


def _could_multiply(a: Expr, b: Expr) -> bool:
    inner = a.shape[1], b.shape[0]
    return a.is_scalar or b.is_scalar or inner[0] == inner[1] or any(map(is_open, inner))


def _check_count(count: int) -> None:
    if count > MAX_BLOCKS:
        raise PastLimit(f"this is past the limit of {MAX_BLOCKS} blocks in a row or a column")


class Blocks(Indices):
    def _empty(self, cell: Part) -> Expr:
        return e.number(0)

    def _cell(self, tree: Part) -> Expr:
        """Build a block. A 0 has the size of its row and column."""
        if not is_zero(expr := self.build(tree)):
            return expr
        zero = Token("NUMBER", "0", *span(tree))
        shape = self.unknown(zero, "rows"), self.unknown(zero, "columns")
        return expr if shape == SCALAR else e.zero(shape)

    def _blocks(self, opening: Part, *parts: Part) -> Expr:
        rows = [[self._cell(parts[0])]]
        for separator, tree in zip(parts[1:-1:2], parts[2::2], strict=True):
            rows += [[]] * (separator.type == "DOWN")
            rows[-1] = [*rows[-1], self._cell(tree)]
            _check_count(max(len(rows), len(rows[-1])))
        if len({len(row) for row in rows}) > 1:
            return e.block(rows)
        first, *others = rows[0]
        is_spaced = parts[1].type == "COMMA" and not parts[1].value.value
        if is_spaced and all(_could_multiply(a, b) for a, b in pairwise(rows[0])):
            raise ambiguous("this may be a product or a row of blocks: write [AB] or [A, B]")
        is_pair = opening.value.value == "(" and len(rows) == len(others) == 1
        if is_pair and first.shape == others[0].shape and first.shape[1] == ONE != first.shape[0]:
            raise ambiguous(
                r"(x, y) may be an inner product: write [x, y], or \langle x, y \rangle"
            )
        heights = [_known([a.shape[0] for a in row]) for row in rows]
        widths = [_known([a.shape[1] for a in column]) for column in zip(*rows, strict=True)]
        return e.block(
            [
                [self.fit(a, (height, width)) for a, width in zip(row, widths, strict=True)]
                for row, height in zip(rows, heights, strict=True)
            ]
        )

    def _run(self, sign: Part, general: Part, is_diagonal: bool = False) -> Expr:
        """Return u_1, ..., u_r side by side, stacked or on a diagonal, as a sum over its index."""
        token: Token = sign.value
        letter, (size,) = token.below[0].name, self.sizes(token.above) or [self.unknown(token)]
        is_stacked = token.value == "DOWN"
        if not token.above and (item := self.build(general)).is_scalar:  # 1, ..., 1
            ones = e.ones(size) if is_stacked else e.transpose(e.ones(size))
            whole = e.identity(size) if is_diagonal else ones
            return e.zero(whole.shape) if is_zero(item) else e.scale(item, whole)

        def term() -> Expr:
            item, unit = self.build(general), e.unit(letter, size)
            place = unit if is_stacked else e.transpose(unit)
            place = e.matmul(unit, place) if is_diagonal else place
            if item.is_scalar:
                return e.scale(item, place)
            if is_diagonal or item.shape[not is_stacked] != ONE:
                return e.kron(place, item)
            return e.matmul(place, item) if is_stacked else e.matmul(item, place)

        return self.over(letter, size, term)

    def diag(self, argument: Part) -> Expr:
        """Read diag of a column or a row, of a square matrix, or of a list of blocks."""
        parts = argument.children[1:-1] if kind(argument) in ("bracket", "blocks") else [argument]
        is_list = all(separator.type == "COMMA" for separator in parts[1::2])
        if is_list and (parts[1:] or (kind(parts[0]) == "run" and head(parts[0]).value == "COMMA")):
            _check_count(len(parts[::2]))
            items = [
                self._run(part.children[0], part.children[1], True)
                if kind(part) == "run"
                else self.build(part)
                for part in parts[::2]
            ]
            rows = [
                [b if i == j else e.zero((a.shape[0], b.shape[1])) for j, b in enumerate(items)]
                for i, a in enumerate(items)
            ]
            return e.block(rows) if items[1:] else items[0]
        a = self.build(argument)
        if ONE in a.shape:
            return e.diag(a if a.shape[1] == ONE else e.transpose(a))
        if (a := self.square(a)).shape[0] != a.shape[1]:
            message = f"diag needs a column or a square matrix, not {describe(a.shape)}"
            raise IllFormed(message, shapes=(a.shape,))
        return e.diagonal(a)
