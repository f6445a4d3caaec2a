"""Verdicts on steps that have already been read."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from rp_teach.checker.decide import Question, constrained_gradient, decide, separate_ends, written
from rp_teach.checker.examples.shrink import shrink
from rp_teach.checker.hints import hints_for_gap, hints_for_refuted, hints_for_shapes
from rp_teach.checker.limits import DEFAULT_TIME_LIMIT, deadline_after
from rp_teach.checker.read import IllFormed, Step, relation_to_latex, to_latex
from rp_teach.checker.report import counterexample, evidence
from rp_teach.checker.report.givens import bearing_on, size_conditions, stated
from rp_teach.checker.report.rows import Row
from rp_teach.checker.report.sentence import Sentence
from rp_teach.checker.report.verdict import Verdict, combined, ill_formed
from rp_teach.checker.terms.claims import Givens, Relation

EXCERPT = 300  # characters of the source on each side of a fault


def judge_equation(
    claim: Relation, givens: Givens, time_limit: float = DEFAULT_TIME_LIMIT, *, hints: bool = True
) -> Verdict:
    """Judge whether `claim` holds at every size and point that meets the givens."""
    verdict = _answer(Question(claim, givens), deadline_after(time_limit), hints)
    row = Row(to_latex(claim.left), "=", to_latex(claim.right))
    row = row if claim.sign == "=" else Row(relation_to_latex(claim), "", "")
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
    verdict = _answer(
        Question(after, givens, (before,), both_ways), deadline_after(time_limit), hints
    )
    sign = r"\Leftrightarrow" if both_ways else r"\Rightarrow"
    row = Row(written(before), sign, written(after), premise=written(before))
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
    for k, (step, row) in enumerate(zip(steps, rows_of(steps, givens), strict=True)):
        now = time.monotonic()  # a hard step must leave time for those after it
        share = deadline if k + 1 == len(steps) else now + 0.6 * (deadline - now)
        verdict = _judge_step(step, row, share, hints)
        if hints and verdict.status == "refuted" and _lacks_arrow(step, share):
            verdict = replace(verdict, hints=(_MISSING_ARROW, *verdict.hints))
        verdicts.append(verdict)
    verdicts = list(_with_ends_tested(steps, verdicts, deadline))
    whole = combined(verdicts, "\n".join(step.text for step in steps))
    return replace(whole, givens=stated(_bearing(steps, givens or steps[0].givens)))


def _with_ends_tested(
    steps: Sequence[Step], verdicts: list[Verdict], deadline: float
) -> Iterator[Verdict]:
    """Where the links of a chain assumed something, its ends may differ although no link fails.

    The blame goes to the first link that is not proved, or else to the last.
    """

    def chain(k: int) -> object:
        return (id(steps[k].origin), steps[k].givens.hypotheses) if steps[k].origin else k

    for _, group in groupby(range(len(steps)), chain):
        links = list(group)
        found = [verdicts[k] for k in links]
        first, last = (Question.of(steps[k]) for k in (links[0], links[-1]))
        assumes = any(verdict.conditional or verdict.example for verdict in found)
        open_ = all(verdict.status in ("proved", "undecided") for verdict in found)
        is_doubtful = len(links) > 1 and assumes and open_
        if is_doubtful and first and last and (apart := separate_ends(first, last, deadline)):
            k = next((k for k, verdict in enumerate(found) if not verdict), -1)
            found[k] = counterexample.ends_differ(found[k], apart)
        yield from found


def rows_of(steps: Sequence[Step], givens: Givens | None) -> list[Row]:
    """Return how each step is shown. The definitions that `givens` lack are shown among them."""
    rows = []
    for step in steps:
        row = Row(
            step.lead,
            step.sign,
            step.tail,
            step.tag,
            definitions=_defined(step, givens or step.givens),
            premise=step.lead if step.lead_is_premise else "",
            conditions=step.conditions,
            label=step.label.strip("() ") or step.tag,
        )
        rows.append(row)
        givens = step.givens
    return rows


def is_legible(step: Step) -> bool:
    """Say whether a step is fit to be typeset. Only a clash of shapes leaves a bad one so."""
    return step.error is None or bool(step.error.shapes and step.tail)


def _bearing(steps: Sequence[Step], givens: Givens) -> Givens:
    """Return the givens that the steps are about. Of a step that was not read, any may be."""
    questions = [Question.of(step) for step in steps]
    if None in questions:
        return givens
    return bearing_on([e for question in questions if question for e in question.equations], givens)


_MISSING_ARROW = Sentence(
    r"This follows from the line above, so $\Rightarrow$ is missing before it. "
    "With no arrow, each line must hold by itself."
)


def _lacks_arrow(step: Step, deadline: float) -> bool:
    if not (step.above and step.claim):
        return False
    return decide(Question(step.claim, step.givens, (step.above,)), deadline, briefly=True).proved


def unreadable(error: IllFormed, text: str, line: int | None = None) -> Verdict:
    reason, opening = error.message, error.message.partition(" ")[0]
    if len(opening) > 2 and opening.isalpha() and opening not in error.text:  # not the user's name
        reason = reason[0].upper() + reason[1:]
    verdict = ill_formed(reason, text, line, error.cause)
    place = str(error).partition("\n")[2]
    return replace(verdict, place=place, excerpt=_excerpt(error), subject=error.subject)


def _excerpt(error: IllFormed) -> tuple[str, ...]:
    """Return the lines of the source that hold the fault, cut before it and after it."""
    if not error.text.strip():
        return ()
    end = min(max(error.end, error.start + 1), error.start + EXCERPT)
    before = error.text[: error.start].rpartition("\n")[2].lstrip()
    after = error.text[end:].partition("\n")[0].rstrip()
    return (
        "..." * (len(before) > EXCERPT) + before[-EXCERPT:],
        error.text[error.start : end].strip("\n") or " ",
        after[:EXCERPT] + "..." * (len(after) > EXCERPT),
    )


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
        return replace(verdict, row=row) if is_legible(step) else verdict
    verdict = _with_remarks(question, step.reasons, deadline, hints)
    return replace(
        verdict,
        text=step.text,
        line=step.line,
        row=row,
        conditions=(*(Sentence(f"${x}$") for x in step.conditions), *verdict.conditions),
        notes=(*map(Sentence, step.notes), *verdict.notes),
    )


def _with_remarks(
    question: Question, remarks: Sequence[Relation], deadline: float, hints: bool
) -> Verdict:
    """Judge a step and what its remarks assert. Where it rests on them, they may be conditions."""
    verdict = _answer(question, deadline, hints)
    for remark in remarks if verdict else ():
        if not (own := _answer(Question(remark, question.givens), deadline, hints)):
            note = f"The step holds, but its remark ${relation_to_latex(remark)}$ is not proved."
            return replace(own, reason=Sentence(f"{note} {own.reason}".rstrip()))
        proofs = [*verdict.certificate.get("remarks", []), own.certificate]
        verdict = replace(verdict, certificate=verdict.certificate | {"remarks": proofs})
    if remarks and verdict.status == "refuted":
        givens = replace(question.givens, hypotheses=(*question.givens.hypotheses, *remarks))
        if _judge(replace(question, givens=givens), deadline, False).status != "refuted":
            needed = tuple(map(relation_to_latex, remarks))
            reason = f"It fails without its remark ${', '.join(needed)}$, which is not a given."
            hint = Sentence("If the remark is assumed, state it as a given.", givens=needed)
            return replace(verdict, status="undecided", reason=Sentence(reason), hints=(hint,))
    return verdict


def _answer(question: Question, deadline: float, hints: bool) -> Verdict:
    """Judge a question, and say what it takes for granted."""
    givens = bearing_on(question.equations, question.givens)
    conditions = size_conditions([*question.equations, *givens.hypotheses])
    verdict = _judge(question, deadline, hints)
    return replace(verdict, givens=stated(givens), conditions=(*conditions, *verdict.conditions))


def _judge(question: Question, deadline: float, hints: bool) -> Verdict:
    if time.monotonic() > deadline:
        return Verdict("undecided", reason="Nothing was tried: the time limit was reached.")
    if reason := constrained_gradient(question):
        return ill_formed(reason)
    outcome = decide(question, deadline)
    if (direction := outcome.refuted) and direction.failure:
        direction.failure = shrink(direction.search, direction.failure)
        verdict = counterexample.refuted(question, direction, direction.failure)
        found = hints_for_refuted(question, direction, deadline) if hints else ()
        return replace(verdict, hints=found)
    for direction in outcome.directions:
        if direction.gap:
            verdict = counterexample.one_sided(question, direction, direction.gap)
            found = hints_for_gap(question, direction, deadline) if hints else ()
            return replace(verdict, hints=found)
    return evidence.proved(question, outcome) if outcome.proved else evidence.undecided(outcome)
