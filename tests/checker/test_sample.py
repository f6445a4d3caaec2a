"""The reference claims, which come with the paper's folder."""

import json

import pytest
from support import by_sympy

import rp_teach as rp
from rp_teach.checker.read import read_equation, read_givens


@pytest.fixture(scope="module")
def judged(paper_folder):
    lines = (paper_folder / "claims" / "sample.jsonl").read_text(encoding="utf-8").splitlines()
    claims = [json.loads(line) for line in lines]
    return [(case, rp.check(case["claim"], case["given"], time_limit=60)) for case in claims]


def having(judged, truth):
    found = [(case, verdict) for case, verdict in judged if case["truth"] == truth]
    assert found
    return found


def test_every_false_claim_is_refuted_by_an_example_that_sympy_confirms(judged):
    for case, verdict in having(judged, "false"):
        assert verdict.status == "refuted", case["id"]
        givens = read_givens(case["given"])
        by_sympy.assert_refutes(verdict, read_equation(case["claim"], givens), givens)


def test_every_ill_formed_claim_is_reported(judged):
    assert {verdict.status for _, verdict in having(judged, "ill-formed")} == {"ill-formed"}


def test_true_claims_are_proved_and_never_rejected(judged):
    true = having(judged, "true")
    assert {verdict.status for _, verdict in true} <= {"proved", "undecided"}
    assert all(verdict for case, verdict in true if case["topic"] == "appendix")
    others = [bool(verdict) for case, verdict in true if case["topic"] != "appendix"]
    assert sum(others) >= 0.9 * len(others)


def test_every_repair_offered_is_proved_when_typed_in(judged):
    repairs = [(hint.latex, case["given"]) for case, v in judged for hint in v.hints if hint.latex]
    assert len(repairs) > 10
    assert all(rp.check(*repair, time_limit=60) for repair in repairs)
