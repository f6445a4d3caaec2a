"""Names with indices: entries, members of families, unit vectors, and sums over an index."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from rp_teach.checker.read.algebra import substitute
from rp_teach.checker.read.bounds import MAX_INDICES
from rp_teach.checker.read.builder import Builder, Scope
from rp_teach.checker.read.errors import IllFormed, PastLimit, ambiguous, unread
from rp_teach.checker.read.families import RangeFound, indices_of
from rp_teach.checker.read.grammar import Part
from rp_teach.checker.read.names import (
    as_token,
    is_declared,
    is_index,
    letters_in,
    script_parts,
    stems,
    without_subscript,
)
from rp_teach.checker.read.printing import with_indices
from rp_teach.checker.read.sizes import is_open
from rp_teach.checker.read.spellings import ORDERS
from rp_teach.checker.read.tokens import Token, has, sides
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import ONE, Size, describe
from rp_teach.checker.terms.structure import free_indices, inner_first, replaced

_WHOLE = (r"\cdot", ":", "*", r"\bullet")  # in place of an index: the whole row or column
_SPARE = "ijklstuvwpqr"


def apart_from(body: Expr, values: Sequence[Expr]) -> Expr:
    """Rename the indices that `body` binds, so that they capture none of `values`."""
    taken = {unit.data for unit in free_indices(*values)}
    used = taken | {node.data for node in body.walk() if node.op == "unit"}
    spare = (x for x in (*_SPARE, *(f"i_{k}" for k in range(len(used) + 1))) if x not in used)
    while clash := [n for n in inner_first(body) if n.op == "sum" and n.args[1].data in taken]:
        term, index = clash[0].args
        new = replace(index, data=next(spare, f"i_{{{hash(body) % 10**6}}}"))
        body = substitute(body, {clash[0]: e.summation(replaced(term, {index: new}), new)})
    return body


class Indices(Builder):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.free: dict[str, Size] = {}  # the range of each index that no sum binds
        self.summed: set[str] = set()  # the indices of the sums so far on this side

    def unit(self, part: str, size: Size) -> Expr:
        """Return e_i with this many entries, and see that i has one range throughout."""
        if part.isdigit():
            return e.unit(int(part), size)
        if part in self.summed and part not in self.bound:
            raise ambiguous(f"{part} is used after its sum has ended: bracket all that is summed")
        own = self.bound[part] if part in self.bound else self.free.setdefault(part, size)
        own, needed = self.unknowns.value(own), self.unknowns.value(size)
        if is_open(own) or is_open(needed):
            self.unknowns.equate(own, needed)
        elif own != needed:
            for one, other in ((needed, own), (own, needed)):
                if one.letters and one == Size.of(one.letters[0]):
                    is_free = one.letters[0] in self.givens.open_ranges - set(other.letters)
                    if is_free:
                        raise RangeFound(one.letters[0], other)
            message = f"{part} runs from 1 to {own}, but here it has to run to {needed}"
            if part in self.bound:
                subject = "sums over part of a range"
                raise IllFormed(f"{message}: the checker does not read {subject}", subject=subject)
            raise IllFormed(message, cause="shapes")
        return e.unit(part, size)

    def _are_indices(self, parts: Sequence[str]) -> bool:
        return all(
            part in self.bound
            or (part.isdigit() and int(part) > 0)
            or (is_index(part) and not is_declared(part, self.givens))
            and (part not in self.givens.sizes or part in self.givens.indices)
            for part in parts
        )

    def entry(self, a: Expr, script: str) -> Expr | None:
        """Return an entry, a row or a column of `a`, unless the subscript names none."""
        parts, axes = script_parts(script), [k for k in (0, 1) if a.shape[k] != ONE]
        if len(parts) == 1 and len(axes) == 2 and parts[0].isdigit():
            parts = list(parts[0])
        if len(parts) != len(axes) or not self._are_indices([p for p in parts if p not in _WHOLE]):
            return None
        if set(parts) <= set(_WHOLE):
            return None
        units = {
            k: self.unit(p, a.shape[k]) for k, p in zip(axes, parts, strict=True) if p not in _WHOLE
        }
        if len(units) < len(axes):
            return e.matmul(a, units[1]) if 1 in units else e.matmul(e.transpose(units[0]), a)
        return e.entry(a, *(units.get(k) or e.unit(1, ONE) for k in (0, 1)))

    def _entry(self, base: Part, script: Part) -> Expr:
        a = self.build(base)
        if not (found := self.entry(a, script.value.index)):
            raise IllFormed(f"this subscript names no entry of a {describe(a.shape)} matrix")
        return found

    def _instance(self, name: str, own: Sequence[str], parts: Sequence[str]) -> Expr | None:
        """Return what `name` is with `parts` for its `own` indices, if it has those."""
        if name in self.givens.declarations:
            family = self.givens.declarations[name]
            if len(family.ranges) != len(parts):
                return None
            units = map(self.unit, parts, family.ranges)
            return e.member(family.variable, *units) if parts else family.variable
        named, values = self.givens.definitions[name].left, dict(zip(own, parts, strict=True))
        free = free_indices(named) if "unit" in self.gauge.check(named).operations else []
        if not set(own) <= {unit.data for unit in free} or [values[x] for x in own] != list(parts):
            return None
        new = {unit: self.unit(values.get(unit.data, unit.data), unit.shape[0]) for unit in free}
        if list(own) == list(parts):
            return named
        self.gauge.allow_copy(named)
        body = apart_from(named.args[0], [*new.values(), *free])
        return e.named(with_indices(name, parts), substitute(body, new))

    def _member(self, token: Token) -> Expr | None:
        """Return the member of a declared or defined family that a name stands for."""
        for stem, parts in stems(token):
            for name in (*self.givens.declarations, *self.givens.definitions):
                own = dict(stems(as_token(name))).get(stem) if name[0] == stem[0][0] else None
                if not own or not all(map(is_index, own)):
                    continue
                typed = list(parts[0]) if len(parts) < len(own) and parts[0].isdigit() else parts
                fits = len(own) == len(typed) and self._are_indices(typed)
                if fits and (found := self._instance(name, own, typed)):
                    return found
        return None

    def resolve(self, token: Token) -> Expr | None:
        """Return what a name stands for. A declared name wins over every other reading."""
        name, givens = token.name, self.givens
        if name in self.bound:
            raise unread("an index used as a number")
        if name in givens.declarations and givens.declarations[name].ranges:
            return self._member(token)
        if is_declared(name, givens):
            return self._instance(name, [], [])
        if name in givens.sizes:
            return e.count(givens.size_names[name]) if name in givens.size_names else e.size(name)
        if found := self._member(token):
            return found
        if token.mark in ("+", r"\dagger") and (found := self.resolve(replace(token, mark=""))):
            if found.is_scalar:
                raise ambiguous(f"{name} may be a positive part: declare it, or write ^{{-1}}")
            return e.pinv(found)
        if token.index and (found := self.resolve(without_subscript(token))):
            return self.entry(found, token.index)
        return None

    def builtin_unit(self, token: Token) -> Expr | None:
        """Return e_i or \\delta_{ij}."""
        parts = script_parts(token.index)
        if token.mark or not self._are_indices(parts):
            return None
        if token.value == "e" and len(parts) == 1:
            return self.unit(parts[0], self.unknown(token))
        if token.value == r"\delta" and len(parts) == 2:
            return self.entry(e.identity(self.unknown(token)), token.index)
        return None

    def over(self, letter: str, size: Size, term: Callable[[], Expr]) -> Expr:
        """Return the sum of `term()` as the letter runs from 1 to `size`."""
        outer, self.bound = self.bound, self.bound | {letter: size}
        built = term()
        self.bound = outer
        self.summed.add(letter)
        families = {node.args[0] for node in built.walk() if node.op == "member"}
        for node in built.walk():
            is_named = node.op in ("variable", "named") and node not in families
            is_hidden = is_named and node.data != "?" and letter in letters_in(node.data)
            if is_hidden and letter not in {unit.data for unit in free_indices(node)}:
                raise unread(
                    f"sums over a name such as {node.data}, whose script is no plain index"
                )
        return e.summation(built, e.unit(letter, size))

    def _summation(self, sign: Part, term: Part) -> Expr:
        token: Token = sign.value
        (parts, signs), letters = sides(token.below), indices_of(token.below)
        is_between = [ORDERS.get(sign.value) for sign in signs] == [("<=", False)] * 2
        lists = parts[is_between]
        if signs and (not is_between and [sign.kind for sign in signs] != ["EQUALS"]):
            raise unread("sums over part of a range")
        if signs and [first.name for first in parts[not is_between]] != ["1"]:
            raise unread("sums that do not start at 1")
        if not letters or has(lists, {t.kind for t in lists} - {"NAME", "COMMA"}):
            raise unread(r"sums with no index, or limits other than those of \sum_{i=1}^n")
        if len(letters) > MAX_INDICES:
            raise PastLimit(f"this sum is past the limit of {MAX_INDICES} indices")
        limit = self.sizes(parts[2] if is_between else token.above)

        def nested(rest: list[str]) -> Expr:
            if not rest:
                return self.build(term)
            size = limit[0] if limit else self.unknown(token, rest[0])
            return self.over(rest[0], size, lambda: nested(rest[1:]))

        return nested(letters)
