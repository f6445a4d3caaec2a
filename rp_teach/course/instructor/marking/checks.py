"""Running a master's checks on answers, wherever those live."""

import contextlib
from collections.abc import Callable, Iterable
from dataclasses import replace

from rp_teach.course.instructor.marking.results import QuestionResult, printable
from rp_teach.course.instructor.master import Item
from rp_teach.course.kit.answers import Answer
from rp_teach.course.kit.marks import BLANK, GRADER_ERROR, MARKED, OPEN, WAITING, Mark, NoResult
from rp_teach.course.kit.properties import BROKEN_CHECK
from rp_teach.course.kit.questions import Check, Derivation, Written

Answers = Callable[[str], list[Answer]]  # From a name to the versions of that answer.


def mark_items(
    items: dict[str, Item], key: str, answers: Answers, solutions: Answers | None = None
) -> dict[str, QuestionResult]:
    """Run every visible check before any hidden one.

    Once the submission has seen a hidden input, no text of its making may reach the feedback.
    Only the visible checks choose among an answer's versions. A check that the master's own
    solution fails too costs no mark.
    """
    chosen: dict[str, Answer] = {}

    def run(name: str, checks: list[Check], group: str) -> list[Mark]:
        marks = []
        for number, check in enumerate(checks):
            own, labels = check.answer.name, (key, name, group, str(number))
            choices = [chosen[own]] if own in chosen else answers(own)
            choices = choices[:1] if group == "hidden" else choices
            chosen[own], mark = _best(check, choices, labels)
            lost = mark.credit < 1 and mark.status == MARKED
            if lost and solutions and not isinstance(check.question, Derivation):
                mark = _unless_broken(mark, check, solutions, labels)
            marks.append(mark)
        return marks

    automatic = {n: item for n, item in items.items() if not isinstance(item.question, Written)}
    visible = {name: run(name, item.visible, "visible") for name, item in automatic.items()}
    typed = dict.fromkeys(automatic, "")
    for name, item in automatic.items():
        if isinstance(item.question, Derivation) and item.visible:
            with contextlib.suppress(NoResult):
                typed[name] = str(chosen[item.visible[0].answer.name].value())
    results = {}
    for name, item in automatic.items():
        marks = visible[name] + [_veiled(mark) for mark in run(name, item.hidden, "hidden")]
        weights = [check.weight for check in item.visible + item.hidden]
        results[name] = result_of(item, _combine(marks, weights), typed[name])
    return results


def result_of(item: Item, mark: Mark, answer: str) -> QuestionResult:
    question = item.question
    return QuestionResult(
        kind="Written" if isinstance(question, Written) else type(question).__name__,
        statement=question.statement(),
        points=item.points,
        earned=round(mark.credit * item.points, 2),
        status=mark.status,
        message=printable(mark.message),
        answer=printable(answer),
        doubt=printable(mark.doubt),
        rows="" if mark.verdict is None else mark.verdict._repr_html_(),
        rubric=mark.rubric,
    )


def _best(check: Check, choices: list[Answer], labels: Iterable[str]) -> tuple[Answer, Mark]:
    """Mark the versions in turn: a later cell may have reused a name that the answer needs."""
    tried, values = [], set()
    for answer in choices:
        if isinstance(check.question, Derivation):  # Slow to judge, so judge each text once.
            with contextlib.suppress(NoResult):
                if (text := str(answer.value())) in values:
                    continue
                values.add(text)
        tried.append((answer, mark := _mark(check, answer, labels)))
        if mark.credit == 1 or mark.status not in (MARKED, BLANK, WAITING):
            break
    return max(
        tried,
        key=lambda t: (t[1].credit == 1, t[1].status in OPEN, t[1].credit, t[1].status != BLANK),
    )


def _mark(check: Check, answer: Answer, labels: Iterable[str]) -> Mark:
    try:
        return check.mark(answer, *labels)
    except Exception as error:  # In the master's cases, say: the other questions still count.
        doubt = f"The check raised {type(error).__name__}: {error}"[:400]
        return Mark(0, BROKEN_CHECK, GRADER_ERROR, doubt)


def _unless_broken(mark: Mark, check: Check, solutions: Answers, labels: Iterable[str]) -> Mark:
    try:
        own = _mark(check, solutions(check.answer.name)[0], labels)
    except ValueError as error:
        own = Mark(0, str(error))
    if own.credit == 1:
        return replace(mark, doubt="")
    cause = own.doubt or own.message.partition("\n\n")[0]
    return Mark(0, BROKEN_CHECK, GRADER_ERROR, f"Your own solution fails this check too. {cause}")


def _veiled(mark: Mark) -> Mark:
    outcome = "passed" if mark.credit == 1 else "is undecided" if mark.status in OPEN else "failed"
    message = f"A further check, which is not in your copy, {outcome}."
    return replace(mark, message=message, verdict=None, rubric=())


def _combine(marks: list[Mark], weights: list[float]) -> Mark:
    if marks[0].status == BLANK and not any(mark.credit for mark in marks):
        return Mark(0, "No answer.", BLANK)
    credit = sum(mark.credit * weight for mark, weight in zip(marks, weights, strict=True))
    statuses = [mark.status for mark in marks if mark.status not in (MARKED, BLANK)]
    status = max(statuses, key=lambda status: status in OPEN, default=MARKED)
    message = "\n\n".join(dict.fromkeys(mark.message for mark in marks))
    doubt = " ".join(dict.fromkeys(mark.doubt for mark in marks if mark.doubt))
    return Mark(credit / sum(weights), message, status, doubt, marks[0].verdict, marks[0].rubric)
