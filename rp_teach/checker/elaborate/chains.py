"""Turn statements into steps: the links of a chain, definitions, and what arrows join."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from rp_teach.checker.elaborate.choices import Choices, Rivals, narrower_readings
from rp_teach.checker.elaborate.conditions import (
    Supposed,
    asserted,
    check_condition,
    check_quantifier,
    is_bound,
    restricted_by_givens,
)
from rp_teach.checker.elaborate.context import Scope
from rp_teach.checker.elaborate.definitions import (
    DEFINING,
    check_head,
    could_define,
    define,
    is_definition,
    is_new,
    name_of,
    parted,
    with_sign,
)
from rp_teach.checker.elaborate.dependence import (
    check_differentiable,
    check_earlier,
    check_reasons,
    check_substitutions,
    held_still,
    with_defining_premises,
    with_lasting_premises,
)
from rp_teach.checker.elaborate.descriptions import described
from rp_teach.checker.elaborate.names import names_of, spell
from rp_teach.checker.elaborate.randomness import check_case, check_laws, notes_on_moments
from rp_teach.checker.elaborate.relations import Linked, linked, settled, single_facts
from rp_teach.checker.elaborate.sequences import check_inherited
from rp_teach.checker.elaborate.steps import Kind, Reading, Step
from rp_teach.checker.limits import GiveUp, spend
from rp_teach.checker.operators.calculus import Calculus
from rp_teach.checker.syntax import tree as t
from rp_teach.checker.syntax.bounds import MAX_PREMISES
from rp_teach.checker.syntax.errors import IllFormed, PastLimit, Span, ambiguous, unread
from rp_teach.checker.syntax.latex import to_latex
from rp_teach.checker.syntax.statements import Link, Passage, Remark, Statement
from rp_teach.checker.syntax.tokens import Token
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.claims import Declaration, Givens, Relation
from rp_teach.checker.terms.sizes import Shape
from rp_teach.checker.terms.structure import free_indices, variables

FOLLOWS, IFF = r"\Leftarrow", r"\Leftrightarrow"
_DIALECT_NOTES = {
    "NumPy": "Read as NumPy, in which * and ** work entry by entry.",
    "R": "Read as R, in which * and ^ work entry by entry.",
}
_STAR_NOTE = "Read as plain text, in which * is the matrix product."


def _with_equal_indices(claim: Relation, givens: Givens) -> tuple[str, ...]:
    """Say that a given such as Cov(u_i, u_j) = 0, which may be meant for i != j, holds at i = j."""
    for given in givens.hypotheses:
        ranges = [unit.shape for unit in free_indices(*given.sides)]
        if len(set(ranges)) < len(ranges) and set(variables(given)) & set(variables(claim)):
            return ("A given with two indices is also assumed where they are equal.",)
    return ()


class Chains:
    """Reads the statements of one passage in turn."""

    def __init__(self, passage: Passage, scope: Scope, givens: Givens) -> None:
        self.text, self.base = passage.text, replace(scope, dialect=passage.dialect)
        self.givens = givens  # with the definitions so far
        self.introduced: set[t.Node] = set()  # left sides of the remarks that have defined a name
        self.lasting: list[Remark] = []  # what "let" or "suppose" has assumed so far
        self.supposed = Supposed(givens)  # for the statement being read
        self.cases: list[Supposed] = []  # for those just before it, if they had conditions
        self.is_case = False  # whether the statement being read is one of several cases
        self.earlier: list[Relation] = []  # the equations before its arrows, so far
        self.steps: list[Step] = []
        self.positions: list[int] = []  # of each step's sign
        note = _DIALECT_NOTES.get(passage.dialect.language, _STAR_NOTE * passage.dialect.has_stars)
        self.notes = (note,) if note and not passage.dialect.is_star_in_doubt else ()
        for statement in passage.statements:
            self.read(statement)

    @property
    def scope(self) -> Scope:
        return replace(self.base, givens=self.supposed.givens)

    # Recording steps

    def add(self, place: Span, text: str, **facts: Any) -> Step:
        spend()
        line, conditions = self.text.count("\n", 0, place.start) + 1, tuple(self.supposed.shown)
        self.steps.append(
            Step("unreadable", self.supposed.givens, line, text, conditions=conditions, **facts)
        )
        self.positions.append(place.start)
        return self.steps[-1]

    def refuse(self, place: Span, error: IllFormed) -> None:
        error = error.at(place).within(self.text)
        start, end = min(place.start, error.start), max(place.end, error.end)
        self.add(place, " ".join(self.text[start:end].split()), error=error)

    def step(
        self,
        kind: Kind,
        claim: Link,
        premises: Sequence[Link],
        sign: Token,
        shape: Shape | None = None,
    ) -> list[Linked] | None:
        """Record that a claim holds, or follows from its premises. Return the links as read."""
        scope, supposed, links = self.scope, self.supposed, [*premises, claim]
        is_case, earlier = self.is_case, tuple(self.earlier)

        def attempt(choices: Choices) -> list[Linked]:
            found = [linked(link, scope, choices, shape) for link in premises]
            hypotheses = (*scope.givens.hypotheses, *(x.relation for x in found))
            within = replace(scope, givens=replace(scope.givens, hypotheses=hypotheses))
            found.append(linked(claim, within, choices, shape))
            relations = [supposed.restricted(x.relation) for x in found]
            check_laws(relations[-1], scope.givens)
            check_inherited(hypotheses, scope.givens)
            used = variables(*relations, *supposed.relations)
            known = replace(within.givens, hypotheses=(*hypotheses, *earlier))
            check_substitutions(used, known, scope.substitutions)
            if is_case:
                check_case(relations[-1], supposed.relations, scope.givens)
            if premises and not scope.guesses:
                for way in [relations, relations[::-1]] if kind == "equivalent" else [relations]:
                    check_earlier(earlier, way, scope.givens, sign)
                relations = with_defining_premises(relations, scope.givens, choices, sign)
                check_differentiable(earlier, relations, scope.givens)
            notes = () if scope.guesses else held_still(relations, scope.givens)
            if free_indices(*(side for x in relations[:-1] for side in x.sides)):
                notes += ("A premise is assumed for every value of its indices.",)
            assumed = (*scope.givens.all_hypotheses, *relations[:-1])
            notes += notes_on_moments(relations[-1], assumed, scope.givens)
            notes += _with_equal_indices(relations[-1], scope.givens)
            pairs = zip(found, relations, strict=True)
            return [replace(x, relation=new, notes=x.notes + notes) for x, new in pairs]

        label = sign.parts[0][0].text if sign.parts else ""
        blank = self.add(sign, "", sign=sign.latex, label=label)

        def as_step(found: Any) -> Step:
            *given, last = found
            notes = tuple(dict.fromkeys([*self.notes, *(note for x in found for note in x.notes)]))
            first = last.relation.left if supposed.pairs else last.first
            premise, *also = [x.relation for x in given] or [None]
            return replace(
                blank,
                kind=kind,
                claim=last.relation,
                premise=premise,
                also=tuple(also),
                first=first,
                notes=notes,
                has_property=any(map(described, premises)),
                earlier=earlier,
            )

        def as_readings(found: Sequence[tuple[Any, Choices]]) -> list[Reading]:
            return [Reading(as_step(links), choices.givens) for links, choices in found]

        try:
            found, used = settled(attempt, scope)
        except IllFormed as error:
            rivals = as_readings(error.readings) if isinstance(error, Rivals) else []
            error = error.at(links[0].left, claim.right).within(self.text)
            self.steps[-1] = replace(blank, error=error, rivals=tuple(rivals))
            found, used = None, None
        else:
            self.steps[-1] = as_step(found)
            self.earlier += [x.relation for x in (found or [])[:-1] if x.relation.sign == "="]

        step = self.steps[-1]

        def narrower() -> list[Reading]:
            others = as_readings(narrower_readings(attempt, used or _met_by(attempt)))
            return others + with_lasting_premises(step)

        self.change(-1, narrower=narrower)
        return found

    def change(self, k: int, **facts: Any) -> None:
        self.steps[k] = replace(self.steps[k], **facts)

    # Statements, and their remarks

    def read(self, statement: Statement) -> None:
        start, members, remarks = len(self.steps), statement.members, list(statement.remarks)
        self.base, self.earlier = replace(self.base, substitutions=[]), []
        self.cases = [] if statement.opens_cases else self.cases
        self.is_case = statement.opens_cases or bool(self.cases)
        arrows, opening = (
            statement.arrows,
            [x for chain in members[0] for x in chain] if members else [],
        )
        if arrows and arrows[0].text != FOLLOWS and [x.sign.text for x in opening] == [r"\sim"]:
            remarks.insert(0, Remark("condition", statement.start, arrows[0].start, opening))
            members, arrows = members[1:], arrows[1:]  # A distribution can only be assumed.
        try:
            reasons = self.suppose(remarks, statement)
            if statement.error:
                raise statement.error
            if not statement.links:
                self.check_closing(remarks)
            if arrows and max(sum(map(len, member)) for member in members) > MAX_PREMISES:
                raise PastLimit(f"this is past the limit of {MAX_PREMISES} equations at an arrow")
            if arrows and self.supposed.pairs:
                raise ambiguous("a condition on indices cannot stand beside an arrow")
        except IllFormed as error:
            return self.refuse(statement, error)
        members = [
            [[x for link in chain for x in single_facts(link)] for chain in member]
            for member in members
        ]
        if arrows:
            self.implications(members, arrows)
            for k, step in enumerate(self.steps[start:], start):
                self.change(k, is_exact=not _is_kept(step, self.steps[start:]))
        else:
            self.chain([link for chain in members[0] for link in chain])
            for k in range(start, len(self.steps)) if statement.leads_to_cases else ():
                self.change(k, is_exact=True)  # One case may be just where an inverse is missing.
        for remark in reasons:
            self.attach(remark, start)
        caveats = tuple(
            f'the words "{words}" were not read' for words in dict.fromkeys(statement.unread)
        )
        caveats += tuple(f"it may lie outside ${x}$" for x in self.supposed.sets)
        caveats += tuple(f"`{x.text}` was not tested in general" for _, x in self.givens.general)
        notes = restricted_by_givens(remarks, self.givens)
        for k in range(start, len(self.steps)):
            self.change(k, caveats=caveats, notes=self.steps[k].notes + notes)
        if statement.is_consequence:
            self.offer_implication(start)
        self.cases = [*self.cases, self.supposed] if self.supposed.shown else []
        return None

    def suppose(self, remarks: Sequence[Remark], statement: Statement) -> list[Remark]:
        """Take in the definitions and conditions among the remarks, and return the reasons."""
        self.supposed = Supposed(self.givens, self.is_case)
        new = [
            replace(x, links=[link for link in x.links if not self.introduces(link, x)])
            for x in remarks
        ]
        if not statement.links:  # In "let H = ..., where v'v = 1", both last.
            new = [
                replace(x, role="let") if x.role == "where" and new[0].role == "let" else x
                for x in new
            ]
        self.lasting += [x for x in new if x.role == "let" and x not in self.lasting]
        reasons = []
        for remark in [*self.lasting, *(x for x in new if x.role != "let")]:
            if remark.role == "all":
                check_quantifier(remark, statement, self.givens)
                check_condition(remark, [*self.lasting, *new], self.givens)
                is_alone = sum(x.role == "all" for x in new) == 1
                remark = self.supposed.range_over_sets(remark, is_alone)
            if remark.role == "otherwise":
                self.supposed.deny(self.cases, remark)
            self.supposed.spans += [remark] if remark.span else []
            assumed = [link for link in remark.links if self.is_assumed(link, remark)]
            self.supposed.assume(assumed, self.scope)
            reasons.append(replace(remark, links=[x for x in remark.links if x not in assumed]))
        return [remark for remark in reasons if remark.links]

    def check_closing(self, remarks: Sequence[Remark]) -> None:
        """Refuse an equation that is supposed after the last claim. It may be meant as one."""
        for remark in (x for x in remarks if x.role in ("condition", "all", "let")):
            if any(x.sign.text == "=" and x.left not in self.introduced for x in remark.links):
                advice = 'move it up, or put "then" before it if it is a claim'
                raise ambiguous(f"this is assumed, and no claim follows: {advice}").at(remark)

    def is_assumed(self, link: Link, remark: Remark) -> bool:
        """Tell a condition from a reason. With no keyword, only a bound such as a > 0 is one."""
        is_swept_up = remark.role == "all" and link.sign.text == "="  # by "for all A, B"
        if remark.role not in ("aside", "where") and not is_swept_up:
            return remark.role != "reason"
        is_only_place = self.base.is_guessed or self.base.guesses  # No given could have said it.
        if remark.role == "where" and (is_only_place or link.sign.text in ("is", r"\sim", r"\in")):
            return True
        declared = self.givens.declarations.get(spell(link.left))
        is_matrix = remark.is_trailing and declared and not declared.variable.is_scalar
        return is_bound(link, self.givens) and not is_matrix

    def introduces(self, link: Link, remark: Remark) -> bool:
        """Take a new name from "where P = ...", from under a brace, or from "let A be n x n"."""
        if link.left in self.introduced:  # The row has several statements.
            return True
        names, said = names_of(self.givens), described(link)
        if said and said.shape and remark.role != "reason":
            new = [spell(x) for x in said.subjects if is_new(x, names)]
            own = {x: Declaration(e.variable(x, said.shape)) for x in new}
            sizes = self.givens.sizes.union(*(size.letters for size in said.shape))
            declarations = self.givens.declarations | own
            self.givens = self.supposed.givens = replace(
                self.givens, declarations=declarations, sizes=sizes
            )
        if link.sign.text == "=" and (
            remark.role in ("where", "let", "reason") or remark.start == remark.end
        ):
            if could_define(link, names):
                link = with_sign(link, ":=")
            elif (
                isinstance(t.bare(link.right), t.Name)
                and is_new(link.right, names)
                and remark.role != "reason"
            ):
                link = with_sign(link, "=:")
        elif link.sign.text == ":=" and remark.start == remark.end:  # under a brace
            link = with_sign(link, "=:")
        if (
            link.sign.text in DEFINING
            and name_of(parted(link)[0], None)[0] in self.givens.definitions
        ):
            return remark.role in ("where", "let")
        if is_defined := self.defines(link):
            self.introduced.add(link.left)
        return is_defined

    def attach(self, remark: Remark, start: int) -> None:
        """Give a reason to the step on its row. With no step there, it is one itself."""
        if start == len(self.steps) or (
            remark.is_trailing and not all(is_bound(x, self.givens) for x in remark.links)
        ):
            return self.chain([single for link in remark.links for single in single_facts(link)])
        earlier = [k for k in range(start, len(self.steps)) if self.positions[k] <= remark.end]
        k = max(earlier, default=start)
        try:
            step, reasons = self.steps[k], asserted(remark.links, self.scope)
            check_reasons(reasons, [*filter(None, [step.premise]), *step.also], step.givens, remark)
            self.change(k, reasons=(*step.reasons, *reasons))
        except IllFormed as error:
            error = self.steps[k].error or error.at(remark).within(self.text)
            self.change(k, kind="unreadable", claim=None, error=error, rivals=())
        if (step := self.steps[k]).reasons and (self.base.is_guessed or remark.role == "where"):
            givens = replace(step.givens, hypotheses=(*step.givens.hypotheses, *step.reasons))
            assumed = Reading(
                replace(step, givens=givens, reasons=()), tuple(x.text for x in step.reasons)
            )
            self.change(k, narrower=_with_reading(step.narrower, assumed))
        return None

    def offer_implication(self, start: int) -> None:
        """In "a = b, so c = d", the writer may only mean that the one follows from the other."""
        before = [k for k, step in enumerate(self.steps[:start]) if step.kind == "identity"]
        before = before[-MAX_PREMISES:]
        after = [step for step in self.steps[start:] if step.kind == "identity"]
        if not before or not after:
            return
        premise, *also = filter(None, (self.steps[k].claim for k in before))
        implied = [
            replace(x, kind="implies", premise=premise, also=tuple(also), origin=None)
            for x in after
        ]
        own = [k for k in range(start, len(self.steps)) if self.steps[k].kind == "identity"]
        for k, step in [*((k, implied[0]) for k in before), *zip(own, implied, strict=True)]:
            self.change(k, narrower=_with_reading(self.steps[k].narrower, Reading(step)))

    # Chains

    def chain(self, links: Sequence[Link], opens: bool = True) -> None:
        """Make each link of `a = b < c` a claim, or a definition where it has `:=`."""
        shape, origin, defined = None, None, ""
        for previous, link in zip([None, *links], links, strict=False):
            if previous and previous.right is not link.left:
                opens, shape, origin = True, None, None
            above = self.steps[-1].claim if self.steps and opens else None
            try:
                if self.defines(link):
                    defined = (
                        f"{defined or to_latex(link.left)} {link.sign.latex} {to_latex(link.right)}"
                    )
                    continue
                found = self.step("identity", link, [], link.sign, shape)
            except IllFormed as error:
                self.add(
                    link.sign, "", sign=link.sign.latex, error=error.at(link.left).within(self.text)
                )
                found = None
            left, right = found[0].shown if found else _typed(link)
            is_equation = found and found[0].relation.sign == "=" and not self.supposed.pairs
            origin = (origin or found[0].first) if found and is_equation else None
            text = f"{left} {link.sign.latex} {right}".replace("\n", " ").strip()
            lead = (defined or left) if opens else ""
            self.change(-1, text=text, lead=lead, tail=right, above=above, origin=origin)
            shape, opens, defined = found[0].relation.left.shape if found else None, False, ""

    def defines(self, link: Link) -> bool:
        """Add a definition. If the name has one already, the link is a claim about it."""
        head, givens = parted(link)[0], self.givens
        if not is_definition(link, names_of(givens)):
            return False
        name = name_of(head, givens.declarations)[0]
        if name in givens.definitions:
            return False
        check_head(head, names_of(givens))
        if self.supposed.shown and not self.lasting:
            raise ambiguous("a definition cannot have a condition").at(head)
        others = {key: value for key, value in givens.declarations.items() if key != name}
        scope = replace(self.base, givens=replace(givens, declarations=others))
        declared, source = givens.declarations.get(name), " := ".join(map(to_latex, parted(link)))
        givens = define(link, scope, source, declared.variable.shape if declared else None)
        if declared and not _says_only_shape(declared, givens.definitions[name].left.shape, givens):
            message = f"{name} is a variable of the givens, so it cannot be defined as well"
            raise ambiguous(message).at(head)
        assumed = self.supposed.givens
        self.givens = givens
        self.supposed.givens = replace(
            assumed,
            declarations={x: d for x, d in assumed.declarations.items() if x != name},
            definitions=givens.definitions,
            parameters=givens.parameters,
            substitutions=givens.substitutions,
        )
        return True

    # Arrows

    def conclude(
        self, kind: Kind, claim: Link | None, premises: Sequence[Link], arrow: Token, assumes: bool
    ) -> None:
        """Record that a claim follows from its premises. `assumes` if those open its row."""
        links, found, error = [*premises, *filter(None, [claim])], None, None
        if claim is None or not premises:
            error = (
                unread("limits")
                if arrow.text == r"\to"
                else IllFormed("an arrow needs an equation on each side")
            )
        elif any(link.sign.text in DEFINING for link in links):
            error = IllFormed("a definition cannot stand beside an arrow")
        if error:
            self.add(arrow, "", sign=arrow.latex, error=error.at(arrow).within(self.text))
        elif claim:
            found = self.step(kind, claim, premises, arrow)
        shown = [x.shown for x in found] if found else [_typed(link) for link in links]
        count = len(premises)
        before, after = _joined(premises, shown[:count]), _joined(links[count:], shown[count:])
        if arrow.text == FOLLOWS:
            before, after = after, before
        text = f"{before} {arrow.latex} {after}".replace("\n", " ").strip()
        is_premise = assumes and arrow.text != FOLLOWS
        self.change(
            -1, text=text, lead=before if assumes else "", tail=after, lead_is_premise=is_premise
        )

    def premises(self, member: list[list[Link]], arrow: Token) -> tuple[list[Link], bool]:
        """Check the chains before the first arrow. Return its premises, and if any is unchecked.

        A lone equation is a premise, and so is a link that sets a side to a constant.
        """
        known, assumes = list[Link](), False
        for links in member:
            assumed = [link for link in links if len(links) == 1 or _is_supposed(link)]
            assumed = links if arrow.text == FOLLOWS else assumed
            self.chain([link for link in links if link not in assumed])
            claims = [link for link in links if link.sign.text not in DEFINING]
            if not assumed and claims and all(x.sign.text in ("=", r"\equiv") for x in claims):
                known.append(Link(links[0].left, claims[0].sign, links[-1].right))
            else:
                known += assumed or claims
            assumes |= bool(assumed)
        return known, assumes

    def implications(self, members: list[list[list[Link]]], arrows: list[Token]) -> None:
        """Read `E1 <=> E2 => ...`. `known` is what the chain has arrived at, before each arrow."""
        known, opens = self.premises(members[0], arrows[0])
        missing: Sequence[Link | None] = [None]
        for k, (arrow, member) in enumerate(zip(arrows, members[1:], strict=True), 1):
            links = [link for chain in member for link in chain]
            is_whole = all(filter(None, member)) and len([x for x in member if x]) == len(member)
            if arrow.text in (FOLLOWS, IFF) and FOLLOWS in (x.text for x in arrows[k - 1 :]):
                further = [x for other in members[k + 1 :] for chain in other for x in chain]
                with suppress(IllFormed):  # Its earlier premises stand to its right.
                    self.earlier += [x for x in asserted(further, self.scope) if x.sign == "="]
            if arrow.text == FOLLOWS:
                for claim in known or missing:
                    self.conclude("implies", claim, links if is_whole else [], arrow, opens)
            elif arrow.text != IFF or not links:
                for claim in links if links and is_whole else missing:
                    self.conclude("implies", claim, known, arrow, opens)
                    opens = False
            elif member[1:] or sum(x.sign.text != "=" for x in links) > 1:
                self.refuse(
                    arrow, ambiguous("write one equation or inequality after each equivalence sign")
                )
            else:
                links = self.equivalence(known, arrow, links, opens)
            known, opens = links, False

    def equivalence(
        self, known: list[Link], arrow: Token, links: list[Link], opens: bool
    ) -> list[Link]:
        """Read `<=> L = R1 = R2`: one link is the new condition, and the others rewrite it."""
        orders = [link for link in links if link.sign.text not in ("=", r"\equiv")]
        condition = (
            orders[0] if orders else links[-1] if spell(links[-1].right) == "0" else links[0]
        )
        self.conclude("equivalent", condition, known, arrow, opens)
        origin, after = self.steps[-1].first, len(self.steps) + links.index(condition)
        self.chain([link for link in links if link is not condition], condition is not links[0])
        for k in range(after, len(self.steps)):  # These go on from the condition's left side.
            self.change(k, origin=origin)
        return [Link(condition.left, condition.sign, links[-1].right)]


def _met_by(attempt: Callable[[Choices], object]) -> Choices:
    """Return the doubts that the usual reading meets before it fails."""
    choices = Choices()
    with suppress(IllFormed):
        attempt(choices)
    return choices


def _with_reading(others: Callable[[], list[Reading]], one: Reading) -> Callable[[], list[Reading]]:
    return lambda: [one, *others()]


def _typed(link: Link) -> tuple[str, str]:
    return to_latex(link.left, rows=True), to_latex(link.right, rows=True)


def _joined(links: Sequence[Link], shown: Sequence[tuple[str, str]]) -> str:
    latex = ""
    for previous, link, (left, right) in zip([None, *links], links, shown, strict=False):
        if previous is None or previous.right is not link.left:
            latex += (r" ,\quad " if previous else "") + left
        latex += f" {link.sign.latex} {right}"
    return latex


def _says_only_shape(declared: Declaration, shape: Shape, givens: Givens) -> bool:
    equations = [*givens.definitions.values(), *givens.hypotheses]
    is_used = any(declared.variable in side.walk() for x in equations for side in x.sides)
    is_used |= any(declared.variable.data in names for names in givens.parameters.values())
    return declared.variable.shape == shape and not declared.properties and not is_used


def _is_supposed(link: Link) -> bool:
    """Tell whether a link is no calculation: it has a constant side, or compares two lone names."""
    sides = [t.bare(link.left), t.bare(link.right)]
    if link.sign.text == "is" or (
        link.sign.text != "=" and all(isinstance(x, t.Name | t.Number) for x in sides)
    ):
        return True
    names = [[x for x in t.walk(side) if isinstance(x, t.Name | t.Prefix)] for side in sides]
    return any(all(isinstance(x, t.Name) and x.letter == "I" for x in own) for own in names)


def _is_kept(link: Step, statement: list[Step]) -> bool:
    """Tell whether each conclusion that an arrow draws has all the inverses of this link."""
    conclusions = [x.claim for x in statement if x.kind != "identity"]
    if link.kind == "identity" and link.claim and conclusions:
        calculus = Calculus(link.givens)
        with suppress(GiveUp):
            needed = set(calculus.conditions(*link.claim.sides))
            kept = (calculus.conditions(*x.sides, written=True) if x else [] for x in conclusions)
            return all(map(needed.issubset, kept))
    return False
