"""Read a derivation, a chain of equalities or of equations, as steps that can be judged."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from rp_teach.checker.read.bounds import MAX_PREMISES, MAX_SIGNS, Gauge, watch_reading
from rp_teach.checker.read.equations import (
    define,
    equation_of,
    expression_of,
    read_head,
    sides,
    split_at,
)
from rp_teach.checker.read.errors import IllFormed, PastLimit
from rp_teach.checker.read.grammar import parse
from rp_teach.checker.read.layout import Layout
from rp_teach.checker.read.macros import Macros
from rp_teach.checker.read.meaning import Reader
from rp_teach.checker.read.sizes import size_letters
from rp_teach.checker.read.tokens import ARROWS, SIGNS, Token, tokenize
from rp_teach.checker.terms.claims import Declaration, Givens, Relation
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import Shape

Kind = Literal["identity", "implies", "equivalent", "unreadable"]
_HIDDEN = "\0"


@dataclass(frozen=True)
class Step:
    """One thing to judge: `claim` by itself, or `claim` as a consequence of `premise`.

    `lead`, `sign` and `tail` are the writer's own LaTeX for the step's row. `lead` is empty
    where the step goes on from the one before, and a newline in `tail` marks a continued row.
    """

    kind: Kind
    givens: Givens
    line: int  # of the step's sign, from 1
    text: str
    claim: Relation | None = None
    premise: Relation | None = None
    also: tuple[Relation, ...] = ()  # further premises, as in `a = b = c => ...`
    error: IllFormed | None = None
    lead: str = ""
    sign: str = ""
    tail: str = ""
    tag: str = ""  # the equation number on the step's row
    label: str = ""  # what stands on the sign, as "(a)" does in \stackrel{(a)}{=}
    first: Expr | None = None  # the side of `claim` that was written first
    origin: Expr | None = None  # the first expression of the chain that this step is a link of
    lead_is_premise: bool = False  # `lead` is an equation that is assumed, and checked nowhere
    conditions: tuple[str, ...] = ()  # LaTeX for what "if ..." or a case has added to `givens`
    reasons: tuple[Relation, ...] = ()  # what its remarks assert; each must follow from `givens`
    notes: tuple[str, ...] = ()  # sentences on how notation with several uses was read
    above: Relation | None = None  # the equation before this one, if no arrow joins the two
    # The claim with its operators reaching further: tr(A + B)^2 as the trace of the square.
    other_readings: Callable[[], list[Relation]] = field(default=list, compare=False, repr=False)


@dataclass(frozen=True)
class Display:
    """The steps of a text, and the givens after it, which its definitions have added to."""

    steps: list[Step]
    givens: Givens


@dataclass(frozen=True, eq=False)
class _Link:
    """Two neighbouring sides, and the sign between them."""

    left: list[Token]
    sign: Token
    right: list[Token]


def _links(tokens: Sequence[Token]) -> list[_Link]:
    """Return the links of `a = b = c`, or of several such chains joined by AND."""
    links = []
    for chain in split_at(tokens, frozenset({"AND"})):
        parts, signs = sides(chain)
        links += [_Link(*link) for link in zip(parts, signs, parts[1:], strict=False)]
    return links


class _Chains:
    """Turns the statements of one text into steps."""

    def __init__(self, text: str, givens: Givens, by_line: bool) -> None:
        tokens = tokenize(text)
        if max(sum(t.kind in kinds for t in tokens) for kinds in (SIGNS, {"ROW"})) > MAX_SIGNS:
            raise PastLimit(f"this is past the limit of {MAX_SIGNS} steps or rows", text)
        self.gauge = Gauge()
        self.links: dict[_Link, Relation] = {}  # those beside an arrow, which are used again
        self.text, self.givens = text, replace(givens, sizes=size_letters(tokens, givens))
        self.layout = Layout(text, tokens, self.givens, by_line)
        self.steps: list[Step] = []
        self.positions: list[int] = []  # of each step's sign
        # The text with its layout, remarks and signs hidden, from which the sides are quoted.
        kept = {id(token) for statement in self.layout.statements for token in statement}
        page = list(text.replace("\n", " "))
        for token in tokens:
            if token.kind != "NEWLINE" and (id(token) not in kept or token.kind in SIGNS):
                page[token.start : token.end] = _HIDDEN * (token.end - token.start)
                if token.kind == "ROW":
                    page[token.start] = "\n"
        self.page = "".join(page)

    def quote(self, tokens: Sequence[Token]) -> str:
        """Return the writer's LaTeX for a side or an equation, with a newline between rows."""
        if any(token.kind in SIGNS | {"AND"} for token in tokens):
            cuts = [token for token in tokens if token.kind in SIGNS | {"AND"}]
            parts = [self.quote(part) for part in split_at(tokens, SIGNS | {"AND"})]
            signs = [r",\quad" if token.kind == "AND" else self.source(token) for token in cuts]
            return " ".join(f"{a} {b}" for a, b in zip(parts, [*signs, ""], strict=True)).strip()
        if not tokens:
            return ""
        start, end = min(token.start for token in tokens), max(token.end for token in tokens)
        start = max(self.page.rfind(mark, 0, start) for mark in (_HIDDEN, "\n")) + 1
        end = min((self.page + mark).find(mark, end) for mark in (_HIDDEN, "\n"))
        rows = self.page[start:end].replace(_HIDDEN, " ").split("\n")
        rows = [re.sub(r"(?<!\\)\\$", "", " ".join(row.split())) for row in rows]
        return "\n".join(row for row in rows if row)

    def source(self, token: Token) -> str:
        return self.text[token.start : token.end]

    def equation(self, link: _Link, shape: Shape | None = None) -> Relation:
        if link.sign.kind == "COMPARES":
            message = f"only equations are checked, and {self.source(link.sign)} does not state one"
            raise IllFormed(message, self.text, link.sign.start, link.sign.end)
        left, right = (
            parse(side, self.text, self.givens, link.sign.start) for side in (link.left, link.right)
        )
        source = f"{self.quote(link.left)} = {self.quote(link.right)}".replace("\n", " ")
        return equation_of(left, right, Reader(self.text, self.givens, self.gauge), source, shape)

    def add(
        self, kind: Kind, before: Sequence[Token], sign: Token, after: Sequence[Token], opens: bool
    ) -> Step:
        """Record a step with its text. What it says, or why it is unreadable, is filled in next."""
        watch_reading()
        lead, tail = self.quote(before), self.quote(after)
        text = f"{lead} {self.source(sign)} {tail}".replace("\n", " ").strip()
        line = self.text.count("\n", 0, sign.start) + 1
        step = Step(
            kind,
            self.givens,
            line,
            text,
            lead=lead if opens else "",
            sign=self.source(sign),
            tail=tail,
        )
        self.steps.append(step)
        self.positions.append(sign.start)
        return step

    def fail(self, error: IllFormed) -> None:
        self.steps[-1] = replace(self.steps[-1], kind="unreadable", error=error)

    def refuse(self, tokens: Sequence[Token], message: str) -> None:
        bad = next((token for token in tokens if token.kind == "BAD"), None)
        start, end = (bad.start, bad.end) if bad else (tokens[0].start, tokens[-1].end)
        self.add("unreadable", tokens, replace(tokens[0], end=tokens[0].start), [], opens=True)
        self.fail(IllFormed(bad.value if bad else message, self.text, start, end))

    def read(self, statement: list[Token]) -> None:
        members = split_at(statement, ARROWS)
        if len(members) > 1 and max(len(_links(member)) for member in members) > MAX_PREMISES:
            self.refuse(
                statement, f"this is past the limit of {MAX_PREMISES} equations at an arrow"
            )
        elif len(members) > 1:
            self.implications(members, [token for token in statement if token.kind in ARROWS])
        elif any(token.kind == "AND" for token in statement):
            self.refuse(statement, "it is unclear which of these equations the next row continues")
        elif links := _links(statement):
            self.equalities(links, opens=True)
        else:
            self.refuse(statement, "this has no equals sign, so it claims nothing")

    def equalities(self, links: Sequence[_Link], opens: bool) -> None:
        """Make each link of `a = b = c` an identity, or a definition where it has `:=`."""
        shape, lead = None, links[0].left if links and opens else []
        origin = None
        for link in links:
            try:
                if link.sign.kind in ("DEFINES", "NAMES") and self.defines(link):
                    lead = [*lead, link.sign, *link.right] if lead else []
                    continue
                claim, error = self.equation(link, shape), None
            except IllFormed as caught:
                claim, error = None, caught
            step = self.add("identity", link.left, link.sign, link.right, opens=False)
            self.steps[-1] = replace(step, claim=claim, lead=self.quote(lead))
            if claim:
                origin = origin or claim.left
                self.steps[-1] = replace(self.steps[-1], first=claim.left, origin=origin)
            if error:
                self.fail(error)
            shape, lead = claim.left.shape if claim else None, []

    def defines(self, link: _Link) -> bool:
        """Add a definition. If the name has one already, the link is a claim about it."""
        head, body = (
            (link.left, link.right) if link.sign.kind == "DEFINES" else (link.right, link.left)
        )
        name, _ = read_head(head, self.text, link.sign.start)
        if name in self.givens.definitions:
            return False
        others = {key: value for key, value in self.givens.declarations.items() if key != name}
        givens = replace(self.givens, declarations=others)
        tree = parse(body, self.text, givens, link.sign.start)
        expr = expression_of(tree, Reader(self.text, givens, self.gauge))
        declared = self.givens.declarations.get(name)
        if declared and not _says_only_shape(declared, expr.shape, givens):
            message = f"{name} is a variable of the givens, so it cannot be defined as well"
            raise IllFormed(message, self.text, head[0].start, head[-1].end)
        source = f"{self.quote(head)} := {self.quote(body)}".replace("\n", " ")
        self.givens = define(head, expr, self.text, source, givens)
        return True

    def conclude(
        self, kind: Kind, claim: _Link | None, premises: Sequence[_Link], arrow: Token
    ) -> None:
        """Fill in the last step: its claim follows from its premises."""
        try:
            if claim is None or not premises:
                message = "an arrow needs an equation on each side"
                raise IllFormed(message, self.text, arrow.start, arrow.end)
            if any(link.sign.kind in ("DEFINES", "NAMES") for link in (claim, *premises)):
                message = "a definition cannot stand beside an arrow"
                raise IllFormed(message, self.text, arrow.start, arrow.end)
            for link in (*premises, claim):
                self.links[link] = self.links.get(link) or self.equation(link)
            first, *others, last = (self.links[link] for link in (*premises, claim))
            step = replace(self.steps[-1], kind=kind, claim=last)
            self.steps[-1] = replace(step, premise=first, also=tuple(others))
        except IllFormed as error:
            self.fail(error)

    def implications(self, members: list[list[Token]], arrows: list[Token]) -> None:
        """Read `E1 <=> E2 => ...`. `known` is what the chain has arrived at, before each arrow."""
        known, opens = _links(members[0]), True
        missing: Sequence[_Link | None] = [None]
        if _is_stationary(known):  # In "gradient = formula = 0", the first link is a calculation.
            self.equalities(known[:-1], opens=True)
            known = known[-1:]
        for arrow, member in zip(arrows, members[1:], strict=True):
            links, before = _links(member), _joined(known) or members[0]
            is_chain = bool(links) and all(token.kind != "AND" for token in member)
            if arrow.kind == "FOLLOWS":
                for claim in known or missing:
                    self.add("implies", before, arrow, member, opens)
                    self.conclude("implies", claim, links, arrow)
            elif arrow.kind == "IMPLIES" or not links:
                for claim in links or missing:
                    self.add("implies", before, arrow, _joined([claim]) if claim else member, opens)
                    self.conclude("implies", claim, known, arrow)
                    opens = False
            elif is_chain:
                links = self.equivalence(known, arrow, links, opens)
            else:
                self.refuse(member, "write one equation after each equivalence sign")
            known, opens = links, False

    def equivalence(
        self, known: list[_Link], arrow: Token, links: list[_Link], opens: bool
    ) -> list[_Link]:
        """Read `<=> L = R1 = R2`: one link is the new condition, and the others rewrite it."""
        ends_in_zero = _is_zero(links[-1].right)
        condition = links[-1] if ends_in_zero else links[0]
        self.add("equivalent", _joined(known), arrow, _joined([condition]), opens)
        self.conclude("equivalent", condition, known, arrow)
        self.equalities(links[:-1] if ends_in_zero else links[1:], opens=ends_in_zero)
        odd = [link.sign for link in links if link.sign.kind == "COMPARES"]
        return [_Link(condition.left, (odd or [condition.sign])[0], links[-1].right)]

    def tagged_steps(self) -> list[Step]:
        steps = list(self.steps)
        order = sorted(range(len(steps)), key=self.positions.__getitem__)
        for position, tag in self.layout.tags if steps else []:
            index = order[max(0, bisect_right(sorted(self.positions), position) - 1)]
            steps[index] = replace(steps[index], tag=tag)
        return steps


def _says_only_shape(declared: Declaration, shape: Shape, givens: Givens) -> bool:
    equations = [*givens.definitions.values(), *givens.hypotheses]
    is_used = any(declared.variable in side.walk() for q in equations for side in (q.left, q.right))
    is_used |= any(declared.variable.data in names for names in givens.parameters.values())
    return declared.variable.shape == shape and not declared.properties and not is_used


def _is_zero(side: Sequence[Token]) -> bool:
    return [token.value for token in side] == ["0"]


def _is_stationary(links: Sequence[_Link]) -> bool:
    is_chain = all(a.right is b.left for a, b in zip(links, links[1:], strict=False))
    starts = links[0].left[:1] if len(links) > 1 and is_chain else []
    return any(t.kind in ("GRADIENT", "DIFFERENTIAL") for t in starts) and _is_zero(links[-1].right)


def _joined(links: Sequence[_Link]) -> list[Token]:
    """Return the tokens of the links, as they stood."""
    tokens: list[Token] = []
    for previous, link in zip([None, *links], links, strict=False):
        if previous is None or previous.right is not link.left:
            tokens += [replace(link.sign, kind="AND")] * bool(previous) + link.left
        tokens += [link.sign, *link.right]
    return tokens


def read_display(
    text: str, givens: Givens, by_line: bool = True, defining: bool = False
) -> Display:
    """Read a text that may hold only definitions. Never raises: an error becomes a step.

    With `by_line`, text that has no `\\\\` may start a new equation on each line.
    With `defining`, the first `=` of each statement is read as `:=`.
    """
    try:
        chains = _Chains(Macros().expand(text), givens, by_line)
    except IllFormed as error:
        return Display([Step("unreadable", givens, error.line, text, error=error)], givens)
    for statement in chains.layout.statements:
        first = next((i for i, token in enumerate(statement) if token.kind in SIGNS), 0)
        if defining and statement[first].kind == "EQUALS":
            statement[first] = replace(statement[first], kind="DEFINES")
        chains.read(statement)
    return Display(chains.tagged_steps(), chains.givens)


def read_derivation(text: str, givens: Givens) -> list[Step]:
    """Return at least one step. A side that cannot be read spoils only the steps that use it."""
    error = IllFormed("there is no equation to check", text, 0, len(text))
    return read_display(text, givens).steps or [Step("unreadable", givens, 1, text, error=error)]
