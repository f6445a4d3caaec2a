"""Cut text as TeX does, into commands, characters and {groups}. Unicode becomes LaTeX here."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from rp_teach.checker.read import spellings
from rp_teach.checker.read.bounds import MAX_BRACKETS, MAX_CHARACTERS
from rp_teach.checker.read.errors import PastLimit
from rp_teach.checker.read.tex import COMMENT

_PIECE = re.compile(
    COMMENT
    + r"""
    | \\\\\*?(?:\[\s*-?[\d.]+\s*(?:[a-z]{2}|\\[a-z]+)\s*\])?      # a row's end, as in \\[2pt]
    | (?P<kern>\\m?(?:kern|skip)\s*-?[\d.]+\s*[a-z]{2})
    | \\(?:tag|operatorname|hspace)\*
    | \\not\s*= | \\[A-Za-z]+ | \\.                             # here @ is a product, not a letter
    | \.\.\. | <=> | ==> | => | <= | >= | != | == | := | =: | \|\|
    | (?P<numpy>(?<=[A-Za-z)\]}])\.T(?![A-Za-z]))
    | (?P<raised>[⁰¹²³⁴-⁹⁺⁻ⁿᵀᵗ]+) | (?P<lowered>[₀-₉ₐₑₒₓₕ-ₜᵢ-ᵥⱼ]+)
    | .[\u0300-\u036f]*
    """,
    re.VERBOSE | re.DOTALL,
)


@dataclass(frozen=True)
class Piece:
    """A command or character, or a group: then `word` is "{}" and `inside` has its pieces."""

    word: str
    start: int
    end: int
    inside: tuple[Piece, ...] = ()

    @property
    def is_group(self) -> bool:
        return self.word == "{}"

    @property
    def is_space(self) -> bool:
        return self.word.isspace() or self.word in spellings.SPACES


def _from_unicode(character: str) -> list[str]:
    if character in spellings.UNICODE:
        return spellings.UNICODE[character].split()
    if unicodedata.category(character[0]) == "Cf":  # zero-width, as pasted from web pages
        return []
    base, *marks = list(unicodedata.normalize("NFKD", character))
    is_moved = unicodedata.decomposition(character[0]).startswith(("<su", "<circle"))
    if is_moved or not all(mark in spellings.COMBINING for mark in marks):
        return [character]
    accents = [spellings.COMBINING[mark] for mark in reversed(marks)]
    title = unicodedata.name(character[0], "")
    accents += [font for style, font in spellings.ALPHABETS.items() if style in title]
    return accents + (spellings.UNICODE[base].split() if base in spellings.UNICODE else [base])


def _words(match: re.Match[str]) -> list[str]:
    word = match.group()
    if match.lastgroup == "kern":
        return [" "]
    if match.lastgroup == "numpy":
        return ["'"]
    if match.lastgroup:
        script = unicodedata.normalize("NFKC", word).replace("−", "-")
        return ["^" if match.lastgroup == "raised" else "_", "{", *script, "}"]
    if word.startswith(("%", "\\\\")):
        return ["%" if word[0] == "%" else "\\\\"]
    if word.startswith(r"\not") and word.endswith("="):
        return ["!="]
    return [word] if word.isascii() or word[0] == "\\" else _from_unicode(word)


def cut(text: str) -> tuple[Piece, ...]:
    """Return the pieces of `text`. A brace without a partner stays a piece of its own."""
    if len(text) > MAX_CHARACTERS:
        message = f"{len(text):,} characters are past the limit of {MAX_CHARACTERS:,}"
        raise PastLimit(message, text, MAX_CHARACTERS)
    groups: list[list[Piece]] = [[]]
    for match in _PIECE.finditer(text):
        for word in _words(match):
            piece = Piece(word, match.start(), match.end())
            if word == "{":
                groups.append([piece])
                if len(groups) > MAX_BRACKETS + 1:
                    message = f"brackets are nested past the limit of {MAX_BRACKETS}"
                    raise PastLimit(message, text, piece.start)
            elif word == "}" and len(groups) > 1:
                opening, *inside = groups.pop()
                groups[-1].append(Piece("{}", opening.start, piece.end, tuple(inside)))
            else:
                groups[-1].append(piece)
    return tuple(piece for group in groups for piece in group)


def plain(pieces: Iterable[Piece]) -> Iterator[str]:
    """Yield the words that show on the page, without fonts, spaces and braces."""
    for piece in pieces:
        if piece.is_group:
            yield from plain(piece.inside)
        elif not (
            piece.is_space
            or piece.word == "%"
            or piece.word in spellings.SIZERS
            or piece.word in spellings.FONTS
            or piece.word in spellings.FONT_SWITCHES
        ):
            yield piece.word


def join(words: Iterable[str]) -> str:
    """Write words one after another, with a space only where a command would run on."""
    written = ""
    for word in words:
        runs_on = word[:1].isalpha() and re.search(r"\\[A-Za-z]+$", written[-30:])
        written += " " + word if runs_on else word
    return written
