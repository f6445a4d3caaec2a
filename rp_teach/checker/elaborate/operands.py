"""Rules that give operators and functions their operands."""

from dataclasses import replace
from typing import NamedTuple

from rp_teach.checker.elaborate.choices import Choices
from rp_teach.checker.elaborate.names import is_declared, is_explicit, is_word, mentioned, spell
from rp_teach.checker.limits import spend
from rp_teach.checker.syntax import notation
from rp_teach.checker.syntax import tree as t
from rp_teach.checker.syntax.bounds import MAX_DEPTH
from rp_teach.checker.syntax.dialects import Dialect
from rp_teach.checker.syntax.errors import IllFormed, PastLimit, ambiguous, unread
from rp_teach.checker.syntax.tree import Node
from rp_teach.checker.terms.claims import Givens

D, SUM = r"\mathrm{d}", r"\sum"


class Surroundings(NamedTuple):
    """What a rule may ask."""

    givens: Givens
    names: frozenset[str]
    dialect: Dialect
    choices: Choices
    lists: set[Node]  # the brackets that have been found to hold the arguments of something


def letters_as_operators(node: t.Product, setting: Surroundings) -> Node:
    """Unless they are declared, d is the differential and E the expectation. d^2 is d twice."""
    factors, signs, givens = list[Node](), list[str](), setting.givens
    for k, (factor, sign) in enumerate(zip(node.factors, node.signs, strict=True)):
        letter, made = t.core(factor), [factor]
        is_before = k + 1 < len(node.factors) and not is_explicit(node.signs[k + 1])
        if isinstance(letter, t.Name) and is_before and not is_declared(letter.name, givens):
            is_bracketed = isinstance(t.core(node.factors[k + 1]), t.Bracket | t.Group)
            if letter.name == "d" and "d" not in givens.sizes:
                order = factor.exponent if isinstance(factor, t.Power) else None
                made = [t.at(factor, t.Prefix(D, D, above=order))]
            elif letter.name == "d" and not (k and spell(node.factors[k - 1]) in givens.sizes):
                advice = r"d is a size here: write \mathrm{d} for the differential, or d \cdot"
                raise ambiguous(advice).at(letter)
            elif letter is factor and letter.letter in notation.MOMENTS and not letter.mark:
                is_moment = is_bracketed or not (letter.letter == "E" or letter.index)
                if is_moment and not is_declared(letter.letter, givens):
                    op = notation.MOMENTS[letter.letter]
                    made = [t.at(letter, t.Prefix(op, letter.latex, index=letter.index))]
        if isinstance(d := made[0], t.Prefix) and d.op == D and d.above:
            if spell(d.above) != "2":
                raise unread("differentials of an order above 2").at(d)
            made = [replace(d, above=None), replace(d, above=None)]
        factors += made
        signs += [sign, ""][: len(made)]
    return replace(node, factors=tuple(factors), signs=tuple(signs))


def calls(node: t.Product, setting: Surroundings) -> Node:
    """A name before a round bracket is a function if it is defined as one, or looks like one."""
    for k in reversed(range(1, len(node.factors))):
        head, after = node.factors[k - 1], node.factors[k]
        name, bracket = t.core(head), t.core(after)
        if not (isinstance(name, t.Name) and isinstance(bracket, t.Bracket)):
            continue
        is_applied = bracket.opening == "(" and not is_explicit(node.signs[k])
        is_gradient = k > 1 and isinstance(node.factors[k - 2], t.Derivative)
        if is_applied and is_gradient and isinstance(head, t.Transpose) and head.typed != "'":
            turned = t.at(head, t.Transpose(bracket, head.typed, head.latex))  # as in \nabla f^T(x)
            head, after = head.base, t.with_core(after, turned)
        if is_applied and (call := _call(head, name, bracket, setting)):
            setting.lists.add(bracket)
            node = t.spliced(node, k - 1, k + 1, t.with_core(after, t.at(head, call, bracket)))
    return node


def _call(head: Node, name: t.Name, bracket: t.Bracket, setting: Surroundings) -> t.Call | None:
    f, givens, scripts = name.name, setting.givens, spell(head)[len(name.name) :]
    is_short = bool(bracket.separators) or isinstance(t.bare(bracket.items[0]), t.Name | t.Number)
    if f in givens.parameters and scripts:
        own = [givens.declarations[x].variable for x in givens.parameters[f]]
        if len(own) == 1 and own[0].is_scalar and not scripts.strip("'"):
            return t.Call(name, bracket, len(scripts))
        if is_short or givens.definitions[f].left.is_scalar:
            message = rf"a script on {f} has several meanings: put it after {f}(...), or use \nabla"
            raise ambiguous(message).at(head)
    elif f in givens.parameters or (f in givens.definitions and bracket.separators):
        return None if scripts else t.Call(name, bracket)
    elif not is_declared(f, givens) and not is_declared(name.letter, givens):
        is_extreme = name.index.lstrip("\\") in ("min", "max")
        if name.letter in (r"\lambda", r"\sigma", r"\rho") and (
            is_extreme or name.index and is_short
        ):
            raise unread("eigenvalue functions").at(name)
        is_likely = name.letter in notation.FUNCTION_LETTERS | notation.LIKELY_FUNCTIONS
        is_free = not mentioned([name], setting.names) and name.letter not in ("I", r"\pi", "e")
        if is_word(name.letter) or (is_free and (is_short or is_likely)):
            return t.Call(name, bracket)  # It is not defined, and elaboration will say so.
    return None


def over_tensors(node: t.Tensor, setting: Surroundings) -> Node:
    """A sum reaches over Kronecker and entrywise products. An operator without brackets may."""
    for k, operand in enumerate(node.operands[:-1]):
        if not isinstance(operand, t.Product):
            continue
        for j, factor in enumerate(operand.factors[:-1]):
            if not isinstance(factor, t.Prefix) or factor.op in (D, r"\nabla", r"\partial"):
                continue
            is_open = not any(map(_is_closed, operand.factors[j + 1 :]))
            if factor.op == SUM or (is_open and _reaches_further(factor, factor, setting)):
                operands = (t.part_of(operand, j + 1), *node.operands[k + 1 :])
                inside = t.at(operands[0], t.Tensor(operands, node.signs[k:]), node)
                taken = t.Group(inside, "call") if factor.op == SUM else t.bracketed(inside)
                first = t.spliced(operand, j + 1, len(operand.factors), t.at(inside, taken))
                rest = replace(node, operands=(*node.operands[:k], first), signs=node.signs[:k])
                return rest if k else t.at(node, t.Group(first, "call"))
    return node


def _is_closed(node: Node) -> bool:
    return isinstance(t.core(node), t.Bracket | t.Group | t.Prefix | t.Bars)


def _is_operation(node: Node) -> bool:
    """Tell whether a factor has an operator or bars of its own. A differential dX has none."""
    node = t.core(node)
    while isinstance(node, t.Apply) and node.operator.op == D:
        node = t.core(node.argument)
    return isinstance(node, t.Apply | t.Derivative | t.Bars)


def _reaches_further(operator: t.Prefix, last: Node, setting: Surroundings) -> bool:
    advice = f"put brackets round what {operator.op} applies to"
    place = t.at(operator, Node(), last)
    return setting.choices.other(f"reach {operator.start}", "rival", place, advice)


def applications(node: t.Product, setting: Surroundings) -> Node:
    """An operator takes its bracket, or else the next factor. A sum takes the rest of its product.

    Where an operator could take in more, as in `tr A B`, that is another reading.
    """
    count = sum(isinstance(x, t.Prefix | t.Derivative) for x in node.factors)
    if count > MAX_DEPTH and count > len(node.factors) // 2:
        raise PastLimit(f"operations are nested past the limit of {MAX_DEPTH}").at(node)
    if not count and not node.factors[1:]:
        return node
    for k in reversed(range(len(node.factors))):
        operator = node.factors[k]
        is_waiting = isinstance(operator, t.Derivative) and operator.function is operator.symbol
        if isinstance(t.core(operator), t.Prefix) or is_waiting:
            spend(len(node.factors) // 50)
            if not isinstance(operator, t.Prefix | t.Derivative):
                raise ambiguous("put this script after the operator's bracket").at(operator)
            if k + 1 == len(node.factors) or is_explicit(node.signs[k + 1]):
                raise IllFormed("this operator has nothing to apply to").at(operator)
            if isinstance(operator, t.Derivative):
                made = replace(operator, function=node.factors[k + 1], end=node.factors[k + 1].end)
                node = t.spliced(node, k, k + 2, made)
            else:
                node = _applied(node, k, operator, setting)
    return node


def _applied(node: t.Product, k: int, operator: t.Prefix, setting: Surroundings) -> t.Product:
    argument, length = node.factors[k + 1], len(node.factors)
    inner = t.core(argument)
    is_bracketed = isinstance(inner, t.Bracket | t.Group)
    stop = k + 2  # the end of the factors that could belong to the operator too
    while stop < length and node.signs[stop] not in (r"\cdot", r"\times", "*", "@"):
        if _is_operation(node.factors[stop]):
            break
        stop += 1

    def up_to(end: int, wrapper: str = "") -> t.Product:
        inside = t.part_of(node, k + 1, end)
        taken = t.at(inside, t.Group(inside, wrapper)) if wrapper else t.bracketed(inside)
        return t.spliced(node, k, end, t.at(operator, t.Apply(operator, taken), taken))

    if operator.op == SUM:
        return up_to(length, "call")
    if isinstance(inner, t.Bracket):
        setting.lists.add(inner)
    if operator.op == D and isinstance(inner, t.Number) and stop > k + 2:
        raise ambiguous("put brackets round what d applies to").at(operator, inner)
    is_bare = not is_bracketed and operator.op != D and not _is_operation(argument)
    if is_bare and stop > k + 2 and _reaches_further(operator, node.factors[stop - 1], setting):
        return up_to(stop, "reach")
    # Less likely, it takes in the scripts on its bracket, further factors, or the whole product.
    is_lone = is_bracketed and isinstance(t.unwrapped(inner), t.Name)
    has_more = stop > k + 2 or (is_bracketed and inner is not argument)
    could_grow = has_more and not is_bare and not is_lone
    if could_grow and setting.choices.other(f"reach {operator.start}", "narrower", operator):
        return up_to(stop)
    could_take_all = stop < length and not is_bracketed
    if could_take_all and setting.choices.other(f"whole {operator.start}", "narrower", operator):
        return up_to(length)
    if not is_bracketed:
        return t.spliced(node, k, k + 2, t.at(operator, t.Apply(operator, argument), argument))
    if operator.op == D and isinstance(argument, t.Power | t.Marked):
        advice = "use brackets to say whether d or the power comes first"
        raise ambiguous(advice).at(operator, inner)
    made = t.at(operator, t.Apply(operator, inner), inner)
    return t.spliced(node, k, k + 2, t.with_core(argument, made))
