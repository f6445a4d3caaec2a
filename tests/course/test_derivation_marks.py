"""Each accepted derivation has a plausible neighbour that must not be."""

import json
from dataclasses import replace

import pytest

from rp_teach.course import Assignment
from rp_teach.course.kit import derivation
from rp_teach.course.kit.derivation import readings
from rp_teach.course.kit.marks import MARKED, WAITING

START, GOAL = "(I_n + 2P)^T (I_n + 3P)", "I_n + 11P"
ONE, TWO = "(I_n + 2P)(I_n + 3P)", "I_n + 2P + 3P + 6P^2"
PROJECTOR = ["P : n x n, symmetric, idempotent", "A : n x n, invertible"]


def mark(text, given=PROJECTOR, start=START, **details):
    details = details or {"goal": GOAL}
    question = Assignment("s").derivation("q", "", given=given, start=start, **details)
    return question.score(text)


@pytest.mark.parametrize(
    "text",
    [
        f"{START} = {ONE} = {TWO} = {GOAL}",
        f"{GOAL} = {TWO} = {START}",
        f"= {TWO} = {GOAL}",
        f"{ONE} = {TWO} = 11P + I",
        f"{START} = I + 2P + 3P + 6P = {GOAL}",
        rf"{START} = {TWO} \\ {GOAL} = {TWO}",
        rf"{START} = {GOAL} \\ {START} = {TWO} = {GOAL}",
        rf"P^T P = P \\ {START} = I + 2P' + 3P + 6P'P = {GOAL}",
        rf"\begin{{align}} (I+2P)'(I+3P) &= {TWO} \\ &\stackrel{{(a)}}{{=}} I+11P \end{{align}}",
        rf"\begin{{aligned}} &= {TWO} \\ &= {GOAL} \end{{aligned}}",
    ],
)
def test_every_correct_form_earns_full_marks(text):
    assert mark(text).credit == 1


@pytest.mark.parametrize(
    "given, start, middle, goal",
    [
        (PROJECTOR, "(I - 2P)^T (I - 2P)", "I - 4P + 4PP", "I"),
        (["A : m x n"], "(A^T A)^T", "A^T (A^T)^T", "A^T A"),
        (["A : m x n", "V : m x m, symmetric"], "(A^T V A)^T", "A^T V^T A", "A^T V A"),
        (["A : m x n, full column rank"], "(I - A(A'A)^{-1}A')A", "A - A(A'A)^{-1}A'A", "0 A"),
        (["A : n x n", "B : n x n"], "(A+B)(A-B) + B B", "AA - AB + BA - BB + BB", "AA - AB + BA"),
        (["P : n x n, idempotent"], "(I_n - P) P", "P - P^2", "0"),
        (["P : n x n, idempotent", "M := I - P", "x : n x 1"], "M(x + Px)", "Mx + MPx", "Mx"),
    ],
)
def test_working_that_ends_one_tidy_up_from_the_goal_is_real(given, start, middle, goal):
    assert mark(f"{start} = {middle} = {goal}", given, start, goal=goal).credit == 1
    assert mark(f"{start} = {goal}", given, start, goal=goal).credit == 0


def test_the_goal_with_a_factor_taken_out_is_the_goal_and_no_working():
    start, middle = "A(I + 2P)(I + 3P)", "A(I + 5P + 6PP)"
    assert mark(f"{start} = {middle} = A(I + 11P)", start=start, goal="A + 11AP").credit == 1
    task = {"start": "A(2A + 3P)P'P", "goal": "2AAP + 3AP"}
    assert mark(f"{task['start']} = A(2APP + 3PPP) = A(2AP + 3P)", **task).credit == 1
    assert mark(f"{task['start']} = A(2AP + 3P)", **task).status == WAITING
    assert mark(f"{task['start']} = A(2APP + 3PPP) = A(2AP + 3PP)", **task).credit < 1


def test_sound_working_that_stops_short_earns_the_ideas_that_it_shows():
    marks = [mark(f"{START} = {ONE}"), mark(f"{START} = {ONE} = {TWO}")]
    assert [x.credit for x in marks] == pytest.approx([1 / 3, 2 / 3])
    assert all(x.status == MARKED and GOAL in x.message for x in marks)
    shown = {point.idea: point.shown for point in marks[1].rubric}
    assert shown == {"transpose": True, "multiply out": True, "use idempotence": False}


DISGUISES = ["{}", "{} + 0", "1 ({})", "I ({})", "(({})^T)^T", "{} + P - P", "({}) A A^{{-1}}"]
DISGUISES += ["2({0}) - ({0})", r"\frac{{n}}{{n}} ({})", "0 A + {}"]


@pytest.mark.parametrize("disguise", DISGUISES)
def test_the_question_copied_back_earns_no_mark_however_it_is_padded(disguise):
    start, goal = disguise.format(START), disguise.format(GOAL)
    for text in [f"{START} = {start}", f"{START} = {start} = {GOAL}", f"{START} = {goal} = {GOAL}"]:
        assert earns_no_mark(mark(text)), text


def earns_no_mark(result):
    """It gets 0, or else waits for the instructor with little suggested."""
    return result.credit <= (1 / 3 if result.status == WAITING else 0)


@pytest.mark.parametrize(
    "text",
    [
        START,
        GOAL,
        f"{GOAL} = {GOAL}",
        f"{START} = (3P + I)^0 (2P + I)' (3P + I) = 11P + I = {GOAL}",
        f"{START} = {GOAL} = {TWO} = {GOAL}",
        rf"Z := {START} \\ {START} = Z = {GOAL}",
        "P P = P",
        "(I + 5P)^T (I + P) = I + 5P + 2P^2 + 5P = I + 12P",
        "(I + 4P)^T (I + P) = I + 4P + P + 4P^2 = I + 9P",  # Another student's, and correct.
        "nonsense \\undefined",
        42,
    ],
)
def test_a_bare_jump_or_another_derivation_earns_no_mark(text):
    assert earns_no_mark(mark(text))


def test_only_a_blank_or_the_bare_claim_gets_an_automatic_zero_with_no_false_step():
    assert outcome(f"{START} = {GOAL}") == outcome(" ") == 0
    for text in ["I do not know", "P P = P", f"{START} = {START} + P^2 - P = {GOAL}"]:
        assert outcome(text) == "review", text


def test_a_slip_costs_its_own_step_and_later_work_earns_its_points():
    first = mark(f"{START} = (I + 2P)(I + 4P) = I + 2P + 4P + 8P^2 = I + 14P")
    last = mark(f"{START} = {ONE} = {TWO} = I + 5P")
    assert [(x.credit, x.status) for x in (first, last)] == [(pytest.approx(2 / 3), MARKED)] * 2
    assert "Step 1 is false" in first.message and "Step 3 is false" in last.message
    assert [point.shown for point in first.rubric] == [False, True, True]
    assert outcome(f"{START} = I + 5P") == 0
    assert outcome(f"{START} = I + 5P = {GOAL}") == "review"


def test_a_clash_of_shapes_is_called_one():
    assert "Step 2 cannot be read" in mark(f"{START} = {ONE} = B").message
    clash = mark(f"{START} = {ONE} = x P", [*PROJECTOR, "x : n x 1"])
    assert "The shapes in step 2 do not fit" in clash.message


def test_an_author_can_read_the_scheme_and_replace_it():
    hw, task = Assignment("s"), {"given": PROJECTOR, "start": START, "goal": GOAL}
    question, short = hw.derivation("q", "", **task), f"{START} = {ONE} = {TWO}"
    assert question.scheme() == {"transpose": 1, "multiply out": 1, "use idempotence": 1}
    assert question.scheme(short) == {"transpose": 1, "multiply out": 1}
    assert question.score(question.worked()).credit == 1
    own = hw.derivation("q", "", **task, ideas={"multiply out": 1, "P P = P": 3})
    assert own.score(short).credit == 1 / 4
    assert own.score(f"{short} = {GOAL}").status == WAITING
    assert own.score(rf"P P = P \\ {short} = {GOAL}").credit == 1
    with pytest.raises(ValueError, match="none of the rules: .*cancel an inverse;"):
        hw.derivation("q", "", **task, ideas={"expand": 1})
    with pytest.raises(ValueError, match="positive number of points"):
        hw.derivation("q", "", **task, ideas={"transpose": 0})


def test_a_new_secret_draws_new_questions_from_a_practice_topic():
    first, again, other = (Assignment(seed).practice("q", "traces") for seed in "aab")
    assert first.start == again.start != other.start
    assert first.score(first.worked()).credit == 1 > other.score(first.worked()).credit


def test_the_sample_answers_are_marked_fairly(paper_folder):
    reviewed, right = 0, 0
    for line in (paper_folder / "claims" / "answers.jsonl").read_text("utf-8").splitlines():
        case = json.loads(line)
        name, label, answer = (case.pop(key) for key in ("id", "label", "answer"))
        result = Assignment("s").derivation("q", "", **case).score(answer)
        least, most = {"right": (1, 1), "slip": (0.4, 0.99), "no proof": (0, 0.5)}[label]
        assert result.status == WAITING or least <= result.credit <= most, name
        right += label == "right"
        reviewed += label == "right" and result.status == WAITING
    assert reviewed <= 0.15 * right


def test_an_undecided_step_goes_to_the_instructor(monkeypatch):
    monkeypatch.setattr(readings, "SECONDS_IN_ALL", 1e-9)
    assert mark(f"{START} = {TWO} = {GOAL}").status == WAITING
    assert mark(f"{ONE} = {TWO} = {GOAL}").status == WAITING


def test_a_proof_by_equivalent_equations_is_not_given_zero():
    assert mark(rf"{START} = {GOAL} \iff {TWO} = {GOAL} \iff 6P^2 = 6P").status == WAITING


def test_with_no_goal_the_last_line_must_have_the_form():
    task = {"given": ["A : m x n", "X : n x p", "B : p x q"], "without": ["kron"], "working": 0}
    start = r"(B^T \otimes A) \operatorname{vec}(X)"
    assert mark(rf"{start} = \operatorname{{vec}}(AXB)", start=start, **task).credit == 1
    assert mark(r"\operatorname{vec}(AXB)", start=start, **task).credit == 1
    assert mark(rf"{start} = {start} + 0", start=start, **task).credit == 0
    assert mark(rf"Z := {start} \\ {start} = Z", start=start, **task).credit == 0
    assert mark(f"{START} = {TWO} = {GOAL}", at_most=1).credit == 1
    assert 0 < mark(f"{START} = {ONE} = I + 5P + 6PP", at_most=1).credit < 1


def test_a_chain_of_equations_is_marked_too():
    given = ["A : n x n, invertible", "X : n x n", "B : n x n"]
    start, goal = "A X - 2B = 0", "X = 2 A^{-1} B"
    chain = rf"{start} \iff A^{{-1}} (A X - 2B) = 0 \iff {goal}"
    assert mark(chain, given, start, goal=goal).credit == 1
    assert mark(rf"{start} \iff 2 A X = 4B \iff {goal}", given, start, goal=goal).credit == 0


def test_a_string_that_is_not_raw_is_explained():
    assert "Put `r` before" in mark("P^\top = P").message


def outcome(*arguments, **details):
    result = mark(*arguments, **details)
    return "review" if result.status == WAITING else result.credit


SQUARE = ["A : n x n, invertible", "B : n x n, invertible"]
RESOLVENT = {"given": SQUARE, "start": "A^{-1} - B^{-1}", "goal": "A^{-1}(B-A)B^{-1}"}
PUSH = {"given": ["A : m x n", "B : n x m"], "start": "(I+AB)^{-1}A", "goal": "A(I+BA)^{-1}"}
SOLVE = {"given": [SQUARE[0], "x : n x 1", "b : n x 1"], "start": "Ax = b", "goal": "x = A^{-1}b"}
WEIGHTED = {
    "given": [
        "Z : T x k, full column rank",
        "W : T x T, positive definite",
        "H := Z (Z^T W Z)^{-1} Z^T W",
        "M := I_T - H",
    ],
    "start": "(2H + 3M)^T W (5H + 7M)",
    "goal": "10WH + 21WM",
    "working": 2,
}
ROUGH = {
    "given": ["X : T x N, constant", "F : T x K", "L : N x K, constant", "E := X - F L^T"],
    "start": r"\mathrm{d}(tr(E^T E) + 2 tr(F^T F))",
    "goal": r"tr((4F - 2EL)^T \mathrm{d}F)",
}
LEMMAS = r"""HH = Z (Z^T W Z)^{-1} Z^T W Z (Z^T W Z)^{-1} Z^T W = H \\
HM = H - HH = 0 \\ H^T W = W H \\"""
PADDED = "(I+AB)^{-1}A(I+BA)(I+BA)^{-1}", "(I+AB)^{-1}(I+AB)A(I+BA)^{-1}"
INVERSE = {"given": SQUARE, "start": "(AB)^{-1}", "goal": "B^{-1}A^{-1}"}
MEAN = {
    "given": ["x : n x 1, random", "A : n x n"],
    "start": "E[x'Ax]",
    "goal": "tr(A Var(x)) + E[x]'A E[x]",
}
RANK_ONE = {
    "given": [SQUARE[0], "u : n x 1", "v : n x 1"],
    "start": r"(A + uv')(A^{-1} - \frac{A^{-1}uv'A^{-1}}{1 + v'A^{-1}u})",
    "goal": "I",
}
NORM = {
    "given": ["A : m x n, constant", "b : m x 1, constant", "x : n x 1"],
    "start": r"\nabla_x \|Ax - b\|^2",
    "goal": "2A'(Ax - b)",
}
PROJECTORS = {"start": START, "goal": GOAL}


@pytest.mark.parametrize(
    "task, text, expected",
    [
        (RESOLVENT, "START = A^{-1}BB^{-1} - A^{-1}AB^{-1} = GOAL", 1),
        (RESOLVENT, "GOAL = A^{-1}BB^{-1} - A^{-1}AB^{-1} = START", 1),
        (RESOLVENT, "GOAL = (A^{-1}B - I)B^{-1} = START", 1),
        (RESOLVENT, r"A(START)B = B - A \Rightarrow START = GOAL", 1),
        (RESOLVENT, "START = GOAL", 0),
        (PUSH, f"START = {PADDED[0]} = {PADDED[1]} = GOAL", 1),
        (PUSH, f"START = {PADDED[0]} = (I+AB)^{{-1}}(A+ABA)(I+BA)^{{-1}} = {PADDED[1]} = GOAL", 1),
        (PUSH, r"A(I+BA) = A + ABA = (I+AB)A \Rightarrow START = GOAL", 1),
        (PUSH, r"A(I+BA) = (I+AB)A \Rightarrow START(I+BA) = A \Rightarrow START = GOAL", "review"),
        (PUSH, r"A(I+BA) = A + ABA = (I+AB)A \\ START = GOAL", 1),
        (PUSH, "A(I+BA) = A + ABA = (I+AB)A", 1),
        (PUSH, r"START = GOAL \Rightarrow A(I+BA) = (I+AB)A", "review"),
        (PUSH, r"A = A \Rightarrow START = GOAL", "review"),
        (SOLVE, r"START \Rightarrow x = A^{-1}Ax = A^{-1}b \Rightarrow GOAL", 1),
        (SOLVE, r"START \Rightarrow x = A^{-1}Ax = A^{-1}b", 1),
        (SOLVE, r"START \Rightarrow A^{-1}Ax = A^{-1}b \Rightarrow GOAL", 1),
        (SOLVE, "x = A^{-1}Ax = A^{-1}b", "review"),
        (SOLVE, r"START \Rightarrow x - A^{-1}b = 0 \Rightarrow GOAL", "review"),
        (SOLVE, "START\nA^{-1}Ax = A^{-1}b\nGOAL", 1),
        (RESOLVENT, "START = A^{-1}AA^{-1} - B^{-1} = GOAL", "review"),
        (RESOLVENT, "START - (GOAL) = 0", "review"),
        (PROJECTORS, f"Expanding, $START = {TWO}$. Two terms merge, leaving ${TWO} = GOAL$.", 1),
        (PROJECTORS, f"START = {TWO} = GOAL\nSo the weight of P reads w = 11", 1),
        (SOLVE, r"START \Rightarrow x = b A^{-1}", 0),
        (PROJECTORS, f"First expand the brackets:\nSTART = {TWO} = GOAL", 1),
        (PROJECTORS, f"First expand the brackets: START = {TWO} = GOAL", 1),
        (PROJECTORS, f"Since $P$ is symmetric,\nSTART = {TWO}\nand P is idempotent, so\n= GOAL", 1),
        (PROJECTORS, rf"\text{{First expand the brackets:}} START = {TWO} = GOAL", 1),
        (PROJECTORS, f"We have $START = {TWO}$, and therefore ${TWO} = GOAL$.", 1),
        (INVERSE, r"(AB)GOAL = A(BB^{-1})A^{-1} = AA^{-1} = I \Rightarrow START = GOAL", 1),
        (INVERSE, "(AB)GOAL = A(BB^{-1})A^{-1} = AA^{-1} = I", 1),
        (INVERSE, "START = (AB)^{-1}ABB^{-1}A^{-1} = GOAL", "review"),  # Any goal can be so padded.
        (INVERSE, r"AA^{-1} = I \\ START = GOAL", "review"),
        (WEIGHTED, "START = (2H^T + 3M^T) W (5H + 7M) = 10WH + 21W(I - H) = GOAL", "review"),
        (PROJECTORS, f"I'll expand (it's easy!):\nSTART = {TWO} = GOAL\nQED", 1),
        (PROJECTORS, f"Zunächst ausmultiplizieren:\nSTART = {TWO} = GOAL", 1),
        (PROJECTORS, f"Step 1: expand.\nSTART = {TWO}\nStep 2: collect.\n= GOAL", 1),
        (PROJECTORS, f"START\n= {ONE}  (symmetry)\n= {TWO}\n= GOAL", 1),
        (PROJECTORS, f"First expand:\nSTART = {TWO}\n- P\n= GOAL", "review"),
        (PROJECTORS, "I do not know", "review"),
        (PROJECTORS, f"Expand:\n= {TWO} = GOAL", 1),
        (PROJECTORS, "First expand the brackets:\nSTART = GOAL", 0),
        (PROJECTORS, r"P P = P \\ START = GOAL", "review"),
        (PROJECTORS, rf"P = 2P \\ START = {TWO} = GOAL", "review"),
        (PROJECTORS, f"START - (GOAL) = {TWO} - I - 11P = 0", 1),
        (PROJECTORS, rf"START = \unknown{{{TWO}}} = GOAL", "review"),
        (PROJECTORS, f"START = {ONE} = GOAL", "review"),
        (
            WEIGHTED,
            "START = (2H^T + 3M^T) W (5H + 7M) = (2H^T W + 3M^T W)(5H + 7M) = GOAL",
            "review",
        ),
        (WEIGHTED, "START = (2H^T + 3M^T) W (5H + 7M) = W (2H + 3M)(5H + 7M) = GOAL", "review"),
        (WEIGHTED, "START = W (2H + 3M)(5H + 7M) = W(10HH + 14HM + 15MH + 21MM) = GOAL", "review"),
        (WEIGHTED, f"{LEMMAS} START = W (2H + 3M)(5H + 7M) = GOAL", 1),
        (WEIGHTED, r"H'WM = H'W - H'WH = 0 \\ START = 10H'WH + 21M'WM = GOAL", 1),
        (WEIGHTED, r"Z'(W + I)Z = (Z'W + Z')Z = Z'WZ + Z'Z \\ START = GOAL", "review"),
        (ROUGH, r"START = \mathrm{d}(tr(E^T E)) + 2\mathrm{d}(tr(F^T F)) = GOAL", "review"),
        (MEAN, r"GOAL = E[x]'A E[x] + tr(Var(x) A) = START", "review"),
        (NORM, r"START = \nabla_x (x'A'Ax - 2b'Ax + b'b) = 2A'Ax - 2A'b = GOAL", 1),
        (RANK_ONE, "START = AA^{-1} = GOAL", "review"),
        (NORM, r"GOAL = 2A'Ax - 2A'b = START", "review"),
        (
            NORM,
            r"d\|Ax - b\|^2 = (Adx)'(Ax - b) + (Ax - b)'Adx = 2(Ax - b)'Adx \\ START = GOAL",
            1,
        ),
        (NORM, r"d\|Ax - b\|^2 = 2(Ax - b)'Adx \\ START = GOAL", "review"),
        (ROUGH, r"START = 2tr(E^T \mathrm{d}E) + 4tr(F^T \mathrm{d}F) = GOAL", 1),
    ],
)
def test_a_zero_is_a_true_zero_and_full_marks_are_earned(task, text, expected):
    text = text.replace("START", task["start"]).replace("GOAL", task["goal"])
    assert outcome(text, **task) == expected


CAYLEY = ["A : n x n", "A^T = -A", "C := (I - A)(I + A)^{-1}"]
MIRROR = ["x, y : n x 1, unit length", "c : scalar, positive", "x^T y = 1 - c", "v := x - y"]
MIRROR += [r"H := I - \frac{2}{v^T v} v v^T"]
SIMILAR = ["A, P, Q : n x n", "T : n x n, invertible", "A^T P + P A + Q = 0"]
SIMILAR += ["F := T^{-1} A T", "M := T^T P T"]


@pytest.mark.parametrize(
    "given, start, goal, text",
    [
        (CAYLEY, "C^T C", "I", "$C^T = C^{-1}$. Therefore $C^T C = C^{-1} C = I$."),
        (MIRROR, "H x", "y", "$H y = x$. Multiplying by $H$ gives $H x = H H y = y$."),
        (
            SIMILAR,
            "F'M + MF",
            "-T'QT",
            "We need $F'M + MF = -T'QT$. That is $F'M + MF + T'QT = 0$.",
        ),
        (
            ["X : n x k", "c : scalar, positive"],
            "I - X (X'X + c I)^{-1} X'",
            "c (XX' + c I)^{-1}",
            r"X (X'X + cI)^{-1} X' = I - c (XX' + cI)^{-1} \\ I - X (X'X + cI)^{-1} X'"
            " = I - (I - c (XX' + cI)^{-1}) = c (XX' + cI)^{-1}",
        ),
        (
            ["P : n x n, symmetric, idempotent", "c : scalar, positive"],
            "(I + cP)^{-1}",
            r"I - \frac{c}{1 + c} P",
            r"(I + cP)^{-1} = (I + cP'P)^{-1} = I - \frac{c}{1+c} P'P = I - \frac{c}{1+c} P",
        ),
        (
            ["A : n x n, symmetric", "m : n x 1", "u : n x 1, random", "E[u] = 0", "Var(u) = I"],
            "E[(m + u)' A (m + u)]",
            "m'Am + tr(A)",
            "E[(m + u)' A (m + u)] = E[(u + m)' A' (u + m)] = tr(A') + m'A'm = m'Am + tr(A)",
        ),
        (
            ["X : n x k", "u : n x 1, random", "Var(u) = 2 I", "H := X (X'X)^{-1} X'"],
            "Var((I - H) u)",
            "2 (I - H)",
            r"Var((I - H) u) / 2 = I - H = I - X (X'X)^{-1} X' \\ Var((I - H) u) = 2 (I - H)",
        ),
        (
            ["X : n x k", "b : k x 1", "u : n x 1, random", "E[u] = 0", "y := X b + u"],
            "E[(X'X + I)^{-1} X'y] - b",
            "-(X'X + I)^{-1} b",
            r"E[(X'X + I)^{-1} X'y] = b - (X'X + I)^{-1} b \\ "
            "E[(X'X + I)^{-1} X'y] - b = b - (X'X + I)^{-1} b - b = -(X'X + I)^{-1} b",
        ),
        (
            ["X : n x k", "y : n x 1", "b := (X'X)^{-1} X'y", "e := y - X b"],
            "e'e",
            "y'y - b'X'y",
            "e'e = e' I e = y'y - y'X b = y'y - b'X'y",
        ),
        (
            ["R : n x n, positive definite", "p, w : n x 1", "z := R^{-1} p"],
            "(w - z)'R(w - z) - p'z",
            "w'Rw - 2p'w",
            "= (w - R^{-1}p)'R(w - R^{-1}p) - p'R^{-1}p = w'Rw - 2p'w",
        ),
        (
            ["X : n x k", "j : n x 1", "j'j = n", "C := I - jj'/n", "g := X'j/n"],
            "(CX)'(CX)",
            "X'X - n gg'",
            "= X'C'CX = X'(I - jj'/n)'(I - jj'/n)X = X'X - n gg'",
        ),
        (
            ["X : n x k", "y : n x 1"],
            "(X'X + I)^{-1} X'y",
            "X'(XX' + I)^{-1} y",
            r"X(X'X + I)^{-1} = (XX' + I)^{-1}X \\ (X'X + I)^{-1} X'y = (X(X'X + I)^{-1})'y"
            " = ((XX' + I)^{-1}X)'y = X'(XX' + I)^{-1} y",
        ),
        (
            ["A : m x n", "c : scalar, positive"],
            "(A'A + cI)^{-1} A'",
            "A'(AA' + cI)^{-1}",
            "= (1/c) (A'A/c + I)^{-1} A' = (1/c) A'(AA'/c + I)^{-1} = A'(AA' + cI)^{-1}",
        ),
        (
            ["X : n x k", "u : n x 1, random", "V : n x n, positive definite", "Var(u) = V"],
            "Var((X'V^{-1}X)^{-1} X'V^{-1} u)",
            "(X'V^{-1}X)^{-1}",
            "= (X' Var(u)^{-1} X)^{-1} = (X'V^{-1}X)^{-1}",
        ),
    ],
)
def test_a_step_that_is_the_question_again_is_no_proof(given, start, goal, text):
    assert outcome(text, given, start, goal=goal) == "review"


@pytest.mark.parametrize(
    "text",
    [
        f"LHS - RHS = {ONE} - I - 11P = {TWO} - I - 11P = 0",
        rf"\begin{{align}} {START} &= {ONE} && P^T = P \\ &= {TWO} \\ &= {GOAL} \end{{align}}",
        rf"$P^T = P$. \begin{{align}} {START} &= {ONE} \\ &= {TWO} \\ &= {GOAL} \end{{align}}",
        f"Call B = I + 2P.\n{START} = B (I + 3P) = {TWO} = {GOAL}",
        f"{START} = {ONE}\n{START} = {TWO}\n{START} = {GOAL}",
        f"{START} = {ONE}   [the order does not matter]\n= {TWO}\n= {GOAL}",
        f"First some facts: P' = P.\n{START} = {TWO} = {GOAL}",
    ],
)
def test_the_habits_of_written_work_are_read(text):
    assert outcome(text) == 1


@pytest.mark.parametrize(
    "given, lines",
    [
        (
            ["X : m x n", "Q : n x k, orthonormal columns"],
            [
                "tr((X - XQQ')'(X - XQQ'))",
                "tr(X'X) - tr(X'XQQ') - tr(QQ'X'X) + tr(QQ'X'XQQ')",
                "tr(X'X) - 2 tr(Q'X'XQ) + tr(Q'X'XQQ'Q)",
                "tr(X'X) - tr(Q'X'XQ)",
            ],
        ),
        (
            ["S : n x n, symmetric", "x, z : n x 1"],
            [
                r"\nabla_x (x'Sx + (x - z)'(x - z))",
                r"\nabla_x (x'Sx + x'x - 2z'x + z'z)",
                "(S + S')x + 2x - 2z",
                "2(S + I)x - 2z",
            ],
        ),
    ],
)
def test_a_usual_route_that_is_not_the_tutors_earns_full_marks(given, lines):
    assert outcome(" = ".join(lines), given, lines[0], goal=lines[-1]) == 1


def test_a_supposed_claim_is_not_read_as_a_step():
    working = f"${START} = {TWO} = {GOAL}$"
    assert outcome(f"We want ${START} = {GOAL}$. Indeed {working}.") == 1
    assert outcome(f"Suppose ${START} = {GOAL}$. Then {working}.") == "review"


def test_unread_words_do_not_excuse_a_false_last_step():
    text = f"${START} = {TWO} = {GOAL} = I + 10 P$, which is the usual update."
    assert outcome(text) != 1 and outcome(text.replace(" = I + 10 P", "")) == 1


def test_the_step_that_does_all_the_work_is_named():
    assert "step 2 does all the work" in mark(f"{START} = {ONE} = {GOAL}").message


def test_an_answer_past_the_checkers_limits_goes_to_the_instructor():
    assert mark(" = ".join([START, *[TWO, ONE] * 2000, GOAL])).status == WAITING


def test_one_expression_can_be_asked_to_have_a_form():
    task = Assignment("s").derivation("q", "", given=PROJECTOR, start=START, without=["A"]).task()
    assert derivation.has_form(GOAL, task) and not derivation.has_form("A P", task)
    task = replace(task, given=["A : m x n"], without=["differential"])
    assert derivation.has_form("dA^T A + A^T dA", task)
    assert not derivation.has_form("d(A^T A)", task)


@pytest.mark.parametrize("word", ["if", "given", "for", "assuming", "provided"])
def test_a_condition_that_only_quotes_a_given_costs_nothing(word):
    quoted = rf"{START} = {ONE} \quad \text{{{word} }} P = P^T \\ = {TWO} \\ = "
    assert outcome(quoted + GOAL) == 1
    assert outcome(quoted + "I_n + 5P") == pytest.approx(2 / 3)


@pytest.mark.parametrize("condition", ["A = A^T", r"A \text{ is symmetric}"])
def test_a_condition_that_the_student_adds_earns_nothing_and_is_named(condition):
    start, middle = "(A + P)^T (A + P)", "(A + P)(A + P)"
    text = rf"{start} = {middle} \quad \text{{if }} {condition} \\ = AA + AP + PA + P"
    result = mark(text, start=start, goal="AA + AP + PA + P")
    assert result.credit < 1 and result.status == WAITING
    assert "Step 1 assumes that $A" in result.message
    text = f"% given A = A^T\n{start} = {middle} = AA + AP + PA + P"
    assert outcome(text, start=start, goal="AA + AP + PA + P") != 1


@pytest.mark.parametrize(
    "text",
    [
        rf"12 P P^{{-1}} = I + 5P + 6PP P^{{-1}} = {TWO} = {START} \\ 12 P P^{{-1}} = 12 I",
        rf"{START} = {TWO} \\ P P^{{-1}} = I \Rightarrow {TWO} = 12 I",
        r"I + 5P + 6PP P^{-1} = 6PP^{-1} + 6I = 12 I",
    ],
)
def test_an_inverse_that_the_question_does_not_grant_earns_nothing(text):
    """If P had an inverse it would be I, and the start would be 12 I."""
    result = mark(text, at_most=1)
    assert result.credit < 1 and result.status == WAITING
    assert "exists" in result.message


def test_an_inverse_that_follows_from_those_in_the_question_may_be_used():
    given = ["A : n x n", "B : n x n"]
    text = "(AB)^{-1}A = (AB)^{-1}ABB^{-1} = B^{-1}"
    assert outcome(text, given, "(AB)^{-1}A", at_most=1) == 1


@pytest.mark.parametrize(("last", "is_full"), [(GOAL, True), ("I_n + 12P", False)])
def test_words_may_stand_for_the_signs_between_formulas(last, is_full):
    text = f"As $P^T = P$, the left side is ${ONE}$. This expands to ${TWO}$, which gives ${last}$."
    result = mark(text)
    assert (result.credit == 1, result.status) == (is_full, MARKED if is_full else WAITING)


def test_one_true_step_that_is_not_the_claim_gets_no_automatic_zero():
    assert mark("P P P = P P").status == WAITING


def test_a_false_step_with_a_second_reading_is_no_free_remark():
    text = """C' = inv(I+S') (I-S') = inv(I-S) (I+S)
C'C = inv(I-S) (I+S)(I-S) inv(I+S)
The middle factors commute, since both orders agree: (I+S)(I-S) = (I-S)(I+S) = I + S^2.
So C'C = inv(I-S)(I-S) (I+S) inv(I+S) = I*I = I"""
    given = ["S : n x n", "S^T = -S", "I + S : n x n, invertible", "C := (I - S) (I + S)^{-1}"]
    assert mark(text, given, "C^T C", goal="I").credit < 1
    assert mark(text.replace("I + S^2", "I - S^2"), given, "C^T C", goal="I").credit == 1


def test_words_may_say_what_a_new_name_stands_for():
    text = f"Let Q = I_n + 3P be the stretched map.\n{START} = (I_n + 2P) Q = {TWO} = {GOAL}"
    assert mark(text).credit == 1


GLS = ["H : m x n, full column rank", "R : m x m, positive definite", "z : m x 1, random"]
GLS += ["Var(z) = R", "G := (H' R^{-1} H)^{-1} H' R^{-1}"]


@pytest.mark.parametrize(
    ("middle", "expected"),
    [("", "review"), ("(H'R^{-1}H)^{-1} H'R^{-1} R R^{-1} H (H'R^{-1}H)^{-1} =", 1)],
)
def test_a_last_step_that_hides_a_long_calculation_is_a_leap(middle, expected):
    goal = "(H'R^{-1}H)^{-1}"
    text = f"Var(Gz) = G Var(z) G' = GRG' = {middle} {goal}"
    assert outcome(text, GLS, "Var(G z)", goal=goal) == expected


@pytest.mark.parametrize(
    "text",
    [
        f"Two facts:\n(1) P' = P\n(2) PP = P, P being a projector\n{START} = {TWO} = {GOAL}",
        f"There is no inverse here: {START} = {TWO} as P isn't oblique\n= {GOAL}, ok",
    ],
)
def test_the_words_and_list_numbers_of_plain_text_cost_nothing(text):
    assert outcome(text) == 1
    assert outcome(text.replace("6P^2", "5P^2")) != 1


@pytest.mark.parametrize(
    "text",
    [
        "Call it f. Expanding,\nf = x'Ax - 2b'Ax + b'Ab\ngrad f = 2Ax - 2Ab = 2A(x - b)",
        r"df = dx'A(x - b) + (x - b)'A dx = 2(x - b)'A dx \\ \nabla f = 2A(x - b)",
    ],
)
def test_beside_a_gradient_its_function_and_its_variable_need_no_introduction(text):
    given, start = ["A : n x n, symmetric", "x, b : n x 1"], r"\nabla_x ((x - b)'A(x - b))"
    assert outcome(text, given, start, goal="2A(x - b)") == 1
    assert outcome(text.replace("f = 2A", "f = A"), given, start, goal="2A(x - b)") != 1


def test_an_answer_whose_last_steps_cannot_be_read_is_not_finished_for_it():
    given = ["X : n x k, full column rank", "M := I - X (X'X)^{-1} X'", "s : scalar"]
    text = (
        "tr(M sI) = s tr(M)\ntr(M) = n - tr((X'X)^{-1}X'X) = n - k\n"
        "s tr(M) = tr(M) tr(sI) = ns(n - k)"
    )
    assert outcome(text, given, "tr(M s I_n)", goal="s (n - k)") == "review"
