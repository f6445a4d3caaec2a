"""Tell a line that lies between the start and the end from the end in disguise.

Simplifying multiplies out, and then crosses out factors. So each term of an honest line is what
is left of a term of the start. Padding, such as "+ P - P" or "times A A^{-1}", brings new terms.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from fractions import Fraction
from itertools import accumulate
from operator import add

from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.tutor import lines as ln
from rp_teach.checker.tutor.rules import brackets, inverses, transposes
from rp_teach.checker.tutor.stepper import Stepper

_SPREADING = (
    transposes.symmetry,
    transposes.transpose,
    inverses.inverse_of_product,
    brackets.multiply_out,
    brackets.unfold,
)


def is_on_the_way(start: Expr, line: Expr, end: Expr, stepper: Stepper) -> bool:
    path = [start, *(move.after for move in stepper.path(start))]
    if ln.key(line) in map(ln.key, path):
        return True
    own, wanted = (Counter(map(ln.key, _terms(x))) for x in (line, end))
    if ln.key(start) in own:
        return False
    known = _coefficients(path)
    raw = [_word(x) for x in _terms(stepper.end(start, _SPREADING))]

    def is_left_over(term: Expr) -> bool:
        return any(_is_among(own, word) for own in _turns(_word(term), term) for word in raw)

    def is_unfinished(term: Expr) -> bool:
        return stepper.shortened(term) != term

    def fits_opened(term: Expr) -> bool:
        """A term with a defined name may be one that the path writes out, or the other way."""
        if all(x.op != "named" for x in ln.parts_of(term)):
            return False
        opened, *others = _terms(stepper.end(term, _SPREADING))
        numbers = _coefficients([stepper.end(x, _SPREADING) for x in path])[_word(opened)]
        return not others and ln.term_of(opened).number in numbers

    def fits(term: Expr) -> bool:
        if _word(term) in known:
            return ln.term_of(term).number in known[_word(term)] or fits_opened(term)
        return is_unfinished(term) and (is_left_over(term) or fits_opened(term))

    spread = _terms(stepper.end(line, _SPREADING))
    # If it newly has the end's terms, its others come to nothing.
    has_end = bool(wanted) and wanted <= own and not wanted <= Counter(map(ln.key, _terms(start)))
    if len(spread) > len(_terms(line)) and all(map(is_left_over, spread)):
        return not has_end and any(map(is_unfinished, spread))
    is_known = all(_word(x) in known for x in _terms(line))
    return all(map(fits, _terms(line))) and (is_known or not has_end)


def _coefficients(lines: list[Expr]) -> dict[tuple[str, ...], set[Fraction]]:
    """Return the numbers that each product has in these lines, and that like terms add up to."""
    found: dict[tuple[str, ...], set[Fraction]] = defaultdict(set)
    for terms in map(_terms, lines):
        for word in set(map(_word, terms)):
            numbers = [ln.term_of(x).number for x in terms if _word(x) == word]
            found[word] |= {*numbers, *accumulate(numbers), *map(add, numbers, numbers[1:])}
    return found


def _terms(e: Expr) -> tuple[Expr, ...]:
    """List the terms of a line, or of the bracket of which it is a multiple."""
    factors = ln.term_of(e).factors
    return factors[0].args if [x.op for x in factors] == ["add"] else ln.terms_of(e)


def _word(term: Expr) -> tuple[str, ...]:
    """Return the matrices of a term, in their order. Those of a trace start at a fixed one."""
    _, scalars, factors = ln.term_of(term)
    inside = (x.args[0] if x.op == "trace" else x for x in scalars if x.op in ("trace", "matmul"))
    word = tuple(map(ln.key, factors or [a for x in inside for a in ln.factors_of(x)]))
    return min(_turns(word, term))


def _turns(word: tuple[str, ...], term: Expr) -> list[tuple[str, ...]]:
    """List the orders in which a term may have its matrices: a trace may be cycled."""
    _, scalars, factors = ln.term_of(term)
    is_trace = word and not factors and any(x.op == "trace" for x in scalars)
    return [word[k:] + word[:k] for k in range(len(word))] if is_trace else [word]


def _is_among(wanted: Iterable[str], factors: Iterable[str]) -> bool:
    """Say whether crossing out some factors leaves the wanted ones."""
    rest = iter(factors)
    return all(x in rest for x in wanted)
