"""The checker follows docs/checker-meaning.md."""

import copy
import json
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest
from support.random_claims import Maker
from support.random_families import FAMILIES, Laws

import rp_teach as rp
from rp_teach.checker import read_equation, read_givens, replay
from rp_teach.checker.examples.exact import Undefined, Unknown
from rp_teach.checker.examples.relations import compare, exists, holds
from rp_teach.checker.examples.search import Search
from rp_teach.checker.kernel.problem import Sequent
from rp_teach.checker.limits import GiveUp, Meter, TooLarge
from rp_teach.checker.operators.dependence import undefined_derivative
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.claims import Problem, Relation

check = partial(rp.check, time_limit=120)  # a busy machine must not change a verdict
SQUARE = ["A, B, C : n x n"]
NORMAL = [r"x, \mu : scalar", r"\sigma : scalar, positive", r"x \sim N(\mu, \sigma^2)"]
MODEL = ["X : n x k, full column rank", "b : k x 1", "u : n x 1, random", "y : n x 1"]
LAYER = ["W : m x n", "z : m x 1", "x : n x 1"]
LOSS = ["X : n x k, constant", "y : n x 1, constant", "b : k x 1", "S := (y - X b)'(y - X b)"]
FUNCTIONS = [r"f : R^n \to R", "g : R -> R", "A : n x n", "x, v : n x 1", "t : scalar"]


@pytest.mark.parametrize(
    "claim, given, status",
    [
        # A distribution moves with its parameters.
        (r"\frac{\partial}{\partial \mu} E[x^3] = 0", NORMAL, "ill-formed"),
        (r"d Var(x) = 0", [*NORMAL, "x : constant"], "ill-formed"),
        (r"\frac{d}{ds} E[x] = 0", [*NORMAL, "s : scalar", r"\mu = 2 s"], "ill-formed"),
        (
            r"Var(u) = s \Rightarrow \frac{d}{ds} Var(u) = 0",
            ["u : scalar, random", "s : scalar"],
            "ill-formed",
        ),
        (
            "f(1) = f(2)",
            ["u : scalar, random", "s : scalar", "E[u] = s", "f(s) := E[u]"],
            "ill-formed",
        ),
        (r"\nabla_u E[u'u] = 2 E[u]", MODEL, "ill-formed"),
        (r"E[\frac{\partial}{\partial \mu} (x - \mu)^2] = 0", NORMAL, "proved"),
        (r"\frac{d}{dc} E[(x - c)^2] = 2(c - \mu)", [*NORMAL, "c : scalar"], "proved"),
        # A premise or a condition holds at the point alone.
        (r"X'X b = X'y \Rightarrow d^2 S = 2 db' X'X db", LOSS, "proved"),
        (r"X'X b = X'y \Rightarrow d^2 S = 0", LOSS, "ill-formed"),
        (r"X'X b = X'y \Rightarrow d^2 S = b'b", LOSS, "refuted"),
        (r"A = I \Rightarrow d(A^{-1}) = 0", SQUARE, "undecided"),
        (r"t = 0 \Rightarrow d(e^t) = 0", FUNCTIONS, "undecided"),
        (r"Let $A = I$. Then $d(A^2) = 0$.", SQUARE, "undecided"),
        (r"d \det A = tr(dA) \quad \text{if } A = I", SQUARE, "proved"),
        (r"A' dA = -dA' A \quad \text{if } A'A = I", SQUARE, "undecided"),
        (r"A'A = I \Rightarrow d^2 A = 0", SQUARE, "ill-formed"),
        (r"d^2(t^2) = 2 dt \, dt", ["t : scalar", "t > 1"], "proved"),
        (r"\nabla_b E[\|u - X b\|^2] = 0 \Rightarrow X'X b = X' E[u]", MODEL, "proved"),
        # A premise may define.
        (r"z = W x \Rightarrow \nabla_W (z'z) = 2 z x'", LAYER, "proved"),
        (r"z = W x \Rightarrow \nabla_W (z'z + tr(W'W)) = 2 W", LAYER, "ill-formed"),
        (r"z = W x \Rightarrow \nabla_W (z'z + tr(W'W)) = 2 W", [*LAYER, "z : constant"], "proved"),
        (r"z - W x = 0 \Rightarrow \nabla_W (z'z) = 0", LAYER, "ill-formed"),
        (r"z = W x \Rightarrow \nabla_x \|z - W x\|^2 = 0", LAYER, "proved"),
        ("f(W) = f(2 W)", [*LAYER, "z = W x", "f(W) := z'z"], "ill-formed"),
        # A model makes y random, however it is written.
        ("Var(y) = Var(u)", [*MODEL, "y = X b + u"], "proved"),
        ("Var(y) = 0", [*MODEL, "y = X b + u"], "refuted"),
        ("Var(u) = 0", [*MODEL, "X b + u = y"], "undecided"),
        ("Var(u) = 0", [*MODEL, "u = y - X b"], "undecided"),
        (r"y = X b + u \Rightarrow Var(y) = 0", MODEL, "undecided"),
        ("Var(y) = 0", [*MODEL, "Z : m x n", "c : m x 1", "Z u - c = 0"], "proved"),
        ("Var(Z u) = 0", [*MODEL, "Z : m x n", "c : m x 1", "Z u - c = 0"], "ill-formed"),
        ("s = 0", [*MODEL, "s : scalar", "Var(y) = s I"], "ill-formed"),
        (r"Var(u) = 0 \Rightarrow Var(X'u) = 0", MODEL, "proved"),
        (
            r"|u| = \begin{cases} u & u \ge 0 \\ -u & u < 0 \end{cases}",
            ["u : scalar, random"],
            "proved",
        ),
        # A later inverse is negligible at every size, or it is not assumed.
        ("I_n = (X X')^{-1} X X'", ["X : n x 40"], "undecided"),
        (r"1 = \frac{n - 97}{n - 97}", SQUARE, "undecided"),
        (r"c = \frac{c (n + c - c - 97)}{n + c - c - 97}", [*SQUARE, "c : scalar"], "undecided"),
        ("I = (A - B)^{-1} (A - B)", SQUARE, "proved"),
        (r"1 = \frac{Var(x - y)}{Var(x - y)}", ["x, y : scalar, random"], "proved"),
        # The ends of a chain.
        ("tr(A B) = tr(C^{-1} A B C) = tr(B A)", SQUARE, "proved"),
        ("0 = 0 / a < a^2", ["a : scalar"], "refuted"),
        ("B = H A B = H A C = C", [*SQUARE, "A B = A C", "H := A^{-1}"], "refuted"),
        (r"n = tr(H X) \le 40", ["X : 40 x n", "H := (X'X)^{-1} X'"], "undecided"),
        # Functions without a formula.
        (r"\nabla_x f(A x) = A^T \nabla f(A x)", FUNCTIONS, "proved"),
        (r"\nabla_x f(A x) = A \nabla f(A x)", FUNCTIONS, "refuted"),
        (r"\nabla_x^2 f(A x) = A^T \nabla^2 f(A x) A", FUNCTIONS, "proved"),
        (r"\phi''(0) = v^T \nabla^2 f(x) v", [*FUNCTIONS, r"\phi(t) := f(x + t v)"], "proved"),
        (r"d f(x) = \nabla f^T(x) dx", FUNCTIONS, "proved"),
        (r"\frac{d}{dt} g(g(t)) = g'(g(t)) g'(t)", FUNCTIONS, "proved"),
        (r"x = v \Rightarrow f(x) = f(v)", FUNCTIONS, "proved"),
        (r"\frac{\partial f}{\partial x} = 0", FUNCTIONS, "ill-formed"),
        (r"\frac{\partial f(v)}{\partial x} = 0", FUNCTIONS, "ill-formed"),
        (r"f(v) \ge 0", [*FUNCTIONS, r"f(x) \ge 0"], "undecided"),
        (
            r"\nabla_x L(x, 2 v) = \nabla_x L(x, v)",
            [*FUNCTIONS, r"L : R^n \times R^n \to R"],
            "refuted",
        ),
    ],
)
def test_a_claim_means_what_the_manual_says(claim, given, status):
    verdict = check(claim, given, hints=False)
    assert verdict.status == status
    assert not verdict or replay(claim, given, verdict.certificate)


def test_a_chain_that_needs_a_further_inverse_names_the_given():
    claim, given = r"n = tr(H X) \le 40", ["X : 40 x n", "H := (X'X)^{-1} X'"]
    verdict = check(claim, given)
    assert "ties its two ends together only if" in verdict.reason
    assert check(claim, [*given, *verdict.hints[0].givens])


def test_a_step_that_differentiates_its_premise_says_so():
    verdict = check(r"A = B C \Rightarrow dA = dB C + B dC", SQUARE)
    assert verdict and "as the variables move" in verdict.notes[0]


def test_the_advice_for_an_unknown_function_can_be_pasted():
    claim, given = r"\nabla_x f(2 x) = 2 \nabla f(2 x)", ["x : n x 1"]
    assert check(claim, [*given, check(claim, given).reason.split("% given ")[-1].strip("`")])


@pytest.mark.parametrize("loss", [r"\sum_{i=1}^n (y_i - a x_i)^2", r"\sum_{i=0}^{n-1} a y_i"])
def test_a_gradient_that_is_asked_for_may_run_over_a_family(loss):
    given = ["a, x_i, y_i : scalar"]
    assert check(rf"\nabla_a ({loss}) = {rp.gradient(loss, 'a', given).latex}", given)


def test_a_counterexample_shows_the_function():
    verdict = check("f(x + y) = f(x - y)", ["x, y : scalar", "f : R -> R"], hints=True)
    at = {name: value[0] for name, value in verdict.counterexample.items()}
    (z,) = at["f(z)"].free_symbols
    assert at["f(z)"].subs(z, at["x"] + at["y"]) != at["f(z)"].subs(z, at["x"] - at["y"])


def test_derivatives_that_are_asked_for_obey_the_same_rules():
    with pytest.raises(ValueError, match="distribution moves"):
        rp.gradient("Var(x)", r"\sigma", NORMAL)
    with pytest.raises(ValueError, match="distribution moves"):
        rp.differential("E[x^2]", NORMAL)
    regression = ["x, y, b, s : scalar", "u : scalar, random", "y = s x + u", "E[u | x] = 0"]
    with pytest.raises(ValueError, match="add the given `x : random`"):
        rp.gradient("E[(y - b x)^2]", "b", regression)
    assert rp.gradient("f(A x)", "x", FUNCTIONS, 120).latex == r"A^\top \nabla f(A x)"


FORGED = [json.loads(x) for x in (Path(__file__).parent / "forged.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("case", FORGED, ids=lambda case: case["id"])
def test_replay_needs_no_example_to_refuse_a_false_claim(case):
    assert not replay(case["claim"], case["given"], case["certificate"])


def test_the_excuse_for_a_late_inverse_serves_only_where_the_matrix_is_free():
    claim, given = "B = A^{-1} A B", SQUARE
    certificate = check(claim, given).certificate
    assert replay(claim, [*given, "C B = 0"], certificate)
    assert not replay(claim, [*given, "A C = 0"], certificate)
    singular = copy.deepcopy(certificate)
    ((point, _),) = singular["directions"][0]["generic"].values()
    point["A"] = 0
    assert not replay(claim, given, singular)


def test_proofs_of_the_links_are_no_proof_of_the_chain():
    given = [*SQUARE, "A B = A C", "H := A^{-1}"]
    links = [check(x, given).certificate for x in ("B = H A B", "H A B = H A C", "H A C = C")]
    assert replay("B = H A B = H A C", given, {"steps": links[:2]})
    assert not replay("B = H A B = H A C = C", given, {"steps": links})


def test_a_proof_of_one_reading_is_no_proof_of_the_step():
    claim = r"z = W x \Rightarrow \nabla_W (z'z + tr(W'W)) = 2 z x' + 2 W"
    defined = check(claim, [*LAYER, "z := W x"])
    assert defined and not replay(claim, LAYER, defined.certificate)


# What the kernel is handed, against the evaluator


def random_problem(family, seed):
    """Return a claim of one family, at times with a premise, or with d or d^2 on both sides."""
    maker = Laws(seed, relations=seed % 2 == 0)
    claim = maker.random.choice(getattr(maker, family)()) if family else Maker.claim(maker)
    for _ in range(seed % 3 if claim.sign == "=" and family in (None, "blocks", "sums") else 0):
        claim = Relation(*map(ex.differential, claim.sides))
    premises = (read_equation("A x = x", maker.givens),) if seed % 4 == 1 else ()
    return Problem(claim, maker.givens, premises)


def handed(sequent):
    """Yield the facts that need no assumption, and that each side equals its worked-out form."""
    yield from ((label, x.relation) for label, x in sequent.sources.items() if not x.is_assumed)
    for side in sequent.problem.claim.sides:
        yield "worked out", Relation(side, sequent.calculus.worked_out(side))


def faults_in(problem, sequent):
    """Return the labels of the facts that fail at some example, and how many could be tested."""
    faults, tested = [], 0
    search = Search(problem.claim, problem.givens, problem.premises, Meter())
    search.conditions = search.everything  # The kernel is also handed the irrelevant givens.
    for at in search.typical(2):
        for label, fact in handed(sequent):
            try:
                answers = {compare(case, fact) for case in at.cases(*fact.sides)}
            except (Undefined, Unknown, TooLarge):
                continue
            tested += 1
            faults += [label] if False in answers else []
        polynomial = not any(e.op in ("sqrt", "abs", "exp", "size_power") for e in sequent.nodes)
        if polynomial and all(holds(at, x) for x in sequent.needed):
            faults += [] if exists(at, *problem.claim.sides) else ["needed"]
    return faults, tested


@pytest.mark.parametrize("family", [None, *FAMILIES])
def test_every_fact_that_the_kernel_is_handed_holds_at_exact_examples(family):
    count = 0
    for seed in range(12):
        problem = random_problem(family, seed)
        try:
            sequent = None if undefined_derivative(problem) else Sequent(problem)
        except GiveUp:
            continue
        faults, tested = faults_in(problem, sequent) if sequent else ([], 0)
        assert faults == [], (family, seed)
        count += tested
    assert count > 50


def test_that_test_finds_a_premise_that_is_handed_over_as_a_given():
    givens = read_givens(SQUARE)
    claim, premise = (read_equation(x, givens) for x in ("d(A^2) = 0", "A = I"))
    wrong = Sequent(Problem(claim, replace(givens, hypotheses=(premise,))))
    assert "d hypothesis 1" in faults_in(Problem(claim, givens, (premise,)), wrong)[0]


@pytest.mark.parametrize(
    ("claim", "condition"),
    [(r"\sum_{i=1}^n w_i^2 \ge w_5^2", r"n \ge 5"), ("tr(I_{n-k}) = n - k > 0", r"n - k \ge 1")],
)
def test_a_proof_says_how_large_the_written_sizes_are(claim, condition):
    verdict = rp.check(claim, given := ["w_i : scalar", "n, k : positive integer"])
    assert condition in verdict.steps[-1].conditions
    assert verdict and rp.checker.replay(claim, given, verdict.certificate)


@pytest.mark.parametrize(
    ("claim", "more", "note"),
    [
        (r"A x = b \Rightarrow \nabla_b (b'x) = x", [], "holds x still"),
        (r"\nabla_x (x'p) = p", [r"A p = -\nabla f(x)"], "holds p still"),
        (r"\nabla_x (x'm_x) = m_x", ["m_x : n x 1"], "holds m_x still"),
        (r"\nabla_x (x'x + x_1) = 2x", ["x_1 : scalar"], "holds x_1 still"),
        ("L(2x) = 2 L(x)", ["A x + b = p", "L(x) := p'x"], "holds p still"),
        ("L(2x) = 2 L(x)", ["A p = x", "L(x) := p'x"], "holds p still"),
    ],
)
def test_what_is_held_though_it_is_tied_to_what_moves_is_named(claim, more, note):
    verdict = rp.check(claim, ["A : n x n", "x, b, p : n x 1", "f : R^n -> R", *more])
    assert verdict and any(note in x for x in verdict.notes)


@pytest.mark.parametrize(
    ("expression", "more"),
    [("t m(t)", "m(t) : scalar"), ("t x'x", r"\dot x : n x 1"), ("t x_t'x_t", "x_t : n x 1")],
)
def test_a_gradient_is_refused_where_the_claim_about_it_would_be(expression, more):
    with pytest.raises(ValueError, match="has no formula in t"):
        rp.gradient(expression, "t", ["t : scalar", "x : n x 1", more])


@pytest.mark.parametrize(
    ("claim", "given", "note"),
    [
        (r"\sqrt{t^2} = t \quad \forall t", "t : scalar, positive", "only the t that meet"),
        ("E[u_i^2] = 0", "u_i : scalar, random; E[u_i u_j] = 0", "where they are equal"),
    ],
)
def test_a_proof_says_how_far_a_quantifier_or_an_index_goes(claim, given, note):
    assert any(note in x for x in rp.check(claim, given.split("; ")).notes)


def test_an_estimate_that_only_a_bound_ties_to_the_data_is_said_to_be_fixed():
    given = ["u : scalar, random", "b, c : scalar", "E[u] = 0", r"(u - b)^2 \le (u - c)^2"]
    verdict = rp.check("E[u b] = 0", given)
    assert verdict and "takes b not to be random" in verdict.notes[1]
    assert "at almost every outcome" in verdict.notes[0]


@pytest.mark.parametrize("mean", [r"E[y \mid x] = m", r"E[y - m \mid x] = 0"])
def test_a_conditional_mean_is_said_to_be_fixed(mean):
    verdict = rp.check("Var(m) = 0", ["x, y : scalar, random", "m : scalar", mean])
    assert verdict and "takes m not to be random" in verdict.notes[-1]


def test_no_derivative_passes_what_a_moment_is_conditioned_on():
    with pytest.raises(ValueError, match="conditioned on u"):
        rp.differential(r"E[y \mid u]", ["u, y : scalar, random"])
    with pytest.raises(ValueError, match="conditioned on t"):
        rp.gradient(r"E[y \mid v + t y]", "t", ["t : scalar, constant", "v, y : scalar, random"])
    assert rp.differential(r"E[y \mid u]", ["y : scalar, random", "u : scalar, random, constant"])
