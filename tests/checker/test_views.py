"""The text and the typeset view show the same facts, and a user's text stays text."""

import json
import re
import subprocess
import sys
from functools import partial
from html import unescape

import pytest

import rp_teach as rp
from rp_teach import checker
from rp_teach.checker.report.breaking import broken, is_product
from rp_teach.checker.report.markup import is_safe

check = partial(rp.check, time_limit=120)  # a busy machine must not change a verdict
SQUARE = ["A : n x n", "B : n x n"]


def typeset(html):
    """Return what MathJax will see: everything outside code."""
    return unescape(re.sub(r"<(code|pre)\b.*?</\1>|<[^>]*>", "", html, flags=re.DOTALL))


def test_each_step_has_a_row_with_its_mark_and_the_writers_own_latex():
    verdict = check(r"(A+B)^T &\stackrel{(a)}{=} A^T + B^T \\ &= A + B \tag{7}", SQUARE)
    html = verdict._repr_html_()
    assert re.findall(r'aria-label="([^"]*)"', html) == ["Step (a): proved", "Step (7): refuted"]
    assert r"\stackrel{(a)}{=} A^T + B^T" in html and "(7)" in html


def test_a_long_left_side_gets_a_row_of_its_own_even_before_a_wrong_step():
    html = check("A + B + A + B + A + B = 3A + 3B = 6A", SQUARE)._repr_html_()
    assert r"\hphantom" not in html


def test_a_definition_inside_a_derivation_is_shown_once():
    for text in r"S &:= A + A' \\ S' &= S", r"S &:= A + A' \\ &= A' + A":
        verdict = check(text, SQUARE)
        assert verdict and typeset(verdict._repr_html_().split("<details")[0]).count(":=") == 1


def test_both_views_show_the_counterexample_and_the_hint_unfolded():
    verdict = check("tr(2A) = tr(A)", SQUARE)
    text, page = str(verdict), typeset(verdict._repr_html_())
    for view in text, re.sub(r"\\[()]", "", page):
        for fact in verdict.summary, "A = 1", "left side = 2", "right side = 1", verdict.hints[0]:
            assert fact in view
    assert "<details" not in verdict._repr_html_()


def test_a_proof_is_folded_under_its_one_line_verdict():
    verdict = check("A'B = AB", ["A : n x n, symmetric", "B : n x n"])
    summary, folded = verdict._repr_html_().split("<details")[1].split("</summary>")
    assert "Proved for every size" in summary and "symmetric" in folded
    assert "A : symmetric" in str(verdict)


@pytest.mark.parametrize("ending", ["", " = 0"])
def test_textbook_facts_are_folded_with_the_proofs(ending):
    verdict = check("det(I + A B) = det(I + B A)" + ending, ["A, B : n x n"])
    before, folded = verdict._repr_html_().split("<details")
    inside, after = folded.split("</details>")
    assert "Textbook facts" in inside and "Textbook facts" not in before + after


@pytest.mark.parametrize(
    "claim, given",
    [
        (r"A = <img src=x onerror=alert(1)>", SQUARE),
        (r"A \stackrel{\href{page}{x}}{=} A", SQUARE),
        (r"A = \underbrace{A}_{\) \href{page}{x} \(}", SQUARE),
        (r"A = \underbrace{A}_{\text{<img src=x>}}", SQUARE),
        (r"A = A \tag{$\href{page}{x}$ <img>}", SQUARE),
        (r"A = \href{page}{B}", SQUARE),
        (r"A_{\href{page}{x}} = 2 A_{\href{page}{x}}", [r"A_{\href{page}{x}} : n x n"]),
        ("A = A", [r"A : n x n, \(\href{page}{x}\) <img>"]),
    ],
)
def test_a_users_text_makes_no_tag_and_no_link(claim, given):
    html = check(claim, given)._repr_html_()
    assert "<img" not in html and r"\href" not in typeset(html)


def test_only_commands_that_draw_are_typeset():
    assert is_safe(r"\left\| \frac{1}{T} \mathbb{1}_T \right\|_F^2")
    for latex in r"\style{a}{b}", r"\require{html}", r"\def\a{b}", "a}{b", r"a \) b", "a % b":
        assert not is_safe(latex)


def test_a_wide_row_breaks_between_terms_and_never_inside_a_group():
    terms = ["-A^+ BCDEFG", r"+ \left( B - C \right)^{-1}", r"- \frac{a + b}{2}", "= A"]
    assert broken(" ".join(terms)) == terms
    wide = r"\operatorname{tr}(" + " + ".join([r"\left[A - B\right] C^{-1}"] * 5) + ")"
    assert len(broken(wide)) == 5 and all(map(is_safe, broken(wide)))


@pytest.mark.parametrize(
    ("before", "piece", "expected"),
    [
        (r"= F^\top", r"\left[A + B\right]", True),
        (r"\left[A + B\right]", r"\operatorname{vec}(X)", True),
        (r"+ T\eta", r"\left\| x \right\|", True),
        (r"\le", r"\left\| x \right\|", False),
        (r"= \mathbb{E}", r"\left[A + B\right]", False),
        (r"\stackrel{(d)}{\Leftrightarrow}", "(A + B)", False),
        ("(A + B)", r"\otimes C", False),
    ],
)
def test_only_a_factor_with_no_sign_is_marked_as_one(before, piece, expected):
    assert is_product(before, piece) == expected


def test_a_product_breaks_before_a_function_and_not_in_its_argument():
    factors = [r"= \operatorname{vec}(ABCDEF)^\top", r"\operatorname{vec}(M E + \eta P E V)"]
    assert broken("".join(factors)) == factors


def test_a_wide_row_breaks_outside_a_norm():
    terms = [r"\|A - BCD\|_F^2", r"+ \left\| C - D \right\|", r"+ \lVert EF - G \rVert"]
    assert broken(" ".join(terms)) == terms


def test_large_values_are_described_and_not_printed():
    assert "20 x 20, too large to show" in str(check("AB = BA", ["A, B : 20 x 20"]))
    assert "too long to show" in str(check("3^{500} c = c", ["c : scalar"]))


def marks(verdict):
    return re.findall(r'aria-label="([^"]*)"', verdict._repr_html_())


def test_a_refutation_shows_the_givens_that_it_meets_and_no_others():
    given = ["A, B : n x n, positive definite", "C := AB", "A^2 = 2A", "Z : m x m"]
    verdict = check("C = B", given)
    expected = [r"A, B : n \times n, positive definite", "C := A B", "A^2 = 2 A"]
    assert verdict.status == "refuted" and verdict.to_dict()["givens"] == expected
    page = typeset(verdict._repr_html_().split("<details")[0])
    assert all(fact in page for fact in (r"n \times n", "positive definite", "C := A B", "A^2"))
    assert "Given: A, B : n x n, positive definite; C := A B" in str(verdict)


def test_a_premise_has_its_own_mark_and_is_counted():
    verdict = check(r"A = B \\ \Rightarrow A' = B' \\ \Rightarrow 2A' = 2B'", SQUARE)
    assert marks(verdict) == ["Premise: assumed, not checked", "Step 1: proved", "Step 2: proved"]
    assert verdict.summary == "Both steps proved for every size, from 1 premise"
    assert verdict.to_dict()["premises"] == ["A = B"] and "premise: A = B" in str(verdict)


def test_two_equations_are_set_apart():
    two = check(r"A + B + A + B = 2A + 2B \\ A - B + A - B = 2A - 2B", SQUARE)._repr_html_()
    chain = check(r"A + B + A + B = 2A + 2B \\ = 2(A + B)", SQUARE)._repr_html_()
    assert (two.count("border-top"), chain.count("border-top")) == (1, 0)


def test_a_line_that_follows_from_the_one_above_is_said_to_lack_its_arrow():
    follows, other = (check("A = B \\\\ " + x, SQUARE).steps[1] for x in ("A' = B'", "A' = B"))
    assert r"\Rightarrow is missing" in follows.hints[0]
    assert not any("missing" in hint for hint in other.hints)


def test_causes_are_shown_and_counted_apart():
    verdict = check(r"A x = x A \\ \int A = A", ["A : n x n", "x : n x 1"])
    assert [step["cause"] for step in verdict.to_dict()["steps"]] == ["shapes", "notation"]
    for view in str(verdict), verdict._repr_html_():
        assert "1 ill-formed (the shapes clash), 1 ill-formed (the notation is not read)" in view
    assert re.search(r"<pre[^>]*>A x = x A \\\\ <mark[^>]*>\\int</mark> A", verdict._repr_html_())


def test_a_preview_has_the_rows_and_no_marks():
    html = checker.typeset(r"A = B \\ \Rightarrow A' = <img>", SQUARE)
    assert "aria-label" not in html and "<img" not in html
    assert r"\(\displaystyle A = B\)" in checker.typeset("A = B", SQUARE)
    assert typeset(checker.typeset_given("A : m x n")) == r"\(A\) : \(m \times n\)"
    assert typeset(checker.typeset_given("A: symmetric")).split() == [r"\(A\)", ":", "symmetric"]


def test_the_checker_loads_nothing_beyond_sympy_and_flint():
    program = """
import json, sys
import flint, sympy
before = set(sys.modules)
from rp_teach.checker import check
for claim in "A + A = 2A", "AA' = A'A", "A = (":
    check(claim, ["A : n x n"])._repr_html_()
print(json.dumps(sorted(set(sys.modules) - before)))
"""
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    ours = ("sympy", "mpmath", "flint", "rp_teach.checker")
    loaded = [name for name in json.loads(ran.stdout) if not name.startswith(ours)]
    assert [x for x in loaded if x.split(".")[0] not in sys.stdlib_module_names] == ["rp_teach"]


def test_with_no_givens_they_are_guessed_and_shown_ready_to_paste():
    verdict = check("(AB)^T = B^T A^T")
    assert verdict.summary == "Proved for every size, under the guessed givens"
    assert check("(AB)^T = B^T A^T", verdict.guessed).summary == "Proved for every size"
    for view in str(verdict), verdict._repr_html_():
        assert len(verdict.guessed) == 2 and f"% given {verdict.guessed[0]}" in view
    assert check("(AB)^T = B^T A^T", ["A : m x n"]).guessed == ("B : n x p",)
    assert check("(AB)^T = C^T A^T", ["A : m x n", "B : n x p"]).cause == "undeclared"


def test_conditions_are_shown_unfolded():
    verdict = check(r"a A = 0 \quad \text{if } a = 0", ["a : scalar", "A : n x n"])
    assert verdict and "if" in typeset(verdict._repr_html_().split("<details")[0])
    assert verdict.to_dict()["conditions"] == ["a = 0"] and "Provided that: a = 0" in str(verdict)
    verdict = check("Z'' = Z", ["Z : n x (n - k)"])
    assert r"n - k \ge 1" in typeset(verdict._repr_html_().split("</details>")[-1])


def test_a_step_that_rests_on_its_remark_is_not_refuted():
    verdict = check(r"aA = 0 \quad (a = 0)", ["a : scalar", "A : n x n"])
    assert verdict.status != "refuted" and "a = 0" in verdict.reason + "".join(verdict.conditions)


def test_a_remark_that_is_false_spoils_its_step():
    assert not check(r"A + B = B + A \quad \text{since } AB = BA", SQUARE)


def test_a_proof_is_shown_even_if_a_coefficient_has_no_written_form():
    claim = r"\mathrm{d}\log\det(A \otimes B) = "
    claim += r"n \operatorname{tr}(A^{-1} \mathrm{d}A) + n \operatorname{tr}(B^{-1} \mathrm{d}B)"
    verdict = check(
        claim,
        [
            "A : n x n, positive definite",
            "B : n x n, positive definite",
            "C : n x n, positive definite",
            "a : n x 1",
            "b : n x 1",
            "x : n x 1",
            "t : scalar",
            "S := (A^{-1} + B^{-1})^{-1}",
            "c := S (A^{-1} a + B^{-1} b)",
        ],
    )
    assert verdict.proof and str(verdict).startswith("Proved")
