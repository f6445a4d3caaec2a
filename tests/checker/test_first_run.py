"""`rp-teach check` on a paper that states no givens: the report, --suggest and --html."""

import json
import re

import pytest

from rp_teach.cli import main

PAPER = r"""\section{Least squares}
\[ H = X (X'X)^{-1} X' \]
\[ H H = H \]
\[ (A B)' = B' A' \]
\[ x'A y = y'A x \]
\[ \int f = 1 \] \[ \int g = 2 \]
\section{Later}
\[ H X = X \]
"""


@pytest.fixture
def run(tmp_path, capsys):
    """Check a text with these options, and return what is printed."""

    def run(text, *options):
        run.path.write_text(text)
        run.status = main(["check", str(run.path), "--time-limit=120", *map(str, options)])
        assert run.path.read_text() == text
        printed, run.errors = capsys.readouterr()
        return json.loads(printed) if "--json" in options else printed

    run.path = tmp_path / "paper.tex"
    return run


def test_shapes_and_plain_definitions_are_guessed_and_nothing_is_called_false(run):
    report = run(PAPER, "--json")
    assert [(x["line"], x["status"]) for x in report["unchecked"]] == [(2, "definition")]
    steps = {step["line"]: step for step in report["steps"]}
    assert [steps[k]["status"] for k in (3, 4, 5, 8)] == ["proved"] * 2 + ["undecided"] * 2
    assert report["guessed"] and len(steps[4]["guessed"]) == 2 and "needs" not in steps[4]
    assert steps[5]["needs"] == ["A : symmetric"] and run.status == 1


def test_the_report_groups_its_findings_on_one_screen(run):
    lines = run(PAPER + "".join(rf"\[ \odd{'z' * k} A = A \]" for k in range(200))).splitlines()
    assert lines[:2] == [
        "Proved under guessed shapes (2): lines 3, 4",
        "Taken as definitions (1): line 2",
    ]
    assert "    1  A : symmetric: line 5" in lines
    assert any(re.fullmatch(r" +2  .*[Ii]nt.*: line 6", line) for line in lines)
    assert len(lines) <= 24 and not re.search("refuted|false|Wrong", "".join(lines))


def test_what_is_false_whatever_the_givens_is_refuted(run):
    assert run(r"\[ 2 + 2 = 5 \]", "--json")["steps"][0]["status"] == "refuted"


def test_a_name_in_use_is_not_taken_for_a_new_definition(run):
    report = run(r"\[ A + B = B + A \] \[ A = 2B \]", "--json")
    assert not report["passed"] and not report["unchecked"]


def test_one_stated_given_ends_the_guessing(run):
    (step,) = run("% given A : n x n\n" + r"\[ (AB)' = B'A' \]", "--json")["steps"]
    assert (step["status"], step["cause"], step["guessed"]) == ("ill-formed", "undeclared", [])


@pytest.mark.parametrize("given", ["", "% given X : n x k\n"])
def test_a_definition_that_has_gone_out_of_scope_is_named(run, given):
    printed = run(given + PAPER.replace("H = X", "H := X"), "--all")
    assert re.search(r"H is out of scope: its definition at \S*paper.tex:\d has ended", printed)
    assert "% given (file) H := X (X'X)^{-1} X'" in printed


def test_the_suggested_lines_pasted_where_they_say_make_the_paper_pass(run):
    lines = [line for line in PAPER.splitlines() if r"\int" not in line]
    blocks = run("\n".join(lines), "--suggest").split("\n\n")
    for block in blocks:
        number = int(re.search(r"paper\.tex:(\d+)", block)[1]) - 1
        parts = [lines[number], block] if "section" in block else [block, lines[number]]
        lines[number] = "\n".join(parts)
    report = run("\n".join(lines), "--json")
    assert report["passed"] and not report["guessed"]


def test_the_page_is_one_file_in_which_the_papers_text_stays_text(run):
    hostile = r"\[ A = \href{https://example.org}{B} \] \[ A = A \text{<img src=x>} \tag{<b>} \]"
    run(PAPER + hostile, "--html")
    page = run.path.with_name("paper-checked.html").read_text(encoding="utf-8")
    assert page.count("<section") == 9 and "<msup>" in page and r"\(" not in page
    marks = re.findall(r'aria-label="([^"]*)"', page)
    assert marks[:4] == [
        "Definition: not checked",
        "Line 3: proved",
        "Line 4: proved",
        "Line 5: needs a given",
    ]
    assert not re.search(r"<(script|img|link|a|b)\b|<[^>]*\b(src|href)=", page)


def test_the_page_replaces_only_itself(run, tmp_path):
    mine = tmp_path / "mine.html"
    mine.write_text("<p>work</p>")
    for target in mine, run.path:
        run(r"\[ A = A \]", "--html", target)
        assert run.status == 2 and str(target) in run.errors
    assert mine.read_text() == "<p>work</p>"
    for _ in range(2):
        run(r"\[ A = A \]", "--html")
        assert run.status == 0
