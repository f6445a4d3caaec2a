"""The rules of reading. Each rewrites one kind of node, or refuses it.

They run in the order of this file, on each node before its operands. They know which names are
declared, and no shapes. The examples beside each rule are tests: a text, and what it is read as.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from rp_teach.checker.elaborate import dots, leibniz, operands, programs, reach
from rp_teach.checker.elaborate.choices import Choices
from rp_teach.checker.elaborate.names import is_explicit, names_of, spell, with_declared
from rp_teach.checker.elaborate.operands import Surroundings
from rp_teach.checker.limits import spend
from rp_teach.checker.syntax import tree as t
from rp_teach.checker.syntax.bounds import MAX_DEPTH
from rp_teach.checker.syntax.dialects import Dialect
from rp_teach.checker.syntax.errors import PastLimit, ambiguous
from rp_teach.checker.syntax.tree import Node
from rp_teach.checker.terms.claims import Givens


class ReadingRule(NamedTuple):
    rewrite: Callable[[Any, Surroundings], Node]
    kinds: tuple[type, ...]
    examples: dict[str, str]


def _declared_names(node: t.Product, setting: Surroundings) -> Node:
    """A declared name wins over every other reading of its symbols."""
    return with_declared(node, setting.names)


def _decimal_commas(node: t.Bracket, setting: Surroundings) -> Node:
    """A comma between digits, alone in round brackets, may be part of a number."""
    first, last = t.bare(node.items[0]), t.bare(node.items[-1])
    is_pair = node.opening == "(" and node.separators == (",",) and first.end + 1 == last.start
    are_digits = isinstance(first, t.Number) and isinstance(last, t.Number) and first.digits == "0"
    if is_pair and are_digits and node not in setting.lists:
        raise ambiguous("a comma in a number is ambiguous: write 0.5, or (0, 5)").at(node)
    return node


def _commutators(node: t.Bracket, setting: Surroundings) -> Node:
    """[A, B] is a row of two blocks, but may be meant as AB - BA."""
    is_pair = node.opening == "[" and node.separators == (",",) and node not in setting.lists
    if is_pair and not setting.dialect.is_code and setting.choices.other("[,]", "narrower", node):
        a, b = map(t.bracketed, node.items)
        return t.bracketed(t.at(node, t.Sum((t.product(a, b), t.product(b, a)), ("", "-"))))
    return node


def _lost_scripts(node: t.Product, setting: Surroundings) -> Node:
    """Text copied from a PDF loses its scripts, so that AT may be A^T, and In may be I_n."""
    if setting.dialect.language != "plain text":
        return node
    for k in reversed(range(1, len(node.factors))):
        before, script = node.factors[k - 1 : k + 1]
        is_touching = not node.signs[k] and not isinstance(before, t.Prefix | t.Number)
        if not is_touching or not isinstance(script, t.Name):
            continue
        is_size = spell(before) == "I" and script.name in "kmnpNT"
        if (is_size or script.name == "T") and setting.choices.other("scripts", "narrower", script):
            sized = t.Name("I", script.name, latex=f"I_{script.name}", below=script)
            made = t.at(before, sized if is_size else t.Transpose(before), script)
            node = t.spliced(node, k - 1, k + 1, made)
    return node


def _half_powers(node: t.Product, setting: Surroundings) -> Node:
    """In plain text, ^1/2 and ^-1/2 are roots. In LaTeX and in code, they are halves."""
    for k in range(1, len(node.factors)):
        power, below = node.factors[k - 1], node.factors[k]
        if node.signs[k] != "/" or not (isinstance(power, t.Power) and power.is_bare):
            continue
        is_tight = isinstance(below, t.Number) and below.start == power.end + 1
        if is_tight and re.fullmatch("-?1", spell(power.exponent)):
            is_root = setting.dialect.language == "plain text" and not setting.dialect.is_code
            if is_root != setting.choices.other("^1/2", "narrower", power):
                exponent = t.Product((power.exponent, below), ("", "/"))
                root = t.at(power, t.Power(power.base, t.at(below, exponent)), below)
                return _half_powers(t.spliced(node, k - 1, k + 1, root), setting)
    return node


def _minus_as_mark(node: t.Transpose, setting: Surroundings) -> Node:
    """Where P^- is a name, P^{-T} is its transpose. If P is one too, both readings must agree."""
    if not (isinstance(node.base, t.Name) and node.typed.startswith("-") and not node.base.mark):
        return node
    marked = replace(node.base, mark="-")
    if marked.name not in setting.names:
        return node
    advice = "the minus may be part of the name, or an inverse: write (P^-)^T or (P^{-1})^T"
    if node.base.name in setting.names and not setting.choices.other("^-T", "rival", node, advice):
        return node
    return t.at(node, t.Transpose(marked))


def _digits_after_factors(node: t.Product, setting: Surroundings) -> Node:
    """A number that touches a name may be its subscript or its power, as in A1."""
    for k in range(1, len(node.factors)):
        before, number = node.factors[k - 1], t.core(node.factors[k])
        is_touching = isinstance(before, t.Name) and node.signs[k] == ""
        if not isinstance(number, t.Number) or number.is_ones or is_explicit(node.signs[k]):
            continue
        if isinstance(before, t.Number) or (is_touching and not (number.is_bold or number.below)):
            advice = r"write \cdot for a product here, _ for a subscript, or ^ for a power"
            raise ambiguous(advice).at(before, number)
    return node


RULES = [
    ReadingRule(_declared_names, (t.Product,), {r"\delta A^T": r"(\delta A)^\top"}),
    ReadingRule(_commutators, (t.Bracket,), {"[A, B]": r"\begin{bmatrix} A & B \end{bmatrix}"}),
    ReadingRule(programs.nested_lists, (t.Bracket,), {"[[a, b], [b, a]]": "[a, b; b, a]"}),
    ReadingRule(programs.blanks_part_entries, (t.Bracket,), {"[1 -1; 0 2]": "[1, -1; 0, 2]"}),
    ReadingRule(
        dots.filled_in, (t.Sum, t.Bracket, t.Matrix), {r"x_1 + \dots + x_n": r"\sum_i x_i"}
    ),
    ReadingRule(reach.over_terms, (t.Sum,), {r"\sum_i x_i + x_i": r"\sum_i (x_i + x_i)"}),
    ReadingRule(_decimal_commas, (t.Bracket,), {"(0,5) A": "ambiguous"}),
    ReadingRule(_lost_scripts, (t.Product,), {"An": "A n"}),
    ReadingRule(_half_powers, (t.Product,), {"A^1/2": "A^{1/2}", "A^2/2": "(A^2)/2"}),
    ReadingRule(
        programs.indexing, (t.Product,), {"A(i, j)": "A_{ij}", "np.diag(A)[0]": "[diag(A)]_1"}
    ),
    ReadingRule(leibniz.derivatives, (t.Product,), {"d/dx (x'x)": r"\nabla_x (x'x)"}),
    ReadingRule(operands.letters_as_operators, (t.Product,), {"d^2 A": r"\mathrm{d}(\mathrm{d}A)"}),
    ReadingRule(
        programs.products, (t.Product,), {"A .* B * A": r"(A \odot B) A", r"A\B": "A^{-1} B"}
    ),
    ReadingRule(operands.calls, (t.Product,), {"f(y)^2": "(y'Ay)^2"}),
    ReadingRule(
        operands.over_tensors, (t.Tensor,), {r"\sum_i x_i \otimes A": r"\sum_i (x_i \otimes A)"}
    ),
    ReadingRule(
        operands.applications, (t.Product,), {"tr(A)^2": "(tr(A))^2", r"\tr A^2": "tr(A^2)"}
    ),
    ReadingRule(_minus_as_mark, (t.Transpose,), {"A^{-T}": r"(A^{-1})^\top"}),
    ReadingRule(_digits_after_factors, (t.Product,), {"2 3": "ambiguous"}),
]


def rewritten(root: Node, givens: Givens, dialect: Dialect, choices: Choices) -> Node:
    """Apply every rule to a tree."""
    setting = Surroundings(givens, names_of(givens), dialect, choices, set())

    def visit(node: Node, depth: int) -> Node:
        spend()
        if depth > 2 * MAX_DEPTH:
            raise PastLimit(f"operations are nested past the limit of {MAX_DEPTH}").at(node)
        if isinstance(node, t.Invalid):
            raise node.error
        if isinstance(node, t.Name | t.Number):
            return node
        for rule in RULES:
            if isinstance(node, rule.kinds):
                node = rule.rewrite(node, setting)
        return t.mapped(node, lambda operand: visit(operand, depth + 1))

    return visit(root, 0)
