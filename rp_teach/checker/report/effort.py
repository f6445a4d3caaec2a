"""What can be read off a verdict's certificate without replaying it."""

from dataclasses import dataclass

from rp_teach.checker.kernel.lemmas import LEMMAS
from rp_teach.checker.report.verdict import Verdict


@dataclass(frozen=True)
class Effort:
    """How much the proof of a step has to do, beyond multiplying out both sides."""

    opened: frozenset[str]  # the definitions that it opens
    givens: frozenset[str]  # the labels of the properties, hypotheses and premises that it cites
    lemmas: frozenset[str]  # the textbook facts that it cites
    substitutions: int  # how often it uses an equation that it knows


def effort(verdict: Verdict) -> Effort:
    """Measure the certificate of one proved step."""
    proofs = verdict.certificate["directions"]
    steps = [step for proof in proofs for step in proof["steps"]]
    cited = {step[1] for step in steps if step[0] == "given"}
    return Effort(
        frozenset(name for proof in proofs for name in proof["opened"]),
        frozenset(label for label in cited if not label.startswith(("size ", "assumption "))),
        frozenset(step[1] for step in steps if step[0] == "lemma" and LEMMAS[step[1]].source),
        sum(len(step[2]) for step in steps if step[0] == "sum"),
    )
