"""Put what the prover and the search found into the terms of a verdict."""

from dataclasses import replace

import sympy
from flint import fmpq_mat

from rp_teach.checker.decide import Direction, Outcome, Question
from rp_teach.checker.examples.evaluate import Evaluator
from rp_teach.checker.examples.exact import Exact, Undefined, Unknown
from rp_teach.checker.examples.search import Failure, Search
from rp_teach.checker.limits import Meter, TooLarge
from rp_teach.checker.read import to_latex
from rp_teach.checker.report.sentence import Sentence
from rp_teach.checker.report.verdict import EVERY_SIZE, FIXED_SIZES, Example, Verdict
from rp_teach.checker.terms import structure
from rp_teach.checker.terms.claims import Givens
from rp_teach.checker.terms.expr import Expr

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


def _matrices(search: Search, failure: Failure) -> tuple[dict[str, sympy.Matrix], list[str]]:
    """Return every variable's value, the differentials, and the names that bear on the step."""
    point, others = failure.at.point, failure.others
    values = point.values | others.values
    found = {name: _rational(values[name]) for name in search.everything.declarations}
    relevant = list(point.values)
    for conditions, at in (search.conditions, point), (search.aside, others):
        for name in conditions.declarations if conditions.order else ():
            if "constant" in conditions.properties(name):
                continue
            first, *higher = at.motion.get(name, [values[name] * 0])[: conditions.order]
            steps = {f"d{name}": first} | {f"d^{k}{name}": A for k, A in enumerate(higher, 2) if A}
            found |= {key: _rational(A) for key, A in steps.items()}
            relevant += steps if at is point else []
    return found, relevant


def refuted(question: Question, direction: Direction, failure: Failure) -> Verdict:
    point, others, claim = failure.at.point, failure.others, direction.claim
    found, relevant = _matrices(direction.search, failure)
    holds, fails = "The premise", "the conclusion"
    if question.both_ways:
        order = ("first", "second") if claim is question.claim else ("second", "first")
        holds, fails = f"The {order[0]} equation", f"the {order[1]}"
    if failure.missing:
        (A,) = failure.missing.args
        lack = "is zero" if A.is_scalar else "has no inverse"
        finding = f"{holds} holds, but {fails} does not, since ${to_latex(A)}$ {lack}:"
    elif direction.premises:
        finding = f"{holds} holds, but {fails} does not:"
    else:
        finding = "Then the sides differ:"
    at = failure.at
    at.meter = Meter()  # the sides are owed even if time has run out; they are mostly known
    example = Example(
        sizes=dict(sorted((others.sizes | point.sizes).items())),
        matrices=found,
        relevant=(*point.sizes, *relevant),
        values=(_side(at, claim.left), _side(at, claim.right)),
        spans=claim.left.op == "colsp",
        finding=Sentence(finding),
    )
    return Verdict("refuted", example=example)


def _rational(A: fmpq_mat) -> sympy.Matrix:
    entries = [sympy.Rational(int(x.p), int(x.q)) for x in A.entries()]
    return sympy.Matrix(A.nrows(), A.ncols(), entries)


def _exact(value: Exact) -> sympy.Matrix:
    total = sympy.zeros(value.rows, value.cols)
    for monomial, A in value.terms.items():
        total += (
            _rational(A) * sympy.sqrt(monomial.radicand) * sympy.prod(map(sympy.log, monomial.logs))
        )
    return total


def _side(at: Evaluator, side: Expr) -> sympy.Matrix | None:
    try:
        value = at.value(side)
        return _rational(value.span()) if side.op == "colsp" else _exact(value)
    except (Undefined, Unknown, TooLarge):
        return None


def undecided(outcome: Outcome) -> Verdict:
    direction = next((d for d in outcome.directions if not d.proved), None)
    if direction is None:
        return Verdict("undecided", reason=f"Nothing was tried: {outcome.stopped}.")
    search, attempt = direction.search, direction.attempt
    verdict = Verdict("undecided", tried=search.tried)
    if not search.tried:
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
    if attempt and attempt.proved:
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
    remainder = to_latex(attempt.remainder) if attempt and attempt.remainder else ""
    return replace(
        verdict,
        reason=f"Neither a proof nor a counterexample was found{why}.",
        remainder=remainder if len(remainder) <= LONGEST_REMAINDER else "",
    )
