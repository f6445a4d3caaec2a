"""`rp-teach check` on a paper that states no givens: the report, --suggest and --html."""

import json
import random
import re
from collections import Counter

import pytest

from rp_teach.checker import check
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
        "Proved under guessed givens (2): lines 3, 4",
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
    assert f"% given{'' if given else '?'} (file) H := X (X'X)^{{-1}} X'" in printed


def pasted(run, text):
    """Return the text with each block of its suggestions put where the block says."""
    lines = text.splitlines()
    for block in run(text, "--suggest").split("\n\n")[1:]:
        number = int(re.search(r"paper\.tex:(\d+)", block)[1]) - 1
        parts = [lines[number], block] if "After" in block else [block, lines[number]]
        lines[number] = "\n".join(parts)
    return "\n".join(lines)


def test_the_suggested_lines_make_the_paper_pass_before_and_after_they_are_confirmed(run):
    text = pasted(run, "\n".join(line for line in PAPER.splitlines() if r"\int" not in line))
    assert run(text, "--json")["passed"]
    report = run(text.replace("% given?", "% given"), "--json")
    assert report["passed"] and not report["guessed"]


DISPLAYS = [
    r"\[ (A B)' = B' A' \]",
    r"\[ (A B)' = A' B' \]",
    r"\[ x'A y = y'A x \]",
    r"\[ H = X (X'X)^{-1} X' \]",
    r"\[ H X = X \]",
    r"Now let \[ M = I - X (X'X)^{-1} X' \]",
    r"\[ X'X b = X'y \]",
    r"\[ (y - X b)'(y - X b) = y'y + 2 b'X'y + b'X'X b \]",
    r"\[ \operatorname{Var}(X + Y) = \operatorname{Var}(X) + \operatorname{Var}(Y) \]",
    r"\[ \frac{1}{x} + \frac{1}{y} = \frac{x + y}{x y} \]",
    r"\[ A = \begin{bmatrix} 1 & 0 \\ 0 & 2 \end{bmatrix} \]",
    r"\begin{align} X'(y - X b) &= 0 \\ X'X b &= X'y \end{align}",
    r"\section{Next}",
    r"\subsection{Below}",
]


@pytest.mark.parametrize("seed", range(12))
def test_pasting_the_suggestions_loses_no_proof_and_adds_no_refusal_or_refutation(run, seed):
    opening = "% given Z : n x n\n" if seed % 3 == 2 else "\n"
    text = opening + "\n".join(random.Random(seed).sample(DISPLAYS, 7))
    before, after = (
        Counter("slip" if "slip" in one else one["status"] for one in run(x, "--json")["steps"])
        for x in (text, pasted(run, text))
    )
    assert after["proved"] >= before["proved"]
    assert after["ill-formed"] <= before["ill-formed"] and after["refuted"] <= before["refuted"]


def test_a_name_is_offered_one_shape_for_the_whole_file(run):
    text = "\n".join([DISPLAYS[0], r"\section{Next}", r"\[ (A x)' = x'A' \]"])
    assert re.findall(r"given\? (\w) : ", run(text, "--suggest")) == ["A", "B", "x"]


def test_a_slip_has_no_say_in_the_shapes_and_stays_listed_under_the_right_ones(run):
    text = "\n" + r"\[ (A B)' = A' B' \]"
    shapes = dict(re.findall(r"given\? (\w) : (.*)", run(text, "--suggest")))
    assert len({*shapes["A"].split(), *shapes["B"].split()} - {"x"}) == 3
    assert slips(run(pasted(run, text), "--json"))


def test_a_label_makes_a_new_name_and_an_iterate_is_no_entry(run):
    lines = [r"f(x) = x'A x - 2 b'x", "x^* = A^{-1} b", "g_k = A x_k - b", "g_k = A (x_k - x^*)"]
    report = run("\n".join(rf"\[ {line} \]" for line in lines), "--json")
    assert report["passed"] and len(report["unchecked"]) == 3


def test_only_a_given_that_is_confirmed_can_refute(run):
    text = "% given? A, B : n x n\n% given C, D : n x n\n" + r"\[ AB = BA \] \[ CD = DC \]"
    assert [x["status"] for x in run(text, "--json")["steps"]] == ["undecided", "refuted"]


def test_a_given_that_would_hide_a_likely_slip_is_not_offered(run):
    assert "symmetric" not in run(r"\[ (X b)'(X b) = b'X X b \]", "--suggest")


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
    assert not re.search(r"<(script|img|link|b)\b|<[^>]*\b(src=|href=(?!.#display-))", page)


def test_the_page_typesets_its_summary_and_sized_brackets(run):
    run(r"\[ \Big\{ \alpha A + B \Big\}' = \alpha A' - B' \]" + PAPER, "--html")
    page = run.path.with_name("paper-checked.html").read_text(encoding="utf-8")
    summary = page[page.index("<h1") : page.index("<section")]
    assert "Likely slips" in summary and "<math" in summary and str(run.path.parent) not in page
    assert "\\" not in page[page.index("<section") : page.index("</section")]


@pytest.mark.parametrize("claim, has_table", [("A(x + y) = Ax - Ay", False), ("E[x] = x", True)])
def test_an_example_has_a_distribution_only_if_the_step_takes_a_moment(run, claim, has_table):
    text = f"% given x, y : n x 1, random; A : m x n\n\\[ {claim} \\]"
    (step,) = run(text, "--json")["steps"]
    assert step["status"] == "refuted" and ("distribution" in step) == has_table
    assert has_table or {"x", "y"} <= step["counterexample"].keys()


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


def align(*rows):
    return "\\begin{align}\n" + " \\\\\n".join(rows) + "\n\\end{align}"


def slips(report):
    return {step["line"]: step["slip"] for step in report["steps"] if "slip" in step}


@pytest.mark.parametrize(
    "row, words",
    [
        ("y'y + 2 b'X'y + b'X'X b", "sign"),
        ("y'y - b'X'y + b'X'X b", "factor"),
        ("y'y - 2 b'X'y + b'X X b", "Add a transpose"),
        ("y y - 2 b'X'y + b'X'X b", "Add a transpose"),
        ("y'y - 2 b'X'y + b'X X' b", "order"),
    ],
)
def test_a_slip_that_breaks_two_steps_is_listed_once_with_an_edit_that_is_proved(run, row, words):
    text = align(
        "(y - X b)'(y - X b) &= y'(y - X b) - b'X'(y - X b)",
        f"&= {row}",
        "&= y'y + b'X'(X b - 2 y)",
    )
    report = run(text, "--json")
    assert list(slips(report)) == [3] and words in slips(report)[3]["text"]
    assert check(slips(report)[3]["latex"]) and run.status == 1
    printed = run(text)
    assert printed.startswith("Likely slips, if the guessed") and "paper.tex:3: " in printed
    assert "refuted" not in printed + json.dumps(report)


@pytest.mark.parametrize(
    "claim",
    [
        "AB = BA",
        "Q'Q = QQ'",
        "A' = -A",
        "x'A'y = x'A y",
        r"\nabla_x (x'A x) = 2 A x",
        "(a + b)'(a + b) = a'a + a'b + b'a + b'b = a'a + b'b",
    ],
)
def test_the_use_of_a_hypothesis_is_no_slip(run, claim):
    assert not slips(run(rf"\[ {claim} \]", "--json")) and run.status == 1


def test_a_slip_is_found_under_a_definition_of_an_earlier_section(run):
    text = PAPER + r"\[ (I - H) y = y + X (X'X)^{-1} X' y \]"
    assert list(slips(run(text, "--json"))) == [9]


SOLVED = ["2 X'X b - 2 X'y &= 0", "X'X b &= X'y", "b &= (X'X)^{-1} X'y"]
GIVENS = "% given X : n x k, full column rank; y : n x 1; b : k x 1\n"


def roles(report):
    return [step.get("role", step["status"]) for step in report["steps"]]


def test_rows_that_follow_pass_only_once_their_starting_point_is_marked(run):
    report = run(GIVENS + align(*SOLVED), "--json")
    assert roles(report) == ["starting point", *["follows from the row above"] * 2]
    assert report["steps"][0]["status"] == "undecided" and run.status == 1
    report = run(GIVENS + "% premise\n" + align(*SOLVED), "--json")
    assert report["passed"] and [x["status"] for x in report["unchecked"]] == ["premise"]
    assert check(align(*SOLVED), GIVENS.removeprefix("% given ")).status == "refuted"


@pytest.mark.parametrize("mark", ["", "% premise\n"])
def test_a_row_that_does_not_follow_is_refuted_and_is_no_new_start(run, mark):
    rows = [*SOLVED[:2], "X'X b &= -X'y", "b &= -(X'X)^{-1} X'y"]
    report = run(GIVENS + mark + align(*rows), "--json")
    assert roles(report)[-2:] == ["refuted", "follows from the row above"] and run.status == 1


def test_the_mark_covers_only_the_link_that_sets_the_gradient_to_zero(run):
    for sign, status in ("-", 0), ("+", 1):
        first = rf"\nabla_b \|y - X b\|^2 &= 2 X'X b {sign} 2 X'y = 0"
        run(GIVENS + "% premise\n" + align(first, f"X'X b {sign} X'y &= 0"))
        assert run.status == status


def test_the_mark_needs_no_row_below(run):
    for sign, status in ("-", 0), ("+", 1):
        run(GIVENS + "% premise\n" + rf"\[ \nabla_b \|y - X b\|^2 = 2 X'X b {sign} 2 X'y = 0 \]")
        assert run.status == status


def test_a_step_that_needs_an_earlier_result_says_so_and_its_advice_works(run):
    solved = GIVENS + "% premise\n" + align(*SOLVED) + "\n"
    fitted, wrong = (rf"\[ X b = {k} X (X'X)^{{-1}} X'y \]" for k in ("", "2"))
    last = run(solved + fitted, "--json")["steps"][-1]
    assert last["status"] == "undecided" and run.status == 1
    assert run(f"{solved}% given (display) {last['needs'][0]}\n{fitted}", "--json")["passed"]
    assert run(solved + wrong, "--json")["steps"][-1]["status"] == "refuted"


@pytest.mark.parametrize("mark", ["assumption", "premise"])
def test_a_marked_distribution_is_assumed(run, mark):
    text = f"% given m, x : n x 1\n% {mark}\n\\[ x \\sim N(m, I_n) \\]\n\\[ E[x] = m \\]"
    assert run(text, "--json")["passed"]


def test_nothing_is_refuted_below_an_assumption_that_is_not_read(run):
    text = "% given a : scalar\n% assumption\n\\[ a = \\int g \\]\n\\[ a = 1 \\]"
    assert roles(run(text, "--json")) == ["ill-formed"] * 2


def test_suggestions_for_markdown_are_its_own_comments(run, tmp_path):
    run.path, text = tmp_path / "notes.md", "$$ (A B)' = B' A' $$\n"
    printed = run(text, "--suggest")
    lines = [x for x in printed.splitlines() if "given" in x]
    assert lines and all(x.startswith("<!--") for x in lines)
    stated = "\n".join(lines).replace("given?", "given")
    report = run(f"{stated}\n\n{text}", "--json")
    assert report["passed"] and not report["guessed"]


def test_a_false_identity_stays_refuted_though_the_next_row_follows(run):
    text = "% given A, B : n x n\n" + align("(AB)' &= A'B'", "2 (AB)' &= 2 A'B'")
    assert roles(run(text, "--json"))[0] == "refuted"


def test_a_row_that_divides_needs_the_given_that_allows_it(run):
    first, second = run(align(*SOLVED[1:]), "--json")["steps"]
    assert first["role"] == "starting point" and second["needs"] == ["X : full column rank"]


@pytest.mark.parametrize(
    "claim",
    ["(L^{-1})' L^{-1} = (L'L)^{-1}", "(X'X + I)^{-1} X'X B = (X'X)^{-1} B (X'X + I)^{-1}"],
)
def test_no_given_is_offered_that_would_hide_a_known_mistake_or_mend_anything(run, claim):
    assert "(display)" not in run(rf"\[ {claim} \]", "--suggest")


def test_an_edit_that_needs_a_guessed_size_is_no_slip(run):
    text = "% given? X : n x m; k : scalar\n" + r"\[ n - tr((X'X)^{-1} X'X) = n - k \]"
    assert not slips(run(text, "--json"))
