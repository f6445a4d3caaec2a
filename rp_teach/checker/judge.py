"""Verdicts on steps that have already been read."""

import time
from collections.abc import Sequence
from dataclasses import replace

from rp_teach.checker.decide import Question, constrained_gradient, decide, written
from rp_teach.checker.examples.shrink import shrink
from rp_teach.checker.hints import hints_for_refuted, hints_for_shapes
from rp_teach.checker.limits import DEFAULT_TIME_LIMIT, deadline_after
from rp_teach.checker.read import IllFormed, Step, to_latex
from rp_teach.checker.report import evidence
from rp_teach.checker.report.verdict import Row, Verdict, combined, ill_formed
from rp_teach.checker.terms.claims import Givens, Relation


def judge_equation(
    claim: Relation, givens: Givens, time_limit: float = DEFAULT_TIME_LIMIT, *, hints: bool = True
) -> Verdict:
    """Judge whether `claim` holds at every size and point that meets the givens."""
    verdict = _judge(Question(claim, givens), deadline_after(time_limit), hints)
    row = Row(to_latex(claim.left), "=", to_latex(claim.right))
    return replace(verdict, text=claim.text or written(claim), row=row)


def judge_implication(
    before: Relation,
    after: Relation,
    givens: Givens,
    time_limit: float = DEFAULT_TIME_LIMIT,
    *,
    both_ways: bool = False,
    hints: bool = True,
) -> Verdict:
    """Judge whether `after` holds wherever `before` does and, if `both_ways`, conversely."""
    verdict = _judge(
        Question(after, givens, (before,), both_ways), deadline_after(time_limit), hints
    )
    row = Row(written(before), r"\Leftrightarrow" if both_ways else r"\Rightarrow", written(after))
    return replace(verdict, text=f"{row.lead} {row.sign} {row.tail}", row=row)


def judge_derivation(
    steps: Sequence[Step],
    time_limit: float = DEFAULT_TIME_LIMIT,
    *,
    hints: bool = True,
    givens: Givens | None = None,
) -> Verdict:
    """Judge each step, all within one time limit.

    With the `givens` that the derivation began from, its own definitions are shown in it.
    """
    deadline, verdicts = deadline_after(time_limit), []
    for k, step in enumerate(steps, 1):
        now = time.monotonic()  # a hard step must leave time for those after it
        share = deadline if k == len(steps) else now + 0.6 * (deadline - now)
        row = Row(step.lead, step.sign, step.tail, step.tag, _defined(step, givens or step.givens))
        verdicts.append(_judge_step(step, row, share, hints))
        givens = step.givens
    return combined(verdicts, "\n".join(step.text for step in steps))


def unreadable(error: IllFormed, text: str, line: int | None = None) -> Verdict:
    reason, opening = error.message, error.message.partition(" ")[0]
    if len(opening) > 2 and opening not in error.text:  # a word of ours, not a name of the user's
        reason = reason[0].upper() + reason[1:]
    return ill_formed(reason, text, line, place=str(error).partition("\n")[2])


def _defined(step: Step, before: Givens) -> tuple[str, ...]:
    """Return the definitions made since `before`, but not one that opens the step's own row."""
    new = [e for name, e in step.givens.definitions.items() if name not in before.definitions]
    shown = "".join(step.lead.replace("\\coloneqq", ":=").replace("\\triangleq", ":=").split())
    return tuple(e.text for e in new if "".join(e.text.split()) not in shown)


def _judge_step(step: Step, row: Row, deadline: float, hints: bool) -> Verdict:
    question = Question.of(step)
    if question is None:
        assert step.error is not None
        found = hints_for_shapes(step, deadline) if hints and step.error.shapes else ()
        verdict = replace(unreadable(step.error, step.text, step.line), hints=found)
        # Only a clash of shapes leaves the text fit to be typeset.
        return replace(verdict, row=row) if step.error.shapes and step.tail else verdict
    return replace(_judge(question, deadline, hints), text=step.text, line=step.line, row=row)


def _judge(question: Question, deadline: float, hints: bool) -> Verdict:
    if time.monotonic() > deadline:
        return Verdict("undecided", reason="Nothing was tried: the time limit was reached.")
    if reason := constrained_gradient(question):
        return ill_formed(reason)
    outcome = decide(question, deadline)
    if (direction := outcome.refuted) and direction.failure:
        direction.failure = shrink(direction.search, direction.failure)
        verdict = evidence.refuted(question, direction, direction.failure)
        found = hints_for_refuted(question, direction, deadline) if hints else ()
        return replace(verdict, hints=found)
    return evidence.proved(question, outcome) if outcome.proved else evidence.undecided(outcome)
