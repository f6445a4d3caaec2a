"""The whole loop for a Canvas class, a Moodle class, and a course of the first release."""

import hashlib
import shutil
import zipfile
from pathlib import Path

import nbformat
import pytest
from support import platforms
from support.course import TINY, TRUST, Classroom, read_rows, zipped

from rp_teach import materials
from rp_teach.cli import main
from rp_teach.course.instructor.folder import Course
from rp_teach.course.instructor.master import Master

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Tiny (55),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,10.00,(read only)
"Roe, Sam",11,A1,sroe,A,,
"Roe, Sam",22,A2,sroe2,A,,
"Li, Wei",33,A3,wli,A,,
"Abel, Niels",44,A4,nabel,A,,
"""
MOODLE = """\
Identifier,"Full name","Email address",Status,Grade,"Maximum Grade","Last modified (grade)"
"Participant {}1","Sam Roe",a@x.org,Submitted,,{maximum},-
"Participant {}2","Sam Roe",b@x.org,Submitted,,{maximum},-
"Participant {}3","Zoë O_Neil",c@x.org,Submitted,,{maximum},-
"""


def shared_work(room, *ids):
    assert room.command("release", "--shared") == 0
    text = (room.path / "release/tiny/tiny.ipynb").read_text()
    typed = (text.replace(r"student_id = \"", rf"student_id = \"{one}") for one in ids)
    return [room.solved(None, nbformat.reads(one, 4)) for one in typed]


def exported(room, platform):
    folder = room.graded / "export"
    return folder / f"{platform}-marks.csv", folder / f"{platform}-feedback.zip"


def test_a_canvas_class_goes_there_and_back(tmp_path, capsys):
    room = Classroom(tmp_path, ids=["s1"])
    (room.path / "roster.csv").write_text(CANVAS)
    first, second, third = shared_work(room, "A1", "sroe2", "A3")
    room.answer(second, "oblique-answer", "oblique = {'A': 1}")
    files = {"roesam_11_501_tiny.ipynb": first, "roesam_22_502_hw_1_2.ipynb": second}
    files |= {"liwei_LATE_33_503_tiny.ipynb": third, "liwei_LATE_33_504_notes.pdf": "%PDF"}
    assert room.command("grade", zipped(tmp_path / "submissions.zip", files)) == 0
    other = nbformat.reads(nbformat.writes(first), 4)
    other.metadata.rp_teach.assignment = "another"
    assert room.command("grade", zipped(tmp_path / "1.zip", {"roesam_11_900_c.ipynb": other})) == 0
    assert "1.zip holds another assignment" in capsys.readouterr().out
    room.type_in("11", why="1", comment="Well put.", late="-2")
    room.type_in("22", why="0.5")
    assert room.command("grade", zipped(tmp_path / "2.zip", {"roesam_11_600_b.ipynb": first})) == 0
    capsys.readouterr()

    assert room.command("export", "--to", "canvas", "--column", "Tiny (55)") == 0
    out = capsys.readouterr().out
    assert "waiting for instructor: 33" in out and "missing: 44" in out and "'late'" in out
    marks, feedback = exported(room, "canvas")
    assert platforms.canvas_marks(marks) == ("Tiny (55)", "10", {"11": "10", "22": "7.5"})
    current = {"11": {"600": "b.ipynb"}, "22": {"502": "hw.ipynb"}, "33": {"503": "tiny.ipynb"}}
    returned = platforms.canvas_feedback(feedback, current)
    assert set(returned) == set(current)
    for _, text in returned.values():  # It arrives under a notebook's name, so it must be one.
        nbformat.validate(nbformat.reads(text, 4))
        assert "1. A product" in text and "Rubric" not in text
    assert "Well put." in returned["11"][1] and "not marked yet" in returned["33"][1]

    settings = room.path / "course.toml"
    settings.write_text(settings.read_text().replace("= []", '= ["late"]'))
    assert room.command("export", "--to", "canvas") == 0
    assert platforms.canvas_marks(marks)[2]["11"] == "8"
    assert platforms.canvas_marks(marks, maximum=25)[2]["11"] == "20"

    (room.path / "source/other").mkdir()
    shutil.copy(TINY, room.path / "source/other/other.ipynb")
    room.assignment = "other"
    assert room.command("release") == 0
    assert room.command("grade", zipped(tmp_path / "3.zip", {"11.ipynb": room.blank("11")})) == 0
    assert main(["course", "term", str(room.path), *TRUST]) == 0
    term = read_rows(room.path / "graded/term.csv")
    totals = [[term[one][c] for c in ["other", "tiny", "total"]] for one in ["", "11", "22", "33"]]
    assert totals == [["10", "10", "20"], ["0", "8", "8"], ["", "7.5", "7.5"], ["", "", ""]]
    assert term["33"]["open"] == "other: missing; tiny: waiting for instructor"


def test_an_id_that_is_no_canvas_number_is_never_exported_as_one(tmp_path):
    room = Classroom(tmp_path, ids=["5", "6"])
    room.command("grade", zipped(tmp_path / "a.zip", {"student5_77_1_a.ipynb": room.blank("5")}))
    room.type_in("6", product="3", oblique="2", basis="4", why="0")
    assert room.command("export", "--to", "canvas") == 0
    found = platforms.canvas_marks(exported(room, "canvas")[0], {"6": "user of 6"})[2]
    assert found == {"77": "0", "user of 6": "9"}


def test_anonymous_files_and_names_with_an_underscore_get_their_feedback(tmp_path):
    room = Classroom(tmp_path, ids=["s1"])
    (room.path / "roster.csv").write_text(CANVAS)
    names = ["anon_Ab3dE_501_a.ipynb", "LATE_anon_12345_502_b.ipynb", "li_wei_33_503_c.ipynb"]
    files = dict(zip(names, shared_work(room, "A1", "A2", "A3"), strict=True))
    room.command("grade", zipped(tmp_path / "a.zip", files))
    room.type_in("11", why="1")
    assert room.command("export", "--to", "canvas") == 0
    assert [room.rows()[one]["notes"] for one in ["11", "22"]] == ["", "Canvas marks it late"]
    marks, feedback = exported(room, "canvas")
    current = {"Ab3dE": {"501": "a"}, "12345": {"502": "b"}, "33": {"503": "c"}}
    returned = platforms.canvas_feedback(feedback, current)
    assert set(returned) == set(current) and "(22)" in returned["12345"][1]
    assert platforms.canvas_marks(marks)[2] == {"11": "10"}


@pytest.mark.parametrize(
    "worksheet, message",
    [
        ("", "maximum grade and participant numbers"),
        (MOODLE.format(*"666", maximum=100), "maximum grade and participant numbers"),
        (MOODLE.format(*"777", maximum=5).replace("Maximum Grade", "Scale"), "grade as ''"),
        (MOODLE.format(*"777", maximum='"1,000"'), "grade as '1,000'"),
    ],
)
def test_no_mark_goes_to_moodle_until_its_maximum_is_known(tmp_path, capsys, worksheet, message):
    room = Classroom(tmp_path, ids=["s1"])
    (room.path / "roster.csv").write_text("id,name,email\ns1,Sam Roe,a@x.org")
    files = {"Sam Roe_71_assignsubmission_file/a.ipynb": room.solved("s1")}
    room.command("grade", zipped(tmp_path / "a.zip", files))
    room.type_in("s1", why="0")
    path = tmp_path / "sheet.csv"
    path.write_text(worksheet, "utf-8")
    assert room.command("export", "--to", "moodle", *["--worksheet", path] * bool(worksheet)) == 2
    assert message in capsys.readouterr().err and not (room.graded / "export").exists()
    path.write_text(MOODLE.format(*"777", maximum="5.00"), "utf-8")
    assert room.command("export", "--to", "moodle", "--worksheet", path) == 0
    assert platforms.moodle_marks(exported(room, "moodle")[0], 5) == {"71": (4.5, None)}


def test_a_moodle_class_goes_there_and_back(tmp_path, capsys):
    room = Classroom(tmp_path, ids=["s1"])
    (room.path / "roster.csv").write_text(MOODLE.format(*"777", maximum="10.00"), "utf-8-sig")
    work = shared_work(room, "a@x.org", "b@x.org", "c@x.org")
    names = ["Sam Roe_71", "Sam Roe_72", "Zoë O Neil_73"]
    files = {f"{n}_assignsubmission_file/tiny.ipynb": w for n, w in zip(names, work, strict=True)}
    mistaken = {
        "Sam Roe_61_assignsubmission_file/a.ipynb": "{}",
        "Zoe ONeil_63_assignsubmission_file/a.pdf": "",
    }
    assert room.command("grade", zipped(tmp_path / "mistaken.zip", mistaken)) == 0
    assert room.command("grade", zipped(tmp_path / "download.zip", files)) == 0
    room.type_in("a@x.org", why="0.5", comment="=> a < b")
    room.type_in("c@x.org", why="0")
    assert room.command("export", "--to", "moodle") == 0
    marks, feedback = exported(room, "moodle")
    found = platforms.moodle_marks(marks, 10)
    assert found == {"71": (9.5, None), "73": (9, None)}  # So Moodle keeps its own comments.
    assert "=&gt; a &lt; b" in room.page("a@x.org")
    returned = platforms.moodle_feedback(feedback)
    assert returned == dict(zip(["71", "72", "73"], map(room.page, room.rows()), strict=True))


def test_a_later_moodle_assignment_in_german_goes_by_its_own_worksheet(tmp_path, capsys):
    def german(text):
        for english, word in [("Identifier", "ID"), ("Participant ", "Teilnehmer/in")]:
            text = text.replace(english, word)
        return text.replace("Email address", "E-Mail-Adresse").replace(
            "Maximum Grade", "Bestwertung"
        )

    room = Classroom(tmp_path, ids=["s1"])
    (room.path / "course.toml").write_text(
        'format = 1\n[columns]\nidentifier = "ID"\nemail = "E-Mail-Adresse"\ngrade = "Bewertung"\n'
        'maximum_grade = "Bestwertung"\nlast_modified = "Zuletzt geändert (Bewertung)"',
        "utf-8",
    )
    (room.path / "roster.csv").write_text(german(MOODLE.format(*"777", maximum=10)), "utf-8")
    (tmp_path / "sheet.csv").write_text(german(MOODLE.format(*"888", maximum='"20,00"')), "utf-8")
    (work,) = shared_work(room, "")
    download = zipped(tmp_path / "a.zip", {"Sam Roe_82_assignsubmission_file_/tiny.ipynb": work})
    assert room.command("grade", download) == 0
    assert room.command("export", "--to", "moodle") == 2
    assert "--worksheet" in capsys.readouterr().err
    assert room.command("grade", download, "--worksheet", tmp_path / "sheet.csv") == 0
    room.type_in("b@x.org", why="0.5")
    assert room.command("export", "--to", "moodle") == 0
    words = ["ID", "Bewertung", "Zuletzt geändert (Bewertung)", "Teilnehmer/in"]
    assert platforms.moodle_marks(exported(room, "moodle")[0], 20, words) == {"82": (19, None)}


@pytest.mark.parametrize("downloads", [[], ["first.zip", "late.zip", "first.zip"]])
def test_a_course_of_the_first_release_keeps_its_numbers_marks_and_comments(tmp_path, downloads):
    """Release 0.1 (commit f2ac483) made this zip: it graded two downloads, with marks typed in.

    Student 103 pasted the solutions, 104 handed in again late, and 105 handed in nothing.
    """
    with zipfile.ZipFile(Path(__file__).with_name("format-1.zip")) as archive:
        archive.extractall(tmp_path)
    path, graded = tmp_path / "course", tmp_path / "course/graded/tiny"
    before, course = read_rows(graded / "grades.csv"), Course.open(path)
    master = course.master("tiny")
    for student in course.students():
        copy = nbformat.read(path / f"release/tiny/{student.id}/tiny_{student.id}.ipynb", 4)
        shown = [cell.source for cell in copy.cells if cell.id.startswith("statement")]
        items = master.items(course.seed(master, student)).values()
        assert shown == [item.question.statement() for item in items]

    def run(action, *words):
        assert (
            main(["course", action, str(path), "tiny", *map(str, words), "--jobs=1", *TRUST]) == 0
        )

    for download in downloads:
        run("grade", tmp_path / download)
    run("export", "--to", "canvas")
    after = read_rows(graded / "grades.csv")
    for column in ["name", "status", "total", *master.points, "comment", "file"]:
        assert [row[column] for row in after.values()] == [row[column] for row in before.values()]
    assert after["104"]["late"] == "-5" and "pasted" in after["103"]["notes"]
    marks = platforms.canvas_marks(graded / "export/canvas-marks.csv")[2]
    assert marks == {"101": "10", "102": "9", "104": "10"}
    current = {user: {f"9{user}": ""} for user in before} | {"104": {"9999": ""}}
    returned = platforms.canvas_feedback(graded / "export/canvas-feedback.zip", current)
    assert "Mind repeated columns." in returned["102"][1]


@pytest.mark.parametrize("downloads", [[], ["first.zip"]])
def test_a_course_of_release_0_2_keeps_its_entries_and_names_a_changed_mark(
    tmp_path, capsys, downloads
):
    """Commit 1d338d8 made this zip. It gave 202 nothing for right code with a `breakpoint()`.

    Student 203 pasted the solutions, 204 had a mark overruled, and 205 handed in nothing.
    """
    with zipfile.ZipFile(Path(__file__).with_name("release-0.2.zip")) as archive:
        archive.extractall(tmp_path)
    path, graded = tmp_path / "course", tmp_path / "course/graded/tiny"
    before, course = read_rows(graded / "grades.csv"), Course.open(path)
    master = course.master("tiny")
    for student in course.students():
        copy = nbformat.read(path / f"release/tiny/{student.id}/tiny_{student.id}.ipynb", 4)
        shown = [cell.source for cell in copy.cells if cell.id.startswith("statement")]
        items = master.items(course.seed(master, student)).values()
        assert shown == [item.question.statement() for item in items]
    sources = [str(tmp_path / name) for name in downloads]
    assert main(["course", "grade", str(path), "tiny", *sources, "--jobs=1", *TRUST]) == 0
    note = "regrading changed the automatic mark of basis: 0 to 4"
    assert f"202: {note}" in capsys.readouterr().out
    before["202"] |= {"basis": "4", "total": "9.5", "notes": note}
    after = read_rows(graded / "grades.csv")
    assert [row | {"automatic": ""} for row in after.values()] == [
        row | {"automatic": ""} for row in before.values()
    ]
    assert "Well put" in after["201"]["comment"] and after["204"]["oblique"] == "0.5"


def test_the_shipped_masters_draw_the_numbers_of_the_first_release():
    digests = []
    for path in sorted(materials.folder("notebooks").glob("assignment-*.ipynb")):
        numbers = [dict(item.question.numbers) for item in Master.read(path).items("abc").values()]
        digests.append(hashlib.sha256(repr(numbers).encode()).hexdigest()[:8])
    assert digests == ["84683d7c", "fc524fd8", "a30512cd", "a6a51033", "6597dcad"]
