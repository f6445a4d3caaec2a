"""Read sizes such as N*T, and work out those that are left to their place, as in a bare I."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, reduce
from math import isqrt
from operator import and_, mul

from rp_teach.checker.read.bounds import MAX_BRACKETS, MAX_SIZE, MAX_SIZE_FACTORS, MAX_SIZE_TERMS
from rp_teach.checker.read.errors import IllFormed, PastLimit
from rp_teach.checker.read.names import is_declared
from rp_teach.checker.read.tokens import Token, everywhere, kinds, partner
from rp_teach.checker.terms.claims import Givens
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import NONE, ONE, Size

_FORM = "a size is made of letters and positive integers, as in n, N*T or n - k"


def bounded(size: Size) -> Size:
    if size.height > MAX_SIZE or size.degree > MAX_SIZE_FACTORS or len(size.terms) > MAX_SIZE_TERMS:
        limits = f"{MAX_SIZE:,}, with {MAX_SIZE_FACTORS} letters in a term"
        raise PastLimit(f"a size may be at most {limits}: this one is past the limit")
    return size


def _polynomial(tokens: Sequence[Token], depth: int = 0) -> Size:
    total, factors, sign, position = NONE, list[Size](), ONE, 0
    while position < len(tokens) and depth < MAX_BRACKETS:
        token, end = tokens[position], position
        exponent = "".join(t.value for t in tokens[position + 2 : position + 4])
        if token.kind in ("PLUS", "MINUS") and factors:
            total += reduce(lambda a, b: bounded(a * b), factors, sign)
            factors, sign = [], ONE if token.kind == "PLUS" else NONE - ONE
        elif token.kind == "NAME" and not token.mark:
            is_primed = position + 1 < len(tokens) and tokens[position + 1].mark == "'"
            factors.append(Size.of(token.name + "'" * is_primed))
            end += is_primed
        elif token.bare:
            factors.extend(Size.of(letter) for letter in token.bare)
        elif token.kind == "NUMBER" and token.value.isdigit() and int(token.value) > 0:
            factors.append(Size.of(int(token.value)))
        elif token.kind in ("OPEN", "LBRACE") and (end := partner(tokens, position)) < len(tokens):
            factors.append(_polynomial(tokens[position + 1 : end], depth + 1))
        elif token.kind == "POWER" and factors and exponent.isdigit() and int(exponent):
            factors.extend([factors[-1]] * min(int(exponent) - 1, MAX_SIZE_FACTORS))
            end += 3
        elif token.kind != "TIMES" or not factors or position + 1 == len(tokens):
            raise IllFormed(_FORM)
        position = end + 1
    if not factors:
        raise IllFormed(_FORM)
    return bounded(total + reduce(lambda a, b: bounded(a * b), factors, sign))


def is_possible(size: Size) -> bool:
    """Could this be 1 or more?"""
    return any(coefficient > 0 for _, coefficient in size.terms)


def read_size(tokens: Sequence[Token], text: str, at: int) -> Size:
    """Read a polynomial in letters and positive integers: N*T, NT, 2n, n^2, N(T - 1)."""
    if not tokens:
        raise IllFormed("a size is missing here", text, at)
    try:
        if not is_possible(size := _polynomial(tokens)):
            raise IllFormed(_FORM)
    except IllFormed as error:
        raise type(error)(error.message, text, tokens[0].start, tokens[-1].end) from None
    return size


def read_sizes(tokens: Sequence[Token], text: str, at: int, between: str = r"\times") -> list[Size]:
    """Read the sizes that `between` separates, as in `m \\times n`."""
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.name == between:
            parts.append([])
        else:
            parts[-1].append(token)
    return [read_size(part, text, at) for part in parts]


def substituted(size: Size, values: Mapping[str, Size]) -> Size:
    if not any(letter in values for letters, _ in size.terms for letter in letters):
        return size
    terms = (
        reduce(mul, (values.get(letter) or Size.of(letter) for letter in letters), Size.of(k))
        for letters, k in size.terms
    )
    return sum(terms, NONE)


def is_builtin(token: Token, givens: Givens) -> bool:
    """Is this an identity, a column of ones or a zero with a size?"""
    if token.kind == "NAME":
        return token.value == "I" and not token.mark and not is_declared(token.name, givens)
    return token.kind == "ONES" or (token.kind == "NUMBER" and bool(token.index))


def size_letters(tokens: Iterable[Token], givens: Givens) -> frozenset[str]:
    """Return the known size letters, with those that I_N, a sum's limit or dots bring in."""
    letters = set(givens.sizes)
    for declaration in givens.declarations.values():
        letters.update(*(size.letters for size in declaration.variable.shape))
    tokens = list(everywhere(tokens))
    for position, token in enumerate(tokens):
        if not token.below:
            continue
        follows_dots = token.kind == "NAME" and position > 1 and tokens[position - 2].kind == "DOTS"
        is_size = is_builtin(token, givens) or (
            follows_dots and kinds(token.below)[1:2] != ["NAME"]
        )
        script = token.below if is_size else token.above if token.kind == "SUM" else ()
        with suppress(IllFormed):  # Reported when the token itself is read.
            found = (letter for size in read_sizes(script, "", 0) for letter in size.letters)
            letters.update(letter for letter in found if not is_declared(letter, givens))
    return frozenset(letters)


@lru_cache(maxsize=1024)
def is_open(size: Size) -> bool:
    return any(letter[0] == "?" for letters, _ in size.terms for letter in letters)


def _quotient(above: Size, below: Size) -> Size | None:
    """Divide polynomials, if that leaves nothing over."""

    def leading(size: Size) -> tuple[tuple[str, ...], int]:
        return max(size.terms, key=lambda term: (len(term[0]), term[0]))

    result, (letters, coefficient) = NONE, leading(below)
    while above.terms:
        own, k = leading(above)
        if k % coefficient or Counter(letters) - Counter(own):
            return None
        term = Size.sum([((Counter(own) - Counter(letters)).elements(), k // coefficient)])
        result, above = result + term, above - term * below
    return result


class Unknowns:
    """Equations between sizes, in which letters that start with "?" are unknown.

    An unknown gets a value only when the equations force it, so no size is ever a guess.
    """

    def __init__(self, start: Unknowns | None = None) -> None:
        self._values: dict[str, Size] = dict(start._values) if start else {}
        self.waiting: list[tuple[Size, Size]] = list(start.waiting) if start else []

    def value(self, size: Size) -> Size:
        while self._values and (new := substituted(size, self._values)) is not size:
            size = new
            if size.degree > MAX_SIZE_FACTORS or len(size.terms) > MAX_SIZE_TERMS:
                raise PastLimit("this matrix is past the limit on sizes")
        return size

    def settled(self, expr: Expr) -> Expr:
        """Return a stand-in for `expr` whose shape shows what has been found so far."""
        return recast(expr, (self.value(expr.shape[0]), self.value(expr.shape[1])))

    def equate(self, a: Size, b: Size) -> None:
        if not self._solve(a, b):
            self.waiting.append((a, b))

    def finish(self) -> None:
        """Return to the equations that had several unknowns when they were met."""
        count = -1
        while count != len(self._values):
            count = len(self._values)
            self.waiting = [pair for pair in self.waiting if not self._solve(*pair)]

    def _solve(self, a: Size, b: Size) -> bool:
        gap = self.value(a) - self.value(b)
        if not gap.terms:
            return True
        common = reduce(and_, (Counter(letters) for letters, _ in gap.terms))
        terms = [(Counter(letters) - common, k) for letters, k in gap.terms]
        for unknown in sorted({x for letters, _ in terms for x in letters if x[0] == "?"}):
            powers = {letters[unknown] for letters, _ in terms} - {0}
            factor, rest = (
                Size.sum(
                    ([x for x in letters.elements() if x != unknown], sign * k)
                    for letters, k in terms
                    if (unknown in letters) == (sign > 0)
                )
                for sign in (1, -1)
            )
            found = _quotient(rest, factor) if powers in ({1}, {2}) else None
            if found and powers == {2} and is_possible(found):  # for vec(I)
                root = Size.sum([(found.terms[0][0][::2], isqrt(found.height))])
                found = root if root * root == found else None
            if found and is_possible(found):
                self._values[unknown] = found
                return True
        return False


def recast(expr: Expr, shape: tuple[Size, Size]) -> Expr:
    """Wrap `expr` in a stand-in of another shape. Stand-ins live only while sizes are unknown."""
    return expr if shape == expr.shape else Expr("named", shape, (expr,), "?")
