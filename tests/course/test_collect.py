"""Rosters as spreadsheets save them, and downloads as platforms name them."""

import openpyxl
import pytest
from support.course import zipped

from rp_teach.course.instructor.intake import collect as collecting
from rp_teach.course.instructor.intake.senders import match, stamp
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


def owners(tmp_path, files, students=CLASS):
    uploads = collecting.collect(zipped(tmp_path / "all.zip", files))
    return [found.student and found.student.id for found in match(uploads, students, NAME)]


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
        (f"li_wei_4711_98765_{NAME}.ipynb", "a.b"),
        ("WeiLi_2026_12_1_hw.ipynb", "a.b"),
        ("wei_li_1-12-2026.ipynb", "a.b"),
        ("work_2027_01_01.ipynb", None),
        ("Wei Li 42.ipynb", None),  # One student's name, and another's id.
        (f"anon_Ab3dE_98765_{NAME}_1.ipynb", "1"),
        (f"stranger_999_98765_{NAME}-1.ipynb", None),
        (f"Wei Li_42_assignsubmission_file_/{NAME}.ipynb", "a.b"),
        (f"Course 1/Zoe ONeil_77_assignsubmission_file_{NAME}.ipynb", "1"),
        (f"Sam Roe_78_assignsubmission_file/{NAME}_0042.ipynb", "0042"),
        (f"Sam Roe_78_assignsubmission_file/{NAME}.ipynb", None),
    ],
)
def test_a_file_is_matched_to_its_sender_or_to_nobody(tmp_path, name, owner):
    assert owners(tmp_path, {name: "{}"}) == [owner]


@pytest.mark.parametrize(
    "numbers",
    ["2026_12_30", "2026_12", "30_12_2026", "12_2026", "30_12_26", "01_05", "20261230_1159"]
    + ["1_20261230", "1001_2026_12_30"],
)
def test_a_date_is_no_canvas_number(numbers):
    assert stamp(f"adalovelace_{numbers}_hw.ipynb") is None
    assert stamp(f"adalovelace_2026_98765_hw_{numbers}.ipynb").user == "2026"


def test_the_student_that_canvas_makes_for_trying_a_course_is_not_in_the_class(tmp_path):
    text = f'Student,ID,SIS Login ID,Section\n"Li, W",3,w,A\n"Student, Test",4,{"ab" * 20},A\n'
    (tmp_path / "roster.csv").write_text(f"{text}Testteilnehmer,5,{'cd' * 20},A")
    assert [student.id for student in read_roster(tmp_path / "roster.csv")] == ["3"]


def test_a_canvas_user_number_beats_a_name(tmp_path):
    text = 'Student,ID,SIS User ID,Section\n"Roe, Sam",11,33,A\n"Roe, Sam",22,S2,A\n"Li, W",33,S3,A'
    (tmp_path / "roster.csv").write_text(text)
    files = dict.fromkeys([f"roesam_{user}_9_work.ipynb" for user in [22, 11, 33, 44]], "{}")
    assert owners(tmp_path, files, read_roster(tmp_path / "roster.csv")) == ["22", "11", "33", None]
    assert owners(tmp_path, {"roesam_4711_9_work.ipynb": "{}"}) == ["a.b"]


def test_a_moodle_worksheet_is_a_roster_whose_numbers_tell_namesakes_apart(tmp_path):
    text = "Identifier,Full name,Email address,Grade\nParticipant 7,Sam Roe,a@x.org,\n"
    (tmp_path / "roster.csv").write_text(
        f"{text}Participant 8,Sam Roe,,\nParticipant 9,Wei Li,w@x.org"
    )
    students = read_roster(tmp_path / "roster.csv")

    def senders(*names):
        files = {f"{name}_assignsubmission_file/work.ipynb": "{}" for name in names}
        return owners(tmp_path, files, students)

    assert senders("Sam Roe_8", "Sam Roe_7", "Wei Li_5") == ["8", "a@x.org", None]
    assert senders("Sam Roe_18", "Wei Li_19") == [None, "w@x.org"]  # Another assignment's numbers.


def test_headings_in_another_language_can_be_named(tmp_path):
    (tmp_path / "roster.csv").write_text("Vorname;Nachname;Matrikelnummer\nWei;Li;007\n")
    with pytest.raises(ValueError, match=r"Vorname, Nachname.*\[columns\]"):
        read_roster(tmp_path / "roster.csv")
    named = {"id": "matrikelnummer", "first_name": "Vorname", "last_name": "Nachname"}
    assert read_roster(tmp_path / "roster.csv", named) == [Student("007", "Wei Li")]


def test_clutter_is_ignored_and_a_students_zip_is_opened(tmp_path):
    files = dict.fromkeys(["__MACOSX/._1.ipynb", "1/.ipynb_checkpoints/1.ipynb", ".DS_Store"], "")
    zipped(tmp_path / "a.b.zip", files | {"work/mine.ipynb": "new"})
    (tmp_path / ".DS_Store").write_text("")
    (upload,) = collecting.collect(tmp_path)
    assert (upload.name, upload.read()) == ("a.b.zip/work/mine.ipynb", b"new")


def test_a_zip_writes_no_file_and_an_oversized_member_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(collecting, "LARGEST_FILE_MB", 1)
    (tmp_path / "in").mkdir()
    source = zipped(tmp_path / "in/all.zip", {"../a.b.ipynb": "{}", "1.ipynb": bytes(2**21)})
    small, large = collecting.collect(source)
    assert small.read() == b"{}" and not list(tmp_path.rglob("*.ipynb"))
    with pytest.raises(ValueError, match="larger than 1 MB"):
        large.read()


def test_a_link_is_not_followed(tmp_path):
    (tmp_path / "master").write_text("solutions")
    (tmp_path / "1.ipynb").symlink_to(tmp_path / "master")
    with pytest.raises(ValueError, match="a link"):
        collecting.collect(tmp_path)[0].read()


def test_a_download_that_is_absent_empty_or_damaged_is_refused(tmp_path):
    with pytest.raises(ValueError, match="holds no files"):
        collecting.collect(tmp_path)
    with pytest.raises(ValueError, match="does not exist"):
        collecting.collect(tmp_path / "a.zip")
    (tmp_path / "a.zip").write_text("half a download")
    with pytest.raises(ValueError, match="nor a readable zip"):
        collecting.collect(tmp_path / "a.zip")
