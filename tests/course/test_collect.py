"""Rosters as spreadsheets save them, and downloads as platforms name them."""

import os
import zipfile

import openpyxl
import pytest

from rp_teach.course.instructor import collect as collecting
from rp_teach.course.instructor.roster import Student, read_roster

NAME = "assignment-1-projectors"
CLASS = [
    Student("1", "Zoë O'Neil"),
    Student("a.b", "Li, Wei", ("4711", "wei@example.org")),
    Student("a.b.c", "Sam Roe"),
    Student("0042", "Sam Roe"),
]


@pytest.mark.parametrize(
    "content",
    [
        "id,name\n007,Zoë Roe\nb2,Wei Li\n".encode(),
        "id,name\n007.0,Zoë Roe\nb2,Wei Li".encode(),
        "Class list;\r\n\r\nNAME;Student ID\r\nZoë Roe;007\r\n;\r\nWei Li; b2 \r\n".encode(
            "cp1252"
        ),
        "First name\tLast name\tID number\nZoë\tRoe\t007\nWei\tLi\tb2\n".encode("utf-16"),
        "Student,ID,Section\n  Points Possible,,\nZoë Roe,007,A\nWei Li,b2,A\n".encode("utf-8-sig"),
    ],
)
def test_a_roster_reads_the_same_however_it_was_saved(tmp_path, content):
    (tmp_path / "roster.csv").write_bytes(content)
    expected = [Student("007", "Zoë Roe"), Student("b2", "Wei Li")]
    assert read_roster(tmp_path / "roster.csv") == expected


def test_a_student_with_no_id_number_goes_by_their_address(tmp_path):
    text = "First name,Last name,ID number,Email address\nWei,Li,007,w@x.org\nSam,Roe,,s@x.org"
    (tmp_path / "roster.csv").write_text(text)
    assert [student.id for student in read_roster(tmp_path / "roster.csv")] == ["007", "s@x.org"]


def test_a_roster_may_be_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Spring term"], ["ID", "Name", "Email"], [1001, "Wei Li", "w@example.org"]]:
        book.active.append(row)
    book.save(tmp_path / "roster.xlsx")
    assert read_roster(tmp_path / "roster.xlsx") == [Student("1001", "Wei Li", ("w@example.org",))]


@pytest.mark.parametrize(
    "text, message",
    [
        ("a1,Wei Li\n", "needs a heading row"),
        ("id,name\n", "lists no student"),
        ("id,name\na1,X\nA1,Y\n", "line 3: the id A1 is there twice"),
        ("id,name\na1,X\n,Y\n", "line 3: '' cannot be an id"),
        ("id,name\n../up,X\n", "cannot be an id"),
        ("id,name\n1.23457E+11,X\n", "rounded the id"),
    ],
)
def test_a_bad_roster_is_refused_with_the_place(tmp_path, text, message):
    (tmp_path / "roster.csv").write_text(text)
    with pytest.raises(ValueError, match=message):
        read_roster(tmp_path / "roster.csv")


def zipped(tmp_path, members):
    with zipfile.ZipFile(tmp_path / "all.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return tmp_path / "all.zip"


@pytest.mark.parametrize(
    "name, owner",
    [
        (f"{NAME}_1.ipynb", "1"),
        (f"{NAME}_a.b (1).ipynb", "a.b"),
        (f"A.B.C/{NAME}.ipynb", "a.b.c"),
        ("42.ipynb", "0042"),
        ("Wei Li.ipynb", "a.b"),
        (f"{NAME}.ipynb", None),
        (f"oneilzoe_555_98765_{NAME}-1.ipynb", "1"),
        (f"liway_LATE_4711_98765_{NAME}.ipynb", "a.b"),
        (f"liwei_4711_98765_{NAME}_1.ipynb", "a.b"),  # Sent by one student, named as another.
        (f"stranger_999_98765_{NAME}-1.ipynb", None),
        (f"Wei Li_42_assignsubmission_file_/{NAME}.ipynb", "a.b"),
        (f"Course 1/Zoe ONeil_77_assignsubmission_file_{NAME}.ipynb", "1"),
        (f"Sam Roe_78_assignsubmission_file/{NAME}_0042.ipynb", "0042"),
        (f"Sam Roe_78_assignsubmission_file/{NAME}.ipynb", None),
    ],
)
def test_a_file_is_matched_to_its_sender_or_to_nobody(tmp_path, name, owner):
    found = collecting.collect(zipped(tmp_path, {name: "{}"}), CLASS, NAME)
    assert [student.id for student in found.chosen] == ([owner] if owner else [])
    assert [upload.name for upload in found.unmatched] == ([] if owner else [name])


def test_an_unknown_sender_fills_a_gap_but_never_displaces_a_students_own_file(tmp_path):
    names = [f"nickname_9_10_{NAME}_1.ipynb", f"stranger_8_12_{NAME}_a.b.ipynb"]
    source = zipped(tmp_path, dict.fromkeys([*names, "liwei_4711_11_x.ipynb"], ""))
    found = collecting.collect(source, CLASS, NAME)
    assert found.chosen[CLASS[0]].name == names[0] and found.sender_unknown == {CLASS[0]}
    assert [upload.name for upload in found.unmatched] == [names[1]]


def test_the_latest_notebook_is_chosen_and_clutter_is_ignored(tmp_path):
    names = ["liwei_4711_1000_a.ipynb", "liwei_4711_999_z.ipynb", "liwei_4711_1001_notes.pdf"]
    names += ["__MACOSX/._1.ipynb", "1/.ipynb_checkpoints/1-checkpoint.ipynb", ".DS_Store"]
    found = collecting.collect(zipped(tmp_path, dict.fromkeys(names, "")), CLASS, NAME)
    assert {student.id: upload.name for student, upload in found.chosen.items()} == {
        "a.b": names[0]
    }
    assert [upload.name for upload in found.passed_over[CLASS[1]]] == [names[1]]
    assert not found.unmatched


def test_a_scratch_notebook_or_a_printout_does_not_displace_the_assignment(tmp_path):
    files = {
        "liwei_4711_1_hw.ipynb": '{"cell_type": "code", "source": "hw = Assignment(seed=1)"}',
        "liwei_4711_2_scratch.ipynb": '{"cell_type": "code", "source": "1 + 1"}',
        "liwei_4711_3_hw.ipynb.html": "<pre>hw = Assignment(seed=1)</pre>",
    }
    found = collecting.collect(zipped(tmp_path, files), CLASS, NAME)
    assert found.chosen[CLASS[1]].name == "liwei_4711_1_hw.ipynb"


def test_in_a_folder_the_newest_file_wins_and_a_students_zip_is_opened(tmp_path):
    zipped(tmp_path, {"work/mine.ipynb": "new"}).rename(tmp_path / "a.b.zip")
    for name, time in [("1_final.ipynb", 2e9), ("1_v9.ipynb", 1e9)]:
        (tmp_path / name).write_text(name)
        os.utime(tmp_path / name, (time, time))
    chosen = collecting.collect(tmp_path, CLASS, NAME).chosen
    assert (chosen[CLASS[0]].read(), chosen[CLASS[1]].read()) == (b"1_final.ipynb", b"new")


def test_a_zip_writes_no_file_and_an_oversized_member_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(collecting, "LARGEST_FILE_MB", 1)
    (tmp_path / "in").mkdir()
    source = zipped(tmp_path / "in", {"../a.b.ipynb": "{}", "1.ipynb": bytes(2**21)})
    chosen = collecting.collect(source, CLASS, NAME).chosen
    assert chosen[CLASS[1]].read() == b"{}" and not list(tmp_path.rglob("*.ipynb"))
    with pytest.raises(ValueError, match="larger than 1 MB"):
        chosen[CLASS[0]].read()


def test_a_link_is_not_followed(tmp_path):
    (tmp_path / "master").write_text("solutions")
    (tmp_path / "1.ipynb").symlink_to(tmp_path / "master")
    with pytest.raises(ValueError, match="a link"):
        collecting.collect(tmp_path, CLASS, NAME).chosen[CLASS[0]].read()


def test_a_download_that_is_absent_empty_or_damaged_is_refused(tmp_path):
    with pytest.raises(ValueError, match="holds no files"):
        collecting.collect(tmp_path, CLASS, NAME)
    with pytest.raises(ValueError, match="does not exist"):
        collecting.collect(tmp_path / "a.zip", CLASS, NAME)
    (tmp_path / "a.zip").write_text("half a download")
    with pytest.raises(ValueError, match="nor a readable zip"):
        collecting.collect(tmp_path / "a.zip", CLASS, NAME)
