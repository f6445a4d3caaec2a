"""What the remarks on a statement assume and assert."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from rp_teach.checker.elaborate.context import Scope
from rp_teach.checker.elaborate.descriptions import described, facts
from rp_teach.checker.elaborate.names import is_declared, is_index, names_of, names_within, spell
from rp_teach.checker.elaborate.relations import (
    expression_of,
    relation_of,
    single_facts,
    with_normal,
)
from rp_teach.checker.elaborate.sizes import read_size
from rp_teach.checker.operators import Trait, uses
from rp_teach.checker.operators.dependence import declared
from rp_teach.checker.printing import relation_to_latex
from rp_teach.checker.syntax import notation
from rp_teach.checker.syntax import tree as t
from rp_teach.checker.syntax.errors import ambiguous, unread
from rp_teach.checker.syntax.latex import to_latex
from rp_teach.checker.syntax.statements import Link, Remark, Statement
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.claims import Givens, Relation, Sign
from rp_teach.checker.terms.properties import PROPERTIES, implied_by
from rp_teach.checker.terms.structure import free_indices, names_in

_OPPOSITES: dict[Sign, Sign] = {"=": "!=", "!=": "=", "<": "<=", "<=": "<"}
_NO_RELATIONS = frozenset({"random", "constant", "independent"})


def asserted(links: Iterable[Link], scope: Scope) -> list[Relation]:
    """Return what some links say, without what holds by their shapes or is declared."""
    found = []
    for link in (single for whole in links for single in single_facts(whole)):
        said = described(link)
        own = scope.givens.declarations.get(spell(said.subjects[0])) if said else None
        if not (said and own and said.words and said.words <= own.properties and not said.shape):
            found.append(relation_of(link, scope))
    found = [x for x in found if x.sign != "=" or x.left != x.right]
    return [replace(x, text=relation_to_latex(x)) for x in found]


def is_bound(link: Link, givens: Givens) -> bool:
    """Tell whether a link compares a name with something, or sets a number to a constant."""
    name, used = t.bare(link.left), list(t.walk(link.right))
    if not isinstance(name, t.Name) or name.name not in names_of(givens) | notation.INDEX_LETTERS:
        return False
    others = [x.name for x in used if isinstance(x, t.Name)]
    if any(isinstance(x, t.Prefix) for x in used) or givens.definitions.keys() & {
        name.name,
        *others,
    }:
        return False
    own = givens.declarations.get(name.name)
    is_number = own is None or own.variable.is_scalar
    return link.sign.text not in ("=", r"\equiv") or (
        is_number and not any(is_declared(x, givens) for x in others)
    )


@dataclass
class Supposed:
    """The conditions of one statement. Those on indices, as i = j, are kept apart."""

    givens: Givens
    is_case: bool = False  # Then even a property holds at the point alone.
    relations: list[Relation] = field(default_factory=list)
    pairs: list[tuple[str, str, bool]] = field(default_factory=list)  # two indices; are they equal?
    shown: list[str] = field(default_factory=list)
    spans: list[Remark] = field(default_factory=list)  # those such as i = 1, ..., n
    sets: list[str] = field(default_factory=list)  # the C of "for all x in C"

    def assume(self, links: Iterable[Link], scope: Scope) -> None:
        for link in (single for whole in links for single in single_facts(whole)):
            scope = replace(scope, givens=self.givens)
            if not self._takes(link, scope):
                relations = asserted([link], scope)
                if free_indices(*(side for relation in relations for side in relation.sides)):
                    raise unread("conditions on some values of an index").at(link.left, link.right)
                is_property = described(link) is not None
                relations = [
                    replace(x, is_local=self.is_case or not is_property) for x in relations
                ]
                implied = _implied(link, scope) if relations else []
                self._add(relations, [replace(x, is_local=self.is_case) for x in implied])

    def _takes(self, link: Link, scope: Scope) -> bool:
        """Take a distribution, a property that is no relation, or a condition on two indices."""
        typed, givens = (
            f"{to_latex(link.left)} {link.sign.latex} {to_latex(link.right)}",
            self.givens,
        )
        said, letters = described(link), [spell(link.left), spell(link.right)]
        are_indices = all(is_index(x) and x not in names_of(givens) for x in letters)
        if link.sign.text == r"\sim":
            self.givens = with_normal(link, scope, typed)
        elif said and said.words & _NO_RELATIONS:
            names = tuple(map(spell, said.subjects))
            if (
                not givens.declarations.keys() >= set(names)
                or said.words == {"independent"}
                and not names[1:]
            ):
                raise unread(f'"{min(said.words)}" here: state it as a given').at(link.left)
            new = {"constant"} if "constant" in said.words else {"random"}
            declarations = dict(givens.declarations)
            for name in names:
                old = declarations[name]
                if "random" in old.properties - new and not (scope.is_guessed or scope.guesses):
                    raise ambiguous(f"{name} is random: say in its given that it is constant")
                declarations[name] = replace(old, properties=old.properties - {"random"} | new)
            groups = (*givens.independent, *([names] if "independent" in said.words else []))
            self.givens = replace(givens, declarations=declarations, independent=groups)
        elif are_indices and link.sign.text in ("=", r"\neq"):
            self._pair(letters[0], letters[1], link.sign.text == "=")
            return True
        else:
            return False
        self.shown.append(typed)
        return True

    def range_over_sets(self, remark: Remark, is_alone: bool) -> Remark:
        """For "for all x in C", assume what is given of C's members. Return the rest of it.

        The words must be those of the given, and be the only "for all" of their statement.
        """
        givens, known = self.givens, names_of(self.givens)
        sets = [x for x in remark.links if x.sign.text == r"\in" and spell(x.right) not in known]
        sets = [x for x in sets if isinstance(t.bare(x.right), t.Name) and not described(x)]
        bound = frozenset(map(spell, remark.bound))
        for quantifier, relation in givens.general if is_alone else ():
            members = {spell(x.left) for x in sets if spell(x.right) == quantifier.domain}
            if quantifier.names == members == bound:
                plain = givens.declarations.keys() - declared(givens, "random")
                if free_indices(*relation.sides) or bound - plain or uses([relation], Trait.MOMENT):
                    raise unread("a given for a set of indices or outcomes").at(remark)
                self._add([replace(relation, is_local=True)])
        self.sets += [spell(x.right) for x in sets]
        return replace(remark, links=[x for x in remark.links if x not in sets])

    def _pair(self, i: str, j: str, is_equal: bool) -> None:
        self.pairs.append((i, j, is_equal))
        self.shown.append(f"{i} = {j}" if is_equal else rf"{i} \neq {j}")

    def _add(self, relations: list[Relation], implied: Sequence[Relation] = ()) -> None:
        self.relations += relations
        self.shown += [relation.text for relation in relations]
        more = [x for x in implied if x not in relations]
        self.givens = replace(self.givens, hypotheses=(*self.givens.hypotheses, *relations, *more))

    def deny(self, earlier: Sequence[Supposed], remark: Remark) -> None:
        """Assume what "otherwise" stands for: that none of the earlier conditions holds."""
        for case in earlier or [Supposed(self.givens)]:
            is_order = case.relations and case.relations[0].sign[0] == "<"
            is_deniable = len(case.shown) == 1 and bool(case.pairs + case.relations)
            is_deniable = is_deniable and not uses(case.relations, Trait.PARTIAL)
            if not is_deniable or (is_order and not case.relations[0].left.is_scalar):
                raise ambiguous('write out the condition that "otherwise" stands for').at(remark)
            for i, j, is_equal in case.pairs:
                self._pair(i, j, not is_equal)
            for x in case.relations:
                left, right = x.sides[:: -1 if is_order else 1]
                opposite = Relation(left, right, _OPPOSITES[x.sign], is_local=True)
                self._add([replace(opposite, text=relation_to_latex(opposite))])

    def restricted(self, claim: Relation) -> Relation:
        """Return an equation that says nothing at the indices that the conditions leave out."""
        units = {x.data: x for x in free_indices(*claim.sides)} if self.pairs or self.spans else {}
        for remark in self.spans:
            assert remark.span
            index, first, last = spell(remark.span[0]), spell(remark.span[1]), remark.span[2]
            is_whole = index not in units or read_size(last) == units[index].shape[0]
            if is_declared(index, self.givens) or first != "1" or not is_whole:
                raise unread("conditions on some values of an index").at(remark)
        for i, j, is_equal in self.pairs:
            if claim.sign != "=" or not units.keys() >= {i, j} or units[i].shape != units[j].shape:
                raise unread("conditions on indices, except in an equation that has both")
            delta = e.entry(e.identity(units[i].shape[0]), units[i], units[j])
            weight = delta if is_equal else e.subtract(e.number(1), delta)
            claim = replace(
                claim, left=e.scale(weight, claim.left), right=e.scale(weight, claim.right)
            )
        return claim


def _implied(link: Link, scope: Scope) -> list[Relation]:
    """Return what follows from a property, such as Q'Q = I from "Q is orthogonal"."""
    said = described(link)
    if not said or said.subjects[1:] or scope.guesses:
        return []
    a = expression_of(said.subjects[0], scope)
    found = facts(a, implied_by(said.properties(a.shape) & PROPERTIES.keys()))
    return [replace(x, text=relation_to_latex(x)) for x in found]


def _with_defining(names: set[str], givens: Givens) -> set[str]:
    """Return these names, and those in the formulas of the ones that are defined."""
    formulas = (x.right for name, x in givens.definitions.items() if name in names)
    return names | names_in(*formulas)


def check_condition(quantifier: Remark, remarks: Sequence[Remark], givens: Givens) -> None:
    """Refuse "if A x = 0 for all x", in which the quantifier belongs to the condition."""
    earlier = [x for x in remarks if x.role in ("condition", "let") and x.start < quantifier.start]
    sides = [side for x in earlier for link in x.links for side in (link.left, link.right)]
    used = _with_defining({x.name for side in sides for x in names_within(side)}, givens)
    if used.intersection(map(spell, quantifier.bound)):
        raise unread('"for all" inside a condition').at(quantifier)


def restricted_by_givens(remarks: Sequence[Remark], givens: Givens) -> tuple[str, ...]:
    """Say that "for all x" goes no further than the givens on x allow, if there are any."""
    bound = {spell(x) for remark in remarks if remark.role == "all" for x in remark.bound}
    own = {name for name, x in givens.declarations.items() if x.properties - {"random", "constant"}}
    general = {relation for _, relation in givens.general}
    own |= names_in(*(side for x in givens.hypotheses if x not in general for side in x.sides))
    return tuple(
        f'"For all" takes in only the ${x}$ that meet the givens.' for x in sorted(bound & own)
    )


def check_quantifier(remark: Remark, statement: Statement, givens: Givens) -> None:
    """Refuse "for all x" where a given ties x to other names, or x stands before an arrow."""
    general = {relation: quantifier.names for quantifier, relation in givens.general}
    for hypothesis in givens.hypotheses:
        names = names_in(*hypothesis.sides)
        free = set(map(spell, remark.bound)) - general.get(hypothesis, frozenset())
        if names & free and names - free:
            message = f'"for all" may go beyond the {min(names & free)} of `{hypothesis.text}`'
            raise ambiguous(f"{message}: drop the words, or use another letter").at(remark)
    if not statement.arrows:
        return
    arrow, none = statement.arrows[-1], frozenset[str]()
    sides = [
        side
        for member in statement.members[:-1]
        for chain in member
        for x in chain
        for side in (x.left, x.right)
    ]
    before = _with_defining({x.name for side in sides for x in names_within(side, none)}, givens)
    bound = {
        x.name
        for node in remark.bound
        for x in names_within(node, none)
        if is_declared(x.name, givens)
    }
    is_first = remark.end <= statement.start  # Before the whole statement, it says nothing new.
    is_last = remark.start > arrow.start and arrow.text == r"\Rightarrow"
    if not is_first and (not remark.bound or bound & before or (bound and not is_last)):
        raise unread('"for all" inside an implication').at(remark)
