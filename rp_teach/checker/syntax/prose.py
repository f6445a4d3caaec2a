"""Part one row into its claims and its remarks.

A keyword opens a clause and gives it a role. What a reason asserts has to be proved too, and what a
condition supposes is assumed and listed. Words are dropped only if they cannot change a claim.
Other words are kept as `unread`, and count against a refutation.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

from rp_teach.checker.limits import spend
from rp_teach.checker.syntax import english, notation, phrases
from rp_teach.checker.syntax.dialects import Dialect
from rp_teach.checker.syntax.english import Role
from rp_teach.checker.syntax.errors import IllFormed, ambiguous
from rp_teach.checker.syntax.latex import tokens_to_latex
from rp_teach.checker.syntax.parser import parse
from rp_teach.checker.syntax.statements import Link, Remark, chain_of
from rp_teach.checker.syntax.tokens import (
    BREAKS,
    JOINERS,
    PUNCTUATION,
    SIGNS,
    SPACING,
    Token,
    ends_with,
    has,
    partner,
    split_at,
    trimmed,
)
from rp_teach.checker.syntax.tree import Name, bare
from rp_teach.checker.syntax.words import Names

_NUMBERED = re.compile(r"[A-Z]\.\d+|[\d.]+|\*+|\\(ast|star|dagger)")
_LETTERED = re.compile(r"[A-Z]_?\d+|[\d.]*[a-z]|[ivx]+|[IV]+")
_SUPPOSED = ("condition", "all", "let")


@dataclass
class _Clause:
    role: Role
    opener: Token | None = None
    tokens: list[Token] = field(default_factory=list)


@dataclass
class RowParts:
    """The claims of a row, with an "and" token where a remark stood, and all else that it has."""

    claims: list[Token] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    tags: list[tuple[int, str]] = field(default_factory=list)
    dropped: list[Token] = field(default_factory=list)  # symbols that are in remarks, or only named
    denial: IllFormed | None = None  # for words that deny what the text says
    error: IllFormed | None = None


def read_row(
    tokens: Sequence[Token], dialect: Dialect, names: Names, next_sign: Token | None = None
) -> RowParts:
    """Read a row. `next_sign` is the sign or the arrow that opens the row below, if one does."""
    reader = _RowReader(dialect, names, next_sign)
    try:
        reader.read(list(tokens))
    except IllFormed as error:
        reader.row.error, reader.row.remarks = error, []
        reader.row.dropped += tokens
    return reader.row


def read_sentence(tokens: Sequence[Token], dialect: Dialect, names: Names) -> RowParts:
    """Read text that stands between rows. A formula that it only mentions is no claim."""
    first = next((k for k, token in enumerate(tokens) if token.kind in SIGNS), None)
    words = [token for token in tokens if token.kind == "word"]
    if first is not None and not any(x.text.lower() in english.MENTIONS for x in tokens[:first]):
        return read_row(tokens, dialect, names)
    return RowParts(unread=_unread(words), denial=_denial(words))


def _denial(words: Sequence[Token]) -> IllFormed | None:
    said = [word.text.lower() for word in words]
    for k, word in enumerate(said):
        is_negated = word in ("not", "no") and english.CLOSERS & {*said[k + 1 : k + 3]}
        if word in english.DENIALS or is_negated:
            advice = "state only what you want checked, or write \\neq"
            return ambiguous(f'"{word}" may deny the claim: {advice}').at(words[k])
    return None


def _notes(tokens: Sequence[Token]) -> Iterator[Token]:
    for token in tokens:
        if token.kind == "note":
            yield token
        elif token.kind in ("group", "fraction", "root", "matrix", "power"):
            yield from _notes([inner for part in token.parts for inner in part])


def _is_listed(word: Token) -> bool:
    return word.text.lower() in english.HARMLESS or any(x.isdigit() for x in word.text)


def _unread(words: Sequence[Token]) -> list[str]:
    """Return these words as one phrase, unless dropping them cannot change a claim."""
    return [] if all(map(_is_listed, words)) else [" ".join(word.text for word in words)]


class _RowReader:
    def __init__(self, dialect: Dialect, names: Names, next_sign: Token | None) -> None:
        self.dialect, self.names, self.next_sign = dialect, names, next_sign
        self.row = RowParts()

    def read(self, tokens: list[Token]) -> None:
        notes = list(_notes(tokens))
        tokens = [x for x in tokens if x.kind != "note" or x.parts[0]]
        signed = phrases.with_signs(tokens)
        self.row.dropped += set(tokens) - set(signed)  # such as the brackets of np.allclose(a, b)
        tokens = self.with_side_note(self.with_asides(signed))
        self.clauses(self.without_bound(tokens), "claim")
        for note in notes:
            self.note(note)
        row = self.row
        assumed = [x for x in row.remarks if x.role in _SUPPOSED and not self.only_names(x)]
        # "For symmetric matrices AB = BA." is a whole sentence, so its equation may be the claim.
        is_whole = has(tokens[-1:], {"stop"}) and any(
            x.role != "let" and link.sign.text == "=" for x in assumed for link in x.links
        )
        if assumed and row.unread and (is_whole or has(row.claims, SIGNS)):
            message = f'"{" ".join(row.unread)}" may change the condition: state it as a given'
            raise ambiguous(message).at(assumed[0])

    def only_names(self, remark: Remark) -> bool:
        """Tell whether a remark assumes nothing, as in "let C = RA be the rotated points"."""
        return all(
            remark.role == "let"
            and link.sign.text == "="
            and isinstance(head := bare(link.left), Name)
            and head.letter not in self.names.declared
            and bool(self.names.declared)
            for link in remark.links
        )

    # Brackets that hold a remark or a tag

    def with_asides(self, tokens: list[Token]) -> list[Token]:
        """Make one token of each bracket that holds a remark, and take out the tags."""
        result: list[Token] = []
        position = 0
        while position < len(tokens):
            token = tokens[position]
            end = partner(tokens, position) if token.text in ("(", "[") else None
            if end is None:
                result.append(token)
                position += 1
                continue
            inside, after = tokens[position + 1 : end], tokens[end + 1 : end + 2]
            last = result[-1] if result else None
            is_apart = not last or last.kind in SPACING | {"word"} or token.is_set_off
            is_before_formula = after and after[0].kind not in BREAKS | {"word"}
            is_free = is_apart and not ends_with(result, JOINERS) and not is_before_formula
            label = tokens_to_latex(inside)
            if inside and self.is_tag(label, inside, last, after, is_free):
                self.row.dropped += tokens[position : end + 1]
                if not (last and last.kind == "word"):
                    self.row.tags.append((token.start, label))
            elif _is_remark(inside, is_free and bool(last)):
                self.row.dropped += [token, tokens[end]]
                result.append(replace(token, kind="aside", end=tokens[end].end, parts=(inside,)))
            else:
                result += tokens[position : end + 1]
            position = end + 1
        return result

    def with_side_note(self, tokens: list[Token]) -> list[Token]:
        """Make a remark of a relation after `&&`, if the chain goes on in the next row."""
        *columns, note = split_at(tokens, "cell")
        is_beside = len(columns) > 1 and not columns[-1] and any(has(x, SIGNS) for x in columns)
        is_relation = has(note[1:], {"sign"}) and not has(note, {"word", "aside", "arrow"})
        if not (is_beside and is_relation and self.next_sign) or has(note[:1], JOINERS):
            return tokens
        aside = replace(note[0], kind="aside", end=note[-1].end, parts=(note,))
        return [*tokens[: -len(note)], aside]

    def is_tag(
        self, label: str, inside: list[Token], last: Token | None, after: list[Token], is_free: bool
    ) -> bool:
        is_undeclared = self.names.declared.isdisjoint(token.text for token in inside)
        is_label = _NUMBERED.fullmatch(label) or (is_undeclared and _LETTERED.fullmatch(label))
        if last:
            return bool(is_label and (is_free or last.kind == "word" and not has(after, JOINERS)))
        is_set_off = bool(after) and (after[0].kind in ("gap", "word") or after[0].is_set_off)
        return is_set_off and bool(is_label or (len(inside) == 1 and after[0].kind == "gap"))

    def without_bound(self, tokens: list[Token]) -> list[Token]:
        """Take off a bound that follows an equation with no word, as `a > 0` or `i = 1, ..., n`."""
        signs = [k for k, token in enumerate(tokens) if token.kind == "sign"]
        if len(signs) < 2 or has(tokens, {"arrow", "word"}):
            return tokens
        cut = signs[-1]
        while cut > signs[-2] + 2 and tokens[cut - 1].kind in BREAKS | {"name"}:
            cut -= 1
        cut = next((k for k in range(cut, signs[-1]) if tokens[k].kind in BREAKS), signs[-1])
        subject = tokens[signs[-1] - 1]
        if subject.kind != "name" or cut >= signs[-1] - 1 or tokens[cut - 1].kind in JOINERS:
            return tokens
        counts = self.names.sizes | notation.INDEX_LETTERS - self.names.declared
        is_earlier = any(token.text == subject.text for token in tokens[:cut])
        is_span = has(tokens[signs[-1] :], {"dots"}) and subject.text not in self.names.declared
        is_limited = is_earlier and tokens[signs[-1]].text != "="
        if not (subject.text in counts or is_span or is_limited):
            return tokens
        self.remark(_Clause("aside", None, [x for x in tokens[cut:] if x.kind not in SPACING]))
        self.row.remarks[-1].is_trailing = True
        return tokens[:cut]

    # Clauses

    def clauses(self, tokens: list[Token], role: Role) -> None:
        """Cut tokens into clauses, and read each. `role` is that of a clause with no keyword."""
        clauses, position, depth = [_Clause(role)], 0, 0
        while position < len(tokens):
            spend()
            token, current = tokens[position], clauses[-1]
            depth += token.nesting
            if keyword := self.keyword(tokens, position) if depth <= 0 else ():
                own = english.KEYWORDS[keyword]
                clauses.append(_Clause("reason" if own == "claim" != role else own, token))
            elif depth <= 0 and role == "claim" != current.role and _ends(current, token):
                clauses.append(_Clause("claim", None, [token]))
            else:
                current.tokens.append(token)
            position += len(keyword) or 1
        words = [token for token in tokens if token.kind == "word"]
        self.row.denial = self.row.denial or _denial(words)
        for k, clause in enumerate(clauses):
            self.check_hedges(clause, tokens)
            is_leading = role == "claim" and not has(self.row.claims, SIGNS)
            if clause.role == "claim":
                is_conclusion = k and clauses[k - 1].role in _SUPPOSED and is_leading
                if is_conclusion and clause.tokens and clause.tokens[0].text == r"\Rightarrow":
                    self.row.dropped.append(clause.tokens.pop(0))  # "Assume a > 0 => ..."
                self.claim(clause)
                continue
            is_concluded = any(x.role == "claim" and x.opener for x in clauses[k + 1 :])
            claim = _claim_after_comma(clause) if is_leading and not is_concluded else []
            self.remark(clause)
            if role == "claim":
                self.check_what_follows(clause, clauses[k + 1 : k + 2], is_leading)
                self.leave_gap(clause.opener or tokens[0])
                self.claim(_Clause("claim", None, claim))

    def asides(self, run: list[Token], role: Role) -> None:
        for aside in run:
            self.clauses(self.with_asides(aside.parts[0]), role)

    def keyword(self, tokens: list[Token], position: int) -> tuple[str, ...]:
        found = next((x for x in phrases.words_at(tokens, position) if x in english.KEYWORDS), ())
        before = tokens[position - 1].text.lower() if position else ""
        after = tokens[position + 1].text.lower() if tokens[position + 1 :] else ""
        is_verb = found == ("have",) and before not in ("we", "i")  # as in "A and B have full rank"
        is_in_phrase = found == ("with",) and after in ("respect", "full", "orthonormal")
        return () if is_verb or is_in_phrase else found

    def check_hedges(self, clause: _Clause, row: list[Token]) -> None:
        for word in clause.tokens:
            is_hedge = word.kind == "word" and word.text.lower() in english.HEDGES
            if is_hedge and clause.role != "reason" and has([*row, *self.row.claims], SIGNS):
                message = f'"{word.text}" may set a condition: state it as a given instead'
                raise ambiguous(message).at(word)

    def check_what_follows(self, clause: _Clause, later: list[_Clause], is_leading: bool) -> None:
        """Refuse mathematics after a condition that could as well be more of the condition."""
        if clause.role != "condition" or is_leading or not later or later[0].opener:
            return
        rest = trimmed(later[0].tokens, BREAKS)
        is_new_column = has(later[0].tokens[:2], {"cell", "stop"})
        if has(rest[1:], SIGNS) and not has(rest[:1], SIGNS) and not is_new_column:
            message = "this may be a further condition or a claim: give it a row of its own"
            raise ambiguous(message).at(rest[0])

    def leave_gap(self, at: Token, word: str = "") -> None:
        """Show in the claims that something stood here. After a sign, the formula just goes on."""
        if not ends_with(self.row.claims, JOINERS):
            self.row.claims.append(at.beside("and", word))

    # Claims

    def claim(self, clause: _Clause) -> None:
        opener = clause.opener
        is_concluded = bool(opener and opener.text.lower() in english.CONSEQUENCES)
        if opener and ends_with(self.row.claims, JOINERS - SIGNS):
            raise ambiguous(f'"{opener.text}" stands inside a formula').at(opener)
        if opener:
            self.leave_gap(opener, "so" if is_concluded else "")
        tokens = phrases.with_descriptions(clause.tokens)
        signs = {x.text for x in [*self.row.claims, *tokens] if x.kind in SIGNS}
        if signs == {"is"} and self.next_sign and self.next_sign.kind == "sign":
            self.remark(replace(clause, role="reason"))  # "P is idempotent, so" inside a chain
            return
        runs = _runs(tokens)
        for before, run, after in zip([[], *runs], runs, [*runs[1:], []], strict=False):
            if run[0].kind == "aside":
                self.asides(run, "aside")
                self.leave_gap(run[0])
            elif run[0].kind == "word":
                self.words(run, before, after)
            elif self.is_mention(run, before, after):
                self.row.dropped += run
                self.check_conclusion(after, is_concluded)
            else:
                self.row.claims += run

    def is_mention(self, run: list[Token], before: list[Token], after: list[Token]) -> bool:
        """Tell whether a formula is only named in a sentence, as in "the B terms cancel"."""
        formula = trimmed(run, BREAKS)
        if not formula or has(run, SIGNS) or has([formula[0], formula[-1]], JOINERS):
            return False
        neighbours = before[-1:] if _touches(run[0]) else []
        if after and run[-1].kind not in BREAKS and _touches(after[0]):
            neighbours += after[:1]
        elif self.next_sign and not after:
            return False
        said = {word.text.lower() for word in neighbours if word.kind == "word"}
        is_listed = said == {"and"} and not has(self.row.claims, SIGNS)
        return is_listed or bool(said - english.OPERATIONS - {"and"})

    def check_conclusion(self, words: list[Token], is_concluded: bool) -> None:
        """Refuse a conclusion in words that are not read, as in "so A is a projection"."""
        is_said = has(words, {"word"}) and words[0].text in english.COPULAS
        if is_concluded and is_said and (said := _unread(words)):
            message = f'the checker does not read "{said[0]}": write it as an equation'
            raise IllFormed(message, subject=said[0]).at(words[0], words[-1])

    def words(self, run: list[Token], before: list[Token], after: list[Token]) -> None:
        """Drop the words of a claim, unless they may be part of the formula that they touch."""
        said = [word.text.lower() for word in run]
        first = next((word for word in said if word not in english.COPULAS), "")
        last = next((word for word in reversed(said) if word not in ("a", "an")), "")
        ends_claim = has(before, SIGNS) and before[-1].kind not in BREAKS | {"arrow"}
        opens_claim = has(after, SIGNS) and after[0].kind not in BREAKS | SIGNS
        is_in_formula = ends_with(before, JOINERS - {"arrow"})
        is_in_formula |= ends_claim and _touches(run[0]) and first not in english.CLOSERS
        if opens_claim and _touches(after[0]):
            is_in_formula |= last in english.PREFIXES or not _is_listed(run[-1])
            is_in_formula |= any(a in english.PREFIXES and b == "of" for a, b in pairwise(said))
        if not has(before, SIGNS) and has(after[:1], {"sign"}) and _touches(after[0]):
            is_in_formula |= bool(_unread(run))  # They name a side, as in "total risk = ...".
        if is_in_formula or has(after[:1], JOINERS - SIGNS - {"minus"}):
            self.row.claims += run  # The parser refuses them, and says why.
            return
        self.row.unread += _unread(run)
        self.leave_gap(run[0])

    # Remarks

    def remark(self, clause: _Clause) -> None:
        tokens = phrases.with_descriptions([x for x in clause.tokens if x.kind not in SPACING])
        first = clause.opener or next(iter(tokens), None)
        if first is None:
            return
        remark = Remark(clause.role, first.start, (tokens or [first])[-1].end)
        self.row.dropped += clause.tokens + tokens
        words: list[Token] = []
        for run in _runs(tokens):
            if run[0].kind == "aside":
                self.asides(run, clause.role)
            elif run[0].kind == "word":
                words += run
            elif formula := trimmed(run, BREAKS):
                words += self.formulas(formula, remark)
        words = [x for x in words if x.text.lower() not in english.FILLERS | {"and"}]
        has_formulas = remark.links or remark.bound or remark.span
        if clause.role in _SUPPOSED and (words or not has_formulas):
            is_general = clause.role == "all" and not any(x.links for x in self.row.remarks)
            is_general &= all(x.text in ("matrix", "matrices", "vectors", "sizes") for x in words)
            if not is_general and (words or clause.role != "let"):
                self.row.unread.append(" ".join(x.latex or x.text for x in [first, *words]))
        else:
            self.row.unread += _unread(words)
        if has_formulas or clause.role in ("otherwise", "all"):
            self.row.remarks.append(remark)

    def formulas(self, run: list[Token], remark: Remark) -> list[Token]:
        """Add the relations of a list such as `a, b > 0, c = 1`. Return what it only mentions."""
        if has(run[:1], JOINERS - {"minus"}):
            message = "this remark may go on with the formula: make it a row, or put it in words"
            raise ambiguous(message).at(run[0])
        items = [x for x in split_at(run, "comma", "and", "semicolon", "stop") if x]
        is_run = has(run, {"dots"}) and sum(token.kind in SIGNS for token in run) == 1
        if is_run and (first := chain_of(items[0], self.dialect)) and first[0].sign.text == "=":
            remark.span = (first[0].left, first[0].right, parse(items[-1], self.dialect))
            return []
        waiting: list[list[Token]] = []
        for item in items:
            if has(item, {"arrow"}):
                raise ambiguous("an arrow is not read in a remark: give it a row").at(item[0])
            if not (links := chain_of(item, self.dialect)):
                waiting.append(item)
                continue
            if links[0].sign.text != "=" or remark.role in _SUPPOSED:
                others = [parse(x, self.dialect) for x in waiting]
                links = [Link(x, replace(links[0].sign), links[0].right) for x in others] + links
            remark.links += links
            remark.bound += [link.left for link in links if remark.role == "all"]
            waiting = []
        if remark.role == "all" and all(x[0].kind == "name" for x in waiting):
            remark.bound += [parse(x, self.dialect) for x in waiting]
            return []
        mentioned = [token for item in waiting for token in item]
        return mentioned if remark.role in _SUPPOSED else []

    def note(self, note: Token) -> None:
        """Read what is written under a brace, or on a sign."""
        inner, below = note.parts[0], trimmed(note.parts[1], BREAKS)
        if not inner or not below or below[0].kind == "word":
            if not inner or has(below, SIGNS):
                self.clauses(self.with_asides(below), "aside")
            return
        letters = {token.text for token in below if token.kind == "name"}
        if not has(below, SIGNS):
            is_value = letters and letters <= self.names.declared - self.names.sizes
            if has(below, {"times"}) and letters <= self.names.sizes:  # a shape
                below = phrases.Said([inner], [below]).as_tokens()
            elif is_value or [token.text for token in below] == ["0"]:
                below = [note.beside("sign", "="), *below]
            else:  # a label
                return
        if below[0].kind in SIGNS:
            below = [*(token for token in inner if token.kind != "note"), *below]
        count = len(self.row.remarks)
        self.clauses(self.with_asides(below), "where")
        for remark in self.row.remarks[count:]:
            remark.role = "reason" if remark.role == "where" else remark.role
            remark.start = remark.end = note.end


def _is_remark(inside: list[Token], is_free: bool) -> bool:
    """Tell whether a bracket holds a remark. That of `(A kron B) x` is part of its formula."""
    if not split_at(inside, "word")[1:]:
        return is_free and has(inside, SIGNS)
    is_sentence = has(inside, SIGNS) or any(x.text in english.COPULAS for x in inside)
    ends_in_words = has(inside[-1:], {"word"}) and inside[-1].text not in english.PREFIXES
    return is_free or is_sentence or ends_in_words or has(inside[:1], {"word"})


def _runs(tokens: list[Token]) -> list[list[Token]]:
    """Cut tokens into runs of words, runs of asides, and formulas."""
    runs = groupby(tokens, lambda x: x.kind if x.kind in ("word", "aside") else "formula")
    return [list(run) for _, run in runs]


def _touches(token: Token) -> bool:
    """Tell whether nothing but a blank parts this token from the one before."""
    return token.kind not in BREAKS and not token.is_set_off


def _ends(remark: _Clause, token: Token) -> bool:
    """Tell whether a remark ends at this token. A gap ends it only once it has said something."""
    if remark.role == "otherwise":
        return True
    if token.kind in SPACING:
        said = [x for x in remark.tokens if x.text.lower() not in english.FILLERS]
        return bool(said) and said[-1].text != "and"
    follows_words = token.kind == "sign" and has(remark.tokens[-1:], {"word", "aside"})
    return follows_words or token.kind in PUNCTUATION - {"comma"} | {"arrow"}


def _claim_after_comma(clause: _Clause) -> list[Token]:
    """Cut the claim off "If a > 0, b > 0, ab > 0": it is what follows the last fitting comma."""
    parts = split_at(clause.tokens, "comma")
    if clause.role == "let" or len(parts) < 2:
        return []
    last = parts[-1]
    if not has(last, SIGNS) and not any(x.text in english.COPULAS for x in last):
        return []
    del clause.tokens[-len(last) - 1 :]
    return last
