"""The list in a notebook that the whole class shares, from which an id unlocks its own seed.

An entry is a seed hidden under a hash of an id, so the list shows no id, no seed and no secret.
"""

import hashlib
import re
import unicodedata
from collections.abc import Mapping

_TAG = 10  # Hexadecimal digits that tell whose entry it is. The 32 of the seed follow.


class UnknownStudent(ValueError):
    def _render_traceback_(self) -> list[str]:
        return [str(self)]


def id_key(text: str) -> str:
    """Return the id without what a spreadsheet may change in it: case, and leading zeros."""
    text = whole(unicodedata.normalize("NFC", text).strip().removeprefix("'").casefold())
    return (text.lstrip("0") or "0") if text.isdecimal() else text


def whole(text: str) -> str:
    return re.sub(r"^(\d+)[.,]0$", r"\1", text)  # An id that was saved as a number: 1001.0.


def write_list(seeds: Mapping[str, str], salt: str) -> str:
    """Return the list for these seeds, each under an id that its student may type."""
    entries = []
    for student_id, seed in seeds.items():
        tag, mask = _lock(salt, student_id)
        entries.append(f"{tag}{int(seed, 16) ^ mask:032x}")
    return "\n".join([salt, *sorted(entries)])


def find_seed(student_id: str, class_list: str) -> str:
    if not student_id.strip():
        raise UnknownStudent("Type your id between the quotes of `student_id`, and run that cell.")
    salt, *entries = class_list.split()
    tag, mask = _lock(salt, student_id)
    for entry in entries:
        if entry.startswith(tag):
            return f"{int(entry[_TAG:], 16) ^ mask:032x}"
    raise UnknownStudent(
        f"{student_id!r} is not on this notebook's class list. Check it for a slip. If you joined "
        "late, ask your instructor for a new copy."
    )


def _lock(salt: str, student_id: str) -> tuple[str, int]:
    digest = hashlib.sha256(f"{salt}\n{id_key(student_id)}".encode()).hexdigest()
    return digest[:_TAG], int(digest[-32:], 16)
