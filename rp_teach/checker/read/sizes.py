"""Read sizes such as N*T, and work out those that are left to their place, as in a bare I."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from math import gcd, isqrt

from rp_teach.checker.read.bounds import MAX_SIZE, MAX_SIZE_FACTORS
from rp_teach.checker.read.errors import IllFormed, PastLimit
from rp_teach.checker.read.grammar import is_declared
from rp_teach.checker.read.tokens import Token
from rp_teach.checker.terms.claims import Givens
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import ONE, Size


def read_size(tokens: Sequence[Token], text: str, at: int) -> Size:
    """Read a product of letters and positive integers: N*T, NT, 2n, n^2."""
    factors: list[Size] = []
    rest = [token for token in reversed(tokens) if token.kind not in ("OPEN", "CLOSE")]
    has_brackets = len(rest) < len(tokens)
    while rest:
        token = rest.pop()
        exponent = rest[-2].value if token.kind == "POWER" and len(rest) > 2 else ""
        if token.kind == "NAME" and not token.mark:
            factors.append(Size.of(token.name))
        elif token.bare:
            factors.extend(Size.of(letter) for letter in token.bare)
        elif token.kind == "NUMBER" and token.value.isdigit() and int(token.value) > 0:
            factors.append(Size.of(int(token.value)))
        elif (
            exponent.isdigit()
            and int(exponent)
            and rest[-3].kind == "RBRACE"
            and factors
            and not has_brackets
        ):
            factors.extend([factors[-1]] * min(int(exponent) - 1, MAX_SIZE_FACTORS))
            del rest[-3:]
        elif token.kind != "TIMES" or not factors or not rest:
            message = "a size is a letter, a positive integer or a product of them, such as N*T"
            raise IllFormed(message, text, token.start, token.end)
    if not factors:
        raise IllFormed("a size is missing here", text, at)
    size = ONE
    for factor in factors:
        size *= factor
        if size.height > MAX_SIZE or size.degree > MAX_SIZE_FACTORS:
            message = f"a size may be at most {MAX_SIZE:,}, with {MAX_SIZE_FACTORS} letters"
            raise PastLimit(
                f"{message}: this one is past the limit", text, tokens[0].start, tokens[-1].end
            )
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


def is_builtin(token: Token, givens: Givens) -> bool:
    """Is this an identity, a column of ones or a zero with a size?"""
    if token.kind == "NAME":
        return token.value == "I" and not token.mark and not is_declared(token.name, givens)
    return token.kind == "ONES" or (token.kind == "NUMBER" and bool(token.index))


def size_letters(tokens: Iterable[Token], givens: Givens) -> frozenset[str]:
    """Return the known size letters, with those that subscripts as in I_N bring in."""
    letters = set(givens.sizes)
    for declaration in givens.declarations.values():
        letters.update(*(size.letters for size in declaration.variable.shape))
    for token in tokens:
        if is_builtin(token, givens):
            with suppress(IllFormed):  # Reported when the token itself is read.
                sizes = read_sizes(token.below, "", 0)
                found = {letter for size in sizes for letter in size.letters}
                letters.update(letter for letter in found if not is_declared(letter, givens))
    return frozenset(letters)


def is_open(size: Size) -> bool:
    return any(letter.startswith("?") for letter in size.letters)


class Unknowns:
    """Equations between sizes, in which letters that start with "?" are unknown.

    An unknown gets a value only when the equations force it, so no size is ever a guess.
    """

    def __init__(self) -> None:
        self._values: dict[str, Size] = {}
        self._waiting: list[tuple[Size, Size]] = []

    def value(self, size: Size) -> Size:
        while known := [letter for letter in size.terms[0][0] if letter in self._values]:
            size = Size.sum(([x for x in t if x not in self._values], k) for t, k in size.terms)
            for letter in known:
                size *= self._values[letter]
            if size.degree > MAX_SIZE_FACTORS:
                raise PastLimit("this matrix is past the limit on sizes")
        return size

    def settled(self, expr: Expr) -> Expr:
        """Return a stand-in for `expr` whose shape shows what has been found so far."""
        return recast(expr, (self.value(expr.shape[0]), self.value(expr.shape[1])))

    def equate(self, a: Size, b: Size) -> None:
        if not self._solve(a, b):
            self._waiting.append((a, b))

    def finish(self) -> None:
        """Return to the equations that had several unknowns when they were met."""
        count = -1
        while count != len(self._values):
            count = len(self._values)
            self._waiting = [pair for pair in self._waiting if not self._solve(*pair)]

    def _solve(self, a: Size, b: Size) -> bool:
        a, b = self.value(a), self.value(b)
        common, divisor = Counter(a.terms[0][0]) & Counter(b.terms[0][0]), gcd(a.height, b.height)
        a, b = (
            Size.sum([((Counter(n.terms[0][0]) - common).elements(), n.height // divisor)])
            for n in (a, b)
        )
        for unknown, other in ((a, b), (b, a)):
            if unknown.height == 1 and len(set(unknown.letters)) == 1 and is_open(unknown):
                root = Size.sum([(other.terms[0][0][::2], isqrt(other.height))])  # for vec(I)
                if unknown.degree == 1 or (unknown.degree == 2 and root * root == other):
                    self._values[unknown.letters[0]] = other if unknown.degree == 1 else root
                    return True
        return a == b


def recast(expr: Expr, shape: tuple[Size, Size]) -> Expr:
    """Wrap `expr` in a stand-in of another shape. Stand-ins live only while sizes are unknown."""
    return expr if shape == expr.shape else Expr("named", shape, (expr,), "?")
