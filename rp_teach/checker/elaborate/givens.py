"""Read a list of givens, in any order: declarations, definitions and hypotheses."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from rp_teach.checker.elaborate.choices import Choices
from rp_teach.checker.elaborate.context import Context, Gauge, Scope
from rp_teach.checker.elaborate.definitions import DEFINING, check_head, define, name_of, parted
from rp_teach.checker.elaborate.dependence import check_substitutions
from rp_teach.checker.elaborate.descriptions import compared_with_zero, described, facts
from rp_teach.checker.elaborate.families import extended, starts_in, with_ranges
from rp_teach.checker.elaborate.functions import signature_in, with_functions
from rp_teach.checker.elaborate.guessing import guess_givens
from rp_teach.checker.elaborate.names import (
    HEADS,
    could_be_name,
    letters_in,
    mentioned,
    names_in,
    names_of,
    names_within,
    spell,
)
from rp_teach.checker.elaborate.randomness import with_models
from rp_teach.checker.elaborate.relations import (
    expression_of,
    relation_of,
    single_facts,
    with_normal,
)
from rp_teach.checker.elaborate.sizes import with_size_letters
from rp_teach.checker.elaborate.variables import (
    About,
    Lines,
    Stated,
    resolved,
    with_declarations,
    with_sizes,
)
from rp_teach.checker.syntax import tree as t
from rp_teach.checker.syntax.declarations import layout_in, parse_given, quantifier_of, split_givens
from rp_teach.checker.syntax.dialects import dialect_of
from rp_teach.checker.syntax.errors import IllFormed, unread
from rp_teach.checker.syntax.latex import to_latex
from rp_teach.checker.syntax.words import Names
from rp_teach.checker.terms import expr as e
from rp_teach.checker.terms.claims import Declaration, Givens
from rp_teach.checker.terms.properties import PROPERTIES, implied_by
from rp_teach.checker.terms.sizes import SCALAR, describe


class Outline(NamedTuple):
    """A given, the name to which it gives a shape or a definition, and the names that it uses."""

    text: str
    name: str | None
    uses: set[str]


@contextmanager
def _within(text: str) -> Iterator[None]:
    try:
        yield
    except IllFormed as error:
        raise error.within(text) from None


def sorted_lines(texts: Iterable[str]) -> Lines:
    """Parse the givens for the names that they bring in, and sort them by kind."""
    lines = Lines()
    for text in texts:
        if layout := layout_in(text):
            lines.layout = layout
            continue
        if signature := signature_in(text):
            lines.functions.append(signature)
            continue
        with _within(text):
            for k, link in enumerate(parse_given(text, HEADS)):
                stated = Stated(link, text, k)
                if said := described(stated.link) or compared_with_zero(stated.link):
                    lines.declared += [About(subject, said, stated) for subject in said.subjects]
                    if "commuting" in said.words:
                        lines.stated.append(stated)
                else:
                    is_defined = stated.link.sign.text in DEFINING
                    (lines.defined if is_defined else lines.stated).append(stated)
    return lines


def outline(given: str) -> list[Outline]:
    """Say what a given is about, without reading its mathematics. `A, B : ...` is two givens."""
    lines = sorted_lines([given])
    if lines.functions:
        return [Outline(given, name, set()) for name in lines.functions[0].names]
    if lines.defined:
        head, body = parted(lines.defined[0].link)
        return [Outline(given, name_of(head, None)[0], names_in(given[body.start : body.end]))]
    subjects = [x.subject for x in lines.declared]
    is_one_list = len({x.source for x in lines.declared}) == 1 and not lines.stated
    if not is_one_list or "independent" in lines.declared[0].said.words:
        about = given[: subjects[-1].end] if is_one_list else given
        return [Outline(given, None, set() if lines.layout else names_in(about))]
    found = []
    for x in lines.declared:
        own = to_latex(x.subject) + given[subjects[-1].end :] if subjects[1:] else given
        is_named = x.said.states_size and could_be_name(x.subject)
        uses = set() if is_named else names_in(to_latex(x.subject))
        found.append(Outline(own, x.name if is_named else None, uses))
    return found


def mentioned_in(given: str, names: frozenset[str]) -> set[str]:
    """Return those of the names that a given uses."""
    sides = [side for link in parse_given(given, Names(names)) for side in (link.left, link.right)]
    return mentioned((x for side in sides for x in names_within(side, names)), names)


def _parsed_again(stated: Stated, names: Names) -> Stated:
    """Parse a given now that the names are known. The head of a definition stays as it was."""
    links = parse_given(stated.text, names)
    link = links[stated.position] if len(links) > stated.position else stated.link
    before = links[stated.position - 1] if 0 < stated.position < len(links) else None
    if link.sign.text in DEFINING:
        head = parted(stated.link)[0]
        link = link._replace(right=head) if link.sign.text == "=:" else link._replace(left=head)
    elif before and before.sign.text == ":=" and before.right is link.left:  # P := a = b
        link = link._replace(left=before.left)
    return stated._replace(link=link)


def _in_order(defined: list[Stated], givens: Givens) -> dict[str, list[Stated]]:
    """Name the definitions, and put each after those that it uses."""
    by_name: dict[str, list[Stated]] = {}
    others = {spell(parted(stated.link)[0]) for stated in defined} | givens.definitions.keys()
    for stated in defined:
        head, body = parted(stated.link)
        variables = {x.name for x in names_within(body)}.union(givens.declarations) - others
        by_name.setdefault(name_of(head, variables)[0], []).append(stated)
    names, uses = names_of(givens).union(by_name), {}
    for name, same in by_name.items():
        for stated in same:
            with _within(stated.text):
                check_head(parted(stated.link)[0], names)
        used = [x for stated in same for x in names_within(parted(stated.link)[1], names)]
        uses[name] = sorted(mentioned(used, names) & by_name.keys())
        if "0" in starts_in(*(parted(stated.link)[1] for stated in same)):
            uses[name] += [x for x in by_name if "0" in letters_in(x) and x != name]  # as x_0
        if name in uses[name] and all(x.name != name for x in used):  # as in x_{i} := x_{1} + ...
            uses[name].remove(name)
    try:
        return {name: by_name[name] for name in TopologicalSorter(uses).static_order()}
    except CycleError as error:
        circle = error.args[1]
        message = f"{circle[0]} is defined in terms of itself: {' uses '.join(reversed(circle))}"
        raise IllFormed(message, by_name[circle[0]][0].text) from None


def _with_parameters(stated: Stated, givens: Givens) -> Givens:
    """Let a parameter that has no given, as x in f(x) := x'Ax, take its shape from the body."""
    head, body = parted(stated.link)
    own = set(name_of(head, None)[1]) - names_of(givens)
    if not own or not own <= {x.name for x in names_within(body)}:
        return givens
    guessed = [line.partition(" : ") for line in guess_givens([stated.text], givens)]
    lines = [f"{x} : {shape}" for names, _, shape in guessed for x in own if x in names.split(", ")]
    return read_givens(lines, givens)


def _with_sigma(givens: Givens, trees: list[t.Node], defined: Iterable[str]) -> Givens:
    """A sigma that only a given uses, as in Var(u) = \\sigma^2 I, is a scalar."""
    names = names_of(givens).union(defined)
    is_used = any(x.name == r"\sigma" for tree in trees for x in names_within(tree, names))
    if not is_used or not names.isdisjoint({r"\sigma", r"\sigma^{2}"}):
        return givens
    sigma = Declaration(e.variable(r"\sigma", SCALAR))
    return replace(givens, declarations=givens.declarations | {r"\sigma": sigma})


def _with_facts(x: About, scope: Scope) -> Givens:
    """Turn what is said of an expression or a defined name into hypotheses."""
    a, givens = expression_of(x.subject, scope), scope.givens
    with (context := Context(scope, Choices())).blame(x.subject.start, x.subject.end, a):
        if x.said.shape and (shape := resolved(x.said.shape, givens)) != a.shape:
            message = f"this is declared as {describe(shape)} but is {describe(a.shape)}"
            raise IllFormed(message, shapes=(shape, a.shape))
        said = x.said.properties(a.shape)
        if wrong := said & {"constant", "independent", "" if context.random_in(a) else "random"}:
            raise IllFormed(f"only a variable can be declared {min(wrong)}")
        if "negative" in said and a.is_scalar:
            said |= {"negative definite"}
        found = facts(a, said | implied_by(said & PROPERTIES.keys()))
    hypotheses = (replace(fact, text=x.source.text) for fact in found)
    return replace(givens, hypotheses=(*givens.hypotheses, *hypotheses))


def _with_hypothesis(stated: Stated, scope: Scope) -> Givens:
    (link, text, _), givens = stated, scope.givens
    if link.sign.text == r"\sim":
        return with_normal(link, scope, text)
    joint = [x for x in single_facts(link) if x is link or "commuting" in to_latex(x.right)]
    hypotheses = [replace(relation_of(x, scope), text=text) for x in joint]
    if quantifier := quantifier_of(text):
        givens = replace(givens, general=(*givens.general, *((quantifier, x) for x in hypotheses)))
        hypotheses = [] if quantifier.domain else hypotheses
    return replace(givens, hypotheses=(*givens.hypotheses, *hypotheses))


def read_givens(lines: Iterable[str] | str, known: Givens | None = None) -> Givens:
    """Read givens such as "V : N x N, symmetric", "M := I_T - P" and "A G A = A".

    They are added to those that are `known`, which are not read again.
    """
    texts = tuple(split_givens(lines))
    return _read(texts, known) if known else _read_once(texts)


@lru_cache(maxsize=16)
def _read_once(texts: tuple[str, ...]) -> Givens:
    """The same givens come with each step of an exercise, and each display of a paper."""
    return _read(texts, Givens())


def _read(texts: tuple[str, ...], known: Givens) -> Givens:
    lines = sorted_lines(texts)
    sides = [side for x in (*lines.defined, *lines.stated) for side in (x.link.left, x.link.right)]
    descriptions = [x.source for x in lines.declared]
    givens = with_sizes(lines, with_size_letters(known, sides))
    givens = with_declarations(lines, replace(givens, layout=lines.layout or givens.layout))
    heads = [parted(x.link)[0] for x in lines.defined]
    heads_names = {x for head in heads for x in (spell(head), name_of(head, None)[0])}
    for signature in lines.functions:  # A function that has a formula as well takes that.
        unknown = [name for name in signature.names if name not in heads_names]
        givens = with_functions(signature._replace(names=unknown), givens)
    laws = [x for x in lines.stated if x.link.sign.text == r"\sim"]
    for _, text, _ in (*descriptions, *lines.defined, *laws):
        if (quantifier := quantifier_of(text)) and quantifier.domain:
            raise unread("sets, except after an equation or a bound on a formula").within(text)
    names = Names(names_of(givens) | heads_names, givens.sizes)
    defined = [_parsed_again(x, names) for x in lines.defined]
    stated = [_parsed_again(x, names) for x in lines.stated]
    about = []
    for x in lines.declared:
        again = described(link := _parsed_again(x.source, names).link) or compared_with_zero(link)
        if again and len(again.subjects) == len(x.said.subjects):
            x = x._replace(subject=again.subjects[x.said.subjects.index(x.subject)])
        about.append(x)
    definitions = _in_order(defined, givens)
    trees = [side for x in (*defined, *stated) for side in (x.link.left, x.link.right)]
    givens = _with_sigma(givens, trees, definitions)
    shapes = {x.name: resolved(x.said.shape, givens) for x in about if x.said.shape}

    def read(givens: Givens) -> Givens:
        gauge = Gauge()
        for name, x in ((name, x) for name, same in definitions.items() for x in same):
            with _within(x.text):
                scope = Scope(_with_parameters(x, givens), dialect_of(x.text), gauge)
                givens = define(x.link, scope, x.text, shapes.get(name))
        scope = Scope(givens, gauge=gauge)
        for fact in about:
            with _within(fact.source.text):
                scope = replace(scope, givens=givens, dialect=dialect_of(fact.source.text))
                givens = _with_facts(fact, scope)
        for x in stated:
            with _within(x.text):
                scope = replace(scope, givens=givens, dialect=dialect_of(x.text))
                givens = _with_hypothesis(x, scope)
        givens = replace(givens, substitutions=(*givens.substitutions, *scope.substitutions))
        givens = with_models(givens)
        check_substitutions(givens.declarations, givens)
        return givens

    return with_ranges(read, extended(givens, trees + [x.subject for x in about], definitions))
