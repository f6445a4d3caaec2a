"""Read `A, B : m x n, symmetric` and its other spellings, and work out what properties imply."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache, partial

from rp_teach.checker.read.errors import IllFormed, ambiguous, unread
from rp_teach.checker.read.names import as_token, is_small, spell
from rp_teach.checker.read.scanner import inline_tokens
from rp_teach.checker.read.sizes import read_sizes
from rp_teach.checker.read.spellings import ORDERS, UNREAD
from rp_teach.checker.read.tex import lexer
from rp_teach.checker.read.tokens import Token, kinds, split_at
from rp_teach.checker.terms.properties import PROPERTIES, implied_by
from rp_teach.checker.terms.sizes import ONE, SCALAR, Shape, describe

# A space stands for any spaces, hyphens or underscores, or none. Longer phrases come first.
_PHRASES = {
    "positive semidefinite": "(positive semi |non negative )definite|psd|spsd|non negative",
    "positive definite": "positive definite|pos def|s?pd",
    "negative semidefinite": "(negative semi |non positive )definite|nsd|non positive",
    "negative definite": "negative definite",
    "size": r"(positive (integer|whole number)|natural number|size|dimension)s?",
    "orthonormal columns": "(with |has )?orthonormal col(umn)?s|orthonormal(?! rows)",
    "full column rank": "(with |of |has )?full col(umn)? rank",
    "full row rank": "(with |of |has )?full row rank",
    "invertible": "invertible|non singular",
    "symmetric": "symmetric",
    "idempotent": "idempotent",
    "orthogonal": "orthogonal",
    "diagonal": "diagonal",
    "constant": "constant|const|fixed|non random",
    "positive": "positive",
    "negative": "negative",
    "nonzero": "non zero",
    "random": "random( variables?)?",
    "independent": "(mutually )?independent",
    "scalar": "scalars?",
    "": "matrix|matrices|(column )?vectors?|real|and",
}
_PATTERNS = {
    name: re.compile(rf"(?<![\w\\-])({phrase.replace(' ', '[ _-]*')})(?![\w-])", re.IGNORECASE)
    for name, phrase in _PHRASES.items()
}
_COMPARISONS = {  # with 0, by the sign and whether the 0 is its smaller side
    ("<", True): "positive definite",
    ("<=", True): "positive semidefinite",
    ("<", False): "negative definite",
    ("<=", False): "negative semidefinite",
    ("!=", False): "nonzero",
}
_SIGNED = re.compile(r"non[ _-]*(nega|posi)tive(?![ _-]*(semi|definite))", re.IGNORECASE)
_INTERVAL = re.compile(r"\s*(\\left)?(\[[^,\]]*,|\(\s*(0|-[^,]*)\s*,)")
_SYMMETRIC_SETS = {"": "symmetric", "+": "positive semidefinite", "++": "positive definite"}
_SEPARATORS = lexer(
    r"(?P<colon>:(?!=)|\\colon\b|(?:\\in(?![A-Za-z])|∈)"
    r"(?! *(\\[a-z]+ *\{|\\)? *(?i:col|row|range|span))"
    r"|\s(in|(is|are)( an?)?)\s)",
    r"[=<>()\[\]{}]",
)
_OTHER_SHAPES = {  # each is rewritten within its own length, so that places stay where they are
    r"\(([A-Za-z]|\d+), *([A-Za-z]|\d+)\)": r"\1 x \2",
    r"\((\w),\)|\b(\w)-vector\b|\bof length (\w)\b": r"\1\2\3×1",
    r"\\R(?![A-Za-z])": "R",
    r"\\mathbb\{N\}|\\mathbb N": "size",
}


@dataclass(frozen=True)
class Declared:
    """What one given says about some names or expressions. Another may give their shape."""

    subjects: tuple[list[Token], ...]
    shape: Shape | None
    properties: frozenset[str]
    text: str
    may_be_scalar: bool = False  # if nothing else declares it, as in c > 0
    is_signed: bool = False  # "nonnegative" or "nonpositive"

    def check_sign(self, shape: Shape) -> None:
        if self.is_signed and shape != SCALAR:
            advice = "write positive or negative semidefinite; the entrywise order is not read"
            raise ambiguous(f"this sign may be that of each entry: {advice}", self.text)


def _blank(match: re.Match[str]) -> str:
    return " " * len(match.group())


def _respelled(plain: str, match: re.Match[str]) -> str:
    return match.expand(plain).rjust(len(match.group()))


def take_properties(words: str) -> tuple[set[str], str]:
    """Return the properties that some words name, and the words with those blanked out."""
    found = set()
    for name, pattern in _PATTERNS.items():
        words, count = pattern.subn(_blank, words)
        found.update([name] if count and name else [])
    return found, words


def _unknown(text: str, start: int, end: int) -> IllFormed:
    words = text[start:end].strip()
    if subject := re.search(r"eigen|complex|\\mathbb\{C", words):
        return unread(UNREAD["eig" if subject[0] == "eigen" else "Re"], text, start, end)
    if re.search(r"full\W*rank", words, re.IGNORECASE):
        return ambiguous(
            'write "full column rank", "full row rank" or "invertible"', text, start, end
        )
    known = ", ".join(PROPERTIES)
    message = f'"{words}" is not a shape (m x n, or scalar) or a property ({known})'
    return IllFormed(message, text, start, end, subject=words)


def _from_sizes(tokens: list[Token], text: str) -> Shape:
    found = [token.name for token in tokens[1:-1]]
    between = next((sign for sign in (r"\times", "x", "X") if sign in found), r"\times")
    sizes = read_sizes(tokens, text, tokens[0].start, between)
    if len(sizes) > 2:
        raise IllFormed("a matrix has only two sizes", text, tokens[0].start, tokens[-1].end)
    return sizes[0], sizes[1] if sizes[1:] else ONE


def as_set(tokens: list[Token], text: str) -> tuple[Shape, set[str]] | None:
    """Read a set such as R^n or S^n_+: the shape of its members, and their properties."""
    if not tokens or tokens[0].mark:
        return None
    (name, *rest), script = tokens, []
    if kinds(rest[:1] + rest[-1:]) == ["POWER", "RBRACE"]:
        script = rest[2:-1]
    elif kinds(rest) == ["TRANSPOSE"] and rest[0].name == "^{T}":
        script = [rest[0].beside("NAME", "T")]
    if name.value == r"\mathbb{S}" and script and name.index in _SYMMETRIC_SETS:
        size = read_sizes(script, text, name.start, between="")[0]
        return (size, size), {_SYMMETRIC_SETS[name.index]}
    if name.name in (r"\mathbb{R}", "R") and (script or not rest):
        return _from_sizes(script, text) if script else SCALAR, set()
    return None


def _shape(words: str, text: str) -> tuple[Shape, set[str]]:
    """Read `m x n`, or a set such as R^n. `words` is `text` with all else blanked out."""
    tokens = inline_tokens(re.sub(r"\bby\b", "x ", words))
    if members := as_set(tokens, text):
        return members
    found = {token.name for token in tokens[1:-1]}
    # A stray word must not pass for a product of size letters.
    plain = re.sub(r"\\times|\bby\b", "x", words)
    parts = re.split("×|x" if found & {"x", r"\times"} else "X", plain)
    stray = any(re.search(r"(?<![\\A-Za-z])[a-z]{4}|\w\s+[A-Za-z]{2}", part) for part in parts)
    if stray or not found & {"x", "X", r"\times"} or tokens[0].value == r"\mathbb{C}":
        raise _unknown(text, len(words) - len(words.lstrip()), len(words.rstrip()))
    return _from_sizes(tokens, text), set()


def _separator(text: str) -> re.Match[str] | None:
    """Find the colon of a declaration: outside all brackets, and before any sign."""
    depth = 0
    for match in _SEPARATORS.finditer(text):
        depth += (match.group() in "([{") - (match.group() in ")]}")
        if depth == 0 and (match["colon"] or match.group() in "=<>"):
            return match if match["colon"] else None
    return None


def _compared(text: str) -> Declared | None:
    tokens = inline_tokens(text)
    order = ORDERS.get(tokens[-2].value) if len(tokens) > 2 and tokens[-1].name == "0" else None
    subjects = split_at(tokens[:-2], {"COMMA"}, outer=True)
    is_lone = all(len(x) == 1 or as_token(spell(x)).mark == "2" for x in subjects)
    if order not in _COMPARISONS or not is_lone or any(x[0].kind != "NAME" for x in subjects):
        return None
    may_be_scalar = not tokens[-2].value.startswith((r"\succ", r"\prec"))
    return Declared(tuple(subjects), None, frozenset({_COMPARISONS[order]}), text, may_be_scalar)


@lru_cache(maxsize=1024)
def read_declared(text: str) -> Declared | None:
    """Read a given that declares names, or compares them with 0. Return None for other givens."""
    if not (separator := _separator(text)):
        return _compared(text)
    subjects = split_at(inline_tokens(text[: separator.start()]), {"COMMA"}, outer=True)
    if not all(subjects):
        raise IllFormed("a name is missing here", text, 0, separator.start())
    if _INTERVAL.match(text, separator.end()):
        subject = "intervals: write the bounds, as in 0 \\le c \\le 1"
        raise unread(subject, text, separator.end(), len(text))
    words = " " * separator.end() + text[separator.end() :].rstrip(" .")
    words = re.sub(r"\\text\w*\{([^{}]*)\}", lambda m: f"{m[1]} ".rjust(len(m[0])), words)
    for spelling, plain in _OTHER_SHAPES.items():
        words = re.sub(spelling, partial(_respelled, plain), words)
    found, words = take_properties(re.sub(r"\$|\\[,; ]|\\q?quad|~|\s", _blank, words))
    shape = SCALAR if "scalar" in found else None
    for part in re.finditer(r"[^,;\s][^,;]*", re.sub(r"\([ ,]*\)", _blank, words)):
        if shape is not None:
            raise _unknown(text, *part.span())
        if length := re.fullmatch(r"([A-QS-Za-z]|\d+)\s*", part.group()):
            if not all(is_small(spell(subject)) for subject in subjects):
                advice = f"write {length[1]} x 1 or {length[1]} x {length[1]}"
                raise ambiguous(f"this may be a column or a square: {advice}", text, *part.span())
            shape = _from_sizes(inline_tokens(" " * part.start() + length[1]), text)
            continue
        shape, implied = _shape(" " * part.start() + part.group(), text)
        found |= implied
    if subjects[1:] and shape and shape[1] == ONE and re.search(r"orthonormal(?!\W*col)", text):
        advice = r"write `orthonormal columns` for length 1, and x^\top y = 0 as a given of its own"
        raise ambiguous(f"this may speak of each column or of all together: {advice}", text)
    is_signed = bool(_SIGNED.search(text))
    may_be_scalar = is_signed or bool(found & {"positive", "negative", "nonzero"})
    properties = frozenset(found - {"scalar"})
    return Declared(tuple(subjects), shape, properties, text, may_be_scalar, is_signed)


def with_implied(properties: frozenset[str], shape: Shape) -> frozenset[str]:
    """Add what the properties imply. Raise IllFormed if one does not suit the shape."""
    found = set(properties)
    if "nonzero" in found and shape[1] == ONE != shape[0]:
        found = found - {"nonzero"} | {"full column rank"}
    if shape[0] == shape[1] and "orthonormal columns" in found:
        found.add("orthogonal")
    if shape[0] == shape[1] and "full column rank" in found:
        found.add("invertible")
    found = set(implied_by(found))
    if shape == SCALAR:
        found |= {"positive"} if "positive definite" in found else set()
        found |= {"nonzero"} if found & {"positive", "invertible"} else set()
        found -= {"positive semidefinite"} if "positive" in found else set()
        found -= {"positive definite", "invertible", "full column rank", "symmetric", "diagonal"}
    elif wrong := sorted(found & {"positive", "nonzero"}):
        message = f"only a scalar can be {wrong[0]}; a matrix is positive definite or invertible"
        raise IllFormed(message, shapes=(shape,))
    elif shape[0] != shape[1] and (wrong := [p for p in properties if PROPERTIES[p].square]):
        name = min(wrong)
        raise IllFormed(
            f"only a square matrix can be {name}, not {describe(shape)}", shapes=(shape,)
        )
    return frozenset(found)
