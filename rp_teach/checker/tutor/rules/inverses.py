"""Inverses, and the ways to make one cancel."""

from collections.abc import Iterator

from rp_teach.checker.printing import to_latex
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.tutor import lines as ln
from rp_teach.checker.tutor.lines import key, signed, term_of, terms_of, times
from rp_teach.checker.tutor.records import Citation, Rule, Situation
from rp_teach.checker.tutor.rules import places
from rp_teach.checker.tutor.rules.brackets import body, cite_definition, gathered

_INVERTIBLE = "A, B : n x n, invertible"


def _beside(factors: tuple[Expr, ...], k: int, wanted: tuple[Expr, ...]) -> Iterator[int]:
    """Yield where a run starts that is made of the kth factor and `wanted` on one side of it."""
    bodies, pattern = ([signed(x)[1] for x in group] for group in (factors, wanted))
    if bodies[k + 1 : k + 1 + len(pattern)] == pattern:
        yield k
    if k >= len(pattern) and bodies[k - len(pattern) : k] == pattern:
        yield k - len(pattern)


@Rule("cancel an inverse", places.INVERSES, "A^{-1} A B = B", _INVERTIBLE, "matmul")
def cancel(e: Expr, situation: Situation) -> Expr | None:
    for k, factor in enumerate(e.args):
        undone = ln.factors_of(factor.args[0]) if factor.op == "inverse" else ()
        for start in _beside(e.args, k, undone) if undone else ():
            sign = signed(ex.matmul(*e.args[start : start + len(undone) + 1]))[0]
            unit = ex.scale(ex.number(sign), ex.identity(factor.shape[0]))
            return ln.spliced(e.args, start, len(undone) + 1, unit)
    return None


@Rule(
    "use the definition",
    places.INVERSES,
    "K S K = B K",
    "B, S : n x n, invertible; K := B S^{-1}",
    "matmul",
)
def cancel_in_name(e: Expr, situation: Situation) -> Expr | None:
    """Leave shut a name of the goal that stands beside what its formula inverts, as in X'X b."""
    for start, length in _beside_a_name(e.args, situation):
        if (new := situation.by_fact(times(*e.args[start : start + length]))) is not None:
            return ln.spliced(e.args, start, length, new)
    return None


def _beside_a_name(factors: tuple[Expr, ...], situation: Situation) -> Iterator[tuple[int, int]]:
    """Yield the start and length of each run of such a name and what its formula inverts."""
    for k, factor in enumerate(factors):
        name = factor.args[0] if factor.op == "transpose" else factor
        own = ln.factors_of(body(name)) if name.op == "named" and name in situation.kept else ()
        for undone in (ln.factors_of(x.args[0]) for x in own if x.op == "inverse" and own[1:]):
            yield from ((start, len(undone) + 1) for start in _beside(factors, k, undone))


@Rule("invert twice", places.INVERSES, "(A^{-1})^{-1} = A", _INVERTIBLE, "inverse")
def twice(e: Expr, situation: Situation) -> Expr | None:
    return e.args[0].args[0] if e.args[0].op == "inverse" else None


def square_pieces(a: Expr) -> list[Expr]:
    """Cut a square product into as many square ones as possible."""
    pieces, run = [], []
    for factor in ln.factors_of(a):
        run.append(factor)
        if factor.shape[1] == a.shape[0]:
            pieces.append(ex.matmul(*run))
            run = []
    return pieces


@Rule(
    "invert a product",
    places.INVERSES,
    "(A B)^{-1} = B^{-1} A^{-1}",
    _INVERTIBLE,
    "inverse",
    "take the inverse outside",
)
def inverse_of_product(e: Expr, situation: Situation) -> Expr | None:
    pieces = [] if e.is_scalar else square_pieces(e.args[0])
    if not pieces[1:]:
        return None
    return ex.matmul(*(x.args[0] if x.op == "inverse" else ex.inverse(x) for x in pieces[::-1]))


def _inverted_sums(e: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Yield each sum that is inverted, as its terms and as it is written."""
    for a in dict.fromkeys(x.args[0] for x in ln.parts_of(e) if x.op == "inverse"):
        if (formula := body(a) if a.op == "named" else a).op == "add":
            yield formula, a


def _cancelling(e: Expr, situation: Situation, sums: list[tuple[Expr, Expr]]) -> Expr | None:
    for formula, written in sums:
        for term, whole in gathered(e, formula, written, situation):
            is_left = any(key(x) == key(written) for x in term_of(term).scalars)
            if not is_left if written.is_scalar else situation.shortened(term) != term:
                if written.op == "named":
                    cite_definition(written, situation)
                return whole
    return None


@Rule(
    "factor out",
    places.INVERSES,
    "A (A + B)^{-1} + B (A + B)^{-1} = (A + B)(A + B)^{-1}",
    "A, B : n x n",
    "add",
    "multiply out",
)
def factor_to_cancel(e: Expr, situation: Situation) -> Expr | None:
    inside = (
        x for name in ln.parts_of(e) if name.op == "named" for x in _inverted_sums(body(name))
    )
    sums = dict.fromkeys([*_inverted_sums(e), *(x for x in inside if x[1].op == "named")])
    return _cancelling(e, situation, [x for x in sums if not x[0].is_scalar])


@factor_to_cancel
def factor_for_a_name(e: Expr, situation: Situation) -> Expr | None:
    """Gather the sum that a name of the goal inverts, so that it cancels beside that name."""
    sums = (x for name in situation.kept if name.op == "named" for x in _inverted_sums(body(name)))
    for formula, written in dict.fromkeys(x for x in sums if not x[0].is_scalar):
        for term, whole in gathered(e, formula, written, situation):
            if any(_beside_a_name(term_of(term).factors, situation)):
                return whole
    return None


@Rule(
    "add the fractions",
    places.INVERSES,
    r"\frac{a}{a + b} + \frac{b}{a + b} = 1",
    "a, b : scalar",
    "add",
)
def add_fractions(e: Expr, situation: Situation) -> Expr | None:
    return _cancelling(e, situation, [x for x in _inverted_sums(e) if x[0].is_scalar])


@Rule(
    "add and subtract",
    places.INVERSES,
    "B (I + B)^{-1} = I - (I + B)^{-1}",
    "B : n x n",
    "matmul scale",
)
def add_and_subtract(e: Expr, situation: Situation) -> Expr | None:
    """Beside the inverse of a sum, write its longest term as the sum less the other terms."""
    term = term_of(e) if e.op == "scale" else ln.Term(factors=e.args)
    parts = term.scalars if e.op == "scale" else term.factors
    for k, inverse in enumerate(parts):
        if inverse.op != "inverse" or (S := inverse.args[0]).op != "add":
            continue
        longest = max(S.args, key=lambda x: (ln.weight(x), key(x)))
        rest = ln.total((x for x in terms_of(S) if x != longest), S.shape)
        own, new = term_of(longest), None
        if S.is_scalar:
            share = ln.reciprocal(longest)
            if own.scalars and len(term_of(times(e, share)).scalars) == len(parts) - len(
                own.scalars
            ):
                new = ln.minus(times(e, share, S), times(e, share, rest))
        for start in _beside(parts, k, own.factors) if own.factors else ():
            pair = (inverse, rest) if start == k else (rest, inverse)
            left = ln.minus(ex.identity(S.shape[0]), times(*pair))
            length, share = len(own.factors) + 1, ln.reciprocal(own.coefficient)
            new = ln.spliced(parts, start, length, times(share, left))
        if new is not None:
            whole, less = to_latex(S), to_latex(rest)
            less = f"({less})" if rest.op == "add" or less.startswith("-") else less
            situation.cited.append(Citation(f"${to_latex(longest)} = ({whole}) - {less}$"))
            return new
    return None


@Rule("use the pseudo-inverse", places.INVERSES, "A A^+ A = A", "A : m x n", "matmul pinv")
def penrose(e: Expr, situation: Situation) -> Expr | None:
    if e.op == "pinv":
        A, turned = e.args[0], ex.transpose(e.args[0])
        is_tall = situation.has(A, "full column rank")
        return ex.matmul(ex.inverse(ex.matmul(turned, A)), turned) if is_tall else None
    for pinv in (x for x in e.args if x.op == "pinv"):
        a = ln.factors_of(pinv.args[0])
        for run, new in ((*a, pinv, *a), pinv.args[0]), ((pinv, *a, pinv), pinv):
            for k in ln.runs(e.args, run):
                return ln.spliced(e.args, k, len(run), new)
    return None
