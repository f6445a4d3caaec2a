"""Marking one submission. The master's checks run here, where the submission cannot reach."""

import contextlib
import io
import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

from rp_teach.course.instructor.master import SEED, WRITTEN_STUB, Item, Master, grade_id, role
from rp_teach.course.instructor.sandbox.command import Sandbox
from rp_teach.course.instructor.sandbox.session import RemoteAnswer, Session, memory_cap
from rp_teach.course.kit.answers import Answer, LocalAnswer
from rp_teach.course.kit.marks import BLANK, MARKED, WAITING, Mark, NoResult, verbatim
from rp_teach.course.kit.questions import Check, Derivation, Question, Written

CORRUPT = "corrupt file"
WRONG_ASSIGNMENT = "wrong assignment"
MISSING = "missing"
GRADER_ERROR = "grader error"

MOST_CELLS = 2000
LONGEST_SHOWN = 20_000
MOST_VERSIONS = 4  # Of one answer, besides the one at the notebook's end.


@dataclass(frozen=True)
class QuestionResult:
    """While the status is WAITING, `earned` is only what is certain so far."""

    kind: str
    statement: str
    points: float
    earned: float
    status: str
    message: str
    answer: str = ""


@dataclass(frozen=True)
class Result:
    """A submission's marks, or in `failure` the reason why it has none."""

    questions: dict[str, QuestionResult] = field(default_factory=dict)
    failure: str = ""
    notes: list[str] = field(default_factory=list)
    troubles: list[str] = field(default_factory=list)  # The statuses of cells that hit a limit.
    seed: str = ""  # The one in the file, which may be another student's.
    unseen: list[str] = field(default_factory=list)  # Questions that the file does not show.


@dataclass(frozen=True)
class _Cell:
    is_code: bool
    source: str
    names: frozenset[str]  # Its grade id and its cell id. Either may have been lost.


def mark_submission(master: Master, seed: str, key: str, content: bytes, box: Sandbox) -> Result:
    """Mark a notebook as the student with this seed. The secret `key` draws the test inputs."""
    try:
        cells, assignment = _read(content)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return Result(failure=CORRUPT, notes=["the file is not a readable notebook"])
    if assignment not in (None, master.name):
        return Result(failure=WRONG_ASSIGNMENT, notes=[f"the file is {assignment!s:.60}"])
    code = {number: cell.source for number, cell in enumerate(cells, 1) if cell.is_code}
    found = SEED.search("\n".join(code.values()))
    try:
        versions = {name: _versions(name, code) for name in master.answer_cells()}
        session = Session(box, code, {n for numbers in versions.values() for n in numbers})
        with memory_cap(box.limits), contextlib.closing(session):
            questions, errors = _mark_running(master, seed, key, cells, session, versions)
    except Exception as error:  # One submission must not stop the rest, nor get a false zero.
        return Result(failure=GRADER_ERROR, notes=[f"{type(error).__name__}: {error}"[:300]])
    limits = {n: e.status for n, e in errors.items() if e.status not in (MARKED, BLANK)}
    notes = [f"cell {number}: {status}" for number, status in limits.items()]
    shown = "".join("".join(cell.source.split()) for cell in cells if not cell.is_code)
    unseen = [n for n, q in questions.items() if "".join(q.statement.split()) not in shown]
    troubles = sorted({*limits.values()})
    return Result(questions, "", notes[:10], troubles, found[1] if found else "", unseen)


def mark_reference(master: Master, seed: str) -> dict[str, QuestionResult]:
    """Mark the master's own solutions for one seed, in this process."""
    items = master.items(seed)
    names: dict[str, Any] = {"__name__": "__main__"}
    usual, Question.on_check = Question.on_check, lambda check: None
    try:
        for number, cell in enumerate(master.seeded(seed).cells, 1):
            if role(cell) in ("locked", "answer", "test"):
                with master.blaming(number), contextlib.redirect_stdout(io.StringIO()):
                    exec(cell.source, names)
    finally:
        Question.on_check = usual
    return _mark_items(items, seed, lambda name: [LocalAnswer(names[name])])


def _read(content: bytes) -> tuple[list[_Cell], Any]:
    """Take the cells' text and no more, so that faults elsewhere in the file cost nothing."""
    notebook = json.loads(content)
    if not isinstance(notebook["cells"], list) or len(notebook["cells"]) > MOST_CELLS:
        raise ValueError("not a list of cells")
    cells = [
        _Cell(
            cell["cell_type"] == "code",
            "".join(cell["source"]).encode(errors="replace").decode(),
            frozenset({str(cell.get("id")), str(_inside(cell, "nbgrader", "grade_id"))}),
        )
        for cell in notebook["cells"]
    ]
    return cells, _inside(notebook, "rp_teach", "assignment")


def _inside(node: dict[str, Any], section: str, name: str) -> Any:
    with contextlib.suppress(LookupError, TypeError):
        return node["metadata"][section][name]


def _sets(name: str, source: str) -> bool:
    return bool(re.search(rf"^(def\s+{name}\b|{name}\s*=)", source, re.MULTILINE))


def _versions(name: str, code: dict[int, str]) -> list[int]:
    """Return the last few cells that check the answer, then those that set it, latest first."""
    checks = [n for n in reversed(code) if re.search(rf"\.check\(\s*{name}\b", code[n])]
    sets = [n for n in reversed(code) if _sets(name, code[n])]
    return [*checks[:1], *sets][:MOST_VERSIONS]


def _mark_running(
    master: Master,
    seed: str,
    key: str,
    cells: list[_Cell],
    session: Session,
    versions: dict[str, list[int]],
) -> tuple[dict[str, QuestionResult], dict[int, NoResult]]:
    items, homes = master.items(seed), master.answer_cells()

    def cells_for(name: str) -> list[int]:
        return [
            number
            for number, cell in enumerate(cells, 1)
            if homes[name] in cell.names or (cell.is_code and _sets(name, cell.source))
        ]

    def answers(name: str) -> list[Answer]:
        return [RemoteAnswer(session, name, cells_for(name), n) for n in [0, *versions[name]]]

    session.start()
    errors = dict(session.errors)
    results = _mark_items(items, key, answers)
    for name, item in items.items():
        if isinstance(item.question, Written):
            mark, answer = _mark_written(master, item.question, cells)
            results[name] = _result(item, mark, answer)
        elif not results[name].answer:
            numbers = {n for c in item.visible + item.hidden for n in cells_for(c.answer.name)}
            source = "\n\n".join(cells[number - 1].source for number in sorted(numbers))
            results[name] = replace(results[name], answer=source[:LONGEST_SHOWN])
    return {name: results[name] for name in items}, errors


def _mark_items(
    items: dict[str, Item], key: str, answers: Callable[[str], list[Answer]]
) -> dict[str, QuestionResult]:
    """Run every visible check before any hidden one.

    Once the submission has seen a hidden input, no text of its making may reach the feedback.
    `answers` gives the versions of an answer, among which only the visible checks choose.
    """
    chosen: dict[str, Answer] = {}

    def run(name: str, checks: list[Check], group: str) -> list[Mark]:
        marks = []
        for number, check in enumerate(checks):
            own = check.answer.name
            choices = [chosen[own]] if own in chosen else answers(own)
            choices = choices[:1] if group == "hidden" else choices
            chosen[own], mark = _best(check, choices, (key, name, group, str(number)))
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
        results[name] = _result(item, _combine(marks, weights), typed[name])
    return results


def _best(check: Check, choices: list[Answer], labels: Iterable[str]) -> tuple[Answer, Mark]:
    """Mark the versions in turn: a later cell may have reused a name that the answer needs."""
    tried, values = [], set()
    for answer in choices:
        if isinstance(check.question, Derivation):  # Slow to judge, so judge each text once.
            with contextlib.suppress(NoResult):
                if (text := str(answer.value())) in values:
                    continue
                values.add(text)
        tried.append((answer, mark := check.mark(answer, *labels)))
        if mark.credit == 1 or mark.status not in (MARKED, BLANK):
            break
    return max(tried, key=lambda t: (t[1].status == WAITING, t[1].credit, t[1].status != BLANK))


def _veiled(mark: Mark) -> Mark:
    outcome = "passed" if mark.credit == 1 else "failed"
    return Mark(mark.credit, f"A further check, which is not in your copy, {outcome}.", mark.status)


def _combine(marks: list[Mark], weights: list[float]) -> Mark:
    if marks[0].status == BLANK and not any(mark.credit for mark in marks):
        return Mark(0, "No answer.", BLANK)
    credit = sum(mark.credit * weight for mark, weight in zip(marks, weights, strict=True))
    statuses = [mark.status for mark in marks if mark.status not in (MARKED, BLANK)]
    message = "\n\n".join(dict.fromkeys(mark.message for mark in marks))
    return Mark(credit / sum(weights), message, statuses[0] if statuses else MARKED)


def _mark_written(master: Master, question: Question, cells: list[_Cell]) -> tuple[Mark, str]:
    """Take the answer cell, and the cells that the student added around it."""
    name = question.name
    own = next(cell for cell in master.notebook.cells if grade_id(cell) == name)
    first = next((i for i, c in enumerate(cells) if c.names & {name, own.get("id")}), None)
    if first is None:
        return Mark(0, "The answer cell is gone, so your instructor will look.", WAITING), ""
    theirs = {x for c in master.notebook.cells for x in (c.get("id"), grade_id(c), c.source)}

    def is_added(cell: _Cell) -> bool:
        return theirs.isdisjoint({cell.source, *cell.names}) and not is_statement(cell)

    def is_statement(cell: _Cell) -> bool:
        return cell.source == question.statement() or any("statement-" in n for n in cell.names)

    top = next((i for i in reversed(range(first)) if is_statement(cells[i])), first)
    around = [*filter(is_added, cells[top:first]), cells[first]]
    around += takewhile(is_added, cells[first + 1 :])
    prose = [cell.source for cell in around if cell is cells[first] or not cell.is_code]
    code = [verbatim(cell.source) for cell in around if cell is not cells[first] and cell.is_code]
    text = "\n\n".join(prose).replace(WRITTEN_STUB, "").strip() or "".join(code).rstrip()
    if not text:
        return Mark(0, "No answer.", BLANK), ""
    return Mark(0, "", WAITING), text


def _result(item: Item, mark: Mark, answer: str) -> QuestionResult:
    return QuestionResult(
        kind=type(item.question).__name__,
        statement=item.question.statement(),
        points=item.points,
        earned=round(mark.credit * item.points, 2),
        status=mark.status,
        message=_printable(mark.message),
        answer=_printable(answer),
    )


def _printable(text: str) -> str:
    cut = "\n\n[cut short: the rest is in the notebook]" if len(text) > LONGEST_SHOWN else ""
    return text[:LONGEST_SHOWN].encode(errors="replace").decode() + cut
