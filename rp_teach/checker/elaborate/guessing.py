"""Guess givens: the most general shapes that make some texts well formed, and no property.

Capitals are matrices. A small letter is a column if it is Latin and a scalar if it is Greek, unless
its places demand the other. The sizes are learnt by elaborating with all of them unknown.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, count

from rp_teach.checker.elaborate.choices import Choices
from rp_teach.checker.elaborate.context import Scope
from rp_teach.checker.elaborate.definitions import could_define, with_sign
from rp_teach.checker.elaborate.derivation import PAPER, elaborated, parsed
from rp_teach.checker.elaborate.descriptions import described
from rp_teach.checker.elaborate.names import (
    for_lexer,
    is_small,
    is_word,
    letter_of,
    names_of,
    spell,
)
from rp_teach.checker.elaborate.occurrences import Occurrences
from rp_teach.checker.elaborate.sizes import Unknowns, is_open, substituted, with_size_letters
from rp_teach.checker.syntax import notation
from rp_teach.checker.syntax import tree as t
from rp_teach.checker.syntax.declarations import parse_given
from rp_teach.checker.syntax.errors import IllFormed
from rp_teach.checker.syntax.layout import RowStyle
from rp_teach.checker.syntax.statements import Link, Passage, Statement
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.claims import Declaration, Givens, Relation
from rp_teach.checker.terms.sizes import ONE, SCALAR, Shape, Size, describe

MAX_TRIALS = 40  # readings of one text
# Letters that custom makes no size, index or projection.
_PLAIN = notation.LETTERS.union("abcstuvwxyzABCDFGLQRSUVWXYZ")


@dataclass(frozen=True)
class _Guess:
    """Shapes with unknown sizes, and what the texts read so far demand of those."""

    givens: Givens
    unknowns: Unknowns
    faults: int = 0  # steps whose shapes cannot be made to fit
    doubts: tuple[str, ...] = ()  # the topics on which the last text has another reading

    def shape(self, name: str) -> Shape:
        rows, columns = self.givens.declarations[name].variable.shape
        return self.unknowns.value(rows), self.unknowns.value(columns)

    def lost(self, name: str) -> list[bool]:
        """Say of each size of a variable whether it was open, and has been forced to be 1."""
        pairs = zip(self.givens.declarations[name].variable.shape, self.shape(name), strict=True)
        return [is_open(old) and new == ONE for old, new in pairs]

    @property
    def loss(self) -> int:
        """How many sizes were forced to be 1. A matrix that became a scalar counts more."""
        return sum(sum(self.lost(name)) ** 2 for name in self.givens.declarations)

    def widened(self, names: Collection[str]) -> _Guess:
        """Give these names one open size wherever a size was forced to be 1, so a clash shows."""
        declarations, size = dict(self.givens.declarations), Size.of(f"?{min(names)}:wide")
        for name in declarations.keys() & names:
            pairs = zip(self.lost(name), self.shape(name), strict=True)
            rows, columns = (size if is_lost else old for is_lost, old in pairs)
            declarations[name] = Declaration(e.variable(name, (rows, columns)))
        return replace(self, givens=replace(self.givens, declarations=declarations))

    def after(
        self, passage: Passage, names: list[str], taken: frozenset[str], seen: Occurrences
    ) -> _Guess:
        """Read one more text. `taken` has the names that are scalars, and the other readings."""
        new = {}
        for name in names:
            is_column = is_small(name) and name not in seen.squares
            columns = ONE if is_column else Size.of(f"?{name}:columns")
            shape = SCALAR if name in taken else (Size.of(f"?{name}:rows"), columns)
            new[name] = Declaration(e.variable(name, shape))
        definitions = dict(self.givens.definitions)
        for mean in seen.means:  # While shapes are learnt, a mean is anything shaped like a member.
            members = [x.variable for name, x in new.items() if letter_of(name) == letter_of(mean)]
            if members:
                named = e.named(mean, e.zero(members[0].shape))
                definitions[mean] = Relation(named, named)
        declarations = self.givens.declarations | new
        givens = replace(self.givens, declarations=declarations, definitions=definitions)
        unknowns, choices = Unknowns(self.unknowns), Choices(taken)
        display = elaborated(passage, Scope(givens, guesses=unknowns, choices=choices))
        unknowns.finish()
        clashes = [x for x in unknowns.waiting if not any(is_open(unknowns.value(n)) for n in x)]
        unknowns.waiting = [pair for pair in unknowns.waiting if pair not in clashes]
        faults = len(clashes) + sum(bool(step.error) for step in display.steps)
        givens = replace(display.givens, declarations=declarations | display.givens.declarations)
        return _Guess(givens, unknowns, faults, tuple(choices.topics("rival", "fallback")))


def _best(
    guess: _Guess, passage: Passage, new: list[str], names: Occurrences, is_narrow: bool
) -> _Guess:
    """Change one small letter at a time between column and scalar, the most promising first."""
    columns, scalars = names.columns, names.scalars - (names.outside & names.inside - names.alone)
    small = [x for x in new if (is_small(x) or x in scalars) and x not in names.arrays]
    greek = {x for x in small if letter_of(x) in notation.LETTERS or is_word(x)}
    usual = frozenset(x for x in small if is_narrow or x in greek | names.scalars) - columns
    tried: dict[frozenset[str], tuple[tuple[int, ...], _Guess]] = {}
    waiting, opened = [usual], set[frozenset[str] | None]()
    while waiting and len(tried) < MAX_TRIALS:
        for taken in (x for x in waiting if x not in tried):
            trial = guess.after(passage, new, taken, names)
            changes = len(taken & columns), len(taken ^ usual), len(taken)
            tried[taken] = (trial.faults, trial.loss - guess.loss, *changes), trial
        if min(cost[:2] for cost, _ in tried.values()) == (0, 0):
            break
        best = min(tried.keys() - opened, key=lambda x: (tried[x][0], sorted(x)), default=None)
        opened.add(best)
        waiting = [] if best is None else [best ^ {x} for x in (*small, *tried[best][1].doubts)]
    return min(tried.values(), key=lambda pair: pair[0])[1]


def _lines(guess: _Guess, names: Occurrences, is_narrow: bool) -> list[str]:
    """Write out the guess, with a letter for each size that nothing has fixed."""
    for pair in list(guess.unknowns.waiting):  # Of products that must be equal, match the factors.
        for x, y in zip(*(guess.unknowns.value(size).terms[0][0] for size in pair), strict=False):
            guess.unknowns.equate(Size.of(x), Size.of(y))
    guessed = [name for name in names.found if name in guess.givens.declarations]
    for name in guessed:
        if is_narrow and ONE not in (shape := guess.shape(name)) and any(map(is_open, shape)):
            guess.unknowns.equate(*shape)
    shapes = {name: guess.shape(name) for name in guessed}
    letters = (letter for shape in shapes.values() for size in shape for letter in size.letters)
    unknown = [letter for letter in dict.fromkeys(letters) if letter[0] == "?"]
    own = sorted(names.sizes & {"n", "N", "T"})[:1] if len(unknown) == 1 else []  # as in c^n det A
    numbered = (f"n_{{{k}}}" if k > 9 else f"n_{k}" for k in count(1))
    spare = chain("mnpqrskl" if unknown[1:] else "nmpqrskl", numbered)
    used = {*names.taken, *names.found, *names.sizes}
    free = chain(own, (letter for letter in spare if letter not in used))
    values = dict(zip(unknown, map(Size.of, free), strict=False))
    alike = {"positive integer": sorted(names.sizes.difference(own))}
    for name, (rows, columns) in shapes.items():
        shape = substituted(rows, values), substituted(columns, values)
        words = "scalar" if shape == SCALAR else describe(shape)
        if names.is_random(name, is_narrow):
            words += ", random"
        if is_narrow and names.moving and name not in names.moving:
            words += ", constant"
        alike.setdefault(words, []).append(name)
    lines = [f"{', '.join(group)} : {words}" for words, group in alike.items() if group]
    return lines + [f"{name} := {mean}" for name, mean in names.means.items()]


def _is_capital(node: t.Node) -> bool:
    name = t.bare(node)
    return isinstance(name, t.Name) and name.letter != "I" and not is_small(name.name)


def _demands(link: Link, names: Occurrences) -> list[Link]:
    """Return equations whose shapes fit just when those of a given do. Note what else it says."""
    said, equals = described(link), link.sign.beside("sign", "=")
    laws = [x for x in t.walk(link.right) if isinstance(x, t.Bracket) and x.separators == (",",)]
    if link.sign.text == r"\sim" and laws and _is_capital(laws[0].items[1]):
        # A column x is shaped like its mean, and xx' like its variance.
        x, (mean, variance) = t.bracketed(link.left), laws[0].items
        square = t.product(x, t.at(x, t.Transpose(x)))
        names.has_random = True
        return [link, Link(link.left, equals, mean), Link(square, equals, variance)]
    if not said:
        names.has_random |= link.sign.text == r"\sim"
        return [with_sign(link, ":=") if could_define(link, names.taken) else link]
    names.note(said)
    names.has_random |= bool(said.words & {"random", "independent"})
    subjects, others = set(map(spell, said.subjects)), list(said.subjects)
    if said.needs_square:
        others = [t.at(x, t.Transpose(t.bracketed(x))) for x in others]
    if said.needs_square and not said.may_be_scalar:
        names.arrays |= subjects
        names.squares |= subjects
    if said.words & {"positive", "negative"} and all(map(is_small, subjects)):
        others = [t.at(x, t.Number("2")) for x in others]  # Any scalar would serve.
    if "same size" in said.words:
        others = others[:1] * len(others)
    if "vector" in said.words:
        names.columns |= subjects
    if "constant" in said.words:
        names.settled |= subjects
    return [Link(x, equals, y) for x, y in zip(said.subjects, others, strict=True)]


def _is_safe_to_guess(names: Occurrences, known: Givens) -> bool:
    """Tell whether names that were left out beside declared ones are plain variables.

    One that stands only once may be a slip, and custom ties a size, an index or a decorated letter
    to the declared names. Nothing shows whether a name that was left out is random.
    """
    has_random = names.inside or any("random" in x.properties for x in known.declarations.values())
    are_plain = all(x in _PLAIN and count > 1 for x, count in names.found.items())
    return are_plain and not (has_random or names.has_random or names.sizes or names.means)


def guess_givens(
    texts: Sequence[str],
    known: Givens | None = None,
    is_narrow: bool = False,
    stated: Sequence[str] = (),
    is_wary: bool = False,
) -> list[str]:
    """Return a given for each name of these texts that has none, such as "A, B : m x n".

    A text may use what an earlier one defines. One that cannot be read, or that does not fit
    those before it, adds its names but none of its demands. The narrowest guess has squares,
    scalars, constants and what is not random wherever the texts allow them. The `stated` givens
    may have no shapes, but may demand some, as "A is symmetric" does. A wary guess is empty
    unless every name is safe to guess.
    """
    guess = _Guess(known or Givens(), Unknowns())
    names, passages = Occurrences(set(names_of(guess.givens))), []
    links = [link for text in stated for link in parse_given(text, for_lexer(guess.givens))]
    demands = [Statement([[[x]]]) for link in links for x in _demands(link, names)]
    for text in texts:
        with suppress(IllFormed):
            passage = parsed(text, guess.givens, RowStyle() if len(texts) == 1 else PAPER)
            passage.statements[:0] = demands
            guess = replace(guess, givens=with_size_letters(guess.givens, passage.sides()))
            names.taken |= guess.givens.sizes
            passages.append((passage, names.learn(passage, guess.givens)))
    if is_wary and not _is_safe_to_guess(names, guess.givens):
        return []
    guess = replace(guess, givens=replace(guess.givens, sizes=guess.givens.sizes | names.sizes))
    for passage, own in passages:
        old = guess.givens.declarations
        new = [name for name in own if name not in {*old, *names.taken, *names.sizes}]
        with suppress(IllFormed):
            trial = _best(guess, passage, new, names, is_narrow)
            scalars = {x for x in trial.givens.declarations if trial.shape(x) == SCALAR}
            if scalars & names.arrays.intersection(new):
                trial = trial.widened(new)
            is_misfit = trial.faults and any(x in scalars and guess.shape(x) != SCALAR for x in old)
            guess = replace(trial, unknowns=guess.unknowns) if is_misfit else trial
    return _lines(guess, names, is_narrow)
