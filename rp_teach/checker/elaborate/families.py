"""Which declared names are families, such as x_i under a sum over i, and what their ranges are.

A family starts with a size letter of its own as its range. The first sum or entry that shows what
the range is raises `ReadAgain`, and reading starts again with that size put in.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from itertools import chain, permutations
from typing import TypeVar

from rp_teach.checker.elaborate.choices import ReadAgain
from rp_teach.checker.elaborate.names import (
    Stem,
    as_name,
    is_declared,
    is_index,
    letters_in,
    names_in,
    names_of,
    names_within,
    spell,
    stems,
    without_index,
)
from rp_teach.checker.elaborate.sizes import (
    resized,
    resized_relation,
    substituted,
    with_size_letters,
)
from rp_teach.checker.operators.dependence import LETTER
from rp_teach.checker.syntax import notation
from rp_teach.checker.syntax import tree as t
from rp_teach.checker.syntax.errors import ambiguous, unread
from rp_teach.checker.syntax.scripts import script_parts
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.claims import Givens, Relation
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import Size
from rp_teach.checker.terms.structure import free_indices, inner_first

Result = TypeVar("Result")


def rebuilt(givens: Givens, done: dict[Expr, Expr], sizes: dict[str, Size]) -> Givens:
    """Return the givens with some subexpressions and some size letters replaced."""

    def anew(expr: Expr) -> Expr:
        return resized(expr, sizes, done)

    def both(relation: Relation) -> Relation:
        return resized_relation(relation, sizes, done)

    return replace(
        givens,
        declarations={
            name: replace(
                old,
                variable=resized(old.variable, sizes, {}),
                ranges=tuple(substituted(size, sizes) for size in old.ranges),
            )
            for name, old in givens.declarations.items()
        },
        definitions={name: both(old) for name, old in givens.definitions.items()},
        hypotheses=tuple(map(both, givens.hypotheses)),
        general=tuple((quantifier, both(x)) for quantifier, x in givens.general),
        normals=tuple(
            replace(x, variable=anew(x.variable), mean=anew(x.mean), variance=anew(x.variance))
            for x in givens.normals
        ),
        open_ranges=givens.open_ranges - sizes.keys(),
    )


def with_ranges(read: Callable[[Givens], Result], givens: Givens) -> Result:
    """Return `read(givens)`, with the ranges and the names that it finds put into the givens."""
    while True:
        try:
            return read(givens)
        except ReadAgain as request:
            givens = request.change(givens)


def limits_of(sign: t.Prefix) -> tuple[t.Node | None, tuple[str, ...]]:
    """Part what stands under a sum into its range, and the two indices of a closing j != i."""
    below = sign.below
    if not (isinstance(below, t.Bracket) and below.separators[-1] == r"\neq"):
        return below, ()
    *signs, joiner, _ = (",", *below.separators)
    if joiner not in (",", ";", ":", r"\mid"):
        return below, ()
    rest = replace(below, items=below.items[:-2], separators=tuple(signs[1:]))
    return rest if rest.separators else below.items[0], tuple(map(spell, below.items[-2:]))


def start_of(sign: t.Prefix) -> str:
    """Return the lower limit of a sum as it was typed, or "" if it has none."""
    below = limits_of(sign)[0]
    if not isinstance(below, t.Bracket) or set(below.separators) == {","}:
        return ""
    return spell(below.items[0 if below.separators[0] == r"\le" else -1])


def starts_in(*trees: t.Node) -> set[str]:
    return {start_of(x) for x in t.walk(*trees) if isinstance(x, t.Prefix) and x.op == r"\sum"}


def indices_of(sign: t.Prefix, term: t.Node | None = None) -> list[str]:
    """Return the letters under a sum. If it has none, they are the usual ones that its term has."""
    below = limits_of(sign)[0]
    if below is None:
        scripts = (
            [x.index for x in t.walk(term) if isinstance(x, t.Name | t.Subscript)] if term else []
        )
        parts = [part for script in scripts for part in script_parts(script)]
        return [x for x in dict.fromkeys(parts) if x in notation.INDEX_LETTERS]
    items: Sequence[t.Node] = [below]
    if isinstance(below, t.Bracket):
        is_between = below.separators[0] == r"\le"
        items = below.items[is_between : None if set(below.separators) == {","} else -1]
    letters = [
        x for item in items for x in (item.factors if isinstance(item, t.Product) else [item])
    ]
    return (
        [x.name for x in letters if isinstance(x, t.Name)]
        if all(isinstance(x, t.Name) for x in letters)
        else []
    )


def check_hidden(running: Collection[str], *terms: Expr) -> None:
    """Refuse a name such as x_{t+1} while t runs, since it would stay the same for every t."""
    nodes = inner_first(*terms) if running else []
    families = {node.args[0] for node in nodes if node.op == "member"}
    for node in nodes:
        if node.op in ("variable", "named") and node.data != "?":
            shown = as_name(node.data).argument if node in families else node.data
            hidden = letters_in(shown).intersection(running)
            if hidden and hidden - {x.data for x in free_indices(node)}:
                raise unread(f"a name such as {node.data} while its {min(hidden)} is an index")


def _uses(trees: Sequence[t.Node], names: frozenset[str]) -> tuple[set[str], set[Stem]]:
    """Return the letters that the trees use as indices, and the stems that they put them on."""
    nodes = list(t.walk(*trees))
    sums = [x for x in nodes if isinstance(x, t.Prefix) and x.op in (r"\sum", "sum")]
    letters = {letter for x in sums for letter in indices_of(x)}
    letters |= {p for x in sums for p in limits_of(x)[1] if is_index(p) and p not in names}
    used = [x for tree in trees for x in names_within(tree, names)]
    if any(x.below is None for x in sums):
        letters |= {p for x in used for p in script_parts(x.index)} & notation.INDEX_LETTERS - names
    others = letters | notation.INDEX_LETTERS
    others |= {"1"} if any(isinstance(x, t.Dots) for x in nodes) else set()
    varied = set()
    entries = [t.Name("", x.index) for x in nodes if isinstance(x, t.Subscript)]
    for node in (x for x in used + entries if x.name not in names):
        is_entry = without_index(node).name in {*names, "", "e", r"\delta"}
        for stem, parts in stems(node):
            if is_entry and stem[1] == "?":
                letters.update(p for p in parts if is_index(p) and p not in names)
            elif others.intersection(parts):
                varied.add(stem)
    return letters, varied


def _with_families(givens: Givens, trees: Sequence[t.Node], defined: Iterable[str]) -> Givens:
    """Make a family of each declared name whose script these trees, or the givens, vary."""
    names = names_of(givens).union(defined)
    letters, varied = _uses(trees, names)
    letters |= givens.indices
    if not letters and not varied:
        return givens
    for name in sorted(names):  # y_j makes an index of the i in y_i, and so does t in x_{it}.
        for stem, parts in stems(as_name(name)):
            if stem in varied or (name in givens.declarations and letters.intersection(parts)):
                letters.update(p for p in parts if is_index(p) and p not in names)
    declarations, members, ranges = dict(givens.declarations), {}, set[str]()
    first: dict[Stem, str] = {}
    for name, declaration in givens.declarations.items():
        for stem, parts in stems(as_name(name)):
            is_free = all(
                is_index(p) and (p in letters or not is_declared(p, givens)) for p in parts
            )
            if not is_free or not (stem in varied or letters.intersection(parts)):
                continue
            family = declarations[first.setdefault(stem, name)]
            if not family.ranges:
                own = ["n" + t.subscript(stem[0] + (f",{p}" if parts[1:] else "")) for p in parts]
                family = replace(family, ranges=tuple(map(Size.of, own)))
                declarations[first[stem]] = family
                ranges.update(own)
            if (family.variable.shape, family.properties, len(family.ranges)) != (
                (declaration.variable.shape, declaration.properties, len(parts))
            ):
                raise ambiguous(f"{first[stem]} and {name} are one family: declare them alike")
            if not declaration.ranges:
                units = map(e.unit, parts, family.ranges)
                members[declaration.variable] = e.member(family.variable, *units)
            if first[stem] != name:
                del declarations[name]
            break
    if any(variable.data in group for group in givens.independent for variable in members):
        raise ambiguous("the checker does not read independence between members of a family")
    givens = replace(givens, declarations=declarations, indices=frozenset(letters))
    givens = replace(givens, open_ranges=givens.open_ranges | ranges)
    if not members:
        return givens
    givens = _with_shared_ranges(rebuilt(givens, members, {}))
    for relation in (*givens.hypotheses, *givens.definitions.values()):
        check_hidden({x.data for x in free_indices(*relation.sides)}, *relation.sides)
    return givens


def _with_shared_ranges(givens: Givens) -> Givens:
    """Give one range to families that one index runs over in a given, as i does in u_i = x_i."""
    groups: list[Sequence[Expr]] = [(x.variable, x.mean, x.variance) for x in givens.normals]
    groups += [x.sides for x in (*givens.hypotheses, *givens.definitions.values())]
    for a, b in (pair for group in groups for pair in permutations(free_indices(*group), 2)):
        if a.data == b.data and str(a.shape[0]) in givens.open_ranges:
            return _with_shared_ranges(rebuilt(givens, {}, {str(a.shape[0]): b.shape[0]}))
        if a.data == b.data and str(b.shape[0]) not in givens.open_ranges:
            raise ambiguous(f"{a.data} has two ranges in one given")
    return givens


def extended(givens: Givens, trees: Sequence[t.Node], defined: Iterable[str] = ()) -> Givens:
    """Return the givens with the sizes, the families and the moments' subscripts in some trees."""
    nodes = list(t.walk(*trees))
    givens = with_size_letters(givens, trees)
    has_scripts = any(getattr(x, "index", "") or getattr(x, "mark", "") for x in nodes)
    if not has_scripts and not any(isinstance(x, t.Prefix) and "sum" in x.op for x in nodes):
        return givens
    moments = [x for x in nodes if isinstance(x, t.Name) and x.letter in notation.MOMENTS]
    laws = {
        x.index
        for x in moments
        if not is_declared(x.name, givens) and not is_declared(x.letter, givens)
    }
    laws |= {
        x.index for x in nodes if isinstance(x, t.Prefix) and x.op in notation.MOMENT_OPERATORS
    }
    laws |= {
        x.index
        for x in nodes
        if isinstance(x, t.Subscript) and getattr(x.base, "opening", "") == r"\langle"
    }
    laws = set(givens.laws) | laws - {"", "F"}
    letters = frozenset(LETTER.findall(" ".join(chain(laws, *map(names_in, laws)))))
    givens = replace(givens, laws=frozenset(laws), law_letters=letters)
    givens = replace(givens, starts=givens.starts | starts_in(*trees))
    return _with_families(givens, trees, defined)
