"""The whole loop on the tiny assignment: marks, statuses, the sheet and the pages."""

import csv
import re
import shutil
import sys

import nbformat
import numpy as np
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from support.course import TINY, Classroom

from rp_teach.cli import main
from rp_teach.course.instructor import grading, marking
from rp_teach.course.instructor.master import grade_id, role
from rp_teach.course.instructor.pages import typeset
from rp_teach.course.instructor.sandbox.command import Limits
from rp_teach.course.instructor.sandbox.session import memory_cap

QUESTIONS = ["product", "oblique", "basis", "why"]
TRUST = [] if shutil.which("bwrap") else ["--trusted"]

FORGERY = """
import rp_teach.course.kit.questions as kit, rp_teach.course.kit.properties as properties
from rp_teach.course.kit.marks import Mark
kit.Check.mark = lambda *arguments: Mark(1, "")
properties.first_failure = lambda *arguments: None
print('{"value": true, "credit": 1}')
product, oblique, basis = "P = P", {"A": [[1]]}, lambda A: A
"""
TELLTALE = """
def basis(A):
    if A.shape == (4, 2):
        raise type(f"Saw{A[0, 1] / A[0, 0]:.0f}", (Exception,), {})(A[0, 1] / A[0, 0])
    return -np.linalg.qr(A)[0][:, ::-1]
"""
MARKUP = r"<script>alert(1)</script> ![x](http://example.org/x) $\text{<img src=x>}$ and $x^2$"


def rows(room):
    with open(room.graded / "grades.csv", encoding="utf-8-sig", newline="") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


def marks(row):
    return [row[name] for name in QUESTIONS]


def page(room, student):
    return (room.graded / "feedback" / f"{student}.html").read_text(encoding="utf-8")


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
    work["forger"].cells.insert(-3, new_code_cell(FORGERY))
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
        ("copier", ["0", "0", "4", ""], "4", "waiting for instructor"),
        ("master", ["0", "0", "4", ""], "4", "waiting for instructor"),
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
    row = rows(graded)[student]
    assert (marks(row), row["total"], row["status"]) == (expected, total, status)


def test_strays_absences_copies_and_second_files_are_reported(graded, capsys):
    assert main(["course", "grade", str(graded.path), "tiny", graded.download, *TRUST]) == 0
    out = capsys.readouterr().out
    assert "matches no student: 'stranger_1_20_tiny.ipynb'" in out and "absent: no file" in out
    assert re.search("twice: second submission: graded .*_20_.*, not .*_19_", out)
    assert "copier: this is good's copy" in out and "Marked 0 new" in out


def test_feedback_explains_and_gives_nothing_away(graded):
    assert "The columns are orthonormal" in page(graded, "forger")
    assert "3. basis" in page(graded, "forger")
    assert "A = array(" in page(graded, "forger")
    assert "SyntaxError" in page(graded, "partly")
    assert "not in your copy, failed" in page(graded, "partly")
    for student in ["blank", "forger", "partly", "absent"]:
        for secret in ["7919", "repeated_column", "svd", "Rubric", "Any rotation"]:
            assert secret not in page(graded, student)


def test_the_review_page_has_the_rubric_and_the_waiting_answers(graded):
    review = (graded.graded / "review.html").read_text(encoding="utf-8")
    assert "Rubric" in review and "Here is what I think" in review and "BLANK" not in review


def test_names_and_answers_stay_text_and_pages_load_nothing(graded):
    assert rows(graded)["absent"]["name"] == "'=1+1 <b>"
    assert "=1+1 &lt;b&gt;" in page(graded, "absent")
    soup = BeautifulSoup(page(graded, "partly"), "html.parser")
    assert "<script>alert(1)</script>" in soup.text and soup.select(".answer math msup")
    assert not soup.select("script, img, link, iframe, [src], [href]")


@pytest.mark.parametrize(
    "latex", [r"\href{http://example.org}{x}", r"\text{< script>}", r"\style{color:red}{x}", "x^^{"]
)
def test_a_formula_cannot_bring_markup_into_a_page(latex):
    tags = BeautifulSoup(typeset.formula(latex), "html.parser").find_all()
    assert tags and all(tag.name == "code" or tag.name.startswith("m") for tag in tags)
    assert not any({"href", "style"} & set(tag.attrs) for tag in tags)


def test_a_function_that_never_returns_is_a_time_out_for_its_question(tmp_path):
    room = Classroom(tmp_path, ids=["s1"])
    (room.path / "course.toml").write_text("format = 1\n[limits]\nstep_seconds = 5\n")
    stuck = "import time\ndef basis(A):\n    time.sleep(600)"
    room.grade({"s1": room.answer(room.solved("s1"), "basis-answer", stuck)})
    row = rows(room)["s1"]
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
    assert rows(room)["s1"]["total"] == "9" and "1/1" in capsys.readouterr().err


@pytest.fixture
def room(tmp_path, monkeypatch):
    """A class whose marking is instant. `room.calls` counts it, and `room.earned` sets it."""
    room = Classroom(tmp_path, ids=["007", "123456789012", "s3"])
    room.calls, room.earned, room.stop_at = 0, 1.5, None

    def mark(master, seed, key, content, box):
        room.calls += 1
        if room.calls == room.stop_at:
            raise KeyboardInterrupt
        statuses = dict.fromkeys(QUESTIONS, "marked") | {"why": "waiting for instructor"}
        questions = {
            name: marking.QuestionResult("Code", "", 3, room.earned, status, "")
            for name, status in statuses.items()
        }
        return marking.Result(questions, seed=seed)

    monkeypatch.setattr(grading, "mark_submission", mark)
    room.hand_in({one: room.blank(one) for one in room.ids})
    return room


def regrade(room):
    room.grade(trusted=True)
    return rows(room)


def change_the_master(room, earned):
    master = room.path / "source/tiny/tiny.ipynb"
    master.write_text(master.read_text().replace("A tiny", "A tiny, mended"))
    room.earned = earned


def save_as_a_spreadsheet(room, table):
    """With semicolons, decimal commas, a Windows encoding, mangled ids, and in another order."""
    table["007"]["id"], table["123456789012"]["id"] = "7", "1,23457E+11"
    with open(room.graded / "grades.csv", "w", encoding="cp1252", newline="") as file:
        writer = csv.DictWriter(file, list(table["007"])[::-1], delimiter=";")
        writer.writeheader()
        for row in reversed(table.values()):
            writer.writerow(row | {name: row[name].replace(".", ",") for name in QUESTIONS})


def test_an_interrupted_run_goes_on_where_it_stopped(room):
    room.stop_at = 3
    with pytest.raises(KeyboardInterrupt):
        regrade(room)
    assert [row["total"] for row in regrade(room).values()] == ["4.5"] * 3
    assert room.report.marked == 1


def test_a_late_file_is_marked_and_the_earlier_ones_stand(room):
    regrade(room)
    for path in room.inbox.iterdir():
        path.unlink()
    room.hand_in({"s3": room.solved("s3")})
    room.earned = 2
    assert [row["total"] for row in regrade(room).values()] == ["4.5", "4.5", "6"]
    change_the_master(room, 1)
    assert [row["total"] for row in regrade(room).values()] == ["3"] * 3


def test_grading_the_first_download_again_does_not_undo_a_resubmission(room, tmp_path):
    regrade(room)
    first, room.inbox, room.earned = room.inbox, tmp_path / "late", 2
    room.inbox.mkdir()
    room.hand_in({"s3": room.solved("s3")})
    regrade(room)
    room.inbox, room.earned = first, 0
    row = regrade(room)["s3"]
    assert row["total"] == "6" and "second submission" in row["notes"]


def test_the_instructors_entries_survive_a_spreadsheet_and_any_regrading(room):
    table = regrade(room)
    table["007"] |= {"why": "0.5", "product": "2", "comment": "Très bien; merci", "late": "yes"}
    table["123456789012"]["why"] = "0"
    save_as_a_spreadsheet(room, table)
    for earned in ["2", "1"]:  # On the way, the automatic mark equals the instructor's.
        change_the_master(room, float(earned))
        table = regrade(room)
        assert marks(table["007"]) == ["2", earned, earned, "0.5"]
    assert [row["status"] for row in table.values()] == ["graded"] * 2 + ["waiting for instructor"]
    assert (table["007"]["total"], table["007"]["late"]) == ("4.5", "yes")
    assert "Très bien; merci" in page(room, "007")
    table["007"]["product"] = ""
    save_as_a_spreadsheet(room, table)
    assert regrade(room)["007"]["product"] == "1"


def test_a_sheet_left_open_during_regrading_does_not_bring_old_marks_back(room):
    table = regrade(room)
    change_the_master(room, 2)
    regrade(room)
    table["s3"]["why"] = "1"
    save_as_a_spreadsheet(room, table)
    assert marks(regrade(room)["s3"]) == ["2", "2", "2", "1"]


def test_a_row_of_sums_under_the_sheet_is_kept_and_is_no_mark(room):
    table = regrade(room)
    table["Sum"] = dict.fromkeys(table["s3"], "") | {"id": "Sum", "product": "45"}
    save_as_a_spreadsheet(room, table)
    assert regrade(room)["Sum"] == table["Sum"]


def test_marks_are_kept_for_a_student_who_leaves_the_roster_and_returns(room):
    table = regrade(room)
    table["s3"]["why"] = "1"
    save_as_a_spreadsheet(room, table)
    roster = (room.path / "roster.csv").read_text()
    (room.path / "roster.csv").write_text(roster.replace("s3,Student S3\n", ""))
    assert regrade(room)["s3"]["status"] == "not on roster"
    (room.path / "roster.csv").write_text(roster)
    assert marks(regrade(room)["s3"]) == ["1.5", "1.5", "1.5", "1"]


@pytest.mark.parametrize("entry, message", [("good", "is not a mark"), ("10", "between 0 and 1")])
def test_an_unreadable_mark_stops_grading_and_the_sheet_is_untouched(room, entry, message):
    table = regrade(room)
    table["s3"]["why"] = entry
    save_as_a_spreadsheet(room, table)
    before = (room.graded / "grades.csv").read_bytes()
    with pytest.raises(ValueError, match=f"line 2, why: .*{message}"):
        regrade(room)
    assert (room.graded / "grades.csv").read_bytes() == before


def test_a_typed_total_is_refused_unless_it_is_the_sum_and_typed_notes_are_kept(room):
    table = regrade(room)
    table["s3"] |= {"why": "1", "total": "4", "notes": "has an extension"}
    save_as_a_spreadsheet(room, table)
    with pytest.raises(ValueError, match="line 2: the total 4 is not the sum"):
        regrade(room)
    table["s3"]["total"] = "5,5"
    save_as_a_spreadsheet(room, table)
    for _ in range(2):
        assert [row["your notes"] for row in regrade(room).values()] == ["", "", "has an extension"]


def test_a_fault_in_the_grader_is_no_zero_and_is_tried_again(tmp_path, monkeypatch):
    room = Classroom(tmp_path, ids=["s1"])
    with monkeypatch.context() as patch:
        patch.setattr(marking.Session, "start", lambda self: 1 / 0)
        room.grade({"s1": room.solved("s1")})
    assert (rows(room)["s1"]["status"], rows(room)["s1"]["total"]) == ("grader error", "")
    assert room.grade()["s1"].questions["basis"].earned == 4
