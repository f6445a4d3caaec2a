"""The tutor: its rules, its worked steps, its hints, and the mistakes that it names."""

import json
from pathlib import Path

import pytest
from support.hints import DERIVATIONS, followed, model_lines

import rp_teach as rp
from rp_teach.checker import read_equation, read_givens, work_out
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.tutor import worked
from rp_teach.checker.tutor.lines import key, tidy
from rp_teach.checker.tutor.mistakes import MISTAKES
from rp_teach.checker.tutor.records import Rule
from rp_teach.checker.tutor.rules import GOAL_FIRST, brackets, inverses, places, traces
from rp_teach.checker.tutor.stepper import Stepper

BOOK = Path(__file__).parents[2] / "book"
SQUARE = ["A, B, C : n x n"]
LAWS = list({(rule.name, rule.law): rule for rule in GOAL_FIRST[::-1] if rule.law}.values())


@pytest.mark.parametrize("rule", LAWS, ids=lambda rule: rule.name)
def test_a_rule_turns_the_left_side_of_its_law_into_the_right(rule):
    given = rule.given.split("; ") if rule.given else []
    assert rp.check(rule.law, given)
    givens = read_givens(given)
    left, right = map(tidy, read_equation(rule.law, givens).sides)
    seeks = rule in (brackets.factor_as_in_goal, brackets.name_as_in_goal, inverses.cancel_in_name)
    kept = [x for x in right.walk() if x.op in ("add", "named")] if seeks else []
    stepper = Stepper(givens).aiming_at(None, kept)
    if rule is traces.cycle:  # It turns a trace only for a purpose.
        assert key(stepper.apply(traces.aimed(rule, right), left).after) == key(right)
        return
    moves = (stepper.apply(x, left) for x in GOAL_FIRST if (x.name, x.law) == (rule.name, rule.law))
    assert key(right) in {key(move.after) for move in moves if move}


def test_a_hint_shows_its_law_with_what_that_takes_as_given():
    hint = rp.next_step("(dB) Z + B dZ", "B dZ", ["B : n x n, constant", "Z : n x n"])
    assert hint.law_needs == "A is constant"
    assert "is constant." in hint._repr_html_().partition("Show where")[0]
    assert not rp.next_step("A (B + C)", "AB + AC", SQUARE).law_needs


def test_a_gain_that_the_goal_has_stays_shut():
    given = ["P : n x n, symmetric", "H : m x n", "R : m x m", "K := P H' (H P H' + R)^{-1}"]
    steps = rp.explain("(I - KH) P (I - KH)' + K R K' = (I - KH) P", given)
    assert "factor out" in steps.rules and steps.latex.count("^{-1}") == 1


@pytest.mark.parametrize("place", [x for name, x in vars(places).items() if name.isupper()])
def test_each_place_is_a_heading_of_the_book(place):
    notebook, heading = place.split("#")
    cells = json.loads((BOOK / f"{notebook}.ipynb").read_text("utf-8"))["cells"]
    lines = [line.strip() for cell in cells for line in cell["source"] if line.startswith("#")]
    assert heading in [line.lstrip("# ") for line in lines]


def explained(claim, given):
    steps = rp.explain(claim, given)
    assert steps, steps.reason
    verdict = rp.check(steps.latex, given)
    assert verdict and len(verdict.steps) == len(steps.rules)
    assert all(len(part.rows) <= 15 for part in steps.calculations)
    assert len(steps.rules) <= 15 or any(part.aside for part in steps.calculations)
    return steps


BLOCKS = r"\begin{bmatrix} A & B \\ C & D \end{bmatrix}"


@pytest.mark.parametrize(
    ("claim", "given", "plan", "last_rules"),
    [
        (
            "(A + UCV)^{-1} = A^{-1} - A^{-1} U (C^{-1} + V A^{-1} U)^{-1} V A^{-1}",
            "A : n x n, invertible; C : k x k, invertible; U : n x k; V : k x n",
            "Multiply and check",
            ["factor out", "cancel an inverse", "collect like terms"],
        ),
        (
            "(I + UV)^{-1} U = U (I + VU)^{-1}",
            "U : n x k; V : k x n",
            "Clear the inverses",
            ["multiply out", "factor out"],
        ),
        (
            r"\nabla_X \log\det X = X^{-T}",
            "X : n x n, invertible",
            "Take the differential",
            ["use Jacobi's formula", "read off the derivative"],
        ),
        (
            r"(X' W^{-1} X)^{-1} \preceq (X'X)^{-1} X' W X (X'X)^{-1}",
            "X : n x k, full column rank; W : n x n, positive definite",
            "Write the difference as a square",
            ["cancel an inverse", "collect like terms"],
        ),
        (
            rf"\det {BLOCKS} = \det(A) \det(D - C A^{{-1}} B)",
            "A : n x n, invertible; B : n x m; C : m x n; D : m x m",
            "Work from the left",
            ["clear a block by elimination"],
        ),
        (
            r"A x + b = c \Rightarrow x = A^{-1} (c - b)",
            "A : n x n, invertible; x, b, c : n x 1",
            "Start from the equation",
            ["move terms across"],
        ),
    ],
)
def test_the_plan_is_the_teachers(claim, given, plan, last_rules):
    steps = explained(claim, given.split("; "))
    assert steps.plan.startswith(plan) and steps.rules[-1 - len(last_rules) : -1] == last_rules


def test_a_chain_never_splits_a_term_or_inserts_an_inverse():
    steps = explained("A^{-1} A B + B = B + B C C^{-1}", ["A, B, C : n x n, invertible"])
    assert steps.rules == ["cancel an inverse"] * 2 + ["compare the two sides"]


def test_the_part_that_changes_is_marked_and_each_rule_is_a_link():
    html = rp.explain(r"C + (AB)^\top = C + B^\top A^\top", SQUARE)._repr_html_()
    assert r"\underline{B^\top A^\top}" in html and r"\underline{C" not in html
    assert '<a class="rp-rule" href="../book/rules.ipynb#Transposes">transpose</a>' in html


def test_givens_in_the_claim_and_guessed_shapes_travel_with_the_steps():
    explained("% given P : n x n, idempotent\n(I - P) P = 0", [])
    explained("(A B)^T = B^T A^T", [])


@pytest.mark.parametrize(
    "claim", ["(AB)^T = A^T B^T", "A (B + C) = AB + C", "A +", "A^{-1} A = I = 0"]
)
def test_a_claim_that_is_not_proved_gets_no_steps(claim):
    steps = rp.explain(claim, SQUARE)
    assert not steps and steps.latex == "" and steps.rules == [] and steps.reason


def test_a_line_from_a_faulty_rule_is_never_shown(monkeypatch):
    def astray(e, setting):
        return ex.matmul(*e.args[0].args, e.args[0].args[0]) if e.args[0].op == "matmul" else None

    def back(e, setting):
        return setting.goal if len(e.args) == 3 else None

    rules = Rule("astray", "", on="transpose")(astray), Rule("back", "", on="matmul")(back)
    monkeypatch.setattr("rp_teach.checker.tutor.routes.RULES", rules)
    claim, givens = r"(AB)^\top = B^\top A^\top", read_givens(SQUARE)
    assert next(worked.routes(*read_equation(claim, givens).sides, Stepper(givens))).moves[1:]
    assert not rp.explain(claim, SQUARE) and not rp.check(claim, SQUARE).worked
    assert not rp.next_step(*claim.split("="), SQUARE)


def test_the_proof_that_unfolds_is_the_worked_one_wherever_there_is_one():
    assert "rp-worked" in rp.check("(A + B) C = AC + BC", SQUARE)._repr_html_()
    html = rp.check("rank(A^T A) = rank(A)", SQUARE)._repr_html_()
    assert "rp-worked" not in html and "null space" in html


def test_a_proof_without_worked_steps_shows_blocks_as_blocks():
    given = ["A : n x n, positive definite", "B : n x m", "C : m x m, symmetric"]
    given.append(r"\begin{bmatrix} A & B \\ B^T & C \end{bmatrix} \succeq 0")
    proof = rp.check(r"C \succeq B^T A^{-1} B", given).proof
    formulas = " ".join(line.latex for line in proof)
    assert r"A & B \\ B^\top & C" in formulas and "mathcal" not in formulas + " ".join(proof)


def test_a_gradient_shows_its_working():
    found = rp.gradient("x^T A x", "x", ["A : n x n", "x : n x 1"])
    assert "use the product rule" in found.steps.rules and "The working" in found._repr_html_()


@pytest.mark.parametrize(
    ("request_", "result"),
    [
        ("% given P : n x n, idempotent\nsimplify (I - 2P)^2", "I_n"),
        ("Find the gradient of $tr(A X)$ with respect to X.", r"A^\top"),
        ("% given a, x : n x 1\ngradient of a^T x wrt x", "a"),
    ],
)
def test_the_playground_works_out_a_request(request_, result):
    assert work_out(request_).lines[-1].endswith(f"= {result}")


def test_a_request_that_cannot_be_met_says_why():
    assert "Name the variable" in work_out("find the gradient of x^T x").reason
    assert "no shorter" in work_out("simplify A B").reason
    assert work_out("A B = B A") is None


@pytest.mark.parametrize("exercise", DERIVATIONS, ids=lambda e: e.number)
def test_every_exercise_has_steps_and_hints_lead_on_from_each_line_of_its_answer(exercise):
    sign = r"\Rightarrow" if "=" in exercise.start else "="
    explained(f"{exercise.start} {sign} {exercise.goal}", exercise.given)
    lengths = [followed(line, exercise.goal, exercise.given) for line in model_lines(exercise)]
    assert lengths[0] > 0


def test_a_hint_follows_the_students_route():
    given, goal = ["P : n x n, symmetric, idempotent"], "I + 11P"
    lines = "(I + 2P)^T (I + 3P)", "(I + 2P)(I + 3P)", "I + 5P + 6PP", "I + 5P + 6P"
    rules = [rp.next_step(line, goal, given).rule for line in lines]
    assert rules == ["transpose", "multiply out", "use idempotence", "collect like terms"]
    assert "does not lead to the goal" in rp.next_step("I + 5P", goal, given).reason
    assert "bracket" in rp.next_step("(I + P", goal, given).reason


@pytest.mark.parametrize("mistake", MISTAKES, ids=lambda mistake: mistake.wrong)
def test_a_known_wrong_rule_is_named(mistake):
    given = ["A, B, C, X, Y : n x n, invertible", "c : scalar", "x, y : n x 1, random"]
    named = [hint for hint in rp.check(mistake.wrong, given).hints if hint.rule]
    assert [mistake.name in hint for hint in named] == [True]


@pytest.mark.parametrize(
    ("claim", "given", "wanted"),
    [
        ("P (I - P) = 0", ["P : n x n"], "P is idempotent"),
        (r"x^T V x \ge 0", ["V : n x n, symmetric", "x : n x 1"], "V is positive semidefinite"),
        ("(A B)^T = B^T A", SQUARE, "A is symmetric"),
    ],
)
def test_a_forgotten_hypothesis_comes_first_and_no_hint_empties_the_claim(claim, given, wanted):
    first, *others = rp.check(claim, given).hints
    assert wanted in first and not any("square" in hint for hint in others)


def test_advice_on_shapes_works_when_it_is_followed():
    assert "b : N x 1" in rp.check("y - X b = y", ["X : T x N", "y : T x 1"]).reason
    given = ["A, B : m x n", "x : n x 1"]
    assert "Drop a transpose" in rp.check("(A + B) @ x = A.T @ x + B @ x", given).hints[0]


def test_a_step_cites_the_properties_that_it_uses_and_no_others():
    given = ["X : n x n", "A : n x n, constant", "S : n x n, symmetric, constant"]
    steps = str(rp.explain("d tr((SX - A)'(SX - A)) = 2 tr((SX - A)' S dX)", given))
    assert "symmetric" not in steps and "A is constant" in steps
