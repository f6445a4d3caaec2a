"""Every dialect, and every place where one can type, has the one reader."""

import json
from random import Random

import pytest
from flint import fmpq_mat
from IPython.core.interactiveshell import InteractiveShell
from support import dialects

from rp_teach import magic, page
from rp_teach.checker import (
    IllFormed,
    check,
    read_derivation,
    read_expression,
    read_givens,
    typeset,
)
from rp_teach.checker.elaborate.rules import RULES
from rp_teach.checker.examples.evaluate import Evaluator
from rp_teach.checker.examples.exact import Undefined
from rp_teach.checker.examples.points import Point, dimensions
from rp_teach.checker.terms.claims import Relation
from rp_teach.cli import main
from rp_teach.course.kit.derivation import Attempt, Route, mark_derivation
from rp_teach.course.kit.task import Task
from rp_teach.exercises.algebra import Derivation, Formula


def are_alike(a, b, givens):
    """Tell whether two terms are the same, or differ in brackets alone: then one point decides."""
    if a == b or a.shape != b.shape:
        return a == b
    random, values = Random(0), {}
    for name, declared in givens.declarations.items():
        rows, columns = dimensions(declared.variable, {"n": 3})
        entries = [random.randint(1, 10**6) for _ in range(rows * columns)]
        values[name] = fmpq_mat(rows, columns, entries)
    return Evaluator(Point({"n": 3}, values, {})).residual(Relation(a, b)).is_zero()


@pytest.mark.parametrize("dialect", dialects.DIALECTS)
def test_a_random_claim_among_words_is_read_back_or_refused(dialect):
    read = 0
    for seed in range(150):
        text, left, right = dialects.claim(seed, dialect)
        steps = read_derivation(text, dialects.GIVENS)
        if any(step.error for step in steps):
            continue
        assert len(steps) == 1 and not steps[0].conditions, text
        try:
            assert are_alike(steps[0].claim.left, left, dialects.GIVENS), text
            assert are_alike(steps[0].claim.right, right, dialects.GIVENS), text
        except Undefined:  # such as the inverse of A - A
            continue
        read += 1
    assert read >= 120


EXAMPLES = [pair for rule in RULES for pair in rule.examples.items()]
FOR_EXAMPLES = [r"A, B, \delta A : n x n", "x, y : n x 1", "a, b : scalar", "f(x) := x'Ax"]


@pytest.mark.parametrize(("text", "meaning"), EXAMPLES)
def test_a_rule_does_what_its_examples_say(text, meaning):
    givens = read_givens(FOR_EXAMPLES)
    if meaning == "ambiguous":
        with pytest.raises(IllFormed) as refusal:
            read_expression(text, givens)
        assert refusal.value.cause == "ambiguous"
    else:
        assert read_expression(text, givens) == read_expression(meaning, givens)


GIVEN = [r"A, \Lambda : n x n", "M_1 : n x n", r"\eta : scalar"]
MEANING = r"\eta \Lambda^\top (M_1 A)^{-1}"
SPELLINGS = [
    MEANING,
    "eta Lambda' inv(M1 A)",
    "eta Lambda^T (M_1 A)^(-1)",
    "ηΛᵀ(M₁A)⁻¹",
    "eta*Lambda.'/1*(M1*A)^-1",
    "eta * Lambda.T @ np.linalg.inv(M1 @ A)",
    "eta * t(Lambda) %*% solve(M1 %*% A)",
    r"\eta\,\boldsymbol{\Lambda}^{\mathsf T}\left(M_{1}A\right)^{-1}",
]


@pytest.mark.parametrize("typed", SPELLINGS)
@pytest.mark.parametrize("is_true", [True, False])
def test_every_place_reads_every_spelling_alike(typed, is_true, tmp_path, monkeypatch, capsys):
    """`typed` is compared with a definition, so that each text keeps to its own dialect."""
    value = MEANING if is_true else rf"2 {MEANING}"
    given, status = [*GIVEN, f"G := {value}"], "proved" if is_true else "refuted"
    claim, header = f"G = {typed}", "".join(f"% given {line}\n" for line in given)
    assert check(claim, given).status == status
    assert r"\Lambda" in typeset(claim, given) and "inv" not in typeset(claim, given)
    assert json.loads(page.respond(json.dumps({"text": header + claim})))["status"] == status

    shown = []
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setattr(magic, "display", lambda verdict, **_: shown.append(verdict))
    shell = InteractiveShell()
    shell.run_line_magic("load_ext", "rp_teach")
    shell.run_cell_magic("derivation", f"--expect {status}", header + claim)
    assert shown[-1].status == status

    about = {
        "difficulty": 1,
        "hints": ["Look again."],
        "solution": "",
        "mistakes": {},
        "given": given,
    }
    formula = Formula("0.1", "", "", answer="G", left="G", **about)
    assert formula.mark(typed).status == ("right" if is_true else "wrong")
    steps = Derivation("0.2", "", "", answer="", start="G", goal=value, working=0, **about)
    assert steps.mark(claim).verdict.status == status
    attempt = Attempt(claim, Route.of(Task(given, "G", value, [], None, 3, 0)))
    assert mark_derivation(attempt).verdict.status == status

    (tmp_path / "paper.tex").write_text(f"{header}$$ {claim} $$", encoding="utf-8")
    main(["check", str(tmp_path / "paper.tex"), "--json"])
    found = [step["status"] for step in json.loads(capsys.readouterr().out)["steps"]]
    assert found == [status]


@pytest.mark.parametrize(("shape", "is_outer"), [("(n,)", False), ("(n, 1)", True)])
def test_numpy_multiplies_a_flat_vector_as_numpy_does(shape, is_outer):
    given = [f"x.shape = {shape}"]
    assert bool(check("x @ x.T == np.outer(x, x)", given)) == is_outer
    assert bool(check("x @ x.T == np.sum(x * x)", given)) != is_outer


def test_an_operand_of_a_programs_matrix_product_is_never_guessed_to_be_a_scalar():
    assert check("x @ y == y @ x").guessed == ("x, y : n x 1",)
    assert not check("v @ M == M @ v")


@pytest.mark.parametrize("text", ["A B C = A B\nC", "$$\n(A + B)\n(A + B)\n= (A + B)^2\n$$"])
def test_a_product_may_run_over_several_lines(text):
    assert check(text, dialects.GIVEN)
