"""Parse givens. Each is a chain of relations, or says what some subjects are."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from rp_teach.checker.syntax import english, notation, phrases
from rp_teach.checker.syntax.bounds import MAX_CHARACTERS, MAX_GIVENS
from rp_teach.checker.syntax.dialects import dialect_of
from rp_teach.checker.syntax.errors import IllFormed, PastLimit, ambiguous, unread
from rp_teach.checker.syntax.lexer import tokenize
from rp_teach.checker.syntax.phrases import Said
from rp_teach.checker.syntax.statements import Link, chain_of
from rp_teach.checker.syntax.tokens import BREAKS, SIGNS, Token, has, level, split_at, trimmed
from rp_teach.checker.syntax.words import Names
from rp_teach.checker.terms.claims import Quantifier
from rp_teach.checker.terms.properties import PROPERTIES

_NEXT_GIVEN = re.compile(
    r"(?<!\\);(?![^(\[]{0,200}[)\]])"
    r"(?=[^;]{0,2000}?(?:[:=≔∈<>≠≻⪰≤≥]|\\(?:in|succ|prec|ne|ge|le[q ]|sim|colon)| is | are ))"
)
_LAYOUT = re.compile(r"layout\s*:\s*(numerator|denominator)\.?", re.IGNORECASE)
_INTERVAL = re.compile(r"\[[^,\]]*,|\((0|-[^,]*),")
_COMPLEX = re.compile(r"complex|[Hh]ermitian|unitary|\\mathbb\{C")
_FORMS = '"A : m x n, symmetric", "c : scalar", "B := A^T A", "A B = I" or "c > 0"'
_FOR_ALL = {("for", x) for x in ("all", "any", "each", "every")}
_LAYOUT_KINDS = ("tag", "newline", "cell", "gap")
# Words that mean different things to different people, and what to write in their place.
_IN_DOUBT = {
    "project": "write `idempotent`, or `orthogonal projection` if it is symmetric too",
    "normal$": r"write `normal matrix`, or a distribution such as x \sim N(0, I)",
}


def split_givens(lines: Iterable[str] | str) -> list[str]:
    """Return the single givens. A string may hold several, parted by semicolons or lines."""
    found: list[str] = []
    length = 0
    for line in lines.splitlines() if isinstance(lines, str) else lines:
        if not isinstance(line, str):
            raise IllFormed(f'a given is a string such as "A : m x n", not {type(line).__name__}')
        length += len(line)
        if length <= MAX_CHARACTERS:
            parts = _NEXT_GIVEN.split(phrases.respelled(line, english.IN_GIVENS))
            found += filter(None, map(str.strip, parts))
        if len(found) > MAX_GIVENS or length > MAX_CHARACTERS:
            limits = f"{MAX_GIVENS} givens or {MAX_CHARACTERS:,} characters"
            raise PastLimit(f"the givens are past the limit of {limits}")
    return found


def layout_in(given: str) -> str:
    """Return the layout of derivatives that a given chooses, or "" if it is another given."""
    found = _LAYOUT.fullmatch(given)
    return found[1].lower() if found else ""


@lru_cache(maxsize=2048)
def parse_given(text: str, names: Names) -> tuple[Link, ...]:
    """Return the links of one given. A declaration is one link, with the sign "is"."""
    dialect = dialect_of(text)
    tokens = [x for x in tokenize(text, dialect, names) if x.kind not in _LAYOUT_KINDS]
    if tokens[1:] and tokens[0].text == "a":  # A given opens with its subject, not an article.
        tokens[0] = replace(tokens[0], kind="name")
    try:
        chains = _chains(_with_commas(_quantified(tokens)[0]), text)
    except IllFormed as error:
        raise error.within(text) from None
    return tuple(link for chain in chains for link in chain_of(chain, dialect))


def quantifier_of(given: str) -> Quantifier | None:
    """Return the "for all x" that ends a given. A free index runs over all its values anyway."""
    may_have_one = re.search("for|∀", given)
    found = _quantified(tokenize(given, dialect_of(given)))[1] if may_have_one else None
    return found if found and (found.domain or found.names - notation.INDEX_LETTERS) else None


def _quantified(tokens: list[Token]) -> tuple[list[Token], Quantifier | None]:
    """Part a given from a last "for all x, y" or "for all x in C"."""
    tokens = trimmed(tokens, BREAKS)
    words = [x.text for x in tokens]
    for k in (k for k, pair in enumerate(pairwise(words)) if pair in _FOR_ALL):
        has_domain = words[-2] in (r"\in", "in") and tokens[-1].kind == "name"
        names = [x for x in tokens[k + 2 : -2 if has_domain else None] if x.kind not in BREAKS]
        if names and all(x.kind == "name" for x in names):
            domain = words[-1] if has_domain and words[-1] != r"\mathbb{R}" else ""
            return trimmed(tokens[:k], BREAKS), Quantifier(frozenset(x.text for x in names), domain)
    return tokens, None


def _with_commas(tokens: list[Token]) -> list[Token]:
    """Put commas for brackets round words, and for the "with" of "with n > p" or "with rank r"."""
    result, is_open = list[Token](), False
    for k, (token, after) in enumerate(pairwise([*tokens, *tokens[-1:]])):
        opens = token.text == "(" and after.kind == "word"
        closes = is_open and token.text == ")"
        is_link = token.text in ("with", "where") and has(tokens[k:], SIGNS)
        is_link |= token.text in ("with", "of") and after.text == "rank"
        result.append(token.beside("comma") if opens or closes or is_link else token)
        is_open = opens or (is_open and not closes)
    return result


def _chains(tokens: list[Token], text: str) -> list[list[Token]]:
    """Read a list such as "A, B are m x n, m > n, of rank n", one item at a time."""
    found: list[Said | list[Token]] = []
    said: Said | None = None  # the last description, to which an item with no subject adds
    waiting: list[list[Token]] = []  # formulas that share what is said of the next one
    for chunk in phrases.chunks_of(tokens):
        item = trimmed(chunk[1:] if chunk and chunk[0].text == "and" else chunk, BREAKS)
        parts = ([], item) if has(chunk[:1], {"colon"}) else _parted(item)
        if parts and _is_relation(parts[1]):
            found += [formula + parts[1] for formula in waiting]
            found += split_at(phrases.with_descriptions(item), "and")
            if "=" in parts[1][0].text:  # In "B = A'A, invertible", the word may be about B.
                said = None
        elif parts:
            found.append(said := Said([x for x in (*waiting, parts[0]) if x]))
            if not said.formulas:
                raise IllFormed("a name is missing here").at(chunk[0])
            found += _described(said, parts[1], text) if parts[1] else []
        elif said and item and (has(item, {"word", "operator"}) or phrases.is_shape(item)):
            found += [x for words in (*waiting, item) for x in _described(said, words, text)]
        elif (own := phrases.said_by(item)).formulas and own.describes and not own.unknown:
            found.append(said := replace(own, formulas=waiting + own.formulas))  # "symmetric A"
        else:
            waiting += filter(None, [item])
            continue
        waiting = []
    found += [x for words in waiting if said for x in _described(said, words, text)]
    found = [x for x in found if not isinstance(x, Said) or x.describes]  # as of "A has rank r"
    if not found or has(tokens, {"arrow"}) or (waiting and not said):
        if _COMPLEX.search(text):
            raise unread(notation.UNREAD["Re"])
        raise IllFormed(f"a given has one of the forms {_FORMS}", text, 0, len(text))
    return [x.as_tokens() if isinstance(x, Said) else x for x in found]


def _parted(item: list[Token]) -> tuple[list[Token], list[Token]] | None:
    """Part an item into its subject and what is said of it. In "X n x k" nothing parts them."""
    for k in level(item):
        if _is_relation(item[k : k + 2]):
            return item[:k], item[k:]
        if item[k].text in english.COPULAS | {"in", r"\in"}:
            return item[:k], item[k + 1 :]
    end = 2 if has(item[1:2], {"subscript"}) else 1
    if not item[end:] or item[0].kind != "name" or not item[end].blank or item[end].text == "by":
        return None
    said = phrases.said_by(item[end:], is_description=True)
    is_described = said.describes and not said.unknown and all(map(phrases.is_shape, said.shapes))
    is_apart = item[end].kind in ("word", "name", "number")
    return (item[:end], item[end:]) if is_described and is_apart else None


def _is_relation(tokens: list[Token]) -> bool:
    """Tell whether these tokens open with a sign. That of a set such as R^n only gives a shape."""
    texts = [token.text for token in tokens[:2]]
    return has(tokens[:1], {"sign"}) and (texts[0] != r"\in" or texts[-1] in ("colsp", "rowsp"))


def _described(said: Said, words: list[Token], text: str) -> list[Said | list[Token]]:
    """Add one item to a description. Return what else it says, as "rank r" does."""
    if _INTERVAL.match("".join(token.text for token in words[:6])):
        raise unread(r"intervals: write the bounds, as in 0 \le c \le 1").at(words[0], words[-1])
    if len(words) == 2 and words[0].text == "rank":
        rank, value = words
        before = [rank, rank.beside("open", "(")]
        after = [rank.beside("close", ")"), rank.beside("sign", "="), value]
        size = [Said([[value]], properties={"size"})] if value.kind == "name" else []
        return [*([*before, *subject, *after] for subject in said.formulas), *size]
    part = phrases.said_by(words, is_description=True)
    if part.unknown or not part.describes or len(said.shapes + part.shapes) > 1:
        raise not_a_description(text[words[0].start : words[-1].end]).at(words[0], words[-1])
    said.add(part)
    return []


def not_a_description(words: str) -> IllFormed:
    if "eigen" in words or _COMPLEX.search(words):
        return unread(notation.UNREAD["eig" if "eigen" in words else "Re"])
    for pattern, advice in _IN_DOUBT.items():
        if re.search(pattern, words):
            return ambiguous(f'"{words}" has two meanings: {advice}')
    known = ", ".join(PROPERTIES)
    message = f'"{words}" is not a shape (m x n, or scalar) or a property ({known})'
    return IllFormed(message, subject=words)
