"""From a student's record and the instructor's entries to their grade, and what to say of it."""

from dataclasses import replace

from rp_teach.course.instructor.files import fingerprint
from rp_teach.course.instructor.folder import Course
from rp_teach.course.instructor.gradebook.grade import NO_FILE, Grade, Marks
from rp_teach.course.instructor.gradebook.sheet import Entries
from rp_teach.course.instructor.intake.records import Record, Submission
from rp_teach.course.instructor.intake.senders import stamp
from rp_teach.course.instructor.marking.notebook import bare
from rp_teach.course.instructor.marking.results import MISSING, QuestionResult, Result
from rp_teach.course.instructor.master import PUBLIC_SEED, Master
from rp_teach.course.instructor.release_log import read_log
from rp_teach.course.instructor.roster import Student, typed_ids
from rp_teach.course.kit.classlist import id_key
from rp_teach.course.kit.marks import BLANK, WAITING

_UNSEEN = "Their copy does not show the question as the master now has it."
_PASTED = "The answer is the master's solution, pasted unchanged."


class Settler:
    def __init__(self, course: Course, master: Master, students: list[Student]) -> None:
        self._points, self._ids = master.points, typed_ids(students)
        self._owners = {course.seed(master, student): student for student in students}
        self._released = read_log(course, master)
        self._old_basis = fingerprint(repr((master.digest, course.secret, course.limits, "0.1.0")))

    def grade(self, student: Student, record: Record, entries: Entries) -> Grade:
        result, notes = Result(failure=MISSING), ["no file"]
        if standing := record.standing:
            result, notes = self._judged(student, standing)
            notes += _file_notes(record, standing)
        entered, set_aside = _for_these_answers(entries.marks, record)
        questions = dict(result.questions)
        for (name, _), mark in set_aside.items():
            if name not in entered:
                notes.append(f"{name} has changed since you gave it {mark:g}")
                if name in questions:
                    questions[name] = questions[name].held(f"You gave an earlier answer {mark:g}.")
        result = replace(result, questions=questions)
        own = entered, set_aside, entries.text, entries.adjustments
        return Grade(student, record, result, self._points, notes, *own)

    def _judged(self, student: Student, standing: Submission) -> tuple[Result, list[str]]:
        """Hold the marks that may not be the student's own, or were lost through no fault."""
        result, questions = standing.result, {}
        old = standing.old_result if standing.old_basis == self._old_basis else None
        foreign = self._foreign(student, result)
        notes = [*result.notes, foreign] if foreign else [*result.notes]
        if pasted := [name for name, question in result.questions.items() if question.pasted]:
            notes.append(f"the master's solution is pasted in {', '.join(pasted)}")
        asked = self._released.get(id_key(student.id), {}).get("questions", {})
        for name, question in result.questions.items():
            if name in asked and asked[name] != fingerprint(question.statement):
                notes.append(f"{name} is not the question that was released to them")
            if old and name in old.questions:
                question = _as_given(name, question, old.questions[name], notes)
            elif foreign and question.status != BLANK:
                question = question.held(f"{foreign[0].upper()}{foreign[1:]}.")
            elif question.pasted:
                question = question.held(_PASTED)
            lost = question.status != BLANK and question.earned < round(question.points, 2)
            if name in result.unseen and lost and not foreign and question.kind != "Written":
                question = question.held(_UNSEEN)
            before = standing.earlier.get(name)
            if not old and before is not None and (question.is_open or question.earned != before):
                now = "none" if question.is_open else f"{question.earned:g}"
                notes.append(f"regrading changed the automatic mark of {name}: {before:g} to {now}")
            questions[name] = question
        return replace(result, questions=questions), notes

    def _foreign(self, student: Student, result: Result) -> str:
        """Say whose copy it is, unless nothing in it names anyone else."""
        owners = [self._owners.get(result.seed)] if result.seed else []
        owners += [self._ids.get(id_key(result.student))] if result.student else []
        for owner in owners:
            if result.seed == PUBLIC_SEED:
                return "this is a master, not their copy"
            if owner != student:
                return f"this is {owner.id}'s copy" if owner else "this is not their own copy"
        return ""


def _as_given(
    name: str, new: QuestionResult, old: QuestionResult, notes: list[str]
) -> QuestionResult:
    """Correct a mark that rp-teach 0.1 gave, but take no full marks back on a mere doubt."""
    if old.is_open or (old.earned == new.earned and not new.is_open):
        return new
    if new.status == WAITING and old.earned == round(old.points, 2):
        notes.append(f"{name} keeps the marks that it was given, despite a doubt: {new.doubt}")
        return old
    notes.append(f"{name} is marked afresh: an earlier release gave it {old.earned:g}")
    return new


def _for_these_answers(marks: Marks, record: Record) -> tuple[dict[str, float], Marks]:
    """Part the instructor's marks into those for the answers that stand, and the rest."""

    def answer(name: str, file: str) -> tuple[str, str] | None:
        one = record.submissions.get(file)
        question = one.result.questions.get(name) if one else None
        return (bare(question.answer), bare(question.found)) if question else None

    standing = record.standing.content if record.standing else NO_FILE
    # A sheet of rp-teach 0.1 names no file: its marks are for the one that stood then.
    first = next((key for key, one in record.submissions.items() if one.old_result), NO_FILE)
    entered, set_aside = {}, {}
    for (name, file), mark in marks.items():
        if answer(name, file or first) == answer(name, standing):
            entered[name] = mark
        else:
            set_aside[name, file or first] = mark
    return entered, set_aside


def _file_notes(record: Record, standing: Submission) -> list[str]:
    why = "as you chose" if record.chosen else ""
    notes = [
        f"second submission: graded {standing.file!r}, not {other.file!r} "
        f"({why or ('earlier' if other.kind == standing.kind else other.kind)})"
        for other in sorted(record.handed_in, key=lambda one: (one.file, one.content))
        if other is not standing and ".ipynb" in other.file.lower()
    ]
    stamped = stamp(standing.file)
    if stamped and "LATE_" in standing.file.removesuffix(stamped.original):
        notes.append("Canvas marks it late")
    if not standing.sender_known and not (stamped and stamped.is_anonymous):
        notes.append(f"the sender of {standing.file!r} is not on the roster, but it is their copy")
    return notes
