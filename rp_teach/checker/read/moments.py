"""Expectations, variances and covariances."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from rp_teach.checker.read.builder import Builder
from rp_teach.checker.read.errors import IllFormed, ambiguous
from rp_teach.checker.read.grammar import Part
from rp_teach.checker.read.names import MOMENTS, as_token, is_declared, script_parts
from rp_teach.checker.read.tokens import Token
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.claims import Givens
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import ONE


def with_laws(givens: Givens, tokens: Iterable[Token]) -> Givens:
    """Record the subscripts on these tokens' expectations, as in E_{p(x)} or <x>_{p(x)}."""
    laws = {
        token.index
        for token in tokens
        if token.index not in ("", "F")
        and (token.kind == "RANGLE" or token.value in MOMENTS)
        and not (is_declared(token.name, givens) or is_declared(token.value, givens))
    }
    return replace(givens, laws=givens.laws | laws) if laws else givens


class Moments(Builder):
    def random_in(self, *exprs: Expr) -> set[str]:
        names = {name for expr in exprs for name in self.gauge.check(expr).variables}
        return {name for name in names if "random" in self.givens.declarations[name].properties}

    def _check_law(self, law: str, of: Sequence[Expr]) -> None:
        """A subscript may only say that the moment is over all that is random in it."""
        over, _, given = (script_parts(part) for part in law.partition("|"))
        held = {
            x for x in self.givens.declarations.values() if as_token(x.variable.data).value in given
        }
        is_whole = all({name, as_token(name).value} & {*over} for name in self.random_in(*of))
        if len(self.givens.laws) > 1 or not is_whole or self.random_in(*(x.variable for x in held)):
            advice = r"write E[ ... \mid ...] with what is held still"
            raise ambiguous(f"the subscript {law} may leave something out of the average: {advice}")
        self.notes[f"A moment under ${law}$ is read as one over all that is random."] = None

    def moment(self, word: str, of: list[Expr], given: list[Expr], law: str = "") -> Expr:
        if len(of) > 1 + (word == "Cov"):
            raise IllFormed(f"{word} takes {'two arguments' if word == 'Cov' else 'one argument'}")
        declarations = self.givens.declarations
        if not self.scope.guesses and not any(
            "random" in x.properties for x in declarations.values()
        ):
            name = min(
                self.gauge.check(of[0]).variables, default="x", key=lambda x: (x.isupper(), x)
            )
            message = f"nothing is declared random: add a line such as `% given {name} : random`"
            raise IllFormed(message, cause="undeclared", subject=name)
        if law:
            self._check_law(law, of)
        if not self.random_in(*of):
            self.notes["A moment is taken of something in which no name is random."] = None
        if word == "E":
            return e.expectation(of[0], *given)
        a, b = (self.fit(x, (x.shape[0], ONE)) for x in (of[0], of[-1]))
        return e.covariance(a, b, *given)

    def _moment(self, word: Part, opening: Part, *parts: Part) -> Expr:
        bars = [k for k, separator in enumerate(parts[1::2], 1) if separator.type == "MID"]
        if len(bars) > 1:
            raise ambiguous(r"a moment has one \mid: part what is given by commas")
        arguments = [self.build(tree) for tree in parts[::2]]
        count = bars[0] if bars else len(arguments)
        return self.moment(word.value.value, arguments[:count], arguments[count:], word.value.index)

    def _average(self, opening: Part, inside: Part, closing: Part) -> Expr:
        self.notes[r"$\langle \cdot \rangle$ is read as an expectation."] = None
        return self.moment("E", [self.build(inside)], [], closing.value.index)
