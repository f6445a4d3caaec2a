"""Equations for expectations."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from rp_teach.checker.kernel import symbols
from rp_teach.checker.kernel.binding import held
from rp_teach.checker.kernel.forms import Form
from rp_teach.checker.tactics.facts import Fact
from rp_teach.checker.tactics.knowledge import Knowledge


def in_order(given: Iterable[Form]) -> list[Form]:
    return sorted(given, key=lambda form: (form.letters, form.atoms))


def evaluate(k: Knowledge, a: Form, known: frozenset[Form]) -> Iterator[Fact | None]:
    given = in_order(known)
    yield k.congruence("expectation", a, *given)
    yield k.cite("expectation_linear", a, *given)
    for dropped in given:
        kept = [form for form in given if form != dropped]
        yield k.cite("independence", a, len(kept), *kept, dropped)
    for which, normal in enumerate(k.setting.problem.givens.normals if not given else ()):
        x = k.algebra.form(k.setting.calculus.worked_out(normal.variable))
        order = (
            len(a.legs) // len(x.legs)
            if x.legs
            else 0
            if a.legs
            else sum(e for _, e in a.value.terms()[0][0])
        )
        if symbols.random(a) == symbols.random(x) and order > 2:
            yield k.cite("isserlis", which, order)
    for wider in _conditionings(k, a) if k.deep else ():
        new = [form for form in wider if form not in known]
        nested = any(
            s.key[0] == "expectation" and s.key[2] == known.union(new) for s, _ in k.symbols(a)
        )
        if new and not nested and not symbols.random(a) <= held(*wider, *given):
            yield k.cite("iterated_expectations", a, len(given), *given, *new)


def _conditionings(k: Knowledge, a: Form) -> Iterator[list[Form]]:
    """Yield what the problem conditions on, and each variable of `a` that is independent of another."""
    stated = [key[2] for key, form in k.algebra.symbols.items() if key[0] == "expectation"]
    yield from map(in_order, dict.fromkeys(filter(None, stated)))
    for group in k.setting.problem.givens.independent:
        own = sorted(key for key in symbols.random(a) if key[1] in group)
        if len(own) > 1:
            yield [k.algebra.symbols[own[0]]]
