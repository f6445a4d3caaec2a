"""The usual slips, as small changes to an expression."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations

from rp_teach.checker.read import to_latex
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.expr import Expr, ShapeError

SIDE = "the whole side"  # whoever knows which side it is puts that in


@dataclass(frozen=True)
class Place:
    """A subexpression, and the way down to it from a whole side."""

    node: Expr
    above: tuple[tuple[Expr, int], ...] = ()

    @property
    def parent(self) -> str:
        return self.above[-1][0].op if self.above else ""

    @property
    def is_term(self) -> bool:
        return self.parent in ("", "add")

    def replaced(self, new: Expr) -> Expr:
        """Return the whole side with `new` in this place. Raise ShapeError if it does not fit."""
        for node, k in reversed(self.above):
            args = (*node.args[:k], new, *node.args[k + 1 :])
            new = ex.power(new, node.data) if node.op == "power" else getattr(ex, node.op)(*args)
        return new


def places(side: Expr) -> Iterator[Place]:
    """Yield every place, outermost first. A definition is not the step's to change."""
    queue = [Place(side)]
    for place in queue:
        yield place
        node = place.node
        inside = {"named": (), "gradient": node.args[:1]}.get(node.op, node.args)
        queue += [Place(arg, (*place.above, (node, k))) for k, arg in enumerate(inside)]


# A change is what goes in the place, and words for it that are written only if it is wanted.
Change = tuple[Expr, Callable[[], str]]


def times(factor: Expr, term: Expr) -> Expr:
    """Multiply a term, keeping a minus sign in front and two numbers as one."""
    if term.op == "scale" and term.args[0].op == "number":
        number, rest = term.args
        if factor.op != "number":
            return ex.scale(number, ex.scale(factor, rest))
        product = number.data * factor.data
        return rest if product == 1 else ex.scale(ex.number(product), rest)
    return ex.scale(factor, term)


def term_name(place: Place) -> str:
    if not place.above:
        return SIDE
    return f"the term ${to_latex(place.node).removeprefix('-')}$"


def _instead(old: Expr, new: Expr, what: str) -> Change:
    return new, lambda: f"{what}: true with ${to_latex(new)}$ in place of ${to_latex(old)}$"


BRACKETS = "Check the brackets"


def scopes(place: Place) -> Iterator[Change]:
    """Let an operator that opens a product take in the whole of it: d(AB) for (dA)B."""
    node = place.node
    if node.op not in ("matmul", "scale"):
        return
    first, *rest = node.args
    if first.op == "transpose" and first.args[0].op == "differential":
        first = ex.differential(ex.transpose(first.args[0].args[0]))
    if first.op in ("differential", "trace", "det", "vec"):
        (inner,) = first.args
        with suppress(ShapeError):
            product = (
                ex.scale(inner, *rest)
                if inner.is_scalar and len(rest) == 1
                else ex.matmul(inner, *rest)
            )
            yield _instead(node, getattr(ex, first.op)(product), BRACKETS)


def transposes(place: Place) -> Iterator[Change]:
    node = place.node
    if node.op == "transpose":
        yield _instead(node, node.args[0], "Drop a transpose")
    elif not node.is_scalar and place.parent != "transpose" and node.op not in ("scale", "colsp"):
        yield _instead(node, ex.transpose(node), "Add a transpose")


def signs(place: Place) -> Iterator[Change]:
    if place.is_term and place.node.op != "colsp":
        words = "Check a sign: true if {} changes sign"
        yield times(ex.number(-1), place.node), lambda: words.format(term_name(place))


def swaps(place: Place) -> Iterator[Change]:
    node, what = place.node, "Swap the order of factors"
    if node.op == "kron":
        yield _instead(node, ex.kron(*reversed(node.args)), what)
    elif node.op == "matmul":
        orders = []
        for i, j in sorted(combinations(range(len(node.args)), 2), key=lambda p: p[1] - p[0]):
            order = list(node.args)
            order[i], order[j] = order[j], order[i]
            orders.append(order)
        for order in orders + [list(reversed(node.args))] * (len(node.args) > 3):
            with suppress(ShapeError):
                yield _instead(node, ex.matmul(*order), what)


def exponents(place: Place) -> Iterator[Change]:
    node, is_square = place.node, place.node.shape[0] == place.node.shape[1]
    if node.op == "inverse":
        yield _instead(node, node.args[0], "Drop an inverse")
    elif node.op in ("variable", "named", "add", "det") and is_square and place.parent != "inverse":
        yield _instead(node, ex.inverse(node), "Add an inverse")
    if node.is_scalar and node.op in ("variable", "number", "det") and place.above:
        dets = [part.args[0] for part in place.above[0][0].walk() if part.op == "det"]
        for letter in sorted({letter for A in dets for letter in A.shape[0].letters}):
            yield _instead(node, ex.size_power(node, ex.size(letter)), "Add a power")
