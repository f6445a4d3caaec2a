"""The words that the views share."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rp_teach.checker.report.verdict import Verdict

LONGEST_QUOTE = 400  # characters of a step's own text
GIVEN, GUESSED, CONDITIONS = "Given", "Guessed givens", "Provided that"
USED, ASSUMED, LEMMAS = "Givens used", "Assumed invertible", "Textbook facts used"
REMAINDER = "Left minus right reduces to"
CAUSES = {
    "shapes": "the shapes clash",
    "undeclared": "a name is not declared",
    "notation": "the notation is not read",
    "ambiguous": "it has two readings",
}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(text: str, longest: int = LONGEST_QUOTE) -> str:
    """Return text on one line. A long one loses its middle, so that both sides of a step show."""
    text = " ".join(text.split())
    half = longest // 2
    return text if len(text) <= longest else f"{text[:half]} ... {text[-half:]}"


def status(step: Verdict) -> str:
    """Return the status, and the cause if it has one."""
    return f"{step.status} ({CAUSES[step.cause]})" if step.cause else step.status


def name(step: Verdict) -> str:
    """Call a step by its author's label, or else by its number."""
    return f"Step ({step.row.label})" if step.row and step.row.label else f"Step {step.number}"


def tried(verdict: Verdict) -> str:
    """Say what the search has shown about an undecided step."""
    if verdict.status != "undecided" or not verdict.tried:
        return ""
    return f"It holds in the {counted(verdict.tried, 'exact example')} tried, which is no proof."
