"""The sheet together with any copy that a spreadsheet saved beside it, such as grades.xlsx.

What has been typed in a copy since it was last read goes into grades.csv. So the instructor may
go on in either file.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rp_teach.course.instructor.files import write_file
from rp_teach.course.instructor.gradebook.sheet import Entries, Layout, read_entries

_COPY = re.compile(r"grades(\.csv)?\.(xls[xmb]?|ods)", re.IGNORECASE)


@dataclass
class Typed:
    """Everything that the instructor has typed, by id key, and what to tell them of it."""

    entries: dict[str, Entries]
    notices: list[str] = field(default_factory=list)
    copies: dict[Path, bytes] = field(default_factory=dict)

    def remember(self) -> None:
        """Note what the copies held. Call this once their entries are safe in grades.csv."""
        for path, content in self.copies.items():
            write_file(path, content)


def read_typed(sheet: Path, layout: Layout, memory: Path) -> Typed:
    """Read grades.csv and its copies. `memory` is the folder of the copies as last read."""
    typed = Typed(read_entries(sheet, layout))
    near = [*sheet.parent.glob("*"), *sheet.parents[1].glob("*"), *sheet.parents[2].glob("*")]
    for path in sorted(near):
        if not path.name.lower().startswith("grades") or path == sheet:
            continue
        if path.parent != sheet.parent or not _COPY.fullmatch(path.name):
            typed.notices.append(f"{path} is not read. Marks count in {sheet}, or its .xlsx.")
            continue
        content = path.read_bytes()
        last = read_entries(memory / path.name, layout) if sheet.exists() else {}
        newer = not sheet.exists() or path.stat().st_mtime >= sheet.stat().st_mtime
        before = len(typed.notices)
        taken = sum(
            _merge(typed, key, entries, last.get(key, Entries()), newer, path.name)
            for key, entries in read_entries(path, layout).items()
        )
        if taken:
            typed.notices.insert(before, f"took {taken} entries from {path.name} into {sheet.name}")
        typed.copies[memory / path.name] = content
    return typed


def _merge(typed: Typed, key: str, copy: Entries, last: Entries, newer: bool, name: str) -> int:
    """Take over what has changed in a row. If the sheet has changed too, the later file wins."""
    own = typed.entries.setdefault(key, Entries(cells=copy.cells))
    taken = 0
    parts: list[tuple[dict[Any, Any], ...]] = [
        (own.marks, copy.marks, last.marks),
        (own.text, copy.text, last.text),
        (own.adjustments, copy.adjustments, last.adjustments),
    ]
    for ours, theirs, base in parts:
        for label in dict.fromkeys([*base, *theirs]):
            mine, new, old = (part.get(label, "") for part in (ours, theirs, base))
            if new in (old, mine):
                continue
            if mine not in (old, ""):
                kept, lost = (new, mine) if newer and new != "" else (mine, new)
                column = label[0] if isinstance(label, tuple) else label
                if ours is not own.adjustments:
                    typed.notices.append(
                        f"{copy.cells['id']}: {column} is {mine!r} in grades.csv and {new!r} in "
                        f"{name}. Kept {kept!r}, not {lost!r}."
                    )
                new = kept
            ours.pop(label, None)
            ours.update({label: new} if new != "" else {})
            taken += ours is not own.adjustments and new != mine
    return taken
