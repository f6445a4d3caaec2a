"""Undo the layout of a display: join continued rows, part separate equations, open cases."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from rp_teach.checker.read.errors import ambiguous
from rp_teach.checker.read.names import as_word, merged, names_of
from rp_teach.checker.read.remarks import BREAKS, JOINERS, PUNCTUATION, SPACING, Remark, Remarks
from rp_teach.checker.read.tokens import (
    ARROWS,
    CLOSING,
    OPENING,
    OPERAND_STARTS,
    SIGNS,
    Token,
    has,
    kinds,
    sides,
    split_at,
    trimmed,
)
from rp_teach.checker.terms.claims import Givens


@dataclass
class Statement:
    """A run of tokens with signs between its sides, and the remarks on its rows."""

    tokens: list[Token]
    remarks: list[Remark] = field(default_factory=list)
    opens_cases: bool = False  # so "otherwise" excludes no condition from before it


@dataclass
class _Row:
    """The mathematics of one row, and the spacing that came before it."""

    tokens: list[Token]
    remarks: list[Remark]
    indent: set[str]
    is_closed: bool  # by a comma, a full stop or a remark


def _with_words(tokens: list[Token], givens: Givens) -> Iterator[Token]:
    """Make a name of each word of text that is declared, or that is being defined."""
    names = set(names_of(givens))
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        if (word := as_word(token)) is not token:
            names.update([word.name] if following and following.kind == "DEFINES" else [])
            token = word if merged([word], frozenset(names))[0].name in names else token
        yield token


def _with_one_weight(tokens: list[Token]) -> Iterator[Token]:
    """Refuse a name that stands both bold and plain, since those may be two things."""
    bold = {token.name for token in tokens if token.is_bold and token.value not in ("I", "E", "d")}
    for token in tokens:
        if token.kind == "NAME" and not token.is_bold and token.name in bold:
            advice = "write both alike, or rename one"
            fault = ambiguous(f"{token.name} is plain here and bold elsewhere: {advice}")
            token = replace(token.beside("BAD"), fault=fault)
        yield token


def _with_lost_row_ends(tokens: list[Token]) -> Iterator[Token]:
    """Refuse a line end between two equations that TeX would run together."""
    lines = [[t for t in line if t.kind != "SKIP"] for line in split_at(tokens, {"NEWLINE"})]
    pairs = zip(lines, lines[1:], strict=False)
    for token in tokens:
        if token.kind == "NEWLINE":
            above, below = next(pairs)
            above, below = split_at(above, {"ROW"})[-1], split_at(below, {"ROW"})[0]
            is_whole = (
                has(above, SIGNS) and has(below, SIGNS) and not has(above + below, {"NEXT", "TEXT"})
            )
            if (
                is_whole
                and below[0].kind in OPERAND_STARTS
                and above[-1].kind not in JOINERS | BREAKS
            ):
                fault = ambiguous(r"these two lines would run together: end the first with \\")
                yield replace(token.beside("BAD"), fault=fault)
        yield token


class Layout:
    """The statements of a display."""

    def __init__(self, text: str, tokens: list[Token], givens: Givens, by_line: bool) -> None:
        self.text, self.remarks = text, Remarks(text, givens)
        self.tokens = list(_with_words(list(_with_one_weight(tokens)), givens))
        self.statements: list[Statement] = []
        self.loose: list[Remark] = []  # those that wait for a statement
        names = {token.value for token in tokens if token.kind == "SKIP"}
        self._is_multline = bool(names & {"multline", "multlined"})
        self.by_line = by_line and not names - {""} and not has(tokens, {"ROW"})
        if by_line and not self.by_line:
            self.tokens = list(_with_lost_row_ends(self.tokens))
        rows, previous = [self._clean(row) for row in self._rows()], None
        for k, row in enumerate(rows):
            touched = self.statements[-1:]
            if row.tokens:
                following = next((r.tokens[0].kind for r in rows[k + 1 : k + 4] if r.tokens), "")
                first, *others = self._segments(row.tokens, following in SIGNS)
                if previous and self._continues(previous, row, first):
                    self.statements[-1].tokens.extend(first)
                else:
                    self.statements.append(Statement(first))
                self.statements += map(Statement, others)
                previous, touched = row, self.statements[-1 - len(others) :]
            self.loose += row.remarks
            for statement in touched:
                statement.remarks += self.loose
            self.loose = [] if touched else self.loose
        self.statements = [case for whole in self.statements for case in self._cases(whole)]

    def _rows(self) -> list[list[Token]]:
        rows: list[list[Token]] = [[]]
        cases: list[int] = []  # where in the row each open `cases` starts
        for token in self.tokens:
            if token.kind == "ROW" or (token.kind == "NEWLINE" and self.by_line):
                is_indented = self.by_line and self.text[token.end : token.end + 1] in " \t"
                rows.append([replace(token, kind="GAP")] if is_indented else [])
            elif token.kind == "TAG":
                self.remarks.tags.append(((rows[-1] or [token])[-1].start, token.value))
            elif token.kind == "END":
                opening, *inside = rows[-1][cases[-1] :]
                rows[-1][cases.pop() :] = [replace(opening, below=tuple(inside))]
            elif token.kind not in ("SKIP", "NEWLINE"):
                cases += [len(rows[-1])] * (token.kind == "CASES")
                rows[-1].append(token)
        return rows

    def _clean(self, tokens: list[Token]) -> _Row:
        """Take the tag, the remarks and the outer spacing off a row."""
        tokens, remarks = self.remarks.split(tokens)
        body = trimmed(tokens, BREAKS)
        start = next((i for i, token in enumerate(body) if token.kind not in BREAKS), len(body))
        return _Row(
            body[start:],
            remarks,
            set(kinds(body[:start])),
            has(tokens[len(body) :], PUNCTUATION | {"AND"}),
        )

    def _cases(self, whole: Statement) -> Iterator[Statement]:
        """Make a statement of each case, with its condition as a remark."""
        (*parts, last), signs = sides(whole.tokens)
        if kinds(last) != ["CASES"] or not signs or has(whole.tokens, ARROWS | {"AND"}):
            yield whole
            return
        if signs[1:]:
            yield Statement(whole.tokens[:-2], whole.remarks)
        for k, row in enumerate(split_at(last[0].below, {"DOWN"}, outer=True)):
            value, *cells = split_at(row, {"NEXT"}, outer=True)
            condition = [token for cell in cells for token in cell]
            if condition and condition[0].kind != "TEXT":
                condition.insert(0, condition[0].beside("TEXT", "if"))
            found = self._clean([*value, signs[-1].beside("GAP"), *condition])
            is_case = any(remark.kind in ("condition", "otherwise") for remark in found.remarks)
            tokens = found.tokens if is_case or has(found.tokens, {"BAD"}) else last
            self.remarks.excused += last + row * (tokens is last)
            yield Statement([*parts[-1], signs[-1], *tokens], whole.remarks + found.remarks, k == 0)

    def _segments(self, tokens: list[Token], is_continued: bool) -> list[list[Token]]:
        """Part the equations that share a row. With an arrow in play they stay, joined by AND."""
        stays = is_continued or any(token.kind in ARROWS for token in tokens)
        last_sign = max((i for i, token in enumerate(tokens) if token.kind in SIGNS), default=-1)
        segments: list[list[Token]] = [[]]
        gap: list[Token] = []
        depth, has_sign = 0, False
        for position, token in enumerate(tokens):
            current = segments[-1]
            if token.kind in BREAKS and (depth <= 0 or token.kind in SPACING):
                gap.append(token)
                continue
            if gap and current and token.kind not in SIGNS:
                marks = [part for part in gap if part.kind not in SPACING]
                is_between = has_sign and position < last_sign and current[-1].kind not in JOINERS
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
                    and current[-1].kind not in JOINERS | OPENING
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
        opener, statement = first[0].kind, self.statements[-1].tokens
        if opener in JOINERS - {"MINUS"} or previous.tokens[-1].kind in JOINERS:
            return True
        if previous.is_closed or "AND" in row.indent:
            return False
        if not has(first, SIGNS):
            return opener == "MINUS" or bool(row.indent) or self._is_multline or self.by_line
        if opener != "MINUS":
            return self._is_multline and not has(statement, SIGNS)
        # A minus, then an equals sign: a long side that goes on, or a new equation.
        is_hanging = "CELL" in row.indent and (
            "CELL" not in previous.indent or previous.tokens[0].kind in SIGNS - ARROWS
        )
        return "GAP" in row.indent or is_hanging or self._is_multline or not has(statement, SIGNS)
