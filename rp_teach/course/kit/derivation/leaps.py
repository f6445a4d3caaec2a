"""Whether one step does all the work that a question asks for, and leaves the rest as ornament."""

from collections import Counter
from math import prod

from rp_teach.checker import Expr
from rp_teach.course.kit.derivation.likeness import Likeness, Line
from rp_teach.course.kit.derivation.links import Link

# A step that does one of these shows some working, but a leap needs more to be one.
_CHORES = ("definitions", "brackets")
_CARRY_SUMS = ("scale", "transpose")


def is_leap(link: Link, start: Line, finish: Line, like: Likeness) -> bool:
    """Say whether a step arrives at the finish by two kinds of work at once, and all of each.

    Its proof shows whether it draws on the givens. Its two lines show the other kinds.
    """
    needed = _load(start, like) - _load(finish, like)
    kinds = len({kind for kind, _ in needed} - set(_CHORES)) + link.needs_facts
    return (
        len(start) == 1
        and kinds >= 2
        and any(
            needed <= _load(before, like) - _load(finish, like)
            and _lands(before, after, finish, like)
            for before, after in [(link.before, link.after), (link.after, link.before)]
        )
    )


def _lands(before: Line, after: Line, finish: Line, like: Likeness) -> bool:
    """Say whether a line is the finish but for a tidy-up, and shows no terms that led there."""
    if len(after) != len(finish) or like.multiplied_out(after[0], before[0], finish[0]):
        return False
    return like.loose_key(after) == like.loose_key(finish) or (
        like.expansion(after, opened=True) == like.expansion(finish, opened=True)
    )


def _load(line: Line, like: Likeness) -> Counter[tuple[str, str]]:
    """Count what there is left to do in a line, by its kind and the name that it concerns."""
    load: Counter[tuple[str, str]] = Counter()
    nodes = [node for side in line for node in like.written(side)]
    inner = {part for node in nodes if node.op == "matmul" for part in node.args}
    for node in nodes:
        if node.op == "matmul" and node not in inner:
            sums = [count for factor in _factors(node) if (count := _terms(factor)) > 1]
            load["multiplying out", ""] += prod(sums) if len(sums) > 1 else 0
            load["brackets", ""] += len(sums)
        elif node.op == "kron":
            load["Kronecker products", ""] += 1
        elif node.op == "named":
            load["definitions", node.data] = 1
        elif node.op in ("differential", "gradient"):
            # These are not counted: splitting a sum would double them, and it does nothing.
            inside = like.written(node.args[0])
            load["product rule", ""] |= any(n.op in ("matmul", "inverse") for n in inside)
            load["chain rule", ""] |= any(n.op == "named" for n in inside)
    return +load


def _factors(e: Expr) -> list[Expr]:
    return [f for part in e.args for f in _factors(part)] if e.op == "matmul" else [e]


def _terms(e: Expr) -> int:
    if e.op in _CARRY_SUMS:
        return _terms(e.args[-1])
    return sum(map(_terms, e.args)) if e.op == "add" and not e.is_scalar else 1
