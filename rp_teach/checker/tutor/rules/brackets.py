"""Sums in products, and defined names."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import product

from rp_teach.checker.limits import check_size
from rp_teach.checker.printing import relation_to_latex
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.claims import Relation
from rp_teach.checker.terms.expr import Expr, with_operands
from rp_teach.checker.terms.structure import defined_in
from rp_teach.checker.tutor import lines as ln
from rp_teach.checker.tutor.lines import key, signed, term_of, terms_of, tidy, times, total
from rp_teach.checker.tutor.records import Citation, Rule, Situation
from rp_teach.checker.tutor.rules import places
from rp_teach.checker.tutor.rules.traces import loose, trace_of_sum

SQUARE = "A, B, C, D : n x n"
_PLAIN = ("variable", "named", "ones", "transpose", "inverse")
_SPREAD = "scale matmul kron hadamard vec diag entry"


@Rule("collect like terms", places.BRACKETS, "2A + B - 3A = B - A", SQUARE, "add")
def collect(e: Expr, situation: Situation) -> Expr | None:
    groups = defaultdict(list)
    for term in e.args:
        groups[signed(term)[1]].append(term)
    if len(groups) == len(e.args):
        return None
    shares = {x[0]: sum(signed(term)[0] for term in x) / signed(x[0])[0] for x in groups.values()}
    return total((times(ex.number(share), term) for term, share in shares.items()), e.shape)


def is_kept(e: Expr, situation: Situation) -> bool:
    return any(signed(e)[1] == signed(x)[1] for x in situation.kept)


def _spread(e: Expr, opens: Callable[[Expr], bool]) -> Expr | None:
    is_product = e.op in ("scale", "matmul")
    term = term_of(e) if e.op == "scale" else ln.Term(factors=e.args)
    parts = [*term.scalars, *term.factors]
    choices = [a.args if a.op == "add" and opens(a) else (a,) for a in parts]
    if all(len(x) == 1 for x in choices):
        return None
    check_size(terms=200 * len(terms := list(product(*choices))))
    if not is_product:
        return ex.add(*(with_operands(e, x) for x in terms))
    unit = [] if term.factors or e.is_scalar else [ex.identity(e.shape[0])]
    return total((times(ex.number(term.number), *x, *unit) for x in terms), e.shape)


@Rule(
    "multiply out",
    places.BRACKETS,
    "A(B + C) = AB + AC",
    SQUARE,
    _SPREAD,
    "factor out",
    trace_of_sum,
)
def multiply_out(e: Expr, situation: Situation) -> Expr | None:
    return _spread(e, lambda a: not is_kept(a, situation))


@multiply_out
def multiply_out_differentials(e: Expr, situation: Situation) -> Expr | None:
    return _spread(e, ln.has_differential)


def occurrences(e: Expr, wanted: tuple[Expr, ...]) -> Iterator[Callable[[Expr], Expr]]:
    """Yield, for each place in a term where these factors stand, a way to put in something else."""
    factors = ln.factors_of(e)
    for k in ln.runs(factors, wanted):
        yield lambda new, k=k: ln.spliced(factors, k, len(wanted), new)  # type: ignore[misc]
    if e.op in ("scale", "matmul", "trace", "vec", "kron"):
        for k, operand in enumerate(e.args):
            is_factor = e.op == "matmul" and operand.op != "kron"
            for put in () if is_factor else occurrences(operand, wanted):
                yield (
                    lambda new, k=k, put=put: tidy(  # type: ignore[misc]
                        with_operands(e, [*e.args[:k], put(new), *e.args[k + 1 :]])
                    )
                )


def gathered(
    e: Expr, bracket: Expr, new: Expr, situation: Situation
) -> Iterator[tuple[Expr, Expr]]:
    """Find terms of a sum that are a bracket multiplied out. Put `new` for the bracket.

    Yield the term that this makes, and the whole sum.
    """
    own = {loose(term, situation): k for k, term in enumerate(e.args)}
    for term, summand in product(e.args, terms_of(bracket)):
        part = term_of(summand)
        if bracket.is_scalar:
            puts: list[Callable[[Expr], Expr]] = [lambda x, term=term: times(x, term)]  # type: ignore[misc]
            share = ln.reciprocal(summand)
        else:
            puts, share = [*occurrences(term, part.factors)], ln.reciprocal(part.coefficient)
        for put in puts:
            group = (situation.shortened(times(share, put(x))) for x in terms_of(bracket))
            found = {own.get(loose(x, situation), -1) for x in group}
            if -1 not in found and len(found) == len(bracket.args):
                made = times(share, put(new))
                rest = (
                    made if k == min(found) else x
                    for k, x in enumerate(e.args)
                    if k not in found - {min(found)}
                )
                yield made, total(rest, e.shape)


@Rule("factor out", places.BRACKETS, "AB + AC = A(B + C)", SQUARE, "add", "multiply out")
def factor_as_in_goal(e: Expr, situation: Situation) -> Expr | None:
    for bracket in (x for x in situation.kept if x.op == "add" and not is_kept(e, situation)):
        mirror = situation.shortened(total(map(tidy, _transposes(bracket)), bracket.shape[::-1]))
        for pattern, new in (bracket, bracket), (mirror, tidy(ex.transpose(bracket))):
            for _, whole in gathered(e, pattern, new, situation) if pattern.op == "add" else ():
                if key(whole) != key(e):
                    return whole
    return None


def _transposes(e: Expr) -> Iterator[Expr]:
    for term in map(term_of, e.args):
        turned = (x.args[0] if x.op == "transpose" else ex.transpose(x) for x in term.factors[::-1])
        yield term._replace(factors=tuple(turned)).written(e.shape[::-1])


def body(name: Expr) -> Expr:
    return tidy(name.args[0])


def cite_definition(name: Expr, situation: Situation) -> None:
    situation.cited.append(Citation(f"${relation_to_latex(Relation(name, name.args[0]))}$"))


@Rule(
    "recognise a definition",
    places.BRACKETS,
    "ABC = SC",
    f"{SQUARE}; S := AB",
    "add matmul inverse kron",
    "use the definition",
)
def name_as_in_goal(e: Expr, situation: Situation) -> Expr | None:
    for name in (x for x in situation.kept if x.op == "named"):
        formula, found = body(name), None
        part = term_of(formula)
        if key(formula) == key(e):
            found = name
        elif formula.op == "add" == e.op:
            found = next((whole for _, whole in gathered(e, formula, name, situation)), None)
        elif e.op == "matmul" and part.factors[1:]:
            new = times(ln.reciprocal(part.coefficient), name)
            starts = ln.runs(e.args, part.factors)
            found = next((ln.spliced(e.args, k, len(part.factors), new) for k in starts), None)
            if e.is_scalar and e.args[2:] and (e.args[-1], e.args[0]) == part.factors:
                found = ex.trace(times(new, *e.args[1:-1]))
        if found is not None:
            cite_definition(name, situation)
            return found
    return None


@Rule(
    "use the definition",
    places.BRACKETS,
    "SC = (A + B)C",
    f"{SQUARE}; S := A + B",
    back="recognise a definition",
)
def unfold(line: Expr, situation: Situation) -> Expr | None:
    """Open the outermost names, and first those that the goal has no use for."""
    written = dict.fromkeys(x for x in ln.parts_of(line) if x.op == "named")
    names = [x for x in written if x not in situation.kept]
    return _opened(line, _unwanted(names, situation) or names, situation)


@unfold
def unfold_unwanted(line: Expr, situation: Situation) -> Expr | None:
    written = dict.fromkeys(x for x in ln.parts_of(line) if x.op == "named")
    return _opened(line, _unwanted([*written], situation), situation)


def _unwanted(names: list[Expr], situation: Situation) -> list[Expr]:
    wanted = defined_in(situation.goal) if situation.goal else set()
    return [x for x in names if x not in wanted]


def _opened(line: Expr, names: list[Expr], situation: Situation) -> Expr | None:
    inner = defined_in(*(x.args[0] for x in names))
    names = [x for x in names if x not in inner]
    # Square matrices come last, since a small fact about them may spare opening them.
    names = [x for x in names if x.is_scalar or x.shape[0] != x.shape[1]] or names
    for name in names:
        cite_definition(name, situation)
    return ln.everywhere(line, lambda e: e.args[0] if e in names else None) if names else None


@Rule("use a given", places.BRACKETS, "CAB = CD", f"{SQUARE}; AB = D")
def use_given(line: Expr, situation: Situation) -> Expr | None:
    return ln.everywhere(line, situation.by_given)


@Rule(
    "use a side calculation",
    places.BRACKETS,
    "A H H = A H",
    r"A : m x n; X : n x k, full column rank; H := X (X^\top X)^{-1} X^\top",
    "matmul trace",
)
def use_fact(e: Expr, situation: Situation) -> Expr | None:
    if e.op == "trace":
        return situation.by_fact(e) if e.args[0].op == "named" else None
    for length, start in product((2, 3), range(len(e.args))):
        window = e.args[start : start + length]
        ends = [any(x.op == "named" for x in ln.parts_of(window[k])) for k in (0, -1)]
        is_plain = all(x.op in _PLAIN for a in window for x in ln.parts_of(a))
        has_names = (any if length == 2 else all)(ends)
        is_likely = len(window) == length and is_plain and (has_names or length == 2)
        if is_likely and (new := situation.by_fact(times(*window))) is not None:
            return ln.spliced(e.args, start, length, new)
    return None
