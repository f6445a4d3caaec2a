"""A replayed certificate, rendered as numbered lines that a reader can check."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from rp_teach.checker.kernel.forms import Form
from rp_teach.checker.kernel.judgements import Judgement
from rp_teach.checker.kernel.lemmas import LEMMAS
from rp_teach.checker.kernel.scalars import Scalar, monomial, total
from rp_teach.checker.limits import GiveUp, metered
from rp_teach.checker.printing import to_latex
from rp_teach.checker.proving import Attempt
from rp_teach.checker.report.blocks import as_blocks
from rp_teach.checker.report.rules import rules_in
from rp_teach.checker.report.sentence import Sentence
from rp_teach.checker.tactics.readback import Unwritable, Writer, chain, multiple
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.expr import Expr

_MOST_TERMS = 32
_MOST_SUMMANDS = 5
_MOST_LINES = 24
_WORK = 200_000
_OF_MATRICES = ("one_sided_inverse", "invertible_factor", "full_column_rank", "definite_sum")
_PREDICATES = {  # of a scalar, and of a matrix
    "nonnegative": (r"\ge 0", r"\succeq 0"),
    "invertible": (r"\neq 0", r"\text{ is invertible}"),
}
_ROLES = {
    "property": "Given.",
    "hypothesis": "Given.",
    "premise": "The line that is assumed.",
    "size": "A size is at least 1.",
    "assumption": "Assumed, so that both sides exist.",
    "generic": "Assumed, so that both sides exist. It fails at most on a negligible set.",
    "limit": "This holds almost everywhere. Both sides are continuous, so limits give the rest.",
}


def render_proof(attempt: Attempt, deadline: float) -> list[Sentence]:
    """Return the lines of a proof, or none if they pass a limit or have no written form."""
    with suppress(GiveUp, Unwritable), metered(deadline, _WORK):
        return list(_Renderer(attempt).lines())
    return []


def lemma_names(attempt: Attempt) -> list[Sentence]:
    """Return the names of the textbook facts that a proof cites."""
    return _Renderer(attempt).lemma_names()


def _numbers(lines: list[int]) -> str:
    names = [f"[{k}]" for k in sorted(lines)]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


class _Renderer:
    def __init__(self, attempt: Attempt) -> None:
        proof, certificate = attempt.proof, attempt.certificate
        assert proof is not None
        self.proof, self.setting, self.steps = proof, proof.setting, certificate["steps"]
        self.claim, self.opened = proof.setting.problem.claim, certificate["opened"]
        self.goals = self.setting.judgements(self.claim)
        self.ends = [proof.judgements.index(goal) for goal in self.goals]
        self.supporting = self._supporting(self.ends)
        self.writer, self.shown = Writer(proof.algebra), set[Expr]()

    def _expr(self, a: Form) -> Expr | None:
        short = sum(len(c.above) for c in a.terms.values()) <= _MOST_TERMS
        e = self.writer.write(a) if short else None
        if e is not None:
            e = as_blocks(e, self.writer.glossary, self.setting.problem)
            self.shown.update(e.walk())
        return e

    def _latex(self, a: Form) -> str:
        e = self._expr(a)
        return to_latex(e) if e else ""

    def _statement(self, judgement: Judgement) -> str:
        kind, a = judgement
        if kind != "zero":
            return (shown := self._latex(a)) and f"{shown} {_PREDICATES[kind][bool(a.legs)]}"
        if a.legs:
            plus = a.with_terms((t, c) for t, c in a.terms.items() if c.terms()[0][1] > 0)
        else:
            plus = a.algebra.scalar(_positive_part(a.value))
        sides = [plus, plus - a] if plus else [-a, plus]
        texts = [self._latex(side) if side else "0" for side in sides]
        return " = ".join(texts) if all(texts) and texts[0] != texts[1] else ""

    def lines(self) -> Iterator[Sentence]:
        body = list(self._expansions())
        if any(goal.form or goal.kind != "zero" for goal in self.goals):
            body += self._argument()
        for e, symbol in list(self.writer.glossary.items()):
            if e in self.shown:
                yield self._introduce(e, symbol.key)
        yield from body

    def _introduce(self, e: Expr, key: tuple[Any, ...]) -> Sentence:
        match key:
            case "null", a:
                words = f"Let ${e.data}$ project orthogonally onto the null space of this matrix."
                return Sentence(words, self._latex(a))
            case "injection", offset, length, _:
                first, last = (offset + offset.of(1)).written(" "), (offset + length).written(" ")
                return Sentence(f"Let ${e.data}$ be columns ${first}$ to ${last}$ of the identity.")
        name = "d" * key[2] + key[1]
        return Sentence(f"Let ${e.data}$ hold all the entries of ${name}$, side by side.")

    def _expansions(self) -> Iterator[Sentence]:
        """Say how each side is multiplied out, without ever writing the claim itself."""
        claim, setting = self.claim, self.setting
        if self.opened:
            names = ", ".join(f"${name}$" for name in self.opened)
            noun = "definitions" if len(self.opened) > 1 else "definition"
            yield Sentence(f"Put in the {noun} of {names}.")
        if claim.left.op == "colsp":
            yield Sentence(
                r"A column space is the orthogonal complement of the null space of the transpose, "
                "so compare those."
            )
            return
        yield from map(Sentence, rules_in(claim.sides, self.opened))
        forms = [self.proof.algebra.form(setting.calculus.worked_out(side)) for side in claim.sides]
        if claim.sign == "=" and not self.goals[0].form:
            shown = self._latex(forms[0])
            end = ":" if shown else "."
            yield Sentence(f"Multiplied out, both sides have the same terms{end}", shown)
            return
        is_mirrored = setting.problem.first == claim.right  # a \ge b is kept as b \le a
        pairs = list(zip(claim.sides, forms, strict=True))[:: -1 if is_mirrored else 1]
        for name, (side, form) in zip(("left", "right"), pairs, strict=True):
            if (shown := self._latex(form)) and shown != to_latex(side) and form:
                yield Sentence(f"Multiplied out, the {name} side is:", shown)

    def _premises(self, step: list[Any]) -> list[int]:
        if step[0] == "sum":
            return [summand[0] for summand in step[2]]
        return step[3] if step[0] == "lemma" else []

    def _supporting(self, ends: list[int]) -> list[int]:
        """List the steps that the claim rests on. The others show that its sides exist."""
        needed = set(ends)
        for k in reversed(range(len(self.steps))):
            if k in needed:
                needed.update(self._premises(self.steps[k]))
        return sorted(needed)

    def lemma_names(self) -> list[Sentence]:
        cited = (LEMMAS[self.steps[k][1]].statement for k in self.supporting if self._source(k))
        titles = (text.partition(": ")[0].partition(". ")[0].rstrip(".") for text in cited)
        return list(map(Sentence, dict.fromkeys(titles)))

    def _argument(self) -> list[Sentence]:
        judgements, ends, steps = self.proof.judgements, self.ends, self.steps
        shown = [k for k in self.supporting if k in ends or not self._is_routine(k)]
        if len(shown) > _MOST_LINES:  # Keep only the givens, the textbook facts and the conclusion.
            shown = [k for k in shown if k in ends or steps[k][0] == "given" or self._source(k)]
        if len(shown) > 2 * _MOST_LINES:  # Keep only the last use of each lemma.
            shown = list({steps[k][1] if steps[k][0] == "lemma" else k: k for k in shown}.values())
        lines: list[Sentence] = []
        cited: list[list[int]] = []  # for each step, the lines that stand for it
        for k, step in enumerate(self.steps):
            cited.append(list(dict.fromkeys(n for p in self._premises(step) for n in cited[p])))
            if k not in shown:
                continue
            words, formula = self._line(step, judgements[k], cited[k], k in ends)
            if formula or (words and (k in ends or self._source(k))):
                number = "" if k == max(ends) else f"[{len(lines) + 1}] "
                lines.append(Sentence(number + words, formula))
                cited[k] = [len(lines)]
        return lines

    def _source(self, k: int) -> str:
        """Return the book that a step cites. None is needed to say that a scalar is not zero."""
        kind, form = self.proof.judgements[k]
        plain = kind == "invertible" and not form.legs and self.steps[k][1] in _OF_MATRICES
        return LEMMAS[self.steps[k][1]].source if self.steps[k][0] == "lemma" and not plain else ""

    def _is_routine(self, k: int) -> bool:
        """Tell whether a step is bookkeeping that a reader would not write down."""
        rule, name, *data = self.steps[k]
        if rule == "given":
            return self.setting.sources[name].role == "size"
        if rule == "sum":
            return not data[0] or _only_rearranges(data[0])
        if name in ("block_product", "blocks_cover"):
            return True
        routine = self.proof.judgements[k].kind != "zero" or name == "congruence"
        return self._is_division(k) or (routine and not self._source(k))

    def _is_division(self, k: int) -> bool:
        """Tell whether a step only says that c times 1/c is 1."""
        return self.steps[k][1] == "right_inverse" and not self.proof.judgements[k].form.legs

    def _line(
        self, step: list[Any], judgement: Judgement, cited: list[int], last: bool
    ) -> tuple[str, str]:
        """Return the words and the formula for a step. The last has no formula: it is the claim."""
        last = last and self.claim.left.op != "colsp"
        shown = "" if last else self._statement(judgement)
        if step[0] == "given":
            moved = step[1].partition(" ")[0] in ("d", "dd")
            role = self.setting.sources[step[1]].role
            words = "Differentiate a given." if moved else _ROLES[role]
            return f"The claim only rearranges what is known. {words}" if last else words, shown
        if step[1] == "restate":
            return f"Put {_numbers(cited)} together." if cited else "The two are equal.", shown
        if step[0] == "lemma":
            return LEMMAS[step[1]].statement + (f" Use {_numbers(cited)}." if cited else ""), shown
        if not last:
            return f"Combine {_numbers(cited)}." if cited else "Multiply out.", shown
        by = f" by {_numbers(cited)}" if cited else ""
        if combination := self._combination(step[2]):
            words = f"The difference of the sides can be written thus, and each term is zero{by}."
            return words, combination
        return f"The difference of the sides is a sum of multiples of what is zero{by}.", ""

    def _combination(self, summands: list[Any]) -> str:
        """Write a short sum of multiples of things that are zero, each in its bracket."""
        terms, summands = [], [s for s in summands if not self._is_division(s[0])]
        if len(summands) > _MOST_SUMMANDS:
            return ""
        for step, c, *context in summands:
            if len(context) != 2:
                return ""
            factors = [self.proof.read_form(side) if side else None for side in context]
            forms = [factors[0], self.proof.judgements[step].form, factors[1]]
            parts = [self._expr(form) for form in forms if form is not None]
            if not all(parts):
                return ""
            scalars = [e for e in parts if e and e.is_scalar]
            matrices = [e for e in parts if e and not e.is_scalar]
            whole = chain(*matrices) if matrices else ex.number(1)
            try:
                coefficient = self.writer.factors(self.proof.read_scalar(c))
            except Unwritable:
                return ""
            terms.append(multiple([*coefficient, *scalars], whole))
        has_letters = any(x in self.writer.glossary for term in terms for x in term.walk())
        return to_latex(ex.add(*terms)) if terms and not has_letters else ""


def _only_rearranges(summands: list[Any]) -> bool:
    """Tell whether a sum only scales, transposes or regroups one equation."""
    (_, _, *context), *others = summands
    regroups = len(context) == 1 and all(not term[-1] for term in context[0][2:])
    return not others and (regroups or context == [None, None])


def _positive_part(c: Scalar) -> Scalar:
    positive = (Scalar.of(x) * monomial(powers) for powers, x in c.terms() if x > 0)
    return total(positive) / c.denominator
