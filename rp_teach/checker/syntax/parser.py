"""The parser: from the tokens of one formula to its syntax tree, by recursive descent.

Loosest first, the levels are sums, Kronecker and entrywise products, products, and scripts.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from rp_teach.checker.limits import spend
from rp_teach.checker.syntax import functions, notation
from rp_teach.checker.syntax import tree as t
from rp_teach.checker.syntax.bounds import MAX_BRACKETS, MAX_DEPTH
from rp_teach.checker.syntax.dialects import LATEX, Dialect
from rp_teach.checker.syntax.errors import IllFormed, PastLimit, ambiguous, unread
from rp_teach.checker.syntax.latex import to_latex, tokens_to_latex
from rp_teach.checker.syntax.lexer import tokenize
from rp_teach.checker.syntax.tokens import OPERANDS, SCRIPTS, SIGNS, Token, level, split_at, trimmed
from rp_teach.checker.syntax.tree import Node

_SEPARATORS = ("comma", "semicolon", "colon", "mid", "newline", "gap", "bar", "norm", "sign")
_LIMITED = (r"\sum", r"\nabla", r"\partial", r"\mathrm{d}")  # a superscript is their own


def parse(tokens: Sequence[Token], dialect: Dialect, at: Token | None = None) -> Node:
    """Return the tree of a formula, or an `Invalid` node. `at` is blamed if there is no token."""
    try:
        if not tokens:
            raise IllFormed("an expression is missing here").at(at or Token("gap", "", 0, 0))
        if error := next((token.error for token in tokens if token.error), None):
            raise error
        return _Parser(tokens, dialect, 0).whole()
    except IllFormed as error:
        start, end = (tokens[0].start, tokens[-1].end) if tokens else (error.start, error.start)
        return t.Invalid(error, tokens_to_latex(tokens), start=start, end=end)


@cache
def _template(meaning: str) -> Node:
    """Parse the meaning of a function. Its arguments are the names Z_1, Z_2 and so on."""
    return _Parser(tokenize(meaning.replace("#", " Z_"), LATEX), LATEX, 0).whole()


def _unexpected(token: Token) -> IllFormed:
    if token.kind in SIGNS:
        error = IllFormed(f"{token.latex} does not belong in an expression")
    elif token.kind == "word" and token.text in ("const", "constant"):
        error = unread("equality up to a constant")
    elif token.kind == "word":
        advice = "if they are a remark, put them in brackets or after // or \\quad"
        error = IllFormed(f'words such as "{token.text}" are not read inside a formula: {advice}')
    elif token.kind in ("gap", "and", "newline"):
        error = ambiguous(r"what follows could be a factor or a remark: use \cdot or \text")
    elif token.kind == "cases":
        error = unread("cases, except as the last side of a relation")
    elif token.kind == "comma":
        error = ambiguous("a comma parts the items of a list; in a number, write 0.5 or 1000")
    elif token.kind == "close":
        error = IllFormed("this bracket was never opened")
    elif token.kind == "subscript":
        error = IllFormed("a subscript belongs on a name, a bracket or a norm, once")
    else:
        error = IllFormed(f"unexpected {token.latex or token.kind}")
    return error.at(token)


class _Parser:
    def __init__(self, tokens: Sequence[Token], dialect: Dialect, depth: int) -> None:
        self.tokens, self.dialect, self.depth = list(tokens), dialect, depth
        self.position = 0
        self.bar: Token | None = None  # the one that is open, with no bracket opened since

    def whole(self) -> Node:
        node = self.sum()
        if token := self.peek():
            raise _unexpected(token)
        return node

    def part(self, tokens: Sequence[Token], owner: Token) -> Node:
        """Parse an argument of a command."""
        if not tokens:
            raise IllFormed("an expression is missing here").at(owner)
        return _Parser(trimmed(tokens, {"gap"}), self.dialect, self.deeper(owner)).whole()

    def script(self, token: Token) -> Node:
        """Parse a subscript or a limit. It may be just a label, so it need not be a formula."""
        (inside,) = token.parts
        listed = [token.beside("open", "["), *inside, token.beside("close", "]")]
        try:
            node = t.bare(_Parser(listed, LATEX, self.deeper(token)).whole())
        except PastLimit:
            raise
        except IllFormed as error:
            return t.at(token, t.Invalid(error, tokens_to_latex(inside)))
        assert isinstance(node, t.Bracket)
        return replace(node, latex=("", "")) if node.separators else node.items[0]

    def deeper(self, token: Token) -> int:
        if self.depth >= MAX_BRACKETS:
            raise PastLimit(f"brackets are nested past the limit of {MAX_BRACKETS}").at(token)
        return self.depth + 1

    def peek(self, *kinds: str) -> Token | None:
        """Return the next token, if there is one and it has one of these kinds."""
        if self.position == len(self.tokens):
            return None
        token = self.tokens[self.position]
        return token if not kinds or token.kind in kinds else None

    def take(self, *kinds: str) -> Token | None:
        token = self.peek(*kinds)
        self.position += token is not None
        return token

    # The levels of precedence

    def sum(self) -> Node:
        first, terms, signs, blanks = self.peek(), list[Node](), list[str](), []
        while (sign := self.take("plus", "minus")) or not terms:
            second = self.take("minus") if sign else None
            operand = second or self.peek()
            blanks.append((sign.blank if sign else "", operand.blank if operand else ""))
            signs.append("".join(x.text for x in (sign, second) if x))
            terms.append(self.tensor())
        if signs == [""]:
            return terms[0]
        assert first
        return t.at(first, t.Sum(tuple(terms), tuple(signs), tuple(blanks)), terms[-1])

    def tensor(self) -> Node:
        operands, signs = [self.product()], []
        while sign := self.take("tensor"):
            signs.append(sign.text)
            operands.append(self.product())
        if not signs:
            return operands[0]
        return t.at(operands[0], t.Tensor(tuple(operands), tuple(signs)), operands[-1])

    def product(self) -> Node:
        factors, signs = [self.factor()], [""]
        while token := self.peek():
            if token.kind == "times":
                self.position += 1
                minus = self.take("minus")
                factor = self.factor()
                if minus:
                    factor = t.at(minus, t.Sum((t.product(factor),), ("-",)), factor)
                factors.append(factor)
                signs.append(token.text)
            elif self.is_evaluation(token):
                whole = t.Product(tuple(factors), tuple(signs))
                factors, signs = [self.evaluated(t.at(factors[0], whole, token))], [""]
            elif token.kind in OPERANDS and self.opens(token):
                signs.append(token.blank if token.blank != "\n" else " ")
                factors.append(self.factor())
            else:
                break
        return t.at(factors[0], t.Product(tuple(factors), tuple(signs)), factors[-1])

    def factor(self) -> Node:
        return self.with_scripts(self.atom())

    def with_scripts(self, node: Node) -> Node:
        for _ in range(MAX_DEPTH):
            token = self.peek()
            if not token or token.kind not in SCRIPTS:
                return node
            self.position += 1
            node = t.at(node, self.scripted(node, token), self.tokens[self.position - 1])
        raise PastLimit(f"operations are nested past the limit of {MAX_DEPTH}").at(node)

    # Scripts

    def scripted(self, base: Node, token: Token) -> Node:
        if token.kind == "transpose":
            if isinstance(base, t.Prefix) and base.op == r"\sum":
                return replace(base, above=t.at(token, t.Name("T")))
            return t.Transpose(base, token.text, token.latex)
        if token.kind == "power":
            return self.power(base, token)
        if token.kind == "subscript":
            inner = t.core(base)
            return t.with_core(base, t.at(inner, self.subscripted(inner, token), token))
        if token.kind == "method":
            return self.call(token, base)
        if token.kind == "note":
            note = tokens_to_latex(token.parts[1])
            return replace(base, note=note) if isinstance(base, t.Group) else base
        if isinstance(base, t.Name) and not base.mark:
            return replace(base, mark=token.text)
        return t.Marked(base, token.text)

    def power(self, base: Node, token: Token) -> Node:
        if isinstance(base, t.Prefix) and base.op in _LIMITED and not base.above:
            return replace(base, above=self.script(token))
        (inside,) = token.parts
        exponent = self.part(inside, token)
        is_inverse = [x.text for x in inside] == ["-", "1"]
        if isinstance(base, t.Power) and not is_inverse and not isinstance(base.exponent, t.Sum):
            raise IllFormed("a power of a power needs brackets: write (a^b)^c or a^{b^c}").at(token)
        return t.Power(base, exponent, token.text == "entrywise", inside[-1].end == token.end)

    def subscripted(self, base: Node, token: Token) -> Node:
        """Hang a subscript on its owner, even when a superscript was typed first."""
        index = token.text
        if isinstance(base, t.Name) and index and not base.index:
            below = self.script(token) if base.letter == "I" else None
            latex = base.latex + t.subscript(token.latex or index)
            return replace(base, index=index, below=below, latex=latex)
        if isinstance(base, t.Number) and base.digits in ("0", "1") and not base.below:
            return replace(base, below=self.script(token))
        if isinstance(base, t.Prefix) and not base.below:
            return replace(base, below=self.script(token), index=index)
        if isinstance(base, t.Group) and isinstance(t.bare(base.inside), t.Bars):
            base = t.bare(base.inside)
        if isinstance(base, t.Bars) and not base.is_norm:
            raise IllFormed("this subscript closes no norm").at(token)
        if isinstance(base, t.Bars) and not base.index:
            return replace(base, index=index, below=self.script(token))
        if isinstance(base, t.Bracket | t.Matrix):
            return t.Subscript(base, index, self.script(token))
        raise _unexpected(token)

    # Bars

    def opens(self, token: Token) -> bool:
        """Tell whether a token after an operand begins another. A bar may close one instead."""
        if token.kind not in ("bar", "norm") or token.side == "left":
            return True
        is_two_bars = bool(self.bar and self.bar.kind == "bar" and token.kind == "norm")
        if token.side == "right" or is_two_bars or (self.bar and self.bar.kind == token.kind):
            return False
        later = [self.tokens[k].kind for k in level(self.tokens, self.position)]
        is_closed_by_two = token.kind == "bar" and later.count("norm") == 1
        return later.count(token.kind) % 2 == 0 or is_closed_by_two

    def is_evaluation(self, token: Token) -> bool:
        """Tell whether this is the bar of `|_{t=0}`."""
        after = self.tokens[self.position + 1 : self.position + 2]
        is_point = token.kind == "bar" and after and after[0].kind == "subscript"
        return bool(is_point and "=" in after[0].text and not self.bar)

    def evaluated(self, product: t.Product) -> Node:
        bar, point = self.tokens[self.position : self.position + 2]
        before = [x for x in self.tokens[: self.position] if x.end <= product.start]
        if before and before[-1].kind in ("plus", "minus") and before[1:]:
            raise ambiguous("put brackets round what this bar applies to").at(bar)
        self.position += 2
        inside = t.at(product, t.Bracket("(", (product,), latex=(r"\left.", r"\right|")))
        node = t.Subscript(inside, point.text, self.script(point))
        return self.with_scripts(t.at(product, node, point))

    def bars(self, opening: Token) -> Node:
        outer, self.bar, self.depth = self.bar, opening, self.deeper(opening)
        inside = self.sum()
        self.bar, self.depth = outer, self.depth - 1
        if opening.kind == "bar" and (both := self.peek("norm")):  # as in |A||B|
            single = replace(both, kind="bar", text="|", latex="|")
            self.tokens[self.position : self.position + 1] = [single, replace(single, blank="")]
        closing = self.take(opening.kind)
        if not closing:
            raise IllFormed("this bar is never closed").at(opening)
        node = t.Bars(inside, opening.kind == "norm", _paired(opening, closing))
        return t.at(opening, node, closing)

    # Atoms

    def atom(self) -> Node:
        spend()
        token = self.take()
        if token is None:
            error = IllFormed("the expression stops short here")
            raise error.at(self.tokens[-1]) if self.tokens else error
        node: Node
        match token.kind:
            case "name":
                node = t.Name(token.text, latex=token.latex, is_bold=token.is_bold)
            case "number":
                node = t.Number(token.text, token.latex, token.is_bold)
            case "operator":
                node = t.Prefix(token.text, token.latex)
            case "dots":
                node = t.Dots(token.latex)
            case "group":
                node = t.Group(self.part(token.parts[0], token), token.text)
            case "fraction":
                above, below = (self.part(part, token) for part in token.parts)
                node = t.Fraction(above, below, token.latex)
            case "root":
                node = t.Root(self.part(token.parts[0], token))
            case "matrix":
                node = self.matrix(token)
            case "subjects":
                node = t.Subjects(tuple(self.part(part, token) for part in token.parts))
            case "description":
                shape = self.part(token.parts[0], token) if token.parts else None
                node = t.Description(frozenset(filter(None, token.text.split(","))), shape)
            case "open":
                return self.bracket(token)
            case "bar" | "norm":
                return self.bars(token)
            case "call":
                return self.call(token)
            case "string":
                node = t.Invalid(_unexpected(token), token.text)
            case _:
                raise token.error or _unexpected(token)
        return t.at(token, node)

    def bracket(self, opening: Token) -> t.Bracket:
        outer, self.bar, self.depth = self.bar, None, self.deeper(opening)
        items, separators = list[Node](), list[str]()
        while True:
            self.pass_over_layout()
            items.append(self.item())
            line_end = self.pass_over_layout()
            if separator := self.take(*_SEPARATORS):
                separators.append(r"\mid" if separator.kind == "bar" else separator.text)
            elif line_end and self.peek() and not self.peek("close"):
                separators.append(line_end)
            else:
                break
            self.pass_over_layout()
            if self.peek("close") and not (self.dialect.language == "R" and opening.text == "["):
                del separators[-1]
                break
        self.bar, self.depth = outer, self.depth - 1
        closing = self.take()
        if closing is None:
            raise IllFormed("this bracket is never closed").at(opening)
        if closing.kind != "close":
            raise _unexpected(closing)
        if closing.text != notation.CLOSERS[opening.text]:
            raise IllFormed(f"{closing.text} does not match {opening.text}").at(closing)
        latex = _paired(opening, closing)
        node = t.Bracket(opening.text, tuple(items), tuple(separators), latex, opening.blank)
        return t.at(opening, node, closing)

    def pass_over_layout(self) -> str:
        """Pass over line ends and gaps between items. Return the separator that they may be."""
        found = ""
        while token := self.take("newline", "gap"):
            found = ";" if token.kind == "newline" else found or r"\quad"
        return found

    def item(self) -> Node:
        """Parse one item of a list. In A[:, j] and A[, j], the first stands for a whole range."""
        token, after = self.peek(), self.tokens[self.position + 1 : self.position + 2]
        is_alone = bool(after) and after[0].kind in ("comma", "close")
        is_left_out = self.dialect.language == "R" and self.peek("comma", "close")
        if token and (is_left_out or (is_alone and self.take("colon"))):
            return t.at(token, t.Name(":", latex=":"))
        return self.sum()

    def matrix(self, token: Token) -> Node:
        rows = [trimmed(row, {"gap"}) for row in split_at(token.parts[0], "row")]
        while rows[1:] and not rows[-1]:
            rows.pop()
        cells, widths = list[Node](), list[int]()
        for row in (split_at([x for x in row if x.kind != "gap"], "cell") for row in rows):
            empty = t.at(token, t.Number("0", " "))
            cells += [self.part(cell, token) if cell else replace(empty) for cell in row]
            widths.append(len(row))
        return t.Matrix(token.text, tuple(cells), tuple(widths))

    def call(self, name: Token, owner: Node | None = None) -> Node:
        """Parse a function of the table, and return the formula that it stands for."""
        arguments = [owner] if owner else []
        last, opening = name, self.take("open") if name.text != "I" else None
        bracket = None
        if opening and owner and (closing := self.take("close")):
            last = closing
        elif opening:
            bracket = self.bracket(opening)
            last = self.tokens[self.position - 1]
            arguments += [bracket] if set(bracket.separators) - {","} else bracket.items
        found = functions.meaning_of(name.text, arguments, self.dialect)
        if found:
            function, values = found
            assert function.meaning
            body = functions.filled(_template(function.meaning), function, name.text, values)
            is_alone = self.position == len(self.tokens) and name is self.tokens[0]
            return functions.as_factor(body, (owner or name).start, last.end, is_alone, self.peek())
        if name.text in notation.OPERATORS and bracket and not owner:
            operator = t.at(name, t.Prefix(*notation.OPERATORS[name.text]))
            return t.at(operator, t.Group(t.product(operator, bracket), "call"), bracket)
        typed = ", ".join(to_latex(argument) for argument in arguments)
        subject = notation.UNREAD.get(name.text) or f"{name.text}({typed})"
        raise unread(subject).at(name, last)


def _paired(opening: Token, closing: Token) -> tuple[str, str]:
    """Return LaTeX for two brackets. A \\left is kept only if it has its \\right."""
    if opening.latex.startswith(r"\left") == closing.latex.startswith(r"\right"):
        return opening.latex, closing.latex
    return opening.text, closing.text
