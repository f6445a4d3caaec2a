"""One search for a certificate: learn the givens, settle the domain, then reach the claim."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from rp_teach.checker.kernel import symbols
from rp_teach.checker.kernel.alphabet import (
    Legs,
)
from rp_teach.checker.kernel.forms import Form
from rp_teach.checker.kernel.judgements import Judgement, Kind
from rp_teach.checker.kernel.problem import Problem, Setting, Source
from rp_teach.checker.tactics import blocks as block_tactics
from rp_teach.checker.tactics import (
    consequences,
    determinants,
    functions,
    inverses,
    moments,
    order,
    ranks,
    signs,
    sums,
)
from rp_teach.checker.tactics.certificates import certificate
from rp_teach.checker.tactics.equations import Search
from rp_teach.checker.tactics.facts import Fact, lemma, matrix_fact
from rp_teach.checker.tactics.knowledge import Knowledge
from rp_teach.checker.tactics.rewriting import words_of
from rp_teach.checker.terms.claims import Relation
from rp_teach.checker.terms.structure import inner_first


def _regrouping(k: Knowledge, rows: Legs, cols: Legs) -> Iterator[Fact | None]:
    for pair in ((rows, cols), (cols, rows)):
        k.learn(k.cite("regrouping", *pair))
    yield None


Reach = Literal["expanding", "rewriting", "everything"]
PROVERS: dict[Kind, Callable[[Knowledge, Form], Fact | None]] = {
    "zero": Knowledge.vanishes,
    "nonnegative": signs.nonnegative,
    "invertible": inverses.invertible,
}
EVALUATORS: dict[str, Callable[..., Iterable[Fact | None]]] = {
    "inverse": inverses.evaluate,
    "det": determinants.evaluate,
    "adjugate": determinants.adjugate,
    "rank": ranks.evaluate,
    "null": ranks.null,
    "sqrt": functions.sqrt,
    "power": functions.power,
    "log": functions.log,
    "exp": functions.exp,
    "sum": sums.evaluate,
    "unit": sums.unit,
    "expectation": moments.evaluate,
    "regrouping": _regrouping,
}


@dataclass(frozen=True)
class Plan:
    """How much work each open-ended method gets, and how the problem is read.

    With `eliminating`, a variable that a hypothesis solves for is rewritten away; without it,
    inverses are. `whole` is for `Expansion`. With `limits`, matrices that are usually invertible
    are taken to be. `reach` is the last method that is tried.
    """

    work: int
    eliminating: bool = True
    whole: bool = False
    limits: bool = False
    reach: Reach = "everything"


def relations_of(problem: Problem) -> list[Relation]:
    return [problem.claim, *problem.premises, *problem.givens.hypotheses]


def defined_names(problem: Problem) -> list[str]:
    """List the defined names of a problem, each before those that its own definition has."""
    normals = [e for x in problem.givens.normals for e in (x.variable, x.mean, x.variance)]
    nodes = inner_first(*(side for r in relations_of(problem) for side in r.sides), *normals)
    return list(dict.fromkeys(e.data for e in reversed(nodes) if e.op == "named"))


class Run:
    def __init__(self, problem: Problem, plan: Plan, opened: Collection[str]) -> None:
        self.plan, self.setting = plan, Setting(problem, plan.whole, opened)
        self.k = Knowledge(self.setting, PROVERS, EVALUATORS, plan.work)
        self.k.split = partial(consequences.split_scalar, self.k)
        self.k.rewriter.scalars.keeps_radicands = problem.claim.sign != "="
        self.expands = False
        self.goal: Form | None = None  # the last that was tried
        self.unproved: list[Relation] = []  # conditions that could not be proved or assumed

    @property
    def reach(self) -> Reach:
        """The last method that the search needed."""
        return "expanding" if self.expands else "everything" if self.k.deep else "rewriting"

    def _given(self, label: str) -> list[Fact]:
        judgements = self.setting.judgements(self.setting.sources[label].relation)
        self.k.written.update()
        return [
            Fact(*judgement, "given", (label, part)) for part, judgement in enumerate(judgements)
        ]

    def _relevant(self) -> dict[str, Source]:
        """Leave out the givens that share no variable with the claim, even through other givens."""
        setting = self.setting
        sources = {
            label: s
            for label, s in setting.sources.items()
            if s.role not in ("assumption", "limit")
        }
        names = {
            label: {e for e in s.relation.difference.walk() if e.op == "variable"}
            for label, s in sources.items()
        }
        reached = {
            e
            for r in (setting.problem.claim, *setting.problem.premises)
            for e in r.difference.walk()
        }
        while more := [own for own in names.values() if own & reached and own - reached]:
            reached = reached.union(*more)
        return {
            label: s for label, s in sources.items() if not names[label] or names[label] & reached
        }

    def learn_givens(self) -> None:
        k, equations = self.k, []
        for label, source in self._relevant().items():
            for fact in self._given(label):
                if fact.kind == "zero":
                    equations += [(fact, source)] * bool(fact.form)
                else:
                    (inverses.learn_invertible if fact.kind == "invertible" else Knowledge.learn)(
                        k, fact
                    )
        block_tactics.learn_partitions(k)
        k.settle()
        for fact in list(k.facts["nonnegative"].values()):
            if fact.form != fact.form.T:
                k.learn(lemma("symmetric", (fact.form,), fact))
        for fact, source in equations:
            self._learn_equation(fact, source)
        if not self.plan.eliminating:
            for key, letter in list(k.algebra.symbols.items()):
                if key[0] == "inverse" and letter.legs and letter.is_plain:
                    k.rewriter.outweigh(letter.letters, words_of(key[1]))
        for facts in (k.facts["invertible"], k.facts["nonnegative"]):
            for form in list(facts):
                k.activate(form)
        k.settle()
        for fact, source in equations:
            if source.relation.left.op != "colsp":
                sides = (
                    k.algebra.form(self.setting.calculus.worked_out(e))
                    for e in source.relation.sides
                )
                consequences.of_sides(k, fact, *sides)

    def _learn_equation(self, fact: Fact, source: Source) -> None:
        k, relation = self.k, source.relation
        if relation.left.op == "colsp":
            outer = next(s.key[1] for s, _ in reversed(k.symbols(fact.form)) if s.key[0] == "null")
            sides = [
                k.algebra.form(self.setting.calculus.worked_out(e.args[0])).T
                for e in relation.sides
            ]
            for side in sides:
                k.learn(
                    k.cite("factor_through", outer, side, using=[fact]) if side != outer else None
                )
        for form in [fact, sums.closed(k, fact)] if sums.free_units(fact.form) else [fact]:
            k.assumed += [form] * (source.role != "property" or form is not fact)
            k.activate(form.form)
            short = matrix_fact(k.rewriter.reduced(form))
            solvable = [
                own for s, own in reversed(k.symbols(short.form)) if s.key[0] == "expectation"
            ]
            if self.plan.eliminating and source.role != "property":
                solvable += [
                    k.algebra.forms[e]
                    for e in relation.sides[::-1]
                    if e.op == "variable" and len(k.algebra.forms[e].letters) == 1
                ]
            if not any(
                own.legs and k.solves(own, short) and k.define(own, short) for own in solvable
            ):
                k.learn(form)

    def _reach(self, judgement: Judgement, thorough: bool) -> Fact | None:
        k, (what, form) = self.k, judgement
        if not thorough:
            return k.prove(what, form)
        if what == "zero":
            self.goal = form
            search = Search(k, self.plan.work, self.plan.reach != "everything")
            if any(key[0] == "rank" for key in k.algebra.symbols) and not k.vanishes(form):
                k.deep = True
                k.rewriter.complete(self.plan.work // 4)
                k.activate(k.reduce(form), again=True)
                ranks.compare(k, form)
            with k.trial() if "null" in {s.key[0] for s, _ in k.symbols(form)} else nullcontext():
                return search.zero(form)
        for work in (0,) if self.plan.reach != "everything" else (0, self.plan.work // 8):
            if work:
                k.deep = True
                for fact in list(k.assumed):
                    consequences.of_equation(k, fact)
                k.rewriter.complete(work)
                k.activate(form, again=True)
            k.activate(form)
            k.settle()
            if fact := k.prove(what, form) or (
                self._ordered(form) if what == "nonnegative" else self._invertible(form)
            ):
                return fact
        return None

    def _ordered(self, form: Form) -> Fact | None:
        sign = order.semidefinite(self.k, form)
        return sign.fact if sign else None

    def _invertible(self, form: Form) -> Fact | None:
        """The claim may itself offer the inverse, which one multiplication then confirms."""
        k, worked_out = self.k, self.setting.calculus.worked_out
        sides = [
            k.algebra.form(worked_out(e))
            for e in self.setting.problem.claim.sides
            if e.op != "colsp"
        ]
        for candidate in sides if symbols.inverse(form) in sides else ():
            if candidate != symbols.inverse(form) and (
                fact := k.cite("one_sided_inverse", form, candidate)
            ):
                return fact
        if self.setting.problem.claim.sign == "!=" and k.deep:
            for known in [fact for fact in k.facts["invertible"].values() if fact.form.legs]:
                inverses.learn_determinant(k, known)
            if fact := k.cite("det_nonzero", form, True) if form.legs else k.prove("invertible", form):
                return fact
        if self.setting.problem.claim.sign != "=" or not form.legs:
            for side in (form, -form):
                if (sign := order.semidefinite(k, side)) and (fact := sign.definite()):
                    return k.cite(
                        "invertible_product",
                        k.algebra.scalar(1 if side is form else -1),
                        side,
                        False,
                        using=[fact],
                    )
        return None

    def settle_domain(self) -> list[Fact]:
        """Prove each condition under which the claim has a value, or else assume it if that is allowed."""
        setting, k, found = self.setting, self.k, []
        offered = {
            s.relation: label for label, s in setting.sources.items() if s.role == "assumption"
        }
        for needed in setting.needed:
            judgements = setting.judgements(needed)
            k.written.update()
            for part, judgement in enumerate(judgements):
                fact = self._reach(judgement, thorough=needed not in offered)
                if not fact and needed in offered:
                    fact = self._given(offered[needed])[part]
                if not fact:
                    self.unproved.append(needed)
                    fact = Fact(*judgement, "given", ("", 0))  # to see whether only this is missing
                (inverses.learn_invertible if fact.kind == "invertible" else Knowledge.learn)(
                    k, fact
                )
                found.append(fact)
        return found

    def _take_limits(self) -> None:
        self.setting.offer_limits()
        matrices = any(e.op == "det" for e in self.setting.nodes)
        for label, source in self.setting.sources.items():
            if source.role == "limit" and (matrices or source.relation.left.args[0].is_scalar):
                inverses.learn_invertible(self.k, self._given(label)[0])

    def search(self) -> Any:
        """Return a certificate, or None. If `unproved` is not empty, the kernel will refuse it."""
        setting, k = self.setting, self.k
        goals = setting.judgements(setting.problem.claim)
        expands = all(what == "zero" and not form for what, form in goals)
        if self.plan.reach == "expanding" and not expands:
            return None
        self.expands = expands
        if setting.needed or not expands:
            self.learn_givens()
        facts = self.settle_domain()
        if self.plan.limits:
            self._take_limits()
        for goal in goals:
            if not (fact := self._reach(goal, thorough=True)):
                return None
            facts.append(fact)
            k.learn(fact if fact.kind != "zero" else None)
        return certificate(setting, facts, k.rewriter.scalars.nonzero)
