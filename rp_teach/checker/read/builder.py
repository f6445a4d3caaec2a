"""What the rules of meaning share: building a tree, open sizes, and the errors of names."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from rp_teach.checker.read.algebra import Algebra, Placed
from rp_teach.checker.read.bounds import MAX_UNSIZED, Gauge
from rp_teach.checker.read.errors import IllFormed, PastLimit, ambiguous
from rp_teach.checker.read.grammar import Part, Tree, kind, span
from rp_teach.checker.read.names import is_index, letter_of, names_of, script_parts
from rp_teach.checker.read.parsing import parse
from rp_teach.checker.read.sizes import Unknowns, is_open, read_sizes, substituted
from rp_teach.checker.read.tokens import Token
from rp_teach.checker.terms.claims import Givens
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import ONE, Size

Result = TypeVar("Result")


@dataclass(frozen=True)
class Scope:
    """A text, and what it is read under."""

    text: str
    givens: Givens
    gauge: Gauge = field(default_factory=Gauge)
    guesses: Unknowns | None = None  # the sizes being learnt, while the givens are guessed

    def parse(self, tokens: Sequence[Token], at: int = 0) -> Tree:
        return parse(tokens, self.text, self.givens, at)


class Builder(Algebra):
    """Builds the trees of one expression or relation, with a method for each rule."""

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope.text)
        self.scope, self.givens, self.gauge = scope, scope.givens, scope.gauge
        self.unknowns = scope.guesses or self.unknowns
        self.unsized: dict[str, Token] = {}  # by the letter that stands for the unknown size
        self.notes: dict[str, None] = {}  # on how notation with several uses was read
        self.bound: dict[str, Size] = {}  # the index of each sum that is open, with its range

    def with_sizes(self, build: Callable[[], Result]) -> Result:
        """Build once to learn the sizes that the text leaves out, and if there are any, again."""
        result = build()
        if not self.unsized or self.scope.guesses:
            return result
        self.unknowns.finish()
        for letter, token in self.unsized.items():
            if token.kind == "NUMBER" and is_open(self.unknowns.value(Size.of(letter))):
                self.unknowns.equate(Size.of(letter), ONE)
                self.unknowns.finish()
                self.notes["A 0 whose place leaves a size open is given size 1 there."] = None
        for letter, token in self.unsized.items():
            if is_open(self.unknowns.value(Size.of(letter))):
                advice = "give it limits" if token.kind == "SUM" else "add a subscript"
                message = f"the size of this does not follow from its place: {advice}"
                raise ambiguous(message, self.text, token.start, token.end)
        return build()

    def unknown(self, token: Token, which: str = "") -> Size:
        """Return a size of this token that is left to its place."""
        letter = f"?~{hash(self.text)}:{token.start}{token.kind}{which}"
        self.unsized[letter] = token
        if len(self.unsized) > MAX_UNSIZED:
            raise PastLimit(f"this is past the limit of {MAX_UNSIZED:,} symbols without a size")
        return self.unknowns.value(Size.of(letter))

    def sizes(self, tokens: Sequence[Token]) -> list[Size]:
        sizes = read_sizes(tokens, self.text, tokens[0].start) if tokens else []
        sizes = [substituted(size, self.givens.size_names) for size in sizes]
        for letter in (letter for size in sizes for letter in size.letters):
            if letter in self.bound:
                raise IllFormed(f"{letter} is the index of a sum, so it is not a size")
            if letter not in self.givens.sizes:
                raise IllFormed(f"{letter} is declared as a variable, so it is not a size")
        if len(sizes) > 2:
            raise IllFormed("a matrix has only two sizes")
        return sizes

    def build(self, tree: Tree) -> Expr:
        try:
            expr: Expr = getattr(self, f"_{tree.data}")(*tree.children)
            self.gauge.check(expr)
        except ValueError:  # Finding the place costs too much to do it for every node.
            with self.blame(*span(tree)):
                raise
        return self.unknowns.settled(expr) if self.scope.guesses else expr

    def placed(self, tree: Tree) -> Placed:
        return Placed(self.build(tree), *span(tree))

    def refuse(self, message: str, *parts: Part) -> IllFormed:
        """Return the error for text that has two readings."""
        return ambiguous(message, self.text, *span(*parts))

    def operand(self, tree: Part, loose: tuple[str, ...] = ("sum", "tensor")) -> Placed:
        """Build an operand. Braces do not show on the page, so they may not act as brackets."""
        inner = tree
        while kind(inner) == "group":
            inner = inner.children[1]
        if inner is not tree and kind(inner) in loose:
            raise self.refuse("these braces do not show on the page: add round brackets", tree)
        return self.placed(tree)

    def undeclared(self, token: Token, shape: str = "") -> IllFormed:
        """Return the error for a name that has no given, with the line that would declare it."""
        letter, custom = letter_of(token.name), "" if shape else self._by_custom(token)
        if not shape:
            is_latin, is_capital = len(letter) == 1, letter.lstrip("\\")[:1].isupper()
            is_word = len(letter) > 1 and letter[0] != "\\"
            shape = "m x n" if is_capital and not is_word else "n x 1" if is_latin else "scalar"
        message = f"{token.name} is not declared: add `% given {token.name} : {shape}`, or use :="
        message = f"{token.name} is not declared: {custom}" if custom else message
        place = (self.text, token.start, token.end)
        return IllFormed(message, *place, cause="undeclared", subject=token.name)

    def _by_custom(self, token: Token) -> str:
        """Return advice for a name with a usual meaning, which a bare shape would lose."""
        name, letter, count = token.name, letter_of(token.name), len(script_parts(token.index))
        names = names_of(self.givens)
        if name == r"\iota":
            return r"if it is a column of ones, add `% given \iota := \mathbb{1}_n`"
        if name == r"\Delta":
            return r"add `% given \Delta : m x n`, or for a difference `% given \Delta x := ...`"
        if name == rf"\bar{{{letter}}}" and not names.isdisjoint({letter, f"{letter}_i"}):
            return rf"if it is a mean, add `% given {name} := \frac1n \sum_{{i=1}}^n {letter}_i`"
        if token.value == letter != letter.upper() and letter.upper() in names and not token.mark:
            if count == 2:
                return (
                    f"if it is an entry, add `% given {letter}_{{ij}} := {letter.upper()}_{{ij}}`"
                )
            if count == 1 and is_index(token.index):
                row = rf"`% given {letter}_i := {letter.upper()}^\top e_i`"
                return f"add `% given {name} : n x 1`, or for a row {row}"
        return ""
