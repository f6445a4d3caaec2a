"""From a file of any common kind (separated text, a workbook, a zip of them) to rows of text."""

import csv
import io
import os
import re
import zipfile
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import charset_normalizer
import clevercsv

from rp_teach.data.workbooks import cell_name, is_workbook, read_workbook

MAX_BYTES = 200_000_000
_SAMPLE_LINES = 100
_PROSE = re.compile(r"[a-z]{2},? [a-z]{2}")  # The blanks and commas of a title separate nothing.


@dataclass(frozen=True)
class Row:
    """A row that is not empty, with its line or row number in the file, counted from 1."""

    number: int
    cells: list[str]

    def cell(self, column: int) -> str:
        """Return the cell in a column counted from 0, or "" past the end of the row."""
        return self.cells[column] if column < len(self.cells) else ""


@dataclass(frozen=True)
class Sheet:
    """The rows of one text file or one worksheet."""

    name: str
    rows: list[Row]
    in_workbook: bool = False
    hides_percent: bool = False  # A cell shown as 1.5% arrives as 0.015, with no sign.

    def place(self, row: Row, column: int | None = None) -> str:
        """Name a row or a cell as the user's editor does."""
        if self.in_workbook:
            return f"row {row.number}" if column is None else cell_name(row.number, column)
        return f"line {row.number}" + ("" if column is None else f", field {column + 1}")


def read_sheets(path: str | os.PathLike[str], heading: str = "") -> list[Sheet]:
    """Return every sheet in a file that has any content, each cell as stripped text.

    For a table of free text, give a pattern that finds its `heading` row. The separator is then
    taken from that row, since comments and names may be full of others.
    """
    path = Path(path).expanduser()
    _check_size(path.name, path.stat().st_size)
    data = path.read_bytes()
    sheets = [
        sheet
        for name, content in _unpack(path.name, data)
        for sheet in _sheets_in(name, content, heading)
        if sheet.rows
    ]
    if not sheets:
        raise ValueError(f"{path.name} is empty.")
    return sheets


def as_text(value: str) -> str:
    """Return a CSV field that a spreadsheet will show as text, and not run as a formula."""
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value


def _check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(
            f"{name} holds {size / 1e6:,.0f} MB, and the limit is {MAX_BYTES / 1e6:,.0f} MB."
        )


def _unpack(name: str, data: bytes) -> list[tuple[str, bytes]]:
    """Return the files in a zip archive, or else the file itself."""
    if not data.startswith(b"PK\x03\x04"):
        return [(name, data)]
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_size(name, sum(member.file_size for member in archive.infolist()))
            if is_workbook(data):
                return [(name, data)]
            members = [
                (member.filename, archive.read(member))
                for member in archive.infolist()
                if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
            ]
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise ValueError(f"{name} is damaged or locked: {error}.") from error
    return members


def _sheets_in(name: str, data: bytes, heading: str) -> list[Sheet]:
    if is_workbook(data):
        grids, hides_percent = read_workbook(name, data)
        return [
            Sheet(f"{name}, sheet {title}", _rows(list(enumerate(grid, 1))), True, hides_percent)
            for title, grid in grids.items()
        ]
    matches = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"])
    text = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if text is None:
        raise ValueError(f"{name} is neither text nor a workbook. Save it as CSV UTF-8 or .xlsx.")
    lines = io.StringIO(str(text), newline=None).readlines()
    hint = re.fullmatch(r"sep=(.)\s*", lines[0]) if lines else None  # Excel's way to name it.
    if hint:
        lines[0] = "\n"
    try:
        separator = hint[1] if hint else _separator(lines, heading)
        numbered = _split(lines, separator) if separator.strip(" ") else _split_aligned(lines)
    except (csv.Error, clevercsv.Error) as error:
        raise ValueError(f"{name} is not a table: {error}. Is a quotation mark open?") from error
    return [Sheet(name, _rows(numbered))]


def _rows(numbered: list[tuple[int, list[str]]]) -> list[Row]:
    rows = (Row(number, [cell.strip() for cell in cells]) for number, cells in numbered)
    return [row for row in rows if any(row.cells)]


def _split(lines: list[str], separator: str) -> list[tuple[int, list[str]]]:
    """Return each record with the line on which it starts."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    records, start = [], 1
    for cells in reader:
        records.append((start, cells))
        start = reader.line_num + 1
    return records


def _separator(lines: list[str], heading: str) -> str:
    """Return the separator of lines taken from all through the file: a blank or "" if none."""
    if heading:
        top = max(lines, key=lambda line: len(re.findall(heading, line)), default="")
        return max(",;\t|", key=top.count)
    lines = [line for line in lines if not _PROSE.search(line)] or lines
    sample = "".join(lines[:: len(lines) // _SAMPLE_LINES + 1])
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=",;\t| ")
    return (dialect and dialect.delimiter) or ""


def _has_digits(cell: str) -> bool:
    return bool(re.search(r"\d\d", cell))


def _split_aligned(lines: list[str]) -> list[tuple[int, list[str]]]:
    """Split lines whose columns are set apart by blanks, where a name may hold a blank too."""
    words = [_split([line.strip() + "\n"], " ")[0][1] for line in lines]
    is_data = [bool(cells) and _has_digits(cells[0]) for cells in words]
    widths = Counter(len(cells) for cells, data in zip(words, is_data, strict=True) if data)
    width = max(widths, key=widths.__getitem__, default=0)
    records = []
    for index, line in enumerate(lines):
        cells = words[index]
        if not is_data[index]:
            below = lines[index + 1] if any(is_data[index + 1 : index + 2]) else ""
            cells = _split_heading(line, cells, below, width)
        records.append((index + 1, cells))
    return records


def _split_heading(line: str, words: list[str], below: str, width: int) -> list[str]:
    """Split a line of names into `width` cells if it can be, with the first one optional."""
    phrases = re.split(r"\s{2,}", line.strip())
    edges = [field.end() for field in re.finditer(r"\S+", below)]
    above_fields = [line[start:end] for start, end in zip([0, *edges], edges, strict=False)]
    choices = [phrases, words]
    if len(line.rstrip()) in edges[-1:]:
        choices.insert(1, above_fields)
    for cells in choices:
        if len(cells) in (width - 1, width):
            return [""] * (width - len(cells)) + cells
    return phrases
