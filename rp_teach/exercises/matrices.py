"""Answers that are numbers, columns or matrices. The checker reads them and works them out."""

import re

import sympy

from rp_teach import checker
from rp_teach.exercises.feedback import Unreadable
from rp_teach.exercises.markup import literal

# Between the entries of an answer, these only say how it is laid out.
_LAYOUT = {"block", "scale", "transpose", "identity", "diag", "zero", "ones"}
# Round brackets that are no divisor, exponent or radicand, with at most one level inside.
_ROUND = re.compile(r"(?<![/^*√])(?<!sqrt)\(((?:[^()]|\([^()]*\))*+)\)")
_HAS_A_LIST = re.compile(r"[\[,;]")


def read_matrix(text: str) -> sympy.Matrix:
    """Read `1/2`, `(1, 2)`, `[1 0; 0 1]`, `diag(1, 2)` or any other formula of numbers alone.

    A plain list is a row: `fit` turns it where a column is wanted.
    """
    text = text.strip().removesuffix(".").rstrip(",; ")
    if not re.search(r"\w", text):
        raise Unreadable("A number is missing.")
    if text.endswith("%"):
        raise Unreadable("Leave out the % sign, and use the unit that the exercise asks for.")
    if text == "I":
        raise Unreadable("Give the identity matrix its size, as in `I_2`.")
    advice = f"{literal(text)} is not a number such as `-2`, `0.25`, `1/3` or `sqrt(2)`."
    try:
        read = checker.read_expression(_in_brackets(text), checker.Givens())
    except checker.IllFormed as error:
        is_ragged = error.cause == "shapes" and (";" in text or "\n" in text or "]," in text)
        ragged = "The rows must all have the same number of entries."
        raise Unreadable(ragged if is_ragged else advice) from None
    if any(x.op not in _LAYOUT and not all(y.is_scalar for y in x.args) for x in read.walk()):
        raise Unreadable("Work that out, and type the one column or matrix that it comes to.")
    if not all(str(side).isdigit() for side in read.shape):
        raise Unreadable(advice)
    verdict = checker.check(f"{checker.to_latex(read)} = 0", hints=False)
    if verdict:
        return sympy.zeros(*(int(str(side)) for side in read.shape))
    if not verdict.values or verdict.values[0] is None:
        raise Unreadable(advice)
    return verdict.values[0]


def _in_brackets(text: str) -> str:
    """Write each list as a matrix, in which blanks part entries and line ends part rows."""
    text = re.sub(r"(?<=\d)\.(?![\d*/^'T])", "", text.replace("$", ""))  # NumPy prints 1 as "1."
    text = re.sub(r"^I\((\d)\)", r"I_\1", text)
    if "\\begin" in text:
        return text
    if re.match(r"\\?\{", text):  # a set, whose own braces are those that follow no command
        text = re.sub(r"(\\[a-z]+(?:\{[^{}]*\})+)|\\?([{}])", _as_square, text)
    text = re.sub(r"(?<!\\),\s*|\s+and\s+|(?<=\])\s+(?=\[)", ", ", text)
    text = re.sub(r"(?<=[\d)}])[ ;]*\n\s*(?![\s\])])", "; ", text)
    text = _ROUND.sub(lambda x: f"([{x[1]}])" if _is_spaced_list(x[1]) else x[0], text)
    outside = text
    while (shorter := re.sub(r"[(\[][^()\[\]]*[)\]]", "0", outside)) != outside:
        outside = shorter
    is_one_list = _HAS_A_LIST.search(text) and not re.search("[,;]", outside)
    return text if is_one_list else f"[{text}]"


def _as_square(found: re.Match[str]) -> str:
    return found[1] or {"{": "[", "}": "]"}[found[2]]


def _is_spaced_list(inside: str) -> bool:
    """Tell `1 -2`, which has two entries, from `1 - 2`."""
    return "," not in inside and bool(
        re.search(r"[\d)}] +[-+−]?(?!\\cdot|\\times)[\w.(√\\]", inside)
    )


def fit(A: sympy.Matrix, rows: int | str) -> sympy.Matrix:
    """Stand a list up as a column, unless one row is wanted."""
    return A.T if A.rows == 1 and rows != 1 else A


def to_latex(A: sympy.Matrix, typed: str = "") -> str:
    """An entry that was `typed` as a decimal is shown as one."""
    decimals = {sympy.Rational(x): x for x in re.findall(r"(?<![\d.])\d*\.\d+", typed)}

    def entry(x: sympy.Expr) -> str:
        return "-" * bool(x < 0) + decimals[abs(x)] if abs(x) in decimals else str(sympy.latex(x))

    if A.shape == (1, 1):
        return entry(A[0])
    rows = (" & ".join(map(entry, row)) for row in A.tolist())
    return r"\begin{bmatrix}" + r" \\ ".join(rows) + r"\end{bmatrix}"


def shape_in_words(rows: int | str, columns: int | str) -> str:
    if (rows, columns) == (1, 1):
        return "a number"
    return f"a column of ${rows}$ numbers" if columns == 1 else rf"${rows} \times {columns}$"
