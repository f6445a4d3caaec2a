"""`init`, `verify` and `release`."""

import json
import shutil

import nbformat
import pytest
from support.course import TINY, Classroom

from rp_teach import materials
from rp_teach.cli import main
from rp_teach.course.instructor.master import Master


@pytest.fixture
def room(tmp_path):
    return Classroom(tmp_path)


def edit_master(room, old, new):
    path = room.path / "source/tiny/tiny.ipynb"
    notebook = nbformat.read(path, 4)
    assert any(old in cell.source for cell in notebook.cells)
    for cell in notebook.cells:
        cell.source = cell.source.replace(old, new)
    nbformat.write(notebook, path)


def command(action, room):
    return main(["course", action, str(room.path), "tiny"])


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
        ("format = 1\n[limits]\nmemory_mb = 0", "Limits are positive"),
    ],
)
def test_a_later_format_or_a_bad_setting_is_refused(room, capsys, settings, message):
    (room.path / "course.toml").write_text(settings)
    assert command("release", room) == 2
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
    command("release", room)
    assert statements(room.blank("7")) == first
    (room.path / "secret.txt").write_text("another")
    command("release", room)
    assert statements(room.blank("7")) != first
    assert "send new copies to: 7" in capsys.readouterr().out


def test_release_follows_the_master_but_keeps_a_copy_that_was_worked_in(room, capsys):
    worked = next(room.path.glob("release/tiny/s1/*.ipynb"))
    nbformat.write(room.solved("s1"), worked)
    before = worked.read_bytes()
    edit_master(room, "Multiply two", "Combine two")
    assert command("release", room) == 0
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
        ('seed="self-study"', "seed=input()", "exactly once"),
    ],
)
def test_a_faulty_master_is_refused_before_anything_is_written(room, capsys, old, new, message):
    edit_master(room, old, new)
    shutil.rmtree(room.path / "release")
    assert command("release", room) == 2
    assert message in capsys.readouterr().err and not (room.path / "release").exists()


def test_verify_finds_a_solution_that_fails_its_own_checks(room, capsys):
    assert command("verify", room) == 0
    edit_master(room, '["s"] - 1]', '["s"]]')
    assert command("verify", room) == 1
    assert "s1, oblique: 0 of 2" in capsys.readouterr().out


def test_the_guide_shows_the_questions_that_these_tests_run():
    guide = (materials.folder("docs") / "instructors.md").read_text(encoding="utf-8")
    sources = [cell.source for cell in Master.read(TINY).notebook.cells]
    examples = [block.partition("\n```")[0] for block in guide.split("```python\n")[1:]]
    assert examples and all(any(example in source for source in sources) for example in examples)
