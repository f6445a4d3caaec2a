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
    is_small,
    mentioned,
    merged,
    script_parts,
    stems,
    without_subscript,
)
from rp_teach.checker.read.relations import Link, links_of
from rp_teach.checker.read.spellings import ACRONYMS, FUNCTION_LETTERS, LIKELY_FUNCTIONS
from rp_teach.checker.read.tokens import (
    ARROWS,
    OPERAND_STARTS,
    Token,
    everywhere,
    has,
    kinds,
    partner,
    split_at,
)
from rp_teach.checker.terms.claims import Givens

_COUNTS = frozenset("nmkNT")  # in an exponent, these are sizes
_MATRICES, _VECTORS = frozenset("ABCDGHMPQRSUVWXZ"), frozenset("uvwxyz")
_ON_MATRICES = frozenset({"trace", "det", "logdet", "rank", "vec"})
_COEFFICIENTS = frozenset("abc")  # beside another name in a moment, these are not random


def _is_no_variable(token: Token, after: list[Token]) -> bool:
    """Is this name a constant, the d of a differential, or by its looks a function?"""
    if token.name == "e":
        return has(after[:1], {"POWER"})
    if token.name == "d":
        return has(after[:1], OPERAND_STARTS | {"POWER", "RBRACE"})
    if token.value == r"\delta":
        return len(INDEX_LETTERS.intersection(script_parts(token.index))) == 2
    is_called = token.value in FUNCTION_LETTERS or has(after[2:3], {"CLOSE", "COMMA"})
    is_function = is_called and bool(after) and after[0].value == "("
    return is_function or token.value == "I" or token.name == r"\pi"


def _is_array(tokens: list[Token], k: int) -> bool:
    """Is this name transposed, alone under an operator on matrices, or a vector after a matrix?"""
    before, after = tokens[max(k - 2, 0) : k], tokens[k + 1 : k + 2]
    if has(after, {"TRANSPOSE", "POWER"}):
        return after[0].kind == "TRANSPOSE"
    if has(before[-1:], {"OPEN"}) and has(after, {"CLOSE"}):
        return before[0].kind == "OPERATOR" and before[0].value in _ON_MATRICES
    if has(before[-1:], {"OPERATOR"}):
        return before[-1].value in _ON_MATRICES and not is_small(tokens[k].name)
    is_applied = has(before[-1:], {"NAME"}) and before[-1].name in _MATRICES
    return is_applied and tokens[k].name in _VECTORS


def _with_a_meaning(tokens: list[Token]) -> set[str]:
    """Return the names that, by all their places in a text, are not free variables.

    These are functions, the \\Delta of a difference, the mean of a family, and the ones \\iota.
    """
    places: dict[str, list[list[Token]]] = {}
    tokens = [token for token in tokens if token.mark != "'"]  # f'(z) is a function too
    for k, token in enumerate(tokens):
        if token.kind == "NAME":
            places.setdefault(token.name, []).append(tokens[k : k + 4])
    found = {r"\iota"}
    summed = tokens if has(tokens, {"SUM"}) else []
    means = {rf"\bar{{{token.value}}}" for token in summed if token.index}
    for name, runs in places.items():
        letter = runs[0][0].value
        if all(run[1:] and run[1].value == "(" for run in runs):
            is_at_a_point = any(has(run[3:], {"CLOSE", "COMMA"}) for run in runs)
            found.update([name] * (is_at_a_point or (letter in LIKELY_FUNCTIONS and len(runs) > 1)))
        is_prefix = any(has(run[1:2], {"NAME", "OPEN"}) for run in runs) and all(
            has(run[1:2], {"NAME", "OPEN", "POWER"}) for run in runs
        )
        found.update([name] * (name in means or (name == r"\Delta" and is_prefix)))
    return found


def _defines(link: Link, is_where: bool, known: Collection[str]) -> bool:
    """Does this link define a new name, by its sign or as "where P = ..." does?"""
    head, body = parted(link)
    if not is_new(head, known):
        return False
    name, parameters = name_of(head, None)
    is_aside = is_where and link.sign.kind == "EQUALS" and (len(head) == 1 or parameters)
    return is_definition(link, known) or bool(is_aside and all(t.name != name for t in body))


@dataclass
class Occurrences:
    taken: set[str]  # declared, defined, or a size
    found: dict[str, None] = field(default_factory=dict)
    columns: set[str] = field(default_factory=set)  # transposed, in a norm, or with an index
    arrays: set[str] = field(default_factory=set)  # written as no scalar is: x', tr(A) or A x
    sizes: set[str] = field(default_factory=set)
    steady: set[str] = field(default_factory=set)  # met outside every moment, or coefficients
    varied: set[str] = field(default_factory=set)  # in a variance, in a text with no transpose

    def learn(self, layout: Layout) -> list[str]:
        """Return the names of a text that need a guess."""
        runs = [statement.tokens for statement in layout.statements]
        links = [(link, False) for run in runs for link in links_of(run)]
        for remark in (x for statement in layout.statements for x in statement.remarks if x.links):
            runs.append(remark.tokens)
            links += [(link, remark.kind == "where") for link in remark.links]
        known = self.taken | self.found.keys()
        self.taken |= {name_of(parted(x[0])[0], None)[0] for x in links if _defines(*x, known)}
        tokens = list(everywhere(t for run in runs for t in run))
        words = {word for word in ACRONYMS if word in layout.text and not set(word) <= known}
        tokens = merged(tokens, frozenset(self.taken | words))
        passed = self.taken | _with_a_meaning(tokens) - self.found.keys()
        coefficients, alone = set[str](), set[str]()
        is_flat = not has(tokens, {"TRANSPOSE", "NORM"})
        indices = INDEX_LETTERS.union(*(indices_of(t.below) for t in tokens if t.kind == "SUM"))
        typed, own, moment_end = {token.name for token in tokens} | self.found.keys(), [], 0
        for k, token in enumerate(tokens):
            before, after = kinds(tokens[max(k - 2, 0) : k]), tokens[k + 1 : k + 4]
            if token.value in {*MOMENTS, "Var", "Cov"} - self.taken and has(after[:1], {"OPEN"}):
                moment_end = max(moment_end, end := partner(tokens, k + 1))
                for argument in split_at(tokens[k + 2 : end], {"COMMA", "MID", "BAR"}, outer=True):
                    inside = {t.name for t in argument if t.kind == "NAME"}
                    (coefficients if inside - _COEFFICIENTS else alone).update(inside)
                    if "E" not in token.value and is_flat:
                        self.varied |= inside
            elif token.kind != "NAME" or token.name in passed or _is_no_variable(token, after):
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
                self.arrays.update([name] * (name == token.name and _is_array(tokens, k)))
                is_measured = kinds(after[:1]) == before[-1:] == ["NORM"]
                if (
                    has(after[:1], {"TRANSPOSE"})
                    or is_measured
                    or (token.index and token.name != name)
                ):
                    self.columns.add(name)
        self.steady |= coefficients & _COEFFICIENTS - alone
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
