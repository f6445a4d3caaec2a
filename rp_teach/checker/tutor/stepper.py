"""Apply the first rule that fits, everywhere that it fits. Small facts are derived on the way."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cached_property, lru_cache
from itertools import combinations, product

from rp_teach.checker.limits import spend
from rp_teach.checker.operators.dependence import declared
from rp_teach.checker.printing import relation_to_latex
from rp_teach.checker.terms import expr as ex
from rp_teach.checker.terms.claims import Givens, Relation
from rp_teach.checker.terms.expr import Expr
from rp_teach.checker.terms.sizes import ONE
from rp_teach.checker.terms.structure import names_in
from rp_teach.checker.tutor import lines as ln
from rp_teach.checker.tutor.gradients import gather, read_off
from rp_teach.checker.tutor.hypotheses import Substitution, substitutions
from rp_teach.checker.tutor.lines import key, tidy
from rp_teach.checker.tutor.records import Citation, Move, Route, Rule, Situation
from rp_teach.checker.tutor.rules import DIFFERENTIATE, RULES, SHORTEN, brackets, calculus, traces

LONGEST_PATH = 30  # moves from one end
_MOST_PASSES = 12  # of one rule over a line
_MOST_BRIDGES = 4
_ONCE = (brackets.unfold, brackets.unfold_unwanted)


class Stepper(Situation):
    def __init__(self, givens: Givens) -> None:
        self.givens, self.kept, self.goal, self.cited = givens, (), None, []
        self.moving = frozenset(givens.declarations.keys() - declared(givens, "constant"))
        self.forms = {}
        self.line = None
        self._facts: dict[tuple[Expr, frozenset[str]], Route | None] = {}
        self._short: dict[Expr, Expr] = {}
        self._substitutions: list[Substitution] = []
        bare = self.aiming_at(None)
        bare._facts, bare._short, bare.forms = {}, {}, {}
        closed = [rule for rule in RULES if rule is not brackets.unfold]
        self._substitutions = list(
            substitutions(
                givens, lambda e: bare.end(e, closed), lambda e: traces.transposed(e, bare)
            )
        )

    def aiming_at(self, goal: Expr | None, kept: Sequence[Expr] = ()) -> Stepper:
        """Return a stepper that shares this one's facts."""
        other = copy(self)
        other.goal, other.kept, other.cited = goal, tuple(kept), []
        return other

    def apply(self, rule: Rule, line: Expr) -> Move | None:
        """Use one rule wherever it fits, and again in what it gives."""
        if rule.on and _operators(line).isdisjoint(rule.on.split()):
            return None
        outer, self.cited, self.line = (self.cited, self.line), [], line
        try:
            new = line
            for _ in range(1 if rule in _ONCE else _MOST_PASSES):
                old, new = new, self._pass(rule, new)
                if new == old:
                    break
            if key(new) == key(line):
                return None
            new = self._pass(rule.then, new) if rule.then else new
            return Move(rule, line, new, tuple({x.words or x: x for x in self.cited}.values()))
        finally:
            self.cited, self.line = outer

    def _pass(self, rule: Rule, line: Expr) -> Expr:
        def change(e: Expr) -> Expr | None:
            if ops and (e.op not in ops or calculus.must_wait(e)):
                return None
            spend()
            cited = len(self.cited)
            if (new := rule.rewrite(e, self)) is None:
                del self.cited[cited:]
            return new

        ops = rule.on.split()
        if not ops:
            spend(len(ln.parts_of(line)))
            return tidy(change(line) or line)
        return tidy(ln.everywhere(line, change))

    def advance(self, line: Expr, rules: Sequence[Rule] = RULES) -> Move | None:
        return next(filter(None, (self.apply(rule, line) for rule in rules)), None)

    def path(self, line: Expr, rules: Sequence[Rule] = RULES) -> Iterator[Move]:
        """Yield moves until no rule fits, or a line comes round again."""
        seen = {key(line)}
        while len(seen) <= LONGEST_PATH and (move := self.advance(line, rules)):
            if key(line := move.after) in seen:
                return
            seen.add(key(line))
            yield move

    def end(self, line: Expr, rules: Sequence[Rule] = RULES) -> Expr:
        return [line, *(move.after for move in self.path(line, rules))][-1]

    def shortened(self, e: Expr) -> Expr:
        if e not in self._short:
            # A side calculation is never cited for a whole line, so this is made part of one.
            marker = ex.variable("", (e.shape[0], ONE))
            self._short[e] = self.end(ex.block([[e, marker]]), SHORTEN).args[0]
        return self._short[e]

    def by_given(self, e: Expr) -> Expr | None:
        for substitution in self._substitutions:
            if (new := substitution.made_in(e)) is not None:
                self.cited.append(substitution.source)
                return new
        return None

    def by_fact(self, e: Expr) -> Expr | None:
        if (e, frozenset[str]()) not in self._facts and e != self.line:
            sums = [x for x in ln.factors_of(e) if x.op == "add"]  # They are there to cancel.
            self._derive(e, frozenset(), self.aiming_at(None, sums)._small_fact)
        return self._cite(e, self._facts.get((e, frozenset())))

    def derivative(self, e: Expr) -> Expr | None:
        is_whole = e.op == "differential" and e == self.line
        if (e, self.moving) not in self._facts and not is_whole:
            self._derive(e, self.moving, self.aiming_at(None)._differentiated)
        route = self._facts.get((e, self.moving))
        if route is None or e.op == "differential":
            return self._cite(e, route)
        self.cited.append(Citation("", route))
        return read_off(route.from_start[-1].before, e, self)

    def _derive(
        self, e: Expr, moving: frozenset[str], find: Callable[[Expr], Route | None]
    ) -> None:
        """Keep a side calculation. It may not cite itself, and may be tried again if cut short."""
        self._facts[e, moving] = None
        try:
            route = find(e)
        finally:
            del self._facts[e, moving]
        self._facts[e, moving] = route

    def _cite(self, e: Expr, route: Route | None) -> Expr | None:
        if route is None or e == self.line:
            return None
        self.cited.append(Citation(f"${relation_to_latex(Relation(e, route.end))}$", route))
        return route.end

    def _differentiated(self, e: Expr) -> Route | None:
        if e.op == "differential":
            moves = tuple(self.path(e, DIFFERENTIATE))
            return Route(e, moves[-1].after, moves) if moves else None
        f, x = e.args
        held = self.moving - {x.data}
        self.moving, start = frozenset({x.data}), ex.differential(f)
        moves = tuple(self.path(line := tidy(start), DIFFERENTIATE))
        line = moves[-1].after if moves else line
        if (derivative := read_off(line, e, self)) is None:
            return None
        last = gather(line, derivative, e)
        return Route(start, last.after, (*moves, last), held=held & names_in(f))

    @cached_property
    def _tied(self) -> list[set[str]]:
        return [names_in(*x.sides) for x in self.givens.hypotheses]

    def _small_fact(self, e: Expr) -> Route | None:
        """Multiply out a short product, and see if it is 0, shorter, or some of its own factors."""
        if not any(x.op == "named" for x in ln.parts_of(e)) and e.op == "matmul":
            return self._through_a_given(e)
        factors = ln.factors_of(e)
        first, last = ({x for x in factors[k].walk() if not x.args} for k in (0, -1))
        ends = names_in(factors[0]), names_in(factors[-1])
        if not (first & last or any(all(x & end for end in ends) for x in self._tied)):
            return None
        moves = tuple(self.path(e))
        if not moves:
            return None
        end = moves[-1].after
        if e.op == "transpose":
            candidates = [e.args[0]]
        else:
            subsets = (x for k in range(1, len(factors)) for x in combinations(factors, k))
            fitting = (x for x in subsets if _fits(x, e))
            inner = (x for x in e.walk() if x.op == "named" and x.shape == e.shape)
            candidates = [*inner, *(ex.matmul(*x) for x in fitting)]
        for candidate in dict.fromkeys(candidates):
            if route := self.meeting(e, candidate, moves, tuple(self.path(candidate))):
                return route
        for k, move in enumerate(moves, 1) if e.op != "transpose" else ():
            is_single = "add" not in _operators(move.after) or e.op == "trace"
            names = [sum(x.op == "named" for x in ln.parts_of(a)) for a in (move.after, e)]
            is_lighter = (ln.weight(move.after), names[0]) < (ln.weight(e), names[1])
            is_short = is_single and is_lighter and (move.after is end or not names[0])
            if is_short and not self.advance(move.after, SHORTEN):
                return Route(e, move.after, moves[:k])
        return None

    def _through_a_given(self, e: Expr) -> Route | None:
        """With Hy = y and GH = 0 among the givens, Gy is GHy, and so it is 0."""
        G, *others = ln.factors_of(e)
        for old, new, source in self._substitutions:
            if others == [new] == [*ln.factors_of(old)[1:]]:
                move = self.apply(brackets.use_given, ex.matmul(G, old.args[0]))
                if move and ln.is_zero(move.after):
                    first = Move(brackets.use_given, e, ex.matmul(G, *old.args), (source,))
                    last = move._replace(before=first.after, after=ln.nothing(e.shape))
                    return Route(e, last.after, (first, last))
        return None

    def meeting(
        self, start: Expr, end: Expr, down: Sequence[Move], up: Sequence[Move]
    ) -> Route | None:
        """Return the shortest route along two paths, if they share a line but for cycling."""
        left, right = (
            [tidy(e), *(x.after for x in path)] for e, path in ((start, down), (end, up))
        )
        keys = [[traces.loose(line, self) for line in side] for side in (left, right)]
        pairs = product(*map(enumerate, keys))
        shared = sorted((i + j, -i, j) for (i, own), (j, other) in pairs if own == other)
        routes = []
        for _, i, j in shared[:_MOST_BRIDGES]:
            bridge = self._bridge(left[-i], right[j])
            if bridge is not None:
                routes.append(Route(start, end, (*down[:-i], *bridge), tuple(up[:j])))
        return min(routes, key=lambda route: len(route.moves), default=None)

    def _bridge(self, line: Expr, target: Expr) -> list[Move] | None:
        """Transpose and cycle the numbers of a line until it is the target."""
        moves: list[Move] = []
        for rule in (traces.flip_trace, traces.flip_number, traces.cycle) * 2:
            if key(line) == key(target):
                return moves
            if move := self.apply(traces.aimed(rule, target), line):
                moves.append(move._replace(rule=rule))
                line = move.after
        return moves if key(line) == key(target) else None


@lru_cache(1_000)
def _operators(line: Expr) -> frozenset[str]:
    return frozenset(part.op for part in ln.parts_of(line))


def _fits(factors: Sequence[Expr], whole: Expr) -> bool:
    sizes = [whole.shape[0], *(n for x in factors for n in x.shape), whole.shape[1]]
    return sizes[::2] == sizes[1::2]
