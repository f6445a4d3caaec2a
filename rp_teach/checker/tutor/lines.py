"""The moves that cost no line: regrouping, signs, the place of scalars, and dropping I and 0.

`tidy` makes them. `key` is equal for two lines that differ by them, or by the order of terms.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from math import prod
from typing import NamedTuple

from rp_teach.checker.limits import check_size
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.expr import Expr, with_operands
from rp_teach.checker.terms.sizes import ONE, SCALAR, Shape
from rp_teach.checker.terms.structure import replaced

HIGHEST_POWER = 6  # A higher one is not written out as a product.
_REMEMBERED = 20_000
_MULTILINEAR = ("transpose", "trace", "vec", "kron", "hadamard", "diag", "diagonal", "entry")
_LEAVES = ("named", "member")


class Term(NamedTuple):
    """A number, times scalars, times matrices. No matrices means the identity."""

    number: Fraction = Fraction(1)
    scalars: tuple[Expr, ...] = ()
    factors: tuple[Expr, ...] = ()

    def written(self, shape: Shape) -> Expr:
        parts = [ex.number(self.number)] * (self.number != 1) + [*self.scalars]
        if shape != SCALAR:
            parts.append(ex.matmul(*self.factors) if self.factors else ex.identity(shape[0]))
        whole = parts.pop() if parts else ex.number(1)
        for part in reversed(parts):
            whole = ex.scale(part, whole)
        return whole

    @property
    def coefficient(self) -> Expr:
        return self._replace(factors=()).written(SCALAR)


def term_of(e: Expr) -> Term:
    """Take a tidy expression apart as a product. A sum is one factor."""
    number, scalars, parts = Fraction(1), [], []
    while e.op == "scale":
        parts.append(e.args[0])
        e = e.args[1]
    for part in [*parts, e] if e.is_scalar else parts:
        if part.op == "number":
            number *= part.data
        else:
            scalars.append(part)
    factors = () if e.is_scalar or e.op == "identity" else factors_of(e)
    return Term(number, tuple(scalars), factors)


def factors_of(e: Expr) -> tuple[Expr, ...]:
    return e.args if e.op == "matmul" else (e,)


def terms_of(e: Expr) -> tuple[Expr, ...]:
    return e.args if e.op == "add" else () if is_zero(e) else (e,)


def is_zero(e: Expr) -> bool:
    return e.op == "zero" or (e.op == "number" and not e.data)


def nothing(shape: Shape) -> Expr:
    return ex.number(0) if shape == SCALAR else ex.zero(shape)


def total(terms: Iterable[Expr], shape: Shape) -> Expr:
    """Return the tidy sum of tidy expressions."""
    flat = [term for e in terms for term in terms_of(e)]
    check_size(terms=200 * len(flat))
    return ex.add(*flat) if flat else nothing(shape)


def minus(a: Expr, b: Expr) -> Expr:
    return total([a, times(ex.number(-1), b)], a.shape)


def times(*parts: Expr) -> Expr:
    """Return the tidy product of tidy scalars and matrices."""
    matrices = [part for part in parts if not part.is_scalar]
    shape = (matrices[0].shape[0], matrices[-1].shape[1]) if matrices else SCALAR
    if any(map(is_zero, parts)):
        return nothing(shape)
    terms = list(map(term_of, parts))
    number = prod((term.number for term in terms), start=Fraction(1))
    scalars, factors = [x for term in terms for x in term.scalars], list[Expr]()
    for factor in (x for term in terms for x in term.factors):
        factors.append(factor)
        rows = [k for k, x in enumerate(factors) if x.shape[0] == ONE]
        if rows and factor.shape[1] == ONE:  # A row times a column is a number.
            scalars.append(ex.matmul(*factors[rows[-1] :]))
            del factors[rows[-1] :]
    for below in [x for x in scalars if x.op == "inverse"]:
        sign, body = signed(below.args[0])
        if above := next((x for x in scalars if signed(x)[1] == body), None):
            scalars.remove(above)
            scalars.remove(below)
            number *= signed(above)[0] / sign
    check_size(length=100 * len(scalars + factors), bits=20 * number.numerator.bit_length())
    first, *others = [*scalars, *factors] or [parts[0]]
    if first.op == "add" and first.shape == shape and not others and abs(number) == 1:
        return total((times(ex.number(number), term) for term in first.args), shape)
    scalars.sort(key=lambda x: bool(x.args) and x.op != "named")
    return Term(number, tuple(scalars), tuple(factors)).written(shape)


def reciprocal(e: Expr) -> Expr:
    """Return the tidy inverse of a tidy expression."""
    if is_zero(e):
        return ex.inverse(e)
    number, scalars, factors = term_of(e)
    turned = [x.args[0] if x.op == "inverse" else ex.inverse(x) for x in scalars]
    rest = Term(factors=factors).written(e.shape)
    return times(ex.number(1 / number), *turned, ex.inverse(rest) if factors else rest)


@lru_cache(_REMEMBERED)
def tidy(e: Expr) -> Expr:
    """Make the free moves. Defined names are not looked into."""
    if e.op in _LEAVES or not e.args:
        is_number = e.is_scalar and e.op in ("zero", "identity", "ones")
        return ex.number(int(e.op != "zero")) if is_number else e
    args = list(map(tidy, e.args))
    match e.op:
        case "add":
            return total(args, e.shape)
        case "scale" | "matmul":
            return times(*args)
        case "power" if e.data <= HIGHEST_POWER:
            return times(tidy(ex.identity(e.shape[0])), *args * e.data)
        case "inverse":
            return reciprocal(args[0])
        case "transpose" | "trace" | "vec" | "det" | "diag" | "entry" if args[0].is_scalar:
            return args[0]
        case "kron" | "hadamard" if any(a.is_scalar for a in args):
            return times(*args)
        case "block" if len(args) == 1:
            return args[0]
        case "differential" if args[0].op == "transpose":
            return ex.transpose(tidy(ex.differential(args[0].args[0])))
        case "differential" | "expectation" | "sum" if is_zero(args[0]):
            return args[0]
        case _ if e.op in _MULTILINEAR:
            return _with_scalars_outside(e, args)
    return with_operands(e, args)


def _with_scalars_outside(e: Expr, args: list[Expr]) -> Expr:
    if any(map(is_zero, args)):
        return nothing(e.shape)
    terms = list(map(term_of, args))
    bare = [
        a if a.op == "unit" else Term(factors=term.factors).written(a.shape)
        for a, term in zip(args, terms, strict=True)
    ]
    is_idle = bare[0].op == "identity" if e.op == "transpose" else False
    is_idle |= e.op == "vec" and bare[0].shape[1] == ONE
    coefficients = [t.coefficient for a, t in zip(args, terms, strict=True) if a.op != "unit"]
    return times(*coefficients, bare[0] if is_idle else with_operands(e, bare))


@lru_cache(_REMEMBERED)
def signed(e: Expr) -> tuple[Fraction, str]:
    """Return a tidy expression's number, and text that like terms share."""
    one = Fraction(1)
    match e.op:
        case "number":
            return e.data, ""
        case "scale" | "matmul":
            number, scalars, factors = term_of(e) if e.op == "scale" else Term(factors=e.args)
            parts = [*sorted(map(signed, scalars), key=lambda x: x[1]), *map(signed, factors)]
            body = " ".join(text for _, text in parts)
            if not (factors or e.is_scalar):
                body = f"{body} {key(ex.identity(e.shape[0]))}".strip()
            is_number = e.op == "matmul" and e.is_scalar
            return prod((c for c, _ in parts), start=number), f"<{body}>" if is_number else body
        case "add":
            terms = sorted((body, c) for c, body in map(signed, e.args))
            sign = one if terms[0][1] > 0 else -one
            return sign, f"({' + '.join(f'{c * sign} {body}' for body, c in terms)})"
        case "transpose" | "inverse" | "trace":
            sign, body = signed(e.args[0])
            return sign, f"{e.op}({body})"
        case "sum":
            depth = sum(node.op == "sum" for node in parts_of(e))
            index = ex.unit(f"#{depth}", e.args[1].shape[0])
            return one, f"sum({key(index)}, {key(replaced(e.args[0], {e.args[1]: index}))})"
        case "variable" | "named" | "size":
            return one, f"`{e.data}`"
    keys = sorted(map(key, e.args)) if e.op == "hadamard" else map(key, e.args)
    return one, f"{e.op}({', '.join(keys) or ' x '.join(map(str, e.shape))}; {e.data})"


def key(e: Expr) -> str:
    number, body = signed(e)
    return "0" if is_zero(e) else body if number == 1 and body else f"{number} {body}"


def operands(e: Expr) -> tuple[Expr, ...]:
    return () if e.op in _LEAVES else e.args


@lru_cache(_REMEMBERED)
def parts_of(e: Expr) -> tuple[Expr, ...]:
    """List what is written in a line, outermost first and with repeats. A name is one part."""
    return (e, *(part for operand in operands(e) for part in parts_of(operand)))


def has_differential(e: Expr) -> bool:
    return any(part.op == "differential" for part in parts_of(e))


def weight(e: Expr) -> int:
    """Count the matrices in a line, and the operations that make it harder to read."""
    costs = {"variable": 1, "named": 1, "ones": 1, "inverse": 1, "trace": 1, "covariance": 3}
    return sum(costs.get(part.op, part.op in ("expectation", "member")) for part in parts_of(e))


def everywhere(e: Expr, change: Callable[[Expr], Expr | None]) -> Expr:
    """Make a change in each outermost place at which it gives something. The result is untidy."""
    if (new := change(e)) is not None:
        return new
    return with_operands(e, [everywhere(a, change) for a in e.args]) if operands(e) else e


def runs(factors: Sequence[Expr], wanted: Sequence[Expr]) -> Iterator[int]:
    """Yield each place at which these factors stand side by side among the others."""
    keys, pattern = list(map(key, factors)), list(map(key, wanted))
    if pattern:
        yield from (k for k in range(len(keys)) if keys[k : k + len(pattern)] == pattern)


def spliced(factors: Sequence[Expr], start: int, length: int, new: Expr) -> Expr:
    """Return the product with `new` in place of some neighbouring factors."""
    return times(*factors[:start], tidy(new), *factors[start + length :])


def as_in_print(e: Expr) -> Expr:
    """The inverse of a transpose is shorter to write the other way round."""
    is_both = e.op == "inverse" and e.args[0].op == "transpose"
    return ex.transpose(ex.inverse(e.args[0].args[0])) if is_both else e
