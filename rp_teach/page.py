"""What the site's boxes ask of Python. This module runs in the reader's browser, in a worker."""

import json
from collections.abc import Collection, Sequence
from typing import Any

from rp_teach.checker import check, typeset
from rp_teach.exercises import exercise
from rp_teach.exercises.markup import split_given


def ticked(given: Sequence[str], unticked: Collection[str]) -> list[str]:
    """Return the givens without the hypotheses whose boxes are not ticked."""
    kept = []
    for fixed, hypotheses in map(split_given, given):
        kept += [fixed] * bool(fixed) + [text for text in hypotheses if text not in unticked]
    return kept


def respond(request: str) -> str:
    """Answer one request, JSON to JSON, with a `status` and the `html` to show.

    It has the `text` of a box, and either the number of an `exercise`, or `given` and `unticked`.
    With `preview`, the text is only typeset.
    """
    asked = json.loads(request)
    text, given = asked["text"], ticked(asked.get("given", []), asked.get("unticked", []))
    question = exercise(asked["exercise"]) if "exercise" in asked else None
    if asked.get("preview"):
        return json.dumps({"html": question.preview(text) if question else typeset(text, given)})
    result: Any = question.mark(text) if question else check(text, given)
    return json.dumps({"status": result.status, "html": result._repr_html_()})
