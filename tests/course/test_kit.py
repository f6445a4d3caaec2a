"""What a student sees on checking an answer in the notebook."""

import json
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy

from rp_teach.course import Assignment, CheckFailed, close
from rp_teach.course.kit import plain
from rp_teach.course.kit.counterexample import mark_counterexample
from rp_teach.course.kit.marks import MARKED, WAITING


def test_a_seed_gives_the_same_numbers_in_every_release():
    assert Assignment(seed="abc").random("q").randint(0, 1000, 3).tolist() == [835, 215, 318]
    assert Assignment(seed="abd").random("q").randint(0, 1000, 3).tolist() != [835, 215, 318]


def test_the_kit_needs_none_of_the_instructors_libraries():
    code = "import sys, rp_teach.course.kit.derivation; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert not {b"nbgrader", b"nh3", b"jinja2", b"numpy", b"IPython"} & set(loaded.split())


def test_a_question_shows_the_students_numbers_in_latex():
    numbers = {"a": Fraction(-1, 2), "A": np.array([[1, 2], [3, 4]])}
    shown = Assignment("s").code("q", "$<<a>> <<A>>$", numbers=numbers)._repr_markdown_()
    assert shown == r"$-\frac{1}{2} \begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix}$"


def test_close_is_relative_and_strict_about_shape_and_nan():
    assert close([1e9 + 1], [1e9]) and close([1e-9], [0])
    assert not close([2e-9], [1e-9])
    assert not close(np.ones((2, 1)), np.ones(2))
    assert not close([np.nan], [1]) and not close([np.inf], [1])


def doubles(result, x):
    """The result is twice $x$.

    Mind the sign.
    """
    return close(result, 2 * x)


def vectors(rng):
    yield {"x": np.array([3, 4])}


def test_a_failed_check_names_the_property_and_shows_the_input():
    question = Assignment("s").code("q", "Double it.")
    question.check(lambda x: x + x, [doubles], vectors)
    with pytest.raises(CheckFailed, match=r"(?s)twice \$x\$.*Mind the sign.*x = array\(\[3, 4\]\)"):
        question.check(lambda x: -2 * x, [doubles], vectors)


@pytest.mark.parametrize(
    "function, message",
    [
        (lambda x: None, "twice"),
        (lambda x: x.fill(0) or x, "twice"),  # Zeroing the input does not make zero right.
        (lambda x: 1 // 0, "ZeroDivisionError"),
        (lambda x: object(), "type object cannot be marked"),
    ],
)
def test_a_result_of_the_wrong_kind_fails_with_a_reason(function, message):
    with pytest.raises(CheckFailed, match=message):
        Assignment("s").code("q", "").check(function, [doubles], vectors)


def test_a_self_check_shows_the_ticked_rows_and_the_title(monkeypatch, capsys):
    shown = []
    monkeypatch.setattr("IPython.display.display", shown.append)
    hw = Assignment("s")
    hw.titles = {"q": "1. A transpose"}
    question = hw.derivation("q", "", given=["A : m x n"], start="(A^T A)^T", goal="A^T A")
    question.check("(A^T A)^T = A^T (A^T)^T = A^T A")
    assert capsys.readouterr().out == "1. A transpose: passed.\n"
    assert "\N{CHECK MARK}" in shown[0]._repr_html_()
    with pytest.raises(CheckFailed, match="Step 1 is false"):
        question.check("(A^T A)^T = 2 A^T A")
    assert "\N{BALLOT X}" in shown[1]._repr_html_()
    assert shown[2].data.startswith("**Step 1 is false.**\n\nIdeas shown (0 of 1)")


def test_a_wrong_answer_does_not_stop_a_person_who_runs_all_cells(monkeypatch, capsys):
    monkeypatch.setattr("rp_teach.attended.is_attended", lambda: True)
    Assignment("s").code("q", "").check(lambda x: x, [doubles], vectors)
    assert capsys.readouterr().out.endswith("q: NOT passed.\n")


LINE = np.array([[3.0], [7.0]]) / np.sqrt(58)


@pytest.mark.parametrize(
    "A, credit, status",
    [
        (LINE @ LINE.T, 1, MARKED),
        (np.eye(2) - LINE @ np.linalg.pinv(LINE), 1, MARKED),
        ([[1, 0.1 + 0.2 - 0.3], [0, 0]], 1, MARKED),
        (np.outer(*[np.linalg.eigh([[1, 1], [1, 0]])[1][:, 0]] * 2), 0, WAITING),
        ([[1 + 1e-13]], 0, WAITING),
        ([[0.5, 1 / 3], [0, 0]], 0, MARKED),
    ],
)
def test_rounding_in_floating_point_is_never_a_final_zero(A, credit, status):
    mark = mark_counterexample({"A": A}, {"A": ("n", "n")}, [lambda A: A * A == A])
    assert (mark.credit, mark.status) == (credit, status)
    assert ("floating point" in mark.message) == (status == WAITING)


def check_example(example):
    def sums_to_one(A, c):
        """The entries and $c$ sum to 1."""
        return sum(A) + c == 1

    question = Assignment("s").counterexample("q", "", unknowns={"A": ("n", "n"), "c": None})
    question.check(example, [sums_to_one])


@pytest.mark.parametrize(
    "A, c",
    [
        ([[0.1, 0.2], [0.3, 0]], 0.4),
        (np.eye(2) / 3, Fraction(1, 3)),
        (sympy.eye(3) / 4, sympy.Rational(1, 4)),
        (2, np.int64(-1)),
    ],
)
def test_a_counterexample_may_be_typed_in_any_exact_way(A, c, capsys):
    check_example({"A": A, "c": c})
    assert "passed" in capsys.readouterr().out


@pytest.mark.parametrize(
    "example, message",
    [
        ({"A": [[1 + 1e-10]], "c": 0}, "sum to 1"),
        ({"A": [[1, 0]], "c": 0}, "must be 1 x 1, not 1 x 2"),
        ({"A": [[1, 0], [0]], "c": 0}, "`A` must"),
        ({"A": [[np.nan]], "c": 0}, "whole numbers or fractions"),
        ({"A": "__import__('os')", "c": 0}, "whole numbers or fractions"),
        ({"A": np.eye(13), "c": -12}, "1 to 12 rows"),
        ({"A": 10**40, "c": 1 - 10**40}, "30 digits"),
        ({"A": 1}, "exactly the keys 'A', 'c'"),
    ],
)
def test_a_near_or_malformed_counterexample_fails(example, message):
    with pytest.raises(CheckFailed, match=message):
        check_example(example)


def test_plain_data_survives_json():
    def there_and_back(value):
        return plain.decode(json.loads(json.dumps(plain.encode(value))))

    nested = {"a": (1, [2.5, None, "list"]), (1, 2): Fraction(1, 3), "z": 1j}
    assert there_and_back(nested) == nested
    array = np.arange(6.0).reshape(2, 3).T
    np.testing.assert_array_equal(there_and_back(array), array, strict=True)
    table = pd.DataFrame(array, pd.date_range("2000-01-31", periods=3, freq="ME"), ["x", "y"])
    assert there_and_back(table).equals(table) and there_and_back(table.x).equals(table.x)
    grid = pd.DataFrame({"x": [1.5, 2]}, pd.MultiIndex.from_tuples([("a", 1), ("b", 2)]))
    assert there_and_back(grid).loc[("b", 2), "x"] == 2


@pytest.mark.parametrize(
    "data", [["array", "O", [1], "AAAAAAAAAAA="], ["objects", [10**12, 0]], ["pickle", ""], {}]
)
def test_anything_but_plain_data_is_refused(data):
    with pytest.raises((ValueError, KeyError)):
        plain.decode(data)
