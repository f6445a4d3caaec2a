"""Names of any form. Whatever a given declares is a name, and the longest one is matched first."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from rp_teach.checker.read.errors import IllFormed
from rp_teach.checker.read.pieces import join
from rp_teach.checker.read.scanner import inline_tokens, tokenize
from rp_teach.checker.read.spellings import ACRONYMS, LETTERS, words
from rp_teach.checker.read.tokens import SIGNS, Token, everywhere, has, kinds, level
from rp_teach.checker.terms.claims import Givens

Stem = tuple[str, str, str]  # a name's letter, subscript and mark, with "?" for its indices

INDEX_LETTERS = frozenset([*"ijkl", r"\ell"])  # those that are indices by custom
MOMENTS = frozenset({"E", r"\mathbb{E}", r"\mathbb{V}"})
_WORD = re.compile("[A-Za-z]{2,}")
_IN_A_NAME = words("NAME NUMBER TRANSPOSE POWER LBRACE RBRACE OPEN CLOSE DIFFERENTIAL")
_FIXED = {"POWER": "^", "LBRACE": "{", "RBRACE": "}", "BAR": r"\mid", "NORM": r"\Vert"}
_SCRIPT_PART = re.compile(r"(?:\\[A-Za-z]+|[A-Za-z])(?:_\w)?|\d+|[^,\s]")


def is_declared(name: str, givens: Givens) -> bool:
    return name in givens.declarations or name in givens.definitions


def names_of(givens: Givens) -> frozenset[str]:
    return frozenset([*givens.declarations, *givens.definitions, *givens.sizes])


def as_word(token: Token) -> Token:
    """Return text that is one word as a name, and any other token as it is."""
    is_word = token.kind == "TEXT" and _WORD.fullmatch(token.value.strip())
    return replace(token, kind="NAME", value=rf"\mathrm{{{is_word[0]}}}") if is_word else token


def _spelled(token: Token) -> str:
    if token.kind == "TRANSPOSE":
        return r"^{-\top}" if token.value else "'" if token.mark == "'" else r"^\top"
    if token.kind == "OPERATOR":
        return token.bare or rf"\operatorname{{{token.value}}}"
    if token.kind in ("TEXT", "DIFFERENTIAL"):
        return as_word(token).value if token.value else "d"
    return _FIXED.get(token.kind) or token.name


def spell(tokens: Sequence[Token]) -> str:
    """Return one spelling for all the ways to type these tokens."""
    return join(map(_spelled, tokens))


def could_be_name(tokens: Sequence[Token]) -> bool:
    """Could a given declare this? Outside its brackets, a name has no operation but scripts."""
    outer = [as_word(tokens[position]) for position in level(tokens)]
    is_made = all(token.kind in _IN_A_NAME or token.bare for token in outer)
    starts = bool(outer) and (
        outer[0].kind == "NAME" or (outer[0].bare and not has(outer, {"OPEN"}))
    )
    is_whole = bool(tokens) and bool(outer) and outer[-1].end == tokens[-1].end
    return bool(is_made and starts and is_whole) and not has(tokens, SIGNS | {"BAD", "FRACTION"})


def is_expression(tokens: Sequence[Token], names: Collection[str]) -> bool:
    """Is this already made of the given names? X', a run such as TSS, and S^{12} may be new."""
    typed = spell(tokens)
    if len(tokens) < 2 or re.fullmatch(r"[A-Za-z]{3,}|.*\^\{\d\d\}", typed):
        return False
    if all(token.mark == "'" for token in tokens[1:]):
        return False
    tokens = merged(tokens, frozenset(names) - {typed})
    used = [token for token in map(as_word, tokens) if token.kind == "NAME"]
    return all(token.name in names or token.value in {*MOMENTS, "I"} for token in used)


def _squared(tokens: Sequence[Token]) -> int:
    """Return the even power that stands on the name that opens `tokens`, or 0."""
    script = [token.value for token in tokens[3:5] if token.kind != "RBRACE"]
    shape = ["NAME", "POWER", "LBRACE", *["MINUS"] * (script[:1] == ["-"]), "NUMBER", "RBRACE"]
    is_power = kinds(tokens[: len(shape)]) == shape and script[-1].isdigit() and not tokens[0].mark
    return int("".join(script)) if is_power and int(script[-1]) % 2 == 0 else 0


@lru_cache(maxsize=4096)
def as_token(name: str) -> Token:
    """Return a declared name as one token. The square in \\sigma_i^2 is then a mark."""
    tokens = inline_tokens(name)
    if len(tokens) == 5 and _squared(tokens) == 2:
        return replace(tokens[0], mark="2")
    return tokens[0] if kinds(tokens) == ["NAME"] else Token("NAME", name, 0, len(name))


def letter_of(name: str) -> str:
    return as_token(name).value.rstrip("}").rpartition("{")[2]


def is_small(name: str) -> bool:
    is_word = name.startswith(r"\mathrm") or name in ACRONYMS
    return is_word or letter_of(name).lstrip("\\")[:1].islower()


@lru_cache(maxsize=16)
def _compounds(names: frozenset[str]) -> dict[str, list[tuple[tuple[str, ...], str]]]:
    """List the names of several tokens by their first one, longest first."""
    spellings = {}
    for name in names:
        if len(tokens := inline_tokens(name)) > 1:
            spellings[tuple(map(_spelled, tokens))] = name
        if word := re.fullmatch(r"\\mathrm\{([A-Za-z]+)\}|([A-Za-z]{2,})", name):
            spellings[(rf"\mathrm{{{word[1] or word[2]}}}",)] = name
            if word[1] and not set(word[1]) <= names:
                spellings.setdefault(tuple(map(_spelled, inline_tokens(word[1]))), name)
    table: dict[str, list[tuple[tuple[str, ...], str]]] = {}
    for key in sorted(spellings, key=len, reverse=True):
        table.setdefault(key[0], []).append((key, spellings[key]))
    return table


def merged(tokens: Sequence[Token], names: frozenset[str]) -> list[Token]:
    """Make one token of each of these names that is written with several."""
    table = _compounds(names)
    if not table:
        return list(tokens)
    squares = {token.value for token in map(as_token, names) if token.mark == "2"}
    keys, result, position = list(map(_spelled, tokens)), list[Token](), 0
    while position < len(tokens):
        token, length = tokens[position], 1
        power = _squared(tokens[position : position + 6]) if token.value in squares else 0
        found = table.get(keys[position], [])
        match = next((m for m in found if m[0] == (*keys[position : position + len(m[0])],)), None)
        if match:
            length = len(match[0])
            end = tokens[position + length - 1].end
            result.append(replace(as_token(match[1]), start=token.start, end=end))
        elif power and token.name not in names and token.value not in names:
            length = 5 if power > 0 else 6  # With \sigma^2 declared, \sigma^4 is its square.
            *script, number, closing = tokens[position + 1 : position + length]
            result.append(replace(token, mark="2"))
            if power != 2:
                result += [*script, replace(number, value=str(abs(power) // 2)), closing]
        else:
            result.append(token)
        position += length
    return result


def script_parts(script: str) -> list[str]:
    """Cut a subscript into its indices: ij, "i,j", 1j and i_1i_2 each have two."""
    return _SCRIPT_PART.findall(script)


def is_index(part: str) -> bool:
    letter = part.partition("_")[0]
    return letter.lstrip("\\").islower() and (len(letter) == 1 or letter in LETTERS)


def stems(token: Token) -> list[tuple[Stem, list[str]]]:
    """List the ways to see a name as a member of a family: by its subscript, or by its label."""
    found = [((token.value, "?", token.mark), script_parts(token.index))] * bool(token.index)
    if token.mark.startswith("("):
        found.append(((token.value, token.index, "?"), script_parts(token.mark[1:-1])))
    return [
        (stem, parts) for stem, parts in found if all(is_index(p) or p.isdigit() for p in parts)
    ]


def without_subscript(token: Token) -> Token:
    return replace(token, index="", below=())


def letters_in(name: str) -> set[str]:
    """Return the letters that a name shows to depend on: t for x_{t+1}, and x for p(x \\mid y)."""
    tokens = inline_tokens(name)
    scripts = " ".join(f"{token.index} {token.mark}" for token in tokens if token.kind == "NAME")
    found = set(script_parts(re.sub(r"(?<![\\A-Za-z])[A-Za-z]{3,}", "", scripts)))
    first = next((k for k, token in enumerate(tokens) if token.kind in ("OPEN", "POWER")), None)
    return found | {token.name for token in tokens[first:] if first and token.kind == "NAME"}


def mentioned(tokens: Iterable[Token], names: frozenset[str]) -> set[str]:
    """Return those of the names that the tokens may use, whole or by an entry or a member."""
    found = set()
    for token in merged(list(everywhere(tokens)), names):
        if token.kind == "NAME" and token.name in names:
            found.add(token.name)
        elif token.kind == "NAME" and (token.index or token.mark):
            found |= names & {
                token.value,
                without_subscript(token).name,
                replace(token, mark="").name,
            }
            own = {stem for stem, _ in stems(token)}
            for name in names if own else ():
                family = (s for s, parts in stems(as_token(name)) if all(map(is_index, parts)))
                found.update([name] if own.intersection(family) else [])
    return found


def names_in(text: str) -> set[str]:
    """Return the names in a text, each also without its scripts. Never raises.

    A text can use a declared name only if the two have one of these in common.
    """
    try:
        tokens = [as_word(token) for token in everywhere(tokenize(text))]
    except IllFormed:
        return set()
    found = {
        name
        for t in tokens
        if t.kind == "NAME"
        for name in (t.name, t.value, without_subscript(t).name)
    }
    return found.union(*(name[8:-1] for name in found if name.startswith(r"\mathrm{")))


def read_name(text: str) -> str:
    """Return the one spelling of a name under which the givens keep it."""
    tokens = inline_tokens(text)
    if not could_be_name(tokens):
        raise IllFormed("this is not a name, such as A, \\hat\\beta_1 or RSS", text, 0, len(text))
    return spell(tokens)
