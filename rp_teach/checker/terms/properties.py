"""The properties that a variable may be declared to have, in one table."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.claims import Relation
from rp_teach.checker.terms.expr import Expr


@dataclass(frozen=True)
class Property:
    """`ties` tells how the entries are bound: not at all, to a linear space, or to a curved set."""

    implies: tuple[str, ...]
    square: bool
    ties: Literal["free", "flat", "curved"]
    says: Callable[[Expr], Relation] | None  # what it adds to the properties that it implies


def _gram(x: Expr) -> Expr:
    return ex.matmul(ex.transpose(x), x)


def _above_zero(x: Expr) -> Relation:
    return Relation(ex.zero(x.shape), x, "<")


def _below_zero(x: Expr) -> Relation:
    return Relation(x, ex.zero(x.shape), "<")


def _nonsingular(x: Expr) -> Relation:
    return Relation(ex.det(x), ex.number(0), "!=")


# Strongest first: a property stands above all that it implies.
PROPERTIES = {
    "orthogonal": Property(
        ("orthonormal columns", "invertible"),
        True,
        "curved",
        lambda x: Relation(_gram(ex.transpose(x)), ex.identity(x.shape[0])),
    ),
    "orthonormal columns": Property(
        ("full column rank",),
        False,
        "curved",
        lambda x: Relation(_gram(x), ex.identity(x.shape[1])),
    ),
    "positive": Property(("nonzero",), True, "free", _above_zero),
    "positive definite": Property(
        ("positive semidefinite", "invertible"), True, "flat", _above_zero
    ),
    "negative definite": Property(
        ("negative semidefinite", "invertible"), True, "flat", _below_zero
    ),
    "positive semidefinite": Property(
        ("symmetric",), True, "flat", lambda x: Relation(ex.zero(x.shape), x, "<=")
    ),
    "negative semidefinite": Property(
        ("symmetric",), True, "flat", lambda x: Relation(x, ex.zero(x.shape), "<=")
    ),
    "diagonal": Property(
        ("symmetric",), True, "flat", lambda x: Relation(x, ex.diag(ex.diagonal(x)))
    ),
    "invertible": Property(("full column rank",), True, "free", _nonsingular),
    "idempotent": Property((), True, "curved", lambda x: Relation(ex.matmul(x, x), x)),
    "full column rank": Property((), False, "free", lambda x: _nonsingular(_gram(x))),
    "nonzero": Property((), False, "free", lambda x: Relation(x, ex.zero(x.shape), "!=")),
    "symmetric": Property((), True, "flat", lambda x: Relation(ex.transpose(x), x)),
    "constant": Property((), False, "free", None),
    "random": Property((), False, "free", None),
}
CURVED = frozenset(name for name, about in PROPERTIES.items() if about.ties == "curved")
FLAT = frozenset(name for name, about in PROPERTIES.items() if about.ties == "flat")


def implied_by(names: Iterable[str]) -> frozenset[str]:
    """Return these properties with all that they imply."""
    found = set(names)
    for name, about in PROPERTIES.items():
        found.update(about.implies if name in found else ())
    return frozenset(found)


def strongest(names: frozenset[str]) -> list[str]:
    """Leave out the properties that the others imply."""
    weaker = implied_by(weak for name in names for weak in PROPERTIES[name].implies)
    return [name for name in PROPERTIES if name in names - weaker]
