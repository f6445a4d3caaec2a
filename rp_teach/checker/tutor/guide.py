"""What exercises and marking ask of the tutor: the next step, and the rules that a step uses."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import tee
from typing import NamedTuple

from rp_teach.checker.limits import metered
from rp_teach.checker.report.explanation import Hint
from rp_teach.checker.report.sentence import Sentence
from rp_teach.checker.terms.claims import Givens, Relation
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.structure import rewritten
from rp_teach.checker.tutor import ideas, plans
from rp_teach.checker.tutor import lines as ln
from rp_teach.checker.tutor.between import is_on_the_way
from rp_teach.checker.tutor.records import Citation, Move, Route, Rule
from rp_teach.checker.tutor.routes import routes
from rp_teach.checker.tutor.rules import RULES, brackets, places
from rp_teach.checker.tutor.solving import MULTIPLY, REARRANGE, deduce
from rp_teach.checker.tutor.stepper import Stepper
from rp_teach.checker.tutor.underlining import Line, printed
from rp_teach.checker.tutor.worked import FREE, LIMITS, WORK, is_proved

_FEW = 1  # rule
CLEAR = Rule(ideas.CLEAR, places.INVERSES)
RULE_NAMES = tuple(dict.fromkeys(rule.name for rule in (*RULES, MULTIPLY, REARRANGE)))


class Leg(NamedTuple):
    """One step of the way, between expressions or between equations."""

    name: str
    rule: Rule
    after: Line
    cites: tuple[Citation, ...] = ()
    is_backwards: bool = False
    undone: tuple[Move, ...] = ()


class Use(NamedTuple):
    """One use of a rule on the way between two lines."""

    rule: str
    is_backwards: bool = False
    facts: tuple[tuple[Expr, Expr], ...] = ()  # the small equations that it cites
    is_aside: bool = False  # It belongs to the side calculation of a small fact.

    @property
    def direction(self) -> int:
        return -1 if self.is_backwards else 1


class Tutor:
    """Answers questions under one set of givens. Only `hint` has what it says proved."""

    def __init__(self, givens: Givens) -> None:
        self.givens = givens
        self._searches: dict[tuple[Line, Line], Iterator[list[Leg]]] = {}

    @cached_property
    def _stepper(self) -> Stepper:
        return Stepper(self.givens)

    def plain(self, e: Expr) -> Expr:
        """Put in the definitions that are not among the givens, such as a student's own."""

        def opened(x: Expr) -> Expr | None:
            is_own = x.op == "named" and x.data not in self.givens.definitions
            return self.plain(x.args[0]) if is_own else None

        return ln.everywhere(e, opened)

    def key(self, e: Expr) -> str:
        """Return text that two lines share if they differ only by free moves."""
        with suppress(*LIMITS):
            return f"{ln.key(ln.tidy(self.plain(e)))}, {e.shape}"  # Not every 0 is the same.
        return printed(e)

    def parts(self, e: Expr) -> tuple[Expr, ...]:
        """List what is written in a line, with repeats. A given name is one part."""
        return ln.parts_of(self.plain(e))

    def _plain(self, line: Line) -> Line:
        if isinstance(line, Expr):
            return self.plain(line)
        return Relation(self.plain(line.left), self.plain(line.right))

    def _ways(self, line: Line, goal: Line) -> Iterator[list[Leg]]:
        """Yield the ways between two lines. Each is searched for once, when it is first needed."""
        search = self._searches.get((line, goal)) or self._search(line, goal)
        self._searches[line, goal], again = tee(search)
        return again

    def _search(self, line: Line, goal: Line) -> Iterator[list[Leg]]:
        line, goal, stepper = self._plain(line), self._plain(goal), self._stepper
        if isinstance(line, Relation) and isinstance(goal, Relation):
            if (steps := deduce(line, goal, stepper)) is not None:
                yield [Leg(x.rule.name, x.rule, x.after, x.cites, False, x.undone) for x in steps]
        elif isinstance(line, Expr) and isinstance(goal, Expr):
            for route in routes(line, goal, stepper):
                yield [Leg(x.name, x.rule, x.after, x.cites, x.is_backwards) for x in route.moves]
            for state in plans.cleared(line, goal):
                if inner := next(routes(*state.sides, stepper), None):
                    enough = f"it is enough to show that ${printed(Relation(*state.sides))}$"
                    yield [Leg(CLEAR.name, CLEAR, goal, (Citation(enough, inner),))]
                    return

    def _first_way(self, line: Line, goal: Line) -> list[Leg] | None:
        if isinstance(line, Expr) and isinstance(goal, Expr) and line.shape != goal.shape:
            return None
        with suppress(*LIMITS), metered(allowance=WORK):
            return next(self._ways(line, goal), None)
        return None

    def hint(self, line: Line, goal: Line, deadline: float = math.inf) -> Hint:
        """Return the first step of the way to the goal, once the kernel has proved it."""
        sign = r"\Rightarrow" if isinstance(line, Relation) else "="
        with suppress(*LIMITS), metered(deadline, WORK):
            for way in self._ways(line, goal):
                if not way and printed(line) == printed(goal):
                    return Hint(reason="This line is the goal.")
                first, *others = way or [Leg(FREE.name, FREE, goal)]
                after, rule = first.after if others else goal, first.rule
                cited = [x.route for x in first.cites if x.route and x.words]
                claims = list(map(_as_a_chain, cited))
                claims.append(f"{printed(self._plain(line))} {sign} {printed(after)}")
                if is_proved(" \\\\\n".join(claims), self.givens, deadline):
                    return Hint(
                        rule=first.name,
                        latex=printed(after),
                        law="" if rule in _OBVIOUS else rule.law,
                        law_needs=Sentence(rule.needs),
                        place=rule.place,
                        where=printed(line, after),
                        cites=Sentence("; ".join(x.words for x in first.cites if x.words)),
                        asides=tuple(claims[:-1]) if rule is brackets.use_fact else (),
                        marked=printed(after, line),
                        sign=sign,
                    )
        return Hint(reason="No way was found from this line to the goal.")

    def uses(self, line: Line, goal: Line) -> list[Use] | None:
        """List the rules that lead from one line to another, if a way is found."""
        way = self._first_way(line, goal)
        return None if way is None else [use for leg in way for use in _uses_in(leg)]

    def next_line(self, line: Line, goal: Line) -> Line | None:
        """Return the line that the first rule gives, if that is not yet the goal."""
        way = self._first_way(line, goal) or []
        return way[0].after if way[1:] else None

    def lengths(self, line: Line, goal: Line) -> list[int]:
        """Count the symbols in two lines, and in those on the way between them."""
        between = (leg.after for leg in self._first_way(line, goal) or ())
        return [self._symbols(x).total() for x in (line, *between, goal)]

    def distance(self, line: Line, goal: Line) -> float:
        """Count the rules between two lines, without those that are applied to both."""
        uses = self.uses(line, goal)
        return math.inf if uses is None else abs(sum(x.direction for x in uses))

    def cites_a_fact_on(self, subject: Line, line: Line, goal: Line) -> bool:
        """Say whether the way between two lines cites a side calculation of `subject`."""
        cited = (left for use in self.uses(line, goal) or () for left, _ in use.facts)
        return isinstance(subject, Expr) and self.key(subject) in map(self.key, cited)

    def remaining(self, line: Line, goal: Line) -> set[str] | None:
        """Return the ideas that a line still needs, if a way to the goal is found."""
        uses = self.uses(line, goal)
        return None if uses is None else {ideas.idea_of(x.rule) for x in uses if not x.is_backwards}

    def onward(self, e: Expr, opening: bool = True) -> list[tuple[str, Expr]]:
        """List the rules and lines that simplify an expression, with or without opening names."""
        rules = [rule for rule in RULES if opening or rule is not brackets.unfold]
        with suppress(*LIMITS), metered(allowance=WORK):
            return [(x.name, x.after) for x in self._stepper.path(ln.tidy(e), rules)]
        return []

    def only_cites(self, before: Expr, after: Expr, facts: Iterable[Relation]) -> bool:
        """Say whether a step puts in some of these equations, and does little else."""
        known = tuple(Relation(self.plain(x.left), self.plain(x.right)) for x in facts)
        givens = replace(self.givens, hypotheses=known)
        with suppress(*LIMITS), metered(allowance=WORK):
            stepper, lines = Stepper(givens), [ln.tidy(self.plain(x)) for x in (before, after)]
            first, last = (stepper.end(x, [brackets.use_given]) for x in lines)
            for pair in dict.fromkeys([(first, lines[1]), (first, last)]):
                rest = self.uses(*pair) if list(pair) != lines else None
                if rest is not None and _is_little(rest):
                    return True
        return False

    def grows_from(self, before: Line, after: Line, end: Line) -> bool:
        """Say whether a line is one that simplifying another may pass on its way to the end."""
        if not (isinstance(before, Expr) and isinstance(after, Expr) and isinstance(end, Expr)):
            return False
        with suppress(*LIMITS), metered(allowance=WORK):
            before, after, end = (ln.tidy(self.plain(x)) for x in (before, after, end))
            return is_on_the_way(before, after, end, self._stepper)
        return False

    def written_out(self, before: Line, after: Line) -> float:
        """Return how much of a definition one line writes out, where the other has its name."""
        was, now = (self._symbols(line) for line in (before, after))
        pairs = ((was, now), (now, was))
        shares = (self._share(name, other - one) for one, other in pairs for name in one - other)
        return max(shares, default=0)

    def _share(self, name: Expr, gained: Counter[Expr]) -> float:
        """Return the share of the symbols in a name's formula that a line has gained."""
        inner = self._symbols(name.args[0]) if name.op == "named" else Counter()
        return sum(x in gained or self._share(x, gained) == 1 for x in inner) / (len(inner) or 1)

    def _symbols(self, line: Line) -> Counter[Expr]:
        sides = [line] if isinstance(line, Expr) else line.sides
        parts = (x for side in sides for x in self.parts(side))
        return Counter(x for x in parts if x.op in ("variable", "named", "ones"))

    def difference(self, a: Expr, b: Expr) -> str:
        """Return text that two equations share if only the places of their terms differ."""
        with suppress(*LIMITS):
            apart = ln.minus(*(ln.tidy(self.plain(x)) for x in (a, b)))
            return ln.signed(self._stepper.end(apart, [brackets.collect]))[1]
        return printed(Relation(a, b))

    def is_spelling(self, a: Expr, b: Expr) -> bool:
        """Say whether two lines differ at most as (A^T)^{-1} does from A^{-T}."""
        return self.key(rewritten(a, ln.as_in_print)) == self.key(rewritten(b, ln.as_in_print))

    def cancels_to(self, a: Expr, b: Expr) -> bool:
        """Say whether collecting like terms is all that it takes to make two lines the same."""
        return self.difference(a, b) == self.difference(b, b)

    def cleared(self, a: Expr, b: Expr) -> list[tuple[Expr, Expr]]:
        """List equations with fewer inverses, from which a = b follows."""
        with suppress(*LIMITS):
            return [state.sides for state in plans.cleared(a, b)]
        return []

    def enough(self, line: Line, goal: Line) -> tuple[Expr, Expr] | None:
        """Return the sides to compare, the longer first, if the only way is to clear inverses."""
        for leg in self._first_way(line, goal) or ():
            if leg.rule is CLEAR and (inner := leg.cites[0].route):
                a, b = inner.start, inner.end
                return (a, b) if ln.weight(a) >= ln.weight(b) else (b, a)
        return None

    def occurs(self, e: Expr, lines: Iterable[Expr]) -> bool:
        """Say whether a product of an expression, under any d or trace, stands in some line."""
        with suppress(*LIMITS):
            around = [ln.factors_of(x) for line in lines for x in self.parts(ln.tidy(line))]
            return any(
                any(True for factors in around for _ in ln.runs(factors, product))
                for product in _products(ln.tidy(self.plain(e)))
            )
        return False


# What these cite says more than their laws do.
_OBVIOUS: tuple[Rule, ...] = (brackets.use_given, brackets.use_fact, brackets.name_as_in_goal)
_OBVIOUS += (brackets.unfold, brackets.unfold_unwanted)


def _as_a_chain(route: Route) -> str:
    """Write out the side calculation of a small fact. Of a derivative, give only the ends."""
    middle = () if ln.has_differential(route.start) else route.moves[:-1]
    return " = ".join(map(printed, [route.start, *(x.after for x in middle), route.end]))


def _is_little(uses: list[Use]) -> bool:
    rules = [x.rule for x in uses if x.rule != CLEAR.name]
    return len(rules) <= _FEW or {*map(ideas.idea_of, rules)} <= ideas.TIDYING


def _products(e: Expr) -> Iterator[tuple[Expr, ...]]:
    if e.op == "matmul":
        yield e.args
    elif e.op in ("named", "inverse"):
        yield (e,)
    else:
        yield from (product for a in e.args for product in _products(a))


def _uses_in(leg: Leg | Move, is_aside: bool = False) -> Iterator[Use]:
    cited = [x.route for x in leg.cites if x.route]
    small = [x for x in cited if leg.rule is not CLEAR and not ln.has_differential(x.start)]
    yield Use(leg.rule.name, leg.is_backwards, tuple((x.start, x.end) for x in small), is_aside)
    for move in leg.undone if isinstance(leg, Leg) else ():
        yield from (x._replace(is_backwards=True) for x in _uses_in(move))
    for route in cited:
        for move in route.moves:
            inner = _uses_in(move, is_aside or route in small)
            yield from (x._replace(is_backwards=x.is_backwards != leg.is_backwards) for x in inner)
