"""A verdict as HTML with MathJax formulas, for JupyterLab and for the book.

Styles are inline, and colours inherited or translucent, so that an output looks right by itself,
on a light page or a dark one.
"""

from __future__ import annotations

import re
from html import escape
from typing import TYPE_CHECKING

import sympy

from rp_teach.checker.sentence import Sentence
from rp_teach.checker.views import wording
from rp_teach.checker.views.markup import code, is_safe, math, words
from rp_teach.checker.views.text import LONGEST_QUOTE

if TYPE_CHECKING:
    from rp_teach.checker.verdict import Example, Verdict

MARKS = {
    "proved": ("\N{CHECK MARK}", "#22944f"),
    "refuted": ("\N{BALLOT X}", "#e5484d"),
    "ill-formed": ("!", "#e5484d"),
    "undecided": ("?", "#bf7d00"),
}
SHORT_LEAD = 9  # symbols; a longer left side of a chain gets a row of its own
_SCROLL = "overflow-x:auto;overflow-y:hidden;white-space:nowrap;padding:.25em 0"


def as_html(verdict: Verdict) -> str:
    colour = MARKS[verdict.status][1]
    summary = f"<strong>{escape(verdict.summary)}</strong>"
    failed = "".join(_explanation(step, bool(verdict.parts)) for step in wording.explained(verdict))
    if grounds := "".join(_grounds(step, bool(verdict.parts)) for step in verdict.steps):
        label = "Givens used and proofs" if failed else summary
        fold = f'<summary style="cursor:pointer;font-weight:normal">{label}</summary>'
        grounds = f'<details style="margin:0">{fold}{grounds}</details>'
    ending = f"<div>{summary}</div>{failed}{grounds}" if failed or not grounds else grounds
    frame = (
        f"border-left:3px solid {colour};background-color:rgba(128,128,128,.07);"
        "padding:.4em .7em;margin:.3em 0;line-height:1.5;text-align:left"
    )
    return (
        f'<div class="rp-verdict" style="{frame}">{_rows(verdict)}\n'
        f'<div style="font-size:.9em;margin-top:.2em">{ending}</div></div>'
    )


def _rows(verdict: Verdict) -> str:
    """Lay out the derivation's own lines, with their signs under one another."""
    rows, indent = [], ""
    steps = verdict.steps
    for step, following in zip(steps, [*steps[1:], None], strict=True):
        if step.row is None:
            text = step.text[:LONGEST_QUOTE] + "..." * (len(step.text) > LONGEST_QUOTE)
            rows += [_row(code(text), step)] if text else []
            continue
        lead, (first, *continued) = step.row.lead, step.row.tail.split("\n")
        start = indent
        if lead:
            alone = not continued and not (following and following.row and not following.row.lead)
            short = _width(lead) <= SHORT_LEAD and is_safe(lead)
            if short or (alone and "\n" not in lead and _width(lead + first) <= 6 * SHORT_LEAD):
                start, indent = lead + " ", rf"\hphantom{{{lead}}} "
            else:
                opening, *others = lead.split("\n")
                rows.append(_row(math(opening, display=True)))
                rows += [_row(math(rf"\qquad {{}} {line}", display=True)) for line in others]
                start = indent = r"\quad {} "
        lines = [f"{start}{step.row.sign} {first}"]
        lines += [rf"{indent}\qquad {{}} {line}" for line in continued]
        for k, line in enumerate(lines, 1):
            tag = step.row.tag if k == len(lines) else ""
            rows.append(_row(math(line, display=True), step if k == 1 else None, tag))
    return "".join(rows)


def _width(latex: str) -> int:
    """Count the symbols that a formula shows, roughly."""
    unseen = r"\\(left|right|[bB]igg?[lr]?|operatorname|math\w+|text|tilde|bar|hat|frac)\b|[{}^_\s]"
    return len(re.sub(r"\\[A-Za-z]+|\\.", "x", re.sub(unseen, "", latex)))


def _row(content: str, step: Verdict | None = None, tag: str = "") -> str:
    mark = '<span style="flex:0 0 1.5em"></span>'
    if step is not None:
        symbol, colour = MARKS[step.status]
        label = f"Step {step.number}: {step.status}"
        mark = (
            f'<span role="img" aria-label="{label}" title="{label}" '
            f'style="flex:0 0 1.5em;font-weight:bold;color:{colour}">{symbol}</span>'
        )
    number = f'<span style="padding-left:.6em">({words(tag)})</span>' if tag else ""
    return (
        f'\n<div style="display:flex;align-items:center">{mark}'
        f'<div class="rp-row" style="flex:1 1 0;width:0;{_SCROLL}">{content}</div>{number}</div>'
    )


def _line(content: str) -> str:
    return f'\n<div class="rp-row" style="margin-top:.2em;overflow-x:auto">{content}</div>'


def _formula(latex: str) -> str:
    style = f"margin-left:1em;{_SCROLL}"
    return f'<div class="rp-row" style="{style}">{math(latex)}</div>' if latex else ""


def _with_formula(sentence: Sentence, label: str = "") -> str:
    return _line(label + words(sentence)) + _formula(sentence.latex)


def _grounds(step: Verdict, numbered: bool) -> str:
    """Return what a proved step rests on."""
    lines = [
        _line(f"<em>{label}:</em> " + ";&ensp; ".join(map(words, items)))
        for label, items in ((wording.USED, step.used), (wording.ASSUMED, step.assumed))
        if items
    ]
    lines += map(_with_formula, step.proof)
    heading = _line(f"<strong>Step {step.number}</strong>") if numbered and lines else ""
    return heading + "".join(lines)


def _explanation(step: Verdict, numbered: bool) -> str:
    """Return why a step is not proved, and what would mend it."""
    heading = f"<strong>Step {step.number}.</strong> " if numbered else ""
    if step.example:
        lines = [_example(step.example, heading)]
    else:
        lines = [_line(f"{heading}{words(step.reason)} {wording.tried(step)}".rstrip())]
    if step.place:
        plain = "margin:0;border:0;background:none;color:inherit;white-space:pre;line-height:1.2"
        lines.append(f'<pre style="{_SCROLL};{plain}">{escape(step.place)}</pre>')
    if step.remainder:
        lines.append(_line(wording.REMAINDER) + _formula(step.remainder))
    lines += [_with_formula(hint, "<strong>Hint.</strong> ") for hint in step.hints]
    return "".join(lines)


def _example(example: Example, heading: str) -> str:
    given = [
        _item(math(name) + " " + phrase if (phrase := wording.stand_in(A)) else _equals(name, A))
        for name, A in wording.assignments(example)
    ]
    sides = []
    for label, value in wording.sides(example):
        shown = wording.stand_in(value) or math(("" if example.spans else "= ") + _latex(value))
        sides.append(_item(f"{label} {shown}"))
    opening = _line(f"{heading}Take&ensp;{' '.join(given)}") if given else ""
    finding = ("" if given else heading) + words(example.finding)
    return opening + _line(f"{finding}&ensp; {' '.join(sides)}")


def _equals(name: str, A: sympy.Matrix) -> str:
    return math(f"{name} = {_latex(A)}")


def _latex(A: sympy.Matrix) -> str:
    if A.shape == (1, 1):
        return sympy.latex(A[0])
    rows = [" & ".join(sympy.latex(entry) for entry in row) for row in A.tolist()]
    return r"\begin{bmatrix}" + r" \\ ".join(rows) + r"\end{bmatrix}"


def _item(content: str) -> str:
    style = "display:inline-block;white-space:nowrap;margin:.15em .9em .15em 0"
    return f'<span style="{style}">{content}</span>'
