"""What students and instructors do to notebooks in good faith must cost no mark."""

from nbformat.v4 import new_code_cell, new_markdown_cell
from support.course import Classroom

from rp_teach.course.instructor.master import grade_id
from rp_teach.course.instructor.release import release
from rp_teach.course.kit.marks import MARKED, WAITING

BASIS = """
from scipy.linalg import orth
tolerance = 1e-10
def basis(A):
    return orth(A, tolerance)
"""


def earned(result):
    return [question.earned for question in result.questions.values()]


def insert_above(notebook, cell_id, cell):
    notebook.cells.insert([grade_id(c) for c in notebook.cells].index(cell_id), cell)


def test_answers_in_new_cells_and_names_used_again_keep_their_marks(tmp_path):
    room = Classroom(tmp_path, ids=["above", "below", "reuses"])
    work = {one: room.blank(one) for one in ["above", "below"]}
    insert_above(work["above"], "basis-answer", new_code_cell(BASIS))
    insert_above(work["above"], "why", new_markdown_cell("Rotate it."))
    work["below"].cells += [new_code_cell(BASIS), new_code_cell("# Rotate it.")]
    work["reuses"] = room.answer(room.solved("reuses"), "basis-answer", BASIS)
    work["reuses"].cells.append(new_code_cell("tolerance = 2\nproduct = 'P = P'\noblique = 0"))
    results = room.grade(work)
    for one in ["above", "below"]:
        written = results[one].questions["why"]
        assert earned(results[one]) == [0, 0, 4, 0]
        assert written.status == WAITING and "Rotate it." in written.answer
    assert earned(results["reuses"]) == [3, 2, 4, 0]
    assert results["reuses"].questions["product"].answer != "P = P"


def test_a_question_changed_after_release_is_no_zero_for_those_with_the_old_copy(tmp_path):
    room = Classroom(tmp_path, ids=["old", "new"])
    work = {"old": room.solved("old")}
    master = room.path / "source/tiny/tiny.ipynb"
    master.write_text(master.read_text().replace('random(\\"oblique', 'random(\\"another'))
    release(room.course, room.master)
    work["new"] = room.answer(room.solved("new"), "oblique-answer", "oblique = {'A': [[1]]}")
    results = room.grade(work)
    assert earned(results["old"]) == earned(results["new"]) == [3, 0, 4, 0]
    assert [results[one].questions["oblique"].status for one in work] == [WAITING, MARKED]
