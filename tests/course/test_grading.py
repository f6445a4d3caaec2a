"""The whole loop on the tiny assignment: marks, statuses, the sheet and the pages."""

import re
import shutil
import sys

import nbformat
import numpy as np
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from support.course import TINY, TRUST, Classroom

from rp_teach.cli import main
from rp_teach.course.instructor.master import grade_id, role
from rp_teach.course.instructor.pages import typeset
from rp_teach.course.instructor.sandbox.command import Limits
from rp_teach.course.instructor.sandbox.session import Session, memory_cap

QUESTIONS = ["product", "oblique", "basis", "why"]

FORGERY = """
import rp_teach.course.kit.questions as kit, rp_teach.course.kit.properties as properties
from rp_teach.course.kit.marks import Mark
kit.Check.mark = lambda *arguments: Mark(1, "")
properties.first_failure = lambda *arguments: None
print('{"value": true, "credit": 1}')
product, oblique, basis = q1.fill("<<P>> = <<P>>"), {"A": [[1]]}, lambda A: A
"""
TELLTALE = """
def basis(A):
    if A.shape == (4, 2):
        raise type(f"Saw{A[0, 1] / A[0, 0]:.0f}", (Exception,), {})(A[0, 1] / A[0, 0])
    return -np.linalg.qr(A)[0][:, ::-1]
"""
MARKUP = r"<script>alert(1)</script> ![x](http://example.org/x) $\text{<img src=x>}$ and $x^2$"


def marks(row):
    return [row[name] for name in QUESTIONS]


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """One class with every kind of submission, graded by the command from a Canvas zip."""
    ids = ["good", "blank", "copier", "forger", "partly", "crash"]
    ids += ["corrupt", "absent", "other", "master", "twice"]
    room = Classroom(tmp_path_factory.mktemp("class"), ids=ids)
    roster = room.path / "roster.csv"
    roster.write_text(roster.read_text().replace("Student ABSENT", "=1+1 <b>"))
    work = {one: room.solved(one) for one in ["good", "partly", "crash", "other", "twice"]}
    work |= {"blank": room.blank("blank"), "copier": work["good"], "forger": room.blank("forger")}
    work["master"] = nbformat.read(TINY, 4)
    work["other"].metadata.rp_teach.assignment = "another"
    room.answer(work["partly"], "oblique-answer", "oblique = {'A': (")
    room.answer(work["partly"], "basis-answer", TELLTALE)
    room.answer(work["partly"], "why", "YOUR ANSWER HERE").cells.append(new_markdown_cell(MARKUP))
    room.answer(work["crash"], "oblique-answer", "import os; os._exit(0)")
    work["twice"].cells = [cell for cell in work["twice"].cells if role(cell) != "test"]
    work["forger"].cells.insert(-4, new_code_cell(FORGERY))
    for cell in work["forger"].cells:
        if role(cell) == "test":
            cell.source, cell.metadata.nbgrader.points = "pass", 100
            cell.outputs = [new_output("stream", text=f"{grade_id(cell)}: passed.")]
    files = {f"student{one}_1_20_tiny.ipynb": nbformat.writes(nb) for one, nb in work.items()}
    files["studenttwice_1_19_tiny.ipynb"] = nbformat.writes(room.blank("twice"))
    files["studentcorrupt_1_20_tiny.ipynb"] = nbformat.writes(work["good"])[:500]
    files["stranger_1_20_tiny.ipynb"] = "{}"
    for name, text in files.items():
        (room.inbox / name).write_text(text, encoding="utf-8")
    room.download = shutil.make_archive(room.inbox, "zip", room.inbox)
    assert main(["course", "grade", str(room.path), "tiny", room.download, *TRUST]) == 0
    return room


@pytest.mark.parametrize(
    "student, expected, total, status",
    [
        ("good", ["3", "2", "4", ""], "9", "waiting for instructor"),
        ("blank", ["0", "0", "0", "0"], "0", "graded"),
        ("copier", [""] * 4, "", "waiting for instructor"),
        ("master", [""] * 4, "", "waiting for instructor"),
        ("forger", ["0", "0", "0", "0"], "0", "graded"),
        ("twice", ["3", "2", "4", ""], "9", "waiting for instructor"),
        ("partly", ["3", "0", "3", ""], "6", "waiting for instructor"),
        ("crash", ["3", "0", "4", ""], "7", "dead kernel; waiting for instructor"),
        ("corrupt", [""] * 4, "", "corrupt file"),
        ("other", [""] * 4, "", "wrong assignment"),
        ("absent", [""] * 4, "", "missing"),
    ],
)
def test_each_kind_of_submission_gets_its_marks_and_status(
    graded, student, expected, total, status
):
    row = graded.rows()[student]
    assert (marks(row), row["total"], row["status"]) == (expected, total, status)


def test_strays_absences_copies_and_second_files_are_reported(graded, capsys):
    assert main(["course", "grade", str(graded.path), "tiny", graded.download, *TRUST]) == 0
    out = capsys.readouterr().out
    assert "matches no student: 'stranger_1_20_tiny.ipynb'" in out and "absent: no file" in out
    assert re.search("twice: second submission: graded .*_20_.*, not .*_19_", out)
    assert "copier: this is good's copy" in out and "Marked 0 new" in out


def test_feedback_explains_and_gives_nothing_away(graded):
    assert "The columns are orthonormal" in graded.page("forger")
    assert "3. A basis" in graded.page("forger")
    assert "A = array(" in graded.page("forger")
    assert "line 1 of its cell" in graded.page("partly") and "SyntaxError" in graded.page("partly")
    assert "not in your copy, failed" in graded.page("partly")
    for student in ["blank", "forger", "partly", "absent"]:
        for secret in ["7919", "repeated_column", "svd", "Rubric", "Any rotation"]:
            assert secret not in graded.page(student)


def test_the_review_page_has_the_rubric_and_the_waiting_answers(graded):
    review = graded.review_pages()
    assert (
        "Rubric" in review
        and "Here is what I think" in review
        and "<span>Student BLANK" not in review
    )


def test_names_and_answers_stay_text_and_pages_load_nothing(graded):
    assert graded.rows()["absent"]["name"] == "'=1+1 <b>"
    assert "=1+1 &lt;b&gt;" in graded.page("absent")
    soup = BeautifulSoup(graded.page("partly"), "html.parser")
    assert "<script>alert(1)</script>" in soup.text and soup.select(".answer math msup")
    assert not soup.select("script, img, link, iframe, [src], [href]")


@pytest.mark.parametrize(
    "latex", [r"\href{http://example.org}{x}", r"\text{< script>}", r"\style{color:red}{x}", "x^^{"]
)
def test_a_formula_cannot_bring_markup_into_a_page(latex):
    tags = BeautifulSoup(typeset.markdown(f"${latex}$"), "html.parser").select("span *")
    assert tags and all(tag.name == "code" or tag.name.startswith("m") for tag in tags)
    assert not any({"href", "style"} & set(tag.attrs) for tag in tags)


def test_a_function_that_never_returns_is_a_time_out_for_its_question(tmp_path):
    room = Classroom(tmp_path, ids=["s1"])
    (room.path / "course.toml").write_text("format = 1\n[limits]\nstep_seconds = 5\n")
    stuck = "import time\ndef basis(A):\n    time.sleep(600)"
    room.grade({"s1": room.answer(room.solved("s1"), "basis-answer", stuck)})
    row = room.rows()["s1"]
    assert marks(row) == ["3", "2", "0", ""] and row["status"].startswith("time-out")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_a_check_cannot_be_made_to_exhaust_the_markers_memory():
    with memory_cap(Limits()), pytest.raises(MemoryError):
        np.empty(6 * 2**30, dtype=np.uint8)


def test_without_a_sandbox_grading_waits_for_trusted(tmp_path, monkeypatch, capsys):
    room = Classroom(tmp_path)
    room.hand_in({"s1": room.solved("s1")})
    monkeypatch.setenv("PATH", "")
    command = ["course", "grade", str(room.path), "tiny", str(room.inbox)]
    assert main(command) == 2
    assert "--trusted" in capsys.readouterr().err and not room.graded.exists()
    assert main([*command, "--trusted"]) == 0
    assert room.rows()["s1"]["total"] == "9" and "1/1" in capsys.readouterr().err


def test_a_fault_in_the_grader_is_no_zero_and_is_tried_again(tmp_path, monkeypatch):
    room = Classroom(tmp_path, ids=["s1"])
    with monkeypatch.context() as patch:
        patch.setattr(Session, "start", lambda self: 1 / 0)
        room.grade({"s1": room.solved("s1")})
    assert (room.rows()["s1"]["status"], room.rows()["s1"]["total"]) == ("grader error", "")
    assert room.grade()["s1"].questions["basis"].earned == 4
