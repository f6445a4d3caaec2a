"""Rows with no arrows between them, of which each follows from the one above."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from rp_teach.checker.decide import Question
from rp_teach.checker.documents.findings import FOLLOWS, START
from rp_teach.checker.elaborate import Step
from rp_teach.checker.hints.refuted import mends, missing_givens
from rp_teach.checker.judge import judge_derivation
from rp_teach.checker.limits import now, seconds_until
from rp_teach.checker.report.sentence import Sentence
from rp_teach.checker.report.verdict import Verdict
from rp_teach.checker.terms import structure
from rp_teach.checker.terms.claims import Relation

_OPEN = ("refuted", "undecided")
_UNCHECKED = Sentence(
    "The rows below start from this one, which nothing has checked. "
    "If it is assumed, write `% premise` before the display."
)


class Judged(NamedTuple):
    step: Step
    verdict: Verdict
    role: str = ""  # START, FOLLOWS or, for a starting point that is marked, "premise"


def joined(
    steps: Sequence[Step],
    verdicts: Sequence[Verdict],
    is_marked: bool,
    deadline: float,
    hints: bool,
) -> list[Judged]:
    """Judge again, as a consequence of the row above, each row that does not hold by itself.

    The mark covers one starting point, so that a later row which does not follow is still found.
    """
    rows, is_running = [Judged(*pair) for pair in zip(steps, verdicts, strict=True)], False
    alone = rows.copy()
    for k, (step, own, _) in enumerate(alone):
        j = row_above(alone, k)
        if j is None or own.status not in _OPEN or now() > deadline:
            is_running &= not step.above
            continue
        for asked in consequences(step, steps[j]):
            verdict = judge_derivation([asked], seconds_until(deadline), hints=hints)
            if verdict:
                break
        if not (verdict or is_running or is_marked or _lacks_inverse(asked, deadline)):
            continue
        if not is_running and is_marked:
            rows[j], is_marked = rows[j]._replace(role="premise"), False
        elif not is_running and not _is_mendable(steps[j], deadline):
            start = Verdict("undecided", steps[j].text, steps[j].line, reason=_UNCHECKED)
            rows[j] = Judged(steps[j], replace(start, row=verdicts[j].row), START)
        rows[k] = Judged(asked, verdict, FOLLOWS if verdict else "")
        is_running = True
    failing = [k for k, x in enumerate(rows) if x.verdict.status in _OPEN and x.step.claim]
    if is_marked and failing and rows[failing[-1]].step.kind == "identity":  # No row follows it.
        rows[failing[-1]] = rows[failing[-1]]._replace(role="premise")
    return rows


def row_above(rows: Sequence[Judged], k: int) -> int | None:
    """If step k opens a row, find the last link of the row above that does not hold by itself."""
    below = rows[k].step
    if not (below.above and below.claim):
        return None
    for j in reversed(range(k)):
        step, verdict, _ = rows[j]
        if step.kind != "identity" or step.conditions != below.conditions:
            break
        if verdict.status in _OPEN and step.claim:
            return j
        if step.lead:
            break
    return None


def consequences(step: Step, above: Step) -> list[Step]:
    """Return the ways to ask whether a row follows. Rows with one left side are a chain as well."""
    before, after, step = above.claim, step.claim, replace(step, above=None, origin=None)
    assert before and after
    text = rf"{above.text} \Rightarrow {step.text}"
    found = [replace(step, kind="implies", premise=before, text=text)]
    if before.left == after.left and before.sign == after.sign == "=":
        link, text = Relation(before.right, after.right), f"{above.tail} = {step.tail}"
        found.insert(0, replace(step, claim=link, first=link.left, text=" ".join(text.split())))
    return found


def _lacks_inverse(step: Step, deadline: float) -> bool:
    """Say whether a row would follow if the matrix that it divides by were invertible."""
    question = Question.of(step)
    if question is None or not structure.contains([question.claim], "inverse"):
        return False
    return any(re.search("invertible|rank|nonzero", x) for x in missing_givens(question, deadline))


def _is_mendable(step: Step, deadline: float) -> bool:
    """A row that one small edit turns into an identity was meant as one, and is no start."""
    question = Question.of(step)
    return bool(question and any(len(set(x.claim.sides)) == 2 for x in mends(question, deadline)))
