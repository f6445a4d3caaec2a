"""Settle the tokens whose role depends on their neighbours or on the givens, and parse them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from rp_teach.checker.read.bounds import MAX_BRACKETS
from rp_teach.checker.read.dots import without_dots
from rp_teach.checker.read.errors import IllFormed, PastLimit, ambiguous, unread
from rp_teach.checker.read.grammar import Tree, tree_of
from rp_teach.checker.read.leibniz import with_derivatives
from rp_teach.checker.read.names import MOMENTS, is_declared, mentioned, merged, names_of
from rp_teach.checker.read.spellings import BRACKETS, FUNCTION_LETTERS, LIKELY_FUNCTIONS, words
from rp_teach.checker.read.tokens import (
    CLOSING,
    OPENING,
    OPERAND_STARTS,
    SEPARATORS,
    Token,
    has,
    level,
    partner,
)
from rp_teach.checker.terms.claims import Givens

_OPERAND_ENDS = CLOSING | words("NAME NUMBER ONES TRANSPOSE PINV ENTRY AT")
TERM_ENDS = SEPARATORS | words("PLUS MINUS MID AT")
_WIDE_SPACE = re.compile(r"\\[;: ]|~|\\(q?quad|enspace|hspace)|\\,\s*\\,")
_END = Token("", "", 0, 0)
_SECOND_DIFFERENTIAL = ["DIFFERENTIAL", "POWER", "LBRACE", "2", "RBRACE"]


def _moment(token: Token, givens: Givens) -> str:
    """Return E, Var or Cov if the token is one of these."""
    if token.kind == "NAME" and token.value in MOMENTS and not token.mark:
        is_free = not is_declared(token.value, givens) and not is_declared(token.name, givens)
        return ("Var" if "V" in token.value else "E") if is_free else ""
    return token.value if token.kind == "OPERATOR" and token.value in ("Var", "Cov") else ""


def _with_moments(tokens: list[Token], givens: Givens) -> list[Token]:
    """Mark the moments. Inside one, a bar that has no partner means "given"."""
    for position, token in enumerate(tokens[:-1]):
        if not (word := _moment(token, givens)):
            continue
        if tokens[position + 1].kind == "OPEN":
            tokens[position] = replace(token, kind="MOMENT", value=word)
            bars = [k for k in level(tokens, position + 2) if tokens[k].kind == "BAR"]
            for k in bars[::2] if len(bars) % 2 else ():
                if tokens[k - 1].kind in _OPERAND_ENDS | {"BAR", "NORM"} and tokens[k].mark != "l":
                    tokens[k] = tokens[k].beside("MID")
                    break
        elif token.value != "E" and not token.index:
            tokens[position] = token.beside("OPERATOR", word)
    return tokens


def _with_bars(tokens: Sequence[Token], text: str) -> list[Token]:
    """Say of each bar whether it opens or closes, and see that all brackets pair up."""
    result: list[Token] = []
    stack: list[Token] = []
    for token in tokens:
        can_close = bool(stack) and result[-1].kind in _OPERAND_ENDS
        if token.kind == "BAR" and "=" in token.index and not (stack and stack[-1].kind == "LBAR"):
            result += _evaluated(result, token, text)
            continue
        if token.value == "||" and can_close and stack[-1].kind == "LBAR":  # as in |A||B|
            result.append(replace(token, kind="RBAR"))
            stack.pop()
            token = replace(token, kind="LBAR")
        elif token.kind in ("NORM", "BAR"):
            closes = can_close and stack[-1].kind == "L" + token.kind and token.mark != "l"
            token = replace(token, kind=("R" if closes else "L") + token.kind)
        if token.index and token.kind in OPENING | {"RBAR"}:
            raise IllFormed("this subscript closes no norm", text, token.start, token.end)
        if token.kind in OPENING:
            stack.append(token)
            if len(stack) > MAX_BRACKETS:
                message = f"brackets are nested past the limit of {MAX_BRACKETS}"
                raise PastLimit(message, text, token.start, token.end)
        elif token.kind in CLOSING:
            if not stack:
                raise IllFormed("this bracket was never opened", text, token.start, token.end)
            opening = stack.pop()
            pair = {BRACKETS.get(t.value, t.value) for t in (opening, token)}
            if token.kind == "CLOSE" and len(pair) > 1:
                message = f"{token.value} does not match {text[opening.start : opening.end]}"
                raise IllFormed(message, text, token.start, token.end)
        elif token.value == ";" and stack:  # It stacks blocks, or parts arguments.
            token = replace(token, kind="DOWN" if stack[-1].value == "[" else "COMMA")
        result.append(token)
        if token.kind == "CLOSE" and token.index:
            result.append(replace(token, kind="AT" if "=" in token.index else "ENTRY"))
    if stack:
        raise IllFormed("this bracket is never closed", text, stack[-1].start, stack[-1].end)
    return result


def _with_spaced_blocks(tokens: list[Token], text: str) -> list[Token]:
    """Put a separator, with no value, at each wide space in a row such as [A \\; B]."""
    for start in reversed(range(len(tokens))):
        is_argument = start and tokens[start - 1].kind in ("OPERATOR", "MOMENT", "GRADIENT")
        if tokens[start].kind != "OPEN" or tokens[start].value != "[" or is_argument:
            continue
        inside = list(level(tokens, start + 1))
        if has((tokens[k] for k in inside), TERM_ENDS | {"SUM", "TIMES", "DIFFERENTIAL"}):
            continue
        inside = [k for k in inside if tokens[k].kind != "GAP"]
        for j, k in reversed(list(pairwise(inside))):
            is_between = tokens[j].kind in _OPERAND_ENDS and tokens[k].kind in OPERAND_STARTS
            if is_between and _WIDE_SPACE.search(text, tokens[j].end, tokens[k].start):
                tokens[j + 1 : k] = [tokens[k].beside("COMMA")]
    return tokens


def _evaluated(before: list[Token], bar: Token, text: str) -> list[Token]:
    """Open a bracket round what a bar, as in `|_{t=0}`, applies to. Return what closes it."""
    outer = list(level(before, len(before) - 1, -1))
    if not outer or has((before[k] for k in outer[:-1]), TERM_ENDS):
        raise bar.blamed(ambiguous("put brackets round what this bar applies to"), text)
    before.insert(outer[-1], before[outer[-1]].beside("OPEN"))
    return [bar.beside("CLOSE"), replace(bar, kind="AT")]


def _with_differentials(tokens: list[Token], text: str, givens: Givens) -> list[Token]:
    """Make a bare d the differential unless it is declared, and write d^2 as d d."""
    result: list[Token] = []
    for token, following in zip(tokens, [*tokens[1:], _END], strict=True):
        is_bare = token.kind == "NAME" and token.name == "d" and not is_declared("d", givens)
        is_factor = bool(result) and result[-1].name in givens.sizes  # as in n d \sigma
        if is_bare and "d" in givens.sizes and following.kind in OPERAND_STARTS and not is_factor:
            message = r"d is a size here: write \mathrm{d} for the differential, or d \cdot"
            raise ambiguous(message, text, token.start, token.end)
        if token.kind == "DIFFERENTIAL" or (is_bare and "d" not in givens.sizes):
            token = replace(token, kind="DIFFERENTIAL", value="d")
        result.append(token)
        if token.kind == "RBRACE":
            last = [t.name if t.kind == "NUMBER" else t.kind for t in result[-5:]]
            result[-4:] = [result[-5]] if last == _SECOND_DIFFERENTIAL else result[-4:]
    return result


def term_end(tokens: Sequence[Token], start: int) -> int:
    """Return where the product that begins at `start` ends."""
    end = start
    for k in level(tokens, start):
        is_sign = tokens[k].kind == "MINUS" and (
            k == start or tokens[k - 1].kind in ("TIMES", "OVER")
        )
        if tokens[k].kind in TERM_ENDS and not is_sign:
            break
        end = k + 1
    return end


def _with_summands(tokens: list[Token]) -> list[Token]:
    """Put braces round the term that each sum takes in: the rest of its product."""
    for position in reversed(range(len(tokens))):
        if tokens[position].kind == "SUM":
            end = term_end(tokens, position + 1)
            tokens.insert(end, tokens[end - 1].beside("RBRACE"))
            tokens.insert(position + 1, tokens[position].beside("LBRACE"))
    return tokens


def _after_scripts(tokens: Sequence[Token], position: int) -> int:
    while position < len(tokens) and tokens[position].kind in ("TRANSPOSE", "POWER", "PINV"):
        position = (
            partner(tokens, position + 1) if tokens[position].kind == "POWER" else position
        ) + 1
    return position


def _with_calls(tokens: list[Token], text: str, givens: Givens) -> Iterator[Token]:
    """Mark the operators and defined names that have their arguments in brackets."""
    primes = 0
    for position, (token, following) in enumerate(zip(tokens, [*tokens[1:], _END], strict=True)):
        if primes:
            primes -= 1
            continue
        if token.bare and all(is_declared(letter, givens) for letter in token.bare):
            message = f"{token.bare} could be a product: space it, or use \\operatorname"
            raise ambiguous(message, text, token.start, token.end)
        if token.kind in ("OPERATOR", "DIFFERENTIAL") and following.kind in ("OPEN", "LBRACE"):
            token = replace(token, kind="APPLY")
        elif token.kind == "NAME" and following.kind in ("OPEN", "TRANSPOSE", "POWER"):
            opening = _after_scripts(tokens, position + 1)
            if opening < len(tokens) and tokens[opening].value in ("(", r"\lparen"):
                scripts = tokens[position + 1 : opening]
                inside = [tokens[k] for k in level(tokens, opening + 1)]
                token = _called(token, scripts, inside, text, givens)
                primes = len(token.above) if token.kind == "FUNCTION" else 0
        yield token


def _called(
    name: Token, scripts: list[Token], inside: list[Token], text: str, givens: Givens
) -> Token:
    """Return a name that a bracket follows as a function, with its primes, if it is one."""
    f, is_short = name.name, len(inside) == 1 or has(inside, {"COMMA"})
    if f in givens.parameters and scripts:
        own = givens.parameters[f]
        is_of_scalar = len(own) == 1 and givens.declarations[own[0]].variable.is_scalar
        if is_of_scalar and all(script.mark == "'" for script in scripts):
            return replace(name, kind="FUNCTION", above=tuple(scripts))
        if is_short or givens.definitions[f].left.is_scalar:
            message = rf"a script on {f} has several meanings: put it after {f}(...), or use \nabla"
            raise ambiguous(message, text, name.start, scripts[-1].end)
    elif f in givens.parameters or (f in givens.definitions and has(inside, {"COMMA"})):
        return name if scripts else replace(name, kind="FUNCTION")
    elif not is_declared(f, givens) and not is_declared(name.value, givens):
        if name.value in (r"\lambda", r"\sigma", r"\rho") and name.index and is_short:
            raise name.blamed(unread("eigenvalue functions"), text)
        is_likely = name.value in FUNCTION_LETTERS | LIKELY_FUNCTIONS
        is_free = not mentioned([name], names_of(givens)) and name.value not in ("I", r"\pi", "e")
        if name.value.startswith(r"\mathrm") or (is_free and (is_short or is_likely)):
            message = f"{f} is not declared: if it is a function, add `% given {f}(x) := ...`"
            raise IllFormed(message, text, name.start, name.end, cause="undeclared", subject=f)
    return name


def prepared(tokens: Sequence[Token], text: str, givens: Givens) -> list[Token]:
    """Return the tokens with their names whole, their brackets paired and their dots filled in."""
    tokens = merged(tokens, names_of(givens))
    for token in tokens:
        if token.fault:
            raise token.blamed(token.fault, text)
    tokens = _with_spaced_blocks(_with_bars(_with_moments(tokens, givens), text), text)
    tokens = without_dots(_with_summands(tokens), text)
    return _with_differentials(with_derivatives(tokens, text, givens), text, givens)


def parse_prepared(tokens: list[Token], text: str, givens: Givens) -> Tree:
    return tree_of(list(_with_calls(tokens, text, givens)), text)


def parse(tokens: Sequence[Token], text: str, givens: Givens, at: int = 0) -> Tree:
    """Return the tree of one expression. `at` is the place to blame if there are no tokens."""
    if not tokens:
        raise IllFormed("an expression is missing here", text, at)
    return parse_prepared(prepared(tokens, text, givens), text, givens)
