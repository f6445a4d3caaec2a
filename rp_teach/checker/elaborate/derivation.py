"""Read a derivation, a chain of relations or of equations, as steps that can be judged."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from rp_teach.checker.elaborate.chains import Chains
from rp_teach.checker.elaborate.context import Scope
from rp_teach.checker.elaborate.definitions import (
    DEFINING,
    could_define,
    name_of,
    names_its_left,
    parted,
    with_sign,
)
from rp_teach.checker.elaborate.families import extended, with_ranges
from rp_teach.checker.elaborate.names import (
    for_lexer,
    is_labelled,
    mentioned,
    names_of,
    names_within,
    spell,
)
from rp_teach.checker.elaborate.steps import Display, Step
from rp_teach.checker.syntax.errors import IllFormed
from rp_teach.checker.syntax.layout import RowStyle, parse_passage
from rp_teach.checker.syntax.statements import Passage, Statement
from rp_teach.checker.syntax.tree import Name, bare
from rp_teach.checker.terms.claims import Givens

PAPER = RowStyle(by_line=False, may_define=False)  # A paper has marks of its own for definitions.


def _could_define(statement: Statement, known: Collection[str]) -> bool:
    """Tell whether a statement opens with a new name and an equals sign, and has no condition."""
    is_one_chain = len(statement.members) == 1 and len(statement.members[0]) == 1
    is_plain = not any(x.role in ("condition", "otherwise") for x in statement.remarks)
    links = statement.links
    return is_one_chain and is_plain and bool(links) and could_define(links[0], known)


def _defining(passage: Passage, known: Collection[str], if_used: bool) -> list[Statement]:
    """Return the statements whose first = gives a new name its value.

    With `if_used`, only those that go on, or whose name is used later. So a slip defines nothing.
    Without it, as in a paper, x^* is new even if x is not.
    """
    seen, found = set(known), []
    uses = [[x for side in one.sides() for x in names_within(side)] for one in passage.statements]
    for k, statement in enumerate(passage.statements):
        head = bare(statement.links[0].left) if statement.links else None
        is_own = not if_used and isinstance(head, Name) and is_labelled(head)
        if _could_define(statement, seen & {spell(statement.links[0].left)} if is_own else seen):
            name = frozenset({name_of(statement.links[0].left, None)[0]})
            if not if_used or statement.links[1:] or any(mentioned(x, name) for x in uses[k + 1 :]):
                found.append(statement)
        seen |= {x.name for x in uses[k]}
    return found


def _define(statement: Statement) -> None:
    chain = statement.members[0][0] if statement.members and statement.members[0] else []
    if chain and chain[0].sign.text == "=":
        chain[0] = with_sign(chain[0], ":=")


def as_definitions(text: str, taken: Collection[str]) -> str:
    """Write := for the first = of each statement that gives a new name its value. Never raises."""
    try:
        passage = parse_passage(text, for_lexer(Givens()), PAPER)
    except IllFormed:
        return text
    signs = [statement.links[0].sign for statement in _defining(passage, taken, if_used=False)]
    cuts = [sign.start for sign in signs if passage.text[sign.start : sign.end] == "="]
    return ":".join(passage.text[a:b] for a, b in pairwise([0, *cuts, len(passage.text)]))


def parsed(text: str, givens: Givens, style: RowStyle) -> Passage:
    """Parse a text, and find the plain equals signs in it that define."""
    passage = parse_passage(text, for_lexer(givens), style)
    for chain in (x for one in passage.statements for member in one.members for x in member):
        if chain and names_its_left(chain[-1], names_of(givens)):
            chain[-1] = chain[-1]._replace(sign=replace(chain[-1].sign, text="=:"))
    if style.may_define:
        for statement in _defining(passage, names_of(givens), if_used=True):
            _define(statement)
    return passage


def elaborated(passage: Passage, scope: Scope) -> Display:
    """Return the steps of a passage, each with the number of its row."""
    links = [link for statement in passage.statements for link in statement.links]
    heads = [spell(parted(link)[0]) for link in links if link.sign.text in DEFINING]
    givens = extended(scope.givens, passage.sides(), heads)
    chains = with_ranges(partial(Chains, passage, scope), givens)
    steps, positions = chains.steps, chains.positions
    order = sorted(range(len(steps)), key=positions.__getitem__)
    starts = sorted(positions)

    def step_at(position: int) -> int:
        return order[max(0, bisect_right(starts, position) - 1)]

    if steps:
        for position, tag in passage.tags:
            chains.change(step_at(position), tag=tag)
        for position, words in passage.captions:
            if tail := steps[k := step_at(position)].tail:
                chains.change(k, tail=rf"{tail} \quad {words}")
    return Display(steps, chains.givens, scope.givens)


def read_display(
    text: str,
    givens: Givens,
    style: RowStyle = PAPER,
    defining: bool = False,
    is_guessed: bool = False,
) -> Display:
    """Read a text that may hold only definitions. Never raises: an error becomes a step.

    With `defining`, the first `=` of each statement is read as `:=`.
    """
    try:
        passage = parsed(text, givens, style)
        if defining:
            for statement in passage.statements:
                _define(statement)
        return elaborated(passage, Scope(givens, passage.dialect, is_guessed=is_guessed))
    except IllFormed as error:
        step = Step("unreadable", givens, error.within(text).line, text, error=error)
        return Display([step], givens, givens)


def at_least_one(steps: Sequence[Step], text: str, givens: Givens) -> list[Step]:
    error = IllFormed("there is no equation to check", text, 0, len(text))
    return list(steps) or [Step("unreadable", givens, 1, text, error=error)]


def read_derivation(text: str, givens: Givens) -> list[Step]:
    """Return at least one step. A side that cannot be read spoils only the steps that use it."""
    return at_least_one(read_display(text, givens, RowStyle()).steps, text, givens)


def read_answer(text: str, start: str, givens: Givens, joiner: str = "") -> list[Step]:
    """Read a derivation that may leave out its `start`, and the `joiner` between its lines."""
    style = RowStyle(start=start, joiner=joiner)
    return at_least_one(read_display(text, givens, style).steps, text, givens)
