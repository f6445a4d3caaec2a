"""What the remarks on a statement assume, define and assert."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from rp_teach.checker.read.builder import Scope
from rp_teach.checker.read.errors import IllFormed, ambiguous, unread
from rp_teach.checker.read.names import is_declared, is_index, names_of
from rp_teach.checker.read.printing import relation_to_latex
from rp_teach.checker.read.relations import Link, expression_of, facts, relation_of, with_normal
from rp_teach.checker.read.remarks import Remark
from rp_teach.checker.read.sizes import read_size
from rp_teach.checker.read.spellings import ORDERS
from rp_teach.checker.read.tokens import ARROWS, Token, everywhere, kinds, typed_as
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.claims import Givens, Relation, Sign
from rp_teach.checker.terms.structure import free_indices

_OPPOSITES: dict[Sign, Sign] = {"=": "!=", "!=": "=", "<": "<=", "<=": "<"}


def _blamed(error: IllFormed, remark: Remark, text: str) -> IllFormed:
    return replace(remark.tokens[0], end=remark.tokens[-1].end).blamed(error, text)


def asserted(remark: Remark, scope: Scope) -> list[Relation]:
    """Return the relations of a remark, without those that hold by their shapes or by a given."""
    found = [relation_of(link, scope, "").relation for link in remark.links]
    for subject in remark.subjects if remark.properties else ():
        a = expression_of(subject, scope)
        declared = scope.givens.declarations[a.data].properties if a.op == "variable" else set()
        found += facts(a, remark.properties - declared)
    found = [x for x in found if x.sign != "=" or x.left != x.right]
    return [replace(x, text=relation_to_latex(x)) for x in found]


@dataclass
class Supposed:
    """The conditions of one statement. Those on indices, as i = j, are kept apart."""

    givens: Givens
    relations: list[Relation] = field(default_factory=list)
    pairs: list[tuple[str, str, bool]] = field(default_factory=list)  # two indices; are they equal?
    shown: list[str] = field(default_factory=list)
    spans: list[Remark] = field(default_factory=list)  # those such as i = 1, ..., n

    def add(self, remark: Remark, scope: Scope, earlier: Sequence[Supposed]) -> None:
        """Assume what a remark supposes. "Otherwise" denies each of the `earlier` conditions."""
        if remark.kind == "otherwise":
            self._deny(earlier, remark, scope.text)
        elif remark.kind == "all" and "DOTS" in kinds(remark.tokens):
            self.spans.append(remark)
        elif remark.kind == "condition":
            links = [link for link in remark.links if not self._takes(link, scope)]
            relations = asserted(replace(remark, links=links), replace(scope, givens=self.givens))
            if free_indices(*(side for relation in relations for side in relation.sides)):
                raise _blamed(unread("conditions on some values of an index"), remark, scope.text)
            self._assume(relations)

    def _takes(self, link: Link, scope: Scope) -> bool:
        """Take a distribution, or a condition on two indices."""
        typed = typed_as([*link.left, *link.right], scope.text)
        if link.sign.value == r"\sim":
            self.givens = with_normal(link, replace(scope, givens=self.givens), typed)
            self.shown.append(typed)
            return True
        letters = [
            t.name
            for t in link.left + link.right
            if is_index(t.name) and t.name not in names_of(self.givens)
        ]
        is_equal = link.sign.kind == "EQUALS"
        if len(letters) == len(link.left + link.right) == 2 and (
            is_equal or ORDERS.get(link.sign.value) == ("!=", False)
        ):
            self._pair(letters[0], letters[1], is_equal)
            return True
        return False

    def _pair(self, i: str, j: str, is_equal: bool) -> None:
        self.pairs.append((i, j, is_equal))
        self.shown.append(f"{i} = {j}" if is_equal else rf"{i} \neq {j}")

    def _assume(self, relations: list[Relation]) -> None:
        self.relations += relations
        self.shown += [relation.text for relation in relations]
        self.givens = replace(self.givens, hypotheses=(*self.givens.hypotheses, *relations))

    def _deny(self, earlier: Sequence[Supposed], remark: Remark, text: str) -> None:
        for case in earlier or [self]:
            is_order = case.relations and case.relations[0].sign[0] == "<"
            if (
                len(case.shown) != 1
                or not case.pairs + case.relations
                or (is_order and not case.relations[0].left.is_scalar)
            ):
                raise _blamed(
                    ambiguous('write out the condition that "otherwise" stands for'), remark, text
                )
            for i, j, is_equal in case.pairs:
                self._pair(i, j, not is_equal)
            for x in case.relations:
                left, right = x.sides[:: -1 if is_order else 1]
                opposite = Relation(left, right, _OPPOSITES[x.sign])
                self._assume([replace(opposite, text=relation_to_latex(opposite))])

    def restricted(self, claim: Relation, text: str) -> Relation:
        """Return an equation that says nothing at the indices that the conditions leave out."""
        units = (
            {unit.data: unit for unit in free_indices(*claim.sides)}
            if self.pairs or self.spans
            else {}
        )
        for remark in self.spans:
            index, *rest = (t for t in remark.tokens if t.kind not in ("OPEN", "CLOSE"))
            last = (
                rest[len(rest) - kinds(rest)[::-1].index("COMMA") :]
                if "COMMA" in kinds(rest)
                else []
            )
            is_whole = (
                index.name not in units
                or read_size(last, text, index.start) == units[index.name].shape[0]
            )
            if is_declared(index.name, self.givens) or rest[1].name != "1" or not is_whole:
                raise _blamed(unread("conditions on some values of an index"), remark, text)
        for i, j, is_equal in self.pairs:
            if claim.sign != "=" or not units.keys() >= {i, j} or units[i].shape != units[j].shape:
                raise unread("conditions on indices, except in an equation that has both", text)
            delta = e.entry(e.identity(units[i].shape[0]), units[i], units[j])
            weight = delta if is_equal else e.subtract(e.number(1), delta)
            claim = replace(
                claim, left=e.scale(weight, claim.left), right=e.scale(weight, claim.right)
            )
        return claim


def check_quantifier(remark: Remark, statement: Sequence[Token], givens: Givens, text: str) -> None:
    """Refuse "for all x" where x stands on both sides of an arrow, or only before it."""
    arrows = [k for k, token in enumerate(statement) if token.kind in ARROWS]
    if not arrows:
        return
    is_last = (
        remark.tokens[0].start > statement[arrows[-1]].start
        and statement[arrows[-1]].kind == "IMPLIES"
    )
    before = {token.name for token in everywhere(statement[: arrows[-1]])}
    bound = {
        token.name
        for subject in remark.subjects
        for token in subject
        if is_declared(token.name, givens)
    }
    if not remark.subjects or bound & before or (bound and not is_last):
        raise _blamed(unread('"for all" inside an implication'), remark, text)
