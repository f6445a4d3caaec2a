"""Check a certificate, step by step.

A certificate is JSON data with these keys.

`whole`, `opened`  how the problem is expanded; see `Expansion`.
`lasting`  premises that may be differentiated, each with its number and a certificate; see `lasting`.
`sizes`    the sizes that the rest refers to by number. Each must occur in the problem.
`symbols`  the letters and atoms that the rest refers to by number, each as [name, *operands].
`steps`    each derives one judgement from earlier ones, which it refers to by number:
           ["given", label, part];
           ["lemma", name, operands, premises];
           ["sum", form, summands], which says that the form is zero because it is the sum of the
           summands. Each is [step, scalar, left, right] or [step, scalar, context]: a form that is
           known to be zero, multiplied by others.

The steps must reach the claim, and each condition under which the claim has a value.
"""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from typing import Any

from rp_teach.checker.kernel import symbols
from rp_teach.checker.kernel.alphabet import Legs
from rp_teach.checker.kernel.budget import GiveUp, OutOfTime, allow, check_size
from rp_teach.checker.kernel.forms import Form, Misfit, require
from rp_teach.checker.kernel.judgements import Judgement, zero
from rp_teach.checker.kernel.lemmas import LEMMAS
from rp_teach.checker.kernel.problem import Problem, Setting
from rp_teach.checker.kernel.scalars import UNIT, Scalar, product, total
from rp_teach.checker.terms.claims import Relation
from rp_teach.checker.terms.expr import differential
from rp_teach.checker.terms.sizes import Size
from rp_teach.checker.terms.structure import contains, order

_WORK = 3_000_000
_DAMAGE = (
    Misfit,
    ArithmeticError,
    AttributeError,
    LookupError,
    RecursionError,
    TypeError,
    ValueError,
)


def _item(items: Any, number: Any) -> Any:
    require(type(number) is int and number >= 0)
    return items[number]


class Replay:
    """The judgements of a certificate, each checked."""

    def __init__(self, problem: Problem, certificate: Any) -> None:
        self.setting = setting = Setting(problem, bool(certificate["whole"]), certificate["opened"])
        self.algebra = setting.algebra
        self.sizes = [Size.sum((tuple(t), x) for t, x in terms) for terms in certificate["sizes"]]
        self.nonzero = {
            self.algebra.count(Size.of(n)) for size in setting.sizes for n in size.letters
        }
        self.divisors: set[Scalar] = set()  # those met, which must be nonzero by the next step
        self.symbols: list[Form] = []
        self.hidden: list[set[Scalar]] = []  # the divisors inside each symbol
        self.judgements: list[Judgement] = []
        for name, *operands in certificate["symbols"]:
            self.symbols.append(self._symbol(name, operands))
        self.divisors.clear()  # a symbol's own are checked when a step uses the symbol
        for rule, *data in certificate["steps"]:
            judgement = {"given": self._given, "lemma": self._lemma, "sum": self._sum}[rule](*data)
            require(self.divisors <= self.nonzero)
            self._check_legs(judgement.form.legs)
            self.judgements.append(judgement)
            if judgement.kind == "invertible" and not judgement.form.legs:
                self.nonzero |= set(judgement.form.value.factors)
        self._reached(problem.claim, *setting.needed)

    def _reached(self, *relations: Relation) -> None:
        for relation in relations:
            require(set(self.setting.judgements(relation)) <= set(self.judgements))

    def _given(self, label: str, part: int) -> Judgement:
        if label.startswith("limit"):  # a limit carries an equation over, but not a condition
            self._reached(*self.setting.needed)
            self.setting.offer_limits()
        return _item(self.setting.judgements(self.setting.sources[label].relation), part)

    def _lemma(self, name: str, operands: Any, premises: Any) -> Judgement:
        lemma = LEMMAS[name]
        values = map(self._operand, operands)
        *needed, conclusion = lemma.instance(*[self.setting] * lemma.takes_setting, *values)
        require(needed == [_item(self.judgements, k) for k in premises])
        return conclusion

    def _sum(self, data: Any, summands: Any) -> Judgement:
        goal = self.read_form(data)
        parts = [-goal]
        for step, c, *context in summands:
            known, part = _item(self.judgements, step)
            require(known == "zero")
            if len(context) == 1:
                part = part.placed(self.read_form(context[0]), len(goal.rows))
            else:
                left, right = context
                part = self.read_form(left) @ part if left else part
                part = part @ self.read_form(right) if right else part
            parts.append(self.read_scalar(c) * part)
        require(not self.algebra.add(*parts))
        return zero(goal)

    def _symbol(self, name: str, operands: Any) -> Form:
        algebra, self.divisors = self.algebra, set()
        values = list(map(self._operand, operands))
        if name == "variable":
            require(any(e.op == "variable" and e.data == values[0] for e in self.setting.nodes))
            require(type(values[1]) is int)
            form = algebra.variable(*values)
        elif name == "unit":
            form = algebra.unit(values[0], self._legs([operands[1]["size"]])[0])
        elif name == "size":
            require(Size.of(str(values[0])) in self.setting.sizes)
            form = algebra.scalar(algebra.count(Size.of(values[0])))
        elif name.startswith("named "):
            form = symbols.named(name.removeprefix("named "), *values)
        elif name == "product":
            (form,) = values
        else:
            others = {
                "ones": algebra.all_ones,
                "pi": lambda: symbols.symbol(algebra, ("pi",)),
                "injection": self.setting.block,
                "regrouping": algebra.regrouping,
            }
            form = (symbols.FUNCTIONS | others)[name](*values)
        self._check_legs(form.legs)
        self.hidden.append(self.divisors)
        return form

    def _operand(self, data: Any) -> Any:
        if isinstance(data, str | int):
            return data
        ((what, value),) = data.items()
        match what:
            case "form":
                return self.read_form(value)
            case "size":
                return _item(self.sizes, value)
        require(what == "sizes")
        return tuple(_item(self.sizes, k) for k in value)

    def _legs(self, numbers: Any) -> Legs:
        return self._check_legs(tuple(_item(self.sizes, k) for k in numbers))

    def _check_legs(self, legs: Legs) -> Legs:
        """A size that the problem does not have may be less than 1, so it is no leg."""
        require(all(size in self.setting.sizes and size.constant != 1 for size in legs))
        return legs

    def _used(self, number: int) -> Form:
        self.divisors |= _item(self.hidden, number)
        return self.symbols[number]

    def read_scalar(self, data: Any) -> Scalar:
        """Read a number, or a numerator and a denominator as lists of [number, *powers]."""
        if isinstance(data, int | str):
            check_size(length=len(str(data)))
            return UNIT if data == 1 else Scalar.of(Fraction(*map(int, str(data).split("/"))))

        def power(number: int, exponent: int) -> Scalar:
            require(type(exponent) is int and 0 < exponent <= 100_000)
            return self._used(number).value ** exponent

        above, below = (
            total(self.read_scalar(x) * product(power(*p) for p in powers) for x, *powers in terms)
            for terms in data
        )
        self.divisors |= set(below.factors)
        return above / below

    def read_form(self, data: Any) -> Form:
        """Read rows, columns and terms. A term is a scalar, then a word or an index graph."""
        rows, cols, *terms = data
        empty = Form(self.algebra, self._legs(rows), self._legs(cols), {})
        parts = [
            self.read_scalar(c)
            * (self._graph(*term) if len(term) > 1 else self._word(term[0], empty))
            for c, *term in terms
        ]
        require(all((part.rows, part.cols) == (empty.rows, empty.cols) for part in parts))
        return self.algebra.add(empty, *parts)

    def _word(self, numbers: Any, frame: Form) -> Form:
        """Read symbols by number, with ~k for the transpose of symbol k."""
        result = frame.identity
        for k in numbers:
            letter = self._used(k) if k >= 0 else self._used(~k).T
            result = result @ letter
        return result

    def _graph(self, sizes: Any, rows: Any, cols: Any, nodes: Any) -> Form:
        """Read the sizes of some indices, those that are free, and each symbol with its indices."""
        legs = self._legs(sizes)
        require(
            all(
                type(k) is int and 0 <= k < len(legs)
                for k in [*rows, *cols, *(k for _, at in nodes for k in at)]
            )
        )
        return self.algebra.contract(legs, rows, cols, *((self._used(k), at) for k, at in nodes))


def lasting(problem: Problem, number: int) -> Problem | None:
    """Return what must be proved before a premise may be taken to hold as the variables move.

    A premise holds at one point, unless the claim does no more than restate its differential.
    """
    claim, premise = problem.claim, _item(problem.premises, number)
    moving = contains(problem.premises, "differential") or contains(
        [claim, *problem.premises], "gradient", "jacobian"
    )
    if moving or not order(claim) or not claim.sign == premise.sign == "=":
        return None
    for _ in range(order(claim)):
        premise = Relation(*map(differential, premise.sides))
    return Problem(premise, problem.givens, (claim,))


def _with_lasting(problem: Problem, proofs: Any) -> Problem:
    hypotheses = problem.givens.hypotheses
    for number, certificate in proofs:
        converse = lasting(problem, number)
        require(converse and Replay(converse, certificate))
        hypotheses += (problem.premises[number],)
    return replace(problem, givens=replace(problem.givens, hypotheses=hypotheses))


def replay(problem: Problem, certificate: Any, deadline: float | None = None) -> Replay | None:
    """Return the checked proof, or None if the certificate does not prove the claim."""
    try:
        with allow(_WORK, deadline):
            return Replay(_with_lasting(problem, certificate["lasting"]), certificate)
    except OutOfTime:
        raise
    except (GiveUp, *_DAMAGE):
        return None
