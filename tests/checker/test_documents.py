"""`rp-teach check` accounts for every display of a file."""

import json

import pytest

from rp_teach.cli import main

SQUARE = "% given A, B : n x n\n"


@pytest.fixture
def check(tmp_path, capsys):
    """Check a file with this text. Return its findings in short; `check.report` has them all."""

    def check(text, name="paper.tex"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        check.status = main(["check", str(tmp_path / name), "--json"])
        check.report = json.loads(capsys.readouterr().out)
        entries = sorted(check.report["steps"] + check.report["unchecked"], key=lambda x: x["line"])
        return " ".join(f"{entry['line']}:{entry['status']}" for entry in entries)

    return check


def test_each_step_has_its_line_and_a_wrong_one_fails_the_file(check):
    text = r"""\begin{align}
        (A + B)^2 &= A^2 + AB + BA + B^2 \\ % expand
                  &= A^2 + 2AB + B^2
    \end{align} and \[ A = A'' \] and $$ A = Z $$"""
    assert check(SQUARE + text) == "3:proved 4:refuted 5:proved 5:ill-formed"
    assert check.status == 1 and set(check.report["steps"][1]["counterexample"]) == {"A", "B"}


def test_the_text_report_starts_each_finding_with_file_and_line(tmp_path, capsys):
    path = tmp_path / "paper.tex"
    path.write_text(SQUARE + "$$ A = A $$ and $A = B$\n% skip: a limit\n$$ A \\to B $$")
    assert main(["check", str(path)]) == 0
    assert capsys.readouterr().out.splitlines() == [
        f"{path}:2: proved: A = A",
        f"{path}:4: skipped: A \\to B",
        "1 step: 1 proved. Not checked: 1 inline equation, 1 skipped display.",
    ]


@pytest.mark.parametrize("text", ["", "Only $A = B$ here.", "% skip\n$$A = B$$"])
def test_a_file_with_nothing_checked_is_no_success(check, text):
    check(text)
    assert check.status == 1 and "Nothing was checked" in check.report["summary"]


def test_a_given_holds_to_the_end_of_its_section(check):
    text = r"""\section{One}
    % given A : symmetric
    $$ A = A' $$
    \subsection{Inside}
    % given (file) C := A + A'
    $$ A = A' $$
    \section{Two}
    $$ A = A' $$ $$ C = C' $$"""
    assert check(SQUARE + text) == "4:proved 7:proved 9:refuted 9:proved"


def test_a_given_may_hold_for_one_display(check):
    text = r"""% given (display) AB = BA
    $$ AB = BA $$
    \begin{equation} % given B := A'
      A = B' \end{equation}
    $$ AB = BA $$ $$ A = B' $$"""
    assert check(SQUARE + text) == "3:proved 5:proved 6:refuted 6:refuted"


@pytest.mark.parametrize(
    "first", ["$$ A^+ := A - K $$", "% given (display) A^+ := 2A\n$$ A = A $$"]
)
def test_a_name_with_a_plus_does_not_lapse_into_a_pseudo_inverse(check, first):
    claims = ["A^+ = 2A", "A A^+ A = A", r"A A^\dagger A = A", "A^+ := A'", "A^+ = A'"]
    later = "\n".join(f"$$ {claim} $$" for claim in claims)
    statuses = [x.split(":")[1] for x in check(f"{SQUARE}{first}\n{later}").split()[1:]]
    assert statuses == ["ill-formed", "ill-formed", "proved", "definition", "proved"]


def test_a_name_declared_again_sheds_what_was_assumed_of_it(check):
    text = "% given C := AB\n% given C = C'\n% given A : n x n\n$$ C = C' $$\n"
    text += "% given A : m x k\n$$ A = A $$ $$ C = C $$"
    assert check(SQUARE + text) == "5:refuted 7:proved 7:ill-formed"


def test_an_assumption_ends_with_the_names_that_it_was_about(check):
    text = "% given (display) A : m x m\n% assumption\n$$ A = A' $$\n$$ A = A' $$"
    assert check(SQUARE + text) == "4:assumption 5:refuted"


def test_definitions_and_assumptions_are_used_and_listed(check):
    text = r"""% definition
    $$ C = A + B = B + A $$
    $$ D := C^2 $$
    $$ AB = BA $$ % assumption
    $$ D = A^2 + 2AB + B^2 $$"""
    assert check(SQUARE + text) == "3:proved 3:definition 4:definition 5:assumption 6:proved"
    assert check.status == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("% given A : simmetrik\n$$ A = A' $$", "paper.tex:2 cannot be read"),
        (r"\begin{align} A = A", "never ends"),
        (r"$$ \min_A A $$", r"argmin, min and max"),
        (r"\begin{numcases}{A =} B \end{numcases}", "numcases"),
        (r"\input{absent}", "absent was not found"),
        (r"\input{paper}", "takes itself in"),
        ("% assumption\n\\section{Next}", "no display follows"),
        ("% assumption\n$$ A = Z $$", "Z is not declared"),
        (r"\def\a{\a\a} $$ \a = A $$", "limit"),
        (r"\def\a{\b}\def\b{\a} $$ \a = A $$", "limit"),
        ("$$" + "(" * 10_000 + "A" + ")" * 10_000 + " = A $$", "limit"),
    ],
    ids=lambda value: value[:20],
)
def test_nothing_is_passed_over_in_silence(check, text, cause):
    check(SQUARE + text)
    assert check.status == 1
    assert [cause in step["reason"] for step in check.report["steps"]] == [True]


def test_commands_are_written_out_and_lines_keep_count(check):
    text = r"""\newcommand{\T}{^{\mathsf{T}}} \newcommand\pow[2][2]{%
      (#2)^{#1}} \def\sym#1{#1 + #1\T} \DeclareMathOperator*{\Spur}{tr} \let\mat\mathbf
    \DeclarePairedDelimiter\nrm{\lVert}{\rVert} \def\R{\mathbb{R}}
    \newcommand{\be}{\begin{equation}} \newcommand{\ee}{\end{equation}}
    \newenvironment{eqs}{\begin{align}}{\end{align}}
    % given \mat{A} \in \R^{n \times n}
    \be \pow{\sym
      {\mat A}} = \pow[2]{\mat A\T + \mat A}
    \ee
    \begin{eqs} \Spur(A\T A) &= \nrm*{A}_F^2 \\
      &= \Spur(A) \end{eqs}"""
    assert check(text) == "8:proved 10:proved 11:refuted"


def test_other_files_are_taken_in(check, tmp_path):
    (tmp_path / "part.tex").write_text("\n\n\n$$ AB = BA $$")
    assert check(SQUARE + r"\input{part}") == "4:refuted"
    assert check.report["steps"][0]["file"] == str(tmp_path / "part.tex")


def test_what_latex_does_not_typeset_is_not_checked(check):
    text = r"""% $$ A = B $$ given the above
    % given the above, we are done
    \begin{verbatim} $$ A = B $$ \end{verbatim} 5\% of $a$$b$ \\[2pt] \verb|\[|
    \[ A = A \]
    \end{document} \[ A = B \]"""
    assert check(SQUARE + text) == "5:proved"


def test_markdown(check):
    text = """# Notes
<!-- given A, B : n x n -->
## One
<!--
given A : symmetric
-->
It costs $5, or 5%. $$A = A'$$ and `$$A = B$$`
```python
# no heading, and no display: $$ A = B $$
```
```math
A = A'
```
Two
---

Three
-----
% given (display) B := A
> $$
> A = B
> $$
:::{note}
```{math}
:label: one
A = A'
```
:::
"""
    assert check(text, "notes.md") == "7:proved 12:proved 21:proved 26:refuted"


def test_a_file_reads_alike_however_it_was_saved(check):
    text = SQUARE + "Café\n\\[\nA = A\n\\]\n"
    saved = [text.encode("utf-8-sig"), text.encode("latin-1"), text.replace("\n", "\r\n").encode()]
    assert {check(data) for data in saved} == {"4:proved"}


def test_a_missing_file_is_an_error(tmp_path, capsys):
    assert main(["check", str(tmp_path / "absent.tex")]) == 2
    assert "absent.tex" in capsys.readouterr().err


def test_text_that_iffalse_switches_off_is_no_part_of_the_paper(check):
    text = "\\iffalse\n$$ A = B $$\n\\else\n$$ A = A $$\n\\fi\n$$ A = 2A $$"
    assert check(SQUARE + text) == "5:proved 7:refuted"


def test_markdown_may_escape_an_underscore(check):
    assert check(SQUARE + r"$$ \|A\|\_F^2 = \tr(A'A) $$", "notes.md") == "2:proved"


def test_none_of_the_documents_with_a_hidden_fault_passes(paper_folder, capsys):
    folder = paper_folder / "claims" / "documents"
    files = [*folder.glob("*.tex"), *folder.glob("*.md")]
    assert files and [path.name for path in files if main(["check", str(path)]) != 1] == []


def test_a_skip_waives_what_may_hide_a_display(check):
    text = "$$ A = A $$\n%s\n\\mystery{k = 3}"
    assert check(SQUARE + text % "") == "2:proved 4:ill-formed"
    assert check(SQUARE + text % "% skip") == "2:proved 4:skipped" and check.status == 0


def test_the_summary_counts_causes_apart_and_counts_premises(check):
    text = r"% given x : n x 1" + "\n" + r"$$ xA = x $$ $$ Z = A $$ $$ \int A = A $$"
    check(SQUARE + text + r"$$ A = B \Rightarrow A' = B' $$")
    assert check.report["summary"] == (
        "4 steps: 1 ill-formed (shapes), 1 ill-formed (undeclared), 1 ill-formed (notation), "
        "1 proved. Not checked: 1 premise."
    )


def test_a_definition_is_read_although_no_display_uses_it(check):
    assert check(SQUARE + "% given C := A + Z\n$$ A = A $$") == "3:ill-formed"


def test_a_section_or_its_unread_steps_may_be_skipped(check):
    text = r"""\section{One} % skip section
    $$ A = B $$ \subsection{Inside} $$ A = B $$
    \section{Two} % skip unread: limits
    $$ A + A = 2A = \lim_k B $$ $$ A = Z $$ \be A = B \ee
    \section{Three} $$ A = \lim_k B $$"""
    assert check(SQUARE + text) == (
        "3:skipped 3:skipped 5:proved 5:ill-formed 5:ill-formed 5:skipped 6:ill-formed"
    )


@pytest.mark.parametrize(
    ("redefined", "status"),
    [
        (r"{\renewcommand{\R}{BA}}", "proved"),
        (r"\begin{remark}\renewcommand{\R}{BA}\end{remark}", "proved"),
        (r"\begingroup\def\R{BA}\endgroup", "proved"),
        (r"{\gdef\R{BA}}", "refuted"),
        (r"\renewcommand{\R}{BA}", "refuted"),
        (r"\ifdraft\renewcommand{\R}{BA}\fi", "ill-formed"),
    ],
)
def test_a_definition_lasts_as_long_as_it_does_in_tex(check, redefined, status):
    text = SQUARE + rf"\newcommand{{\R}}{{AB}} Text. {redefined}" + "\n$$ AB = \\R $$"
    assert check(text) == f"3:{status}"


def test_a_mark_that_only_looks_like_one_or_stands_apart_is_reported(check):
    assert check(SQUARE + "% skip this one\n$$ A = A $$") == "2:ill-formed 3:proved"
    assert check(SQUARE + "% skip\nSome words.\n$$ A = B $$") == "2:ill-formed 4:refuted"
