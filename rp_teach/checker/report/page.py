"""A verdict as HTML with MathJax formulas, for JupyterLab and for the book.

Styles are inline, and colours inherited or translucent, so that an output looks right by itself,
on a light page or a dark one.
"""

from __future__ import annotations

import re
from html import escape
from typing import TYPE_CHECKING

import sympy

from rp_teach.checker.report import wording
from rp_teach.checker.report.breaking import broken, width
from rp_teach.checker.report.markup import code, is_safe, math, words
from rp_teach.checker.report.sentence import Sentence
from rp_teach.checker.report.text import LONGEST_QUOTE

if TYPE_CHECKING:
    from rp_teach.checker.report.verdict import Example, Verdict

MARKS = {
    "proved": ("\N{CHECK MARK}", "#22944f"),
    "refuted": ("\N{BALLOT X}", "#e5484d"),
    "ill-formed": ("!", "#e5484d"),
    "undecided": ("?", "#bf7d00"),
}
# Widths, in symbols.
SHORT_LEAD = 9  # a longer left side of a chain gets a row of its own
LONG_ROW = 52  # and so does that of a single equation longer than this
WRAP_FROM = 36
_ARROW = re.compile(r"arrow|iff|implie|=>|[⇔⇒⇐⟺⟹⟸]")
_SCROLL = "overflow-x:auto;overflow-y:hidden;white-space:nowrap;padding:.25em 0"


def as_html(verdict: Verdict) -> str:
    colour = MARKS[verdict.status][1]
    summary = f"<strong>{escape(verdict.summary)}</strong>"
    failed = "".join(_explanation(step, bool(verdict.parts)) for step in wording.explained(verdict))
    if grounds := "".join(_grounds(step, bool(verdict.parts)) for step in verdict.steps):
        label = "Givens used and proofs" if failed else summary
        style = "display:list-item;cursor:pointer;font-weight:normal"
        fold = f'<summary style="{style}">{label}</summary>'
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
    rows, indent, arrows = [], "", False
    steps = verdict.steps
    for step, following in zip(steps, [*steps[1:], None], strict=True):
        if step.row is None:
            text = step.text[:LONGEST_QUOTE] + "..." * (len(step.text) > LONGEST_QUOTE)
            rows += [_row(code(text), step)] if text else []
            continue
        rows += [_row(_wrapping("", definition)) for definition in step.row.definitions]
        lead, (first, *continued) = step.row.lead, step.row.tail.split("\n")
        is_arrow = bool(_ARROW.search(step.row.sign))
        arrows = is_arrow or (arrows and not lead)
        start = indent + r"\quad {} " * (arrows and not is_arrow)  # this row rewrites one side
        if lead:
            goes_on = following is not None and following.row and not following.row.lead
            alone = not continued and not goes_on
            short = width(lead) <= SHORT_LEAD and is_safe(lead)
            if "\n" not in lead and (short or (alone and width(lead + first) <= LONG_ROW)):
                start, indent = f"{lead} ", rf"\hphantom{{{lead}}} "
            else:
                opening, *others = lead.split("\n")
                rows.append(_row(_wrapping("", opening)))
                rows += [_row(_wrapping(r"\qquad {} ", line)) for line in others]
                start = indent = r"\quad {} "
        lines = [_wrapping(f"{start}{step.row.sign} ", first)]
        lines += [_wrapping(rf"{indent}\qquad {{}} ", line) for line in continued]
        for k, line in enumerate(lines, 1):
            rows.append(_row(line, step if k == 1 else None, step.row.tag * (k == len(lines))))
    return "".join(rows)


def _wrapping(start: str, latex: str) -> str:
    """Typeset a row. A wide one may wrap at an equals sign or, failing that, between terms."""
    if width(start + latex) <= WRAP_FROM or not is_safe(start + latex):
        return math(start + latex, display=True)
    sides = broken(latex, "=")
    terms = [
        t for side in sides for t in (broken(side, "+-") if width(side) > WRAP_FROM else [side])
    ]
    terms = [start + terms[0], *("{} " + term for term in terms[1:])]
    style = "display:inline-block;text-indent:0;padding:.1em 0"
    pieces = "".join(f'<span style="{style}">{math(term, display=True)}</span>' for term in terms)
    return f'<div style="white-space:normal;padding-left:3em;text-indent:-3em">{pieces}</div>'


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
        f'\n<div style="display:flex;align-items:baseline">{mark}'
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
        shown = wording.stand_in(value) or math(
            _bracketed(value) if example.spans else f"= {_latex(value)}"
        )
        sides.append(_item(f"{label} {shown}"))
    opening = _line(f"{heading}Take&ensp;{' '.join(given)}") if given else ""
    finding = ("" if given else heading) + words(example.finding)
    together = f'<span style="display:inline-block">{" ".join(sides)}</span>'
    return opening + _line(f"{finding}&ensp; {together}")


def _equals(name: str, A: sympy.Matrix) -> str:
    return math(f"{name} = {_latex(A)}")


def _latex(A: sympy.Matrix) -> str:
    return sympy.latex(A[0]) if A.shape == (1, 1) else _bracketed(A)


def _bracketed(A: sympy.Matrix) -> str:
    rows = [" & ".join(sympy.latex(entry) for entry in row) for row in A.tolist()]
    return r"\begin{bmatrix}" + r" \\ ".join(rows) + r"\end{bmatrix}"


def _item(content: str) -> str:
    style = "display:inline-block;white-space:nowrap;margin:.15em .9em .15em 0"
    return f'<span style="{style}">{content}</span>'
