"""What students and instructors do to notebooks in good faith must cost no mark."""

import base64

import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from support.course import Classroom

from rp_teach.course.instructor.master import grade_id
from rp_teach.course.instructor.release import release
from rp_teach.course.kit.marks import BLANK, GRADER_ERROR, MARKED, WAITING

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


PIXEL = base64.b64encode(b"\x89PNG a picture").decode()
ALIGNED = r"""See ![it](attachment:my%20plot.png) and
\begin{aligned} a &= b \\ &= c \end{aligned}
with $$\begin{aligned} x &= y \\ &= z \end{aligned}$$ and \(x^2\)."""


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    """One class, in which each student has a habit of their own."""
    ids = [
        "markdown",
        "misspelt",
        "twice",
        "stub",
        "imports",
        "inner",
        "wrong",
        "scratch",
        "pasted",
        "picture",
        "debugs",
        "asks",
    ]
    room = Classroom(tmp_path_factory.mktemp("class"), ids=ids)
    work = {one: room.blank(one) for one in ids}
    insert_above(work["markdown"], "product", new_markdown_cell("$$(I+2P)(I+3P) = I + 11P$$"))
    room.answer(work["misspelt"], "oblique-answer", "obliqe = {'A': [[1, 2], [0, 0]]}")
    work["misspelt"].cells.append(new_code_cell(BASIS.replace("def basis", "def basiss")))
    again = new_markdown_cell("Rotate it.", metadata=work["twice"].cells[-1].metadata)
    work["twice"].cells.insert(1, again)
    stub = "# YOUR CODE HERE\nraise NotImplementedError()\n\n"
    room.answer(
        work["stub"],
        "basis-answer",
        stub + BASIS.replace("    ret", "    raise NotImplementedError()\n    ret"),
    )
    room.answer(work["imports"], "basis-answer", "import not_installed" + BASIS)
    room.answer(work["inner"], "basis-answer", "def basis(A):\n    import not_installed")
    room.answer(work["wrong"], "basis-answer", "def basis(A):\n    B = A\n    return B.Transpose")
    room.answer(work["wrong"], "oblique-answer", "oblique = {'A': 1 / 0}")
    stops = "    breakpoint()\n    import pdb; pdb.set_trace()\n    debugger.set_trace()\n    ret"
    debugged = "%pdb on\nfrom IPython.core import debugger" + BASIS.replace("    ret", stops)
    room.answer(work["debugs"], "basis-answer", debugged)
    room.answer(work["asks"], "basis-answer", BASIS.replace("    ret", "    input()\n    ret"))
    work["scratch"].cells.insert(2, new_code_cell("print('hello')"))
    work["pasted"] = room.solved("pasted", pasted=True)
    work["picture"] = room.answer(room.solved("picture"), "why", ALIGNED)
    work["picture"].cells[-1].attachments = {"my plot.png": {"image/png": PIXEL}}
    saved = [new_output("stream", text="as it was saved")]
    work["picture"].cells.append(new_code_cell("print(1)", outputs=saved))
    room.results = room.grade(work)
    return room


@pytest.mark.parametrize(
    "student, question, shown",
    [
        ("markdown", "product", "I + 11P"),
        ("misspelt", "oblique", "obliqe"),
        ("misspelt", "basis", "basiss"),
        ("twice", "why", "Rotate it."),
        ("imports", "basis", "ModuleNotFoundError"),
        ("inner", "basis", "ModuleNotFoundError"),
        ("asks", "basis", "EOFError"),
        *(("pasted", name, "pasted unchanged") for name in ["product", "oblique", "basis"]),
    ],
)
def test_a_doubtful_answer_goes_to_review_with_the_reason(room, student, question, shown):
    result = room.results[student].questions[question]
    assert result.status == WAITING and shown in result.doubt + result.found + result.answer
    assert room.rows()[student][question] == ""


def test_code_below_the_stub_is_marked(room):
    assert earned(room.results["stub"]) == [0, 0, 4, 0]


def test_a_debugger_left_in_right_code_costs_nothing(room):
    assert earned(room.results["debugs"]) == [0, 0, 4, 0]


def test_a_true_zero_is_final_and_names_the_line(room):
    assert {q.status for q in room.results["scratch"].questions.values()} == {BLANK}
    assert (room.rows()["wrong"]["total"], room.rows()["wrong"]["status"]) == ("0", "graded")
    assert "in line 3 of its cell" in room.page("wrong") and "B.Transpose\nAttr" in room.page(
        "wrong"
    )


def test_pages_show_titles_ticked_rows_images_and_mathematics(room):
    room.type_in("picture", comment="Recall $Q^\\top Q = I$.\n<b>Good</b>.")
    room.grade()
    feedback, review = (
        BeautifulSoup(page, "html.parser") for page in [room.page("picture"), room.review_pages()]
    )
    for page in (feedback, review):
        assert page.select_one("img")["src"] == f"data:image/png;base64,{PIXEL}"
        assert len(page.select(".answer mtable")) == 2 and "4. In words" in page.text
        assert page.select(".rp-verdict math") and "\N{CHECK MARK}" in page.text
        assert "\\(" not in page.text and "aligned" not in page.text
    assert feedback.select(".comment math msup") and "<b>Good</b>" in feedback.text
    assert "as it was saved" in review.text


@pytest.mark.parametrize(
    "old, new, exception",
    [
        ("Q.shape[1] == np", "Q.shpae[1] == np", "AttributeError"),
        ("close(Q.T @ Q", "clsoe(Q.T @ Q", "NameError"),
    ],
)
def test_a_slip_in_the_instructors_property_is_a_grader_error(tmp_path, old, new, exception):
    room = Classroom(tmp_path, ids=["s1"])
    room.edit_master(old, new)
    result = room.grade({"s1": room.answer(room.solved("s1"), "basis-answer", BASIS)})["s1"]
    row = room.rows()["s1"]
    assert result.questions["basis"].status == GRADER_ERROR and exception in row["notes"]
    assert (row["oblique"], row["basis"]) == ("2", "") and row["status"].startswith(GRADER_ERROR)
    room.edit_master(new, old)
    assert earned(room.grade()["s1"]) == [3, 2, 4, 0]
