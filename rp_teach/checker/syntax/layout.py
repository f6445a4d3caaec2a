"""Undo the layout of a text: join continued rows, part separate equations, and open cases."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from rp_teach.checker.limits import spend
from rp_teach.checker.syntax import english, prose
from rp_teach.checker.syntax.bounds import MAX_SIGNS
from rp_teach.checker.syntax.comments import check_unmarked
from rp_teach.checker.syntax.dialects import Dialect, dialect_of
from rp_teach.checker.syntax.errors import IllFormed, PastLimit, ambiguous, unread
from rp_teach.checker.syntax.latex import tokens_to_latex
from rp_teach.checker.syntax.lexer import tokenize
from rp_teach.checker.syntax.macros import Macros
from rp_teach.checker.syntax.parser import parse
from rp_teach.checker.syntax.phrases import as_sign, respelled
from rp_teach.checker.syntax.prose import RowParts
from rp_teach.checker.syntax.statements import Link, Passage, Statement, chain_of
from rp_teach.checker.syntax.tokens import (
    BREAKS,
    JOINERS,
    OPERAND_ENDS,
    OPERANDS,
    PUNCTUATION,
    SIGNS,
    SPACING,
    Token,
    has,
    split_at,
    trimmed,
)
from rp_teach.checker.syntax.tree import Node
from rp_teach.checker.syntax.words import Names

_SAY_NOTHING = BREAKS | {"word", "sentence", "row", "newline", "tag", "note"}


@dataclass(frozen=True)
class RowStyle:
    """How the rows of a text are to be taken."""

    by_line: bool = True  # in a text with no \\, each line is a row
    start: str = ""  # what the text goes on from, if it opens with a sign or is one expression
    may_define: bool = True  # a plain = may define a new name that the text goes on to use
    joiner: str = ""  # the sign that is understood between rows that have none


def parse_passage(text: str, names: Names, style: RowStyle) -> Passage:
    """Cut a text into statements, and parse their sides. Raises only for the text as a whole."""
    text = respelled(Macros().expand(text), english.IN_CLAIMS)
    check_unmarked(text)
    dialect = dialect_of(text)
    tokens = tokenize(text, dialect, names)
    if max(sum(x.kind in kinds for x in tokens) for kinds in (SIGNS, {"row"})) > MAX_SIGNS:
        raise PastLimit(f"this is past the limit of {MAX_SIGNS} steps or rows", text)
    layout = _Layout(dialect, names, style, tokens)
    return Passage(text, dialect, layout.statements(), layout.tags, layout.captions)


def parse_formula(text: str, names: Names) -> tuple[list[Node], list[Link], Dialect]:
    """Parse a text that has no rows and no words. Return its sides, and the links between them."""
    dialect = dialect_of(text)
    tokens = [x for x in tokenize(text, dialect, names) if x.kind not in ("tag", "newline", "cell")]
    if _ends_with_tag(tokens):
        del tokens[-4:]
    tokens = [x for x in trimmed(tokens, BREAKS) if x.kind != "gap"]
    links = chain_of(tokens, dialect)
    sides = [links[0].left, *(x.right for x in links)] if links else [parse(tokens, dialect)]
    return sides, links, dialect


def _ends_with_tag(tokens: Sequence[Token]) -> bool:
    return [x.kind for x in tokens[-4:]] == ["gap", "open", "number", "close"]


class _Layout:
    def __init__(
        self, dialect: Dialect, names: Names, style: RowStyle, tokens: list[Token]
    ) -> None:
        self.dialect, self.names, self.style = dialect, names, style
        self.tokens = list(_with_one_weight(tokens))
        environments = {x.text for x in tokens if x.kind == "gap"} - {"", "display"}
        # A formula with matrices in it is often spread over lines, as one in a multline is.
        has_rows = has(tokens, {"row"})
        self.is_multline = not environments.isdisjoint({"multline", "multlined"})
        self.is_multline |= has(tokens, {"matrix"}) and not has_rows
        self.by_line = style.by_line and not environments and not has_rows
        if style.by_line and not self.by_line:
            self.tokens = list(_with_lost_row_ends(self.tokens))
        self.tags: list[tuple[int, str]] = []
        self.captions: list[tuple[int, str]] = []
        self.drafts: list[Statement] = []  # so far with tokens, and no members
        self.dropped: list[Token] = []
        self.waiting = RowParts()  # remarks that stood before the statement that they are about
        self.unread: list[str] = []  # words so far that may bear on all that follows
        self.unread_count = 0  # of those words, at the last statement
        self.supposed: list[str] = []  # the condition of an earlier sentence may be meant to last
        self.previous: list[Token] = []  # the claims of the last row that had any

    def statements(self) -> list[Statement]:
        rows = list(self.rows())
        starts = [next(iter(trimmed(row, BREAKS)), None) for row in rows[1:]] + [None]
        for tokens, following in zip(rows, starts, strict=True):
            spend()
            if tokens and tokens[0].kind == "sentence":
                row = prose.read_sentence(tokens[0].parts[0], self.dialect, self.names)
                self.add(row, tokens[0].parts[0], False)
            else:
                sign = following if following and following.kind in SIGNS else None
                row = prose.read_row(tokens, self.dialect, self.names, sign)
                self.add(row, tokens, sign is not None)
        self.finish()
        if self.style.start:
            self.put_start()
        drafts = [case for draft in self.drafts for case in self.cases(draft)]
        return [*map(self.statement, drafts), *self.refuse_the_rest(drafts)]

    # Rows

    def rows(self) -> Iterator[list[Token]]:
        """Cut the text at its row ends. A sentence ends a row too."""
        row: list[Token] = []
        depth = 0
        for k, token in enumerate(self.tokens):
            after = self.tokens[k + 1] if k + 1 < len(self.tokens) else None
            depth = 0 if token.kind in SIGNS else max(depth + token.nesting, 0)
            if token.kind == "tag":
                self.tags.append(((row or [token])[-1].start, token.text))
            elif token.kind == "sentence":
                yield from (row, [token])
                row = []
            elif token.kind == "newline" and depth and self.dialect.language != "LaTeX":
                is_new_row = after and after.kind in OPERANDS | {"minus"}
                is_in_matrix = any(x.text == "[" for x in row[-200:])
                if is_new_row and is_in_matrix and has(row[-1:], OPERAND_ENDS - {"close"}):
                    row.append(token)
            elif token.kind == "row" or (token.kind == "newline" and self.ends_line(row, after)):
                yield row
                is_indented = token.kind == "newline" and after and after.start > token.end
                row = [token.beside("gap")] if is_indented else []
            elif _is_number_of_line(row, token, after):
                self.dropped += [row.pop(), token]
            elif token.kind == "stop" and not depth and row and after and after.blank:
                row.append(token)
                if has([*row, after], {"word"}):
                    yield row
                    row = []
            elif token.kind != "newline":
                row.append(token)
        yield row

    def ends_line(self, row: list[Token], after: Token | None) -> bool:
        """Tell whether a line end closes a row. After "if" or before "then", it does not."""
        last = trimmed(row[-3:], SPACING)[-1:]
        awaits = has(last, {"word"}) and english.KEYWORDS.get((last[0].text.lower(),), "claim")
        is_in_sentence = awaits in ("condition", "let", "where") or (after and after.text == "then")
        return self.by_line and not is_in_sentence

    def add(self, row: RowParts, typed: list[Token], is_continued: bool) -> None:
        self.tags += row.tags
        caption = trimmed(split_at(typed, "cell")[-1], BREAKS)
        is_caption = has(typed, {"cell"}) and has(caption, {"word"})
        is_caption &= set(caption).isdisjoint(row.claims)
        if is_caption and has(row.claims, SIGNS) and not row.remarks:  # Those are shown anyway.
            self.captions.append((caption[0].start, tokens_to_latex(caption)))
        self.dropped += row.dropped
        body = trimmed(row.claims, BREAKS)
        if not body:
            return self.add_remarks(row, typed)
        indent = row.claims[: row.claims.index(body[0])]
        first, *others = _segments(body, is_continued)
        if self.style.joiner and self.previous and self.needs_joiner(first.tokens):
            first.tokens.insert(0, as_sign(body[0], self.style.joiner))
        while self.style.joiner and others and others[0].is_consequence and others[0].tokens:
            tokens = others.pop(0).tokens
            first.tokens += [as_sign(tokens[0], self.style.joiner), *tokens]
        if self.previous and self.continues(indent, first.tokens):
            first.tokens[0].blank = "\n"
            self.drafts[-1].tokens += first.tokens
        else:
            first.is_consequence = any(x.text == "so" for x in [*self.waiting.claims, *indent])
            first.is_consequence |= any(x.text.lower() in english.SOLVING for x in typed)
            self.drafts.append(first)
        self.drafts += others
        self.unread += row.unread
        for draft in self.drafts[-1 - len(others) :]:
            draft.remarks += self.waiting.remarks + row.remarks
            draft.unread = self.unread + self.supposed
            draft.error = draft.error or row.error or row.denial
        leading = [x for x in row.remarks if x.links and x.start < body[0].start]
        if any(x.role in ("condition", "all") for x in self.waiting.remarks + leading):
            self.supposed = ["if ..."]
        self.unread_count = len(self.unread)
        self.waiting, self.previous = RowParts(denial=self.waiting.denial), row.claims
        return None

    def add_remarks(self, row: RowParts, typed: list[Token]) -> None:
        """Take a row with no claim. It goes with the statement above, or with the one below."""
        self.unread += row.unread
        self.waiting.denial = self.waiting.denial or row.denial
        self.waiting.claims += row.claims
        said = trimmed(typed, SPACING)
        if row.error:
            self.drafts.append(Statement(error=row.error))
            self.unread.append(" ".join(x.text for x in said if x.kind == "word"))
            self.previous = []
        elif row.remarks:
            is_open = self.previous and not has(self.previous[-1:], {"stop"})
            looks_ahead = said[0].text[:1].isupper() or said[-1].text in (",", ":", "then")
            if is_open and not looks_ahead and all(x.role != "let" for x in row.remarks):
                self.drafts[-1].remarks += row.remarks
            else:
                self.waiting.remarks += row.remarks

    def finish(self) -> None:
        """Place what came after the last statement."""
        remarks = self.waiting.remarks
        if any(x.role not in ("where", "reason") for x in remarks):
            self.drafts.append(Statement(remarks=remarks))
            self.unread.append("if ...")
        elif remarks:
            self.drafts = self.drafts or [Statement()]
            self.drafts[-1].remarks += remarks
        for draft in self.drafts:
            draft.unread += self.unread[self.unread_count :]
            draft.error = draft.error or self.waiting.denial

    def put_start(self) -> None:
        """Put the start before a text that leaves it out: `= ...`, or a result alone."""
        drafts = [draft.tokens for draft in self.drafts if draft.tokens]
        if len(drafts) == 1 and not has(drafts[0], SIGNS):
            drafts[0].insert(0, drafts[0][0].beside("sign", "="))
        if drafts and drafts[0][0].kind in SIGNS:
            drafts[0][:0] = tokenize(self.style.start, dialect_of(self.style.start), self.names)

    def needs_joiner(self, tokens: list[Token]) -> bool:
        last = trimmed(self.previous, BREAKS)[-1]
        return tokens[0].kind not in JOINERS - {"minus"} and last.kind not in JOINERS

    def continues(self, indent: list[Token], first: list[Token]) -> bool:
        """Tell whether a row carries on the statement above it, and does not start another."""
        above = trimmed(self.previous, BREAKS)
        statement, opener = self.drafts[-1].tokens, first[0].kind
        if opener in JOINERS - {"minus"} or above[-1].kind in JOINERS:
            return True
        after = self.previous[self.previous.index(above[-1]) :]
        if has(after, PUNCTUATION | {"and"}) or has(indent, {"and"}) or self.waiting.claims:
            return False
        if not has(first, SIGNS):
            return opener == "minus" or bool(indent) or self.is_multline or self.by_line
        if opener != "minus":
            return self.is_multline and not has(statement, SIGNS)
        # A minus, then an equals sign: a long side that goes on, or a new equation.
        was_hanging = has(self.previous[:1], {"cell"}) and above[0].kind != "sign"
        is_hanging = has(indent, {"cell"}) and not was_hanging
        is_indented = any(x.kind == "gap" and not x.text for x in indent)
        return is_indented or is_hanging or self.is_multline or not has(statement, SIGNS)

    # Statements

    def cases(self, whole: Statement) -> Iterator[Statement]:
        """Make a statement of each case, with its condition as a remark."""
        tokens = whole.tokens
        signs = [k for k, token in enumerate(tokens) if token.kind == "sign"]
        is_last = signs and signs[-1] == len(tokens) - 2 and tokens[-1].kind == "cases"
        if not is_last or has(tokens, {"arrow", "and"}):
            yield whole
            return
        if signs[1:]:
            yield replace(whole, tokens=tokens[:-2], leads_to_cases=True)
        self.dropped.append(tokens[-1])
        lead = tokens[signs[-2] + 1 if signs[1:] else 0 : -1]
        rows = [row for row in split_at(tokens[-1].parts[0], "row") if trimmed(row, BREAKS)]
        for k, (value, *cells) in enumerate(split_at(row, "cell") for row in rows):
            condition = [token for cell in cells for token in cell]
            if condition and condition[0].kind != "word":
                condition.insert(0, condition[0].beside("word", "if"))
            typed = [*lead, *value, lead[-1].beside("gap"), *condition]
            row = prose.read_row(typed, self.dialect, self.names)
            is_case = any(x.role in ("condition", "otherwise") for x in row.remarks)
            error = row.error or (None if is_case else unread("a case without a condition"))
            claims = [x for x in trimmed(row.claims, BREAKS) if x.kind not in SPACING]
            case = Statement(tokens=claims or lead, opens_cases=k == 0, error=whole.error or error)
            case.remarks, case.unread = whole.remarks + row.remarks, whole.unread + row.unread
            yield case

    def statement(self, draft: Statement) -> Statement:
        tokens, error = draft.tokens, draft.error
        places = tokens or draft.remarks or [error]
        start, end = places[0].start, places[-1].end  # type: ignore[union-attr]
        if _has_sign_in_brackets(tokens):
            error = error or unread("relations inside brackets, as in probabilities and sets")
        arrows = [token for token in tokens if token.kind == "arrow"]
        if has(tokens, {"and"}) and not arrows:
            message = "it is unclear whether this goes on with an equation or begins one"
            error = error or ambiguous(message)
        members = [
            [chain_of(chain, self.dialect) for chain in split_at(member, "and", anywhere=True)]
            for member in split_at(tokens, "arrow", anywhere=True)
        ]
        if tokens and not has(tokens, SIGNS):
            spoilt = next((token.error for token in tokens if token.error), None)
            error = error or spoilt or IllFormed("this has no equals sign, so it claims nothing")
        return replace(draft, members=members, arrows=arrows, start=start, end=end, error=error)

    def refuse_the_rest(self, drafts: Sequence[Statement]) -> list[Statement]:
        """See that nothing is lost: each symbol is in a statement, or a remark has taken it."""
        kept = [token for draft in drafts for token in draft.tokens] + self.dropped
        seen = {token.start for token in _with_parts(kept)}
        lost = [x for x in self.tokens if x.kind not in _SAY_NOTHING and x.start not in seen]
        if not lost:
            return []
        error = ambiguous("this belongs to no equation, so it cannot be checked")
        return [Statement(start=lost[0].start, end=lost[-1].end, error=error)]


def _is_number_of_line(row: list[Token], token: Token, after: Token | None) -> bool:
    """Tell whether a row so far is the "2" of "2." or "2)"."""
    is_number = len(row) == 1 and row[0].kind == "number" and token.text in (".", ")", ":")
    return is_number and bool(after and (after.blank or after.kind == "gap"))


def _with_parts(tokens: Sequence[Token]) -> Iterator[Token]:
    for token in tokens:
        yield token
        if token.kind in ("subjects", "description", "fraction"):
            yield from (inner for part in token.parts for inner in part)


def _has_sign_in_brackets(tokens: Sequence[Token]) -> bool:
    depth, is_inside = 0, False
    for token in tokens:
        depth += token.nesting
        is_inside |= depth > 0 and token.kind in SIGNS
    return is_inside and depth == 0


def _segments(tokens: list[Token], is_continued: bool) -> list[Statement]:
    """Part the equations that share a row. With an arrow in play they stay, joined by "and"."""
    stays = is_continued or has(tokens, {"arrow"})
    last_sign = max((k for k, token in enumerate(tokens) if token.kind in SIGNS), default=-1)
    drafts, gap = [Statement()], list[Token]()
    depth, has_sign = 0, False
    for position, token in enumerate(tokens):
        current = drafts[-1].tokens
        if token.kind in BREAKS and (depth <= 0 or token.kind == "cell"):
            gap.append(token)
            continue
        if gap and token.kind not in SIGNS and depth <= 0:
            marks = [x for x in gap if x.kind not in SPACING or x.text == "display"]
            is_after_operand = current[-1].kind not in JOINERS
            is_between = has_sign and position < last_sign and is_after_operand
            is_sentence_end = any(x.text == "so" for x in gap)
            is_new_display = any(x.kind == "gap" and x.text for x in gap)
            is_operand, is_minus = token.kind in OPERANDS, token.kind == "minus"
            if is_between and (marks or is_operand):
                has_sign = False
                if stays and not ((is_sentence_end or is_new_display) and is_continued):
                    current.append(gap[0].beside("and"))
                else:
                    drafts.append(Statement(is_consequence=is_sentence_end))
            elif marks and (is_after_operand or marks[0].kind in PUNCTUATION):
                current.append(marks[0])
            elif is_after_operand and has_sign and (is_operand or is_between and is_minus):
                current.append(gap[0].beside("gap"))
        gap = []
        depth = 0 if token.kind in SIGNS else depth + token.nesting
        has_sign = token.kind != "arrow" and (has_sign or token.kind == "sign")
        drafts[-1].tokens.append(token)
    return drafts


def _with_one_weight(tokens: list[Token]) -> Iterator[Token]:
    """Refuse a name that stands both bold and plain, since those may be two things."""

    def named(k: int) -> tuple[str, str]:
        after = tokens[k + 1 : k + 2]
        return tokens[k].text, after[0].text if has(after, {"subscript"}) else ""

    grouped = [x for token in tokens if token.kind == "group" for x in token.parts[0]]
    bold = {named(k) for k, x in enumerate(tokens) if x.is_bold}
    bold |= {(x.text, "") for x in grouped if x.is_bold}
    for k, token in enumerate(tokens):
        is_plain = token.kind == "name" and not token.is_bold and token.text not in ("I", "E", "d")
        if is_plain and named(k) in bold:
            message = f"{token.text} is plain here and bold elsewhere: write both alike"
            token = token.refused(ambiguous(f"{message}, or rename one"))
        yield token


def _with_lost_row_ends(tokens: list[Token]) -> Iterator[Token]:
    """Refuse a line end between two equations that TeX would run together."""
    pairs = pairwise(split_at(tokens, "newline", anywhere=True))
    for token in tokens:
        if token.kind == "newline":
            above, below = next(pairs)
            above = split_at(above, "row", anywhere=True)[-1]
            below = split_at(below, "row", anywhere=True)[0]
            are_equations = has(above, SIGNS) and has(below, SIGNS)
            are_bare = are_equations and (_ends_with_tag(above) or not has(above + below, {"word"}))
            if are_bare and below[0].kind in OPERANDS and above[-1].kind not in JOINERS | BREAKS:
                message = r"these two lines would run together: end the first with \\"
                yield token.refused(ambiguous(message))
        yield token
