"""Put what the prover and the search found into the terms of a verdict."""

from dataclasses import replace

from rp_teach.checker.decide import Outcome, Question
from rp_teach.checker.read import to_latex
from rp_teach.checker.report.proof import told
from rp_teach.checker.report.sentence import Sentence
from rp_teach.checker.report.used import used
from rp_teach.checker.report.verdict import EVERY_SIZE, FIXED_SIZES, Verdict
from rp_teach.checker.tactics.readback import with_index_letters
from rp_teach.checker.terms import structure
from rp_teach.checker.terms.claims import Relation

LONGEST_REMAINDER = 1_000  # characters


def proved(question: Question, outcome: Outcome) -> Verdict:
    proof, givens, lemmas, assumed, certificates = [], [], [], [], []
    for k, direction in enumerate(outcome.directions):
        attempt = direction.attempt
        assert attempt and attempt.proof
        proof += [Sentence("Backwards:" if k else "Forwards:")] if question.both_ways else []
        lines, names = told(attempt.proof, attempt.certificate)
        proof += lines
        givens += used(direction.problem, attempt)
        lemmas += names
        assumed += attempt.assumed
        certificates.append(attempt.certificate)
    sizes = [size for node in structure.nodes(question.equations) for size in node.shape]
    fixed = any((size.constant or 1) > 1 for size in sizes)
    return Verdict(
        "proved",
        scope=FIXED_SIZES if fixed else EVERY_SIZE,
        conditional=bool(assumed),
        used=tuple(dict.fromkeys(givens)),
        assumed=tuple(dict.fromkeys(Sentence(_inverted(c)) for c in assumed if c.sign == "!=")),
        conditions=tuple(dict.fromkeys(Sentence(_needed(c)) for c in assumed if c.sign != "!=")),
        proof=tuple(proof),
        lemmas=tuple(dict.fromkeys(lemmas)),
        certificate={"directions": certificates},
        tried=min(direction.search.tried for direction in outcome.directions),
    )


def _inverted(condition: Relation) -> str:
    a = condition.left
    return f"${to_latex(with_index_letters(a.args[0] if a.op == 'det' else a))}$"


def _needed(condition: Relation) -> str:
    if condition.sign == "!=":
        return _inverted(condition) + (
            " is invertible" if condition.left.op == "det" else " is not 0"
        )
    a = with_index_letters(condition.right)
    signs = {"<": (">", r"\succ"), "<=": (r"\ge", r"\succeq")}[condition.sign]
    return f"${to_latex(a)} {signs[not a.is_scalar]} 0$"


def undecided(outcome: Outcome) -> Verdict:
    direction = next((d for d in outcome.directions if not d.proved), None)
    if direction is None:
        return Verdict("undecided", reason=f"Nothing was tried: {outcome.stopped}.")
    search, attempt = direction.search, direction.attempt
    verdict = Verdict("undecided", tried=search.tried)
    if not search.witnessed:
        if obstacle := outcome.stopped or search.obstacle * (search.met or not search.unmet):
            cause = f"No example could be evaluated: {obstacle}."
        elif search.met:
            cause = (
                "No example was found at which both sides are defined. "
                "Perhaps an inverse, a root or a logarithm never exists."
            )
        else:
            what = "the givens and the equation assumed" if direction.premises else "the givens"
            cause = f"No example was found that meets {what}. Perhaps nothing can."
        if direction.derived:
            cause += " The algebra goes through, but without an example that proves nothing."
        return replace(verdict, reason=cause)
    if attempt and attempt.unproved:
        missing = "; ".join(map(_needed, attempt.unproved))
        reason = f"The step holds under a condition that was not proved: {missing}."
        return replace(verdict, reason=Sentence(reason))
    why = outcome.stopped or (attempt.reason.rstrip(".") if attempt else "")
    why = f": {why[0].lower()}{why[1:]}" if why else ""
    if direction.may_differentiate:
        why += (
            ". The equation assumed was taken to hold at one point only; "
            "if it holds as the variables move, state it as a given"
        )
    if search.close and not search.tried:
        why += f". In {search.close:,} examples the sides were too close to tell apart"
    remainder = to_latex(attempt.remainder) if attempt and attempt.remainder else ""
    return replace(
        verdict,
        reason=f"Neither a proof nor a counterexample was found{why}.",
        remainder=remainder if len(remainder) <= LONGEST_REMAINDER else "",
    )
