"""A verdict as HTML with MathJax formulas, for JupyterLab and for the book.

Styles are inline, and colours inherited or translucent, so that an output looks right by itself,
on a light page or a dark one.
"""

from collections.abc import Sequence
from html import escape

from rp_teach.checker.report import rows, wording
from rp_teach.checker.report.markup import fold, item, line, words, wrapping
from rp_teach.checker.report.result import Result
from rp_teach.checker.report.rows import AMBER, GREEN, RED, Mark
from rp_teach.checker.report.sentence import Sentence

MANY_GIVENS = 6  # more are folded, over a derivation that is proved
_SYMBOLS = {"proved": "\N{CHECK MARK}", "refuted": "\N{BALLOT X}", "ill-formed": "!"}
_SMALL = "font-size:.9em"
_SOURCE = (
    "margin:0 0 0 1em;padding:0;border:0;box-shadow:none;background:none;color:inherit;"
    "white-space:pre-wrap;overflow-wrap:anywhere"
)
_FAULT = f"background:rgba(229,72,77,.25);color:inherit;padding:0;border-bottom:2px solid {RED}"


def mark(step: Result) -> Mark:
    """Red is for an error in the mathematics."""
    is_wrong = step.status == "refuted" or step.cause == "shapes"
    colour = GREEN if step else RED if is_wrong else AMBER
    label = f"{wording.name(step)}: {wording.status(step)}"
    return Mark(_SYMBOLS.get(step.status, "?"), colour, label)


def as_html(verdict: Result) -> str:
    lines = rows.as_html([(step.row or step.text, mark(step)) for step in verdict.steps])
    return box(_givens(verdict), lines, ending(verdict), mark(verdict).colour)


def box(givens: str, lines: str, findings: str, colour: str) -> str:
    frame = (
        f"border-left:3px solid {colour};background-color:rgba(128,128,128,.07);"
        "padding:.4em .7em;margin:.3em 0;line-height:1.5;text-align:left;white-space:normal"
    )
    rule = "border-bottom:1px solid rgba(128,128,128,.25);padding-bottom:.2em;margin-bottom:.2em"
    above = f'<div class="rp-givens" style="{_SMALL};{rule}">{givens}</div>' if givens else ""
    below = f'\n<div style="{_SMALL};margin-top:.2em">{findings}</div>' if findings else ""
    return f'<div class="rp-verdict" style="{frame}">{above}{lines}{below}</div>'


def listed(label: str, items: Sequence[str]) -> str:
    if not items:
        return ""
    entries = [item(words(x) + (";" if k < len(items) else "")) for k, x in enumerate(items, 1)]
    return line((f"<em>{label}:</em>&ensp;" if label else "") + " ".join(entries))


def source(before: str, fault: str = "", after: str = "") -> str:
    marked = f'<mark style="{_FAULT}">{escape(fault)}</mark>' if fault else ""
    return f'<pre style="{_SOURCE}">{escape(before)}{marked}{escape(after)}</pre>'


def _givens(verdict: Result) -> str:
    if verdict.guessed:
        typed = source("\n".join(f"% given {given}" for given in verdict.guessed))
        return listed(wording.GUESSED, verdict.givens) + fold("To paste and change", typed)
    if verdict and len(verdict.givens) > MANY_GIVENS:
        return fold(f"<em>{len(verdict.givens)} givens</em>", listed("", verdict.givens))
    return listed(wording.GIVEN, verdict.givens)


def ending(verdict: Result) -> str:
    """Return the summary, why each bad step is bad, and in a fold what the others rest on."""
    summary, numbered = f"<strong>{escape(wording.summary(verdict))}</strong>", bool(verdict.parts)
    bad = [step for step in verdict.steps if not step]
    failed = "".join(explanation(step, wording.name(step) if numbered else "") for step in bad)
    lemmas = (x for step in verdict.steps if not step.worked for x in step.lemmas)
    grounds = listed(wording.LEMMAS, [*dict.fromkeys(lemmas)])
    grounds += "".join(_grounds(step, numbered) for step in verdict.steps)
    if grounds and not failed:
        findings = fold(summary, grounds)
    else:
        findings = f"<div>{summary}</div>{failed}" + (grounds and fold("Proofs", grounds))
    beside = {x for step in verdict.steps if step.row for x in step.row.conditions}
    findings += listed(wording.CONDITIONS, [x for x in verdict.conditions if x not in beside])
    return findings + "".join(line(words(note)) for note in verdict.notes)


def _formula(latex: str) -> str:
    return line(wrapping(latex), "padding-left:2.5em;text-indent:-1.5em") if latex else ""


def _with_formula(sentence: Sentence, label: str = "") -> str:
    return line(label + words(sentence)) + _formula(sentence.latex)


def _grounds(step: Result, numbered: bool) -> str:
    """Return what a proved step rests on."""
    lines = listed(wording.USED, step.used) + listed(wording.ASSUMED, step.assumed)
    lines += step.worked._repr_html_() if step.worked else "".join(map(_with_formula, step.proof))
    heading = line(f"<strong>{words(wording.name(step))}</strong>", "margin-top:.3em")
    return heading + lines if numbered and lines else lines


def explanation(step: Result, name: str) -> str:
    """Return why a step is not proved, and what would mend it."""
    heading, lines = f"<strong>{words(name)}.</strong> " if name else "", []
    if step.reason or not step.example:
        lines.append(line(f"{heading}{words(step.reason)} {wording.tried(step)}".rstrip()))
    if step.example:
        from rp_teach.checker.report import example_view  # It imports sympy, which is slow.

        lines.append(example_view.as_html(step.example, "" if lines else heading))
    if step.excerpt:
        lines.append(line("<em>As typed:</em>") + source(*step.excerpt))
    if step.remainder:
        lines.append(line(wording.REMAINDER) + _formula(step.remainder))
    lines += [_with_formula(hint, "<strong>Hint.</strong> ") for hint in step.hints]
    return "".join(lines)
