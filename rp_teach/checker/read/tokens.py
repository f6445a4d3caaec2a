"""Turn pieces into tokens, so that every spelling of one thing becomes the same token.

Nothing here needs the givens. What cannot be read becomes a BAD token that carries its
message, so that it spoils only the side of the equation on which it stands.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rp_teach.checker.read import spellings
from rp_teach.checker.read.bounds import MAX_BRACKETS, MAX_DIGITS, watch_reading
from rp_teach.checker.read.errors import PastLimit
from rp_teach.checker.read.pieces import Piece, cut, join, plain

EQUALITIES = frozenset({"EQUALS", "DEFINES", "NAMES", "COMPARES"})
ARROWS = frozenset({"IFF", "IMPLIES", "FOLLOWS"})
SIGNS = EQUALITIES | ARROWS
_ALONE = SIGNS | {"PLUS", "MINUS", "TIMES", "KRON", "HADAMARD", "GAP", "TEXT", "BAD"}
_ATOMS = frozenset({"NAME", "NUMBER", "ONES", "OPERATOR", "DIFFERENTIAL", "GRADIENT"})
_ARGUMENT_FOLLOWS = re.compile(r"\s*(\\left|\\[bB]ig+l?)?\s*[(\[]")
_LABEL = re.compile(r"\((\d+|([A-Za-z]|\\ell)([+-]\d)?)\)|\[(\d+|([A-Za-z]|\\ell)([+-]\d)?)\]")
_STACKERS = (r"\stackrel", r"\overset", r"\underset")
_NUMBER = re.compile(r"\d+(?:\.\d+)?|\.\d+", re.ASCII)


@dataclass(frozen=True)
class Token:
    """One word of the language, read from `text[start:end]`."""

    kind: str
    value: str
    start: int
    end: int
    index: str = ""  # the subscript, in one fixed spelling
    below: tuple[Token, ...] = ()  # the subscript, as tokens
    mark: str = ""  # a superscript that is part of a name, as in A^+
    bare: str = ""  # the letters of an operator that was typed without a command

    @property
    def name(self) -> str:
        braced = len(self.index) > 1 and self.index not in spellings.LETTERS
        index = f"_{{{self.index}}}" if braced else f"_{self.index}" if self.index else ""
        return self.value + index + (f"^{{{self.mark}}}" if self.mark else "")


def tokenize(text: str) -> list[Token]:
    return _Scanner(text, cut(text), 0).run()


def _is_letter(word: str) -> bool:
    return word in spellings.LETTERS or (word.isascii() and word.isalpha())


def _split_mark(script: str) -> tuple[str, str]:
    """Part a superscript into a name's mark or label, and a transpose: `*T`, `(1)\\top`."""
    for rest in ("", *spellings.TRANSPOSES):
        mark = script.removesuffix(rest)
        is_inverse = bool(rest) and mark == "-"
        if not is_inverse and (mark in spellings.MARKS or _LABEL.fullmatch(mark)):
            return spellings.MARKS.get(mark, mark), rest
    return "", ""


def _index(pieces: Sequence[Piece]) -> str:
    """Spell a subscript in one way, so that `_{\\mathbf{I}_{N}}` is `_{I_N}`."""
    words: list[str] = []
    for piece in pieces:
        if piece.is_group:
            inner = _index(piece.inside)
            needs_braces = len(list(plain([piece]))) > 1 and words[-1:] in (["_"], ["^"])
            words.append(f"{{{inner}}}" if needs_braces else inner)
        else:
            words.extend("|" if word in (r"\mid", r"\vert") else word for word in plain([piece]))
    return join(words)


class _Scanner:
    """Reads one run of pieces from left to right. A group gets a scanner of its own."""

    def __init__(self, text: str, pieces: Sequence[Piece], depth: int) -> None:
        self.text, self.pieces, self.depth = text, pieces, depth
        self.position = 0
        self.start = 0  # where the construct being read began
        self.tokens: list[Token] = []
        self.base: int | None = None  # the token to which a script would belong

    def run(self) -> list[Token]:
        while self.position < len(self.pieces):
            watch_reading()
            piece = self.pieces[self.position]
            self.position += 1
            self.start = piece.start
            if piece.word == "\n":
                self.tokens.append(Token("NEWLINE", "", piece.start, piece.end))
            elif not piece.is_space:
                self.read(piece)
        return self.tokens

    # Moving along, and writing tokens

    @property
    def end(self) -> int:
        return self.pieces[self.position - 1].end

    def ahead(self, count: int) -> str:
        """The next characters, as far as they are single ones with nothing between them."""
        words = (piece.word for piece in self.pieces[self.position : self.position + count])
        return "".join(word if len(word) == 1 else " " for word in words)

    def peek(self) -> str:
        """Pass over spaces, and return the next word."""
        for position in range(self.position, len(self.pieces)):
            if not self.pieces[position].is_space:
                self.position = position
                return self.pieces[position].word
        return ""

    def argument(self) -> Sequence[Piece]:
        """Take a group or one piece. A font or an accent brings its own argument along."""
        taken: list[Piece] = []
        while word := self.peek():
            if word in ("&", "\\\\"):
                break
            taken.append(self.pieces[self.position])
            self.position += 1
            if word not in spellings.FONTS and word not in spellings.ACCENTS:
                break
        return taken[0].inside if len(taken) == 1 and taken[0].is_group else taken

    def scan(self, pieces: Sequence[Piece]) -> list[Token]:
        if self.depth > MAX_BRACKETS:
            message = f"commands are nested past the limit of {MAX_BRACKETS}"
            raise PastLimit(message, self.text, self.start)
        tokens = _Scanner(self.text, pieces, self.depth + 1).run()
        return [token for token in tokens if token.kind not in ("NEWLINE", "SKIP")]

    def emit(self, kind: str, value: str = "", bare: str = "") -> None:
        self.base = len(self.tokens)
        self.tokens.append(Token(kind, value, self.start, self.end, bare=bare))

    def enclose(self, inner: list[Token], opening: str = "LBRACE", closing: str = "RBRACE") -> None:
        self.tokens.append(Token(opening, "", self.start, self.start + 1))
        self.tokens.extend(inner)
        self.tokens.append(Token(closing, "", self.end - 1, self.end))
        self.base = len(self.tokens) - 1

    def group(self, inner: list[Token]) -> None:
        """Write what stood in invisible braces. Round a single token they mean nothing."""
        if len(inner) == 1 and inner[0].kind in _ATOMS | _ALONE:
            self.base = len(self.tokens)
            self.tokens.append(replace(inner[0], start=self.start, end=self.end))
        elif [i for i, token in enumerate(inner) if token.kind == "NORM"] == [0, len(inner) - 1]:
            self.tokens.extend([replace(inner[0], start=self.start), *inner[1:-1]])
            self.base = len(self.tokens)
            self.tokens.append(replace(inner[-1], end=self.end))
        elif any(token.kind in SIGNS for token in inner):  # as in \boxed{a = b}
            brace = self.text.find("{", self.start, inner[0].start)
            edges = [(self.start, brace + 1), (self.end - 1, self.end)] if brace >= 0 else []
            self.tokens.extend([*inner, *(Token("SKIP", "", *edge) for edge in edges)])
        elif inner:
            self.enclose(inner)

    # One method for each kind of construct

    def read(self, piece: Piece) -> None:
        word = piece.word
        if piece.is_group:
            self.group(self.scan(piece.inside))
        elif word == "%":
            self.tokens.append(Token("SKIP", "", piece.start, piece.end))
        elif word in ("^", "'"):
            self.superscript([piece] if word == "'" else self.script())
        elif word == "_":
            self.subscript(self.script())
        elif _is_letter(word):
            self.letters(word)
        elif len(word) == 1 and _NUMBER.match(word + self.ahead(1)):
            self.number()
        elif word == "|" and self.tokens and self.tokens[-1].value == "|":  # \left|\left|
            self.start = self.tokens.pop().start
            self.emit("NORM", "||")
        elif word in spellings.SYMBOLS:
            self.emit(spellings.SYMBOLS[word], word)
        elif word in spellings.ACCENTS:
            self.accent(spellings.ACCENTS[word])
        elif word in spellings.FONTS:
            self.font(word, self.argument())
        elif word in spellings.FONT_SWITCHES:
            rest, self.position = self.pieces[self.position :], len(self.pieces)
            self.font(spellings.FONT_SWITCHES[word], rest)
        elif word in spellings.SIZERS:
            self.position += self.peek() == "."
        else:
            self.command(word)

    def letters(self, first: str) -> None:
        run = first + self.ahead(6)
        operator = max(filter(run.startswith, spellings.BARE_OPERATORS), key=len, default="")
        foreign, bracket, _ = run.partition("(")
        if bracket and foreign in spellings.FOREIGN_WORDS:
            self.position += len(foreign) - 1
            self.emit("BAD", f"{foreign} is not part of the checker's language")
        elif operator:
            self.position += len(operator) - 1
            self.emit("OPERATOR", spellings.OPERATORS[operator], bare=operator)
        else:
            self.emit("NAME", first)

    def number(self) -> None:
        self.position -= 1
        match = _NUMBER.match(self.ahead(MAX_DIGITS + 2))
        assert match
        self.position += match.end()
        if match.end() > MAX_DIGITS:
            self.emit("BAD", f"this number is past the limit of {MAX_DIGITS} digits")
        elif re.fullmatch(r",\d", self.ahead(2)):
            self.position += 1
            self.emit("BAD", "a comma in a number is ambiguous: write 0.5, or 1000")
        else:
            self.emit("NUMBER", match.group())

    def accent(self, accent: str) -> None:
        inner = self.scan(self.argument())
        only = inner[0] if len(inner) == 1 else Token("", "", 0, 0)
        if accent in (r"\mathbb", r"\vec") and only.value in ("0", "1"):
            self.group([replace(only, kind="ONES" if only.value == "1" else "NUMBER")])
        elif only.kind == "NAME":
            is_identity = (accent, only.value) == (r"\mathbb", "I")
            self.group([only if is_identity else replace(only, value=f"{accent}{{{only.value}}}")])
        else:
            self.emit("BAD", f"{accent} must stand on a single letter")

    def font(self, font: str, pieces: Sequence[Piece]) -> None:
        word = "".join(plain(pieces))
        is_upright = font in spellings.UPRIGHT | spellings.TEXT
        if word in spellings.OPERATORS:
            self.emit("OPERATOR", spellings.OPERATORS[word])
        elif is_upright and word == "d" and font != r"\textbf":
            self.emit("DIFFERENTIAL")
        elif font in spellings.UPRIGHT and re.fullmatch("d([A-Z]|tr|vec)", word):
            self.emit("DIFFERENTIAL")
            self.group(self.scan(pieces)[1:])
        elif re.fullmatch("[A-Z]{2,}", word) and (
            font in spellings.UPRIGHT or (is_upright and self.text.startswith("(", self.end))
        ):
            self.emit("NAME", rf"\mathrm{{{word}}}")  # an abbreviation, such as RSS
        elif font in spellings.TEXT and len(word) > 1 and word not in spellings.LETTERS | {"-1"}:
            words = self.text[pieces[0].start : pieces[-1].end]
            if re.fullmatch("[A-Za-z]{3,}", words) and _ARGUMENT_FOLLOWS.match(self.text, self.end):
                return self.emit("BAD", f"{word} is not part of the checker's language")
            self.emit("TEXT", words)
        elif is_upright and re.fullmatch("[a-zA-Z]{2,}", word):
            self.emit("BAD", f"{word} is not part of the checker's language")
        else:
            inner = self.scan(pieces)
            if font in spellings.BOLD | {r"\textbf"} and inner and inner[0].value == "1":
                inner[0] = replace(inner[0], kind="ONES")
            self.group(inner)

    def script(self) -> Sequence[Piece]:
        """Take the argument of ^ or _. `A^-1` has one reading, and `A^12` has two."""
        is_braced = self.peek() == "{}"
        taken = list(self.argument())
        is_minus = not is_braced and list(plain(taken)) == ["-"]
        if is_minus and (self.peek().isdigit() or self.peek() in spellings.TRANSPOSES):
            taken += self.argument()
        if not is_braced and taken and taken[-1].word.isdigit() and _NUMBER.match(self.ahead(2)):
            self.emit("BAD", "a script of several digits needs braces, as in A^{12}")
        return taken

    def superscript(self, pieces: Sequence[Piece]) -> None:
        base, word = self.base, "".join(plain(pieces))
        owner = None if base is None else self.tokens[base]
        mark, rest = _split_mark(word)
        if base is not None and owner and owner.kind == "NAME" and mark:
            if owner.mark or base != len(self.tokens) - 1:
                return self.emit("BAD", "this mark must stand directly on a name")
            self.tokens[base] = replace(owner, mark=mark, end=self.end)
            if rest:
                self.emit("TRANSPOSE")
        elif word in spellings.TRANSPOSES:
            self.emit("TRANSPOSE")
        elif word.removeprefix("-") in spellings.TRANSPOSES or re.fullmatch(
            r"-1\\(top|prime|intercal)|\\(top|prime|intercal)-1", word
        ):
            self.emit("TRANSPOSE", "inverse")
        else:
            self.emit("POWER")
            self.enclose(self.scan(pieces))
        self.base = base

    def subscript(self, pieces: Sequence[Piece]) -> None:
        """Hang the subscript on its token, even when a superscript was typed first."""
        owner = Token("", "", 0, 0) if self.base is None else self.tokens[self.base]
        is_constant = owner.kind == "NUMBER" and owner.value in ("0", "1")
        takes_one = is_constant or owner.kind in ("NAME", "ONES", "GRADIENT", "NORM")
        index = _index(pieces)
        takes_one = takes_one or (owner.kind, index) == ("RANGLE", "F")
        if self.base is None or not takes_one or owner.index or not index:
            return self.emit("BAD", "a subscript belongs on a name, a norm or \\nabla, once")
        kind = "ONES" if is_constant and owner.value == "1" else owner.kind
        below = tuple(self.scan(pieces))
        self.tokens[self.base] = replace(owner, kind=kind, index=index, below=below, end=self.end)

    def command(self, word: str) -> None:
        if word in spellings.INVISIBLE or word in spellings.GAPS:
            for _ in range(spellings.INVISIBLE.get(word) or spellings.GAPS.get(word, 0)):
                self.argument()
            self.emit("GAP" if word in spellings.GAPS else "SKIP")
        elif word in (r"\tag", r"\tag*"):
            self.emit("TAG", join(plain(self.argument())))
        elif word in spellings.WRAPPERS:
            self.wrapper(word)
        elif word in spellings.FRACTIONS:
            self.fraction(self.argument(), self.argument())
        elif word == r"\sqrt" and self.peek() == "(":
            self.emit("OPERATOR", "sqrt")
        elif word == r"\sqrt" and self.peek() != "[":
            self.emit("ROOT")
            self.enclose(self.scan(self.argument()))
        elif word == r"\norm":
            self.enclose(self.scan(self.argument()), "NORM", "NORM")
        elif word in (r"\begin", r"\end"):
            self.environment(word, "".join(plain(self.argument())).rstrip("*"))
        elif word in (r"\forall", r"\because"):
            self.emit("TEXT", " for all " if word == r"\forall" else " because ")
        elif word in (r"\eqref", r"\ref", r"\cref"):
            self.argument()
            self.emit("TEXT", "(reference)")
        elif word[1:] in spellings.OPERATORS:
            self.emit("OPERATOR", spellings.OPERATORS[word[1:]])
        elif word in ("{", "}"):
            self.emit("BAD", "this brace has no partner")
        else:
            self.emit("BAD", f"{word} is not part of the checker's language")

    def wrapper(self, word: str) -> None:
        notes = ["".join(plain(self.argument())) for _ in range(spellings.WRAPPERS[word])]
        inner = self.scan(self.argument())
        if word.endswith("brace") and self.peek() in ("_", "^"):
            self.position += 1
            self.argument()
        if word in _STACKERS and not (len(inner) == 1 and inner[0].kind in SIGNS):
            return self.emit("BAD", f"{word} is read only on an equals sign or an arrow")
        if [token.kind for token in inner] == ["EQUALS"] and notes in ([r"\Delta"], [r"\triangle"]):
            inner = [replace(inner[0], kind="DEFINES")]
        self.group(inner)

    def fraction(self, above: Sequence[Piece], below: Sequence[Piece]) -> None:
        is_d = list(plain(above)) == list(plain(below))[:1] == ["d"] and len(list(plain(below))) > 1
        if is_d or all(next(plain(part), "") == r"\partial" for part in (above, below)):
            above, below = ([p for p in part if p.word != r"\partial"] for part in (above, below))
            above, variable = [] if is_d else above, tuple(self.scan(below)[is_d:])
            gradient = Token("GRADIENT", "partial", self.start, self.end, below=variable)
            if function := self.scan(above):
                opening, closing = (Token(k, "", self.start, self.end) for k in ("OPEN", "CLOSE"))
                self.enclose([gradient, opening, *function, closing], "OPEN", "CLOSE")
            else:
                self.tokens.append(gradient)
        else:
            self.emit("FRACTION")
            self.enclose(self.scan(above))
            self.enclose(self.scan(below))

    def environment(self, word: str, name: str) -> None:
        if name in spellings.ENVIRONMENTS:
            if word == r"\begin" and re.fullmatch(r"\[[tbc]\]", self.ahead(3)):
                self.position += 3
            if word == r"\begin" and name in spellings.COUNTED_ENVIRONMENTS:
                self.argument()
            return self.emit("SKIP", name)
        # The rows and cells of a matrix or of cases are not those of the derivation.
        while word == r"\begin" and (following := self.peek()):
            self.position += 1
            if following == r"\end" and "".join(plain(self.argument())).rstrip("*") == name:
                break
        self.emit("BAD", f"the environment {name} is not part of the checker's language")
