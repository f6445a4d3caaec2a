"""What the trees of some texts show of the names that have no given."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TypeGuard

from rp_teach.checker.elaborate.choices import Choices
from rp_teach.checker.elaborate.definitions import (
    could_define,
    is_definition,
    is_new,
    name_of,
    parted,
)
from rp_teach.checker.elaborate.descriptions import Described, described
from rp_teach.checker.elaborate.families import indices_of
from rp_teach.checker.elaborate.names import (
    as_name,
    is_small,
    mentioned,
    spell,
    stems,
    without_index,
)
from rp_teach.checker.elaborate.operands import D
from rp_teach.checker.elaborate.rules import rewritten
from rp_teach.checker.limits import spend
from rp_teach.checker.syntax import notation
from rp_teach.checker.syntax import tree as t
from rp_teach.checker.syntax.english import Role
from rp_teach.checker.syntax.errors import IllFormed
from rp_teach.checker.syntax.scripts import script_parts
from rp_teach.checker.syntax.statements import Link, Passage
from rp_teach.checker.syntax.tree import Name, Node
from rp_teach.checker.terms.claims import Givens

_COUNTS = frozenset("nmkNT")  # in an exponent, these are sizes
_MATRICES, _VECTORS = frozenset("ABCDGHMPQRSUVWXZ"), frozenset("uvwxyz")
_ON_MATRICES = frozenset({"trace", "det", "logdet", "rank", "vec"})
_COEFFICIENTS = frozenset("abc")  # beside another name in a moment, these are not random
_RANDOM = frozenset([*"uvxyzXYZ", r"\epsilon", r"\varepsilon"])  # by custom, inside a moment


@dataclass
class Occurrences:
    taken: set[str]  # declared, defined, or a size
    found: Counter[str] = field(default_factory=Counter)  # how often each name stands
    columns: set[str] = field(default_factory=set)  # transposed, in a norm, or with an index
    arrays: set[str] = field(default_factory=set)  # written as no scalar is: x', tr(A) or A x
    squares: set[str] = field(default_factory=set)  # as a given says
    iterates: set[str] = field(default_factory=set)  # such as a vector x_k, which is no entry of x
    sizes: set[str] = field(default_factory=set)
    scalars: set[str] = field(default_factory=set)  # said to be, or in a moment with no transpose
    inside: set[str] = field(default_factory=set)  # met inside a moment
    outside: set[str] = field(default_factory=set)  # met outside every moment, or as a coefficient
    alone: set[str] = field(default_factory=set)  # the whole argument of a moment
    moving: set[str] = field(default_factory=set)  # with a differential of its own
    means: dict[str, str] = field(default_factory=dict)  # the definition of each name such as x bar
    settled: set[str] = field(default_factory=set)  # constant, as a given says
    has_random: bool = False  # the givens say what is random

    def is_random(self, name: str, is_narrow: bool) -> bool:
        """In the widest reading a name is random if it may be, and in the narrowest if it must."""
        if self.has_random or name in self.settled:
            return False
        is_only_inside = name in self.inside - self.outside
        is_customary = name in self.inside and as_name(name).letter in _RANDOM
        if is_narrow and self.alone:
            return name in self.alone
        return is_only_inside or (is_customary and not is_narrow)

    def learn(self, passage: Passage, givens: Givens) -> list[str]:
        """Return the names of a text that need a guess."""
        sides = self._sides(passage)
        known = replace(givens, sizes=givens.sizes | self.taken - {"d"})
        trees = []
        for side in sides:
            with suppress(IllFormed):  # Reading it will say why.
                trees.append(rewritten(side, known, passage.dialect, Choices()))
        places = [place for tree in trees for place in _places(tree, None, None)]
        nodes = [node for node, _, _ in places]
        sums = [x for x in nodes if isinstance(x, t.Apply) and x.operator.op in (r"\sum", "sum")]
        indices = notation.INDEX_LETTERS.union(*(indices_of(x.operator) for x in sums))
        indices |= {x.index for x in nodes if isinstance(x, t.Run)}
        typed = {x.name for x in nodes if isinstance(x, Name)} | self.found.keys()
        is_flat = not any(isinstance(x, t.Transpose) or getattr(x, "is_norm", False) for x in nodes)
        has_matrices = any(x[:1].isupper() and x[:1] not in "XYZ" for x in typed)
        passed = self.taken | self._with_a_meaning(places, sums) - self.found.keys()
        powers = [x for x in nodes if isinstance(x, t.Power) and spell(x.base) != "e"]
        exponents = [y for x in powers if isinstance(y := t.unwrapped(x.exponent), t.Sum)]
        if not any("k" in indices_of(x.operator) for x in sums):
            self.iterates |= {x.name for x, parent, _ in places if _is_iterate(x, parent)}
        own = []
        for node, parent, moment in places:
            spend()
            if not isinstance(node, Name) or node.name in passed or _is_no_variable(node, parent):
                continue
            if node.name in _COUNTS and parent in exponents:  # as in A^{k+1}
                self.sizes.add(node.name)
                continue
            base = parent.base if isinstance(parent, t.Power) else node
            if base is not node and spell(base) != "e" and node.name in {*_COUNTS, "t", "H"}:
                self.sizes |= _COUNTS & {node.name}
                continue
            if name := self._needed(node, indices, typed):
                own.append(name)
                self.found[name] += 1
                self._note_place(name, node, parent)
                self._note_moment(name, moment, is_flat, has_matrices)
        return list(dict.fromkeys(own))

    def _sides(self, passage: Passage) -> list[Node]:
        """Return the formulas of a text, and take the names that it defines or declares."""
        sides: list[Node] = []
        for statement in passage.statements:
            sides += [x for link in statement.links for x in self._sides_of(link, "claim")]
            for remark in statement.remarks:
                sides += [x for link in remark.links for x in self._sides_of(link, remark.role)]
        return list(dict.fromkeys(sides))

    def _sides_of(self, link: Link, role: Role) -> Sequence[Node]:
        known, (head, body) = self.taken | self.found.keys(), parted(link)
        with suppress(IllFormed):
            if said := described(link):
                self.note(said)
                if said.shape and role != "claim":
                    self.taken.update(map(spell, said.subjects), *(x.letters for x in said.shape))
                return said.subjects
        may_define = role in ("where", "let", "reason") and could_define(link, known)
        if is_new(head, known) and (may_define or is_definition(link, known)):
            self.taken.add(name_of(head, None)[0])
            return [body]
        if link.sign.text != r"\sim":
            return link.left, link.right
        self.alone.add(spell(link.left))
        self.inside.add(spell(link.left))
        brackets = [x for x in t.walk(link.right) if isinstance(x, t.Bracket)]
        return [link.left, *(item for x in brackets for item in x.items)]

    def note(self, said: Described) -> None:
        """Learn from words such as "positive" and "vector" what kind of thing a name is."""
        names = set(map(spell, said.subjects))
        if said.may_be_scalar and said.words != {"nonzero"}:
            self.scalars |= names
        if said.words & {"vector", "square"}:
            self.arrays |= names

    def _with_a_meaning(self, places: list[_Place], sums: list[t.Apply]) -> set[str]:
        """Return the names that are no free variables: functions, means, the ones and a Delta."""
        names = [(x, parent) for x, parent, _ in places if isinstance(x, Name)]
        called = [x.function for x, _, _ in places if isinstance(x, t.Call)]
        found = {r"\iota", *(f.name for f in called if f.letter in notation.FUNCTION_LETTERS)}
        deltas = [(x, parent) for x, parent in names if x.name == r"\Delta"]
        if all(isinstance(own, t.Product) and own.factors[-1] is not x for x, own in deltas):
            found.add(r"\Delta")
        limits = {spell(x.operator.above) for x in sums if x.operator.above}
        bars = {rf"\bar{{{x.letter}}}": x for x, _ in names if x.index in notation.INDEX_LETTERS}
        for mean in (x for x, _ in names if sums and x.letter in bars):
            found.add(mean.name)
            if len(limits) == 1 and mean.index in ("", *limits):
                (n,), x = limits, bars[mean.letter].letter
                self.means[mean.name] = rf"\frac{{1}}{{{n}}} \sum_{{i=1}}^{{{n}}} {x}_i"
        return found

    def _needed(self, node: Name, indices: frozenset[str], typed: set[str]) -> str:
        """Return the name that a node needs declared: itself, its matrix or its family."""
        parts, base = script_parts(node.index), without_index(node).name
        is_indexed = bool(parts) and set(parts) <= indices | {":"}
        is_entry = is_indexed or bool(re.fullmatch(r"(\d+|:),(\d+|:)", node.index))
        is_declared = is_indexed and mentioned([node], frozenset(self.taken))
        if is_declared or node.name in indices - {"k", "l"}:
            return ""
        if node.mark in notation.PSEUDO_INVERSES and replace(node, mark="").name in typed:
            return replace(node, mark="").name
        if (
            is_entry
            and node.name not in self.iterates
            and (base in typed or (len(parts) == 2 and not is_small(base)))
        ):
            return base
        if not is_indexed:
            return node.name
        if len(parts) == 2 and len(base) == 1 and base.upper() in typed | self.taken:
            return "" if base.upper() in self.taken else base.upper()
        own = dict(stems(node))
        for name in self.found:
            if any(stem in own and set(parts) <= indices for stem, parts in stems(as_name(name))):
                return name
        return node.name

    def _note_place(self, name: str, node: Name, parent: Node | None) -> None:
        is_array = node.is_bold or node.letter.startswith(r"\vec")
        is_array |= name in ("A", "B") and name not in self.inside
        is_array |= _is_place_of_array(node, parent)
        if is_array and name == node.name:
            self.arrays.add(name)
        is_in_norm = isinstance(parent, t.Bars) and parent.is_norm
        is_in_angles = isinstance(parent, t.Bracket) and parent.opening == r"\langle"
        if is_array or is_in_norm or is_in_angles or (node.index and node.name != name):
            self.columns.add(name)
        if isinstance(parent, t.Apply) and parent.operator.op == D:
            self.moving.add(name)

    def _note_moment(
        self, name: str, moment: t.Apply | None, is_flat: bool, has_matrices: bool
    ) -> None:
        if moment is None:
            self.outside.add(name)
            return
        self.inside.add(name)
        argument = moment.argument
        items = argument.items if isinstance(argument, t.Bracket) else [argument]
        if any(spell(t.unwrapped(x)) == name for x in items):
            self.alone.add(name)
        elif name in _COEFFICIENTS and name not in self.alone:
            self.outside.add(name)
        if is_flat and (moment.operator.op != "E" or (name in "XYZ" and not has_matrices)):
            self.scalars.add(name)


_Place = tuple[Node, Node | None, t.Apply | None]


def _places(node: Node, parent: Node | None, moment: t.Apply | None) -> Iterator[_Place]:
    """Yield each node with the one round it, brackets apart, and the moment that it is in."""
    yield node, parent, moment
    if isinstance(node, t.Apply) and node.operator.op in notation.MOMENT_OPERATORS:
        moment = node
    is_wrapper = t.unwrapped(node) is not node or isinstance(node, t.Restricted)
    children = list(t.children(node))
    if isinstance(node, t.Bars) and node.below and node.index not in ("F", "2", "fro", "Fro"):
        children.append(node.below)
    for child in children:
        yield from _places(child, parent if is_wrapper else node, moment)


def _is_place_of_array(node: Name, parent: Node | None) -> bool:
    """Tell whether a name stands where nobody writes a scalar: x', tr(A), A x, a @ b or a × b."""
    if isinstance(parent, t.Apply):
        return parent.operator.op in _ON_MATRICES
    if not isinstance(parent, t.Product) or node not in parent.factors:
        return isinstance(parent, t.Transpose)
    k = parent.factors.index(node)
    signs = parent.signs[k : k + 2]
    has_number = any(isinstance(x, t.Number) for x in parent.factors)
    is_crossed = r"\times" in signs and re.fullmatch("[a-z]", node.name) and not has_number
    is_mapped = k and spell(parent.factors[k - 1]) in _MATRICES and node.letter in _VECTORS
    return bool(is_crossed or is_mapped) or ("@" in signs and signs[0] != "/")


def _is_iterate(node: Node, parent: Node | None) -> TypeGuard[Name]:
    """Tell whether an x_k stands where no entry would: in bold, as an argument, or as an array."""
    if not (isinstance(node, Name) and node.index == "k" and is_small(node.name)):
        return False
    return node.is_bold or isinstance(parent, t.Call) or _is_place_of_array(node, parent)


def _is_no_variable(node: Name, parent: Node | None) -> bool:
    """Tell whether a name is a constant: the e of e^x, I, pi, e_i or Kronecker's delta."""
    if node.letter == "e":
        is_raised = isinstance(parent, t.Power) and parent.base is node
        is_squared = isinstance(parent, t.Power) and spell(parent.exponent) == "2"
        return (is_raised and not is_squared) or node.index in notation.INDEX_LETTERS
    if node.letter == r"\delta":
        return len(notation.INDEX_LETTERS.intersection(script_parts(node.index))) == 2
    return node.letter in ("I", ":") or node.name == r"\pi"
