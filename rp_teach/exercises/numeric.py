"""Exercises whose answers are numbers: a value to find, or a counterexample."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import sympy

from rp_teach.course.kit.counterexample import Unknowns
from rp_teach.course.kit.properties import Property, describe, first_failure
from rp_teach.exercises.base import Checked
from rp_teach.exercises.feedback import Feedback, Unreadable
from rp_teach.exercises.markup import html, literal
from rp_teach.exercises.matrices import fit, read_matrix, shape_in_words, to_latex

_SPELLING = (
    "Type a number as `-2`, `0.25` or `1/3`, a column as `(1, 2)`, a matrix as `[1 2; 3 4]`."
)


def _spelled(value: Any) -> str:
    """Write what a notebook has computed as a reader would type it."""
    value = value.to_numpy() if hasattr(value, "to_numpy") else value
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_spelled, value))}]"
    return f"{value:.15g}" if isinstance(value, float) else str(value)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Number(Checked):
    """Find a number, a column or a matrix: exactly, or within an absolute `tolerance`."""

    left: str = ""
    tolerance: float = 0
    any_order: bool = False

    typing = _SPELLING

    def read(self, text: str) -> sympy.Matrix:
        label, _, value = text.rpartition("=")
        if "=" in label or re.fullmatch(r"[-+*/().\d\s]+", label):
            raise Unreadable("Type the result alone, without your working.")
        return read_matrix(value)

    def _as_text(self, answer: Any) -> str:
        return super()._as_text(_spelled(answer))

    def _fitted(self, text: str) -> sympy.Matrix:
        return fit(self.read(text), self._column(self.answer).rows)

    def _preview(self, text: str) -> str:
        return html(f"${to_latex(self._fitted(text), text)}$")

    def _judge(self, text: str) -> Feedback:
        found, wanted = self._fitted(text), self._column(self.answer)
        if found.shape != wanted.shape:
            if wanted.shape == (1, 1):
                raise Unreadable("Give one number. Its decimal sign is a point, as in `0.25`.")
            if self.any_order:  # How many there are is part of the question.
                return Feedback("wrong", "The list does not have that many entries.")
            sizes = shape_in_words(*wanted.shape), shape_in_words(*found.shape)
            return Feedback("wrong", "The answer is {}, and yours is {}.".format(*sizes))
        label = f"{self.left} = " if self.left else ""
        off = self._differences(found, wanted, self.tolerance)
        if not off:
            return Feedback("right", f"${label}{to_latex(found, text)}$")
        rounded = not self.tolerance and "." in text and not self._differences(found, wanted, 0.005)
        if rounded:
            return Feedback("wrong", "That is close. Give the exact value, with no rounding.")
        if len(wanted) == 1 or self.any_order:
            return Feedback("wrong", f"It is not ${to_latex(found, text)}$.")
        row, column = divmod(off[0], found.cols)
        place = f"row {row + 1}" + f", column {column + 1}" * (found.cols > 1)
        return Feedback(
            "wrong", f"In ${to_latex(found, text)}$, the first wrong entry is in {place}."
        )

    def _column(self, text: str) -> sympy.Matrix:
        return fit(self.read(text), "n")

    def _differences(self, found: sympy.Matrix, wanted: sympy.Matrix, slack: float) -> list[int]:
        pairs = zip(*(sorted(A) if self.any_order else A for A in (found, wanted)), strict=True)
        most = sympy.Rational(str(slack))
        return [k for k, (a, b) in enumerate(pairs) if abs(sympy.expand(a - b)) > most]

    def _same(self, answer: Any, mistake: Any) -> bool:
        found, slip = self._column(self._as_text(answer)), self._column(mistake)
        return found.shape == slip.shape and not self._differences(found, slip, self.tolerance)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Counterexample(Checked):
    """Find `unknowns` that meet the course kit's `conditions`. `show` works out values at them."""

    unknowns: Unknowns
    conditions: Sequence[Property]
    show: Mapping[str, Callable[..., Any]] = field(default_factory=dict)

    typing = _SPELLING

    def question(self) -> str:
        shapes = []
        for shape, group in groupby(self.unknowns, self.unknowns.get):
            names = [_symbol(name) for name in group]
            verb = "is" if len(names) == 1 else "are each"
            shapes.append(f"${', '.join(names)}$ {verb} {shape_in_words(*shape or (1, 1))}")
        return f"{super().question()}\n\n*In your example,* {'; '.join(shapes)}."

    def opening(self) -> str:
        return super().opening() or "\n".join(f"{name} = " for name in self.unknowns)

    def _as_text(self, answer: Any) -> str:
        if isinstance(answer, Mapping):
            answer = "\n".join(f"{name} = {_spelled(value)}" for name, value in answer.items())
        return super()._as_text(answer)

    def read(self, text: str) -> dict[str, sympy.Matrix]:
        """Return the unknowns that the text gives a value, as it may while it is being typed."""
        if "=" not in text:
            text = self._named(text)
        text = re.sub(r"\band\b", " ", text)
        before, *pieces = re.split(r"(\\?[^\W\d]\w*(?:\{\w+\})?)[ \t]*=", text.replace("$", ""))
        if before.strip():
            raise Unreadable(f"Give each value after its name, as in `{[*self.unknowns][0]} = `.")
        names = {_plain(name): name for name in self.unknowns}
        texts = pieces[1::2]
        for k in reversed(range(len(texts) - 1)):  # In `A = B = 1`, both have the value.
            texts[k] = texts[k] if texts[k].strip(" \t") else texts[k + 1]
        values = {}
        for typed, value in zip(pieces[::2], texts, strict=True):
            name = names.get(_plain(typed))
            if name is None:
                wanted = ", ".join(f"`{name}`" for name in self.unknowns)
                raise Unreadable(f"{literal(typed)} is not asked for. Give {wanted}.")
            if name in values:
                raise Unreadable(f"`{name}` is given twice.")
            if value.strip():
                rows = (self.unknowns[name] or (1, 1))[0]
                bare = value.strip(",;. \n") == "I" and isinstance(rows, int)
                values[name] = sympy.eye(rows) if bare else fit(read_matrix(value), rows)
        return values

    def _named(self, text: str) -> str:
        """Name a lone value, or a list that has one number for each unknown."""
        if len(self.unknowns) == 1:
            return f"{next(iter(self.unknowns))} = {text}"
        if not any(self.unknowns.values()):
            numbers = read_matrix(text)
            if len(numbers) == len(self.unknowns):
                return "\n".join(map("{} = {}".format, self.unknowns, numbers))
        return text

    def typeset(self, values: Mapping[str, sympy.Matrix], typed: str = "") -> str:
        return ", ".join(f"${_symbol(name)} = {to_latex(A, typed)}$" for name, A in values.items())

    def _preview(self, text: str) -> str:
        return html(self.typeset(self.read(text), text))

    def _judge(self, text: str) -> Feedback:
        values = self.read(text)
        self._check_shapes(values)
        exact = {name: A if self.unknowns[name] else A[0] for name, A in values.items()}
        lines, passed = [], True
        for condition in self.conditions:
            fails = first_failure([condition], (), exact) is not None
            remark = (inspect.getdoc(condition) or "").partition("\n\n")[2] if fails else ""
            mark = "\N{BALLOT X} **Still needed:**" if fails else "\N{CHECK MARK} Met:"
            lines.append(f"{mark} {describe(condition)} {remark}")
            passed &= not fails
        worked = self._worked_out(exact)
        opening = f"With {self.typeset(values, text)}" + (f", we get {worked}." if worked else ":")
        return Feedback("right" if passed else "wrong", "\n\n".join([opening, *lines]))

    def _check_shapes(self, values: Mapping[str, sympy.Matrix]) -> None:
        sizes: dict[str, int] = {}
        for name, shape in self.unknowns.items():
            if name not in values:
                raise Unreadable(f"`{name}` has no value yet.")
            found = values[name].shape
            wanted = tuple(
                sizes.setdefault(side, size) if isinstance(side, str) else side
                for side, size in zip(shape or (1, 1), found, strict=True)
            )
            if found != wanted:
                must, has = shape_in_words(*wanted), shape_in_words(*found)
                raise Unreadable(f"`{name}` must be {must}, and yours is {has}.")

    def _worked_out(self, exact: Mapping[str, Any]) -> str:
        shown = []
        for latex, compute in self.show.items():
            try:
                value = compute(
                    **{name: exact[name] for name in inspect.signature(compute).parameters}
                )
            except (ValueError, ZeroDivisionError):  # Such as the inverse of a singular matrix.
                shown.append(f"no ${latex}$")
                continue
            matrix = value if isinstance(value, sympy.MatrixBase) else sympy.Matrix([value])
            shown.append(f"${latex} = {to_latex(matrix)}$")
        return ", ".join(shown)

    def _same(self, answer: Any, mistake: Any) -> bool:
        return self.read(self._as_text(answer)) == self.read(mistake)


def _symbol(name: str) -> str:
    return sympy.latex(sympy.Symbol(name))


def _plain(name: str) -> str:
    r"""Spell `\eta`, `η` and `eta` alike, and `x_{1}` and `x1`."""
    return sympy.pretty(sympy.Symbol(re.sub(r"[\\{}_]", "", name)), use_unicode=True)
