"""Givens as sentences, and which of them bear on a claim."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from rp_teach.checker.printing import relation_to_latex, to_latex
from rp_teach.checker.report.sentence import Sentence
from rp_teach.checker.terms import structure
from rp_teach.checker.terms.claims import Declaration, Givens, Relation
from rp_teach.checker.terms.expr import Expr, function_name
from rp_teach.checker.terms.properties import strongest
from rp_teach.checker.terms.sizes import ONE, SCALAR, Size


def _names(*roots: Expr) -> set[str]:
    """Return the variables, the defined names and the size letters that occur."""
    nodes = structure.inner_first(*roots)
    functions = {function_name(e.args[0]) for e in nodes if e.op == "call"}
    return functions | {e.data for e in nodes if e.op in ("variable", "named", "size")}


def bearing_on(claims: Sequence[Relation], givens: Givens) -> Givens:
    """Keep the givens about the claims' names, and about the names that a hypothesis ties in."""
    sides = [side for claim in claims for side in claim.sides]
    names = _names(*sides) | set(structure.letters(structure.inner_first(*sides)))
    ties = [_names(*hypothesis.sides) for hypothesis in givens.hypotheses]
    ties += [_names(x.variable, x.mean, x.variance) for x in givens.normals]
    names = structure.connected(names, ties)
    return replace(
        givens,
        declarations={name: d for name, d in givens.declarations.items() if name in names},
        definitions={name: d for name, d in givens.definitions.items() if name in names},
        hypotheses=tuple(h for h in givens.hypotheses if _names(*h.sides) & names),
        normals=tuple(x for x in givens.normals if _names(x.variable) & names),
        independent=tuple(group for group in givens.independent if len(names & {*group}) > 1),
    )


def _kind(declaration: Declaration) -> str:
    shape = declaration.variable.shape
    sizes = [f"({n.written(' ')})" if len(n.terms) > 1 else n.written(" ") for n in shape]
    words = "scalar" if shape == SCALAR else "$" + r" \times ".join(sizes) + "$"
    properties = strongest(declaration.properties)
    if shape == SCALAR:
        properties = [p.replace("positive semidefinite", "nonnegative") for p in properties]
        properties = [p.replace("negative semidefinite", "nonpositive") for p in properties]
    elif shape[1] == ONE:
        properties = [p.replace("full column rank", "nonzero") for p in properties]
    return ", ".join([words, *properties])


def stated(givens: Givens) -> tuple[Sentence, ...]:
    """Write out the givens as they were read. Names that are declared alike share a sentence."""
    alike: dict[str, list[str]] = {}
    for name, declaration in givens.declarations.items():
        if not declaration.is_placeholder:
            alike.setdefault(_kind(declaration), []).append(name)
    lines = [f"${', '.join(names)}$ : {kind}" for kind, names in alike.items()]
    for name, definition in givens.definitions.items():
        arguments = givens.parameters.get(name)
        head = f"{name}({', '.join(arguments)})" if arguments else name
        is_function = name in givens.functions
        lines.append(
            f"${definition.text}$" if is_function else f"${head} := {to_latex(definition.right)}$"
        )
    lines += [f"${relation_to_latex(hypothesis)}$" for hypothesis in givens.hypotheses]
    for x in givens.normals:
        name, mean, variance = map(to_latex, (x.variable, x.mean, x.variance))
        lines.append(rf"${name} \sim N({mean}, {variance})$")
    lines += [f"${', '.join(group)}$ : independent" for group in givens.independent]
    return tuple(map(Sentence, lines))


def size_conditions(least: Mapping[Size, int]) -> tuple[Sentence, ...]:
    return tuple(Sentence(rf"${size.written(' ')} \ge {k}$") for size, k in least.items())
