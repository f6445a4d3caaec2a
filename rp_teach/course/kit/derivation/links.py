"""The checker's verdicts on steps, as links between the lines of a derivation."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from rp_teach.checker import (
    Givens,
    Relation,
    Step,
    Verdict,
    effort,
    judge_equation,
    judge_implication,
)
from rp_teach.course.kit.derivation.likeness import Likeness, Line

SECONDS_A_STEP = 10
WRONG = ("refuted", "ill-formed")


@dataclass(frozen=True)
class Link:
    """A step that is not wrong: `after` follows from `before`, unless it is not `proved`."""

    before: Line
    after: Line
    both_ways: bool
    proved: bool
    number: int = 0  # Of its step. A link that the student left unwritten has none.
    needs_facts: bool = False  # Its proof uses givens or cancels inverses: it does not only expand.


def needs_facts(verdict: Verdict) -> bool:
    return bool(verdict) and effort(verdict).substitutions > 0


def judged(before: Line, after: Line, givens: Givens) -> Link | None:
    """Return a link that the student did not write, unless it is wrong."""
    if len(before) == 1:
        verdict = judge_equation(Relation(before[0], after[0]), givens, SECONDS_A_STEP, hints=False)
    else:
        premise, claim = Relation(before[0], before[1]), Relation(after[0], after[1])
        verdict = judge_implication(premise, claim, givens, SECONDS_A_STEP, hints=False)
    if verdict.status in WRONG:
        return None
    return Link(before, after, len(before) == 1, bool(verdict), 0, needs_facts(verdict))


def links_of(
    judged_steps: Iterable[tuple[Step, Verdict]], start: Line, givens: Givens, like: Likeness
) -> list[Link]:
    """Return the links, between expressions if the start is one, and else between equations."""
    links: list[Link] = []
    arrows: list[tuple[Step, Link]] = []
    for step, verdict in judged_steps:
        if step.claim is None or any(one.sign != "=" for one in [step.claim, *_premises(step)]):
            continue
        proved = bool(verdict) and not step.conditions
        link = Link((step.claim.left,), (step.claim.right,), True, proved, verdict.number)
        link = replace(link, needs_facts=needs_facts(verdict))
        if step.premise is None:
            links.append(link)
        else:
            both_ways = step.kind == "equivalent" and not step.also
            arrows.append((step, replace(link, after=step.claim.sides, both_ways=both_ways)))
    if len(start) == 1:
        return links + _as_identities(arrows, links, start, givens, like)
    return links + _between_equations(arrows, links, start, givens, like)


def _premises(step: Step) -> list[Relation]:
    return [step.premise, *step.also] if step.premise else []


def _equation(link: Link) -> Line:
    return *link.before, *link.after


def _as_identities(
    arrows: Sequence[tuple[Step, Link]],
    links: list[Link],
    start: Line,
    givens: Givens,
    like: Likeness,
) -> list[Link]:
    """Take each equation at an arrow as an identity: one that holds, or follows from such."""
    true = {like.key(_equation(link)) for link in links if link.proved}
    found: list[Link] = []
    for step, arrow in arrows:
        for premise in _premises(step):
            if like.key(premise.sides) in true:
                continue
            if link := judged((premise.left,), (premise.right,), givens):
                # To assume what is asked for, and go one way from it, shows nothing.
                circular = step.kind == "implies" and like.key(start) in (
                    like.key((side,)) for side in premise.sides
                )
                holds = link.proved and not circular and not step.conditions
                found.append(replace(link, proved=holds, number=arrow.number))
                true |= {like.key(premise.sides)} if found[-1].proved else set()
        proved = arrow.proved and all(like.key(one.sides) in true for one in _premises(step))
        found.append(Link(arrow.after[:1], arrow.after[1:], True, proved, arrow.number, True))
        true |= {like.key(arrow.after)} if proved else set()
    return found


def _between_equations(
    arrows: Sequence[tuple[Step, Link]],
    links: list[Link],
    start: Line,
    givens: Givens,
    like: Likeness,
) -> list[Link]:
    """Link each premise to its conclusion, if the others hold or come from the start."""
    known = {like.key(start), *(like.key(_equation(link)) for link in links if link.proved)}
    found: list[Link] = []
    for step, arrow in arrows:
        premises = [one.sides for one in _premises(step)]
        lacking = [one for one in premises if like.key(one) not in known]
        if len(premises) > 1:
            lacking = [one for one in lacking if not _follows(start, one, givens)]
        for premise in premises:
            proved = arrow.proved and all(one is premise for one in lacking)
            found.append(replace(arrow, before=premise, proved=proved))
        known |= {like.key(arrow.after)} if arrow.proved and not lacking else set()
    # After an arrow, `a = b = c` says that a = c.
    ends: Line = ()
    for (_, first), (_, second) in pairwise(arrows):
        if first.after[1] != second.after[0]:
            ends = ()
            continue
        ends = (ends or first.after)[0], second.after[1]
        if link := judged(start, ends, givens):
            found += [replace(link, before=one.after) for one in (first, second)]
    return found


def _follows(start: Line, equation: Line, givens: Givens) -> bool:
    return bool((link := judged(start, equation, givens)) and link.proved)
