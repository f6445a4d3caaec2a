"""What Canvas and Moodle do with an upload, written from the rules of their importers.

Canvas: lib/gradebook_importer.rb, and infer_comment_context_from_filename in the assignment model.
Moodle: importgradeslib.php and locallib.php of offline feedback, and importziplib.php.
"""

import csv
import re
import zipfile
from datetime import datetime


def _table(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def _members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def canvas_marks(path, sis_ids=None, maximum=None):
    """Return the column's title, its points and the marks by user. An empty cell clears a mark.

    An assignment that exists keeps its own `maximum`.
    """
    heading, *rows = _table(path)
    assert len(heading) > 3 and "Student" in heading[0] and "ID" in heading[1]
    has_sis = "SIS User ID" in heading[2] and "SIS Login ID" in heading[3]
    first = 5 if has_sis else 4 if "SIS Login ID" in heading[2] else 3
    assert "Section" in heading[first - 1]
    (title,) = heading[first:]
    assert not re.search("(Current|Final|Override) (Score|Points|Grade)", title)
    (points,) = (row[first] for row in rows if "Points Possible" in row[0])
    students = [row for row in rows if "Points Possible" not in row[0]]

    def stored(cell):
        scale = float(maximum or points) / 100 if cell.endswith("%") else 1
        return f"{round(float(cell.removesuffix('%')) * scale, 2):g}"

    return title, points, {row[1] or sis_ids[row[2]]: stored(row[first]) for row in students}


def canvas_feedback(path, attachments):
    """Given each user's current files by number, return the name and the text that they get."""
    found = {}
    for name, text in _members(path).items():
        parts = name.rpartition("/")[2].split("_")
        numbers = [part for part in parts if part.isdecimal()]
        user, attachment = parts[1:3] if parts[0] == "anon" else numbers[:2]
        assert not parts[-1].startswith("link") and not name.startswith("._")
        found[user] = attachments[user][attachment], text
    return found


def moodle_marks(path, maximum, words=None):
    """Return the mark and the comment by participant. Moodle passes over a row out of range."""
    words = words or ["Identifier", "Grade", "Last modified (grade)", "Participant "]
    heading, *rows = _table(path)
    who, grade, modified = map(heading.index, words[:3])
    found = {}
    for row in rows:
        assert len(row) == len(heading) and datetime.fromisoformat(row[modified]).tzinfo
        if row[grade] and 0 <= float(row[grade]) <= maximum:
            comment = dict(zip(heading, row, strict=True)).get("Feedback comments")
            found[row[who][len(words[3]) :]] = float(row[grade]), comment
    return found


def moodle_feedback(path):
    """Return the text by participant, as versions before 4.1 do too: they need all five parts."""
    found = {}
    for name, text in _members(path).items():
        folder, file = name.split("/")
        _, participant, kind, plugin, rest = folder.split("_", 4)
        assert participant.isdecimal() and (kind, plugin, rest) == ("assignsubmission", "file", "")
        assert not file.startswith((".", "~"))
        found[participant] = text
    return found
