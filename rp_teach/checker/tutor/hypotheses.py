"""Turn the equations among the givens into substitutions."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from rp_teach.checker.printing import relation_to_latex
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.claims import Givens, Relation
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.structure import names_in
from rp_teach.checker.tutor import lines as ln
from rp_teach.checker.tutor.lines import key, term_of, terms_of, tidy, times
from rp_teach.checker.tutor.records import Citation


class Substitution(NamedTuple):
    old: Expr
    new: Expr
    source: Citation

    def made_in(self, e: Expr) -> Expr | None:
        if e.op == self.old.op and key(e) == key(self.old):
            return self.new
        if e.op == "matmul" == self.old.op:
            for k in ln.runs(e.args, self.old.args):
                return ln.spliced(e.args, k, len(self.old.args), self.new)
        return None


def substitutions(
    givens: Givens, simplified: Callable[[Expr], Expr], flipped: Callable[[Expr], Expr]
) -> Iterator[Substitution]:
    """Yield each equation as it is written, then multiplied out, and then transposed."""
    stated = [x for x in givens.hypotheses if x.sign == "=" and x.left.op != "colsp"]
    for law in givens.normals:
        x = law.variable
        stated += [
            Relation(ex.expectation(x), law.mean),
            Relation(ex.covariance(x, x), law.variance),
        ]
    for equation in stated:
        words = f"${relation_to_latex(equation)}$"
        left, right = map(tidy, equation.sides)
        plain = simplified(ln.minus(left, right))
        mirror = simplified(flipped(plain))
        found = _solved(ln.minus(left, right), left)
        for k, pair in enumerate([found, _solved(plain, left), _solved(mirror, flipped(left))]):
            # One equation must not be used in both directions.
            is_new = pair and not (k and found and pair[0] in ln.parts_of(found[1]))
            is_new = is_new and not (k and pair and found and pair[0] == found[0])
            is_new = is_new and not (pair and found and pair[0] == ex.transpose(found[0]))
            if pair and is_new and not (k and found and found[0].op == "variable"):
                yield Substitution(*pair, Citation(words + ", transposed" * (k == 2)))


def _solved(difference: Expr, left: Expr) -> tuple[Expr, Expr] | None:
    """Solve for a lone variable on the left, or else for the longest term."""

    def rank(term: Expr) -> tuple[bool, int, bool]:
        others = (x for x in terms_of(difference) if x is not term)
        is_left = ln.signed(term)[1] == ln.signed(left)[1]
        is_alone = is_left and left.op == "variable" and left.data not in names_in(*others)
        return is_alone, ln.weight(bare(term)), is_left

    def bare(term: Expr) -> Expr:
        _, scalars, factors = term_of(term)
        if term.is_scalar:
            return max(scalars, key=ln.weight, default=ex.number(1))
        return ln.Term(factors=factors).written(term.shape)

    longest = max(terms_of(difference), key=rank, default=None)
    if longest is None or not ln.weight(old := bare(longest)):
        return None
    rest = ln.total((x for x in terms_of(difference) if x is not longest), difference.shape)
    share = times(longest, ln.reciprocal(old)) if old.is_scalar else term_of(longest).coefficient
    return old, times(ex.number(-1), ln.reciprocal(share), rest)
