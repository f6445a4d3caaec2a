"""The order of operations: from the tokens of one expression to its syntax tree."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import lark

from rp_teach.checker.read.bounds import MAX_BRACKETS, MAX_DEPTH, watch_reading
from rp_teach.checker.read.errors import IllFormed, PastLimit
from rp_teach.checker.read.spellings import BRACKETS, words
from rp_teach.checker.read.tokens import SIGNS, Token
from rp_teach.checker.terms.claims import Givens

# Loosest first. APPLY is an operator that a bracket follows, and FUNCTION such a defined name.
_GRAMMAR = """
?sum: (PLUS | MINUS)? tensor ((PLUS | MINUS) MINUS? tensor)*
?tensor: product ((KRON | HADAMARD) product)*
?product: factor (((TIMES | OVER) MINUS?)? factor)*
?factor: postfix
    | (OPERATOR | DIFFERENTIAL) factor -> apply
    | GRADIENT factor -> gradient
?postfix: atom
    | postfix TRANSPOSE -> transpose
    | postfix POWER group -> power
?atom: NAME -> name
    | NUMBER -> number
    | ONES -> ones
    | bracket
    | group
    | APPLY (bracket | group) -> apply
    | FUNCTION OPEN sum (COMMA sum)* CLOSE -> call
    | FRACTION group group -> fraction
    | ROOT group -> root
    | LNORM sum RNORM -> norm
    | LBAR sum RBAR -> bars
    | LANGLE sum COMMA sum RANGLE -> inner
bracket: OPEN sum CLOSE
group: LBRACE sum RBRACE

%declare PLUS MINUS KRON HADAMARD TIMES OVER OPERATOR DIFFERENTIAL GRADIENT TRANSPOSE POWER
%declare NAME NUMBER ONES APPLY FUNCTION FRACTION ROOT COMMA
%declare OPEN CLOSE LBRACE RBRACE LNORM RNORM LBAR RBAR LANGLE RANGLE
"""

OPENING = frozenset({"OPEN", "LBRACE", "LANGLE"})
CLOSING = frozenset({"CLOSE", "RBRACE", "RANGLE"})
OPERAND_STARTS = OPENING | words(
    "NAME NUMBER ONES OPERATOR DIFFERENTIAL GRADIENT FRACTION ROOT NORM BAR BAD"
)
_OPERAND_ENDS = CLOSING | {"NAME", "NUMBER", "ONES", "TRANSPOSE", "RNORM", "RBAR"}

_END = Token("", "", 0, 0)
_SECOND_DIFFERENTIAL = ["DIFFERENTIAL", "POWER", "LBRACE", "2", "RBRACE"]

Tree = lark.Tree
Part = Any  # a child in a tree: a Tree, or a lark token whose value is our Token


@cache
def _parser() -> lark.Lark:
    return lark.Lark(_GRAMMAR, start="sum", parser="lalr", lexer="basic")


def is_declared(name: str, givens: Givens) -> bool:
    return name in givens.declarations or name in givens.definitions


def _with_bars(tokens: Sequence[Token], text: str) -> list[Token]:
    """Say of each bar whether it opens or closes, and see that all brackets pair up."""
    result: list[Token] = []
    stack: list[Token] = []
    for token in tokens:
        can_close = bool(stack) and result[-1].kind in _OPERAND_ENDS
        if token.value == "||" and can_close and stack[-1].kind == "LBAR":  # as in |A||B|
            result.append(replace(token, kind="RBAR"))
            stack.pop()
            token = replace(token, kind="LBAR")
        elif token.kind in ("NORM", "BAR"):
            closes = can_close and stack[-1].kind == "L" + token.kind
            closes = closes and not token.value.startswith(r"\l")
            token = replace(token, kind=("R" if closes else "L") + token.kind)
        if token.kind in OPENING | {"LNORM", "LBAR"}:
            if token.index:
                raise IllFormed("this subscript closes no norm", text, token.start, token.end)
            stack.append(token)
            if len(stack) > MAX_BRACKETS:
                message = f"brackets are nested past the limit of {MAX_BRACKETS}"
                raise PastLimit(message, text, token.start, token.end)
        elif token.kind in CLOSING | {"RNORM", "RBAR"}:
            if not stack:
                raise IllFormed("this bracket was never opened", text, token.start, token.end)
            opening = stack.pop()
            if (
                token.kind == "CLOSE"
                and len({BRACKETS.get(t.value, t.value) for t in (opening, token)}) > 1
            ):
                message = f"{token.value} does not match {text[opening.start : opening.end]}"
                raise IllFormed(message, text, token.start, token.end)
        result.append(token)
    if stack:
        raise IllFormed("this bracket is never closed", text, stack[-1].start, stack[-1].end)
    return result


def _has_comma(tokens: Sequence[Token], opening: int) -> bool:
    depth = 0
    for position in range(opening, len(tokens)):
        token = tokens[position]
        depth += (token.kind in OPENING) - (token.kind in CLOSING)
        if depth == 0 or (depth == 1 and token.kind == "COMMA"):
            break
    return depth == 1


def _with_differentials(tokens: list[Token], text: str, givens: Givens) -> list[Token]:
    """Make a bare d the differential unless it is declared, and write d^2 as d d."""
    result: list[Token] = []
    for token, following in zip(tokens, [*tokens[1:], _END], strict=True):
        is_bare = token.kind == "NAME" and token.name == "d" and not is_declared("d", givens)
        if is_bare and "d" in givens.sizes and following.kind in OPERAND_STARTS | {"LNORM", "LBAR"}:
            message = r"d is a size here: write \mathrm{d} for the differential, or d \cdot"
            raise IllFormed(message, text, token.start, token.end)
        if token.kind == "DIFFERENTIAL" or (is_bare and "d" not in givens.sizes):
            token = replace(token, kind="DIFFERENTIAL", value="d")
        result.append(token)
        if [t.name if t.kind == "NUMBER" else t.kind for t in result[-5:]] == _SECOND_DIFFERENTIAL:
            result[-4:] = [result[-5]]
    return result


def _with_calls(tokens: list[Token], text: str, givens: Givens) -> Iterator[Token]:
    """Mark the operators and defined names that have their arguments in brackets."""
    for position, (token, following) in enumerate(zip(tokens, [*tokens[1:], _END], strict=True)):
        if token.bare and all(is_declared(letter, givens) for letter in token.bare):
            message = f"{token.bare} could be a product: space it, or use \\operatorname"
            raise IllFormed(message, text, token.start, token.end)
        may_call = token.kind == "NAME" and token.name in givens.definitions
        if token.kind in ("OPERATOR", "DIFFERENTIAL") and following.kind in ("OPEN", "LBRACE"):
            token = replace(token, kind="APPLY")
        elif may_call and following.value in ("(", r"\lparen"):
            is_call = token.name in givens.parameters or _has_comma(tokens, position + 1)
            token = replace(token, kind="FUNCTION") if is_call else token
        yield token


def _unexpected(token: Token, text: str) -> IllFormed:
    source = text[token.start : token.end]
    if token.kind in SIGNS:
        message = f"{source} does not belong in an expression"
    elif token.kind == "TEXT":
        message = f"{source} is not part of the checker's language; set a remark off with \\quad"
    elif token.kind == "GAP":
        message = r"what follows this gap could be a factor or a remark: use \cdot or \text"
    else:
        message = f"unexpected {source}"
    return IllFormed(message, text, token.start, token.end)


def parse(tokens: Sequence[Token], text: str, givens: Givens, at: int = 0) -> Tree:
    """Return the tree of one expression. `at` is the place to blame if there are no tokens."""
    if not tokens:
        raise IllFormed("an expression is missing here", text, at)
    for token in tokens:
        if token.kind == "BAD":
            raise IllFormed(token.value, text, token.start, token.end)
    tokens = _with_differentials(_with_bars(tokens, text), text, givens)
    parser = _parser().parse_interactive("")
    try:
        for token in _with_calls(tokens, text, givens):
            watch_reading()
            parser.feed_token(lark.Token(token.kind, token))
    except lark.UnexpectedToken:
        raise _unexpected(token, text) from None
    try:
        tree = parser.feed_eof()
    except lark.UnexpectedToken:
        raise IllFormed("the expression stops short here", text, token.start, token.end) from None
    level = [tree]
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in node.children if isinstance(child, Tree)]
        if not level:
            return tree
    raise PastLimit(f"operations are nested past the limit of {MAX_DEPTH}", text, tokens[0].start)


def kind(part: Part) -> str:
    """Return the rule that made a tree, or the kind of a token."""
    return str(part.data if isinstance(part, Tree) else part.type)


def innermost(part: Part) -> Part:
    """Return what a run of transposes and powers stands on."""
    while kind(part) in ("transpose", "power"):
        part = part.children[0]
    return part


def span(*parts: Part) -> tuple[int, int]:
    """Return where the text of these neighbouring parts starts and ends."""
    first, last = parts[0], parts[-1]
    while isinstance(first, Tree):
        first = first.children[0]
    while isinstance(last, Tree):
        last = last.children[-1]
    return first.value.start, last.value.end
