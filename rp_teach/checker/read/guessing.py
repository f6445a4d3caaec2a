"""Guess givens: the most general shapes that make some texts well formed, and no property.

Capitals are matrices. A small letter is a column if it is Latin and a scalar if it is Greek, unless
its places demand the other. The sizes are learnt by reading with all of them unknown.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, count

from rp_teach.checker.read.declarations import read_declared
from rp_teach.checker.read.derivation import laid_out, read_laid_out
from rp_teach.checker.read.errors import IllFormed
from rp_teach.checker.read.layout import Layout
from rp_teach.checker.read.names import is_small, letter_of, names_of
from rp_teach.checker.read.occurrences import Occurrences
from rp_teach.checker.read.relations import about
from rp_teach.checker.read.sizes import Unknowns, is_open, substituted
from rp_teach.checker.read.spellings import LETTERS
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.claims import Declaration, Givens
from rp_teach.checker.terms.sizes import ONE, SCALAR, Shape, Size, describe

MAX_TRIALS = 40  # readings of one text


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

    def widened(self, names: Collection[str]) -> _Guess:
        """Give these names one open size wherever a size was forced to be 1, so a clash shows."""
        declarations, size = dict(self.givens.declarations), Size.of(f"?{min(names)}:wide")
        for name in declarations.keys() & names:
            pairs = zip(declarations[name].variable.shape, self.shape(name), strict=True)
            rows, columns = (size if is_open(old) and new == ONE else new for old, new in pairs)
            declarations[name] = Declaration(e.variable(name, (rows, columns)))
        return replace(self, givens=replace(self.givens, declarations=declarations))

    def after(
        self, layout: Layout, sizes: frozenset[str], names: list[str], scalars: Collection[str]
    ) -> _Guess:
        """Read one more text, whose new names are scalars or else as general as they may be."""
        new = {}
        for name in names:
            columns = ONE if is_small(name) else Size.of(f"?{name}:columns")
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
    guess: _Guess, layout: Layout, sizes: frozenset[str], new: list[str], names: Occurrences
) -> _Guess:
    """Change one small letter at a time between column and scalar, the most promising first."""
    columns, varied = names.columns, names.varied - names.steady
    small = [
        name for name in new if (is_small(name) or name in varied) and name not in names.arrays
    ]
    usual = frozenset(
        x
        for x in small
        if (letter_of(x) in LETTERS or len(letter_of(x)) > 1 or x in names.varied)
        and x not in columns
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


def _lines(guess: _Guess, names: Occurrences) -> list[str]:
    """Write out the guess, with a letter for each size that nothing has fixed."""
    for pair in list(guess.unknowns.waiting):  # Of products that must be equal, match the factors.
        for x, y in zip(*(guess.unknowns.value(size).terms[0][0] for size in pair), strict=False):
            guess.unknowns.equate(Size.of(x), Size.of(y))
    shapes = {name: guess.shape(name) for name in names.found if name in guess.givens.declarations}
    letters = (letter for shape in shapes.values() for size in shape for letter in size.letters)
    unknown = [letter for letter in dict.fromkeys(letters) if letter[0] == "?"]
    own = sorted(names.sizes & {"n", "N", "T"})[:1] * (len(unknown) == 1)  # as in c^n det A
    numbered = (f"n_{{{k}}}" if k > 9 else f"n_{k}" for k in count(1))
    spare = chain("mnpqrskl" if unknown[1:] else "nmpqrskl", numbered)
    used = {*names.taken, *names.found, *names.sizes}
    free = chain(own, (letter for letter in spare if letter not in used))
    values = dict(zip(unknown, map(Size.of, free), strict=False))
    alike = {"positive integer": sorted(names.sizes.difference(own))}
    for name, (rows, columns) in shapes.items():
        shape = substituted(rows, values), substituted(columns, values)
        words = "scalar" if shape == SCALAR else describe(shape)
        alike.setdefault(words + ", random" * (name not in names.steady), []).append(name)
    return [f"{', '.join(group)} : {words}" for words, group in alike.items() if group]


def guess_givens(texts: Sequence[str], known: Givens | None = None) -> list[str]:
    """Return a given for each name of these texts that has none, such as "A, B : m x n".

    A text may use what an earlier one defines. One that cannot be read, or that does not fit
    those before it, adds its names but none of its demands.
    """
    guess = _Guess(known or Givens(), Unknowns())
    names, layouts, sizes = Occurrences(set(names_of(guess.givens))), [], guess.givens.sizes
    for text in texts:
        with suppress(IllFormed):
            if ":" not in text.replace(":=", "") or not read_declared(text):
                layout, givens = laid_out(text, guess.givens, by_line=len(texts) == 1)
                sizes |= givens.sizes
                names.taken |= sizes
                layouts.append((layout, names.learn(layout)))
    sizes |= names.sizes
    for layout, own in layouts:
        old = guess.givens.declarations
        new = [name for name in own if name not in {*old, *names.taken, *sizes}]
        with suppress(IllFormed):
            trial = _best(guess, layout, sizes, new, names)
            arrays = names.arrays & trial.givens.declarations.keys()
            if any(trial.shape(x) == SCALAR for x in arrays.intersection(new)):
                trial = trial.widened(new)
            is_misfit = trial.faults and any(
                trial.shape(x) == SCALAR != guess.shape(x) for x in old
            )
            guess = replace(trial, unknowns=guess.unknowns) if is_misfit else trial
    return _lines(guess, names)
