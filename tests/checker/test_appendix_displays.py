"""The paper's displays, pasted as they stand with only their givens added."""

import json
import re

import pytest

import rp_teach as rp
from rp_teach.checker.read import IllFormed, read_derivation, read_equation, read_givens
from rp_teach.cli import main

HALF = r"(X - F\Lambda') W \Lambda (dF)' + (X - F\Lambda') W (d\Lambda) F'"
GIVEN = [
    *["X : T x N, constant", "F : T x K", r"\Lambda : N x K", r"\eta : scalar, constant"],
    *["V, W : N x N, symmetric, constant", "P_1 := 1_T 1_T' / T", "M_1 := I - P_1"],
    *[r"\tilde X := M_1 X", r"\tilde F := M_1 F", r"\bar X := X' 1_T / T", r"\bar F := F' 1_T / T"],
    r"\phi(\Lambda, F) := \frac{\|\tilde X - \tilde F\Lambda'\|_F^2"
    r" + T\eta\|\bar X - \Lambda\bar F\|_V^2}{NT}",
    *[f"A_{{{weight}}} := {HALF.replace('W', weight)}" for weight in ("W", "V", "I_N")],
]
FOR_19 = [r"\eta > 0", r"\Lambda : full column rank"]


@pytest.fixture(scope="module")
def appendix(paper_folder):
    return (paper_folder / "appendix.txt").read_text(encoding="utf-8")


def display(appendix, number):
    displays = re.findall(r"\$\$.*?\$\$", appendix, re.DOTALL)
    return next(d for d in displays if rf"\tag{{{number}}}" in d or rf"\quad ({number})" in d)


@pytest.mark.parametrize(
    ("number", "count"), [(14, 4), (15, 7), (16, 7), (17, 1), (18, 5), (19, 2), (20, 5)]
)
def test_every_step_is_proved(appendix, number, count):
    verdict = rp.check(display(appendix, number), GIVEN + FOR_19 * (number == 19), time_limit=120)
    assert [step.status for step in verdict.steps] == ["proved"] * count


def test_the_tildes_of_eq_13_spoil_only_its_first_line(appendix):
    verdict = rp.check(display(appendix, 13), GIVEN, time_limit=120)
    assert [step.status for step in verdict.steps] == ["ill-formed"] * 2 + ["proved"] * 3
    assert "N x K by T x K" in verdict.first_bad.reason


def test_eq_19_needs_full_column_rank(appendix):
    verdict = rp.check(display(appendix, 19), [*GIVEN, r"\eta > 0"], time_limit=120)
    assert [step.status for step in verdict.steps] == ["proved", "refuted"]


@pytest.mark.parametrize(("number", "count"), [(21, 1), (22, 1), (23, 2)])
def test_the_displays_of_section_c_are_read(appendix, number, count):
    given = [*GIVEN, "U, L : N x N", "U_1, L_1 : T x T", "D : NT x NT"]
    given += [r"A := \Lambda \otimes I_T", r"B := I_N \otimes F", "P : NT x NT"]
    steps = read_derivation(display(appendix, number), read_givens(given))
    assert [step.kind for step in steps] == ["identity"] * count


def test_the_command_finds_the_one_slip_in_eqs_14_to_20(appendix, tmp_path, capsys):
    start = appendix.index(display(appendix, 14))
    text = appendix[start : appendix.index("C PROOF OF")]
    path = tmp_path / "appendix.md"
    path.write_text("".join(f"% given {g}\n" for g in GIVEN + FOR_19) + text, encoding="utf-8")
    assert main(["check", str(path), "--json", "--time-limit", "120"]) == 1
    steps = json.loads(capsys.readouterr().out)["steps"]
    (slip,) = (step for step in steps if step["status"] != "proved")
    assert len(steps) == 34 and "T x N by K x N" in slip["reason"]
    assert slip["text"] in path.read_text(encoding="utf-8").splitlines()[slip["line"] - 1]


def test_exactly_the_ill_formed_sample_claims_are_refused(paper_folder):
    for line in (paper_folder / "claims/sample.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        try:
            read_equation(case["claim"], read_givens(case["given"]))
        except IllFormed:
            assert case["truth"] == "ill-formed", case["id"]
        else:
            assert case["truth"] != "ill-formed", case["id"]
