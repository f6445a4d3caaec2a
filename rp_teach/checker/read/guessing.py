"""Guess givens: the most general shapes that make some texts well formed, and no property.

Capitals are matrices. A small letter is a column if it is Latin and a scalar if it is Greek, unless
its places demand the other. The sizes are learnt by reading with all of them unknown.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count

from rp_teach.checker.read.declarations import read_declared
from rp_teach.checker.read.definitions import is_new, name_of, parted
from rp_teach.checker.read.derivation import laid_out, read_laid_out
from rp_teach.checker.read.errors import IllFormed
from rp_teach.checker.read.families import indices_of
from rp_teach.checker.read.layout import Layout
from rp_teach.checker.read.names import (
    INDEX_LETTERS,
    MOMENTS,
    as_token,
    mentioned,
    merged,
    names_of,
    script_parts,
    stems,
    without_subscript,
)
from rp_teach.checker.read.relations import about, links_of
from rp_teach.checker.read.sizes import Unknowns, is_open, substituted
from rp_teach.checker.read.spellings import LETTERS
from rp_teach.checker.read.tokens import (
    ARROWS,
    OPERAND_STARTS,
    Token,
    everywhere,
    has,
    kinds,
    partner,
)
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.claims import Declaration, Givens
from rp_teach.checker.terms.sizes import ONE, SCALAR, Shape, Size

MAX_TRIALS = 40  # readings of one text
_COUNTS = frozenset("nmkNT")  # in an exponent, these are sizes
_FUNCTIONS = frozenset([*"fgh", r"\phi", r"\varphi", r"\psi", r"\ell"])


def _letter(name: str) -> str:
    return as_token(name).value.rstrip("}").rpartition("{")[2]


def _is_small(name: str) -> bool:
    return _letter(name).lstrip("\\")[:1].islower() or name.startswith(r"\mathrm")


@dataclass
class _Names:
    """What the tokens of the texts show of the names that have no given."""

    taken: set[str]  # declared, defined, or a size
    found: dict[str, None] = field(default_factory=dict)
    columns: set[str] = field(default_factory=set)  # transposed, in a norm, or with an index
    sizes: set[str] = field(default_factory=set)
    steady: set[str] = field(default_factory=set)  # those that are met outside any moment
    averaged: set[str] = field(default_factory=set)

    def learn(self, layout: Layout) -> list[str]:
        """Return the names of a text that need a guess."""
        runs = [statement.tokens for statement in layout.statements]
        runs += [
            remark.tokens
            for statement in layout.statements
            for remark in statement.remarks
            if remark.links
        ]
        for link in (link for run in runs for link in links_of(run)):
            head = parted(link)[0]
            is_defining = link.sign.kind in ("DEFINES", "NAMES") or link.sign.value == r"\equiv"
            if is_defining and is_new(head, self.taken | self.found.keys()):
                self.taken.add(name_of(head, None)[0])
        tokens = merged(list(everywhere(t for run in runs for t in run)), frozenset(self.taken))
        indices = INDEX_LETTERS.union(*(indices_of(t.below) for t in tokens if t.kind == "SUM"))
        plain, own, moment_end = {token.name for token in tokens} | self.found.keys(), [], 0
        for k, token in enumerate(tokens):
            after = kinds(tokens[k + 1 : k + 2])
            if (
                token.value in (*MOMENTS, "Var", "Cov")
                and after == ["OPEN"]
                and token.value not in self.taken
            ):
                moment_end = max(moment_end, partner(tokens, k + 1))
            elif token.kind == "NAME" and (name := self._name(tokens, k, indices, plain)):
                own.append(name)
                self.found[name] = None
                (self.averaged if k < moment_end else self.steady).add(name)
                is_measured = after == ["NORM"] and tokens[k - 1].kind == "NORM"
                if after == ["TRANSPOSE"] or is_measured or (token.index and token.name != name):
                    self.columns.add(name)
        return list(dict.fromkeys(own))

    def _name(self, tokens: list[Token], k: int, indices: frozenset[str], plain: set[str]) -> str:
        """Return the name that the token at `k` needs declared, or ""."""
        token, after = tokens[k], tokens[k + 1 : k + 4]
        parts, base = script_parts(token.index), without_subscript(token).name
        is_indexed = bool(parts) and set(parts) <= indices
        is_called = (
            after[:1]
            and after[0].value == "("
            and (token.value in _FUNCTIONS or kinds(after[2:]) in (["CLOSE"], ["COMMA"]))
        )
        is_builtin = (
            token.value == "I"
            or token.name == r"\pi"
            or (token.name == "e" and kinds(after[:1]) == ["POWER"])
            or (token.name == "d" and has(after[:1], OPERAND_STARTS | {"POWER", "RBRACE"}))
            or (token.value == r"\delta" and is_indexed and len(parts) == 2)
        )
        is_known = token.name in self.taken or (
            is_indexed and mentioned([token], frozenset(self.taken))
        )
        if (
            is_builtin
            or is_called
            or is_known
            or token.name in self.sizes
            or (token.name in indices - {"k", "l"})
        ):
            return ""
        if kinds(tokens[k - 2 : k]) == ["POWER", "LBRACE"] and tokens[k - 3].name != "e":
            self.sizes.update(_COUNTS & {token.name})
            if token.name in _COUNTS | {"t", "H"}:
                return ""
        if token.mark in ("+", r"\dagger") and replace(token, mark="").name in plain:
            return (
                "" if replace(token, mark="").name in self.taken else replace(token, mark="").name
            )
        if is_indexed and (base in plain or (len(parts) == 2 and not _is_small(base))):
            return base
        own = dict(stems(token)).keys()
        family = (
            name
            for name in self.found
            if own & {s for s, p in stems(as_token(name)) if set(p) <= indices}
        )
        return next(family, token.name) if is_indexed or has(tokens, {"DOTS"}) else token.name


@dataclass(frozen=True)
class _Guess:
    """Shapes with unknown sizes, and what the texts read so far demand of those."""

    givens: Givens
    unknowns: Unknowns
    faults: int = 0  # steps whose shapes cannot be made to fit

    def shape(self, name: str) -> Shape:
        rows, columns = self.givens.declarations[name].variable.shape
        return self.unknowns.value(rows), self.unknowns.value(columns)

    @property
    def loss(self) -> int:
        """How many sizes were forced to be 1. A matrix that became a scalar counts more."""
        lost = [
            sum(
                is_open(old) and new == ONE
                for old, new in zip(x.variable.shape, self.shape(name), strict=True)
            )
            for name, x in self.givens.declarations.items()
        ]
        return sum(n * n for n in lost)

    def after(
        self, layout: Layout, sizes: frozenset[str], names: list[str], scalars: Collection[str]
    ) -> _Guess:
        """Read one more text, whose new names are scalars or else as general as they may be."""
        new = {}
        for name in names:
            columns = ONE if _is_small(name) else Size.of(f"?{name}:columns")
            shape = SCALAR if name in scalars else (Size.of(f"?{name}:rows"), columns)
            new[name] = Declaration(e.variable(name, shape))
        givens = replace(self.givens, declarations=self.givens.declarations | new, sizes=sizes)
        unknowns = Unknowns(self.unknowns)
        display = read_laid_out(layout, about(givens, layout.tokens), unknowns)
        unknowns.finish()
        clashes = [
            pair for pair in unknowns.waiting if not any(is_open(unknowns.value(n)) for n in pair)
        ]
        unknowns.waiting = [pair for pair in unknowns.waiting if pair not in clashes]
        faults = len(clashes) + sum(bool(step.error) for step in display.steps)
        declarations = givens.declarations | display.givens.declarations
        return _Guess(replace(display.givens, declarations=declarations), unknowns, faults)


def _best(
    guess: _Guess, layout: Layout, sizes: frozenset[str], new: list[str], columns: set[str]
) -> _Guess:
    """Change one small letter at a time between column and scalar, the most promising first."""
    small = [name for name in new if _is_small(name)]
    usual = frozenset(
        x for x in small if (_letter(x) in LETTERS or len(_letter(x)) > 1) and x not in columns
    )
    tried: dict[frozenset[str], tuple[tuple[int, ...], _Guess]] = {}
    waiting, opened = [usual], set[frozenset[str] | None]()
    while waiting and len(tried) < MAX_TRIALS:
        for scalars in (x for x in waiting if x not in tried):
            trial = guess.after(layout, sizes, new, scalars)
            cost = (
                trial.faults,
                trial.loss - guess.loss,
                len(scalars & columns),
                len(scalars ^ usual),
                len(scalars),
            )
            tried[scalars] = cost, trial
        if min(cost[:2] for cost, _ in tried.values()) == (0, 0):
            break
        best = min(tried.keys() - opened, key=lambda x: (tried[x][0], sorted(x)), default=None)
        opened.add(best)
        waiting = [] if best is None else [best ^ {name} for name in small]
    return min(tried.values(), key=lambda pair: pair[0])[1]


def _size_names(taken: Collection[str], count_needed: int) -> Iterator[str]:
    letters = [*("nmpqrskl" if count_needed < 2 else "mnpqrskl")]
    yield from (letter for letter in letters if letter not in taken)
    yield from (
        letter for k in count(1) if (letter := f"n_{{{k}}}" if k > 9 else f"n_{k}") not in taken
    )


def guess_givens(texts: Sequence[str], known: Givens | None = None) -> list[str]:
    """Return a given for each name of these texts that has none, such as "A, B : m x n".

    A text may use what an earlier one defines. One that cannot be read, or that does not fit
    those before it, adds its names but none of its demands.
    """
    guess = _Guess(known or Givens(), Unknowns())
    names, layouts, sizes = _Names(set(names_of(guess.givens))), [], guess.givens.sizes
    for text in texts:
        with suppress(IllFormed):
            if ":" not in text.replace(":=", "") or not read_declared(text):
                layout, givens = laid_out(text, guess.givens, by_line=len(texts) == 1)
                names.taken |= (sizes := sizes | givens.sizes)
                layouts.append((layout, names.learn(layout)))
    sizes |= names.sizes
    for layout, own in layouts:
        new = [
            name for name in own if name not in {*guess.givens.declarations, *names.taken, *sizes}
        ]
        with suppress(IllFormed):
            trial = _best(guess, layout, sizes, new, names.columns)
            is_misfit = trial.faults and any(
                trial.shape(name) == SCALAR != guess.shape(name)
                for name in guess.givens.declarations
            )
            guess = replace(trial, unknowns=guess.unknowns) if is_misfit else trial
    for a, b in list(guess.unknowns.waiting):  # Of products that must be equal, match the factors.
        factors = [guess.unknowns.value(size).terms[0][0] for size in (a, b)]
        for x, y in zip(*factors, strict=False):
            guess.unknowns.equate(Size.of(x), Size.of(y))
    shapes = {name: guess.shape(name) for name in names.found if name in guess.givens.declarations}
    unknown = list(
        dict.fromkeys(
            x for shape in shapes.values() for n in shape for x in n.letters if x[0] == "?"
        )
    )
    exponents = sorted(names.sizes & {"n", "N", "T"}) if len(unknown) == 1 else []
    letters = (
        *exponents,
        *(
            x
            for x, _ in zip(
                _size_names({*names.taken, *names.found, *sizes}, len(unknown)),
                unknown,
                strict=False,
            )
        ),
    )
    values = {x: Size.of(letter) for x, letter in zip(unknown, letters, strict=False)}
    alike: dict[str, list[str]] = {"positive integer": sorted(names.sizes - {*exponents[:1]})}
    for name, shape in shapes.items():
        words = (
            "scalar" if shape == SCALAR else " x ".join(str(substituted(n, values)) for n in shape)
        )
        alike.setdefault(words + ", random" * (name in names.averaged - names.steady), []).append(
            name
        )
    return [f"{', '.join(group)} : {words}" for words, group in alike.items() if group]


def as_definitions(text: str, taken: Collection[str]) -> str:
    """Write := for the first = of each statement that gives a new name its value. Never raises."""
    try:
        layout = laid_out(text, Givens(), by_line=False)[0]
    except IllFormed:
        return text
    known, signs = set(taken), []
    for statement in layout.statements:
        links = links_of(statement.tokens)
        if (
            links
            and links[0].sign.value == "="
            and not has(statement.tokens, ARROWS | {"AND", "CASES"})
        ):
            head, name = links[0].left, name_of(links[0].left, None)[0]
            is_lone = (
                bool(head)
                and head[0].kind == "NAME"
                and name == head[0].name
                and head[0].value != "I"
            )
            is_plain = all(remark.kind != "condition" for remark in statement.remarks)
            is_circular = any(
                token.name == name for link in links for token in everywhere(link.right)
            )
            if (
                is_lone
                and is_plain
                and name not in known
                and not is_circular
                and layout.text[links[0].sign.start] == "="
            ):
                signs.append(links[0].sign.start)
        known |= {token.name for token in everywhere(statement.tokens)}
    edges = [0, *sorted(set(signs)), len(layout.text)]
    return ":".join(layout.text[a:b] for a, b in zip(edges, edges[1:], strict=False))
