"""Drawn exercises, exercises from links, and what the tutor tells a reader in self-study."""

import hashlib
import json
import re
from dataclasses import replace

import numpy as np
import pytest

import rp_teach as rp
from rp_teach.course.kit.practice import LEVELS, TOPICS, draw
from rp_teach.exercises.practice import from_link
from rp_teach.page import respond

DRAWN = "7c3b717f12e90b29"


@pytest.mark.parametrize("topic", TOPICS)
@pytest.mark.parametrize("seed", range(3))
def test_a_drawn_exercise_is_true_its_solution_passes_and_the_copied_goal_fails(topic, seed):
    exercise = rp.practice(topic, seed)
    claim = f"{exercise.start} = {exercise.goal}"
    assert exercise.difficulty == seed + 1 and rp.check(claim, exercise.given)
    assert exercise.mark(exercise.answer) and not exercise.mark(claim)
    assert exercise.hint().rule in exercise.steps.rules


def test_what_a_seed_draws_never_changes():
    """Released assignments draw their questions again each time that they are graded."""
    drawn = [draw(topic, seed, level) for topic in TOPICS for level in LEVELS for seed in range(4)]
    assert hashlib.sha256(json.dumps(drawn).encode()).hexdigest()[:16] == DRAWN


def test_a_rule_can_be_asked_for():
    for seed in range(3):
        assert (
            "use orthonormality" in rp.practice("traces", seed, 2, "use orthonormality").steps.rules
        )


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="The topics are: transposes"):
        rp.practice("trace", 1)
    with pytest.raises(ValueError, match="1, 2 or 3"):
        rp.practice("traces", 1, 4)
    with pytest.raises(TypeError, match="whole number"):
        rp.practice("traces", 1.5)


def asked(given, start, goal, **more):
    return json.loads(
        respond(json.dumps({"set": dict(given=given, start=start, goal=goal), **more}))
    )


def test_an_exercise_in_a_link_has_hints_and_names_the_rule_that_was_missed():
    link = "A, B : n x n, invertible", "(A B)^{-1} A", "B^{-1}"
    assert asked(*link, open=True)["rules"] == ["invert a product", "cancel an inverse"]
    assert "rules.html#inverses" in asked(*link, hint=True, text="")["html"]
    assert asked(*link, text="(AB)^{-1} A = A^{-1} B^{-1} A")["missed"] == "invert a product"
    assert asked(*link, text="(AB)^{-1} A = B^{-1} A^{-1} A = B^{-1}")["status"] == "right"
    assert "not proved" in asked(link[0], link[1], "A", open=True)["html"]


@pytest.mark.parametrize("text", ["<img src=x>", r"\href{x}{A}", r"A_{\text{<b>$ \href{x}{y}}}"])
def test_text_from_a_link_stays_text(text):
    for link in (f"{text} : n x n", f"{text} + {text}", f"2 {text}"), (text, "A + A", "2A"):
        html = asked(*link, open=True)["html"]
        assert "<img" not in html and "<b>" not in html and r"\(\href" not in html


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (
            "6.3",
            r"START \implies M_1 (M_1 E \Lambda + \eta P_1 E V \Lambda) = M_1 0 \implies GOAL",
        ),
        ("6.3", r"START \Rightarrow M_1 M_1 E \Lambda + \eta M_1 P_1 E V \Lambda = GOAL"),
        (
            "11.5",
            r"(I-B)(I-A) = I \implies I - A - B + BA = I \implies BA = A + B \implies BA = AB",
        ),
        ("7.5", r"\eta \lambda F^T F"),
    ],
)
def test_these_right_answers_pass(number, text):
    assert marked(number, text)


def marked(number, text):
    exercise = rp.exercise(number)
    start, goal = (getattr(exercise, name, "") for name in ("start", "goal"))
    return exercise.mark(text.replace("START", start).replace("GOAL", goal))


@pytest.mark.parametrize(
    ("number", "text"),
    [
        ("8.2", r"(\Lambda \otimes I)^T (I \otimes M_1 + \eta V \otimes P_1)(\Lambda \otimes I_T)"),
        ("9.2", r"r - q \frac{d r}{1 + d q}"),
        ("T.2", "(Z_1^T Z_1)^{-1} Z_1^T (Z_1 b_1 + Z_2 b_2)"),
    ],
)
def test_pasting_the_definitions_is_true_and_no_answer(number, text):
    assert "That is true" in marked(number, text.replace(r"\otimes I)", r"\otimes I_T)")).message


@pytest.mark.parametrize(
    ("number", "text", "rule"),
    [
        (
            "11.4",
            r"START \Rightarrow \nabla_b \|y - Z b\|^2 + c \nabla_b \|b\|^2 = 0 \Rightarrow GOAL",
            "read off the derivative",
        ),
        ("T.3", "START = (C - A)(C^T - A^T) = GOAL", "multiply out"),
        ("T.6", "START = E[x m] = GOAL", "use the definition"),
    ],
)
def test_a_leap_gets_the_name_of_the_missing_step(number, text, rule):
    feedback = marked(number, text)
    assert feedback.status == "wrong" and "does all the work" in feedback.message
    assert feedback.next.rule == rule


def test_the_hint_goes_on_from_the_last_good_line_and_never_repeats_what_is_done():
    done = "START = M_1 M_1 - M_1 P_1 - P_1 M_1 + P_1 P_1"
    for text in done, f"{done} = M_1 = I", f"{done}\n= ":
        feedback = marked("2.5", text)
        assert feedback.next.rule == "use a side calculation" and not feedback.hint
    assert "Show the line" in feedback._repr_html_()


def test_a_remark_is_found_by_what_the_code_does_and_printing_is_heard(capsys):
    def root(V):
        print("called")
        values, U = np.linalg.eigh(V)
        return np.diag(np.sqrt(abs(values))) @ U

    assert "columns of" in rp.exercise("3.9").mark(root).hint
    assert "called" in capsys.readouterr().out


def test_a_decimal_is_quoted_back_as_it_was_typed():
    assert "65.6" in rp.exercise("12.1").mark("65.6").message


def test_a_counterexample_has_no_size_of_one_if_a_larger_one_exists():
    message = marked("T.2", "b_1").message
    assert "Take" in message and "$k = 1$" not in message and "$n = 1$" not in message


@pytest.mark.parametrize("topic", ["transposes", "inverses", "projectors", "moments"])
@pytest.mark.parametrize("padding", ["{0} + {1} - {1}", "(({0})^T)^T", "2({0}) - ({0})"])
def test_the_goal_with_padding_is_no_working(topic, padding):
    for seed in range(3):
        e = rp.practice(topic, seed)
        assert not e.mark(f"{e.start} = {padding.format(e.goal, f'({e.start})')} = {e.goal}"), seed


def test_a_hint_says_when_the_goal_is_reached_or_the_last_line_is_false():
    exercise = rp.exercise("2.3")
    assert exercise.hint(exercise.answer).reason == "You have reached the goal."
    hint = exercise.hint(f"{exercise.start} = x")
    assert hint.rule == "multiply out" and "Step 1 is false" in hint.reason


def test_a_trace_that_is_still_to_be_cycled_is_not_the_goal():
    exercise = rp.exercise("4.6")
    feedback = exercise.mark(f"{exercise.start} = tr(d(A Z B)) = tr(A dZ B)")
    assert not feedback and "more is needed" in repr(feedback)
    assert feedback.next.rule == "cycle the trace"


def test_a_trace_that_the_goal_has_is_not_cycled_away():
    exercise = rp.exercise("5.1")
    steps = rp.explain(f"{exercise.start} = {exercise.goal}", exercise.given)
    assert steps.rules[-3:] == ["multiply out", "transpose inside the trace", "collect like terms"]
    assert exercise.mark(f"{exercise.start} = tr(P_1 A' P_1) + tr(P_1 A P_1) = {exercise.goal}")


def test_a_hint_puts_an_equation_that_was_found_into_the_start():
    exercise = rp.exercise("6.3")
    text, rules = r"\Rightarrow P_1 (M_1 E \Lambda + \eta P_1 E V \Lambda) = 0", []
    while (hint := exercise.hint(text)) and len(rules) < 6:
        text, rules = rf"{text} \Rightarrow {hint.latex}", [*rules, hint.rule]
    assert rules == ["multiply out", "use a side calculation", "use a given"]
    assert exercise.mark(text)


def test_the_part_that_changes_is_marked_though_it_has_a_twin():
    hint = rp.exercise("3.5").hint("= A (A'A)^{-1} A' A (A'A)^{-1} A'")
    assert r"\underline{A^\top A (A^\top A)^{-1}}" in hint.where
    hint = rp.exercise("5.1").hint("= tr(P_1 A' P_1) + tr(P_1 A P_1)")
    assert [r"\underline" in term for term in hint.marked.split("+")] == [True, False]


def test_a_hint_never_cites_the_claim_itself_and_says_when_it_goes_back():
    hint = rp.exercise("3.5").hint("B B = B B B")
    assert hint.rule == "use the definition" and "goes back" in hint.reason


@pytest.mark.parametrize("middle", ["A (A'A)^{-1} A'", "B B B"])
def test_an_end_that_is_only_written_out_is_no_working(middle):
    assert not rp.exercise("3.5").mark(f"B B = {middle} = B")


def test_a_leap_is_broken_up_from_the_line_above_it():
    hint = rp.exercise("4.6").hint("= tr(dA Z B + A dZ B + A Z dB) = tr(B A dZ)")
    assert "a constant" in hint.rule and hint.where.count(r"\mathrm{d}") == 3


@pytest.mark.parametrize(
    "middle", [r"M_1 E \Lambda = \eta P_1 E V \Lambda", r"\eta P_1 E V \Lambda = 0"]
)
def test_the_hint_breaks_up_the_step_that_the_feedback_names(middle):
    feedback = rp.exercise("6.3").mark(rf"\Rightarrow {middle} \Rightarrow M_1 E \Lambda = 0")
    assert re.search(r"step \d", feedback.message)[0] in feedback.next.reason


def test_a_mistake_is_not_named_for_a_line_that_only_has_its_value():
    exercise, line = rp.exercise("5.1"), "= tr(P_1 A' P_1) + tr(P_1 A P_1) = "
    assert "known mistake" not in repr(exercise.mark(line + "tr(A') + tr(A)"))
    assert "known mistake" in repr(exercise.mark(line + "2 tr(P_1) tr(A) tr(P_1)"))


def test_a_line_with_two_readings_shows_both():
    assert repr(rp.exercise("4.6").mark("= tr(dA Z B)")).count("Read this way") == 2


def test_in_self_study_the_goal_is_reached_only_in_its_own_form():
    given = ["A, B : n x n, invertible"]
    exercise = replace(rp.exercise("3.5"), given=given, start="(B - A) B A^{-1} A", goal="BB - AB")
    text = "= (B - A) B I = (B - A) B"
    assert not exercise.mark(text) and exercise.hint(text).rule == "multiply out"


def test_a_step_that_cycles_two_traces_at_once_is_followed():
    exercise = rp.practice("traces", 14)
    assert exercise.mark(exercise.answer)


@pytest.mark.parametrize(
    ("start", "goal"),
    [
        ("(I + U V)^{-1} U", "U (I + V U)^{-1}"),
        ("(A + U C V)^{-1}", "A^{-1} - A^{-1} U (C^{-1} + V A^{-1} U)^{-1} V A^{-1}"),
    ],
)
def test_hints_lead_through_the_equation_whose_inverses_are_cleared(start, goal):
    given = ["A : n x n", "U : n x k", "C : k x k", "V : k x n"]
    exercise = replace(rp.exercise("3.5"), given=given, start=start, goal=goal)
    plan = exercise.hint(f"{start} = {goal}")
    assert plan.rule == "clear the inverses" and "replaces" in plan.reason
    text = plan.latex
    while (hint := exercise.hint(text)) and text.count("=") < 12:
        assert not hint.reason
        text += f" = {hint.latex}"
    assert exercise.mark(text)


def test_an_unfinished_cleared_equation_is_told_where_to_go():
    given, goal = ["A : n x m", "B : m x n"], "A (I + BA)^{-1}"
    exercise = replace(rp.exercise("3.5"), given=given, start="(I + AB)^{-1} A", goal=goal)
    assert "Go on to" in exercise.mark("A (I + BA) = A + ABA").message


def test_a_step_that_only_multiplies_out_is_no_leap():
    start, goal = "(I + A)^{-1}", "I - A (I + A)^{-1}"
    exercise = replace(rp.exercise("3.5"), given=["A : n x n"], start=start, goal=goal)
    assert exercise.mark(f"= ((I + A) - A){start} = (I + A){start} - A {start} = {goal}")


def test_a_hint_to_break_up_a_step_gives_a_line_that_is_not_there_yet():
    lines = [
        r"M_1 (M_1 E \Lambda + \eta P_1 E V \Lambda)",
        r"\eta P_1 E V \Lambda",
        r"M_1 E \Lambda",
    ]
    hint = rp.exercise("6.3").hint(" ".join(rf"\Rightarrow {x} = 0" for x in lines))
    assert hint and hint.latex not in [f"{x} = 0" for x in lines]


@pytest.mark.parametrize("stray", [r"\eta = 0", "E = 0"])
def test_a_line_with_no_arrow_before_it_is_not_taken_on_trust(stray):
    first = r"\Rightarrow M_1 (M_1 E \Lambda + \eta P_1 E V \Lambda) = 0"
    feedback = rp.exercise("6.3").mark(f"{first}\n{stray}\n\\Rightarrow M_1 E \\Lambda = 0")
    assert feedback.status == "wrong" and feedback.verdict.first_bad.status == "refuted"


@pytest.mark.parametrize(
    "text",
    [
        "A X B = C\n=> X = A^{-1} C B^{-1}",
        "A X B + C = 0\nA X B = C\n=> X B = A^{-1} C\nX = -A^{-1} C B^{-1}",
        "A X B + C = 0\nA X B = -C\nX B = -C A^{-1}\nX = -A^{-1} C B^{-1}",
    ],
)
def test_the_mark_and_the_hint_name_the_same_false_equation(text):
    given, goal = ["A, B, C : n x n, invertible", "X : n x n"], "X = -A^{-1} C B^{-1}"
    exercise = replace(rp.exercise("6.3"), given=given, start="A X B + C = 0", goal=goal)
    bad = exercise.mark(text).verdict.first_bad
    assert bad.status == "refuted" and f"Step {bad.number} is false" in exercise.hint(text).reason


def test_a_step_that_a_hint_gave_is_no_leap():
    exercise, text = rp.exercise("3.5"), "B B = B A (A'A)^{-1} A'"
    while (hint := exercise.hint(text)) and not hint.reason:
        text += f" = {hint.latex}"
    assert exercise.mark(text)


def test_an_exercise_of_one_rule_still_asks_for_a_line():
    exercise = from_link(["A : n x n, skew-symmetric", "x : n x 1"], "x'Ax", "0")
    assert not exercise.mark("x'Ax = 0") and "One rule" in exercise.hint().reason
    assert not exercise.mark("x'Ax = 0 + 0 = 0") and not exercise.mark("x'Ax = x'Ax + 0 = 0")
    assert exercise.mark("x'Ax = (x'Ax + x'A'x)/2 = 0") and exercise.hint("x'Ax = -x'Ax").latex
    exercise = from_link(["D, P : n x n, invertible"], "(P D P^{-1})^2", "P D^2 P^{-1}")
    assert exercise.mark("= P D P^{-1} P D P^{-1} = P D^2 P^{-1}")


@pytest.mark.parametrize(("right", "goal"), [("A", "B^{-1}"), ("A + B", "B^{-1} + A^{-1}")])
def test_a_hint_multiplies_by_the_inverses_of_the_outer_factors(right, goal):
    given = ["A, B : n x n, invertible", "C : n x n"]
    assert rp.next_step(f"A C B = {right}", f"C = {goal}", given).rule == "multiply both sides"


@pytest.mark.parametrize(
    ("number", "middle"), [("3.5", "B'"), ("3.5", "B'B"), ("3.5", "BB'"), ("2.3", "M_1 M_1 x")]
)
def test_the_goal_or_the_start_disguised_by_a_small_fact_is_no_working(number, middle):
    exercise = rp.exercise(number)
    assert not exercise.mark(f"= {middle} = {exercise.goal}")


def test_a_sum_that_is_multiplied_out_may_be_differentiated_term_by_term():
    given, goal = ["X : n x k, constant", "y : n x 1, constant", "b : k x 1"], "-2(y - Xb)'X db"
    exercise = from_link(given, "d((y - Xb)'(y - Xb))", goal)
    assert exercise.mark(f"= d(y'y - 2y'Xb + b'X'Xb) = -2y'X db + 2b'X'X db = {goal}")


@pytest.mark.parametrize(
    "text",
    [
        "= det(Q') det(A) det(Q) = det(Q'Q) det(A) = det(A)",
        "= det(Q Q' A) = det(I A) = det(A)",
    ],
)
def test_determinants_are_joined_where_their_matrices_cancel(text):
    exercise = from_link(["Q : n x n, orthogonal", "A : n x n"], "det(Q' A Q)", "det(A)")
    assert "join the determinants" in exercise.steps.rules and exercise.mark(text)


def test_a_proof_that_the_tutor_cannot_follow_passes_in_self_study_with_two_lines():
    exercise = from_link(
        ["A : n x n", "P : n x n, invertible"], "det(P^{-1} A P - I)", "det(A - I)"
    )
    middle = "det(P^{-1} (A - I) P)"
    assert not exercise.steps and not exercise.mark(f"= {exercise.goal}")
    assert exercise.mark(f"= {middle} = det(P^{{-1}}) det(A - I) det(P) = {exercise.goal}")


def test_a_hint_stops_at_a_line_that_cannot_be_read():
    hint = rp.exercise("2.3").hint("= M_1 x + tr(I) x = 1 M_1 x = M_1 x")
    assert "Step 1 cannot be read" in hint.reason


def test_a_cleared_equation_is_finished_only_at_its_other_side():
    exercise = from_link(["A : n x n", "A^2 = 0"], "(I - A)^{-1}", "I + A")
    text = "(I - A)(I + A) = I + A - A - A^2 = I + A - A"
    assert not exercise.mark(text) and exercise.mark(f"{text} = I")


def test_a_counterexample_to_a_first_line_with_no_arrow_meets_the_start():
    given = ["X : n x k, full column rank", "y : n x 1", "b : k x 1"]
    verdict = from_link(given, "X'(y - X b) = 0", "b = (X'X)^{-1} X'y").mark("y - X b = 0").verdict
    X, y, b = (verdict.counterexample[name] for name in "Xyb")
    assert (X.T * (y - X * b)).is_zero_matrix and not (y - X * b).is_zero_matrix


def test_a_hint_shows_the_working_of_the_fact_that_it_cites():
    exercise = rp.exercise("2.3")
    (aside,) = (hint := exercise.hint("= M_1 x + M_1 P_1 x")).asides
    assert aside.count("=") > 2 and rp.check(aside, exercise.given)
    assert "Aside" in hint._repr_html_()


def test_to_work_out_a_small_fact_in_place_is_no_leap():
    given = ["X : n x k, full column rank", "H := X (X'X)^{-1} X'", "M := I_n - H"]
    exercise = from_link([*given, "b : k x 1", "u : n x 1"], "M (X b + u)", "M u")
    terms = "M X", "(I - H) X", "(X - X (X'X)^{-1} X'X)", "(X - X)"
    for middle in terms, terms[:1] + terms[2:]:
        assert exercise.mark("".join(f"= {x} b + M u " for x in middle) + "= M u")


def test_a_name_that_is_written_out_and_collected_in_one_step_counts_as_used():
    working = "(I - 2P_1)(I - 2P_1) = I - 4P_1 + 4P_1 P_1 = I - 4P_1 + 4P_1"
    assert rp.exercise("2.5").mark(f"(M_1 - P_1)(M_1 - P_1) = {working} = I")


@pytest.mark.parametrize(
    ("number", "text"), [("2.5", "M_1 + P_1 = I"), ("2.3", "M_1 x + 0 = M_1 x")]
)
def test_lines_at_the_goal_alone_are_sent_back_to_the_start(number, text):
    exercise = rp.exercise(number)
    assert not exercise.mark(text)
    assert exercise.hint(text).latex == exercise.hint().latex


def test_a_hint_does_not_shut_the_name_that_the_reader_has_just_opened():
    hint = rp.exercise("2.3").hint("M_1 (x + P_1 x) = (I - P_1)(x + P_1 x)")
    assert hint.rule == "multiply out"


def test_a_step_that_differentiates_and_leaves_the_traces_to_be_turned_is_no_leap():
    given = ["X : n x n", "A : n x n, constant", "S : n x n, symmetric, constant"]
    goal = "tr(A'X'S dX) + tr(A X'S dX)"
    exercise = from_link(given, "d tr(X A'X'S)", goal)
    assert exercise.mark(f"= tr(dX A'X'S) + tr(X A' dX' S) = {goal}")
    assert not exercise.mark(f"= tr((A'X'S + A X'S) dX) = {goal}")


def test_a_leap_between_equations_is_broken_up_on_the_way_to_its_own_result():
    exercise = rp.exercise("6.3")
    lines = [exercise.start, r"\eta P_1 E V \Lambda = 0", exercise.goal]
    lines.insert(1, exercise.hint(" => ".join(lines)).latex)
    assert exercise.mark(" => ".join(lines))


def test_a_leap_is_broken_up_although_the_way_to_the_goal_turns_back():
    hint = rp.exercise("2.3").hint("= (I - P_1)(x + P_1 x) = (I - P_1) x = M_1 x")
    assert hint.rule == "multiply out" and hint.reason.startswith("Break up step 2")
