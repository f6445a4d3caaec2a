"""Why marks that the checks gave, or withheld, may not be what the student has earned."""

import difflib
import re
from functools import cache

import nbformat

from rp_teach import materials
from rp_teach.course.instructor.marking.notebook import Cell, Work, bare, solutions
from rp_teach.course.instructor.master import Master, grade_id, role
from rp_teach.course.instructor.sandbox.session import Session
from rp_teach.course.kit.marks import BLANK, MARKED

# In characters. A student may well type a shorter solution just as the master has it.
SHORTEST_TELLING_SOLUTION = 100
_OF_THE_MACHINE = ["ImportError", "ModuleNotFoundError", "FileNotFoundError", "URLError"]
_OF_THE_MACHINE += ["EOFError"]  # From `input()`, which has nobody to ask.


def line_that_sets(name: str, source: str) -> int:
    """Return the number of the first line that sets a name, or 0 if none does."""
    found = re.search(rf"^(def\s+{name}\b|{name}\s*(:[^=\n]*)?=)", source, re.MULTILINE)
    return source.count("\n", 0, found.start()) + 1 if found else 0


def of_the_machine(names: set[str], session: Session) -> str:
    """Say if an answer may have failed only for want of something that the student's laptop has."""
    raised = {error.kind for name in names for error in session.raised.get(name, [])}
    if "NameError" in raised or names & session.unset:
        raised |= {error.kind for error in session.errors.values()}
    if kinds := [kind for kind in _OF_THE_MACHINE if kind in raised]:
        return f"The notebook raised {kinds[0]} here, and may run where it was written."
    return ""


def unread_work(
    question: str, names: set[str], is_derivation: bool, work: Work, session: Session
) -> list[Cell]:
    """Find what the student wrote for a question to which the checks found no answer."""
    for cell in work.cells:
        error = session.errors.get(cell.number)
        if error and error.status != BLANK and not (is_derivation and error.status == MARKED):
            lines = [line_that_sets(name, cell.source) for name in names & session.unset]
            if any(lines) and (error.status != MARKED or 0 < max(lines) <= error.line):
                return []  # The answer itself was found, and it fails.

    def may_answer(cell: Cell) -> bool:
        defined = re.findall(r"^\s*(?:def\s+)?(\w{1,80})\s*[=(]", cell.source, re.MULTILINE)
        if any(difflib.get_close_matches(name, defined, cutoff=0.75) for name in names):
            return True
        return is_derivation and not cell.is_code and cell.source.count("=") > 1

    section = work.section(question)
    return [
        cell
        for cell in work.cells
        if work.is_own(cell)
        and (cell in section or (work.role(cell) == "added" and may_answer(cell)))
    ]


def pasted_cells(master: Master, work: Work) -> set[str]:
    """Return the ids of the master's cells whose solution stands in the notebook as it is.

    The shipped master of that name counts too, since it is public.
    """
    own = {grade_id(c): c.source for c in master.notebook.cells if role(c) == "answer"}
    typed = _essence("\n".join(cell.source for cell in work.cells if cell.is_code))
    found = {}
    for cell_id, source in [*own.items(), *_shipped(master.name)]:
        regions = [_essence(region) for region in solutions(source)]
        if any(regions) and all(region in typed for region in regions):
            found[cell_id] = sum(map(len, regions))
    marked = any("BEGIN SOLUTION" in cell.source for cell in work.cells)
    return set(found) if marked or sum(found.values()) >= SHORTEST_TELLING_SOLUTION else set()


def _essence(code: str) -> str:
    return bare(re.sub(r"#.*", "", code)).replace("'", '"')


@cache
def _shipped(name: str) -> list[tuple[str, str]]:
    path = materials.folder("notebooks") / f"{name}.ipynb"
    cells = nbformat.read(path, 4).cells if path.is_file() else []
    return [(grade_id(cell), cell.source) for cell in cells if role(cell) == "answer"]
