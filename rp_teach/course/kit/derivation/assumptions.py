"""What an answer takes for granted beyond the question's givens. It earns no credit by that."""

import re
from collections.abc import Sequence

from rp_teach.checker import Expr, Givens, Relation, Step, Verdict, judge_implication, to_latex
from rp_teach.course.kit.derivation.links import SECONDS_A_STEP, Line

_SUPPOSES = re.compile(
    r"(?<!\\)\b(if|when|whenever|provided|assuming|given|write|for(?! (all|any|every|each)))\b",
    re.IGNORECASE,
)
_PARTIAL = ("inverse", "log", "power")  # Operations that may have no value.


def as_reasons(text: str) -> str:
    """Turn each "if ..." into "since ...", which the checker proves from the givens."""
    return _SUPPOSES.sub("since", text)


def unfounded(
    steps: Sequence[Step], verdict: Verdict, start: Line, goal: Line | None
) -> list[tuple[str, ...]]:
    """Return, for each step, LaTeX for the lines that may not exist although the question's do.

    The checker proves a step wherever its inverses exist. So $G^{-1}$ would make a projector $I$.
    """
    ends = (*start, *(goal or ()))
    granted = {node for end in ends for node in end.walk()}
    question = Relation(ends[0], ends[1] if len(ends) > 1 else ends[0])

    def new(side: Expr) -> list[Expr]:
        return [node for node in side.walk() if node.op in _PARTIAL and node not in granted]

    def lacking(side: Expr, givens: Givens) -> bool:
        exists = Relation(side, side)
        found = judge_implication(question, exists, givens, SECONDS_A_STEP, hints=False)
        return found.status == "refuted"

    return [
        tuple(
            rf"{to_latex(side)} \text{{ exists}}"
            for side in _unchecked(step, one)
            if new(side) and lacking(side, step.givens)
        )
        for step, one in zip(steps, verdict.steps, strict=True)
    ]


def _unchecked(step: Step, verdict: Verdict) -> list[Expr]:
    """Return the sides that may have been taken to exist. A premise can show that others do."""
    claim = step.claim if verdict.conditional or step.premise is None else None
    equations = [one for one in (step.premise, *step.also, claim) if one]
    return list(dict.fromkeys(side for one in equations for side in one.sides))
