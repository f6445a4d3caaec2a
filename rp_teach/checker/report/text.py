"""A verdict as plain text, for terminals, logs and failed assertions."""

from __future__ import annotations

from textwrap import indent
from typing import TYPE_CHECKING

import sympy

from rp_teach.checker.report import wording
from rp_teach.checker.report.sentence import Sentence

if TYPE_CHECKING:
    from rp_teach.checker.report.verdict import Verdict

LONGEST_QUOTE = 400  # characters of a step's own text


def as_text(verdict: Verdict) -> str:
    lines = [f"{verdict.summary}."]
    for step in verdict.steps:
        quoted = " ".join(step.text.split())
        quoted = quoted if len(quoted) <= LONGEST_QUOTE else quoted[:LONGEST_QUOTE] + "..."
        label = f"step {step.number}, {step.status}: " if verdict.parts else ""
        tag = f"   ({step.row.tag})" if step.row and step.row.tag else ""
        lines += [f"  {definition}" for definition in step.row.definitions] if step.row else []
        lines += [f"  {label}{quoted}{tag}"] if label or quoted else []
        lines.append(indent(explanation(step), "    "))
    return "\n".join(filter(None, lines))


def explanation(step: Verdict) -> str:
    """Return the evidence for one step's status."""
    lines = [step.reason, step.place, wording.tried(step)]
    if step.used:
        lines.append(f"{wording.USED}: {'; '.join(step.used)}")
    if step.assumed:
        lines.append(f"{wording.ASSUMED}: {'; '.join(step.assumed)}")
    lines += [f"- {_with_formula(line)}" for line in step.proof]
    if step.example:
        lines.append(", ".join(_stated(*pair, "=") for pair in wording.assignments(step.example)))
        lines.append(step.example.finding)
        for label, value in wording.sides(step.example):
            lines.append("  " + _stated(label, value, "" if step.example.spans else "="))
    if step.remainder:
        lines.append(f"{wording.REMAINDER} {step.remainder}")
    lines += [f"Hint: {_with_formula(hint)}" for hint in step.hints]
    return "\n".join(filter(None, lines))


def _with_formula(sentence: Sentence) -> str:
    return f"{sentence}  {sentence.latex}".rstrip()


def _stated(name: str, A: sympy.Matrix | None, sign: str) -> str:
    if words := wording.stand_in(A):
        return f"{name} {words}"
    assert A is not None
    return " ".join(filter(None, [name, sign, str(A[0] if A.shape == (1, 1) else A.tolist())]))
