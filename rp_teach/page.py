"""What the site's boxes ask of Python. This module runs in the reader's browser, in a worker."""

import json
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any

from rp_teach.checker import Verdict, check, on_the_site, typeset, work_out
from rp_teach.exercises import exercise
from rp_teach.exercises.feedback import Feedback, Unreadable
from rp_teach.exercises.markup import split_given
from rp_teach.exercises.practice import Practice, from_link, practice


def ticked(given: Sequence[str], unticked: Collection[str]) -> list[str]:
    """Return the givens without the hypotheses whose boxes are not ticked."""
    kept = []
    for fixed, hypotheses in map(split_given, given):
        kept += [fixed] * bool(fixed) + [text for text in hypotheses if text not in unticked]
    return kept


@lru_cache(maxsize=16)
def _statuses(text: str, *given: str) -> list[str]:
    return [step.status for step in check(text, given).steps]


def effect(verdict: Verdict, before: Sequence[str]) -> str:
    """Say what has become of the steps' statuses, now that some hypotheses are gone."""
    for step, status in zip(verdict.steps, before, strict=False):
        if step.status != status:
            name = f"({step.row.label})" if step.row and step.row.label else step.number or 1
            return f"Without what you unticked, step {name} is {step.status}."
    if verdict:
        return "Still proved: no step needs what you unticked, or the rest implies it."
    return "No mark changes without what you unticked."


@lru_cache(maxsize=4)
def _set_exercise(described: str) -> Practice:
    """Return the exercise that has a `topic`, or else the one that a link sets."""
    about = json.loads(described)
    if "topic" in about:
        return practice(about["topic"], about["seed"], about["level"], about.get("rule", ""))
    return from_link(about["given"].splitlines(), about["start"], about["goal"])


def _missed_rule(feedback: Feedback) -> str:
    """Name the rule that a wrong step got wrong, or else the one that was due there."""
    if feedback.verdict is None or feedback.verdict.status not in ("refuted", "ill-formed"):
        return ""
    named = (hint.rule for hint in feedback.verdict.hints)
    return str(next(named, feedback.next.rule if feedback.next else ""))


def _of_exercise(question: Any, asked: dict[str, Any]) -> dict[str, Any]:
    text = asked.get("text", "")
    if asked.get("preview"):
        return {"html": question.preview(text)}
    if asked.get("open"):
        return {
            "html": question.statement_html(),
            "opening": question.opening(),
            "solution": question.steps._repr_html_(),
            "rules": question.steps.rules,
        }
    if asked.get("hint"):
        return {"status": "hint", "html": question.hint(text)._repr_html_()}
    feedback = question.mark(text)
    return {
        "status": feedback.status,
        "html": feedback._repr_html_(),
        "missed": _missed_rule(feedback),
    }


def _of_derivation(asked: dict[str, Any]) -> dict[str, Any]:
    text, given = asked["text"], ticked(asked.get("given", []), asked.get("unticked", []))
    if asked.get("preview"):
        return {"html": typeset(text, given)}
    if (worked := work_out(text, given)) is not None:
        return {"status": "proved" if worked else "undecided", "html": worked._repr_html_()}
    verdict = check(text, given)
    reply = {"status": verdict.status, "html": verdict._repr_html_()}
    if asked.get("unticked"):
        reply["effect"] = effect(verdict, _statuses(text, *ticked(asked["given"], [])))
    return reply


def respond(request: str) -> str:
    """Answer one request, JSON to JSON, with a `status` and the `html` to show.

    It has the `text` of a box, and one of: the number of an `exercise`; an exercise that is `set`;
    `given` and `unticked`. With `preview`, the text is only typeset. With `hint`, the reply is the
    next step. With `open`, it is the question and its solution.
    """
    asked = json.loads(request)
    try:
        if "set" in asked:
            reply = _of_exercise(_set_exercise(json.dumps(asked["set"])), asked)
        elif "exercise" in asked:
            reply = _of_exercise(exercise(asked["exercise"]), asked)
        else:
            reply = _of_derivation(asked)
    except Unreadable as error:
        is_false = error.verdict is not None and error.verdict.status == "refuted"
        shown = Feedback("wrong" if is_false else "unread", str(error), error.verdict)
        reply = {"status": shown.status, "html": shown._repr_html_()}
    return json.dumps({k: on_the_site(x) if isinstance(x, str) else x for k, x in reply.items()})
