"""Phrases that say what a formula could say: "is equal to", or "A and B are symmetric"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from itertools import dropwhile, takewhile

from rp_teach.checker.syntax import english, notation
from rp_teach.checker.syntax.tokens import (
    BREAKS,
    SIGNS,
    Token,
    has,
    level,
    partner,
    split_at,
    trimmed,
)

_LONGEST_PHRASE = 6


def _corrected(found: re.Match[str]) -> str:
    """Mend a long word with one letter wrong or missing. A prefix, as in asymmetric, is no slip."""
    word = found[0]
    near = (x for x in english.LONG_WORDS if x[:2] == word[:2] and x[-1] == word[-1])
    alike = [x for x in near if abs(len(x) - len(word)) <= 1]
    return next(iter(get_close_matches(word, alike, 1, 0.86)), word)


def respelled(text: str, table: Mapping[str, str]) -> str:
    text = re.sub(r"(?<![\\\w])[a-z]{6,14}\b", _corrected, text)
    for pattern, usual in table.items():
        text = re.sub(pattern, usual, text)
    return text


def as_sign(token: Token, spelling: str) -> Token:
    """Return a sign or an arrow that stands where this token does."""
    kind, text, latex = notation.SPELLINGS[spelling]
    return Token(kind, text, token.start, token.end, latex)


def words_at(tokens: Sequence[Token], position: int) -> Iterator[tuple[str, ...]]:
    """Yield the runs of words that start at `position`, the longest first."""
    ahead = takewhile(lambda x: x.kind == "word", tokens[position : position + _LONGEST_PHRASE])
    run = [token.text.lower() for token in ahead]
    return (tuple(run[:count]) for count in range(len(run), 0, -1))


def with_signs(tokens: Sequence[Token]) -> list[Token]:
    """Put signs in place of the phrases and the functions that stand for them."""
    result: list[Token] = []
    position = 0
    while position < len(tokens):
        token = tokens[position]
        phrase = next((x for x in words_at(tokens, position) if x in english.SIGN_PHRASES), ())
        if phrase:
            result, token = trimmed(result, {"comma"}), as_sign(token, english.SIGN_PHRASES[phrase])
        result.append(token)
        position += len(phrase) or 1
    return _with_comparison(result)


def _with_comparison(tokens: list[Token]) -> list[Token]:
    """Write np.allclose(a, b) as a = b. It may be the argument of print, assert or the like."""
    calls = (k for k, x in enumerate(tokens) if x.kind == "call" and x.text in notation.COMPARISONS)
    start = next(calls, None)
    end = None if start is None else partner(tokens, start + 1)
    if start is None or end is None:
        return tokens
    first, *others = split_at(tokens[start + 2 : end], "comma")
    if not others or not all(has(other, {"sign"}) for other in others[1:]):  # such as atol=1e-8
        return tokens
    before, after = tokens[:start], tokens[end + 1 :]
    while before[1:] and before[-2].text in english.OPENERS and has(after[:1], {"close"}):
        before, after = before[:-2], after[1:]
    return [*before, *first, tokens[start].beside("sign", "="), *others[0], *after]


@dataclass
class Said:
    """What some words say of some formulas, such as "A, B are symmetric n x n matrices"."""

    formulas: list[list[Token]] = field(default_factory=list)
    shapes: list[list[Token]] = field(default_factory=list)
    properties: set[str] = field(default_factory=set)
    unknown: list[Token] = field(default_factory=list)

    @property
    def describes(self) -> bool:
        return bool(self.properties or self.shapes)

    def add(self, other: Said) -> None:
        self.formulas += other.formulas
        self.shapes += other.shapes
        self.properties |= other.properties
        self.unknown += other.unknown

    def as_tokens(self) -> list[Token]:
        """Return the subjects, the sign "is" and the description."""
        first, last = self.formulas[0][0], self.formulas[-1][-1]
        subjects = Token("subjects", "", first.start, last.end, parts=tuple(self.formulas))
        description = last.beside("description", ",".join(sorted(self.properties)))
        description.parts = tuple(self.shapes)
        return [subjects, replace(last.beside("sign", "is"), latex=r"\text{ is }"), description]


def _property_at(tokens: Sequence[Token], position: int) -> tuple[str, int] | None:
    """Return the property that the words at `position` name, and how many words it takes."""
    joined = " ".join(next(words_at(tokens, position), ()))
    for name, pattern in english.PROPERTIES.items():
        if found := pattern.match(joined):
            return name, found[0].count(" ") + 1
    return None


def is_shape(run: Sequence[Token]) -> bool:
    return any(run[k].text in ("x", r"\times") for k in level(run) if 0 < k < len(run) - 1)


def said_by(tokens: Sequence[Token], is_description: bool = False) -> Said:
    """Sort the words and formulas of a phrase. In a description, every formula is a shape."""
    said, position, follows_verb = Said(), 0, is_description
    tokens = [x.beside("name", "x") if x.text == "by" and is_description else x for x in tokens]
    fillers = english.FILLERS | english.OPENERS | ({"of"} if is_description else set())
    while position < len(tokens):
        token, end = tokens[position], position + 1
        if token.kind != "word":
            while end < len(tokens) and tokens[end].kind != "word":
                end += 1
            run = trimmed(tokens[position:end], BREAKS | {"minus"} if tokens[end:] else BREAKS)
            is_before_noun = any(x.text.startswith("matri") for x in tokens[end : end + 3])
            is_expected = follows_verb or is_before_noun or bool(said.formulas and said.properties)
            is_length = tokens[end - 1].kind == "minus" and bool(said.formulas)  # as in n-vector
            is_sized = is_description or is_length or (is_shape(run) and is_expected)
            if run:
                (said.shapes if is_sized else said.formulas).append(run)
            if tokens[position].kind == "minus" or (follows_verb and run and not is_sized):
                said.unknown.append(token)  # as in "A is B"
        elif found := _property_at(tokens, position):
            said.properties.update(found[0].split(","))
            end = position + found[1]
        elif token.text.lower() in fillers:
            follows_verb |= token.text in english.COPULAS and bool(said.formulas)
        else:
            said.unknown.append(token)
        position = end
    return said


def chunks_of(tokens: Sequence[Token]) -> list[list[Token]]:
    """Cut a list at its commas and at each "and". Every chunk but the first starts with its cut."""
    chunks: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += token.nesting
        is_cut = token.kind in BREAKS | {"arrow", "aside"} or token.text == "and"
        if is_cut and depth <= 0:
            chunks.append([])
        chunks[-1].append(token)
    return chunks


def with_descriptions(tokens: Sequence[Token]) -> list[Token]:
    """Write each phrase such as "A and B are symmetric" as a relation with the sign "is"."""
    if not has(tokens, {"word"}):
        return list(tokens)
    result: list[Token] = []
    waiting: list[list[Token]] = []  # chunks with no sign, which may describe one another
    for chunk in [*chunks_of(tokens), []]:
        is_listed = bool(chunk) and (chunk[0].kind == "comma" or chunk[0].text == "and")
        if has(chunk[1:], SIGNS) or not is_listed:
            result += _described(waiting)
            waiting = []
        if has(chunk, {"sign"}):
            result += _with_last_words(chunk)
        elif has(chunk[:1], {"arrow", "aside"}):
            result.append(chunk[0])
            waiting.append(chunk[1:])
        else:
            waiting.append(chunk)
    return result


def _with_last_words(chunk: list[Token]) -> list[Token]:
    """Write "H = I - P is idempotent" as the equation, and then "H is idempotent"."""
    first, *_, last = split_at(chunk, "sign", anywhere=True)
    subject = trimmed(split_at(first, "word", "arrow", anywhere=True)[-1], BREAKS)
    words = list(dropwhile(lambda x: x.kind != "word", last))
    said = said_by([*subject, *words])
    is_name = has(subject[:1], {"name"}) and all(x.kind == "subscript" for x in subject[1:])
    is_said = words and words[0].text in ("is", "scalar") and any(said.properties)
    if not (is_name and is_said) or said.unknown or said.formulas[1:] or said.shapes[1:]:
        return chunk
    return [*chunk[: -len(words)], words[0].beside("and"), *said.as_tokens()]


def _described(chunks: list[list[Token]]) -> list[Token]:
    """Return relations for these chunks, or their own tokens if they describe nothing."""
    tokens = [token for chunk in chunks for token in chunk]
    parts = [said_by(chunk) for chunk in chunks]
    groups = [Said()]
    for k, part in enumerate(parts):
        is_complete = groups[-1].formulas and groups[-1].describes
        if part.formulas and is_complete and any(later.describes for later in parts[k:]):
            groups.append(Said())
        groups[-1].add(part)
    if any(x.unknown or x.shapes[1:] or not (x.formulas and x.describes) for x in groups):
        return tokens
    result = tokens[:1] if tokens[0].kind in BREAKS else [tokens[0].beside("and")]
    for group in groups:
        result += [*group.as_tokens(), tokens[-1].beside("and")]
    return result[:-1]
