import datetime
import zipfile

import openpyxl
import pytest

from rp_teach.data import cells
from rp_teach.data.cells import as_text, read_sheets


def grid(tmp_path, content, encoding="utf-8"):
    path = tmp_path / "file.csv"
    path.write_bytes(content.encode(encoding))
    (sheet,) = read_sheets(path)
    return [row.cells for row in sheet.rows]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_separator_line_ends_and_encoding_do_not_matter(tmp_path, separator, end, encoding):
    rows = [["id", "name"], ["007", "José Müller"], ["12", "Zoë Lefèvre"]]
    assert grid(tmp_path, end.join(map(separator.join, rows)), encoding) == rows


@pytest.mark.parametrize(
    "name", ["Ø", "李雷", "Łukasz Żółć", "Nguyễn Thị", "Иван", "é", "O’Neil ±½"]
)
def test_utf8_is_never_taken_for_another_encoding(tmp_path, name):
    assert grid(tmp_path, f"id,name\n1,{name}\n")[1] == ["1", name]


@pytest.mark.parametrize(
    ("content", "last"),
    [
        ("Returns, monthly\nFrom here, to there\nd;A\n200101;1,5\n", ["200101", "1,5"]),
        ("id,name,tags\n1,Ann,a;b\n", ["1", "Ann", "a;b"]),
        ("id;name\n1;Lee, Ann\n", ["1", "Lee, Ann"]),
        ('id,name\n1,"Lee, Ann"\n', ["1", "Lee, Ann"]),
        ("id,group\nann,Section 2\n", ["ann", "Section 2"]),
        ("name\nAnn Lee\n", ["Ann Lee"]),
        ("d A B\n200101 1,5 2,5\n200102 1,5 -2,5\n", ["200102", "1,5", "-2,5"]),
    ],
)
def test_other_marks_inside_cells_do_not_split_them(tmp_path, content, last):
    assert grid(tmp_path, content)[-1] == last


def test_a_first_line_can_name_the_separator(tmp_path):
    assert grid(tmp_path, "sep=;\n200101;1,5\n") == [["200101", "1,5"]]


def test_minus_signs_among_numbers_are_read_as_utf8(tmp_path):
    rows = [f"11111,2015{month:02}28,AAA,−0.01{month}" for month in range(1, 13)]
    assert grid(tmp_path, "\n".join(["PERMNO,date,TICKER,RET", *rows]))[1][3] == "−0.011"


def test_rows_keep_their_line_numbers(tmp_path):
    (tmp_path / "a.csv").write_text('sep=,\n\na,"two\nlines"\n,\nb,c\n')
    assert [row.number for row in read_sheets(tmp_path / "a.csv")[0].rows] == [3, 6]


def test_a_workbook_gives_what_the_user_sees(tmp_path):
    book = openpyxl.Workbook()
    book.active.append([])
    book.active.append([None, 12.0, datetime.date(2001, 2, 3), 0.015, 1.5, "#DIV/0!"])
    book.active["D2"].number_format = "0.0%"
    book.active["E2"].number_format = '0.0"%"'
    hidden = book.create_sheet("scratch")
    hidden.append([1])
    hidden.sheet_state = "hidden"
    book.save(tmp_path / "book.xlsx")
    (sheet,) = read_sheets(tmp_path / "book.xlsx")
    assert sheet.rows[0].cells == ["", "12", "2001-02-03", "1.5%", "1.5%", "#DIV/0!"]
    assert sheet.place(sheet.rows[0], 3) == "cell D2"


def test_a_zip_is_measured_before_it_is_unpacked(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", "1,2\n" * 1000)
        archive.writestr("__MACOSX/._a.csv", b"\0\5\26\7")
    assert [sheet.name for sheet in read_sheets(tmp_path / "a.zip")] == ["a.csv"]
    monkeypatch.setattr(cells, "MAX_BYTES", 1000)
    with pytest.raises(ValueError, match="the limit is"):
        read_sheets(tmp_path / "a.zip")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"id,name\n" + b"1,Ann\n" * 20 + b"2,B\0b;'\n", "not a table"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0 cut short", "damaged"),
        (bytes(range(256)) * 4, "neither text nor a workbook"),
    ],
)
def test_a_file_that_holds_no_table_says_why(tmp_path, content, message):
    (tmp_path / "a.xlsx").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        read_sheets(tmp_path / "a.xlsx")


def test_formulas_are_written_as_text():
    assert [as_text(name) for name in ["=A1", " @x", "-x", "a=b"]] == ["'=A1", "' @x", "'-x", "a=b"]
