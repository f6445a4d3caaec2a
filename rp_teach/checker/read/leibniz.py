"""Turn the ways to write a derivative into one token that holds its order and its variables.

A DERIVATIVE token is followed by its function in braces. A GRADIENT token is an operator, and has
the value "partial" unless it is a nabla. `above` marks a derivative that a point follows.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rp_teach.checker.read.errors import IllFormed, ambiguous
from rp_teach.checker.read.names import is_declared
from rp_teach.checker.read.tokens import Token, has, kinds, level, partner
from rp_teach.checker.terms.claims import Givens

_WRITTEN = frozenset({"FRACTION", "PARTIAL", "GRADIENT"})


def _order(tokens: Sequence[Token], position: int) -> tuple[str, int]:
    """Return the power on the d at `position`, and where what follows the two begins."""
    if kinds(tokens[position + 1 : position + 5]) == ["POWER", "LBRACE", "NUMBER", "RBRACE"]:
        return tokens[position + 3].value, position + 5
    return "1", position + 1


def _is_d(token: Token) -> bool:
    return token.kind in ("PARTIAL", "DIFFERENTIAL") or (token.kind, token.name) == ("NAME", "d")


def _ratio(above: list[Token], below: list[Token], at: Token, text: str) -> list[Token]:
    order, start = _order(above, 0)
    variables = tuple(token for token in below if not _is_d(token))
    token = replace(at, kind="GRADIENT", value="partial", below=variables, mark=order)
    if start == len(above):
        return [token]
    if any(_is_d(above[k]) for k in level(above, start)):
        raise at.blamed(ambiguous("put brackets round what is differentiated here"), text)
    return [
        replace(token, kind="DERIVATIVE"),
        at.beside("LBRACE"),
        *above[start:],
        at.beside("RBRACE"),
    ]


def _fraction(tokens: list[Token], position: int, text: str, givens: Givens) -> None:
    middle = partner(tokens, position + 1)
    end = partner(tokens, middle + 1) if middle + 1 < len(tokens) else middle
    above, below = tokens[position + 2 : middle], tokens[middle + 2 : end]
    if not (above and below[1:] and _is_d(above[0]) and _is_d(below[0])):
        return
    is_letter = above[0].kind == "NAME" and (is_declared("d", givens) or "d" in givens.sizes)
    if is_letter and (_order(above, 0)[1] < len(above) or below[1].kind != "NAME"):
        return
    written = _ratio(above, below, tokens[position], text)
    after = tokens[end + 1 : end + 2]
    is_function = len(written) == 4 and written[2].name in givens.parameters
    if is_function and after and after[0].value == "(":  # \frac{\partial f}{\partial x}(y)
        closing = partner(tokens, end + 1)
        if not has(tokens[end + 2 : closing], {"COMMA"}) and closing > end + 3:
            message = r"this bracket may be a point or a factor: write \nabla f(...), or \cdot"
            raise after[0].blamed(ambiguous(message), text)
        written[0] = replace(written[0], above=(*after,))
        written[3:] = [*tokens[end + 1 : closing + 1], tokens[closing].beside("RBRACE")]
        end = closing
    tokens[position : end + 1] = written


def _slash(tokens: list[Token], position: int, text: str) -> None:
    """Rewrite \\partial y / \\partial x, whose last variable ends at its scripts."""
    outer = list(level(tokens, position))
    slash = next((k for k in outer if tokens[k].kind == "OVER"), len(tokens))
    end = slash + 1
    for _ in range(2 if _order(tokens, position)[0] == "2" else 1):
        if kinds(tokens[end : end + 2]) == ["PARTIAL", "NAME"]:
            end = _order(tokens, end + 1)[1]
            end += kinds(tokens[end : end + 1]) == ["TRANSPOSE"]
    if end == slash + 1 or has((tokens[k] for k in outer if k < slash), {"PLUS", "MINUS"}):
        error = IllFormed(r"write a derivative as \frac{\partial y}{\partial x}")
        raise tokens[position].blamed(error, text)
    at = replace(tokens[position], end=tokens[end - 1].end)
    tokens[position:end] = _ratio(tokens[position:slash], tokens[slash + 1 : end], at, text)


def with_derivatives(tokens: list[Token], text: str, givens: Givens) -> list[Token]:
    position = 0
    while position < len(tokens):
        token = tokens[position]
        if token.kind == "FRACTION":
            _fraction(tokens, position, text, givens)
        elif token.kind == "PARTIAL" and not token.index:
            _slash(tokens, position, text)
        elif token.kind in _WRITTEN:
            order, end = _order(tokens, position)
            value = "partial" if token.kind == "PARTIAL" else token.value
            tokens[position:end] = [replace(token, kind="GRADIENT", value=value, mark=order)]
        position += 1
    return tokens
