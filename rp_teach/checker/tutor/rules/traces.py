"""Traces, and products that are numbers: both may be transposed, and a trace may be cycled."""

from collections.abc import Iterator

from rp_teach.checker.printing import to_latex
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.expr import Expr, with_operands
from rp_teach.checker.tutor import lines as ln
from rp_teach.checker.tutor.lines import key, tidy
from rp_teach.checker.tutor.records import Citation, Rewrite, Rule, Situation
from rp_teach.checker.tutor.rules import places
from rp_teach.checker.tutor.rules.transposes import flip

_TR = r"\operatorname{tr}"
_DX = ["differential", "variable"], ["transpose", "differential", "variable"]


@Rule(
    "split the trace",
    places.TRACE,
    f"{_TR}(A + B) = {_TR}(A) + {_TR}(B)",
    "A, B : n x n",
    "trace scale",
    "join the traces",
)
def trace_of_sum(e: Expr, situation: Situation) -> Expr | None:
    number, scalars, factors = ln.term_of(e)
    for k, x in enumerate(scalars):
        if x.op == "trace" and x.args[0].op == "add":
            rest = ln.Term(number, scalars[:k] + scalars[k + 1 :], factors).written(e.shape)
            return ex.add(*(ex.scale(ex.trace(term), rest) for term in x.args[0].args))
    return None


@Rule("take the trace of the identity", places.TRACE, f"{_TR}(I_n) = n", on="trace")
def trace_of_identity(e: Expr, situation: Situation) -> Expr | None:
    return ex.count(e.args[0].shape[0]) if e.args[0].op == "identity" else None


def can_turn(e: Expr) -> bool:
    """A number is turned only after its transposed products have been worked out."""
    is_number = e.is_scalar and e.op in ("trace", "matmul", "covariance")
    return is_number and not any(
        x.op == "transpose" and x.args[0].op == "matmul" for x in _chain(e)
    )


def _chain(e: Expr) -> tuple[Expr, ...]:
    return ln.factors_of(e.args[0] if e.op == "trace" else e)


def cycles(e: Expr) -> list[Expr]:
    if e.op != "trace":
        return [e]
    chain = _chain(e)
    return [tidy(ex.trace(ex.matmul(*chain[k:], *chain[:k]))) for k in range(len(chain))]


def mirrored(e: Expr, situation: Situation) -> Expr:
    if e.op == "covariance":
        return ex.covariance(e.args[1], e.args[0], *e.args[2:])
    inside = ln.times(*(flip(x, situation) for x in _chain(e)[::-1]))
    return tidy(ex.trace(inside)) if e.op == "trace" else inside


def transposed(e: Expr, situation: Situation) -> Expr:
    """Return the transpose of a matrix, or a scalar with each of its numbers written backwards."""
    if e.is_scalar:
        return tidy(ln.everywhere(e, lambda x: mirrored(x, situation) if can_turn(x) else None))
    return flip(e, situation)


def _forms(e: Expr, situation: Situation) -> list[Expr]:
    """List the ways to write a number, without citing what they rest on."""
    if e not in situation.forms:
        cited = len(situation.cited)
        situation.forms[e] = cycles(e) + cycles(mirrored(e, situation))
        del situation.cited[cited:]
    return situation.forms[e]


def loose(line: Expr, situation: Situation) -> str:
    """Return a key that is blind to cycling, and to transposing a number."""

    def least(e: Expr) -> Expr | None:
        if not can_turn(e):
            return None
        e = tidy(with_operands(e, [ln.everywhere(a, least) for a in e.args]))
        forms = _forms(e, situation) if can_turn(e) else [e]
        return min((x for x in forms if x.op == e.op), key=key, default=e)

    return key(tidy(ln.everywhere(line, least)))


def _preferred(e: Expr, line: Expr, may_flip: bool, situation: Situation) -> Iterator[Expr]:
    """Yield better ways to write a number: one that cancels, has dX last, or matches another."""
    is_in_goal = situation.goal and any(_like_one_in(situation.goal, e, situation))
    for other in () if may_flip and is_in_goal else cycles(e)[1:]:  # That need not cancel first.
        if other.op != "trace" or situation.shortened(other) != other:
            yield other
    moving = [x for x in _chain(e) if any(p.op == "differential" for p in ln.parts_of(x))]
    if len(moving) == 1 and [x.op for x in ln.parts_of(moving[0])] in _DX:
        upright = [
            x for x in _forms(e, situation) if any(a.op == "differential" for a in _chain(x))
        ]
        yield from (x for x in upright if _chain(x)[-1].op == "differential")
        yield from upright
    yield from sorted(_like_one_in(line, e, situation), key=_awkwardness)


def _awkwardness(e: Expr) -> tuple[int, int]:
    turned = [x.args[0].op for x in ln.parts_of(e) if x.op == "transpose"]
    return turned.count("differential"), len(turned)


def _like_one_in(line: Expr, e: Expr, situation: Situation) -> Iterator[Expr]:
    keys = set(map(key, _forms(e, situation)))
    return (x for x in ln.parts_of(line) if can_turn(x) and key(x) in keys)


def _towards(e: Expr, wanted: Expr | None, may_flip: bool, situation: Situation) -> Expr | None:
    """Cycle a number to the form wanted or, if `may_flip` and that is needed, transpose it."""
    if wanted is None or key(wanted) == key(e):
        return None
    is_cycle = key(wanted) in map(key, cycles(e))
    if may_flip:
        return None if is_cycle else mirrored(e, situation)
    if is_cycle and wanted.op != e.op:
        situation.cited.append(Citation("a number is its own trace"))
    return wanted if is_cycle else None


def _turning(may_flip: bool, op: str, target: Expr | None = None) -> Rewrite:
    """Return the rewriting of traces or of other numbers, towards those of a target if any."""

    def rewrite(line: Expr, situation: Situation) -> Expr:
        def change(e: Expr) -> Expr | None:
            if may_flip and e.op == op == "trace" and e.args[0].op == "transpose" and not target:
                return ex.trace(e.args[0].args[0])
            if not can_turn(e) or (e.op == "trace") != (op == "trace"):
                return None
            cited = len(situation.cited)
            better = (
                _like_one_in(target, e, situation)
                if target
                else _preferred(e, line, may_flip, situation)
            )
            wanted = next(better, None)
            del situation.cited[cited:]
            return _towards(e, wanted, may_flip, situation)

        return ln.everywhere(line, change)

    return rewrite


def aimed(rule: Rule, target: Expr) -> Rule:
    """Return one of the three rules below, turning each number into its like in the target."""
    return rule(_turning(rule is not cycle, "matmul" if rule is flip_number else "trace", target))


_CYCLE, _INSIDE, _NUMBER = "cycle the trace", "transpose inside the trace", "transpose a number"


cycle = Rule(_CYCLE, places.TRACE, f"{_TR}(A B C) = {_TR}(C A B)", "A, B, C : n x n", back=_CYCLE)(
    _turning(False, "trace")
)
flip_trace = Rule(_INSIDE, places.TRACE, rf"{_TR}(A^\top) = {_TR}(A)", "A : n x n", back=_INSIDE)(
    _turning(True, "trace")
)
flip_number = Rule(
    _NUMBER, places.TRANSPOSES, r"dx^\top a = a^\top dx", "a, x : n x 1", back=_NUMBER
)(_turning(True, "matmul"))


@Rule(
    "use that only 0 is its own negative",
    places.TRANSPOSES,
    r"x^\top K x = 0",
    r"K : n x n; K^\top = -K; x : n x 1",
    "trace matmul",
)
def skew(e: Expr, situation: Situation) -> Expr | None:
    if not (situation.givens.hypotheses and can_turn(e)):
        return None
    turned = mirrored(e, situation)
    negative = ln.times(ex.number(-1), situation.shortened(turned))
    if not (can_turn(negative) and key(negative) in map(key, cycles(e))):
        return None
    chain = " = ".join(map(to_latex, [e, turned, ln.times(ex.number(-1), e)]))
    situation.cited.append(Citation(f"transposing gives ${chain}$"))
    return ex.number(0)
