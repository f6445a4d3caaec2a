"""Marking one submission: run it, check its answers, and look for what the checks missed."""

import contextlib
import re
from dataclasses import replace

from rp_teach.course.instructor.marking import doubts
from rp_teach.course.instructor.marking.checks import mark_items, result_of
from rp_teach.course.instructor.marking.notebook import CLASS_SEED, Cell, Notebook, Work, bare
from rp_teach.course.instructor.marking.reference import reference_answers
from rp_teach.course.instructor.marking.results import (
    CORRUPT,
    WRONG_ASSIGNMENT,
    QuestionResult,
    Result,
    printable,
)
from rp_teach.course.instructor.master import SEED, Item, Master, NbgraderTask, role
from rp_teach.course.instructor.sandbox.command import Sandbox
from rp_teach.course.instructor.sandbox.session import RemoteAnswer, Session, memory_cap
from rp_teach.course.kit.answers import Answer
from rp_teach.course.kit.marks import BLANK, GRADER_ERROR, MARKED, WAITING, Mark, verbatim
from rp_teach.course.kit.questions import Code, Derivation, Written

MOST_VERSIONS = 4  # Of one answer, besides the one at the notebook's end.

# The released stub, left in place above an answer in the same block.
_LEFT_STUB = re.compile(
    r"^([ \t]*)raise NotImplementedError\(\)(?=[ \t]*\n(?:[ \t]*(?:#.*)?\n)*\1[^\s#])", re.MULTILINE
)


def mark_submission(master: Master, seed: str, key: str, content: bytes, box: Sandbox) -> Result:
    """Mark a notebook as the student with this seed. The secret `key` draws the test inputs."""
    notebook = Notebook.read(content)
    if notebook is None:
        return Result(failure=CORRUPT, notes=["the file is not a readable notebook"])
    if other := notebook.other_assignment(master):
        return Result(failure=WRONG_ASSIGNMENT, notes=[f"the file is {other}"])
    try:
        marking = _Marking(master, seed, notebook, box)
        session = marking.session
        with memory_cap(box.limits), contextlib.closing(session), contextlib.chdir(master.folder):
            questions = marking.questions(key)
    except Exception as error:  # One submission must not stop the rest, nor get a false zero.
        return Result(failure=GRADER_ERROR, notes=[f"{type(error).__name__}: {error}"[:300]])
    limits = {n: e.status for n, e in session.errors.items() if e.status not in (MARKED, BLANK)}
    notes = [f"cell {number}: {status}" for number, status in limits.items()][:10]
    notes += [f"{name}: {q.doubt}" for name, q in questions.items() if q.status == GRADER_ERROR]
    unseen = _unseen(master, notebook, questions)
    student = notebook.typed_id or notebook.released_to
    return Result(questions, "", notes, sorted({*limits.values()}), notebook.seed, unseen, student)


def _unseen(master: Master, notebook: Notebook, questions: dict[str, QuestionResult]) -> list[str]:
    """List the questions that the student may have been asked in another form."""
    if CLASS_SEED.search(notebook.code):  # It has no statements, only the code that shows them.
        code, cells = bare(notebook.code), master.notebook.cells
        changed = {
            index
            for index, cell in enumerate(cells)
            if role(cell) == "locked"
            and not SEED.search(cell.source)
            and bare(re.sub(r"\n\w+\s*$", "", cell.source)) not in code
        }
        sections = master.sections()
        shared = changed.difference(*sections.values())
        return [name for name in questions if shared or changed.intersection(sections[name])]
    shown = "".join(bare(cell.source) for cell in notebook.cells if not cell.is_code)
    return [name for name, q in questions.items() if bare(q.statement) not in shown]


class _Marking:
    def __init__(self, master: Master, seed: str, notebook: Notebook, box: Sandbox) -> None:
        self._master, self._seed, self._work = master, seed, Work(notebook, master)
        self._items, self._homes = master.items(seed), master.answer_cells()
        code = {cell.number: self._to_run(cell) for cell in notebook.cells if cell.is_code}
        self._versions = {name: _versions(name, code) for name in self._homes}
        written = [name for name, item in self._items.items() if isinstance(item.question, Written)]
        self._quoted = {name: self._cells_to_quote(name) for name in written}
        self.session = Session(
            replace(box, data=tuple(master.data_files().items())),
            code,
            keep={number for numbers in self._versions.values() for number in numbers},
            show={c.number for cells in self._quoted.values() for c in cells if not c.output},
        )

    def _to_run(self, cell: Cell) -> str:
        source = CLASS_SEED.sub(f'Assignment(seed="{self._seed}")', cell.source)
        return _LEFT_STUB.sub(r"\1pass", source) if self._work.is_own(cell) else source

    def questions(self, key: str) -> dict[str, QuestionResult]:
        self.session.start()
        solutions = reference_answers(self._master, self._seed)
        results = mark_items(self._items, key, self._answers, solutions)
        pasted = doubts.pasted_cells(self._master, self._work)
        return {
            name: self._reviewed(name, results[name], pasted)
            if name in results
            else self._written(name, item)
            for name, item in self._items.items()
        }

    def _answers(self, name: str) -> list[Answer]:
        numbers = [cell.number for cell in self._cells_for({name})]
        return [RemoteAnswer(self.session, name, numbers, n) for n in [0, *self._versions[name]]]

    def _names(self, question: str) -> set[str]:
        item = self._items[question]
        return {check.answer.name for check in item.visible + item.hidden}

    def _cells_for(self, names: set[str]) -> list[Cell]:
        return [
            cell
            for cell in self._work.cells
            for name in sorted(names)
            if cell.is_code
            and (self._homes[name] in cell.names or doubts.line_that_sets(name, cell.source))
        ]

    def _reviewed(self, question: str, result: QuestionResult, pasted: set[str]) -> QuestionResult:
        """Add the student's code, and hold a zero that may not be a true one."""
        names, session = self._names(question), self.session
        if not result.answer:
            code = dict.fromkeys(cell.source for cell in self._cells_for(names))
            result = replace(result, answer=printable("\n\n".join(code)))
        result = replace(result, pasted=any(self._homes[name] in pasted for name in names))
        if result.earned == round(result.points, 2) or result.status not in (MARKED, BLANK):
            return result
        found, doubt = [], ""
        if result.status == BLANK or names & session.unset:
            is_derivation = isinstance(self._items[question].question, Derivation)
            found = doubts.unread_work(question, names, is_derivation, self._work, session)
        if found:
            wanted = ", ".join(f"`{name}`" for name in sorted(names))
            doubt = f"The checks got no answer from {wanted}, but there is work for it."
            message = result.message if result.status == MARKED else f"{wanted} gave no answer."
            text, images = _shown(found)
            result = replace(result, found=text, images=images, message=message)
        if found or (result.status != BLANK and not names & session.unset):
            doubt = f"{doubt} {doubts.of_the_machine(names, session)}".strip()
        return result.held(doubt) if doubt else result

    def _cells_to_quote(self, question: str) -> list[Cell]:
        """Find the code whose output a written answer may discuss.

        That is the code under its heading or, if there is none, the answer just above if that is
        a value and not a function.
        """
        work, names = self._work, list(self._items)
        cells = [c for c in work.section(question) if c.is_code and work.role(c) != "locked"]
        if any(work.role(cell) == "plain" for cell in cells) or question == names[0]:
            return cells
        above = names[names.index(question) - 1]
        item = self._items[above]
        if isinstance(item.question, Code) and not any(check.cases for check in item.visible):
            return [*self._cells_for(self._names(above)), *cells]
        return cells

    def _written(self, question: str, item: Item) -> QuestionResult:
        """Take every copy of the answer cell, and whatever else was typed under its heading."""
        work, statement = self._work, bare(item.question.statement())
        homes = work.copies_of(question)
        cells = [
            cell
            for cell in work.cells
            if (cell in homes or cell in work.section(question))
            and work.is_own(cell)
            and bare(cell.source) != statement
        ]
        text, images = _shown(cells)
        mark = Mark(0, "", WAITING)
        if not homes:
            mark = Mark(0, "", WAITING, "The question's cell is gone: look in the notebook.")
        elif not cells and not isinstance(item.question, NbgraderTask):
            return result_of(item, Mark(0, "No answer.", BLANK), "")
        outputs = []
        for cell in self._quoted[question]:
            error, printed = (
                self.session.errors.get(cell.number),
                self.session.outputs.get(cell.number, ""),
            )
            outputs.append(cell.output or (str(error) if error else verbatim(printed)))
            images |= cell.images
        output = printable("\n\n".join(part for part in outputs if part.strip()))
        return replace(result_of(item, mark, text), output=output, images=images)


def _shown(cells: list[Cell]) -> tuple[str, dict[str, str]]:
    """Return the cells as Markdown, with the images that it names."""
    text = "\n\n".join(dict.fromkeys(cell.markdown for cell in cells)).strip("\n")
    return printable(text), {name: url for cell in cells for name, url in cell.images.items()}


def _versions(name: str, code: dict[int, str]) -> list[int]:
    """Return the last few cells that check the answer, then those that set it, latest first."""
    checks = [n for n in reversed(code) if re.search(rf"\.check\(\s*{name}\b", code[n])]
    sets = [n for n in reversed(code) if doubts.line_that_sets(name, code[n])]
    return [*checks[:1], *sets][:MOST_VERSIONS]
