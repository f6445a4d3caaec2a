"""What the tokens of some texts show of the names that have no given."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import pairwise

from rp_teach.checker.read.definitions import is_definition, is_new, name_of, parted
from rp_teach.checker.read.derivation import laid_out
from rp_teach.checker.read.errors import IllFormed
from rp_teach.checker.read.families import indices_of
from rp_teach.checker.read.layout import Layout, Statement
from rp_teach.checker.read.names import (
    INDEX_LETTERS,
    MOMENTS,
    as_token,
    mentioned,
    merged,
    script_parts,
    stems,
    without_subscript,
)
from rp_teach.checker.read.relations import links_of
from rp_teach.checker.read.tokens import (
    ARROWS,
    OPERAND_STARTS,
    Token,
    everywhere,
    has,
    kinds,
    partner,
)
from rp_teach.checker.terms.claims import Givens

_COUNTS = frozenset("nmkNT")  # in an exponent, these are sizes
_FUNCTIONS = frozenset([*"fgh", r"\phi", r"\varphi", r"\psi", r"\ell"])


def letter_of(name: str) -> str:
    return as_token(name).value.rstrip("}").rpartition("{")[2]


def is_small(name: str) -> bool:
    return letter_of(name).lstrip("\\")[:1].islower() or name.startswith(r"\mathrm")


def _is_no_variable(token: Token, after: list[Token]) -> bool:
    """Is this name a constant, the d of a differential, or by its looks a function?"""
    if token.name == "e":
        return has(after[:1], {"POWER"})
    if token.name == "d":
        return has(after[:1], OPERAND_STARTS | {"POWER", "RBRACE"})
    if token.value == r"\delta":
        return len(INDEX_LETTERS.intersection(script_parts(token.index))) == 2
    is_called = token.value in _FUNCTIONS or has(after[2:3], {"CLOSE", "COMMA"})
    is_function = is_called and bool(after) and after[0].value == "("
    return is_function or token.value == "I" or token.name == r"\pi"


@dataclass
class Occurrences:
    taken: set[str]  # declared, defined, or a size
    found: dict[str, None] = field(default_factory=dict)
    columns: set[str] = field(default_factory=set)  # transposed, in a norm, or with an index
    sizes: set[str] = field(default_factory=set)
    steady: set[str] = field(default_factory=set)  # those that are met outside every moment

    def learn(self, layout: Layout) -> list[str]:
        """Return the names of a text that need a guess."""
        runs = [statement.tokens for statement in layout.statements]
        runs += [x.tokens for statement in layout.statements for x in statement.remarks if x.links]
        known = self.taken | self.found.keys()
        for link in (link for run in runs for link in links_of(run)):
            if is_definition(link, known) and is_new(head := parted(link)[0], known):
                self.taken.add(name_of(head, None)[0])
        tokens = merged(list(everywhere(t for run in runs for t in run)), frozenset(self.taken))
        indices = INDEX_LETTERS.union(*(indices_of(t.below) for t in tokens if t.kind == "SUM"))
        typed, own, moment_end = {token.name for token in tokens} | self.found.keys(), [], 0
        for k, token in enumerate(tokens):
            before, after = kinds(tokens[max(k - 2, 0) : k]), tokens[k + 1 : k + 4]
            if token.value in {*MOMENTS, "Var", "Cov"} - self.taken and has(after[:1], {"OPEN"}):
                moment_end = max(moment_end, partner(tokens, k + 1))
            elif token.kind != "NAME" or token.name in self.taken or _is_no_variable(token, after):
                continue
            elif (
                before == ["POWER", "LBRACE"]
                and tokens[k - 3].name != "e"
                and token.name in {*_COUNTS, "t", "H"}
            ):
                self.sizes |= _COUNTS & {token.name}
            elif name := self._needed(token, indices, typed, has(tokens, {"DOTS"})):
                own.append(name)
                self.found[name] = None
                self.steady.update([name] * (k > moment_end or not moment_end))
                is_measured = kinds(after[:1]) == before[-1:] == ["NORM"]
                if (
                    has(after[:1], {"TRANSPOSE"})
                    or is_measured
                    or (token.index and token.name != name)
                ):
                    self.columns.add(name)
        return list(dict.fromkeys(own))

    def _needed(
        self, token: Token, indices: frozenset[str], typed: set[str], has_dots: bool
    ) -> str:
        """Return the name that a token needs declared: itself, its matrix or its family."""
        parts, base = script_parts(token.index), without_subscript(token).name
        is_indexed, unmarked = bool(parts) and set(parts) <= indices, replace(token, mark="").name
        if token.name in indices - {"k", "l"} or (
            is_indexed and mentioned([token], frozenset(self.taken))
        ):
            return ""
        if token.mark in ("+", r"\dagger") and unmarked in typed:
            return unmarked
        if is_indexed and (base in typed or (len(parts) == 2 and not is_small(base))):
            return base
        own = dict(stems(token))
        for name in self.found if is_indexed or has_dots else ():
            if any(stem in own and set(parts) <= indices for stem, parts in stems(as_token(name))):
                return name
        return token.name


def _defining_sign(statement: Statement, known: Collection[str]) -> Token | None:
    """Return the = after a new name that opens a statement and is not used in it."""
    links = links_of(statement.tokens)
    if not links or not links[0].left or has(statement.tokens, ARROWS | {"AND"}):
        return None
    first, name = links[0].left[0], name_of(links[0].left, None)[0]
    is_lone = first.kind == "NAME" and first.name == name and first.value != "I"
    used = {token.name for link in links for token in everywhere(link.right)}
    is_plain = not any(remark.kind in ("condition", "otherwise") for remark in statement.remarks)
    return links[0].sign if is_lone and is_plain and name not in {*known, *used} else None


def as_definitions(text: str, taken: Collection[str]) -> str:
    """Write := for the first = of each statement that gives a new name its value. Never raises."""
    try:
        layout = laid_out(text, Givens(), by_line=False)[0]
    except IllFormed:
        return text
    known, cuts = set(taken), [0]
    for statement in layout.statements:
        if (sign := _defining_sign(statement, known)) and layout.text[sign.start : sign.end] == "=":
            cuts.append(sign.start)
        known |= {token.name for token in everywhere(statement.tokens)}
    return ":".join(layout.text[a:b] for a, b in pairwise([*cuts, len(layout.text)]))
