"""The givens that a proof uses, read off its certificate."""

from dataclasses import replace

from rp_teach.checker.kernel.replay import replay
from rp_teach.checker.proving import Attempt
from rp_teach.checker.report.givens import stated
from rp_teach.checker.report.sentence import Sentence
from rp_teach.checker.terms.claims import Givens, Problem
from rp_teach.checker.terms.properties import implied_by, strongest


def _built_in(problem: Problem, attempt: Attempt, name: str, cited: frozenset[str]) -> set[str]:
    """Symmetry is part of a letter, and no step cites it. It is used if replay fails without it."""
    declared = problem.givens.declarations[name]
    for own, weaker in (("symmetric", {"symmetric", "diagonal"}), ("diagonal", {"diagonal"})):
        if own in declared.properties - cited and not declared.variable.is_scalar:
            declarations = problem.givens.declarations | {
                name: replace(declared, properties=declared.properties - weaker)
            }
            if replay(
                replace(problem, givens=replace(problem.givens, declarations=declarations)),
                attempt.certificate,
            ):
                return {"symmetric"} if own == "diagonal" else set()
    return (
        {"symmetric", "diagonal"} & declared.properties
        if not declared.variable.is_scalar
        else set()
    )


def used(problem: Problem, attempt: Attempt) -> list[Sentence]:
    assert attempt.proof
    setting, givens = attempt.proof.setting, problem.givens
    sources = [setting.sources[label] for label in attempt.labels]
    properties = [source.about for source in sources if source.role == "property"]
    variables = {entry[1] for entry in attempt.certificate["symbols"] if entry[0] == "variable"}
    variables |= {e.data for e in problem.claim.difference.walk() if e.op == "variable"}
    moves = any(e.op == "differential" for e in setting.nodes)
    lines = []
    for name, declared in givens.declarations.items():
        if name in variables:
            cited = implied_by(p for p in declared.properties if (name, p) in properties)
            own = cited | _built_in(problem, attempt, name, cited)
            words = ", ".join(
                strongest(own | (declared.properties & {"constant"} if moves else set()))
            )
            for sign in ("positive", "negative"):
                words = words.replace(f"{sign} semidefinite, invertible", f"{sign} definite")
            if declared.variable.is_scalar:
                words = words.replace("positive semidefinite", "nonnegative")
            lines += [Sentence(f"${name}$ : {words}")] if words else []
    abouts = [source.about for source in sources if source.role == "hypothesis"]
    lemmas = {step[1] for step in attempt.certificate["steps"] if step[0] == "lemma"}
    rest = Givens(
        definitions={
            name: d
            for name, d in givens.definitions.items()
            if name in attempt.certificate["opened"]
        },
        hypotheses=tuple(h for h in givens.hypotheses if h in abouts),
        normals=tuple(x for x in givens.normals if x in abouts or "isserlis" in lemmas),
        independent=givens.independent if "independence" in lemmas else (),
        parameters=givens.parameters,
    )
    return [*lines, *stated(rest)]
