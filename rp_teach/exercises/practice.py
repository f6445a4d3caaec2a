"""Derivation exercises that nobody wrote in advance: drawn from a topic, or read from a link."""

from collections.abc import Sequence
from dataclasses import dataclass

from rp_teach import checker
from rp_teach.course.kit.derivation import Attempt
from rp_teach.course.kit.practice import draw
from rp_teach.exercises.algebra import Derivation
from rp_teach.exercises.base import LONGEST_ANSWER
from rp_teach.exercises.feedback import Feedback, Unreadable
from rp_teach.exercises.markup import html


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Practice(Derivation):
    """The tutor's `steps` are its solution."""

    steps: checker.Explanation

    @property
    def heading(self) -> str:
        return self.title

    def __repr__(self) -> str:
        return (
            f"{self.title}\nGiven: {'; '.join(self.given)}\nFrom:  {self.start}\nTo:    {self.goal}"
        )

    def _marked(self, attempt: Attempt) -> Feedback:
        feedback = super()._marked(attempt)
        if feedback and self._lacks_a_line(attempt):
            return Feedback("wrong", f"This only restates the question. {self._only_rule}")
        return feedback

    def _next(self, attempt: Attempt, verdict: checker.Verdict | None) -> checker.Hint:
        if self._lacks_a_line(attempt):
            return checker.Hint(reason=self._only_rule)  # Its line would be the goal.
        return super()._next(attempt, verdict)

    def _lacks_a_line(self, attempt: Attempt) -> bool:
        """If one rule does it all, a line between the ends may just write one of them out."""
        route = attempt.route

        def form(line: tuple[checker.Expr, ...]) -> tuple[str, int]:
            parts = (x for side in line for x in route.tutor.parts(side))
            return route.key(line), sum(x.op in ("variable", "named", "transpose") for x in parts)

        links = (link for reading in attempt.readings() for link in reading.links if link.proved)
        ends = {form(route.start), form(route.goal or ())}
        return not self.working and all({form(x.before), form(x.after)} <= ends for x in links)

    @property
    def _only_rule(self) -> str:
        return f"One rule does it: {self.steps.rules[0]}. Write a line in between to show how."

    def _givens(self) -> str:
        return ""

    def _in_notebook(self) -> str:
        return f'{self.question()}\n\nCall `.check(r"""...""")` with your steps. {self.typing}'

    def statement_html(self) -> str:
        """Return the question. The givens are shown as the checker reads them."""
        givens = checker.typeset_given("\n".join(self.given))
        return f"<p><em>Given:</em> {givens}.</p>" * bool(givens) + html(self.question())

    def _question_html(self) -> str:
        return self.statement_html() + html(self._in_notebook().removeprefix(self.question()))

    def _solution_html(self) -> str:
        return self.steps._repr_html_()


def _made(title: str, level: int, given: Sequence[str], start: str, goal: str) -> Practice:
    sign = r"\Rightarrow" if "=" in start else "="
    steps = checker.explain(f"{start} {sign} {goal}", given)
    return Practice(
        "",
        title,
        "",
        difficulty=level,
        hints=(),
        solution=steps.latex,
        answer=steps.latex,
        mistakes={},
        given=list(given),
        start=start,
        goal=goal,
        working=int(len(steps.rules) != 1),
        steps=steps,
    )


def practice(topic: str, seed: int = 0, level: int | None = None, rule: str = "") -> Practice:
    """Return a fresh derivation exercise. The same arguments always give the same one.

    Args:
        topic: "transposes", "inverses", "projectors", "traces", "gradients", "kronecker" or
            "moments".
        seed: Any whole number.
        level: 1, 2 or 3. By default the seeds take turns.
        rule: The name of a rule that the solution should use, if the topic allows.

    Returns:
        An exercise with its ``given``, ``start`` and ``goal``. It shows itself, and has
        ``.check(text)``, ``.hint(text)`` and the worked ``.steps``.
    """
    if isinstance(seed, bool) or not hasattr(seed, "__index__"):
        raise TypeError(f"The seed must be a whole number, not {seed!r}.")
    level = 1 + int(seed) % 3 if level is None else level
    return _made(f"Practice: {topic}, number {seed}", level, *draw(topic, int(seed), level, rule))


def from_link(given: Sequence[str], start: str, goal: str) -> Practice:
    """Return the exercise that someone has set. Raises Unreadable with the cause if it is none."""
    if not (start.strip() and goal.strip()):
        raise Unreadable("An exercise needs a start and a goal.")
    if len("".join([*given, start, goal])) > LONGEST_ANSWER:
        raise Unreadable(f"An exercise may have up to {LONGEST_ANSWER:,} characters.")
    if ("=" in start) != ("=" in goal):
        raise Unreadable("The start and the goal must be two expressions, or two equations.")
    claim = f"{start} \\Rightarrow {goal}" if "=" in start else f"{start} = {goal}"
    verdict = checker.check(claim, given)
    if not verdict:
        raise Unreadable("The goal is not proved from the start.", verdict)
    given = [*given, *verdict.guessed]
    step, *others = checker.read_derivation(claim, checker.read_givens(given))
    if others or not step.claim or step.claim.sign != "=" or step.conditions:
        raise Unreadable("Give one start and one goal, and put each condition among the givens.")
    # From here on only the checker's own printing is used, and never the link's text.
    ends = (step.premise.sides, step.claim.sides) if step.premise else zip(step.claim.sides)
    start, goal = (" = ".join(map(checker.printed, sides)) for sides in ends)
    if not checker.is_safe(f"{start} {goal}") or "$" in start + goal:
        raise Unreadable("A name in this exercise cannot be typeset.")
    return _made("An exercise from a link", 2, given, start, goal)
