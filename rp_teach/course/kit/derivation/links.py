"""The checker's verdicts on steps, as links between the lines of a derivation."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

from rp_teach.checker import (
    Expr,
    Givens,
    Relation,
    Step,
    Tutor,
    Verdict,
    judge_equation,
    judge_implication,
)

Line = tuple[Expr, ...]  # One expression, or the two sides of an equation.
SECONDS_A_STEP = 10
WRONG = ("refuted", "ill-formed")


@dataclass(frozen=True)
class Link:
    """A step: `after` follows from `before`, unless it is not `proved`."""

    before: Line
    after: Line
    both_ways: bool
    proved: bool
    number: int = 0  # Of its step. A link that the student left unwritten has none.

    @property
    def ends(self) -> tuple[Expr | Relation, Expr | Relation]:
        return as_claim(self.before), as_claim(self.after)


def as_claim(line: Line) -> Expr | Relation:
    return Relation(line[0], line[1]) if line[1:] else line[0]


def key_of(line: Line, tutor: Tutor) -> str:
    """Return text that is equal for lines that any reader would call the same."""
    return " = ".join(sorted(map(tutor.key, line)))


def facts_of(chains: Iterable[list[Link]]) -> list[Relation]:
    """Return the equation between the two ends of each run of links between expressions.

    The latest comes first, since it may take an earlier one further.
    """
    found: list[Relation] = []
    for link in (x for chain in chains for x in chain if len(x.before) == 1):
        goes_on = found and found[-1].right == link.before[0]
        found.append(Relation(found.pop().left if goes_on else link.before[0], link.after[0]))
    return found[::-1]


def judged(before: Line, after: Line, givens: Givens) -> Link | None:
    """Return a link that the student did not write, unless it is wrong."""
    if len(before) == 1:
        verdict = judge_equation(Relation(before[0], after[0]), givens, SECONDS_A_STEP, hints=False)
    else:
        premise, claim = Relation(before[0], before[1]), Relation(after[0], after[1])
        verdict = judge_implication(premise, claim, givens, SECONDS_A_STEP, hints=False)
    if verdict.status in WRONG:
        return None
    return Link(before, after, len(before) == 1, bool(verdict))


def links_of(judged_steps: Iterable[tuple[Step, Verdict]], start: Line, tutor: Tutor) -> list[Link]:
    """Return the links, between expressions if the start is one, and else between equations."""
    links: list[Link] = []
    arrows: list[tuple[Step, Link]] = []
    for step, verdict in judged_steps:
        if step.claim is None or any(one.sign != "=" for one in [step.claim, *_premises(step)]):
            continue
        proved = bool(verdict) and not step.conditions
        link = Link((step.claim.left,), (step.claim.right,), True, proved, verdict.number)
        if step.premise is None:
            links.append(link)
        else:
            both_ways = step.kind == "equivalent" and not step.also
            arrows.append((step, replace(link, after=step.claim.sides, both_ways=both_ways)))
    if len(start) == 1:
        return _chained(links, tutor) + _as_identities(arrows, links, start, tutor)
    return links + _between_equations(arrows, links, start, tutor)


def _chained(links: list[Link], tutor: Tutor) -> list[Link]:
    """Take the rows `a = b`, `a = c`, which repeat their left side, as `a = b = c`."""
    found, rights = links[:1], Counter(key_of(x.after, tutor) for x in links)
    for above, link in pairwise(links):
        repeats = above.proved and link.proved and above.before == link.before
        is_new = all(rights[key_of(x.after, tutor)] == 1 for x in (above, link))  # No restatement.
        found.append(replace(link, before=above.after) if repeats and is_new else link)
    return found


def _premises(step: Step) -> list[Relation]:
    return [step.premise, *step.also] if step.premise else []


def _equation(link: Link) -> Line:
    return *link.before, *link.after


def _as_identities(
    arrows: Sequence[tuple[Step, Link]],
    links: list[Link],
    start: Line,
    tutor: Tutor,
) -> list[Link]:
    """Take each equation at an arrow as an identity: one that holds, or follows from such."""
    key, givens = partial(key_of, tutor=tutor), tutor.givens
    true = {key(_equation(link)) for link in links if link.proved}
    found: list[Link] = []
    for step, arrow in arrows:
        for premise in _premises(step):
            if key(premise.sides) in true:
                continue
            if link := judged((premise.left,), (premise.right,), givens):
                # To assume what is asked for, and go one way from it, shows nothing.
                circular = step.kind == "implies" and key(start) in (
                    key((side,)) for side in premise.sides
                )
                holds = link.proved and not circular and not step.conditions
                found.append(replace(link, proved=holds, number=arrow.number))
                true |= {key(premise.sides)} if found[-1].proved else set()
        proved = arrow.proved and all(key(one.sides) in true for one in _premises(step))
        found.append(Link(arrow.after[:1], arrow.after[1:], True, proved, arrow.number))
        true |= {key(arrow.after)} if proved else set()
    return found


def _between_equations(
    arrows: Sequence[tuple[Step, Link]],
    links: list[Link],
    start: Line,
    tutor: Tutor,
) -> list[Link]:
    """Link each premise to its conclusion, if the others hold or come from the start."""
    key, givens = partial(key_of, tutor=tutor), tutor.givens
    known = {key(start), *(key(_equation(link)) for link in links if link.proved)}
    found: list[Link] = []
    for step, arrow in arrows:
        premises = [one.sides for one in _premises(step)]
        lacking = [one for one in premises if key(one) not in known]
        if len(premises) > 1:
            lacking = [one for one in lacking if not follows(start, one, givens)]
        for premise in premises:
            proved = arrow.proved and all(one is premise for one in lacking)
            found.append(replace(arrow, before=premise, proved=proved))
        known |= {key(arrow.after)} if arrow.proved and not lacking else set()
    return found + _along_chains(arrows, tutor)


def _along_chains(arrows: Sequence[tuple[Step, Link]], tutor: Tutor) -> list[Link]:
    """After an arrow, `a = b = c` rewrites one side of an equation, whose other is a or c."""
    chains: list[list[tuple[Step, Link]]] = []
    for step, arrow in arrows:
        if chains and chains[-1][-1][1].after[1] == arrow.after[0]:
            chains[-1].append((step, arrow))
        else:
            chains.append([(step, arrow)])
    found = []
    for (step, first), *others in (x for x in chains if x[1:]):
        sides = [*first.after, *(arrow.after[1] for _, arrow in others)]
        proved = first.proved and all(arrow.proved for _, arrow in others)
        fixed = min(sides[0], sides[-1], key=lambda side: len(tutor.parts(side)))
        lines = [_premises(step)[0].sides, *((fixed, x) for x in sides if x != fixed)]
        if proved and not step.also:
            found += [Link(a, b, False, True, first.number) for a, b in pairwise(lines)]
            ends = sides[0], sides[-1]
            found += [Link(x, ends, False, True, first.number) for x in pairwise(sides)]
    return found


def follows(start: Line, equation: Line, givens: Givens) -> bool:
    return bool((link := judged(start, equation, givens)) and link.proved)
