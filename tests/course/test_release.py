"""`init`, `verify` and `release`."""

import io
import json
import shutil
import sys

import nbformat
import pytest
from nbclient import NotebookClient
from support.course import TINY, Classroom

from rp_teach import materials
from rp_teach.cli import main
from rp_teach.course.instructor.master import Master, role
from rp_teach.course.instructor.pages.notebook import feedback_notebook


@pytest.fixture
def room(tmp_path):
    return Classroom(tmp_path)


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def statements(notebook):
    return [cell.source for cell in notebook.cells if cell.id.startswith("statement")]


def test_init_copies_every_master_and_draws_a_new_secret(tmp_path):
    assert main(["course", "init", str(tmp_path / "a")]) == 0
    assert main(["course", "init", str(tmp_path / "b")]) == 0
    shipped = {path.name for path in materials.folder("notebooks").glob("assignment-*.ipynb")}
    assert {path.name for path in tmp_path.glob("a/source/*/*")} == shipped
    assert (tmp_path / "a/secret.txt").read_text() != (tmp_path / "b/secret.txt").read_text()


def test_init_again_changes_nothing_and_never_replaces_a_lost_secret(room, capsys):
    before = files(room.path)
    assert main(["course", "init", str(room.path)]) == 0
    assert files(room.path) == before
    (room.path / "secret.txt").unlink()
    assert main(["course", "init", str(room.path)]) == 2
    assert "Restore it" in capsys.readouterr().err


@pytest.mark.parametrize(
    "settings, message",
    [
        ("format = 2", "has format 2"),
        ("format = 1\n[columns]\nnmae = 'Nom'", "takes quoted headings"),
        ("format = 1\nadjustments = 'late'", "is a list of columns"),
        ("format = 1\n[limits]\nmemory_mb = 0", "Limits are positive"),
    ],
)
def test_a_later_format_or_a_bad_setting_is_refused(room, capsys, settings, message):
    (room.path / "course.toml").write_text(settings)
    assert room.command("release") == 2
    assert message in capsys.readouterr().err


def test_a_copy_has_its_own_questions_typeset_and_nothing_secret(room):
    copy = room.blank("s1")
    nbformat.validate(copy)
    text = json.dumps(copy)
    for secret in ["svd", "7919", "Rubric", "Any rotation", "q1.fill", "SOLUTION", "secret for"]:
        assert secret not in text
    assert not any(cell.get("outputs") for cell in copy.cells)
    mine, theirs = statements(copy), statements(room.blank("s2"))
    assert len(mine) == 4 and "$$" in mine[0] and "<<" not in "".join(mine)
    assert mine[0] != theirs[0] and mine[1] != theirs[1]


def test_questions_follow_the_secret_and_survive_a_resaved_roster(tmp_path, capsys):
    room = Classroom(tmp_path, ids=["007"])
    first = statements(room.blank("007"))
    (room.path / "roster.csv").write_text("Name;ID\nBond;7\n")
    room.command("release")
    assert statements(room.blank("7")) == first
    (room.path / "secret.txt").write_text("another")
    room.command("release")
    assert statements(room.blank("7")) != first
    assert "send new copies to: 7" in capsys.readouterr().out


def test_release_follows_the_master_but_keeps_a_copy_that_was_worked_in(room, capsys):
    worked = next(room.path.glob("release/tiny/s1/*.ipynb"))
    nbformat.write(room.solved("s1"), worked)
    before = worked.read_bytes()
    room.edit_master("Multiply two", "Combine two")
    assert room.command("release") == 0
    assert worked.read_bytes() == before and f"kept {worked}" in capsys.readouterr().out
    assert statements(room.blank("s2"))[0].startswith("Combine two")


@pytest.mark.parametrize(
    "old, new, message",
    [
        (" HIDDEN TESTS", " Hidden tests", "would reach the students"),
        ("### END SOLUTION", "", "no end solution"),
        ("q1.check(product)", "assert product", "not with `assert`"),
        ("q1.check(product)", "q1.check('P = P')", "a name that an answer cell"),
        ("q1.check(product)", "pass", "must call its question's `check`"),
        ('hw.written("why"', 'hw.written("how"', "'why' is not"),
        ("sum to $<<s>>$", "sum to $<<t>>$", "cell 9: KeyError: 't'"),
        ("q1.check(product)", "q1.check(product)\n### AUTOTEST product", "an AUTOTEST line"),
        ("q1.check(product)", "q1.check(product)\n### HASHED AUTOTEST product", "an AUTOTEST line"),
        ('seed="self-study"', "seed=input()", "exactly once"),
    ],
)
def test_a_faulty_master_is_refused_before_anything_is_written(room, capsys, old, new, message):
    room.edit_master(old, new)
    shutil.rmtree(room.path / "release")
    assert room.command("release") == 2
    assert message in capsys.readouterr().err and not (room.path / "release").exists()


def test_verify_finds_a_solution_that_fails_its_own_checks(room, capsys):
    assert room.command("verify") == 0
    room.edit_master('["s"] - 1]', '["s"]]')
    assert room.command("verify") == 1
    assert "s1, oblique: 0 of 2" in capsys.readouterr().out


@pytest.mark.parametrize(
    "old, new, exception",
    [
        ("A.is_symmetric()", "A.is_symetric()", "AttributeError"),
        ("close(Q.T @ Q", "clsoe(Q.T @ Q", "NameError"),
        ("rng.normal(size=4)", "rng.nromal(size=4)", "AttributeError"),
    ],
)
def test_release_catches_a_slip_in_a_check(room, capsys, old, new, exception):
    room.edit_master(old, new)
    shutil.rmtree(room.path / "release")
    assert room.command("release") == 2
    assert exception in capsys.readouterr().err and not (room.path / "release").exists()


def test_names_are_shown_as_they_were_read(room, capsys):
    (room.path / "roster.csv").write_bytes("id,name\ns1,Zoë Müller\n".encode("mac_roman"))
    room.command("release")
    out = capsys.readouterr().out
    assert room.student("s1").name in out and "save the roster as CSV UTF-8" in out


@pytest.mark.parametrize("action", ["release", "grade"])
def test_a_console_that_cannot_show_a_name_stops_no_command(room, monkeypatch, action):
    room.hand_in({"s1": room.blank("s1")})
    (room.path / "roster.csv").write_text("id,name\ns1,李伟\n", "utf-8")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    assert room.command(action, *[room.inbox] * (action == "grade")) == 0
    assert rb"\u674e\u4f1f" in sys.stdout.buffer.getvalue()


def test_run_all_goes_past_wrong_and_missing_answers_to_the_last_question(room):
    room.command("release", "--shared")
    text = (room.path / "release/tiny/tiny.ipynb").read_text()
    notebook = nbformat.reads(text.replace(r"student_id = \"", r"student_id = \"s1"), 4)
    room.answer(notebook, "oblique-answer", "oblique = {'A': [[1]]}")
    shown = json.dumps([cell.get("outputs") for cell in NotebookClient(notebook).execute().cells])
    assert "NotImplementedError" in shown and "CheckFailed" in shown
    assert "Why is the basis of question 3 not unique?" in shown


def test_starter_code_in_a_manually_graded_cell_is_released_and_is_no_answer(room):
    master = nbformat.read(TINY, 4)
    source = "points = [1, 2]\n### BEGIN SOLUTION\nprint(sum(points))\n### END SOLUTION"
    master.cells[-1] = nbformat.v4.new_code_cell(source, metadata=master.cells[-1].metadata)
    nbformat.write(master, room.path / "source/tiny/tiny.ipynb")
    assert room.command("release") == 0
    released = room.blank("s1").cells[-1].source
    assert released == "points = [1, 2]\n# YOUR CODE HERE\nraise NotImplementedError()"
    room.grade({"s1": room.blank("s1"), "s2": room.answer(room.blank("s2"), "why", "print(3)")})
    assert [room.rows()[one]["why"] for one in ["s1", "s2"]] == ["0", ""]


def test_feedback_has_the_prose_that_defines_a_questions_symbols(room):
    room.edit_master("One question of each kind.", "The loss is called $J$ throughout.")
    secret = "BEGIN MARK SCHEME\nAxes\nEND MARK SCHEME"
    room.edit_master("## 3. A basis", f"## 3. A basis\n\nLet $A$ be tall.\n\n{secret}")
    room.grade({"s1": room.blank("s1")})
    for text in [room.page("s1"), feedback_notebook(room.master, room.report.grades[0])]:
        assert "The loss is called" in text and "be tall." in text and "Axes" not in text


def run_cells(notebook):
    names = {}
    for cell in notebook.cells:
        if cell.cell_type == "code" and role(cell) in ("plain", "locked"):
            exec(cell.source, names)
    return names["hw"]


def test_the_shared_notebook_gives_each_id_its_own_questions_and_shows_no_secret(room):
    (room.path / "roster.csv").write_text("id,name,email\ns1,A,a@x.org\ns2,B,b@x.org\n")
    assert room.command("release", "--shared") == 0
    text = (room.path / "release/tiny/tiny.ipynb").read_text()
    nbformat.validate(nbformat.reads(text, 4))
    secrets = ["svd", "7919", "Rubric", "SOLUTION", "secret for", "s2", "x.org"]
    for student in room.course.students():
        secrets += [room.course.seed(room.master, student)]
        secrets += [room.course.grading_key(room.master, student)]
    assert [secret for secret in secrets if secret in text] == []

    def typed(label):
        return nbformat.reads(text.replace(r"student_id = \"", rf"student_id = \"{label}"), 4)

    for label, student in [("s1", "s1"), (" S2 ", "s2"), ("B@x.org", "s2")]:
        questions = run_cells(typed(label)).questions
        assert [q.statement() for q in questions.values()] == statements(room.blank(student))
    assert questions["basis"].title == "3. A basis"
    for label, message in [("", "Type your id"), ("s3", "not on this notebook's class list")]:
        with pytest.raises(ValueError, match=message):
            run_cells(typed(label))

    wrong = room.answer(room.solved("s1", typed("s1")), "oblique-answer", "oblique = {'A': 1}")
    nbformat.write(wrong, room.inbox / "tiny (1).ipynb")
    room.grade({"s2": room.solved("s2", typed("a@x.org"))})
    rows = room.rows()
    assert [rows["s1"][name] for name in ["product", "oblique", "basis"]] == ["3", "0", "4"]
    assert rows["s2"]["total"] == "" and "this is s1's copy" in rows["s2"]["notes"]


@pytest.mark.parametrize("trusted", [False, True])
def test_a_data_file_travels_with_its_master_and_nothing_else_does(room, trusted):
    source = room.path / "source/tiny"
    (source / "data").mkdir()
    (source / "data/one.txt").write_text("1")
    (source / "solutions.txt").write_text("private")
    room.edit_master(
        "import numpy as np", "import numpy as np\none = int(open('data/one.txt').read())"
    )
    room.edit_master("[[1, q2", "[[one, q2")
    assert room.command("release") == 0
    released = {path.name for path in room.path.glob("release/tiny/s1/**/*.*")}
    assert released == {"tiny_s1.ipynb", "one.txt"}
    results = room.grade({"s1": room.solved("s1")}, **{"trusted": True} if trusted else {})
    assert results["s1"].questions["oblique"].earned == 2


def test_an_nbgrader_task_cell_counts(room):
    task = "## 5. A plot\n\nPlot it.\n\nBEGIN MARK SCHEME\nAxes: 2.\nEND MARK SCHEME"
    flags = {"grade": False, "solution": False, "locked": True, "task": True, "schema_version": 3}
    master = nbformat.read(TINY, 4)
    metadata = {"nbgrader": flags | {"grade_id": "plot", "points": 5}}
    master.cells.append(nbformat.v4.new_markdown_cell(task, metadata=metadata))
    nbformat.write(master, room.path / "source/tiny/tiny.ipynb")
    assert room.command("release") == 0
    work = room.solved("s1")
    work.cells.append(nbformat.v4.new_code_cell("print('my', 'plot')"))
    room.grade({"s1": work})
    assert "Axes: 2" in room.review_pages() and "my plot" in room.review_pages()
    assert "Axes" not in room.page("s1") + json.dumps(work) and "5. A plot" in room.page("s1")
    room.type_in("s1", why="1")
    room.grade()
    assert room.rows()["s1"]["status"] == "waiting for instructor"
    room.type_in("s1", plot="4")
    room.grade()
    assert (room.rows()["s1"]["status"], room.rows()["s1"]["total"]) == ("graded", "14")


def test_the_guide_shows_the_questions_that_these_tests_run():
    guide = (materials.folder("docs") / "instructors.md").read_text(encoding="utf-8")
    sources = [cell.source for cell in Master.read(TINY).notebook.cells]
    examples = [block.partition("\n```")[0] for block in guide.split("```python\n")[1:]]
    assert examples and all(any(example in source for source in sources) for example in examples)
