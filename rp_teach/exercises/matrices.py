"""Numbers, columns and matrices as readers type them, read exactly."""

import re
from fractions import Fraction

import sympy

from rp_teach.checker import check
from rp_teach.exercises.feedback import Unreadable
from rp_teach.exercises.markup import literal

LARGEST_SIDE = 12
_RATIONAL = re.compile(
    r"[-+]?(\d{1,30}/0*[1-9]\d{0,29}|(\d{1,30}\.?|\d{0,30}\.\d{1,30})(e[-+]?\d\d?)?)"
)
_WRAPPER = re.compile(r"(?:(?:np|sp|numpy|sympy)\.)?(?:array|Matrix)\((.*)\)", re.DOTALL)
_TRANSPOSED = re.compile(r"(.*[\])}])\s*(?:\^\{?(?:T|\\top)\}?|'|\.T|ᵀ)", re.DOTALL)
_DIAGONAL = re.compile(r"(?:\\operatorname\{diag\}|\\?diag|np\.diag)\s*\((.*)\)", re.DOTALL)
_IDENTITY = re.compile(r"(?:I_?|(?:np\.)?eye)[({]?([1-9])[)}]?")
_FACTOR = r"-?(?:[\d./]+|\([\d./-]+\)|\\[dt]?frac\{\d+\}\{\d+\})"
_LIST = r"[\[(][^\[\]()]*[,;][^\[\]()]*[\])]|\[.*\]|\\begin.*matrix\}"
_MULTIPLE = re.compile(rf"({_FACTOR})[\s*]*({_LIST})", re.DOTALL)
_QUOTIENT = re.compile(rf"({_LIST})\s*/\s*([\d.]+)", re.DOTALL)
_ENVIRONMENT = re.compile(r"\\begin\{([bp]?matrix)\}(.*)\\end\{\1\}", re.DOTALL)


def read_matrix(text: str) -> sympy.Matrix:
    """Read `1/2`, `(1, 2)`, `[1 0; 0 1]`, `[[1, 0], [0, 1]]`, `diag(1, 2)` or a `bmatrix`.

    It also reads `I_2`, and a factor as in `(2, 4)/5`. A plain list is a row: `fit` turns it
    where a column is wanted.
    """
    text = re.sub(r"\\left|\\right|\\[,;! ](?<!\\\\.)|\$", "", text).replace("−", "-").strip()
    text = text.removesuffix(".").rstrip(",; ")
    if found := _WRAPPER.fullmatch(text):
        text = found[1].strip()
    if found := _TRANSPOSED.fullmatch(text):
        return _table(found[1]).T
    if found := _DIAGONAL.fullmatch(text):
        return sympy.diag(*_table(found[1], LARGEST_SIDE))
    if found := _IDENTITY.fullmatch(text):
        return sympy.eye(int(found[1]))
    if found := _MULTIPLE.fullmatch(text):
        return _number(found[1]) * _table(found[2])
    if found := _QUOTIENT.fullmatch(text):
        return _number(f"1/{found[2]}") * _table(found[1])
    return _table(text)


def _table(text: str, most: int = LARGEST_SIDE**2) -> sympy.Matrix:
    if found := _ENVIRONMENT.fullmatch(text):
        rows = [row.split("&") for row in found[2].split("\\\\") if row.strip()]
    else:
        text = _unwrapped(text)
        lines = split_outside_brackets(
            re.sub(r",\s*\n", ",", text) if "[" in text else text, r"[;\n]"
        )
        if len(lines) == 1 and len(parts := _entries(text)) > 1 and all(map(_is_list, parts)):
            lines = parts
        rows = [_entries(_unwrapped(line.rstrip(","))) for line in lines]
    if not rows or not rows[0]:
        raise Unreadable("A number is missing.")
    if any(len(row) != len(rows[0]) for row in rows):
        raise Unreadable("The rows must all have the same number of entries.")
    if len(rows) * len(rows[0]) > most:
        raise Unreadable(f"That has more than {most} entries.")
    return sympy.Matrix([[_number(entry.strip()) for entry in row] for row in rows])


def split_outside_brackets(text: str, separator: str) -> list[str]:
    """Split at the separators that are outside all brackets."""
    parts, depth, start = [], 0, 0
    for found in re.finditer(rf"([\[({{])|([\])}}])|{separator}", text):
        depth += bool(found[1]) - bool(found[2])
        if depth == 0 and not found[1] and not found[2]:
            parts.append(text[start : found.start()])
            start = found.end()
    return [part.strip() for part in [*parts, text[start:]] if part.strip()]


def _unwrapped(text: str) -> str:
    """Take off one pair of brackets, if it encloses everything."""
    text, depth = text.strip(), 0
    for place, character in enumerate(text):
        depth += (character in "[({") - (character in "])}")
        if depth == 0:
            return text[1:-1].strip() if 0 < place == len(text) - 1 else text
    return text


def _is_list(text: str) -> bool:
    return _unwrapped(text) != text and (text[0] == "[" or "," in text)


def _entries(row: str) -> list[str]:
    """Commas part the entries or, if there are none, spaces do: `1 -2` is two, `1 - 2` is one."""
    if len(split_outside_brackets(row + " ", ",")) > 1 or row.endswith(","):
        return split_outside_brackets(row, ",")
    return split_outside_brackets(
        row, r"(?<![-+*/^\s])\s+(?![*/^\s]|[-+]\s|\\cdot|\\times)(?<!cdot )(?<!times )"
    )


def _number(text: str) -> sympy.Expr:
    if _RATIONAL.fullmatch(text.lower()):
        return sympy.Rational(Fraction(text))
    if text == "I":
        raise Unreadable("Give the identity matrix its size, as in `I_2`.")
    if re.fullmatch(rf"(?:{_LIST})\s*[-+*]\s*(?:{_LIST})", text):
        raise Unreadable("Work that out, and type the one column or matrix that it comes to.")
    if text.endswith("%"):
        raise Unreadable("Leave out the % sign, and use the unit that the exercise asks for.")
    latex = re.sub(r"(?:\\?sqrt|√)\s*(?:\(([^()]*)\)|(\d+))", r"\\sqrt{\1\2}", text)
    latex = re.sub(r"(?:\^|\*\*)\s*\(?(-?\d+)\)?", r"^{\1}", latex)
    words = re.sub(r"\\([dt]?frac|sqrt|cdot|times)", "", latex)
    if re.fullmatch(r"[-+*/^(){}.\d\s]+", words):
        verdict = check(f"{latex} = 0", time_limit=2, hints=False)  # It has exact arithmetic.
        if verdict:
            return sympy.Integer(0)
        if verdict.values and verdict.values[0] is not None:
            return verdict.values[0][0]
    raise Unreadable(f"{literal(text)} is not a number such as `-2`, `0.25`, `1/3` or `sqrt(2)`.")


def fit(A: sympy.Matrix, rows: int | str) -> sympy.Matrix:
    """Stand a list up as a column, unless one row is wanted."""
    return A.T if A.rows == 1 and rows != 1 else A


def to_latex(A: sympy.Matrix) -> str:
    if A.shape == (1, 1):
        return sympy.latex(A[0])
    rows = (" & ".join(map(sympy.latex, row)) for row in A.tolist())
    return r"\begin{bmatrix}" + r" \\ ".join(rows) + r"\end{bmatrix}"


def shape_in_words(rows: int | str, columns: int | str) -> str:
    if (rows, columns) == (1, 1):
        return "a number"
    return f"a column of ${rows}$ numbers" if columns == 1 else rf"${rows} \times {columns}$"
