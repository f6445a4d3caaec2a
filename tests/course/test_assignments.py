"""The five shipped assignments, each through the whole loop with a small class."""

import html
import re
from collections import Counter
from itertools import cycle
from pathlib import Path

import nbformat
import pytest
from support.answers import MISTAKES, OTHER_CODE, OTHER_ROUTES, SHORTCUTS
from support.course import Classroom, reworded

from rp_teach.course.instructor.marking.reference import mark_reference
from rp_teach.course.instructor.master import Master, grade_id, role
from rp_teach.course.kit.marks import BLANK, MARKED, WAITING

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
ASSIGNMENTS = [
    "assignment-1-projectors",
    "assignment-2-calculus",
    "assignment-3-kronecker",
    "assignment-4-solver",
    "assignment-5-empirical",
]
# Two students take turns to make a mistake, since a wrong step would spoil the solver built on it.
MISTAKEN = ["hasty", "careless"]
STUDENTS = ["reference", "blank", "copier", "shortcut", "original", "paster", *MISTAKEN]
PERSONAL_CODE = {"holes", "balance", "power", "solver", "rolling", "study"}
SECRET = re.compile(r"### BEGIN (?:SOLUTION|HIDDEN TESTS)(.*?)### END", re.DOTALL)


@pytest.fixture(scope="module", params=ASSIGNMENTS)
def master(request):
    return Master.read(NOTEBOOKS / f"{request.param}.ipynb")


@pytest.fixture(scope="module")
def room(master, tmp_path_factory):
    return Classroom(tmp_path_factory.mktemp("class"), master.name, STUDENTS)


@pytest.fixture(scope="module")
def results(master, room):
    sources = {grade_id(cell): cell.source for cell in master.notebook.cells}
    work = {student: room.solved(student) for student in STUDENTS}
    work |= {"blank": room.blank("blank"), "copier": room.solved("reference")}
    work["paster"] = room.solved("paster", pasted=True)
    for name, mistaken in zip(master.points, cycle(MISTAKEN)):
        cell = f"{name}-answer"
        if name in MISTAKES:
            right, wrong, _ = MISTAKES[name]
            assert right in sources[cell], name
            room.answer(work[mistaken], cell, reworded(sources[cell].replace(right, wrong)))
        for student, answers in [("shortcut", SHORTCUTS), ("original", OTHER_CODE)]:
            if name in answers:
                room.answer(work[student], cell, answers[name])
    return room.grade(work)


@pytest.fixture(scope="module")
def mistakes(master, results):
    turns = zip(master.points, cycle(MISTAKEN))
    return automatic({name: results[student].questions[name] for name, student in turns})


def automatic(questions):
    return {name: result for name, result in questions.items() if result.kind != "Written"}


def lost_marks(questions):
    marked = automatic(questions).items()
    return {name: r.message for name, r in marked if (r.earned, r.status) != (r.points, MARKED)}


def variant(question):
    return question.numbers.get("variant")


def test_an_assignment_mixes_all_four_kinds_in_about_three_hours(master):
    kinds = Counter(type(item.question).__name__ for item in master.items("seed").values())
    assert set(kinds) == {"Derivation", "Counterexample", "Code", "Written"}
    assert kinds["Written"] == 1
    prose = "\n".join(cell.source for cell in master.notebook.cells)
    headings = re.findall(r"(\d+) points, about (\d+) minutes", prose)
    assert [int(points) for points, _ in headings] == list(master.points.values())
    assert sum(master.points.values()) == 100
    assert 165 <= sum(int(minutes) for _, minutes in headings) <= 195
    (written,) = (cell for cell in master.notebook.cells if role(cell) == "written")
    rubric = re.findall(r"(\d+) points:", written.source.partition("**Rubric.**")[2])
    assert sum(map(int, rubric)) == master.points[grade_id(written)]


def test_the_reference_earns_every_automatic_mark(results):
    reference = results["reference"]
    assert automatic(reference.questions) and not lost_marks(reference.questions)
    assert [r.status for r in reference.questions.values()].count(WAITING) == 1
    assert not reference.troubles


def test_the_reference_solves_both_variants_of_every_derivation(master):
    seen = set()
    for seed in map(str, range(12)):
        variants = {
            (name, variant(item.question))
            for name, item in master.items(seed).items()
            if variant(item.question)
        }
        if not variants <= seen:
            assert not lost_marks(mark_reference(master, seed))
        seen |= variants
        if set(Counter(name for name, _ in seen).values()) == {2}:
            break
    assert list(Counter(name for name, _ in seen).values()) == [2, 2]


def test_a_blank_earns_nothing(master, results):
    marks = {name: (r.earned, r.status) for name, r in results["blank"].questions.items()}
    assert marks == dict.fromkeys(master.points, (0, BLANK))


def test_another_students_file_fails_the_personal_questions_and_goes_to_review(results):
    copied = automatic(results["copier"].questions)
    personal = {name for name, r in copied.items() if r.kind != "Code" or name in PERSONAL_CODE}
    assert {name for name, r in copied.items() if r.earned == 0} == personal
    assert {result.status for result in copied.values()} == {WAITING}


def test_the_shipped_solutions_pasted_unchanged_go_to_review(results):
    assert {result.status for result in results["paster"].questions.values()} == {WAITING}


def test_review_shows_the_output_that_a_written_answer_discusses(master, results):
    (written,) = (r for r in results["reference"].questions.values() if r.kind == "Written")
    assert bool(re.search(r"\d[.,]\d", written.output)) == ("kronecker" not in master.name)


def test_a_typical_mistake_in_each_question_gets_its_hint(mistakes):
    for name, result in mistakes.items():
        assert result.earned < result.points, name
        assert MISTAKES[name][2] in " ".join(result.message.split()), name


def test_steps_before_a_mistake_earn_credit(mistakes):
    derivations = [r for r in mistakes.values() if r.kind == "Derivation"]
    assert any(0 < result.earned < result.points for result in derivations)


def test_a_call_to_the_package_is_no_answer(results):
    tried = {n: r for n, r in results["shortcut"].questions.items() if n in SHORTCUTS}
    assert len(tried) >= 2
    for name, result in tried.items():
        # A right derivative, pasted in as the only line, is for the instructor to judge.
        is_held = re.search("lines of working|does all the work", result.doubt)
        assert result.earned <= result.points / 4 or (is_held and result.status == WAITING), name
        assert not re.search(r"\w+Error|does not set", result.message), name  # The call did run.


def test_other_correct_code_earns_every_mark(results):
    questions = results["original"].questions
    assert set(questions) & set(OTHER_CODE)
    assert not lost_marks(questions)


def test_other_correct_derivations_pass_and_the_question_copied_back_does_not(master):
    drawn = (item.question for seed in "012345" for item in master.items(seed).values())
    questions = {(q.name, variant(q)): q for q in drawn if variant(q)}
    assert len(questions) == 4
    for key, question in questions.items():
        task = question.task()
        sign = r"\iff" if "=" in task.start else "="
        copied = f"{task.start} {sign} {task.goal or task.start}"
        assert question.score(copied).credit == 0, key
        for route in OTHER_ROUTES.get(key, []):
            text = question.fill(route.replace("START", task.start).replace("GOAL", f"{task.goal}"))
            mark = question.score(text)
            assert (mark.credit, mark.status) == (1, MARKED), (key, mark.message)
    assert set(questions) & set(OTHER_ROUTES)


def test_copies_and_feedback_hold_no_solution_and_no_hidden_test(master, room, results):
    cells = master.notebook.cells
    public = "\n".join(SECRET.sub("", cell.source) for cell in cells if role(cell) != "written")
    regions = [region for cell in cells for region in SECRET.findall(cell.source)]
    regions += [cell.source for cell in cells if role(cell) == "written"]
    lines = {line.strip() for region in regions for line in region.splitlines()}
    secrets = {line[:60] for line in lines if len(line) > 25 and line[:60] not in public}
    assert len(secrets) > 20
    copy = room.blank("blank")
    nbformat.validate(copy)
    assert not any(cell.get("outputs") for cell in copy.cells)
    (page,) = (room.graded / "feedback").glob("blank*")
    for text in ["\n".join(c.source for c in copy.cells), html.unescape(page.read_text("utf-8"))]:
        assert [line for line in secrets if line in text] == []
        assert not re.search(r"Rubric|HIDDEN TESTS|BEGIN SOLUTION", text)
    hidden = [SECRET.findall(cell.source) for cell in cells if role(cell) == "test"]
    names = re.findall(r"^def (\w+_\w+)", "\n".join(sum(hidden, [])), re.MULTILINE)
    assert names
    for page in (room.graded / "feedback").iterdir():
        assert not re.search("|".join([*names, "Rubric"]), page.read_text("utf-8")), page.name
