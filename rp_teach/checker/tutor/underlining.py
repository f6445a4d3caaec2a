"""Print a line, and mark the parts of it that another line lacks."""

from collections import Counter
from itertools import groupby, takewhile

from rp_teach.checker.printing import as_factor, relation_to_latex, to_latex
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.claims import Relation
from rp_teach.checker.terms.expr import Expr, with_operands
from rp_teach.checker.tutor import lines as ln

Line = Expr | Relation
MARK = r"\underline"
_SEEN_INTO = ("trace", "vec", "inverse", "det", "log", "expectation", "kron", "block", "transpose")


def printed(line: Line, beside: Line | None = None) -> str:
    """Return LaTeX for a line, with what differs from the line `beside` it underlined."""
    if isinstance(line, Relation):
        others = beside.sides if isinstance(beside, Relation) else (None, None)
        left, right = (_shown(a, b) for a, b in zip(line.sides, others, strict=True))
        return relation_to_latex(Relation(left, right, line.sign))
    shown = _shown(line, beside if isinstance(beside, Expr) else None)
    return "0" if shown.op == "zero" else to_latex(shown)


def _shown(e: Expr, other: Expr | None) -> Expr:
    return ln.everywhere(_marked(e, other) if other else e, _with_powers)


def _with_powers(e: Expr) -> Expr | None:
    """Write A A as a power. Keep (a - b)'(a - b) a product, which the printer would make a norm."""
    if e.op == "transpose" and e.args[0].op in ("add", "scale", "matmul"):
        return ex.variable(to_latex(ex.transpose(ln.everywhere(e.args[0], _with_powers))), e.shape)
    runs = [(a, len([*run])) for a, run in groupby(e.args)] if e.op == "matmul" else []
    is_letter = [(a.args[0] if a.op == "inverse" else a).op == "variable" for a, _ in runs]
    if not any(k > 1 and fits for (_, k), fits in zip(runs, is_letter, strict=True)):
        return None
    factors = (
        [ex.power(a, k)] if fits else [a] * k for (a, k), fits in zip(runs, is_letter, strict=True)
    )
    return ex.matmul(*(ln.everywhere(a, _with_powers) for run in factors for a in run))


def _key(e: Expr) -> str:
    return ln.key(ln.tidy(e))


def _whole(e: Expr, is_factor: bool = False) -> Expr:
    """Return a stand-in that prints as this part, marked. A minus sign stays outside."""
    if ln.is_zero(e):
        return e
    latex = (as_factor if is_factor else to_latex)(ln.everywhere(e, _with_powers))
    marked = ex.variable(f"{MARK}{{{latex.removeprefix('-')}}}", e.shape)
    return ex.negate(marked) if latex.startswith("-") else marked


def _marked(e: Expr, other: Expr, is_factor: bool = False) -> Expr:
    if _key(e) == _key(other):
        return e
    if "add" in (e.op, other.op) and (e.op == "add" or not is_factor):
        own, others = ln.terms_of(e), ln.terms_of(other)
        shared = Counter(map(_key, own)) & Counter(map(_key, others))
        in_place = {k for k, x in enumerate(own[: len(others)]) if _key(x) == _key(others[k])}
        new, old = (_unshared(terms, shared, in_place) for terms in (own, others))
        if len(new) == len(old):
            marked = {k: _marked(own[k], others[j]) for k, j in zip(new, old, strict=True)}
        else:
            marked = {k: _whole(own[k]) for k in new}
        return ex.add(*(marked.get(k, x) for k, x in enumerate(own))) if own else e
    is_fraction = e.op == "scale" and any(x.op == "inverse" for x in ln.term_of(e).scalars[1:])
    if e.op == "scale" == other.op and _key(e.args[0]) == _key(other.args[0]) and not is_fraction:
        return ex.scale(e.args[0], _marked(e.args[1], other.args[1], True))
    if e.op == "matmul":
        return _marked_factors(e.args, ln.factors_of(other)) or _whole(e, is_factor)
    if e.op == other.op and e.op in _SEEN_INTO and len(e.args) == len(other.args):
        is_tight = e.op in ("inverse", "transpose", "kron")
        if not is_tight or all(
            a.op in ("add", b.op) for a, b in zip(e.args, other.args, strict=True)
        ):
            return with_operands(
                e, [_marked(*pair, is_tight) for pair in zip(e.args, other.args, strict=True)]
            )
    return _whole(e, is_factor)


def _unshared(terms: tuple[Expr, ...], shared: Counter[str], in_place: set[int]) -> list[int]:
    """Of equal terms, those that have kept their place are the shared ones."""
    left, found = shared.copy(), []
    for k, term in sorted(enumerate(terms), key=lambda x: x[0] not in in_place):
        left[_key(term)] -= 1
        found += [k] * (left[_key(term)] < 0)
    return found


def _marked_factors(own: tuple[Expr, ...], others: tuple[Expr, ...]) -> Expr | None:
    def agreeing(a: tuple[Expr, ...], b: tuple[Expr, ...]) -> int:
        return len([*takewhile(lambda x: _key(x[0]) == _key(x[1]), zip(a, b, strict=False))])

    before = agreeing(own, others)
    after = agreeing(own[before:][::-1], others[before:][::-1])
    new, old = (x[before : len(x) - after] for x in (own, others))
    if not new:  # Some factors have cancelled, and nothing stands in their place.
        return None
    if not old:  # Where factors repeat, mark the run that begins or ends with an inverse.
        for k in reversed(range(before + 1)):
            run, rest = own[k : k + len(new)], own[k + len(new) :]
            if own[:k] + rest == others and "inverse" in (run[0].op, run[-1].op):
                before, new, after = k, run, len(rest)
                break
    if len(new) == len(old) == 1:
        middle = _marked(new[0], old[0], True)
    elif len(new) == len(own):
        return None
    else:
        middle = _whole(ex.matmul(*new), is_factor=len(new) == 1)
    return ex.matmul(*own[:before], middle, *own[len(own) - after :])
