"""Names of any form. Whatever a given declares is a name, and the longest one is matched first."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from rp_teach.checker.syntax import notation
from rp_teach.checker.syntax import tree as t
from rp_teach.checker.syntax.dialects import dialect_of
from rp_teach.checker.syntax.errors import IllFormed
from rp_teach.checker.syntax.latex import to_latex
from rp_teach.checker.syntax.lexer import tokenize
from rp_teach.checker.syntax.parser import parse
from rp_teach.checker.syntax.pieces import join
from rp_teach.checker.syntax.scripts import script_parts
from rp_teach.checker.syntax.tokens import Token
from rp_teach.checker.syntax.tree import Name, Node
from rp_teach.checker.syntax.words import Names, as_operands
from rp_teach.checker.terms.claims import Givens

Stem = tuple[str, str, str]  # a name's letter, subscript and mark, with "?" for its indices

HEADS = Names(is_head=True)
_TRANSPOSES = {"'": "'", "T": r"^\top", r"\top": r"^\top"}
_LONGEST_NAME = 40  # factors


def is_declared(name: str, givens: Givens) -> bool:
    return name in givens.declarations or name in givens.definitions


def names_of(givens: Givens) -> frozenset[str]:
    return frozenset([*givens.declarations, *givens.definitions, *givens.sizes])


def for_lexer(givens: Givens) -> Names:
    return Names(names_of(givens), givens.sizes)


def spell(node: Node) -> str:
    """Return one spelling for all the ways to type a name, such as X' or p(x \\mid y)."""
    match node:
        case Name():
            return node.name
        case t.Product(factors, signs) if not any(map(is_explicit, signs)):
            return join(map(spell, factors))
        case t.Bracket(opening, items, separators):
            between = ["", *(r"\Vert" if x == r"\|" else x for x in separators)]
            inside = [x for pair in zip(between, map(spell, items), strict=True) for x in pair]
            return join([opening, *inside, notation.CLOSERS[opening]])
        case t.Transpose(base, typed):
            return spell(base) + _TRANSPOSES.get(typed, r"^{-\top}")
        case t.Power(base, exponent):
            return f"{spell(base)}^{{{spell(exponent)}}}"
        case t.Sum(terms, signs):
            return join(x for pair in zip(signs, map(spell, terms), strict=True) for x in pair)
        case t.Group(inside):
            return spell(inside)
        case t.Prefix(op=r"\mathrm{d}"):
            return "d"
    return to_latex(node)


def is_explicit(sign: str) -> bool:
    """Tell whether two factors have a sign between them, and not just spacing."""
    return sign not in ("", " ", "  ", r"\,", r"\;")


def could_be_name(node: Node) -> bool:
    """Tell whether a given could declare this. Outside its brackets, a name has only scripts."""
    factors, signs = (node.factors, node.signs) if isinstance(node, t.Product) else ((node,), ())
    first, *others = (t.core(t.unwrapped(x) if isinstance(x, t.Group) else x) for x in factors)
    is_made = all(isinstance(x, Name | t.Number | t.Bracket) for x in others)
    is_made &= not any(isinstance(x, t.Fraction | t.Invalid) for x in t.walk(node))
    return is_made and isinstance(first, Name | t.Product) and not any(map(is_explicit, signs))


def is_expression(node: Node, names: Collection[str]) -> bool:
    """Tell whether this is made of known names. X', a run such as TSS, and S^{12} may be new."""
    typed = spell(node)
    if isinstance(t.bare(node), Name) or re.fullmatch(r"[A-Za-z]{3,}|.*\^\{\d\d\}", typed):
        return False
    if isinstance(inner := t.core(t.bare(node)), Name) and not typed[len(inner.name) :].strip("'"):
        return False
    used = names_within(node, frozenset(names) - {typed})
    return all(x.name in names or x.letter in (*notation.MOMENTS, "I") for x in used)


def _even_power(node: Node) -> int:
    """Return the even power in a node such as \\sigma^4, or 0."""
    if not (isinstance(node, t.Power) and isinstance(node.base, Name) and not node.base.mark):
        return 0
    typed = spell(node.exponent)
    return int(typed) if re.fullmatch(r"-?\d?[02468]", typed) else 0


def _with_argument(head: Node, bracket: Node) -> Name | None:
    """Return \\lambda_j(Q) as one name. Its subscript may then vary, as that of x_j does."""
    if isinstance(head, Name) and head.index and getattr(bracket, "opening", "") == "(":
        return replace(head, argument=spell(bracket))
    return None


@lru_cache(maxsize=4096)
def as_name(name: str) -> Name:
    """Return a declared name as one node. The square in \\sigma_i^2 is then a mark."""
    node = t.bare(_parsed(name))
    if isinstance(node, t.Power) and isinstance(node.base, Name) and _even_power(node) == 2:
        node = replace(node.base, mark="2")
    if isinstance(node, t.Product) and len(node.factors) == 2:
        node = _with_argument(*node.factors) or node
    return node if isinstance(node, Name) and node.name == name else Name(name)


def letter_of(name: str) -> str:
    return as_name(name).letter.rstrip("}").rpartition("{")[2]


def is_word(name: str) -> bool:
    return len(letter := letter_of(name)) > 1 and letter.isalpha()


def is_small(name: str) -> bool:
    """Tell whether custom makes this a column or a scalar. XtX and Sigma_hat are matrices."""
    return name in notation.ACRONYMS or letter_of(name).lstrip("\\")[:1].islower()


@lru_cache(maxsize=64)
def _compounds(names: frozenset[str]) -> tuple[dict[str, str], frozenset[str]]:
    """Return the names that are more than one node, by their spellings; and the squared letters."""
    table, squares = dict[str, str](), set()
    for name in names:
        node = as_name(name)
        if word := re.fullmatch(r"\\mathrm\{([A-Za-z]+)\}", name):
            if not names.issuperset(word[1]):
                table[word[1]] = name
        elif node.mark == "2":
            squares.add(node.letter)
        elif node.letter == name and not re.fullmatch(r".|\\[A-Za-z]+(\{.*\})?", name):
            table[name] = name
        if node.letter == name and ("(" in name or "[" in name):
            table[name] = name
    return table, frozenset(squares)


def _layers(node: Node) -> Iterator[Node]:
    """Yield a factor with all its scripts, and then with one fewer each time."""
    yield node
    while isinstance(node, t.Script):
        yield (node := node.base)


def with_declared(node: t.Product, names: frozenset[str]) -> t.Product:
    """Make one factor of each declared name that is written with several symbols."""
    table, squares = _compounds(names)
    node = _with_arguments(node, names)
    if not table and not squares:
        return node
    factors, signs, position = list[Node](), list[str](), 0
    while position < len(node.factors):
        factor, count = _longest(node, position, table)
        for layer in _layers(factor):
            power, base = _even_power(layer), t.core(layer)
            if power and isinstance(base, Name) and base.letter in squares:
                square = t.at(layer, replace(base, mark="2"))
                if square.name in names or names.isdisjoint({base.name, base.letter}):
                    rest = t.at(layer, t.Power(square, t.Number(str(power // 2))))
                    whole = square if power == 2 else t.at(layer, t.Abbreviation(layer, rest))
                    factor = t.with_core(factor, whole, layer)
        factors.append(factor)
        signs.append(node.signs[position])
        position += count
    return replace(node, factors=tuple(factors), signs=tuple(signs))


def _with_arguments(node: t.Product, names: frozenset[str]) -> t.Product:
    """Make a name of \\lambda_k(Q) where \\lambda_j(Q) is one. \\lambda_k^2(Q) is its square."""
    for k in reversed(range(1, len(node.factors))):
        head, after = node.factors[k - 1 : k + 1]
        is_power = isinstance(head, t.Power) and spell(head.exponent).isdigit()
        base = head.base if isinstance(head, t.Power) and is_power else head
        name = None if is_explicit(node.signs[k]) else _with_argument(base, t.core(after))
        if name and any(as_name(x).argument for x in mentioned([name], names)):
            made = t.at(head, t.with_core(head, t.at(base, name)), t.core(after))
            node = t.spliced(node, k - 1, k + 1, t.with_core(after, made))
    return node


def _longest(node: t.Product, start: int, table: dict[str, str]) -> tuple[Node, int]:
    """Return the factor at `start`, or the longest name that begins there, and its length."""
    first, before = node.factors[start], ""
    found = first, 1
    for k in range(start, min(start + _LONGEST_NAME, len(node.factors))):
        if k > start and is_explicit(node.signs[k]):
            break
        for layer in _layers(node.factors[k]):
            if name := table.get(join([before, spell(layer)])):
                typed = t.spliced(t.part_of(node, start, k + 1), k - start, k + 1, layer)
                made = t.at(first, Name(name, latex=to_latex(typed)), layer)
                found = t.with_core(node.factors[k], made, layer), k + 1 - start
                break
        before = join([before, spell(node.factors[k])])
        if not any(key.startswith(before) for key in table):
            break
    return found


def names_within(node: Node, names: frozenset[str] = frozenset()) -> Iterator[Name]:
    """Yield the names of a tree, with those under a derivative, a norm or the bar of a point."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        node = with_declared(node, names) if isinstance(node, t.Product) else node
        if isinstance(node, Name):
            yield node
        is_formula = isinstance(node, t.Bars) and node.index != "F"
        is_formula |= isinstance(node, t.Prefix) and node.op in (r"\nabla", r"\partial")
        if isinstance(node, t.Subscript):  # a point, or the weight of an inner product
            is_weight = getattr(node.base, "opening", "") == r"\langle" and node.index != "F"
            is_formula = is_weight or "=" in node.index
        waiting += filter(None, [getattr(node, "below", None)] if is_formula else [])
        waiting += reversed([*t.children(node)])


def is_index(part: str) -> bool:
    letter = part.partition("_")[0]
    return letter.lstrip("\\").islower() and (len(letter) == 1 or letter in notation.LETTERS)


def stems(name: Name) -> list[tuple[Stem, list[str]]]:
    """List the ways to see a name as a member of a family: by its subscript, or by its label."""
    found = []
    if name.index:
        found.append(((name.letter, "?", name.mark + name.argument), script_parts(name.index)))
    if name.mark.startswith("(") and not name.argument:
        found.append(((name.letter, name.index, "?"), script_parts(name.mark[1:-1])))
    return [
        (stem, parts) for stem, parts in found if all(is_index(p) or p.isdigit() for p in parts)
    ]


def is_labelled(name: Name) -> bool:
    """Tell x^*, P_+ and x_{k+1} from an entry, a member of a family and a pseudo-inverse."""
    scripts = name.index + name.mark
    is_part = stems(name) or name.mark in notation.PSEUDO_INVERSES or re.search("[,:]", scripts)
    return bool(scripts) and not is_part


def without_index(name: Name) -> Name:
    return replace(name, index="", below=None, latex="")


def letters_in(name: str) -> set[str]:
    """Return the letters that a name shows to depend on: t for x_{t+1}, and x for p(x \\mid y)."""
    scripts = re.split(r"[_^(\[]", name, maxsplit=1)[1:]
    return set(script_parts(re.sub(r"(?<![\\A-Za-z])[A-Za-z]{3,}|_", " ", "".join(scripts))))


def mentioned(used: Iterable[Name], names: frozenset[str]) -> set[str]:
    """Return those of the names that are used, whole or by an entry or a member."""
    found = set()
    for node in used:
        if node.name in names:
            found.add(node.name)
        elif node.index or node.mark:
            found |= names & {node.letter, without_index(node).name, replace(node, mark="").name}
            own = {stem for stem, _ in stems(node)}
            for name in names if own else ():
                if any(s in own and all(map(is_index, parts)) for s, parts in stems(as_name(name))):
                    found.add(name)
    return found


def names_in(text: str) -> set[str]:
    """Return the names in a text, each also without its scripts. Never raises.

    A text can use a declared name only if the two have one of these in common.
    """
    found: set[str] = set()
    waiting: list[list[Token]] = []
    with suppress(IllFormed):
        waiting.append(tokenize(text, dialect_of(text)))
    while waiting:
        name = None  # the last one, while its scripts go on
        for token in waiting.pop():
            waiting += token.parts
            if token.kind in ("name", "word"):
                name = Name(token.text)
                found.add(re.sub(r"^\\mathrm\{(.*)\}$", r"\1", token.text))
            elif name and token.kind in ("subscript", "mark"):
                setattr(name, "mark" if token.kind == "mark" else "index", token.text)
            elif token.kind not in ("transpose", "power"):
                name = None
            if name:
                found |= {name.name, without_index(name).name}
    return found


def _parsed(name: str) -> Node:
    dialect = dialect_of(name)
    return parse(as_operands(tokenize(name, dialect, HEADS)), dialect)


def single_name(text: str) -> str:
    """Return the one spelling of a letter or a word with its scripts, or "" for any other text."""
    return node.name if isinstance(node := t.bare(_parsed(text)), Name) else ""


def read_name(text: str) -> str:
    """Return the one spelling of a name under which the givens keep it."""
    if not could_be_name(node := _parsed(text)):
        raise IllFormed("this is not a name, such as A, \\hat\\beta_1 or RSS", text, 0, len(text))
    return spell(node)
