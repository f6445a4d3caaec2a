"""Part a row's remarks from its mathematics.

Words are dropped. What a remark asserts is a reason, which has to be proved too, and what it
supposes is a condition, which is assumed and listed. Words that may mean either spoil the row.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from itertools import dropwhile
from typing import Literal

from rp_teach.checker.read.bounds import watch_reading
from rp_teach.checker.read.declarations import take_properties
from rp_teach.checker.read.errors import ambiguous
from rp_teach.checker.read.names import INDEX_LETTERS, is_declared, names_of
from rp_teach.checker.read.relations import Link, listed_links
from rp_teach.checker.read.spellings import words
from rp_teach.checker.read.tokens import (
    ARROWS,
    CLOSING,
    OPENING,
    SIGNS,
    Token,
    has,
    kinds,
    partner,
    split_at,
    trimmed,
    typed_as,
)
from rp_teach.checker.terms.claims import Givens
from rp_teach.checker.terms.properties import PROPERTIES

SPACING = words("GAP CELL")
PUNCTUATION = words("COMMA STOP")
BREAKS = SPACING | PUNCTUATION | {"AND"}
JOINERS = SIGNS | words("PLUS MINUS TIMES OVER KRON HADAMARD")

Kind = Literal["reason", "condition", "all", "where", "otherwise", "doubt", "plain"]
_KEYWORDS: dict[Kind, str] = {
    "doubt": r"iff|unless|or|not|only|except|such that|subject to|s\.t|for some|exists?",
    "all": r"for (?:all|any|every|each)",
    "otherwise": r"otherwise|else",
    "condition": r"if|when|whenever|provided|assuming|given(?= \w|\s*$)|for",
    "where": r"where|with",
    "reason": r"by|since|because|as(?! well)|using|use|from|via|see",
}
_KEYWORD = re.compile(
    "|".join(rf"\b(?P<{kind}>{pattern})\b" for kind, pattern in _KEYWORDS.items()), re.IGNORECASE
)
_CONNECTIVE = re.compile(
    r"[\s,.;]*((and|as well as|so|that|then|hence|thus|therefore|also|i\.e|we (get|have))"
    r"\b[\s,.:]*)+",
    re.IGNORECASE,
)
_MENTIONS = re.compile(
    r"\b(of|by|on|in|with|using|respect to|substitut\w+|expand\w*|insert\w*)\s*$", re.I
)
_TAG = re.compile(r"[A-Z]\.\d+|[\d.]+|\*+|\\(ast|star|dagger)")
_FILLERS = re.compile(r"\b(is|are|was|an?|both|that|the|real)\b|[\W_]", re.IGNORECASE)


@dataclass(frozen=True)
class Remark:
    """Relations, or properties of some subjects. For "all", the subjects are the names bound."""

    kind: Kind
    tokens: list[Token]  # all that it was read from
    links: list[Link] = field(default_factory=list)
    subjects: list[list[Token]] = field(default_factory=list)
    properties: frozenset[str] = frozenset()


class _Spoilt(Exception):
    def __init__(self, token: Token, message: str) -> None:
        self.bad = replace(token.beside("BAD"), fault=ambiguous(message))


def _keywords(text: str) -> list[Kind]:
    return [next(k for k in _KEYWORDS if match[k]) for match in _KEYWORD.finditer(text)]


def _words(tokens: list[Token]) -> str:
    return " ".join(token.value for token in tokens if token.kind == "TEXT")


class Remarks:
    """Takes the remarks off rows. It keeps the tags, and the tokens that claim nothing."""

    def __init__(self, text: str, givens: Givens) -> None:
        self.text, self.givens = text, givens
        self.tags: list[tuple[int, str]] = []  # a place in each tagged row, and its tag
        self.excused: list[Token] = []

    def _is_tag(self, inside: list[Token]) -> bool:
        label = typed_as(inside, self.text)
        is_free = not any(token.name in names_of(self.givens) for token in inside)
        return bool(
            _TAG.fullmatch(label)
            or (is_free and re.fullmatch(r"[A-Z]\d+|[\d.]*[a-z]|[ivx]+|[IV]+", label))
        )

    def _set_off(self, row: list[Token]) -> list[Token]:
        """Take out the tags in brackets, and turn the brackets round a remark into text."""
        row = list(row)
        for position in reversed(range(len(row))):
            if row[position].value not in ("(", "[") or row[position].kind != "OPEN":
                continue
            if position and not has(
                [row[position - 1], *row[position + 1 : position + 2]], SPACING | {"TEXT"}
            ):
                continue
            watch_reading()
            before = trimmed(row[:position], SPACING)
            is_apart = not before or len(before) < position or before[-1].kind == "TEXT"
            opens_in_words = "TEXT" in kinds(row[position + 1 : position + 2])
            if (before and before[-1].kind in JOINERS) or not (is_apart or opens_in_words):
                continue
            end = partner(row, position)
            inside, after = row[position + 1 : end], kinds(row[end + 1 : end + 2])
            if end == len(row) or not set(after) <= BREAKS | {"TEXT"} or not inside:
                continue
            explains = _keywords(inside[0].value)[:1] == ["reason"]
            is_item = not before and after == ["GAP"] and len(inside) == 1  # as in (a) \quad ...
            if is_item or (is_apart and self._is_tag(inside) and (before or after == ["GAP"])):
                self.excused += row[position : end + 1]
                is_cited = (
                    before and before[-1].kind == "TEXT" and not before[-1].value.endswith(")")
                )
                self.tags += [(row[position].start, typed_as(inside, self.text))] * (not is_cited)
                row[position : end + 1] = [row[position].beside("TEXT", " . ")] * bool(is_cited)
            elif (
                (before or opens_in_words)
                and has(inside, SIGNS | {"TEXT"})
                and (is_apart or explains)
            ):
                self.excused += [row[position], row[end]]
                for k in (position, end):
                    row[k] = row[k].beside("TEXT", row[k].value)
        return row

    def _with_last_bound(self, row: list[Token]) -> list[Token]:
        """Put words before a bound that follows an equation, as `a > 0` or `i = 1, ..., n` may."""
        signs = [k for k, token in enumerate(row) if token.kind in SIGNS]
        if len(signs) < 2 or has(row, ARROWS | {"TEXT"}) or row[signs[-1] - 1].kind != "NAME":
            return row
        start = len(trimmed(row[: signs[-1]], BREAKS | {"NAME"}))
        start = next(
            (k for k in range(start, signs[-1]) if row[k].kind in BREAKS and k > signs[-2] + 1), 0
        )
        name, sign, bound = (
            row[signs[-1] - 1],
            row[signs[-1]],
            trimmed(row[signs[-1] + 1 :], BREAKS),
        )
        declared = self.givens.declarations.get(name.name)
        is_counter = (
            name.name in self.givens.sizes or name.name in self.givens.indices | INDEX_LETTERS
        )
        is_bound = (
            sign.kind == "COMPARES"
            and not has(bound, {"OPERATOR"})
            and name.name in {t.name for t in row[:start]}
        )
        is_counter = is_counter and not any(is_declared(t.name, self.givens) for t in bound)
        if not start or not (
            (declared and is_bound) or (is_counter and not is_declared(name.name, self.givens))
        ):
            return row
        word = "since" if declared and not declared.variable.is_scalar else "for"
        return [
            *row[:start],
            name.beside("GAP"),
            name.beside("TEXT", word),
            *dropwhile(lambda t: t.kind in BREAKS, row[start:]),
        ]

    def _extent(self, row: list[Token], start: int) -> int:
        """Return where the remark that begins at `start` ends."""
        brackets = depth = 0
        for position in range(start, len(row)):
            token, said = row[position], row[position - 1].value.strip()
            is_awaited = (
                position > start
                and row[position - 1].kind in {"TEXT"}
                and any(
                    match.end() == len(said) and not match["otherwise"]
                    for match in _KEYWORD.finditer(said)
                )
            )
            if token.kind == "TEXT":
                if position > start and brackets <= 0 and re.match(r"\W*then\b", token.value):
                    return position
                brackets += sum(map(token.value.count, "([")) - sum(map(token.value.count, ")]"))
                if brackets <= 0 and re.search(
                    r"[)\]]\s*$|[,:]\s*$" if position == start else r"[)\]]\s*$", token.value
                ):
                    return position + 1
            elif token.kind == "CLOSE" and depth == 0 and brackets > 0:
                self.excused.append(token)
                row[position] = token.beside("TEXT", ")")
                return position + 1
            elif (
                brackets <= 0
                and depth == 0
                and (token.kind in ARROWS or (token.kind in SPACING and not is_awaited))
            ):
                return position
            depth += (token.kind in OPENING) - (token.kind in CLOSING)
        return len(row)

    def _properties(self, kind: Kind, remark: list[Token]) -> Remark | None:
        """Read "A is symmetric", "for invertible $A$" and the like."""
        found, rest = take_properties(_KEYWORD.sub(" ", _words(remark)))
        subjects = [
            x
            for run in split_at(remark, {"TEXT"})
            for x in split_at(run, {"COMMA"}, outer=True)
            if x
        ]
        letters = [
            x for x in re.findall(r"\b[A-Za-z]\b", rest) if is_declared(x, self.givens) and x != "a"
        ]
        subjects += [[remark[0].beside("NAME", letter)] for letter in letters]
        is_all = not _FILLERS.sub("", re.sub(rf"\b[{''.join(letters)}#]\b", "", rest))
        is_plain = len(found) == 1 or len(subjects) == 1
        if (
            found
            and found <= PROPERTIES.keys() - {"constant", "random"}
            and subjects
            and is_all
            and is_plain
        ):
            return Remark(kind, remark, [], subjects, frozenset(found))
        return None

    def _is_bound(self, link: Link) -> bool:
        """Does this compare a name with something, or set a size or a scalar to a number?"""
        name, both = link.left[0].name, link.left + link.right
        if link.left[1:] or any(
            t.kind == "OPERATOR" or t.name in self.givens.definitions for t in both
        ):
            return False
        declared = self.givens.declarations.get(name)
        is_number = name in self.givens.sizes or (
            declared is not None and declared.variable.is_scalar
        )
        is_set = is_number and not any(is_declared(t.name, self.givens) for t in link.right)
        return is_set or link.sign.kind == "COMPARES"

    def _run(self, kind: Kind, run: list[Token], said: str) -> list[Remark]:
        """Read the mathematics that follows some words of a remark."""
        links, items = listed_links(run), split_at(run, {"COMMA"}, outer=True)
        if kind in ("all", "condition") and has(run, {"DOTS"}) and kinds(run[:1]) == ["NAME"]:
            return [Remark("all", run, [], [run[:1]])]  # i = 1, ..., n
        if kind in ("all", "condition") and all(kinds(item) == ["NAME"] for item in items):
            return (
                [Remark("all", run, [], items)] if kind == "all" else self._run("doubt", run, said)
            )
        is_of_names = all(len(link.left) == 1 and link.sign.kind == "COMPARES" for link in links)
        if kind == "all" and links and is_of_names:
            return [
                Remark("all", run, [], [link.left for link in links]),
                Remark("condition", run, links),
            ]
        if (
            links
            and kind not in ("all", "doubt", "otherwise")
            and all(x.left and x.right for x in links)
        ):
            # In bare brackets, a bound or a size is a condition: (a > 0), (n = 1).
            is_bound = all(map(self._is_bound, links))
            is_supposed = kind == "condition" or (
                kind in ("plain", "where") and is_bound and "i.e" not in said
            )
            return [
                Remark(
                    "condition" if is_supposed else "where" if kind == "where" else "reason",
                    run,
                    links,
                )
            ]
        inside = run[1:-1] if run[0].kind == "OPEN" else run
        is_mention = _MENTIONS.search(said) or (kind == "reason" and len(run) == 1)
        if (
            kind in ("reason", "plain")
            and not has(run, SIGNS)
            and (is_mention or _TAG.fullmatch(typed_as(inside, self.text)))
        ):
            self.excused += run
            return []
        raise _Spoilt(
            run[0],
            "this remark may be a claim or a condition: make it a line of its own, or a given",
        )

    def _read(self, remark: list[Token]) -> list[Remark]:
        remark = [token for token in remark if token.kind not in SPACING]
        said = _keywords(_words(remark))
        kind: Kind = said[0] if said else "plain"
        if "doubt" in said and kind != "reason":
            word = next(match[0] for match in _KEYWORD.finditer(_words(remark)) if match["doubt"])
            raise _Spoilt(remark[0], f'"{word}" may set a condition: state it as a given instead')
        if not has(remark, SIGNS) and "doubt" not in said:
            stated = self._properties(
                "condition" if kind in ("condition", "all") else "reason", remark
            )
            if stated:
                return [stated, *[Remark("all", remark, [], stated.subjects)] * (kind == "all")]
        found, text = [], ""
        cuts = [k for k, token in enumerate(remark) if token.kind == "TEXT"]
        for start, end in zip(cuts, [*cuts[1:], len(remark)], strict=True):
            text += remark[start].value
            if run := trimmed(remark[start + 1 : end], PUNCTUATION):
                kind = (_keywords(text) or [kind])[-1]
                found += self._run(kind, run, text)
                text = ""
        if kind == "otherwise":
            return [Remark("otherwise", remark)]
        rest = take_properties(_words(remark))[0] if found else True
        if (
            kind in ("condition", "where", "all")
            and rest
            and not (kind == "all" and not take_properties(text)[0] and not found)
        ):
            raise _Spoilt(remark[0], "these words may set a condition: state it as a given instead")
        return found

    def _note(self, note: Token) -> list[Remark]:
        """Read what is written under a brace, or on a sign."""
        inner, below = list(note.above), trimmed(note.below, BREAKS)
        if not inner:
            return self._read([note.beside("TEXT", "("), *below])
        if not below or below[0].kind == "TEXT":
            return self._read(below) if has(below, SIGNS) else []
        names = [token.name for token in below if token.kind == "NAME"]
        if not has(below, SIGNS):
            if "TIMES" in kinds(below) and set(names) <= self.givens.sizes:
                real = [
                    note.beside("NAME", r"\mathbb{R}"),
                    note.beside("POWER"),
                    note.beside("LBRACE"),
                ]
                below = [note.beside("COMPARES", r"\in"), *real, *below, note.beside("RBRACE")]
            elif (
                names
                and set(names) <= names_of(self.givens) - self.givens.sizes
                or kinds(below) == ["NUMBER"]
                and below[0].value == "0"
            ):
                below = [note.beside("EQUALS", "="), *below]
            else:  # a label
                return []
        if below[0].kind in SIGNS:
            below = [*(token for token in inner if token.kind != "NOTE"), *below]
        claim, more = self.split(below)
        return [*self._run("where", claim, "i.e"), *more]

    def _next(
        self, row: list[Token], start: int, main: list[Token]
    ) -> tuple[int, list[Remark] | None]:
        """Read the text at `start`. Return its end and its remarks: None if it is no remark."""
        token, before = row[start], trimmed(main, SPACING)
        if _CONNECTIVE.fullmatch(token.value) and not (
            before and before[-1].kind in JOINERS - ARROWS
        ):
            return start + 1, []
        end, said = self._extent(row, start), _keywords(token.value)
        explains = bool(said) or token.value.strip()[:1] in ("(", "[")
        following = [t.kind for t in row[start + 1 :] if t.kind not in SPACING][:1]
        if not explains:
            is_apart = not before or len(before) < len(main) or before[-1].kind in PUNCTUATION
            is_ended = end == start + 1 or (before and has(row[start:end], SIGNS))
            if not (is_apart and is_ended) or JOINERS.intersection(
                following + kinds(before[-1:])
            ) - (SIGNS if before and before[-1].kind not in JOINERS else set()):
                return start + 1, None
            return start + 1, []
        return end, self._read(row[start:end])

    def _check_after(self, remark: Remark, rest: list[Token], follows_claim: bool) -> None:
        """Refuse mathematics after a remark that could as well be more of the remark."""
        symbols = [token for token in rest if token.kind not in BREAKS]
        if remark.links and symbols and rest[0].kind in SIGNS - ARROWS:
            raise _Spoilt(rest[0], r"this may go on from the remark: set it off with \quad")
        is_another = (
            has(symbols[1:], SIGNS) and not has(symbols[:1], SIGNS) and not has(rest[:2], {"CELL"})
        )
        if remark.kind == "condition" and follows_claim and is_another:
            message = "this may be a further condition or a claim: give it a row of its own"
            raise _Spoilt(symbols[0], message)

    def split(self, row: list[Token]) -> tuple[list[Token], list[Remark]]:
        """Return a row's mathematics, with AND where a remark stood, and its remarks."""
        notes, row = [t for t in row if t.kind == "NOTE"], [t for t in row if t.kind != "NOTE"]
        if not notes and not has(row, {"TEXT", "GAP", "CELL", "COMMA"}):
            return row, []
        row = self._with_last_bound(self._set_off(row))
        main, remarks, position = list[Token](), list[Remark](), 0
        try:
            while position < len(row):
                token, found, position = row[position], None, position + 1
                if token.kind == "TEXT":
                    watch_reading()
                    position, found = self._next(row, position - 1, main)
                if found:
                    self._check_after(found[-1], row[position:], has(main, SIGNS))
                    remarks += found
                main.append(token if found is None else token.beside("AND"))
            return main, remarks + [remark for note in notes for remark in self._note(note)]
        except _Spoilt as spoilt:
            self.excused += row
            main = trimmed(main, BREAKS)
            marked = [new for t in main for new in ([t, spoilt.bad] if t.kind in SIGNS else [t])]
            return marked if len(marked) > len(main) else [*main, spoilt.bad], []
