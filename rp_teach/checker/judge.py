"""Verdicts on steps that have already been read."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from rp_teach.checker.decide import Question, decide, proves, separate_ends
from rp_teach.checker.elaborate import Step
from rp_teach.checker.elaborate.empty_sums import one_less
from rp_teach.checker.elaborate.sequences import doubts
from rp_teach.checker.ends import chains_in
from rp_teach.checker.hints import hints_for_gap, hints_for_refuted, hints_for_shapes
from rp_teach.checker.lazy import Lazy, defer
from rp_teach.checker.limits import (
    DEFAULT_TIME_LIMIT,
    OutOfTime,
    TimeBudget,
    deadline_after,
    metered,
    now,
    part_of,
)
from rp_teach.checker.operators.dependence import undefined_derivative
from rp_teach.checker.printing import relation_to_latex, to_latex
from rp_teach.checker.proving import prove_ends
from rp_teach.checker.readings import with_other_readings
from rp_teach.checker.report import evidence
from rp_teach.checker.report.givens import bearing_on, size_conditions, stated
from rp_teach.checker.report.result import Row
from rp_teach.checker.report.sentence import Sentence
from rp_teach.checker.report.verdict import Verdict, combined, ill_formed
from rp_teach.checker.syntax.errors import IllFormed
from rp_teach.checker.terms.claims import Givens, Problem, Relation
from rp_teach.checker.terms.expr import count, number
from rp_teach.checker.terms.sizes import Size
from rp_teach.checker.terms.structure import connected, least_sizes, letters, nodes
from rp_teach.checker.tutor.worked import proved_steps

EXCERPT = 300  # characters of the source on each side of a fault


def judge_equation(
    claim: Relation, givens: Givens, time_limit: float = DEFAULT_TIME_LIMIT, *, hints: bool = True
) -> Verdict:
    """Judge whether `claim` holds at every size and point that meets the givens."""
    judge = _Judge(time_limit, hints)
    verdict = judge.question(Question(claim, givens), judge.deadline)
    row = Row(to_latex(claim.left), "=", to_latex(claim.right))
    row = row if claim.sign == "=" else Row(relation_to_latex(claim), "", "")
    return replace(verdict, text=claim.text or relation_to_latex(claim), row=row)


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
    judge = _Judge(time_limit, hints)
    verdict = judge.question(Question(after, givens, (before,), both_ways), judge.deadline)
    premise = relation_to_latex(before)
    sign = r"\Leftrightarrow" if both_ways else r"\Rightarrow"
    row = Row(premise, sign, relation_to_latex(after), premise=premise)
    return replace(verdict, text=f"{row.lead} {row.sign} {row.tail}", row=row)


def judge_derivation(
    steps: Sequence[Step],
    time_limit: float = DEFAULT_TIME_LIMIT,
    *,
    hints: bool = True,
    givens: Givens | None = None,
    worked: bool = False,
) -> Verdict:
    """Judge each step, all within one time limit.

    With the `givens` that the derivation began from, its own definitions are shown in it. With
    `worked`, a proved step has the tutor's steps among its evidence.
    """
    judge, verdicts, sized = _Judge(time_limit, hints, worked), [], with_earlier_sizes(steps)
    for k, (step, row) in enumerate(zip(sized, rows_of(steps, givens), strict=True), 1):
        deadline = judge.deadline if k == len(steps) else part_of(judge.deadline, 0.6)
        verdicts.append(judge.step(step, row, deadline))
    for links, ends in chains_in(steps):
        judge.settle_ends(ends, links, verdicts, steps)
    whole = combined(verdicts, "\n".join(step.text for step in steps))
    return defer(whole, givens=lambda: stated(_bearing(steps, givens or steps[0].givens)))


def _relations(step: Step) -> list[Relation]:
    return [x for x in (step.claim, step.premise, *step.also) if x]


def _least_sizes(steps: Sequence[Step]) -> dict[Size, int]:
    return least_sizes(nodes(x for step in steps for x in _relations(step)))


def with_earlier_sizes(steps: Sequence[Step]) -> Iterator[Step]:
    """Let a step assume that n > k, if an earlier one has written I_{n-k} and it has not."""
    needed: dict[Size, int] = {}
    for step in steps:
        own, assumed = _least_sizes([step]), step.givens.hypotheses
        used = letters(nodes([*_relations(step), *step.reasons, *assumed]))
        tied = connected(used, [{*x.letters} for x in needed])
        more = {x: k for x, k in needed.items() if k > own.get(x, 0) and tied >= {*x.letters}}
        if "0" in step.givens.starts:  # A sum from 0 to n - 1 allows n = 1.
            own = {x: k for x, k in own.items() if not one_less(x)}
        needed |= {x: k for x, k in own.items() if k > needed.get(x, 0)}
        bounds = (Relation(number(k), count(x), "<=", is_local=True) for x, k in more.items())
        givens = replace(step.givens, hypotheses=(*step.givens.hypotheses, *bounds))
        conditions = (*step.conditions, *size_conditions(more))
        yield replace(step, givens=givens, conditions=conditions) if more else step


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


def _missing_arrow(step: Step, deadline: float) -> tuple[Sentence, ...]:
    """Return a hint if a refuted step follows from the line above it."""
    claim, above = step.claim, step.above
    if not (claim and above and proves(Question(claim, step.givens, (above,)), deadline)):
        return ()
    words = r"This follows from the line above, so $\Rightarrow$ is missing before it."
    return (Sentence(f"{words} With no arrow, each line must hold by itself."),)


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
        f"...{before[-EXCERPT:]}" if len(before) > EXCERPT else before,
        error.text[error.start : end].strip("\n") or " ",
        f"{after[:EXCERPT]}..." if len(after) > EXCERPT else after,
    )


def _defined(step: Step, before: Givens) -> tuple[str, ...]:
    """Return the definitions made since `before`, but not one that opens the step's own row."""
    new = [e for name, e in step.givens.definitions.items() if name not in before.definitions]
    shown = "".join(step.lead.replace("\\coloneqq", ":=").replace("\\triangleq", ":=").split())
    return tuple(e.text for e in new if "".join(e.text.split()) not in shown)


class _Judge:
    """One call's limits. Statuses are due by `deadline`, and the lazy evidence shares `budget`."""

    def __init__(self, time_limit: float, hints: bool, worked: bool = False) -> None:
        self.deadline, self.hints, self.worked = deadline_after(time_limit), hints, worked
        self.budget = TimeBudget(self.deadline - now())

    def _hinted(self, verdict: Verdict, find: Callable[[float], tuple[Sentence, ...]]) -> Verdict:
        """Put what `find` will find before the verdict's own hints."""

        def found(deadline: float) -> tuple[Sentence, ...]:
            with suppress(OutOfTime), metered(deadline):  # A hint may read the text again.
                return find(deadline)
            return ()

        if not self.hints:
            return verdict
        return defer(verdict, hints=lambda: self.budget.run(found) + verdict.hints)

    def step(self, step: Step, row: Row, deadline: float) -> Verdict:
        judge = partial(self._as_read, row=row, deadline=deadline)
        return with_other_readings(step, judge(step), judge, deadline)

    def _as_read(self, step: Step, row: Row, deadline: float) -> Verdict:
        question = Question.of(step)
        if question is None:
            assert step.error is not None
            verdict = unreadable(step.error, step.text, step.line)
            if step.error.shapes:
                verdict = self._hinted(verdict, partial(hints_for_shapes, step))
            return replace(verdict, row=row) if is_legible(step) else verdict
        verdict = self._with_remarks(question, step.reasons, deadline)
        if verdict.status == "refuted":
            verdict = self._hinted(verdict, partial(_missing_arrow, step))
        conditions = (*(Sentence(f"${x}$") for x in step.conditions), *verdict.conditions)
        notes = (*map(Sentence, step.notes), *verdict.notes)
        return replace(
            verdict, text=step.text, line=step.line, row=row, conditions=conditions, notes=notes
        )

    def _with_remarks(
        self, question: Question, remarks: Sequence[Relation], deadline: float
    ) -> Verdict:
        """Judge a step and what its remarks assert. A remark that it needs may be a condition."""
        verdict, proved = self.question(question, deadline), []
        if remarks and verdict:
            for remark in remarks:
                if not (own := self.question(Question(remark, question.givens), deadline)):
                    note = f"its remark ${relation_to_latex(remark)}$ is not proved. {own.reason}"
                    return replace(own, reason=Sentence(f"The step holds, but {note}".rstrip()))
                proved.append(own)
            proofs = Lazy(lambda: {"remarks": [remark.certificate for remark in proved]})
            return defer(verdict, certificate=lambda: verdict.certificate | proofs())
        if remarks and verdict.status == "refuted":
            givens = replace(question.givens, hypotheses=(*question.givens.hypotheses, *remarks))
            if self._decided(replace(question, givens=givens), deadline).status != "refuted":
                needed = tuple(map(relation_to_latex, remarks))
                reason = f"It fails without its remark ${', '.join(needed)}$, which is not a given."
                hint = Sentence("If the remark is assumed, state it as a given.", givens=needed)
                return replace(verdict, status="undecided", reason=Sentence(reason), hints=(hint,))
        return verdict

    def question(self, question: Question, deadline: float) -> Verdict:
        """Judge a question, and say what it takes for granted."""
        givens = bearing_on(question.equations, question.givens)
        conditions = size_conditions(least_sizes(nodes([*question.equations, *givens.hypotheses])))
        verdict = self._decided(question, deadline)
        verdict = replace(verdict, conditions=(*conditions, *verdict.conditions))
        return defer(verdict, givens=partial(stated, givens))

    def _decided(self, question: Question, deadline: float) -> Verdict:
        if now() > deadline:
            return Verdict("undecided", reason="Nothing was tried: the time limit was reached.")
        if reason := undefined_derivative(question):
            return ill_formed(reason)
        outcome = decide(question, deadline)
        if failed := outcome.refuted:
            failure = evidence.shrunk(failed, self.budget)
            verdict = evidence.refuted(question, failed, failure)
            return self._hinted(
                verdict, lambda by: hints_for_refuted(question, failed, failure(), by)
            )
        for direction in outcome.directions:
            if direction.gap:
                verdict = evidence.one_sided(question, direction, direction.gap)
                return self._hinted(verdict, partial(hints_for_gap, question, direction))
        if outcome.proved:
            verdict = evidence.proved(question, outcome, self.budget)
            steps = partial(self.budget.run, partial(proved_steps, question))
            return defer(verdict, worked=steps) if self.worked else verdict
        return evidence.undecided(outcome)

    def settle_ends(
        self, ends: Problem, links: range, verdicts: list[Verdict], steps: Sequence[Step]
    ) -> None:
        """Where the links of a chain assumed something, its ends may fail though no link does.

        The blame goes to the first link that is not proved, or else to the last.
        """
        found = [verdicts[k] for k in links]
        # A link that is false as it stands, and yet undecided, has a reading that may hold.
        is_open = all(v or v.status == "undecided" and None in (v.values or [None]) for v in found)
        if not is_open or not any(v.conditional or not v for v in found):
            return
        k = next((k for k in links if not verdicts[k]), links[-1])
        link, assumed = verdicts[k], [x for v in found for x in v.assumptions]
        if link:
            proof, needed = prove_ends(ends, assumed, self.deadline)
            if not needed:
                verdicts[k] = defer(
                    link, certificate=lambda: link.certificate | {f"ends {links[0]}": proof}
                )
                return
            verdicts[k] = link = evidence.ends_unproved(link, needed)
        # A size such as n - k before the last line rules out sizes that the ends would allow.
        between = _least_sizes(steps[: links[-1] + 1])
        may_refute = between.items() <= least_sizes(nodes(ends.relations)).items()
        may_refute &= not any(doubts(steps[k]) for k in links)
        if may_refute and (apart := separate_ends(ends, self.deadline)):
            verdicts[k] = evidence.ends_differ(link, apart, self.budget)
