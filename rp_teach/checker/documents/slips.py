"""Among the steps that fail under guessed givens, find those that one small edit mends."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from rp_teach.checker.decide import Question, proves
from rp_teach.checker.documents.rows import Judged, consequences, row_above
from rp_teach.checker.documents.scopes import guessed_for
from rp_teach.checker.elaborate import Step, names_in, read_display
from rp_teach.checker.hints.refuted import Mend, mends, missing_givens
from rp_teach.checker.hints.shapes import MAX_READINGS, changed_texts
from rp_teach.checker.limits import OutOfTime, metered
from rp_teach.checker.report.sentence import Sentence
from rp_teach.checker.syntax.errors import IllFormed
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms import structure
from rp_teach.checker.terms.claims import Givens, Relation

SHORT = 7  # distinct parts of a side


def likely_slips(rows: Sequence[Judged], wanted: set[int], deadline: float) -> dict[int, Sentence]:
    """Return the edit for each of the `wanted` steps of a display that is a likely slip."""
    found, explained = dict[int, Sentence](), set[int]()
    with suppress(OutOfTime):
        for k in sorted(wanted):
            if k not in explained and (slip := _slip(rows, k, deadline)):
                found[k], mends_next = slip
                explained |= {k + 1} if mends_next else set()
    return found


def _slip(rows: Sequence[Judged], k: int, deadline: float) -> tuple[Sentence, bool] | None:
    """Return the edit that mends step k, and whether it mends the next step too."""
    step, j = rows[k].step, row_above(rows, k)
    has_neighbour = any(row.verdict for row in rows[max(k - 1, 0) : k + 2])
    if (step.error or _has_collapsed(step)) and (edit := _reshaped(step, deadline)):
        return edit, any(x.step.error or _has_collapsed(x.step) for x in rows[k + 1 : k + 2])
    asked = [step] if j is None else [*consequences(step, rows[j].step)[:1], step]
    after = rows[k + 1].step if rows[k + 1 :] and not rows[k + 1].verdict else None
    for question in filter(None, map(Question.of, asked[: 1 + (not step.premise)])):
        # Inside a chain, the earlier side belongs to the step before.
        found = [
            x for x in mends(question, deadline) if step.lead or x.claim.left == question.claim.left
        ]
        found = [x for x in found if not _has_guessed_size(x, step)]
        found.sort(key=lambda mend: -len(_oblong(step, question, mend)))
        for mend in found:
            if after and _mends_next(step, question, mend, after, deadline):
                return mend.sentence(question), True
        for mend in found:
            # An edit that leaves nothing to prove also "mends" a hypothesis, such as AB = BA.
            is_empty = mend.claim.left == mend.claim.right or mend.claim in question.premises
            is_short = len(structure.inner_first(mend.claim.left)) < SHORT and not has_neighbour
            if is_empty and (is_short or mend.kind in ("order", "inverse")):
                continue
            if mend.kind in ("sign", "factor"):
                return mend.sentence(question), False
            givens = missing_givens(question, deadline)
            unlikely = _not_symmetric(rows[k:], mend) & _oblong(step, question, mend)
            if not givens or any(f"{name} : symmetric" in givens for name in unlikely):
                return mend.sentence(question), False
    return None


def _has_guessed_size(mend: Mend, step: Step) -> bool:
    """Say whether an edit brings in a size letter that the author has not written there."""
    old = set(structure.nodes([step.claim] if step.claim else []))
    new = {x.data for x in structure.nodes([mend.claim]) if x.op == "size" and x not in old}
    return bool(new - names_in(step.text))


def _mends_next(step: Step, question: Question, mend: Mend, after: Step, deadline: float) -> bool:
    """A slip that is not copied into the next line breaks two steps, and one edit mends both."""
    following, (left, right) = Question.of(after), mend.claim.sides
    if following is None or step.claim is None or left != question.claim.left:
        return False
    if following.claim.left == question.claim.right:
        following = following.changed(replace(following.claim, left=right))
    else:
        following = replace(following, premises=(Relation(step.claim.left, right),))
    return following.claim.left != following.claim.right and proves(following, deadline)


def _not_symmetric(rows: Sequence[Judged], mend: Mend) -> set[str]:
    """Name what the author goes on to transpose, or puts in X'X: nobody does if it is symmetric."""
    later = [row.step.claim.right for row in rows if row.step.claim]
    bases = [node.args[0] for node in structure.inner_first(*later) if node.op == "transpose"]
    for node in structure.nodes([mend.claim]):
        pairs = pairwise(node.args) if node.op == "matmul" else ()
        bases += [b for a, b in pairs if a == ex.transpose(b)]
    return {x.data for x in bases if x.op == "variable"}


def _oblong(step: Step, question: Question, mend: Mend) -> set[str]:
    """Name what need not be square once the step is mended. A slip often forces it to be."""
    with suppress(IllFormed):
        if mend.kind in ("transpose", "order"):
            givens = guessed_for(question.changed(mend.claim).latex, _definitions(step))[1]
            return {x for x, d in givens.declarations.items() if len(set(d.variable.shape)) == 2}
    return set()


def _definitions(step: Step) -> list[str]:
    return [definition.text for definition in step.givens.definitions.values()]


def _has_collapsed(step: Step) -> bool:
    """Say whether the guess has had to make a scalar of a matrix, or of something transposed."""
    nodes = list(structure.nodes([step.claim] if step.claim else []))
    scalars = {x for x in nodes if x.op == "variable" and x.is_scalar}
    is_transposed = any(ex.transpose(x) in nodes for x in scalars)
    return is_transposed or any(x.data[0] in "ABCHKMPQRSUVW" for x in scalars)


def _reshaped(step: Step, deadline: float) -> Sentence | None:
    """Mend a step that no shapes fit, or only scalars. Each changed text gets its own guess.

    If the step does fit other shapes than those in force, the changed texts keep these.
    """

    def read(text: str, givens: Givens | None = None) -> Step:
        with metered(deadline):
            return read_display(text, givens or guessed_for(text, _definitions(step))[1]).steps[-1]

    def fits(step: Step) -> bool:
        return not (step.error or _has_collapsed(step))

    if step.sign != "=" or (step.error and not step.error.shapes):
        return None
    with suppress(IllFormed, IndexError):
        kept = step.givens if fits(read(step.text)) else None
        if kept and not step.error:
            return None
        # Inside a chain, the earlier side belongs to the step before. Elsewhere it comes last.
        edits, tail = list(changed_texts(step)), " ".join(step.tail.split())
        later = [x for x in edits if not x[0].endswith(tail)]
        earlier = [x for x in edits if x[0].endswith(tail) and step.lead]
        for text, words, place in (later + earlier)[:MAX_READINGS]:
            changed = read(text, kept)
            question = Question.of(changed) if fits(changed) else None
            if question and len(set(question.claim.sides)) == 2 and proves(question, deadline):
                return Sentence(f"{words}: true with {place}.", changed.text)
    return None
