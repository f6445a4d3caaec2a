"""Read `A, B : m x n, symmetric` and its other spellings, and work out what properties imply."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import partial

from rp_teach.checker.read.equations import inline_tokens
from rp_teach.checker.read.errors import IllFormed
from rp_teach.checker.read.sizes import read_sizes
from rp_teach.checker.read.tokens import Token
from rp_teach.checker.terms.sizes import ONE, SCALAR, Shape, describe

# A space stands for any spaces, hyphens or underscores, or none. Longer phrases come first.
_PHRASES = {
    "positive semidefinite": "(positive semi |non negative )definite|psd|spsd",
    "positive definite": "positive definite|pos def|s?pd",
    "orthonormal columns": "(with |has )?orthonormal col(umn)?s|orthonormal(?! rows)",
    "full column rank": "(with |of |has )?full col(umn)? rank",
    "invertible": "invertible|non singular",
    "symmetric": "symmetric",
    "idempotent": "idempotent",
    "orthogonal": "orthogonal",
    "diagonal": "diagonal",
    "constant": "constant|const|fixed",
    "positive": "positive",
    "nonzero": "non zero",
    "scalar": "scalars?",
    "": "matrix|matrices|(column )?vectors?|real|and",
}
_PATTERNS = {
    name: re.compile(rf"(?<![\w\\-])({phrase.replace(' ', '[ _-]*')})(?![\w-])", re.IGNORECASE)
    for name, phrase in _PHRASES.items()
}
_IMPLIED = {  # in an order that lets one pass reach everything
    "positive definite": {"positive semidefinite", "invertible"},
    "positive semidefinite": {"symmetric"},
    "diagonal": {"symmetric"},
    "orthogonal": {"orthonormal columns", "invertible"},
    "orthonormal columns": {"full column rank"},
    "invertible": {"full column rank"},
}
_NEED_SQUARE = {"symmetric", "idempotent", "invertible"}
_COMPARISONS = {
    ">": "positive",
    **dict.fromkeys([r"\neq", r"\ne", "!="], "nonzero"),
    r"\succ": "positive definite",
    r"\succeq": "positive semidefinite",
}
_SYMMETRIC_SETS = {"": "symmetric", "+": "positive semidefinite", "++": "positive definite"}
_SEPARATOR = re.compile(r"(?<!\\):(?!=)|\\colon\b|\\in(?![A-Za-z])|∈|\s(in|(is|are)( an?)?)\s")
_OTHER_SHAPES = {  # each is rewritten within its own length, so that places stay where they are
    r"\(([A-Za-z]|\d+), *([A-Za-z]|\d+)\)": r"\1 x \2",
    r"\((\w),\)|\b(\w)-vector\b|\bof length (\w)\b": r"\1\2\3×1",
    r"\\R(?![A-Za-z])": "R",
}


@dataclass(frozen=True)
class Declared:
    """What one given says about some names. It may leave their shape to another given."""

    names: tuple[Token, ...]
    shape: Shape | None
    properties: frozenset[str]
    text: str


def _blank(match: re.Match[str]) -> str:
    return " " * len(match.group())


def _respelled(plain: str, match: re.Match[str]) -> str:
    return match.expand(plain).rjust(len(match.group()))


def _unknown(text: str, start: int, end: int) -> IllFormed:
    known = ", ".join(name for name in _PHRASES if name not in ("", "scalar"))
    message = (
        f'"{text[start:end].strip()}" is not a shape (m x n, or scalar) or a property ({known})'
    )
    if re.search(r"full\W*(row\W*)?rank", text[start:end], re.IGNORECASE):
        message = 'write "full column rank" or "invertible"; for rows, declare the transpose'
    return IllFormed(message, text, start, end)


def _shape(words: str, text: str) -> tuple[Shape, set[str]]:
    """Read `m x n`, or a set such as R^n. `words` is `text` with all else blanked out."""
    start = len(words) - len(words.lstrip())
    tokens = inline_tokens(re.sub(r"\bby\b", "x ", words))
    head = tokens[0].value if tokens else ""
    script = (
        tokens[3:-1] if [t.kind for t in tokens[1:2] + tokens[-1:]] == ["POWER", "RBRACE"] else None
    )
    if len(tokens) == 2 and tokens[1].kind == "TRANSPOSE" and not tokens[1].value:
        script = [Token("NAME", "T", tokens[1].start, tokens[1].end)]
    if head in (r"\mathbb{R}", "R") and len(tokens) == 1 and not tokens[0].index + tokens[0].mark:
        return SCALAR, set()
    if head == r"\mathbb{S}" and script and tokens[0].index in _SYMMETRIC_SETS:
        size = read_sizes(script, text, start, between="")[0]
        return (size, size), {_SYMMETRIC_SETS[tokens[0].index]}
    is_set = head in (r"\mathbb{R}", "R") and script is not None and not tokens[0].index
    if is_set and script:
        tokens = script
    found = [token.name for token in tokens[1:-1]]
    between = next((sign for sign in (r"\times", "x", "X") if sign in found), r"\times")
    # A stray word must not pass for a product of size letters.
    parts = re.split("×|x" if between != "X" else "X", re.sub(r"\\times|\bby\b", "x", words))
    stray = any(re.search(r"(?<![\\A-Za-z])[a-z]{4}|\w\s+[A-Za-z]{2}", part) for part in parts)
    if stray or not (is_set or between in found):
        raise _unknown(text, start, len(words.rstrip()))
    sizes = read_sizes(tokens, text, start, between)
    if len(sizes) > 2:
        raise IllFormed("a matrix has only two sizes", text, start, len(words.rstrip()))
    return (sizes[0], sizes[1] if sizes[1:] else ONE), set()


def _names(tokens: list[Token], text: str) -> tuple[Token, ...]:
    if [token.kind for token in tokens] != ["NAME", *["COMMA", "NAME"] * (len(tokens) // 2)]:
        message = "a name is one letter, with an optional accent and subscript; commas part several"
        raise IllFormed(message, text, 0, tokens[-1].end if tokens else 0)
    return tuple(tokens[::2])


def read_declared(text: str) -> Declared | None:
    """Read a given that declares names, or compares them with 0. Return None for other givens."""
    separator = _SEPARATOR.search(text)
    if not separator or "=" in text[: separator.start()]:
        tokens = inline_tokens(text)
        if len(tokens) > 2 and tokens[-2].value in _COMPARISONS and tokens[-1].name == "0":
            properties = frozenset({_COMPARISONS[tokens[-2].value]})
            return Declared(_names(tokens[:-2], text), None, properties, text)
        return None
    names = _names(inline_tokens(text[: separator.start()]), text)
    words = " " * separator.end() + text[separator.end() :].rstrip(" .")
    words = re.sub(r"\\text\w*\{([^{}]*)\}", lambda m: f"{m[1]} ".rjust(len(m[0])), words)
    for spelling, plain in _OTHER_SHAPES.items():
        words = re.sub(spelling, partial(_respelled, plain), words)
    words = re.sub(r"\$|\\[,; ]|\\q?quad|~|\s", _blank, words)
    found = set()
    for name, pattern in _PATTERNS.items():
        words, count = pattern.subn(_blank, words)
        found.update([name] if count and name else [])
    shape = SCALAR if "scalar" in found else None
    words = re.sub(r"\([ ,]*\)", _blank, words)
    for part in re.finditer(r"[^,;\s][^,;]*", words):
        if shape is not None:
            raise _unknown(text, *part.span())
        shape, implied = _shape(" " * part.start() + part.group(), text)
        found |= implied
    return Declared(names, shape, frozenset(found - {"scalar"}), text)


def with_implied(properties: frozenset[str], shape: Shape) -> frozenset[str]:
    """Add what the properties imply. Raise IllFormed if one does not suit the shape."""
    found = set(properties)
    if "nonzero" in found and shape[1] == ONE != shape[0]:
        found = found - {"nonzero"} | {"full column rank"}
    if shape[0] == shape[1] and "orthonormal columns" in found:
        found.add("orthogonal")
    if shape[0] == shape[1] and "full column rank" in found:
        found.add("invertible")
    for name, implied in _IMPLIED.items():
        found |= implied if name in found else set()
    if shape == SCALAR:
        found |= {"positive"} if "positive definite" in found else set()
        found |= {"nonzero"} if found & {"positive", "invertible"} else set()
        found -= {"positive semidefinite"} if "positive" in found else set()
        found -= {"positive definite", "invertible", "full column rank", "symmetric", "diagonal"}
    elif wrong := sorted(found & {"positive", "nonzero"}):
        message = f"only a scalar can be {wrong[0]}; a matrix is positive definite or invertible"
        raise IllFormed(message, shapes=(shape,))
    elif shape[0] != shape[1] and found & _NEED_SQUARE:
        name = min(properties - {"constant", "full column rank", "orthonormal columns", "nonzero"})
        raise IllFormed(
            f"only a square matrix can be {name}, not {describe(shape)}", shapes=(shape,)
        )
    return frozenset(found)
