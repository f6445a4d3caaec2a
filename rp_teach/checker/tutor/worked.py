"""Choose a plan for a claim, and lay its routes out as calculations."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, islice

from rp_teach.checker.decide import Question
from rp_teach.checker.elaborate import read_derivation
from rp_teach.checker.limits import GiveUp, metered
from rp_teach.checker.printing import relation_to_latex, to_latex
from rp_teach.checker.proving import prove
from rp_teach.checker.report.explanation import Calculation, Explanation, WorkedLine
from rp_teach.checker.report.sentence import Sentence
from rp_teach.checker.terms.claims import Givens, Problem, Relation
from rp_teach.checker.terms.expr import Expr, ShapeError
from rp_teach.checker.tutor import lines as ln
from rp_teach.checker.tutor import plans
from rp_teach.checker.tutor.gradients import GATHER
from rp_teach.checker.tutor.records import Citation, Move, Route, Rule
from rp_teach.checker.tutor.routes import routes
from rp_teach.checker.tutor.rules import brackets, places
from rp_teach.checker.tutor.solving import MULTIPLY, deduce, multiplying
from rp_teach.checker.tutor.stepper import Stepper
from rp_teach.checker.tutor.underlining import MARK, Line, printed

WORK = 150_000
MOST_LINES = 15  # of one calculation
_MOST_DRAFTS = 4
LIMITS = (GiveUp, RecursionError, ShapeError)

FREE = Rule("rearrange", places.BRACKETS)
BOTH_SIDES = Rule("compare the two sides", places.BRACKETS)
INVERSE = Rule("use that an inverse is what gives the identity", places.INVERSES)
SQUARE = Rule("use that a square is never negative", places.SQUARES)


def worked(
    question: Question, deadline: float, accept: Callable[[Explanation], bool], work: int = WORK
) -> Explanation:
    """Return the first derivation found that is accepted, or else an empty one."""
    with suppress(*LIMITS), metered(deadline, work):
        for draft in islice(filter(None, _drafts(question, deadline)), _MOST_DRAFTS):
            if accept(draft):
                return draft
    return Explanation()


def proved_steps(question: Question, deadline: float, work: int = WORK // 4) -> Explanation:
    """Return worked steps for a claim that is proved. The kernel proves each line as it reads."""

    def accept(draft: Explanation) -> bool:
        givens = holding(question.givens, draft.held)
        givens = replace(
            givens, hypotheses=givens.hypotheses + question.premises * bool(draft.supposed)
        )
        return is_proved("\n".join(draft.lines), givens, deadline)

    return worked(question, deadline, accept, work)


def is_proved(text: str, givens: Givens, deadline: float) -> bool:
    questions = map(Question.of, read_derivation(text, givens))
    return all(x and all(prove(p, deadline).proved for p in x.problems) for x in questions)


def holding(givens: Givens, names: Iterable[str]) -> Givens:
    """Return the givens with some more variables declared constant."""
    declared = givens.declarations
    still = {
        x: replace(declared[x], properties=declared[x].properties | {"constant"}) for x in names
    }
    return replace(givens, declarations=declared | still)


def _drafts(question: Question, deadline: float) -> Iterator[Explanation | None]:
    claim, givens, premises = question.claim, question.givens, question.premises
    if question.both_ways or claim.sign not in ("=", "<=") or claim.left.op == "colsp":
        return
    if not premises:
        yield from _without_premises(question, deadline)
    for start in premises or givens.hypotheses:
        others = tuple(x for x in givens.hypotheses if x is not start)
        if claim.sign == "=" == start.sign and not premises[1:]:
            yield _solved(start, claim, Stepper(replace(givens, hypotheses=others)))
    if premises:
        stronger = replace(givens, hypotheses=givens.hypotheses + premises)
        for draft in _without_premises(replace(question, givens=stronger, premises=()), deadline):
            yield draft and replace(draft, supposed=tuple(map(relation_to_latex, premises)))


def _solved(start: Relation, claim: Relation, stepper: Stepper) -> Explanation | None:
    steps, rows, before = deduce(start, claim, stepper) or [], [], start
    for rule, after, cites, _ in steps:
        rows.append(_row(r"\Rightarrow", after, before, rule.name, rule, cites))
        before = after
    main = [Calculation(printed(start), tuple(rows))] if rows else []
    plan = "Start from the equation that is known, and do the same to both sides."
    return _laid_out(plan, [x for step in steps for x in step.cites], main)


def _without_premises(question: Question, deadline: float) -> Iterator[Explanation | None]:
    claim, stepper = question.claim, Stepper(question.givens)
    if claim.sign == "<=":
        yield from _as_a_square(question, stepper, deadline)
        return
    for route in routes(claim.left, claim.right, stepper):
        if route.reads_forwards:
            yield _planned(_DIRECT, route)
        if route.from_end:
            yield _planned(_MEET if route.from_start else _BACK, route, in_halves=True)
    for state in plans.cleared(claim.left, claim.right):
        start, end = sorted(state.sides, key=ln.weight, reverse=True)
        for route in islice(routes(start, end, stepper), 1):
            shown = f"${printed(start)} = {printed(end)}$"
            if end.op == "identity" and not (state.on_the_left + state.on_the_right)[1:]:
                plan = f"Multiply and check: show that {shown}."
                yield _planned(plan, route, (claim, INVERSE, ""))
            else:
                plan = f"Clear the inverses. It is enough to show that {shown}."
                yield _planned(plan, route, (claim, MULTIPLY, multiplying(state)))


def _as_a_square(
    question: Problem, stepper: Stepper, deadline: float
) -> Iterator[Explanation | None]:
    claim, attempt = question.claim, prove(question, deadline)
    if found := plans.squares(attempt, stepper) if attempt.proved else []:
        difference = claim.right if ln.is_zero(claim.left) else claim.difference
        weights = [f"${to_latex(x.G)}$" for x in found if ln.weight(x.G)]
        words = "; ".join(f"{G} is semidefinite" for G in dict.fromkeys(weights))
        for route in islice(routes(plans.sum_of(found), difference, stepper), 1):
            yield _planned("Write the difference as a square.", route, (claim, SQUARE, words))


_DIRECT = "Work from the left side to the right."
_BACK, _MEET = "Work from the right side to the left.", "Bring both sides to one form."
_GRADIENT = "Take the differential, and read off the derivative."


def _planned(
    plan: str,
    route: Route,
    ending: tuple[Relation, Rule, str] | None = None,
    in_halves: bool = False,
) -> Explanation | None:
    main = _calculations(route, in_halves)
    if ending:
        claim, rule, words = ending
        main = main if route.moves or rule is not SQUARE else []
        main.append(_conclusion(claim, rule, (Citation(words),) * bool(words)))
    facts = [x for move in route.moves for x in move.cites]
    is_read_off = any(x.route and x.route.moves[-1].rule is GATHER for x in facts)
    return _laid_out(_GRADIENT if is_read_off and not ending else plan, facts, main)


def _laid_out(plan: str, facts: Sequence[Citation], main: list[Calculation]) -> Explanation | None:
    """Put the side calculations first, each after those that it cites."""
    found: dict[Expr, Route] = {}

    def visit(cited: Iterable[Citation]) -> None:
        for route in (x.route for x in cited if x.route and x.route.start not in found):
            visit(x for move in route.moves for x in move.cites)
            found[route.start] = route

    visit(facts)
    sides = []
    for route in found.values():
        is_small = not any(x.op == "differential" for x in ln.parts_of(route.start))
        title = Sentence(f"${printed(route.start)} = {printed(route.end)}$") if is_small else ""
        sides += [
            replace(x, aside=title or x.aside or "Side calculation") for x in _calculations(route)
        ]
    parts = [*sides, *main]
    if not main or any(len(x.rows) > MOST_LINES for x in parts):
        return None
    if sum(len(x.rows) for x in parts) > MOST_LINES and not any(x.aside for x in parts):
        parts[0] = replace(parts[0], aside="Side calculation")
    held = sorted({name for route in found.values() for name in route.held})
    return Explanation(Sentence(plan), tuple(parts), tuple(held))


def _calculations(route: Route, in_halves: bool = False) -> list[Calculation]:
    if route.reads_forwards and not in_halves:
        return _chain(route.start, route.moves, route.end)
    halves = (route.start, route.from_start), (route.end, route.from_end)
    chains = [x for start, moves in halves if moves for x in _chain(start, moves, moves[-1].after)]
    return [*chains, _conclusion(Relation(route.start, route.end), BOTH_SIDES)]


def _chain(start: Expr, moves: Sequence[Move], end: Expr) -> list[Calculation]:
    """Write out a chain. One that is too long is cut at a short line, and its first part cited."""
    moves = merged(moves) or [Move(FREE, start, end)]
    if len(moves) > MOST_LINES:
        places = range(max(len(moves) - MOST_LINES + 1, 4), min(MOST_LINES, len(moves) - 2) + 1)
        if cut := min(places, key=lambda k: ln.weight(moves[k].before), default=0):
            (first,) = _chain(start, moves[:cut], middle := moves[cut].before)
            rest = [Move(brackets.use_fact, start, middle), *moves[cut:]]
            return [replace(first, aside="Side calculation"), *_chain(start, rest, end)]
    lines = [start, *(move.after for move in moves[:-1]), end]
    rows = (
        _row("=", line, move.before, move.name, move.rule, move.cites)
        for line, move in zip(lines[1:], moves, strict=True)
        if move.rule is not GATHER or printed(line) != printed(move.before)
    )
    return [Calculation(printed(start), tuple(rows))]


def merged(moves: Sequence[Move]) -> list[Move]:
    """Make one move of several in a row that use the same rule."""
    runs = ([*run] for _, run in groupby(moves, key=lambda move: move.name))
    return [
        run[0]._replace(after=run[-1].after, cites=tuple(x for move in run for x in move.cites))
        for run in runs
    ]


def _conclusion(claim: Relation, rule: Rule, cites: tuple[Citation, ...] = ()) -> Calculation:
    return Calculation("", (_row("", claim, None, rule.name, rule, cites),))


def _row(
    sign: str, line: Line, before: Line | None, name: str, rule: Rule, cites: Sequence[Citation]
) -> WorkedLine:
    words = Sentence("; ".join(dict.fromkeys(x.words for x in cites if x.words)))
    marked = printed(line, before)
    is_all_new = marked.lstrip("-") == f"{MARK}{{{printed(line).lstrip('-')}}}"
    return WorkedLine(
        sign, printed(line), printed(line) if is_all_new else marked, name, rule.place, words
    )
