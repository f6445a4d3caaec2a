"""Files and entered marks survive wrong downloads, spreadsheets and interruptions."""

import csv
import itertools
import os
import random
import shutil
from pathlib import Path

import nbformat
import openpyxl
import pytest
from support import platforms
from support.course import Classroom, write_rows, zipped

from rp_teach.course.instructor import grading
from rp_teach.course.instructor.gradebook import book
from rp_teach.course.instructor.marking.notebook import Notebook
from rp_teach.course.instructor.marking.results import QuestionResult, Result
from rp_teach.course.instructor.release import release
from rp_teach.course.instructor.sandbox.command import Sandbox

QUESTIONS = ["product", "oblique", "basis", "why"]


def marks(row):
    return [row[name] for name in QUESTIONS]


@pytest.fixture
def room(tmp_path, monkeypatch):
    """A class whose marking is instant. `room.calls` counts it, and `room.earned` sets it."""
    room = Classroom(tmp_path, ids=["007", "123456789012", "s3"])
    room.calls, room.earned, room.stop_at = 0, 1.5, None

    real = grading.mark_submission

    def mark(master, seed, key, content, box):
        notebook = Notebook.read(content)
        if notebook is None or notebook.other_assignment(master):
            return real(master, seed, key, content, box)
        room.calls += 1
        if room.calls == room.stop_at:
            raise KeyboardInterrupt
        questions = dict.fromkeys(
            QUESTIONS, QuestionResult("Code", "", 3, room.earned, "marked", "")
        )
        why = notebook.cells[-1].source
        questions["why"] = QuestionResult("Written", "", 1, 0, "waiting for instructor", "", why)
        return Result(questions, seed=seed)

    monkeypatch.setattr(Sandbox, "require", lambda self: None)
    monkeypatch.setattr(grading, "mark_submission", mark)
    room.hand_in({one: room.blank(one) for one in room.ids})
    return room


def regrade(room):
    room.grade(trusted=True)
    return room.rows()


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
    assert "Très bien; merci" in room.page("007")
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


def test_every_row_with_an_unreadable_mark_is_named_in_one_run(room):
    table = regrade(room)
    table["s3"]["why"], table["007"]["basis"] = "1/1", "99"
    save_as_a_spreadsheet(room, table)
    with pytest.raises(ValueError, match=r"why: '1/1' .*Student s3.*\n.*basis: the mark 99"):
        regrade(room)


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


def saying(room, why, student="s3", assignment="tiny"):
    notebook = room.answer(room.blank(student), "why", why)
    notebook.metadata.rp_teach.assignment = assignment
    return nbformat.writes(notebook)


def standing(room, student="s3"):
    return nbformat.read(room.graded / "submissions" / f"{student}.ipynb", 4).cells[-1].source


def kept(room):
    return {path.read_text() for path in room.graded.glob("received/*/*")}


@pytest.mark.parametrize(
    "name", ["students3_5_{}_work.ipynb", "Student S3_7_assignsubmission_file/w.ipynb", "s3.ipynb"]
)
def test_the_order_of_downloads_does_not_decide_which_file_stands(room, tmp_path, name):
    files = [saying(room, "first"), saying(room, "second"), saying(room, "x", assignment="other")]
    files += [files[0][:300]]
    zips = [
        zipped(tmp_path / f"{k}.zip", {name.format(100 + k): file}, (2026, 3, 1 + k, 0, 0, 0))
        for k, file in enumerate(files)
    ]
    for order in [(0, 1, 2, 3), (3, 2, 1, 0), (1, 2, 0, 3), (2, 1, 3, 0, 2)]:
        for k in order:
            assert room.command("grade", zips[k]) == 0
        assert (standing(room), room.rows()["s3"]["total"]) == ("second", "4.5")
        assert kept(room) == set(files)
        shutil.rmtree(room.graded), shutil.rmtree(room.path / "records/tiny/files")


def test_the_download_of_another_assignment_changes_no_row(room, tmp_path, capsys):
    (room.inbox / "s3.ipynb").unlink()
    before = regrade(room)
    files = {f"{one}.ipynb": saying(room, "x", one, "other") for one in room.ids}
    wrong = zipped(tmp_path / "wrong.zip", files | {"s3_notes.pdf": "%PDF", "007 (1).ipynb": "{"})
    assert room.command("grade", wrong) == 0
    assert "holds another assignment" in capsys.readouterr().out
    assert room.rows() == before and before["s3"]["status"] == "missing"
    assert set(files.values()) <= kept(room)
    (room.inbox / "s3.ipynb").write_text(files["s3.ipynb"])
    assert regrade(room)["s3"]["status"] == "wrong assignment"


@pytest.mark.parametrize(
    "earlier, later",
    [
        ("StudentS3_2026_12_30_hw.ipynb", "StudentS3_2027_01_01_hw.ipynb"),
        ("students3_12_30_hw.ipynb", "students3_1_2_hw.ipynb"),
    ],
)
def test_a_date_in_a_name_neither_displaces_a_later_file_nor_is_exported(room, earlier, later):
    (room.inbox / "s3.ipynb").unlink()
    for time, name in enumerate([earlier, later]):
        (room.inbox / name).write_text(saying(room, name))
        os.utime(room.inbox / name, (1e9 + time, 1e9 + time))
    regrade(room)
    room.type_in("s3", why="1")
    assert standing(room) == later and room.command("export", "--to", "canvas") == 0
    found = platforms.canvas_marks(room.graded / "export/canvas-marks.csv", {"s3": "theirs"})
    assert found[2] == {"theirs": "5.5"}


def test_a_mark_that_changes_on_regrading_is_named(room):
    regrade(room)
    change_the_master(room, 1.5)
    assert "regrading" not in regrade(room)["s3"]["notes"]
    change_the_master(room, 2)
    assert "regrading changed the automatic mark of basis: 1.5 to 2" in regrade(room)["s3"]["notes"]


def test_an_older_sheet_saved_over_the_review_undoes_none_of_it(room):
    table = regrade(room)
    room.review("s3", "why", "0.5", "- Say why.")
    room.review("s3", "why", "1", "= Better.")
    room.review("007", "why", "1")
    room.review("007", "basis", "3")
    room.review("007", "basis", "")
    table["007"] |= {"why": "0.25", "comment": "Typed meanwhile."}
    save_as_a_spreadsheet(room, table)
    table = regrade(room)
    assert table["s3"]["why"] == "1" and "<p>= Better." in room.page("s3")
    assert marks(table["007"]) == ["1.5", "1.5", "1.5", "0.25"]
    assert "why is 0.25 in the sheet and was 1.0 in the browser" in room.report.notices[0]
    room.type_in("s3", why="")
    assert regrade(room)["s3"]["why"] == "" and not room.report.notices


def test_a_sheet_that_is_locked_or_saved_during_an_entry_loses_nothing(room, monkeypatch):
    regrade(room)
    replace, to_csv = Path.replace, book.to_csv

    def locked(path, target):
        if target.name == "grades.csv":
            raise PermissionError
        return replace(path, target)

    def saved_meanwhile(*arguments):
        monkeypatch.setattr(book, "to_csv", to_csv)
        room.type_in("007", comment="Just then.")
        return to_csv(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", locked)
        room.review("s3", "why", "1")
    assert room.rows()["s3"]["why"] == ""
    monkeypatch.setattr(book, "to_csv", saved_meanwhile)
    room.review("007", "why", "0")
    rows = room.rows()
    assert (rows["s3"]["why"], rows["007"]["why"], rows["007"]["comment"]) == (
        "1",
        "0",
        "Just then.",
    )


def test_an_untouched_copy_or_a_scratch_notebook_displaces_no_answers(room):
    (room.inbox / "s3.ipynb").write_text(saying(room, "mine"))
    os.utime(room.inbox / "s3.ipynb", (1e9, 1e9))
    scratch = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("1 + 1")])
    nbformat.write(scratch, room.inbox / "s3_scratch.ipynb")
    (room.inbox / "s3.ipynb.html").write_text("<pre>hw = Assignment(seed=1)</pre>")
    regrade(room)
    assert room.command("grade", room.path / "release/tiny") == 0
    assert standing(room) == "mine"


def test_an_unknown_sender_fills_a_gap_but_never_displaces_a_students_own_file(
    room, tmp_path, capsys
):
    stray = zipped(tmp_path / "a.zip", {"nickname_9_12_tiny_s3.ipynb": saying(room, "stray")})
    room.command("grade", stray)
    assert standing(room) == "stray" and "is not on the roster" in room.rows()["s3"]["notes"]
    room.command(
        "grade", zipped(tmp_path / "b.zip", {"students3_5_11_w.ipynb": saying(room, "own")})
    )
    room.command("grade", stray)
    assert standing(room) == "own" and "matches no student" in capsys.readouterr().out


def test_a_changed_answer_goes_back_to_review_and_the_instructor_can_choose(room, capsys):
    def hand_in(text):
        (room.inbox / "s3.ipynb").write_text(text)
        return regrade(room)["s3"]

    hand_in(saying(room, "first"))
    room.type_in("s3", why="0.5", product="2")
    assert marks(hand_in(saying(room, "first") + "\n")) == ["2", "1.5", "1.5", "0.5"]
    row = hand_in(saying(room, "second"))
    assert marks(row) == ["2", "1.5", "1.5", ""] and row["status"] == "waiting for instructor"
    assert "You gave an earlier answer 0.5" in room.review_pages()
    room.type_in("s3", why="1")
    assert room.command("choose", "s3") == 0
    listing = capsys.readouterr().out.splitlines()
    assert [line[0] for line in listing[:3]] == [" ", " ", "*"]
    for choice, text, mark in [(listing[0].split()[0], "first", "0.5"), ("latest", "second", "1")]:
        assert room.command("choose", "s3", choice) == 0
        assert regrade(room)["s3"]["why"] == mark and standing(room) == text
    assert room.command("choose", "s3", "s3.ipynb") == 2
    assert "does not name one" in capsys.readouterr().err


def test_zeros_typed_for_a_missing_file_do_not_hide_it_when_it_comes(room):
    (room.inbox / "s3.ipynb").unlink()
    regrade(room)
    room.type_in("s3", **dict.fromkeys(QUESTIONS, "0"))
    assert regrade(room)["s3"]["status"] == "graded"
    room.hand_in({"s3": room.solved("s3")})
    assert marks(regrade(room)["s3"]) == [""] * 4


def test_any_comment_leaves_the_sheet_readable(room):
    regrade(room)
    comment = 'a; b; c; d | e\n"x"; y; z; w\n\nid; total; 1 2 3 4 5 6' * 9
    for student in room.ids:
        room.type_in(student, comment=comment, why="1")
    assert [(row["comment"], row["why"]) for row in regrade(room).values()] == [(comment, "1")] * 3


def test_a_comment_on_one_answer_can_be_typed_in_the_sheet(room):
    regrade(room)
    room.type_in("s3", **{"Comment: Why": "Think of rotations."})
    assert regrade(room)["s3"]["comment: why"] == "Think of rotations."
    assert "Think of rotations." in room.page("s3")


def test_a_negative_number_stays_a_number_and_counts_once_it_is_named(room):
    regrade(room)
    room.type_in("s3", why="1", Late="-5", link="=A1")
    room.type_in("007", Late="-10")
    row = regrade(room)["s3"]
    assert (row["Late"], row["link"], row["total"]) == ("-5", "'=A1", "5.5")
    (room.path / "course.toml").write_text('format = 1\nadjustments = ["late"]')
    assert [row["total"] for row in regrade(room).values()] == ["0", "4.5", "0.5"]
    assert "-5" in room.page("s3")


def save_as_workbook(room, table):
    saved = openpyxl.Workbook()
    saved.active.append(list(next(iter(table.values()))))
    for row in table.values():
        saved.active.append([float(c) if c.replace(".", "").isdigit() else c for c in row.values()])
    saved.save(room.graded / "grades.xlsx")


def test_marks_saved_as_a_workbook_are_taken_in_however_the_two_files_are_used(room):
    table = regrade(room)
    table["s3"] |= {"why": "0.5", "comment": "Good."}
    save_as_workbook(room, table)
    assert regrade(room)["s3"]["why"] == "0.5" and "Good." in room.page("s3")
    assert room.report.notices == ["took 2 entries from grades.xlsx into grades.csv"]
    room.type_in("s3", why="1")
    table["007"]["why"] = "0"
    save_as_workbook(room, table)
    assert [row["why"] for row in regrade(room).values()] == ["0", "", "1"]
    table["s3"]["why"] = "0.25"
    save_as_workbook(room, table)
    assert regrade(room)["s3"]["why"] == "0.25" and "Kept 0.25, not 1.0" in room.report.notices[1]
    (room.graded / "grades.csv").unlink()
    assert [row["why"] for row in regrade(room).values()] == ["0", "", "0.25"]


def test_a_copy_of_the_sheet_that_is_not_read_is_named(room):
    regrade(room)
    shutil.copy(room.graded / "grades.csv", room.graded / "grades (1).csv")
    regrade(room)
    assert "grades (1).csv is not read" in room.report.notices[0]
    openpyxl.Workbook().save(room.graded / "grades.xlsx")
    with pytest.raises(ValueError, match="grades.xlsx"):
        regrade(room)


@pytest.mark.parametrize("seed", range(int(os.environ.get("RP_TEACH_SEQUENCES", 3))))
def test_no_sequence_of_commands_and_interruptions_loses_a_file_or_a_mark(
    room, tmp_path, monkeypatch, seed
):
    rng, count = random.Random(seed), itertools.count(1)
    course, master = room.course, room.master
    downloads, taken, entered, comments, latest = [], set(), {}, {}, {}
    remarks = {}
    replace, writes_left = Path.replace, [-1]

    def replace_unless_interrupted(path, target):
        writes_left[0] -= 1
        if writes_left[0] == 0:
            raise KeyboardInterrupt
        return replace(path, target)

    def completes(action, *arguments):
        writes_left[0] = rng.choice([-1, -1, rng.randint(1, 14)])
        try:
            return action(course, master, *arguments)
        except KeyboardInterrupt:
            return None

    def download():
        number, files, good = next(count), {}, {}
        for student in rng.sample(room.ids, rng.randint(1, 3)):
            text = saying(room, f"answer {number}", student)
            files[f"{student}.ipynb"] = rng.choice(
                [text, text, text[:-9], text.replace("tiny", "x")]
            )
            good |= {student: number} if files[f"{student}.ipynb"] == text else {}
        return zipped(tmp_path / f"{number}.zip", files, (2026, 1, 1, 0, number, 0)), files, good

    def grade(path, files, good):
        if completes(grading.grade, path, True, 1):
            taken.update(files.values())
            latest.update({one: max(good[one], latest.get(one, 0)) for one in good})

    def review(student, step):
        """An entry that is interrupted is there as a whole, or not at all."""
        writes_left[0] = -1
        grading.grade(course, master, None, True, 1)  # As the command does first.
        if not (answer := room.desk().find("why", student)):
            return
        opened, mark, comment = room.rows(), str((step + 1) / 100), f"remark {step}"
        done = completes(lambda *_: room.review(student, "why", mark, comment) or True)
        if done or room.desk().find("why", student).comment == comment:
            entered[student, answer.file], remarks[student] = mark, comment
        if rng.random() < 0.5:  # A spreadsheet that was open all the while is saved.
            opened[student]["comment"] = comments[student] = f"comment {step}"
            write_rows(room.graded / "grades.csv", opened)

    actions = ["new", "again", "again", "edit", "edit", "review", "review", "master", "release"]
    monkeypatch.setattr(Path, "replace", replace_unless_interrupted)
    for step in range(30):
        action = rng.choice(actions)
        if action == "new" or not downloads:
            downloads.append(download())
            grade(*downloads[-1])
        elif action == "again":
            grade(*rng.choice(downloads))
        elif action == "master":
            room.edit_master("A tiny", "A tiny ")
            master = room.master
        elif action == "release":
            done = completes(release, rng.random() < 0.5)
            assert not done or not done.kept
        elif action == "review" and room.graded.exists():
            review(rng.choice(room.ids), step)
        elif (room.graded / "grades.csv").exists():
            student = rng.choice(room.ids)
            file = dict(p.split("=") for p in room.rows()[student]["automatic"].split())["file"]
            shown = list(room.graded.glob(f"received/*/{file}.ipynb"))
            if shown and room.rows()[student]["product"]:
                entered[student, file] = str((step + 1) / 100)
                room.type_in(student, why=entered[student, file])
            comments[student] = f"comment {step}"
            room.type_in(student, comment=comments[student])
        assert taken <= kept(room)

    writes_left[0] = -1
    for path, files, good in rng.sample(downloads, len(downloads)):
        grading.grade(course, master, path, True, 1)
        taken.update(files.values())
        latest.update({one: max(good[one], latest.get(one, 0)) for one in good})
    assert kept(room) == taken
    assert all(standing(room, one) == f"answer {number}" for one, number in latest.items())
    assert all(room.rows()[one]["comment"] == comment for one, comment in comments.items())
    assert all(room.rows()[one]["comment: why"] == remark for one, remark in remarks.items())
    for (student, file), mark in entered.items():
        assert room.command("choose", student, file) == room.command("grade") == 0
        assert room.rows()[student]["why"] == mark
