"""The tutor's public face: `explain`, `next_step` and `work_out`."""

import re
from collections.abc import Iterable
from dataclasses import replace

from rp_teach.checker.api import check, listed
from rp_teach.checker.decide import Question
from rp_teach.checker.elaborate import Display, Step, read_claim
from rp_teach.checker.ends import chains_in
from rp_teach.checker.limits import (
    DEFAULT_TIME_LIMIT,
    OutOfTime,
    deadline_after,
    metered,
    seconds_until,
)
from rp_teach.checker.report.explanation import Explanation, Hint
from rp_teach.checker.report.sentence import Sentence
from rp_teach.checker.syntax.comments import take_comments
from rp_teach.checker.syntax.errors import IllFormed
from rp_teach.checker.tutor.guide import Tutor
from rp_teach.checker.tutor.lines import key, tidy
from rp_teach.checker.tutor.simplest import simplest
from rp_teach.checker.tutor.underlining import Line, printed
from rp_teach.checker.tutor.worked import worked

_REQUEST = re.compile(
    r"\s*(?:(?:find|compute|what is) )?(?:the )?"
    r"(simplify|expand|gradient|derivative|differentiate|differential)\b"
    r"(?: of\b)?[\s:]*(.*?)(?:\s(?:with respect to|w\.?r\.?t\.?|in)\s+(\S+?))?[.?\s]*",
    re.IGNORECASE | re.DOTALL,
)


def explain(
    claim: str, given: Iterable[str] | str = (), time_limit: float = DEFAULT_TIME_LIMIT
) -> Explanation:
    r"""Return worked steps for a claim: a plan, and then one named rule a line.

    The arguments are those of `check`. Of a chain of equations, the two ends are explained.

    Returns:
        An explanation whose ``latex`` is a derivation that `check` proves under the same givens,
        and whose ``rules`` name its steps. It is false if the claim is not proved, or if no steps
        were found. Its ``reason`` then says which.

    Example:
        >>> explain(r"(A B)^\top B = B^\top A^\top B", ["A, B : n x n"]).rules
        ['transpose']
    """
    _require_text(claim=claim)
    deadline, given = deadline_after(time_limit), listed(given)
    verdict = check(claim, given, time_limit / 2, hints=False)
    if not verdict:
        return Explanation(reason=f"{verdict.summary}. `check` shows why.")
    read = read_claim(claim, given)
    supposed = _own_givens(claim, read)

    def accept(draft: Explanation) -> bool:
        latex = replace(draft, supposed=supposed + draft.supposed).latex
        return bool(check(latex, given, seconds_until(deadline), hints=False))

    parts = [worked(question, deadline, accept) for question in _claims(read.steps)]
    whole = Explanation(
        parts[0].plan if len({x.plan for x in parts}) == 1 else "Take the claims in turn.",
        tuple(dict.fromkeys(x for part in parts for x in part.calculations)),
        tuple(dict.fromkeys(x for part in parts for x in part.held)),
        tuple(dict.fromkeys(x for part in parts for x in part.supposed)),
    )
    if all(parts) and (len(parts) == 1 or accept(whole)):
        return replace(whole, supposed=supposed + whole.supposed, assumed=verdict.assumed)
    return Explanation(
        reason="The claim is proved, but the tutor has no steps. `check` has a proof."
    )


def _require_text(**arguments: object) -> None:
    for name, value in arguments.items():
        if not isinstance(value, str):
            raise TypeError(
                f"{name} must be text, such as r'A^\\top B', not {type(value).__name__}."
            )


def _claims(steps: list[Step]) -> list[Question]:
    """Return what a derivation says: of each chain of expressions or of equations, its two ends."""
    steps = [step.rivals[0].step if step.rivals else step for step in steps]
    chains = {links[0]: (links, ends) for links, ends in chains_in(steps) if ends.claim.sign == "="}
    inside = {k for links, _ in chains.values() for k in links[1:]}
    found: list[Question] = []
    for k, question in enumerate(map(Question.of, steps)):
        if k in chains:
            ends = chains[k][1]
            found.append(Question(ends.claim, ends.givens, first=ends.first))
        elif question and found and found[-1].premises and question.premises == (found[-1].claim,):
            found[-1] = replace(question, premises=found[-1].premises, both_ways=False)
        elif question and k not in inside:
            found.append(question)
    return found


def _own_givens(claim: str, read: Display) -> tuple[str, ...]:
    """Return the givens that a claim states itself, or that were guessed for it."""
    comments = [x.text for x in take_comments(claim)[1] if x.kind == "given"]
    last = read.steps[-1]
    defined = [
        x.text for k, x in last.givens.definitions.items() if k not in read.began.definitions
    ]
    return *comments, *read.guessed, *defined, *last.conditions


def next_step(
    line: str, goal: str, given: Iterable[str] | str = (), time_limit: float = DEFAULT_TIME_LIMIT
) -> Hint:
    r"""Return the next step from a line towards a goal. Both are expressions, or both equations.

    Returns:
        A hint with the name of a ``rule``, and in ``latex`` the line that it gives, which has been
        proved to follow. It is false at the goal, or if no way was found, and ``reason`` says why.

    Example:
        >>> next_step("A^{-1} (A B + C)", "B + A^{-1} C", ["A, B, C : n x n"]).rule
        'multiply out'
    """
    _require_text(line=line, goal=goal)
    deadline, given = deadline_after(time_limit), listed(given)
    line = line.strip().removeprefix("=")
    claim = f"{line} \\Rightarrow {goal}" if "=" in goal else f"{line}\n= {goal}"
    try:
        with metered(deadline):
            step = read_claim(claim, given).steps[-1]
    except (IllFormed, OutOfTime):
        step = None
    if step and step.claim and step.claim.sign == "=" and (step.premise or "=" not in goal):
        ends: tuple[Line, Line] = (step.premise, step.claim) if step.premise else step.claim.sides
        hint = Tutor(step.givens).hint(*ends, deadline)
        if hint or (verdict := check(claim, given, seconds_until(deadline), hints=False)):
            return hint
    else:
        verdict = check(claim, given, seconds_until(deadline), hints=False)
    if verdict.status == "refuted":
        lacking = next((x for x in check(claim, given, time_limit).hints if x.givens), "")
        return Hint(reason=Sentence(f"This line does not lead to the goal. {lacking}".strip()))
    return Hint(reason=verdict.reason or "Give two expressions, or two equations.")


def work_out(text: str, given: Iterable[str] | str = ()) -> Explanation | None:
    """Answer "simplify ..." or "find the gradient of ... in X". Return None for any other text."""
    bare, comments = take_comments(text)
    if not (request := _REQUEST.fullmatch(bare.replace("$", " "))) or "=" in bare:
        return None
    verb, formula, variable = request.groups(default="")
    if (verb := verb.lower()) == "differential":
        formula = rf"\mathrm{{d}} ({formula})"
    elif verb not in ("simplify", "expand"):
        if not variable:
            return Explanation(reason="Name the variable: `find the gradient of x^T A x in x`.")
        formula = rf"\nabla_{{{variable}}} ({formula})"
    given = [*listed(given), *(x.text for x in comments if x.kind == "given")]
    verdict = check(f"{formula} = {formula}", given, hints=False)
    if verdict.status == "ill-formed":
        return Explanation(reason=verdict.reason)
    step, given = read_claim(f"{formula} = {formula}", given).steps[0], [*given, *verdict.guessed]
    if step.claim is None:
        return Explanation(reason="This has two readings. Add brackets to choose one.")
    try:
        result = simplest(step.claim.left, step.givens, deadline_after(DEFAULT_TIME_LIMIT))
        if verb == "expand":
            result = [result, *(line for _, line in Tutor(step.givens).onward(result))][-1]
    except ValueError as error:
        return Explanation(reason=str(error))
    if key(tidy(result)) == key(tidy(step.claim.left)):
        return Explanation(reason="The tutor's rules make this no shorter.")
    found = explain(f"{printed(step.claim.left)} = {printed(result)}", given)
    if not found and (claim := check(f"{printed(step.claim.left)} = {printed(result)}", given)):
        return Explanation(
            reason=Sentence(f"It is proved to be ${printed(result)}$, {claim.scope}.")
        )
    return replace(found, supposed=verdict.guessed + found.supposed)
