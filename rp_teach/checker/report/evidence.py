"""Put what the prover and the search found into the terms of a verdict."""

from dataclasses import replace

from rp_teach.checker.decide import Outcome, Question
from rp_teach.checker.read import to_latex
from rp_teach.checker.report.sentence import Sentence
from rp_teach.checker.report.verdict import EVERY_SIZE, FIXED_SIZES, Verdict
from rp_teach.checker.terms import structure
from rp_teach.checker.terms.claims import Givens

LONGEST_REMAINDER = 1_000  # characters


def proved(question: Question, outcome: Outcome) -> Verdict:
    attempts = [direction.attempt for direction in outcome.directions if direction.attempt]
    proof = []
    for k, attempt in enumerate(attempts):
        proof += [Sentence("Backwards:" if k else "Forwards:")] if question.both_ways else []
        proof += [Sentence(step.reason, step.latex) for step in attempt.steps]
        proof += [Sentence(f"Textbook fact: {fact}") for fact in attempt.facts]
    sizes = [size for node in structure.nodes(question.equations) for size in node.shape]
    fixed = any((size.constant or 1) > 1 for size in sizes)
    inverses = [f"${to_latex(A)}$" for attempt in attempts for A in attempt.inverses]
    return Verdict(
        "proved",
        scope=FIXED_SIZES if fixed else EVERY_SIZE,
        conditional=bool(inverses) or structure.contains(question.equations, "log", "sqrt"),
        used=tuple(dict.fromkeys(given for a in attempts for given in _listed(a.used))),
        assumed=tuple(map(Sentence, dict.fromkeys(inverses))),
        proof=tuple(proof),
        tried=min(direction.search.tried for direction in outcome.directions),
    )


def _listed(givens: Givens) -> list[Sentence]:
    declared = [
        f"${name}$ : {declaration.text.rpartition(' : ')[2]}"
        for name, declaration in givens.declarations.items()
    ]
    defined = [f"${name} := {to_latex(e.right)}$" for name, e in givens.definitions.items()]
    supposed = [f"${to_latex(e.left)} = {to_latex(e.right)}$" for e in givens.hypotheses]
    return [Sentence(given) for given in declared + defined + supposed]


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
    if attempt and attempt.proved and direction.unjustified:
        inverses = ", ".join(f"${to_latex(A)}$" for A in direction.unjustified)
        reason = f"The step holds if these are invertible, which was not proved: {inverses}."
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
