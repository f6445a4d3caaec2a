"""Undo the layout of a display: join continued rows, part separate equations, drop remarks."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace

from rp_teach.checker.read.grammar import CLOSING, OPENING, OPERAND_STARTS, is_declared
from rp_teach.checker.read.tokens import ARROWS, SIGNS, Token
from rp_teach.checker.terms.claims import Givens

_SPACING = frozenset({"GAP", "CELL"})
_PUNCTUATION = frozenset({"COMMA", "STOP"})
_SEPARATORS = _SPACING | _PUNCTUATION | {"AND"}
_JOINERS = SIGNS | {"PLUS", "MINUS", "TIMES", "OVER", "KRON", "HADAMARD"}

_CONNECTIVE = re.compile(r"\W*(and|so|then|hence|thus|therefore|also|i\.e)\W*", re.IGNORECASE)
_REASON = re.compile(
    r"\W*(by|since|because|as|using|use|from|via|see|for (all|any|every|each))\b", re.IGNORECASE
)
_CONDITION = re.compile(
    r"\b(if|iff|when|whenever|unless|provided|otherwise|assuming|where|or|not|only"
    r"|such that|subject to|s\.t|given(?= \w)|for(?! (all|any|every|each)))\b",
    re.IGNORECASE,
)


@dataclass
class _Row:
    """The mathematics of one row, and the spacing that came before it."""

    tokens: list[Token]
    indent: set[str] = field(default_factory=set)
    is_closed: bool = False  # by a comma or a full stop


def _has_sign(tokens: list[Token]) -> bool:
    return any(token.kind in SIGNS for token in tokens)


def _trim(tokens: list[Token], kinds: frozenset[str]) -> list[Token]:
    end = len(tokens)
    while end and tokens[end - 1].kind in kinds:
        end -= 1
    return tokens[:end]


def _last_bracket(tokens: list[Token]) -> int | None:
    """Return where the bracket that ends the row opens, if spacing sets it apart."""
    if not tokens or tokens[-1].kind != "CLOSE":
        return None
    depth = 0
    for position in reversed(range(1, len(tokens))):
        depth += (tokens[position].kind == "CLOSE") - (tokens[position].kind == "OPEN")
        if depth == 0:
            explains = tokens[position + 1].kind == "TEXT" and _REASON.match(
                tokens[position + 1].value
            )
            return position if explains or tokens[position - 1].kind in _SPACING else None
    return None


class Layout:
    """The statements of a display. Each is a run of tokens with signs between its sides."""

    def __init__(self, text: str, tokens: list[Token], givens: Givens, by_line: bool) -> None:
        self.text, self.givens = text, givens
        self.tags: list[tuple[int, str]] = []  # where each tagged row starts, and its tag
        self.statements: list[list[Token]] = []
        names = {token.value for token in tokens if token.kind == "SKIP"}
        self._is_multline = bool(names & {"multline", "multlined"})
        self._by_line = by_line and not names - {""} and all(t.kind != "ROW" for t in tokens)
        rows = [row for row in map(self._clean, self._rows(tokens)) if row.tokens]
        for previous, row, following in zip([None, *rows], rows, [*rows[1:], None], strict=False):
            is_continued = following is not None and following.tokens[0].kind in SIGNS
            first, *others = self._segments(row.tokens, is_continued)
            if previous and self._continues(previous, row, first):
                self.statements[-1].extend(first)
            else:
                self.statements.append(first)
            self.statements.extend(others)

    def _rows(self, tokens: list[Token]) -> list[list[Token]]:
        rows: list[list[Token]] = [[]]
        for token in tokens:
            if token.kind == "ROW" or (token.kind == "NEWLINE" and self._by_line):
                is_indented = self._by_line and self.text[token.end : token.end + 1] in " \t"
                rows.append([replace(token, kind="GAP")] if is_indented else [])
            elif token.kind == "TAG":
                self._tag(rows[-1] or [token], token.value)
            elif token.kind not in ("SKIP", "NEWLINE"):
                rows[-1].append(token)
        return rows

    def _tag(self, row: list[Token], tag: str) -> None:
        self.tags.append((row[-1].start, tag))

    def _is_tag(self, inside: list[Token]) -> bool:
        label = self.text[inside[0].start : inside[-1].end] if inside else ""
        names = [token.name for token in inside if token.kind == "NAME"]
        if re.fullmatch(r"[A-Z]\.\d+|[\d.]+|\*+|\\(ast|star)", label):
            return True
        is_free = not any(is_declared(n, self.givens) or n in self.givens.sizes for n in names)
        return is_free and bool(re.fullmatch(r"[A-Z]\d+|[\d.]*[a-z]|[ivx]+", label))

    def _clean(self, tokens: list[Token]) -> _Row:
        """Take the tag, the remark and the outer spacing off a row."""
        body = _trim(tokens, _SEPARATORS)
        while (opening := _last_bracket(body)) is not None:
            before, inside = _trim(body[:opening], _SPACING), body[opening + 1 : -1]
            words = " ".join(token.value for token in inside if token.kind == "TEXT")
            if before and before[-1].kind in _JOINERS:
                break
            if before and self._is_tag(inside):
                self._tag(before, self.text[inside[0].start : inside[-1].end])
            elif not (words or _has_sign(inside)) or _CONDITION.search(words):
                break
            tokens, body = before, _trim(before, _SEPARATORS)
        tokens = self._without_remark(tokens)
        body = _trim(tokens, _SEPARATORS)
        start = next(
            (i for i, token in enumerate(body) if token.kind not in _SPACING | {"AND"}), len(body)
        )
        is_closed = any(token.kind in _PUNCTUATION for token in tokens[len(body) :])
        return _Row(body[start:], {token.kind for token in body[:start]}, is_closed)

    def _without_remark(self, tokens: list[Token]) -> list[Token]:
        """Drop words that explain the row. Words that may change its meaning spoil it."""
        tokens, is_empty = list(tokens), True
        for position, token in enumerate(tokens):
            if token.kind != "TEXT":
                is_empty = is_empty and token.kind in _SPACING
                continue
            if _CONNECTIVE.fullmatch(token.value) and (is_empty or "and" in token.value):
                tokens[position] = replace(token, kind="AND")
                continue
            before, rest = tokens[:position], tokens[position:]
            words = " ".join(word.value for word in rest if word.kind == "TEXT")
            mathematics = [t for t in rest if t.kind not in _SEPARATORS | {"TEXT"}]
            is_apart = is_empty or before[-1].kind in _SEPARATORS
            explains = _REASON.match(token.value) or token.value.strip()[:1] in ("(", "[")
            condition = _CONDITION.search(words)
            if condition and (not explains or _CONDITION.match(words.lstrip("([ "))):
                message = f'"{condition[0]}" may set a condition: state it as a given instead'
                return self._spoiled(before, replace(token, kind="BAD", value=message))
            if not mathematics and (is_apart or explains):
                return before
            if explains and mathematics[0].kind not in _JOINERS:
                return before
            break
        return tokens

    def _spoiled(self, row: list[Token], bad: Token) -> list[Token]:
        marked = [
            new for token in row for new in ([token, bad] if token.kind in SIGNS else [token])
        ]
        return marked if len(marked) > len(row) else [*_trim(row, _SEPARATORS), bad]

    def _segments(self, tokens: list[Token], is_continued: bool) -> list[list[Token]]:
        """Part the equations that share a row. With an arrow in play they stay, joined by AND."""
        stays = is_continued or any(token.kind in ARROWS for token in tokens)
        last_sign = max((i for i, token in enumerate(tokens) if token.kind in SIGNS), default=-1)
        segments: list[list[Token]] = [[]]
        gap: list[Token] = []
        depth, has_sign = 0, False
        for position, token in enumerate(tokens):
            current = segments[-1]
            if token.kind in _SEPARATORS and (depth <= 0 or token.kind in _SPACING):
                gap.append(token)
                continue
            if gap and current and token.kind not in SIGNS:
                marks = [part for part in gap if part.kind not in _SPACING]
                is_between = has_sign and position < last_sign and current[-1].kind not in _JOINERS
                if is_between and depth <= 0 and (marks or token.kind in OPERAND_STARTS):
                    has_sign = False
                    if stays:
                        current.append(replace(gap[0], kind="AND"))
                    else:
                        segments.append([])
                elif marks or (is_between and token.kind == "MINUS" and depth <= 0):
                    current.append(marks[0] if marks else replace(gap[0], kind="GAP"))
                elif (
                    has_sign
                    and token.kind in OPERAND_STARTS
                    and current[-1].kind not in _JOINERS | OPENING
                ):
                    current.append(replace(gap[0], kind="GAP"))
            gap = []
            depth = (
                0
                if token.kind in SIGNS
                else depth + (token.kind in OPENING) - (token.kind in CLOSING)
            )
            has_sign = token.kind not in ARROWS and (has_sign or token.kind in SIGNS)
            segments[-1].append(token)
        return segments

    def _continues(self, previous: _Row, row: _Row, first: list[Token]) -> bool:
        """Does this row carry on the statement above it, or start another?"""
        opener, statement = first[0].kind, self.statements[-1]
        if opener in _JOINERS - {"MINUS"} or previous.tokens[-1].kind in _JOINERS:
            return True
        if previous.is_closed or "AND" in row.indent:
            return False
        if not _has_sign(first):
            return opener == "MINUS" or bool(row.indent) or self._is_multline or self._by_line
        if opener != "MINUS":
            return self._is_multline and not _has_sign(statement)
        # A minus, then an equals sign: a long side that goes on, or a new equation.
        is_hanging = "CELL" in row.indent and (
            "CELL" not in previous.indent or previous.tokens[0].kind in SIGNS - ARROWS
        )
        return "GAP" in row.indent or is_hanging or self._is_multline or not _has_sign(statement)
