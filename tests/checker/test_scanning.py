"""No display is passed over: it is found and checked, or what may hide it is reported."""

import time

import pytest

from rp_teach.checker.documents.files import scan

BEQ = r"\newcommand{\be}{\begin{equation}}\newcommand{\ee}{\end{equation}}"


@pytest.fixture
def found(tmp_path):
    """Scan a text, beside files that hold the display X = Y or the commands \\be and \\ee."""
    (tmp_path / "part").mkdir()
    for name in "sub.tex", "part/deep.tex", "sub.md", "sub.Rnw":
        (tmp_path / name).write_text("$$ X = Y $$")
    for name in "own.sty", "own.cls", "defs.tex":
        (tmp_path / name).write_text(BEQ)

    def found(text, name="paper.tex", macros=()):
        (tmp_path / name).write_text(text)
        items = scan(tmp_path / name, [tmp_path / x for x in macros], time.monotonic() + 100)
        return [item for item in items if item.kind != "inline"]

    return found


IN_LATEX = [
    r"\def\be#1\ee{\begin{align}#1\end{align}} \be X = Y \ee",
    r"\newenvironment{my}{\align}{\endalign} \begin{my} X = Y \end{my}",
    r"\newenvironment{my}{\csname align*\endcsname}{\csname endalign*\endcsname}"
    r"\begin{my} X = Y \end{my}",
    r"\newenvironment{my}[1]{\[ #1 = }{\]} \begin{my}{X} Y \end{my}",
    r"\NewEnviron{my}{\begin{align}\BODY\end{align}} \begin{my} X = Y \end{my}",
    r"\NewDocumentEnvironment{my}{}{\[}{\]} \begin{my} X = Y \end{my}",
    r"\NewDocumentCommand{\eq}{m}{\[#1\]} \eq{X = Y}",
    r"\let\be\equation \let\ee\endequation \be X = Y \ee",
    r"\def\a#1{\b{#1}}\def\b#1{\c{#1}}\def\c#1{\d{#1}}\def\d#1{\e{#1}}\def\e#1{\[#1\]} \a{X = Y}",
    "Let $A % note\n$ be square. \\[ X = Y \\] where $B$ is too.",
    r"A stray $ sign \[ X = Y \] and $B$.",
    BEQ + r"A stray $ sign \be X = Y \ee and $B$.",
    r"$\begin{aligned} X = Y \end{aligned}$",
    r"\url{a%20b} \href{c%20d}{e} \verb|%| \lstinline!%! \Sexpr{a %*% b} \[ X = Y \]",
    r"\usepackage[a]{amsmath, own} \be X = Y \ee",
    r"\documentclass{own} \begin{document} \be X = Y \ee \end{document}",
    r"\newcommand{\chap}[1]{\input{#1}} \chap{sub}",
    r"\def\folder{part} \input{\folder/deep}",
    r"\input sub",
    r"\subimport{part/}{deep}",
    r"\InputIfFileExists{sub}{}{}",
    "<<a, echo=FALSE>>=\nx$y %*% z$$w\n@\n\\[ X = Y \\]",
    "<<child='sub.Rnw'>>=\n@",
]
IN_MARKDOWN = [
    r"\\[ X = Y \\]",
    r"\\begin{align*} X = Y \\end{align*}",
    r"From $5 \[ X = Y \] to 6$ each.",
    r"From $a \\[ X = Y \\] to b$ each.",
    "<!--> $$ X = Y $$ <!-- so -->",
    "% of the total: $$ X = Y $$",
    "```{r, echo=FALSE}\n# x$$y\n```\n$$ X = Y $$ {#eq-one}",
    "- ```python\n  a = '$$'\n  ```\n$$ X = Y $$",
    "```{=latex}\n\\begin{equation} X = Y \\end{equation}\n```",
    "```{theorem}\n$$ X = Y $$\n```",
    "```{note} $$ X = Y $$\n```",
    "::: {.callout-note}\n$$ X = Y $$\n:::",
    "{{< include sub.md >}}",
    "```{include} sub.md\n```",
    "```{r child = 'sub.md'}\n```",
    "```{r}\n#| child: sub.md\n```",
    r"\input{sub}",
    "---\ninclude-in-header: defs.tex\n---\n\\be X = Y \\ee",
    "---\nmath:\n  '\\same': '#1 = #2'\n---\n$$ \\same{X}{Y} $$",
]


@pytest.mark.parametrize(
    ("text", "name"), [(x, "paper.tex") for x in IN_LATEX] + [(x, "paper.qmd") for x in IN_MARKDOWN]
)
def test_a_display_is_found(found, text, name):
    (display,) = found(text, name)
    assert display.kind == "display" and "X=Y" in "".join(display.text.split())


def test_commands_come_from_a_file_of_macros_too(found):
    assert [x.kind for x in found(r"\be X = Y \ee", macros=["defs.tex"])] == ["display"]


def test_a_per_cent_sign_in_plain_text_hides_nothing(found):
    assert [x.kind for x in found("% $$ A = B $$\nIn 5% of $$ X = Y $$", "a.txt")] == ["display"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"\usepackage{absent} \be X = Y \ee", r"\be is not known, and may hide a display"),
        (r"\eq{X \le Y}", r"\eq is not known"),
        (r"\eq{X<Y}", r"\eq is not known"),
        (r"\eq{X \approx Y}", r"\eq is not known"),
        (r"\newcommand{\claim}{\be X = Y \ee} \claim", r"\be is not known"),
        ("\\begin{mathpar}\n\nX &= Y \\end{mathpar}", r"\begin{mathpar} is not known"),
        (r"\def\eq<#1>{\[#1\]} \eq<X>", r"\eq is defined in a way that is not followed"),
        (r"\NewDocumentEnvironment{my}{b}{\[#1\]}{} \begin{my} X \end{my}", "is not followed"),
        (r"\loadchapter{sub}", "may hide the file sub.tex"),
        (r"\loadchapter[a]{part}{deep}", "may hide the file deep.tex"),
        (r"\catcode`\%=12 % $$ X = Y $$", "catcode"),
        (r"\begin{verbatim} X", "never ends"),
        (r"\iffalse X", "never ends"),
        (r"\def\a{\[\]\a\a} \a", "limit"),
    ],
)
def test_what_may_hide_a_display_is_reported(found, text, cause):
    assert [cause in str(item.error) for item in found(text) if item.error] == [True]


@pytest.mark.parametrize(
    "text",
    [
        r"\$\$ X = Y",
        "<!-- X",
        "```\nX",
        ".. math::\n\n  X = Y",
        '<script type="math/tex">X = Y</script>',
    ],
)
def test_what_may_hide_a_display_in_markdown_is_reported(found, text):
    assert [bool(item.error) for item in found(text, "notes.md")] == [True]


def test_prose_and_settings_raise_no_alarm(found):
    text = r"""\documentclass{article} \strange{a = b} \newtheorem{claim}{Claim}
    \newcommand{\ie}{\emph{i.e.}} \begin{document} \parindent=0pt \hypersetup{a = b}

    \begin{claim} See \citet{sub}, \ie with n = 3 \label{sub}. \end{claim}

    \begin{solution} \unheard[width=3cm]{so} $x = y$ and \(y = z\). \end{solution}
    \begin{tikzpicture} \draw[x = 1] (0, 0); \end{tikzpicture} \end{document}"""
    assert found(text) == []


def test_a_heading_inside_a_command_or_an_environment_counts(found):
    text = r"\def\q#1{\section*{#1}} \newenvironment{task}{\subsection{T}}{} \q{1} \begin{task}"
    assert [(item.kind, item.level) for item in found(text)] == [("heading", 2), ("heading", 3)]


def test_a_display_that_never_ends_is_looked_for_once(found):
    assert len(found("\\[ A = B\n" * 10_000)) == 10_000


def test_the_time_limit_covers_scanning(tmp_path):
    (tmp_path / "paper.tex").write_text("$$ A = A $$")
    (problem,) = scan(tmp_path / "paper.tex", [], time.monotonic() - 1)
    assert "time limit" in str(problem.error)
