"""Evidence is worked out when it is asked for, once, and comes out the same in any order."""

import copy
import itertools
import json
import pickle
import subprocess
import sys
import time
from collections import Counter
from dataclasses import FrozenInstanceError, replace
from functools import partial

import pytest

import rp_teach as rp
from rp_teach.checker import judge, replay
from rp_teach.checker.kernel.problem import Sequent
from rp_teach.checker.report import evidence
from rp_teach.checker.tactics.strategies import Prover

check = partial(rp.check, time_limit=120)  # a busy machine must not change a verdict
GIVEN = ["A, B : n x n", "M := A + B"]
TRUE, FALSE = "(M M)' = M' M'", "(AB)' = A'B'"
CHAIN = "(M M)' = M' M' = M M' = M M'"
LAZY = ("givens", "used", "proof", "lemmas", "certificate", "example", "hints")


@pytest.fixture
def calls(monkeypatch):
    """Count the calls of each costly part."""
    counts = Counter()

    def count(owner, name):
        function = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a: counts.update([name]) or function(*a))

    for name in "shrink", "render_proof", "used":
        count(evidence, name)
    count(judge, "hints_for_refuted")
    count(Prover, "shorter")
    return counts


@pytest.mark.parametrize("claim", [TRUE, FALSE, CHAIN])
def test_a_status_and_a_changed_copy_need_no_evidence(calls, claim):
    verdict = check(claim, GIVEN)
    changed = replace(verdict, status="undecided", reason="why", hints=("h",), notes=("n",))
    assert verdict.summary and verdict.status != changed.status
    assert (changed.reason, changed.hints, changed.notes) == ("why", ("h",), ("n",))
    assert not calls
    assert (changed.example, changed.proof) == (verdict.example, verdict.proof)
    assert "h" not in verdict.hints


@pytest.mark.parametrize(
    "claim, parts",
    [(TRUE, ["shorter", "render_proof", "used"]), (FALSE, ["shrink", "hints_for_refuted"])],
)
def test_each_part_is_computed_once_for_all_views_and_copies(calls, claim, parts):
    verdict = check(claim, GIVEN)
    for shown in verdict, replace(verdict, line=7):
        assert str(shown) and shown._repr_html_() and json.dumps(shown.to_dict())
    assert calls == Counter(parts)


@pytest.mark.parametrize("claim", [TRUE, FALSE, CHAIN])
def test_the_order_of_asking_changes_nothing(claim):
    forwards, backwards = check(claim, GIVEN), check(claim, GIVEN)
    found = [getattr(forwards, name) for name in LAZY]
    assert found[::-1] == [getattr(backwards, name) for name in reversed(LAZY)]
    assert forwards == backwards and str(forwards) == str(backwards)


@pytest.mark.parametrize("claim", [TRUE, FALSE, CHAIN])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_verdict_that_was_never_shown_can_be_stored(claim, clone):
    stored, fresh = clone(check(claim, GIVEN)), check(claim, GIVEN)
    assert stored.to_dict() == fresh.to_dict() and stored._repr_html_() == fresh._repr_html_()


def test_evidence_cannot_be_assigned():
    with pytest.raises(FrozenInstanceError):
        check(FALSE, GIVEN).hints = ()


def test_evidence_is_complete_however_late_it_is_asked_for(monkeypatch):
    expected = [str(check(claim, GIVEN)) for claim in (TRUE, FALSE)]
    proved, refuted = check(TRUE, GIVEN), check(FALSE, GIVEN)
    tomorrow = time.monotonic() + 86_400
    monkeypatch.setattr(time, "monotonic", lambda: tomorrow)
    assert [str(proved), str(refuted)] == expected
    assert refuted.hints and not opened(proved)


def test_evidence_that_runs_out_of_time_is_plainer_but_still_right(monkeypatch):
    proved, refuted = check(TRUE, GIVEN), check(FALSE, GIVEN)
    monkeypatch.setattr(time, "monotonic", itertools.count(0, 1_000).__next__)
    A, B = refuted.counterexample["A"], refuted.counterexample["B"]
    assert A * B != B * A and not refuted.hints
    assert opened(proved) == {"M"} and replay(TRUE, GIVEN, proved.certificate)
    assert str(proved).startswith("Proved")


def test_the_searches_and_the_replays_of_a_proof_share_one_sequent(monkeypatch):
    built, build = [], Sequent.__init__
    monkeypatch.setattr(Sequent, "__init__", lambda *a: built.append(a) or build(*a))
    assert check(TRUE, GIVEN).certificate and len(built) == 1


def test_only_an_example_needs_sympy():
    script = """
import sys
from rp_teach.checker import judge_equation, read_equation, read_givens
givens = read_givens(["A, B : n x n"])
true, false = (judge_equation(read_equation(x, givens), givens, 120) for x in sys.argv[1:])
str(true), true._repr_html_()
print(true.status, false.status, "sympy" in sys.modules, bool(false.example))
print("sympy" in sys.modules)
"""
    command = [sys.executable, "-c", script, "(AB)' = B'A'", FALSE]
    assert subprocess.check_output(command, text=True) == "proved refuted False True\nTrue\n"


def opened(verdict):
    return {name for proof in verdict.certificate["directions"] for name in proof["opened"]}
