"""What an expression contains: its variables, its size letters and its degree."""

from collections.abc import Callable, Collection, Iterable, Iterator

from rp_teach.checker.expr import Equation, Expr

NOT_POLYNOMIAL = 1_000


def nodes(equations: Iterable[Equation]) -> Iterator[Expr]:
    for equation in equations:
        yield from equation.left.walk()
        yield from equation.right.walk()


def variables(*equations: Equation) -> list[str]:
    """Return the variables' names in order of appearance."""
    return list(dict.fromkeys(node.data for node in nodes(equations) if node.op == "variable"))


def letters(expressions: Iterable[Expr]) -> list[str]:
    """Return the size letters of these expressions, without looking inside them."""
    found: set[str] = set()
    for node in expressions:
        found.update(node.shape[0].letters, node.shape[1].letters)
        if node.op == "size":
            found.add(node.data)
    return sorted(found)


def contains(equations: Iterable[Equation], *ops: str) -> bool:
    return any(node.op in ops for node in nodes(equations))


def _measure(equation: Equation, rule: Callable[[Expr, list[int]], int]) -> int:
    """Apply `rule` to each node and its operands' results; return the larger side's."""
    known: dict[int, int] = {}

    def visit(node: Expr) -> int:
        if id(node) not in known:
            known[id(node)] = rule(node, [visit(operand) for operand in node.args])
        return known[id(node)]

    return max(visit(equation.left), visit(equation.right))


def order(equation: Equation) -> int:
    """Return how deeply differentials are nested."""
    return _measure(equation, lambda e, below: max(below, default=0) + (e.op == "differential"))


def degree(equation: Equation, names: Collection[str]) -> int:
    """Return a bound on the degree in these variables together."""

    def rule(node: Expr, below: list[int]) -> int:
        match node.op:
            case "variable":
                return int(node.data in names)
            case "scale" | "matmul" | "kron" | "hadamard":
                return sum(below)
            case "power":
                return below[0] * node.data
            case "gradient":
                return max(below[0] - below[1], 0)
            case "add" | "named" | "transpose" | "trace" | "vec" | "differential":
                return max(below)
        return NOT_POLYNOMIAL if any(below) else 0

    return _measure(equation, rule)
