"""What an expression contains: its variables, its size letters and its degree."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import TypeVar

from rp_teach.checker.terms.claims import Relation
from rp_teach.checker.terms.expr import CALL_DEGREE, Expr, with_operands
from rp_teach.checker.terms.sizes import Size

T = TypeVar("T")
NOT_POLYNOMIAL = 1_000


def nodes(equations: Iterable[Relation]) -> Iterator[Expr]:
    for equation in equations:
        yield from equation.left.walk()
        yield from equation.right.walk()


def inner_first(*roots: Expr) -> list[Expr]:
    """List the distinct subexpressions, each after its own operands."""
    found: dict[Expr, None] = {}

    def visit(e: Expr) -> None:
        if e not in found:
            for operand in e.args:
                visit(operand)
            found[e] = None

    for root in roots:
        visit(root)
    return list(found)


def rewritten(root: Expr, rule: Callable[[Expr], Expr]) -> Expr:
    """Apply a rule to every subexpression, after it has been applied to the operands."""
    done: dict[Expr, Expr] = {}
    for e in inner_first(root):
        done[e] = rule(with_operands(e, [done[operand] for operand in e.args]))
    return done[root]


def connected(start: Iterable[T], groups: Collection[set[T]]) -> set[T]:
    """Return what can be reached from `start` through groups that overlap."""
    found = set(start)
    while more := [group for group in groups if group & found and group - found]:
        found = found.union(*more)
    return found


def replaced(e: Expr, new: Mapping[Expr, Expr]) -> Expr:
    """Put in new subexpressions, all at once. A sum keeps the index that it binds."""
    done: dict[Expr, Expr] = dict(new)

    def visit(node: Expr) -> Expr:
        if node not in done:
            if node.op == "sum" and node.args[1] in new:
                done[node] = replaced(node, {a: b for a, b in new.items() if a != node.args[1]})
            else:
                done[node] = with_operands(node, [visit(operand) for operand in node.args])
        return done[node]

    return visit(e)


def free_indices(*roots: Expr) -> list[Expr]:
    """Return the units whose index letter no sum binds."""
    free: dict[Expr, dict[Expr, None]] = {}
    for e in inner_first(*roots):
        own = [e] if e.op == "unit" and isinstance(e.data, str) else []
        free[e] = dict.fromkeys(own + [index for a in e.args for index in free[a]])
        if e.op == "sum":
            del free[e][e.args[1]]
    return list({index: None for root in roots for index in free[root]})


def variables(*equations: Relation) -> list[str]:
    """Return the variables' names in order of appearance."""
    return list(dict.fromkeys(node.data for node in nodes(equations) if node.op == "variable"))


def names_in(*expressions: Expr) -> set[str]:
    return {node.data for e in expressions for node in e.walk() if node.op == "variable"}


def letters(expressions: Iterable[Expr]) -> list[str]:
    """Return the size letters of these expressions, without looking inside them."""
    found: set[str] = set()
    for node in expressions:
        found.update(node.shape[0].letters, node.shape[1].letters)
        if node.op == "size":
            found.add(node.data)
    return sorted(found)


def least_sizes(expressions: Iterable[Expr]) -> dict[Size, int]:
    """Return how large sizes must be, without looking inside: n - k is 1, the n of x_5 is 5."""
    found: dict[Size, int] = {}
    for node in expressions:
        least = [(size, 1) for size in node.shape if size.is_difference or not size.terms]
        if node.op == "unit" and isinstance(node.data, int) and node.data > 1:
            least += [(size, node.data) for size in node.shape if size.letters]
        found |= {size: k for size, k in least if k > found.get(size, 0)}
    return found


def defined_in(*roots: Expr) -> set[Expr]:
    """Return the defined names in some expressions, and those inside their definitions."""
    return {part for root in roots for part in root.walk() if part.op == "named"}


def contains(equations: Iterable[Relation], *ops: str) -> bool:
    return any(node.op in ops for node in nodes(equations))


def _measure(equation: Relation, rule: Callable[[Expr, list[int]], int]) -> int:
    """Apply `rule` to each node and its operands' results; return the larger side's."""
    known: dict[int, int] = {}

    def visit(node: Expr) -> int:
        if id(node) not in known:
            known[id(node)] = rule(node, [visit(operand) for operand in node.args])
        return known[id(node)]

    return max(visit(equation.left), visit(equation.right))


def order(equation: Relation) -> int:
    """Return how deeply differentials are nested."""
    return _measure(equation, lambda e, below: max(below, default=0) + (e.op == "differential"))


def degree(equation: Relation, names: Collection[str]) -> int:
    """Return a bound on the degree in these variables together."""

    def rule(node: Expr, below: list[int]) -> int:
        match node.op:
            case "variable":
                return int(node.data in names)
            case "scale" | "matmul" | "kron" | "hadamard":
                return sum(below)
            case "call":
                return sum(below) + (CALL_DEGREE - 1) * below[1]
            case "power":
                return below[0] * node.data
            case "expectation" if not any(below[1:]):
                return below[0]
            case "covariance" if not any(below[2:]):
                return below[0] + below[1]
            case "block" | "entry" | "member" | "sum" | "diag" | "diagonal":
                return max(below)
            case "gradient" | "jacobian":
                return max(below[0] - below[1], 0)
            case "at":
                put = dict(zip((x.data for x in node.args[1::2]), below[2::2], strict=True))
                moving = {*names} - put.keys() | {x for x in put if put[x]}
                return degree(Relation(node.args[0], node.args[0]), moving) * max(1, *put.values())
            case "add" | "named" | "transpose" | "trace" | "vec" | "differential":
                return max(below)
        return NOT_POLYNOMIAL if any(below) else 0

    return _measure(equation, rule)
