"""Superscripts and bars: transposes, primes, powers, pseudo-inverses, norms and absolute values."""

from __future__ import annotations

from rp_teach.checker.read.algebra import constant_value
from rp_teach.checker.read.bounds import MAX_WEIGHT
from rp_teach.checker.read.builder import Scope
from rp_teach.checker.read.errors import IllFormed, PastLimit, ambiguous, unread
from rp_teach.checker.read.grammar import LOOSE, Part, head, kind, span
from rp_teach.checker.read.indices import Indices
from rp_teach.checker.read.names import is_declared, names_of
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import ONE, describe

_EITHER_T = r"^T may be a power or a transpose here: write ^{1 \cdot T} or ^\top"


def _is_matrix_product(a: Expr) -> bool:
    """Is this scalar made of products of matrices, such as x'Ay, which people do transpose?"""
    if a.op in ("add", "scale", "transpose"):
        return (all if a.op == "add" else any)(map(_is_matrix_product, a.args))
    return a.op == "matmul"


class Scripts(Indices):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.transposing: set[str] = set()  # T or t, where it can only be a transpose
        self.doubtful: dict[str, IllFormed] = {}  # T or t, where it may be an exponent

    def check_exponents(self) -> None:
        """Refuse a ^T that is a power here and a transpose there, and a ^t that may be a power."""
        for letter, error in self.doubtful.items():
            if (letter in self.transposing) == (letter == "T"):
                raise error

    def _base(self, base: Part, is_power: bool, is_swap: bool = False) -> Expr:
        if is_power and kind(base) == "apply" and head(base).value == "d":
            raise self.refuse("use brackets to say whether d or the power comes first", base)
        a = self.operand(base, LOOSE).expr
        is_of_matrix = a.op == "entry" and ONE not in a.args[0].shape
        if is_swap and is_of_matrix and kind(base) in ("name", "entry"):
            advice = "[A^{-1}]_{ij} or (A_{ij})^{-1}"
            raise self.refuse(f"either script may come first here: write {advice}", base)
        return a

    def _pinv(self, base: Part, _: Part) -> Expr:
        if (a := self._base(base, is_power=True)).is_scalar:
            raise ambiguous("on a scalar this may be the positive part: write ^{-1}")
        return e.pinv(a)

    def _prime(self, base: Part, a: Expr) -> Expr:
        """Read a prime on a scalar. On a function of one scalar it is the derivative."""
        own = self.givens.parameters.get(a.data, ()) if kind(base) == "name" else ()
        x = [self.givens.declarations[name].variable for name in own]
        if kind(base) == "transpose" and a.op == "gradient":
            x = [a.args[1]]
        if len(x) == 1 and x[0].is_scalar:
            return e.gradient(a, x[0])
        raise ambiguous(r"a prime on a scalar may be a derivative: write \frac{d}{dx}, or ^\top")

    def _transpose(self, base: Part, sign: Part) -> Expr:
        is_inverse, typed = sign.value.value == "inverse", sign.value.mark
        a, letter = self._base(base, is_inverse, is_swap=True), sign.value.beside("NAME", "T")
        if kind(base) == "number" and a.is_scalar and constant_value(a) == 1:
            raise ambiguous(r"a plain 1 is a number: write \mathbf{1} or 1_n for a vector of ones")
        if not a.is_scalar or _is_matrix_product(a):
            self.transposing.add(typed)
        elif typed == "'":
            return self._prime(base, a)
        elif typed == "T" and (exponent := self.resolve(letter)) and exponent.is_scalar:
            self.doubtful["T"] = self.refuse(_EITHER_T, base, sign)
            self.notes["$T$ above a scalar is read as an exponent."] = None
            return self.power(a, e.negate(exponent) if is_inverse else exponent)
        elif typed == "T" and not (a.op == "named" and _is_matrix_product(a.args[0])):
            message = r"T is not declared: add `% given T : positive integer`, or write ^\top"
            place = (self.text, *span(base, sign))
            raise IllFormed(message, *place, cause="undeclared", subject="T")
        return e.transpose(e.inverse(self.square(a)) if is_inverse else a)

    def _power(self, base: Part, _: Part, script: Part) -> Expr:
        inside = script.children[1]
        if kind(inside) == "bracket" and kind(inside.children[1]) in ("number", "name"):
            raise self.refuse("a superscript in brackets is a label, not a power", script)
        letter = head(inside).name if kind(inside) == "name" else ""
        if letter and letter not in {*names_of(self.givens), *self.bound} and len(letter) == 1:
            if letter == "t" and not self._is_e(base):
                return self._t(self._base(base, is_power=False), base, script)
            if letter == "H":
                raise unread("complex matrices")
            raise self.undeclared(
                head(inside), "scalar" if self._is_e(base) else "positive integer"
            )
        exponent = self.build(script)
        if self._is_e(base):
            if not (exponent := self.fit(exponent, (ONE, ONE))).is_scalar:
                raise unread("the exponential of a matrix")
            return e.exp(exponent)
        value = constant_value(exponent)
        if kind(base) == "norm" and value and value % 2 == 0:
            return self.power(self._squared_norm(*base.children), e.number(value / 2))
        operand = self._base(base, is_power=True, is_swap=value is not None and value < 0)
        if not operand.is_scalar and kind(inside) == "sum" and e.size("T") in exponent.walk():
            self.doubtful["T"] = self.refuse(_EITHER_T, base, script)  # as in A^T = A^{T-1} A
        with self.blame(*span(base, script), operand):
            return self.power(operand, exponent)

    def _is_e(self, base: Part) -> bool:
        return kind(base) == "name" and head(base).name == "e" and not is_declared("e", self.givens)

    def _t(self, a: Expr, *parts: Part) -> Expr:
        if a.shape[0] == a.shape[1] or self.scope.guesses:
            advice = r"add `% given t : positive integer`, or write ^\top"
            self.doubtful["t"] = self.refuse(f"^t may be a power or a transpose: {advice}", *parts)
        if a.shape[0] != a.shape[1]:
            self.transposing.add("t")
        return e.transpose(a)

    def _squared_norm(self, _: Part, inside: Part, closing: Part) -> Expr:
        a, token = self.unknowns.settled(self.build(inside)), closing.value
        if token.index in ("F", "Fro", "fro") or (token.index in ("", "2") and ONE in a.shape):
            return self.inner(a, a)
        if token.index in ("", "2"):
            message = r"of the norms of a matrix, only \|A\|_F is read"
            raise IllFormed(message, cause="notation" if token.index else "ambiguous")
        if token.index in (r"\infty", "*") or token.index.isdigit():
            raise unread(r"norms other than \|A\|_F, \|x\|_2 and \|x\|_V")
        if len(token.below) > MAX_WEIGHT or any(part.kind == "NORM" for part in token.below):
            raise PastLimit("this weight is past the limit for a subscript: give it a name")
        weight = self.placed(self.scope.parse(token.below, token.start))
        if (a := self.fit(a, (a.shape[0], ONE))).shape[1] != ONE:
            message = f"a weighted norm needs a column, not {describe(a.shape)}"
            raise IllFormed(message, shapes=(a.shape,))
        matrix = self.fit(weight.expr, (a.shape[0], a.shape[0]))
        with self.blame(*span(inside, closing), a, matrix):
            return e.matmul(e.transpose(a), matrix, a)

    def _norm(self, *parts: Part) -> Expr:
        return e.sqrt(self._squared_norm(*parts))

    def _bars(self, opening: Part, inside: Part, closing: Part) -> Expr:
        a = self.square(self.build(inside))
        if a.is_scalar:
            return e.absolute(a)
        if ONE in a.shape:
            raise ambiguous(
                r"single bars are for a scalar or a square matrix: for a length, write \|x\|"
            )
        return e.det(a)
