"""Only the kernel makes a claim proved, and the proof that is shown comes from its certificate."""

import ast
import json
from functools import partial
from pathlib import Path
from random import Random

import pytest
from support.damage import offer_damaged

import rp_teach as rp
from rp_teach.checker import decide, kernel, replay
from rp_teach.checker.examples.search import Search
from rp_teach.checker.tactics import equations, invertibility, search
from rp_teach.checker.tactics.facts import Fact, summed

check = partial(rp.check, time_limit=120)  # a busy machine must not change a verdict
PUSH_THROUGH = r"(I + UV)^{-1} U = U (I + VU)^{-1}", ["U : n x k", "V : k x n"]
SQUARE = ["A, B : n x n", "c : scalar"]
CENTRING = [
    r"P_1 := \frac{1}{T} \mathbb{1}_T \mathbb{1}_T^\top",
    "M_1 := I_T - P_1",
    "X, Y : T x N",
]


def shown(verdict):
    return " ".join(f"{line} {line.latex}" for line in verdict.proof)


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        PUSH_THROUGH,
        ("(A + B)^2 = (A + B)(A + B) = A^2 + AB + BA + B^2", SQUARE),
        (r"A = B \iff A - B = 0", SQUARE),
        (r"A = c B \Rightarrow dA = dc \, B + c \, dB", SQUARE),
        (r"(AB)^\top = B^\top A^\top", []),
    ],
)
def test_a_certificate_is_json_and_proves_its_own_claim(claim, given):
    certificate = json.loads(json.dumps(check(claim, given).certificate))
    assert replay(claim, given, certificate) is True
    assert replay("AB = BA", SQUARE, certificate) is False


def test_every_step_and_direction_needs_its_proof():
    chain = check("A + B = B + A = A + B", SQUARE).certificate
    assert not replay("A + B = B + A = A - B", SQUARE, chain)
    assert not replay("A + B = B + A = A + B = AB", SQUARE, chain)
    assert not replay(
        r"A = B \iff cA = cB", SQUARE, check(r"A = B \Rightarrow cA = cB", SQUARE).certificate
    )


@pytest.mark.parametrize(
    "junk", [None, 1, "proved", [], {}, {"directions": []}, {"steps": []}, {"directions": [{}]}]
)
def test_what_is_no_certificate_gives_false(junk):
    assert replay("A = A", SQUARE, junk) is False
    assert replay("A = ", SQUARE, junk) is False


def test_no_damaged_certificate_proves_a_false_claim():
    answers = offer_damaged(Random(0), 25)
    assert answers[False] > 500 and not answers[True]


@pytest.fixture
def blind(monkeypatch):
    """Take the counterexamples away, so that only the kernel stands before a false proof."""
    monkeypatch.setattr(Search, "run", lambda self, *stage: None)
    monkeypatch.setattr(decide.Direction, "witnessed", True)


def test_a_true_claim_is_still_proved_without_examples(blind):
    assert check(*PUSH_THROUGH)


@pytest.mark.parametrize("claim", ["AB = BA", "AB = AB + A^{-1} A - I"])
def test_a_tactic_that_calls_anything_zero_proves_nothing(blind, monkeypatch, claim):
    monkeypatch.setattr(equations.EquationProver, "zero", lambda self, goal: summed(goal, []))
    verdict = check(claim, SQUARE)
    assert verdict.status == "undecided" and verdict.certificate is None


def test_a_tactic_that_divides_by_a_possible_zero_proves_nothing(blind, monkeypatch):
    def careless(k, a):
        fact = Fact("invertible", a, "one_sided_inverse", (a, a), (summed(0 * a, []),))
        return k.learn(fact) or fact if not a.legs else invertibility.invertible(k, a)

    monkeypatch.setitem(search.PROVERS, "invertible", careless)
    assert check(r"cA = 0 \Rightarrow A = 0", SQUARE).status == "undecided"


def test_a_tactic_that_crashes_only_costs_the_proof(monkeypatch):
    monkeypatch.setattr(equations.EquationProver, "zero", lambda self, goal: [][0])
    verdict = check(*PUSH_THROUGH)
    assert verdict.status == "undecided" and "a tactic failed" in verdict.reason


def test_the_kernel_is_small_and_imports_no_tactic():
    folder = Path(kernel.__file__).parent
    sources = [path.read_text(encoding="utf-8") for path in folder.rglob("*.py")]
    assert sum(source.count("\n") for source in sources) < 2_700
    trusted = [
        *sources,
        *(
            p.read_text("utf-8")
            for d in ("terms", "operators")
            for p in (folder.parent / d).glob("*.py")
        ),
    ]
    imports = [
        n
        for source in trusted
        for n in ast.walk(ast.parse(source))
        if isinstance(n, ast.ImportFrom)
    ]
    parts = {part for node in imports for part in (node.module or "").split(".")}
    assert "forms" in parts and not parts & {
        "tactics",
        "examples",
        "syntax",
        "elaborate",
        "report",
        "hints",
    }


def test_the_proof_of_the_push_through_identity_is_not_the_identity():
    verdict = check(*PUSH_THROUGH)
    assert r"(I_n + U V)^{-1} + (I_n + U V)^{-1} U V = I_n" in shown(verdict)
    assert r"(I_n + U V)^{-1} U = U" not in shown(verdict)


def test_a_proof_names_each_lemma_that_it_cites():
    verdict = check(r"\det(I + A B) = \det(I + B A)", SQUARE)
    assert verdict.lemmas == ("Sylvester's identity",) and "Sylvester" in shown(verdict)
    assert check("M_1 M_1 = M_1", CENTRING).lemmas == ()


def test_a_proof_opens_only_the_definitions_that_it_needs():
    assert opened(check("M_1 (X + Y) = M_1 X + M_1 Y", CENTRING)) == set()
    assert opened(check("M_1 X + P_1 X = X", CENTRING)) == {"M_1"}
    assert opened(check("M_1 M_1 X = M_1 X", CENTRING)) == {"M_1", "P_1"}


def test_a_proof_cites_the_weakest_given_that_serves():
    given = ["A : n x n, positive definite", "x : n x 1"]
    assert check(r"x^\top A x \ge 0", given).used == ("A : positive semidefinite",)
    assert check("A^{-1} A x = x", given).used == ("A : invertible",)


def test_roots_and_logarithms_that_the_first_side_assumes_are_listed():
    verdict = check(r"\log a + \log b = \log(a b)", ["a, b : scalar"])
    assert verdict and verdict.conditional and verdict.conditions == ("a > 0", "b > 0")


def opened(verdict):
    return {name for proof in verdict.certificate["directions"] for name in proof["opened"]}
