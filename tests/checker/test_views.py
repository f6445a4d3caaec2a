"""The text and the typeset view show the same facts, and a user's text stays text."""

import re
from functools import partial
from html import unescape

import pytest

import rp_teach as rp
from rp_teach.checker.report.breaking import broken
from rp_teach.checker.report.markup import is_safe

check = partial(rp.check, time_limit=120)  # a busy machine must not change a verdict
SQUARE = ["A : n x n", "B : n x n"]


def typeset(html):
    """Return what MathJax will see: everything outside code."""
    return unescape(re.sub(r"<(code|pre)\b.*?</\1>|<[^>]*>", "", html, flags=re.DOTALL))


def test_each_step_has_a_row_with_its_mark_and_the_writers_own_latex():
    verdict = check(r"(A+B)^T &\stackrel{(a)}{=} A^T + B^T \\ &= A + B \tag{7}", SQUARE)
    html = verdict._repr_html_()
    assert re.findall(r'aria-label="([^"]*)"', html) == ["Step 1: proved", "Step 2: refuted"]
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


def test_a_row_breaks_only_between_whole_terms():
    latex = r"-A^+ B + \left( B - C \right)^{-1} - \frac{a + b}{2}"
    assert broken(latex, "+-") == ["-A^+ B", r"+ \left( B - C \right)^{-1}", r"- \frac{a + b}{2}"]


def test_large_values_are_described_and_not_printed():
    assert "20 x 20, too large to show" in str(check("AB = BA", ["A, B : 20 x 20"]))
    assert "too long to show" in str(check("3^{500} c = c", ["c : scalar"]))
