"""Hints for a step whose shapes clash. It has no expression, so its text is what gets changed."""

import re
import time
from collections.abc import Iterator
from itertools import islice

from rp_teach.checker.decide import Question, constrained_gradient, decide
from rp_teach.checker.read import Step, read_derivation
from rp_teach.checker.report.sentence import Sentence

MAX_READINGS = 60
MAX_PROOFS = 6
LONGEST_STEP = 600  # characters

_TRANSPOSE = (
    r"(?:\^\s*(?:\\top\b|\\intercal\b|T|\{\s*(?:\\\w+\s*\{?\s*T\s*\}?|\\top|\\intercal|T)\s*\})|')"
)
_GREEK = r"\\(?i:alpha|beta|gamma|delta|theta|lambda|mu|xi|pi|sigma|phi|psi|omega)(?![A-Za-z])"
_SUBSCRIPT = r"(?:_(?:\{[^{}]*\}|\\[A-Za-z]+|\w))?"
_NAME = rf"(?:\\(?:hat|tilde|bar|mathbf|boldsymbol)\s*\{{[^{{}}]*\}}|{_GREEK}|[^\W\d_]){_SUBSCRIPT}"
# Words and commands come last, so that their letters are passed over and not taken for names.
_PIECE = re.compile(
    rf"(?P<word>\\(?:operatorname|text|mathrm)\s*\{{[^{{}}]*\}})"
    rf"|(?P<body>{_NAME}|[)\]])(?P<transpose>{_TRANSPOSE})?|\\[A-Za-z]+"
)


def hints_for_shapes(step: Step, deadline: float) -> tuple[Sentence, ...]:
    if len(step.text) > LONGEST_STEP:
        return ()
    proofs = 0
    for text, words in islice(_changes(step.text), MAX_READINGS):
        if time.monotonic() > deadline or proofs == MAX_PROOFS:
            break
        read, *others = read_derivation(text, step.givens)
        question = Question.of(read)
        if others or question is None or constrained_gradient(question):
            continue
        if question.claim.left == question.claim.right:
            continue
        outcome = decide(question, deadline, briefly=True)
        if outcome.proved:
            return (Sentence(f"{words}, and it is true:", question.latex),)
        proofs += not outcome.refuted
    return ()


def _changes(text: str) -> Iterator[tuple[str, str]]:
    """Yield changed texts, the likeliest slips first, and later places before earlier ones."""
    pieces = [match for match in _PIECE.finditer(text) if match["body"]][::-1]
    for m in pieces:
        if m["transpose"]:
            yield text[: m.end("body")] + " " + text[m.end() :], "Drop a transpose"
        elif re.fullmatch(r"I_.+", m["body"]):
            yield (
                text[: m.start()] + "I " + text[m.end() :],
                "Change the size of an identity matrix",
            )
    for m in pieces:
        if not m["transpose"] and not text[m.end() :].lstrip().startswith("^"):
            yield text[: m.end()] + r"^\top " + text[m.end() :], "Add a transpose"
    names = [m for m in pieces if m["body"] not in ")]"]
    for b, a in zip(names, names[1:], strict=False):
        between = text[a.end() : b.start()]
        if between.strip() in ("", r"\otimes"):
            swapped = f"{text[: a.start()]} {b[0]} {between} {a[0]} {text[b.end() :]}"
            yield swapped, "Swap the order of factors"
