import nbformat
import pytest
from IPython.core.error import UsageError
from IPython.core.formatters import DisplayFormatter
from IPython.core.interactiveshell import InteractiveShell
from nbclient import NotebookClient

from rp_teach import magic
from rp_teach.checker import check

CELL = r"""% given A, B : n x n
(A + B)^2 &= A^2 + AB + BA + B^2 \\
          &= A^2 + 2AB + B^2
"""


@pytest.fixture
def run(monkeypatch, tmp_path):
    """Run a cell in a fresh shell. `run.shown` collects what it displays."""
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    shell = InteractiveShell()
    shell.run_line_magic("load_ext", "rp_teach")

    def run(line, cell):
        return shell.run_cell_magic("derivation", line, cell)

    run.shown, run.variables = [], shell.user_ns
    monkeypatch.setattr(magic, "display", lambda shown, **_: run.shown.append(shown))
    return run


def test_a_wrong_step_is_shown_and_fails_the_cell(run):
    with pytest.raises(magic.UnexpectedVerdict, match="step 2 is refuted"):
        run("", CELL)
    assert [(step.line, step.status) for step in run.shown[0].steps] == [
        (2, "proved"),
        (3, "refuted"),
    ]


def test_givens_come_from_python_lists_too(run):
    run.variables.update(commute=["AB = BA"], more=("c : scalar",))
    assert run("--given commute more --name v", CELL) is None
    assert run.variables["v"].status == "proved"


@pytest.mark.parametrize("expect", ["refuted", "any", "proved,refuted", "proved, refuted"])
def test_an_expected_failure_passes(run, expect):
    run(f"--expect {expect}", CELL)
    assert run.shown[0].status == "refuted"


@pytest.mark.parametrize("expect", ["ill-formed", "refuted,proved", "proved,refuted,proved"])
def test_any_other_outcome_fails(run, expect):
    with pytest.raises(magic.UnexpectedVerdict):
        run(f"--expect {expect}", CELL)


def test_a_cell_without_an_equation_fails(run):
    with pytest.raises(magic.UnexpectedVerdict, match="ill-formed"):
        run("", "% given A : n x n\n")


def test_a_cell_may_define_commands(run):
    run("", "\\newcommand{\\Q}{A}\n% given \\Q : n x n, symmetric\n\\Q' = A")
    assert run.shown[0].status == "proved"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--given nothing", "no such variable"),
        ("--expect true", "takes proved"),
        ("--name 1", "name"),
    ],
)
def test_bad_options_name_their_cause(run, line, cause):
    with pytest.raises(UsageError, match=cause):
        run(line, CELL)


def test_a_repaired_cell_is_an_error_in_a_build_and_none_for_a_person():
    repaired = "%%derivation --expect refuted\n% given A : n x n\nA'' = A"
    notebook = nbformat.v4.new_notebook()
    notebook.cells = [nbformat.v4.new_code_cell(x) for x in ("%load_ext rp_teach", repaired)]
    client = NotebookClient(notebook, kernel_name="python3", allow_errors=True)
    with client.setup_kernel():
        client.execute_cell(notebook.cells[0], 0)
        built = client.execute_cell(notebook.cells[1], 1).outputs
        client.kc.allow_stdin = True  # as JupyterLab's requests say
        attended = client.execute_cell(notebook.cells[1], 1).outputs
    assert built[-1].ename == "UnexpectedVerdict"
    assert built[0].metadata.rp_teach == {"source": "% given A : n x n\nA'' = A\n", "given": []}
    assert "Repaired" in attended[-1].data["text/markdown"]


def test_a_displayed_verdict_carries_its_text_and_givens_for_the_site():
    data, metadata = DisplayFormatter().format(check("A = A", iter(["A : n x n"])))
    assert set(data) == {"text/plain", "text/html"}
    assert metadata == {"rp_teach": {"source": "A = A", "given": ["A : n x n"]}}
